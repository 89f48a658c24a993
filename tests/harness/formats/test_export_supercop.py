"""Our code as SUPERCOP folders: complete, with the right checksums, and good for `wrap` again."""

import re
from pathlib import Path

import pytest

from pqbatch.check.kat import digests
from pqbatch.formats.exporting import supercop
from pqbatch.plugins.execution import Executor
from support.builds import require_arm
from support.marks import full
from support.published_digests import SABER_BIG, SABER_SMALL, SABERX4_SMALL, widest

FOLDERS = {folder.names[1]: folder for folder in supercop.all_folders()}
PRIMITIVES = {folder.their_name: folder for folder in FOLDERS.values()}
QUICK = ["saberx4/avx2", "slhdsashake128f/portable"]
SUPERCOPS_OWN = {"crypto_kem.h", "crypto_sign.h", "crypto_declassify.h", "randombytes.h"}


def slow_unless(names, quick):
    return [name if name in quick else full(name) for name in names]


def test_every_implementation_has_a_folder_that_holds_all_it_includes(lab, catalog):
    listed = [lab.folder / line for line in lab("export", "supercop", "a b").stdout.splitlines()]
    assert len(listed) == len(FOLDERS)
    for folder in listed:
        assert (folder / "architectures").read_text().split()
        assert (folder / "goal-constbranch").exists() and (folder / "goal-constindex").exists()
        for file in [*folder.glob("*.cpp"), *folder.rglob("*.h")]:
            included = set(re.findall(r'#include "(.+)"', file.read_text())) - SUPERCOPS_OWN
            assert all((folder / name).is_file() for name in included), file

    exported = {folder.names[0] for folder in FOLDERS.values()}
    for primitive in {folder.our_name for folder in FOLDERS.values()}:
        built = {re.sub(r"-x\d$", "", str(each)) for each in catalog.of_primitive(primitive)}
        assert built - {f"{primitive}/cuda"} <= exported

    kems = lab.folder / "a b/crypto_kem"
    assert (kems / "saber2/checksumsmall").read_text() == f"{SABER_SMALL}\n"
    assert (kems / "saber2/checksumbig").read_text() == f"{SABER_BIG}\n"
    assert (kems / "saberx4/checksumsmall").read_text() == f"{SABERX4_SMALL}\n"


def test_a_tree_is_added_to_and_nothing_in_it_replaced(lab):
    theirs = lab.folder / "tree/crypto_kem/saber2/checksumbig"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("another\n")
    assert "checksumbig already exists" in lab.refuses("export", "supercop", "tree", "*saber")
    assert [path for path in lab.folder.rglob("*") if path.is_file()] == [theirs]
    theirs.write_text(f"{SABER_BIG}\n")
    listed = lab("export", "supercop", "tree", "saber2/neon*").stdout.split()
    assert [Path(line).name for line in listed] == ["pqbatch-neon", "pqbatch-neon-sha3"]
    assert "did you mean saber" in lab.refuses("export", "supercop", "tree", "sabre")


@pytest.mark.parametrize("digest", digests.SUPERCOP)
@pytest.mark.parametrize("name", slow_unless(PRIMITIVES, ["lightsaber2"]))
def test_the_plugins_give_the_checksums_that_are_exported(catalog, name, digest):
    folder = PRIMITIVES[name]
    items = folder.primitive.items
    configuration = widest(catalog, folder.our_name).configure()
    with Executor(catalog.launch) as executor:
        made = digests.make_digest(executor, configuration, digest, digests.Bundle(items, items))
    assert made == getattr(folder.primitive, digest)


@pytest.mark.shortcuts("least_check")
@pytest.mark.parametrize("name", slow_unless(FOLDERS, QUICK))
def test_wrap_loads_a_folder_back_and_it_gives_the_checksum(lab, catalog, name):
    folder = FOLDERS[name]
    abis = folder.needs.abis
    native = {"x86_64": "amd64"}.get(catalog.launch.architecture, "aarch64")
    if native not in abis and "aarch64" not in abis:
        pytest.skip(f"it is for {abis[0]}")
    target = [] if native in abis else require_arm().options()
    items = folder.primitive.items
    ours = [e for e in catalog.of_primitive(folder.our_name) if folder.names[0] in str(e)]
    if items > 1 and any(map(catalog.why_not_runnable, ours)):
        pytest.skip("code with lanes is run while it is wrapped, and this CPU cannot run it")
    wrapped = f"{folder.our_name}/back"
    options = ["--name", wrapped, *["--lanes", items] * (items > 1), *target]
    if flags := folder.needs.flags:
        options.append(f"--cflags={flags}")

    place = lab("export", "supercop", "tree", name).stdout.strip()
    said = lab("wrap", place, *options).stdout
    if "lacks" in said:
        pytest.skip(said)
    assert "kat+roundtrip+reference:portable" in said
    checked = lab("kat", "check", wrapped, place, "--format", "checksumsmall", *target)
    assert checked.stdout.split() == ["ok", wrapped, "checksumsmall"]
