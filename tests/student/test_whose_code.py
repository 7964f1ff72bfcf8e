"""`yours` keeps the course's data safe, and what it says of whose code ran is true."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from course import COURSE
from course.image_processing import explorers as chapter_one
from course.start_here import explorers
from course.yours import yours
from grader.notebooks import catalogue
from grader.student import guarded, runs
from tests.support.notebooks import empty_notebook

BRIGHTEN = catalogue.declared(COURSE, "00_start_here")["brighten"]
RIGHT = BRIGHTEN.source()
GREY = np.full((20, 20), 100, dtype=np.uint8)


def answer(body):
    return f"def brighten(image, amount):\n    {body}"


def right_but_first(line):
    return RIGHT.replace("    total =", f"    {line}\n    total =")


@pytest.fixture
def notebook():
    with empty_notebook() as notebook:
        notebook.cell("import numpy as np")
        yield notebook


def brighten(image=GREY):
    with runs.running() as run:
        return yours.brighten(image, 7), run


def test_an_answer_that_changes_its_input_changes_only_a_copy(notebook):
    notebook.cell(answer("image //= 2; return image"))
    result, run = brighten()
    assert (result == 50).all() and (GREY == 100).all()
    assert run.line() == "Running your `brighten` (it fails its check)."


@pytest.mark.parametrize(
    "body",
    ["return 1 / 0", "raise SystemExit", "return brighten(image, amount)", "pass", "return image[..., None]"],
)
def test_an_answer_that_gives_nothing_is_replaced_with_its_checks_sentence(notebook, body):
    notebook.cell(answer(body))
    result, run = brighten()
    assert (result == 107).all()
    assert run.line() == "Running a library stand-in for `brighten`."
    assert run.remarks()[0].endswith(yours._judged["brighten"].verdict.message)


@pytest.mark.parametrize("mending", ["import math", "class math: floor = int"])
def test_an_answer_is_judged_again_when_a_name_that_it_needs_appears(notebook, mending):
    notebook.cell(right_but_first("math.floor(1)"))
    assert "stand-in" in brighten()[1].line()
    notebook.cell(mending)
    assert brighten()[1].line() == "Running your `brighten`."


def test_an_endless_call_hands_over_and_smaller_ones_do_not(notebook, monkeypatch):
    monkeypatch.setattr(guarded, "SECONDS_PER_CALL", 0.1)
    notebook.cell(right_but_first("while image.size > 300: pass"))
    for image, words in [(GREY, "yours is too slow"), (GREY[:2], "Running your `brighten`.")]:
        result, run = brighten(image)
        assert (result == 107).all() and words in run.line()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("np.empty((len(image), len(image)))", "yours needs too much memory"),
        ("np.empty((len(image), 4000))", "Running your `brighten`."),
        ("assert len(image) != 250; np.empty((len(image), 4000))", "Running your `brighten`."),
        ("np.empty((len(image), len(image))); assert len(image) < 250", "yours needs too much memory"),
    ],
)
def test_an_answer_that_pairs_all_rows_hands_over_on_many_rows(notebook, line, words):
    notebook.cell(right_but_first(line))
    result, run = brighten(np.tile(GREY[:, :2], (500, 1)))
    assert (result == 107).all() and words in run.line()
    assert brighten()[1].line() == "Running your `brighten`."


def test_trying_an_answer_on_samples_keeps_the_figure_that_is_half_drawn(notebook):
    notebook.cell("import matplotlib.pyplot as plt")
    notebook.cell(right_but_first("len(image) > 100 and plt.close('all')"))
    figure = plt.figure()
    brighten(np.tile(GREY[:, :2], (500, 1)))
    assert plt.gcf() is figure
    plt.close(figure)


def test_what_an_answer_prints_on_samples_is_not_shown(notebook):
    notebook.cell(right_but_first("print(len(image))"))
    assert brighten(np.tile(GREY[:, :2], (500, 1)))[1].printed.text == "10000\n"


def test_many_slow_calls_share_one_allowance(notebook, monkeypatch):
    monkeypatch.setattr(guarded, "SECONDS_PER_RUN", 0.05)
    notebook.cell(right_but_first("sum(range(image.size // 400 * 10**6)); print(image.size, end=' ')"))
    with runs.running() as run:
        for _ in range(300):
            yours.brighten(GREY, 7)
    assert run.printed.text.count("400") < 100
    assert run.line().startswith("Running your `brighten`, a library stand-in for `brighten`, because")


def test_a_remembered_result_keeps_its_author(notebook, monkeypatch):
    monkeypatch.setattr(guarded, "SECONDS_PER_CALL", 0.1)
    explorer = chapter_one.equalization(lambda image, spread: image)
    slow = "def heq(image):\n    while image.size > 50_000: pass\n    return image"
    for spread, source, words in [
        (1, slow, "stand-in for heq, because yours is too slow"),
        (2, "", "stand-in for heq, because yours is too slow"),
        (3, "def heq(image): return image", "your heq (it fails its check)"),
        (4, "", "your heq (it fails its check)"),
    ]:
        notebook.cell(source)
        explorer.controls["spread"].value = spread
        assert words in explorer.screen.readout
        assert explorer.screen.readout.count("heq") == 1


def test_an_explorer_draws_a_wrong_result_or_says_why_it_cannot(notebook):
    explorer = explorers.brightness()
    by_the_stand_in = explorer.screen.picture
    for body, is_drawn in [("return image // 2", True), ("return image * 1j", False), ("return 'x'", False)]:
        notebook.cell(answer(body))
        explorer.refresh()
        assert (explorer.screen.picture != by_the_stand_in) == is_drawn == (not explorer.screen.remark)
        assert ("your brighten" in explorer.screen.readout) == is_drawn
        assert not explorer.screen.failed


@pytest.mark.parametrize("unfit", [{"a"}, {"b"}, {"a", "c"}, {"a", "b", "c"}, {"the data"}])
def test_only_the_functions_that_a_figure_fails_with_are_blamed(unfit):
    def attempt():
        used = [name for name in "abc" if name not in run.set_aside]
        run.notes |= {runs.CodeUsed(name, print, name, is_own=True, fault="Wrong."): None for name in used}
        return ValueError() if unfit & {*used, "the data"} else None

    run = runs.Run()
    remaining = run.recover(attempt(), attempt)
    assert set(run.set_aside) == unfit - {"the data"}
    assert bool(remaining) == ("the data" in unfit)
    assert remaining or {note.name for note in run.notes} == set("abc") - unfit


def test_stand_ins_are_named_together_after_the_students_own_code():
    own = runs.CodeUsed("b", print, "your `b`", is_own=True)
    notes = [runs.CodeUsed("a", print), own, runs.CodeUsed("c", print), runs.CodeUsed("d", print)]
    line = runs.Run(notes=dict.fromkeys(notes)).line()
    assert line == "Running your `b`, library stand-ins for `a`, `c` and `d`."
