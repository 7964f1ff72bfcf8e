"""The notebook that formgrader shows: the course's cells, the student's answers, and nothing that is live."""

import json
from typing import Any

from grader.notebooks.markup import inert_markdown
from grader.records.figures import Figures
from grader.scoring.results import Scoresheet

Json = dict[str, Any]
# For one notebook. More would be a second copy of much that was handed in.
FIGURE_BYTES = 200_000


def autograded_notebook(blank: Json, scoresheet: Scoresheet, saved: Figures) -> str:
    room = FIGURE_BYTES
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
        if names := answer.get("figures", ()):
            figures: list[Json] = []
            for figure in filter(None, map(saved.named, reversed(names))):  # the nearest comes last
                if len(figure) <= room:
                    room -= len(figure)
                    figures.insert(0, _shown({"image/png": figure}))
            rest = "" if len(figures) == len(names) else ": `course review` shows all of them"
            source = f"# The figures that go with this answer{rest}"
            code: Json = {"cell_type": "code", "execution_count": None, "metadata": {}, "source": source}
            cells.append(code | {"id": f"{name}-figures", "outputs": figures})
    return json.dumps(blank | {"cells": cells})


def _shown(bundle: Json) -> Json:
    return {"output_type": "display_data", "data": bundle, "metadata": {}}


def _outputs(scoresheet: Scoresheet, name: str) -> list[Json]:
    card = {"text/html": scoresheet.cards[name]} if name in scoresheet.cards else {}
    return [_shown({"text/plain": scoresheet.result.exercises[name].message} | card)]


def _written_cell(cell: Json, answer: Json) -> Json:
    """Its pictures are inside the HTML, so it needs no attachments."""
    return cell | {
        "source": inert_markdown(answer["text"], answer.get("attachments", {})),
        "metadata": cell["metadata"] | {"course": {"markdown": answer["text"]}},
    }
