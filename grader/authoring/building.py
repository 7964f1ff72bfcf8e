"""Generates the worked notebooks, the student notebooks and the practice suites from a chapter's text."""

import re
from itertools import count
from pathlib import Path
from typing import Any

from grader.authoring import remembering
from grader.authoring.handout import engine_files
from grader.authoring.reach import Reach
from grader.authoring.rehearsal import refuse_raising
from grader.authoring.selection import add_cells
from grader.authoring.site import scenes
from grader.checks import practice, values
from grader.checks.compare import difference
from grader.files import Files, files_under, write_whole
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.notebooks.snapshot import CHAPTER_SUFFIXES, public_files
from grader.settings import Course

# Machines round differently, and that alone must not make a suite stale.
ROUNDING = 1e-7
# As text, since a merge may leave a generated notebook that is not valid JSON.
SAVED_BY_JUPYTER = re.compile(rb'"version": ?"\d')
INDEX_DIRECTIVE = re.compile(rb"(?m)^.*(```|~~~|<!--).*\bindex\b")


def build(course: Course, chapter: str, write: bool) -> list[Path]:
    """The chapter's generated files that were stale; with `write` they no longer are."""
    stale = generate(course, chapter, write)
    if write or not stale:
        refuse_raising(course, catalogue.assignment(course, chapter))
    return stale


def generate(course: Course, chapter: str, write: bool) -> list[Path]:
    """A build that does not run the chapter's figures."""
    check = f"build {chapter} among {catalogue.chapter_names(course)}"
    if remembering.has_passed(check, _build_inputs(course, chapter)):
        return []
    stale = _generate(course, chapter, write)
    catalogue.assignment.cache_clear()
    if write or not stale:
        remembering.remember_pass(check, _build_inputs(course, chapter))
    return stale


def _build_inputs(course: Course, chapter: str) -> Files:
    """All code and data, and the chapter's own text and generated files. An index reads every text."""
    text = course.solutions_folder / f"{chapter}.md"
    texts = catalogue.chapter_texts(text.parent) if INDEX_DIRECTIVE.search(text.read_bytes()) else [text]
    own = [*texts, *_notebook_paths(course, chapter), *_orphaned_cases(course)]
    return _code_and_data(course, chapter) | {
        f"{path.parent.name}/{path.name}": path.read_bytes() for path in own if path.exists()
    }


def _code_and_data(course: Course, chapter: str) -> Files:
    """The engine and the course, without texts, slides, recordings' settings and other chapters' cases."""
    own_cases = practice.chapter_path(course, chapter).relative_to(course.root).as_posix()
    public = public_files(course)
    solutions = files_under(course.solutions_folder, course.solutions_package)
    texts = (*CHAPTER_SUFFIXES, f"/{scenes.FILE_NAME}")
    return (
        engine_files()
        | {path: public[path] for path in public if path == own_cases or not path.endswith(practice.SUFFIX)}
        | {path: solutions[path] for path in solutions if not path.endswith(texts)}
    )


def _notebook_paths(course: Course, chapter: str) -> tuple[Path, Path]:
    """The worked notebook's, and the student's."""
    return course.solutions_folder / f"{chapter}.ipynb", course.notebooks / f"{chapter}.ipynb"


def _orphaned_cases(course: Course) -> list[Path]:
    """Those of a chapter that was renamed or dropped. A check would still find them by an exercise's name."""
    names = catalogue.chapter_names(course)
    return sorted(path for path in course.practice.glob(f"*{practice.SUFFIX}") if path.stem not in names)


def _generate(course: Course, chapter: str, write: bool) -> list[Path]:
    # Slow to import, and a build with nothing to do needs none of them.
    import nbformat

    from grader.authoring.consistency import refuse_inconsistent
    from grader.authoring.text import worked_notebook

    declared = catalogue.declared(course, chapter)
    problems = catalogue.declared_problems(course, chapter)
    source = worked_notebook(course.solutions_folder / f"{chapter}.md", declared, problems)
    assignment = Assignment(chapter, source, declared, course=course)
    refuse_inconsistent(course, assignment)
    notebooks = zip(_notebook_paths(course, chapter), (source, assignment.student_notebook()), strict=True)
    contents = {path: f"{nbformat.writes(notebook)}\n".encode() for path, notebook in notebooks}
    contents[practice.chapter_path(course, chapter)] = _proven_cases(course, assignment)
    stale = [path for path, content in contents.items() if not path.exists() or path.read_bytes() != content]
    orphans = _orphaned_cases(course)
    if write:
        for path in stale:
            if path.suffix == ".ipynb":
                _set_aside_if_worked_in(path)
            write_whole(path, contents[path])
        for path in orphans:
            path.unlink()
    return [*stale, *orphans]


def _proven_cases(course: Course, chapter: Assignment) -> bytes:
    """The content of its practice file, once its checks have passed the proofs.

    Both are done again only if its code cells, its declarations or what these reach have changed.
    """
    path = practice.chapter_path(course, chapter.name)
    inputs = _proof_inputs(course, chapter)
    check = f"prove {[cell for cell in chapter.source.cells if cell.cell_type == 'code']}"
    name = path.relative_to(course.root).as_posix()
    if name in inputs and remembering.has_passed(check, inputs):
        return inputs[name]
    from grader.authoring.proofs import refuse_unsound  # slow to import

    refuse_unsound(course, chapter)
    fresh: dict[tuple[str, str], Any] = {
        ("exercise", exercise.name): exercise.practice.as_plain() for exercise in chapter.exercises.values()
    }
    problems = catalogue.declared_problems(course, chapter.name)
    placed = (problems[cell.id] for cell in chapter.source.cells if cell.id in problems)
    fresh |= {("problem", problem.name): [problem.practice_edition().as_plain()] for problem in placed}
    content = _practice_file(path, fresh)
    remembering.remember_pass(check, inputs | {name: content})
    return content


def _proof_inputs(course: Course, chapter: Assignment) -> Files:
    """Without the course's Python code that neither the chapter's cells nor its declarations reach."""
    files = _code_and_data(course, chapter.name)
    packages = [course.package, course.solutions_package]
    code = {path: files[path] for path in files if path.endswith(".py") and path.split("/")[0] in packages}
    reach = Reach(code, packages)
    add_cells(reach, chapter)
    for path in code:
        if path.startswith(f"{course.solutions_package}/{chapter.name.partition('_')[2]}/"):
            reach.add(path.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
    return {path: files[path] for path in files if path not in code} | reach.files()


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
