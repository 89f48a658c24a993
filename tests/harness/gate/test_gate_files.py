"""regress --out replaces what an earlier regress wrote, and nothing else."""

import json

import pytest

from pqbatch.errors import InputError
from pqbatch.gate import files

OTHERS = {
    "summary.md": "## Results\nAs pqbatch regress found, it is faster.\n",
    "regress.json": '{\n "format_version": 1,\n "mine": true\n}\n',
    "junit.xml": '<testsuites>\n  <testsuite name="pytest" />\n</testsuites>\n',
    "github-benchmark.json": '[\n {\n  "name": "sort",\n  "unit": "ns",\n  "value": 1\n }\n]\n',
    "bencher.json": '{\n "sort": {\n  "latency": {\n   "value": 1\n  }\n }\n}\n',
    "bencher-v1.json": json.dumps({"sort": [{"measures": {"latency": {"value": 1}}}]}, indent=1),
}


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


@pytest.mark.parametrize("name", OTHERS)
def test_anothers_file_is_kept_with_all_beside_it(tmp_path, name):
    before = {"summary.md": "## pqbatch regress. Passed: 1 unchanged\n", name: OTHERS[name]}
    for each, text in before.items():
        (tmp_path / each).write_text(text)
    with pytest.raises(InputError, match=f"{name} is not from an earlier `regress`"):
        files.prepare(tmp_path)
    assert contents(tmp_path) == before


def test_it_is_refused_before_the_sides_are_looked_at(lab):
    (lab.folder / "junit.xml").symlink_to("elsewhere.xml")
    assert "junit.xml is not from" in lab.refuses("regress", "no-such-revision", "--out", ".")
    assert (lab.folder / "junit.xml").is_symlink()


@pytest.mark.shortcuts("few_inputs", "least_check", "no_built_ins")
@pytest.mark.parametrize("budget", ["1us", "60s"], ids=["nothing measured", "measured"])
def test_an_earlier_answer_gives_way(lab, budget):
    lab.add("toy_loop", '-DNAME="steady"', "-DTURNS=100")
    options = ["--budget", budget, "--threshold", "500%", "--on-inconclusive", "warn"]
    lab("regress", lab.plugins, lab.plugins, *options, "--batch", 1, "--out", "out")
    out = lab.folder / "out"
    (out / "notes.md").write_text("mine")
    assert ("latency" in contents(out)["bencher.json"]) == (budget != "1us")
    assert ("latency" in contents(out)["bencher-v1.json"]) == (budget != "1us")
    files.prepare(out)
    assert contents(out) == {"notes.md": "mine"}
