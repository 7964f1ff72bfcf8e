"""The chapter's drawing."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from IPython.display import Markdown, display
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from course.style import BLUE, GREY, RED

# Ink on paper, and signed values with red above zero and blue below.
INK: dict[str, Any] = {"cmap": "gray_r", "vmin": 0, "vmax": 1}
SIGNED: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -1, "vmax": 1}
PHOTO: dict[str, Any] = {"cmap": "gray", "vmin": 0, "vmax": 1}


def listing(*functions: Callable[..., Any]) -> None:
    """Print the code of functions that several sections share."""
    display(Markdown("```python\n" + "\n\n".join(map(inspect.getsource, functions)) + "```"))


def mosaic(tiles: np.ndarray, across: int) -> np.ndarray:
    """Tiles (count, rows, columns) side by side, with NaN in the gaps."""
    count, rows, columns = tiles.shape
    down = -(-count // across)
    sheet = np.full((down * across, rows + 1, columns + 1), np.nan)
    sheet[:count, :rows, :columns] = tiles
    return sheet.reshape(down, across, rows + 1, -1).swapaxes(1, 2).reshape(down * (rows + 1), -1)[:-1, :-1]


def at_full_scale(tiles: np.ndarray) -> np.ndarray:
    return tiles / np.maximum(np.abs(tiles).max(axis=(1, 2), keepdims=True), 1e-12)


def picture(ax: Axes, pixels: np.ndarray, title: str = "", look: dict[str, Any] = INK) -> AxesImage:
    """Framed, with no ticks. A gap is grey."""
    ax.set(xticks=[], yticks=[], title=title, facecolor="0.72")
    ax.spines[:].set(visible=True, color="0.72", position=("outward", 0.8))
    return ax.imshow(pixels, interpolation="nearest", **look)


def sheet(ax: Axes, tiles: np.ndarray, across: int, title: str = "", look: dict[str, Any] = INK) -> AxesImage:
    return picture(ax, mosaic(tiles, across), title, look)


def gallery(panels: Sequence[Axes], images: np.ndarray, titles: Sequence[str]) -> None:
    """Grey or colour pictures (count, channels, rows, columns). Panels that are left over are hidden."""
    for ax, image, title in zip(panels, images, titles, strict=False):
        picture(ax, image.transpose(1, 2, 0), look=PHOTO)
        ax.set_title(title, fontsize=8)
    for ax in panels[len(images) :]:
        ax.set_visible(False)


def confusion(ax: Axes, table: np.ndarray, classes: Sequence[Any]) -> None:
    """Right answers are blue and mistakes red, each on a scale of its own."""
    table = np.asarray(table, dtype=float)
    right = np.diag(np.diag(table))
    shades = (table - right) / max((table - right).max(), 1) - right / max(right.max(), 1)
    ax.imshow(0.55 * shades, **SIGNED)
    for row, column in np.argwhere(table):
        ax.text(column, row, f"{table[row, column]:.0f}", ha="center", va="center", size=8, in_layout=False)
    names = [str(name) for name in classes]
    ax.set_xticks(range(len(names)), names, rotation=45 if len("".join(names)) > 24 else 0, parse_math=False)
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set(xlabel="answer", ylabel="truth")


def score_bars(ax: Axes, scores: dict[str, float], baseline: float | None = None) -> None:
    bars = ax.barh(list(scores), [100 * score for score in scores.values()], color=BLUE, height=0.6)
    ax.bar_label(bars, fmt="%.0f%%", padding=3, bbox={"color": "white", "pad": 1})
    ax.set(xlim=(0, 112), xticks=range(0, 101, 25), xlabel="accuracy (%)", ylim=(len(scores) - 0.5, -0.5))
    if baseline is not None:
        ax.axvline(100 * baseline, color=GREY, linestyle=":")


class ProbabilityBars:
    """A bar for the probability of each digit, with the winner in red."""

    def __init__(self, ax: Axes, title: str = "") -> None:
        # One artist, which is drawn faster than ten.
        self._bars = PolyCollection([], linewidths=0)
        ax.add_collection(self._bars)
        ax.set(xticks=range(10), xlim=(-0.89, 9.89), ylim=(0, 1), yticks=[0, 0.5, 1], title=title)

    def show(self, probabilities: np.ndarray) -> str:
        across = np.arange(10)[:, None] + [-0.4, -0.4, 0.4, 0.4]
        self._bars.set_verts(list(np.dstack([across, np.outer(probabilities, [0, 1, 1, 0])])))
        self._bars.set_facecolor([RED if digit == probabilities.argmax() else BLUE for digit in range(10)])
        return f"{probabilities.argmax()} ({probabilities.max():.0%})"


def sliding_window(panels: Sequence[Axes], x: np.ndarray, w: np.ndarray, out: np.ndarray) -> None:
    """A picture, a filter and their map as numbers. The first window and its output are framed."""
    tables = {"picture x": (x, w.shape), "filter w": (w, w.shape), "feature map": (out, (1, 1))}
    for ax, (title, (table, framed)) in zip(panels, tables.items(), strict=True):
        picture(ax, table / 6, title, SIGNED)
        for (row, column), value in np.ndenumerate(table):
            ax.text(column, row, f"{value:g}".replace("-", "−"), ha="center", va="center", size=13)
        ax.add_patch(Rectangle((-0.5, -0.5), framed[1], framed[0], fill=False, linewidth=3, clip_on=False))
