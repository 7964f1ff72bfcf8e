"""The notebook that formgrader shows: the course's cells, the student's answers, and nothing that is live."""

import json
from typing import Any

from grader.notebooks.markup import inert_markdown
from grader.scoring.results import Scoresheet

Json = dict[str, Any]


def autograded_notebook(blank: Json, scoresheet: Scoresheet) -> str:
    checks = {f"{name}-check": name for name in scoresheet.result.exercises}
    cells = []
    for cell in blank["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id", cell.get("id"))
        answer = scoresheet.answers.get(name, {})
        if name in checks:
            cells.append(cell | {"outputs": _outputs(scoresheet, checks[name])})
        elif cell["cell_type"] == "code":
            outputs = (
                _outputs(scoresheet, name) if name in scoresheet.cards and not answer.get("text") else []
            )
            cells.append(cell | {"source": answer.get("text") or cell["source"], "outputs": outputs})
        else:
            cells.append(_written_cell(cell, answer) if answer.get("text") else cell)
        if figures := [_shown({"image/png": figure}) for figure in answer.get("figures", ())]:
            source = "# The figures that go with this answer"
            code: Json = {"cell_type": "code", "execution_count": None, "metadata": {}, "source": source}
            cells.append(code | {"id": f"{name}-figures", "outputs": figures})
    return json.dumps(blank | {"cells": cells})


def _shown(bundle: Json) -> Json:
    return {"output_type": "display_data", "data": bundle, "metadata": {}}


def _outputs(scoresheet: Scoresheet, name: str) -> list[Json]:
    card = {"text/html": scoresheet.cards[name]} if name in scoresheet.cards else {}
    return [_shown({"text/plain": scoresheet.result.exercises[name].message} | card)]


def _written_cell(cell: Json, answer: Json) -> Json:
    attachments = answer.get("attachments", {})
    return cell | {
        "source": inert_markdown(answer["text"], attachments),
        "metadata": cell["metadata"] | {"course": {"markdown": answer["text"]}},
        "attachments": attachments,
    }
