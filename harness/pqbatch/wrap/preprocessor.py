"""Asks the compiler what is left of a source once its comments and conditions are dealt with."""

import re
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from pqbatch.wrap.compiler import BuildError, Compiler, flags_of_language
from pqbatch.wrap.folder import SUPPORT, SourcePart, inclusions, without_comments

# A word of a rule for make, in which a backslash escapes a space.
_RULE_WORD = re.compile(r"(?:\\.|[^\s\\])+")


class Preprocessor:
    """It is asked before the layout is known, so a header that is nowhere counts as empty. Where a
    file cannot be preprocessed even so, all its branches count."""

    def __init__(self, compiler: Compiler, flags: Sequence[str], folder: Path) -> None:
        self._compiler, self.flags, self._folder = compiler, flags, folder

    def of_folder(self, folder: Path) -> "Preprocessor":
        return Preprocessor(self._compiler, self.flags, folder)

    def code(self, file: Path, part: SourcePart | None = None, after: Path | None = None) -> str:
        """Return the file with what it includes, and their #define lines. `after` is a header to
        read first."""
        first = ["-include", str(after)] if after else []
        mentioned = inclusions(filter(None, [file, after]), self._folder)
        absent = [name for name, own in mentioned.items() if not own and _stays_inside(name)]
        try:
            return self._run(file, part or SourcePart([]), ["-E", "-P", "-dD", *first], absent)
        except BuildError:
            return "\n".join(map(without_comments, [file, *filter(None, mentioned.values())]))

    def included(self, names: Collection[str], part: SourcePart) -> set[str]:
        """Return those of the names in #include lines that the part's sources really include."""
        unseen = set(names)
        for source in part.sources:
            mentioned = inclusions([source], self._folder) if unseen else {}
            if asked := {name: own for name, own in mentioned.items() if name in unseen}:
                unseen -= self._included_by(source, part, asked)
        return set(names) - unseen

    def _included_by(
        self, source: Path, part: SourcePart, asked: Mapping[str, Path | None]
    ) -> set[str]:
        try:
            rule = self._run(source, part, ["-M", "-MG", "-MT", "rule"])
        except BuildError:
            return set(asked)
        words = (re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in _RULE_WORD.findall(rule))
        read = [Path(word) for word in words]
        resolved = {file.resolve() for file in read}
        return {
            name
            for name, own in asked.items()
            if (own.resolve() in resolved if own else _has_file_named(read, name))
        }

    def _run(
        self, file: Path, part: SourcePart, options: Sequence[str], empty: Iterable[str] = ()
    ) -> str:
        with tempfile.TemporaryDirectory(prefix="pqbatch-wrap-") as scratch:
            generated, absent = Path(scratch, "generated"), Path(scratch, "absent")
            write_headers(generated, part.headers)
            write_headers(absent, dict.fromkeys(empty, ""))
            words = [f"-I{each}" for each in (generated, self._folder, *part.includes, SUPPORT)]
            words += [f"-D{each}" for each in part.defines]
            words += [*flags_of_language(self.flags, file), "-idirafter", str(absent), "-w"]
            return self._compiler.run([*words, *options, file])


def write_headers(folder: Path, headers: Mapping[str, str]) -> None:
    for name, text in headers.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n", encoding="utf-8")


def _stays_inside(name: str) -> bool:
    return bool(re.fullmatch(r"(\w[\w.+-]{0,99}/){0,9}\w[\w.+-]{0,99}\.\w{1,9}", name))


def _has_file_named(files: Iterable[Path], name: str) -> bool:
    ending = Path(name).parts
    return any(file.parts[-len(ending) :] == ending for file in files)
