"""Notes on what the grader put right in a notebook as a whole."""

import re
from collections.abc import Iterator

from grader.answers.magics import SHELL_COMMAND
from grader.answers.reading import Notebook
from grader.answers.work import Work
from grader.notebooks.cells import check_id
from grader.scoring.answer_key import AnswerKey

POINTS_COMMENT = re.compile(r"\s*# [\d.]+ points?$", re.MULTILINE)


def repairs(notebook: Notebook, work: Work, key: AnswerKey) -> Iterator[str]:
    if not {cell.id for cell in notebook.cells} & {*key.tests, *key.questions}:
        yield "The cells have lost their ids, so the answers were found by their content."
    elif altered := [name for name in key.tests if _checks(notebook, name) != _checks(key.handed_out, name)]:
        names = ", ".join(altered)
        yield f"The course's own check was used where it was changed, copied or deleted: {names}."
    if any(
        SHELL_COMMAND.search(placed.statement.source)
        for placed in work.statements
        if placed.origin == "student"
    ):
        yield "Shell commands and %pip were not run."


def _checks(notebook: Notebook, name: str) -> list[tuple[str, str]]:
    wanted = check_id(name)
    found = (cell for cell in notebook.cells if cell.id == wanted)
    return [(cell.kind, POINTS_COMMENT.sub("", cell.source).strip()) for cell in found]
