"""The numbers in a result, whatever its form."""

from typing import Any

import numpy as np

from grader.checks.compare import as_numbers


def is_distinctive(value: Any) -> bool:
    """Whether another calculation is unlikely to give this value by chance."""
    numbers = flattened(value)
    if numbers is None or not np.isfinite(numbers).all():
        return False
    return bool((np.abs(numbers - numbers.round(1)) > 1e-9).any()) or len(set(numbers.tolist())) >= 6


def is_telling(value: Any) -> bool:
    """A weaker test, for two values that are equal on one input: not a constant, a count or a mask."""
    numbers = flattened(value)
    return numbers is not None and (is_distinctive(value) or len(np.unique(numbers[numbers != 0])) > 1)


def flattened(value: Any) -> np.ndarray | None:
    """All the numbers in a value."""
    if isinstance(value, list | tuple | dict):
        parts = [flattened(part) for part in (value.values() if isinstance(value, dict) else value)]
        return np.concatenate(parts) if parts and all(part is not None for part in parts) else None  # type: ignore[arg-type]
    numbers = as_numbers(value)
    return None if numbers is None else numbers.ravel() * 1.0
