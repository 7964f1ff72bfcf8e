"""The assignments that an instructor wrote for stock nbgrader, as they lie in a course folder's source/."""

import re
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import grade_id, roles
from grader.notebooks.document import Node, read_notebook
from grader.notebooks.naming import CONFIG_NAME
from grader.notebooks.redaction import Conventions

IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
LAYOUT = {f"{step}_directory": step for step in ("source", "release", "submitted", "autograded", "feedback")}
AUTOTEST = re.compile(r"(?m)^\s*#.*\bAUTOTEST\b")
GENERATED_TEST = """
    SELECT source_cell.source FROM source_cell JOIN notebook ON notebook.id = notebook_id
    JOIN assignment ON assignment.id = assignment_id
    WHERE assignment.name = ? AND notebook.name = ? AND source_cell.name = ?
"""


def assignments(root: Path) -> list[Assignment]:
    """One for each notebook that has points to give, and that the course did not generate."""
    paths = [path for path in sorted(root.glob("source/*/*.ipynb")) if not path.name.startswith(".")]
    sources = {path: read_notebook(path) for path in paths}
    graded = {
        path: source
        for path, source in sources.items()
        if "course" not in source.metadata and Assignment(f"{path.parent.name}/", source, {}).parts
    }
    if not graded:
        return []
    config = _config(root)
    around = {end: config.IncludeHeaderFooter.get(end) for end in ("header", "footer")}
    added = {end: read_notebook(root / path).cells for end, path in around.items() if path}
    found = []
    for path, source in graded.items():
        source.cells = [*added.get("header", []), *source.cells, *added.get("footer", [])]
        _take_generated_tests(source, root, path)
        given, worked = _files(path, config, sources)
        name = f"{path.parent.name}/{path.stem}"
        found.append(Assignment(name, source, {}, given, _conventions(config), _obstacle(source), worked))
    return found


def _config(root: Path) -> Any:
    """From where nbgrader reads it: the system's, the user's, and last the folder's."""
    from jupyter_core.paths import jupyter_config_path
    from traitlets.config import Config, PyFileConfigLoader

    config = Config()
    paths = [Path(folder, CONFIG_NAME) for folder in [*jupyter_config_path()[::-1], str(root)]]
    for path in filter(Path.exists, paths):
        try:
            config.merge(PyFileConfigLoader(CONFIG_NAME, str(path.parent)).load_config())
        except Exception as error:
            raise ValueError(f"Cannot read {path}: {type(error).__name__}: {error}") from error
    layout = config.CourseDirectory
    moved = [key for key, usual in LAYOUT.items() if Path(layout.get(key, usual)).name != usual]
    if not layout.get("db_url", "sqlite:///gradebook.db").endswith("/gradebook.db"):
        moved.append("db_url")
    if moved:
        raise ValueError(
            f"{CONFIG_NAME} sets CourseDirectory.{moved[0]}; only nbgrader's default can be graded."
        )
    return config


def _conventions(config: Any) -> Conventions:
    usual = Conventions()

    def delimiters(section: str, region: str, default: tuple[str, str]) -> tuple[str, str]:
        given = config[section]  # "delimeter" is nbgrader's spelling
        return given.get(f"begin_{region}_delimeter", default[0]), given.get(
            f"end_{region}_delimeter", default[1]
        )

    stub = config.ClearSolutions.get("code_stub")
    stub = stub.get("python") if isinstance(stub, dict) else stub
    seconds = config.Execute.get("timeout", config.ExecutePreprocessor.get("timeout", usual.cell_seconds))
    return Conventions(
        delimiters("ClearSolutions", "solution", usual.solution),
        delimiters("ClearHiddenTests", "test", usual.hidden_tests),
        delimiters("ClearMarkScheme", "mark_scheme", usual.mark_scheme),
        stub if isinstance(stub, str) else usual.code_stub,
        config.ClearSolutions.get("text_stub", usual.text_stub),
        seconds if seconds and seconds > 0 else float("inf"),
    )


def _files(path: Path, config: Any, sources: dict[Path, Node]) -> tuple[dict[str, Path], dict[str, Path]]:
    """The notebook's supporting files: those that replace a student's, and those that never do."""
    ignored, excluded = config.CourseDirectory.get("ignore"), config.Autograde.get("exclude_overwriting")
    ignored = ignored if isinstance(ignored, list) else IGNORED
    students_own = excluded.get(path.parent.name, []) if isinstance(excluded, dict) else []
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


def _take_generated_tests(source: Node, root: Path, path: Path) -> None:
    """An AUTOTEST line is only a comment until `nbgrader generate_assignment` has stored its expansion."""
    address = f"{(root / 'gradebook.db').resolve().as_uri()}?mode=ro"
    for cell in filter(_has_autotest, source.cells):
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            for (text,) in database.execute(GENERATED_TEST, (path.parent.name, path.stem, grade_id(cell))):
                cell.source = text


def _has_autotest(cell: Node) -> bool:
    return cell.cell_type == "code" and bool(roles(cell).get("grade") and AUTOTEST.search(cell.source))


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
