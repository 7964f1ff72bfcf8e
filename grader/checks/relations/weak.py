"""What can still be said when neither a mistake nor a relation fits. An edit that is found says more."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.checks.compare import difference
from grader.checks.relations.pair import Relation
from grader.checks.suite import Case, Outcome, Suite

WEAK_NAMES = ("near", "special case")
NEAR, FEWEST_CASES, LARGEST_ASSUMED_SIDE = 0.02, 3, 4


def weak_relation(suite: Suite, outcomes: list[Outcome], failing: set[int]) -> Relation | None:
    if any(outcome.failure in ("timeout", "died") for outcome in outcomes):
        return None  # the later cases did not run
    return _special_case(suite, failing) or _near(suite, outcomes)


def _near(suite: Suite, outcomes: list[Outcome]) -> Relation | None:
    for case, outcome in zip(suite.cases, outcomes, strict=True):
        if outcome.failure or outcome.changed:
            return None
        if difference(outcome.value, case.expected, NEAR, suite.spec.kinds):
            return None
    causes = "a constant that is rounded, or a small number that is added for safety"
    return Relation(
        "near", f"The result is always close to the right one, but not close enough. Look for {causes}."
    )


def _special_case(suite: Suite, failing: set[int]) -> Relation | None:
    """A trait that every passing case has, and no failing one."""
    traits = [list(_traits_of_case(suite.spec.parameters, case)) for case in suite.cases]
    passing = [each for index, each in enumerate(traits) if index not in failing]
    if min(len(passing), len(failing)) < FEWEST_CASES:
        return None
    # A left-out argument or a number says more than a shape, which the cases of one group may just share.
    for trait in sorted(passing[0], key=lambda trait: (".shape" in trait, "default" not in trait)):
        if all((trait in each) != (index in failing) for index, each in enumerate(traits)):
            return Relation("special case", f"It is right only in the cases where {trait}.")
    return None


def _traits_of_case(parameters: tuple[str, ...], case: Case) -> Iterator[str]:
    for name, value in zip(parameters, case.arguments, strict=False):
        yield from _traits(name, value)
    for name in parameters[len(case.arguments) :]:
        yield f"`{name}` is left at its default"


def _traits(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, int | float):
        yield f"`{name}` is {value:g}" if abs(value) < 1e9 else f"`{name}` is huge"
        yield f"`{name}` is {'negative' if value < 0 else 'not negative'}"
        if isinstance(value, int):
            yield f"`{name}` is {'odd' if value % 2 else 'even'}"
    elif isinstance(value, list):
        yield f"`len({name})` is {len(value)}"
    elif isinstance(value, np.ndarray) and value.dtype.kind in "iufc":
        if value.ndim == 2 and value.shape[0] == value.shape[1]:
            yield f"`{name}` is square"
        for axis, side in enumerate(value.shape):
            if side <= LARGEST_ASSUMED_SIDE:
                yield f"`{name}.shape[{axis}]` is {side}"
        if value.ndim == 2 and all(side % 2 for side in value.shape):
            yield f"the sides of `{name}` are odd"
        if value.ndim == 2 and not any(side % 2 for side in value.shape):
            yield f"the sides of `{name}` are even"
        if value.dtype.kind == "f":
            yield f"`{name}` holds floats"
        if value.dtype.kind != "c":
            yield f"`{name}` is real"
