"""Manual marks, doubts and their history."""

import pytest

from grader.records import attempts, decisions, gradebook, history
from grader.records.attempts import Key
from grader.scoring.results import Doubt
from tests.support.stock import stock_gradebook
from tests.support.term import brightspace, work

KEY = Key("week1", "1")


@pytest.fixture
def graded(term):
    term.grade({brightspace(1, 11): work("week1", why="Because.")})
    return term


def standing(term):
    with term.folder.transaction() as db:
        return gradebook.refresh(db, "week1")[0]


@pytest.mark.parametrize("score", [-0.5, 3.5, float("nan")])
def test_a_mark_out_of_range_is_refused(graded, score):
    with pytest.raises(ValueError, match="between 0 and 3"):
        graded.mark("week1", "1", score)


def test_the_history_keeps_each_mark_with_its_marker(graded):
    graded.mark("week1", "1", 1, "Thin.")
    graded.mark_in_formgrader("week1", "1", 3)
    graded.mark("week1", "1", 2)
    with graded.folder.reading() as db:
        changes = [(change.who, change.value["score"]) for change in history.read(db, KEY, "why")]
    assert changes == [("Kim", 1), ("formgrader", 3), ("Kim", 2)]


def test_stock_nbgrader_sees_the_same_mark_comment_penalty_and_extension(graded, course):
    graded.mark("week1", "1", 3, "Well put.")
    course("extend week1 1 '2027-01-11 11:00'")
    with stock_gradebook(graded.root) as stock:
        submission = stock.find_submission("week1", "1")
        assert (
            submission.score - submission.late_submission_penalty == graded.outcomes("week1")["1"][1] == 4.5
        )
        assert f"{submission.duedate:%d %H:%M}, {submission.timestamp:%d %H:%M}" == "11 11:00, 11 12:00"
        assert stock.find_comment("why", "week1", "week1", "1").comment == "Well put."
        assert not submission.needs_manual_grade


def test_the_export_names_a_mark_that_formgrader_let_out_of_range(graded, course):
    graded.mark_in_formgrader("week1", "1", 15)
    assert "Pat No1, why: 15 of 3" in course("export")
    assert graded.outcomes("week1")["1"][0] == "needs_review"


def test_a_changed_answer_is_in_doubt_until_it_is_marked_again(graded):
    graded.mark("week1", "1", 3)
    graded.grade({brightspace(1, 11).replace("1200 PM", "100 PM"): work("week1", why="No reason.")})
    (doubt,) = standing(graded).doubts
    assert (doubt.kind, doubt.part, len(doubt.attempts)) == ("changed", "why", 2)
    graded.mark_in_formgrader("week1", "1", 3)
    assert standing(graded).doubts == []


def test_a_mark_for_another_answer_is_exported_only_once_it_is_confirmed(graded, course):
    graded.mark("week1", "1", 3)
    assert "1 of 1 scores are final" in course("export")
    graded.grade({brightspace(1, 11).replace("1200 PM", "100 PM"): work("week1", why="No reason.")})
    told = course("export")
    assert "0 of 1 scores are final" in told and "Answers still to mark: 1" in told
    assert "0 of 1 totals are final" in course("export --total")
    assert "1 of 1 scores are final" in course("export --unmarked-as-zero")
    (doubt,) = standing(graded).doubts
    with graded.folder.transaction() as db:
        decisions.settle(db, KEY, doubt.id, "Kim")
    assert "1 of 1 scores are final" in course("export")


def test_a_settled_doubt_stays_settled_through_a_regrade_until_it_is_reopened(graded):
    with graded.folder.transaction() as db:
        attempts.set_class_doubts(db, "week1", "test", {1: [Doubt("Look at this.")]})
    (doubt,) = standing(graded).doubts
    with graded.folder.transaction() as db:
        decisions.settle(db, KEY, doubt.id, "Kim")
    (graded.folder.state / "details.db").unlink()
    report = graded.grade()
    assert (report.graded, report.results[0].status) == (1, "graded")
    with graded.folder.transaction() as db:
        decisions.reopen(db, KEY, doubt.id, "Kim")
    assert standing(graded).result.status == "needs_review"


def test_the_mark_of_a_part_that_is_dropped_returns_with_it(graded):
    graded.mark("week1", "1", 3)
    source = graded.folder.notebook_path("source", "week1")
    original = source.read_text()
    source.write_text(original.replace('"grade_id": "why"', '"grade_id": "course-end"'))
    assert graded.grade().results[0].score == 1.8
    source.write_text(original)
    assert graded.grade().results[0].score == graded.grade().results[0].score == 4.5


def hand_in_with_modules(term, day, answer="from mine import length", **modules):
    files = {"work.ipynb": work("week1", length=answer, why="Because.")}
    files |= {
        f"{name}.py": code.encode()
        for name, code in ({"mine": "from inner import *", "inner": ""} | modules).items()
    }
    term.grade({brightspace(1, day, name): content for name, content in files.items()})


def mark_both_parts(term):
    with term.folder.transaction() as db:
        for part in ("length", "why"):
            decisions.set_mark(db, KEY, part, 1, "", "Kim")


@pytest.mark.parametrize("module", ["mine", "inner"])
def test_a_mark_waits_if_a_module_that_the_answer_imports_has_changed(term, course, module):
    hand_in_with_modules(term, 8)
    mark_both_parts(term)
    hand_in_with_modules(term, 9, **{module: "length = len"})
    assert [(doubt.kind, doubt.part) for doubt in standing(term).doubts] == [("changed", "length")]
    assert "0 of 1 scores are final" in course("export")


def test_a_regrade_does_not_doubt_a_mark_from_before_imports_were_kept(term):
    hand_in_with_modules(term, 8)
    mark_both_parts(term)
    hand_in_with_modules(term, 9, mine="length = len")
    with term.folder.transaction() as db:
        db.execute("""UPDATE course_attempt SET scored = json_remove(scored, '$.answers."length imports"')""")
    (term.folder.state / "details.db").unlink()
    assert term.grade().graded == 2
    assert standing(term).doubts == []


def test_a_script_that_no_answer_imports_leaves_the_marks_alone(term):
    hand_in_with_modules(term, 8, "import math")
    mark_both_parts(term)
    hand_in_with_modules(term, 9, "import math", mine="print(1)")
    assert len(standing(term).attempts) == 2 and standing(term).doubts == []
