"""Input-to-picture time of each explorer in JupyterLab, against plain `interact` and an empty explorer.

Run: python -m benchmarks.explorers [chapter number ...]
"""

import json
import math
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator

from course import COURSE
from tests.support.lab import Notebook, chromium, jupyterlab

MOVES, BASELINE_MOVES, MEMORY_MOVES = 9, 5, 200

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
# Gives null where a step leaves the picture as it was.
START_LAP = "() => { window.lap = new Promise((end) => { window.finish = end; setTimeout(end, 2500) }) }"
IN_KERNEL = '''
import gc as _gc, json as _json, pickle as _pickle, time as _time
import course.explore as _explore, ipywidgets as _widgets, psutil as _psutil
from course.explore import Explorer as _Explorer
from grader.student.runs import running as _running
_all = [each for each in Out.values() if isinstance(each, _Explorer)]

def _sliders(explorer):
    return [name for name, control in explorer.controls.items() if "Slider" in type(control).__name__]

def _empty():
    """All of an explorer's round trip, with next to nothing to compute or draw."""
    figure = _explore.new_figure()
    (dot,) = figure.add_axes((0, 0, 1, 1), xlim=(0, 99), ylim=(-1, 1)).plot([0], [0], "o")
    controls = {"x": _explore.slider("x", 0, 99, 9)}
    def move(pointer):
        controls["x"].value = round(pointer.x)
    return _Explorer(figure, lambda x: dot.set_xdata([x]) or "", controls, "A dot.", on_pointer=move)

def _slowest_slider(index):
    seconds = []
    for control in map(_all[index].controls.get, _sliders(_all[index])):
        start, laps = control.value, []
        with control.hold_sync():  # the page would round each value and send it back
            for step in range(1, 6):
                started = _time.process_time()
                _slide(control, step * 0.618 % 1)
                laps.append(_time.process_time() - started)
            control.value = start
            before = _all[index].screen.picture
            _slide(control, 1)
            is_idle = control.value != start and _all[index].screen.picture == before  # nothing to time
            control.value = start
        seconds.append(0 if is_idle else sorted(laps)[2])
    print(seconds.index(max(seconds)))

def _slide(control, share):
    place = control.min + (control.max - control.min) * share
    control.value = control.base ** place if hasattr(control, "base") else place

def _places(index, count):
    """Along a slant through the first axes that answers a click."""
    explorer, places = _all[index], []
    for axes in explorer.figure.axes if explorer.screen.clickable else []:
        before = explorer.screen.picture
        explorer.point(axes, *(axes.transAxes - axes.transData).transform((0.8, 0.3)))
        if explorer.screen.picture != before:
            slant = np.linspace((0.2, 0.55), (0.8, 0.85), count)
            places = (axes.transAxes - explorer.figure.transFigure).transform(slant).tolist()
            break
    print(_json.dumps(places))

def _plain_interact(index, slider):
    explorer = _all[index]
    name = _sliders(explorer)[slider]
    control = explorer.controls[name]
    twin = type(control)(**{key: getattr(control, key) for key in ("min", "max", "step", "value")})
    def redraw(value):
        with _running():
            explorer.update(**{key: each.value for key, each in explorer.controls.items()} | {name: value})
        figure = _pickle.loads(_pickle.dumps(explorer.figure))  # a new figure each time
        figure.set_layout_engine("constrained")
        display(figure)
    _widgets.interact(redraw, value=twin)

def _growth(index, slider, moves):
    control = _all[index].controls[_sliders(_all[index])[slider]]
    def sweep(count):
        with control.hold_sync():
            for step in range(count):
                _slide(control, step * 0.618 % 1)
        _gc.collect()
        return _psutil.Process().memory_info().rss
    warm = sweep(50)
    print((sweep(moves) - warm) / 1e6)

plt.close(plt.figure())  # loads the inline backend
print(_json.dumps([each.progress is not None for each in _all]))
'''


def lap(notebook: Notebook, act: Callable[[], None]) -> float | None:
    notebook.page.evaluate(START_LAP)
    act()
    milliseconds = notebook.page.evaluate("window.lap")
    time.sleep(0.1)
    return milliseconds


def middle(laps: list[float | None]) -> float:
    return statistics.median(list(filter(None, laps)) or [math.nan])


def slider_time(notebook: Notebook, handle: Locator, moves: int) -> float:
    """Steps away from the start, so that no value comes twice unless the slider is short."""
    start, laps, key = handle.get_attribute("aria-valuenow"), [], "ArrowRight"
    taken = []
    handle.hover()
    handle.focus()
    time.sleep(0.5)  # for the scrolling to end
    for _ in range(moves):
        end = "aria-valuemax" if key == "ArrowRight" else "aria-valuemin"
        if handle.get_attribute("aria-valuenow") == handle.get_attribute(end):
            key = "ArrowLeft" if key == "ArrowRight" else "ArrowRight"
        laps.append(lap(notebook, partial(notebook.page.keyboard.press, key)))
        taken.append(key)
    for _ in range(abs(surplus := 2 * taken.count("ArrowRight") - moves)):
        handle.press("ArrowLeft" if surplus > 0 else "ArrowRight")
    notebook.settle()
    assert handle.get_attribute("aria-valuenow") == start
    return middle(laps)


def backlog(notebook: Notebook, handle: Locator) -> float:
    """From letting go after a fast drag to the last picture."""
    handle.hover()
    box, mouse = handle.bounding_box(), notebook.page.mouse
    assert box
    mouse.down()
    for reach in (80, -80, 40):
        mouse.move(box["x"] + reach, box["y"], steps=30)
    mouse.up()
    notebook.settle()
    time.sleep(0.3)
    return max(0, notebook.page.evaluate("window.loaded - window.pointerup"))


def pointer_times(notebook: Notebook, picture: Locator, places: list[list[float]]) -> tuple[float, float]:
    """A click at each place, then one drag through them all. Places are shares of the picture."""
    picture.hover()
    time.sleep(0.5)
    box, mouse = picture.bounding_box(), notebook.page.mouse
    assert box
    points = [(box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]) for x, y in places]
    clicks = [lap(notebook, partial(mouse.click, *point)) for point in points]
    mouse.down()
    notebook.settle()
    drags = [lap(notebook, partial(mouse.move, *point)) for point in points[-2::-1]]
    mouse.up()
    return middle(clicks), middle(drags)


def measure(notebook: Notebook, path: Path) -> None:
    notebook.run_all()
    notebook.page.evaluate(STOPWATCH)
    trains = json.loads(notebook.execute(IN_KERNEL))
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    lines = [line for cell in cells for line in cell["source"] if line.startswith("explorers.")]
    explorers, scratch = notebook.explorers.all(), cells[-1]["id"]
    dot = notebook.run_cell(scratch, "_empty()")
    across = [[(at + 1) / (3 * MOVES + 1), 0.5] for at in range(3 * MOVES)]
    empty = [slider_time(notebook, dot.locator(".noUi-handle"), 3 * MOVES)]
    empty += pointer_times(notebook, dot.locator(".explorer-screen img"), across)
    print(f"| {path.name[:2]} an empty explorer | {' | '.join(f'{each:.0f}' for each in empty)} | | | | |")
    slowest: tuple[float, Any] = (0, None)
    for index, (explorer, line) in enumerate(zip(explorers, lines, strict=True)):
        name = f"{path.name[:2]} {line.removeprefix('explorers.').split('(')[0]}"
        if trains[index]:
            print(f"| {name} | shows progress | | | | | | |")
            continue
        notebook.cell(line.strip())
        handles = explorer.locator(".noUi-handle").all()
        slider = int(notebook.execute(f"_slowest_slider({index})"))
        times = [slider_time(notebook, handles[slider], MOVES)]
        after_drag = backlog(notebook, handles[slider])
        if places := json.loads(notebook.execute(f"_places({index}, {MOVES})")):
            times += pointer_times(notebook, explorer.locator("img"), places)
        cell = notebook.run_cell(scratch, f"_plain_interact({index}, {slider})")
        plain, worst = slider_time(notebook, cell.locator(".noUi-handle"), BASELINE_MOVES), max(times)
        ours = " | ".join([f"{each:.0f}" for each in times] + [""] * (3 - len(times)))
        over_empty = max(own / floor for own, floor in zip(times, empty, strict=False))
        ratios = f"{plain / worst:.1f} | {over_empty:.1f}"
        print(f"| {name} | {ours} | {plain:.0f} | {ratios} | {after_drag:.0f} |", flush=True)
        slowest = max(slowest, (worst, (name, index, slider)))
    name, index, slider = slowest[1]
    growth = float(notebook.execute(f"_growth({index}, {slider}, {MEMORY_MOVES})"))
    print(
        f"{name}: the kernel's memory changed by {growth:+.1f} MB over {MEMORY_MOVES} moves", file=sys.stderr
    )
    notebook.command("docmanager:save")


def main() -> None:
    times, ratios = "Slider | Click | Drag | `interact`", "`interact` / worst | Against empty"
    print(f"| Explorer, in ms | {times} | {ratios} | After a fast drag |")
    print(f"|---|{'--:|' * 7}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(COURSE.notebooks, Path(scratch, "work")))
        with jupyterlab(folder) as address, chromium() as page:
            for path in sorted(COURSE.notebooks.glob("0*.ipynb")):
                if path.name.startswith(tuple(sys.argv[1:]) or ""):
                    measure(Notebook(page, address(path.name)), path)


if __name__ == "__main__":
    main()
