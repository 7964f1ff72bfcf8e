"""An assignment's marks as a table, with a column for each part."""

from grader.lms.tables import csv_bytes
from grader.teaching.marks import Marks
from grader.wording import number


def parts_table(marks: Marks) -> bytes:
    """As CSV, for the marks of one assignment. A part that has no mark is empty, and so is the score then."""
    has_several = len({standing.key.notebook for standing in marks.standings}) > 1
    titles: dict[tuple[str, str], str] = {}
    scores: dict[tuple[str, str, str], float | None] = {}
    penalties: dict[str, float] = {}
    for standing in sorted(marks.standings, key=lambda standing: standing.key.notebook):
        notebook, student = standing.key
        prefix = f"{notebook.partition('/')[2]}/" if has_several else ""
        penalties[student] = round(penalties.get(student, 0) + standing.penalty, 2)
        for name, part in standing.result.exercises.items():
            titles[notebook, name] = f"{prefix}{name} ({number(part.max_score)})"
            scores[student, notebook, name] = None if standing.is_owner_in_doubt else part.score
    rows: list[list[str | float | None]] = [
        ["student", "name", "status", *titles.values(), "late_penalty", "score", "max_score"]
    ]
    names = marks.names
    for result in marks.by_assignment():
        student = result.student
        own = [scores.get((student, *part)) for part in titles]
        total = [penalties[student], result.final_score, result.max_score]
        rows.append([student, names.get(student, ""), result.status, *own, *total])
    return csv_bytes(rows)
