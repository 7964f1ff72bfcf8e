"""Notes on what the grader put right in a notebook as a whole."""

from collections.abc import Iterator

from grader.answers.reading import Notebook
from grader.answers.statements import without_layout
from grader.notebooks.cells import check_id
from grader.scoring.answer_key import AnswerKey
from grader.scoring.results import IDS_LOST


def repairs(notebook: Notebook, key: AnswerKey) -> Iterator[str]:
    if not {cell.id for cell in notebook.cells} & {*key.tests, *key.questions}:
        yield IDS_LOST
    elif altered := [name for name in key.tests if _checks(notebook, name) != _checks(key.handed_out, name)]:
        names = ", ".join(altered)
        yield f"The course's own check was used where it was changed, copied or deleted: {names}."


def _checks(notebook: Notebook, name: str) -> list[tuple[str, str]]:
    wanted = check_id(name)
    found = (cell for cell in notebook.cells if cell.id == wanted)
    return [(cell.kind, without_layout(cell.source)) for cell in found]
