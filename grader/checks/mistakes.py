"""Recognises a declared mistake by what the answer does."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from grader.checks.advice import error_signature
from grader.checks.compare import as_numbers, difference, is_same
from grader.checks.entries import flattened, is_distinctive
from grader.checks.suite import KnownMistake, Outcome, Suite

FEWEST_MATCHES, SHARE_OF_MATCHES = 3, 0.65
# The tolerance for a match on only some inputs. It is strict, since near numbers could be chance.
SAME_NUMBERS = 1e-6


class MistakeMatch(NamedTuple):
    mistake: KnownMistake
    # The cases that show it.
    cases: list[int]
    likeness: str
    # Whether the mistake accounts for everything.
    is_exact: bool = False


def likeness(mistake: KnownMistake, extent: str = "On every case") -> str:
    """Only results are compared, so nothing is claimed about the student's code."""
    return f"{extent} it behaves like an answer with this known mistake: “{mistake.message}”"


def exact_match(suite: Suite, outcomes: list[Outcome]) -> MistakeMatch | None:
    if all(outcome.failure for outcome in outcomes):
        return None  # many faults raise the same error
    for mistake in suite.mistakes:
        pairs = zip(outcomes, mistake.outcomes, strict=True)
        if all(_is_alike(yours, known, suite.spec.tolerance) for yours, known in pairs):
            return MistakeMatch(mistake, list(range(len(outcomes))), likeness(mistake), is_exact=True)
    return None


def partial_match(suite: Suite, outcomes: list[Outcome], failing: list[int]) -> MistakeMatch | None:
    """The mistake whose very numbers the answer gives on most cases that show it, or on a whole group."""
    tolerance, matches = suite.spec.tolerance, []
    distinctive = [at for at in failing if not outcomes[at].failure and is_distinctive(outcomes[at].value)]
    for mistake in suite.mistakes:
        known = mistake.outcomes
        alike = [at for at in distinctive if _has_the_value(outcomes[at], known[at], SAME_NUMBERS)]
        if len(alike) < FEWEST_MATCHES:
            continue
        faults = {
            at: difference(known[at].value, case.expected, tolerance) for at, case in enumerate(suite.cases)
        }
        shows = [at for at, fault in faults.items() if fault and not outcomes[at].failure]
        alike = [at for at in alike if at in shows]
        groups = Counter(suite.cases[at].group for at in alike)
        # The sentence of a mistake that crashes or overflows would not fit an answer that does not.
        is_plain = all(faults[at].status in ("wrong", "wrong_form") for at in shows)  # type: ignore[union-attr]
        has_a_group = is_plain and FEWEST_MATCHES in groups.values()
        is_enough = has_a_group or len(alike) >= SHARE_OF_MATCHES * len(shows)
        if is_enough and len(alike) >= FEWEST_MATCHES and set(shows) <= set(failing):
            extent = f"On {len(alike)} of the {len(failing)} inputs that fail,"
            matches.append(MistakeMatch(mistake, alike, likeness(mistake, extent)))
    matches.sort(key=lambda match: -len(match.cases))
    is_tied = len(matches) > 1 and len(matches[0].cases) == len(matches[1].cases)
    return matches[0] if matches and not is_tied else None


def scaled_match(suite: Suite, outcomes: list[Outcome]) -> MistakeMatch | None:
    """The mistake whose numbers the answer gives on every case, but for one constant factor."""
    results: list[Any] = [flattened(outcome.value) for outcome in outcomes]
    if (yours := flattened(results)) is None or not is_distinctive(yours):
        return None
    for mistake in suite.mistakes:
        known = [flattened(outcome.value) for outcome in mistake.outcomes]
        if (theirs := flattened(known)) is None or theirs.size != yours.size:
            continue
        largest = np.abs(theirs).argmax()
        factor = (yours[largest] / theirs[largest]).real
        pairs = zip(results, known, strict=True)
        if all(is_same(got / factor, other, suite.spec.tolerance) for got, other in pairs):
            apart = {"1": "the form of its result", "-1": "the sign"}.get(text := f"{factor:.4g}")
            extent = f"Apart from {apart or f'a factor of {text}'},"
            return MistakeMatch(mistake, list(range(len(outcomes))), likeness(mistake, extent))
    return None


def _is_alike(yours: Outcome, known: Outcome, tolerance: float) -> bool:
    if (yours.failure, yours.cause, yours.changed) != (known.failure, known.cause, known.changed):
        return False
    if yours.failure:
        return error_signature(yours.detail, yours.line) == known.detail
    return _has_the_value(yours, known, tolerance)


def _has_the_value(yours: Outcome, known: Outcome, tolerance: float) -> bool:
    numbers = as_numbers(known.value) if isinstance(yours.value, np.ndarray) else None
    return is_same(yours.value, known.value if numbers is None else numbers, tolerance)
