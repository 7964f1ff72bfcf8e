"""Reads a chapter's jupytext Markdown into its worked notebook, which is a valid nbgrader source."""

import hashlib
import inspect
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from yaml import YAMLError

from grader.authoring.glossary import index_markdown
from grader.authoring.running import MAY_RAISE
from grader.exercise import Exercise
from grader.notebooks import catalogue, cells
from grader.notebooks.problem_cells import practice_cells
from grader.problem.declaration import Problem
from grader.settings import Course

MARKDOWN = {"extension": ".md", "root_level_metadata_as_raw_cell": False}
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
DIRECTIVES = ("setup", "exercise", "problem", "solution", "test", "answer", "predict", "index", "points")
JUPYTEXTS_OWN = ("lines_to_next_cell", "region_name", "tags", "title")


def worked_notebook(
    text: Path, exercises: Mapping[str, Exercise], problems: Mapping[str, Problem]
) -> NotebookNode:
    """An exercise or problem that the text does not place goes at the end, so declaring one is enough."""
    unplaced, unplaced_problems = dict(exercises), dict(problems)
    built: list[NotebookNode] = []
    written = _read(text)
    for cell in written.cells:
        directive = cell.metadata
        # A misspelt one would hand out a model answer as plain text.
        if unknown := directive.keys() - {*DIRECTIVES, *JUPYTEXTS_OWN}:
            raise ValueError(f"{text.name} has {min(unknown)}, which is none of {', '.join(DIRECTIVES)}.")
        if name := directive.get("exercise"):
            if name not in unplaced:
                raise ValueError(
                    f"{text.name} places the exercise {name}, which is undeclared or placed twice."
                )
            built += _exercise_cells(unplaced.pop(name))
        elif name := directive.get("problem"):
            if name not in unplaced_problems:
                raise ValueError(
                    f"{text.name} places the problem {name}, which is undeclared or placed twice."
                )
            built += practice_cells(unplaced_problems.pop(name))
        elif name := directive.get("answer"):
            built.append(cells.written_answer_cell(name, cell.source, directive.get("points", 1)))
        elif name := directive.get("solution"):
            built.append(cells.solution_cell(name, cell.source))
        elif name := directive.get("test"):
            built.append(cells.plain_test_cell(name, cell.source, directive.get("points", 1)))
        elif name := directive.get("predict"):
            built.append(cells.prediction_cell(name, cell.source))
        elif directive.get("index"):
            for part in _split_at_sections(new_markdown_cell(index_markdown(_public_texts(text.parent)))):
                built.append(_plain_cell(part, built))
        elif directive.get("setup"):
            built.append(cells.setup_cell(cell.source))
        elif cell.source.strip():
            for part in _split_at_sections(cell):
                built.append(_plain_cell(part, built))
    if unplaced or unplaced_problems:
        built.append(new_markdown_cell("## More exercises", id="more-exercises"))
    for exercise in unplaced.values():
        built += _exercise_cells(exercise)
    for problem in unplaced_problems.values():
        statement = inspect.getdoc(problem.solve) or ""
        built.append(new_markdown_cell(f"**Problem.** {statement}", id=problem.name + cells.STATEMENT))
        built += practice_cells(problem)
    if unfit := [cell.id for cell in built if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", str(cell.id))]:
        raise ValueError(f"{text.name} cannot name a cell {unfit[0]!r}. Use a to z, digits, _ and -.")
    if repeated := [name for name, count in Counter(cell.id for cell in built).items() if count > 1]:
        raise ValueError(f"{text.name} uses the name {repeated[0]} twice.")
    metadata = {
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
        "course": {"assignment": text.stem},
    }
    return new_notebook(cells=built, metadata=metadata)


def public_chapters(course: Course) -> list[str]:
    """Those whose text does not begin with `private: true`, between two lines of `---`."""
    return list(_public_texts(course.solutions_folder))


def _public_texts(folder: Path) -> dict[str, str]:
    paths = (
        path for path in catalogue.chapter_texts(folder) if not _front_matter(_read(path)).get("private")
    )
    return {path.stem: path.read_text(encoding="utf-8-sig") for path in paths}


def _read(text: Path) -> NotebookNode:
    try:
        written = jupytext.reads(text.read_text(encoding="utf-8-sig"), fmt=dict(MARKDOWN))
    except YAMLError as error:
        raise ValueError(f"The lines at the top of {text.name} cannot be read: {error}") from error
    # A misspelt one would publish an exam.
    if any(key != "private" or not isinstance(value, bool) for key, value in _front_matter(written).items()):
        raise ValueError(f"Between the lines of --- at its top, {text.name} may have only `private: true`.")
    return written


def _front_matter(written: NotebookNode) -> dict[str, object]:
    return written.metadata.get("jupytext", {}).get("root_level_metadata", {})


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
    digest = hashlib.sha256(cell.source.encode()).hexdigest()[:8]
    twins = sum(other.id.startswith(f"course-{digest}") for other in earlier)
    cell.id = f"course-{digest}" + (f"-{twins}" if twins else "")
    cell.metadata = (
        NotebookNode(tags=[MAY_RAISE]) if MAY_RAISE in cell.metadata.get("tags", ()) else NotebookNode()
    )
    return cell
