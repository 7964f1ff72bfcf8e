"""An author's commands."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.common import fail, full_course, plain_errors


def build(
    context: typer.Context,
    chapters: Annotated[list[str] | None, typer.Argument(help="Such as 1. By default, all.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if anything is stale.")
    ] = False,
    html: Annotated[
        bool, typer.Option("--html", help="Also make the website and the lecture slides.")
    ] = False,
    with_solutions: Annotated[
        bool, typer.Option("--solutions", help="Put the solutions and model answers on the site.")
    ] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The site's folder.", file_okay=False)] = Path(
        "site"
    ),
) -> None:
    """Generate the student notebooks, the worked notebooks and the practice cases from the text."""
    course = full_course(context)
    from grader.authoring import building
    from grader.notebooks import catalogue
    from grader.records.folder import pick

    names = catalogue.chapter_names(course)
    if not names:
        fail(f"{course.solutions_folder} holds no chapter. Name its text as in 01_name.md.")
    with plain_errors():
        chosen = sorted({pick(names, chapter) for chapter in chapters or names})
        stale = [path for name in chosen for path in building.build(course, name, write=not check)]
    for path in stale:
        typer.echo(f"{'Stale' if check else 'Updated'}: {path.relative_to(course.root).as_posix()}")
    if check and stale:
        fail("Generated files are stale. Run `course build`.")
    if not stale:
        typer.echo("The notebooks are up to date.")
    if html:
        from grader.authoring.site.writing import write_site

        with plain_errors():
            built = [catalogue.assignment(course, name) for name in chosen]
            site = write_site(course, built, out, with_solutions)
        typer.echo(f"The site is ready. Open {site.contents}")
        if site.decks:
            typer.echo(
                f"The slides are in {site.decks[0].parent}: {', '.join(deck.name for deck in site.decks)}"
            )
