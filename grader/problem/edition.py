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
            f".{name}: {_described(it)}" for name, it in self.items() if not name.startswith("_")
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
    # Empty for practice.
    salt: str
    stock: Any
    # What only the judge may know about the stock.
    key: Any

    @property
    def is_graded(self) -> bool:
        return bool(self.salt)

    def variant(self, typed_id: Any) -> Variant:
        label = normalised_id(typed_id)
        digest = hashlib.sha256("\n".join([self.salt, self.name, label]).encode()).digest()
        # The one generator whose numbers NumPy promises never to change: students' versions differ.
        rng = np.random.RandomState(np.frombuffer(digest, "<u4"))
        return Variant(self.hook("draw")(rng, self.stock), _id=label, _salt=self.salt)

    def hook(self, role: str) -> Any:
        return pkgutil.resolve_name(self.hooks[role])

    def public(self) -> Self:
        return replace(self, key=None)

    def as_plain(self) -> dict[str, Any]:
        return {**vars(self), "fields": {name: vars(each) for name, each in self.fields.items()}}


def normalised_id(typed: Any) -> str:
    """Capitals and spaces make no other variant."""
    text = unicodedata.normalize("NFKC", "" if typed is None else str(typed))
    return "".join(text.casefold().split())[:MAX_ID_CHARACTERS]


def pack(editions: Iterable[Edition]) -> str:
    """As text that can stand between quotes in a cell."""
    return practice.pack([edition.as_plain() for edition in editions])


@lru_cache(maxsize=32)
def unpack(packed: str) -> dict[str, Edition]:
    try:
        stored = practice.unpack(packed)
    except (ValueError, lzma.LZMAError) as error:
        raise ValueError("The problems' data are damaged. Copy their cell from a fresh notebook.") from error
    return {
        each["name"]: Edition(**each | {"fields": {key: Field(**it) for key, it in each["fields"].items()}})
        for each in stored
    }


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
