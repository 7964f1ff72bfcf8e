"""Advice for a cell that lacks what the saved notebook defines above it. None of that is run from here."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.answers.reading import Cell, Unreadable, load_notebook
from grader.student import session
from grader.student.work_folder import version


class Place(NamedTuple):
    """A cell, as the kernel is told of it."""

    id: str
    source: str


_latest = Place("", "")


def note_running(cell: Place) -> None:
    global _latest
    _latest = cell


def undefined(error: BaseException | None) -> list[str]:
    return [error.name] if isinstance(error, NameError) and error.name else []


def lacking(names: Iterable[str]) -> list[str]:
    """Those that the kernel does not have, though the saved notebook defines them above the latest cell."""
    absent = [name for name in names if name not in session.student_namespace()]
    if not absent or not (path := session.notebook_path()):
        return []
    defined = _defined_above(path, version(path), _latest)
    return [name for name in absent if name in defined]


def advice(names: Iterable[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in dict.fromkeys(names))
    command = "Execute Above Cells" if session.is_vs_code() else "Run → Run All Above Selected Cell"
    return (
        f"The kernel does not have {listed}, which your saved notebook defines. A kernel starts empty. "
        f"To run the cells above, select this one and choose {command}. Then run this cell again."
    )


@lru_cache(maxsize=4)
def _defined_above(path: Path, version: tuple[int, int], running: Place) -> set[str]:
    """For a cell that has not been saved yet, all that the notebook defines. A stub defines nothing."""
    from grader.answers.statements import statements  # slow to import

    cells = _code_cells(path, version)
    by_id = (index for index, cell in enumerate(cells) if running.id and cell.id == running.id)
    by_text = (index for index, cell in enumerate(cells) if cell.source.strip() == running.source.strip())
    above = cells[: next(by_id, next(by_text, len(cells)))]
    found = (statement for cell in above for statement in statements(cell.source))
    return {name for statement in found if statement.kind != "stub" for name in statement.binds}


@lru_cache(maxsize=1)
def _code_cells(path: Path, version: tuple[int, int]) -> list[Cell]:
    try:
        return [
            Cell("code", cell.source, cell.id) for cell in load_notebook(path).cells if cell.kind == "code"
        ]
    except Unreadable:
        return []
