"""The result format, as docs/results.md describes it."""

from pqbatch.plugins.case_name import CaseName

FORMAT_VERSION = 1

ENVIRONMENT_FILE = "environment.json"
SAMPLES_FILE = "samples.csv"
SUMMARY_FILE = "summary.csv"
REPORT_FILE = "report.html"
SWEEP_FILE = "sweep.json"

# What a run measures.
TIME, INSTRUCTIONS = METRICS = ("time", "instructions")
# The clock that holds a row's cost, by its metric. Only imported rows have the last two.
CLOCKS = {TIME: "ns", INSTRUCTIONS: "instructions", "cycles": "cycles", "ticks": "ticks"}
# How slices became figures. Runs that name no method are from pqbatch 0.1, which took medians of
# times, and gave four counted calls with their range.
MEANS, MEDIANS, FOUR_CALLS = METHODS = ("means", "medians", "four calls")
TOO_FEW = "too few rounds to tell"  # the detail of a row that has a cost and no ratios
# The proof of an imported row, and how the name of a machine begins that its file does not give.
UNCHECKED = "imported, unchecked"
UNKNOWN_MACHINE = "unknown machine"

CASE_COLUMNS = CaseName._fields
MEASURES = ("ns", "ticks", "cycles", "instructions", "device_ns")
TOTALS = (*MEASURES, "lost_ns")  # of a slice; any may be empty
SAMPLE_COLUMNS = (*CASE_COLUMNS, "group", "process", "round", "order", "calls", *TOTALS)

# In a merged run of several machines, a group's name ends in this and its machine, in lower case.
MACHINE_MARK = " @ "

# Each column of summary.csv, in order, with the type of its cells.
SUMMARY_COLUMNS: dict[str, type] = {
    "primitive": str,
    "implementation": str,
    "operation": str,
    "batch": int,
    "threads": int,
    "knobs": str,
    "status": str,
    "detail": str,
    "ns_per_item": float,
    "ns_per_item_low": float,
    "ns_per_item_high": float,
    "batch_latency_ns": float,
    "items_per_s": float,
    "ticks_per_item": float,
    "cycles_per_item": float,
    "instructions_per_item": float,
    "device_ns_per_item": float,
    "metric": str,
    "machine": str,
    "build": str,
    "proof": str,
    "baseline": str,
    "speedup": float,
    "speedup_low": float,
    "speedup_high": float,
    "gain_baseline": str,
    "gain": float,
    "gain_low": float,
    "gain_high": float,
    "floor_ns_per_item": float,
    "over_floor": float,
    "over_floor_low": float,
    "over_floor_high": float,
    "predicted_ns_per_item": float,
    "over_predicted": float,
    "over_predicted_low": float,
    "over_predicted_high": float,
    "lanes": int,
    "shares_work": int,
    "cpu_features": str,
    "setup": str,
    "processes": int,
    "rounds": int,
    "distinct_inputs": int,
    "mean_ns_per_item": float,
    "noise": float,
    "instructions_per_item_low": float,
    "instructions_per_item_high": float,
    "floor_instructions_per_item": float,
    "predicted_instructions_per_item": float,
    "method": str,
    "single_item_baseline": str,
    "single_item_speedup": float,
    "single_item_speedup_low": float,
    "single_item_speedup_high": float,
    "over_best": float,
    "over_best_low": float,
    "over_best_high": float,
    "block": str,
    "blocks_per_item": int,
    "omitted_checks": str,
    "input_checks": str,
    "key_form": str,
    "library": str,
}
# What an imported run has besides. `least` to `stq3` are for one item, in the metric's unit.
IMPORTED_COLUMNS: dict[str, type] = {
    "source_name": str,
    "date": str,
    "revision": str,
    "statistic": str,
    "observations": int,
    "least": float,
    "most": float,
    "stdev": float,
    "stq1": float,
    "stq2": float,
    "stq3": float,
    "stack_bytes": int,
    "hashing_percent": float,
    "text_bytes": int,
    "data_bytes": int,
    "bss_bytes": int,
}
# No two rows of a run agree in all of these.
ROW_KEY = ("machine", "date", "revision", "case")
STATUSES = ("ok", "skipped", "failed")


def spell_checks(omitted_checks: str) -> str:
    names = omitted_checks.split()
    return f"the standard's {' and '.join(names)} check{'s' * (len(names) > 1)} of its inputs"
