"""The canoe: two clicks train a colour detector."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from course import datasets
from course.explore import Explorer, Photo, PhotoPicker, Pointer, choice, new_figure, slider
from course.learning_systems import colour_space, downloads
from course.style import GREY
from course.yours import yours

RENDERED = "canoe (rendered)"
HALF_WINDOW, BINS = 3, 60
CLICKS = ("the object ×", "the background ○")
PLACES = {
    "photo": (0.005, 0.48, 0.32, 0.46),
    "grey": (0.34, 0.48, 0.32, 0.46),
    "mask": (0.675, 0.48, 0.32, 0.46),
    "one": (0.02, 0.1, 0.135, 0.29),
    "two": (0.175, 0.1, 0.135, 0.29),
    "cube": (0.34, 0.0, 0.3, 0.41),
    "counts": (0.72, 0.11, 0.275, 0.3),
}
SLIDERS = {"x1": "object x", "y1": "object y", "x2": "background x", "y2": "background y"}


def _halved(name: str) -> np.ndarray:
    return datasets.photograph(name)[::2, ::2]


# Each picture's loader, its credit, and good clicks: x and y on the object, x and y on the background.
PICTURES: dict[str, tuple[Callable[[], np.ndarray], str, tuple[int, ...]]] = {
    RENDERED: (
        partial(datasets.photograph, "canoe"),
        datasets.CREDITS["canoe"],
        (*datasets.CANOE_CLICK, *datasets.WATER_CLICK),
    ),
    "motorcycle": (partial(_halved, "motorcycle"), datasets.CREDITS["motorcycle"], (186, 110, 21, 222)),
    "astronaut": (partial(_halved, "astronaut"), datasets.CREDITS["astronaut"], (50, 150, 160, 50)),
    "real canoe (download)": (downloads.CANOE.load, downloads.CANOE.credit, (49, 265, 184, 158)),
    "real red boat (download)": (downloads.RED_BOAT.load, downloads.RED_BOAT.credit, (141, 140, 270, 200)),
}


class CanoePanels:
    """The explorer's pictures. Each method redraws only what depends on its arguments."""

    def __init__(self, figure: Figure) -> None:
        # Placed by hand, so that nothing moves when a picture of another shape is chosen.
        figure.set_layout_engine("none")
        self.axes = {name: figure.add_axes(place) for name, place in PLACES.items()}
        titles = {"photo": "click here", "grey": "projection w·RGB", "mask": "mask", "one": "object ×"}
        self.images = {}
        for name, title in (titles | {"two": "background ○"}).items():
            self.images[name] = self.axes[name].imshow(
                np.zeros((7, 7)), interpolation="nearest", vmin=0, vmax=1
            )
            self.axes[name].set(title=title, xticks=[], yticks=[])
        self.images["grey"].set_clim(-0.25, 1.25)
        self.pins = colour_space.pins(self.axes["photo"])
        self.cube = colour_space.Cube(self.axes["cube"])
        counts = self.axes["counts"]
        self.counts = counts.stairs(np.ones(BINS), np.linspace(-1, 2, BINS + 1), fill=True, color=GREY)
        self.cut = counts.axvline(0.5, color="black")
        counts.set(xlim=(-1, 2), ylim=(0, 5.3), xlabel="projection, rescaled", ylabel="pixels")
        counts.set_xticks([0, 0.5, 1], ["0 ○", "0.5", "1 ×"])
        counts.set_yticks([0, 2, 4], ["1", "100", "10⁴"])

    def show_photo(self, pixels: np.ndarray) -> None:
        rows, columns, _ = pixels.shape
        self.images["photo"].set_data(pixels)
        for name in ("photo", "grey", "mask"):
            self.images[name].set_extent((-0.5, columns - 0.5, rows - 0.5, -0.5))

    def show_training(
        self, clicks: tuple[int, ...], X1: Any, X2: Any, w: np.ndarray, relative: np.ndarray
    ) -> None:
        for pin, (x, y) in zip(self.pins, (clicks[:2], clicks[2:]), strict=True):
            pin.set_data([x], [y])
        self.images["one"].set_data(colour_space.as_window(X1))
        self.images["two"].set_data(colour_space.as_window(X2))
        self.cube.show(X1, X2, w)
        self.images["grey"].set_data(relative)
        # The first and last bins take all that lies beyond. `np.histogram` is several times slower.
        bins = (relative.ravel() + 1) * (BINS / 3)
        counts = np.bincount(bins.clip(0, BINS - 1, out=bins).astype(np.intp), minlength=BINS)
        self.counts.set_data(np.log10(counts + 1))

    def show_mask(self, mask: np.ndarray, threshold: float) -> None:
        self.images["mask"].set_data(mask)
        self.cut.set_xdata([threshold, threshold])


def canoe(colour_detector: Callable[..., Any]) -> Explorer:
    truth = datasets.canoe()[1]
    figure = new_figure(4.5)
    panels = CanoePanels(figure)
    picker = PhotoPicker({name: entry[:2] for name, entry in PICTURES.items()}, longest_side=400, colour=True)
    places = {name: slider(label, HALF_WINDOW, 400, HALF_WINDOW) for name, label in SLIDERS.items()}
    next_click = choice("the next click is on", CLICKS)
    threshold = slider("threshold", -0.5, 1.5, 0.5, step=0.02)
    dragged = CLICKS[0]

    @lru_cache(maxsize=1)
    def open_photo(photo: Photo) -> None:
        rows, columns, _ = photo.pixels.shape
        own_clicks = (columns // 2, rows // 2, columns // 8, rows * 7 // 8)
        clicks = PICTURES[photo.name][2] if photo.name in PICTURES else own_clicks
        for place, size, value in zip(places.values(), (columns, rows) * 2, clicks, strict=True):
            place.max = size - 1 - HALF_WINDOW  # the sliders keep every window inside the picture
            place.value = value
        threshold.value, next_click.value = 0.5, CLICKS[0]
        panels.show_photo(photo.pixels)

    @yours.remembering(1)
    def learn(photo: Photo, clicks: tuple[int, ...]) -> tuple[np.ndarray, float, float]:
        """The unit w, and where the background's mean and the object's land on it."""
        X1, X2, w = colour_detector(photo.pixels, clicks[:2], clicks[2:])
        low, high = float(np.mean(X2 @ w)), float(np.mean(X1 @ w))
        relative = np.subtract(yours.project_image(photo.pixels, w), low, dtype=np.float32)
        relative /= high - low or 1
        panels.show_training(clicks, X1, X2, w, relative)
        return w, low, high

    def update(photo: Photo, **_: object) -> str:
        open_photo(photo)
        clicks = tuple(place.value for place in places.values())
        w, low, high = learn(photo, clicks)
        if not w.any():
            panels.show_mask(np.zeros(photo.pixels.shape[:2]), threshold.value)
            return "The two windows have the same mean colour, so no direction separates them. Move one."
        c = low + threshold.value * (high - low)
        mask = np.asarray(yours.segment(photo.pixels, w, c))
        panels.show_mask(mask, threshold.value)
        pixels = np.count_nonzero(mask)
        readout = f"w = ({w[0]:.3f}, {w[1]:.3f}, {w[2]:.3f}) and c = {c:.1f}. The mask has {pixels} pixels."
        if photo.name == RENDERED:
            readout += f" Its IoU with the true canoe is {colour_space.overlap(mask, truth):.2f}."
        return readout

    def on_pointer(pointer: Pointer) -> None:
        nonlocal dragged
        if pointer.axes is panels.axes["counts"]:
            threshold.value = pointer.x
        elif pointer.axes in (panels.axes[name] for name in ("photo", "grey", "mask")):
            if pointer.first:
                dragged, next_click.value = next_click.value, CLICKS[1 - next_click.index]
            x, y = ("x1", "y1") if dragged == CLICKS[0] else ("x2", "y2")
            places[x].value, places[y].value = round(pointer.x), round(pointer.y)

    controls = {"photo": picker, **places, "next_click": next_click, "threshold": threshold}
    alt = (
        "A colour picture with two clicks, its grey projection and its mask. Below: the two windows, "
        "their pixels in RGB space, and the histogram of the projection with the threshold."
    )
    return Explorer(figure, update, controls, alt, on_pointer=on_pointer)
