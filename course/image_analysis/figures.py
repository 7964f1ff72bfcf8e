"""Drawing for the chapter's figures. Plain pictures are drawn as in chapter 1."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from numpy.typing import ArrayLike

from course.image_processing.figures import bars, frequency_extent, panels, picture, pictures, scored
from course.style import BLUE, GREEN, ORANGE, PURPLE, RED, SKY

__all__ = [
    "bars",
    "cosine_patterns",
    "in_colours",
    "numbers",
    "numbered_objects",
    "panels",
    "picture",
    "pictures",
    "scored",
    "spectra",
]

OBJECT_COLOURS = np.array(
    [np.multiply(to_rgb(name), 255) for name in (SKY, ORANGE, GREEN, PURPLE, "#F0E442", RED, BLUE)]
).astype(np.uint8)


def numbers(arrays: Mapping[str, ArrayLike], height: float = 2.2) -> None:
    """Small arrays with their numbers written in, each shaded from its least to its greatest."""
    shapes = np.array([np.shape(array) for array in arrays.values()])
    all_axes = panels(len(arrays), height=height, width_ratios=shapes[:, 1] / shapes[:, 0])
    for axes, (title, array) in zip(all_axes, arrays.items(), strict=True):
        values = np.asarray(array, dtype=float).round(2) + 0.0
        shades = (values - values.min()) / (np.ptp(values) or 1)
        axes.imshow(shades, vmin=-0.15, vmax=1.1)
        axes.set_title(title)
        axes.set_axis_off()
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if shades[row, column] < 0.45 else "black"
            axes.text(column, row, f"{value:g}", ha="center", va="center", color=colour, in_layout=False)


def spectra(levels: Mapping[str, np.ndarray], credit: str) -> Any:
    """Centred spectra on one scale of decibels."""
    all_axes = panels(len(levels), height=2.7, credit=credit)
    for axes, (title, decibels) in zip(all_axes, levels.items(), strict=True):
        extent = frequency_extent(decibels.shape, per_pixel=False)
        image = axes.imshow(decibels, vmin=-75, vmax=-40, cmap="magma", extent=extent)
        axes.set(title=title, xlabel="v, cycles across")
    all_axes[0].set_ylabel("u, cycles down")
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)), label="dB")
    return all_axes


def in_colours(labels: ArrayLike) -> np.ndarray:
    """An RGB picture with a black background. The objects take seven colours in turn."""
    numbered = np.asarray(labels, dtype=int)
    table = OBJECT_COLOURS[np.arange(-1, numbered.max()) % len(OBJECT_COLOURS)]
    table[0] = 0
    return table.take(numbered, axis=0)


def numbered_objects(axes: Axes, labels: ArrayLike, centroids: ArrayLike, title: str) -> None:
    picture(axes, in_colours(labels), title)
    # A wrong answer may find thousands, and text is slow to draw.
    for number, (row, column) in enumerate(np.asarray(centroids)[:60], start=1):
        axes.text(column, row, str(number), ha="center", va="center", clip_on=True, in_layout=False)


def cosine_patterns(C: np.ndarray) -> None:
    """The first rows of an 8 × 8 DCT matrix, and all 64 products of two rows."""
    left, right = panels(2, height=3.6)
    for u in range(4):
        left.plot(C[u], marker="os^D"[u], label=f"u = {u}")
    left.set(title="The first four rows of C", xlabel="pixel m", ylim=(-0.55, 0.75))
    left.legend(ncols=4, loc="upper center", columnspacing=0.8)
    tiles = np.pad(np.einsum("um,vn->umvn", C, C), ((0, 0), (1, 1), (0, 0), (1, 1)), constant_values=np.nan)
    right.imshow(tiles.reshape(80, 80), vmin=-0.25, vmax=0.25, extent=(-0.5, 7.5, 7.5, -0.5))
    right.set(title="The 64 patterns", xlabel="v", ylabel="u", xticks=range(8), yticks=range(8))
