"""The files of a student's copy of the course: all that the notebooks need, and no answer."""

import json
import re
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from string import Template
from typing import Any

from grader.authoring import hosting
from grader.authoring.selection import selected
from grader.files import Files, files_under
from grader.launcher import REQUIREMENTS
from grader.notebooks.assignment import Assignment
from grader.notebooks.snapshot import public_files
from grader.settings import Course

TEMPLATES = Path(__file__).parent / "templates"
ENGINE = "pixels-to-decisions"
# The engine's packages that a student's copy holds, beside its top-level modules.
STUDENT_PACKAGES = (
    *("launcher", "checks", "problem", "notebooks", "answers"),
    *("student", "explore", "sandbox", "scoring", "cli"),
)
# What only the engine's other packages import. Any other dependency reaches the students.
TEACHING_DEPENDENCIES = {
    *("beautifulsoup4", "dateparser", "filelock", "jinja2", "jupytext", "math-core", "mdit-py-plugins"),
    *("nbclient", "nbconvert", "nbgrader", "nh3", "pathvalidate", "python-dateutil", "sqlalchemy"),
    *("chardet", "pygments", "pyyaml", "sphinx-revealjs", "tornado", "tzlocal"),
}


def student_files(course: Course, assignments: Sequence[Assignment], own: Files | None = None) -> Files:
    """`own` is what they get of the course itself, by default `own_files`."""
    files = _with_the_engine(course, own_files(course, assignments) if own is None else own)
    for assignment in assignments:
        notebook = hosting.finding_notebook(course, assignment)
        files[f"notebooks/{assignment.name}.ipynb"] = hosting.notebook_file(notebook)
    hints = "" if assignments[0].is_exam else ' When you are stuck, run `hint("name")` in a new cell.'
    files["README.md"] = _filled("student_readme.md", course, notebook=assignments[0].name, hints=hints)
    return files


def own_files(
    course: Course, assignments: Sequence[Assignment], handed_out_before: Collection[str] = ()
) -> Files:
    """The code, data and cases that these notebooks need. Those of a release come from its snapshot."""
    snapshot = assignments[0].sealed and assignments[0].sealed.snapshot
    return selected(
        snapshot.files() if snapshot else public_files(course), course.package, assignments, handed_out_before
    )


def _with_the_engine(course: Course, own: Files) -> Files:
    files = own | student_engine_files() | loose_files(course)
    settings = _pyproject(course.files)
    needed = _student_requirements(course, settings, _pyproject(_engine_folder(course)))
    files[REQUIREMENTS] = "".join(f"{requirement}\n" for requirement in needed).encode()
    folders = ["notebooks", *(["data"] if any(name.startswith("data/") for name in files) else [])]
    files["pyproject.toml"] = _filled(
        "student_pyproject.toml",
        course,
        version=settings.get("version", "0"),
        dependencies=json.dumps(needed, indent=4),
        loose_files="\n".join(f'{name} = "{course.files_name}/{name}"' for name in folders),
    )
    return files


def engine_files() -> Files:
    return files_under(TEMPLATES.parents[1], "grader")


def student_engine_files() -> Files:
    return {
        name: content
        for name, content in engine_files().items()
        if name.count("/") == 1 or name.split("/")[1] in STUDENT_PACKAGES
    }


def loose_files(course: Course) -> Files:
    """The engine's launcher and pins, unless the course has pins of its own, and the course's licence."""
    engine = _engine_folder(course)
    optional = (engine / "constraints.txt", course.files / "constraints.txt", course.files / "LICENSE")
    return {path.name: path.read_bytes() for path in (engine / "run.py", *filter(Path.exists, optional))}


def grading_requirements(course: Course) -> list[str]:
    """For a copy that holds the whole engine and the solutions."""
    projects = (_pyproject(_engine_folder(course)), _pyproject(course.files))
    needed = {line for project in projects for line in project.get("dependencies", [])}
    return sorted(line for line in needed if _name(line) != ENGINE)


def _engine_folder(course: Course) -> Path:
    return replace(course, root=TEMPLATES.parents[2], distribution=ENGINE).files


def _student_requirements(course: Course, project: dict[str, Any], engine: dict[str, Any]) -> list[str]:
    """A handout holds the engine itself, so another course's gets the engine's dependencies in its place."""
    engines = [line for line in engine["dependencies"] if _name(line) not in TEACHING_DEPENDENCIES]
    own = [] if project == engine else project.get("dependencies", [])
    left_out = {ENGINE, *map(_name, course.instructor_dependencies)}
    return sorted({line for line in [*engines, *own] if _name(line) not in left_out})


def _pyproject(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")).get("project", {}) if path.exists() else {}


def _name(requirement: str) -> str:
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement)[0].lower())


def _filled(template: str, course: Course, **values: str) -> bytes:
    names = {"title": course.title, "distribution": course.distribution, "package": course.package}
    return Template((TEMPLATES / template).read_text(encoding="utf-8")).substitute(names | values).encode()
