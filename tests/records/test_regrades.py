"""A regrade of work that has not changed, as after a corrected test or with a newer engine."""

import pytest

from grader.authoring.sections import cut, with_points
from grader.grading import backlog, jobs
from grader.records import history
from grader.records.attempts import Key
from grader.scoring.digests import scoring_digest
from grader.teaching import changes
from grader.teaching.release import hand_out
from tests.records.conftest import score_by_reading
from tests.support.stock import stock_gradebook
from tests.support.term import WEEKS, brightspace, rows, work

FAILS = "fails"


@pytest.fixture
def regrade(term, monkeypatch):
    """Students 1 and 2 have all 2 points of `length`, and 3 has none. Returns what the regrade lists."""
    files = {brightspace(student, 9): work("week1") for student in (1, 2)}
    term.grade(files | {brightspace(3, 9): work("week1", length=None)})

    def regrade(scores):
        def score(job):
            scoresheet, wanted = score_by_reading(job), scores.get(job.students[0], "as before")
            if wanted == FAILS:
                return jobs.failure("week1", "It failed.")
            if wanted != "as before":
                scoresheet.result.exercises["length"].score = wanted
            return scoresheet

        started = history.now()
        monkeypatch.setattr(jobs, "do", score)
        monkeypatch.setattr(
            backlog, "scoring_digest", lambda *arguments: scoring_digest(*arguments) + started
        )
        term.grade()
        return "\n".join(changes.listing(term.folder, since=started))

    return regrade


def exported(course, term):
    told = course("export")
    return told, [float(row["score"]) for row in rows(term.root / "week1-marks.csv")]


def test_a_regrade_that_changes_nothing_says_nothing(term, regrade, course):
    assert regrade({}) == ""
    assert "No regrade has changed" in course("changes")


def test_a_rise_counts_at_once_and_a_fall_waits_until_it_is_accepted(term, regrade, course):
    listed = regrade({"1": 0.5, "3": 1})
    assert "week1, length: 2/2 → 0.5/2 (waits for you): Pat No1 (1)" in listed
    assert "week1, length: 0/2 → 1/2: Pat No3 (3)" in listed and "No2" not in listed
    assert term.outcomes("week1") == {"1": ("needs_review", 2), "2": ("graded", 2), "3": ("graded", 1)}
    told, scores = exported(course, term)
    assert "1 mark would fall" in told and scores == [2, 2, 1]
    # The next run still shows what waits, and no longer what does not.
    listed = regrade({"1": 0.5, "3": 1})
    assert "No1" in listed and "No3" not in listed and "No3" in course("changes")

    assert "Lowered 1 mark" in course("changes --accept")
    assert term.outcomes("week1")["1"] == ("graded", 0.5) and exported(course, term)[1] == [0.5, 2, 1]
    with stock_gradebook(term.root) as stock:
        assert stock.find_submission("week1", "1").score == 0.5
    kept = course("attempts week1 1")
    assert kept.count("regraded length: 2/2 → 0.5/2") == kept.count("accepted length: 2/2 → 0.5/2") == 1
    assert regrade({"1": 0.5, "3": 1}) == ""


def test_a_fall_that_was_turned_down_stays_so_until_a_regrade_gives_another_mark(term, regrade, course):
    regrade({"1": 1})
    assert "Kept 1 mark" in course("changes --keep") and "No mark is waiting" in course("changes --accept")
    assert regrade({"1": 1}) == "" and term.outcomes("week1")["1"] == ("graded", 2)
    assert "check had given 1 of 2" in term.folder.feedback_path("1", "week1").read_text(encoding="utf-8")
    assert "2/2 → 0/2 (waits" in regrade({"1": 0})


def test_correcting_the_test_again_ends_the_wait(term, regrade):
    regrade({"1": 0, "2": None})
    assert term.outcomes("week1")["2"] == ("needs_review", 2)
    assert "would fall" not in regrade({})
    assert term.outcomes("week1")["1"] == term.outcomes("week1")["2"] == ("graded", 2)


def test_a_failed_run_in_between_hides_no_fall(term, regrade):
    regrade({"1": FAILS})
    assert term.outcomes("week1")["1"] == ("error", None)
    assert "2/2 → 1/2 (waits" in regrade({"1": 1})


def test_new_work_is_no_regrade(term, regrade):
    term.grade({brightspace(1, 10): work("week1", length=None)})
    assert changes.listing(term.folder) == [] and term.outcomes("week1")["1"][1] == 0


def release_with(term, **points):
    with term.folder.locked():
        hand_out(term.folder, with_points(WEEKS["week1"], points, None), None, None, None)


def test_new_points_are_no_fall_and_every_manual_mark_follows_them(term, regrade):
    term.mark("week1", "1", 1.5)
    term.mark_in_formgrader("week1", "2", 3)
    release_with(term, length=1, why=6)
    assert regrade({}).splitlines()[1:] == ["  week1, the total: 3.5/5 → 4/7: Pat No1 (1)"]
    assert term.outcomes("week1") == {"1": ("graded", 4), "2": ("graded", 7), "3": ("graded", 0)}
    with term.folder.reading() as db:
        assert db.execute("SELECT who FROM course_mark ORDER BY student").fetchall() == [
            ("Kim",),
            ("formgrader",),
        ]
        assert history.read(db, Key("week1", "1"), "why")[-1].value["why"] == "new points"


def test_points_that_keep_their_proportions_change_no_total(term, regrade):
    term.mark("week1", "1", 1)
    release_with(term, length=20 / 3, why=10)
    assert regrade({}) == ""


def test_a_dropped_part_is_listed_with_its_manual_mark_and_the_total(term, regrade):
    term.mark("week1", "3", 3)
    with term.folder.locked():
        hand_out(term.folder, cut(WEEKS["week1"], "week1", None, ["why"]), None, None, None)
    listed = regrade({})
    assert "why: 3/3 → part dropped: Pat No3" in listed and "the total: 3/5 → 0/2: Pat No3" in listed


def test_a_fall_is_seen_through_a_change_of_points(term, regrade):
    release_with(term, length=10)
    assert "10/10 → 5/10 (waits" in regrade({"1": 5})


def test_the_table_of_parts_adds_up_to_the_exported_score(term, course):
    term.grade({brightspace(1, 11): work("week1", why="So."), brightspace(2, 9): work("week1", why="So.")})
    term.mark("week1", "1", 3)
    course("export --parts")
    columns = ["student", "length (2)", "why (3)", "late_penalty", "score", "max_score"]
    found = [[row[column] for column in columns] for row in rows(term.root / "week1-parts.csv")]
    assert [[cell and float(cell) for cell in row] for row in found] == [
        [1, 2, 3, 0.5, 4.5, 5],
        [2, 2, "", 0, "", 5],
    ]
