"""A problem's cells: for practice in a chapter, and for points in a released assignment."""

import pkgutil
import re
from collections.abc import Iterable

from grader.notebooks.cells import check_id, for_nbgrader, problem_name, problem_path
from grader.notebooks.document import Node, new_cell
from grader.problem.declaration import Problem
from grader.problem.edition import Edition, pack, unpack
from grader.problem.judging import ID_VARIABLE
from grader.wording import points_in_words

# The cell that carries what the variants are drawn from.
DATA = "problem-data"
PACKED = re.compile(r'edition="([\w+/=]+)"')
ID_REQUEST = (
    "**Your own data.** The problems of this assignment have different data for each student. Type your "
    "student id between the quotes, and run the next two cells, now and after each restart. A group uses "
    "one member's id. A mistyped id costs nothing, so once you have begun, **leave it as it is**: another "
    "id gives other data. Work in cells of your own, and fill each problem's values into its answer cell."
)


def draw_id(name: str) -> str:
    return f"{name}-draw"


def declaration(check: Node) -> Problem:
    return pkgutil.resolve_name(problem_path(check))


def practice_cells(problem: Problem) -> list[Node]:
    """None of these cells has a role in nbgrader, which would replace the answer's form by a stub."""
    name = problem.name
    draw = f'{problem.holder} = draw("{name}", 1)  # another number draws other data'
    entries = "".join(f'    "{key}": None,  # {field.about}\n' for key, field in problem.fields.items())
    check = new_cell("code", f'check("{name}")', check_id(name))
    check.metadata.course = Node(problem=problem.hooks["problem"])
    return [new_cell("code", draw, draw_id(name)), new_cell("code", f"{name} = {{\n{entries}}}", name), check]


def graded_draw_cell(edition: Edition) -> Node:
    source = f'{edition.holder} = draw("{edition.name}", {ID_VARIABLE}, RELEASE)'
    return new_cell("code", source, draw_id(edition.name))


def graded_check_cell(edition: Edition, points: float) -> Node:
    """The hidden test is the one place that holds the key."""
    name, path = edition.name, edition.hooks["problem"]
    source = (
        f'check("{name}")  # {points_in_words(points)}; this checks only the form of your answer\n'
        "### BEGIN HIDDEN TESTS\nfrom grader.student.hidden_test import problem_score\n"
        f'problem_score("{name}", points={points:g}, edition="{pack([edition])}")\n### END HIDDEN TESTS'
    )
    cell = for_nbgrader("code", source, check_id(name), grade=True, locked=True, points=points)
    cell.metadata.course = Node(problem=path)
    return cell


def opening_cells(editions: Iterable[Edition]) -> list[Node]:
    """The cells that ask for the student's id, and carry what the variants are drawn from."""
    packed = pack(edition.public() for edition in editions)
    source = f'# @title The data of the problems. Run this cell, and leave it as it is.\nRELEASE = "{packed}"'
    data = for_nbgrader("code", source, DATA, locked=True)
    data.metadata.update(jupyter=Node(source_hidden=True), cellView="form")  # for JupyterLab and for Colab
    return [
        new_cell("markdown", ID_REQUEST, "problem-id-request"),
        new_cell("code", f'{ID_VARIABLE} = ""', "problem-id"),
        data,
    ]


def packed_editions(source: Node) -> dict[str, str]:
    """Each problem's edition with its key, from the hidden tests. A student's notebook has none."""
    found = ((problem_name(cell), PACKED.search(cell.source)) for cell in source.cells if problem_name(cell))
    return {name: packed[1] for name, packed in found if packed}


def editions(source: Node) -> dict[str, Edition]:
    return {name: unpack(packed)[name] for name, packed in packed_editions(source).items()}
