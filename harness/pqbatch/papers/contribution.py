"""The archive by which a machine is contributed: what the verdicts rest on, and nothing else."""

import hashlib
import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pqbatch.base import fileio
from pqbatch.base.text import text_of
from pqbatch.papers import privacy
from pqbatch.papers.stored import Reproduction
from pqbatch.results import archive
from pqbatch.results.columns import ENVIRONMENT_FILE, SAMPLES_FILE, SUMMARY_COLUMNS, SUMMARY_FILE
from pqbatch.results.folder import csv_text
from pqbatch.results.reading import Run, records

# What is copied as it is. A key that is named nowhere in this file is left out.
_BOTH_KEYS = ("format_version", "pqbatch_version", "seed", "started", "finished")
_RECORD_KEYS = (*_BOTH_KEYS, "papers", "quick", "left_out")
_RUN_KEYS = (*_BOTH_KEYS, "id", "source_revision", "selection", "metric", "method", "failed")
# A host is often named after these, and they must stay whole.
_HARDWARE_KEYS = ("cpu", "architecture", "features", "gpu")
_FREE_COLUMNS = ("detail", "setup")
_LONGEST_NAME = 48


def write_archive(reproduction: Reproduction) -> Path | None:
    """Write it into the reproduction's folder, unless that holds no real times of its own."""
    run = reproduction.own_run
    if not run or run.is_rehearsal or not any(run.summary["status"] == "ok"):
        return None
    record = reproduction.record
    files = {
        archive.RECORD_FILE: _json(_public_record(record)),
        ENVIRONMENT_FILE: _json(_public_environment(run, record)),
        SUMMARY_FILE: _public_summary(run),
        SAMPLES_FILE: (run.folder / SAMPLES_FILE).read_bytes(),
    }
    for paper in reproduction.papers:
        text = privacy.paper(text_of(paper.path))
        files[f"{archive.PAPERS_FOLDER}/{paper.path.name}"] = text.encode()
    name = f"{_hardware(run)}-{hashlib.sha256(files[SAMPLES_FILE]).hexdigest()[:6]}"
    path = run.folder / f"{name}{archive.SUFFIX}"
    fileio.replace_file(path, archive.pack(name, files))
    return path


def _hardware(run: Run) -> str:
    """Return the card if it was timed, else the processor, as part of a file's name."""
    setups = run.summary.loc[run.summary["device_ns_per_item"].notna(), "setup"].tolist()
    cards = sorted(run.machine.get("gpu") or [], key=lambda card: card not in " ".join(setups))
    hardware = cards[0] if cards and setups else run.machine["cpu"]
    words = re.findall(r"[a-z0-9]+", re.sub(r"\(.*?\)|@.*", " ", hardware.lower()))
    stem = "-".join(word for word in words if word not in ("cpu", "processor"))
    return stem[:_LONGEST_NAME].rstrip("-") or "machine"


def _public_record(record: Mapping[str, Any]) -> dict[str, Any]:
    obstacles = record["obstacles"]
    # What cargo said may name a private registry.
    for why in record.get("missing_peers", {}).values():
        obstacles = {case: text.replace(f" ({why})", "") for case, text in obstacles.items()}
    return _only(record, _RECORD_KEYS) | {
        "machine": _public_machine(record["machine"]),
        "obstacles": _without_names(obstacles),
    }


def _public_environment(run: Run, record: Mapping[str, Any]) -> dict[str, Any]:
    papers = (Path(name).stem for name in record["papers"])
    words = ["pqbatch", "reproduce", *papers, *["--quick"] * bool(record.get("quick"))]
    words += ["--budget", f"{run.budget_s:g}s"] if run.budget_s else []
    plugins = {
        build: _only(plugin, ("sha256", "knob_defaults"))
        | {"compiler": privacy.message(plugin["compiler"]), "flags": privacy.flags(plugin["flags"])}
        for build, plugin in run.environment["plugins"].items()
    }
    return _only(run.environment, _RUN_KEYS) | {
        "command": shlex.join([*words, "--seed", str(record["seed"])]),
        "machine": _public_machine(run.machine),
        "plugins": plugins,
        "warnings": _without_names(run.environment["warnings"]),
    }


def _public_machine(machine: Mapping[str, Any]) -> dict[str, Any]:
    rest: dict[str, Any] = _without_names(dict(machine))
    return rest | _only(machine, _HARDWARE_KEYS) | {"kernel": privacy.kernel(machine["kernel"])}


def _public_summary(run: Run) -> bytes:
    rows = (
        row | {name: privacy.message(row[name]) for name in _FREE_COLUMNS}
        for row in records(run.summary)
    )
    return csv_text(list(SUMMARY_COLUMNS), rows).encode()


def _without_names(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_names(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_without_names, value))
    return privacy.message(value) if isinstance(value, str) else value


def _only(content: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: content[key] for key in keys if key in content}


def _json(content: Mapping[str, Any]) -> bytes:
    return (json.dumps(content, indent=2) + "\n").encode()
