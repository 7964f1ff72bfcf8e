"""Feedback pages under the names, and in the form, in which each LMS takes them back."""

import json
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.files import zipped
from grader.names import plain
from grader.records.facts import BRIGHTSPACE, CANVAS, MOODLE

HOW_TO_UPLOAD = {
    MOODLE: (
        'Upload the worksheet first, and then this with "Upload multiple feedback files in a zip". '
        'That needs "Feedback files" ticked in the assignment\'s settings.'
    ),
    CANVAS: (
        'Upload it with the assignment\'s "Re-Upload Submissions". Canvas names feedback after the file '
        "that was handed in, so each page is inside a file of that kind: an .ipynb opens in Jupyter."
    ),
    BRIGHTSPACE: 'Upload it with the assignment\'s "Add Feedback Files", and then publish the feedback.',
}


def packed(origin: str, pages: Mapping[str, bytes], name: str, is_group: bool) -> dict[str, bytes]:
    """The files of the LMS's zip for one author, or none if it has no place for them.

    `pages` are by the notebook's name, and `name` is the student's or the group's.
    """
    lms, _, label = origin.partition("/")
    files = {f"{stem}-feedback.html": page for stem, page in pages.items()}
    if lms == MOODLE and label.isdecimal():
        # Moodle splits the name at underscores, and looks the number up: among the groups', for group work.
        title = name.replace("_", " ").replace("/", " ") if is_group else plain(name) or "student"
        folder = f"{title}_{label}_assignsubmission_file{'' if is_group else '_'}"
        return {f"{folder}/{path}": page for path, page in files.items()}
    if lms == BRIGHTSPACE:
        return {f"{label}/{path}": page for path, page in files.items()}
    if lms == CANVAS and (
        wrap := {".ipynb": _as_notebook, ".zip": zipped}.get(PurePosixPath(label).suffix.lower())
    ):
        return {label: wrap(files)}
    return {}


def _as_notebook(pages: Mapping[str, bytes]) -> bytes:
    """Jupyter shows a cell's saved output without running anything."""
    cells = [
        {
            "cell_type": "code",
            "id": f"feedback-{number}",
            "metadata": {"jupyter": {"source_hidden": True}},
            "source": "# Your feedback is this cell's output. Do not run the cell: that would clear it.",
            "execution_count": None,
            "outputs": [{"output_type": "display_data", "metadata": {}, "data": {"text/html": _body(page)}}],
        }
        for number, page in enumerate(pages.values(), 1)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}
    ).encode()


def _body(page: bytes) -> str:
    """Without the page's style sheet, which would restyle Jupyter itself."""
    return page.decode().partition("<body>")[2].rpartition("</body>")[0]
