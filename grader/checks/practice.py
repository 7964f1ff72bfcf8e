"""The practice cases that `course build` stores: a file for each chapter, with a line for each part.

A line is `exercise NAME DATA` or `problem NAME DATA`, in the order of the text. Git can merge such files
without a conflict, and a handout takes only the lines of its own parts.
"""

import base64
import lzma
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from grader.checks import values
from grader.checks.suite import Suite
from grader.settings import Course

SUFFIX = ".cases"
Kind = Literal["exercise", "problem"]
# The packed data, by the part's kind and name.
Lines = Mapping[tuple[str, str], str]


class Stored(NamedTuple):
    path: Path
    packed: str


def chapter_path(course: Course, chapter: str) -> Path:
    return course.practice / f"{chapter}{SUFFIX}"


def read_lines(path: Path) -> Lines:
    rows = map(str.split, path.read_text(encoding="utf-8").splitlines())
    return {(row[0], row[1]): row[2] for row in rows if len(row) == 3}


def file_content(lines: Lines) -> bytes:
    return "".join(f"{kind} {name} {packed}\n" for (kind, name), packed in lines.items()).encode()


def pack(plain: Any) -> str:
    return base64.b64encode(lzma.compress(values.dumps(plain), preset=2)).decode()


def unpack(packed: str) -> Any:
    return values.loads(lzma.decompress(base64.b64decode(packed)))


@cache
def stored(course: Course, kind: Kind) -> dict[str, Stored]:
    """By name, in the order of the course."""
    return {
        name: Stored(path, packed)
        for path in sorted(course.practice.glob(f"*{SUFFIX}"))
        for (line_kind, name), packed in read_lines(path).items()
        if line_kind == kind
    }


@cache
def chapters(course: Course) -> dict[str, str]:
    """Each exercise's notebook, in the order of the course."""
    return {name: line.path.stem for name, line in stored(course, "exercise").items()}


@cache
def practice_suite(course: Course, name: str) -> Suite:
    exercises = stored(course, "exercise")
    if name not in exercises:
        guesses = "".join(f' Did you mean "{guess}"?' for guess in get_close_matches(name, exercises, n=1))
        raise LookupError(f'There is no exercise called "{name}".{guesses}')
    return Suite.from_plain(unpack(exercises[name].packed))
