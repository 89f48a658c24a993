"""The lines that several commands print: a status for each implementation, and what was saved."""

from pathlib import Path

from pqbatch.base.progress import say
from pqbatch.base.text import one_line
from pqbatch.check.verdict import Verdict
from pqbatch.errors import command_line
from pqbatch.plugins.descriptors import Configuration
from pqbatch.results.columns import REPORT_FILE, SUMMARY_FILE


def print_status(status: str, name: str, width: int, remark: str) -> None:
    print(f"{status:8}{name:{width}}  {one_line(remark)}", flush=True)


def print_verdict(configuration: Configuration, verdict: Verdict, width: int = 0) -> None:
    proofs = (verdict.proof(configuration.implementation, name) for name in verdict.references)
    remark = verdict.fault.headline if verdict.fault else verdict.detail or next(proofs)
    print_status(verdict.status, str(configuration), width, remark)
    if verdict.fault:
        say(verdict.fault.explain())


def say_files(run: Path) -> None:
    say(
        f"\nReport: {run / REPORT_FILE}\nCSV:    {run / SUMMARY_FILE}\n"
        f"Every table: {command_line(['report', run])}"
    )
