"""An instructor's commands on a graded class, and a made-up class to try them on."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from grader.cli.common import COURSE_FOLDER, Browser, Folder, Which, full_course, plain_errors

DEMO_SIZE = 30


def export(
    context: typer.Context,
    folder: Folder = COURSE_FOLDER,
    sheet: Annotated[
        Path | None,
        Option(
            exists=True, dir_okay=False, help="Your LMS's grade sheet. Without it, a plain CSV is written."
        ),
    ] = None,
    assignment: Which = None,
    column: Annotated[str | None, Option(metavar="TITLE", help="The sheet's column to fill.")] = None,
    new_column: Annotated[str | None, Option(metavar="TITLE", help="Add this column instead.")] = None,
    scale: Annotated[bool, Option(help="Scale marks to the maximum that the sheet states.")] = True,
    out_of: Annotated[
        float | None,
        Option(min=0.01, metavar="POINTS", help="The column's maximum, if the sheet states none."),
    ] = None,
    unmarked_as_zero: Annotated[
        bool, Option("--unmarked-as-zero", help="Count written answers that you have not marked as 0.")
    ] = False,
    total: Annotated[
        bool, Option("--total", help="One row a student, for the term or for --assignment A,B.")
    ] = False,
    parts: Annotated[
        bool, Option("--parts", help="Also write a CSV with a column for each exercise and question.")
    ] = False,
) -> None:
    """Write the final marks into a copy of your LMS's grade sheet, or a plain CSV."""
    full_course(context)
    with plain_errors():
        from grader.teaching.exporting import ExportRequest, export_marks
        from grader.teaching.marks import existing_folder

        request = ExportRequest(
            assignment, total, unmarked_as_zero, new_column or column, bool(new_column), scale, out_of
        )
        typer.echo("\n".join(export_marks(existing_folder(folder), request, sheet, parts)))


def report(
    context: typer.Context, folder: Folder = COURSE_FOLDER, assignment: Which = None, browser: Browser = True
) -> None:
    """Show the class on one page: common mistakes, scores and difficulty."""
    full_course(context)
    with plain_errors():
        import webbrowser

        from grader.teaching.marks import existing_folder, lock_and_publish

        record = existing_folder(folder)
        marks, path = lock_and_publish(record, assignment, "report"), record.root / "report.html"
        typer.echo(f"The class report: {path}")
        if browser:
            webbrowser.open(path.as_uri() + (f"#{marks.assignments[0]}" if assignment else ""))


def demo(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="Where it goes.", file_okay=False)] = Path("demo"),
    chapter: Annotated[str, Option(help="The chapter that the class hands in.")] = "1",
    browser: Browser = True,
) -> None:
    """Make up a class of 30, grade it and open the report."""
    course = full_course(context)
    with plain_errors():
        from grader.cli.grading import grade
        from grader.records.folder import CourseFolder
        from grader.teaching.demo import write_synthetic_class

        submissions = write_synthetic_class(
            course, chapter, folder, CourseFolder(folder / COURSE_FOLDER), DEMO_SIZE
        )
        typer.echo(
            f"Made {DEMO_SIZE} synthetic students in {submissions}, each with the chapter and a warm-up."
        )
        grade(context, submissions, folder / COURSE_FOLDER)
        report(context, folder / COURSE_FOLDER, None, browser)
        typer.echo(f"Next, try `course review {folder / COURSE_FOLDER}`.")
