"""A notebook of chosen tasks from any chapters, with what they need and none of the teaching text."""

import copy
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from grader.answers.question_line import from_last_question
from grader.authoring import references, sections
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import STATEMENT, check_id, for_nbgrader, problem_name
from grader.notebooks.document import Node, new_cell
from grader.notebooks.problem_cells import draw_id

# How an author marks the sentences of a task that help with it, or that lean on the text around it.
ADVICE = re.compile(r' ?<span class="advice">.*?</span>', re.DOTALL)
# nbformat allows no longer one.
MAX_ID = 64
HELPING_CALL = re.compile(r"\b(?:hint|solution|progress)\(")
HOW_TO_WORK = (
    "Run the cells from the top, and again after a restart. Answer each task in the cells below it. "
    "To hand in, choose *Kernel → Restart Kernel and Run All Cells*, save, and upload this notebook."
)
IN_AN_EXAM = "An exercise's check says only whether it passes some practice cases. Other cases give the mark."


def task_names(chapter: Assignment, chosen: Sequence[sections.Section] | None = None) -> list[str]:
    """Its parts and its problems, in order."""
    cells = chapter.source.cells if chosen is None else [cell for section in chosen for cell in section.cells]
    names = {*chapter.parts, *map(problem_name, cells)}
    return [cell.id for cell in cells if cell.id in names]


def task_sheet(
    chapters: Sequence[Assignment], name: str, wanted: Collection[str], is_exam: bool
) -> Assignment:
    """It stands in for a chapter, and is released as one."""
    available = [task for chapter in chapters for task in task_names(chapter)]
    if unknown := [task for task in wanted if task not in available]:
        guesses = "".join(f" Did you mean {guess}?" for guess in get_close_matches(unknown[0], available, 1))
        where = " or ".join(chapter.name for chapter in chapters)
        raise ValueError(f"There is no task {unknown[0]} in {where}.{guesses} `course sections` lists them.")
    chapters = [chapter for chapter in chapters if set(wanted) & set(task_names(chapter))]
    if not chapters:
        raise ValueError("That choice holds no exercise and no question.")
    opening = [f"# {name}", HOW_TO_WORK, *([IN_AN_EXAM] if is_exam else [])]
    cells = [new_cell("markdown", "\n\n".join(opening), "release-title")]
    numbers = {task: number for number, task in enumerate(filter(wanted.__contains__, available), 1)}
    for chapter in chapters:
        # Each has its own, since two chapters may import different things under one name.
        for setup in (cell for cell in chapter.source.cells if cell.id == "setup"):
            own_id = "setup" if chapter is chapters[0] else f"setup-{chapter.name}"[:MAX_ID]
            cells.append(for_nbgrader("code", setup.source, own_id, locked=True))
        for task in filter(wanted.__contains__, task_names(chapter)):
            cells.append(new_cell("markdown", f"## {numbers[task]}. `{task}`", f"task-{numbers[task]}"))
            placed = {cell.id for cell in cells}
            cells += [cell for cell in _task_cells(chapter, task, is_exam) if cell.id not in placed]
    first = chapters[0].source
    metadata = Node(first.metadata, course=Node(exam=True) if is_exam else Node())
    return replace(
        chapters[0],
        name="+".join(chapter.name for chapter in chapters),
        source=copy.deepcopy(Node(first, cells=cells, metadata=metadata)),
        declared={key: exercise for chapter in chapters for key, exercise in chapter.declared.items()},
    )


def _task_cells(chapter: Assignment, task: str, is_exam: bool) -> Iterator[Node]:
    cells = chapter.source.cells
    own = [cell for cell in cells if cell.id in (draw_id(task), task, check_id(task))]
    if task in chapter.points:
        yield _statement_cell(task, f"Write `{task}`, as its docstring says.")
        yield from own
        return
    above = cells[: cells.index(own[0])]
    text = next((cell for cell in reversed(above) if _can_state_a_task(cell)), None)
    # A question may be about the figures above it, and a plain test needs the cells that it tests.
    needed = _code_in_section(chapter, above) if task in chapter.parts else []
    for cell in above:
        if text and cell is text:
            yield _statement_cell(task, _statement(chapter, task, cell.source, is_exam))
        elif cell in needed:
            yield cell
    yield from own


def _code_in_section(chapter: Assignment, above: list[Node]) -> list[Node]:
    """Without the cells of the section's other tasks."""
    so_far = sections.sections(Node(cells=above))
    others = {"setup", *(make(task) for task in task_names(chapter) for make in (str, draw_id, check_id))}
    return [
        cell
        for cell in (so_far[-1].cells if so_far else above)
        if cell.cell_type == "code" and cell.id not in others and not HELPING_CALL.search(cell.source)
    ]


def _statement(chapter: Assignment, task: str, text: str, is_exam: bool) -> str:
    """From the line that asks a question, or else from the last heading."""
    text = from_last_question(text) if task in chapter.questions else re.split(r"(?m)^#+ .*\n+", text)[-1]
    if is_exam:
        text = references.SENTENCE.sub(
            lambda sentence: "" if "`hint" in sentence[0] else sentence[0], ADVICE.sub("", text)
        )
    return re.sub(r"\n{3,}", "\n\n", references.standing_alone(text, chapter, chapter, set())).strip()


def _statement_cell(task: str, text: str) -> Node:
    return new_cell("markdown", text, f"{task}{STATEMENT}"[-MAX_ID:])


def _can_state_a_task(cell: Node) -> bool:
    return sections.is_prose(cell) and not cell.id.startswith("predict-")
