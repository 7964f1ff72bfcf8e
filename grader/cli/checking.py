"""Scoring one notebook."""

import json
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import fail
from grader.cli.studying import own_notebook
from grader.sandbox.settings import SandboxError, Setup
from grader.settings import Course

if TYPE_CHECKING:
    from grader.sandbox.processes import Sandbox
    from grader.scoring.results import Result

PRACTICE_NOTE = "Scored on the practice cases. Your instructor's mark uses fresh cases of the same kinds."
NOT_COUNTED = (
    "`course progress` does not count this check. "
    'If this is your own work folder, run `course start "{folder}" --no-lab` once.'
)
UNCONFINED_NOTE = "This system cannot confine code, so the notebook runs with all your rights."


def check(
    context: typer.Context,
    notebook: Annotated[Path, typer.Argument(callback=own_notebook, help="Your saved notebook.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Score your own notebook, and say what is wrong with each answer."""
    from grader.cli import terminal

    if handout := _other_weeks_handout(context.obj, notebook):
        program = (
            f"import sys; sys.path[0] = {str(handout)!a}; from {context.obj.package}.cli import app; app()"
        )
        line = [sys.executable, "-c", program, "check", str(notebook), *(["--json"] if as_json else [])]
        raise typer.Exit(subprocess.call(line))
    try:
        result = _own_result(context.obj, notebook)
    except (SandboxError, OSError) as error:
        fail(str(error))
    if as_json:
        typer.echo(json.dumps(result, default=vars, indent=1))
    else:
        terminal.print_result(result)
    _record_progress(notebook.parent, result)
    if result.score is None:
        raise typer.Exit(1)


def _record_progress(folder: Path, result: "Result") -> None:
    """Only in the user's own work folder: an instructor checks other people's notebooks too."""
    from grader.student import progress, work_folder

    if work_folder.is_own(folder):
        for name, part in result.exercises.items():
            if part.score is not None and part.status != "written":
                progress.record_verdict(folder, name, part.status)
    elif (folder / progress.FILE_NAME).exists() or (folder / work_folder.OWNER_FILE).exists():
        typer.echo(NOT_COUNTED.format(folder=folder), err=True)


def _other_weeks_handout(course: Course, notebook: Path) -> Path | None:
    """A handout holds only its own week's cases, and the work folder keeps a copy of each."""
    from grader.answers.recognition import Outline, inspect_file
    from grader.notebooks.assignment import Assignment
    from grader.notebooks.document import read_notebook
    from grader.student import work_folder

    blanks = {} if course.has_solutions else work_folder.blanks(course, notebook.parent)
    if all(path.parent == course.notebooks for path in blanks.values()):
        return None
    outlines = [Outline.of(Assignment(name, read_notebook(path), {})) for name, path in blanks.items()]
    found = inspect_file(notebook, outlines).recognition
    if found and blanks[found.assignment].parent != course.notebooks:
        return blanks[found.assignment].parents[1].resolve()
    return None


def _own_result(course: Course, notebook: Path) -> "Result":
    from grader.checks.practice import practice_suite
    from grader.notebooks import catalogue
    from grader.notebooks.assignment import Assignment
    from grader.notebooks.document import read_notebook
    from grader.scoring.answer_key import AnswerKey
    from grader.scoring.companions import files_near
    from grader.scoring.single import grade_in

    def answer_key(blank: Assignment) -> AnswerKey:
        """Only the chapter that the notebook turns out to be has its declarations imported."""
        practice = partial(practice_suite, course)
        if course.has_solutions:
            return AnswerKey.with_hidden_tests(catalogue.assignment(course, blank.name), practice)
        return AnswerKey.with_practice_tests(blank, practice)

    if course.has_solutions:
        paths = list(course.solutions_folder.glob("[0-9][0-9]_*.ipynb"))
    else:
        paths = list(course.notebooks.glob("*.ipynb"))
    assignments = [Assignment(path.stem, read_notebook(path), {}) for path in sorted(paths)]
    with closing(_safest_sandbox(course)) as sandbox:
        (scoresheet,) = grade_in(
            sandbox, [notebook], files_near, assignments, notebook.stem, answer_key, False
        )
    if not course.has_solutions and scoresheet.result.score is not None:
        scoresheet.result.notes.append(PRACTICE_NOTE)
    return scoresheet.result


def _safest_sandbox(course: Course) -> "Sandbox":
    """Whether it can confine is settled before any of the notebook's code has run."""
    from grader.sandbox.processes import Sandbox, Worker

    with suppress(SandboxError), ExitStack() as failing:
        sandbox = failing.enter_context(closing(Sandbox(Setup.of(course))))
        Worker(sandbox).stop()
        failing.pop_all()
        return sandbox
    if course.has_solutions:  # it may be an instructor's, and the notebook a stranger's
        typer.echo(UNCONFINED_NOTE, err=True)
    return Sandbox(Setup.of(course, confined=False))
