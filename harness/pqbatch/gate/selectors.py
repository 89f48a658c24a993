"""The names of cases, and the patterns that choose among them."""

import fnmatch
import re
from dataclasses import dataclass

from pqbatch.errors import InputError
from pqbatch.plugins.case_name import CaseName
from pqbatch.plugins.catalog import as_glob

Settings = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Selector:
    """A case as reports spell it, with globs, and with any part but the first left open."""

    pattern: str
    operation: str = "*"
    batch: int = 0
    threads: int = 0
    knobs: Settings = ()

    @staticmethod
    def parse(text: str) -> "Selector":
        words = text.lower().split()
        names = [word for word in words if "=" not in word]
        settings = dict(word.split("=", 1) for word in words if "=" in word)
        counts = [settings.pop(name, "") for name in ("batch", "threads")]
        if len(names) not in (1, 2) or not all(re.fullmatch(r"([1-9]\d{0,8})?", n) for n in counts):
            raise InputError(
                f"{text!r} names no cases; write PATTERN [OPERATION] [batch=N] [threads=N] "
                "[KNOB=VALUE], as in 'mykem/avx2 decaps batch=1'"
            )
        pattern, operation, *_ = [*names, "*"]
        batch, threads = (int(count or 0) for count in counts)
        return Selector(
            as_glob(pattern), operation, batch, threads, tuple(sorted(settings.items()))
        )

    def __str__(self) -> str:
        settings = [("batch", self.batch), ("threads", self.threads), *self.knobs]
        words = [self.pattern.removesuffix("/*"), *[self.operation] * (self.operation != "*")]
        return " ".join([*words, *(f"{name}={value}" for name, value in settings if value)])

    def matches(self, key: CaseName) -> bool:
        return (
            fnmatch.fnmatchcase(key.owner, self.pattern)
            and fnmatch.fnmatchcase(key.operation, self.operation)
            and self.batch in (0, key.batch)
            and self.threads in (0, key.threads)
            and set(self.knobs) <= key.settings.items()
        )

    def may_match(self, primitives: str) -> bool:
        """Say whether it could match a primitive of that glob, erring towards yes."""
        globs = self.pattern.partition("/")[0], primitives
        stems = [re.split(r"[*?[]", glob)[0] for glob in globs]
        for glob, stem, other in zip(globs, stems, reversed(globs), strict=True):
            if glob == stem:
                return fnmatch.fnmatchcase(glob, other)
        return stems[0].startswith(stems[1]) or stems[1].startswith(stems[0])

    def rename(self, key: CaseName) -> CaseName:
        """Return the key with those of its three names replaced that this selector gives."""
        names = [*self.pattern.split("/", 1), self.operation]
        primitive, implementation, operation = (
            old if new == "*" else new for old, new in zip(key[:3], names, strict=True)
        )
        return CaseName(primitive, implementation, operation, *key[3:])
