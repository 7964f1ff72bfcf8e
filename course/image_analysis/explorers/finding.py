"""Explorers of edges, thresholds and shapes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course.explore import Explorer, Photo, choice, percent, slider, toggle
from course.image_analysis import figures, scenes
from course.image_analysis.explorers.frames import chart, frames, picker
from course.image_processing.explorers.panels import as_floats
from course.style import RED
from course.yours import yours

Arrays = Callable[..., np.ndarray]
OPERATIONS = {
    "erode": ["erode"],
    "dilate": ["dilate"],
    "open": ["erode", "dilate"],
    "close": ["dilate", "erode"],
    "close, then open": ["dilate", "erode", "erode", "dilate"],
}
# Background, added, removed, kept.
CHANGE_COLOURS = np.array([[0, 0, 0], [86, 180, 233], [213, 94, 0], [255, 255, 255]], dtype=np.uint8)


def _applied(operation: str, mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    for name in OPERATIONS[operation]:
        mask = np.asarray(getattr(yours, name)(mask, footprint), dtype=bool)
    return mask


def edges(gradient: Callable[[np.ndarray, float], Any], thin: Arrays) -> Explorer:
    """`gradient(image, sigma)` and `thin(d_rows, d_cols)` are the notebook's."""
    figure, (before, ridges, after) = frames("Photograph", "Thinned strength", "After hysteresis")

    @yours.remembering(1)
    def draw_ridges(photo: Photo, sigma: float) -> np.ndarray:
        thinned = thin(*gradient(as_floats(photo), sigma))
        before.show(as_floats(photo))
        ridges.show(thinned / 0.3)
        return thinned

    def update(photo: Photo, sigma: float, low: float, high: float) -> str:
        thinned, used = draw_ridges(photo, sigma), min(low, high)
        found = np.asarray(yours.hysteresis(thinned, used, high))
        after.show(found)
        remark = " Low cannot exceed high, so it is taken to equal it." if low > high else ""
        return (
            f"{np.sum(thinned > high)} pixels are above high, and {np.sum(thinned > used)} above low. "
            f"Hysteresis keeps {found.sum()}.{remark}"
        )

    controls = {
        "photo": picker(["coins", "camera", "cat", "brick"]),
        "sigma": slider("σ", 0.5, 6, 2, step=0.5),
        "low": slider("low", 0.02, 0.5, 0.1, step=0.02),
        "high": slider("high", 0.02, 0.5, 0.24, step=0.02),
    }
    alt = "A photograph, the thinned strength of its gradient, and the edges that hysteresis keeps."
    return Explorer(figure, update, controls, alt)


def thresholding(above_surroundings: Arrays) -> Explorer:
    """`above_surroundings(image, window)` is the notebook's difference from the local mean."""
    figure, (before, after) = frames("Photograph", "Mask")
    axes = chart(figure)
    histogram = figures.bars(axes, np.zeros(256), "Histogram, and Otsu's t")
    axes.set(ylim=(0, 1.05), yticks=[], ylabel="")
    line = axes.axvline(0, color=RED)

    @yours.remembering(1)
    def draw_shaded(photo: Photo, shadow: float) -> tuple[np.ndarray, int]:
        light = np.linspace(1, 1 - shadow, photo.pixels.shape[1])
        image = np.round(photo.pixels * light).astype(np.uint8)
        counts = np.bincount(image.ravel(), minlength=256)
        t = int(yours.otsu_threshold(image)) if np.ptp(image) else int(image.max())
        before.show(image / 255)
        histogram.set_data(counts / counts.max())
        line.set_xdata([t, t])
        return image, t

    def update(photo: Photo, shadow: float, method: str, window: int, offset: int) -> str:
        image, t = draw_shaded(photo, shadow)
        mask = image > t if method == "Otsu" else above_surroundings(image, window) > offset
        after.show(mask)
        return f"Otsu's threshold is {t}. In the mask, {percent(mask.mean(), 0)} of the pixels are white."

    controls = {
        "photo": picker(["text", "coins", "books"]),
        "shadow": slider("shadow", 0, 0.8, 0, step=0.1),
        "method": choice("threshold", ["Otsu", "local"]),
        "window": slider("local window", 3, 101, 21, step=2),
        "offset": slider("local offset", -30, 30, -8),
    }
    alt = "A photograph under an adjustable shadow, its mask, and its histogram with Otsu's threshold."
    return Explorer(figure, update, controls, alt)


def morphology(disc: Arrays) -> Explorer:
    """`disc(radius)` is the notebook's round footprint."""
    figure, (before, after, changes) = frames("Before", "After", "Added (blue), removed (red)")
    mask = scenes.flawed_shapes()
    before.show(mask)

    def update(operation: str, radius: int) -> str:
        result = _applied(operation, mask, disc(radius))
        after.show(result)
        changes.show(CHANGE_COLOURS[2 * mask + result])
        return f"{np.sum(result & ~mask)} pixels are added, and {np.sum(mask & ~result)} removed."

    controls = {"operation": choice("operation", OPERATIONS), "radius": slider("disc's radius", 1, 6, 2)}
    alt = "A mask with specks, holes, a crack and a bridge; the mask after the operation; and what changed."
    return Explorer(figure, update, controls, alt)


def counting(disc: Arrays) -> Explorer:
    """`disc(radius)` is the notebook's round footprint."""
    from scipy.ndimage import uniform_filter

    figure, (before, raw, after) = frames("Photograph", "Local threshold", "Closed, opened, labelled")

    @yours.remembering(1)
    def draw_mask(photo: Photo, dark: bool, window: int, offset: int) -> np.ndarray:
        heights = photo.pixels - uniform_filter(photo.pixels.astype(float), window)
        mask = (-heights if dark else heights) > offset
        before.show(as_floats(photo))
        raw.show(mask)
        return mask

    def update(photo: Photo, dark: bool, window: int, offset: int, closing: int, opening: int) -> str:
        closed = _applied("close", draw_mask(photo, dark, window, offset), disc(closing))
        labels = np.asarray(yours.label_objects(_applied("open", closed, disc(opening))))
        after.show(figures.in_colours(labels))
        areas = np.bincount(labels.ravel())[1:]
        if not areas.size:
            return "Objects: 0."
        return f"Objects: {areas.size}. Their areas run from {areas.min()} to {areas.max()} pixels."

    controls = {
        "photo": picker(["coins", "gravel", "text"]),
        "dark": toggle("the objects are dark"),
        "window": slider("local window", 11, 151, 55, step=4),
        "offset": slider("local offset", 0, 50, 12),
        "closing": slider("closing radius", 0, 8, 0),
        "opening": slider("opening radius", 0, 14, 0),
    }
    alt = "A photograph, its thresholded mask, and the cleaned mask with each object in a colour."
    return Explorer(figure, update, controls, alt)
