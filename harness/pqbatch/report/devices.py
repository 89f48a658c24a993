"""A device beside the CPU: the batch size from which it wins."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from pqbatch.plugins.case_name import CaseName
from pqbatch.report.run_tables import Row, Topic, series_name
from pqbatch.report.table import Table
from pqbatch.report.units import cost_text
from pqbatch.results.choosing import confidence_among, is_shown
from pqbatch.results.pairing import Pairs
from pqbatch.results.reading import Run
from pqbatch.results.statistics import CONFIDENCE, Estimate


class _Duel(NamedTuple):
    device: Row
    cpu: Row

    def speedup(self, pairs: Pairs, confidence: float = CONFIDENCE) -> Estimate:
        return pairs.speedup(CaseName.of(self.device), CaseName.of(self.cpu), confidence)


def device_table(run: Run, topics: Sequence[Topic]) -> Table:
    pairs, rows = Pairs(run), []
    for topic in topics:
        on_cpu = [row for row in topic.cases.values() if not _is_on_device(row)]
        for line in (line for line in topic.lines if _is_on_device(line[0])):
            duels = [_Duel(row, rival) for row in line if (rival := _rival(row, on_cpu))]
            if len(duels) > 1:
                best = min(duels, key=lambda duel: duel.device["ns_per_item"])
                value, low, high = best.speedup(pairs)
                rows.append(
                    [
                        topic.title,
                        series_name(best.device),
                        _wins_from(duels, pairs),
                        str(best.device["batch"]),
                        cost_text(best.device["cost"], topic.unit, best.device),
                        f"{value:.2f}x [{low:.2f}, {high:.2f}]" if value > 0 else "",
                        f"{series_name(best.cpu)}, batch {best.cpu['batch']}",
                    ]
                )
    headings = ["operation", "device", "wins from", "best batch", "per item", "speedup [95%]"]
    notes = [
        "The device wins from the smallest timed batch at and above which it beat the CPU.",
        "The CPU has its best code and a batch no larger, on one thread unless more are named.",
    ]
    return Table("When does the device win?", [*headings, "against"], "llrrrrl", rows, notes)


def _is_on_device(row: Row) -> bool:
    return bool(row["device_ns_per_item"] > 0)


def _rival(row: Row, on_cpu: Sequence[Row]) -> Row | None:
    """A knob that both have, such as the length of messages, must be set alike."""
    own = CaseName.of(row).settings
    fitting = (
        each
        for each in on_cpu
        if each["batch"] <= row["batch"]
        and all(own.get(knob, value) == value for knob, value in CaseName.of(each).settings.items())
    )
    return min(fitting, key=lambda each: each["ns_per_item"], default=None)


def _wins_from(duels: Sequence[_Duel], pairs: Pairs) -> str:
    confidence = confidence_among(len(duels) + 1)
    won = itertools.takewhile(lambda d: is_shown(d.speedup(pairs, confidence)), reversed(duels))
    if sizes := [duel.device["batch"] for duel in won]:
        return str(min(sizes))
    if all(duel.speedup(pairs).high < 1 for duel in duels):
        return f"not up to {duels[-1].device['batch']}"
    return "cannot tell"
