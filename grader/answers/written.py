"""Finds the answers to the written questions: by cell id, or else by their place under the question."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from grader.answers.reading import Cell, Notebook
from grader.answers.statements import statements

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
    for above, own in pairwise(blank.cells):
        if own.id in questions:
            anchors = [
                at
                for at, cell in enumerate(notebook.cells)
                if cell.id == own.id or _asks(cell, above, own.id)
            ]
            homes = [notebook.cells[at] for at in anchors if notebook.cells[at].id == own.id]
            added = [cell for at in anchors for cell in added_under(at) if not _asks(cell, above, own.id)]
            claimed.update(added)
            answers[own.id] = _answer(own.id, above.source, homes, added)

    stray = [cell for cell in notebook.cells if cell.kind != "code" and is_added(cell) and _has_text(cell)]
    stray = [cell for cell in stray if cell not in claimed and "**Question** (`" not in cell.source]
    unparsed = [
        cell for cell in notebook.cells if cell not in claimed and is_added(cell) and _is_prose_in_code(cell)
    ]
    ids = {cell.id for cell in notebook.cells}
    for name, answer in answers.items():
        found = stray if name in ids else stray + unparsed
        if found and not answer.cells:
            # Whether this answers the question is for a person to say, so it must not become a 0.
            note = (
                f"The cell for {name} is {'blank' if name in ids else 'gone'}; text from elsewhere is shown."
            )
            answers[name] = WrittenAnswer(answer.question, found, note, is_lost=name not in ids)
    return answers


def _answer(name: str, question: str, homes: list[Cell], added: list[Cell]) -> WrittenAnswer:
    own = [replace(cell, kind="markdown") for cell in homes if _has_text(cell)]
    distinct = list({cell.source: cell for cell in [*own, *filter(_has_text, added)]}.values())
    note = ""
    if len(homes) > 1:
        note = f"The cell for {name} was duplicated; every version is shown."
    elif homes and distinct and not own:
        note = f"The answer to {name} was found beside its cell."
    return WrittenAnswer(question, distinct, note)


def _is_prose_in_code(cell: Cell) -> bool:
    return (
        cell.kind == "code"
        and _has_text(cell)
        and {each.kind for each in statements(cell.source)} == {"broken"}
    )


def _has_text(cell: Cell) -> bool:
    return cell.source.strip() not in ("", PLACEHOLDER)


def _asks(cell: Cell, question: Cell, name: str) -> bool:
    """An older build may word the question differently, but it names it the same."""
    is_named = cell.kind == "markdown" and f"**Question** (`{name}`" in cell.source
    return cell.id != name and (
        cell.id == question.id or cell.source.strip() == question.source.strip() or is_named
    )
