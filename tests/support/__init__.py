"""What the tests share; see tests/README.md."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
TOYS = ROOT / "tests/support/plugins"  # the C sources of the toy plug-ins
