"""What a marker needs to know of each part of an assignment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import grade_id
from grader.notebooks.naming import split_name
from grader.notebooks.problem_cells import editions, problem_name
from grader.notebooks.rubric import DeclaredItem, split_rubric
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
    released: Assignment = field(compare=False)

    @property
    def assignment(self) -> str:
        return split_name(self.notebook)[0]

    @property
    def is_automatic(self) -> bool:
        return self.kind not in ("written", "code", "task")

    def model_answer_for(self, variant: str | None) -> str:
        """A problem has another for each student. `variant` is the id that their data were drawn for."""
        if self.kind == "problem" and variant is not None:
            return _worked_solution(self.released, self.name, variant)
        return self.model_answer


def questions(assignment: Assignment, chapters: Sequence[Assignment]) -> Iterator[Question]:
    """An assignment that was released before its chapter had rubrics gets the chapter's."""
    chapter = assignment.chapter
    current = {
        grade_id(cell): cell for built in chapters if built.name == chapter for cell in built.source.cells
    }
    prose = ""
    for cell in assignment.source.cells:
        name = problem_name(cell) or grade_id(cell)
        if part := assignment.parts.get(name):
            prompt = prose
            items: list[DeclaredItem] = []
            if cell.cell_type == "code":
                model = f"````python\n{cell.source}\n````"
            else:
                model, items = split_rubric(cell.source)
                items = items or (split_rubric(current[name].source)[1] if name in current else [])
            if part.kind == "task":
                prompt, model = model, ""
            elif part.kind == "problem":
                model = ""
            elif part.kind == "exercise":
                prompt = ""
                if name in assignment.references:
                    model = f"````python\n{assignment.references[name]}\n````"
            rubric = from_declared(items, part.points)
            yield Question(assignment.name, name, part.kind, part.points, prompt, model, rubric, assignment)
        elif cell.cell_type == "markdown":
            prose = cell.source


@lru_cache(maxsize=512)
def _worked_solution(assignment: Assignment, problem: str, variant: str) -> str:
    edition = editions(assignment.source)[problem]
    try:
        with assignment.released_code():
            return edition.hook("problem").solve(edition.variant(variant)).steps
    except Exception as error:  # the author's own code, which must not keep the answer from being marked
        return f"The worked solution failed on this student's data ({type(error).__name__})."
