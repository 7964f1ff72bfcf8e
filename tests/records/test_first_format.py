"""A course folder that commit 46cd4fe really made; first_format/make.py tells what happened in it."""

import gzip
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.support.students import write_download
from tests.support.term import rows

EXPORT = Path("grading/week1-marks.csv")


@pytest.fixture
def before(course):
    """What that version exported."""
    zipfile.ZipFile(Path(__file__).with_name("first_format") / "folder.zip").extractall()
    exported = rows(EXPORT)
    EXPORT.unlink()
    return exported


def marks(table):
    return [
        [row[column] for column in ("student", "name", "status", "score", "score_so_far")] for row in table
    ]


def test_it_exports_the_same_marks_and_keeps_the_comments(before, course):
    assert [row["score"] for row in before] == ["10", "3.2", "9", "7", "", "", ""]
    assert [row["status"] for row in before[3:]] == ["needs_review", "graded", "unreadable", "missing"]
    gradebook = Path("grading/gradebook.db").read_bytes()
    parts = [entry["exercises"] for entry in json.loads(Path("grading/results.json").read_bytes())]
    course("export")
    assert rows(EXPORT) == before
    for old, new in zip(parts, json.loads(Path("grading/results.json").read_bytes()), strict=True):
        assert all(part.items() <= new["exercises"][name].items() for name, part in old.items())
    page = Path("grading/feedback/11/week1/week1.html").read_text(encoding="utf-8")
    assert "Which levels, exactly?" in page and "Levels that were clipped" in page
    assert gzip.decompress(min(Path("grading/backups").iterdir()).read_bytes()) == gradebook
    assert "2027-02-09" in course("attempts week1 17")


def test_grading_its_downloads_again_gives_the_same_marks(before, course):
    output = course("grade second.zip --jobs 1")
    assert "Di Dunn (14), week1, needs_review" in output and "Flo Fay" not in output
    course("export")
    assert marks(rows(EXPORT)) == marks(before)
    assert "attempt 2" not in course("attempts week1 14")


@pytest.mark.parametrize("lost", [".course/results/12", ".course"])
def test_a_lost_result_is_graded_again_and_not_left_out(before, course, quick_scoring, lost):
    shutil.rmtree(Path("grading", lost))
    assert "12 (week1)" in course("export", status=1)
    course("grade")
    course("export")
    assert marks(rows(EXPORT))[2] == marks(before)[2]
    assert rows(EXPORT)[1]["score"] == "3.2"


def test_lost_deadlines_are_named_and_nothing_is_changed(before, course):
    Path("grading/deadlines.json").rename("deadlines.json")
    assert "deadlines.json is missing" in course("export", status=1)
    Path("deadlines.json").rename("grading/deadlines.json")
    course("export")
    assert rows(EXPORT) == before


def test_an_answer_that_changes_again_after_the_upgrade_waits(before, course):
    with zipfile.ZipFile("second.zip") as archive:
        (name,) = archive.namelist()
        notebook = json.loads(archive.read(name))
    next(cell for cell in notebook["cells"] if cell["id"] == "undo_brighten")["source"] = "No idea."
    write_download("third.zip", {name.replace("926 AM", "927 AM"): json.dumps(notebook)})
    course("grade third.zip --jobs 1")
    course("export")
    assert [row["score"] for row in rows(EXPORT)[:4]] == ["10", "3.2", "9", ""]
