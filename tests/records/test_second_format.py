"""A course folder that commit fdec3e9 really made; second_format/make.py tells what happened in it."""

import gzip
import os
import zipfile
from pathlib import Path

import pytest

from grader.grading import sorting
from grader.records import database, groups, markers, marks, rubrics
from grader.records.attempts import Key
from grader.records.folder import CourseFolder
from tests.support.term import rows, work

EXPORTS = {
    "grading/all-marks.csv": "export",
    "grading/total-marks.csv": "export --total",
    "week1-later-filled.csv": "export --assignment week1 --sheet week1-later.csv",
    "week2-filled.csv": "export --assignment week2 --sheet week2.csv",
}


@pytest.fixture
def before(course):
    """What that version exported."""
    zipfile.ZipFile(Path(__file__).with_name("second_format") / "folder.zip").extractall()
    return {name: rows(Path(name)) for name in EXPORTS}


def exported(course):
    for name, line in EXPORTS.items():
        Path(name).unlink()
        course(line)
    return {name: rows(Path(name)) for name in EXPORTS}


def without_notes(exports):
    return {name: [row | {"notes": ""} for row in table] for name, table in exports.items()}


def test_it_exports_the_same_marks_and_keeps_what_markers_entered(before, course):
    totals = [row["total"] for row in before["grading/total-marks.csv"]]
    assert totals == ["16.5", "11.1", "7.5", "12.2", "1", "0"]
    gradebook = Path("grading/gradebook.db").read_bytes()
    assert exported(course) == before
    assert gzip.decompress(min(Path("grading/backups").iterdir()).read_bytes()) == gradebook
    with CourseFolder(Path("grading")).reading() as db:
        assert database.setting(db, "format") == database.FORMAT
        assert [marker.name for marker in markers.read(db)] == ["Kim"]
        assert len(rubrics.read(db)["week1", "undo_brighten"].items) == 2
        assert len(groups.read(db, "week1", "brighten")) == 1
        assert rubrics.chosen_items(marks.read(db)[Key("week1", "12")]["undo_brighten"]) == ["1"]
    assert "Well argued." in Path("grading/feedback/11/week2/week2.html").read_text(encoding="utf-8")
    assert "2027-02-03" in course("attempts week1 14")


def test_grading_its_downloads_again_gives_the_same_marks(before, course):
    course("grade week1-later.zip --roster week1-later.csv --jobs 1")
    course("grade week2.zip --roster week2.csv --jobs 1")
    course("grade week3 --roster teams.csv --jobs 1")
    assert without_notes(exported(course)) == without_notes(before)
    assert "attempt 3" not in course("attempts week1 15")


def test_a_copy_that_it_passed_over_does_not_count_as_newer_work(term, monkeypatch):
    """That version recorded only the copy that it graded, so the other comes with the second reading."""
    files = {
        "ana/week1.ipynb": work("week1", why="Yes."),
        "ana/draft.ipynb": work("week1"),
        "bo.ipynb": work("week1"),
    }
    with monkeypatch.context() as earlier:
        earlier.setattr(sorting, "_spares", lambda *_: ())
        os.utime(download := term.download(files), (1, 1))
        term.grade(download)
    ana, _ = term.grade(files).standings
    assert [attempt.upload.file_name for attempt in ana.attempts] == ["week1.ipynb", "draft.ipynb"]
    assert ana.counted is ana.attempts[0]
