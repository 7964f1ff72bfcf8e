"""The files of a student's copy of the course: all that the notebooks need, and no answer."""

import ast
import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from string import Template

import nbformat

from course import suites
from course.paths import DATA, FILES, PRACTICE
from course.teaching.packing import TEMPLATES, Files, files_under, package
from grader.notebooks.assignment import Assignment

INSTRUCTOR_SIDE = (
    *("course/teaching/", "course/building.py", "course/site", "course/practice/"),
    *("grader/lms/", "grader/pages/", "grader/notebooks/text.py", "grader/notebooks/sections.py"),
    *(f"grader/classroom/{name}.py" for name in ("autograded", "folder", "gradebook", "jobs", "pools")),
    *(f"grader/classroom/{name}.py" for name in ("publishing", "run", "store", "survey", "synthetic")),
)
STUDENT_DEPENDENCIES = {
    *(
        "anywidget",
        "ipywidgets",
        "jupyterlab",
        "matplotlib",
        "nbformat",
        "numpy",
        "pillow",
        "pooch",
        "psutil",
    ),
    *("rich", "scikit-image", "scikit-learn", "scipy", "threadpoolctl", "typer"),
}


def student_files(assignments: Sequence[Assignment], chapters: Sequence[str]) -> Files:
    """`chapters` are all of the course's. The helpers of those that the notebooks do not use stay behind."""
    notebooks = {each.name: each.student_notebook() for each in assignments}
    code = "\n".join(
        cell.source for notebook in notebooks.values() for cell in notebook.cells if cell.cell_type == "code"
    )
    files = package("course") | package("grader")
    files = {name: content for name, content in files.items() if not name.startswith(INSTRUCTOR_SIDE)}
    packages = {chapter.split("_", 1)[1] for chapter in chapters}
    reached = _exercises_reached(code, _without_unused(files, packages, code))
    hooks = [hook for name in reached for hook in suites.practice_suite(name).spec.hooks.values()]
    files = _without_unused(files, packages, " ".join([code, *hooks]))
    files |= _practice(assignments, reached)
    files |= {
        name: content for name, content in files_under(DATA, "data").items() if not name.endswith(".py")
    }
    files |= {f"notebooks/{name}.ipynb": nbformat.writes(each).encode() for name, each in notebooks.items()}
    files |= {name: (FILES / name).read_bytes() for name in ("run.py", "constraints.txt", "LICENSE")}
    files["pyproject.toml"] = _pyproject().encode()
    files["README.md"] = _filled("student_readme.md", notebook=assignments[0].name).encode()
    return files


def _practice(assignments: Sequence[Assignment], reached: set[str]) -> Files:
    """Progress lists the suites in the folder named like a notebook, so the borrowed ones lie elsewhere."""
    homes = {name: assignment.name for assignment in assignments for name in assignment.points}
    files = {}
    for path in PRACTICE.glob(f"*/*{suites.SUFFIX}"):
        name = path.name.removesuffix(suites.SUFFIX).partition("-")[2]
        if name in homes or name in reached:
            files[f"course/practice/{homes.get(name, f'from.{path.parent.name}')}/{path.name}"] = (
                path.read_bytes()
            )
    return files


def _exercises_reached(code: str, files: Files) -> set[str]:
    """Those that the code names, or any of the course's definitions that it names, and so on."""
    definitions: dict[str, str] = defaultdict(str)
    for name, content in files.items():
        if name.startswith("course/") and name.endswith(".py") and not name.startswith("course/cli/"):
            for statement in ast.parse(content).body:
                for defined in _defined_by(statement):
                    definitions[defined] += ast.unparse(statement) + "\n"
    while named := definitions.keys() & set(re.findall(r"\w+", code)):
        code = "\n".join([code, *map(definitions.pop, named)])
    return {name for name in suites.chapters() if re.search(rf"yours\.{name}\b|[\"']{name}[\"']", code)}


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [node.id for node in names if isinstance(node.ctx, ast.Store)]


def _without_unused(files: Files, packages: set[str], code: str) -> Files:
    def is_in(name: str, among: set[str]) -> bool:
        return name.startswith(tuple(f"course/{each}/" for each in among))

    while True:
        kept = {name: content for name, content in files.items() if not is_in(name, packages)}
        text = " ".join([code, *(content.decode() for name, content in kept.items() if name.endswith(".py"))])
        used = {
            each for each in packages if re.search(rf"course\.{each}\b|from course import .*\b{each}\b", text)
        }
        if not used:
            return kept
        packages = packages - used


def _pyproject() -> str:
    full = tomllib.loads((FILES / "pyproject.toml").read_text(encoding="utf-8"))
    project = full["project"]
    needed = [
        each for each in project["dependencies"] if re.split(r"[^\w-]", each)[0] in STUDENT_DEPENDENCIES
    ]
    return _filled(
        "student_pyproject.toml",
        build=json.dumps(full["build-system"]["requires"]),
        version=project["version"],
        python=project["requires-python"],
        dependencies=json.dumps(needed, indent=4),
    )


def _filled(template: str, **values: str) -> str:
    return Template((TEMPLATES / template).read_text(encoding="utf-8")).substitute(values)
