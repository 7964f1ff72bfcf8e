"""The first cell of a handed-out notebook, which finds the course where none is installed, or another."""

import base64
import json
from pathlib import Path
from string import Template

from grader.files import Files, zipped
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import FIND_COURSE
from grader.notebooks.document import Node, new_cell
from grader.settings import Course
from grader.student.work_folder import HANDOUTS

TEMPLATE = Path(__file__).parent / "templates" / "find_course.txt"


def finding_notebook(course: Course, assignment: Assignment, carried: Files | None = None) -> Node:
    """With `carried`, a handout is packed into the cell, so that the notebook needs nothing beside it."""
    inside = {f"{assignment.name}/{name}": content for name, content in (carried or {}).items()}
    source = Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        name=assignment.name,
        package=course.package,
        handouts=HANDOUTS,
        packed=base64.b64encode(zipped(inside)).decode() if inside else "",
    )
    # JupyterLab and Colab each show only the first line of such a cell.
    folded = {"jupyter": {"source_hidden": True}, "cellView": "form", "editable": False}
    cell = new_cell("code", source.strip(), FIND_COURSE)
    cell.metadata.update(folded)
    notebook = assignment.student_notebook()
    position = next((index for index, other in enumerate(notebook.cells) if other.cell_type == "code"), 0)
    notebook.cells.insert(position, cell)
    return notebook


def notebook_file(notebook: Node) -> bytes:
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False).encode()
