"""The time from an input to the picture in JupyterLab, for each explorer against an empty one.

Run: python -m benchmarks.explorers [--details] [chapter number ...]
The empty explorer stands just below the one that is timed, and the two take turns, so that both meet the
same page and the same load on the machine.
"""

import json
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from playwright.sync_api import Locator

from course import COURSE
from tests.support.lab import Notebook, chromium, jupyterlab

TURNS, MOVES_PER_TURN, MEMORY_MOVES = 3, 6, 200
SECONDS_BETWEEN_MOVES, SECONDS_PER_FRAME = 0.08, 1 / 60
# Room for the tallest explorer and the empty one, so that nothing scrolls between their turns.
WINDOW_HEIGHT = 1400

# Times from a key press, a click or a step of a drag to the next picture, by Chromium's Element Timing.
# A `load` event would not do: it comes before the frame that paints the picture for some moves, and has to
# wait for that frame for others.
STOPWATCH = """() => {
    for (const kind of ["keydown", "pointerdown", "pointermove"]) {
        document.addEventListener(kind, (event) => { window.input = event.timeStamp }, true);
    }
    document.addEventListener("pointerup", (event) => { window.pointerup = event.timeStamp }, true);
    const watch = (node) => {
        for (const picture of node.tagName === "IMG" ? [node] : (node.querySelectorAll?.("img") ?? [])) {
            picture.setAttribute("elementtiming", "picture");
        }
    };
    watch(document.body);
    new MutationObserver((changes) => changes.forEach((change) => change.addedNodes.forEach(watch)))
        .observe(document.body, { childList: true, subtree: true });
    new PerformanceObserver((entries) => {
        const { loadTime, renderTime } = entries.getEntries().at(-1);
        window.loaded = loadTime;
        if (loadTime > window.input) window.finish?.([loadTime - window.input, renderTime - window.input]);
    }).observe({ type: "element" });
}"""
# Gives null where a move leaves the picture as it was.
START_LAP = "() => { window.lap = new Promise((end) => { window.finish = end; setTimeout(end, 1000) }) }"
PREPARE_KERNEL = """
from benchmarks import explorers_in_kernel as _probe
_explorers = [value for value in Out.values() if isinstance(value, _probe.Explorer)]
"""


class Lap(NamedTuple):
    """Milliseconds from an input until its picture has loaded, and until it is on the screen."""

    loaded: float
    on_screen: float


@dataclass(frozen=True)
class Timing:
    """The medians for one kind of input: "slider", "click" or "drag"."""

    chapter: str
    explorer: str
    input: str
    lap: Lap
    empty_lap: Lap

    @property
    def empty_milliseconds(self) -> float:
        return self.empty_lap.loaded

    @property
    def ratio(self) -> float:
        return self.lap.loaded / self.empty_lap.loaded

    @property
    def ratio_on_screen(self) -> float:
        return self.lap.on_screen / self.empty_lap.on_screen


class ExplorerOnPage:
    """Each input makes one turn's moves, and returns the laps of those that changed the picture."""

    def __init__(
        self, notebook: Notebook, element: Locator, slider: int | None, places: list[list[float]]
    ) -> None:
        self.notebook, self.slider, self.places = notebook, slider, places
        self._mouse, self._keyboard = notebook.page.mouse, notebook.page.keyboard
        self._handle = element.locator(".noUi-handle").nth(slider or 0)
        self._directions = [("ArrowRight", "aria-valuemax"), ("ArrowLeft", "aria-valuemin")]
        self._random = random.Random(0)
        self.inputs = ([] if slider is None else ["slider"]) + (["click", "drag"] if places else [])
        self._picture = element.locator(".explorer-screen img")

    def slide(self, _: int = 0) -> list[Lap]:
        """Steps on from where the slider is, and turns round at its ends or where it has no more effect."""
        self._handle.focus()
        laps = []
        for _ in range(MOVES_PER_TURN):
            key, end = self._directions[0]
            if self._handle.get_attribute("aria-valuenow") == self._handle.get_attribute(end):
                self._directions.reverse()
                key, end = self._directions[0]
            laps += self._time(partial(self._keyboard.press, key))
        if not laps:
            self._directions.reverse()
        return laps

    def click(self, turn: int) -> list[Lap]:
        return [lap for point in self._points(turn) for lap in self._time(partial(self._mouse.click, *point))]

    def drag(self, turn: int) -> list[Lap]:
        start, *points = self._points(turn)[::-1]
        self._mouse.move(*start)
        self._mouse.down()
        self.notebook.settle()
        laps = [lap for point in points for lap in self._time(partial(self._mouse.move, *point))]
        self._mouse.up()
        return laps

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

    def _time(self, move: Callable[[], None]) -> list[Lap]:
        # A hand moves at any moment between two frames. A fixed pause would always hit the same one.
        time.sleep(SECONDS_BETWEEN_MOVES + self._random.random() * SECONDS_PER_FRAME)
        self.notebook.page.evaluate(START_LAP)
        move()
        lap = self.notebook.page.evaluate("window.lap")
        return [Lap(*lap)] if lap else []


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


def _medians(make_moves: Callable[[ExplorerOnPage, int], list[Lap]], *both: ExplorerOnPage) -> list[Lap]:
    laps: dict[ExplorerOnPage, list[Lap]] = {explorer: [] for explorer in both}
    for turn in range(TURNS):
        for explorer in both:
            laps[explorer] += make_moves(explorer, turn)
    return [_median(laps[explorer]) for explorer in both]


def _median(laps: list[Lap]) -> Lap:
    return Lap(*map(statistics.median, zip(*laps, strict=True)))


def _print_details(explorer: ExplorerOnPage, cell_id: str, in_kernel: str) -> None:
    notebook, arguments = explorer.notebook, f"{in_kernel}, {explorer.slider}"
    lag = explorer.lag_after_fast_drag()
    cell = _run_below(notebook, cell_id, f"_probe.show_with_interact({arguments})")
    with_interact = _median(ExplorerOnPage(notebook, cell, 0, []).slide()).loaded
    _delete_below(notebook, cell_id)
    growth = float(notebook.execute(f"_probe.print_memory_growth({arguments}, {MEMORY_MOVES})"))
    print(f"| | slider under `interact` | {with_interact:.0f} | | |")
    print(f"| | last picture after a fast drag | {lag:.0f} | | |")
    print(f"| | memory after {MEMORY_MOVES} moves: {growth:+.1f} MB | | | |")


def main(
    chapters: Annotated[list[str] | None, typer.Argument(help="Numbers such as 03.")] = None,
    details: Annotated[bool, typer.Option(help="Also `interact`, a fast drag, and memory.")] = False,
) -> None:
    print("| Explorer | Input | Time, ms | Empty explorer, ms | Ratio | Ratio on the screen |")
    print("|---|---|--:|--:|--:|--:|")
    for row in _timings(chapters or (), details):
        times = f"{row.lap.loaded:.0f} | {row.empty_lap.loaded:.0f}"
        ratios = f"{row.ratio:.2f} | {row.ratio_on_screen:.2f}"
        print(f"| {row.chapter} {row.explorer} | {row.input} | {times} | {ratios} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
