"""What `course grade` tells of the class that it has graded."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from grader.records.standing import Standing
from grader.records.unmarked import marked_so_far
from grader.scoring.results import Result
from grader.views.analysis import distribution, percent
from grader.wording import counted, name_and_id

MAX_LISTED = 30
MAX_NOTE_CHARACTERS = 300


def class_summary(standings: Sequence[Standing]) -> list[str]:
    """A line for each notebook, and then one for each student who needs the instructor's attention."""
    by_notebook = defaultdict(list)
    for standing in standings:
        by_notebook[standing.key.notebook].append(marked_so_far(standing))
    return [*(_of_notebook(*pair) for pair in sorted(by_notebook.items())), *_needing_attention(standings)]


def _of_notebook(name: str, results: list[Result]) -> str:
    statuses = Counter(result.status for result in results).most_common()
    line = f"{name}: {', '.join(f'{count} {status}' for status, count in statuses)}."
    waiting = sum(len(result.awaiting) for result in results)
    if scores := distribution(results):
        line += f" The median is {percent(scores.median)} of the points{' marked so far' if waiting else ''}."
    return f"{line} {counted(waiting, 'answer')} to mark." if waiting else line


def _needing_attention(standings: Sequence[Standing]) -> Iterator[str]:
    troubled = [standing for standing in standings if standing.result.status != "graded"]
    troubled.sort(key=lambda standing: standing.result.status == "missing")
    if troubled:
        yield "Needs your attention:"
    for standing in troubled[:MAX_LISTED]:
        result, why = standing.result, " ".join(standing.result.notes)
        why = why if len(why) <= MAX_NOTE_CHARACTERS else why[:MAX_NOTE_CHARACTERS] + "..."
        yield f"  {name_and_id(standing.name, result.student)}, {result.notebook}, {result.status}: {why}"
    if len(troubled) > MAX_LISTED:
        yield f"  and {len(troubled) - MAX_LISTED} more, in grades.csv."
