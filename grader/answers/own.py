"""A student's answer from a saved notebook, for a later week to build on."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from grader.answers.reading import load_notebook
from grader.answers.work import Work
from grader.checks.calling import SECONDS_PER_CALL, caller, quiet
from grader.checks.deadline import TooSlow, deadline
from grader.checks.suite import Suite
from grader.checks.verdict import judge
from grader.notebooks.cells import check_id


class SavedAnswer(NamedTuple):
    # Empty where nothing was written.
    source: str
    # None unless it passes the practice cases.
    function: Any = None


def saved_answer(saved: Path, blank: Path | None, practice: Suite) -> SavedAnswer:
    """As in grading, the definition at its check counts, unless only the notebook's last one is right."""
    name, notebook = practice.spec.name, load_notebook(saved)
    ids = {cell.id for cell in notebook.cells}
    exercises = {name, *(part for part in ids if check_id(part) in ids)}
    work = Work(notebook, exercises, load_notebook(blank) if blank else None)
    if not work.is_written(name):
        return SavedAnswer("")
    for at_end in (False, True):
        namespace = _defined(work, name, at_end)
        if judge(practice, caller(practice.spec, namespace)).status == "solved":
            return SavedAnswer(work.answer_source(name, at_end), namespace[name])
        if work.answer_needs(name, at_end=True) == work.answer_needs(name):
            break
    return SavedAnswer(work.answer_source(name))


def _defined(work: Work, name: str, at_end: bool) -> dict[str, Any]:
    """A namespace with the answer and what it names. No other code of the notebook runs."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    with suppress(TooSlow), quiet(), deadline(SECONDS_PER_CALL):
        for located in work.answer_needs(name, at_end):
            with suppress(Exception, SystemExit):
                exec(located.statement.source, namespace)
    return namespace
