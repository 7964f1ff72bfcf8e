"""What of a course goes out with notebooks: their parts' cases, and the code and data that they reach."""

from collections.abc import Collection, Sequence

from IPython.core.inputtransformer2 import TransformerManager

from grader.authoring.reach import Reach
from grader.checks import practice
from grader.files import Files
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import EARLIER, check_id, problem_name

# The modules of a course's package that a student reaches from outside a notebook, or may import anything of.
ENTRY_POINTS = ("", ".__main__", ".cli", ".notebook")


def selected(
    files: Files, package: str, notebooks: Sequence[Assignment], handed_out_before: Collection[str] = ()
) -> Files:
    """`files` is all of the course.

    A figure may call an exercise of another week. It then gets that one's stand-in and no more, unless
    students have it from `handed_out_before`: its cases then let the figure run their own function.
    """
    stored = {
        path: practice.parse_lines(content)
        for path, content in files.items()
        if path.endswith(practice.SUFFIX)
    }
    lines = {part: packed for chapter in stored.values() for part, packed in chapter.items()}
    reach = Reach({path: content for path, content in files.items() if path not in stored}, [package])
    for module in ENTRY_POINTS:
        reach.add(package + module)
    for notebook in notebooks:
        add_cells(reach, notebook)
    own = {name for notebook in notebooks for name in _held(notebook)}
    kept: dict[tuple[str, str], tuple[str, str]] = {}
    # A stand-in may itself call `yours`.
    while wanted := [
        part for part in lines if part not in kept and (part[1] in own or _is_called(reach, *part))
    ]:
        for kind, name in wanted:
            plain = practice.unpack(lines[kind, name])
            rules = plain["spec"] if kind == "exercise" else plain[0]
            hooks = list(rules["hooks"].values())
            if name in own or name in handed_out_before:
                kept[kind, name] = kind, lines[kind, name]
            else:
                hooks = [rules["hooks"].get("library", "")]
                kept[kind, name] = practice.STAND_IN, practice.pack(hooks[0])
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


def _held(notebook: Assignment) -> set[str]:
    """Its exercises and problems, and the exercises that it has stubs for."""
    cells = notebook.source.cells
    stubs = (cell.id.removeprefix(EARLIER) for cell in cells if cell.id.startswith(EARLIER))
    return {*notebook.points, *map(problem_name, cells), *stubs}


def _is_called(reach: Reach, kind: str, name: str) -> bool:
    """As `yours.heq`, or by its name in a string, as `yours.written` and `getattr` take it."""
    return kind == "exercise" and (
        name in reach.strings or any(used[-2:] == ("yours", name) for used in reach.names)
    )
