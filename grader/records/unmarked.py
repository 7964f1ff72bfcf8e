"""Which answers still need a person's mark. The marking page and the report both count by this."""

from dataclasses import replace

from grader.records.standing import Standing
from grader.scoring.results import Result


def awaits(standing: Standing, part: str) -> bool:
    """It has no mark, or one that was given for another answer or is out of range."""
    result = standing.result.exercises.get(part)
    if result is None or standing.result.score is None:
        return False
    is_stale = any(doubt.part == part and doubt.kind in ("changed", "range") for doubt in standing.doubts)
    return result.score is None or is_stale


def marked_so_far(standing: Standing) -> Result:
    """The result, with no score for any part that awaits a mark."""
    if not standing.doubts:
        return standing.result
    parts = {
        name: replace(part, score=None) if awaits(standing, name) else part
        for name, part in standing.result.exercises.items()
    }
    return replace(standing.result, exercises=parts)
