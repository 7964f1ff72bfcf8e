"""Terms whose truth is known, on each LMS, with their downloads in any order. TERMS=20 tries more of them."""

import io
import os
import random
import re
import zipfile

import pytest

from grader.records import details, joining, students
from grader.teaching.exporting import ExportRequest, export_marks
from grader.views.publishing import publish
from tests.support.made_up_term import MOMENTS, MadeUpTerm
from tests.support.term import WEEKS, Term, rows

SEEDS = range(int(os.environ.get("TERMS", "1")))


def graded(root, truth, steps):
    """Whatever awaits a mark gets it at once, so the marks have to follow the work."""
    term = Term(root)
    for step in steps:
        for standing in term.grade(step.download, step.week, roster=step.sheet, teams=step.teams).standings:
            if standing.result.awaiting:
                answer = details.read_scoresheet(term.folder, standing.counted).answers["why"]["text"]
                term.mark(step.week, standing.key.student, round(truth.worth(answer), 1))
    return term


def exported(term, truth, week):
    """By student, the mark in their row of the newest sheet. Checks the feedback too."""
    sheet = truth.sheet(week, MOMENTS[week][1])
    said = export_marks(term.folder, ExportRequest(week), sheet)
    table = [row for row in rows(sheet.with_stem(f"{sheet.stem}-filled")) if "Possible" not in str(row)]
    (column,) = [title for title in table[0] if title.startswith((week, "Grade"))]
    listed = [student for student in truth.students if student.enrols <= MOMENTS[week][1]]
    for path in term.root.glob(f"{week}-*-feedback.zip"):
        archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
        for name in archive.namelist():
            assert owners(archive.read(name).decode()) == {truth.owner(week, addressee(truth, week, name))}
    assert not any("another assignment" in line for line in said)
    return {
        student: float(row[column]) if row[column] else None
        for student, row in zip(listed, table, strict=True)
    }


def owners(page):
    return set(re.findall(r"owner-\d-", page))


def addressee(truth, week, name):
    number = int(re.search(r"\d+(?=_assignsub|_\d{4}_|-77)", name)[0])
    if truth.lms != "Moodle":
        return truth.students[number % 100]
    if truth.modes[week] == "groups":
        return next(student for student in truth.students if truth.group_number(week, student) == number)
    return next(student for student, own in truth.participants[week].items() if own == number)


def record_of(term, truth):
    """Also checks that nobody on record is two people, or has another's work on their page."""
    with term.folder.locked():
        publish(term.folder)
    with term.folder.reading() as db:
        people, questions = students.people(db), students.questions(db)
    truly = {student: truth.student_with(person.ids) for student, person in people.items()}
    for page in term.root.glob("feedback/*/*/*.html"):
        assert owners(page.read_text(encoding="utf-8")) == {truth.owner(page.stem, truly[page.parts[-3]])}
    return people, questions, {week: term.results(week) for week in WEEKS}


def answer_questions(term, truth):
    with term.folder.transaction() as db:
        while questions := students.questions(db):
            one, other = (students.people(db)[student] for student in questions[0][:2])
            is_same = truth.student_with(one.ids) == truth.student_with(other.ids)
            (joining.join if is_same else joining.part)(db, one.student, other.student, "Kim")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("lms", ["Moodle", "Canvas", "Blackboard", "Brightspace"])
def test_nobody_has_anothers_mark_work_or_feedback_and_the_order_does_not_matter(
    quick_scoring, tmp_path, lms, seed
):
    chance = random.Random(f"{lms} {seed}")
    truth = MadeUpTerm(lms, chance, tmp_path)
    term = graded(tmp_path / "shuffled", truth, chance.sample(truth.steps, len(truth.steps)))
    assert record_of(term, truth) == record_of(graded(tmp_path / "in order", truth, truth.steps), truth)
    for week in WEEKS:
        for student, mark in exported(term, truth, week).items():
            assert mark in (None, pytest.approx(truth.true_mark(week, student), abs=0.011))
    answer_questions(term, truth)
    record_of(term, truth)
    for week in WEEKS:
        marks = exported(term, truth, week)
        assert marks == pytest.approx(
            {student: truth.true_mark(week, student) for student in marks}, abs=0.011
        )
