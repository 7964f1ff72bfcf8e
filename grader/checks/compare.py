"""Says how a plain value differs from the expected one, if it does."""

import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from grader.checks.values import NUMERIC_KINDS, Opaque

KIND_NAMES = {
    "b": "booleans",
    "i": "integers",
    "u": "integers",
    "f": "floating-point numbers",
    "c": "complex numbers",
}
ACCEPTED_KINDS = {"b": "b", "i": "biuf", "u": "biuf", "f": "biuf", "c": "biufc"}
# Relative to the largest expected value: what rounding leaves of an entry that should be zero.
ZERO_SHARE = 0.1
SMALLEST_SCALE = 1e-6
RUNGS = ("no_result", "wrong_form", "not_finite", "wrong")


@dataclass(frozen=True)
class Difference:
    rung: Literal["no_result", "wrong_form", "not_finite", "wrong"]
    message: str


class Entry(NamedTuple):
    place: str
    got: Any
    expected: Any


def difference(got: Any, expected: Any, tolerance: float, kinds: str | None = None) -> Difference | None:
    if got is None and expected is not None:
        return Difference("no_result", "The function returned `None`, which is no result.")
    return _difference(got, expected, tolerance, kinds, "the result")


def as_numbers(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in NUMERIC_KINDS else None


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def wrong_entries(got: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    if expected.dtype.kind in "biu" and got.dtype.kind in "biu":
        return np.asarray(got != expected)  # as floats, large neighbours would be equal
    if expected.dtype.kind in "biu":
        return np.abs(got.astype(complex) - expected) > 1e-6
    sizes = np.abs(expected)
    with np.errstate(all="ignore"):
        if np.isfinite(scale := sizes.max(initial=0)):
            # What isclose does, in a third of its time.
            allowed = tolerance * (sizes + ZERO_SHARE * (scale or SMALLEST_SCALE))
            return np.asarray(~(np.abs(got - expected) <= allowed))
        scale = sizes[np.isfinite(sizes)].max(initial=0) or SMALLEST_SCALE
        return ~np.isclose(got, expected, rtol=tolerance, atol=tolerance * ZERO_SHARE * scale, equal_nan=True)


def differing_entries(got: Any, expected: Any, tolerance: float, place: str = "") -> Iterator[Entry]:
    """In the parts that have the right form."""
    if isinstance(expected, list | tuple) and is_sequence(got) and len(got) == len(expected):
        for index, part in enumerate(expected):
            yield from differing_entries(got[index], part, tolerance, f"{place}[{index}]")
    elif isinstance(expected, dict) and isinstance(got, dict):
        for key in filter(got.__contains__, expected):
            yield from differing_entries(got[key], expected[key], tolerance, f"{place}[{key!r}]")
    elif isinstance(expected, np.ndarray) and expected.ndim:
        if (numbers := as_numbers(got)) is not None and numbers.shape == expected.shape:
            for at in np.argwhere(wrong_entries(numbers, expected, tolerance)):
                yield Entry(f"{place}{at.tolist()}", numbers[tuple(at)].item(), expected[tuple(at)].item())
    elif place and _difference(got, expected, tolerance, None, place):
        yield Entry(place, got, expected)


def _difference(got: Any, expected: Any, tolerance: float, kinds: str | None, what: str) -> Difference | None:
    if isinstance(expected, list | tuple):
        if not is_sequence(got) or len(got) != len(expected):
            return _wrong_form(what, got, f"a {type(expected).__name__} of {len(expected)}")
        whole = what.strip("`").removeprefix("the ")
        parts = [(f"`{whole}[{index}]`", got[index], part) for index, part in enumerate(expected)]
    elif isinstance(expected, dict):
        if isinstance(got, dict) and got.keys() != expected.keys():
            return _other_keys(got, expected, what)
        if not isinstance(got, dict):
            return _wrong_form(what, got, f"a dict with the keys {_some(expected)}" if expected else "`{}`")
        parts = [(f"`{key}`", got[key], part) for key, part in expected.items()]
    elif isinstance(expected, set | frozenset):
        return _set_difference(got, expected, tolerance, what)
    elif (numbers := as_numbers(expected)) is not None:
        return _numeric_difference(got, numbers, tolerance, kinds, what)
    elif type(got) is type(expected) and got == expected:
        return None
    else:
        return Difference("wrong", f"{_capital(what)} is not the expected one.")
    found = (_difference(yours, part, tolerance, kinds, name) for name, yours, part in parts)
    return min(filter(None, found), key=lambda each: RUNGS.index(each.rung), default=None)


def _other_keys(got: dict[Any, Any], expected: dict[Any, Any], what: str) -> Difference:
    missing, extra = [key for key in expected if key not in got], [key for key in got if key not in expected]
    faults = [f"lacks the keys {_some(missing)}"] * bool(missing)
    faults += [f"has keys that it should not: {_some(extra)}"] * bool(extra)
    return Difference("wrong_form", f"{_capital(what)} {', and '.join(faults)}.")


def _set_difference(
    got: Any, expected: set[Any] | frozenset[Any], tolerance: float, what: str
) -> Difference | None:
    if not isinstance(got, set | frozenset):
        return _wrong_form(what, got, "a set")
    extra, missing = got - expected, expected - got
    with suppress(TypeError):  # members that cannot be ordered have to be equal
        if _difference(sorted(extra), sorted(missing), tolerance, None, what) is None:
            return None
    counts = f"{len(missing)} of the {len(expected)} expected members, and has {len(extra)} too many"
    return Difference("wrong", f"{_capital(what)} lacks {counts}.")


def _some(keys: Iterable[Any]) -> str:
    return textwrap.shorten(", ".join(map(repr, keys)), 200, placeholder=" …")


def _numeric_difference(
    value: Any, expected: np.ndarray, tolerance: float, kinds: str | None, what: str
) -> Difference | None:
    got = as_numbers(value)
    if got is not None and expected.ndim == 0 and got.size == 1:
        got = got.reshape(())
    if got is None or got.shape != expected.shape:
        return _wrong_form(what, value if got is None or not expected.ndim else got, _describe(expected))
    if got.dtype.kind not in (kinds or ACCEPTED_KINDS[expected.dtype.kind]):
        yours, wanted = KIND_NAMES[got.dtype.kind], KIND_NAMES[expected.dtype.kind]
        return Difference("wrong_form", f"{_capital(what)} holds {yours}; it should hold {wanted}.")
    if not np.isfinite(got).all() and (~np.isfinite(got) & np.isfinite(expected)).any():
        return Difference("not_finite", f"{_capital(what)} holds nan or inf.")
    wrong = wrong_entries(got, expected, tolerance)
    if not wrong.any():
        return None
    if expected.ndim == 0:
        kind = "truth value" if expected.dtype.kind == "b" else "number"
        return Difference("wrong", f"{_capital(what)} is not the expected {kind}.")
    first = ", ".join(map(str, np.unravel_index(wrong.argmax(), wrong.shape)))
    count = f"{np.count_nonzero(wrong)} of {wrong.size} entries"
    return Difference("wrong", f"{_capital(what)} is wrong in {count}, first at [{first}].")


def _wrong_form(what: str, got: Any, wanted: str) -> Difference:
    return Difference("wrong_form", f"{_capital(what)} is {_describe(got)}; it should be {wanted}.")


def _describe(value: Any) -> str:
    match value:
        case Opaque():
            return value.description
        case np.ndarray() if value.ndim:
            return f"an array of shape {value.shape}"
        case list() | tuple() | dict() | set() | frozenset():
            return f"a {type(value).__name__} of {len(value)}"
        case str():
            return "text"
        case int() if value.bit_length() > 63:
            return "a huge integer"
        case None:
            return "None"
    return "one number"


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
