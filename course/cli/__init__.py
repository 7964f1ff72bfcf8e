"""The `course` command. Each command imports what it needs when it runs, so that --help is quick."""

from collections.abc import Callable, Iterable

import typer

from course.cli import authoring, grading, studying, teaching

app = typer.Typer(
    help="Pixels to Decisions: take the course, teach it, or write for it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
PANELS: dict[str, Iterable[Callable[..., None]]] = {
    "Study": (studying.start, grading.check, studying.progress),
    "Teach": (grading.grade, *teaching.COMMANDS),
    "Write": (authoring.build,),
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
