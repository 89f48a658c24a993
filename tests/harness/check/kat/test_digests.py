"""PQClean's digests and SUPERCOP's checksums, against the published ones."""

import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import toy as toy_model
from pqbatch.check.kat import digest_file, digests
from pqbatch.check.kat.digest_file import holds_digests, read_digests
from pqbatch.check.kat.streams import supercop_stream, surf_stream
from pqbatch.errors import InputError
from pqbatch.plugins.execution import Executor
from support.published_digests import (
    SABER_BIG,
    SABER_NISTKAT,
    SABER_SMALL,
    SABERX4_SMALL,
    SPHINCS_VECTORS,
    widest,
)

META = f"""name: Saber
type: kem
length-public-key: 992
nistkat-sha256: {SABER_NISTKAT}
checksumsmall: {SABER_SMALL}
principal-submitters:
  - Someone
"""
AS_PEOPLE_HAVE_IT = {
    "crlf": META.replace("\n", "\r\n"),
    "bom": "\ufeff" + META.partition("kem\n")[2],
    "upper case": META.upper(),
    "comments": "# nistkat-sha256: none\n" + META.replace("\n", " # note\n\n"),
    "spacing and quotes": re.sub(r": (\w{64})", r' =  "\1" ', META),
    "underscores": META.replace("nistkat-", "nistkat_"),
}


def values(found):
    return {name: claim.value for name, claim in found.digests.items()}


@pytest.mark.parametrize(
    ("primitive", "name", "published"),
    [
        ("saber", digests.BIG, SABER_BIG),
        ("sphincs-sha2-128f", digests.TESTVECTORS, SPHINCS_VECTORS),
    ],
)
def test_the_published_digest_comes_out(catalog, primitive, name, published):
    with Executor(catalog.launch) as executor:
        configuration = widest(catalog, primitive).configure()
        assert digests.make_digest(executor, configuration, name) == published


@given(st.lists(st.integers(0, 800), max_size=4), st.sampled_from([surf_stream, supercop_stream]))
def test_splitting_a_request_changes_nothing(lengths, make):
    stream = make()
    assert b"".join(map(stream.draw, lengths)) == make().draw(sum(lengths))


@pytest.mark.parametrize("variant", AS_PEOPLE_HAVE_IT)
def test_a_list_as_people_have_it_reads_as_the_clean_one(tmp_path, variant):
    path = tmp_path / "list.txt"
    path.write_text(AS_PEOPLE_HAVE_IT[variant], newline="")
    assert holds_digests(path)
    assert values(read_digests(path)) == {
        digests.NISTKAT: SABER_NISTKAT,
        digests.SMALL: SABER_SMALL,
    }


@given(st.integers(0, len(META)), st.text("0aG:=# \n\0'", max_size=4), st.integers(0, 80))
def test_damage_gives_whole_digests_or_a_message(tmp_path_factory, at, inserted, cut):
    path = tmp_path_factory.getbasetemp() / "META.yml"
    path.write_text(META[:at] + inserted + META[at + cut :])
    with contextlib.suppress(InputError):
        found = values(read_digests(path))
        assert found
        assert all(len(bytes.fromhex(value)) == 32 for value in found.values())


@pytest.mark.parametrize(
    ("name", "text", "phrase"),
    [
        ("checksumsmall", "# none", "line 1: it ends with no checksumsmall"),
        ("checksumbig", f"# saber2\n{SABER_BIG[:40]}", "line 2: checksumbig is not 64 hex"),
        ("META.yml", META.partition("nistkat")[0], "line 4: it ends with no nistkat-sha256"),
        ("META.yml", f"{META}checksumsmall: {SABER_BIG}", "line 8: another checksumsmall than in"),
        ("digest.txt", f"{SABER_BIG}  -\n", "line 1: nothing says which digest this is"),
        ("META.yml", " " * digest_file.MAX_BYTES + META, "larger than the limit of 1 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_an_unusable_file_is_refused_with_its_line(tmp_path, name, text, phrase):
    (tmp_path / name).write_text(text)
    assert holds_digests(tmp_path / name)
    with pytest.raises(InputError, match=phrase):
        read_digests(tmp_path / name)


def test_published_files_are_checked_and_those_of_another_set_refused(lab, catalog):
    saber = str(widest(catalog, "saber"))
    (lab.folder / "META.yml").write_text(META)
    assert "nistkat-sha256, checksumsmall" in lab("kat", "check", saber, "META.yml").stdout
    assert "line 3: pk has 992 bytes" in lab.refuses("kat", "check", "firesaber", "META.yml")

    folder = lab.folder / "saberx4/avx2"
    folder.mkdir(parents=True)
    (folder / "api.h").write_text("#define CRYPTO_CIPHERTEXTBYTES 1088*4\n")
    (folder.parent / "checksumsmall").write_text(f"{SABERX4_SMALL.upper()}\r\n")
    assert "checksumsmall" in lab("kat", "check", saber, folder).stdout
    folder.parent.rename(lab.folder / "saber2")
    assert "another parameter set: saber" in lab.refuses("kat", "check", "firesaber", "saber2")


@pytest.mark.shortcuts("no_built_ins")
def test_a_wrong_digest_is_placed_by_the_reference_and_every_lane_is_tried(lab):
    lab.add_toy("split_draw", "swapped_lanes")
    lab("kat", "generate", "toy", "--format", "digests", "--out", "toy.txt")
    assert f"nistkat-sha256: {toy_model.KAT_SHA256}\n" in (lab.folder / "toy.txt").read_text()
    done = lab("kat", "check", "toy", "toy.txt", status=1)
    statuses = {name: status for status, name in re.findall(r"(?m)^(\w+) +toy/(\w+)", done.stdout)}
    assert {name for name, status in statuses.items() if status == "ok"} == {"plain", "wide"}
    assert "record 0, keygen, public key (pk) byte " in done.stderr
    assert "requests for randomness were 2 x 4 bytes; the reference's were 8 bytes." in done.stderr
    assert "lanes are swapped or copied" in done.stderr

    (lab.folder / "checksumbig").write_text(SABER_BIG)
    said = lab("kat", "check", "toy/wide", "checksumbig", status=1).stderr
    assert "The reference toy/plain does not give it either" in said
