"""What grading a notebook's plain cells takes, as data that can go to another process."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from grader.answers.reading import SKIP_TAG
from grader.answers.statements import statements
from grader.notebooks.assignment import Assignment, Part
from grader.notebooks.cells import grade_id, roles
from grader.notebooks.redaction import inside, redacted

Role = Literal["solution", "test", "locked", "given"]
# The libraries that the fork server may load. Others, such as PyTorch, start threads that a fork would lose.
SAFE_TO_FORK = {
    *("PIL", "matplotlib", "networkx", "nltk", "numpy", "pandas", "scipy"),
    *("seaborn", "skimage", "sklearn", "statsmodels", "sympy"),
}


@dataclass(frozen=True, eq=False)
class SourceCell:
    """A cell of the instructor's notebook."""

    # Its nbgrader id, which is empty if its role is "given".
    name: str
    jupyter_id: str
    role: Role
    kind: str
    # As the instructor wrote it, and as students got it.
    worked: str
    blank: str
    # The lines of `worked` that hold hidden tests, counted from 1.
    hidden_lines: frozenset[int]
    is_skipped: bool


@dataclass(frozen=True, eq=False)
class PlainKey:
    cells: list[SourceCell]
    parts: dict[str, Part]
    files: dict[str, bytes]
    cell_seconds: float
    # False for a chapter, of which only the plain tests are graded from this key.
    is_ordinary: bool
    # Why the notebook cannot be graded at all, if it cannot.
    obstacle: str
    # The files in the instructor's data folders, with their sizes and times. They may be too large to hash.
    data_files: list[tuple[str, int, int]]

    @classmethod
    def of(cls, assignment: Assignment) -> Self | None:
        """None for a chapter without plain tests."""
        if not assignment.is_ordinary and not assignment.tests:
            return None
        return cls(
            list(_source_cells(assignment)),
            assignment.parts,
            {name: path.read_bytes() for name, path in assignment.files.items()},
            assignment.conventions.cell_seconds,
            assignment.is_ordinary,
            assignment.obstacle,
            _data_files(assignment),
        )

    @cached_property
    def libraries(self) -> list[str]:
        """What the source imports, to be loaded once for the whole class."""
        code = (part for cell in self.cells if cell.kind == "code" for part in statements(cell.worked))
        modules = dict.fromkeys(module for part in code for module in part.imports)
        return [name for name in modules if name.partition(".")[0] in SAFE_TO_FORK]

    @cached_property
    def digest(self) -> str:
        files = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        described = [
            [cell.worked for cell in self.cells],
            files,
            self.cell_seconds,
            self.obstacle,
            self.data_files,
        ]
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()


def _source_cells(assignment: Assignment) -> Iterator[SourceCell]:
    conventions = assignment.conventions
    checks = {part.grade_id for part in assignment.parts.values() if part.kind == "exercise"}
    blanks = redacted(assignment.source, conventions).cells
    for cell, blank in zip(assignment.source.cells, blanks, strict=True):
        name = grade_id(cell)
        role: Role = "locked" if name and name not in checks else "given"
        role = "solution" if roles(cell).get("solution") else "test" if name in assignment.tests else role
        flags = inside(cell.source, conventions.hidden_tests) if role in ("test", "locked") else []
        hidden = frozenset(number for number, is_hidden in enumerate(flags, 1) if is_hidden)
        is_skipped = role != "test" and SKIP_TAG in cell.metadata.get("tags", ())
        yield SourceCell(
            name, cell.get("id", ""), role, cell.cell_type, cell.source, blank.source, hidden, is_skipped
        )


def _data_files(assignment: Assignment) -> list[tuple[str, int, int]]:
    paths = {path for folder in set(assignment.data_folders.values()) for path in folder.rglob("*")}
    stored = {str(path): path.stat() for path in paths if path.is_file()}
    return sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stored.items())
