"""Drawing for the chapter's figures and explorers."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import StepPatch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy
from numpy.typing import ArrayLike

from course.datasets import CREDITS
from course.image_processing import shake
from course.style import BLUE, GREY, RED, WIDTH

LEVEL_EDGES = np.arange(257) - 0.5
LEVEL_TICKS = [0, 64, 128, 192, 255]


def panels(columns: int, rows: int = 1, height: float = 3.4, credit: str | None = None, **layout: Any) -> Any:
    """The axes of a new figure, in reading order. `credit` names the photograph that it shows."""
    figure, axes = plt.subplots(rows, columns, figsize=(WIDTH, height), squeeze=False, **layout)
    if credit:
        add_credit(figure, credit)
    return axes.ravel()


def add_credit(figure: Figure, photograph: str) -> None:
    figure.supxlabel(CREDITS[photograph], x=0.995, ha="right", fontsize=7.5, color=GREY)


def _pixel_axes(axes: Axes, title: str, across: str, down: str, room: float) -> None:
    """`room` is the inches left for the row numbers.

    Matplotlib would make ticks beyond the picture, and measure them all many times to place the labels.
    """
    axes.set(title=title, xlabel=across, ylabel=down)
    for axis, x, y, inches in ((axes.xaxis, 0.5, 0, (0, -0.29)), (axes.yaxis, 0, 0.5, (-room, 0))):
        beside = offset_copy(axes.transAxes, axes.get_figure(root=True), *inches)
        axis.set_label_coords(x, y, beside)
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], prune="both"))


def picture(axes: Axes, image: ArrayLike, title: str, black: float = 0, white: float = 1) -> AxesImage:
    _pixel_axes(axes, title, "column", "row", room=0.42)
    return axes.imshow(np.asarray(image), vmin=black, vmax=white)


def pictures(
    images: Mapping[str, ArrayLike], credit: str, rows: int = 1, white: float = 1, height: float | None = None
) -> Any:
    """Pictures of one shape on one grey scale, each under its title."""
    columns = len(images) // rows
    tall, wide = np.shape(next(iter(images.values())))[:2]
    # In inches. The margins are known, so a layout engine would only double the figure's time.
    left, right, below, above, between = 0.65, 0.15, 0.75, 0.3, 0.2
    width = (WIDTH - left - right - (columns - 1) * between) / columns
    height = height or rows * (width * tall / wide + above) + below
    margins = {
        "left": left / WIDTH,
        "right": 1 - right / WIDTH,
        "bottom": below / height,
        "top": 1 - above / height,
        "wspace": between / width,
        "hspace": above / ((height - below) / rows - above),
    }
    all_axes = panels(columns, rows, height, credit, layout="none", gridspec_kw=margins)
    for axes, (title, image) in zip(all_axes, images.items(), strict=True):
        picture(axes, image, title, white=white)
        axes.label_outer()
    return all_axes


def scored(images: Mapping[str, ArrayLike], truth: np.ndarray) -> dict[str, ArrayLike]:
    """The same pictures, with each one's PSNR added to its title."""
    return {f"{title}: {shake.psnr(image, truth):.1f} dB": image for title, image in images.items()}


def grids(arrays: Mapping[str, ArrayLike], white: float | None = None) -> None:
    """Small arrays with their numbers written in. Unless given, white is the largest number."""
    shapes = np.array([np.shape(array) for array in arrays.values()])
    all_axes = panels(len(arrays), height=2.2, width_ratios=shapes[:, 1])
    white = white or max(np.max(array) for array in arrays.values())
    for axes, (title, array), (rows, columns) in zip(all_axes, arrays.items(), shapes, strict=True):
        _pixel_axes(axes, title, "column", "row", room=0.25)
        axes.imshow(np.asarray(array), vmin=0, vmax=white)
        axes.set(xticks=range(columns), yticks=range(rows))
        for (row, column), value in np.ndenumerate(np.asarray(array).round(6) + 0.0):
            colour = "white" if value < white / 2 else "black"
            axes.text(column, row, f"{value:g}", ha="center", va="center", color=colour)


def decibels(axes: Axes, levels: ArrayLike, title: str, span: float = 100, **options: Any) -> AxesImage:
    """The top `span` decibels, with a colour bar, against the array's own indices."""
    top = float(np.max(levels))
    image = axes.imshow(np.asarray(levels), vmin=top - span, vmax=top, cmap="magma", **options)
    axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label="dB")
    _pixel_axes(axes, title, "v", "u", room=0.5)
    return image


def frequency_extent(shape: tuple[int, ...], per_pixel: bool) -> tuple[float, float, float, float]:
    """Where a centred spectrum's edges lie, in cycles per picture or per pixel."""
    (top, bottom), (left, right) = (
        (np.array([0, side]) - side // 2 - 0.5) / (side if per_pixel else 1) for side in shape
    )
    return left, right, bottom, top


def spectrum(axes: Axes, levels: ArrayLike, title: str, span: float = 100) -> AxesImage:
    """A centred spectrum, against signed frequencies."""
    image = decibels(axes, levels, title, span, extent=frequency_extent(np.shape(levels), per_pixel=False))
    axes.set(xlabel="v, cycles across", ylabel="u, cycles down")
    return image


def gain_curves(blur: np.ndarray, filters: Mapping[str, np.ndarray]) -> None:
    """Gains from 0 to half a cycle per pixel: the blur's, and each filter's over the ideal one."""
    frequency = np.linspace(0, 0.5, len(blur))
    first, *others = panels(2, 2, height=4.7, sharex=True)
    first.plot(frequency, blur, color=RED)
    first.set(title="The blur, |H|", ylabel="gain", xlim=(0, 0.25), ylim=(0, 1.02))
    for axes, (title, gain) in zip(others, filters.items(), strict=True):
        axes.plot(frequency, 1 / blur.clip(1e-9), ":", color=GREY, label="1 / |H|")
        axes.plot(frequency, gain, color=BLUE, linewidth=1.2, label="the filter")
        axes.set(title=title, ylabel="gain", ylim=(0, 110))
    for axes in others[1:]:
        axes.set_xlabel("cycles per pixel")
    first.figure.legend(handles=others[0].lines, loc="outside upper right", ncols=2)


def bars(axes: Axes, counts: ArrayLike, title: str) -> StepPatch:
    axes.set(title=title, xlabel="grey level", ylabel="pixels", xlim=(-3, 258), xticks=LEVEL_TICKS)
    # Outlined and not snapped, since a bar may be narrower than a pixel.
    return axes.stairs(
        counts, LEVEL_EDGES, fill=True, facecolor=BLUE, edgecolor=BLUE, linewidth=0.3, snap=False
    )


class PsfProfile:
    """Vertical PSFs as the sum of each row: the one found, its start, and the truth slid to match."""

    ROWS = 46

    def __init__(self, axes: Axes) -> None:
        zeros = np.zeros(self.ROWS)
        axes.set(xlabel="row of the PSF", ylabel="row sum", ylim=(-0.004, 0.125))
        self._lines = [
            *axes.plot(zeros, "o-", color=BLUE, markersize=2.5, linewidth=1, label="found"),
            *axes.plot(zeros, "x", color=GREY, markersize=4, label="start"),
            *axes.plot(zeros, "--", color=RED, drawstyle="steps-mid", label="true"),
        ]

    def show(self, found: np.ndarray, start: np.ndarray, true: np.ndarray) -> None:
        shifts = [np.roll(true, shift, axis=0) for shift in range(self.ROWS - shake.BLIND_LENGTH)]
        nearest = min(shifts, key=lambda shifted: np.abs(shifted.sum(axis=1) - found.sum(axis=1)).sum())
        for line, h in zip(self._lines, (found, start, nearest), strict=True):
            line.set_ydata(h[: self.ROWS].sum(axis=1))


def blind_results(results: Mapping[str, tuple[np.ndarray, ...]], sharp: np.ndarray, true: np.ndarray) -> None:
    """Each result is a restored camera picture, the PSF that was found, and the PSF's start."""
    count = len(results)
    all_axes = panels(count, 2, (WIDTH - 0.8) / count + 2.6, "camera", height_ratios=[WIDTH / count, 1.7])
    for above, below, (title, (x, h, start)) in zip(
        all_axes[:count], all_axes[count:], results.items(), strict=True
    ):
        picture(above, x, f"{title}: {shake.psnr(x, sharp):.1f} dB")
        PsfProfile(below).show(h, start, true)
        below.set_title(f"PSF error {shake.psf_error(h, true):.2f}")
        if above is not all_axes[0]:
            above.set(ylabel="", yticklabels=[])
            below.set(ylabel="", yticklabels=[])
    all_axes[count].legend(ncols=3, loc="upper left", fontsize=8, columnspacing=0.6, handlelength=1.1)
