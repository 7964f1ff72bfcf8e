"""The relations that have no amount to find: each is a test of one pair."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checks.compare import wrong_entries
from grader.checks.relations.pair import Pair

LARGEST_ROUNDING = 0.05
LARGEST_ROLLED_SIZE = 2000


def _is_rounded(pair: Pair) -> bool:
    got, expected = pair.got, pair.expected
    if not pair.has_right_shape or expected.dtype.kind not in "fc":
        return False
    if not np.abs(got - expected).max() <= LARGEST_ROUNDING * np.abs(expected).max():
        return False
    return any(
        (got.round(digits) == got).all() and np.abs(got - expected).max() <= 1.0001 * 10.0**-digits
        for digits in range(7)
    )


def _is_a_level_off(pair: Pair) -> bool:
    is_image = pair.has_right_shape and pair.expected.dtype == np.uint8
    return is_image and np.abs(pair.got - pair.expected.astype(float)).max() <= 1


def _is_cast_to_bytes(pair: Pair) -> bool:
    if not pair.has_right_shape or pair.expected.dtype.kind != "f" or pair.got.dtype.kind != "i":
        return False
    casts = (pair.expected.clip(0, 255), pair.expected % 256, np.abs(pair.expected).clip(0, 255))
    return any((np.abs(pair.got - cast) <= 1).all() for cast in casts) and _is_byte_sized(pair)


def _is_byte_sized(pair: Pair) -> bool:
    """A result of zeros is within 1 of any small numbers. It counts only if a cast really gives zeros."""
    return bool(pair.got.any()) or bool((pair.expected < 1).all())


def _is_rescaled(pair: Pair) -> bool:
    if not pair.has_right_shape or np.iscomplexobj(pair.got) or pair.expected.dtype.kind != "f":
        return False
    if len(np.unique(pair.expected)) < 3:  # any two numbers can be stretched into any others
        return pair.is_right
    stretch = np.ptp(pair.got) / (np.ptp(pair.expected) or 1)
    return pair.got_is(pair.got.min() + stretch * (pair.expected - pair.expected.min()))


def _reduced(reduce: Callable[[np.ndarray], Any], is_too_much: bool) -> Callable[[Pair], bool]:
    def holds(pair: Pair) -> bool:
        more, fewer = (pair.expected, pair.got) if is_too_much else (pair.got, pair.expected)
        return (
            more.ndim > fewer.ndim
            and not np.iscomplexobj(more)
            and pair.same(fewer * 1.0, reduce(more) * 1.0)
        )

    return holds


def _has_columns_reordered(pair: Pair) -> bool:
    if (
        not pair.has_right_shape
        or pair.got.ndim != 2
        or pair.got.shape[1] > 4
        or pair.expected.dtype.kind != "f"
    ):
        return False
    got, expected = (table[:, np.lexsort(table.real.round(6))] for table in (pair.got, pair.expected))
    return pair.same(got, expected)


def _is_rolled(pair: Pair) -> bool:
    got, expected = pair.got, pair.expected
    if not pair.has_right_shape or not got.ndim or not _is_shuffled(pair) or got.size > LARGEST_ROLLED_SIZE:
        return False
    anchor = np.unravel_index(np.abs(expected).argmax(), expected.shape)
    places = np.argwhere(np.isclose(got, expected[anchor]))
    return any(
        pair.got_is(np.roll(expected, place - anchor, tuple(range(got.ndim)))) for place in places[:12]
    )


def _is_shuffled(pair: Pair) -> bool:
    if pair.got.size != pair.expected.size:
        return False
    return pair.same(np.sort(pair.got.real, axis=None), np.sort(pair.expected.real, axis=None))


def _contains(pair: Pair, whole: np.ndarray, part: np.ndarray) -> bool:
    if whole.ndim != part.ndim or whole.ndim not in (1, 2) or np.less(whole.shape, part.shape).any():
        return False
    corners = np.argwhere(np.isclose(whole, part.flat[0]))[:12]
    return any(pair.same(whole[tuple(map(slice, at, at + part.shape))], part) for at in corners)


def _has_more_columns(pair: Pair, more: np.ndarray, fewer: np.ndarray) -> bool:
    if (
        not more.ndim == fewer.ndim == 2
        or len(more) != len(fewer)
        or not fewer.shape[1] < more.shape[1] <= 12
    ):
        return False
    return all(any(pair.same(other, column) for other in more.T) for column in fewer.T)


def _is_right_inside(pair: Pair) -> bool:
    if (
        not pair.has_right_shape
        or pair.got.ndim != 2
        or not pair.same(pair.got[1:-1, 1:-1], pair.expected[1:-1, 1:-1])
    ):
        return False
    # One wrong column of a table is not a border.
    wrong = wrong_entries(pair.got, pair.expected, pair.tolerance)
    return not wrong.any() or bool(wrong[1:-1].any() and wrong[:, 1:-1].any())


def _of_floats(change: Callable[[np.ndarray], Any]) -> Callable[[Pair], bool]:
    return lambda pair: pair.expected.dtype.kind in "fc" and pair.got_is(change(pair.expected))


def _flipped(axis: int | None) -> Callable[[Pair], bool]:
    return lambda pair: pair.expected.ndim > (axis or 0) and pair.got_is(np.flip(pair.expected, axis))


# The first that holds is named. Each sentence follows "The result" or "`result[0]`".
EXACT: list[tuple[str, str, Callable[[Pair], bool]]] = [
    ("type", "has the right numbers, in the wrong type", lambda p: p.is_right),
    (
        "reshaped",
        "has the right numbers, in the wrong shape",
        lambda p: p.same(p.got.ravel(), p.expected.ravel()),
    ),
    ("transposed", "is transposed: its rows should be its columns", lambda p: p.got_is(p.expected.T)),
    ("negated", "has the wrong sign", lambda p: p.got_is(-1.0 * p.expected)),
    ("conjugated", "is conjugated: every imaginary part has the wrong sign", _of_floats(np.conj)),
    ("real part", "is only the real part of the right one", _of_floats(np.real)),
    ("magnitude", "is the absolute value of the right one", _of_floats(np.abs)),
    ("flipped", "is the right one in reverse order, first entry last", _flipped(None)),
    ("flipped", "is upside down: its rows are in reverse order", _flipped(0)),
    ("flipped", "is mirrored: its columns are in reverse order", _flipped(1)),
    ("order", "has the right columns, in another order", _has_columns_reordered),
    ("rounded", "is the right one, rounded or cut short", _is_rounded),
    ("level", "is at most one level off", _is_a_level_off),
    ("bytes", "is the right one forced into a type of whole numbers", _is_cast_to_bytes),
    ("complement", "is 1 minus the right one", lambda p: p.got_is(1.0 - p.expected)),
    ("reciprocal", "is 1 divided by the right one", _of_floats(np.reciprocal)),
    ("squared", "is the square of the right one", _of_floats(np.square)),
    ("root", "is the square root of the right one", _of_floats(np.sqrt)),
    ("cumulative", "is the running sum of the right one", lambda p: p.got_is(p.expected.cumsum())),
    ("logarithm", "is the logarithm of the right one", _of_floats(np.log)),
]
REDUCTIONS: dict[str, Callable[[np.ndarray], Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "smallest entry": np.min,
    "largest entry": np.max,
    "first item": lambda array: array[0],
    "last item": lambda array: array[-1],
    "sum along the last axis": lambda array: array.sum(axis=-1),
    "place of the largest entry in each row": lambda array: array.argmax(axis=-1),
    "place of the smallest entry in each row": lambda array: array.argmin(axis=-1),
}
for what, reduce in REDUCTIONS.items():
    EXACT.append(("reduced", f"is only the {what} of the right one", _reduced(reduce, is_too_much=True)))
    EXACT.append(("unreduced", f"is a step short: the right one is its {what}", _reduced(reduce, False)))
# Few or equal entries satisfy these by chance, so they need a case with many different ones.
LOOSE: list[tuple[str, str, Callable[[Pair], bool]]] = [
    ("moved", "has the right values, moved along and wrapped round", _is_rolled),
    ("shuffled", "has the right values, in the wrong places", _is_shuffled),
    ("cropped", "is only a part of the right one", lambda p: _contains(p, p.expected, p.got)),
    ("padded", "holds the right one, with more round it", lambda p: _contains(p, p.got, p.expected)),
    ("cropped", "has only some of the right columns", lambda p: _has_more_columns(p, p.expected, p.got)),
    ("padded", "has the right columns, and others too", lambda p: _has_more_columns(p, p.got, p.expected)),
    ("rescaled", "is the right one, stretched to another range", _is_rescaled),
    ("border", "is right except at its border", _is_right_inside),
    (
        "clipped",
        "is right except that its extreme values are cut off",
        lambda p: p.got_is(np.clip(p.expected, p.got.real.min(), p.got.real.max())),
    ),
]
# Changes that can come together with a wrong factor, each with the start of its sentence.
UNDER_A_FACTOR: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "is transposed": np.transpose,
    "is conjugated": np.conj,
    "is only the real part": np.real,
    "is an absolute value": np.abs,
    "has its halves exchanged, as by `fftshift`": np.fft.fftshift,
    "has its halves exchanged, as by `ifftshift`": np.fft.ifftshift,
}
