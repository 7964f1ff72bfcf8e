"""Tells which assignment a notebook is, by what it holds."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from grader.answers.reading import Notebook, Unreadable
from grader.answers.work import Work
from grader.answers.written import PLACEHOLDER
from grader.notebooks.assignment import Assignment


@dataclass(frozen=True)
class Outline:
    name: str
    exercises: frozenset[str]
    questions: frozenset[str]

    @classmethod
    def of(cls, assignment: Assignment) -> Self:
        return cls(assignment.name, frozenset(assignment.points), frozenset(assignment.questions))

    @property
    def parts(self) -> frozenset[str]:
        return self.exercises | self.questions


@dataclass(frozen=True)
class Recognition:
    assignment: str
    # How many of its exercises and questions have an answer.
    answered: int
    # The same for two files whose cells have the same text.
    text_digest: str
    # Why a person should confirm it.
    doubt: str = ""


def recognise(notebook: Notebook, file_stem: str, outlines: Sequence[Outline]) -> Recognition:
    work = Work(notebook, {name for outline in outlines for name in outline.exercises})
    ids = {cell.id for cell in notebook.cells}
    present = {name for name, answer in work.answers.items() if answer.line and work.binders[name]}
    present = {name for name in present if any(line.statement.kind != "other" for line in work.binders[name])}
    present |= ids & {name for outline in outlines for name in outline.parts}

    def likeness(outline: Outline) -> float:
        return len(present & outline.parts) / (len(present | outline.parts) or 1)

    by_name = {outline.name: outline for outline in outlines}
    best = max(outlines, key=lambda outline: (likeness(outline), outline.name == file_stem))
    claimed = by_name.get(notebook.assignment)
    doubt = ""
    # Content tells the chapter. Between a chapter and the weeks cut from it, a deleted cell could mislead.
    if claimed and (claimed.parts & best.parts or not likeness(best)):
        best = claimed
    elif not likeness(best):
        if file_stem not in by_name:
            raise Unreadable("is not a notebook of this course: it holds none of the exercises.")
        best = by_name[file_stem]
    elif notebook.chapter and not claimed:
        doubt = f"It says that it is {notebook.assignment[:80]}, unknown here; it is graded as {best.name}."
    elif best.name != file_stem and (
        twins := [each for each in outlines if likeness(each) == likeness(best)][1:]
    ):
        doubt = f"It fits {twins[0].name} as well as {best.name}, which it is graded as."

    written = {cell.id for cell in notebook.cells if cell.source.strip() not in ("", PLACEHOLDER)}
    answered = sum(work.answers[name].is_written for name in best.exercises) + len(written & best.questions)
    text = hashlib.sha256("\0".join(cell.source for cell in notebook.cells).encode()).hexdigest()
    return Recognition(best.name, answered, text, doubt)
