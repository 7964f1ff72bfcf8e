"""Reads a chapter's jupytext Markdown into its worked notebook, which is a valid nbgrader source."""

import inspect
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from grader.authoring.chapter_files import public_texts, read_text
from grader.authoring.glossary import index_markdown
from grader.exercise import Exercise
from grader.notebooks import cells
from grader.notebooks.catalogue import Declared
from grader.notebooks.problem_cells import practice_cells
from grader.problem.declaration import Problem

# nbclient lets a cell with this tag raise.
MAY_RAISE = "raises-exception"
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
DIRECTIVES = ("setup", "exercise", "problem", "solution", "test", "answer", "predict", "index", "points")
EARLIER_TEXTS = "earlier_texts.toml"
JUPYTEXTS_OWN = ("lines_to_next_cell", "region_name", "tags", "title")


def worked_notebook(
    text: Path, exercises: Mapping[str, Exercise], problems: Mapping[str, Problem]
) -> NotebookNode:
    """An exercise or problem that the text does not place goes at the end, so declaring one is enough."""
    unplaced, unplaced_problems = dict(exercises), dict(problems)
    built: list[NotebookNode] = []
    for cell in read_text(text).cells:
        directive = cell.metadata
        # A misspelt one would hand out a model answer as plain text.
        if unknown := directive.keys() - {*DIRECTIVES, *JUPYTEXTS_OWN}:
            raise ValueError(f"{text.name} has {min(unknown)}, which is none of {', '.join(DIRECTIVES)}.")
        if name := directive.get("exercise"):
            built += _exercise_cells(_take(unplaced, "exercise", name, text))
        elif name := directive.get("problem"):
            built += practice_cells(_take(unplaced_problems, "problem", name, text))
        elif name := directive.get("answer"):
            built.append(cells.written_answer_cell(name, cell.source, directive.get("points", 1)))
        elif name := directive.get("solution"):
            built.append(cells.solution_cell(name, cell.source))
        elif name := directive.get("test"):
            built.append(cells.plain_test_cell(name, cell.source, directive.get("points", 1)))
        elif name := directive.get("predict"):
            built.append(cells.prediction_cell(name, cell.source))
        elif directive.get("index"):
            for part in _split_at_sections(new_markdown_cell(index_markdown(public_texts(text.parent)))):
                built.append(_plain_cell(part, built))
        elif directive.get("setup"):
            built.append(cells.setup_cell(cell.source))
        elif cell.source.strip():
            for part in _split_at_sections(cell):
                built.append(_plain_cell(part, built))
    built += _closing_cells(unplaced.values(), unplaced_problems.values())
    _refuse_unfit_ids(text, [cell.id for cell in built])
    metadata = {
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
        "course": {"assignment": text.stem} | _earlier_digests(text),
    }
    return new_notebook(cells=built, metadata=metadata)


def _earlier_digests(text: Path) -> dict[str, list[str]]:
    """Of the chapter's cells as they went out before version 0.4, if the course lists any."""
    path = text.with_name(EARLIER_TEXTS)
    listed = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {"earlier_digests": listed[text.stem].split()} if text.stem in listed else {}


def _take(unplaced: dict[str, Declared], kind: str, name: str, text: Path) -> Declared:
    if name not in unplaced:
        raise ValueError(f"{text.name} places the {kind} {name}, which is undeclared or placed twice.")
    return unplaced.pop(name)


def _closing_cells(exercises: Collection[Exercise], problems: Collection[Problem]) -> Iterator[NotebookNode]:
    if exercises or problems:
        yield new_markdown_cell("## More exercises", id="more-exercises")
    for exercise in exercises:
        yield from _exercise_cells(exercise)
    for problem in problems:
        statement = inspect.getdoc(problem.solve) or ""
        yield new_markdown_cell(f"**Problem.** {statement}", id=problem.name + cells.STATEMENT)
        yield from practice_cells(problem)


def _refuse_unfit_ids(text: Path, ids: list[str]) -> None:
    if unfit := [name for name in ids if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", str(name))]:
        raise ValueError(f"{text.name} cannot name a cell {unfit[0]!r}. Use a to z, digits, _ and -.")
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise ValueError(f"{text.name} uses the name {repeated[0]} twice.")


def _exercise_cells(exercise: Exercise) -> list[NotebookNode]:
    return [cells.answer_cell(exercise), cells.check_cell(exercise, exercise.points)]


def _split_at_sections(cell: NotebookNode) -> list[NotebookNode]:
    """Each `##` heading starts a cell, so that a notebook can be cut by section."""
    if cell.cell_type != "markdown":
        return [cell]
    return [new_markdown_cell(part) for part in re.split(r"(?m)^(?=## )", cell.source) if part.strip()]


def _plain_cell(cell: NotebookNode, earlier: list[NotebookNode]) -> NotebookNode:
    """Named after its content, so that a rebuild changes only what was edited."""
    cell.source = cell.source.strip("\n")
    digest = cells.text_digest(cell.source)
    repeats = sum(other.id.startswith(f"course-{digest}") for other in earlier)
    cell.id = f"course-{digest}" + (f"-{repeats}" if repeats else "")
    cell.metadata = (
        NotebookNode(tags=[MAY_RAISE]) if MAY_RAISE in cell.metadata.get("tags", ()) else NotebookNode()
    )
    return cell
