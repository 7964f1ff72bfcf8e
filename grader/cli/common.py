"""What the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from typer import Argument, Option

from grader.notebooks.naming import USUAL_FOLDER
from grader.settings import Course

COURSE_FOLDER = Path(USUAL_FOLDER)


def _sealed(context: typer.Context, path: Path) -> Path:
    """Whichever command first opens a folder of an earlier version seals its releases."""
    if path.is_dir() and context.obj.has_solutions:
        from grader.notebooks import catalogue
        from grader.records.folder import CourseFolder

        with suppress(ValueError, OSError):  # the command itself says what is wrong with the folder
            CourseFolder(path).seal_earlier_releases(lambda: catalogue.assignments(context.obj))
    return path


Folder = Annotated[
    Path, Argument(metavar="DIR", help="The course folder.", file_okay=False, callback=_sealed)
]
FolderOption = Annotated[
    Path, Option("--out", metavar="DIR", help="The course folder.", file_okay=False, callback=_sealed)
]
Which = Annotated[
    str | None, Option("--assignment", "-a", metavar="NAME", help="Which one, if there are several.")
]
Browser = Annotated[bool, Option("--open/--no-open", help="Open it in the browser.")]


def fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(1)


def full_course(context: typer.Context) -> Course:
    """Call it before importing what a student's copy lacks."""
    if not find_spec("grader.teaching"):
        fail("This command needs the full course; a student's copy comes without solutions.")
    return context.obj


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.strerror}: {error.filename}" if error.filename else str(error))
