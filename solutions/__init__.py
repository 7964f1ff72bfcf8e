"""What authors edit and students are not handed.

A chapter is `NN_name.md` and the exercises declared in the modules of the package `name`.
"""

import importlib
import pkgutil
from functools import cache
from pathlib import Path

import nbformat

from course.session import student_namespace
from course.suites import chapters
from grader.checks.calling import caller, with_replaced
from grader.exercise import Exercise
from grader.marking import mark
from grader.notebooks.assignment import Assignment

FOLDER = Path(__file__).parent


def chapter_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("[0-9][0-9]_*.md"))


@cache
def declared(chapter: str) -> dict[str, Exercise]:
    folder = FOLDER / chapter.split("_", 1)[1]
    found: dict[str, Exercise] = {}
    for module in pkgutil.iter_modules([str(folder)], f"{__name__}.{folder.name}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, Exercise) and found.setdefault(value.name, value) is not value:
                raise ValueError(f"The exercise {value.name} is declared twice in {folder.name}.")
    return found


@cache
def assignment(chapter: str) -> Assignment:
    """The chapter as last built."""
    source = nbformat.read(FOLDER / f"{chapter}.ipynb", as_version=4)
    exercises = declared(chapter)
    return Assignment(
        chapter, source, {cell.id: exercises[cell.id] for cell in source.cells if cell.id in exercises}
    )


def assignments() -> list[Assignment]:
    return [assignment(chapter) for chapter in chapter_names() if (FOLDER / f"{chapter}.ipynb").exists()]


def chapter_of(exercise_name: str) -> Assignment:
    return assignment(chapters()[exercise_name])


def worked_answer(name: str) -> str:
    """An exercise's reference or a written question's model answer, as Markdown."""
    for chapter in assignments():
        if name in chapter.exercises:
            return f"```python\n{chapter.exercises[name].source()}\n```"
        if name in chapter.questions:
            return next(cell.source for cell in chapter.source.cells if cell.id == name)
    raise LookupError(f'There is no exercise or written question called "{name}".')


def score(name: str, points: float) -> float:
    """The hidden test that stock nbgrader runs in the student's kernel."""
    chapter = chapter_of(name)
    exercise, namespace = chapter.declared[name], student_namespace()
    references = {each: earlier.reference for each, earlier in chapter.earlier(name).items()}
    call = caller(exercise.spec, namespace)
    corrected = with_replaced(call, namespace, references)
    return float(mark(exercise.hidden, exercise.practice, points, call, corrected).score)
