"""What a build refuses beyond a single declaration: faults that would otherwise first show in class."""

import ast
import builtins
import keyword
import re
from collections.abc import Iterator
from difflib import get_close_matches
from importlib.util import find_spec

import numpy as np
from IPython.core.inputtransformer2 import TransformerManager

from grader.answers.statements import statements
from grader.checks.forbidden import why_unwatchable
from grader.checks.practice import chapters
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.settings import Course
from grader.student.yours import Yours

DIRECTIVE = re.compile(r'(?m)^(?:```|<!--).*\b(?:answer|solution|test)="([^"]+)"')


def refuse_inconsistent(course: Course, chapter: Assignment) -> None:
    _refuse_shared_names(course, chapter)
    _refuse_undeclared_uses(course, chapter)
    setup = next((cell.source for cell in chapter.source.cells if cell.id == "setup"), "")
    for name, exercise in chapter.exercises.items():
        if any(name in each.binds for each in statements(setup)):
            raise ValueError(f"The exercise {name} would replace the set-up cell's {name}. Rename it.")
        for rule in exercise.spec.forbid:
            if rule not in chapter.declared and (why := why_unwatchable(rule) or _why_idle(rule)):
                raise ValueError(
                    f"The exercise {name} forbids {rule}, which {why}. "
                    "Name a function, a method or a module, or drop the rule."
                )


def _why_idle(rule: str) -> str:
    """A package that is not installed may be forbidden as a whole, unless its name looks like a slip."""
    top = rule.partition(".")[0]
    if hasattr(builtins, top) or (top.isidentifier() and find_spec(top)):
        return ""
    is_call = get_close_matches(top, dir(builtins), cutoff=0.8) or top in {*dir(np), *dir(list), *dir(str)}
    is_slip = top != rule or keyword.iskeyword(top) or is_call
    return "does not begin with the full name of an installed package" if is_slip else ""


def students_code(course: Course, chapter: Assignment) -> Iterator[tuple[str, ast.AST]]:
    """Each node of the chapter's cells and of the course's package, with its file."""
    texts = [
        (f"{chapter.name}.md", TransformerManager().transform_cell(cell.source))
        for cell in chapter.student_notebook().cells
        if cell.cell_type == "code"
    ]
    for path in sorted((course.root / course.package).rglob("*.py")):
        texts.append((path.relative_to(course.root).as_posix(), path.read_text(encoding="utf-8")))
    for place, text in texts:
        try:
            tree = ast.parse(text)
        except SyntaxError:
            continue  # a chapter may show one on purpose
        yield from ((place, node) for node in ast.walk(tree))


def _refuse_shared_names(course: Course, chapter: Assignment) -> None:
    """`check`, `hint` and `solution` take a name alone."""
    for other in set(catalogue.chapter_names(course)) - {chapter.name}:
        text = (course.solutions_folder / f"{other}.md").read_text(encoding="utf-8")
        if shared := chapter.parts.keys() & {*catalogue.declared(course, other), *DIRECTIVE.findall(text)}:
            raise ValueError(f"{chapter.name} and {other} both have {min(shared)}. Rename one of them.")


def _refuse_undeclared_uses(course: Course, chapter: Assignment) -> None:
    known = {name for each in catalogue.chapter_names(course) for name in catalogue.declared(course, each)}
    built = set(chapters(course))
    nodes = list(students_code(course, chapter))
    defined = {node.name for place, node in nodes if isinstance(node, ast.FunctionDef) and ".md" in place}
    for place, node in nodes:
        match node:
            case ast.Attribute(ast.Name("yours"), name) if name not in dir(Yours):
                pass
            case ast.Call(ast.Attribute(ast.Name("yours"), "written"), [ast.Constant(str(name))]):
                pass
            case ast.Call(ast.Name("check" | "hint"), [ast.Constant(str(name))]) if name in built:
                pass
            case ast.Call(ast.Name(name)) if name in built - defined and ".md" in place:
                pass
            case _:
                continue
        if name not in known:
            raise ValueError(
                f"{place} uses the exercise {name}, which is not declared. Declare it, or remove that use. "
                f"To leave it out of one assignment, run `course release --without {name}`."
            )
