"""Foresees that a call would fill the memory, by trying it on two small samples of its data.

A right answer may pair every row with every other, as `np.diag(X @ X.T)` does. On 60,000 rows that takes
29 GB, and the system then ends the kernel without raising an error that could be caught.
"""

import tracemalloc
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

MOST_BYTES = 500_000_000
# With fewer rows, a table of all their pairs is well within that.
FEWEST_ROWS = 4000
# The larger sample has one row in this many, and the smaller one half as many rows.
STRIDE = 20


def would_fill_memory(call: Callable[[Sequence[Any]], Any], arguments: Sequence[Any]) -> bool:
    """Whether the part of its memory that grows with the square of the rows would exceed MOST_BYTES."""
    arrays = [given for given in arguments if isinstance(given, np.ndarray)]
    rows = max((side for given in arrays for side in given.shape), default=0)
    if rows < FEWEST_ROWS:
        return False
    (smaller, smaller_error), (larger, larger_error) = (
        _peak_bytes_and_error(call, [_sample(given, rows, stride) for given in arguments])
        for stride in (2 * STRIDE, STRIDE)
    )
    if smaller_error is not larger_error:  # the calls went different ways, as when k exceeds a sample's rows
        return False
    # What grows in step with the rows cancels out, and half of what grows with their square is left.
    return 2 * (larger - 2 * smaller) * STRIDE**2 > MOST_BYTES


def _sample(value: Any, rows: int, stride: int) -> Any:
    """Every axis of that length is thinned out, so that samples and their labels still match."""
    if not isinstance(value, np.ndarray) or rows not in value.shape:
        return value
    return value[tuple(slice(None, None, stride if side == rows else 1) for side in value.shape)]


def _peak_bytes_and_error(
    call: Callable[[Sequence[Any]], Any], arguments: Sequence[Any]
) -> tuple[int, type[Exception] | None]:
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        raised = None
        try:
            call(arguments)
        except MemoryError:
            raise
        except Exception as error:  # a sample may not be a valid input
            raised = type(error)
        return tracemalloc.get_traced_memory()[1] - before, raised
    finally:
        if not was_tracing:
            tracemalloc.stop()
