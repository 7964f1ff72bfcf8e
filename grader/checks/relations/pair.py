"""One part of a result beside the right one, and what may be said of the two."""

from typing import Any, NamedTuple

import numpy as np

from grader.checks.compare import wrong_entries
from grader.checks.suite import Arguments


class Relation(NamedTuple):
    name: str
    message: str


class Pair(NamedTuple):
    """An array or a number of the result, beside the right one."""

    got: np.ndarray
    expected: np.ndarray
    arguments: Arguments
    tolerance: float

    def same(self, one: Any, other: Any) -> bool:
        one, other = np.asarray(one), np.asarray(other)
        if one.shape != other.shape and not (other.ndim == 0 and one.size == 1):
            return False
        return not np.count_nonzero(wrong_entries(one, other, self.tolerance)) and bool(
            np.isfinite(one).all()
        )

    def got_is(self, other: Any) -> bool:
        return self.same(self.got, other)

    @property
    def is_right(self) -> bool:
        return self.got_is(self.expected)

    @property
    def has_right_shape(self) -> bool:
        return self.got.shape == self.expected.shape
