"""Each question's key against its oracle: a function in oracles/ that gets only what is given."""

import re
from functools import cache
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

import course.bank
from course import COURSE
from grader.authoring.sections import sections
from grader.notebooks import catalogue
from grader.notebooks.markup import markdown_parser
from grader.problem import bank
from grader.problem.form import read_answer
from grader.problem.judging import judged
from grader.problem.short import picture_png

DRAWS = 200
BANK = bank.questions(COURSE.package)
ORACLES = {
    name: oracle
    for path in Path(__file__).with_name("oracles").glob("*.py")
    for name, oracle in run_path(str(path)).items()
}
for_every_question = pytest.mark.parametrize("question", BANK, ids=lambda question: question.name)


@cache
def drawn(question):
    edition = question.practice_edition()
    return [edition.variant(number).posed for number in range(DRAWS)]


def finding(question, number, values):
    edition = question.practice_edition()
    return judged(edition, str(number), read_answer(question.name, values, edition.fields))


def as_typed(question, values):
    """As a student copies them from the key."""
    entries = {name: question.blanks[name].entries(value) for name, value in values.items()}
    return {name: typed if typed[1:] else typed[0] for name, typed in entries.items()}


@for_every_question
def test_an_independent_calculation_gives_the_keys_answer(question):
    for posed in drawn(question):
        independent = ORACLES[question.name](**posed.given)
        for name, blank in question.blanks.items():
            if blank.kind == "text":
                assert independent[name] == posed.answer[name] and posed.answer[name] in blank.options
            else:
                assert np.size(posed.answer[name]) == blank.count
                expected = np.ravel(independent[name]).astype(float)
                assert np.ravel(posed.answer[name]) == pytest.approx(
                    expected, abs=blank.tolerance / 10 + 1e-8
                )


@for_every_question
def test_the_numbers_are_fit_for_working_by_hand(question):
    assert 2 <= question.minutes <= 10
    for posed in drawn(question):
        for stated in re.findall(r"\d+(?:\.\d+)?", posed.text):
            assert len(stated.replace(".", "").strip("0")) <= 4, posed.text
        for name, blank in question.blanks.items():
            if blank.kind != "text":
                values = np.ravel(posed.answer[name]).astype(float)
                assert (abs(values) < 1e8).all() and (blank.kind == "number" or (values % 1 == 0).all())
                # Otherwise a plain 0 would pass for a small value.
                assert ((abs(values) < 1e-9) | (abs(values) > 2 * blank.tolerance)).all(), (name, values)
        assert not re.search(r"\d\.\d{6}|np\.\w+\(\d|\bnan\b|\+ ?-|- -", " ".join([posed.text, *posed.steps]))


@for_every_question
def test_the_numbers_are_drawn_afresh(question):
    assert len({(posed.text, *posed.steps) for posed in drawn(question)}) >= 40
    answers = [str(as_typed(question, posed.answer)) for posed in drawn(question)]
    assert max(map(answers.count, answers)) <= DRAWS / 4


@for_every_question
def test_the_key_is_marked_right_and_each_usual_slip_is_named(question):
    recognised = 0
    for number, posed in enumerate(drawn(question)[:20]):
        assert finding(question, number, as_typed(question, posed.answer)) == (1, "Right.")
        for slip in question.usual_slips(posed):
            share, message = finding(question, number, posed.answer | slip.values)
            assert share < 1 and slip.cause in message
            recognised += 1
    assert recognised >= 15


@for_every_question
def test_its_text_and_picture_can_be_set(question):
    for posed in drawn(question)[:3]:
        texts = [posed.text, *posed.steps, *(slip.cause for slip in posed.slips)]
        texts += [blank.about for blank in question.blanks.values()]
        html = markdown_parser(html=False).render("\n\n".join(texts))
        # A formula that cannot be read is shown as code.
        assert "$" not in html and not re.search(r"<code>[^<]*[\\^{]", html)
    assert bool(picture_png(posed)) == bool(posed.alt)


def test_the_bank_covers_every_section_and_reaches_the_handout():
    taught = {
        (int(chapter.name[:2]), section.number)
        for chapter in catalogue.assignments(COURSE)
        for section in sections(chapter.source)
        if section.number and 1 <= int(chapter.name[:2]) <= 5
    }
    assert {(question.chapter, question.section) for question in BANK} == taught
    assert len(BANK) >= 60
    assert {question.pose.__module__.rpartition(".")[2] for question in BANK} == set(course.bank.__all__)


@pytest.mark.parametrize(
    ("wanted", "same_as"),
    [(1, "1"), ([1, 2], "1-2"), ("1 – 2", "2;1"), ("1.2-3", "1.2, 1.3"), ("1.2-1.3", "1.3 1.2")],
)
def test_chapters_are_read_as_people_type_them(wanted, same_as):
    chosen = bank.on_chapters(BANK, wanted)
    assert chosen == bank.on_chapters(BANK, same_as) and 0 < len(chosen) < len(BANK)


@pytest.mark.parametrize("wanted", ["", "9", "1-9", "3-1", "1.99", "one", "1.2-2.3"])
def test_chapters_that_are_not_there_are_refused(wanted):
    with pytest.raises(ValueError, match="chapters"):
        bank.on_chapters(BANK, wanted)
