"""A student's commands."""

import os
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from grader.cli.common import fail
from grader.launcher import WORK_FOLDER, WORK_FOLDER_VARIABLE
from grader.student.lab import run_lab

WorkFolder = Annotated[
    Path | None,
    typer.Argument(metavar="DIR", help="Your work folder.", file_okay=False, show_default=WORK_FOLDER),
]


def usual_folder() -> Path:
    return Path(os.environ.get(WORK_FOLDER_VARIABLE, WORK_FOLDER))


def own_notebook(typed: Path) -> Path:
    """`week3.ipynb` and `my-course/week3.ipynb` mean the one in the work folder, wherever that is."""
    if not typed.exists() and typed.parent in (Path(), Path(WORK_FOLDER)):
        typed = usual_folder() / typed.name
    if not typed.is_file():
        raise typer.BadParameter(f"The file {typed} does not exist.")
    return typed


def start(
    context: typer.Context,
    folder: WorkFolder = None,
    lab: Annotated[bool, typer.Option(help="Open JupyterLab after copying.")] = True,
) -> None:
    """Copy the notebooks to a work folder, never over your work, and open JupyterLab there."""
    from grader.student.work_folder import claim, copy_notebook

    folder, notebooks = folder or usual_folder(), sorted(context.obj.notebooks.glob("*.ipynb"))
    try:
        is_first_visit = not any((folder / notebook.name).exists() for notebook in notebooks)
        claim(folder)
        for notebook in notebooks:
            typer.echo(copy_notebook(context.obj, notebook, folder))
    except OSError as error:
        fail(f"Cannot write to {folder}: {error.strerror}.")
    if lab:
        # Kernels find their python on the PATH, which lacks it when the environment is not activated.
        os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        os.chdir(folder)
        # A week's handout opens its own notebook. The whole course comes back to where the student was.
        opens_first = is_first_visit or len(notebooks) == 1
        options = [f"--LabApp.default_url=/lab/tree/{quote(notebooks[0].name)}"] if opens_first else []
        # A container's only user is often root.
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.append("--allow-root")
        run_lab(options)


def progress(context: typer.Context, folder: WorkFolder = None) -> None:
    """Show your solved, attempted and untouched exercises, and what to do next."""
    from rich.console import Console
    from rich.markdown import Markdown

    from grader.student.progress import FILE_NAME, summary
    from grader.student.work_folder import OWNER_FILE

    if folder is None:
        is_inside = Path(FILE_NAME).exists() or Path(OWNER_FILE).exists() or not usual_folder().exists()
        folder = Path() if is_inside else usual_folder()
    if not folder.exists():
        fail(f"There is no folder {folder}. `course start {folder}` makes it.")
    Console().print(Markdown(summary(context.obj, folder)))
