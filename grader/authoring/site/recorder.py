"""Moves an explorer's controls, and keeps each picture and read-out. This runs in a kernel."""

import math
from collections.abc import Callable, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
from IPython.display import display

from grader.authoring.site.pictures import RECORDING, Pictures
from grader.authoring.site.scenes import Scene
from grader.authoring.site.slide_figures import as_webp, enlarge_small_text, fit_to_slide
from grader.checks.calling import quiet
from grader.explore.explorer import Explorer
from grader.explore.painter import Painter
from grader.explore.photo_picker import PhotoPicker

ALL = "all"
MOST_FRAMES = 400
# For an explorer whose author has listed no scenes.
DEFAULT_STOPS = 5


class ExplorerDriver:
    """One fresh explorer, used as a reader would use it."""

    def __init__(self, explorer: Explorer) -> None:
        self.explorer = explorer
        self.size = fit_to_slide(explorer.figure)
        self._painter = Painter(explorer.figure)
        self._readout = ""
        if explorer.screen.picture:
            self._painter.paint()  # which settles the layout, as the first picture does in a notebook

    def control(self, name: str) -> Any:
        if name not in self.explorer.controls:
            raise ValueError(f"There is no control {name}. There are: {', '.join(self.explorer.controls)}.")
        control = self.explorer.controls[name]
        return control.menu if isinstance(control, PhotoPicker) else control

    def set(self, values: Mapping[str, Any]) -> None:
        # Choosing a picture may put the other controls back, so they are then set a second time.
        for _ in range(2):
            with self.explorer.holding():
                for name, value in values.items():
                    self.control(name).value = value
            self._update()
            if not (refused := [name for name in values if self.control(name).value != values[name]]):
                return
        raise ValueError(f"The control {refused[0]} cannot be set to {values[refused[0]]!r}.")

    def act(self, step: Mapping[str, Any]) -> list[float] | None:
        """Returns the place of a click, in fractions of the picture from its top left."""
        figure, place = self.explorer.figure, None
        with self.explorer.holding():
            match step:
                case {"set": dict(values)}:
                    self.set(values)
                    return None
                case {"press": str(label)} if label in self.explorer.buttons:
                    self.explorer.buttons[label].click()
                case {"click": [int(panel), x, y]} | {"drag": [int(panel), x, y]} if panel < len(figure.axes):
                    axes = figure.axes[panel]
                    across, up = (axes.transData - figure.transFigure).transform((x, y))
                    place = [round(float(across), 3), round(1 - float(up), 3)]
                    self.explorer.point(axes, x, y, first="click" in step)
                case _:
                    raise ValueError(
                        f"{step} is no `set`, `press`, `click` or `drag` that this explorer takes."
                    )
        self._update()
        return place

    def frame(self, pictures: Pictures) -> list[str]:
        """The picture's address, the read-out, and whose photograph it shows."""
        enlarge_small_text(self.explorer.figure)
        controls = self.explorer.controls.values()
        credits = " ".join(control.credit for control in controls if isinstance(control, PhotoPicker))
        address = pictures.keep(as_webp(self._painter.paint()), "webp")
        return [address, self._readout.replace("`", ""), credits]

    def _update(self) -> None:
        with self.explorer.holding():
            values = {name: control.value for name, control in self.explorer.controls.items()}
            self._readout = self.explorer.update(**values)


def record(make: Callable[[], Explorer], scenes: list[Scene], site: str, chapter: str) -> None:
    pictures = Pictures(Path(site), chapter)
    with quiet():
        first = ExplorerDriver(make())
        recorded = [_scene(make, first, scene, pictures) for scene in scenes or _default_scenes(first)]
    display({RECORDING: {"alt": first.explorer.screen.alt, "size": first.size, "scenes": recorded}}, raw=True)


def _scene(
    make: Callable[[], Explorer], untouched: ExplorerDriver, scene: Scene, pictures: Pictures
) -> dict[str, Any]:
    """Its frames are in the order of `itertools.product` over its controls."""
    fixed, actions = scene.get("fixed", {}), scene.get("actions", {})
    moved = {name: _values(untouched.control(name), asked) for name, asked in scene.get("moved", {}).items()}
    if math.prod(map(len, moved.values())) * max(len(actions), 1) > MOST_FRAMES:
        raise ValueError(f"The scene {scene['title']!r} has over {MOST_FRAMES} pictures. Split it.")
    frames, marks = [], []
    for steps in actions.values() or [[]]:
        driver = ExplorerDriver(make())
        if actions:
            driver.set(fixed)
        marks.append(next(filter(None, reversed([driver.act(step) for step in steps])), None))
        for values in product(*moved.values()):
            driver.set(({} if actions else fixed) | dict(zip(moved, values, strict=True)))
            frames.append(driver.frame(pictures))
    controls = [{"label": "do this", "values": list(actions), "start": 0, "marks": marks}] if actions else []
    controls += [_described(untouched.control(name), values) for name, values in moved.items()]
    return {"title": scene["title"], "controls": controls, "frames": frames}


def _values(control: Any, asked: Any) -> list[Any]:
    if asked == ALL and isinstance(control, widgets.Checkbox):
        return [False, True]
    if asked == ALL and hasattr(control, "options"):
        return list(control.options)
    if not isinstance(asked, list) or len(asked) < 2:
        raise ValueError(f'List two or more values of "{control.description}", or write "{ALL}" for a menu.')
    return asked


def _described(control: Any, values: list[Any]) -> dict[str, Any]:
    """It starts where the notebook's control does, if that value is recorded."""
    return {
        "label": control.description,
        "values": [_label(value) for value in values],
        "start": values.index(control.value) if control.value in values else 0,
        "is_slider": all(type(value) in (int, float) for value in values),
    }


def _label(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return np.format_float_positional(value, 4, fractional=False, trim="-").replace("-", "−")
    return str(value).replace("-", "−") if isinstance(value, int) else str(value)


def _default_scenes(driver: ExplorerDriver) -> list[Scene]:
    """One for each slider, over its whole range."""
    scenes: list[Scene] = []
    for name, control in driver.explorer.controls.items():
        if isinstance(control, widgets.IntSlider | widgets.FloatSlider | widgets.FloatLogSlider):
            steps = np.linspace(0, (control.max - control.min) // control.step, DEFAULT_STOPS, dtype=int)
            stops = [control.min + step * control.step for step in sorted(set(steps.tolist()))]
            values = [control.base**stop for stop in stops] if hasattr(control, "base") else stops
            scenes.append({"title": f"Move {control.description}", "moved": {name: values}})
    return scenes
