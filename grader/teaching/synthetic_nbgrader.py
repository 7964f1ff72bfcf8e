"""For the demo: a small assignment written for stock nbgrader, with the kinds of part that chapters lack."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

from grader.authoring.text import KERNEL
from grader.files import write_whole
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import for_nbgrader, plain_test_cell, solution_cell
from grader.notebooks.document import Node, new_cell

NAME = "warm_up"
# By function, the bodies that students give it. The first is right.
BODIES = {
    "mean_of": ("return sum(numbers) / len(numbers)", "return sum(numbers) // len(numbers)"),
    "median_of": (
        "ordered, at = sorted(numbers), len(numbers) // 2\n    return (ordered[at] + ordered[~at]) / 2",
        "return sorted(numbers)[len(numbers) // 2]",
        "return numbers[len(numbers) // 2]",
    ),
}


def write_source(folder: Path) -> Assignment:
    """It has a plain test cell, code that a person marks, and a task. `folder` is source/."""
    mean, median = (
        _function(name, f"### BEGIN SOLUTION\n    {bodies[0]}\n    ### END SOLUTION")
        for name, bodies in BODIES.items()
    )
    task = "**Task.** Give your variables names that say what they hold."
    cells = [
        new_cell("markdown", "# Warm-up\n\nWrite `mean_of`, for a list of numbers.", "ask-mean"),
        solution_cell("mean_of", mean),
        plain_test_cell("test_mean", "assert mean_of([1, 2]) == 1.5", 1),
        new_cell("markdown", "Write `median_of`. A person will read it.", "ask-median"),
        for_nbgrader("code", median, "median_of", grade=True, solution=True, points=2),
        for_nbgrader("markdown", task, "clear_names", task=True, locked=True, points=1),
    ]
    source = Node(cells=cells, metadata=Node(kernelspec=KERNEL), nbformat=4, nbformat_minor=5)
    write_whole(folder / NAME / f"{NAME}.ipynb", json.dumps(source, indent=1).encode())
    return Assignment(f"{NAME}/{NAME}", source, {})


def write_submissions(assignment: Assignment, folder: Path, students: Iterable[str]) -> None:
    for student in students:
        notebook, rng = assignment.student_notebook(), random.Random(student)
        for cell in notebook.cells:
            if bodies := BODIES.get(cell.id):
                cell.source = _function(cell.id, rng.choice([bodies[0], *bodies]))
        write_whole(folder / student / f"{NAME}.ipynb", json.dumps(notebook, indent=1).encode())


def _function(name: str, body: str) -> str:
    return f"def {name}(numbers):\n    {body}"
