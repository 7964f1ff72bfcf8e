"""Plain values: all that passes from a student's code to a check, and their JSON form.

Nothing of the student's survives the conversion, so an object that equals everything gains nothing.
"""

import json
import sys
from binascii import a2b_base64, b2a_base64
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

MAX_ELEMENTS = 200_000
MAX_DEPTH = 8
# Python refuses to print an integer that is much longer.
MAX_INTEGER_BITS = 10_000
NUMERIC_KINDS = "biufc"
SCALARS: tuple[type, ...] = (float, bool, int, complex, str)
CONTAINERS = (list, tuple, set, frozenset, dict)


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain."""

    description: str


class _TooLarge(Exception):
    pass


def plain(value: Any, is_answer: bool = False) -> Any:
    """A copy of `value` made of numbers, text, numeric arrays, lists, tuples, sets and dicts alone.

    In an answer, a range, a deque or a pandas Series counts as its items. An author's value stays opaque,
    since its type or its index may be what the exercise is about.
    """
    budget = MAX_ELEMENTS
    # An answer that returns a Series has imported pandas already.
    other_sequences = (range, deque, getattr(sys.modules.get("pandas"), "Series", range))

    def convert(item: Any, depth: int) -> Any:
        nonlocal budget
        if is_answer and isinstance(item, other_sequences):
            item = list(islice(item, budget + 1))
            if len(item) > budget:
                raise _TooLarge
        if isinstance(item, np.ndarray):
            budget -= item.size
        elif isinstance(item, str):
            budget -= len(item)
        else:
            budget -= 1 + (item.bit_length() // 64 if isinstance(item, int) else 0)
        if budget < 0 or depth > MAX_DEPTH:
            raise _TooLarge
        if isinstance(item, np.ndarray):
            if item.dtype.kind in NUMERIC_KINDS:
                return np.array(item, order="C")
            return convert(item.tolist(), depth + 1)
        if not isinstance(item, CONTAINERS):
            return _plain_scalar(item)
        if isinstance(item, dict):
            return {convert(key, depth + 1): convert(part, depth + 1) for key, part in item.items()}
        container = next(kind for kind in CONTAINERS if isinstance(item, kind))
        return container([convert(part, depth + 1) for part in item])

    try:
        return convert(value, 0)
    except _TooLarge:
        return Opaque("something far too large")


def _plain_scalar(item: Any) -> Any:
    if isinstance(item, np.generic):
        # Python has no type for the widest floats, so item() would hand them back as they are.
        item = {"f": float, "c": complex}.get(item.dtype.kind, np.generic.item)(item)
    if item is None:
        return None
    if isinstance(item, int) and item.bit_length() > MAX_INTEGER_BITS:
        return Opaque("a huge integer")
    for kind in SCALARS:
        if isinstance(item, kind):
            return kind(item)
    if isinstance(item, Opaque):
        return Opaque(str(item.description)[:200])
    if isinstance(item, Fraction | Decimal):
        return float(item)
    return Opaque(f"an object of type {type(item).__name__}")


def first_opaque(value: Any) -> Opaque | None:
    """The first part of a plain value that could not be converted."""
    if isinstance(value, CONTAINERS):
        parts = value.items() if isinstance(value, dict) else value
        return next(filter(None, map(first_opaque, parts)), None)
    return value if isinstance(value, Opaque) else None


def dumps(value: Any) -> bytes:
    """Encode a plain value."""
    return _ENCODER.encode(_tagged(value)).encode()


def loads(encoded: bytes) -> Any:
    """Decode a plain value. Safe on untrusted bytes: anything malformed is a ValueError."""
    try:
        return _DECODER.decode(encoded.decode())
    except (TypeError, KeyError, RecursionError, OverflowError, SyntaxError) as error:
        raise ValueError(f"not a plain value: {error}") from error


def _tagged(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float)):
        return value
    match value:
        case np.ndarray():
            data = b2a_base64(value.tobytes(), newline=False).decode()
            return {"array": [value.dtype.str, value.shape, data]}
        case complex():
            return {"complex": [value.real, value.imag]}
        case Opaque():
            return {"opaque": value.description}
        case tuple():
            return {"tuple": [_tagged(part) for part in value]}
        case list():
            return [_tagged(part) for part in value]
        case set() | frozenset():
            # A set's own order differs from process to process.
            return {type(value).__name__: sorted(map(_tagged, value), key=repr)}
        case dict():
            return {"dict": [[_tagged(key), _tagged(part)] for key, part in value.items()]}
    return value


def _untagged(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    if tag in _CONTAINER_BY_TAG and isinstance(content, list):
        return _CONTAINER_BY_TAG[tag](content)
    match tag, content:
        case "array", [str(dtype), list(shape), str(data)] if np.dtype(dtype).kind in NUMERIC_KINDS:
            return np.frombuffer(a2b_base64(data), dtype).reshape(shape).copy()
        case "complex", [real, imaginary]:
            return complex(real, imaginary)
        case "opaque", str(description):
            return Opaque(description)
    raise ValueError("not a plain value")


_CONTAINER_BY_TAG = {kind.__name__: kind for kind in (tuple, set, frozenset, dict)}
# Making these takes longer than using them on a small value.
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_DECODER = json.JSONDecoder(object_hook=_untagged)
