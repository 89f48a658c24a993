"""Wraps and checks the PQClean code in the two pinned crates, into a folder that is then deleted.

With no argument: one parameter set of every family. --all takes every set, and PATTERN those that
match CRATE/SCHEME/IMPLEMENTATION. Needs cargo.
"""

import argparse
import fnmatch
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from pqbatch.errors import FaultError, InputError, UnavailableError
from pqbatch.plugins.catalog import natural_key
from pqbatch.plugins.runner import Launch
from pqbatch.wrap.crates import fetch_crates
from pqbatch.wrap.folders import wrap
from pqbatch.wrap.peers import select_peers

# Rainbow's key generation and the plain code of small SPHINCS+ signatures take many seconds.
TIMEOUT_S = 600
# Faults of the crates' own, with what the check says of each.
KNOWN_FAULTS = {
    # Its pk_gen.c is that of mceliece348864f, and so accepts matrices that this set must reject.
    "pqcrypto-saber-0.1.11/mceliece348864/sse": "keygen disagrees with",
    # Their verifier omits the bound on z.
    **{f"pqcrypto-mlkem-0.1.1/ml-dsa-{size}/avx2": "verify is wrong" for size in (44, 65, 87)},
}


def family(scheme: str) -> str:
    """Return frodokem for frodokem640aes, ntruhps for ntruhps2048509, sphincs-sha2 and so on."""
    stem = re.match(r"sphincs-[a-z]+\d*|rainbow|[a-z-]+", scheme)
    return re.sub(r"^(light|fire)|-$", "", stem[0] if stem else scheme)


def smallest_first(scheme: str) -> tuple[bool, list[str]]:
    return "robust" in scheme or "rainbowI-ci" in scheme, natural_key(scheme)


def implementations(crates: Path, every_set: bool) -> dict[str, Path]:
    found = {}
    for crate in sorted(each for each in crates.iterdir() if (each / "pqclean").is_dir()):
        schemes = [meta.parent for meta in crate.glob("pqclean/crypto_*/*/META.yml")]
        firsts: dict[str, Path] = {}
        for scheme in sorted(schemes, key=lambda each: smallest_first(each.name)):
            if firsts.setdefault(family(scheme.name), scheme) == scheme or every_set:
                for api in sorted(scheme.glob("*/api.h")):
                    found[f"{crate.name}/{scheme.name}/{api.parent.name}"] = api.parent
    return found


def attempt(folder: Path, launch: Launch) -> tuple[str, str]:
    try:
        wrapped = wrap(folder, launch)
    except UnavailableError as reason:
        return "skipped", str(reason)
    except (InputError, FaultError) as error:
        return "failed", str(error)
    verdict = wrapped.verdict
    return verdict.status, verdict.detail or verdict.proof(wrapped.implementation, "keygen")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN")
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    launch, statuses = Launch(timeout_s=TIMEOUT_S), []
    crates = {peer.crate for peer in select_peers(["*"], launch.architecture) if peer.crate}
    with tempfile.TemporaryDirectory(prefix="pqbatch-crates-") as scratch:
        unpacked = fetch_crates(crates, Path(scratch))
        found = implementations(unpacked, arguments.all or bool(arguments.patterns))
        for pattern in arguments.patterns:
            if not fnmatch.filter(found, pattern):
                parser.error(f"{pattern} matches no CRATE/SCHEME/IMPLEMENTATION")
        for name, folder in found.items():
            if any(fnmatch.fnmatch(name, each) for each in arguments.patterns or ["*"]):
                # The crates have different versions of some schemes, under one name.
                os.environ["PQBATCH_PLUGINS"] = f"{scratch}/plugins/{name.rpartition('/')[0]}"
                started = time.monotonic()
                status, remark = attempt(folder, launch)
                if status == "failed" and name in KNOWN_FAULTS and KNOWN_FAULTS[name] in remark:
                    status = "caught"
                print(
                    f"{status:8}{name}  {remark} ({time.monotonic() - started:.0f} s)", flush=True
                )
                statuses.append(status)
    kinds = ("ok", "failed", "caught", "skipped")
    print(", ".join(f"{statuses.count(each)} {each}" for each in kinds))
    return int("failed" in statuses or "ok" not in statuses)


if __name__ == "__main__":
    sys.exit(main())
