"""Tells which assignment a notebook is, by what it holds."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from grader.answers.reading import Cell, Notebook, Unreadable, from_json, parse_notebook, read_bytes
from grader.answers.work import Work
from grader.answers.written import has_text
from grader.checks.deadline import TooSlow, deadline
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import grade_id
from grader.notebooks.naming import split_name

MIN_TELLING_TEXT = 80
MIN_SURE_LIKENESS = 0.5
NEARLY = 0.8
SECONDS_TO_READ = 60


@dataclass(frozen=True)
class Outline:
    """What an assignment's notebook can be recognised by."""

    name: str
    exercises: frozenset[str]
    questions: frozenset[str]
    # Checksums of its longer text cells.
    prose: frozenset[int]
    # Checksums of all the cells as handed out. Only for an ordinary nbgrader notebook, whose ids tell less.
    blank_cells: frozenset[int] = frozenset()

    @classmethod
    def of(cls, assignment: Assignment) -> Self:
        if assignment.is_ordinary:
            blank = from_json(assignment.student_notebook()).cells
            names = frozenset(filter(None, map(grade_id, assignment.source.cells)))
            return cls(assignment.name, frozenset(), names, _prose(blank), _checksums(blank))
        prose = _prose(
            cell for cell in from_json(assignment.source).cells if cell.id not in assignment.questions
        )
        return cls(assignment.name, frozenset(assignment.points), frozenset(assignment.questions), prose)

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
    # The ordinary notebooks that it fits, or nearly fits, as well.
    also_fits: Sequence[str] = ()


@dataclass(frozen=True)
class Inspected:
    """What one file turned out to be."""

    path: Path
    digest: str
    recognition: Recognition | None = None
    problem: str = ""


def inspect_file(path: Path, outlines: Sequence[Outline]) -> Inspected:
    digest = ""
    try:
        content = read_bytes(path)
        digest = hashlib.sha256(content).hexdigest()
        with deadline(SECONDS_TO_READ):
            return Inspected(path, digest, recognise(parse_notebook(content), path.stem, outlines))
    except Unreadable as error:
        return Inspected(path, digest, problem=f"{path.name} {error}")
    except (Exception, TooSlow) as error:  # one file must not stop the class
        return Inspected(path, digest, problem=f"{path.name} could not be read ({type(error).__name__}).")


def recognise(notebook: Notebook, file_stem: str, outlines: Sequence[Outline]) -> Recognition:
    work = Work(notebook, {name for outline in outlines for name in outline.exercises})
    named = {cell.id for cell in notebook.cells} | set(filter(work.has_function, work.exercises))
    parts = named & {name for outline in outlines for name in outline.parts}
    prose = _prose(notebook.cells) & {text for outline in outlines for text in outline.prose}
    cells = _checksums(notebook.cells)
    known = cells & {text for outline in outlines for text in outline.blank_cells}
    likeness = {
        outline: _overlap(parts, outline.parts)
        + _overlap(prose, outline.prose)
        + _overlap(known, outline.blank_cells)
        for outline in outlines
    }
    best, doubt = _likeliest(likeness, notebook, file_stem)
    if best.blank_cells:
        answered = len(cells - best.blank_cells)
    else:
        written = best.questions & {cell.id for cell in notebook.cells if has_text(cell)}
        answered = len(written) + sum(map(work.is_written, best.exercises))
    also_fits = [
        outline.name
        for outline in outlines
        if outline.blank_cells and likeness[outline] >= NEARLY * likeness[best]
    ]
    text = hashlib.sha256("\0".join(cell.source for cell in notebook.cells).encode()).hexdigest()
    return Recognition(best.name, answered, text, doubt, also_fits)


def _likeliest(likeness: dict[Outline, float], notebook: Notebook, file_stem: str) -> tuple[Outline, str]:
    """The assignment that the notebook is graded as, and why a person should confirm it, if one should."""
    ranks = {
        outline: (value, split_name(outline.name)[1] == file_stem) for outline, value in likeness.items()
    }
    best = max(ranks, key=ranks.__getitem__)
    tied = next((outline for outline in ranks if outline != best and ranks[outline] == ranks[best]), None)
    claimed = next((outline for outline in likeness if outline.name == notebook.assignment), None)
    # The content cannot tell a chapter from the weeks that were cut from it, so there the metadata decides.
    if claimed and (claimed.parts & best.parts or not likeness[best]):
        return claimed, ""
    if ranks[best][1] and not (notebook.chapter or tied):
        return best, ""
    if not likeness[best]:
        raise Unreadable("is not a notebook of this course: it holds none of the exercises.")
    if notebook.chapter and not claimed:
        claim = notebook.assignment[:80]
        return best, f"It says that it is {claim}, unknown here; it is graded as {best.name}."
    if tied:
        return best, f"It fits {tied.name} as well as {best.name}, which it is graded as."
    if likeness[best] < MIN_SURE_LIKENESS:
        return best, f"It holds little of {best.name}, which it is graded as. Is it the right file?"
    return best, ""


def _prose(cells: Iterable[Cell]) -> frozenset[int]:
    texts = (cell.source.strip() for cell in cells if cell.kind == "markdown")
    return frozenset(zlib.crc32(text.encode()) for text in texts if len(text) >= MIN_TELLING_TEXT)


def _checksums(cells: Iterable[Cell]) -> frozenset[int]:
    return frozenset(zlib.crc32(cell.source.strip().encode()) for cell in cells if cell.source.strip())


def _overlap(found: Set[object], expected: Set[object]) -> float:
    return len(found & expected) / (len(found | expected) or 1)
