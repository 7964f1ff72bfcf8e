"""Makes a case smaller and its numbers rounder, step by step, for as long as it stays a valid input."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from grader.checks import values
from grader.checks.suite import Arguments, Case

# With one row or column, an answer can go wrong in ways that are not its present fault.
SHORTEST_SIDE = 2


def shared_traits(cases: Sequence[Case]) -> set[Hashable]:
    """What every case has is taken to be a rule of the exercise, such as three colours or a sum of 1."""
    return set.intersection(*(set(_traits(case.arguments)) for case in cases))


def shrunken(case: Case, rules: set[Hashable], solved: Callable[[Arguments], Case | None]) -> list[Case]:
    """Ever smaller cases. `solved` gives None for arguments that the reference does not admit."""

    def first_valid(candidates: Iterator[Arguments]) -> Case | None:
        valid = (arguments for arguments in candidates if rules <= set(_traits(arguments)))
        return next(filter(None, map(solved, valid)), None)

    steps = [case]
    while smaller := first_valid(_cuts(steps[-1].arguments)):
        steps.append(smaller)
    roundings = (_rounded(steps[-1].arguments, digits) for digits in (1, 2))
    original = values.dumps(steps[-1].arguments)
    rounder = first_valid(rounded for rounded in roundings if values.dumps(rounded) != original)
    return steps[1:] + ([rounder] if rounder else [])


def _traits(arguments: Arguments) -> Iterator[Hashable]:
    sizes: dict[Hashable, float] = {}
    for place, value in _leaves(arguments, ()):
        if isinstance(value, int):
            sizes[place] = value
        elif isinstance(value, list):
            sizes[place, 0] = len(value)
        elif isinstance(value, np.ndarray):
            sizes |= {(place, axis): side for axis, side in enumerate(value.shape)}
            if value.size and value.dtype.kind in "biuf":
                yield from ((place, trait) for trait in _traits_of_numbers(value))
            if value.size and value.dtype.kind in "iu":
                sizes[place, "labels"] = int(value.max()) + 1
    yield from sizes.items()
    for (name, size), (other, other_size) in permutations(sizes.items(), 2):
        if size <= other_size:
            yield name, "at most", other


def _traits_of_numbers(array: np.ndarray) -> Iterator[Hashable]:
    for axis in (None, *range(array.ndim)):
        if np.allclose(array.sum(axis=axis), 1):
            yield "sums to 1", axis
    if (array > 0).all():
        yield "positive"
    if array.any():
        yield "not all zero"
    if array.dtype.kind in "iu" and len(np.unique(array)) == int(array.max()) + 1:
        yield "has every label"
    if array.ndim == 2 and np.array_equal(array, array.T) and np.isfinite(array).all():
        yield "symmetric", bool(np.linalg.eigvalsh(array.astype(float)).min() > 0)


def _leaves(value: Any, place: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], Any]]:
    if isinstance(value, list | tuple) and not _is_list_of_items(value):
        for index, part in enumerate(value):
            yield from _leaves(part, (*place, index))
    else:
        yield place, value


def _cuts(arguments: Arguments) -> Iterator[Arguments]:
    """Sides of one length are cut together, since they usually have to match."""
    leaves = [value for _, value in _leaves(arguments, ())]
    sides = {len(value) for value in leaves if isinstance(value, list)}
    sides |= {side for value in leaves if isinstance(value, np.ndarray) for side in value.shape}
    for side in sorted(sides, reverse=True):
        if side > SHORTEST_SIDE:
            for length in dict.fromkeys([max(SHORTEST_SIDE, side // 2), side - 1]):
                yield _cut(arguments, side, length)


def _cut(value: Any, side: int, length: int) -> Any:
    if isinstance(value, np.ndarray):
        return value[(*(slice(length if old == side else None) for old in value.shape), ...)].copy()
    if _is_list_of_items(value):
        return value[:length] if len(value) == side else value
    if isinstance(value, list | tuple):
        return type(value)(_cut(part, side, length) for part in value)
    return value


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_rounded(part, digits) for part in value)
    is_float_array = isinstance(value, np.ndarray) and value.dtype.kind in "fc"
    return value.round(digits) + 0.0 if is_float_array else value  # the sum turns -0.0 into 0.0


def _is_list_of_items(value: Any) -> bool:
    """Whether it is a list of numbers, of words, or of tuples of those."""
    return isinstance(value, list) and all(
        np.isscalar(item) or (isinstance(item, tuple) and all(map(np.isscalar, item))) for item in value
    )
