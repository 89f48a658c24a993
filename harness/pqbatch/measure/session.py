"""Carries out a plan: check, calibrate, measure. Every step is on disk before the next begins."""

import time
from collections.abc import Callable
from functools import partial

from pqbatch.base.cores import on_one_cpu
from pqbatch.base.progress import Stage, say, stage
from pqbatch.check import disputes
from pqbatch.check.admission import Admission, admit
from pqbatch.check.verdict import reference_failed
from pqbatch.errors import FaultError
from pqbatch.measure import budget, counting, dealing, spoiling, stalls
from pqbatch.measure.bench import Bench, CaseUnavailableError
from pqbatch.measure.calibration import Calibrator, Findings
from pqbatch.measure.counted_calls import Tallies, count_process
from pqbatch.measure.journal import Journal
from pqbatch.measure.plan import Plan
from pqbatch.measure.request import Request
from pqbatch.measure.rounds import deal_process, time_process
from pqbatch.measure.rows import group_rows, widest_margin
from pqbatch.plugins.case import Case
from pqbatch.plugins.catalog import Catalog
from pqbatch.results.columns import INSTRUCTIONS, TIME
from pqbatch.results.folder import RunFolder
from pqbatch.results.statistics import FEWEST_PROCESSES
from pqbatch.results.summary import Row

_EMULATED = "checked under emulation, which yields no times"


class Session:
    def __init__(
        self,
        plan: Plan,
        catalog: Catalog,
        folder: RunFolder,
        seed: int,
        request: Request,
        counter: counting.Counter | None = None,
    ) -> None:
        """With a counter, instructions are counted; the clock then serves only the budget."""
        self._counter = counter
        self._per_call = request.per_call or counter is not None
        self._plan = plan
        self._catalog = catalog
        self._folder = folder
        self._seed = seed
        self._request = request
        self._findings = Findings()
        self._journal = Journal(folder, INSTRUCTIONS if counter else TIME)
        self._state = self._journal.state
        self._dealers = dealing.Dealers(catalog.launch, seed)
        self._admissions: dict[Case, Admission] = {}
        self._rows: dict[str, list[Row]] = {}

    @property
    def budget_s(self) -> float:
        grown_s = self._request.budget_s + self._state.device_budget_s
        return min(grown_s, self._request.most_budget_s)

    def run(self) -> Journal:
        self._write_summary(*self._plan.groups)
        self._check()
        pending = [group for group in self._plan.groups if not self._journal.is_complete(group)]
        with stage("calibrating", len(pending)) as progress:
            for group in pending:
                progress.begin(group)
                self._persevere(group, partial(self._calibrate, group))
        if not self._state.efforts:  # else it was decided before the run was interrupted
            self._fit_the_budget()
        self._write_summary(*self._plan.groups)
        spoilable = [group for group in pending if self._to_rehearse(group)]
        with stage("trying spoiled inputs", len(spoilable)) as progress:
            for group in spoilable:
                progress.begin(group)
                self._persevere(group, partial(self._rehearse, group))
        with stage(
            "counting" if self._counter else "timing", len(pending), "operations"
        ) as progress:
            for group in pending:
                progress.begin(group)
                self._persevere(group, partial(self._complete, group, progress))
                self._write_summary(group)
        if not self._counter:
            self._refine()
            self._write_summary(*self._plan.groups)
        return self._journal

    def _check(self) -> None:
        failed = self._state.failed
        cases = [case for case in self._plan.cases() if str(case.implementation) not in failed]
        self._admissions = admit(
            self._catalog, cases, self._seed, self._obstacle, every_operation=False
        )
        for case, admission in self._admissions.items():
            if admission.fault:
                self._fail(admission.fault)
            if admission.verdict.status == "ok":
                proof = admission.verdict.proof(case.implementation, case.operation_name)
                self._state.proofs.setdefault(case.name, proof)
                if admission.omitted_checks:
                    self._state.omitted_checks[case.name] = admission.omitted_checks
                if made := admission.verdict.made_checks(case.operation_name):
                    self._state.input_checks[case.name] = " ".join(made)
            if admission.refusal:
                self._state.skipped[case.name] = admission.refusal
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
            and case.name not in self._state.skipped
        ]

    def _schedule(self, group: str) -> budget.Schedule[Case]:
        paces = {case: self._state.paces[case.name] for case in self._live(group)}
        return budget.Schedule(paces, self._per_call)

    def _dealer(self, case: Case) -> dealing.Dealer:
        return self._dealers.of(case, self._admissions[case].reference)

    def _persevere(self, group: str, work: Callable[[], None]) -> None:
        """Do the work, and start it again without any rival that turns out wrong or unavailable."""
        while self._live(group):
            try:
                work()
            except FaultError as fault:
                is_dispute = disputes.is_dispute(fault, self._catalog)
                for each in disputes.both_faults(fault, self._catalog) if is_dispute else [fault]:
                    self._fail(each)
                    for case in self._live(group):
                        if str(self._admissions[case].reference.implementation) == each.culprit:
                            self._state.skipped[case.name] = reference_failed(each.culprit)
            except CaseUnavailableError as reason:
                for case in self._live(group):
                    lost = reason.case
                    if case.configuration == lost.configuration and case.batch >= lost.batch:
                        self._state.skipped[case.name] = str(reason)
            else:
                return
            self._journal.restart(group)

    def _fail(self, fault: FaultError) -> None:
        if fault.culprit not in self._state.failed:
            lost = "counts" if self._counter else "timings"
            say(fault.explain(f"No {lost} were saved for this implementation."))
            self._journal.fail(fault.culprit, str(fault))
            self._write_summary(*self._plan.groups)

    def _calibrate(self, group: str) -> None:
        if cases := [case for case in self._live(group) if case.name not in self._state.paces]:
            launch = self._counter.launch if self._counter else self._catalog.launch
            most_items = 1 if self._counter else dealing.MOST_ITEMS
            with on_one_cpu() as cpus, self._dealers, Bench(launch, self._seed, cpus) as bench:
                calibrator = Calibrator(
                    bench,
                    most_items,
                    self._request.budget_s,
                    self._findings,
                    tests_recall=not self._counter,
                    device_budget_s=self._request.most_budget_s,
                )
                paces = calibrator.calibrate({case: self._dealer(case) for case in cases})
            self._state.paces |= {case.name: pace for case, pace in paces.items()}
            self._state.recalling += [case.name for case in cases if paces[case].unseen_calls]
            self._journal.save()

    def _to_rehearse(self, group: str) -> list[Case]:
        cases = self._live(group)
        return [case for case in cases if spoiling.is_needed(case, self._admissions[case].verdict)]

    def _rehearse(self, group: str) -> None:
        paces = self._schedule(group).paces
        with self._dealers, Bench(self._catalog.launch, self._seed) as bench:
            for case in self._to_rehearse(group):
                verdict, call_s = self._admissions[case].verdict, paces[case].wall_ns / 1e9
                spoiling.rehearse(bench, case, self._dealer(case), verdict, call_s, self._seed)

    def _fit_the_budget(self) -> None:
        schedules = list(map(self._schedule, self._plan.groups))
        self._state.device_budget_s = budget.needed_for_devices(schedules)
        if self.budget_s > self._request.budget_s:
            say(f"For the device, the budget is {self.budget_s:g}s; --budget sets another.")
        baselines = {case for cases in self._plan.gain_baselines.values() for case in cases}
        dropped, needed_s = budget.cases_over_budget(schedules, self.budget_s, baselines)
        for case in dropped:
            self._state.skipped[case.name] = (
                f"does not fit in the budget of {self.budget_s:g}s; with it, this run needs "
                f"about --budget {needed_s}s"
            )
        kept = {group: self._schedule(group) for group in self._plan.groups}
        for group, effort in budget.allot(kept, self.budget_s).items():
            self._state.efforts[group] = effort
            first = 1 if self._counter else kept[group].first_processes(effort)
            self._state.first_processes[group] = first
        self._journal.save()

    def _complete(self, group: str, progress: Stage | None = None) -> None:
        while not self._journal.is_complete(group):
            (self._count if self._counter else self._time)(group)
            if progress:
                progress.reach(
                    self._state.processes_done[group] / self._state.first_processes[group]
                )

    def _refine(self) -> None:
        """Give further processes to the groups that need them most, while the budget lasts."""

        def extend(group: str) -> None:
            self._time(group)
            self._complete(group)  # it starts again if it has just lost a rival

        standings = {g: self._standing(g) for g in self._plan.groups if self._live(g)}
        # What was added for a device and not needed is not spent.
        end_s = min(self.budget_s, self._state.spent_s + self._request.budget_s)
        with stage("refining", 1) as progress:
            progress.begin("the least certain ratios")
            while group := budget.most_in_need(standings, end_s - self._state.spent_s):
                self._persevere(group, partial(extend, group))
                del standings[group]
                if self._live(group):
                    standings[group] = self._standing(group)
                progress.reach(min(1, self._state.spent_s / end_s))

    def _standing(self, group: str) -> budget.Standing:
        return budget.Standing(
            self._state.processes_done[group],
            self._state.efforts[group].processes,
            widest_margin(self._plan, group, self._journal.figures(group)),
            self._state.process_s[group],
        )

    def _time(self, group: str) -> None:
        schedule, (_, rounds) = self._schedule(group), self._state.efforts[group]
        process, started = self._state.processes_done.get(group, 0), time.monotonic()
        dealers = {case: self._dealer(case) for case in self._live(group)}
        seed = f"{self._seed}/{group}/{process}"

        def once() -> list[Row]:
            courses = deal_process(schedule, dealers, rounds, process)
            with Bench(self._catalog.launch, self._seed, cpus) as bench:
                rows = time_process(bench, courses, rounds, schedule.round_seconds, seed)
            self._note_setups(bench)
            return rows

        with on_one_cpu() as cpus, self._dealers:
            dealt = deal_process(schedule, dealers, rounds, process)
            # The first processes' inputs are not charged; see Schedule.seconds.
            charged_from = time.monotonic() if process < FEWEST_PROCESSES else started
            rows = once()
            self._state.process_s[group] = time.monotonic() - started
            stalls.drop_stalls(rows, once, process, self._state.repeats)
        inputs = {course.case.name: course.workload.distinct_items for course in dealt}
        self._state.distinct_inputs.setdefault(group, {}).update(inputs)
        self._journal.add_process(group, rows, time.monotonic() - charged_from)

    def _count(self, group: str) -> None:
        assert self._counter
        launch, started = self._counter.launch, time.monotonic()
        with self._dealers, Bench(launch, self._seed) as bench:
            opener = Tallies(bench, launch.tool, self.budget_s / len(self._plan.homes))
            tallies = {}
            for case, pace in self._schedule(group).paces.items():
                is_costly = bool(self._catalog.primitive(case.implementation.primitive).costly)
                tallies[case] = opener.open(case, self._dealer(case), pace.wall_ns / 1e9, is_costly)
            rows = count_process(tallies)
        self._state.recalling += [c.name for c, each in tallies.items() if each.recalls]
        inputs = {case.name: each.items * len(each.counts) for case, each in tallies.items()}
        self._note_setups(bench)
        self._state.distinct_inputs[group] = inputs
        self._journal.add_process(group, rows, time.monotonic() - started)

    def _note_setups(self, bench: Bench) -> None:
        self._state.setups |= {case.name: text for case, text in bench.setups.items() if text}

    def _write_summary(self, *changed_groups: str) -> None:
        for group in changed_groups:
            self._rows[group] = group_rows(self._plan, group, self._journal, self._catalog)
        self._folder.write_summary(row for rows in self._rows.values() for row in rows)
