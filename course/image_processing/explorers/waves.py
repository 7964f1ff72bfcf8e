"""Explorers of convolution and of the spectrum."""

from collections.abc import Callable

import numpy as np
from matplotlib.patches import Circle

from course import datasets
from course.explore import Explorer, Photo, Pointer, choice, new_figure, percent, significant, slider, toggle
from course.image_processing import figures
from course.image_processing.explorers.panels import Panel, as_floats, picker
from course.style import SKY
from course.yours import yours

# Small, so that a convolution written as four loops still follows the slider.
PATCH = 96
WIDEST_PSF = 11
GRATING = 64
LAMPS = ([62, 82, 80], [14, 12, 38])


def _psf(kind: str, size: int) -> np.ndarray:
    row, column = np.indices((size, size)) - size // 2
    shapes = {
        "letter L": (column == column.min()) | ((row == row.max()) & (column <= 0)),
        "disc (out of focus)": np.hypot(row, column) <= size / 2,
        "line (camera shake)": row == 0,
        "two points (double image)": (row == column) & (abs(row) == size // 2),
    }
    if kind == "sharpen":
        return 2.0 * ((row == 0) & (column == 0)) - 1 / size**2
    return shapes[kind] / shapes[kind].sum()


def point_spread() -> Explorer:
    crop = datasets.photograph("camera")[70:, 90:][: 2 * PATCH, : 2 * PATCH]
    photo = crop.reshape(PATCH, 2, PATCH, 2).mean(axis=(1, 3)) / 255
    photo[LAMPS] = 12  # far brighter than white, so that they still show when spread out
    impulse = np.pad([[1.0]], 7)
    figure = new_figure(3.1)
    left, middle, right = figure.subplots(1, 3)
    figures.add_credit(figure, "camera")
    response = figures.picture(left, impulse, "Output for one point (+)")
    response.set(extent=(-7.5, 7.5, 7.5, -7.5), interpolation="nearest")
    left.plot(0, 0, "+", color=SKY, markersize=9, markeredgewidth=2)
    left.set(xlim=(-7.5, 7.5), ylim=(7.5, -7.5))
    Panel(middle, "A photograph with three lamps").show(photo)
    output = Panel(right, "Output for the photograph")

    def update(kind: str, size: int) -> str:
        h, rim = _psf(kind, size), size // 2

        def filtered(x: np.ndarray) -> np.ndarray:
            return np.asarray(yours.convolve2d(x, h))[rim : rim + len(x), rim : rim + len(x)]

        response.set(data=filtered(impulse), clim=(1.5 * min(h.min(), 0), abs(h[h != 0]).min() * 1.2))
        output.show(filtered(photo))
        negative = " Negative taps are darker than the background." if h.min() < 0 else ""
        return f"The PSF is {size} × {size}. Its {np.count_nonzero(h)} non-zero taps sum to 1.{negative}"

    kinds = ["letter L", "disc (out of focus)", "line (camera shake)", "two points (double image)", "sharpen"]
    controls = {"kind": choice("PSF", kinds), "size": slider("size in pixels", 3, WIDEST_PSF, 9, step=2)}
    alt = "One point of light spread into the PSF's shape, and a photograph before and after the same system."
    return Explorer(figure, update, controls, alt)


def grating() -> Explorer:
    m, n = np.indices((GRATING, GRATING))
    figure = new_figure(3.5)
    left, right = figure.subplots(1, 2)
    wave = figures.picture(left, m, "The grating", black=-1)
    top = 20 * np.log10(GRATING**2 / 2)
    dots = figures.spectrum(right, np.full(m.shape, top), "Its spectrum", span=45)
    right.plot(0, 0, "+", color=SKY)
    for image in (wave, dots):
        image.set_interpolation("nearest")

    def update(cycles: float, angle: int, whole: bool) -> str:
        u, v = cycles * np.sin(np.radians(angle)), cycles * np.cos(np.radians(angle))
        u, v = np.round([u, v], 0 if whole else 9) + 0.0
        x = np.cos(2 * np.pi * (u * m + v * n) / GRATING)
        wave.set_data(x)
        dots.set_data(yours.spectrum_db(x))
        if u == v == 0:
            return "No cycles: a flat picture, and one dot at the centre."
        dots_are = "two dots" if u % 1 == v % 1 == 0 else "two smeared dots"
        return (
            f"{significant(u)} cycles down and {significant(v)} across: "
            f"stripes {GRATING / np.hypot(u, v):.1f} pixels apart, "
            f"and {dots_are} at ±({significant(u)}, {significant(v)})."
        )

    def on_pointer(pointer: Pointer) -> None:
        if pointer.axes is right:
            controls["cycles"].value = round(2 * np.hypot(pointer.x, pointer.y)) / 2
            controls["angle"].value = round(np.degrees(np.arctan2(pointer.y, pointer.x))) % 180

    controls = {
        "cycles": slider("cycles per picture", 0, 31, 6, step=0.5),
        "angle": slider("angle in degrees", 0, 180, 0),
        "whole": toggle("whole cycles only", True),
    }
    alt = "A striped picture, and its spectrum: two dots on opposite sides of the centre."
    return Explorer(figure, update, controls, alt, on_pointer=on_pointer)


def photo_spectrum(keep_frequencies: Callable[[np.ndarray, float, bool], np.ndarray]) -> Explorer:
    """`keep_frequencies(x, radius, low)` is the notebook's filter."""
    figure = new_figure(3.0)
    left, middle, right = figure.subplots(1, 3)
    before, after = Panel(left, "The photograph"), Panel(right, "Rebuilt from the rest")
    levels = middle.imshow(np.zeros((2, 2)), cmap="magma", interpolation="nearest")
    middle.set(title="Its spectrum", xlabel="cycles per pixel across", ylabel="cycles per pixel down")
    ring = Circle((0, 0), 0.1, fill=False, color=SKY, linewidth=1.5)
    middle.add_patch(ring)

    @yours.remembering(1)
    def draw_spectrum(photo: Photo) -> None:
        decibels = np.asarray(yours.spectrum_db(as_floats(photo)))
        levels.set(data=decibels, clim=(decibels.max() - 95, decibels.max() - 15))
        levels.set_extent(figures.frequency_extent(decibels.shape, per_pixel=True))

    def update(photo: Photo, keep: str, radius: float) -> str:
        x, is_low = as_floats(photo), keep.startswith("low")
        draw_spectrum(photo)
        ring.set_radius(radius)
        kept = keep_frequencies(x, radius, is_low)
        before.show(x)
        after.show(kept if is_low else kept + 0.5)
        right.title.set_text("From inside the ring" if is_low else "From outside it (grey is 0)")
        inside = np.mean(np.hypot(np.fft.fftfreq(len(x))[:, None], np.fft.fftfreq(x.shape[1])) <= radius)
        variance = f", with {percent(kept.var() / x.var(), 1)} of the picture's variance" if np.ptp(x) else ""
        return f"Kept: {percent(inside if is_low else 1 - inside, 1)} of the frequencies{variance}."

    def on_pointer(pointer: Pointer) -> None:
        if pointer.axes is middle:
            controls["radius"].value = round(np.hypot(pointer.x, pointer.y), 2)

    controls = {
        "photo": picker(["camera", "books", "clock", "astronaut"], 224),
        "keep": choice("keep", ["low frequencies", "high frequencies"]),
        "radius": slider("radius of the ring", 0.01, 0.71, 0.1, step=0.01),
    }
    alt = "A photograph, its spectrum with a ring, and the picture rebuilt from one side of the ring."
    return Explorer(figure, update, controls, alt, on_pointer=on_pointer)
