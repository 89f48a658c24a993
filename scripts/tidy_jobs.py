"""Prints what clang-tidy is to read, as pairs of lines: a build folder, then a source file.

That is every file of the native build, and those of the cross build that may hold other code there.
"""

import json
import re
from pathlib import Path

_NATIVE, _CROSS = Path("build"), Path("build/aarch64")
_ARM_ONLY = re.compile(r"__aarch64__|__ARM_")
# These have no ARM code of their own, and include the hashes' and the fields'.
_WITH_ARM_HEADERS = ("schemes/hashes/kernels.cpp", "schemes/sidh/field_jobs.cpp")


def sources(build: Path) -> set[Path]:
    entries = json.loads((build / "compile_commands.json").read_text())
    files = {Path(entry["file"]).resolve() for entry in entries}
    return {f for f in files if Path.cwd() in f.parents and _NATIVE.resolve() not in f.parents}


def main() -> None:
    native = sources(_NATIVE)
    jobs = [(_NATIVE, file) for file in sorted(native)]
    if (_CROSS / "compile_commands.json").exists():
        jobs += [
            (_CROSS, file)
            for file in sorted(sources(_CROSS))
            if file not in native
            or any(map(file.match, _WITH_ARM_HEADERS))
            or _ARM_ONLY.search(file.read_text())
        ]
    for build, file in jobs:
        print(build, file, sep="\n")


if __name__ == "__main__":
    main()
