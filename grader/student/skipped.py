"""Tells when a name is missing from the kernel because a cell above was not run. No cell is run from here."""

import re
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.answers.reading import Cell, Unreadable, load_notebook
from grader.answers.statements import statements
from grader.checks.verdict import Verdict
from grader.student import session
from grader.student.work_folder import version

UNDEFINED = re.compile(r"^name '(\w+)' is not defined")


class RunningCell(NamedTuple):
    """A cell, as the kernel is told of it."""

    id: str
    source: str


_running = RunningCell("", "")
_handed_out: Path | None = None


def note_running(cell: RunningCell, handed_out: Path | None) -> None:
    """`handed_out` is the course's notebook that has this cell, if one has."""
    global _running, _handed_out
    _running, _handed_out = cell, handed_out or _handed_out


def undefined(error: BaseException | None) -> list[str]:
    return [error.name] if isinstance(error, NameError) and error.name else []


def lacking(names: Iterable[str]) -> list[str]:
    """Those of the names that the kernel lacks, though a cell above the running one defines them.

    That is read from the notebook as it was last saved or, if there is no such file, as it was handed out.
    An exercise's stub counts, since the student may have written over it and not saved.
    """
    path = session.notebook_path() or _handed_out
    return [name for name in names if _kinds_above(path, name)]


def lacking_in(verdict: Verdict | None) -> list[str]:
    """The skipped definition that a function failed on. Such a verdict says nothing about the function."""
    return lacking(UNDEFINED.findall(verdict.outcome.detail)) if verdict and verdict.outcome else []


def unrun_answer(name: str) -> list[str]:
    """The name, if the kernel lacks it though the saved notebook has the student's answer above."""
    return [name] if _kinds_above(session.notebook_path(), name) - {"stub"} else []


def advice(names: Iterable[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in dict.fromkeys(names))
    command = "Run → Run All Above Selected Cell"
    if session.is_vs_code():
        command = "Execute Above Cells"
    elif "google.colab" in sys.modules:
        command = "Runtime → Run before"
    return (
        f"The kernel does not have {listed}, which the notebook defines further up. A kernel starts empty. "
        f"To run the cells above, select this one and choose {command}. Then run this cell again."
    )


def _kinds_above(path: Path | None, name: str) -> set[str]:
    """The kinds of statement that define a name above the running cell. It is empty if the kernel has it."""
    if path is None or name in session.student_namespace():
        return set()
    return _defined_above(path, version(path), _running).get(name, set())


@lru_cache(maxsize=4)
def _defined_above(path: Path, version: tuple[int, int], running: RunningCell) -> dict[str, set[str]]:
    """If the file does not have the running cell, all of its cells count."""
    cells = _code_cells(path, version)
    by_id = (index for index, cell in enumerate(cells) if running.id and cell.id == running.id)
    by_text = (index for index, cell in enumerate(cells) if cell.source.strip() == running.source.strip())
    kinds: dict[str, set[str]] = {}
    for cell in cells[: next(by_id, next(by_text, len(cells)))]:
        for statement in statements(cell.source):
            for name in statement.binds:
                kinds.setdefault(name, set()).add(statement.kind)
    return kinds


@lru_cache(maxsize=1)
def _code_cells(path: Path, version: tuple[int, int]) -> list[Cell]:
    """Without their outputs, which would stay in memory."""
    try:
        cells = load_notebook(path).cells
    except Unreadable:
        return []
    return [Cell("code", cell.source, cell.id) for cell in cells if cell.kind == "code"]
