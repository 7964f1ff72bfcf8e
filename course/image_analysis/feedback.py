"""What a check accepts beside the expected result."""

from typing import Any

import numpy as np

from grader.checks.suite import Arguments


def makes_the_same_split(arguments: Arguments, got: Any, expected: int) -> bool:
    """Such thresholds tie, and rounding errors decide which of them a right answer finds."""
    (image,) = arguments
    return np.array_equal(image <= float(np.asarray(got).item()), image <= expected)
