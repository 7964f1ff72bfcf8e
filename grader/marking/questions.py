"""What a marker needs to know of each part of an assignment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import grade_id
from grader.notebooks.naming import split_name
from grader.notebooks.rubric import Item, split_rubric
from grader.records.rubrics import Rubric, from_declared


@dataclass(frozen=True)
class Question:
    notebook: str
    name: str
    kind: str
    points: float
    # As Markdown.
    prompt: str
    model_answer: str
    declared_rubric: Rubric

    @property
    def assignment(self) -> str:
        return split_name(self.notebook)[0]

    @property
    def is_automatic(self) -> bool:
        return self.kind not in ("written", "code", "task")


def questions(assignment: Assignment, chapters: Sequence[Assignment]) -> Iterator[Question]:
    """An assignment that was released before its chapter had rubrics gets the chapter's."""
    origin = assignment.source.metadata.get("course", {})
    chapter = origin.get("chapter", origin.get("assignment"))
    current = {
        grade_id(cell): cell for each in chapters if each.name == chapter for cell in each.source.cells
    }
    prose = ""
    for cell in assignment.source.cells:
        name = grade_id(cell)
        if part := assignment.parts.get(name):
            prompt = prose
            items: list[Item] = []
            if cell.cell_type == "code":
                model = f"````python\n{cell.source}\n````"
            else:
                model, items = split_rubric(cell.source)
                items = items or (split_rubric(current[name].source)[1] if name in current else [])
            if part.kind == "task":
                prompt, model = model, ""
            elif part.kind == "exercise":
                prompt = ""
                if name in assignment.references:
                    model = f"````python\n{assignment.references[name]}\n````"
            rubric = from_declared(items, part.points)
            yield Question(assignment.name, name, part.kind, part.points, prompt, model, rubric)
        elif cell.cell_type == "markdown":
            prose = cell.source
