"""Results in a terminal. Students' text is shown as text: no markup, and no control characters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from statistics import median

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from grader.scoring.results import Result
from grader.wording import name_and_id

MAX_LISTED = 30
MAX_NOTE_CHARACTERS = 300


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # With no thread of its own, since the pool forks while it is showing.
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Reading", total=None)
        bar.refresh()
        yield lambda done, total: bar.update(
            task, description="Grading", completed=done, total=total, refresh=True
        )


def print_lines(lines: Sequence[str]) -> None:
    console = Console(soft_wrap=True)
    for line in lines:
        console.print(_text(line))


def print_class(results: Sequence[Result], names: Mapping[str, str], notes: Sequence[str]) -> None:
    console = Console()
    print_lines(notes)
    by_notebook = defaultdict(list)
    for result in results:
        by_notebook[result.notebook].append(result)
    table = Table("Notebook", "Students", "Median so far", "Answers to mark", box=box.SIMPLE_HEAD)
    for name, group in sorted(by_notebook.items()):
        statuses = Counter(result.status for result in group)
        scores = [result.score for result in group if result.score is not None]
        waiting = sum(len(result.awaiting) for result in group)
        table.add_row(
            _text(name),
            "\n".join(f"{count} {status}" for status, count in statuses.most_common()),
            f"{median(scores):.4g} of {group[0].max_score:g}" if scores else "",
            str(waiting),
        )
    console.print(table)
    if troubled := [result for result in results if result.status != "graded"]:
        console.print("Needs your attention:", style="bold")
        for result in sorted(troubled, key=lambda result: result.status == "missing")[:MAX_LISTED]:
            why = " ".join(result.notes)
            why = why if len(why) <= MAX_NOTE_CHARACTERS else why[:MAX_NOTE_CHARACTERS] + "..."
            who = name_and_id(names.get(result.student, ""), result.student)
            console.print(_text(f"  {who}, {result.notebook}, {result.status}: {why}"))
        if len(troubled) > MAX_LISTED:
            console.print(f"  and {len(troubled) - MAX_LISTED} more, in grades.csv.", highlight=False)


def print_result(result: Result) -> None:
    console = Console()
    if result.score is not None:
        table = Table("Exercise", "Points", "", title=_text(result.notebook), box=box.SIMPLE_HEAD)
        table.columns[0].no_wrap = table.columns[1].no_wrap = True
        for name, part in result.exercises.items():
            points = f"{'?' if part.score is None else format(part.score, 'g')} / {part.max_score:g}"
            table.add_row(name, points, _text(part.message or "An instructor marks this."))
        console.print(table)
        waiting = sum(part.max_score for part in result.exercises.values() if part.score is None)
        rest = f", with {waiting:g} still to be marked" if waiting else ""
        console.print(
            f"Score: {result.score:g} of {result.max_score:g}{rest}.", style="bold", highlight=False
        )
    for note in result.notes:
        console.print(_text(note))


def _text(text: str) -> Text:
    printable = "".join(character if character.isprintable() else " " for character in text)
    encoding = Console().encoding
    return Text(printable.encode(encoding, "replace").decode(encoding))
