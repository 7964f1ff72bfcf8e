"""A full course's chapters: their text, declarations and worked notebooks."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import roles
from grader.notebooks.document import read_notebook
from grader.notebooks.rubric import with_checklist
from grader.settings import Course

# They import NumPy, which reading the worked notebooks does without.
if TYPE_CHECKING:
    from grader.exercise import Exercise
    from grader.problem.declaration import Problem

Declared = TypeVar("Declared", "Exercise", "Problem")


def chapter_names(course: Course) -> list[str]:
    return [path.stem for path in chapter_texts(course.solutions_folder)]


def chapter_texts(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9][0-9]_*.md"))


@cache
def declared(course: Course, chapter: str) -> dict[str, "Exercise"]:
    from grader.exercise import Exercise

    return _declarations(course, chapter, Exercise, lambda exercise: exercise.reference)


@cache
def declared_problems(course: Course, chapter: str) -> dict[str, "Problem"]:
    from grader.problem.declaration import Problem

    return _declarations(course, chapter, Problem, lambda problem: problem.solve)


def _declarations(
    course: Course, chapter: str, kind: type[Declared], function: Callable[[Declared], object]
) -> dict[str, Declared]:
    folder = course.solutions_folder / chapter.split("_", 1)[1]
    found: dict[str, Declared] = {}
    package = f"{course.solutions_package}.{folder.name}."
    for module in pkgutil.iter_modules([str(folder)], package):
        for value in vars(importlib.import_module(module.name)).values():
            # A reference may import another chapter's exercise.
            is_own = isinstance(value, kind) and function(value).__module__.startswith(package)
            if is_own and found.setdefault(value.name, value) is not value:
                raise ValueError(
                    f"The {kind.__name__.lower()} {value.name} is declared twice in {folder.name}."
                )
    return found


class _OnDemand(Mapping[str, "Exercise"]):
    """A chapter's declarations import its libraries, and most commands need one chapter's or none."""

    def __init__(self, course: Course, chapter: str, order: list[str]) -> None:
        self._course, self._chapter, self._order = course, chapter, order

    @cached_property
    def _exercises(self) -> dict[str, "Exercise"]:
        found = declared(self._course, self._chapter)
        return {name: found[name] for name in self._order if name in found}

    def __getitem__(self, name: str) -> "Exercise":
        return self._exercises[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._exercises)

    def __len__(self) -> int:
        return len(self._exercises)


@cache
def assignment(course: Course, chapter: str) -> Assignment:
    """The chapter as last built."""
    source = read_notebook(course.solutions_folder / f"{chapter}.ipynb")
    exercises = _OnDemand(course, chapter, [cell.id for cell in source.cells])
    return Assignment(chapter, source, exercises, course=course)


def assignments(course: Course) -> list[Assignment]:
    """The chapters. One that is unbuilt or damaged is left out, so that releases can still be graded."""
    found = []
    for name in chapter_names(course):
        with suppress(FileNotFoundError, ValueError):
            found.append(assignment(course, name))
    return found


def worked_answer(course: Course, name: str) -> str:
    """An exercise's reference or a written question's model answer, as Markdown."""
    for chapter in assignments(course):
        if name in chapter.points:
            return f"```python\n{chapter.exercises[name].source()}\n```"
        if name in chapter.questions:
            return with_checklist(next(cell.source for cell in chapter.source.cells if cell.id == name))
        for cell in chapter.source.cells:
            if cell.id == name and roles(cell).get("solution"):
                return f"```python\n{cell.source}\n```"
    raise LookupError(f'There is no exercise or written question called "{name}".')
