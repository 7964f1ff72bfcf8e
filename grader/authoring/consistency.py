"""What a build refuses beyond a single declaration: faults that would otherwise first show in class."""

import ast
import builtins
import keyword
import re
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib.util import find_spec
from typing import Literal, NamedTuple

import numpy as np

from grader.answers.statements import statements
from grader.authoring.selection import as_python
from grader.checks.forbidden import why_unwatchable
from grader.checks.practice import chapters
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.settings import Course
from grader.student.yours import Yours

# A rule may name a call in one of these, although the author has not installed it.
STUDENTS_MAY_HAVE = {"cv2", "jax", "pandas", "statsmodels", "tensorflow", "torch"}

DIRECTIVE = re.compile(r'(?m)^(?:```|<!--).*\b(?:answer|solution|test)="([^"]+)"')


class NameUse(NamedTuple):
    kind: Literal["yours", "check", "call", "definition"]
    name: str


def refuse_inconsistent(course: Course, chapter: Assignment) -> None:
    _refuse_shared_names(course, chapter)
    _refuse_undeclared_uses(course, chapter)
    setup = next((cell.source for cell in chapter.source.cells if cell.id == "setup"), "")
    for name, exercise in chapter.exercises.items():
        if any(name in statement.binds for statement in statements(setup)):
            raise ValueError(f"The exercise {name} would replace the set-up cell's {name}. Rename it.")
        for rule in exercise.spec.forbid:
            if rule not in chapter.declared and (why := why_unwatchable(rule) or _why_unknown(rule)):
                raise ValueError(
                    f"The exercise {name} forbids {rule}, which {why}. "
                    "Name a function, a method or a module, or drop the rule."
                )


def _why_unknown(rule: str) -> str:
    """A package that is not installed may be forbidden as a whole, unless its name looks like a typo."""
    top = rule.partition(".")[0]
    if top in STUDENTS_MAY_HAVE or hasattr(builtins, top) or (top.isidentifier() and find_spec(top)):
        return ""
    is_call = get_close_matches(top, dir(builtins), cutoff=0.8) or top in {*dir(np), *dir(list), *dir(str)}
    is_typo = top != rule or keyword.iskeyword(top) or is_call
    return "does not begin with the full name of an installed package" if is_typo else ""


def _refuse_shared_names(course: Course, chapter: Assignment) -> None:
    """`check`, `hint` and `solution` take a name alone."""
    for other in set(catalogue.chapter_names(course)) - {chapter.name}:
        text = (course.solutions_folder / f"{other}.md").read_text(encoding="utf-8")
        if shared := chapter.parts.keys() & {*catalogue.declared(course, other), *DIRECTIVE.findall(text)}:
            raise ValueError(f"{chapter.name} and {other} both have {min(shared)}. Rename one of them.")


def _refuse_undeclared_uses(course: Course, chapter: Assignment) -> None:
    declared = {
        name for other in catalogue.chapter_names(course) for name in catalogue.declared(course, other)
    }
    # Only a name that was an exercise at the last build is taken for one in a plain call or a check.
    removed = set(chapters(course)) - declared
    cells = [as_python(cell.source) for cell in chapter.student_notebook().cells if cell.cell_type == "code"]
    uses = [(f"{chapter.name}.md", use) for cell in cells for use in _uses(cell)]
    defined = {use.name for _, use in uses if use.kind == "definition"}
    for path in sorted((course.root / course.package).rglob("*.py")):
        place = path.relative_to(course.root).as_posix()
        uses += [(place, use) for use in _uses(path.read_text(encoding="utf-8")) if use.kind != "call"]
    for place, (kind, name) in uses:
        if (
            (kind == "yours" and name not in declared)
            or (kind == "check" and name in removed)
            or (kind == "call" and name in removed - defined)
        ):
            raise ValueError(
                f"{place} uses the exercise {name}, which is not declared. Declare it, or remove that use. "
                f"To leave it out of one assignment, run `course release --without {name}`."
            )


@cache
def _uses(code: str) -> list[NameUse]:
    """Each place where it may name an exercise."""
    uses = []
    with suppress(SyntaxError):  # a chapter may show one on purpose
        for node in ast.walk(ast.parse(code)):
            match node:
                case ast.Attribute(ast.Name("yours"), name) if name not in dir(Yours):
                    uses.append(NameUse("yours", name))
                case ast.Call(ast.Attribute(ast.Name("yours"), "written"), [ast.Constant(str(name))]):
                    uses.append(NameUse("yours", name))
                case ast.Call(ast.Name("check" | "hint"), [ast.Constant(str(name))]):
                    uses.append(NameUse("check", name))
                case ast.Call(ast.Name(name)):
                    uses.append(NameUse("call", name))
                case ast.FunctionDef(name):
                    uses.append(NameUse("definition", name))
    return uses
