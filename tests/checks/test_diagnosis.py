"""Slips, relations and shares, on exercises made for the purpose."""

import subprocess
import sys
from dataclasses import replace
from html import escape

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from course import COURSE
from grader.checks import diagnosing, values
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
    column_means = x.mean(axis=0)
    return (x - column_means) / (scale + 1)


@centre.mistake("The rows are centred.", share=0.75)
def by_rows(x, scale):
    return (x - x.mean(axis=1, keepdims=True)) / (scale + 1)


RIGHT = "((x - x.mean(axis=0)) / (scale + 1))"


def written(body, above=""):
    return run_cell(f"{above}\ndef centre(x, scale):\n    " + body.replace("\n", "\n    ") + "\n")


def diagnosed(namespace):
    verdict = judge(centre.practice, caller(centre.spec, namespace, cpu_seconds=0.2))
    return with_findings(verdict, centre.practice, search(centre.practice, namespace))


def marked(body):
    return mark(centre.hidden, centre.practice, 4, caller(centre.spec, written(body)))


@pytest.mark.parametrize(
    ("body", "words", "line"),
    [
        ("d = x + x.mean(axis=0)\nreturn d / (scale + 1)", "A sign is wrong in `x + x.mean(axis=0)`", 0),
        ("d = x - x.mean(axis=0)\nreturn d / scale + 1", "`d / scale + 1` is grouped wrongly", 1),
        ("m = x.mean()\nreturn (x - m) / (scale + 1)", "`x.mean()` is not told which axis", 0),
        ("m = x.sum(axis=0)\nreturn (x - m) / (scale + 1)", "`sum` is not the function", 0),
        ("d = x - x.mean(axis=0)\nreturn x / (scale + 1)", "`x` is the wrong variable", 1),
        ("mean = x.mean(axis=0)\nreturn (x - maen) / (scale + 1)", "`maen` is not the name", 1),
        (
            "μ = x.T.mean(axis=1); d = (x - μ).T\nreturn (d + 0 * x.T) / (scale + 1)",
            "has its rows where its columns",
            1,
        ),
        ("x -= x.mean(axis=0)\nreturn x / (scale + 1)", "on the array `x` itself", 0),
        (
            "d = 0 * x\nfor i in range(len(x)):\n    d[i] = x - x.mean(0)\nreturn d / (scale + 1)",
            "only its entry for `i`",
            2,
        ),
        ("print((x - x.mean(axis=0)) / (scale + 1))", "`print` shows the value", 0),
        (
            "d = []\nfor r in x:\n    d.append(r - x.mean(0))\n    return np.array(d) / (scale + 1)",
            "inside `for r in x`, but belongs after it",
            3,
        ),
        (
            "m, i = 0, 0\nwhile i < len(x):\n    m += x[i]\nreturn (x - m / len(x)) / (scale + 1)",
            "`i` does not move on",
            1,
        ),
    ],
)
def test_a_slip_is_told_in_the_student_s_names_and_mended_only_on_request(body, words, line):
    verdict = diagnosed(written(body))
    assert words in verdict.message
    assert verdict.line == body.split("\n")[line].strip()
    added = next(row for row in verdict.slips[0].mended.split("\n") if row.startswith("+"))
    assert escape(added) not in card_html(verdict, in_notebook=True)
    assert escape(added) in card_html(verdict).partition("<details")[2]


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


def test_calling_the_wrong_one_of_ones_own_helpers_is_a_slip():
    helpers = "def less(x):\n    return x - x.mean(axis=0)\ndef grown(x):\n    return np.add(x, 1)"
    verdict = diagnosed(written("d = grown(x)\nless(x)\nreturn d / grown(scale)", helpers))
    (slip,) = verdict.slips
    assert slip.line == "d = grown(x)" and "`grown` is not the function" in slip.sentence
    assert "d = less(x)" in slip.mended


def test_the_fault_is_not_sought_in_an_exercise_that_is_solved():
    namespace = written("return less(-x) / (scale + 1)", "def less(x):\n    return x - x.mean(axis=0)")
    suspected = search(
        centre.practice, written("return less(x) / (scale + 1)", "less = lambda x: x + x.mean(0)"), ["less"]
    )
    assert all(slip[1] == "centre" for slip in suspected.get("slips", []))
    found = search(centre.practice, namespace, ["less"])
    assert [slip[1] for slip in found["slips"]] == ["centre"]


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
    assert all(slip.function == "dft2" for slip in solved.slips)
    assert solved.diagnosis


@pytest.mark.parametrize(("shape", "status"), [((5, 6), "too_slow"), ((9, 6), "solved")])
def test_a_slow_call_after_the_example_gets_the_full_time(monkeypatch, shape, status):
    monkeypatch.setattr(diagnosing, "SHORT_LIMIT", 0.03)
    body = f"""started = time.process_time()
while x.shape == {shape} and time.process_time() < started + 0.1:
    pass
return {RIGHT}"""
    assert diagnosing.diagnose_on(centre.practice, written(body, "import time")).status == status


def test_a_loop_that_a_slip_makes_endless_on_a_later_case_is_not_waited_for(monkeypatch):
    def without_patience(spec, namespace, cpu_seconds=None):
        return caller(spec, namespace, cpu_seconds=0.05) if cpu_seconds else pytest.fail

    monkeypatch.setattr(diagnosing, "caller", without_patience)
    body = f"i = len(x)\nwhile i != 1:\n    i -= 2\nreturn {RIGHT}"
    verdict = diagnosing.diagnose_on(centre.practice, written(body))
    assert verdict.status == "too_slow" and verdict.slips


def test_a_slip_that_is_false_of_the_shown_input_names_its_own():
    source = """def convolve2d(x, h):
    (M, N), (P, Q) = x.shape, h.shape
    y = np.zeros((M + P - 1, N + Q - 1))
    for j, k in np.ndindex(P, Q):
        y[j : j + M, k : k + N] = h[j, k] * x
    return y"""
    first, second = diagnose(COURSE, "convolve2d", run_cell(source)).slips
    assert first.sentence.startswith("Each iteration overwrites")
    assert second.sentence.startswith("On another input (uint8 inputs): ")


def test_two_slips_are_shown_only_if_together_they_mend_it():
    verdict = diagnosed(written("d = x - x.mean(axis=1)[:, None]\nreturn d / scale + 1"))
    assert not verdict.mistake
    both = diagnosed(written("d = x - x.mean(axis=0)\ne = -d\nreturn e / (scale + 2)"))
    assert [slip.line for slip in both.slips] == ["e = -d", "return e / (scale + 2)"]
    assert not diagnosed(written("e = -np.tan(x) * x.T.sum()\nreturn e / (scale + 2)")).slips


def test_an_edit_that_fails_on_a_fresh_input_is_not_shown():
    namespace = written("return (x + x.mean(axis=0)) / (scale + 1)")
    case = centre.practice.for_proving_edits[-1]
    assert search(centre.practice, namespace)["slips"]
    assert "slips" not in search(
        replace(centre.practice, for_proving_edits=[replace(case, expected=-case.expected)]), namespace
    )


def test_a_number_that_only_outruns_the_cases_is_not_offered():
    capped = diagnosed(written(f"return {RIGHT} * (scale < 2)"))
    assert not any("scale < 3" in slip.mended or "scale < 4" in slip.mended for slip in capped.slips)


def test_the_same_answer_gets_the_same_diagnosis():
    body = "d = x + x.mean(axis=0)\nreturn np.tan(d) / (scale - np.random.rand())"
    first, second = (values.dumps(search(centre.practice, written(body))) for _ in range(2))
    assert first == second != values.dumps({})


def test_with_no_cause_the_card_has_the_differences_the_trace_and_the_right_values():
    body = "m = x.mean(axis=0)\nd = x - m\nfor i in range(2):\n    d[i, 0] = np.tan(np.tan(scale))\nreturn d"
    verdict = diagnosed(written(body))
    assert verdict.diagnosis is None
    assert [step.code.strip() for step in verdict.trace[2:4]] == [
        "for i in range(2):",
        body.split("\n")[3].strip(),
    ]
    assert verdict.trace[0].effect.endswith("✓ as column_means of a right answer")
    assert [step.effect for step in verdict.trace[4:6]] == ["iteration 2; i = 1", "d[1, 0] = 1.417929"]
    shown, _, folded = card_html(verdict).partition("<details")
    assert f"[0, 0] is 1.417929, not {verdict.case.expected[0, 0]:.7g}" in shown
    assert "iteration 2" not in shown and "iteration 2" in folded and "column_means = " in shown


def test_a_long_loop_keeps_its_first_iterations_and_its_last():
    verdict = diagnosed(written("t = 0\nfor i in range(200):\n    t += np.tan(i * scale)\nreturn x * t"))
    effects = [step.effect for step in verdict.trace]
    assert len(effects) < 40 and {"iteration 1; i = 0", "iteration 200; i = 199"} <= set(effects)


def test_an_answer_that_passes_the_example_is_shown_on_a_smaller_input():
    verdict = diagnosed(written(f"return {RIGHT} if scale == 2 else np.tan(np.tan(x)) + scale"))
    assert verdict.case.arguments[0].shape == (2, 2)


def test_a_smaller_input_keeps_what_all_the_cases_share():
    def picture(rng, rows):
        return rng.random((rows, 4, 3)), rng.dirichlet(np.ones(3)), int(rng.integers(3, 6))

    cases = {"low": lambda rng: picture(rng, 7), "high": lambda rng: picture(rng, 12)}

    @exercise(points=1, example=picture(np.random.default_rng(0), 6), cases=cases)
    def top(image, weights, rows):
        """The grey levels of the first rows."""
        return image[:rows] @ weights

    assert top.practice.smaller
    for image, weights, rows in (case.arguments for case in top.practice.smaller):
        assert image.shape[1:] == (4, 3) and rows <= len(image) < 12 and np.isclose(weights.sum(), 1)


def test_a_hidden_result_is_kept_off_the_card():
    secret = replace(centre, spec=replace(centre.spec, reveal=False)).practice
    namespace = written("return np.tan(x) * scale")
    verdict = with_findings(judge(secret, caller(secret.spec, namespace)), secret, search(secret, namespace))
    assert not any(
        words in card_html(verdict) for words in ("Expected", "Entries that differ", "column_means")
    )


def test_a_double_relation_is_told_and_earns_no_share():
    verdict = marked(f"return 3 * {RIGHT}.T").verdict
    assert (verdict.diagnosis, verdict.share) == ("relation", 0)
    assert "transposed, and apart from that is the right one times 3" in verdict.message


def test_a_trial_does_not_index_an_endless_object():
    body = "m = np.sort(np.r_[x, x], 0).mean(0)\nreturn np.tan(x - m) * np.arctan(scale)"
    assert diagnosed(written(body)).trace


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
    assert search(centre.practice, namespace)["slips"][0][0].startswith("A sign")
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
    assert search(centre.practice, written(body))["trace"]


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
        {"facts": [(1, 2, 3)], "trace": "text"},
        {"slips": [("sign", "f", "x", "+ y")], "symptom": "of other code"},
        {"slips": [("too short", "f")]},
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
