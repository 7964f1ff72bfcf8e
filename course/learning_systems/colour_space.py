"""The canoe's pictures: the two windows, and their pixels in the cube of all colours."""

from itertools import combinations, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch

from course.style import BLUE, GREY, RED

# Where a step in R, in G and in B goes on the page.
OBLIQUE = np.array([[1.0, -0.12], [-0.55, -0.35], [0.0, 1.0]])


class Cube:
    """RGB space in an oblique view, with two sets of pixels and a direction."""

    def __init__(self, ax: Axes) -> None:
        corners = np.array(list(product([0, 255], repeat=3)))
        edges = [[a @ OBLIQUE, b @ OBLIQUE] for a, b in combinations(corners, 2) if (a != b).sum() == 1]
        ax.add_collection(LineCollection(edges, color=GREY, linewidth=0.4, zorder=1))
        for name, tip in zip("RGB", 285 * OBLIQUE, strict=True):
            ax.plot([0, 0.9 * tip[0]], [0, 0.9 * tip[1]], color="black", linewidth=0.9, zorder=1.5)
            ax.text(tip[0], tip[1], name, ha="center", va="center", weight="bold", zorder=1.5)
        ax.text(-8, 3, "0", ha="right", va="bottom", zorder=1.5)
        (self._first,) = ax.plot([], [], "x", color=RED, markersize=4)
        (self._second,) = ax.plot([], [], "o", color=BLUE, markersize=4, fillstyle="none")
        # Shrinking the ends would take most of the arrow's drawing time.
        self._arrow = FancyArrowPatch(
            (0, 0), (1, 1), arrowstyle="-|>", mutation_scale=12, shrinkA=0, shrinkB=0, color="black", zorder=3
        )
        ax.add_artist(self._arrow)
        ax.set(xlim=(-180, 310), ylim=(-135, 305), aspect="equal", title="RGB space, and w")
        ax.set_axis_off()

    def show(self, X1: np.ndarray, X2: np.ndarray, unit: np.ndarray) -> None:
        self._first.set_data(*(X1 @ OBLIQUE).T)
        self._second.set_data(*(X2 @ OBLIQUE).T)
        centre = (X1.mean(axis=0) + X2.mean(axis=0)) / 2
        self._arrow.set_positions(tuple(centre @ OBLIQUE), tuple((centre + 130 * unit) @ OBLIQUE))


def as_window(samples: Any) -> np.ndarray:
    return np.clip(np.reshape(samples, (7, 7, 3)), 0, 255).astype(np.uint8)


def pins(ax: Axes) -> list[Any]:
    """Empty marks for the two clicks: a cross for the object and a circle for the background."""
    look: dict[str, Any] = {"markeredgecolor": "black", "markerfacecolor": "white", "markersize": 8}
    return [ax.plot([], [], marker, **look)[0] for marker in "Xo"]


def training_pixels(
    panels: Any, image: np.ndarray, clicks: Any, X1: np.ndarray, X2: np.ndarray, w: Any
) -> None:
    """Fills four panels: the picture with its clicks, the two windows, and the cube."""
    whole, first, second, cube = panels
    whole.imshow(image)
    whole.set(title="the two clicks", xlabel="x (column)", ylabel="y (row)")
    for pin, (x, y) in zip(pins(whole), clicks, strict=True):
        pin.set_data([x], [y])
    for ax, samples, title in ((first, X1, "canoe ×"), (second, X2, "water ○")):
        ax.imshow(as_window(samples))
        ax.set(title=title, xticks=[], yticks=[], xlabel="7 × 7 pixels")
    Cube(cube).show(X1, X2, w)


def overlap(mask: Any, truth: np.ndarray) -> float:
    """Intersection over union."""
    return np.count_nonzero(np.logical_and(mask, truth)) / np.count_nonzero(np.logical_or(mask, truth))
