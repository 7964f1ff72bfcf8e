"""Finds the student's functions in their other notebooks, so that a later week can use them."""

import inspect
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from grader.settings import Course
from grader.student import session
from grader.student.work_folder import PASTE_HERE, answer_in, exercises_by_notebook, version


def solved_in_saved_notebook(course: Course, name: str) -> Callable[..., Any] | None:
    """The saved function, but only if it passes its check: an unfinished chapter must not break this one."""
    # A definition in this kernel is newer than the saved one, even if it is the exercise's stub.
    defined = session.student_namespace().get(name)
    if (defined is not None and not _is_left_for_pasting(defined)) or session.nbgrader_step():
        return None
    paths = [path for path, names in exercises_by_notebook(session.FOLDER).items() if name in names]
    # What is on the screen may be newer than this notebook's own file, and is the student's to run.
    paths = [path for path in paths if path != session.notebook_path()]
    return next(filter(None, (_solved(course, name, path, version(path)) for path in paths)), None)


def _is_left_for_pasting(function: Any) -> bool:
    return inspect.isfunction(function) and _source_asks_for_pasting(function)


@lru_cache(maxsize=64)  # an explorer asks at each move
def _source_asks_for_pasting(function: Callable[..., Any]) -> bool:
    try:
        return inspect.getsource(function).rstrip().endswith(PASTE_HERE)
    except OSError:
        return False


@lru_cache(maxsize=64)
def _solved(course: Course, name: str, path: Path, version: tuple[int, int]) -> Callable[..., Any] | None:
    return answer_in(course, path, name).function
