"""Plain values and pieces of code as a card shows them."""

import re
import textwrap
from typing import Any

import numpy as np

from grader.checks.values import Opaque

MAX_PRINTED_ENTRIES, MAX_BRIEF_ENTRIES, MAX_NONZERO_ENTRIES = 80, 16, 16
MAX_CHARACTERS, MAX_BRIEF_CHARACTERS, MAX_QUOTED_CHARACTERS = 2000, 200, 90


def quoted(code: str) -> str:
    return f"`{textwrap.shorten(code.replace('`', ''), MAX_QUOTED_CHARACTERS, placeholder=' …')}`"


def hanging(prefix: str, text: str) -> str:
    """The text after the prefix, with its later lines indented to match."""
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


def shown(value: Any) -> str:
    """The value on as many lines as it needs. Only the ends of a large array are shown."""
    match value:
        case np.ndarray():
            return _array(value, MAX_PRINTED_ENTRIES)
        case list() | tuple():
            parts = [shown(part) for part in value[:MAX_PRINTED_ENTRIES]]
            if len(value) > MAX_PRINTED_ENTRIES:
                parts.append("…")
            opening, closing = "[]" if isinstance(value, list) else ("(", ",)" if len(value) == 1 else ")")
            return hanging(opening, _joined(parts)) + closing
        case set() | frozenset() if value:
            return f"{{{shown(sorted(value, key=repr))[1:-1]}}}"
        case dict():
            items = [
                hanging(f"{key!r}: ", shown(part)) for key, part in [*value.items()][:MAX_PRINTED_ENTRIES]
            ]
            return hanging("{", _joined(items)) + "}"
        case complex():
            return f"{complex(round(value.real, 12), round(value.imag, 12)) + 0:.7g}"
        case float():
            return f"{value + 0:.7g}"  # the sum turns -0.0 into 0.0
        case Opaque():
            return value.description
    return repr(value)[:MAX_BRIEF_CHARACTERS]


def _joined(parts: list[str]) -> str:
    return (",\n" if any("\n" in part for part in parts) else ", ").join(parts)[:MAX_CHARACTERS]


def shown_as_input(value: Any) -> str:
    """In a result a tiny entry is mostly a rounding error, and is shown as 0. In an input it is meant."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value[np.abs(value) < 1e-10].any():
        with np.printoptions(formatter={"float_kind": "{:.5g}".format}):
            return shown(value)
    return shown(value)


def brief(value: Any) -> str:
    """The value on one line."""
    text = _array(value, MAX_BRIEF_ENTRIES) if isinstance(value, np.ndarray) else shown(value)
    text = re.sub(r"\n\s*", " ", text)
    if not isinstance(value, str):
        text = re.sub(r"(?<=\[) +| +(?=[ ,\]])", "", text)
    return text if len(text) <= MAX_BRIEF_CHARACTERS else f"{text[:MAX_BRIEF_CHARACTERS]} …"


def _array(array: np.ndarray, most_entries: int) -> str:
    is_cut = array.size > most_entries
    notes = [f"shape {array.shape}"] * (is_cut or not array.size) + ["uint8"] * (array.dtype == np.uint8)
    if is_cut and np.count_nonzero(array) <= min(MAX_NONZERO_ENTRIES, array.size // 4):
        entries = [f"{at.tolist()} = {shown(array[tuple(at)].item())}" for at in np.argwhere(array)]
        text = f"zeros, except {', '.join(entries)}" if entries else "zeros"
    else:
        is_float = array.dtype.kind == "f" and not is_cut
        # Enough digits to tell the entries apart.
        digits = 10 if is_float and _distinct(array, 5) < _distinct(array, 10) else 5
        text = np.array2string(
            array, 90, digits, suppress_small=True, separator=", ", threshold=most_entries, edgeitems=2
        )
        # The sign of a zero, or of a rounding error, is no difference between two results.
        text = re.sub(r"-0\.(?!\d)", " 0.", text.replace("-0.j", "+0.j"))
    return f"{text}  ({', '.join(notes)})" if notes else text


def _distinct(entries: np.ndarray, digits: int) -> int:
    return len(np.unique(entries.round(digits)))
