"""Handing out an assignment."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer
from typer import Argument, Option

from grader.cli.common import COURSE_FOLDER, FolderOption, fail, full_course, plain_errors
from grader.settings import Course
from grader.wording import points_in_words

if TYPE_CHECKING:
    from grader.notebooks.assignment import Assignment
    from grader.records.folder import CourseFolder


class Selection(NamedTuple):
    """The options of `release` that say what the assignment holds."""

    sections: str | None
    name: str | None
    points: list[str]
    without: list[str]
    only: list[str]
    exam: bool


class GivenTerms(NamedTuple):
    """The options of `release` that say when it is due. None leaves a term as it is."""

    due: str | None
    late_penalty: float | None
    timezone: str | None

    @property
    def are_given(self) -> bool:
        return bool(self.due or self.timezone) or self.late_penalty is not None


def sections(
    context: typer.Context,
    chapter: Annotated[str | None, Argument(help="Such as 1. By default, all.")] = None,
) -> None:
    """List a chapter's sections, with their exercises, questions and points."""
    course = full_course(context)
    with plain_errors():
        from grader.authoring.sections import listing
        from grader.notebooks import catalogue
        from grader.records.folder import pick

        chapters = {built.name: built for built in catalogue.assignments(course)}
        names = [pick(list(chapters), chapter)] if chapter else list(chapters)
    for name in names:
        listed = listing(chapters[name])
        chapter_parts, total = chapters[name].parts, sum(sum(points.values()) for _, points in listed)
        most = chapters[name].max_score
        without = "" if total == most else f", or {most:g} without its problems"
        typer.echo(f"{name}: {points_in_words(total)}{without}")
        for heading, points in listed:
            parts = ", ".join(
                f"{part} {value:g}{'' if part in chapter_parts else ' (problem)'}"
                for part, value in points.items()
            )
            worth = f": {points_in_words(sum(points.values()))}\n      {parts}" if points else ""
            typer.echo(f"  {heading}{worth}")


def release(
    context: typer.Context,
    chapter: Annotated[
        str,
        Argument(help="Such as 1 or 1,3; `all` for the course; or a release, to give it new terms."),
    ],
    sections: Annotated[str | None, Option(metavar="1-3,5", help="Only these sections.")] = None,
    name: Annotated[str | None, Option(help="The assignment's name, such as week3.")] = None,
    points: Annotated[
        list[str] | None, Option(metavar="20|NAME=3", help="The total, or a part's points. May be repeated.")
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="NAME", help="Leave out a part, or all `problems`. May be repeated.")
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
    only: Annotated[
        list[str] | None, Option(metavar="NAME,NAME", help="Only these tasks, without the teaching text.")
    ] = None,
    exam: Annotated[bool, Option("--exam", help="No teaching text, hints or diagnoses.")] = False,
    out: FolderOption = COURSE_FOLDER,
) -> None:
    """Make the students' zip of a chapter, of some of its sections or of chosen tasks, and seal it."""
    course = full_course(context)
    selection = Selection(sections, name, points or [], without or [], only or [], exam)
    terms = GivenTerms(due, late_penalty, timezone)
    with plain_errors():
        from grader.records.folder import CourseFolder
        from grader.teaching import handouts
        from grader.teaching import release as releasing

        folder = CourseFolder(out)
        if chapter == "all":
            if any(selection) or terms.are_given or gradescope:
                fail("`all` takes no options but --out and --replace. Release a chapter to set its terms.")
            return _release_all(course, folder, replace)
        with folder.locked("release"):
            named = [found for found in folder.assignments([]) if found.assignment_name == chapter]
            if named and named[0].is_ordinary:
                if any(selection) or replace or gradescope:
                    fail(f"nbgrader hands {chapter} out. Only --due, --late-penalty and --timezone apply.")
                return typer.echo(releasing.set_ordinary_terms(folder, named, *terms))
            assignment, differences = _content(course, folder, chapter, named, selection, terms, replace)
            if not assignment.parts:
                if terms.are_given or gradescope or points:
                    fail(
                        f"{assignment.name} has nothing to grade, so it takes no points, terms or autograder."
                    )
                folder.create()
                handouts.write_handouts(course, folder, assignment)
                return typer.echo(f"For your students: {handouts.zip_path(folder, assignment.name)}")
            write = partial(handouts.write_handouts, course, folder)
            assignment, in_words = releasing.hand_out(folder, assignment, *terms, write)
        _say_what_differs(folder, differences)
        _say_what_is_released(assignment, in_words, handouts.zip_path(folder, assignment.name))
        if gradescope:
            _write_autograder(course, out, assignment, confined=not unconfined)


def _content(
    course: Course,
    folder: "CourseFolder",
    wanted: str,
    named: list["Assignment"],
    selection: Selection,
    terms: GivenTerms,
    replace: bool,
) -> tuple["Assignment", list[str]]:
    """What to hand out, and how it differs from before. `named` is the release called `wanted`, if any."""
    from grader.authoring.rehearsal import refuse_raising
    from grader.notebooks import catalogue
    from grader.teaching import release as releasing

    means_a_release = terms.are_given or wanted not in catalogue.chapter_names(course)
    if named and named[0].is_cut and means_a_release and not (any(selection) or replace):
        if named[0].obstacle:
            fail(f"{wanted} cannot be handed out again. {named[0].obstacle}")
        return named[0], []
    sections, name, points, without, only, exam = selection
    chapters = _built(course, releasing.picked_chapters(catalogue.chapter_names(course), wanted))
    new = releasing.compose(chapters, wanted, sections, name, points, without, folder, only, exam)
    releasing.new_terms(folder, new.name, *terms)  # bad terms are refused before the slow part
    assignment, differences = releasing.settle_content(
        folder, new, chapters, points, terms.are_given, bool(sections or only), replace
    )
    if assignment.course:  # else it stays as it was released
        refuse_raising(course, assignment)
    return assignment, differences


def _say_what_is_released(assignment: "Assignment", terms: str, handout: Path) -> None:
    parts = (f"{name} {part.points:g}" for name, part in assignment.parts.items())
    typer.echo(f"{assignment.name}: {terms}\nPoints: {', '.join(parts)}.\nFor your students: {handout}")
    typer.echo(f"For those on Colab or a hosted Jupyter: {handout.with_suffix('.ipynb')}")


def _write_autograder(course: Course, out: Path, assignment: "Assignment", confined: bool) -> None:
    from grader.teaching.gradescope import automatic_points, write_autograder

    path = out / "gradescope" / f"{assignment.name}-autograder.zip"
    write_autograder(course, path, assignment, confined)
    automatic = sum(automatic_points(assignment).values())
    typer.echo(f"For Gradescope only, as it holds the solutions: {path} ({automatic:g} points)")


def _release_all(course: Course, folder: "CourseFolder", replace: bool) -> None:
    from grader.authoring.chapter_files import public_chapters
    from grader.authoring.rehearsal import refuse_raising
    from grader.teaching.handouts import hand_out_whole_course

    if not (names := public_chapters(course)):
        fail("The course has no chapter that is not private.")
    chapters = [chapter for chapter in _built(course, names) if chapter.name in names]
    for chapter in chapters:
        refuse_raising(course, chapter)
    with folder.locked("release"):
        path, differences = hand_out_whole_course(course, folder, chapters, replace)
    _say_what_differs(folder, differences)
    typer.echo(f"For your students: {path}")


def _built(course: Course, names: list[str]) -> list["Assignment"]:
    """All the chapters, once these are up to date."""
    from grader.authoring.building import generate
    from grader.notebooks import catalogue

    for path in (path for name in names for path in generate(course, name, write=True)):
        typer.echo(f"Updated: {path.relative_to(course.root).as_posix()}")
    return catalogue.assignments(course)


def _say_what_differs(folder: "CourseFolder", differences: list[str]) -> None:
    if differences:
        typer.echo("\n  ".join(["What differs from the release before:", *differences]))
        typer.echo(
            f"Post the new handout, and run `{folder.command('grade')}` to bring the marks up to date."
        )
