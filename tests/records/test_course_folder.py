"""Rerunning, resuming and marking by hand lose nothing."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
import pytest

from course import COURSE
from grader.records.folder import CourseFolder, FolderError
from grader.views.publishing import publish
from tests.support.quiz import FULL, Copy, blank, grade, hand_in, marks, quiz, squares_after
from tests.support.stock import stock_gradebook

STALLS_AFTER_THREE = """
import pathlib, sys, time
from tests.support.quiz import grade
from tests.support.stock import stock_gradebook

def progress(done, total):
    if done == 3:
        print("stalled", flush=True)
        time.sleep(100)

grade(*map(pathlib.Path, sys.argv[1:]), jobs=1, progress=progress)
"""


@pytest.fixture
def folder(tmp_path):
    return CourseFolder(tmp_path / "out")


@pytest.fixture
def uploads(tmp_path):
    return tmp_path / "class"


def mark_by_hand(folder, student, score):
    """As formgrader saves it."""
    with stock_gradebook(folder.root) as gradebook:
        entry = gradebook.find_grade("why", "quiz", "quiz", student)
        entry.manual_score, entry.needs_manual_grade = score, False
        gradebook.find_comment("why", "quiz", "quiz", student).manual_comment = "Well put."
        gradebook.db.commit()


def flagged(folder):
    with stock_gradebook(folder.root) as gradebook:
        return {
            submission.student_id
            for submission in gradebook.assignment_submissions("quiz")
            if submission.needs_manual_grade
        }


@pytest.mark.usefixtures("quick_scoring")
def test_only_changes_are_regraded_and_manual_marks_survive(folder, uploads):
    grade(hand_in(uploads, dict.fromkeys("abcd", Copy())), folder.root)
    assert flagged(folder) == set("abcd")
    for student in "abc":
        mark_by_hand(folder, student, 2.5)
    report = grade(uploads, folder.root)
    assert (report.graded, [result.score for result in report.results]) == (0, [9.5, 9.5, 9.5, 7])
    assert "Well put." in folder.feedback_path("a", "quiz").read_text(encoding="utf-8")

    hand_in(uploads, {"b": Copy(squares=None), "c": Copy(why="I changed my mind."), "d": blank()})
    for regraded in (3, 0):
        report = grade(uploads, folder.root)
        assert report.graded == regraded
        assert [result.score for result in report.results] == [9.5, 8.5, 9.5, 0]
        assert [result.student for result in report.results if result.status == "needs_review"] == list("bcd")
        assert flagged(folder) == {"c"}
    assert bytes(Copy()) in [path.read_bytes() for path in folder.root.glob("attempts/*")]

    mark_by_hand(folder, "c", 1)
    with folder.locked():
        assert [(standing.result.status, standing.result.score) for standing in publish(folder)][2] == (
            "graded",
            8,
        )
    with stock_gradebook(folder.root) as gradebook:
        assert [gradebook.find_submission("quiz", student).score for student in "abcd"] == [9.5, 8.5, 8, 0]


@pytest.mark.usefixtures("quick_scoring")
def test_an_exercise_added_after_collection_is_graded(folder, uploads):
    hand_in(uploads, {"a": Copy()})
    shorter = quiz(("length", "shares"))
    assert grade(uploads, folder.root, shorter).results[0].score == 6
    mark_by_hand(folder, "a", 3)
    assert grade(uploads, folder.root).results[0].score == 9
    for released, score in ((quiz(), 10), (shorter, 9)):
        with folder.locked():
            folder.install(released)
        assert grade(uploads, folder.root).results[0].score == score


@pytest.mark.usefixtures("quick_scoring")
def test_an_instructors_edits_stay_and_count(folder, uploads):
    grade(hand_in(uploads, {"a": Copy()}), folder.root)
    source, config = folder.notebook_path("source", "quiz"), folder.root / "nbgrader_config.py"
    notebook = nbformat.read(source, as_version=4)
    next(cell for cell in notebook.cells if cell.id == "squares-check").metadata.nbgrader.points = 5
    nbformat.write(notebook, source)
    config.write_text("# mine")
    (folder.root / "grades.csv").write_text("my marks")
    edited = source.read_bytes()
    for _ in range(2):
        assert marks(grade(uploads, folder.root).results[0]) == FULL | {"squares": 5}
    assert (source.read_bytes(), config.read_text()) == (edited, "# mine")
    assert [path.read_text() for path in folder.state.glob("replaced/*.csv")] == ["my marks"]


@pytest.mark.usefixtures("quick_scoring")
def test_a_released_week_is_graded_on_its_own_exercises(folder, uploads):
    week = quiz(("shares",), "week2", "quiz")
    with folder.locked():
        folder.install(week)
    (result,) = grade(hand_in(uploads, {"a": Copy(week)}), folder.root).results
    assert (result.notebook, result.status, marks(result)) == ("week2", "graded", {"shares": 4})


@pytest.mark.usefixtures("quick_scoring")
def test_the_folders_own_submitted_is_graded_in_place(folder):
    hand_in(
        folder.root / "submitted",
        {"a": {"quiz/quiz.ipynb": Copy(), "quiz/timestamp.txt": b"2027-01-02 03:04"}},
    )
    before = sorted(folder.root.glob("submitted/**/*"))
    assert [result.score for result in grade(folder.root / "submitted", folder.root).results] == [7]
    assert sorted(folder.root.glob("submitted/**/*")) == before
    with stock_gradebook(folder.root) as gradebook:
        assert str(gradebook.find_submission("quiz", "a").timestamp) == "2027-01-02 03:04:00"


@pytest.mark.usefixtures("quick_scoring")
def test_a_straggler_does_not_make_the_others_missing(folder, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("id\na\nb\nc\n")
    first = grade(hand_in(tmp_path / "first", {"a": Copy()}), folder.root, roster=roster)
    assert [(result.status, result.score) for result in first.results] == [
        ("graded", 7),
        *[("missing", None)] * 2,
    ]
    second = grade(hand_in(tmp_path / "second", {"b": Copy()}), folder.root, roster=roster)
    assert [result.score for result in second.results] == [7, 7, None]


@pytest.mark.usefixtures("quick_scoring")
def test_a_damaged_resubmission_leaves_the_mark_until_the_file_is_put_back(folder, uploads):
    grade(hand_in(uploads, {"a": Copy()}), folder.root)
    mark_by_hand(folder, "a", 3)
    (result,) = grade(hand_in(uploads, {"a": b"{"}), folder.root).results
    assert (result.status, result.score) == ("needs_review", 10)
    assert "cut short" in result.notes[0]
    (result,) = grade(hand_in(uploads, {"a": Copy()}), folder.root).results
    assert (result.status, result.score) == ("graded", 10)


def test_an_unrelated_folder_is_left_alone(folder, uploads):
    hand_in(folder.root, {"thesis": {"draft.txt": b"mine"}})
    with pytest.raises(FolderError, match="not a course folder"):
        grade(hand_in(uploads, {"a": Copy()}), folder.root)
    assert [path.name for path in folder.root.iterdir()] == ["thesis"]


def test_a_second_grader_says_so(folder, uploads):
    with folder.locked(), pytest.raises(FolderError, match="Another grader"):
        grade(hand_in(uploads, {"a": Copy()}), folder.root)


def test_a_killed_run_resumes_to_the_same_results_and_leaves_no_process(folder, uploads, tmp_path):
    hand_in(uploads, {f"s{number}": Copy(why=f"Reason {number}.") for number in range(8)})
    hand_in(uploads, dict.fromkeys(["s4", "s5"], Copy(squares=squares_after("while True: pass"))))
    grader = psutil.Popen(
        [sys.executable, "-c", STALLS_AFTER_THREE, uploads, folder.root],
        cwd=COURSE.root,
        stdout=subprocess.PIPE,
    )
    with grader.stdout:
        assert grader.stdout.readline()
    helpers = grader.children(recursive=True)
    grader.kill()
    grader.wait()
    deadline = time.monotonic() + 30
    while any(map(is_alive, helpers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert helpers
    assert grade(uploads, folder.root).graded == 5
    grade(uploads, tmp_path / "undisturbed")
    assert published(folder.root) == published(tmp_path / "undisturbed")


@pytest.mark.usefixtures("quick_scoring")
def test_stopping_at_any_write_loses_nothing(uploads, tmp_path, monkeypatch):
    """Each attempt gets one write further than the last, and then stops."""
    hand_in(uploads, {"a": Copy()})
    write, allowed = Path.replace, 0

    def write_until_stopped(draft, path):
        nonlocal allowed
        allowed -= path.is_relative_to(tmp_path / "out") and path.parent.name != "backups"
        if allowed < 0 and path.is_relative_to(tmp_path / "out"):
            raise KeyboardInterrupt
        write(draft, path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", write_until_stopped)
        for stops in range(30):  # noqa: B007
            allowed = 1
            with suppress(KeyboardInterrupt):
                grade(uploads, tmp_path / "out")
                break
    assert stops > 6
    grade(uploads, tmp_path / "undisturbed")
    assert published(tmp_path / "out") == published(tmp_path / "undisturbed")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def published(root):
    assert json.loads((root / "results.json").read_bytes())
    patterns = (
        "results.json",
        "grades.csv",
        "feedback/*/*/*.html",
        "autograded/*/*/*.ipynb",
        "submitted/*/*/*.ipynb",
    )
    return {path.relative_to(root): path.read_bytes() for pattern in patterns for path in root.glob(pattern)}
