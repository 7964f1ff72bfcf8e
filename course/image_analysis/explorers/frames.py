"""Three pictures side by side, pixel for pixel, and the photographs on offer."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

from course import datasets
from course.explore import PhotoPicker, new_figure
from course.image_analysis import scenes
from course.image_processing.explorers.panels import set_extent

# In pixels. A picture of this size is not resampled, which would add aliasing of its own.
SIDE, GAP, TITLE_ROOM = 256, 18, 26
GENERATED: dict[str, Callable[[], np.ndarray]] = {"colour chart": scenes.colour_chart, "rings": scenes.rings}


class Frame:
    """Shows a grey picture from 0 to 1, a mask, or uint8 RGB."""

    def __init__(self, axes: Axes, title: str) -> None:
        self.axes = axes
        self.image = axes.imshow(np.zeros((2, 2)), vmin=0, vmax=1, interpolation="nearest")
        axes.set(title=title, xlim=(0, SIDE), ylim=(SIDE, 0))
        axes.set_axis_off()
        self._shown: ArrayLike | None = None

    def show(self, pixels: ArrayLike) -> None:
        """Given the same array again, it leaves the artist alone, which saves drawing it."""
        if pixels is self._shown:
            return
        self._shown = pixels
        self.image.set_data(pixels)
        rows, columns = np.shape(pixels)[:2]
        zoom = SIDE // max(rows, columns)
        left = (SIDE - zoom * columns) // 2
        set_extent(self.image, (left, left + zoom * columns, zoom * rows, 0))


def _axes_at(figure: Figure, left: int, bottom: int, width: int, height: int) -> Axes:
    across, up = figure.bbox.size
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def frames(*titles: str) -> tuple[Figure, list[Frame]]:
    figure = new_figure((SIDE + TITLE_ROOM + 8) / 100)
    figure.set_layout_engine("none")
    lefts = [GAP + place * (SIDE + GAP) for place in range(len(titles))]
    return figure, [
        Frame(_axes_at(figure, left, 8, SIDE, SIDE), title) for left, title in zip(lefts, titles, strict=True)
    ]


def chart(figure: Figure) -> Axes:
    """Axes with room for labels, in the place of a third frame."""
    return _axes_at(figure, GAP + 2 * (SIDE + GAP) + 50, 48, SIDE - 50, SIDE - 40)


def picker(names: list[str], colour: bool = False) -> PhotoPicker:
    photos = {
        name: (GENERATED[name], "Generated for this course.")
        if name in GENERATED
        else (partial(_scaled, name, colour), datasets.CREDITS[name])
        for name in names
    }
    return PhotoPicker(photos, SIDE, colour)


def _scaled(name: str, colour: bool) -> np.ndarray:
    """A long picture loses its right end, since it would shrink to a strip."""
    pixels = datasets.photograph(name)
    image = Image.fromarray(pixels[:, : 3 * len(pixels) // 2]).convert("RGB" if colour else "L")
    image.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS)
    return np.array(image)


def whole_blocks(pixels: np.ndarray, side: int) -> np.ndarray:
    """Cuts off the last rows and columns if they do not fill a block."""
    return pixels[: len(pixels) // side * side, : pixels.shape[1] // side * side]
