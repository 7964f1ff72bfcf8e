"""Cuts a case's arrays down, step by step, for as long as the case still makes sense."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.checks.suite import Arguments, Case

# With one row or column, an answer can go wrong in ways that are not its present fault.
SHORTEST_SIDE = 2


def shrunken(case: Case, solved: Callable[[Arguments], Case | None]) -> list[Case]:
    """Ever smaller cases. `solved` gives None for arguments that the exercise does not admit."""
    steps = [case]
    while smaller := next(filter(None, map(solved, _cuts(steps[-1].arguments))), None):
        steps.append(smaller)
    return steps[1:]


def _cuts(arguments: Arguments) -> Iterator[Arguments]:
    """Sides of one length are cut together, since they usually have to match."""
    for side in sorted(set(_sides(arguments)), reverse=True):
        if side > SHORTEST_SIDE:
            yield _cut(arguments, side, max(SHORTEST_SIDE, side // 2))


def _sides(value: Any) -> Iterator[int]:
    if isinstance(value, np.ndarray):
        yield from value.shape
    elif _is_flat_list(value):
        yield len(value)
    elif isinstance(value, list | tuple):
        yield from (side for part in value for side in _sides(part))


def _cut(value: Any, side: int, length: int) -> Any:
    if isinstance(value, np.ndarray):
        return value[(*(slice(length if each == side else None) for each in value.shape), ...)].copy()
    if _is_flat_list(value):
        return value[:length] if len(value) == side else value
    if isinstance(value, list | tuple):
        return type(value)(_cut(part, side, length) for part in value)
    return value


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and all(map(np.isscalar, value))
