"""An author's commands."""

from pathlib import Path
from typing import Annotated

import typer

from course.cli.common import fail, load_solutions


def build(
    chapters: Annotated[list[str] | None, typer.Argument(help="Such as 01. By default, all.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if anything is stale.")
    ] = False,
    html: Annotated[
        bool, typer.Option("--html", help="Also make a static site of the executed course.")
    ] = False,
    with_solutions: Annotated[
        bool, typer.Option("--solutions", help="Put the solutions and model answers on the site.")
    ] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The site's folder.", file_okay=False)] = Path(
        "site"
    ),
) -> None:
    """Generate the student notebooks, the worked notebooks and the practice cases from solutions/."""
    solutions = load_solutions()  # a student's copy stops here, before an import that it lacks
    from course import building

    names = solutions.chapter_names()
    chosen = [name for name in names if not chapters or name.startswith(tuple(chapters))]
    if not chosen:
        fail(f"No such chapter. There are: {', '.join(names)}.")
    try:
        stale = [path for name in chosen for path in building.build(solutions, name, write=not check)]
    except ValueError as error:
        fail(str(error))
    for path in stale:
        typer.echo(f"{'Stale' if check else 'Updated'}: {path.parent.name}/{path.name}")
    if check and stale:
        fail("Generated files are stale. Run `course build`.")
    typer.echo("Everything is up to date.")
    if html:
        from course.site import write_site

        try:
            typer.echo(
                f"Open {write_site([solutions.assignment(name) for name in chosen], out, with_solutions)}"
            )
        except FileExistsError as error:
            fail(str(error))
