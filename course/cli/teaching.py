"""An instructor's commands, besides `grade`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from course.cli.common import fail, load_solutions

COURSE_FOLDER = Path("grading")
DEMO_SIZE = 30

Folder = Annotated[Path, Argument(metavar="DIR", help="The course folder.", file_okay=False)]
FolderOption = Annotated[Path, Option("--out", metavar="DIR", help="The course folder.", file_okay=False)]
Which = Annotated[
    str | None, Option("--assignment", "-a", metavar="NAME", help="Which one, if there are several.")
]
Browser = Annotated[bool, Option("--open/--no-open", help="Open it in the browser.")]


@contextmanager
def _plain_errors() -> Iterator[None]:
    load_solutions()  # a student's copy stops here, before an import that it lacks
    try:
        yield
    except ValueError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.strerror}: {error.filename}" if error.filename else str(error))


def release(
    chapter: Annotated[str, Argument(help="Such as 1. `all` packs the whole course without solutions.")],
    sections: Annotated[str | None, Option(metavar="1-3,5", help="Only these sections.")] = None,
    name: Annotated[str | None, Option(help="The assignment's name, such as week3.")] = None,
    points: Annotated[
        list[str] | None, Option(metavar="20|heq=3", help="The total, or one part's points. May be repeated.")
    ] = None,
    due: Annotated[str | None, Option(metavar="DATE", help='As 2027-01-31 or "2027-01-31 17:00".')] = None,
    late_penalty: Annotated[
        float | None, Option(min=0, max=100, metavar="PERCENT", help="Of the mark, for each day begun.")
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="Your LMS's, as Europe/Helsinki, if not this computer's.")
    ] = None,
    gradescope: Annotated[bool, Option("--gradescope", help="Also build a Gradescope autograder.")] = False,
    unconfined: Annotated[
        bool, Option("--unconfined", help="Let that autograder run student code without confinement.")
    ] = False,
    replace: Annotated[bool, Option("--replace", help="Change an assignment that was released.")] = False,
    out: FolderOption = COURSE_FOLDER,
) -> None:
    """Make the students' zip of a chapter, or of some of its sections."""
    with _plain_errors():
        from course.teaching.release import compose, hand_out, write_student_zip
        from grader.classroom.folder import CourseFolder

        chapters, folder = load_solutions().assignments(), CourseFolder(out)
        if chapter == "all":
            if any((sections, name, points, due, late_penalty, timezone, gradescope)):
                fail("`all` takes no options but --out. Release a chapter to set its terms.")
            with folder.locked():
                path = write_student_zip(folder, "pixels-to-decisions", chapters, chapters)
            typer.echo(f"For your students: {path}")
            return
        assignment = compose(chapters, chapter, sections, name, points or [])
        with folder.locked():
            assignment, terms = hand_out(folder, assignment, chapters, due, late_penalty, timezone, replace)
            path = write_student_zip(folder, assignment.name, [assignment], chapters)
        parts = (f"{part} {value:g}" for part, value in (assignment.points | assignment.questions).items())
        typer.echo(f"{assignment.name}: {terms}\nPoints: {', '.join(parts)}.\nFor your students: {path}")
        if gradescope:
            from course.teaching.gradescope import write_autograder

            path = out / "gradescope" / f"{assignment.name}-autograder.zip"
            write_autograder(path, assignment, confined=not unconfined)
            automatic = sum(assignment.points.values())
            typer.echo(f"For Gradescope only, as it holds the solutions: {path} ({automatic:g} points)")


def extend(
    assignment: Annotated[str, Argument(help="Such as week3.")],
    student: Annotated[str, Argument(help="The id or name that grades.csv shows.")],
    until: Annotated[str, Argument(help='As 2027-02-07 or "2027-02-07 17:00".')],
    out: FolderOption = COURSE_FOLDER,
) -> None:
    """Give a student a later due date. Marks follow without a regrade."""
    with _plain_errors():
        from course.teaching import marks

        typer.echo(marks.extend(marks.existing_folder(out), assignment, student, until))


def review(
    folder: Folder = COURSE_FOLDER,
    assignment: Which = None,
    port: Annotated[int, Option(help="If it is taken, the next free one is used.")] = 8888,
    browser: Browser = True,
) -> None:
    """Mark the written answers in formgrader. Ctrl+C stops it and updates the feedback pages."""
    with _plain_errors():
        from course.teaching.marks import current_marks, existing_folder
        from course.teaching.review import serve
        from grader.lms.sheets import awaiting

        course = existing_folder(folder)
        names = current_marks(course, assignment).assignments
        serve(folder, names[0] if len(names) == 1 else None, port, browser)
        left = sum(len(awaiting(result)) for result in current_marks(course, assignment).results)
        typer.echo(f"The marks and feedback pages are up to date. Answers still to mark: {left}.")


def export(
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
    unmarked_as_zero: Annotated[
        bool, Option("--unmarked-as-zero", help="Count written answers that you have not marked as 0.")
    ] = False,
) -> None:
    """Write the final marks into a copy of your LMS's grade sheet, or a plain CSV."""
    with _plain_errors():
        from course.teaching import marks

        course = marks.existing_folder(folder)
        current = marks.current_marks(course, assignment)
        marks.refuse_outdated(course, current, load_solutions().assignments())
        if unmarked_as_zero:
            current = current.with_unmarked_as_zero()
        if sheet:
            lines = marks.write_filled_sheet(
                course, current, sheet, new_column or column, bool(new_column), scale
            )
        else:
            lines = marks.write_plain_sheet(course, current)
        typer.echo("\n".join(lines))


def report(folder: Folder = COURSE_FOLDER, assignment: Which = None, browser: Browser = True) -> None:
    """Show the class on one page: common mistakes, scores and difficulty."""
    with _plain_errors():
        import webbrowser

        from course.teaching.marks import current_marks, existing_folder, write_report

        course = existing_folder(folder)
        path = write_report(course, current_marks(course, assignment))
        typer.echo(f"The class report: {path}")
        if browser:
            webbrowser.open(path.resolve().as_uri())


def demo(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where it goes.", file_okay=False)] = Path("demo"),
    chapter: Annotated[str, Option(help="The chapter that the class hands in.")] = "1",
    browser: Browser = True,
) -> None:
    """Make up a class of 30, grade it and open the report."""
    with _plain_errors():
        from course.cli.grading import grade
        from course.teaching.demo import write_synthetic_class

        submissions = write_synthetic_class(load_solutions().assignments(), chapter, folder, DEMO_SIZE)
        typer.echo(f"Made {DEMO_SIZE} synthetic submissions in {submissions}.")
        grade(submissions, folder / COURSE_FOLDER)
        report(folder / COURSE_FOLDER, None, browser)
        typer.echo(f"Next, try `course review {folder / COURSE_FOLDER}`.")


COMMANDS = (demo, release, extend, review, report, export)
