"""Made-up answers to problems, each worked on the student's own data."""

import random
from typing import Any

from grader.notebooks.assignment import Assignment
from grader.notebooks.problem_cells import editions
from grader.problem.judging import ID_VARIABLE

# This student's answer to the first problem has the wrong form, so a person must mark it.
CARELESS_STUDENT = 3
SHARE_RIGHT = 0.7


def answer_cells(assignment: Assignment, student: str, number: int) -> dict[str, str]:
    """The sources that this student gives, by cell."""
    rng = random.Random(student)
    cells = {"problem-id": f'{ID_VARIABLE} = "{student}"'}
    for at, (name, edition) in enumerate(editions(assignment.source).items()):
        worked = edition.hook("problem").solve(edition.variant(student)).answer
        answer = {field: _as_typed(value) for field, value in worked.items()}
        if (number, at) == (CARELESS_STUDENT, 0):
            cells[name] = f"{name} = {list(answer.values())!r}"
            continue
        if rng.random() > SHARE_RIGHT:
            field = rng.choice(list(answer))
            answer[field] = _spoiled(answer[field])
        cells[name] = f"{name} = {answer!r}"
    return cells


def _as_typed(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(map(_as_typed, value))
    return float(f"{value:.5g}") if isinstance(value, float) else value


def _spoiled(value: Any) -> Any:
    if isinstance(value, str):
        return value[::-1]
    return list(map(_spoiled, value)) if isinstance(value, list) else 2 * value
