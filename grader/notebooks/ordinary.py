"""The assignments that an instructor wrote for stock nbgrader, as they lie in a course folder's source/."""

import os
import re
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from fnmatch import fnmatch
from pathlib import Path

from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import grade_id, roles
from grader.notebooks.config import CourseConfig
from grader.notebooks.document import Node, read_notebook
from grader.notebooks.naming import CONFIG_NAME
from grader.notebooks.redaction import Conventions, Delimiters

IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
OTTER = re.compile(r"(?m)^(?:# *)?BEGIN QUESTION|^import otter")
AUTOTEST = re.compile(r"(?m)^\s*#.*\bAUTOTEST\b")
GENERATED_TEST = """
    SELECT source_cell.source FROM source_cell JOIN notebook ON notebook.id = notebook_id
    JOIN assignment ON assignment.id = assignment_id
    WHERE assignment.name = ? AND notebook.name = ? AND source_cell.name = ?
"""


def assignments(root: Path) -> list[Assignment]:
    """One for each notebook that has points to give, and that the course did not generate.

    Where none in a folder has, each is listed with that obstacle, so that no student is blamed for it.
    """
    config = CourseConfig(root)
    paths = [path for path in sorted(config.step("source").glob("*/*.ipynb")) if path.name[0] != "."]
    sources = {path: read_notebook(path) for path in paths}
    with_points = [path for path, source in sources.items() if Assignment("/", source, {}).parts]
    wanted = [
        path
        for path in paths
        if "course" not in sources[path].metadata
        and (path in with_points or not any(other.parent == path.parent for other in with_points))
    ]
    if not wanted:
        return []
    header, footer = (_cells_of(config, end) for end in ("header", "footer"))
    found = []
    for path in wanted:
        source = Node(sources[path], cells=[*header, *sources[path].cells, *footer])
        _take_generated_tests(source, config.gradebook, path)
        given, worked = _files(path, config, sources)
        obstacle = _obstacle(source) if path in with_points else _why_no_points(source)
        name, data = f"{path.parent.name}/{path.stem}", _data_folders(path, config)
        found.append(Assignment(name, source, {}, given, _conventions(config), obstacle, worked, data))
    return found


def _cells_of(config: CourseConfig, end: str) -> list[Node]:
    if not (name := config.get(end, "")):
        return []
    if not (path := config.located(name)).is_file():
        raise ValueError(f"{CONFIG_NAME} names {name} as IncludeHeaderFooter.{end}, but {path} is missing.")
    return read_notebook(path).cells


def _conventions(config: CourseConfig) -> Conventions:
    usual = Conventions()

    def delimiters(region: str, default: Delimiters) -> Delimiters:
        begin, end = default
        return config.get(f"begin_{region}_delimeter", begin), config.get(f"end_{region}_delimeter", end)

    seconds = config.get("timeout", usual.cell_seconds)
    return Conventions(
        delimiters("solution", usual.solution),
        delimiters("test", usual.hidden_tests),
        delimiters("mark_scheme", usual.mark_scheme),
        config.get("code_stub", {}).get("python", usual.code_stub),
        config.get("text_stub", usual.text_stub),
        float(seconds) if seconds and seconds > 0 else float("inf"),
    )


def _data_folders(path: Path, config: CourseConfig) -> dict[str, Path]:
    """By their paths from where the instructor writes the notebook, and from where nbgrader runs it."""
    starts = path.parent, config.step("autograded") / "student" / path.parent.name
    found = {}
    for folder in config.data_folders:
        _refuse_if_secret(folder, config)
        for start in starts:
            with suppress(ValueError):  # on another drive
                found[Path(os.path.relpath(folder, start)).as_posix()] = folder.resolve()
    return found


def _refuse_if_secret(data: Path, config: CourseConfig) -> None:
    named, data = f"Grader.data_folders in {CONFIG_NAME} names {data}", data.resolve()
    if not data.is_dir():
        raise ValueError(f"{named}, which is not a folder.")
    source = config.step("source").resolve()
    private = [config.step(step) for step in ("submitted", "autograded", "feedback")]
    private += [config.gradebook, *(config.folder / name for name in ("attempts", "backups", ".course"))]
    overlaps = any(
        data.is_relative_to(path) or path.is_relative_to(data) for path in map(Path.resolve, private)
    )
    holds_a_source = source.is_relative_to(data) or (data.parent == source and any(data.glob("*.ipynb")))
    if overlaps or holds_a_source:
        raise ValueError(f"{named}. Students' code could then read solutions, marks or each other's work.")


def _files(
    path: Path, config: CourseConfig, sources: dict[Path, Node]
) -> tuple[dict[str, Path], dict[str, Path]]:
    """The notebook's supporting files: those that replace a student's, and those that never do."""
    ignored = config.get("ignore", IGNORED)
    students_own = config.get("exclude_overwriting", {}).get(path.parent.name, [])
    code = "\n".join(cell.source for cell in sources[path].cells if cell.cell_type == "code")
    given: dict[str, Path] = {}
    worked: dict[str, Path] = {}
    for file in sorted(filter(Path.is_file, path.parent.rglob("*"))):
        name = file.relative_to(path.parent).as_posix()
        if any(fnmatch(part, pattern) for part in name.split("/") for pattern in ignored):
            continue
        if file in sources and any(map(_is_for_students, sources[file].cells)):
            worked |= {name: file} if file.stem in code else {}
        else:
            (worked if name in students_own else given)[name] = file
    return given, worked


def _is_for_students(cell: Node) -> bool:
    return any(map(roles(cell).get, ("solution", "grade", "task")))


def _take_generated_tests(source: Node, gradebook: Path, path: Path) -> None:
    """An AUTOTEST line is only a comment until `nbgrader generate_assignment` has stored its expansion."""
    address = f"{gradebook.resolve().as_uri()}?mode=ro"
    for cell in filter(_has_autotest, source.cells):
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            for (text,) in database.execute(GENERATED_TEST, (path.parent.name, path.stem, grade_id(cell))):
                cell.source = text


def _has_autotest(cell: Node) -> bool:
    return cell.cell_type == "code" and bool(roles(cell).get("grade") and AUTOTEST.search(cell.source))


def _why_no_points(source: Node) -> str:
    if any(OTTER.search(cell.source) for cell in source.cells):
        return "Its source is written for otter-grader, and only nbgrader's cells can be graded here."
    return "Its source has no cell that is marked for nbgrader as a test, a graded answer or a task."


def _obstacle(source: Node) -> str:
    language = source.metadata.get("kernelspec", {}).get("language") or "python"
    names = Counter(filter(None, map(grade_id, source.cells)))
    if language.lower() != "python":
        return f"Its source is in {language}, and only Python can be run here."
    if repeated := [name for name, count in names.items() if count > 1]:
        return f"Its source uses the cell id {repeated[0]} twice."
    if any(map(_has_autotest, source.cells)):
        return "Its source has AUTOTEST lines. Run `nbgrader generate_assignment` first."
    return ""
