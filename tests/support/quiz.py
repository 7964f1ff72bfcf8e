"""A small assignment for the grader's tests, and ways to make a student's copy of it."""

import copy
import json
from dataclasses import replace
from functools import cache

import numpy as np
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course import COURSE
from grader.authoring.text import KERNEL
from grader.exercise import exercise
from grader.files import MEGABYTE
from grader.grading.run import grade_class
from grader.notebooks import cells
from grader.notebooks.assignment import Assignment
from grader.records.folder import CourseFolder
from grader.sandbox.settings import Setup
from grader.settings import Limits

SETUP = replace(
    Setup.of(COURSE), limits=Limits(call_seconds=0.5, exercise_seconds=4, memory_bytes=400 * MEGABYTE)
)
EXAMPLE = (np.array([1.0, 2.0, 5.0]),)
CASES = {
    "positive": lambda rng: (rng.uniform(1, 9, 5),),
    "mixed signs": lambda rng: (np.append(rng.uniform(1, 9, 5), -rng.uniform(1, 9)),),
}


@exercise(points=2, example=EXAMPLE, cases=CASES, forbid=("numpy.linalg.norm",))
def length(x):
    """Return the sum of the magnitudes."""
    secret_of_the_reference = np.abs(x)
    return secret_of_the_reference.sum()


@length.mistake("Take the magnitudes first.")
def keeps_signs(x):
    return x.sum()


@exercise(points=4, example=EXAMPLE, cases=CASES)
def shares(x):
    """Return x divided by its length."""
    return x / length(x)


@exercise(points=1, example=EXAMPLE, cases=CASES, forbid=("numpy.square",))
def squares(x):
    """Return each entry squared."""
    return x * x


DECLARED = {declared.name: declared for declared in (length, shares, squares)}
RIGHT = {
    "length": "def length(x):\n    return np.sum(np.abs(x))",
    "shares": "def shares(x):\n    return x / length(x)",
    "squares": "def squares(x):\n    return x**2",
}
FULL = {"length": 2, "shares": 4, "squares": 1}
SETUP_CELL = "import numpy as np\nfrom course.notebook import check, hint, show, yours"


@cache
def quiz(names=tuple(DECLARED), name="quiz", chapter=None):
    built = [new_markdown_cell("# A quiz", id="course-title"), cells.setup_cell(SETUP_CELL)]
    for exercise_name in names:
        built += [
            cells.answer_cell(DECLARED[exercise_name]),
            cells.check_cell(DECLARED[exercise_name], DECLARED[exercise_name].points),
        ]
    built += [
        new_code_cell("photo = np.ones(3)\nshow('A figure.')", id="course-figure"),
        new_markdown_cell("**Question** (`why`, 3 points). Why?", id="course-question"),
        cells.written_answer_cell("why", "The model answer.", 3),
        new_markdown_cell("That is all.", id="course-end"),
    ]
    origin = {"assignment": name} | ({"chapter": chapter} if chapter else {})
    return Assignment(
        name, new_notebook(cells=built, metadata={"kernelspec": KERNEL, "course": origin}), DECLARED
    )


@cache
def _blank(assignment):
    return json.loads(json.dumps(assignment.student_notebook()))


class Copy:
    """A student's notebook, right unless told otherwise. Each method edits it and returns it."""

    def __init__(self, assignment=None, **sources):
        self.json = copy.deepcopy(_blank(assignment or quiz()))
        self.cells = self.json["cells"]
        sources = RIGHT | {"why": "Because it is so."} | sources
        for cell in self.cells:
            cell["source"] = sources.get(cell["id"]) or cell["source"]

    def cell(self, name):
        return next(cell for cell in self.cells if cell.get("id") == name)

    def add(self, source, before=None, kind="code", **fields):
        cell = {"cell_type": kind, "id": f"added-{len(self.cells)}", "metadata": {}, "source": source}
        self.cells.insert(self.cells.index(self.cell(before)) if before else len(self.cells), cell | fields)
        return self

    def change(self, name, **fields):
        self.cell(name).update(fields)
        return self

    def duplicate(self, name, **fields):
        self.cells.insert(self.cells.index(self.cell(name)) + 1, self.cell(name) | fields)
        return self

    def delete(self, *names):
        self.cells[:] = [cell for cell in self.cells if cell["id"] not in names]
        return self

    def strip(self):
        self.json["metadata"] = {}
        for cell in self.cells:
            cell["metadata"] = {}
            cell.pop("id", None)
        return self

    def __bytes__(self):
        return json.dumps(self.json).encode()


def blank():
    return Copy(length=None, shares=None, squares=None, why=None)


def hand_in(folder, uploads):
    """Each student's upload is a notebook, or files by name."""
    for student, upload in uploads.items():
        for name, content in (upload if isinstance(upload, dict) else {"quiz.ipynb": upload}).items():
            path = folder / student / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(bytes(content))
    return folder


def grade(path, out, assignment=None, setup=SETUP, **options):
    return grade_class(path, CourseFolder(out), [assignment or quiz()], setup, **options)


def marks(result):
    return {name: part.score for name, part in result.exercises.items() if part.status != "written"}


def length_after(*lines):
    """A right answer that first runs these lines."""
    return "def length(x):\n" + "".join(f"    {line}\n" for line in lines) + "    return np.abs(x).sum()"


def squares_after(*lines):
    return "def squares(x):\n" + "".join(f"    {line}\n" for line in lines) + "    return x * x"
