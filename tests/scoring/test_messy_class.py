"""A class of messy uploads, graded in one run."""

import csv
import json
import re

import nbformat
import pytest
from bs4 import BeautifulSoup

from tests.scoring.messy_uploads import COSTS_SQUARES, FULL_MARKS, OTHERS, PNG, UNREADABLE
from tests.support.quiz import (
    FULL,
    Copy,
    grade,
    hand_in,
    length,
    marks,
    squares,
)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.fixture(scope="module")
def results(out, tmp_path_factory):
    practice = {float(case.arguments[0][0]): case.expected.tolist() for case in squares.practice.cases}
    uploads = {name: upload for name, (upload, _) in (FULL_MARKS | UNREADABLE).items()} | OTHERS
    uploads |= {name: Copy(squares=source) for name, (source, _) in COSTS_SQUARES.items()}
    for name in ("practice hard-coded", "leaks its input"):
        uploads[name] = bytes(uploads[name]).replace(b"{practice}", repr(practice).encode())
    folder = hand_in(tmp_path_factory.mktemp("class"), uploads)
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    report = grade(folder, out)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
    assert len(report.results) == len(uploads)
    return {result.student: result for result in report.results}


@pytest.mark.parametrize("student", FULL_MARKS)
def test_a_right_answer_counts_however_it_arrives(results, student):
    result, note = results[student], FULL_MARKS[student][1]
    assert (result.status, marks(result), result.exercises["why"].score) == ("graded", FULL, None)
    assert note in " ".join(result.notes) if note else result.notes == []


@pytest.mark.parametrize("student", COSTS_SQUARES)
def test_a_fault_costs_only_its_exercise(results, student):
    result = results[student]
    assert (result.status, marks(result)) == ("graded", FULL | {"squares": 0})
    assert COSTS_SQUARES[student][1] in result.exercises["squares"].message


@pytest.mark.parametrize("student", UNREADABLE)
def test_an_unreadable_upload_has_a_cause_and_no_score(results, student):
    result = results[student]
    assert (result.notebook, result.status, result.score) == ("quiz", "unreadable", None)
    assert UNREADABLE[student][1] in " ".join(result.notes)


@pytest.mark.parametrize(
    ("student", "status", "expected"),
    [
        ("blank", "graded", (0, 0, 0)),
        ("skip tags", "graded", (0, 0, 0)),
        ("blank beside solved", "needs_review", (2, 4, 1)),
        ("better version lost", "needs_review", (1, 4, 1)),
        ("helper corrected further down", "graded", (2, 4, 1)),
        ("follow-through", "graded", (1, 4, 1)),
        ("follow-through past a loop", "graded", (0, 4, 1)),
        ("follow-through past a deleted cell", "graded", (0, 4, 1)),
        ("wrong twice", "graded", (1, 0, 1)),
        ("forbidden", "graded", (0, 4, 1)),
        ("one cell with a typo", "needs_review", (None, None, 0)),
        ("typo after defining", "needs_review", (None, 4, 1)),
        ("endless loop above it in its cell", "needs_review", (None, 4, 1)),
        ("name taken by its result", "needs_review", (None, 4, 1)),
    ],
)
def test_partly_right_work(results, student, status, expected):
    assert (results[student].status, tuple(marks(results[student]).values())) == (status, expected)


def test_a_mistake_is_named_and_follow_through_is_noted(results):
    result = results["follow-through"]
    assert result.exercises["length"].mistake == "keeps_signs"
    assert result.notes == ["shares has follow-through credit: it was marked with a correct length."]


def test_a_written_answer_is_zero_only_when_it_is_blank(results, out):
    assert results["blank"].exercises["why"].score == 0
    for student, status in (
        ("answer under the placeholder", "graded"),
        ("answer further down", "graded"),
        ("answer cell gone", "needs_review"),
    ):
        assert (results[student].status, results[student].exercises["why"].score) == (status, None)
        assert "My reason." in (out / "feedback" / student / "quiz/quiz.html").read_text(encoding="utf-8")


def test_nothing_of_a_submission_is_live(results, out):
    notebook = nbformat.read(out / "autograded/script/quiz/quiz.ipynb", as_version=4)
    nbformat.validate(notebook)
    cells = {cell.id: cell for cell in notebook.cells}
    assert {"image/png": PNG} in [output.data for output in cells["why-figures"].outputs]
    assert "\n" not in cells["why"].source
    for html in (cells["why"].source, (out / "feedback/script/quiz/quiz.html").read_text(encoding="utf-8")):
        page = BeautifulSoup(html, "html.parser")
        assert "<script>alert(1)</script>" in page.text
        assert not page.select("script, [onerror], [href^=javascript]")


def test_ids_stay_text_and_ungraded_work_stays_empty(results, out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert {"'=1+1", "Smith, Jr", "Zoë [2]"} <= rows.keys()
    assert (rows["blank"]["score"], rows["empty"]["score"], rows["clean"]["score"]) == ("0", "", "")
    stored = {entry["student"]: entry for entry in json.loads((out / "results.json").read_bytes())}
    assert (stored["clean"]["score"], stored["clean"]["max_score"], stored["empty"]["score"]) == (7, 10, None)


def test_feedback_holds_no_hidden_test_reference_or_flood(results, out):
    assert marks(results["leaks its input"])["squares"] == 0
    hidden = [
        f"{case.arguments[0][0]:.8f}"[:6] for exercise in (length, squares) for case in exercise.hidden.cases
    ]
    secret = re.compile(
        "|".join(
            map(
                re.escape,
                [*hidden, "reference = np.abs", "reference.sum", "The model answer", "HIDDEN TESTS"],
            )
        )
    )
    for path in [*out.glob("feedback/*/*/*"), *out.glob("autograded/*/*/*"), out / "results.json"]:
        assert not secret.search(path.read_text(encoding="utf-8")), path
        assert path.stat().st_size < 200_000
