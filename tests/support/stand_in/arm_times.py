"""The times that the stand-in ARM machine plants, and the verdicts that they imply.

Times are ticks of a 25 MHz timer for one item, as SaberX2's figures appear to be. Nothing here uses
pqbatch's code: each verdict was worked out from the rule in docs/reproduce-a-paper.md.
"""

import csv
from pathlib import Path
from typing import NamedTuple

TICK_NS = 40
OPERATIONS = ("keygen", "encaps", "decaps", "encaps-samekey", "decaps-samekey")

# By primitive, implementation and knobs. The published figure is planted unless a claim below says
# otherwise; code that the paper does not have gets a figure near its neighbours'.
TICKS = {
    ("saber", "portable", ""): (1117, 1138, 1073, 700, 700),
    ("saber", "neon", "paper"): (600, 620, 800, 300, 400),
    ("saber", "neon", ""): (500, 520, 500, 250, 300),
    ("saber", "neon-x2", "paper"): (514, 420, 983, 150, 300),
    ("saber", "neon-x2", ""): (400, 380, 400, 130, 200),
    ("saber", "neon-x2", "paper 4"): (514, 420, 983, 150, 300),
    ("saber", "neon-x2", "4"): (400, 380, 400, 130, 200),
    ("saber", "neon-sha3-x2", ""): (300, 300, 300, 100, 150),
    ("saber-gost", "portable", ""): (1200, 2400, 900, 1500, 800),
    ("saber-gost", "neon", "paper"): (650, 670, 450, 500, 400),
    ("saber-gost", "neon", ""): (600, 600, 400, 450, 350),
    ("saber-gost", "neon-x2", "paper"): (600, 600, 400, 447, 350),
    ("saber-gost", "neon-x2", ""): (500, 500, 350, 400, 300),
    ("saber-gost", "neon-x2", "paper 4"): (600, 600, 400, 447, 350),
    ("saber-gost", "neon-x2", "4"): (500, 500, 350, 400, 300),
    ("saber-gost", "neon-sha3-x2", ""): (450, 450, 300, 350, 250),
}


class Implied(NamedTuple):
    ratio: float
    verdict: str


NTT = "Two Saber operations at once on NEON, against the NTT code for one"
DEFAULT = "Two Saber operations at once on NEON, against the portable code for one"
CONFIGURATIONS = "Saber with a NEON NTT, with Streebog or with both, against the portable code"
SHARED = "Two encapsulations that share a matrix on NEON, against two that do not"
FOUR = "On NEON, hashing four items at once gains nothing over two"

# By table and claim. Beside each is its band, whose edges are all more than 3% away.
IMPLIED = {
    (NTT, "keygen"): Implied(600 / 514, "reproduced"),  # 1.08 to 1.26
    (NTT, "encaps"): Implied(620 / 420, "exceeded"),  # 1.10 to 1.33
    (NTT, "decaps"): Implied(800 / 983, "not reproduced"),  # 1.045 to 1.14
    (DEFAULT, "keygen"): Implied(1117 / 514, "exceeded"),  # 1.08 to 1.26
    (DEFAULT, "encaps"): Implied(1138 / 420, "exceeded"),  # 1.10 to 1.33
    (DEFAULT, "decaps"): Implied(1073 / 983, "reproduced"),  # 1.045 to 1.14
    (CONFIGURATIONS, "NTT, keygen"): Implied(1117 / 600, "reproduced"),  # 1.69 to 2.05
    (CONFIGURATIONS, "NTT, encaps"): Implied(1138 / 620, "reproduced"),  # 1.67 to 2.02
    (CONFIGURATIONS, "NTT, decaps"): Implied(1073 / 800, "not reproduced"),  # 1.68 to 2.04
    (CONFIGURATIONS, "Streebog, keygen"): Implied(1117 / 1200, "reproduced"),  # 0.898 to 0.965
    (CONFIGURATIONS, "Streebog, encaps"): Implied(1138 / 2400, "not reproduced"),  # 0.901 to 0.966
    (CONFIGURATIONS, "Streebog, decaps"): Implied(1073 / 900, "exceeded"),  # 0.901 to 0.966
    (CONFIGURATIONS, "both, keygen"): Implied(1117 / 650, "reproduced"),  # 1.56 to 1.89
    (CONFIGURATIONS, "both, encaps"): Implied(1138 / 670, "reproduced"),  # 1.54 to 1.87
    (CONFIGURATIONS, "both, decaps"): Implied(1073 / 450, "exceeded"),  # 1.55 to 1.87
    (SHARED, "SHA-3 (FAST_V4)"): Implied(620 / 150, "reproduced"),  # 3.75 to 4.54
    (SHARED, "Streebog (GOST_FAST)"): Implied(670 / 447, "not reproduced"),  # 2.32 to 2.81
    (FOUR, "encaps"): Implied(1, "reproduced"),  # 0.952 to 1.05
}


def misjudged(verdicts_file: Path) -> list[str]:
    """Return a line for each claim whose verdict or ratio is not the one implied."""
    with verdicts_file.open() as file:
        rows = {(row["table"], row["claim"]): row for row in csv.DictReader(file)}
    wrong = [f"{key} is missing" for key in IMPLIED.keys() - rows.keys()]
    for key, row in rows.items():
        ratio, verdict = IMPLIED.get(key, (0, "not measurable here"))
        found = float(row["like_for_like"] or 0)
        if row["verdict"] != verdict or abs(found - ratio) > 0.02 * ratio:
            wrong.append(f"{key}: {row['verdict']} at {found:.3f}, not {verdict} at {ratio:.3f}")
    return wrong
