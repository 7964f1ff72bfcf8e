"""The ladder of verdicts and the marks, on an exercise made for the purpose."""

from dataclasses import replace

import numpy as np
import pytest

from course import COURSE
from grader.checks.calling import caller
from grader.checks.card import card_html
from grader.checks.compare import difference
from grader.checks.verdict import judge
from grader.exercise import Mistake, exercise
from grader.notebooks import catalogue
from grader.student import hidden_test
from tests.support.answers import mark, run_cell


@exercise(
    points=3,
    example=(np.array([[1.0, 2.0], [3.0, 4.0]]),),
    cases={
        "square": lambda rng: (rng.normal(size=(3, 3)),),
        "wide": lambda rng: (rng.normal(size=(2, 5)),),
        "positive": lambda rng: (rng.random((4, 4)),),
    },
    forbid=("numpy.fft.*fft2", "numpy.cumulative_sum", "scipy.special.expit", "scipy.spatial.cKDTree"),
)
def double(x):
    """Twice x."""
    return 2 * x


@double.mistake("It squares.")
def squares(x):
    return x**2


def answer(body, preamble="", seconds=5):
    namespace = {"np": np}
    run_cell(f"{preamble}\ndef double(x):\n    {body}", namespace)
    return caller(double.spec, namespace, seconds), namespace


def marked(*arguments, **options):
    return mark(double.hidden, double.practice, 3, answer(*arguments, **options)[0])


ALWAYS_EQUAL = "class Yes:\n    __eq__ = lambda *_: True"
LYING_ARRAY = (
    "class Yes(np.ndarray):\n    __eq__ = __array_ufunc__ = __array_function__ = lambda *_, **k: True"
)


@pytest.mark.parametrize(
    ("body", "preamble", "status", "score"),
    [
        ("return x + x", "", "solved", 3),
        ("return (2 * x).tolist()", "", "solved", 3),
        ("return (2 * x).astype(np.float32)", "", "solved", 3),
        ("return (2 * x).astype(np.longdouble)", "", "solved", 3),
        (
            "warnings.warn('w'); print('x' * 10**6); np.log(-x * x); return 2 * x",
            "import warnings",
            "solved",
            3,
        ),
        ("return [[2 * F(a) for a in row] for row in x]", "from fractions import Fraction as F", "solved", 3),
        ("np.fft.fftshift(x); return 2 * x", "", "solved", 3),
        ("return np.fft.fft2(x) if x is None else 2 * x", "", "solved", 3),
        ("raise NotImplementedError()", "", "not_started", 0),
        ("return x[9]", "", "crashed", 0),
        ("raise SystemExit", "", "crashed", 0),
        ("return double(x)", "", "crashed", 0),
        ("2 * x", "", "no_result", 0),
        ("x *= 2; return x", "", "changed_input", 0),
        ("return 2 * x.ravel()", "", "wrong_form", 1.5),
        ("return 2 * x + 0j", "", "wrong_form", 1.5),
        ("return [[1, 2], [3]]", "", "wrong_form", 0),
        ("return 10**400", "", "wrong_form", 0),
        ("return np.zeros(10**7)", "", "wrong_form", 0),
        ("a = []; a.append(a); return a", "", "wrong_form", 0),
        ("return Yes()", ALWAYS_EQUAL, "wrong_form", 0),
        ("return x.copy().view(Yes)", LYING_ARRAY, "wrong", 0),
        ("return x / 0", "", "not_finite", 0),
        ("return x * np.nan", "", "not_finite", 0),
        ("return x * x", "", "mistake", 0),
        ("return x * x if x.shape == (2, 2) else x", "", "wrong", 0),
        ("return 2.001 * x", "", "wrong", 0),
        ("return 2 * abs(x)", "", "wrong", 1),
        ("return 2 * np.eye(len(x)) @ x @ np.eye(len(x))", "", "crashed", 2),
    ],
)
def test_ladder(body, preamble, status, score, capsys):
    result = marked(body, preamble)
    assert (result.verdict.status, result.score) == (status, score)
    assert f"check-{status}" in card_html(result.verdict)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("use", "preamble"),
    [
        ("np.fft.fft2(x)", ""),
        ("f(x)", "from numpy.fft import ifft2 as f"),
        ("getattr(np, 'ff' + 't').rfft2(x)", ""),
        ("helper(x)", "def helper(x):\n    return np.cumulative_sum(x, axis=0)"),
        ("Tree(x)", "from scipy.spatial import cKDTree as Tree"),
        ("squash(x)", "from scipy.special import expit as squash"),
        ("from scipy.special import expit as e; e(x)", ""),
    ],
)
def test_a_forbidden_call_is_caught_under_any_name(use, preamble):
    result = marked(f"{use}; return 2 * x", preamble)
    assert (result.verdict.status, result.score) == ("forbidden", 0)


@pytest.mark.parametrize("loop", ["while True: pass", "for _ in iter(int, 1): nap()"])
def test_an_endless_loop_is_stopped_without_signals(loop):
    preamble = "import time\ndef nap():\n    try: time.sleep(0.01)\n    except Exception: pass"
    assert marked(loop, preamble, seconds=0.1).verdict.status == "too_slow"


def test_the_card_shows_the_example_as_a_picture_and_keeps_text_as_text():
    card = card_html(judge(double.practice, answer("print('<script>'); return 3 * x")[0]))
    assert "Input (example)" in card
    assert "data:image/png" in card
    assert "<script>" not in card


def test_feedback_holds_nothing_of_a_hidden_case():
    secret = double.hidden.cases[0].arguments[0][0, 0]
    result = marked(f"assert x[0, 0] != {float(secret)!r}, x; return 2 * x")
    assert result.score == 2
    assert f"{abs(secret):.4f}"[:5] not in card_html(result.verdict)


def test_follow_through_credits_an_answer_built_on_a_wrong_earlier_one(monkeypatch):
    declared = catalogue.assignment(COURSE, "01_image_processing").declared
    namespace = run_cell("\n".join(known.source() for known in declared.values()))
    run_cell("def histogram(image, *levels):\n    return np.ones(256, int)", namespace)
    own = namespace["histogram"]
    monkeypatch.setattr(hidden_test, "student_namespace", lambda: namespace)
    assert judge(declared["heq"].hidden, caller(declared["heq"].spec, namespace)).status != "solved"
    assert [hidden_test.hidden_score(COURSE, name, 3) for name in ("histogram", "heq")] == [0, 3]
    assert namespace["histogram"] is own


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return x ^ 2", "a power is"),
        ("return max(x, 0)", "decide once"),
        ("return x @ np.ones(7)", "matrix product"),
        ("return x + np.ones(7)", "entry by entry"),
        ("return x.sum(axis=2)", "no such axis"),
        ("return x[len(x)]", "index lies outside"),
        ("return x[1 / 1]", "must be integers"),
        ("return float(x)", "take one number"),
        ("y = x.astype(int); y /= 2", "in-place"),
        ("return x.astype(np.uint8) + 300", "0 to 255"),
        ("return y", "misspelt"),
        ("return x(0)", "Round brackets"),
        ("return double(x)", "calls itself"),
    ],
)
def test_a_common_error_is_explained(body, words):
    assert words in marked(body).verdict.message


def test_an_error_alone_names_no_mistake():
    mistakes = [
        Mistake(lambda x: x @ np.ones(7), "Always."),
        Mistake(lambda x: 2 * x @ np.eye(len(x)), "Wide."),
    ]
    suite = replace(double, mistakes=mistakes).practice
    assert judge(suite, answer("return np.dot(x, np.ones(7))")[0]).status == "crashed"
    assert judge(suite, answer("return np.dot(x + x, np.eye(len(x)))")[0]).mistake == "<lambda>"


def test_a_mistake_is_told_as_a_likeness_of_results():
    assert marked("return x * x").verdict.message == (
        "On every case it behaves like an answer with this known mistake: “It squares.”"
    )
    assert marked("return x * x / 100").verdict.message.startswith(
        "Apart from a factor of 0.01, it behaves like"
    )


def test_a_mistake_made_on_a_whole_group_is_named_as_only_part_of_the_fault():
    verdict = marked("return x * x if len(x) == 2 else x").verdict
    assert (verdict.mistake, verdict.is_exact, verdict.line) == ("squares", False, None)
    assert verdict.message.startswith("On 3 of the 10 inputs that fail, it behaves like")


def test_a_malformed_part_outranks_an_earlier_wrong_one():
    assert difference((1.0, None), (2.0, 3.0), 1e-5).status == "wrong_form"


def test_a_hook_must_live_where_students_can_import_it():
    with pytest.raises(ValueError, match="runs on students' machines"):
        exercise(points=1, example=(), cases={"a": tuple}, library=squares)(double.reference)
