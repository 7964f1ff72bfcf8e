"""The repaired notebook with its outputs. nbgrader makes feedback of it, so it holds no hidden test."""

import json
from collections.abc import Sequence
from typing import Any

from grader.answers.reading import picture_type
from grader.notebooks.cells import grade_id
from grader.notebooks.markup import inert_markdown
from grader.sandbox.kernel import Json
from grader.scoring.plain.cards import traceback_text
from grader.scoring.plain.marks import Tests
from grader.scoring.plain.matching import Slot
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
    if name in scoresheet.cards:
        ran = tests.scored(slot)
        place = (
            f"<p>At line {ran.line} of this cell in the source.</p>"
            if ran and ran.line and ran.is_secret
            else ""
        )
        message = scoresheet.result.exercises[name].message
        return [_shown({"text/plain": message, "text/html": scoresheet.cards[name] + place})]
    ran, outputs = tests.already_showable(slot), []
    for output in ran.outputs:
        if "data" in output:
            bundle = output["data"].items()
            outputs.append(
                _shown({kind: each for kind, each in bundle if "text" in kind or picture_type(each)})
            )
        elif "text" in output:
            outputs.append(output)
    if (
        slot.cell
        and slot.is_students
        and not any("image/png" in output.get("data", ()) for output in outputs)
    ):
        # Only an answer that a person marks is drawn here. Other cells keep the figures that were saved.
        outputs += [_shown({picture_type(figure) or "": figure}) for figure in slot.cell.figures]
    return outputs + ([_shown({"text/plain": traceback_text(ran)})] if ran.error else [])


def _shown(bundle: dict[str, Any]) -> Json:
    return {"output_type": "display_data", "data": bundle, "metadata": {}}
