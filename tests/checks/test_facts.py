"""Each plain fact is told where the run bears it out, and none is told of a right answer."""

import pytest

from benchmarks.diagnosis import check, namespace_of
from course import COURSE
from grader.checks.diagnosis.program import gather
from grader.checks.diagnosis.replaying import replay
from grader.checks.diagnosis.trials import Trials
from grader.checks.practice import practice_suite
from grader.checks.suite import Outcome
from grader.notebooks import catalogue

SIGNATURES = {
    "sort_age": "lst",
    "remove_extras": "lst",
    "search": "x, seq",
    "top_k": "lst, k",
    "running_maximum": "numbers",
    "column_means": "rows",
    "brighten": "image, amount",
    "histogram": "image",
    "dft_matrix": "n",
    "bt709_encode": "x",
    "softmax": "scores",
    "accuracy": "w, c, X1, X2",
    "gamma_correct": "image, gamma",
}
# The exercise, the body with its lines parted by " | ", and what the card must say.
FAULTS = [
    ("sort_age", "return lst.sort()", "`lst.sort()` changes `lst` itself, and gives `None`"),
    ("sort_age", "sorted(lst) | return lst[:1]", "`sorted(lst)` gives a new value, which is not kept"),
    ("search", "for i, v in enumerate(seq): |   if x < v < 0: return i", "without reaching a `return`"),
    ("search", "for v in seq: |   if x < v: return 0 |   else: return 1", "in the loop's first iteration"),
    ("search", "return seq[x]", "Here `seq` is a list of 3 items, `[1, 5, 10]`, and `x` is 7"),
    ("search", "while x > 0: |   seq = seq[:]", "as in the one before, `x` is `7`"),
    ("search", "todo = [x] | while todo: todo += [todo.pop()] * 2", "the same item, `7`, 3 times"),
    ("top_k", "for v in lst: lst.append(v)", "top_k: stopped"),
    (
        "remove_extras",
        "out = [] | for v in lst: |   if v not in out == True: out.append(v) | return out",
        "not to the whole test",
    ),
    ("top_k", "best = best(lst) | return best[:k]", "hides any function"),
    ("top_k", "a = b = [] | a.append(k) | b.append(lst) | return a", "`a` and `b` are two names"),
    ("sort_age", "lst[0] = lst[1] | lst[1] = lst[0] | return lst", "The two are not swapped"),
    ("softmax", "P = scores + 1 | for row in P: row = row / 2 | return P", "does not change `P`"),
    ("accuracy", "return len(X1 @ w >= c) + len(X2)", "it counts the entries of `X1 @ w >= c`"),
    ("search", "if x > 99: at = seq | return at", "assigns to it is `if x > 99: at = seq`"),
    ("remove_extras", "for v in lst: lst.remove(v) | return lst", "Items are removed from `lst` while"),
    ("remove_extras", "for i in range(len(lst)): lst.pop(i) | return lst", "when `lst` had 5 items"),
    ("remove_extras", "return list(set(lst))", "A set does not keep the order"),
    ("top_k", "for v in lst: out = [v] * k | return out", "only the last iteration counts"),
    ("running_maximum", "for v in numbers: v = max(numbers) | return numbers", "does not change `numbers`"),
    ("sort_age", "return sorted(lst)", "go by their first items, such as `'M'`"),
    ("sort_age", "return lst.reverse", "`lst.reverse` is named, but not called"),
    ("sort_age", "out = [] | for v in out: lst.pop() | return out", "no iterations, since `out` is empty"),
    ("softmax", "return scores - scores[:0].mean(0)", "gives nan, since `scores[:0]` is empty."),
    ("top_k", "return lst[:2]", "never uses `k`"),
    ("top_k", "for v in lst: pass | return [v] * k", "`v` here is just its last item"),
    ("top_k", "top = 0 | for v in lst: |   if v > top: at = v | return [at] * k", "`top` never changes"),
    ("running_maximum", "return [numbers[i - 1] for i in range(5)]", "`i - 1` is -1 here"),
    ("running_maximum", "out = numbers | out[0] = 0 | return out", "`out` is not a copy"),
    (
        "column_means",
        "t, out = 0, [] | t = 0 | for j in range(2): |   for r in rows: "
        "t += r[j] |   out.append(t) | return out",
        "`t` is set before this loop, and not afresh for each iteration",
    ),
    ("brighten", "return image // 1 + np.uint8(abs(amount))", "is worked out in `uint8`, where"),
    ("histogram", "H = np.zeros(9999) | H[image] += 1 | return H", "more than once"),
    ("dft_matrix", "a = np.arange(n) | return a.T * a", "`.T` does nothing"),
    ("dft_matrix", "F = np.ones((n, n)) | F[1] = np.full(n, 1j) | return F", "loses its imaginary part"),
    ("bt709_encode", "if (x < 0.1).all(): return x | return x * x", "one branch for the whole array"),
    ("softmax", "return np.exp(scores) / 2", "`np.exp(scores)` gives inf where `scores` is"),
    (
        "accuracy",
        "return sum(int(a @ w >= c) + (b @ w < c) for a, b in zip(X1, X2)) * 100 / len([*X1, *X2])",
        "`zip` stops when",
    ),
    ("remove_extras", "return [lst[len(lst)]]", "The last index of `lst` is 4"),
    ("remove_extras", "for v in lst: print(lst[v])", "gives the items of `lst`, not their positions"),
    ("top_k", "while len(lst) > len(lst) - k: lst.pop()", "on both sides of this test"),
    ("gamma_correct", "return np.tanh(np.tanh(np.tanh(image ** (1 / gamma))))", "already has the expected"),
]


def card_of(name, body):
    source = f"def {name}({SIGNATURES[name]}):\n    " + body.replace(" | ", "\n    ")
    return check({"exercise": name, "source": source}).card


@pytest.mark.parametrize(("name", "body", "words"), FAULTS)
def test_a_fact_is_told(name, body, words):
    assert words in card_of(name, body)


REPEATS = "out = [] | for i in range(k): out += [max(lst)] | return out"
BEARINGS = [
    (
        "remove_extras",
        "out = [] | for v in lst: |   if lst.count(v) == 1: out.append(v) | return out",
        "`2` is passed over, since this test is False, in iteration 2",
    ),
    ("top_k", REPEATS, "Missing from yours: `7`, `5`. Extra in yours: `9`, `9`."),
    ("top_k", REPEATS, "entry [1] of the result is `9`, where `7` is expected"),
    ("top_k", REPEATS, "in iteration 2 of the loop, where `i` is `1`, `max(lst)` is `9`"),
    (
        "top_k",
        "out = [] | for i in range(k): |   v = lst[i] % 7 % 5 |   out.append(v) | return out",
        "`lst[i]` is `4`.\n    v = lst[i] % 7 % 5",
    ),
    (
        "search",
        "if x % 7 == len(seq) % 3: return 9 | return 8",
        "Just before, `x % 7 == len(seq) % 3` was True, where",
    ),
    ("search", "n = 0 | for v in seq: n += x * v % 9 | return n", "makes `n` 7, then 15, then 22"),
    ("search", "n = 9 | for v in seq: |   if v * v == x: n = v | return n", "made 3 times and is never true"),
]


@pytest.mark.parametrize(("name", "body", "words"), BEARINGS)
def test_with_no_cause_the_card_says_where_the_result_came_from(name, body, words):
    assert words in card_of(name, body)


# The same, and what the card must not say.
FALSE_SENTENCES = [
    ("remove_extras", "lst.sort() | return list(dict.fromkeys(lst))", "reverse order"),
    ("search", "return list(seq)", "an array"),
    (
        "remove_extras",
        "lst.reverse() | for v in lst: |   while lst.count(v) != 1: lst.remove(v) | lst.reverse | return lst",
        "reverse order",
    ),
    ("top_k", "out = sorted(lst)[::-1][:k] | out.append(0) | return out", "The call of `append`"),
    ("search", "return seq[x]", "The last index"),
    ("dft_matrix", "return -np.zeros((n, n), complex)", "-0."),
    (
        "histogram",
        "H = np.zeros(256, int) | for v in image.flat: |   t = 3 |   if t == v: |     H[v] += 1 | return H",
        "v == v",
    ),
    (
        "remove_extras",
        "out = lst[:] | for v in lst: |   if out.count(v) > 1: out.remove(v) | return out",
        "reverse order",
    ),
    (
        "softmax",
        "a = np.zeros(3) | b = a | for i in range(3): |   a[i] = 1 |   b[i] = 2 | return a",
        "earlier iteration",
    ),
    ("top_k", "sort = sort(lst) | return sort[:k]", "sorted(lst)"),
    (
        "top_k",
        "out = [] | while lst: |   out.append(lst.pop(lst.index(max(lst)))) |   if len(out) == k: return out",
        "return lst",
    ),
]


@pytest.mark.parametrize(("name", "body", "words"), FALSE_SENTENCES)
def test_a_false_sentence_is_not_told(name, body, words):
    assert words not in card_of(name, body)


def test_a_step_of_the_reference_is_ticked_once():
    body = "P = np.exp(scores - scores.max(1)[:, None]) | Q = P[:2] | return np.tan(np.tan(Q))"
    assert card_of("softmax", body).count("✓ as powers") == 1


def test_the_trace_gives_a_change_to_the_line_that_made_it():
    card = card_of("running_maximum", "a = [0] | b = a | a[0] = 7 | return b")
    assert "| a = [7]; b = [7]" in card


def test_the_trace_gives_an_error_to_the_line_that_raised_it():
    rows = card_of("top_k", "while len(lst): |   lst = k").split("\n")
    assert [row.split("|")[0].strip() for row in rows if "| raises" in row] == ["while len(lst):"]


def test_a_tiny_entry_of_an_input_is_not_shown_as_zero():
    source = "def posterior(L, priors):\n    return L * priors / ((L @ priors)[:, None] + 1e-12)"
    given = check({"exercise": "posterior", "source": source}).card.partition("likelihoods = ")[2]
    assert "e-3" in given.partition("\n")[0]


@pytest.mark.parametrize("chapter", ["00_start_here", "01_image_processing", "02_learning_systems"])
def test_no_fact_is_told_of_a_right_answer(chapter):
    for name, declared in catalogue.assignment(COURSE, chapter).declared.items():
        case = practice_suite(COURSE, name).cases[0]
        for function in (declared.reference, *declared.alternatives):
            program = gather(name, namespace_of({"exercise": name, "source": declared.source(function)}))
            found = replay(Trials(declared.spec, program), program, case, Outcome(case.expected))
            assert found.trace and not found.facts, (name, function.__name__)
