"""Carries out a plan: check, calibrate, measure. Every step is on disk before the next begins."""

import time
from collections.abc import Callable
from functools import partial

from pqbatch.catalog import Catalog
from pqbatch.check import Checker, reference_failed
from pqbatch.descriptors import Configuration
from pqbatch.errors import FaultError
from pqbatch.progress import Stage, say, stage
from pqbatch.results.columns import INSTRUCTIONS, TIME
from pqbatch.results.folder import RunFolder
from pqbatch.results.journal import Journal
from pqbatch.results.rows import group_rows
from pqbatch.results.summary import Row
from pqbatch.timing import budget, counting
from pqbatch.timing.bench import Bench, CaseUnavailableError
from pqbatch.timing.calibration import calibrate
from pqbatch.timing.case import Case
from pqbatch.timing.plan import Plan
from pqbatch.timing.rounds import time_process
from pqbatch.timing.workload import Workload, Workloads

_EMULATED = "checked under emulation, which yields no times"


class Session:
    def __init__(
        self,
        plan: Plan,
        catalog: Catalog,
        folder: RunFolder,
        seed: int,
        budget_s: float,
        counter: counting.Counter | None = None,
        per_call: bool = False,
    ) -> None:
        """With a counter, instructions are counted; the clock then serves only the budget."""
        self._counter = counter
        self._pace = budget.SingleCallPace if per_call else budget.Pace
        self._efforts = budget.PER_CALL_EFFORTS if per_call else budget.EFFORTS
        self._plan = plan
        self._catalog = catalog
        self._folder = folder
        self._seed = seed
        self._budget_s = budget_s
        self._journal = Journal(folder)
        self._state = self._journal.state
        self._workloads = Workloads(catalog.launch, seed)
        self._references: dict[Case, Configuration] = {}
        self._rows: dict[str, list[Row]] = {}

    def run(self) -> Journal:
        self._write_summary(*self._plan.groups)
        self._check()
        pending = [group for group in self._plan.groups if not self._journal.is_complete(group)]
        with stage("calibrating", len(pending)) as progress:
            for group in pending:
                progress.begin(group)
                self._persevere(group, partial(self._calibrate, group))
        self._skip_what_cannot_fit([g for g in pending if g not in self._state.efforts])
        self._write_summary(*self._plan.groups)
        with stage("counting" if self._counter else "timing", len(pending)) as progress:
            for index, group in enumerate(pending):
                progress.begin(group)
                self._allot(group, pending[index:])
                self._persevere(group, partial(self._time, group, progress))
                self._write_summary(group)
        return self._journal

    def _check(self) -> None:
        configurations = [
            configuration
            for configuration in self._plan.configurations()
            if str(configuration.implementation) not in self._state.failed
        ]
        with (
            Checker(self._catalog, self._seed, timed_only=True) as checker,
            stage("checking", len(configurations)) as progress,
        ):
            for configuration in configurations:
                progress.begin(str(configuration))
                checker.check(configuration)
                for fault in filter(None, (each.fault for each in checker.verdicts.values())):
                    self._fail(fault)
        for case in self._plan.cases():
            verdict = checker.verdicts.get(case.configuration)
            if verdict and verdict.status == "ok":
                proof = verdict.proof(case.implementation, case.operation_name)
                self._state.proofs.setdefault(str(case), proof)
                self._references[case] = verdict.references[case.operation_name]
                reason = self._obstacle(case)
            else:
                reason = verdict.detail if verdict else ""
            if reason:
                self._state.skipped[str(case)] = reason
        self._journal.save()

    def _obstacle(self, case: Case) -> str:
        if self._counter:
            return self._counter.obstacle(case)
        emulated = self._catalog.launch.emulator or case.implementation.emulated
        return _EMULATED if emulated else case.obstacle()

    def _live(self, group: str) -> list[Case]:
        return [
            case
            for case in self._plan.groups[group]
            if str(case.implementation) not in self._state.failed
            and str(case) not in self._state.skipped
        ]

    def _paces(self, group: str) -> dict[Case, budget.Pace]:
        return {case: self._pace(*self._state.paces[str(case)]) for case in self._live(group)}

    def _persevere(self, group: str, work: Callable[[], None]) -> None:
        """Do the work, and start it again without any rival that turns out wrong or unavailable."""
        while self._live(group):
            try:
                work()
            except FaultError as fault:
                self._fail(fault)
                for case in self._live(group):
                    if str(self._references[case].implementation) == fault.culprit:
                        self._state.skipped[str(case)] = reference_failed(fault.culprit)
            except CaseUnavailableError as reason:
                for case in self._live(group):
                    lost = reason.case
                    if case.configuration == lost.configuration and case.batch >= lost.batch:
                        self._state.skipped[str(case)] = str(reason)
            else:
                return
            self._journal.restart(group)

    def _fail(self, fault: FaultError) -> None:
        if fault.culprit not in self._state.failed:
            lost = "counts" if self._counter else "timings"
            say(fault.explain(f"No {lost} were saved for this implementation."))
            self._journal.fail(fault.culprit, str(fault))
            self._write_summary(*self._plan.groups)

    def _bench(self, group: str) -> Bench:
        # Not by case, since calibration tries batch sizes that are not in the plan.
        workloads: dict[tuple[Configuration, str], Workload] = {}
        for case in self._live(group):
            items = self._state.distinct_inputs.get(str(case), 0)
            if self._counter:
                items = counting.items(self._catalog.primitive(case.implementation.primitive))
            workload = self._workloads.get(case, self._references[case], items)
            workloads[case.configuration, case.operation_name] = workload
            self._state.distinct_inputs[str(case)] = workload.distinct_items
        return Bench(
            self._counter.launch if self._counter else self._catalog.launch,
            self._seed,
            lambda case: workloads[case.configuration, case.operation_name],
        )

    def _calibrate(self, group: str) -> None:
        if cases := [case for case in self._live(group) if str(case) not in self._state.paces]:
            with self._bench(group) as bench:
                self._state.paces |= {str(c): list(p) for c, p in calibrate(bench, cases).items()}
            self._journal.save()

    def _skip_what_cannot_fit(self, groups: list[str]) -> None:
        if self._state.efforts:
            return  # decided before the run was interrupted
        calibrated = {group: self._paces(group) for group in groups}
        baselines = set(self._plan.gain_baselines.values())
        dropped, needed_s = budget.cases_over_budget(calibrated, self._budget_s, baselines)
        for case in dropped:
            self._state.skipped[str(case)] = (
                f"does not fit in the budget of {self._budget_s:g}s; with it, this run needs "
                f"about --budget {needed_s}s"
            )
        self._journal.save()

    def _allot(self, group: str, remaining: list[str]) -> None:
        if self._counter:
            self._state.efforts[group] = list(counting.EFFORT)
        elif group not in self._state.efforts:
            calibrated = {name: self._paces(name) for name in remaining}
            efforts = budget.allot(calibrated, self._budget_s - self._state.spent_s, self._efforts)
            self._state.efforts[group] = list(efforts[group])

    def _time(self, group: str, progress: Stage) -> None:
        processes, rounds = self._state.efforts[group]
        paces = self._paces(group)
        for process in range(self._state.processes_done.get(group, 0), processes):
            started = time.monotonic()
            with self._bench(group) as bench:
                if self._counter:
                    rows = counting.count_process(bench, paces)
                else:
                    rows = time_process(bench, paces, rounds, f"{self._seed}/{group}/{process}")
            self._state.setups |= {str(case): text for case, text in bench.setups.items() if text}
            self._journal.add_process(group, rows, time.monotonic() - started)
            progress.reach((process + 1) / processes)

    def _write_summary(self, *changed_groups: str) -> None:
        metric = INSTRUCTIONS if self._counter else TIME
        for group in changed_groups:
            self._rows[group] = group_rows(
                self._plan, group, self._journal, self._catalog.machine.cpu, metric
            )
        self._folder.write_summary(row for rows in self._rows.values() for row in rows)
