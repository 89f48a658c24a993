"""Builds a plug-in that calls an installed library."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from pqbatch.base import paths
from pqbatch.errors import UnavailableError
from pqbatch.wrap.compiler import Compiler, c_string, plugin_link_flags


def library_flags(requirement: str) -> list[str]:
    """Return pkg-config's flags for a requirement such as "libfoo >= 2"."""
    if not shutil.which("pkg-config"):
        raise UnavailableError(f"finding {requirement} needs pkg-config")
    command = ["pkg-config", "--cflags", "--libs", requirement]
    found = subprocess.run(command, capture_output=True, check=False)
    if found.returncode:
        raise UnavailableError(f"{requirement} is not installed, or not in PKG_CONFIG_PATH")
    flags = shlex.split(os.fsdecode(found.stdout))
    folders = [flag[2:] for flag in flags if flag.startswith("-L")]
    return [*flags, *(word for folder in folders for word in ("-Xlinker", f"-rpath={folder}"))]


def build_adapter(adapter: str, primitive: str, flags: list[str], output: Path) -> None:
    compiler = Compiler()
    defines = {"PRIMITIVE": primitive, "COMPILER": compiler.version()}
    compiler.run(
        [
            *(f"-DWRAPPED_{name}={c_string(text)}" for name, text in defines.items()),
            *["-O2", "-fPIC", f"-I{paths.NATIVE}/include", f"{paths.NATIVE}/adapters/{adapter}"],
            *flags,
            *plugin_link_flags(output),
        ]
    )
