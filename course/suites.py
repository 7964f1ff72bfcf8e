"""The practice suites that `course build` stores, one file an exercise: practice/<chapter>/<order>-<name>."""

from difflib import get_close_matches
from functools import cache
from pathlib import Path

from course.paths import PRACTICE
from grader.checks.suite import Suite

SUFFIX = ".json.xz"


def suite_path(chapter: str, position: int, name: str) -> Path:
    return PRACTICE / chapter / f"{position:02}-{name}{SUFFIX}"


@cache
def _paths() -> dict[str, Path]:
    return {
        path.name.removesuffix(SUFFIX).split("-")[1]: path for path in sorted(PRACTICE.glob(f"*/*{SUFFIX}"))
    }


@cache
def chapters() -> dict[str, str]:
    """Each exercise's notebook, in the order of the course."""
    return {name: path.parent.name for name, path in _paths().items()}


@cache
def practice_suite(name: str) -> Suite:
    if name not in _paths():
        guesses = "".join(f' Did you mean "{guess}"?' for guess in get_close_matches(name, _paths(), n=1))
        raise LookupError(f'There is no exercise called "{name}".{guesses}')
    return Suite.load(_paths()[name])
