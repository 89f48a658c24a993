"""What a run prints when it ends: its answer, in about one screen."""

from pqbatch.report import advice, devices, outcome, run_tables
from pqbatch.report.answer import answer_table, answers, headline
from pqbatch.report.baselines import asked_baseline
from pqbatch.report.libraries import library_tables
from pqbatch.report.rehearsals import marked_if
from pqbatch.report.run_chapter import run_title
from pqbatch.report.table import terminal_lines, wrapped
from pqbatch.results import stand_ins
from pqbatch.results.earlier import revised
from pqbatch.results.reading import Run, by_machine

# A run of one operation, or of no more cases than this, is a question that its table answers.
_MOST_CASES_OF_A_NARROW_RUN = 40


def last_screen(run: Run) -> str:
    return "\n".join(map(_of_one_machine, by_machine([revised(run)])))


def _of_one_machine(run: Run) -> str:
    topics = [topic for topic in run_tables.topics(run, None) if not topic.is_helper]
    found = answers(run, topics)
    side_by_side = library_tables(topics, asked_baseline(run)) if len(topics) > 1 else {}
    tables = [table for own in side_by_side.values() for table in own]
    if len(topics) == 1 or sum(len(topic.cases) for topic in topics) <= _MOST_CASES_OF_A_NARROW_RUN:
        others = (topic for topic in topics if topic.primitive not in side_by_side)
        tables += map(run_tables.timing_table, others)
    tables += [devices.device_table(run, topics), answer_table(found, run)]
    shown = [marked_if(run.is_rehearsal, table) for table in tables if table.rows]

    title, warnings = run_title(run), list(advice.warnings(run))
    if run.is_rehearsal:
        title, warnings = stand_ins.marked(title), [stand_ins.NOTICE, *warnings]
    summing_up = " ".join(filter(None, [headline(found), *outcome.passes(run)]))
    closing = [*(f"warning: {each}" for each in warnings), *outcome.skips(run), summing_up]
    closing += outcome.failures(run)
    blocks = [wrapped(title), *("\n".join(terminal_lines(table)) for table in shown)]
    blocks.append("\n".join(map(wrapped, filter(None, closing))))
    return "\n\n".join(filter(None, blocks)) + "\n"
