"""Runs a worked notebook with no more of the course than students get with it."""

from grader.authoring import remembering
from grader.authoring.handout import own_files
from grader.checks.practice import SUFFIX
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import roles
from grader.notebooks.document import Node
from grader.notebooks.problem_cells import DATA
from grader.settings import Course


def refuse_raising(course: Course, assignment: Assignment) -> None:
    """Once it has passed, a notebook runs again only if its code or its handout's files change."""
    # The build's proofs run the checks and the tests.
    cells = [
        cell
        for cell in assignment.source.cells
        if roles(cell).get("solution") or not roles(cell).get("grade")
    ]
    files = own_files(course, [assignment])
    deciding = {path: content for path, content in files.items() if not path.endswith(SUFFIX)}
    # A release's problems have fresh data, in a cell of their own.
    code = [
        [cell.source, cell.metadata.get("tags")]
        for cell in cells
        if cell.cell_type == "code" and cell.id != DATA
    ]
    if remembering.has_passed(check := f"run {code}", deciding):
        return
    from grader.authoring.running import executed  # slow to import

    executed(assignment.name, Node(assignment.source, cells=cells), files)
    remembering.remember_pass(check, deciding)
