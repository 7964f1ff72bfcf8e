"""Handing out an assignment."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from grader.cli.common import COURSE_FOLDER, FolderOption, fail, full_course, plain_errors
from grader.settings import Course
from grader.wording import points_in_words

if TYPE_CHECKING:
    from grader.notebooks.assignment import Assignment
    from grader.records.folder import CourseFolder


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
    with plain_errors():
        from grader.authoring.rehearsal import refuse_raising
        from grader.notebooks import catalogue
        from grader.records.folder import CourseFolder
        from grader.teaching import handouts
        from grader.teaching import release as releasing

        folder, selects = CourseFolder(out), any((sections, name, points, without, only, exam))
        changes_content = selects or replace
        has_new_terms = bool(due or timezone) or late_penalty is not None
        if chapter == "all":
            if selects or has_new_terms or gradescope:
                fail("`all` takes no options but --out and --replace. Release a chapter to set its terms.")
            return _release_all(course, folder, replace)
        with folder.locked("release"):
            named = [found for found in folder.assignments([]) if found.assignment_name == chapter]
            if named and named[0].is_ordinary:
                if changes_content or gradescope:
                    fail(f"nbgrader hands {chapter} out. Only --due, --late-penalty and --timezone apply.")
                return typer.echo(releasing.set_ordinary_terms(folder, named, due, late_penalty, timezone))
            means_a_release = has_new_terms or chapter not in catalogue.chapter_names(course)
            if named and named[0].is_cut and means_a_release and not changes_content:
                assignment, differences = named[0], list[str]()
                if assignment.obstacle:
                    fail(f"{chapter} cannot be handed out again. {assignment.obstacle}")
            else:
                chapters = _built(course, releasing.picked_chapters(catalogue.chapter_names(course), chapter))
                new = releasing.compose(
                    chapters, chapter, sections, name, points or [], without or [], folder, only or [], exam
                )
                releasing.new_terms(folder, new.name, due, late_penalty, timezone)  # before the slow part
                assignment, differences = releasing.settle_content(
                    folder, new, chapters, points or [], has_new_terms, bool(sections or only), replace
                )
                if assignment.course:  # else it stays as it was released
                    refuse_raising(course, assignment)
            if not assignment.parts:
                if has_new_terms or gradescope or points:
                    fail(
                        f"{assignment.name} has nothing to grade, so it takes no points, terms or autograder."
                    )
                folder.create()
                handouts.write_handouts(course, folder, assignment)
                return typer.echo(f"For your students: {handouts.zip_path(folder, assignment.name)}")
            write = partial(handouts.write_handouts, course, folder)
            assignment, terms = releasing.hand_out(folder, assignment, due, late_penalty, timezone, write)
        _say_what_differs(differences)
        path = handouts.zip_path(folder, assignment.name)
        parts = (f"{name} {part.points:g}" for name, part in assignment.parts.items())
        typer.echo(f"{assignment.name}: {terms}\nPoints: {', '.join(parts)}.\nFor your students: {path}")
        typer.echo(f"For those on Colab or a hosted Jupyter: {path.with_suffix('.ipynb')}")
        if gradescope:
            from grader.teaching.gradescope import automatic_points, write_autograder

            path = out / "gradescope" / f"{assignment.name}-autograder.zip"
            write_autograder(course, path, assignment, confined=not unconfined)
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
    _say_what_differs(differences)
    typer.echo(f"For your students: {path}")


def _built(course: Course, names: list[str]) -> list["Assignment"]:
    """All the chapters, once these are up to date."""
    from grader.authoring.building import generate
    from grader.notebooks import catalogue

    for path in (path for name in names for path in generate(course, name, write=True)):
        typer.echo(f"Updated: {path.parent.name}/{path.name}")
    return catalogue.assignments(course)


def _say_what_differs(differences: list[str]) -> None:
    if differences:
        typer.echo("\n  ".join(["What differs from the release before:", *differences]))
        typer.echo("Post the new handout, and run `course grade` to bring the marks up to date.")
