"""Results in a terminal. Students' text is shown as text: no markup, and no control characters."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import typer

from grader.scoring.results import Result


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # With no thread of its own, since the pool forks while it is showing.
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        task = bar.add_task("Reading", total=None)
        bar.refresh()
        yield lambda done, total: bar.update(
            task, description="Grading", completed=done, total=total, refresh=True
        )


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(_printable(line))


def print_result(result: Result) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    if result.score is not None:
        table = Table("Exercise", "Points", "", title=Text(_printable(result.notebook)), box=box.SIMPLE_HEAD)
        table.columns[0].no_wrap = table.columns[1].no_wrap = True
        for name, part in result.exercises.items():
            points = f"{'?' if part.score is None else format(part.score, 'g')} / {part.max_score:g}"
            table.add_row(name, points, Text(_printable(part.message or "An instructor marks this.")))
        console.print(table)
        waiting = sum(part.max_score for part in result.exercises.values() if part.score is None)
        rest = f", with {waiting:g} still to be marked" if waiting else ""
        console.print(
            f"Score: {result.score:g} of {result.max_score:g}{rest}.", style="bold", highlight=False
        )
    for note in result.notes:
        console.print(Text(_printable(note)))


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
