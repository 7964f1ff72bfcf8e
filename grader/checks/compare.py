"""Says how a plain value differs from the expected one, if it does."""

import math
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
# Rounding leaves a little in an entry that should be zero. So each entry is allowed the error of one that has
# this share of the largest expected value.
ZERO_SHARE = 0.1
SMALLEST_SCALE = 1e-6
# Of several faults, the most basic is the one to report.
MOST_BASIC_FIRST = ("too_slow", "crashed", "no_result", "changed_input", "wrong_form", "not_finite", "wrong")


@dataclass(frozen=True)
class Difference:
    status: Literal["no_result", "wrong_form", "not_finite", "wrong"]
    message: str


class WrongEntry(NamedTuple):
    place: str
    got: Any
    expected: Any


def difference(got: Any, expected: Any, tolerance: float, kinds: str | None = None) -> Difference | None:
    if got is None and expected is not None:
        return Difference("no_result", "The function returned `None`, which is no result.")
    found = _differences(got, expected, tolerance, kinds, "the result")
    return min(found, key=lambda fault: MOST_BASIC_FIRST.index(fault.status), default=None)


def is_same(got: Any, expected: Any, tolerance: float, kinds: str | None = None) -> bool:
    """Whether there is no `difference`. It is quicker, since it stops at the first part that differs."""
    return not any(_differences(got, expected, tolerance, kinds, "the result"))


def as_numbers(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in NUMERIC_KINDS else None


def is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim > 0)


@np.errstate(all="ignore")
def wrong_entries(got: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    if expected.dtype.kind in "biu" and got.dtype.kind in "biu":
        return np.asarray(got != expected)  # as floats, large neighbours would be equal
    if expected.dtype.kind in "biu":
        return np.abs(got.astype(complex) - expected) > 1e-6
    sizes = np.abs(expected)
    if math.isfinite(scale := np.maximum.reduce(sizes, axis=None, initial=0)):
        # What isclose does, in a third of its time.
        allowed = tolerance * (sizes + ZERO_SHARE * (scale or SMALLEST_SCALE))
        return np.asarray(~(np.abs(got - expected) <= allowed))
    scale = sizes[np.isfinite(sizes)].max(initial=0) or SMALLEST_SCALE
    return ~np.isclose(got, expected, rtol=tolerance, atol=tolerance * ZERO_SHARE * scale, equal_nan=True)


def differing_entries(got: Any, expected: Any, tolerance: float, place: str = "") -> Iterator[WrongEntry]:
    """Parts that have the wrong shape or length are skipped."""
    if isinstance(expected, list | tuple) and is_sequence(got) and len(got) == len(expected):
        for index, part in enumerate(expected):
            yield from differing_entries(got[index], part, tolerance, f"{place}[{index}]")
    elif isinstance(expected, dict) and isinstance(got, dict):
        for key in filter(got.__contains__, expected):
            yield from differing_entries(got[key], expected[key], tolerance, f"{place}[{key!r}]")
    elif isinstance(expected, np.ndarray) and expected.ndim:
        if (numbers := as_numbers(got)) is not None and numbers.shape == expected.shape:
            for at in np.argwhere(wrong_entries(numbers, expected, tolerance)):
                yield WrongEntry(
                    f"{place}{at.tolist()}", numbers[tuple(at)].item(), expected[tuple(at)].item()
                )
    elif place and not is_same(got, expected, tolerance):
        yield WrongEntry(place, got, expected)


def _differences(
    got: Any, expected: Any, tolerance: float, kinds: str | None, what: str
) -> Iterator[Difference]:
    """One for each part that differs. `what` is the sentence's name for `got`."""
    if isinstance(expected, (list, tuple)):
        if is_sequence(got) and len(got) == len(expected):
            whole = what.strip("`").removeprefix("the ")
            for index, part in enumerate(expected):
                yield from _differences(got[index], part, tolerance, kinds, f"`{whole}[{index}]`")
        else:
            yield _wrong_form(what, got, f"a {type(expected).__name__} of {len(expected)}")
    elif isinstance(expected, dict):
        if not isinstance(got, dict):
            yield _wrong_form(what, got, f"a dict with the keys {_some(expected)}" if expected else "`{}`")
        elif got.keys() != expected.keys():
            yield _other_keys(got, expected, what)
        else:
            for key, part in expected.items():
                yield from _differences(got[key], part, tolerance, kinds, f"`{key}`")
    elif (numbers := as_numbers(expected)) is not None:
        if found := _numeric_difference(got, numbers, tolerance, kinds, what):
            yield found
    elif isinstance(expected, set | frozenset):
        if found := _set_difference(got, expected, tolerance, what):
            yield found
    elif type(got) is not type(expected) or got != expected:
        yield Difference("wrong", f"{_capital(what)} is not the expected one.")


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
        if is_same(sorted(extra), sorted(missing), tolerance):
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
    if got.dtype == expected.dtype and got.tobytes() == expected.tobytes():
        return None  # as for most right answers, and ten times as quick as what follows
    if got.dtype.kind in "fc" and np.count_nonzero(np.isfinite(expected) > np.isfinite(got)):
        return Difference("not_finite", f"{_capital(what)} holds nan or inf.")
    wrong = wrong_entries(got, expected, tolerance)
    if not (count := np.count_nonzero(wrong)):
        return None
    if expected.ndim == 0:
        kind = "truth value" if expected.dtype.kind == "b" else "number"
        return Difference("wrong", f"{_capital(what)} is not the expected {kind}.")
    first = ", ".join(map(str, np.unravel_index(wrong.argmax(), wrong.shape)))
    where = f"{count} of {wrong.size} entries, first at [{first}]"
    return Difference("wrong", f"{_capital(what)} is wrong in {where}.")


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
