"""Tells cheaply, from one case, whether an edit that does not mend an answer has brought it nearer."""

import numpy as np

from grader.checks.entries import flattened
from grader.checks.suite import Outcome, Suite
from grader.checks.verdict import passes

# The ranks of an edit, the most promising first:
#   PASSES     the case passes
#   RESEMBLES  the result has a declared mistake's numbers, or the right ones but for their scale or order
#   NEARER     more entries are right
#   RUNS       the code no longer crashes, or the result has the right size
PASSES, RESEMBLES, NEARER, RUNS = range(4)
NEAR = 1e-5


class ProgressRanker:
    def __init__(self, suite: Suite, index: int, before: Outcome) -> None:
        self._spec, self._case = suite.spec, suite.cases[index]
        self._before, self._was = before, flattened(before.value)
        self._expected = flattened(self._case.expected)
        known = (flattened(mistake.outcomes[index].value) for mistake in suite.mistakes)
        self._known = [numbers for numbers in known if numbers is not None and numbers.any()]
        self._were_right = self._count_right(self._was)
        # Many edits come to the same numbers.
        self._ranks: dict[bytes, int | None] = {}

    def rank(self, outcome: Outcome, edited_line: str) -> int | None:
        before = self._before
        if outcome.failure:
            is_other_error = outcome.failure == "error" and outcome.cause != "NameError"
            has_mended_a_name = before.cause == "NameError" and before.line == edited_line
            return RUNS if is_other_error and has_mended_a_name else None
        numbers = flattened(outcome.value)
        if not self._is_far_off(numbers) and passes(self._spec, self._case, outcome):
            return PASSES
        if numbers is None or self._expected is None or not numbers.size:
            return None
        if _is_near(numbers, self._was):
            return RUNS if before.changed and not outcome.changed else None
        if (key := numbers.tobytes()) not in self._ranks:
            self._ranks[key] = self._rank(numbers, self._expected)
        return self._ranks[key]

    def _is_far_off(self, numbers: np.ndarray | None) -> bool:
        """Rules most trials out in a tenth of the time that `passes` takes."""
        expected = self._expected
        if numbers is None or expected is None or "accept" in self._spec.hooks:
            return False
        if isinstance(self._case.expected, dict):  # its keys may come in any order
            return False
        if numbers.size != expected.size:
            return True
        gap = numbers - expected
        allowed = (2 * self._spec.tolerance) ** 2 * gap.size * (np.vdot(expected, expected).real + 1)
        return bool(np.vdot(gap, gap).real > allowed + 1e-9)

    def _rank(self, numbers: np.ndarray, expected: np.ndarray) -> int | None:
        if any(_is_near(numbers, known) for known in self._known) or _resembles(numbers, expected):
            return RESEMBLES
        if numbers.size != expected.size:
            return None
        if self._was is None or self._was.size != expected.size:
            return RUNS
        return NEARER if self._count_right(numbers) > self._were_right else None

    def _count_right(self, numbers: np.ndarray | None) -> int:
        """Entries that should be zero are not counted, since they come out right by chance."""
        expected = self._expected
        if numbers is None or expected is None or numbers.size != expected.size:
            return 0
        return int(np.count_nonzero(np.abs(numbers - expected) < NEAR * np.abs(expected)))


def _is_near(numbers: np.ndarray, other: np.ndarray | None) -> bool:
    if other is None or numbers.size != other.size:
        return False
    gap = numbers - other
    return bool(np.vdot(gap, gap).real <= NEAR**2 * np.vdot(other, other).real)


def _resembles(numbers: np.ndarray, expected: np.ndarray) -> bool:
    if numbers.size != expected.size or numbers.size < 2:
        return False
    lengths = np.vdot(numbers, numbers).real, np.vdot(expected, expected).real
    is_scaled = abs(np.vdot(numbers, expected)) ** 2 > (1 - NEAR**2) * lengths[0] * lengths[1] > 0
    return bool(is_scaled or abs(lengths[0] - lengths[1]) < NEAR * lengths[1])
