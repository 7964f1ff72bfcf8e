"""The practice cases that `course build` stores: a file for each chapter, with a line for each part.

A line is `exercise NAME DATA` or `problem NAME DATA`, in the order of the text. Git can merge such files
without a conflict, and a handout takes only the lines of its own parts.
"""

import base64
import lzma
import pkgutil
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from grader.checks import values
from grader.checks.suite import Suite
from grader.settings import Course

SUFFIX = ".cases"
# The kind of line that a handout has for an exercise which its figures call, but which is not part of it.
STAND_IN = "stand-in"
# The packed data, by the part's kind and name.
Lines = Mapping[tuple[str, str], str]


class StoredLine(NamedTuple):
    path: Path
    packed: str


def chapter_path(course: Course, chapter: str) -> Path:
    return course.practice / f"{chapter}{SUFFIX}"


def read_lines(path: Path) -> Lines:
    return parse_lines(path.read_bytes())


def parse_lines(content: bytes) -> Lines:
    rows = map(str.split, content.decode().splitlines())
    return {(row[0], row[1]): row[2] for row in rows if len(row) == 3}


def file_content(lines: Lines) -> bytes:
    return "".join(f"{kind} {name} {packed}\n" for (kind, name), packed in lines.items()).encode()


def pack(plain: Any) -> str:
    return base64.b64encode(lzma.compress(values.dumps(plain), preset=2)).decode()


def unpack(packed: str) -> Any:
    return values.loads(lzma.decompress(base64.b64decode(packed)))


@cache
def stored(course: Course, kind: str) -> dict[str, StoredLine]:
    """By name, in the order of the course."""
    return {
        name: StoredLine(path, packed)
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


def stand_in(course: Course, name: str) -> Callable[..., Any] | None:
    """The library's equivalent of an exercise, if it has one."""
    if line := stored(course, STAND_IN).get(name):
        return pkgutil.resolve_name(path) if (path := unpack(line.packed)) else None
    return practice_suite(course, name).spec.hook("library")
