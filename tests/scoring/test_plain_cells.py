"""An ordinary nbgrader notebook, as a real class hands it in."""

import copy
import json
from contextlib import closing
from dataclasses import replace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from benchmarks import weather
from course import COURSE
from grader.notebooks import ordinary
from grader.sandbox.processes import Sandbox
from grader.sandbox.settings import Setup
from grader.scoring.answer_key import AnswerKey
from grader.scoring.notebook import score_notebook

RIGHT = {name: right[0] for name, (_, right, _) in weather.ANSWERS.items()}
FULL = {"test_load": 2, "test_means": 2, "test_station": 2, "why": 0, "plot": None}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    weather.write_source(root := tmp_path_factory.mktemp("weather"))
    return root


@pytest.fixture(scope="module")
def grade(root):
    usual = AnswerKey.with_hidden_tests(ordinary.assignments(root)[0])

    def grade(notebook, change_source=None, files=None):
        key = usual
        if change_source:
            (assignment,) = ordinary.assignments(root)
            key = AnswerKey.with_hidden_tests(change_source(assignment) or assignment)
        return score_notebook(json.dumps(notebook).encode(), files or {}, key, sandbox)

    with closing(Sandbox(Setup.of(COURSE))) as sandbox:
        yield grade


def scores(record):
    return {name: part.score for name, part in record.result.exercises.items()}


def place(cells, name):
    return next(
        at for at, cell in enumerate(cells) if cell.metadata.get("nbgrader", {}).get("grade_id") == name
    )


def retype(cells, name, position):
    cell = cells[place(cells, name)]
    cells.insert(position, new_code_cell(cell.source))
    cell.source = weather.ANSWERS[name][0] + "    raise NotImplementedError()"
    cell.source = cell.source.replace("    raise", "    # YOUR CODE HERE\n    raise")


def strip(cells):
    for cell in cells:
        cell.metadata = {}
        del cell["id"]


DAMAGE = {
    "tests deleted": lambda cells: [cells.pop(place(cells, name)) for name in ("test_load", "test_station")],
    "imports deleted": lambda cells: cells.pop(place(cells, "imports")),
    "all duplicated": lambda cells: cells.extend(copy.deepcopy(cells[:-2])),
    "type changed": lambda cells: cells[place(cells, "means")].update(cell_type="raw"),
    "retyped above": lambda cells: retype(cells, "means", 2),
    "retyped at the end": lambda cells: retype(cells, "load", -3),
    "moved below its test": lambda cells: cells.insert(-3, cells.pop(place(cells, "load"))),
    "stripped": strip,
    "stripped, with a test deleted": lambda cells: [cells.pop(place(cells, "test_load")), strip(cells)],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_notebook_keeps_its_marks_and_gets_a_note(root, grade, damage):
    notebook = weather.answered(root, RIGHT)
    DAMAGE[damage](notebook.cells)
    record = grade(notebook)
    assert (scores(record), record.result.status) == (FULL, "graded")
    assert record.result.notes
    nbformat.validate(nbformat.reads(record.autograded, as_version=4))


def test_a_changed_test_or_data_file_gains_nothing(root, grade):
    notebook = weather.answered(root, RIGHT | {"load": "    return pd.read_csv(path)", "test_load": "pass"})
    record = grade(notebook, files={"data/readings.csv": b"city,month,celsius\nOulu,1,2"})
    assert scores(record) == FULL | {"test_load": 0}
    assert "notna" in record.cards["test_load"]


def test_partial_credit_and_text_on_stderr(root, grade):
    noisy = "    import warnings; warnings.warn('old')\n" + RIGHT["means"]
    record = grade(
        weather.answered(root, RIGHT | {"means": noisy, "station": weather.ANSWERS["station"][2][0]})
    )
    assert scores(record) == FULL | {"test_station": 1}


def test_nothing_that_is_shown_tells_of_a_hidden_test(root, grade):
    means = "    seen.append(city); print(city)\n    assert city == 'Oulu', city\n" + RIGHT["means"]
    station = "    def extremes(self):\n        raise ValueError(seen)"
    notebook = weather.answered(root, RIGHT | {"means": means, "station": station})
    notebook.cells.insert(2, new_code_cell("seen = []"))
    notebook.cells.append(new_code_cell("print('so far', seen)"))
    record = grade(notebook)
    assert scores(record) == FULL | {"test_means": 0, "test_station": 0}
    assert "hidden test" in record.result.exercises["test_means"].message
    assert (
        "ValueError" in record.cards["test_station"] and "so far ['Oulu']" in record.answers["plot"]["text"]
    )
    for secret in (weather.SECRET, "assert_series_equal", "labelled axes", "no readings"):
        assert secret not in repr(record)


def test_a_cell_that_never_ends_or_ends_python_costs_only_its_test(root, grade):
    def impatient(assignment):
        return replace(assignment, conventions=replace(assignment.conventions, cell_seconds=1))

    notebook = weather.answered(root, RIGHT | {"means": "    while True: pass"})
    notebook.cells[place(notebook.cells, "load")].source += "\nimport os\nos._exit(1)"
    assert scores(grade(notebook, impatient)) == FULL | {"test_means": 0}


def test_what_may_be_the_graders_fault_is_left_to_a_person(root, grade):
    record = grade(weather.answered(root, RIGHT | {"means": "    import absent_library"}))
    assert (scores(record), record.result.status) == (FULL | {"test_means": None}, "needs_review")
    assert "absent_library" in record.doubts[0].evidence["Python says"]

    record = grade(weather.answered(root, RIGHT), lambda assignment: replace(assignment, files={}))
    assert scores(record)["test_load"] is None and "needs a file" in record.doubts[0].note


def test_a_better_first_copy_is_left_to_a_person(root, grade):
    notebook = weather.answered(root, RIGHT)
    at = place(notebook.cells, "means")
    notebook.cells.insert(at + 1, copy.deepcopy(notebook.cells[at]))
    notebook.cells[at + 1].source = weather.MEANS + "    return None"
    assert grade(notebook).result.status == "needs_review"


@pytest.mark.parametrize("is_stripped", [False, True])
def test_a_written_answer_is_found_beside_its_cell(root, grade, is_stripped):
    notebook = weather.answered(root, {})
    notebook.cells.insert(-1, new_markdown_cell("They would <script>count</script>."))
    if is_stripped:
        strip(notebook.cells)
    record = grade(notebook)
    assert scores(record) == dict.fromkeys(FULL, 0) | {"why": None, "plot": None}
    assert "They would" in record.answers["why"]["text"] and "<script>" not in record.autograded
    assert "Why are the rows" in record.answers["why"]["question"]
