"""The repaired notebook with its outputs. nbgrader makes feedback of it, so it holds no hidden test."""

import json
from collections.abc import Sequence
from typing import Any

from grader.answers.reading import picture_type
from grader.notebooks.cells import grade_id
from grader.notebooks.markup import inert_markdown
from grader.sandbox.messages import Json
from grader.scoring.plain.cards import traceback_text
from grader.scoring.plain.marks import PlainTestScorer
from grader.scoring.plain.matching import MatchedCell
from grader.scoring.results import Scoresheet


def autograded_notebook(
    blank: Json, matches: Sequence[MatchedCell], tests: PlainTestScorer, scoresheet: Scoresheet
) -> str:
    metadata = {grade_id(cell): cell["metadata"] for cell in blank["cells"] if grade_id(cell)}
    last = {matched.original: matched for matched in matches} | {
        matched.original: matched for matched in matches if matched.has_student_text
    }
    cells = []
    for position, matched in enumerate(matches):
        name = matched.original.name if matched.original and last[matched.original] is matched else ""
        cell: Json = {"id": f"cell-{position}", "metadata": metadata.get(name, {}), "source": matched.text}
        if matched.kind == "code":
            cell |= {
                "cell_type": "code",
                "execution_count": None,
                "outputs": _outputs(matched, name, tests, scoresheet),
            }
        else:
            attachments = matched.cell.attachments if matched.cell else {}
            cell |= {"cell_type": "markdown", "attachments": attachments}
            if matched.has_student_text:
                cell["source"] = inert_markdown(matched.text, attachments)
        cells.append(cell)
    return json.dumps({"cells": cells, "metadata": blank["metadata"], "nbformat": 4, "nbformat_minor": 5})


def _outputs(matched: MatchedCell, name: str, tests: PlainTestScorer, scoresheet: Scoresheet) -> list[Json]:
    if name in scoresheet.cards:
        report = tests.scored(matched)
        place = (
            f"<p>At line {report.line} of this cell in the source.</p>"
            if report and report.line and report.is_secret
            else ""
        )
        message = scoresheet.result.exercises[name].message
        return [_shown({"text/plain": message, "text/html": scoresheet.cards[name] + place})]
    report, outputs = tests.already_showable(matched), []
    for output in report.outputs:
        if "data" in output:
            bundle = output["data"].items()
            outputs.append(
                _shown({kind: data for kind, data in bundle if "text" in kind or picture_type(data)})
            )
        elif "text" in output:
            outputs.append(output)
    if (
        matched.cell
        and matched.has_student_text
        and not any("image/png" in output.get("data", ()) for output in outputs)
    ):
        # Only an answer that a person marks is drawn here. Other cells keep the figures that were saved.
        outputs += [_shown({picture_type(figure) or "": figure}) for figure in matched.cell.figures]
    return outputs + ([_shown({"text/plain": traceback_text(report)})] if report.error else [])


def _shown(bundle: dict[str, Any]) -> Json:
    return {"output_type": "display_data", "data": bundle, "metadata": {}}
