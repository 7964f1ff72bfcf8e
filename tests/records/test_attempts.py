"""Which attempt counts, and for which assignment."""

import os

import pytest

from tests.support.quiz import Copy, grade, hand_in
from tests.support.term import brightspace, work

ON_TIME = {brightspace(1, 9): work("week1"), brightspace(2, 9): work("week1")}


def test_a_file_attached_again_to_the_next_week_changes_nothing(term):
    term.grade(ON_TIME)
    again = {brightspace(1, 19, "old.ipynb"): work("week1"), brightspace(1, 19): work("week2")}
    report = term.grade(again)
    assert [(result.notebook, result.score) for result in report.results] == [("week2", 5)]
    assert term.outcomes("week1") == {"1": ("graded", 2), "2": ("graded", 2)}
    assert "old.ipynb is week1, not week2, and was not graded" in term.notes("week2", "1")
    assert [result.notebook for result in term.grade(again).results] == ["week2"]


@pytest.mark.parametrize("stray", [work("week1", length=None), work("week1", why="Better late.")])
def test_a_stray_changes_no_mark_of_its_own_week(term, stray):
    term.grade(ON_TIME)
    others = {brightspace(student, 19): work("week2") for student in (2, 4)}
    report = term.grade(others | {brightspace(1, 19): stray, brightspace(3, 19): stray})
    assert term.outcomes("week1") == {"1": ("graded", 2), "2": ("graded", 2)}
    assert [term.outcomes("week2")[student] for student in "13"] == [("missing", None)] * 2
    assert "Pat No3 handed in week1 for week2; it changes no mark." in report.notes


def test_a_stray_can_be_counted_by_naming_its_assignment_and_is_then_late(term):
    term.grade(ON_TIME)
    download = {brightspace(student, 12): work("week2") for student in (1, 2, 4)}
    term.grade(download | {brightspace(3, 12): work("week1")}, "week1")
    assert term.outcomes("week1") == {
        "1": ("graded", 2),
        "2": ("graded", 2),
        "3": ("graded", 1.6),
        "4": ("missing", None),
    }
    assert term.outcomes("week2") == {}


def test_a_download_that_fits_two_assignments_is_not_guessed(term):
    both = {brightspace(1, 9, f"{week}.ipynb"): work(week) for week in ("week1", "week2")}
    with pytest.raises(ValueError, match="--assignment"):
        term.grade(both)
    assert [result.notebook for result in term.grade(both, "week2").results] == ["week2"]


def test_a_download_that_is_named_after_another_assignment_is_not_guessed(term, course, tmp_path):
    term.grade(ON_TIME)
    path = term.download({brightspace(3, 9): work("week1")}).rename(tmp_path / "Pixels-Week2-81.zip")
    with pytest.raises(ValueError, match="named after week2, but holds week1"):
        term.grade(path)
    assert "2 of 2 scores are final" in course("export")


def test_a_plain_folder_may_hold_several_assignments(term, tmp_path):
    uploads = {"a": {"one.ipynb": work("week1"), "two.ipynb": work("week2")}}
    assert [result.score for result in term.grade(hand_in(tmp_path / "class", uploads)).results] == [2, 5]


def test_the_whole_chapter_is_graded_for_the_week_that_was_cut_from_it(term):
    term.grade(ON_TIME | {brightspace(3, 9): bytes(Copy(why=None)), brightspace(4, 9): work("week1")})
    assert term.outcomes("week1")["3"] == ("needs_review", 2)


@pytest.mark.parametrize(
    ("older", "newer"),
    [(brightspace(1, 15), brightspace(1, 16)), ("pat_1_70_work.ipynb", "pat_1_71_work-1.ipynb")],
)
def test_an_older_download_never_replaces_a_newer_one(term, older, newer):
    term.grade({newer: work("week2")})
    report = term.grade({older: work("week2", shares=None)})
    assert term.outcomes("week2") == {"1": ("graded", 5)}
    assert "Of 2 attempts, attempt 2" in term.notes("week2", "1")
    assert "is not replaced" in report.notes[-1]


def test_without_times_a_download_that_was_read_before_stays_the_older(term):
    first = term.download({"Pat_1_assignsubmission_file/w.ipynb": work("week2", shares=None)})
    term.grade(first)
    term.grade({"Pat_1_assignsubmission_file/w.ipynb": work("week2")})
    term.grade(first)
    assert term.outcomes("week2") == {"1": ("graded", 5)}


def test_without_times_a_download_that_was_saved_earlier_is_the_older(term):
    older = term.download({"Pat_1_assignsubmission_file/w.ipynb": work("week2")})
    os.utime(older, (1e9, 1e9))
    report = term.grade({"Pat_1_assignsubmission_file/w.ipynb": work("week2", shares=None)})
    assert "carry no times, so it is not applied" in report.notes[-1]
    assert "it was saved last" in term.grade(older).results[0].notes[-1]
    assert term.outcomes("week2") == {"1": ("needs_review", 1)}


def test_a_fresh_worksheet_does_not_make_an_old_moodle_download_the_newer(term, tmp_path):
    def graded(path, day):
        (sheet := tmp_path / "sheet.csv").write_text(
            "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)\n"
            f'Participant 1,Pat,,8,"Monday, {day} January 2027, 12:00 PM"\n'
        )
        return term.grade(path, roster=sheet).results[0]

    old, new = (
        term.download({"Pat_1_assignsubmission_file/w.ipynb": work("week2", **sources)})
        for sources in ({"shares": None}, {})
    )
    assert [graded(*case).score for case in ((old, 18), (new, 25), (old, 25), (old, 25))] == [
        1,
        2.5,
        2.5,
        2.5,
    ]


def test_an_attempt_with_no_time_does_not_shed_a_penalty_unnoticed(term, tmp_path):
    term.grade({brightspace(1, 12): work("week1")})
    (result,) = term.grade(hand_in(tmp_path / "mail", {"1": {"w.ipynb": work("week1", why="New.")}})).results
    assert (result.status, result.score) == ("needs_review", 2)


def test_the_same_work_keeps_its_first_time(term):
    first, second = work("week2"), work("week2", shares=None)
    for day, content in ((25, first), (19, first), (20, second), (25, first)):
        term.grade({brightspace(1, day, f"day {day}.ipynb"): content})
    assert term.outcomes("week2") == {"1": ("graded", 5)}


@pytest.mark.parametrize(
    ("name", "content"), [("w.ipynb", "{"), ("w.pdf", "%PDF"), ("w.ipynb", work("week2"))]
)
def test_an_unusable_resubmission_leaves_the_mark_standing(term, course, name, content):
    term.grade(ON_TIME)
    term.grade(ON_TIME | {brightspace(1, 10, name): content}, "week1")
    assert term.outcomes("week1")["1"] == ("needs_review", 2)
    assert "holds no notebook" in course("attempts week1 1 --choose 2", status=1)
    course("attempts week1 1 --settle")
    term.grade(ON_TIME)
    assert term.outcomes("week1")["1"] == ("graded", 2)


def test_a_late_attempt_that_comes_to_less_is_flagged_and_the_better_can_be_chosen(term, course):
    download = {brightspace(1, 19): work("week2", squares=None), brightspace(1, 26): work("week2")}
    term.grade(download)
    assert term.outcomes("week2") == {"1": ("needs_review", 2)}
    assert "comes to 2, less than the 4 of attempt 1" in term.notes("week2", "1")
    assert "attempt 1 (2027-01-19 12:00 UTC): 4, which counts" in course(
        "attempts week2 'pat no1' --choose 1"
    )
    term.grade(download)
    assert term.outcomes("week2") == {"1": ("graded", 4)}
    assert (term.root / "submitted/1/week2/week2.ipynb").read_bytes() == work("week2", squares=None)

    term.grade({brightspace(1, 27): work("week2", squares="def squares(x): return x * x")})
    assert term.outcomes("week2") == {"1": ("needs_review", 4)}
    course("extend week2 1 2027-01-27")
    assert "chosen: attempt newest" in course("attempts week2 1 --choose newest")
    assert term.outcomes("week2") == {"1": ("graded", 5)}


def test_a_written_answer_that_a_new_attempt_drops_is_flagged_before_it_is_marked(term):
    term.grade({brightspace(1, 8): work("week1", why="Because."), brightspace(1, 9): work("week1")})
    assert term.outcomes("week1") == {"1": ("needs_review", 2)}


def test_grading_the_folders_own_copies_adds_no_attempt_and_keeps_the_time(term):
    term.grade({brightspace(1, 11): work("week1"), brightspace(1, 11, "helper.py"): "TOP = 1"})
    report = term.grade(term.root / "submitted")
    assert (report.graded, len(report.standings[0].attempts), report.results[0].score) == (0, 1, 1.8)
    assert report.standings[0].counted.upload.origin.startswith("Brightspace")


def test_newly_collected_work_is_never_written_over(term):
    term.grade(ON_TIME)
    collected = term.root / "submitted/1/week1/week1.ipynb"
    collected.write_bytes(b"not graded yet")
    term.grade({brightspace(1, 10): work("week1", why="Again.")})
    assert collected.read_bytes() == b"not graded yet"


def test_the_exchange_finds_the_feedback_of_a_renamed_notebook(term):
    files = {"mine (2).ipynb": work("week1"), "timestamp.txt": b"2027-01-09 10:00:00.000001 UTC"}
    files["submission_secret.txt"] = b"abc"
    hand_in(term.root / "submitted", {"a": {f"week1/{name}": content for name, content in files.items()}})
    term.grade(term.root / "submitted")
    feedback = {path.name: path.read_bytes() for path in term.root.glob("feedback/a/week1/*")}
    assert feedback["mine (2).html"] == feedback["week1.html"]
    assert all(feedback[name] == files[name] for name in ("timestamp.txt", "submission_secret.txt"))


def test_an_attempt_that_outlasts_an_unreadable_one_is_not_called_the_last_read(tmp_path):
    hand_in(tmp_path / "class", {"ann": Copy()})
    grade(tmp_path / "class", tmp_path / "out")
    next((tmp_path / "class").rglob("*.ipynb")).write_text("")
    (result,) = grade(tmp_path / "class", tmp_path / "out").results
    assert "Of 2 attempts, attempt 1 counts." in result.notes
