"""For the demo: made-up answers to problems, and one of each kind of nbgrader's own parts."""

import copy
import random
from typing import Any

from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import for_nbgrader, plain_test_cell, solution_cell
from grader.notebooks.document import new_cell
from grader.notebooks.problem_cells import editions
from grader.problem.judging import ID_VARIABLE

MEAN = "def mean_of(numbers):\n    {}"
SOLUTION = "### BEGIN SOLUTION\n    {}\n    ### END SOLUTION"
# The first is right.
MEANS = ("return sum(numbers) / len(numbers)", "return sum(numbers) // len(numbers)")
MEDIAN = "def median_of(numbers):\n    {}"
MEDIANS = (
    "ordered, at = sorted(numbers), len(numbers) // 2\n    return (ordered[at] + ordered[~at]) / 2",
    "return sorted(numbers)[len(numbers) // 2]",
    "return numbers[len(numbers) // 2]",
)
# This student's answer to the first problem has the wrong form, so a person must mark it.
CARELESS_STUDENT = 3
SHARE_RIGHT = 0.7


def with_nbgraders_parts(assignment: Assignment) -> Assignment:
    """Ends it with a plain test cell, code that a person marks, and a task."""
    source = copy.deepcopy(assignment.source)
    mean, median = MEAN.format(SOLUTION.format(MEANS[0])), MEDIAN.format(SOLUTION.format(MEDIANS[0]))
    task = "**Task.** Give the variables of your functions names that say what they hold."
    source.cells += [
        new_cell("markdown", "## For the demo\n\nWrite `mean_of`, for a list of numbers.", "demo-mean"),
        solution_cell("mean_of", mean),
        plain_test_cell("test_mean", "assert mean_of([1, 2]) == 1.5", 1),
        new_cell("markdown", "Write `median_of`. A person will read it.", "demo-median"),
        for_nbgrader("code", median, "median_of", grade=True, solution=True, points=1),
        for_nbgrader("markdown", task, "clear_names", task=True, locked=True, points=1),
    ]
    return Assignment(assignment.name, source, assignment.declared)


def answer_cells(assignment: Assignment, student: str, number: int) -> dict[str, str]:
    """The sources that this student gives, by cell."""
    rng = random.Random(student)
    cells = {
        "problem-id": f'{ID_VARIABLE} = "{student}"',
        "mean_of": MEAN.format(MEANS[rng.random() > SHARE_RIGHT]),
        "median_of": MEDIAN.format(rng.choice(MEDIANS)),
    }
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
