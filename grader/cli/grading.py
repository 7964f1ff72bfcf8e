"""Grading a class."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from grader.cli.common import COURSE_FOLDER, fail, full_course


def grade(
    context: typer.Context,
    path: Annotated[
        Path | None,
        Argument(
            exists=True,
            help="A folder of submissions, or a zip from your LMS. Without it, the record is regraded.",
        ),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The course folder, made if need be.")] = COURSE_FOLDER,
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="A class list, so that absent students are listed.")
    ] = None,
    teams: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Group work, by this column of the roster. `none` takes that back."),
    ] = None,
    assignment: Annotated[
        str | None,
        Option(
            "--assignment",
            "-a",
            metavar="NAME",
            help="What it was handed in for, if its content does not tell.",
        ),
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="How many to grade at once. By default, one a core.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Grade on this Dask cluster.")] = None,
    unconfined: Annotated[
        bool, Option("--unconfined", help="Run the students' code with all your own rights.")
    ] = False,
) -> None:
    """Grade a class: marks, feedback pages and an nbgrader gradebook. A rerun grades only what changed."""
    course = full_course(context)
    from grader.cli import terminal
    from grader.grading.pools import PoolError
    from grader.grading.run import grade_class
    from grader.notebooks import catalogue
    from grader.records import history
    from grader.records.folder import CourseFolder
    from grader.sandbox.settings import SandboxError, Setup
    from grader.teaching import changes, source_questions
    from grader.teaching.summary import class_summary

    setup, started = Setup.of(course, confined=not unconfined), history.now()
    try:
        with terminal.progress_bar() as progress:
            chapters = catalogue.assignments(course)
            report = grade_class(
                path, CourseFolder(out), chapters, setup, roster, jobs, scheduler, progress, assignment, teams
            )
    except (ValueError, SandboxError, PoolError) as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error}. What was graded is kept; run the same command again to go on.")
    terminal.print_lines([*report.notes, *class_summary(report.standings)])
    terminal.print_lines(changes.listing(CourseFolder(out), since=started))
    terminal.print_lines(source_questions.open_question(CourseFolder(out), report.results))
    if report.why_nobody:
        terminal.print_lines([f"Nobody could be graded. {report.why_nobody}"])  # it may quote a student
        raise typer.Exit(1)
    typer.echo(f"Graded {report.graded}; {report.unchanged} unchanged. Marks: {out / 'grades.csv'}")
