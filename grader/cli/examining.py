"""Setting an exam."""

from typing import Annotated

import typer
from typer import Argument, Option

from grader.cli.common import COURSE_FOLDER, FolderOption, full_course, plain_errors
from grader.names import split_names
from grader.wording import counted, points_in_words


def exam(
    context: typer.Context,
    chapters: Annotated[str, Argument(help="Such as 1-3 or 1,4. Sections are written 2.3 or 2.1-5.")],
    minutes: Annotated[int, Option(min=1, max=600, help="How long the exam lasts.")] = 90,
    variants: Annotated[int, Option(min=1, max=26, help="How many papers, each with its own numbers.")] = 2,
    name: Annotated[str, Option(help="The exam's name, such as final.")] = "exam",
    added: Annotated[
        list[str] | None, Option("--with", metavar="NAME", help="Ask this question too.")
    ] = None,
    without: Annotated[list[str] | None, Option(metavar="NAME", help="Do not ask this question.")] = None,
    only: Annotated[list[str] | None, Option(metavar="NAME,NAME", help="Ask these questions alone.")] = None,
    moodle_variants: Annotated[int, Option(min=1, max=200, help="Of each question, in moodle.xml.")] = 20,
    show_bank: Annotated[bool, Option("--list", help="List these chapters' questions, and stop.")] = False,
    replace: Annotated[bool, Option("--replace", help="Change an exam that was set before.")] = False,
    out: FolderOption = COURSE_FOLDER,
) -> None:
    """Make exam papers with their keys, and a Moodle quiz, from the bank of short questions."""
    course = full_course(context)
    from grader.exams.writing import ExamRequest, all_questions, write_exam
    from grader.problem.bank import on_chapters

    with plain_errors():
        if show_bank:
            folder, questions = None, on_chapters(all_questions(course), chapters)
        else:
            only, added, without = (split_names(names or []) for names in (only, added, without))
            request = ExamRequest(
                name, chapters, minutes, variants, moodle_variants, only, added, without, replace
            )
            folder, questions = write_exam(course, out, request)
    for question in questions:
        section = f"{question.chapter}.{question.section}"
        size = f"{question.minutes:2} min, {points_in_words(question.points)}"
        typer.echo(f"{section:5} {question.name:30} {size:17} {question.title}")
    needed, points = (
        sum(question.minutes for question in questions),
        sum(question.points for question in questions),
    )
    typer.echo(f"{counted(len(questions), 'question')}, {points_in_words(points)}, about {needed} minutes.")
    if folder:
        typer.echo(f"{counted(variants, 'paper')}, the keys and moodle.xml are in {folder}")
