"""The check itself: takes a suite and a callable, and returns a verdict as data."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from grader.checks.advice import advice, arose_here
from grader.checks.calling import Call
from grader.checks.compare import MOST_BASIC_FIRST, Difference, difference
from grader.checks.mistakes import exact_match, partial_match, scaled_match
from grader.checks.relations import DEFAULT_SHARES, find_relation
from grader.checks.relations.pair import Relation
from grader.checks.suite import Case, Outcome, Spec, Suite, empty_parameters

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


class ProvedSlip(NamedTuple):
    """A fault on one line. It is proved by an edit of that line which makes the answer right."""

    sentence: str
    function: str
    line: str
    # The lines before and after the change, as a diff.
    mended: str


class Fact(NamedTuple):
    """Something that Python or NumPy did in the failing run, and that its author may not have expected."""

    sentence: str
    function: str
    line: str


class TraceLine(NamedTuple):
    """A line of the student's code, and what it did when it ran."""

    code: str
    effect: str


@dataclass(frozen=True)
class Verdict:
    spec: Spec
    status: Status
    # A sentence or two, with no word about why.
    what_happened: str
    groups: dict[str, bool] = field(default_factory=dict)
    mistake: str | None = None
    # The smallest failing case, and what the function did on it.
    case: Case | None = None
    outcome: Outcome | None = None
    # False where the mistake accounts for only a part of what is wrong.
    is_exact: bool = True
    relation: Relation | None = None
    # The share of the points that the mistake or the relation earns.
    share: float = 0.0
    # The mistake's sentence, after the words that say how far the results are alike.
    likeness: str = ""
    slips: tuple[ProvedSlip, ...] = ()
    facts: tuple[Fact, ...] = ()
    trace: tuple[TraceLine, ...] = ()

    @property
    def message(self) -> str:
        """The card's sentences. They are the same for all answers with one mistake, for the report."""
        if self.likeness:
            return self.likeness
        relation = [self.relation.message] if self.relation else []
        found = [*(fact.sentence for fact in self.facts), *(slip.sentence for slip in self.slips)]
        return " ".join([*relation, self.what_happened, *found])

    @property
    def is_explained(self) -> bool:
        """Whether a mistake or a relation accounts for all that is wrong."""
        return bool(self.mistake and self.is_exact or self.relation)

    @property
    def diagnosis(self) -> Literal["mistake", "slip", "relation", "error"] | None:
        if self.mistake:
            return "mistake"
        if self.slips:
            return "slip"
        return "relation" if self.relation else "error" if self.status == "crashed" else None

    @property
    def line(self) -> str | None:
        """The student's line that is at fault, or None unless that is certain."""
        if self.slips:
            return self.slips[0].line
        outcome = self.outcome
        if outcome and outcome.failure == "error" and outcome.line:
            return outcome.line if arose_here(outcome.detail, outcome.line, self.spec.parameters) else None
        return None


def judge(suite: Suite, call: Call) -> Verdict:
    return judge_outcomes(suite, run_cases(suite, call))


@np.errstate(all="ignore")  # a wrong result may overflow, and nbgrader gives 0 for a warning
def judge_outcomes(suite: Suite, outcomes: list[Outcome]) -> Verdict:
    spec = suite.spec
    if forbidden := next((outcome for outcome in outcomes if outcome.failure == "forbidden"), None):
        message = f"It calls `{forbidden.cause}`, which this exercise rules out. Build it from simpler steps."
        return Verdict(spec, "forbidden", message)
    if all(outcome.failure == "unwritten" for outcome in outcomes):
        return Verdict(spec, "not_started", _unwritten(spec, outcomes[0]))

    groups = dict.fromkeys((case.group for case in suite.cases), True)
    faults = {}
    for index, (case, outcome) in enumerate(zip(suite.cases, outcomes, strict=True)):
        if found := fault(spec, case, outcome):
            groups[case.group] = False
            faults[index] = Verdict(spec, *found, groups, case=case, outcome=outcome)
    if not faults:
        return Verdict(spec, "solved", "It passes every case.", groups)
    if suite.is_exam:
        return Verdict(spec, "wrong", "It fails some of the practice cases.")
    return _explained(suite, outcomes, faults)


def passes(spec: Spec, case: Case, outcome: Outcome) -> bool:
    return not outcome.failure and not outcome.changed and not _compare(spec, case, outcome)


def _explained(suite: Suite, outcomes: list[Outcome], faults: dict[int, Verdict]) -> Verdict:
    """Chooses the failing case to show, and names the declared mistake or the relation that explains it."""
    spec, relation = suite.spec, None
    has_results = not any(outcome.failure for outcome in outcomes)
    if has_results and not any(outcome.changed for outcome in outcomes):
        inputs, expected = zip(*((case.arguments, case.expected) for case in suite.cases), strict=True)
        relation = find_relation(spec, inputs, [outcome.value for outcome in outcomes], expected)
    share = (DEFAULT_SHARES | spec.shares).get(relation.name, 0.0) if relation else 0.0
    match = exact_match(suite, outcomes)
    if match and match.mistake.share is not None:
        share = match.mistake.share
    if not match and (not relation or relation.name == "level"):
        match = partial_match(suite, outcomes, list(faults))
    if not match and not relation and has_results:
        match = scaled_match(suite, outcomes)
    if not match:
        return replace(min(faults.values(), key=_order_of_showing), relation=relation, share=share)
    # A mistake's sentence may quote the example's numbers.
    showing = [faults[index] for index in match.cases if index in faults]
    verdict = min(showing, key=lambda shown: (not _is_example(shown), _order_of_showing(shown)))
    named = replace(verdict, status="mistake", mistake=match.mistake.name, likeness=match.likeness)
    # An answer that is at most one level off can differ from its mistake by floating-point error alone.
    is_exact = match.is_exact or relation is not None
    return replace(named, is_exact=is_exact, relation=relation, share=share)


def run_cases(suite: Suite, call: Call) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for case in suite.cases:
        # One endless loop is enough to wait for.
        stopped = outcomes and outcomes[-1].is_stopped
        outcomes.append(outcomes[-1] if stopped else call(case.arguments))
    return outcomes


def _order_of_showing(verdict: Verdict) -> tuple[bool, int, bool, int]:
    assert verdict.case and verdict.outcome
    stopped = verdict.outcome.is_stopped  # later cases did not run: keep the first
    # An empty input shows little of a fault, so it is chosen only if no other input fails.
    is_empty = bool(empty_parameters(verdict.spec, verdict.case))
    return (
        is_empty and not stopped,
        MOST_BASIC_FIRST.index(verdict.status),
        not _is_example(verdict),
        0 if stopped else verdict.case.size,
    )


def _is_example(verdict: Verdict) -> bool:
    return verdict.case is not None and verdict.case.group == "example"


def _unwritten(spec: Spec, outcome: Outcome) -> str:
    if outcome.detail == "undefined":
        return f"There is no function `{spec.name}` yet. Run the cell that defines it, and keep its name."
    if outcome.cause != spec.name:
        return f"It calls `{outcome.cause}`, which still raises `NotImplementedError`. Write that one first."
    return "Replace `raise NotImplementedError()` with your code, run its cell, and check again."


def fault(spec: Spec, case: Case, outcome: Outcome) -> tuple[Status, str] | None:
    match outcome.failure:
        case "timeout":
            return "too_slow", "It was still running when its time was up, so there is no result to judge."
        case "died":
            return "crashed", f"It stopped Python: {outcome.cause}"
        case "unwritten":
            return "crashed", _unwritten(spec, outcome)
        case "error":
            return "crashed", f"It raised `{outcome.cause}`. {advice(outcome.detail, outcome.line)}".strip()
    found = _compare(spec, case, outcome)
    if outcome.changed and not (found and found.status == "no_result"):
        names = [f"`{name}`" for index, name in enumerate(spec.parameters) if index in outcome.changed]
        cure = "The caller's data must stay as it was."
        return "changed_input", f"It changed its input {' and '.join(names)}. {cure}"
    if found and found.status == "wrong" and (explain := spec.hook("explain")):
        return "wrong", explain(case.arguments, outcome.value, case.expected)
    return (found.status, found.message) if found else None


def _compare(spec: Spec, case: Case, outcome: Outcome) -> Difference | None:
    found = difference(outcome.value, case.expected, spec.tolerance, spec.kinds)
    # The hooks see only values of the right form, so they need no defences of their own.
    accept = spec.hook("accept") if found and found.status == "wrong" else None
    return None if accept and accept(case.arguments, outcome.value, case.expected) else found
