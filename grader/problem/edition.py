"""An edition of a problem: all that its variants are drawn from, as data. Each release has its own."""

import hashlib
import lzma
import pkgutil
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from grader.checks import practice
from grader.problem.form import Field
from grader.settings import Course

MAX_ID_CHARACTERS = 200


class Variant(dict[str, Any]):
    """One student's data, read as `car.photo`. Names that start with _ are the generator's notes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"These data have no `{name}`. They are:\n{self!r}")
        return self[name]

    def __repr__(self) -> str:
        return "\n".join(
            f".{name}: {_described(value)}" for name, value in self.items() if not name.startswith("_")
        )


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} array of shape {value.shape}"
    if isinstance(value, list | tuple | dict):
        return f"{type(value).__name__} of length {len(value)}"
    return type(value).__name__


@dataclass(frozen=True, eq=False)
class Edition:
    name: str
    # The variable that holds the student's data.
    holder: str
    fields: dict[str, Field]
    hints: tuple[str, ...]
    # Import paths: "draw" and "present", which students have, and "problem", which they do not.
    hooks: dict[str, str]
    # Mixed into each student's seed, so that every release has other data. It is empty for practice.
    salt: str
    # The material that all variants are drawn from.
    stock: Any
    # What only the judge may know about the stock.
    key: Any

    @property
    def is_graded(self) -> bool:
        return bool(self.salt)

    def variant(self, typed_id: Any) -> Variant:
        label = normalised_id(typed_id)
        digest = hashlib.sha256("\n".join([self.salt, self.name, label]).encode()).digest()
        # Students have different versions of NumPy, and only this generator is the same in all of them.
        rng = np.random.RandomState(np.frombuffer(digest, "<u4"))
        return Variant(self.hook("draw")(rng, self.stock), _id=label, _salt=self.salt)

    def hook(self, role: str) -> Any:
        return pkgutil.resolve_name(self.hooks[role])

    def public(self) -> Self:
        return replace(self, key=None)

    def as_plain(self) -> dict[str, Any]:
        return {**vars(self), "fields": {name: vars(field) for name, field in self.fields.items()}}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        fields: Any = {name: Field(**field) for name, field in plain["fields"].items()}
        return cls(**plain | {"fields": fields})


def normalised_id(typed: Any) -> str:
    """An id without capitals and spaces, so that those do not change a student's data."""
    text = unicodedata.normalize("NFKC", "" if typed is None else str(typed))
    return "".join(text.casefold().split())[:MAX_ID_CHARACTERS]


def pack(editions: Iterable[Edition]) -> str:
    """The editions as text that can stand between quotes in a cell."""
    return practice.pack([edition.as_plain() for edition in editions])


@lru_cache(maxsize=32)
def unpack(packed: str) -> dict[str, Edition]:
    try:
        stored = practice.unpack(packed)
    except (ValueError, lzma.LZMAError) as error:
        raise ValueError("The problems' data are damaged. Copy their cell from a fresh notebook.") from error
    return {plain["name"]: Edition.from_plain(plain) for plain in stored}


def practice_paths(course: Course) -> dict[str, Path]:
    """The file that holds each problem, which is named after its chapter."""
    return {name: line.path for name, line in practice.stored(course, "problem").items()}


def practice_edition(course: Course, name: str) -> Edition:
    """The one that `course build` stored."""
    problems = practice.stored(course, "problem")
    if not isinstance(name, str) or name not in problems:
        guesses = get_close_matches(name, problems, n=1) if isinstance(name, str) else []
        advice = f'Did you mean "{guesses[0]}"?' if guesses else f"Name one in quotes: {', '.join(problems)}."
        raise LookupError(f'There is no problem called "{name}". {advice}')
    return unpack(problems[name].packed)[name]


def find_edition(course: Course, name: str, release: str | None) -> Edition:
    """`release` is the packed text that a released notebook carries."""
    return unpack(release)[name] if release else practice_edition(course, name)
