"""What the course's own notebooks hold, as they were before a student touched them."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from grader.notebooks.cells import grade_id, roles
from grader.notebooks.document import Node, read_notebook
from grader.settings import Course
from grader.student import session
from grader.student.work_folder import blanks

# The ids of cells with figures, explorers and worked cases, and of those that draw a problem's data.
EXAMPLE = re.compile(r"course-.*|.*-draw")


class CodeCell(NamedTuple):
    id: str
    notebook: Path


@cache
def _cells(course: Course) -> list[tuple[Path, Node]]:
    paths = blanks(course, session.FOLDER).values()
    return [(path, cell) for path in paths for cell in read_notebook(path).cells]


@cache
def code(course: Course) -> dict[str, CodeCell]:
    """Each code cell, by its source."""
    cells = ((path, cell) for path, cell in _cells(course) if cell.cell_type == "code")
    return {cell.source.strip(): CodeCell(cell.get("id", ""), path) for path, cell in cells}


def is_example(course: Course, source: str) -> bool:
    cell = code(course).get(source.strip())
    return bool(cell and EXAMPLE.fullmatch(cell.id))


def questions(course: Course) -> list[str]:
    texts = (cell for _, cell in _cells(course) if cell.cell_type == "markdown")
    return [grade_id(cell) for cell in texts if roles(cell).get("solution")]
