"""The cells and files that one explorer depends on. It is recorded again only when one of these changes."""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from grader.answers.statements import ANY_NAME, statements
from grader.authoring.handout import own_files
from grader.authoring.sections import sections
from grader.checks import practice
from grader.files import Files
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import problem_name
from grader.notebooks.document import Node, new_cell
from grader.notebooks.problem_cells import draw_id


@dataclass(frozen=True)
class ExplorerInputs:
    # The set-up cell, and the references that it calls, directly or through others.
    definitions: list[Node]
    # What has to run of its section before the call that makes it.
    above: list[Node]
    files: Files


def explorer_inputs(
    chapter: Assignment, worked: list[Node], explorers: Sequence[Node], files: Files
) -> Iterator[ExplorerInputs]:
    """For each of the explorers' cells. `files` is the chapter's handout."""
    setup = [cell for cell in worked if cell.id == "setup"]
    references = [cell for cell in worked if cell.id in chapter.points]
    for explorer in explorers:
        *earlier, preparation = [
            _preparation(cell) if any(cell.id == other.id for other in explorers) else cell
            for cell in _section_so_far(worked, explorer)
            if cell.cell_type == "code" and cell not in setup + references
        ]
        above = [*_needed(earlier, _names([explorer])), preparation]
        reached = _reached_files(chapter, [*setup, *references, *above, explorer], files)
        cases = (reached[path] for path in reached if path.endswith(practice.SUFFIX))
        called = {name for content in cases for _, name in practice.parse_lines(content)}
        used = _used_references(references, called | _names([*above, explorer]))
        yield ExplorerInputs(setup + used, above, reached)


def explorer_name(cell: Node) -> str:
    """The name of the function that the cell ends by calling."""
    return split_off_call(cell)[1].partition("(")[0].rpartition(".")[2]


def split_off_call(cell: Node) -> tuple[str, str]:
    """The code before an explorer's cell's last statement, and that statement."""
    *preparation, last = map(ast.unparse, ast.parse(cell.source).body)
    return "\n".join(preparation), last


def _preparation(explorer: Node) -> Node:
    return new_cell("code", split_off_call(explorer)[0], f"before-{explorer.id}")


def _section_so_far(cells: list[Node], last: Node) -> list[Node]:
    so_far = cells[: [cell.id for cell in cells].index(last.id) + 1]
    begun = sections(Node(cells=so_far))
    return begun[-1].cells if begun else so_far


def _used_references(references: Sequence[Node], names: set[str]) -> list[Node]:
    """A reference may build on earlier ones only."""
    used: list[Node] = []
    for cell in reversed(references):
        if cell.id in names | _names(used):
            used.append(cell)
    return used


def _needed(cells: Sequence[Node], names: set[str]) -> list[Node]:
    """The cells that can affect what these names hold.

    To use a variable may be to change it, as with a random generator. So once a variable of these cells is
    needed, so is every cell that mentions it.
    """
    every = (statement for cell in cells for statement in statements(cell.source))
    variables = names & {
        name for statement in every if statement.kind != "import" for name in statement.binds
    }

    def matters(cell: Node) -> bool:
        return any(
            statement.names & variables or (statement.binds | statement.changes) & {*names, ANY_NAME}
            for statement in statements(cell.source)
        )

    needed = list(filter(matters, cells))
    return needed if _names(needed) <= names else _needed(cells, names | _names(needed))


def _names(cells: Collection[Node]) -> set[str]:
    return {name for cell in cells for statement in statements(cell.source) for name in statement.names}


def _reached_files(chapter: Assignment, cells: list[Node], files: Files) -> Files:
    """The code and the cases that a handout of just these cells would hold, with all the chapter's data."""
    assert chapter.course
    drawn = {cell.id for cell in cells}
    # A problem's cases go with its check.
    checks = [cell for cell in chapter.source.cells if draw_id(problem_name(cell)) in drawn]
    plain = [new_cell("code", cell.source, cell.id) for cell in cells]
    excerpt = replace(chapter, source=Node(chapter.source, cells=plain + checks))
    data = {path: content for path, content in files.items() if path.startswith("data/")}
    return own_files(chapter.course, [excerpt]) | data
