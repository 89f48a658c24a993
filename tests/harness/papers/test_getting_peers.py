"""`reproduce` adds the peers that a paper needs, and goes on without those that it cannot add."""

import gzip
import os
import shutil

import pandas as pd
import pytest

from pqbatch.papers.peers import add_peers
from pqbatch.wrap.peers import all_peers
from support.shortcuts import SHORT_TIMING

pytestmark = pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")

PEER = "kyber768/pqclean-clean"
PAPER = f"""format_version = 1
citation = "A toy paper"
[[tables]]
title = "Four"
case = "toy/wide keygen batch=4"
ratio = 2
claims = [{{ baseline = "toy/plain keygen" }}, {{ baseline = "{PEER} keygen" }}]
"""
COMMAND = ("reproduce", "mine.toml", "--budget", "4s", "--out")


@pytest.fixture
def failing_cargo(tmp_path):
    """Return a PATH whose cargo reaches nothing, and the file in which it notes each call."""
    calls = tmp_path / "calls"
    calls.touch()
    said = "error: failed to sync\n\nCaused by:\n  no route to our-mirror\n  A hint."
    (tmp_path / "cargo").write_text(f"#!/bin/sh\necho >>'{calls}'\necho '{said}' >&2\nexit 101\n")
    (tmp_path / "cargo").chmod(0o755)
    return f"{tmp_path}{os.pathsep}{os.environ['PATH']}", calls


@pytest.fixture
def lab(lab):
    lab.add_toy()
    (lab.folder / "mine.toml").write_text(PAPER)
    return lab


def test_without_the_network_it_goes_on_and_asks_only_once(lab, failing_cargo):
    lab.environment["PATH"], calls = failing_cargo
    done = lab(*COMMAND, "out")
    assert f"{PEER}. Getting it from the crate pqcrypto-saber-" in done.stderr
    told = " ".join(done.stdout.split())
    assert "no route to our-mirror" in told
    assert f"`pqbatch peers {PEER}`" in told
    verdicts = pd.read_csv(lab.folder / "out/verdicts.csv")
    assert list(verdicts["like_for_like"].notna()) == [True, False]
    (archive,) = lab.folder.glob("out/*.tar.gz")
    assert b"our-mirror" not in gzip.decompress(archive.read_bytes())

    assert "already holds" in lab.refuses(*COMMAND, "out")
    assert lab(*COMMAND, "out", "--resume").stdout == done.stdout
    assert calls.read_text() == "\n"


def test_each_thing_that_is_lacking_is_named(catalog, failing_cargo, tmp_path, monkeypatch):
    path, calls = failing_cargo
    peers = [all_peers()[name] for name in (PEER, "saber/pqclean-clean")]

    def why(plugins, path):
        monkeypatch.setenv("PQBATCH_PLUGINS", str(plugins))
        monkeypatch.setenv("PATH", path)
        first, second = add_peers(peers, catalog).values()
        assert first == second
        return first

    assert "cargo is not installed" in why(tmp_path / "plugins", "")
    assert "cannot write to the plug-in folder" in why(calls / "under a file", path)
    assert calls.read_text() == ""
    assert "no route" in why(tmp_path / "plugins", path)
    assert calls.read_text() == "\n"


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo, and its registry")
def test_the_real_peer_is_got_and_timed_and_an_earlier_folder_still_resumes(lab, failing_cargo):
    lab.environment["PATH"] = failing_cargo[0]
    lab(*COMMAND, "without")
    lab.environment["PATH"] = os.environ["PATH"]
    lab.allow_network()
    assert f"Added {PEER}" in lab(*COMMAND, "with").stderr
    assert pd.read_csv(lab.folder / "with/verdicts.csv")["like_for_like"].notna().all()
    assert "could not be added" in " ".join(lab(*COMMAND, "without", "--resume").stdout.split())
    assert "Getting" not in lab(*COMMAND, "again").stderr
