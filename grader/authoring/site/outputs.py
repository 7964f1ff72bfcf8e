"""Runs a chapter for the site, and remembers the outputs so that only what has changed runs again."""

import ast
import base64
import hashlib
import io
import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from PIL import Image

from grader.authoring.running import executed
from grader.authoring.sections import sections
from grader.authoring.site.pictures import Pictures
from grader.authoring.site.scenes import FILE_NAME, Scene, declared_scenes
from grader.files import code_digest, write_whole
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import roles
from grader.notebooks.document import Node, new_cell
from grader.notebooks.problem_cells import problem_name
from grader.settings import Course

CACHE = ".build"
ASKS_FOR_HELP = re.compile(r'((hint|check)\("\w+"\)|progress\(\))')
EMBEDDED = re.compile(r'<img src="data:image/(png|jpeg);base64,([^"]*)"')
LIST_MODULES = (
    "import sys; print(*(module.__file__ for name, module in list(sys.modules.items())"
    " if name.partition('.')[0] == {package!r} and getattr(module, '__file__', None)), sep='\\n')"
)

# The outputs of some cells, and the digest of each of the course's modules that were loaded.
Result = dict[str, Any]


class ChapterRun:
    def __init__(self, course: Course, name: str, site: Path, with_solutions: bool) -> None:
        self._course, self._name, self._site, self._with_solutions = course, name, site, with_solutions
        self._pictures = Pictures(site, name)
        self._path = site / CACHE / f"{name}.json"
        try:
            self._stored = json.loads(self._path.read_bytes(), object_hook=Node)
        except (OSError, ValueError):
            self._stored = {}
        self._results: dict[str, Result] = {}

    def earlier_cells(self) -> list[Node] | None:
        """As last built, unless that was the other edition."""
        return self._stored["cells"] if self._stored.get("with_solutions") == self._with_solutions else None

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)
        self._pictures.remove_unless_named_in("")

    def cells(self, chapter: Assignment) -> list[Node]:
        """With their outputs. An explorer's cell has its recording as one more."""
        cells = _for_readers(chapter, self._with_solutions)
        code = [cell for cell in cells if cell.cell_type == "code"]
        key = self._key([cell.source for cell in code])
        if not self._recall(key):
            listen = "from grader.authoring.site.hall import draw_each_figure_again\n"
            listen += f"draw_each_figure_again({str(self._site.resolve())!r}, {self._name!r})"
            outputs, modules = self._execute([new_cell("code", listen, "listen"), *cells])
            self._results[key] = {"outputs": outputs[1:], "modules": modules}
            # Now, so that a slip in a scene does not cost this run.
            self._stored["results"] = self._stored.get("results", {}) | self._results
            write_whole(self._path, json.dumps(self._stored).encode())
        for cell, outputs in zip(code, self._results[key]["outputs"], strict=True):
            cell.outputs = list(outputs)
        explorers = {cell.id: cell for cell in code if "explorer-still" in json.dumps(cell.outputs)}
        for cell_id, recording in self._recordings(chapter, set(explorers)).items():
            explorers[cell_id].outputs += recording
        stored = json.dumps(
            {"with_solutions": self._with_solutions, "cells": cells, "results": self._results}
        )
        write_whole(self._path, stored.encode())
        self._pictures.remove_unless_named_in(stored)
        return json.loads(stored, object_hook=Node)["cells"]

    def _recordings(self, chapter: Assignment, explorers: set[str]) -> dict[str, list[Node]]:
        """They run on the references, so that a control works even where students get no stand-in."""
        scenes = declared_scenes(self._course, self._name)
        worked = Node(cells=_for_readers(chapter, with_solutions=True))
        if unknown := scenes.keys() - {explorer_name(cell) for cell in worked.cells if cell.id in explorers}:
            raise ValueError(f"{FILE_NAME} lists {min(unknown)}, but {self._name} shows no such explorer.")
        parts = [section.cells for section in sections(worked)]
        opening = worked.cells[: len(worked.cells) - sum(map(len, parts))]
        shared = [cell for cell in worked.cells if cell.id == "setup" or cell.id in chapter.points]
        keys: dict[str, str] = {}
        to_run: list[Node] = []
        for part in (opening, *parts):
            code = [cell for cell in part if cell.cell_type == "code"]
            waiting: list[Node] = []
            for position, cell in enumerate(code, 1):
                if cell.id not in explorers:
                    waiting.append(cell)
                    continue
                own = scenes.get(explorer_name(cell), [])
                keys[cell.id] = self._key([[above.source for above in shared + code[:position]], own])
                preparation, call = _split_off_call(cell)
                waiting.append(new_cell("code", preparation, f"before-{cell.id}"))
                if not self._recall(keys[cell.id]):
                    to_run += [*waiting, new_cell("code", self._record_call(call, own), cell.id)]
                    waiting = []
        if to_run:
            outputs, modules = self._execute(shared + to_run)
            for cell, shown in zip(shared + to_run, outputs, strict=True):
                if cell.id in keys:
                    self._results[keys[cell.id]] = {"outputs": [shown], "modules": modules}
        return {cell_id: self._results[key]["outputs"][0] for cell_id, key in keys.items()}

    def _record_call(self, call: str, scenes: list[Scene]) -> str:
        arguments = f"lambda: {call}, {scenes!r}, {str(self._site.resolve())!r}, {self._name!r}"
        record = "from grader.authoring.site.recorder import record as _record"
        return f"# {call}, with the scenes of {FILE_NAME}\n{record}\n_record({arguments})"

    def _key(self, inputs: Any) -> str:
        return hashlib.sha256(json.dumps([inputs, _drawing_digest(self._course)]).encode()).hexdigest()

    def _recall(self, key: str) -> bool:
        result = self._stored.get("results", {}).get(key)
        if not result or result["modules"] != self._digests(result["modules"]):
            return False
        addresses = re.findall(r"pictures/[\w-]+/\w+\.\w+", json.dumps(result))
        if not all((self._site / address).exists() for address in addresses):
            return False
        self._results[key] = result
        return True

    def _digests(self, modules: Iterable[str]) -> dict[str, str]:
        paths = {module: self._course.root / module for module in modules}
        return {module: code_digest(path) for module, path in paths.items() if path.exists()}

    def _execute(self, cells: Sequence[Node]) -> tuple[list[list[Node]], dict[str, str]]:
        listing = new_cell("code", LIST_MODULES.format(package=self._course.package), "list-modules")
        # Numbered afresh, since a cell may be run twice.
        numbered = [{**cell, "id": f"cell-{at}"} for at, cell in enumerate([*cells, listing])]
        notebook = nbformat.v4.new_notebook(cells=nbformat.from_dict(numbered))
        *ran, listing = executed(self._name, notebook, self._course.root, may_be_unwritten=True).cells
        files = "".join(output.text for output in listing.outputs).splitlines()
        modules = [Path(file).resolve().relative_to(self._course.root).as_posix() for file in files if file]
        outputs = [list(map(self._with_files, cell.outputs)) for cell in ran if cell.cell_type == "code"]
        return outputs, self._digests(modules)

    def _with_files(self, output: Node) -> Node:
        """Takes the pictures out of an output, so that a page loads each only when it comes into view."""

        def linked(kind: str, encoded: str) -> str:
            content = base64.b64decode(encoded)
            width, height = Image.open(io.BytesIO(content)).size
            address = self._pictures.keep(content, kind)
            return f'<img src="{address}" width="{width}" height="{height}" loading="lazy"'

        data = output.get("data", {})
        for kind in ("png", "jpeg"):
            if encoded := data.pop(f"image/{kind}", None):
                data.setdefault("text/html", f'{linked(kind, encoded)} alt="A figure">')
        if "text/html" in data:
            data["text/html"] = EMBEDDED.sub(lambda found: linked(*found.groups()), data["text/html"])
        return output


def explorer_name(cell: Node) -> str:
    """Of the function that the cell ends by calling."""
    return _split_off_call(cell)[1].partition("(")[0].rpartition(".")[2]


def _split_off_call(cell: Node) -> tuple[str, str]:
    *preparation, last = map(ast.unparse, ast.parse(cell.source).body)
    return "\n".join(preparation), last


def _for_readers(chapter: Assignment, with_solutions: bool) -> list[Node]:
    """Without the checks and answer forms, which need a running notebook."""
    notebook = chapter.source if with_solutions else chapter.student_notebook()
    cells = json.loads(json.dumps(notebook["cells"]), object_hook=Node)
    answer_forms = set(map(problem_name, cells))
    for cell in cells:
        if with_solutions and cell.id in chapter.points:
            cell.source = chapter.exercises[cell.id].source()
    return [cell for cell in cells if not _only_checks(cell) and cell.id not in answer_forms]


def _only_checks(cell: Node) -> bool:
    is_test = roles(cell).get("grade") and not roles(cell).get("solution")
    return cell.cell_type == "code" and bool(is_test or ASKS_FOR_HELP.fullmatch(cell.source))


@cache
def _drawing_digest(course: Course) -> str:
    """Of what every picture depends on: the engine's drawing code, and the course's data."""
    here = Path(__file__).parent
    engine = here.parent.parent
    code = code_digest(
        here / "hall.py", here / "recorder.py", engine / "explore", engine / "student/display.py"
    )
    data = sorted(path for path in course.data.rglob("*.*") if path.suffix not in (".py", ".pyc", ".md"))
    return code + hashlib.sha256(b"".join(path.read_bytes() for path in data if path.is_file())).hexdigest()
