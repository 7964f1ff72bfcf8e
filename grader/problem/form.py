"""The form of a problem's answer: which values it has, and reading them as students type them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

MAX_TEXT = 200
# Larger numbers are refused, since subtracting the right value from one would be lost in rounding.
MAX_NUMBER = 1e12
GROUPED_DIGITS = re.compile(r"\s*[-−]?[1-9]\d{0,2}([,\s]\d{3})+\s*")


@dataclass(frozen=True)
class Field:
    """One value of an answer. `about` becomes the comment beside it, and `count` makes it a list."""

    about: str
    kind: Literal["number", "whole", "text"] = "number"
    count: int = 1
    # Where the judge ignores the order, a set will do.
    any_order: bool = False

    @property
    def blank(self) -> Any:
        """What a judge gets where the value is missing or unreadable. It equals nothing."""
        if self.kind == "text":
            return ""
        return math.nan if self.count == 1 else np.full(self.count, math.nan)

    @property
    def wanted(self) -> str:
        if self.kind == "text":
            return "text in quotes"
        noun = "whole number" if self.kind == "whole" else "number"
        return f"one {noun}" if self.count == 1 else f"a list of {self.count} {noun}s"

    def read(self, value: Any) -> Any:
        """Raises ValueError or TypeError for a value of another form."""
        if self.kind == "text":
            if isinstance(value, np.ndarray):
                value = value.item()
            if not isinstance(value, str | int | float):
                raise TypeError
            return value.strip()[:MAX_TEXT] if isinstance(value, str) else f"{value:g}"
        if self.any_order and isinstance(value, set | frozenset):
            value = sorted(map(_number, value))
        entries = np.array(value, dtype=object).ravel()
        if len(entries) != self.count:
            raise ValueError
        numbers = np.array(
            [_number(_ungrouped(entry) if self.kind == "whole" else entry) for entry in entries]
        )
        has_a_fraction = (numbers != numbers.round()).any()
        if not (abs(numbers) < MAX_NUMBER).all() or (self.kind == "whole" and has_a_fraction):
            raise ValueError
        return float(numbers[0]) if self.count == 1 else numbers


@dataclass
class Reading:
    """An answer as it was read. A field that is missing or unreadable has its blank value."""

    values: dict[str, Any]
    # The fields that are not filled in, those that cannot be read, and a sentence for each fault.
    missing: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @property
    def is_started(self) -> bool:
        return bool(self.faults) or len(self.missing) < len(self.values)

    @property
    def complaint(self) -> str:
        """Empty for a complete answer of the right form."""
        return " ".join([*self.faults, *(f"`{name}` is not filled in." for name in self.missing)])


def read_answer(name: str, answer: Any, fields: Mapping[str, Field]) -> Reading:
    """`answer` is the plain value of the student's variable `name`, or None if there is none."""
    reading = Reading({key: wanted.blank for key, wanted in fields.items()})
    if answer is not None and not isinstance(answer, dict):
        entries = ", ".join(f'"{key}": ...' for key in fields)
        reading.faults.append(f"`{name}` must keep the form `{{{entries}}}`.")
        return reading
    answer = answer or {}
    for key, wanted in fields.items():
        if answer.get(key) is None or (isinstance(answer[key], str) and not answer[key].strip()):
            reading.missing.append(key)
            continue
        try:
            reading.values[key] = wanted.read(answer[key])
        except (TypeError, ValueError, ArithmeticError):
            reading.unreadable.append(key)
            is_unordered = isinstance(answer[key], set) and wanted.count > 1 and not wanted.any_order
            why = ": the order matters, and a set has none" if is_unordered else ""
            reading.faults.append(f"`{key}` must be {wanted.wanted}{why}.")
    if reading.missing and (strays := [key for key in answer if key not in fields]):
        reading.faults.append(f"The answer has no entry called `{str(strays[0])[:40]}`.")
    return reading


def _ungrouped(entry: Any) -> Any:
    """In a whole number, the comma of 51,000 cannot be a decimal comma."""
    is_grouped = isinstance(entry, str) and GROUPED_DIGITS.fullmatch(entry)
    return re.sub(r"[,\s]", "", entry) if is_grouped else entry


def _number(entry: Any) -> float:
    if not isinstance(entry, str):
        return float(entry)
    text = entry.strip().replace(",", ".").replace("−", "-")
    if text.endswith("%"):
        return float(text[:-1]) / 100
    above, slash, below = text.partition("/")
    return float(above) / float(below) if slash else float(above)
