"""Generates the worked notebooks, the student notebooks and the practice suites from a chapter's text."""

import re
from itertools import count
from pathlib import Path
from typing import Any

from grader.authoring import remembering
from grader.authoring.handout import engine_files
from grader.authoring.rehearsal import refuse_raising
from grader.checks import practice, values
from grader.checks.compare import difference
from grader.files import Files, files_under, write_whole
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.notebooks.snapshot import public_files
from grader.settings import Course

# Machines round differently, and that alone must not make a suite stale.
ROUNDING = 1e-7
# As text, since a merge may leave a generated notebook that is not valid JSON.
SAVED_BY_JUPYTER = re.compile(rb'"version": ?"\d')


def build(course: Course, chapter: str, write: bool) -> list[Path]:
    """The chapter's generated files that were stale; with `write` they no longer are."""
    stale = generate(course, chapter, write)
    if write or not stale:
        refuse_raising(course, catalogue.assignment(course, chapter))
    return stale


def generate(course: Course, chapter: str, write: bool) -> list[Path]:
    """A build that does not run the chapter's figures."""
    if remembering.has_passed(check := f"build {chapter}", _deciding_files(course, chapter)):
        return []
    stale = _generate(course, chapter, write)
    catalogue.assignment.cache_clear()
    if write or not stale:
        remembering.remember_pass(check, _deciding_files(course, chapter))
    return stale


def _deciding_files(course: Course, chapter: str) -> Files:
    """All but what the other chapters' builds generate."""
    files = engine_files() | public_files(course) | files_under(course.notebooks, "notebooks")
    files |= files_under(course.solutions_folder, course.solutions_package)
    others = set(catalogue.chapter_names(course)) - {chapter}
    generated = {f"{name}{suffix}" for name in others for suffix in (".ipynb", practice.SUFFIX)}
    return {path: content for path, content in files.items() if path.rpartition("/")[2] not in generated}


def _generate(course: Course, chapter: str, write: bool) -> list[Path]:
    # Slow to import, and a build with nothing to do needs none of them.
    import nbformat

    from grader.authoring.consistency import refuse_inconsistent
    from grader.authoring.proofs import refuse_unsound
    from grader.authoring.text import worked_notebook

    declared = catalogue.declared(course, chapter)
    problems = catalogue.declared_problems(course, chapter)
    source = worked_notebook(course.solutions_folder / f"{chapter}.md", declared, problems)
    assignment = Assignment(chapter, source, declared, course=course)
    refuse_inconsistent(course, assignment)
    refuse_unsound(course, assignment)
    notebooks = {
        course.solutions_folder / f"{chapter}.ipynb": nbformat.writes(source) + "\n",
        course.notebooks / f"{chapter}.ipynb": nbformat.writes(assignment.student_notebook()) + "\n",
    }
    contents = {path: text.encode() for path, text in notebooks.items()}
    cases = practice.chapter_path(course, chapter)
    fresh: dict[tuple[str, str], Any] = {
        ("exercise", name): exercise.practice.as_plain() for name, exercise in assignment.exercises.items()
    }
    placed = (cell.id for cell in source.cells if cell.id in problems)
    fresh |= {("problem", name): [problems[name].practice_edition().as_plain()] for name in placed}
    contents[cases] = _practice_file(cases, fresh)
    stale = [path for path, content in contents.items() if not path.exists() or path.read_bytes() != content]
    # Those of a chapter that was renamed or dropped: a check finds its cases by the exercise's name.
    names = catalogue.chapter_names(course)
    orphans = sorted(path for path in course.practice.glob(f"*{practice.SUFFIX}") if path.stem not in names)
    if write:
        for path in stale:
            if path in notebooks:
                _set_aside_if_worked_in(path)
            write_whole(path, contents[path])
        for path in orphans:
            path.unlink()
    return [*stale, *orphans]


def _practice_file(path: Path, fresh: dict[tuple[str, str], Any]) -> bytes:
    """A line that still holds stays as it is."""
    old = practice.read_lines(path) if path.exists() else {}
    return practice.file_content(
        {
            part: old[part]
            if part in old and _is_same(practice.unpack(old[part]), plain)
            else practice.pack(plain)
            for part, plain in fresh.items()
        }
    )


def _is_same(stored: Any, fresh: Any) -> bool:
    if values.dumps(stored) == values.dumps(fresh):
        return True
    return _form(stored) == _form(fresh) and difference(stored, fresh, ROUNDING) is None


def _form(value: Any) -> Any:
    """The types alone, about which a comparison of answers is lenient."""
    if isinstance(value, list | tuple | dict):
        return type(value), [_form(part) for part in (value.items() if isinstance(value, dict) else value)]
    return getattr(value, "dtype", type(value))


def _set_aside_if_worked_in(path: Path) -> None:
    """Jupyter records the Python version when it saves, and a generated notebook has none."""
    if path.exists() and SAVED_BY_JUPYTER.search(path.read_bytes()):
        names = (path.with_name(f"{path.name}.saved-{number}") for number in count(1))
        path.rename(next(name for name in names if not name.exists()))
