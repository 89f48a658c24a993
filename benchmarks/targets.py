"""targets.py [TARGET...]: measures the speed targets of targets.toml; status 3 if one is missed."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from pqbatch.catalog import Catalog
from pqbatch.datafile import Table as DataTable
from pqbatch.errors import ExitStatus, InputError
from pqbatch.report.units import figure
from pqbatch.run import run
from pqbatch.runner import Launch
from pqbatch.table import Table, terminal_lines
from pqbatch.timing.request import Request

_SLOWER = 3


def catalog_with(peer: str) -> Catalog:
    catalog = Catalog.discover(Launch())
    if peer in catalog.implementations:
        return catalog
    if subprocess.run([sys.executable, "-m", "pqbatch", "peers", peer], check=False).returncode:
        raise InputError(f"the targets are set against {peer}, which could not be wrapped")
    return Catalog.discover(Launch())


def measure(target: DataTable) -> Iterator[list[str]]:
    primitive, baseline = target.get("primitive", str), target.get("baseline", str)
    batch, wanted = target.get("batch", int), target.table("at_least")
    catalog = catalog_with(f"{primitive}/{baseline}")
    request = Request(
        patterns=(primitive,),
        operations=target.get_list("operations", str),
        batches=(batch,),
        baseline=baseline,
    )
    summary = run(request, catalog).summary
    for name in wanted.names():
        rows = summary[(summary["implementation"] == name) & (summary["batch"] == batch)]
        least = wanted.get(name, float)
        head = [f"{primitive}/{name}", baseline, str(batch)]
        if rows.empty or rows["speedup"].isna().any():
            failed = (rows["status"] == "failed").any()
            reason = "".join(rows["detail"][:1]) or "it is not built for this machine"
            yield [*head, reason, "", f"{least}x", "FAILED" if failed else "skipped"]
            continue
        mean = statistics.geometric_mean(rows["speedup"])
        each = ", ".join(
            f"{row['operation']} {figure(row['speedup'])} "
            f"[{figure(row['speedup_low'])}, {figure(row['speedup_high'])}]"
            for row in rows.to_dict("records")
        )
        yield [*head, each, f"{mean:.2f}x", f"{least}x", "met" if mean >= least else "MISSED"]


def main(names: list[str]) -> int:
    try:
        targets = DataTable.load(Path(__file__).with_suffix(".toml"), 1).table("targets")
        rows = [row for name in names or targets.names() for row in measure(targets.table(name))]
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return ExitStatus.BAD_INPUT
    headings = ["implementation", "against", "batch", "speedups [95%]", "mean", "target", "verdict"]
    print("\n".join(terminal_lines(Table("Speed targets", headings, "llrlrrl", rows))))
    verdicts = {row[-1] for row in rows}
    return ExitStatus.WRONG if "FAILED" in verdicts else _SLOWER * ("MISSED" in verdicts)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
