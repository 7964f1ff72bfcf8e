"""An author's commands."""

from typing import Annotated

import typer

from course.cli.common import fail, load_solutions


def build(
    chapters: Annotated[list[str] | None, typer.Argument(help="Such as 01. By default, all.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if anything is stale.")
    ] = False,
) -> None:
    """Generate the student notebooks, the worked notebooks and the practice cases from solutions/."""
    from course import building

    solutions = load_solutions()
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
