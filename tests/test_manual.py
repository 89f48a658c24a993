"""The tutorial's commands do what it says, and the manual's links lead somewhere."""

import re
import shlex
import subprocess

import pytest

from support import ROOT, shortcuts

PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/*.md"),
    *(ROOT / folder / "README.md" for folder in ("batching", "tests")),
    *ROOT.glob("schemes/*/README.md"),
]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)


@pytest.mark.shortcuts("blank_pictures", *shortcuts.SHORT_TIMING)
@pytest.mark.long
def test_the_tutorial_leads_from_a_clone_to_a_table(lab):
    entry = lab.folder / "run_bench.sh"  # the real one would only set up what the tests run on
    entry.write_text(f'#!/bin/sh\nexec {shlex.join(shortcuts.command(lab.shortcuts))} "$@"\n')
    entry.chmod(0o755)
    blocks = FENCED.findall((ROOT / "docs/tutorial.md").read_text())
    script = "".join(text for language, text in blocks if language == "sh")
    script = script.replace("# exits with 1", '&& exit 9 || [ "$?" = 1 ]')
    where = {"cwd": lab.folder, "env": lab.environment}
    done = subprocess.run(
        ["sh", "-ec", script], capture_output=True, text=True, check=False, **where
    )
    assert done.returncode == 0, done.stdout + done.stderr

    shown = "".join(text for language, text in blocks if language == "text")
    for pattern in (
        r"What batching buys here\n +operation +fastest here .*\n +saber encaps ",
        r"ok +saber/mine +kat\+roundtrip\+reference:portable\+spoiled:",
        r"Built with -O3 -m(arch|cpu)=native .*every instruction set of this processor",
        r"error: saber/mine decaps disagrees with the reference",
        r"\| My Saber +\| +[\d.]+ \| +1\.00",
    ):
        assert re.search(pattern, done.stdout + done.stderr), pattern
        assert re.search(pattern, shown), pattern
    assert "My Saber" in (lab.folder / "results/runs/saber.tex").read_text()
    assert list(lab.folder.glob("results/runs/figures/plots/*.pdf"))
    assert not list(lab.plugins.glob("*.so"))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\(([^)\s:]+)\)", FENCED.sub("", page.read_text())):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert not broken


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert not [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme]
