"""The check itself: takes a suite and a callable, and returns a verdict as data."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from grader.checks import values
from grader.checks.advice import advice
from grader.checks.calling import Call
from grader.checks.compare import Difference, as_numbers, difference
from grader.checks.suite import Case, KnownMistake, Outcome, Spec, Suite

Status = Literal[
    "not_started",
    "forbidden",
    "too_slow",
    "crashed",
    "no_result",
    "changed_input",
    "wrong_form",
    "not_finite",
    "mistake",
    "wrong",
    "solved",
]
# The most basic fault is the one to report.
LADDER = ("too_slow", "crashed", "no_result", "changed_input", "wrong_form", "not_finite", "wrong")


@dataclass(frozen=True)
class Verdict:
    spec: Spec
    status: Status
    message: str
    groups: dict[str, bool] = field(default_factory=dict)
    mistake: str | None = None
    # The smallest failing case, and what the function did on it.
    case: Case | None = None
    outcome: Outcome | None = None


def judge(suite: Suite, call: Call) -> Verdict:
    spec = suite.spec
    outcomes = _run(suite, call)
    if forbidden := next((each for each in outcomes if each.failure == "forbidden"), None):
        message = f"It calls `{forbidden.cause}`, which does the exercise for you. Build it from plain NumPy."
        return Verdict(spec, "forbidden", message)
    if all(outcome.failure == "unwritten" for outcome in outcomes):
        return Verdict(spec, "not_started", _unwritten(spec, outcomes[0]))

    groups = dict.fromkeys((case.group for case in suite.cases), True)
    faults = []
    for case, outcome in zip(suite.cases, outcomes, strict=True):
        if fault := _fault(spec, case, outcome):
            groups[case.group] = False
            faults.append(Verdict(spec, *fault, case=case, outcome=outcome))
    if not faults:
        return Verdict(spec, "solved", "It passes every case.", groups)

    verdict = replace(min(faults, key=_most_telling), groups=groups)
    if known := next((each for each in suite.mistakes if _behaves_like(each, outcomes, spec)), None):
        return replace(verdict, status="mistake", message=known.message, mistake=known.name)
    return verdict


def _run(suite: Suite, call: Call) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for case in suite.cases:
        # One endless loop is enough to wait for.
        stopped = outcomes and outcomes[-1].failure in ("timeout", "died")
        outcomes.append(outcomes[-1] if stopped else call(case.arguments))
    return outcomes


def _most_telling(fault: Verdict) -> tuple[int, bool, int]:
    assert fault.case and fault.outcome
    stopped = fault.outcome.failure in ("timeout", "died")  # later cases did not run: keep the first
    size = 0 if stopped else len(values.dumps(fault.case.arguments)) + len(values.dumps(fault.case.expected))
    return LADDER.index(fault.status), fault.case.group != "example", size


def _unwritten(spec: Spec, outcome: Outcome) -> str:
    if outcome.detail == "undefined":
        return f"There is no function `{spec.name}` yet. Run the cell that defines it, and keep its name."
    if outcome.cause != spec.name:
        return f"It calls `{outcome.cause}`, which still raises `NotImplementedError`. Write that one first."
    return "Replace `raise NotImplementedError()` with your code, run that cell, then run this one."


def _fault(spec: Spec, case: Case, outcome: Outcome) -> tuple[Status, str] | None:
    match outcome.failure:
        case "timeout":
            return "too_slow", "It did not finish in time on a small input. Is there a loop that never ends?"
        case "died":
            return "crashed", f"It stopped Python: {outcome.cause}"
        case "unwritten":
            return "crashed", _unwritten(spec, outcome)
        case "error":
            return "crashed", f"It raised `{outcome.cause}`. {advice(outcome.detail)}".strip()
    found = _compare(spec, case, outcome)
    if outcome.changed and not (found and found.rung == "no_result"):
        names = [f"`{name}`" for index, name in enumerate(spec.parameters) if index in outcome.changed]
        cure = "Leave the caller's data as it was: `a = a * b` makes a new array where `a *= b` does not."
        return "changed_input", f"It changed its input {' and '.join(names)}. {cure}"
    return (found.rung, found.message) if found else None


def _compare(spec: Spec, case: Case, outcome: Outcome) -> Difference | None:
    found = difference(outcome.value, case.expected, spec.tolerance, spec.kinds)
    # The hooks see only values of the right form, so they need no defences of their own.
    if found and found.rung == "wrong":
        accept, explain = spec.hook("accept"), spec.hook("explain")
        if accept and accept(case.arguments, outcome.value, case.expected):
            return None
        if explain:
            return Difference("wrong", explain(case.arguments, outcome.value, case.expected))
    return found


def _behaves_like(mistake: KnownMistake, outcomes: list[Outcome], spec: Spec) -> bool:
    """A mistake is named only when it accounts for every case."""
    return all(
        (yours.failure, yours.cause, yours.changed) == (known.failure, known.cause, known.changed)
        and advice(yours.detail) == known.detail
        and difference(yours.value, _in_the_form_of(yours.value, known.value), spec.tolerance) is None
        for yours, known in zip(outcomes, mistake.outcomes, strict=True)
    )


def _in_the_form_of(yours: Any, known: Any) -> Any:
    numbers = as_numbers(known) if isinstance(yours, np.ndarray) else None
    return known if numbers is None else numbers
