"""Run All on each untouched student notebook, in a real kernel."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from course import COURSE

WIDGET = "application/vnd.jupyter.widget-view+json"
FIGURES = {
    "00": [],
    "01": [f"10.{number}" for number in range(1, 10)],
    "02": [f"11.{number}" for number in range(1, 27)],
    "03": [f"B.{number}" for number in range(1, 10)],
    "04": [f"4.{number}" for number in range(1, 34)],
    "05": [f"5.{number}" for number in range(1, 16)],
    "90": [],
}
# The revision quiz and the index have no figures, and tests of their own.
WITH_FIGURES = [
    path for path in sorted(COURSE.notebooks.glob("*.ipynb")) if path.name[:2] not in ("91", "92")
]
LEAN = """import sys, threadpoolctl
assert not {"nbformat", "nbgrader", "sqlalchemy", "solutions"} & set(sys.modules)
assert {pool["num_threads"] for pool in threadpoolctl.threadpool_info()} == {1}"""


@pytest.mark.parametrize("path", WITH_FIGURES, ids=lambda path: path.stem)
def test_run_all_is_clean_and_shows_every_figure(path, tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(LEAN))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []

    bundles = [output.data for output in outputs if "data" in output]
    pictures = [bundle for bundle in bundles if "<img" in bundle.get("text/html", "")]
    assert not any("image/png" in bundle for bundle in bundles), (
        "a picture is stored twice, or has no alt text"
    )
    assert all(re.search(r'alt="[^"]{30,}"', picture.get("text/html", "")) for picture in pictures)
    captions = " ".join(
        re.findall(r"<b>Figure (.*?)</b>", "".join(picture["text/html"] for picture in pictures))
    )
    assert set(FIGURES[path.name[:2]]) <= set(re.findall(r"\w+\.\d+", captions))

    explorers = [picture for picture in pictures if "explorer-still" in picture["text/html"]]
    assert len(explorers) == sum(WIDGET in bundle for bundle in bundles) > 0
    states = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"]["state"].values()
    screens = [widget["state"] for widget in states if "failed" in widget["state"]]
    assert len(screens) == len(explorers)
    assert [screen["readout"] for screen in screens if screen["failed"] or not screen["readout"]] == []
