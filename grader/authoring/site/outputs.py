"""Runs a chapter for the site, and remembers the outputs so that only what has changed runs again."""

import base64
import io
import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PIL import Image

from grader.authoring import remembering
from grader.authoring.handout import own_files, student_engine_files
from grader.authoring.reach import DATA_CREDITS
from grader.authoring.site.explorer_inputs import explorer_inputs, explorer_name, split_off_call
from grader.authoring.site.pictures import Pictures
from grader.authoring.site.scenes import FILE_NAME, Scene, declared_scenes
from grader.files import Files, code_digest, write_whole
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import problem_name, roles
from grader.notebooks.document import Node, new_cell
from grader.settings import Course

CACHE = ".build"
ASKS_FOR_HELP = re.compile(r'((hint|check)\("\w+"\)|progress\(\))')
EMBEDDED = re.compile(r'<img src="data:image/(png|jpeg);base64,([^"]*)"')
PICTURE_ADDRESS = re.compile(r"pictures/[\w-]+/\w+\.\w+")

# What one cell shows.
Outputs = list[Node]


class ChapterRun:
    """A kernel gets only the files of the chapter's handout, so those and the cells decide what it shows."""

    def __init__(self, course: Course, name: str, site: Path, with_solutions: bool) -> None:
        self._course, self._name, self._site, self._with_solutions = course, name, site, with_solutions
        self._pictures = Pictures(site, name)
        self._path = site / CACHE / f"{name}.json"
        self._stored = read_cache(self._path)
        # The outputs of the chapter's run and of each recording, by the digest of all that decides them.
        self._results: dict[str, list[Outputs]] = {}

    def earlier_cells(self) -> list[Node] | None:
        """As last built, unless that build differed from this one in showing the solutions."""
        return self._stored["cells"] if self._stored.get("with_solutions") == self._with_solutions else None

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)
        self._pictures.remove_unless_named_in("")

    def cells(self, chapter: Assignment) -> list[Node]:
        """With their outputs. An explorer's cell has its recording as one more."""
        cells, files = _for_readers(chapter, self._with_solutions), own_files(self._course, [chapter])
        code = [cell for cell in cells if cell.cell_type == "code"]
        key = _key(code, files)
        if not self._recall(key):
            listen = "from grader.authoring.site.slide_figures import draw_each_figure_again\n"
            listen += f"draw_each_figure_again({str(self._site.resolve())!r}, {self._name!r})"
            self._results[key] = self._execute([new_cell("code", listen, "listen"), *cells], files)[1:]
            # Saved now, so that a mistake in a scene does not cost this run.
            self._stored["results"] = self._stored.get("results", {}) | self._results
            write_whole(self._path, json.dumps(self._stored).encode())
        for cell, outputs in zip(code, self._results[key], strict=True):
            cell.outputs = list(outputs)
        explorers = [cell for cell in code if "explorer-still" in json.dumps(cell.outputs)]
        for cell, recording in zip(explorers, self._recordings(chapter, explorers, files), strict=True):
            cell.outputs += recording
        stored = json.dumps(
            {"with_solutions": self._with_solutions, "cells": cells, "results": self._results}
        )
        write_whole(self._path, stored.encode())
        self._pictures.remove_unless_named_in(stored)
        return json.loads(stored, object_hook=Node)["cells"]

    def _recordings(self, chapter: Assignment, explorers: list[Node], files: Files) -> list[Outputs]:
        """They run on the references, so that a control works even where students get no stand-in."""
        scenes = declared_scenes(self._course, self._name)
        if unknown := scenes.keys() - set(map(explorer_name, explorers)):
            raise ValueError(f"{FILE_NAME} lists {min(unknown)}, but {self._name} shows no such explorer.")
        worked = _for_readers(chapter, with_solutions=True)
        to_run = [cell for cell in worked if cell.id == "setup" or cell.id in chapter.points]
        keys: dict[str, str] = {}
        for explorer, inputs in zip(
            explorers, explorer_inputs(chapter, worked, explorers, files), strict=True
        ):
            own_scenes = scenes.get(explorer_name(explorer), [])
            keys[explorer.id] = _key([*inputs.definitions, *inputs.above, explorer], inputs.files, own_scenes)
            if not self._recall(keys[explorer.id]):
                to_run += [*inputs.above, self._recording_cell(explorer, own_scenes)]
        if missing := {cell_id: key for cell_id, key in keys.items() if key not in self._results}:
            for cell, outputs in zip(to_run, self._execute(to_run, files), strict=True):
                if cell.id in missing:
                    self._results[missing[cell.id]] = [outputs]
        return [self._results[key][0] for key in keys.values()]

    def _recording_cell(self, explorer: Node, scenes: list[Scene]) -> Node:
        """Its first line is what an error message quotes."""
        call = split_off_call(explorer)[1]
        lines = [
            f"# {call}, with the scenes of {FILE_NAME}",
            "from grader.authoring.site.recorder import record as _record",
            f"_record(lambda: {call}, {scenes!r}, {str(self._site.resolve())!r}, {self._name!r})",
        ]
        return new_cell("code", "\n".join(lines), explorer.id)

    def _recall(self, key: str) -> bool:
        result = self._stored.get("results", {}).get(key)
        addresses = set(PICTURE_ADDRESS.findall(json.dumps(result)))
        if result is None or not all((self._site / address).exists() for address in addresses):
            return False
        self._results[key] = result
        return True

    def _execute(self, cells: Sequence[Node], files: Files) -> list[Outputs]:
        """The outputs of each code cell."""
        from grader.authoring.running import executed  # slow to import

        # Numbered afresh, since a cell may be run twice.
        numbered = [Node(cell, id=f"cell-{position}") for position, cell in enumerate(cells)]
        notebook = Node(nbformat=4, nbformat_minor=5, metadata={}, cells=numbered)
        ran = executed(self._name, notebook, files, may_be_unwritten=True).cells
        return [list(map(self._with_files, cell.outputs)) for cell in ran if cell.cell_type == "code"]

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


def read_cache(path: Path) -> Node:
    try:
        return json.loads(path.read_bytes(), object_hook=Node)
    except (OSError, ValueError):
        return Node()


def _key(cells: Sequence[Node], files: Files, scenes: Sequence[Scene] = ()) -> str:
    code = [(cell.source, cell.metadata.get("tags")) for cell in cells]
    used = {path: content for path, content in files.items() if path != DATA_CREDITS}
    return remembering.digest([code, scenes, _engine_digest()], used)


@cache
def _engine_digest() -> str:
    """Of the engine's code that a kernel may run."""
    return remembering.digest(
        code_digest(*sorted(Path(__file__).parent.glob("*.py"))), student_engine_files()
    )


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
