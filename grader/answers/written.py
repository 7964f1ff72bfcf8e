"""Finds the answers to the written questions: by cell id, or else by their place under the question."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import takewhile

from grader.answers.reading import Cell, Notebook

PLACEHOLDER = "YOUR ANSWER HERE"
COURSE_IDS = ("course-", "predict-")


@dataclass(frozen=True)
class WrittenAnswer:
    question: str
    # The answer's cell, and the cells that the student added under it. Empty for a blank answer.
    cells: list[Cell]
    note: str = ""
    # It may be somewhere else in the notebook, so a person has to look.
    is_lost: bool = False

    @property
    def text(self) -> str:
        parts = (
            f"```python\n{cell.source}\n```" if cell.kind == "code" else cell.source for cell in self.cells
        )
        return "\n\n".join(parts)

    @property
    def attachments(self) -> dict[str, dict[str, str]]:
        return {name: bundle for cell in self.cells for name, bundle in cell.attachments.items()}


def written_answers(
    notebook: Notebook, blank: Notebook, questions: Collection[str], answer_cells: Collection[Cell]
) -> dict[str, WrittenAnswer]:
    """`answer_cells` hold the answers to the exercises."""
    course_ids = {cell.id for cell in blank.cells}
    course_texts = {cell.source.strip() for cell in blank.cells} - {PLACEHOLDER}

    def is_added(cell: Cell) -> bool:
        has_course_id = cell.id in course_ids or cell.id.startswith(COURSE_IDS)
        return not has_course_id and cell.source.strip() not in course_texts and cell not in answer_cells

    def added_under(index: int) -> list[Cell]:
        return list(takewhile(is_added, notebook.cells[index + 1 :]))

    answers, claimed = {}, set()
    unanchored = set()
    for above, own in zip(blank.cells, blank.cells[1:], strict=False):
        if (name := own.id) not in questions:
            continue
        homes = [index for index, cell in enumerate(notebook.cells) if cell.id == name]
        asked = [index for index, cell in enumerate(notebook.cells) if _asks(cell, above, name)]
        found = [
            cell for index in sorted(asked + homes) for cell in [notebook.cells[index], *added_under(index)]
        ]
        claimed.update(found)
        cells = [
            cell for cell in found if cell.id == name or (is_added(cell) and not _asks(cell, above, name))
        ]
        cells = [replace(cell, kind="markdown") if cell.id == name else cell for cell in cells]
        distinct = {cell.source: cell for cell in cells if cell.source.strip() not in ("", PLACEHOLDER)}
        note = f"The cell for {name} was duplicated; every version is shown." * (len(homes) > 1)
        answers[name] = WrittenAnswer(above.source, list(distinct.values()), note)
        if not homes and not distinct:
            unanchored.add(name)

    stray = [
        cell for cell in notebook.cells if cell.kind != "code" and is_added(cell) and cell not in claimed
    ]
    stray = [cell for cell in stray if cell.source.strip() not in ("", PLACEHOLDER)]
    for name in unanchored if stray else ():
        note = f"The cell for {name} is gone; the student's other text is shown in its place."
        answers[name] = WrittenAnswer(answers[name].question, stray, note, is_lost=True)
    return answers


def _asks(cell: Cell, question: Cell, name: str) -> bool:
    """An older build may word the question differently, but it names it the same."""
    is_named = cell.kind == "markdown" and f"**Question** (`{name}`" in cell.source
    return cell.id != name and (
        cell.id == question.id or cell.source.strip() == question.source.strip() or is_named
    )
