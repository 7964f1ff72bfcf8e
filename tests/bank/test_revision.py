import random

import pytest

from course import COURSE
from course.bank.fourier import four_point_dft
from grader.problem import bank
from grader.problem.form import Field
from grader.problem.short import Blank
from grader.student import progress, revision_log
from grader.student.quiz import Quiz

BANK = bank.questions(COURSE.package)


def quiz_in(folder, pool=BANK, length=4, seed=0):
    return Quiz(COURSE, folder, pool, length, random.Random(seed))


def sit(quiz, missing=()):
    asked = []
    while not quiz.is_over:
        asked.append((quiz.question, quiz.posed))
        verdict = quiz.give_up() if quiz.question in missing else quiz.answer(quiz.posed.answer)
        assert quiz.posed.steps[-1] in verdict and ("✓" in verdict) != (quiz.question in missing)
        quiz.advance()
    return asked


def test_a_quiz_that_goes_well_mixes_chapters_and_asks_nothing_twice(tmp_path):
    quiz = quiz_in(tmp_path)
    asked = [question for question, _ in sit(quiz)]
    assert len({question.chapter for question in asked}) == len(asked) == 4
    assert "4 of 4" in quiz.summary() and "again:" not in quiz.summary()
    assert not set(asked) & {question for question, _ in sit(quiz_in(tmp_path))}
    assert "read again" not in progress.summary(COURSE, tmp_path)


def test_a_missed_kind_comes_back_now_and_next_time_and_names_its_section(tmp_path):
    quiz = quiz_in(tmp_path, [four_point_dft])
    first, again = sit(quiz, missing=[four_point_dft])
    assert first[1].text != again[1].text
    link = "01_image_processing.ipynb#2.-The-two-dimensional-DFT"
    assert (
        "0 of 1" in quiz.summary() and link in quiz.summary() and link in progress.summary(COURSE, tmp_path)
    )

    with (tmp_path / revision_log.FILE_NAME).open("ab") as log:
        log.write(b"\n\xff torn li")
    later = quiz_in(tmp_path, length=1, seed=1)
    assert [question for question, _ in sit(later)] == [four_point_dft]
    assert link not in progress.summary(COURSE, tmp_path)


def test_a_usual_wrong_value_is_named_and_any_other_is_only_called_wrong(tmp_path):
    quiz = quiz_in(tmp_path, [four_point_dft])
    slip = quiz.posed.slips[0]
    assert slip.cause in quiz.answer(quiz.posed.answer | slip.values)
    quiz.advance()
    verdict = quiz.answer(quiz.posed.answer | {"first": 99})
    assert "Not right: $X[0]$." in verdict and "comes out" not in verdict


@pytest.mark.parametrize("typed", ["", "seven", "1/0", "0%5", "2.5", "<b>"])
def test_what_cannot_be_read_is_not_marked(tmp_path, typed):
    quiz = quiz_in(tmp_path, [four_point_dft])
    assert "Not marked yet" in quiz.answer(quiz.posed.answer | {"first": typed})
    assert not quiz.is_answered and not revision_log.latest(tmp_path)


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        ("number", " −3 / 8", -0.375),
        ("number", "0,375", 0.375),
        ("number", "37.5 %", 0.375),
        ("whole", "51,200", 51200),
        ("whole", "1 051 200", 1051200),
        ("whole", "12,0", 12),
    ],
)
def test_numbers_are_read_as_people_type_them(kind, typed, value):
    assert Field("", kind).read(typed) == value


def test_a_per_cent_sign_means_what_the_question_asks_for():
    assert Blank("the accuracy, in per cent").read("85 %") == Blank("it, in per cent").read(85) == 85
    assert Blank("the probability").read("85 %") == 0.85
