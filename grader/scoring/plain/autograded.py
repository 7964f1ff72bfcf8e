"""The repaired notebook with its outputs. nbgrader makes feedback of it, so it holds no hidden test."""

import json
from collections.abc import Sequence
from typing import Any

from grader.answers.reading import picture_type
from grader.notebooks.cells import grade_id
from grader.notebooks.markup import inert_markdown
from grader.scoring.plain.cards import traceback_text
from grader.scoring.plain.marks import Tests
from grader.scoring.plain.matching import Slot
from grader.scoring.plain.running import Json, Ran
from grader.scoring.results import Scoresheet


def autograded_notebook(blank: Json, slots: Sequence[Slot], tests: Tests, scoresheet: Scoresheet) -> str:
    metadata = {grade_id(cell): cell["metadata"] for cell in blank["cells"] if grade_id(cell)}
    last = {slot.origin: slot for slot in slots} | {slot.origin: slot for slot in slots if slot.is_students}
    cells = []
    for position, slot in enumerate(slots):
        name = slot.origin.name if slot.origin and last[slot.origin] is slot else ""
        cell: Json = {"id": f"cell-{position}", "metadata": metadata.get(name, {}), "source": slot.text}
        if slot.kind == "code":
            cell |= {
                "cell_type": "code",
                "execution_count": None,
                "outputs": _outputs(slot, name, tests, scoresheet),
            }
        else:
            attachments = slot.cell.attachments if slot.cell else {}
            cell |= {"cell_type": "markdown", "attachments": attachments}
            if slot.is_students:
                cell["source"] = inert_markdown(slot.text, attachments)
        cells.append(cell)
    return json.dumps({"cells": cells, "metadata": blank["metadata"], "nbformat": 4, "nbformat_minor": 5})


def _outputs(slot: Slot, name: str, tests: Tests, scoresheet: Scoresheet) -> list[Json]:
    ran = tests.run.get(slot, Ran())
    if name in scoresheet.cards:
        place = f"<p>At line {ran.line} of this cell in the source.</p>" if ran.line and ran.is_secret else ""
        message = scoresheet.result.exercises[name].message
        return [_shown({"text/plain": message, "text/html": scoresheet.cards[name] + place})]
    if ran.is_secret:
        ran = tests.showable(slot) if tests.has_run_without_hidden else Ran()
    outputs = []
    for output in ran.outputs:
        if "data" in output:
            bundle = output["data"].items()
            outputs.append(
                _shown({kind: each for kind, each in bundle if "text" in kind or picture_type(each)})
            )
        elif "text" in output:
            outputs.append(output)
    return outputs + ([_shown({"text/plain": traceback_text(ran)})] if ran.error else [])


def _shown(bundle: dict[str, Any]) -> Json:
    return {"output_type": "display_data", "data": bundle, "metadata": {}}
