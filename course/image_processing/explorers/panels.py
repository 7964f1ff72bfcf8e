"""Picture panels whose content and shape change, and the photographs on offer."""

from functools import lru_cache, partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike
from PIL import Image

from course import datasets
from course.explore import Photo, PhotoPicker
from course.image_processing import figures


class Panel:
    def __init__(self, axes: Axes, title: str, white: float = 1) -> None:
        self._axes = axes
        self.image = figures.picture(axes, np.zeros((3, 4)), title, white=white)
        self.image.set_interpolation("nearest")
        self._shown: ArrayLike | None = None
        self._is_pinned = False

    def show(self, pixels: ArrayLike) -> None:
        """Given the same array again, it leaves the artist alone, which saves drawing it."""
        if pixels is self._shown:
            return
        if self._shown is not None and not self._is_pinned:
            # The layout made room for the first picture, so a taller one must fit in the same box.
            self._axes.set_position(self._axes.get_position())
            self._is_pinned = True
        self._shown = pixels
        rows, columns = np.shape(pixels)
        self.image.set_data(pixels)
        set_extent(self.image, (-0.5, columns - 0.5, rows - 0.5, -0.5))


def set_extent(image: AxesImage, extent: tuple[float, float, float, float]) -> None:
    """Skips an extent that has not changed, since setting one takes as long as drawing the picture."""
    if tuple(image.get_extent()) != extent:
        image.set_extent(extent)


@lru_cache(maxsize=4)
def as_floats(photo: Photo) -> np.ndarray:
    return photo.pixels / 255


def picker(names: list[str], longest_side: int) -> PhotoPicker:
    photos = {name: (partial(_scaled, name, longest_side), datasets.CREDITS[name]) for name in names}
    return PhotoPicker(photos, longest_side)


def _scaled(name: str, longest_side: int) -> np.ndarray:
    image = Image.fromarray(datasets.photograph(name)).convert("L")
    image.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    return np.array(image)
