"""Slips, relations and shares, on exercises made for the purpose."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from course import COURSE
from grader.checks import values
from grader.checks.advice import advice
from grader.checks.calling import caller
from grader.checks.card import card_html
from grader.checks.diagnosing import diagnose
from grader.checks.diagnosis.search import search
from grader.checks.findings import symptom, with_findings
from grader.checks.suite import Outcome
from grader.checks.verdict import judge
from grader.exercise import Mistake, exercise
from tests.support.answers import mark, run_cell

CASES = {
    "wide": lambda rng: (rng.normal(size=(6, 8)), rng.uniform(1, 3)),
    "tall": lambda rng: (rng.normal(size=(9, 6)), rng.uniform(1, 3)),
}
EXAMPLE = (np.arange(30.0).reshape(5, 6) ** 1.5, 2.0)


@exercise(points=4, example=EXAMPLE, cases=CASES, shares={"negated": 0.25})
def centre(x, scale):
    """Subtract each column's mean, and divide by scale + 1."""
    return (x - x.mean(axis=0)) / (scale + 1)


@centre.mistake("The rows are centred.", share=0.75)
def by_rows(x, scale):
    return (x - x.mean(axis=1, keepdims=True)) / (scale + 1)


centre.telltale("sorts", r"sort\(", "Nothing needs sorting.")
RIGHT = "((x - x.mean(axis=0)) / (scale + 1))"


def written(body, above=""):
    return run_cell(f"{above}\ndef centre(x, scale):\n    " + body.replace("\n", "\n    ") + "\n")


def diagnosed(namespace):
    verdict = judge(centre.practice, caller(centre.spec, namespace, computing=0.2))
    return with_findings(verdict, centre.practice, search(centre.practice, namespace))


def marked(body):
    return mark(centre.hidden, centre.practice, 4, caller(centre.spec, written(body)))


@pytest.mark.parametrize(
    ("body", "kind", "line"),
    [
        ("d = x + x.mean(axis=0)\nreturn d / (scale + 1)", "sign", 0),
        ("d = x - x.mean(axis=0)\nreturn d / scale + 1", "brackets", 1),
        ("m = x.mean()\nreturn (x - m) / (scale + 1)", "axis", 0),
        ("m = x.sum(axis=0)\nreturn (x - m) / (scale + 1)", "function", 0),
        ("d = x - x.mean(axis=0)\nreturn x / (scale + 1)", "variable", 1),
        ("mean = x.mean(axis=0)\nreturn (x - maen) / (scale + 1)", "name", 1),
        ("μ = x.T.mean(axis=1); d = (x - μ).T\nreturn (d + 0 * x.T) / (scale + 1)", "transpose", 1),
        ("x -= x.mean(axis=0)\nreturn x / (scale + 1)", "in place", 0),
        ("d = 0 * x\nfor i in range(len(x)):\n    d[i] = x - x.mean(0)\nreturn d / (scale + 1)", "index", 2),
        ("print((x - x.mean(axis=0)) / (scale + 1))", "return", 0),
        (
            "d = []\nfor r in x:\n    d.append(r - x.mean(0))\n    return np.array(d) / (scale + 1)",
            "indentation",
            3,
        ),
        (
            "m, i = 0, 0\nwhile i < len(x):\n    m += x[i]\nreturn (x - m / len(x)) / (scale + 1)",
            "no update",
            1,
        ),
    ],
)
def test_a_slip_is_shown_by_its_line_and_kind_but_not_mended(body, kind, line):
    verdict = diagnosed(written(body))
    assert (verdict.slips[0].kind, verdict.slips[0].line) == (kind, body.split("\n")[line].strip())
    added = next(each for each in verdict.slips[0].mended.split("\n") if each.startswith("+"))
    assert added[1:] not in card_html(verdict, in_notebook=True)


@pytest.mark.parametrize(
    ("helper", "line"),
    [
        ("def less(x):\n    return x + x.mean(axis=0)", "return x + x.mean(axis=0)"),
        ("less = lambda x: x - x.mean(axis=0) / 2", "less = lambda x: x - x.mean(axis=0) / 2"),
        ("AXIS = 1\ndef less(x):\n    return x - x.mean(AXIS)", "AXIS = 1"),
        (
            "class Less:\n    def of(self, x):\n        return x - x.max(0)\nless = lambda x: Less().of(x)",
            "return x - x.max(0)",
        ),
    ],
)
def test_a_slip_is_found_in_a_helper(helper, line):
    verdict = diagnosed(written("return less(x) / (scale + 1)", helper))
    assert (verdict.diagnosis, verdict.line) == ("slip", line)


def test_the_fault_is_not_sought_in_an_exercise_that_is_solved():
    namespace = written("return less(-x) / (scale + 1)", "def less(x):\n    return x - x.mean(axis=0)")
    suspected = search(
        centre.practice, written("return less(x) / (scale + 1)", "less = lambda x: x + x.mean(0)"), ["less"]
    )
    assert all(slip[1] == "centre" for slip in suspected.get("slips", []))
    found = search(centre.practice, namespace, ["less"])
    assert [slip[1] for slip in found["slips"] + found["rivals"]] == ["centre"]


def test_a_notebook_spares_a_solved_exercise_and_suspects_a_failing_one():
    kernel = "def dft_matrix(n):\n    k = np.arange(n)\n    return np.exp(-2j * np.pi * np.outer(k, k) / n)\n"
    user = "def dft2(x):\n    return dft_matrix(len(x)) @ x @ dft_matrix(x.shape[1])\n"
    failing = diagnose(COURSE, "dft2", run_cell(kernel.replace("/ n", "/ (n + 1)") + user))
    assert failing.slips[0].function == "dft_matrix"
    # Dropping the helper's minus sign would mend this one too.
    solved = diagnose(
        COURSE,
        "dft2",
        run_cell(kernel + user.replace("(len(x))", "(len(x)).conj()").replace("[1])", "[1]).conj()")),
    )
    assert all(slip.function == "dft2" for slip in solved.slips + solved.rivals)
    assert solved.diagnosis


def test_a_slip_over_a_declared_mistake_names_both():
    verdict = diagnosed(written("d = x - x.mean(axis=1)[:, None]\nreturn d / scale + 1"))
    assert (verdict.mistake, verdict.line) == ("by_rows", "return d / scale + 1")
    card = card_html(verdict)
    assert card.index("brackets") < card.index(verdict.line) < card.index("The rows are centred.")


@pytest.mark.parametrize(
    ("body", "symptom", "cause"),
    [
        ("return (x - x.maen(axis=0)) / (scale + 1)", "It raised `AttributeError`.", "misspelt"),
        ("x -= x.mean(axis=0)\nreturn x / (scale + 1)", "It changed its input `x`.", "array itself"),
        ("return np.tan(x)", "The result is wrong in", "`scale` is never used"),
        ("return np.sort(np.tan(x), None) * scale", "The result is an array of shape", "sorting"),
    ],
)
def test_the_symptom_is_told_beside_its_cause(body, symptom, cause):
    verdict = diagnosed(written(body))
    assert verdict.message.startswith(symptom)
    assert cause in verdict.message
    assert card_html(verdict).count("Likely cause") == 1


def test_the_same_answer_gets_the_same_diagnosis():
    body = "d = x + x.mean(axis=0)\nreturn np.tan(d) / (scale - np.random.rand())"
    first, second = (values.dumps(search(centre.practice, written(body))) for _ in range(2))
    assert first == second != values.dumps({})


def test_with_no_slip_the_card_has_a_smaller_input_and_the_variables():
    verdict = diagnosed(written("waves = np.tan(x) * np.arctan(scale)\nreturn waves"))
    assert (verdict.diagnosis, verdict.case.arguments[0].shape) == (None, (2, 2))
    assert dict(verdict.variables)["waves"].startswith("float64 array of shape (2, 2)")
    assert "Your variables when it returned" in card_html(verdict)


def test_the_text_is_the_last_resort():
    sorting = diagnosed(written("y = np.sort(np.tan(x))\nreturn y * np.arctan(scale)"))
    assert (sorting.mistake, sorting.line) == ("sorts", "y = np.sort(np.tan(x))")
    assert diagnosed(written("return np.tan(x)")).mistake == "ignores_scale"
    assert diagnosed(written("m = np.sort(x, 0).mean(0)\nreturn (x + m) / (scale + 1)")).diagnosis == "slip"


@pytest.mark.parametrize(
    ("first", "words"),
    [
        ("y = np.sign(x)", "keeps only the sign"),
        ("y = x / np.abs(x).max()", "absolute value"),
        ("y = x + 0.37", "depends on `0.37`"),
        ("y = x.clip(-1e9, 1e9) + 1e-30", None),
    ],
)
def test_a_needless_step_or_number_is_blamed_only_if_the_result_depends_on_it(first, words):
    verdict = diagnosed(written(f"{first}\nreturn np.tan(y) * np.arctan(scale)"))
    assert (verdict.line, verdict.mistake) == (words and first, None)
    assert (words or "wrong in") in verdict.message


def test_a_return_of_other_parts_is_blamed_whatever_else_is_wrong():
    verdict = diagnosed(written("y = np.tan(x)\nreturn y, np.arctan(scale)"))
    assert (verdict.diagnosis, verdict.line) == ("slip", "return y, np.arctan(scale)")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("R * (1 + np.tan(scale * np.arctan(x)).clip(-1, 1) / 999)", "always close"),
        ("3 * R.T", "transposed, and apart from that is the right one times 3"),
    ],
)
def test_a_loose_or_double_relation_is_told_and_earns_no_share(change, words):
    verdict = marked(f"R = {RIGHT}\nreturn {change}").verdict
    assert (verdict.diagnosis, verdict.share) == ("relation", 0)
    assert words in verdict.message


def test_a_trial_does_not_index_an_endless_object():
    body = "m = np.sort(np.r_[x, x], 0).mean(0)\nreturn np.tan(x - m) * np.arctan(scale)"
    assert diagnosed(written(body)).line == body.split("\n")[1]


def test_a_crash_is_blamed_on_its_line_only_if_it_arose_there():
    assert diagnosed(written("return np.tan(x).nothing(scale)")).line == "return np.tan(x).nothing(scale)"
    inherited = diagnosed(written("w = np.ones(11) * scale\nreturn np.tan(x) + w"))
    assert (inherited.diagnosis, inherited.line) == ("error", None)


def test_trials_leave_variables_files_and_random_numbers_alone(tmp_path):
    (kept := tmp_path / "kept").write_text("mine")
    above = f"import os\nlog, table, calls, path = [], np.zeros(3), 0, {str(kept)!r}"
    body = """global calls
calls += 1; log.append(1); table[0] += np.random.rand()
for harm in (lambda: open(path, "w"), lambda: os.remove(path), lambda: np.save(path, x)):
    try:
        harm()
    except OSError:
        pass
return (x + x.mean(axis=0)) / (scale + 1)"""
    namespace, state = written(body, above), np.random.get_state()[1:3]  # noqa: NPY002
    before = dict(namespace)
    assert search(centre.practice, namespace)["slips"][0][0] == "sign"
    assert (namespace["log"], namespace["table"].any(), namespace["calls"]) == ([], False, 0)
    assert all(namespace[name] is before[name] for name in namespace)
    assert (list(tmp_path.iterdir()), kept.read_text()) == ([kept], "mine")
    np.testing.assert_equal(np.random.get_state()[1:3], state)  # noqa: NPY002


def test_code_that_cannot_be_copied_is_not_tried():
    namespace = written("note(1)\nreturn -" + RIGHT, "log = []\nnote = log.append")
    assert (search(centre.practice, namespace), namespace["log"]) == ({}, [])


@pytest.mark.parametrize("growth", ["a = a + a", "n = n * n", "v = np.append(v, v)"])
def test_a_trial_that_would_fill_the_memory_is_stopped(growth):
    body = f"a, n, v = [0], 3, x\nwhile len(x):\n    {growth}\nreturn {RIGHT}"
    assert search(centre.practice, written(body))["slips"][0][1] == "centre"


@pytest.mark.parametrize(
    ("change", "relation", "score"),
    [
        ("R.T", "transposed", 2),
        ("R.reshape(-1, 1)", "reshaped", 2),
        ("R.round(2)", "rounded", 2),
        ("R, scale", "wrapped", 2),
        ("-R", "negated", 1),
        ("R * 3", "scaled", 0),
        ("R / len(x)", "scaled", 0),
        ("R + 1", "shifted", 0),
        ("R[::-1]", "flipped", 0),
        ("abs(R)", "magnitude", 0),
        ("np.roll(R, 1, 0)", "moved", 0),
        ("R[1:]", "cropped", 0),
        ("np.pad(R[1:-1, 1:-1], 1)", "border", 0),
        ("R.T if len(x) == 9 else -R", None, 0),
        ("0 * R", None, 0),
        ("x", None, 0),
        ("np.array([])", None, 0),
        ("None", None, 0),
    ],
)
def test_a_relation_holds_on_every_case_and_may_earn_a_share(change, relation, score):
    result = marked(f"R = {RIGHT}\nreturn {change}")
    assert (getattr(result.verdict.relation, "name", None), result.score) == (relation, score)
    assert ("% of the points" in card_html(result.verdict)) == bool(score)


def test_a_mistake_earns_its_share_only_on_the_hidden_cases():
    assert marked("return (x - x.mean(axis=1)[:, None]) / (scale + 1)").score == 3
    pairs = zip(centre.practice.cases, centre.practice.mistakes[0].outcomes, strict=True)
    remembered = {case.arguments[1]: outcome for case, outcome in pairs}
    result = mark(centre.hidden, centre.practice, 4, lambda given: remembered.get(given[1], Outcome(0)))
    assert result.score == 0


@pytest.mark.parametrize("lazy", [lambda x, scale: x, lambda x, scale: 0, lambda x, scale: x[99]])
def test_a_share_is_refused_to_a_mistake_that_computes_nothing(lazy):
    with pytest.raises(ValueError, match="computes nothing"):
        assert replace(centre, mistakes=[Mistake(lazy, "Lazy.", 0.5)]).hidden


NUMBERS = arrays.arrays(
    st.sampled_from([bool, np.uint8, np.int64, np.uint64, np.float16, float, complex]),
    st.sampled_from([(), (0,), (1,), (5, 6), (6, 5), (30,), (3, 4), (7, 8), (5, 6, 1)]),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.recursive(
        NUMBERS | st.none() | st.text(max_size=2), lambda inner: st.lists(inner, max_size=2).map(tuple)
    )
)
def test_no_result_upsets_the_verdict_or_its_card(value):
    suite = replace(centre.practice, cases=centre.practice.cases[:1], mistakes=[])
    with np.errstate(all="raise"):
        assert "not right yet" in card_html(judge(suite, lambda arguments: Outcome(value)))


@pytest.mark.filterwarnings("error")
def test_huge_results_are_judged_and_shown_without_a_warning():
    huge = Outcome(1e308 * np.linspace(-1, 1, 12).reshape(3, 4))
    assert "not right yet" in card_html(judge(centre.practice, lambda arguments: huge))


@pytest.mark.parametrize(
    "findings",
    [
        None,
        {"slips": 3},
        {"slips": [("sign", "f", "x", "+ y")], "symptom": "of other code"},
        {"slips": [("no kind", "f", "x", "")]},
        {"smaller": (0, {})},
        {"smaller": (99, 1)},
    ],
)
def test_malformed_findings_change_nothing(findings):
    verdict = marked("return x").verdict
    findings = findings and {"symptom": symptom(verdict)} | findings
    assert with_findings(verdict, centre.practice, findings).message == verdict.message


@pytest.mark.parametrize(
    ("error", "line", "right", "wrong"),
    [
        ("only 0-dimensional arrays can be converted to Python scalars", "p = float(q)", ".item()", "math"),
        ("The truth value of an array with more", "d = np.linalg.norm(x, p)", "single value", "np.where"),
        ("arrays used as indices must be of integer", "y[np.sort(d)[:k]]", "argsort", "//"),
        ("arrays used as indices must be of integer", "share = y[near] / k", "not an integer", "//"),
    ],
)
def test_advice_is_what_the_line_bears_out(error, line, right, wrong):
    assert right in advice(error, line)
    assert wrong not in advice(error, line)


def test_a_passing_check_does_not_import_the_search():
    code = (
        "import sys, grader.student.verbs; sys.exit(any('checks.diagnosis' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
