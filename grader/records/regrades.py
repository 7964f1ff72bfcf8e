"""What a regrade does to the marks of work that has not changed.

The history keeps each change. A mark that would fall stays as it was until the instructor accepts the fall.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from grader.records import attempts, decisions, gradebook, groups, history, marks
from grader.records.attempts import IMPORTS, Attempt, Key, Scored
from grader.records.database import Database
from grader.records.folder import CourseFolder
from grader.records.marks import Mark
from grader.records.standing import Standing
from grader.scoring.results import ExerciseResult, Result

GRADER = "the grader"
# Stands in the history in place of a part, whose names hold no spaces.
TOTAL = "the total"
# Marks are kept in hundredths.
ROUNDING = 0.005


@dataclass(frozen=True)
class Fall:
    """A lower mark that a regrade gave. None is no mark at all."""

    notebook: str
    student: str
    part: str
    attempt: int
    # The id of the doubt that it raises.
    doubt: str
    before: float | None
    after: float | None
    out_of: float

    @property
    def key(self) -> Key:
        return Key(self.notebook, self.student)


def save(db: Database, attempt: Attempt, new: Scored) -> None:
    """Stores a scoring of the attempt, which is compared with the one before if there was one."""
    old = attempt.scored
    if old and new.result.score is None:
        # The scoring failed, so the next one is compared with the last that gave marks.
        new = replace(new, result=replace(new.result, exercises=old.result.exercises), falls=old.falls)
    elif old and old.result.exercises:
        manual = marks.read(db, attempt.key.assignment, [attempt.key.student]).get(attempt.key, {})
        for part, change in _changes(old, new, manual):
            history.add(db, attempt.key, GRADER, "regraded", {"attempt": attempt.id, **change}, part)
        # Earlier versions kept no imports, and a regrade must not put their manual marks in doubt.
        answers = {
            name: own for name, own in new.answers.items() if name in old.answers or IMPORTS not in name
        }
        new = replace(_holding_falls(old, new), answers=answers)
        if total := _change_of_total(old.result, new.result, manual):
            history.add(db, attempt.key, GRADER, "regraded", {"attempt": attempt.id, **total}, TOTAL)
    attempts.save_scored(db, attempt.id, new)


def waiting(found: Iterable[Standing]) -> list[Fall]:
    """The falls that the instructor has neither accepted nor turned down."""
    falls = []
    for standing in found:
        for doubt in (doubt for doubt in standing.doubts if doubt.kind == "falls"):
            assert standing.counted and standing.counted.scored
            scored, part = standing.counted.scored, doubt.part
            held = scored.result.exercises[part]
            where = *standing.key, part, standing.counted.id, doubt.id
            falls.append(Fall(*where, held.score, scored.falls[part], held.max_score))
    return falls


def accept(db: Database, folder: CourseFolder, falls: Sequence[Fall], who: str) -> None:
    for fall in falls:
        scored = _scored(db, fall)
        others = {part: score for part, score in scored.falls.items() if part != fall.part}
        lowered = replace(_with_scores(scored, {fall.part: fall.after}), falls=others)
        attempts.save_scored(db, fall.attempt, lowered)
        change = {"before": fall.before, "after": fall.after, "out_of": fall.out_of}
        history.add(db, fall.key, who, "accepted", change, fall.part)
    _bring_into_step(db, folder, falls)


def turn_down(db: Database, folder: CourseFolder, falls: Sequence[Fall], who: str) -> None:
    """The earlier marks stand, until a regrade gives yet another."""
    for fall in falls:
        decisions.settle(db, fall.key, fall.doubt, who)
    _bring_into_step(db, folder, falls)


def hold_again(db: Database, folder: CourseFolder, falls: Sequence[Fall], who: str) -> None:
    """Undoes `accept`."""
    for fall in falls:
        scored = _scored(db, fall)
        part = scored.result.exercises.get(fall.part)
        if not part or (part.score, part.max_score) != (fall.after, fall.out_of):
            raise ValueError(f"A later regrade has changed the marks for {fall.part}.")
        held = _with_scores(scored, {fall.part: fall.before})
        attempts.save_scored(db, fall.attempt, replace(held, falls=scored.falls | {fall.part: fall.after}))
        change = {"before": fall.after, "after": fall.before, "out_of": fall.out_of}
        history.add(db, fall.key, who, "restored", change, fall.part)
    _bring_into_step(db, folder, falls)


def _scored(db: Database, fall: Fall) -> Scored:
    for attempt in attempts.read(db, fall.key.assignment, [fall.student]).get(fall.key, []):
        if attempt.id == fall.attempt and attempt.scored and attempt.scored.result.score is not None:
            return attempt.scored
    raise ValueError(f"The work of {fall.student} is no longer graded as it was.")


def _bring_into_step(db: Database, folder: CourseFolder, falls: Sequence[Fall]) -> None:
    students = sorted({fall.student for fall in falls})
    groups.apply_group_marks(db, folder, students)
    gradebook.refresh(db, None, students)


def _changes(old: Scored, new: Scored, manual: dict[str, Mark]) -> Iterator[tuple[str, dict[str, object]]]:
    """A part that only has other points has not changed."""
    before, after = old.result.exercises, new.result.exercises
    for name in before | after:
        was, now = before.get(name), after.get(name)
        if was and now:
            last = replace(was, score=old.falls.get(name, was.score))
            if _on_scale_of(last, now) != now.score:
                yield name, {"before": _on_scale_of(was, now), "after": now.score, "out_of": now.max_score}
        elif was:
            yield name, {"before": _counting(was, manual.get(name)), "out_of": was.max_score}
        elif now:
            yield name, {"after": _counting(now, manual.get(name)), "out_of": now.max_score}


def _counting(part: ExerciseResult, mark: Mark | None, scale: float = 1) -> float | None:
    return part.score if not mark or mark.score is None else (mark.score + mark.extra_credit) * scale


def _change_of_total(old: Result, new: Result, manual: dict[str, Mark]) -> dict[str, float]:
    """Other parts or other points can move a total though no part's mark has moved. Lateness is left out."""
    had, has = ({name: part.max_score for name, part in result.exercises.items()} for result in (old, new))
    if had == has or not (old.max_score and new.max_score):
        return {}
    # The manual marks have followed the new points already.
    back = {name: points / has[name] if has.get(name) else 1 for name, points in had.items()}
    before = sum(_counting(part, manual.get(name), back[name]) or 0 for name, part in old.exercises.items())
    after = sum(_counting(part, manual.get(name)) or 0 for name, part in new.exercises.items())
    factor = new.max_score / old.max_score
    if abs(before * factor - after) <= ROUNDING * (1 + factor) * len(has):
        return {}
    return {
        "before": round(before, 2),
        "was_out_of": old.max_score,
        "after": round(after, 2),
        "out_of": new.max_score,
    }


def _holding_falls(old: Scored, new: Scored) -> Scored:
    held: dict[str, float | None] = {}
    for name, now in new.result.exercises.items():
        was = old.result.exercises.get(name)
        if was and (earlier := _on_scale_of(was, now) or 0) > (now.score or 0):
            held[name] = earlier
    falls = {name: new.result.exercises[name].score for name in held}
    return replace(_with_scores(new, held), falls=falls)


def _on_scale_of(old: ExerciseResult, new: ExerciseResult) -> float | None:
    """The old mark out of the new points. If that is the new mark but for rounding, the new mark."""
    if old.score is None or old.max_score in (0, new.max_score):
        return old.score
    factor = new.max_score / old.max_score
    if new.score is not None and abs(old.score * factor - new.score) <= ROUNDING * (1 + factor):
        return new.score
    return round(old.score * factor, 2)


def _with_scores(scored: Scored, scores: dict[str, float | None]) -> Scored:
    parts = {
        name: replace(part, score=scores.get(name, part.score))
        for name, part in scored.result.exercises.items()
    }
    return replace(scored, result=replace(scored.result, score=attempts.total_of(parts), exercises=parts))
