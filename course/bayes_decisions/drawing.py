"""Samples, regions and shaded areas, as figures and explorers both draw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from course.style import CLASS_COLOURS, CLASS_MARKERS, GREY

# The healthy get the blue circles, and the ill the red crosses.
COLOURS = (CLASS_COLOURS[1], CLASS_COLOURS[0], CLASS_COLOURS[2], GREY)
MARKERS = (CLASS_MARKERS[1], CLASS_MARKERS[0], CLASS_MARKERS[2])
LINES = ("-", "--", "-.")
TWO_CLASSES = ("healthy", "ill")
_TINTS = (255 - 0.22 * (255 - 255 * to_rgba_array(COLOURS))).astype(np.uint8)


@dataclass(frozen=True)
class Plane:
    """A rectangle of feature space, and a grid of points over it."""

    extent: tuple[float, float, float, float] = (-4, 6, -5, 5)
    labels: tuple[str, str] = ("marker 1", "marker 2")
    side: int = 130

    @cached_property
    def mesh(self) -> tuple[np.ndarray, ...]:
        centres = (np.arange(self.side) + 0.5) / self.side
        x, y = (np.interp(centres, (0, 1), ends) for ends in (self.extent[:2], self.extent[2:]))
        return np.meshgrid(x, y)

    @cached_property
    def points(self) -> np.ndarray:
        return np.stack(self.mesh, axis=-1).reshape(-1, 2)

    def frame(self, axes: Axes, title: str = "") -> None:
        axes.set(xlim=self.extent[:2], ylim=self.extent[2:], xlabel=self.labels[0], ylabel=self.labels[1])
        axes.set_title(title)
        axes.locator_params(nbins=5, steps=[1, 2, 4, 10])
        axes.set_box_aspect(1)


class Regions:
    """A rule's decisions at the points of a plane, as tinted regions with smooth borders."""

    def __init__(self, axes: Axes, plane: Plane, decisions: Any = None) -> None:
        self._plane = plane
        self._tints = axes.imshow([[0]], extent=plane.extent, origin="lower", aspect="auto")
        self._tints.set_interpolation("nearest")
        (self._borders,) = axes.plot([], [], color="#333333", linewidth=1.2)
        if decisions is not None:
            self.show(decisions)

    def show(self, decisions: Any) -> None:
        side, (x, y) = self._plane.side, self._plane.mesh
        grid = np.asarray(decisions, dtype=int).reshape(side, side)
        self._tints.set_data(_TINTS.take(grid, axis=0))
        # Smoothing takes the grid's steps out of the outlines. A row of nan lifts the pen.
        blur, lift = _blur_matrix(side), np.full((1, 2), np.nan)
        pieces: list[Any] = [lift]
        present = [decision for decision in range(grid.min(), grid.max() + 1) if decision in grid]
        # Two regions have the same outline.
        for decision in present[:1] if len(present) == 2 else present:
            smooth = blur @ (grid == decision).astype(blur.dtype) @ blur.T
            for outline in contour_generator(x, y, smooth, line_type="Separate").lines(0.5):
                pieces += [outline, lift]
        self._borders.set_data(*np.vstack(pieces).T)


@cache
def _blur_matrix(side: int) -> np.ndarray:
    """A Gaussian filter as a matrix, since two products take a third of the filter's time."""
    from scipy.ndimage import gaussian_filter1d

    return gaussian_filter1d(np.eye(side, dtype=np.float32), 1.2, axis=0, mode="nearest")


def samples(axes: Axes, X: np.ndarray, truth: np.ndarray, names: Sequence[str]) -> list[Line2D]:
    lines = []
    for s, name in enumerate(names):
        look: dict[str, Any] = {"color": COLOURS[s], "fillstyle": "none", "markersize": 4, "mew": 0.8}
        lines += axes.plot(*X[truth == s].T, MARKERS[s], label=name, **look)
    return lines


def prototype(axes: Axes, place: np.ndarray, label: int) -> Line2D:
    shape = ("o", "X", "^")[label]
    return axes.plot(*place, shape, color=COLOURS[label], markersize=12, mec="black", mew=1.5)[0]


def class_curves(axes: Axes, x: np.ndarray, values: Any, names: Sequence[str]) -> list[Line2D]:
    """One curve for each column of `values`."""
    columns = zip(np.asarray(values).T, names, strict=True)
    return [axes.plot(x, y, LINES[s], color=COLOURS[s], label=name)[0] for s, (y, name) in enumerate(columns)]


def borders(x: np.ndarray, decisions: Any) -> np.ndarray:
    """Where the decision changes along x."""
    return ((x[:-1] + x[1:]) / 2)[np.diff(np.asarray(decisions, dtype=int)) != 0]


class ErrorAreas:
    """Two densities along marker 1, the borders of a rule, and its two kinds of error shaded."""

    SHOWN = (-4.5, 7.5)

    def __init__(self, axes: Axes, x: np.ndarray, top: float) -> None:
        self._x = x
        self._shown = slice(None, None, max(1, len(x) // 600))
        self._areas = [
            axes.fill([0], [0], color=COLOURS[s], alpha=0.4, linewidth=0, label=name)[0]
            for s, name in enumerate(("false alarms", "misses"))
        ]
        self._curves = class_curves(axes, x[:1], np.zeros((1, 2)), TWO_CLASSES)
        (self._borders,) = axes.plot([], [], color="black", linewidth=1.2)
        self._top = top
        axes.set(xlim=self.SHOWN, ylim=(0, top), xlabel="marker 1", ylabel="density")

    def show(self, densities: np.ndarray, decisions: np.ndarray) -> None:
        x = self._x[self._shown]
        for s, (area, curve) in enumerate(zip(self._areas, self._curves, strict=True)):
            density = densities[self._shown, s]
            curve.set_data(x, density)
            area.set_xy(np.c_[np.r_[x[0], x, x[-1]], np.r_[0, density * (decisions[self._shown] != s), 0]])
        places = borders(self._x, decisions)
        self._borders.set_data(np.repeat(places, 3), np.tile([0, self._top, np.nan], len(places)))
