"""Explorers of point operations."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from course.explore import Explorer, Photo, Pointer, choice, new_figure, slider
from course.image_processing import figures
from course.image_processing.explorers.panels import Panel, picker
from course.style import BLUE, GREY, RED
from course.yours import yours

HANDLES = {"black": 0, "shadows": 64, "midtones": 128, "highlights": 192, "white": 255}
LEVELS = np.arange(256)


@lru_cache(maxsize=1)
def _level_shares(photo: Photo) -> np.ndarray:
    return np.bincount(photo.pixels.ravel(), minlength=len(LEVELS)) / photo.pixels.size


def tone_curve() -> Explorer:
    from scipy.interpolate import PchipInterpolator

    figure = new_figure(3.1)
    left, middle, right = figure.subplots(1, 3)
    before, after = Panel(left, "Before", 255), Panel(right, "After", 255)
    at = np.array(list(HANDLES.values()))
    middle.plot([0, 255], [0, 255], ":", color=GREY)
    (curve,) = middle.plot(LEVELS, LEVELS, color=BLUE)
    (handles,) = middle.plot(at, at, "o", color=RED, markersize=8)
    middle.set(title="The tone curve", xlabel="old level", ylabel="new level", aspect="equal")
    middle.set(xlim=(-10, 265), ylim=(-10, 265), xticks=at, yticks=at)
    power_law = LEVELS.astype(float)
    held = 0

    def update(photo: Photo, gamma: float, **lifts: int) -> str:
        power_law[:] = 255 * np.ravel(yours.gamma_correct(LEVELS[None] / 255, gamma))
        bend = PchipInterpolator(power_law[at], (power_law[at] + list(lifts.values())).clip(0, 255))
        table = bend(power_law).round().clip(0, 255)
        curve.set_ydata(table)
        handles.set_ydata(table[at])
        new_levels, shares = table.astype(np.uint8), _level_shares(photo)
        before.show(photo.pixels)
        after.show(new_levels.take(photo.pixels))
        used = np.count_nonzero(shares), np.count_nonzero(np.bincount(new_levels, shares))
        return (
            f"Level 64 becomes {table[64]:.0f}. The mean goes from {shares @ LEVELS:.0f} to "
            f"{shares @ new_levels:.0f}, and the number of levels in use from {used[0]} to {used[1]}."
        )

    def on_pointer(pointer: Pointer) -> None:
        nonlocal held
        if pointer.axes is middle:
            if pointer.first:
                held = int(np.abs(at - pointer.x).argmin())
            controls[list(HANDLES)[held]].value = round(np.clip(pointer.y, 0, 255) - power_law[at[held]])

    def straighten() -> None:
        controls["gamma"].value = 1
        for name in HANDLES:
            controls[name].value = 0

    controls = {
        "photo": picker(["camera", "rocket", "astronaut"], 256),
        "gamma": slider("gamma", 0.2, 4, 2, step=0.1),
    }
    controls |= {name: slider(f"lift {name}", -255, 255, 0) for name in HANDLES}
    alt = "A photograph, a curve from old to new grey level with five handles, and the changed photograph."
    buttons = {"Straighten the curve": straighten}
    return Explorer(figure, update, controls, alt, on_pointer=on_pointer, buttons=buttons)


def equalization(randomised: Callable[[np.ndarray, int], np.ndarray]) -> Explorer:
    """`randomised(image, spread)` is the notebook's way to hide bands."""
    figure = new_figure(4.9)
    axes = figure.subplot_mosaic("AAABBB;CCDDEE", height_ratios=[1.9, 1])
    before, after = Panel(axes["A"], "Before", 255), Panel(axes["B"], "Equalized", 255)
    histograms = []
    for name, title in (("C", "Histogram before"), ("E", "Histogram after")):
        histograms.append(figures.bars(axes[name], np.zeros(256), title))
        axes[name].set(ylim=(0, 1.05), yticks=[0, 1], ylabel="count / highest")
    (curve,) = axes["D"].plot(LEVELS, LEVELS, color=RED, drawstyle="steps-post")
    axes["D"].set(title="The curve", xlabel="old level", ylabel="new level", xticks=figures.LEVEL_TICKS)

    @yours.remembering(1)
    def draw_input(photo: Photo, levels: int) -> np.ndarray:
        step = 256 // levels
        image = photo.pixels // step * step
        equalized, counts = np.asarray(yours.heq(image), dtype=np.uint8), np.asarray(yours.histogram(image))
        before.show(image)
        histograms[0].set_data(counts / counts.max())
        table = np.zeros(256, dtype=int)
        table[image] = equalized
        curve.set_ydata(np.maximum.accumulate(table))
        return equalized

    def update(photo: Photo, levels: int, spread: int) -> str:
        result = randomised(draw_input(photo, levels), spread)
        counts = np.asarray(yours.histogram(result))
        after.show(result)
        histograms[1].set_data(counts / counts.max())
        used = [np.count_nonzero(patch.get_data()[0]) for patch in histograms]
        highest_step = np.diff(curve.get_ydata(), prepend=0).max()
        return (
            f"Levels in use: {used[0]} before, {used[1]} after. The curve's highest step is {highest_step}."
        )

    controls = {
        "photo": picker(["rocket", "camera", "astronaut", "clock"], 320),
        "levels": choice("levels of the input", [256, 128, 64, 32, 16, 8, 4]),
        "spread": slider("random spread ±", 0, 30, 0),
    }
    alt = "A photograph before and after equalization, both histograms, and the curve from old to new level."
    return Explorer(figure, update, controls, alt)
