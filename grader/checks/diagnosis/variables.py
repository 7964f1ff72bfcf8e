"""The student's own variables in words: type, shape and, if they are few, the values."""

import re
import reprlib
from typing import Any

import numpy as np

from grader.checks.diagnosis.observing import form_of
from grader.checks.values import NUMERIC_KINDS

MOST_SHOWN_ENTRIES = 6


def described(variables: dict[str, Any], line: str) -> list[tuple[str, str]]:
    """Those on the line come first."""
    names = [name for name, value in variables.items() if name.isidentifier() and form_of(value).kind != "m"]
    words = re.findall(r"\w+", line)
    return [(name, _describe(variables[name])) for name in sorted(names, key=lambda name: name not in words)]


def _describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        text = f"{value.dtype} {'matrix' if isinstance(value, np.matrix) else 'array'} of shape {value.shape}"
        is_short = 0 < value.size <= MOST_SHOWN_ENTRIES and value.dtype.kind in NUMERIC_KINDS
        return f"{text}: {_numbers(value.tolist())}" if is_short else text
    if isinstance(value, np.generic | int | float | complex | str) or value is None:
        return f"{type(value).__name__}: {_numbers(value)}"
    if isinstance(value, list | tuple | dict | set):
        is_short = len(value) <= MOST_SHOWN_ENTRIES and all(np.isscalar(each) for each in value)
        text = f"{type(value).__name__} of {len(value)}"
        return f"{text}: {_numbers(list(value))}" if is_short and isinstance(value, list | tuple) else text
    return type(value).__name__


def _numbers(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_numbers, value))}]"
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"
    return f"{value:.5g}" if isinstance(value, float | complex) else reprlib.repr(value)
