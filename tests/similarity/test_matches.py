"""small_class.json holds twelve synthetic, model-written students' answers, some of them alike by nature."""

import random
from pathlib import Path

import pytest

from benchmarks.similarity import disguised, matches_in, read_class
from grader.similarity.fingerprints import code_fingerprint
from grader.similarity.matches import ComparedPart, Match

PARTS, HONEST = read_class(Path(__file__).with_name("small_class.json"))
LONG = ["convolve2d", "pseudoinverse_filter", "heq"]
MODEL = (
    "Every lighter pixel was limited to white in the first step, so all of them come back as the same grey. "
    "Once different levels have merged into one, no later step can tell them apart again."
)
OWN = (
    "I tried it on the cameraman and the sky went flat and stayed flat afterwards. My guess is that clipping "
    "throws away the ordering of the bright values, while the coat is fine since it never got near the top."
)
WHY = ComparedPart("why", True, MODEL, "Which pixels come back unchanged, and why not the others?")


def with_answers(**changes):
    answers = {student: dict(own) for student, own in HONEST.items()}
    for student, texts in changes.items():
        answers[f"synthetic-{student[1:]}"] |= texts
    return answers


def test_names_comments_layout_and_order_do_not_matter():
    one = "def f(x):\n    a = x.sum(axis=0)\n    b = x[1:] * 1e-3\n    return a + b"
    other = (
        'def f(data: list):\n    """Mine."""\n    q = (\n        data[1:]\n        * 0.001\n    )  # k\n'
        "    print(q); p = data.sum( axis = 0, )\n    return (p + q)"
    )
    assert code_fingerprint(one) == code_fingerprint(other) != code_fingerprint(one.replace("+", "-"))


def test_independent_students_are_not_listed():
    assert matches_in(PARTS, HONEST) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_disguised_copy_of_three_answers_is_listed(seed):
    copies = {name: disguised(HONEST["synthetic-04"][name], random.Random(seed)) for name in LONG}
    (match,) = matches_in(PARTS, with_answers(s09=copies))
    assert (match.students, match.source) == (["synthetic-04", "synthetic-09"], "classmate")
    assert set(LONG) <= set(match.parts)


def test_a_copy_is_listed_although_loose_matches_are_everywhere():
    def variant(number, name):
        """The same answer for the whole class, but for two statements."""
        own = f"\nx = (x + {number}) * {number} - x / {number}\ny = x[{number}:] ** {number} + {number}"
        return HONEST["synthetic-04"][name] + own

    answers = {f"s{number:02}": {name: variant(number + 3, name) for name in LONG} for number in range(30)}
    assert matches_in(PARTS, answers) == []
    assert [match.students for match in matches_in(PARTS, answers | {"copier": answers["s07"]})] == [
        ["copier", "s07"]
    ]


def test_two_who_copied_the_references_are_listed_each_alone_even_with_no_classmates():
    copies = {part.name: disguised(part.official, random.Random(0)) for part in PARTS}
    copies["why"] = MODEL
    matches = matches_in([*PARTS, WHY], {"a": copies, "b": copies})
    assert {(*match.students, match.source) for match in matches} == {
        (student, source) for student in "ab" for source in ("reference", "model answer")
    }


def test_one_shared_paragraph_is_listed_and_a_quoted_question_is_not():
    first, second = OWN.split(". ")
    texts = {"s01": OWN, "s02": f"{second.upper()} {first}.", "s03": WHY.given * 3, "s04": WHY.given * 3}
    answers = with_answers(**{student: {"why": text} for student, text in texts.items()})
    assert matches_in([*PARTS, WHY], answers) == [
        Match(["synthetic-01", "synthetic-02"], "classmate", ["why"])
    ]


def test_what_everybody_writes_is_no_match():
    same = HONEST["synthetic-04"]
    assert matches_in(PARTS, {f"s{number}": same for number in range(30)}) == []
