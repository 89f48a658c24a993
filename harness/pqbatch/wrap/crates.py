"""Gets the sources of pinned Rust crates."""

import json
import shutil
import subprocess
from pathlib import Path

from pqbatch.base.datafile import OpenModel
from pqbatch.base.text import decode
from pqbatch.errors import InputError, UnavailableError

_DOWNLOAD_TIMEOUT_S = 600


class Crate(OpenModel):
    name: str = ""  # or else the key of its table
    version: str
    sha256: str

    @property
    def folder_name(self) -> str:
        return f"{self.name}-{self.version}"


def fetch_crates(crates: set[Crate], scratch: Path) -> Path:
    """Have cargo unpack the crates, building none, and return the folder that holds them."""
    if not shutil.which("cargo"):
        raise UnavailableError("it comes in a Rust crate, and cargo is not installed to get it")
    pins = "".join(f'{crate.name} = "={crate.version.partition("+")[0]}"\n' for crate in crates)
    package = '[package]\nname = "peers"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[workspace]\n'
    (scratch / "Cargo.toml").write_text(f"{package}[dependencies]\n{pins}")
    (scratch / "lib.rs").touch()
    try:
        subprocess.run(
            ["cargo", "vendor", "--versioned-dirs", "--respect-source-config", "crates"],
            cwd=scratch,
            capture_output=True,
            timeout=_DOWNLOAD_TIMEOUT_S,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"cargo could not get the crates in {_DOWNLOAD_TIMEOUT_S} s") from None
    except subprocess.CalledProcessError as error:
        cause = cargo_cause(decode(error.stderr))
        raise InputError(f"cargo could not get the crates: {cause}") from None
    for crate in crates:
        checksums = scratch / "crates" / crate.folder_name / ".cargo-checksum.json"
        if json.loads(checksums.read_bytes())["package"] != crate.sha256:
            raise InputError(f"the crate {crate.folder_name} does not have its pinned SHA-256")
    return scratch / "crates"


def cargo_cause(said: str) -> str:
    """Return the first line of the last cause that cargo gives. Hints may follow that."""
    last = (
        said.rpartition("Caused by:")[2] if "Caused by:" in said else said.rpartition("error:")[2]
    )
    return last.strip().partition("\n")[0] + " in offline mode" * ("offline mode" in said)
