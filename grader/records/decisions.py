"""What a person decides: a mark, a doubt, or which attempt counts. Each holds for a group's whole team."""

from dataclasses import replace
from typing import Any

from grader.records import gradebook, history
from grader.records.attempts import Key
from grader.records.database import Database
from grader.records.marks import Mark, in_range
from grader.records.standing import Standing, standings


def set_mark(
    db: Database,
    key: Key,
    part: str,
    score: float | None,
    comment: str,
    who: str,
    detail: Any = None,
) -> Mark:
    """A score of None withdraws the mark."""
    team = _team(db, key)
    standing = team[0]
    if not standing.counted or part not in standing.result.exercises:
        raise ValueError(f"{key.student} has no graded {part} in {key.notebook}.")
    if score is not None:
        in_range(score, standing.result.exercises[part].max_score)
    current = standing.marks.get(part, Mark())
    mark = Mark(score, comment, current.extra_credit, standing.counted.id, who, history.now(), detail)
    for member in team:
        gradebook.save_mark(db, member.key, part, replace(mark, attempt=member.counted_id))
    return mark


def set_comment(db: Database, key: Key, part: str, comment: str, who: str) -> None:
    """Changes the comment alone. The mark keeps its score and its author."""
    team = _team(db, key)
    for member in team:
        mark = replace(member.marks.get(part, team[0].marks[part]), comment=comment)
        gradebook.save_mark(db, member.key, part, mark, who, "a new comment")


def settle(db: Database, key: Key, doubt: str, who: str, note: str = "") -> None:
    """The mark stands as it is. The doubt stays settled through regrades, but not for another attempt."""
    team = _team(db, key)
    raised = next((found for found in [*team[0].doubts, *team[0].settled] if found.id == doubt), None)
    if raised is None:
        raise ValueError("That doubt no longer applies.")
    for member in team:
        if db.execute("INSERT OR IGNORE INTO course_settled VALUES (?, ?, ?)", [*member.key, doubt]).rowcount:
            history.add(
                db, member.key, who, "settled", {"id": doubt, "doubt": raised.note, "note": note}, raised.part
            )


def reopen(db: Database, key: Key, doubt: str, who: str) -> None:
    for member in _team(db, key):
        condition = "(notebook, student, doubt) = (?, ?, ?)"
        if db.execute(f"DELETE FROM course_settled WHERE {condition}", [*member.key, doubt]).rowcount:
            history.add(db, member.key, who, "reopened", {"id": doubt})


def choose(db: Database, key: Key, attempt: int | None, who: str) -> None:
    """Makes this attempt count, whatever comes later. With None, the newest counts again."""
    team = _team(db, key)
    digest = next(
        (other.digest for other in team[0].attempts if other.id == attempt and other.upload.file_name), None
    )
    if attempt is not None and digest is None:
        raise ValueError("That attempt holds no notebook that can be graded, so it cannot count.")
    for member in team:
        own = next((other.id for other in member.attempts if other.digest == digest), None)
        if own or attempt is None:
            db.execute(
                "UPDATE course_entry SET chosen = ?, chosen_among = ? WHERE (notebook, student) = (?, ?)",
                [own, own and member.attempts[0].id, *member.key],
            )
            shown = member.attempt_numbers[own] if own else "newest"
            history.add(db, member.key, who, "chosen", {"attempt": own, "number": shown})


def _team(db: Database, key: Key) -> list[Standing]:
    """The student's standing, and then the teammates'."""

    def current(among: list[str]) -> dict[Key, Standing]:
        gradebook.take_in(db, key.assignment, among)
        return {standing.key: standing for standing in standings(db, key.assignment, among)}

    found = current([key.student])
    if key not in found:
        raise ValueError(f"{key.student} has no result for {key.notebook}.")
    if len(found[key].team) > 1:
        found = current(found[key].team)
    return [found[key], *gradebook.teammates(found[key], found)]
