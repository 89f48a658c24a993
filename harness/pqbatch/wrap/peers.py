"""Gets the pinned outside code that the schemes name as their baselines."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from pqbatch import paths
from pqbatch.datafile import Table
from pqbatch.errors import InputError

_FORMAT_VERSION = 1
_DOWNLOAD_TIMEOUT_S = 600


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    sha256: str

    @property
    def folder_name(self) -> str:
        return f"{self.name}-{self.version}"


@dataclass(frozen=True)
class Peer:
    crate: Crate
    folder: str  # within the crate
    primitive: str
    implementation: str
    flags: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.primitive}/{self.implementation}"


def pinned_peers() -> list[Peer]:
    top = Table.load(paths.NATIVE / "peers.toml", _FORMAT_VERSION)
    crates, peers = top.table("crates"), top.table("peers")
    found = []
    for name in peers.names():
        peer = peers.table(name)
        crate_name = peer.get("crate", str)
        pin = crates.table(crate_name)
        crate = Crate(crate_name, pin.get("version", str), pin.get("sha256", str))
        primitive, _, implementation = name.partition("/")
        flags = peer.get_list("flags", str)
        found.append(Peer(crate, peer.get("folder", str), primitive, implementation, flags))
    return found


def fetch_crates(crates: set[Crate], scratch: Path) -> Path:
    """Have cargo unpack the crates, building none, and return the folder that holds them."""
    if not shutil.which("cargo"):
        raise InputError("the peers come as Rust crates, and cargo is not installed to get them")
    pins = "".join(f'{crate.name} = "={crate.version}"\n' for crate in crates)
    package = '[package]\nname = "peers"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[workspace]\n'
    (scratch / "Cargo.toml").write_text(f"{package}[dependencies]\n{pins}")
    (scratch / "lib.rs").touch()
    try:
        subprocess.run(
            ["cargo", "vendor", "--versioned-dirs", "--respect-source-config", "crates"],
            cwd=scratch,
            capture_output=True,
            text=True,
            timeout=_DOWNLOAD_TIMEOUT_S,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"cargo could not get the crates in {_DOWNLOAD_TIMEOUT_S} s") from None
    except subprocess.CalledProcessError as error:
        last_line = "".join(error.stderr.strip().splitlines()[-1:]).strip()
        raise InputError(f"cargo could not get the crates: {last_line}") from None
    for crate in crates:
        checksums = scratch / "crates" / crate.folder_name / ".cargo-checksum.json"
        if json.loads(checksums.read_text())["package"] != crate.sha256:
            raise InputError(f"the crate {crate.folder_name} does not have its pinned SHA-256")
    return scratch / "crates"
