"""A release that is repeated, after students have handed in."""

import copy
from dataclasses import replace

import pytest

from benchmarks import weather
from grader.teaching.release import compose, hand_out, settle_content
from tests.support.quiz import Copy, quiz
from tests.support.term import brightspace

CHAPTER = quiz()


def edited(chapter):
    source = copy.deepcopy(chapter.source)
    source.cells[-1].source = "That is really all."
    return replace(chapter, source=source)


def release(term, chapter=CHAPTER, points=(), due=None, replace=False):
    with term.folder.locked():
        new = compose([chapter], "quiz", None, "week3", points)
        settled, _ = settle_content(term.folder, new, [chapter], points, bool(due), False, replace)
        return hand_out(term.folder, settled, due, 10, None)[0]


@pytest.fixture
def week(term):
    week = release(term, points=["20"], due="2027-01-10")
    term.grade({brightspace(student, 12): bytes(Copy(week, why=None)) for student in (1, 2)})
    return week


@pytest.mark.parametrize("points", [[], ["20"]])
def test_new_terms_alone_leave_the_notebook_as_it_was_released(term, course, week, points):
    again = release(term, edited(CHAPTER), points, due="2027-01-11")
    assert (again.max_score, again.source.cells[-1].source) == (20, "That is all.")
    assert [
        cell.source.count("2027-01-11") for cell in again.source.cells if cell.id == "release-notice"
    ] == [1]
    assert term.outcomes("week3")["1"] == ("graded", 12.6)
    assert "2 of 2 scores are final" in course("export")


def test_other_text_or_points_still_need_replace(term, week):
    for chapter, points, due in ((edited(CHAPTER), [], None), (CHAPTER, ["30"], "2027-01-11")):
        with pytest.raises(ValueError, match="--replace"):
            release(term, chapter, points, due)


def test_replacing_keeps_the_total_and_regrades_those_outside_the_next_download(term, course, week):
    assert release(term, edited(CHAPTER), replace=True).parts == week.parts
    assert release(term, quiz(("length", "shares")), replace=True).max_score == 20
    assert "has changed since these were graded" in course("export", status=1)
    report = term.grade({brightspace(1, 12): bytes(Copy(week, why=None))})
    assert (report.graded, len(report.results)) == (2, 1)
    assert "2 of 2 scores are final" in course("export")


def test_an_ordinary_assignment_takes_terms_and_is_not_handed_out(course, tmp_path):
    weather.write_source(tmp_path / "grading")
    (name,) = {path.name for path in (tmp_path / "grading/source").iterdir()}
    assert "costs 5%" in course(f"release {name} --due 2027-01-10 --late-penalty 5")
    assert "is due 2027-01-12" in course(f"extend {name} ana 2027-01-12")
    assert not list((tmp_path / "grading/release").iterdir())
