"""Finds the student's functions in their other notebooks, so that a later week can use them."""

import inspect
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from grader.answers.reading import Unreadable
from grader.checks.calling import SECONDS_PER_CALL, caller, quiet
from grader.checks.deadline import TooSlow, deadline
from grader.checks.practice import practice_suite
from grader.checks.verdict import judge
from grader.settings import Course
from grader.student import session
from grader.student.work_folder import PASTE_HERE, blanks, exercises_by_notebook, version


def solved_in_saved_notebook(course: Course, name: str) -> Callable[..., Any] | None:
    """Only a function that passes its check: an unfinished chapter must not break this one."""
    # A definition in this kernel is newer than the saved one, even if it is the exercise's stub.
    defined = session.student_namespace().get(name)
    if (defined is not None and not _is_left_for_pasting(defined)) or session.nbgrader_step():
        return None
    paths = [path for path, names in exercises_by_notebook(session.FOLDER).items() if name in names]
    # What is on the screen may be newer than this notebook's own file, and is the student's to run.
    paths = [path for path in paths if path != session.notebook_path()]
    return next(filter(None, (_solved(course, name, path, version(path)) for path in paths)), None)


def _is_left_for_pasting(function: Any) -> bool:
    try:
        return inspect.getsource(function).rstrip().endswith(PASTE_HERE)
    except (OSError, TypeError):
        return False


@lru_cache(maxsize=64)
def _solved(course: Course, name: str, path: Path, version: tuple[int, int]) -> Callable[..., Any] | None:
    function, suite = _definitions(course, path, version).get(name), practice_suite(course, name)
    is_solved = function and judge(suite, caller(suite.spec, {name: function})).status == "solved"
    return function if is_solved else None


@lru_cache(maxsize=4)
def _definitions(course: Course, path: Path, version: tuple[int, int]) -> dict[str, Any]:
    from grader.answers.own import own_definitions  # slow to import

    try:
        with quiet(), deadline(2 * SECONDS_PER_CALL):
            return own_definitions(path, blanks(course, path.parent).get(path.stem, path), course.package)
    except (Unreadable, TooSlow):
        return {}
