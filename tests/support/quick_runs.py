"""Runs of toy plug-ins in this process, which saves the seconds of a start and of a page."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest

from pqbatch.measure import budget, run
from pqbatch.measure.request import Request
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.report import rendering
from support.shortcuts import take_here


@pytest.fixture
def measure(lab, monkeypatch):
    """Return a function that makes a run, and gives its files as any script would read them."""
    monkeypatch.setenv("PQBATCH_PLUGINS", str(lab.plugins))
    monkeypatch.setattr(rendering, "render", lambda *_: "a page")
    take_here(monkeypatch, "least_check", "no_built_ins")
    # A fixed effort, since one that followed a budget would follow the machine's load.
    monkeypatch.setattr(budget, "ROUNDS", (6,))
    monkeypatch.setattr(budget, "PER_CALL_ROUNDS", (40,))
    monkeypatch.setattr(budget, "most_in_need", lambda *_: None)

    def measured(*patterns, out="out", resume=False, **axes):
        request = Request(patterns, **{"batches": (1,), "budget_s": 600, **axes})
        folder = lab.folder / out
        catalog = Catalog.discover(Launch())
        run.run(request, catalog, folder, seed=1, resume=resume, conclude=rendering.with_report)
        return SimpleNamespace(
            folder=folder,
            summary=pd.read_csv(folder / "summary.csv"),
            samples=pd.read_csv(folder / "samples.csv"),
            environment=json.loads((folder / "environment.json").read_text()),
        )

    return measured
