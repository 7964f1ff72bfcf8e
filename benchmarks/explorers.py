"""The time from an input to the picture in JupyterLab, for each explorer against an empty one.

Run: python -m benchmarks.explorers [--details] [chapter number ...]
The empty explorer stands just below the one that is timed, and the two take turns, so that both meet the
same page and the same load on the machine.
"""

import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from playwright.sync_api import Locator

from course import COURSE
from tests.support.lab import Notebook, chromium, jupyterlab

TURNS, MOVES_PER_TURN, MEMORY_MOVES = 3, 6, 200
SECONDS_BETWEEN_MOVES = 0.08
# Room for the tallest explorer and the empty one, so that nothing scrolls between their turns.
WINDOW_HEIGHT = 1400

# Times from a key press, a click or a step of a drag to the next picture that has loaded, inside the page.
STOPWATCH = """() => {
    for (const kind of ["keydown", "pointerdown", "pointermove"]) {
        document.addEventListener(kind, (event) => { window.input = event.timeStamp }, true);
    }
    document.addEventListener("pointerup", (event) => { window.pointerup = event.timeStamp }, true);
    document.addEventListener("load", (event) => {
        if (event.target.tagName !== "IMG") return;
        window.loaded = performance.now();
        window.finish?.(window.loaded - window.input);
    }, true);
}"""
# Gives null where a move leaves the picture as it was.
START_LAP = "() => { window.lap = new Promise((end) => { window.finish = end; setTimeout(end, 1000) }) }"
PREPARE_KERNEL = """
from benchmarks import explorers_in_kernel as _probe
_explorers = [value for value in Out.values() if isinstance(value, _probe.Explorer)]
"""


@dataclass(frozen=True)
class Timing:
    """The medians for one kind of input: "slider", "click" or "drag"."""

    chapter: str
    explorer: str
    input: str
    milliseconds: float
    empty_milliseconds: float

    @property
    def ratio(self) -> float:
        return self.milliseconds / self.empty_milliseconds


class ExplorerOnPage:
    """Each input makes one turn's moves, and returns the milliseconds of those that changed the picture."""

    def __init__(
        self, notebook: Notebook, element: Locator, slider: int | None, places: list[list[float]]
    ) -> None:
        self.notebook, self.slider, self.places = notebook, slider, places
        self._mouse, self._keyboard = notebook.page.mouse, notebook.page.keyboard
        self._handle = element.locator(".noUi-handle").nth(slider or 0)
        self.inputs = ([] if slider is None else ["slider"]) + (["click", "drag"] if places else [])
        self._picture = element.locator(".explorer-screen img")

    def slide(self, _: int = 0) -> list[float]:
        """Steps on from where the slider is, and turns round at its ends."""
        self._handle.focus()
        milliseconds, key = [], "ArrowRight"
        for _ in range(MOVES_PER_TURN):
            end = "aria-valuemax" if key == "ArrowRight" else "aria-valuemin"
            if self._handle.get_attribute("aria-valuenow") == self._handle.get_attribute(end):
                key = "ArrowLeft" if key == "ArrowRight" else "ArrowRight"
            milliseconds += self._time(partial(self._keyboard.press, key))
        return milliseconds

    def click(self, turn: int) -> list[float]:
        return [lap for point in self._points(turn) for lap in self._time(partial(self._mouse.click, *point))]

    def drag(self, turn: int) -> list[float]:
        start, *points = self._points(turn)[::-1]
        self._mouse.move(*start)
        self._mouse.down()
        self.notebook.settle()
        milliseconds = [lap for point in points for lap in self._time(partial(self._mouse.move, *point))]
        self._mouse.up()
        return milliseconds

    def lag_after_fast_drag(self) -> float:
        """From letting go of the slider to the last picture."""
        self._handle.hover()
        box = self._handle.bounding_box()
        assert box
        self._mouse.down()
        for reach in (80, -80, 40):
            self._mouse.move(box["x"] + reach, box["y"], steps=30)
        self._mouse.up()
        self.notebook.settle()
        time.sleep(0.3)
        return max(0, self.notebook.page.evaluate("window.loaded - window.pointerup"))

    def _points(self, turn: int) -> list[tuple[float, float]]:
        """Each turn has places of its own, so that no picture comes from the browser's cache."""
        self._picture.scroll_into_view_if_needed()
        box = self._picture.bounding_box()
        assert box
        shares = self.places[turn % TURNS :: TURNS]
        return [(box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]) for x, y in shares]

    def _time(self, move: Callable[[], None]) -> list[float]:
        time.sleep(SECONDS_BETWEEN_MOVES)
        self.notebook.page.evaluate(START_LAP)
        move()
        milliseconds = self.notebook.page.evaluate("window.lap")
        return [milliseconds] if milliseconds else []


INPUTS = {"slider": ExplorerOnPage.slide, "click": ExplorerOnPage.click, "drag": ExplorerOnPage.drag}


def measure(chapters: Sequence[str] = ()) -> list[Timing]:
    """`chapters` are numbers such as "03", and none means all. Explorers with a progress bar are left out."""
    return list(_timings(chapters, details=False))


def _timings(chapters: Sequence[str], details: bool) -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(COURSE.notebooks, Path(scratch, "work")))
        with jupyterlab(folder) as address, chromium(height=WINDOW_HEIGHT) as page:
            for path in sorted(COURSE.notebooks.glob("0*.ipynb")):
                if path.name.startswith(tuple(chapters) or ""):
                    yield from _time_notebook(Notebook(page, address(path.name)), path, details)


def _time_notebook(notebook: Notebook, path: Path, details: bool) -> Iterator[Timing]:
    notebook.run_all()
    notebook.page.evaluate(STOPWATCH)
    notebook.execute(PREPARE_KERNEL)
    for index, (cell_id, name) in enumerate(_explorer_cells(path)):
        in_kernel = f"_explorers[{index}]"
        plan = json.loads(notebook.execute(f"_probe.print_plan({in_kernel}, {TURNS * MOVES_PER_TURN})"))
        if plan is None:
            continue
        explorer = ExplorerOnPage(notebook, notebook.cell(cell_id), **plan)
        below = _run_below(notebook, cell_id, "_probe.empty_explorer()")
        across = [[(at + 1) / (TURNS * MOVES_PER_TURN + 1), 0.5] for at in range(TURNS * MOVES_PER_TURN)]
        empty = ExplorerOnPage(notebook, below, 0, across)
        for kind in explorer.inputs:
            yield Timing(path.name[:2], name, kind, *_medians(INPUTS[kind], explorer, empty))
        _delete_below(notebook, cell_id)
        if details and "slider" in explorer.inputs:
            _print_details(explorer, cell_id, in_kernel)
    notebook.command("docmanager:save")  # or the page would ask before it leaves


def _explorer_cells(path: Path) -> list[tuple[str, str]]:
    """The id of each cell that shows an explorer, and the explorer's name."""
    return [
        (cell["id"], line.removeprefix("explorers.").split("(")[0])
        for cell in json.loads(path.read_bytes())["cells"]
        for line in cell["source"]
        if cell["cell_type"] == "code" and line.startswith("explorers.")
    ]


def _run_below(notebook: Notebook, cell_id: str, source: str) -> Locator:
    notebook.cell(cell_id)
    notebook.command("notebook:insert-cell-below")
    cell = notebook.run_cell(notebook.page.evaluate(f"{notebook.PANEL}.content.activeCell.model.id"), source)
    cell.locator("img").first.scroll_into_view_if_needed()
    return cell


def _delete_below(notebook: Notebook, cell_id: str) -> None:
    notebook.cell(cell_id)
    notebook.command("notebook:move-cursor-down")
    notebook.command("notebook:delete-cell")


def _medians(make_moves: Callable[[ExplorerOnPage, int], list[float]], *both: ExplorerOnPage) -> list[float]:
    laps: dict[ExplorerOnPage, list[float]] = {explorer: [] for explorer in both}
    for turn in range(TURNS):
        for explorer in both:
            laps[explorer] += make_moves(explorer, turn)
    return [statistics.median(milliseconds) for milliseconds in laps.values()]


def _print_details(explorer: ExplorerOnPage, cell_id: str, in_kernel: str) -> None:
    notebook, arguments = explorer.notebook, f"{in_kernel}, {explorer.slider}"
    lag = explorer.lag_after_fast_drag()
    cell = _run_below(notebook, cell_id, f"_probe.show_with_interact({arguments})")
    with_interact = statistics.median(ExplorerOnPage(notebook, cell, 0, []).slide())
    _delete_below(notebook, cell_id)
    growth = float(notebook.execute(f"_probe.print_memory_growth({arguments}, {MEMORY_MOVES})"))
    print(f"| | slider under `interact` | {with_interact:.0f} | | |")
    print(f"| | last picture after a fast drag | {lag:.0f} | | |")
    print(f"| | memory after {MEMORY_MOVES} moves: {growth:+.1f} MB | | | |")


def main(
    chapters: Annotated[list[str] | None, typer.Argument(help="Numbers such as 03.")] = None,
    details: Annotated[bool, typer.Option(help="Also `interact`, a fast drag, and memory.")] = False,
) -> None:
    print("| Explorer | Input | Time, ms | Empty explorer, ms | Ratio |")
    print("|---|---|--:|--:|--:|")
    for row in _timings(chapters or (), details):
        figures = f"{row.milliseconds:.0f} | {row.empty_milliseconds:.0f} | {row.ratio:.2f}"
        print(f"| {row.chapter} {row.explorer} | {row.input} | {figures} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
