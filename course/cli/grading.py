"""Scoring notebooks: one's own, or a class's."""

import json
import site
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course import paths
from course.cli.common import fail, has_solutions, load_solutions
from grader.sandbox.settings import SandboxError, Setup

if TYPE_CHECKING:
    from grader.classroom.results import Result

# What answers commonly import. Anything else is imported again for each answer that needs it.
PRELOAD = (
    *("numpy.fft", "numpy.random", "matplotlib.pyplot", "course.datasets"),
    *("scipy.fft", "scipy.linalg", "scipy.ndimage", "scipy.spatial", "scipy.special"),
)
PRACTICE_NOTE = "Scored on the practice cases. Your instructor's mark uses fresh cases of the same kinds."


def grade(
    path: Annotated[
        Path, typer.Argument(exists=True, help="A folder of submissions, or a zip from your LMS.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The course folder, made if need be.")] = Path(
        "grading"
    ),
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A class list, so that absent students are listed.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="How many to grade at once. By default, one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Run the students' code with all your own rights.")
    ] = False,
) -> None:
    """Grade a class: marks, feedback pages and an nbgrader gradebook. A rerun grades only what changed."""
    solutions = load_solutions()

    from grader.classroom import terminal
    from grader.classroom.folder import CourseFolder
    from grader.classroom.pools import PoolError
    from grader.classroom.run import grade_class

    setup = sandbox_setup(confined=not unconfined)
    try:
        with terminal.progress_bar() as progress:
            report = grade_class(
                path, CourseFolder(out), solutions.assignments(), setup, roster, jobs, scheduler, progress
            )
    except (ValueError, SandboxError, PoolError) as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error}. What was graded is kept; run the same command again to go on.")
    terminal.print_class(report.results, report.notes)
    typer.echo(f"Graded {report.graded}; {report.unchanged} unchanged. Marks: {out / 'grades.csv'}")


def check(
    notebook: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Your saved notebook.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Score your own notebook, and say what is wrong with each answer."""
    from grader.classroom import terminal

    try:
        result = _own_result(notebook)
    except SandboxError as error:
        fail(str(error))
    if as_json:
        typer.echo(json.dumps(result, default=vars, indent=1))
    else:
        terminal.print_result(result)
    if result.score is None:
        raise typer.Exit(1)


def sandbox_setup(confined: bool = True) -> Setup:
    return Setup(confined, preload=PRELOAD, layout=f"{__name__}:sandbox_layout")


def sandbox_layout() -> tuple[list[Path], list[Path]]:
    """What students' code may read of the course, and what it may not, in any copy that is installed."""
    copies = [paths.ROOT, *map(Path, [*site.getsitepackages(), site.getusersitepackages()])]
    secret = ("solutions", "tests", ".git", paths.PRACTICE.relative_to(paths.ROOT))
    return [paths.ROOT / "course", paths.DATA], [copy / part for copy in copies for part in secret]


def _own_result(notebook: Path) -> "Result":
    import nbformat

    from course.suites import practice_suite
    from grader.classroom.rubric import Rubric
    from grader.classroom.single import grade_files
    from grader.notebooks.assignment import Assignment

    def practice_rubric(blank: Assignment) -> Rubric:
        return Rubric.with_practice_tests(blank, practice_suite)

    has_hidden_tests = has_solutions() and find_spec("nbgrader") is not None
    if has_hidden_tests:
        assignments = load_solutions().assignments()
    else:
        blanks = sorted(paths.NOTEBOOKS.glob("*.ipynb"))
        assignments = [Assignment(path.stem, nbformat.read(path, as_version=4), {}) for path in blanks]
    rubric = Rubric.with_hidden_tests if has_hidden_tests else practice_rubric
    files = [notebook, *(path for path in notebook.parent.glob("*.py") if path != notebook)]
    (record,) = grade_files(
        files, assignments, sandbox_setup(confined=False), notebook.stem, rubric, with_cards=False
    )
    if not has_hidden_tests and record.result.score is not None:
        record.result.notes.append(PRACTICE_NOTE)
    return record.result
