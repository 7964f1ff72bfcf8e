"""An instructor's commands on the record itself."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from grader.cli.common import COURSE_FOLDER, Folder, FolderOption, Which, fail, full_course, plain_errors

AssignmentName = Annotated[str, Argument(help="Such as week3.")]
Student = Annotated[str, Argument(help="The id or name that grades.csv shows.")]


def extend(
    context: typer.Context,
    assignment: AssignmentName,
    student: Student,
    until: Annotated[str, Argument(help='As 2027-02-07 or "2027-02-07 17:00".')],
    out: FolderOption = COURSE_FOLDER,
) -> None:
    """Give a student a later due date. Marks follow without a regrade."""
    full_course(context)
    with plain_errors():
        from grader.teaching import student_record
        from grader.teaching.marks import existing_folder

        typer.echo(student_record.extend(existing_folder(out), assignment, student, until))


def students(
    context: typer.Context,
    folder: Folder = COURSE_FOLDER,
    join: Annotated[tuple[str, str] | None, Option(metavar="A B", help="These two are one student.")] = None,
    part: Annotated[
        tuple[str, str] | None, Option(metavar="A B", help="These two students, or ids, are two people.")
    ] = None,
    join_pairs: Annotated[
        bool, Option("--join-pairs", help="Answer yes to every question whose students are in no other.")
    ] = False,
    forget: Annotated[
        Path | None, Option(metavar="FILE", help="Forget a sheet that you gave by mistake.")
    ] = None,
    everybody: Annotated[bool, Option("--all", help="List everybody, with all their ids.")] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The course folder, as for `course grade`.")
    ] = None,
) -> None:
    """See the questions on who is who, and join or part students. Marks follow without a regrade."""
    full_course(context)
    with plain_errors():
        from grader.cli.terminal import print_lines
        from grader.teaching.class_list import review_students
        from grader.teaching.marks import existing_folder

        print_lines(
            review_students(existing_folder(out or folder), join, part, join_pairs, forget, everybody)
        )


def attempts(
    context: typer.Context,
    assignment: AssignmentName,
    student: Student,
    choose: Annotated[
        str | None, Option(metavar="N|newest", help="Make this attempt count, whatever comes later.")
    ] = None,
    settle: Annotated[
        bool, Option("--settle", help="Accept the mark as it stands, and clear its doubts.")
    ] = False,
    out: FolderOption = COURSE_FOLDER,
) -> None:
    """List a student's attempts, doubts and history, and choose the attempt that counts."""
    full_course(context)
    with plain_errors():
        from grader.cli.terminal import print_lines
        from grader.teaching.marks import existing_folder
        from grader.teaching.student_record import show_attempts

        print_lines(show_attempts(existing_folder(out), assignment, student, choose, settle))


def changes(
    context: typer.Context,
    folder: Folder = COURSE_FOLDER,
    assignment: Which = None,
    accept: Annotated[bool, Option("--accept", help="Let all the marks that are waiting fall.")] = False,
    keep: Annotated[bool, Option("--keep", help="Keep the earlier marks instead.")] = False,
) -> None:
    """List the marks that a regrade has changed, and decide on those that would fall."""
    full_course(context)
    if accept and keep:
        fail("Give either --accept or --keep.")
    with plain_errors():
        from grader.cli.terminal import print_lines
        from grader.teaching.changes import decide, listing
        from grader.teaching.marks import existing_folder, lock_and_publish

        record = existing_folder(folder)
        marks = lock_and_publish(record, assignment, "changes")
        name = marks.assignments[0] if assignment else None
        if accept or keep:
            print_lines([decide(record, name, accept)])
        else:
            print_lines(listing(record, name) or ["No regrade has changed a mark."])


def decide(
    context: typer.Context,
    decision: Annotated[
        Literal["count", "award", "ask"],
        Argument(help="count: a failure costs its points. award: every answer gets them. ask: undecide."),
    ],
    tests: Annotated[
        list[str] | None, Argument(help="As `course grade` names them. By default, all that are undecided.")
    ] = None,
    assignment: Which = None,
    out: FolderOption = COURSE_FOLDER,
) -> None:
    """Say, for the whole class, what becomes of a test that your own solution fails."""
    full_course(context)
    with plain_errors():
        from grader.cli.terminal import print_lines
        from grader.teaching import source_questions
        from grader.teaching.marks import existing_folder

        print_lines(source_questions.decide(existing_folder(out), decision, tests or [], assignment))


def restore(
    context: typer.Context,
    folder: Folder = COURSE_FOLDER,
    backup: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="One of the files in DIR/backups. By default, the latest."),
    ] = None,
) -> None:
    """Put a backup in the gradebook's place. The gradebook that is there now is kept."""
    full_course(context)
    with plain_errors():
        from grader.teaching.marks import existing_folder
        from grader.views.publishing import publish

        record = existing_folder(folder)
        restored, kept, later = record.restore(backup)
        typer.echo(f"Restored {restored}. What was graded or marked after it must be done again.")
        for name in later:
            typer.echo(
                f"{name} was released after it, and keeps its due date and penalty, but no extensions."
            )
        if kept:
            typer.echo(f"The gradebook that it replaced is {kept}.")
        with record.locked("restore"):
            publish(record)
