"""What a slide can take from a chapter's executed cells: figures, explorers, predictions, output, numbers."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, TypeVar

from grader.authoring.sections import Section, sections
from grader.authoring.site.explorer_inputs import explorer_name
from grader.authoring.site.markup import prediction, recording_html, shown_as, templates
from grader.authoring.site.pictures import FIGURE, RECORDING
from grader.notebooks.cells import roles
from grader.notebooks.document import Node
from grader.notebooks.problem_cells import draw_id

NUMBER = r"(?<![\d.,])([−-]?\d+(?:,\d{3})*(?:\.\d+)?)"
# From a deck to the site's folder.
ROOT = "../"

Found = TypeVar("Found")


class ChapterExcerpt:
    def __init__(self, chapter: str, cells: Sequence[Node]) -> None:
        self._chapter, self._cells = chapter, list(cells)

    def figure(self, words: str) -> str:
        figures = {shown["alt"]: shown for cell in self._cells for shown in shown_as(cell, FIGURE)}
        shown = self._one(figures, words, "figure's alt text")
        size = 'width="{}" height="{}"'.format(*shown["size"])
        return f'<img class="figure" src="{ROOT}{shown["src"]}" {size} alt="{escape(shown["alt"])}">'

    def explorer(self, name_and_scene: str) -> str:
        name, _, title = name_and_scene.partition(" ")
        recorded = {explorer_name(cell): shown for cell in self._cells for shown in shown_as(cell, RECORDING)}
        recording = self._one(recorded, name, "explorer's name")
        scenes = {scene["title"]: scene for scene in recording["scenes"]}
        scene = self._one(scenes, title.strip(), f"title of a scene of {name}")
        return recording_html(recording | {"scenes": [scene]}, ROOT)

    def predict(self, name: str) -> str:
        cells = {
            cell.id.removeprefix("predict-"): cell for cell in self._cells if cell.id.startswith("predict-")
        }
        question, options = prediction(self._one(cells, name, "prediction's name"))
        return templates.get_template("vote.html.j2").render(question=question, options=options)

    def output(self, words: str) -> str:
        printed = {text: text for text in map(_printed, self._cells) if text}
        return f"<pre>{escape(self._one(printed, words, 'printed output').rstrip())}</pre>"

    def exercises(self, _: str) -> str:
        parts = sections(Node(cells=self._cells)) or [Section(None, "", self._cells)]
        rows = [(part.heading, tasks) for part in parts if (tasks := _tasks(part.cells))]
        return templates.get_template("exercises.html.j2").render(
            rows=rows, page=f"{ROOT}{self._chapter}.html"
        )

    def number(self, phrase: str) -> str:
        """`phrase` is a few words of the text or the output, with # where the number stands."""
        pattern = NUMBER.join(map(re.escape, " ".join(phrase.split()).split("#", 1)))
        numbers = set(re.findall(pattern, self.text()))
        if len(numbers) != 1:
            found = f"several numbers, {', '.join(sorted(numbers))}," if numbers else "no number"
            raise LookupError(f"These sections of {self._chapter} have {found} that fit {phrase!r}.")
        return numbers.pop()

    def text(self) -> str:
        said = (cell.source if cell.cell_type == "markdown" else _printed(cell) for cell in self._cells)
        return " ".join(" ".join(said).split())

    def _one(self, candidates: Mapping[str, Found], words: str, kind: str) -> Found:
        fits = (
            [words]
            if words in candidates
            else [key for key in candidates if words.casefold() in key.casefold()]
        )
        if len(fits) != 1:
            listed = "".join(f"\n  {' '.join(key.split())[:150]}" for key in fits or candidates)
            raise LookupError(
                f"{words!r} must be part of one {kind} in {self._chapter}. Choose from:{listed}"
            )
        return candidates[fits[0]]


def _printed(cell: Node) -> str:
    outputs: list[dict[str, Any]] = cell.get("outputs", [])
    results = [output["data"] for output in outputs if output["output_type"] == "execute_result"]
    stdout = "".join(output["text"] for output in outputs if output.get("name") == "stdout")
    return stdout + "".join(result.get("text/plain", "") for result in results)


def _tasks(cells: Sequence[Node]) -> list[tuple[str, str]]:
    """The kind and the name of each."""
    tasks = []
    for cell in cells:
        if roles(cell).get("solution"):
            tasks.append(("write" if cell.cell_type == "code" else "explain", cell.id))
        elif cell.id.endswith(draw_id("")):
            tasks.append(("solve", cell.id.removesuffix(draw_id(""))))
    return tasks
