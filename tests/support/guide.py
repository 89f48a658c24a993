"""Follows "Writing a plug-in" in docs/time-your-code.md as a newcomer would."""

import re
import subprocess

from support import ROOT


def follow_the_guide(folder, environment):
    """Run the section's first commands, with whichever `pqbatch` the environment has."""
    _, section = (ROOT / "docs/time-your-code.md").read_text().split("\n## Writing a plug-in\n")
    commands = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    printed = subprocess.check_output(
        ["sh", "-ec", commands], cwd=folder, env=environment, text=True
    )
    assert re.search(r"batched +64 .*\d\.\d+x", printed), printed
    (summary,) = folder.glob("results/runs/*/summary.csv")
    assert "reference:single" in summary.read_text()
