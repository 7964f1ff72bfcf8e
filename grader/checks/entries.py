"""The numbers in a result, whatever its form."""

from typing import Any

import numpy as np

from grader.checks.compare import as_numbers


def is_distinctive(value: Any) -> bool:
    """Whether another calculation is unlikely to give this value by chance."""
    numbers = flattened(value)
    if numbers is None or not np.isfinite(numbers).all():
        return False
    return len(set(numbers.tolist())) >= 6 or bool((np.abs(numbers - numbers.round(1)) > 1e-9).any())


def is_informative(value: Any) -> bool:
    """Whether it is more than a constant, a count or a mask. This asks less than `is_distinctive`."""
    numbers = flattened(value)
    return numbers is not None and (is_distinctive(value) or len(np.unique(numbers[numbers != 0])) > 1)


def flattened(value: Any) -> np.ndarray | None:
    """All the numbers in a value."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)) and not (value and {*map(type, value)} <= {int, float}):
        parts = [numbers for part in value if (numbers := flattened(part)) is not None]
        return np.concatenate(parts) if 0 < len(parts) == len(value) else None
    numbers = as_numbers(value)
    return None if numbers is None else numbers.ravel() * 1.0
