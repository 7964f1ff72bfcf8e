"""What of a course goes out with notebooks: their parts' cases, and the code and data that they reach."""

import ast
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from grader.authoring.reach import Reach
from grader.checks import practice
from grader.checks.suite import Case, Suite
from grader.files import Files
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import EARLIER, check_id, problem_name
from grader.problem import edition

# The modules of a course's package that a student reaches from outside a notebook, or may import anything of.
ENTRY_POINTS = ("", ".__main__", ".cli", ".notebook")
# Those that decide whether an answer passes. The others explain, draw or stand in.
JUDGING_HOOKS = ("harness", "accept")


_lines = cache(practice.parse_lines)


class CasesLine(NamedTuple):
    """A line of a practice file as it goes out, and the hooks that its data name."""

    kind: str
    packed: str
    hooks: Collection[str]


def selected(
    files: Files, package: str, notebooks: Sequence[Assignment], handed_out_before: Collection[str] = ()
) -> Files:
    """`files` is all of the course.

    A figure may call an exercise of another week. It then gets that one's stand-in and no more, unless
    students have it from `handed_out_before`: its cases then let the figure run their own function.
    """
    stored = {path: _lines(files[path]) for path in files if path.endswith(practice.SUFFIX)}
    reach = Reach({path: content for path, content in files.items() if path not in stored}, [package])
    for module in ENTRY_POINTS:
        reach.add(package + module)
    for notebook in notebooks:
        add_cells(reach, notebook)
    own = {name for notebook in notebooks for name in _held(notebook)}
    is_exam = any(notebook.is_exam for notebook in notebooks)

    def outgoing(kind: str, name: str, packed: str) -> CasesLine:
        if kind == "problem":
            problem = edition.unpack(packed)[name]
            packed = edition.pack([replace(problem, hints=())]) if is_exam else packed
            return CasesLine(kind, packed, problem.hooks.values())
        suite = _suite(packed)
        if name not in own and (is_exam or name not in handed_out_before):
            stand_in = suite.spec.hooks.get("library", "")
            return CasesLine(practice.STAND_IN, practice.pack(stand_in), [stand_in])
        if is_exam:
            suite = _for_an_exam(suite, needs_stand_in=name in _called_through_yours(reach))
            packed = practice.pack(suite.as_plain())
        return CasesLine(kind, packed, suite.spec.hooks.values())

    def still_wanted() -> list[tuple[str, str]]:
        """Problems come first, since an exam keeps a stand-in only for what their pictures call too."""
        called = _called_through_yours(reach)
        parts = [
            (kind, name) for kind, name in waiting if name in own or (kind == "exercise" and name in called)
        ]
        return sorted(parts, key=lambda part: part[0] != "problem")

    waiting = {part: packed for chapter in stored.values() for part, packed in chapter.items()}
    kept: dict[tuple[str, str], CasesLine] = {}
    # A stand-in or a problem's picture may itself call `yours`.
    while wanted := still_wanted():
        for part in wanted:
            kept[part] = outgoing(*part, waiting.pop(part))
            for hook in kept[part].hooks:
                reach.add(hook)
    chosen = {
        path: {(kept[part].kind, part[1]): kept[part].packed for part in chapter if part in kept}
        for path, chapter in stored.items()
    }
    return reach.files() | {path: practice.file_content(held) for path, held in chosen.items() if held}


def add_cells(reach: Reach, notebook: Assignment) -> None:
    """The cells are taken with their answers, since a student's answer may use what the reference does."""
    checks = set(map(check_id, [*notebook.points, *notebook.problems]))
    cells = [cell for cell in notebook.source.cells if cell.id not in checks]
    code = [as_python(cell.source) for cell in cells if cell.cell_type == "code"]
    reach.add_notebook(code, "\n".join(cell.source for cell in notebook.student_notebook().cells))


@cache
def as_python(cell: str) -> str:
    """With IPython's magics turned into calls."""
    try:
        ast.parse(cell)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # slow to import, and seldom needed

        return TransformerManager().transform_cell(cell)
    return cell


def _called_through_yours(reach: Reach) -> set[str]:
    """The names in `yours.heq`, and every string, since `yours.written` and `getattr` take one."""
    return {name[-1] for name in reach.names if name[-2:-1] == ("yours",)} | reach.strings


@cache
def _suite(packed: str) -> Suite:
    return Suite.from_plain(practice.unpack(packed))


def _for_an_exam(suite: Suite, needs_stand_in: bool) -> Suite:
    roles = (*JUDGING_HOOKS, *(["library"] if needs_stand_in else []))
    hooks = {role: path for role, path in suite.spec.hooks.items() if role in roles}
    cases = [Case(case.group, case.arguments, case.expected) for case in suite.cases]
    return Suite(replace(suite.spec, hints=(), hooks=hooks), cases, [], is_exam=True)


def _held(notebook: Assignment) -> set[str]:
    """Its exercises and problems, and the exercises that it has stubs for."""
    cells = notebook.source.cells
    stubs = (cell.id.removeprefix(EARLIER) for cell in cells if cell.id.startswith(EARLIER))
    return {*notebook.points, *map(problem_name, cells), *stubs}
