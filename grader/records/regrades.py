"""What a regrade does to the marks of work that has not changed.

The history keeps each change. A mark that would fall stays as it was until the instructor accepts the fall.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from grader.records import attempts, history
from grader.records.attempts import Attempt, Scored
from grader.records.database import Database
from grader.records.standing import Flag, Standing
from grader.scoring.results import ExerciseResult

GRADER = "the grader"
# Marks are kept in hundredths.
ROUNDING = 0.005


def save(db: Database, attempt: Attempt, new: Scored) -> None:
    """Stores a scoring of the attempt, which is compared with the one before if there was one."""
    old = attempt.scored
    if old and new.result.score is None:
        # The scoring failed, so the next one is compared with the last that gave marks.
        new = replace(new, result=replace(new.result, exercises=old.result.exercises), falls=old.falls)
    elif old and old.result.exercises:
        for part, change in _changes(old, new):
            history.add(db, attempt.key, GRADER, "regraded", {"attempt": attempt.id, **change}, part)
        new = _holding_falls(old, new)
    attempts.save_scored(db, attempt.id, new)


def waiting(found: Iterable[Standing]) -> list[tuple[Standing, Flag]]:
    """The falls that the instructor has neither accepted nor turned down."""
    return [(standing, doubt) for standing in found for doubt in standing.doubts if doubt.kind == "falls"]


def accept(db: Database, standing: Standing, parts: list[str], who: str) -> None:
    """Lets these marks fall. Whoever calls this brings the group marks and nbgrader's tables into step."""
    assert standing.counted and standing.counted.scored
    scored = standing.counted.scored
    for part in parts:
        held = scored.result.exercises[part]
        change = {"before": held.score, "after": scored.falls[part], "out_of": held.max_score}
        history.add(db, standing.key, who, "accepted", change, part)
    falls = {part: score for part, score in scored.falls.items() if part not in parts}
    lowered = _with_scores(scored, {part: scored.falls[part] for part in parts})
    attempts.save_scored(db, standing.counted.id, replace(lowered, falls=falls))


def _changes(old: Scored, new: Scored) -> Iterator[tuple[str, dict[str, object]]]:
    """A part that only has other points has not changed."""
    before, after = old.result.exercises, new.result.exercises
    for name in before | after:
        was, now = before.get(name), after.get(name)
        if was and now:
            last = replace(was, score=old.falls.get(name, was.score))
            if _on_scale_of(last, now) != now.score:
                yield name, {"before": _on_scale_of(was, now), "after": now.score, "out_of": now.max_score}
        elif was:
            yield name, {"before": was.score, "out_of": was.max_score}
        elif now:
            yield name, {"after": now.score, "out_of": now.max_score}


def _holding_falls(old: Scored, new: Scored) -> Scored:
    held: dict[str, float | None] = {}
    for name, now in new.result.exercises.items():
        was = old.result.exercises.get(name)
        if was and (earlier := _on_scale_of(was, now) or 0) > (now.score or 0):
            held[name] = earlier
    falls = {name: new.result.exercises[name].score for name in held}
    return replace(_with_scores(new, held), falls=falls)


def _on_scale_of(old: ExerciseResult, new: ExerciseResult) -> float | None:
    """The old mark out of the new points. Where only rounding parts it from the new mark, it is that one."""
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
    total = round(sum(part.score or 0.0 for part in parts.values()), 2)
    return replace(scored, result=replace(scored.result, score=total, exercises=parts))
