"""Run All reaches the end with every answer wrong, also in the sections that call them through `network`."""

import nbformat
import pytest
from nbclient import NotebookClient

from course import COURSE
from grader.notebooks import catalogue
from tests.student.test_wrong_answers import wrong_answers

CHAPTER = catalogue.assignment(COURSE, "05_convolutional_networks")


@pytest.mark.slow
@pytest.mark.parametrize("kind, turn", [("declared", 1), ("mischief", 0)])
def test_run_all_reaches_the_end(kind, turn, tmp_path):
    answers = wrong_answers(CHAPTER, kind, turn)
    assert set(answers) == set(CHAPTER.exercises)
    notebook = nbformat.read(COURSE.notebooks / f"{CHAPTER.name}.ipynb", as_version=4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    states = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"]["state"].values()
    assert [widget["state"]["readout"] for widget in states if widget["state"].get("failed")] == []
