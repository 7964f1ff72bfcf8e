"""Generates the worked notebooks, the student notebooks and the practice suites from a chapter's text."""

from itertools import count
from pathlib import Path
from typing import Any

import nbformat

from grader.authoring.consistency import refuse_inconsistent
from grader.authoring.proofs import refuse_unsound
from grader.authoring.text import worked_notebook
from grader.checks import values
from grader.checks.compare import difference
from grader.checks.practice import SUFFIX, suite_path
from grader.checks.suite import Suite
from grader.files import write_whole
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.problem import edition
from grader.settings import Course

# Machines round differently, and that alone must not make a suite stale.
ROUNDING = 1e-7


def build(course: Course, chapter: str, write: bool) -> list[Path]:
    """The chapter's generated files that were stale; with `write` they no longer are."""
    declared = catalogue.declared(course, chapter)
    problems = catalogue.declared_problems(course, chapter)
    source = worked_notebook(course.solutions_folder / f"{chapter}.md", declared, problems)
    assignment = Assignment(chapter, source, declared)
    refuse_inconsistent(course, assignment)
    refuse_unsound(course, assignment)
    notebooks = {
        course.solutions_folder / f"{chapter}.ipynb": nbformat.writes(source) + "\n",
        course.notebooks / f"{chapter}.ipynb": nbformat.writes(assignment.student_notebook()) + "\n",
    }
    suites = {
        suite_path(course, chapter, position, name): exercise.practice
        for position, (name, exercise) in enumerate(assignment.exercises.items(), 1)
    }
    notebooks = {path: text for path, text in notebooks.items() if not _holds_text(path, text)}
    editions = {
        edition.practice_path(course, chapter, name): each.practice_edition()
        for name, each in problems.items()
    }
    # Those of a chapter that was renamed too: a check finds its cases by the exercise's name.
    others = set(catalogue.chapter_names(course)) - {chapter}
    stored = (path for suffix in (SUFFIX, edition.SUFFIX) for path in course.practice.glob(f"*/*{suffix}"))
    orphans = {path for path in stored if path.parent.name not in others} - {*suites, *editions}
    suites = {path: suite for path, suite in suites.items() if not _holds_suite(path, suite)}
    editions = {path: each for path, each in editions.items() if not _holds_edition(path, each)}
    if write:
        for path, each in editions.items():
            write_whole(path, edition.pack([each]).encode())
        for path, text in notebooks.items():
            _set_aside_if_worked_in(path)
            write_whole(path, text.encode())
        for path in orphans:
            path.unlink()
        for path, suite in suites.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            suite.save(path)
    return [*notebooks, *suites, *editions, *sorted(orphans)]


def _holds_text(path: Path, text: str) -> bool:
    return path.exists() and path.read_text(encoding="utf-8") == text


def _holds_suite(path: Path, suite: Suite) -> bool:
    if not path.exists():
        return False
    stored, fresh = Suite.load(path).as_plain(), suite.as_plain()
    return _form(stored) == _form(fresh) and difference(stored, fresh, ROUNDING) is None


def _holds_edition(path: Path, fresh: edition.Edition) -> bool:
    stored = edition.unpack(path.read_text(encoding="ascii")).values() if path.exists() else ()
    return values.dumps([each.as_plain() for each in stored]) == values.dumps([fresh.as_plain()])


def _form(value: Any) -> Any:
    """The types alone, about which a comparison of answers is lenient."""
    if isinstance(value, list | tuple | dict):
        return type(value), [_form(part) for part in (value.items() if isinstance(value, dict) else value)]
    return getattr(value, "dtype", type(value))


def _set_aside_if_worked_in(path: Path) -> None:
    """Jupyter records the Python version when it saves, and a generated notebook has none."""
    if path.exists() and "version" in nbformat.read(path, as_version=4).metadata.get("language_info", {}):
        names = (path.with_name(f"{path.name}.saved-{number}") for number in count(1))
        path.rename(next(name for name in names if not name.exists()))
