"""What an exercise can compare, and what it refuses to declare."""

import datetime
import math

import numpy as np
import pandas as pd
import pytest

from grader.checks import values
from grader.checks.calling import caller
from grader.checks.forbidden import why_unwatchable
from grader.checks.verdict import judge
from grader.exercise import exercise

LISTS = {"lists": lambda rng: (rng.permutation(6).tolist(),)}


def declared(function, cases=LISTS, **options):
    function.__doc__, function.__name__ = "Do it.", "task"
    return exercise(points=1, example=([2, 1],), cases=cases, **options)(function)


def status(task, body):
    namespace = {"np": np}
    exec(f"import heapq, math, statistics\ndef task(x):\n    {body}", namespace)
    return judge(task.hidden, caller(task.spec, namespace)).status


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        (lambda x: set(x[:3]), "frozenset(np.array(x[:3]))", "set(x[:2])"),
        (lambda x: {n / 10 for n in x}, "{n * 0.1 for n in x}", "{n * 0.11 for n in x}"),
        (lambda x: {1, "a", (2, 3)}, "{(2, 3), 'a', 1}", "{1, 'b', (2, 3)}"),
        (lambda x: dict.fromkeys(x, 1), "{np.int64(n): 1 for n in x}", "{str(n): 1 for n in x}"),
        (lambda x: {(x[0], 1): 2}, "{(x[0], 1): 2.0}", "{(1, x[0] + 2): 2}"),
        (lambda x: math.factorial(20), "math.factorial(20)", "math.factorial(20) + 1"),
        (lambda x: math.factorial(30), "math.factorial(30)", "math.factorial(30) + 1"),
    ],
)
def test_sets_typed_keys_and_long_integers_are_compared(reference, right, wrong):
    task = declared(reference)
    assert status(task, f"return {right}") == "solved"
    assert status(task, f"return {wrong}") in ("wrong", "wrong_form")


def test_sets_and_typed_keys_arrive_as_they_were_declared():
    argument = {1: {2, 3}, (4, "a"): frozenset({frozenset({5})})}
    task = declared(lambda x: len(x), {"one": lambda rng: (argument,)})
    assert values.loads(values.dumps(task.hidden.cases[0].arguments)) == (argument,)


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        (lambda x: datetime.date(2000, 1, 1), "type date"),
        (lambda x: pd.DataFrame({"x": x}), "type DataFrame"),
        (lambda x: pd.Series(x), "type Series"),
        (lambda x: {"inside": [object()]}, "type object"),
        (lambda x: np.zeros(10**6), "too large"),
        (lambda x: 2**20_000, "huge integer"),
        (lambda x: print(x), "returns nothing"),
        (lambda x: x.sort(), "in_place="),
        (lambda x: x[99], "IndexError"),
    ],
)
def test_what_cannot_be_compared_is_refused_by_name(reference, cause):
    with pytest.raises(ValueError, match=f"exercise task .*{cause}"):
        declared(reference).hidden  # noqa: B018


def test_an_argument_that_cannot_be_sent_and_a_class_are_refused():
    with pytest.raises(ValueError, match="an argument holds .*function.*harness"):
        declared(lambda x: 1, {"one": lambda rng: (lambda: 0,)}).hidden  # noqa: B018
    with pytest.raises(ValueError, match="task must be a plain `def`.*test cell"):
        declared(type("Stack", (), {}))


def test_an_answer_may_have_to_work_in_place():
    def sort(x):
        x.sort()

    def pop(x):
        return x.pop()

    task = declared(sort, in_place="x")
    assert status(task, "x[:] = sorted(x); return x") == "solved"
    assert status(task, "return sorted(x)") == "wrong"
    task = declared(pop, in_place="x")
    assert status(task, "return x.pop(-1)") == "solved"
    assert status(task, "return x[-1]") != "solved" != status(task, "x.pop()")
    task = declared(lambda x: sorted(x), may_change="x")
    assert status(task, "x.sort(); return x") == status(task, "return sorted(x)") == "solved"


def test_functions_written_in_c_can_be_forbidden():
    task = declared(lambda x: 2.5, forbid=("sorted", "list.sort", "heapq", "math.sqrt", "numpy.ndarray.sort"))
    for call in ("sorted(x)", "x[:].sort()", "heapq.heapify(x[:])", "math.sqrt(2)", "np.array(x).sort()"):
        assert status(task, f"{call}; return 2.5") == "forbidden", call
    assert status(task, "list(map(sorted, [x])); return 2.5") == "forbidden"
    assert status(declared(lambda x: x[::-1], forbid="reversed"), "return list(reversed(x))") == "forbidden"
    assert status(task, "math.exp(1); return statistics.median(x)") == "solved"


def test_a_rule_that_would_forbid_nothing_is_noticed():
    assert not any(
        map(why_unwatchable, ("reversed", "list.sort", "numpy.histogram", "numpy.exp", "numpy.dot"))
    )
    assert not why_unwatchable("scipy.sparse.toarray")  # its classes only inherit it
    assert all(map(why_unwatchable, ("numpy.histogramm", "set", "numpy.pi")))


@pytest.mark.parametrize("rule", ["collections.Counter", "collections.Counter.most_common"])
def test_a_class_that_is_written_in_python_can_be_forbidden(rule):
    task = declared(lambda x: max(x), forbid=rule)
    assert not why_unwatchable(rule)
    assert (
        status(task, "from collections import Counter as C; return max(C(x).most_common())[0]") == "forbidden"
    )
    assert (
        status(task, "from collections import ChainMap; return max(ChainMap(dict.fromkeys(x)))") == "solved"
    )
