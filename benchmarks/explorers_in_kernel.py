"""The part of `benchmarks.explorers` that runs in the notebook's kernel. Results are printed as JSON."""

import gc
import json
import pickle
import statistics
import time
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import psutil
from IPython.display import display

from course.explore import Explorer, Pointer, new_figure, slider
from grader.student.runs import running

# Multiples of this, modulo 1, spread evenly over a slider however many are taken.
GOLDEN_RATIO = 0.618


def empty_explorer() -> Explorer:
    """It makes an explorer's whole round trip, with next to nothing to compute or draw."""
    figure = new_figure()
    (dot,) = figure.add_axes((0, 0, 1, 1), xlim=(0, 99), ylim=(-1, 1)).plot([0], [0], "o")
    across = slider("x", 0, 99, 9)

    def update(x: int) -> str:
        dot.set_xdata([x])
        return ""

    def on_pointer(pointer: Pointer) -> None:
        across.value = round(pointer.x)

    return Explorer(figure, update, {"x": across}, "A dot.", on_pointer=on_pointer)


def print_plan(explorer: Explorer, clicks: int) -> None:
    """Which slider to move, if any, and where to click. An explorer with a progress bar has no plan."""
    if explorer.progress:
        print(json.dumps(None))
        return
    seconds = [_seconds_per_move(explorer, control) for control in _sliders(explorer).values()]
    slowest = seconds.index(max(seconds)) if seconds else None
    print(json.dumps({"slider": slowest, "places": _places(explorer, clicks)}))


def show_with_interact(explorer: Explorer, slider_number: int) -> None:
    """The same computation under `ipywidgets.interact`, which makes a new figure for each move."""
    name, control = list(_sliders(explorer).items())[slider_number]

    def redraw(value: float) -> None:
        values = {label: other.value for label, other in explorer.controls.items()}
        with running():
            explorer.update(**values | {name: value})
        figure = pickle.loads(pickle.dumps(explorer.figure))
        figure.set_layout_engine("constrained")
        display(figure)

    plt.close(plt.figure())  # loads the inline backend
    settings = {key: getattr(control, key) for key in ("min", "max", "step", "value")}
    widgets.interact(redraw, value=type(control)(**settings))


def print_memory_growth(explorer: Explorer, slider_number: int, moves: int) -> None:
    """In megabytes, after a quarter as many moves have filled the caches."""
    control = list(_sliders(explorer).values())[slider_number]

    def memory_after(count: int) -> int:
        with control.hold_sync():
            for step in range(count):
                _slide(control, step * GOLDEN_RATIO % 1)
        gc.collect()
        return psutil.Process().memory_info().rss

    warm = memory_after(moves // 4)
    print((memory_after(moves) - warm) / 1e6)


def _sliders(explorer: Explorer) -> dict[str, Any]:
    return {name: control for name, control in explorer.controls.items() if hasattr(control, "step")}


def _slide(control: Any, share: float) -> None:
    place = control.min + (control.max - control.min) * share
    control.value = control.base**place if hasattr(control, "base") else place


def _seconds_per_move(explorer: Explorer, control: Any) -> float:
    """Zero for a slider that changes nothing at these settings, since the page would get no picture."""
    start, seconds, pictures = control.value, [], set()
    with control.hold_sync():  # the page would round each value and send it back
        for step in range(1, 6):
            started = time.process_time()
            _slide(control, step * GOLDEN_RATIO % 1)
            seconds.append(time.process_time() - started)
            pictures.add(explorer.screen.picture)
        control.value = start
    return statistics.median(seconds) if len(pictures) > 1 else 0


def _places(explorer: Explorer, count: int) -> list[list[float]]:
    """As shares of the picture, along a slant through the first axes that answer a click."""
    for axes in explorer.figure.axes if explorer.screen.clickable else []:
        before = explorer.screen.picture
        explorer.point(axes, *(axes.transAxes - axes.transData).transform((0.8, 0.3)))
        if explorer.screen.picture != before:
            slant = np.linspace((0.2, 0.55), (0.8, 0.85), count)
            return (axes.transAxes - explorer.figure.transFigure).transform(slant).tolist()
    return []
