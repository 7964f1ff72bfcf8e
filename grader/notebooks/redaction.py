"""The students' copy of a source notebook.

nbgrader's own preprocessors take seconds to import, so a test holds this to their result.
"""

import copy
import hashlib
from dataclasses import dataclass

from grader.notebooks.cells import grade_id, roles
from grader.notebooks.document import Node

Delimiters = tuple[str, str]


@dataclass(frozen=True)
class Conventions:
    """What nbgrader_config.py can change, with nbgrader's defaults."""

    solution: Delimiters = ("BEGIN SOLUTION", "END SOLUTION")
    hidden_tests: Delimiters = ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
    mark_scheme: Delimiters = ("BEGIN MARK SCHEME", "END MARK SCHEME")
    code_stub: str = "# YOUR CODE HERE\nraise NotImplementedError()"
    text_stub: str = "YOUR ANSWER HERE"
    cell_seconds: float = 30.0


def redacted(source: Node, conventions: Conventions, keep_hidden: bool = False) -> Node:
    """With `keep_hidden`, only the solutions go: that is the form which nbgrader's gradebook stores."""
    notebook = copy.deepcopy(source)
    notebook.metadata.pop("celltoolbar", None)
    for cell in notebook.cells:
        stub = conventions.code_stub if cell.cell_type == "code" else conventions.text_stub
        if conventions.solution[0] in cell.source or not roles(cell).get("solution"):
            cell.source = _without(cell.source, conventions.solution, stub)
        else:
            cell.source = stub
        for delimiters in () if keep_hidden else (conventions.hidden_tests, conventions.mark_scheme):
            cell.source = _without(cell.source, delimiters)
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        if grade_id(cell):
            _lock(cell)
    return notebook


def inside(source: str, delimiters: Delimiters) -> list[bool]:
    """For each line, whether it belongs to a region. One that is never closed runs to the end."""
    flags, is_open = [], False
    for line in source.split("\n"):
        begins, ends = (delimiter in line for delimiter in delimiters)
        flags.append(is_open or begins or ends)
        is_open = begins or (is_open and not ends)
    return flags


def _without(source: str, delimiters: Delimiters, stub: str = "") -> str:
    kept = []
    for line, is_inside in zip(source.split("\n"), inside(source, delimiters), strict=True):
        if delimiters[0] in line and stub:
            kept += [line.removesuffix(line.lstrip()) + stub_line for stub_line in stub.split("\n")]
        elif not is_inside:
            kept.append(line)
    return "\n".join(kept)


def _lock(cell: Node) -> None:
    role = cell.metadata.nbgrader
    is_graded, is_solution = role.get("grade", False), role.get("solution", False)
    is_locked = not is_solution and (is_graded or role.get("locked", False))
    if is_solution or is_locked:
        cell.metadata.update({"deletable": False} | ({"editable": False} if is_locked else {}))
        fields = [cell.source, cell.cell_type, is_graded, is_solution, is_locked, role.grade_id]
        text = "".join(map(str, fields + ([float(role.get("points") or 0)] if is_graded else [])))
        role.update(checksum=hashlib.md5(text.encode(), usedforsecurity=False).hexdigest())
        role.update(cell_type=cell.cell_type)
