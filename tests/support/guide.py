"""Follows docs/plugins.md as a newcomer would."""

import re
import subprocess

from support import ROOT


def follow_the_guide(folder, environment):
    """Run the page's first commands, with whichever `pqbatch` the environment has."""
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)[1]
    printed = subprocess.check_output(
        ["sh", "-ec", commands], cwd=folder, env=environment, text=True
    )
    assert re.search(r"batched +64 .*\d\.\d+x", printed), printed
    (summary,) = folder.glob("results/runs/*/summary.csv")
    assert "reference:single" in summary.read_text()
