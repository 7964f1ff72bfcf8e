"""However a right notebook's cells are rearranged, its marks stay."""

from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.answers.own import saved_answer
from grader.answers.reading import parse_notebook
from grader.answers.recognition import Outline, recognise
from grader.sandbox.processes import Sandbox
from grader.scoring.answer_key import AnswerKey
from grader.scoring.notebook import score_notebook
from tests.support.quiz import FULL, RIGHT, SETUP, Copy, blank, marks, quiz, squares, squares_after

WEEK = quiz(("shares", "squares"), "week2", "quiz")
OUTLINES = [Outline.of(assignment) for assignment in (quiz(), WEEK)]


@pytest.fixture(scope="module")
def score():
    rubric = AnswerKey.with_hidden_tests(quiz())
    with closing(Sandbox(SETUP)) as sandbox:
        yield lambda notebook: score_notebook(bytes(notebook), {}, rubric, sandbox)


def with_helpers(is_endless=True):
    notebook = Copy(squares="def squares(x, n=TWO):\n    return power(x, n)")
    for source in ("from math import sqrt", "TWO = sqrt(4)", "def power(x, n):\n    return np.power(x, n)"):
        notebook.add(source, before="squares")
    return notebook.add(f"while {is_endless}: pass").add("x = squares(np.ones(3))\nprint(x)")


@settings(max_examples=40)
@given(st.data())
def test_shuffling_duplicating_stripping_and_retyping_change_no_mark(score, data):
    # Only now and then, since each such loop is waited out.
    notebook = with_helpers(data.draw(st.sampled_from([False, False, False, True]), label="endless"))
    some_cells = st.lists(st.sampled_from([cell["id"] for cell in notebook.cells]), max_size=4)
    for name in data.draw(some_cells, label="duplicated"):
        notebook.duplicate(name)
    for name in data.draw(some_cells, label="of another type"):
        notebook.change(name, cell_type=data.draw(st.sampled_from(["markdown", "raw", "code"])))
    for name in set(data.draw(some_cells, label="typed again in a new cell")):
        cell = notebook.cell(name)
        notebook.add(cell["source"], kind=cell["cell_type"])
        cell["source"] = next((given["source"] for given in blank().cells if given["id"] == name), "")
    notebook.cells[:] = data.draw(st.permutations(notebook.cells))
    if data.draw(st.booleans(), label="stripped"):
        notebook.strip()
    result = score(notebook).result
    assert marks(result) == FULL
    assert result.exercises["why"].score is None
    assert recognise(parse_notebook(bytes(notebook)), "upload", OUTLINES).assignment == "quiz"


def test_chance_in_an_answer_is_the_same_each_time(score):
    lines = (
        "import random; print(hash('a'), random.random(), np.random.rand(), random.Random().random())",
        "print(np.random.default_rng().random(), np.random.RandomState().rand())",
        "np.random.seed(); random.seed(); print(np.random.rand(), random.random())",
        "print(np.random.PCG64().random_raw(), random.SystemRandom().random()); x = -x[1:]",
    )
    notebook = Copy(squares=squares_after(*lines))
    card = score(notebook).cards["squares"]
    assert "It printed" in card
    with closing(Sandbox(SETUP)) as other:
        again = score_notebook(bytes(notebook), {}, AnswerKey.with_hidden_tests(quiz()), other)
    assert again.cards["squares"] == card


@pytest.mark.parametrize(
    ("notebook", "expected"),
    [(Copy(WEEK), "week2"), (Copy(WEEK).strip(), "week2"), (Copy().delete("length"), "quiz")],
)
def test_a_week_is_told_from_its_chapter(notebook, expected):
    recognition = recognise(parse_notebook(bytes(notebook)), "upload", OUTLINES)
    assert (recognition.assignment, recognition.doubt) == (expected, "")


def test_a_stranger_that_shares_one_name_is_doubted():
    notebook = parse_notebook(b'{"cells": [{"cell_type": "code", "source": "def length(a): return 1"}]}')
    assert "right file" in recognise(notebook, "essay", OUTLINES).doubt


def test_a_week_that_was_not_released_here_is_doubted():
    assert "week2" in recognise(parse_notebook(bytes(Copy(WEEK))), "upload", OUTLINES[:1]).doubt


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["data", "nbgrader"]), inner),
)


@given(st.sampled_from(["source", "id", "metadata", "outputs", "attachments", "cell_type"]), JSON)
def test_a_malformed_field_costs_at_most_its_cell(score, field, value):
    assert marks(score(Copy().change("squares", **{field: value})).result)["shares"] == FULL["shares"]


@pytest.mark.parametrize(
    "notebook",
    [
        with_helpers(),
        Copy().add("def squares(x):\n    return -x", before="squares"),
        Copy().add("def squares(x):\n    return -x"),
        Copy(squares="def squares(x):\n    return -x").add(RIGHT["squares"]),
        Copy(squares=None)
        .add("from numpy import *", "setup")
        .add("squares = lambda x: power(x, 2)", "squares"),
    ],
)
def test_a_later_week_gets_the_answer_that_was_graded(score, tmp_path, notebook):
    saved, handed_out = tmp_path / "saved.ipynb", tmp_path / "blank.ipynb"
    saved.write_bytes(bytes(notebook))
    handed_out.write_bytes(bytes(blank()))
    source, function = saved_answer(saved, handed_out, squares.practice)
    exec(source, pasted := {"np": np})
    assert marks(score(notebook).result) == FULL
    assert function(-3) == pasted["squares"](-3) == 9
    assert saved_answer(handed_out, handed_out, squares.practice) == ("", None)
