"""The cells that a directive in a chapter's text stands for."""

import hashlib
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from grader.notebooks.document import Node, new_cell
from grader.notebooks.rubric import check_rubric
from grader.wording import points_in_words

if TYPE_CHECKING:
    from grader.exercise import Exercise

# The ids of a release's cell with its due date, and of its cell that finds the course.
NOTICE, FIND_COURSE = "release-notice", "find-course"
# The start of the id of a stub for a function from an earlier week.
EARLIER = "earlier-"
# The end of the id of a text that only states a task, and teaches nothing.
STATEMENT = "-statement"
DIGEST_IN_ID = re.compile(r"course-([0-9a-f]{8})")
OPTION = re.compile(r"^- \[([ x])\] ", re.MULTILINE)
# Code, mathematics, tags and entities are matched whole, so that their letters stay as they are.
LETTER = re.compile(r"`[^`]*`|\$[^$]*\$|<[^>]*>|&#?\w+;|([A-Za-z0-9✓✗])")
OPENED_BY_MISTAKE = "<!-- This is the cell's source. To close it, click here and press Shift+Enter. -->"


def roles(cell: Mapping[str, Any]) -> Mapping[str, Any]:
    """What the cell is to nbgrader."""
    return cell.get("metadata", {}).get("nbgrader", {})


def grade_id(cell: Mapping[str, Any]) -> str:
    """Empty for a cell that has no role."""
    role = roles(cell)
    has_role = any(role.get(flag) for flag in ("grade", "solution", "locked", "task"))
    return role.get("grade_id", "") if has_role else ""


def text_digest(source: str) -> str:
    return hashlib.sha256(source.strip("\n").encode()).hexdigest()[:8]


def add_digest(cell: Node) -> None:
    """Lets a text cell show later whether a student has typed into it, unless its id already does."""
    if cell.cell_type == "markdown" and not roles(cell).get("solution") and not DIGEST_IN_ID.match(cell.id):
        cell.metadata.course = Node(cell.metadata.get("course", {}), digest=text_digest(cell.source))


def check_id(exercise_name: str) -> str:
    return f"{exercise_name}-check"


def problem_path(cell: Mapping[str, Any]) -> str:
    """Where the problem that this cell checks is declared. Empty for any other cell."""
    return cell.get("metadata", {}).get("course", {}).get("problem", "")


def problem_name(cell: Mapping[str, Any]) -> str:
    return problem_path(cell).partition(":")[2]


def setup_cell(source: str) -> Node:
    return for_nbgrader("code", source, "setup", locked=True)


def insert_below_setup(notebook: Node, cells: list[Node]) -> None:
    """In a notebook that has no set-up cell, they go below the title."""
    below = next((index + 1 for index, cell in enumerate(notebook.cells) if cell.id == "setup"), 1)
    notebook.cells[below:below] = cells


def answer_cell(exercise: "Exercise") -> Node:
    head, body = exercise.source_parts()
    source = f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return for_nbgrader("code", source, exercise.name, solution=True)


def check_cell(exercise: "Exercise", points: float) -> Node:
    name, package = exercise.name, exercise.reference.__module__.partition(".")[0]
    # The last line gives a built-in float, which nbgrader reads as the score.
    source = (
        f'check("{name}")  # {points_in_words(points)}\n### BEGIN HIDDEN TESTS\nfrom {package} import score\n'
        f'score("{name}", points={points:g})\n### END HIDDEN TESTS'
    )
    return for_nbgrader("code", source, check_id(name), grade=True, locked=True, points=points)


def solution_cell(name: str, source: str) -> Node:
    """Code that students write, and that plain test cells grade."""
    return for_nbgrader("code", source, name, solution=True)


def plain_test_cell(name: str, source: str, points: float) -> Node:
    if points <= 0 or name.endswith(check_id("")):
        raise ValueError(f'The test {name} needs positive points, and a name that does not end in "-check".')
    return for_nbgrader("code", source, name, grade=True, locked=True, points=points)


def written_answer_cell(name: str, model_answer: str, points: float) -> Node:
    check_rubric(name, model_answer, points)
    return for_nbgrader("markdown", model_answer, name, grade=True, solution=True, points=points)


def left_out_cell(name: str) -> Node:
    return new_cell(
        "markdown", f"*`{name}` is not part of this assignment, so skip it.*", f"course-no-{name}"
    )


def prediction_cell(name: str, text: str) -> Node:
    """A question whose options unfold into their explanations. It needs no kernel and no widget."""
    question, *rest = OPTION.split(text)
    ticks, options = rest[::2], [option.partition("::") for option in rest[1::2]]
    if ticks.count("x") != 1 or len(options) < 2 or not all(why.strip() for _, _, why in options):
        raise ValueError(
            f'The prediction "{name}" needs options written "- [ ] option :: why", and one of them ticked.'
        )
    lines = [OPENED_BY_MISTAKE, f"**Predict.** {question.strip()} *Choose, then click your choice.*"]
    for letter, tick, (option, _, why) in zip("abcdefgh", ticks, options, strict=False):
        verdict = "✓ **Right.**" if tick == "x" else "✗ **No.**"
        summary = f"<summary>({letter}) {' '.join(option.split())}</summary>"
        explanation = _illegible(f"{verdict} {' '.join(why.split())}")
        lines.append(f"<details>{summary}\n\n> {explanation}\n\n</details>")
    return new_cell("markdown", "\n\n".join(lines), f"predict-{name}")


def _illegible(markdown: str) -> str:
    """Renders as before, but gives nothing away when a double-click opens the cell's source."""
    return LETTER.sub(lambda found: f"&#{ord(found[1])};" if found[1] else found[0], markdown)


def for_nbgrader(kind: str, source: str, name: str, **role: bool | float) -> Node:
    cell = new_cell(kind, source, name)
    defaults = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata.nbgrader = Node(schema_version=3, grade_id=name, **(defaults | role))
    return cell
