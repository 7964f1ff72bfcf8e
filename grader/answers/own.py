"""A student's own functions from a saved notebook, for use in this process."""

from pathlib import Path
from typing import Any

from grader.answers.planning import Planner
from grader.answers.reading import load_notebook
from grader.answers.running import Interpreter
from grader.answers.work import Work
from grader.checks.deadline import deadline
from grader.notebooks.cells import check_id

SECONDS_TO_LOAD = 5.0


def own_definitions(saved: Path, blank: Path, package: str) -> dict[str, Any]:
    """The written answers' functions by name. Only the definitions that they name are run."""
    handed_out = load_notebook(blank)
    ids = [cell.id for cell in handed_out.cells]
    exercises = [name for name in ids if check_id(name) in ids]
    work = Work(load_notebook(saved), exercises, handed_out, package)
    planner = Planner(work)
    functions = {}
    for name in (name for name, answer in work.answers.items() if answer.is_written):
        interpreter = Interpreter({}, package, exercises)
        with deadline(SECONDS_TO_LOAD):
            interpreter.run(planner.shortcut(name).steps, any_order=True)
        if callable(interpreter.namespace.get(name)):
            functions[name] = interpreter.namespace[name]
    return functions
