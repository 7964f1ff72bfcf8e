"""What of a course goes out with notebooks: their parts' cases, and the code and data that they reach."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from IPython.core.inputtransformer2 import TransformerManager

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


def selected(
    files: Files, package: str, notebooks: Sequence[Assignment], handed_out_before: Collection[str] = ()
) -> Files:
    """`files` is all of the course.

    A figure may call an exercise of another week. It then gets that one's stand-in and no more, unless
    students have it from `handed_out_before`: its cases then let the figure run their own function.
    """
    stored = {path: practice.parse_lines(files[path]) for path in files if path.endswith(practice.SUFFIX)}
    reach = Reach({path: content for path, content in files.items() if path not in stored}, [package])
    for module in ENTRY_POINTS:
        reach.add(package + module)
    for notebook in notebooks:
        add_cells(reach, notebook)
    own = {name for notebook in notebooks for name in _held(notebook)}
    is_exam = any(notebook.is_exam for notebook in notebooks)

    def line(kind: str, name: str, packed: str) -> tuple[str, str, Collection[str]]:
        """Its kind and its data as they go out, and the hooks that those name."""
        if kind == "problem":
            problem = edition.unpack(packed)[name]
            return (
                kind,
                edition.pack([replace(problem, hints=())]) if is_exam else packed,
                problem.hooks.values(),
            )
        suite = Suite.from_plain(practice.unpack(packed))
        if name not in own and (is_exam or name not in handed_out_before):
            stand_in = suite.spec.hooks.get("library", "")
            return practice.STAND_IN, practice.pack(stand_in), [stand_in]
        if is_exam:
            suite = _for_an_exam(suite, needs_stand_in=_is_called(reach, kind, name))
        return kind, practice.pack(suite.as_plain()) if is_exam else packed, suite.spec.hooks.values()

    waiting = {part: packed for chapter in stored.values() for part, packed in chapter.items()}
    kept: dict[tuple[str, str], tuple[str, str]] = {}
    # A stand-in or a problem's picture may itself call `yours`.
    while wanted := [part for part in waiting if part[1] in own or _is_called(reach, *part)]:
        for part in sorted(wanted, key=lambda part: part[0] != "problem"):
            kind, packed, hooks = line(*part, waiting.pop(part))
            kept[part] = kind, packed
            for hook in hooks:
                reach.add(hook)
    chosen = {
        path: {(kept[part][0], part[1]): kept[part][1] for part in chapter if part in kept}
        for path, chapter in stored.items()
    }
    return reach.files() | {path: practice.file_content(held) for path, held in chosen.items() if held}


def add_cells(reach: Reach, notebook: Assignment) -> None:
    """As worked, since an answer may use what the reference does."""
    checks = set(map(check_id, [*notebook.points, *notebook.problems]))
    cells = [cell for cell in notebook.source.cells if cell.id not in checks]
    code = [TransformerManager().transform_cell(cell.source) for cell in cells if cell.cell_type == "code"]
    reach.add_notebook(code, "\n".join(cell.source for cell in notebook.student_notebook().cells))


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


def _is_called(reach: Reach, kind: str, name: str) -> bool:
    """As `yours.heq`, or by its name in a string, as `yours.written` and `getattr` take it."""
    is_named = any(used[-2:] == ("yours", name) for used in reach.names)
    return kind == "exercise" and (is_named or name in reach.strings)
