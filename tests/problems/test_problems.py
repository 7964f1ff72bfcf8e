"""What must hold for every problem. benchmarks/problems.py does the same for 1,000 variants."""

import warnings
from functools import cache

import numpy as np
import pytest
from IPython.lib.pretty import pretty
from sklearn.svm import SVC

from benchmarks.problems import measure
from course import COURSE
from grader.checks import values
from grader.notebooks import catalogue
from grader.problem.edition import Variant, practice_edition, practice_paths
from grader.problem.form import Field, read_answer
from grader.problem.judging import judged
from tests.support.notebooks import empty_notebook

every_problem = pytest.mark.parametrize("name", practice_paths(COURSE))


@cache
def worked(name, variant):
    edition = practice_edition(COURSE, name)
    return edition.hook("problem").solve(edition.variant(variant))


def finding(name, variant, answer):
    edition = practice_edition(COURSE, name)
    return judged(edition, variant, read_answer(name, values.plain(answer), edition.fields))


def test_each_chapter_has_three_and_they_add_nothing_to_its_total():
    for chapter in catalogue.assignments(COURSE)[1:6]:
        assert len(catalogue.declared_problems(COURSE, chapter.name)) == 3
        assert chapter.problems == {}


@every_problem
def test_the_worked_answer_passes_on_its_own_data_and_on_no_other(name):
    for own in range(4):
        shares = [finding(name, variant, worked(name, own).answer).share for variant in range(4)]
        assert [share == 1 for share in shares] == [variant == own for variant in range(4)]


@every_problem
def test_missing_and_absurd_values_get_a_message_and_never_full_marks(name):
    right = worked(name, 1).answer
    for field, value in right.items():
        absurd = (
            ["?"] if isinstance(value, str) else [np.full(np.shape(value), number) for number in (-7, 1e300)]
        )
        for wrong in [None, {}, *absurd]:
            share, message = finding(name, 1, right | {field: wrong})
            assert share < 1 and message


@every_problem
def test_the_data_and_the_worked_solution_are_drawn_without_a_warning(name):
    edition = practice_edition(COURSE, name)
    with warnings.catch_warnings(action="error"):
        edition.hook("present")(edition.variant(1))
        worked(name, 1).picture()


@pytest.mark.parametrize(
    ("name", "slip", "share", "diagnosis"),
    [
        ("interference", lambda a: a | {"faint": a["faint"][::-1]}, 0.5, "exchanged"),
        ("interference", lambda a: a | {"faint": np.add(a["faint"], (64, 80))}, 0.5, "subtract the centre"),
        ("interference", lambda a: a | {"faint": np.multiply(a["faint"], (-1, 1))}, 0.5, "wrong way"),
        ("interference", lambda a: a | {"faint": np.negative(a["faint"]) % (128, 160)}, 1, "both"),
        ("number_plate", lambda a: {"length": a["length"] + 5, "plate": "ABC123"}, 0, "too long"),
        ("number_plate", lambda a: a | {"plate": "Z" + a["plate"][1:]}, 0.5, "5 of the characters"),
        ("number_plate", lambda a: a | {"plate": "B" + a["plate"][1:]}, 0.5, "No plate has B"),
        ("number_plate", lambda a: a | {"length": a["length"] - 1}, 1, "one pixel off"),
        ("number_plate", lambda a: a | {"plate": "-".join(a["plate"].lower())}, 1, "That is the plate"),
        ("equalize_by_hand", lambda a: a | {"merged": [0, 15]}, 0.75, "old levels"),
        ("cut_out_the_fish", lambda a: {"w": np.negative(a["w"]), "c": -a["c"]}, 0, "signs"),
        ("cut_out_the_fish", lambda a: a | {"c": a["c"] + 500}, 0, "c is too high"),
        ("widest_street", lambda a: a | {"leave_out": (a["leave_out"] + 1) % 24}, 0.75, "count from 0"),
        ("widest_street", lambda a: a | {"w": np.flip(a["w"])}, 0, "entries of w change places"),
        ("widest_street", lambda a: a | {"w": np.negative(a["w"])}, 0, "w changes its sign"),
        ("widest_street", lambda a: worked("widest_street", 2).answer, 0, "on the wrong side, such as"),
        ("widest_street", lambda a: a | {"b": -a["b"]}, 0.75, "minus the threshold"),
        ("choose_the_model", lambda a: a | {"model": 1}, 0.5, "clearly better"),
        ("run_your_clinic", lambda a: a | {"home_below": a["home_below"] - 5}, 0.5, "too low"),
        ("one_border_for_all", lambda a: a | {"border": a["border"] + 9}, 0, "lower border"),
        ("price_the_scan", lambda a: a | {"probability": 100 * a["probability"]}, 0.5, "per cent"),
        ("price_the_scan", lambda a: a | {"probability": f"{a['probability']:.1%}"}, 1, "That is"),
    ],
)
def test_a_typical_slip_is_named(name, slip, share, diagnosis):
    found = finding(name, 1, slip(worked(name, 1).answer))
    assert found.share == share and diagnosis in found.message, found


def test_a_soft_margin_is_named_even_when_the_wrong_sample_is_left_out():
    survey = practice_edition(COURSE, "widest_street").variant(1)
    for C, is_soft in ((1, True), (1e6, False)):
        svm = SVC(kernel="linear", C=C).fit(np.delete(survey.X, 4, axis=0), np.delete(survey.y, 4))
        found = finding("widest_street", 1, {"leave_out": 4, "w": svm.coef_[0], "b": svm.intercept_[0]})
        assert (found.share, "huge C" in found.message) == (0, is_soft), found


@pytest.mark.parametrize("typed", [(1.5, -2), np.array([[1.5], [-2]]), ["1,5", "−2"]])
def test_numbers_are_read_as_people_type_them(typed):
    assert Field("", count=2).read(values.plain(typed)).tolist() == [1.5, -2]


def test_a_set_will_do_only_where_the_order_does_not_matter():
    right = worked("equalize_by_hand", 1).answer
    assert finding("equalize_by_hand", 1, right | {"merged": set(right["merged"])}).share == 1
    ordered = worked("interference", 1).answer | {"faint": {9, 11}}
    assert "the order matters" in finding("interference", 1, ordered).message


@pytest.mark.parametrize("key", [7, 1.5, None])
def test_an_entry_whose_name_lost_its_quotes_is_told_so(key):
    """`{length: 7}` has the value of the student's variable `length` for a key."""
    found = finding("number_plate", 1, {"plate": "ACE234", key: 7})
    assert f"no entry called `{key}`" in found.message and "`length` is not filled in" in found.message


def test_a_variant_shows_its_shapes_and_types_and_not_the_generators_notes():
    data = Variant(photo=np.zeros((2, 3), np.uint8), noise=0.5, names=["a"], _pick=3)
    assert pretty(data) == ".photo: uint8 array of shape (2, 3)\n.noise: float\n.names: list of length 1"


def test_a_self_learner_draws_is_diagnosed_and_reads_the_worked_solution(monkeypatch):
    shown = []
    for module in ("grader.student.problems", "grader.student.verbs"):
        monkeypatch.setattr(
            f"{module}.display", lambda it, raw=False: shown.append(it["text/plain"] if raw else it.data)
        )
    answer = worked("run_your_clinic", 7).answer
    with empty_notebook() as notebook:
        notebook.cell('from course.notebook import *\nward = draw("run_your_clinic", 7)')
        for typed in (None, answer | {"home_below": 0}, answer):
            notebook.cell(f'run_your_clinic = {typed}\ncheck("run_your_clinic")')
        notebook.cell('hint("run_your_clinic")\nsolution("run_your_clinic")')
    expected = ["not started", "`home_below` is too low", ": solved", "Hint 1", f"**{answer['home_below']}**"]
    assert all(words in text for words, text in zip(expected, shown, strict=True)), shown


@pytest.mark.parametrize("variants", [1, 3, 5])
def test_the_benchmark_solves_as_few_variants_as_it_is_asked_to(variants):
    row = measure(practice_edition(COURSE, list(practice_paths(COURSE))[-1]).hook("problem"), variants)
    assert f"| {variants} of {variants} |" in row
    assert ("%" in row) == (variants > 1)
