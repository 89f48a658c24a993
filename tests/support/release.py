"""The files of release 0.1, and the examples of its pages and of today's."""

import csv
import json
import platform
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import pqbatch
from support import ROOT

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

RELEASE = ROOT / "tests/promises/release_0_1"
MADE, SHIPPED, WRITTEN = RELEASE / "made", RELEASE / "shipped", RELEASE / "written"
RUNS = MADE / "runs"
OLD_INCLUDE = MADE / "mine"  # `new` copied pqbatch/plugin.h there
CASE = ("primitive", "implementation", "operation", "batch", "threads", "knobs")


def examples(docs, page, language):
    fenced = rf"^ *```{language}\n(.*?)^ *```"
    found = re.findall(fenced, (docs / f"{page}.md").read_text(), re.S | re.M)
    assert found, f"{page}.md has no example in {language}"
    return list(map(textwrap.dedent, found))


def old_and_new_examples(page, language, now=""):
    """An example that has not changed is one case. `now` is the page's name today."""
    cases = {}
    for age, docs, name in (("0.1", RELEASE / "docs", page), ("today", ROOT / "docs", now or page)):
        for number, text in enumerate(examples(docs, name, language), 1):
            cases.setdefault(text, f"{age}-{number}")
    return [pytest.param(text, id=name) for text, name in cases.items()]


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def read_json(path):
    return json.loads(path.read_text())


def parse_toml(text):
    return tomllib.loads(text)


def assert_holds_cells(frame, rows):
    """The DataFrame has every cell of the rows that `read_csv` gave."""
    assert len(frame) == len(rows)
    for found, row in zip(frame.to_dict("records"), rows, strict=True):
        for column, cell in row.items():
            value = found[column]
            if isinstance(value, str | None):
                assert (value or "") == cell, column
            else:
                assert value == pytest.approx(float(cell or "nan"), rel=1e-11, nan_ok=True), column


def assert_holds(new, old, place="the top"):
    """Later releases may add keys, at any depth."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{place} has lost {key}"
            assert_holds(new[key], old[key], key)
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for each, old_each in zip(new, old, strict=True):
            assert_holds(each, old_each, place)
    else:
        assert new == old, place


def only(keys, rows):
    return [{key: row[key] for key in keys} for row in rows]


def evaluate(folder, preamble, expressions, flags):
    """Return the value of each integer expression of C."""
    prints = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions)
    source, program = folder / "values.c", folder / "values"
    source.write_text(f"{preamble}\n#include <stdio.h>\nint main(void) {{\n{prints}}}\n")
    subprocess.run(["cc", source, *flags, "-o", program], check=True)
    return dict(zip(expressions, subprocess.check_output([program]).split(), strict=True))


def make(folder, *arguments):
    subprocess.run(["make", "-s", "-C", folder, *arguments], check=True)


def add_toys(lab):
    """Build written/project with the header of 0.1, and give it its data."""
    make(WRITTEN / "project", f"CPPFLAGS=-I{OLD_INCLUDE}", f"OUT={lab.plugins}")
    shutil.copy(WRITTEN / "toys.toml", lab.plugins)


def add_starter(lab, primitive="mine", single="single", into=None):
    """Install what `new mine` wrote, under other names if need be."""
    folder = shutil.copytree(MADE / "mine", lab.folder / primitive)
    for file in (folder / "plugin.c", folder / "primitives.toml"):
        text = file.read_text().replace('"mine"', f'"{primitive}"')
        file.write_text(text.replace('"single"', f'"{single}"'))
    make(folder, "install", f"NAME={primitive}", f"PQBATCH_PLUGINS={into or lab.plugins}")


def add_wrapped(lab):
    """Build what `wrap` saved, by its recipe and with the adapter of 0.1.

    The recipe names files of the package, which an upgrade replaces where they are.
    """
    shutil.copytree(WRITTEN / "wrapped", lab.folder / "wrapped")
    text = (MADE / "theirs+ref.recipe.json").read_text().replace("@HOME@", str(lab.folder))
    text = text.replace("@PACKAGE@", str(Path(pqbatch.__file__).parent))
    (lab.plugins / "theirs+ref.recipe.json").write_text(text)

    generated = lab.folder / "generated"
    recipe = json.loads(text)
    for name, content in recipe["generated"].items():
        (generated / name).parent.mkdir(parents=True, exist_ok=True)
        (generated / name).write_text(content)
    _, scheme, declassify = recipe["units"]
    flags = [each.replace("@GENERATED@", str(generated)) for each in scheme["flags"]]
    if platform.machine() != "x86_64":
        flags.remove("-march=x86-64")
    sources = [SHIPPED / "adapter/adapter.c", *scheme["sources"], *declassify["sources"]]
    command = ["cc", "-shared", f"-I{generated}", f"-I{OLD_INCLUDE}", *flags, *sources]
    subprocess.run([*command, "-o", lab.plugins / "theirs+ref.so"], check=True)
