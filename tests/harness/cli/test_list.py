"""`list` fits a screen, and what it shows leads to all the rest."""

import json
import re
import shlex

import pytest

from pqbatch.plugins import kinds
from pqbatch.plugins.families import families_of
from pqbatch.plugins.primitives import Primitive


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    lab.add_toy("no_device")
    lab.overview = lab("list").stdout
    lab.details = lab("list", "*").stdout
    lab.described = json.loads(lab("list", "--json").stdout)
    return lab


def family_rows(lab):
    """Return each family's kind, its number of sets, what runs, and what does not if anything."""
    _, _, *rows = lab.overview.partition("\n\n")[0].splitlines()
    return {pattern: rest for pattern, *rest in (re.split(r"  +", row.strip()) for row in rows)}


def test_it_is_one_screen_and_no_row_is_too_wide(lab):
    # A build without CUDA and GMP has a note for each, and the toy has a line.
    assert len(lab.overview.splitlines()) <= 24 + 4
    assert max(map(len, (lab.overview + lab.details).splitlines())) <= 100


def test_the_families_are_patterns_that_share_out_all_the_code(lab, catalog):
    rows = family_rows(lab)
    assert {"*saber*", "ml-kem-*", "slh-dsa-*", "sphincs-*", "sha256-block"} < rows.keys()
    matched = []
    for pattern in rows.keys() - {"toy"}:
        found = catalog.select([pattern])
        assert int(rows[pattern][1]) == len({each.primitive for each in found})
        matched += map(str, found)
    assert sorted(matched) == sorted(catalog.implementations)


def test_the_users_code_has_a_line_that_says_what_runs(lab):
    kind, sets, runs, does_not = family_rows(lab)["toy"]
    assert (kind, sets, does_not) == ("kem", "1", "no_device")
    assert {"plain", "wide"} <= set(runs.split())


def test_its_last_line_is_a_command_that_shows_more(lab):
    _, *words = shlex.split(lab.overview.splitlines()[-1])
    assert re.search(r"ml-kem-768/portable +1 +yes", lab(*words).stdout)


def test_a_pattern_gives_every_implementation_a_row_and_every_reason_a_note(lab):
    rows = re.findall(r"^  (\S+/\S+) +(\d+) +(yes|no)\b", lab.details, re.M)
    assert sorted(rows) == sorted(
        (
            f"{each['primitive']}/{each['implementation']}",
            str(each["lanes"]),
            "yes" if each["runnable"] else "no",
        )
        for each in lab.described
    )
    text = " ".join(lab.details.split())
    for each in lab.described:
        assert not each["reason"] or each["reason"] in text
        assert all(f"--knob {name}=" in text for name in each["knobs"])
        assert all(name in text for name, facts in each["operations"].items() if facts["timed"])


@pytest.mark.parametrize(
    ("names", "patterns"),
    [
        ("falcon-512 falcon-1024 hqc-128", "falcon-* hqc-128"),
        ("dilithium2 dilithium3 mceliece348864 mceliece348864f", "dilithium* mceliece*"),
        ("ntru-hps2048509 ntru-hrss701 mine x25519 x448", "ntru-* mine x25519 x448"),
    ],
)
def test_code_with_no_data_is_grouped_by_its_names(names, patterns):
    primitives = [Primitive.undescribed(name, kinds.KEM) for name in names.split()]
    assert [family.pattern for family in families_of(primitives)] == patterns.split()
