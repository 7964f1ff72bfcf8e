"""The course's pictures and point sets. Every call works offline and returns new arrays.

data/README.md says how each generated file is made.
"""

from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from course import COURSE

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float64]

# (x, y) = (column, row), as a mouse reports them.
CANOE_CLICK = (120, 221)
WATER_CLICK = (290, 268)

# I and O cannot be told from 1 and 0 at 10x10 pixels, so they share those classes.
CHARACTERS = "0123456789ABCDEFGHJKLMNPQRSTUVWXYZ"

CREDITS: dict[str, str] = {
    "camera": "Photograph by Lav Varshney, CC0, from scikit-image.",
    "clock": "Photograph by Stefan van der Walt, public domain, from scikit-image.",
    "rocket": "Launch photograph of DSCOVR on Falcon 9 by SpaceX, public domain, from scikit-image.",
    "astronaut": "Eileen Collins, photograph from NASA, public domain, from scikit-image.",
    "motorcycle": "Middlebury 2014 stereo benchmark (Scharstein et al.), from scikit-image.",
    "coins": "Greek coins from Pompeii, Brooklyn Museum, no known copyright restrictions, from scikit-image.",
    "text": "Handwriting, from Wikipedia, public domain, from scikit-image.",
    "coffee": "Photograph by Rachel Michetti, CC0, from scikit-image.",
    "cat": "Photograph by Stefan van der Walt, CC0, from scikit-image.",
    "brick": "Bricks25 from CC0Textures, CC0, from scikit-image.",
    "gravel": "Gravel04 from CC0Textures, CC0, from scikit-image.",
    "grass": "Photograph by linolafett, CC0, from scikit-image.",
    "books": "Generated for this course, with invented titles. MIT licence.",
    "canoe": "Generated for this course. MIT licence.",
}
_SKIMAGE_FILES = {
    "camera": "camera.png",
    "clock": "clock_motion.png",
    "rocket": "rocket.jpg",
    "astronaut": "astronaut.png",
    "motorcycle": "motorcycle_left.png",
    "coins": "coins.png",
    "text": "text.png",
    "coffee": "coffee.png",
    "cat": "chelsea.png",
    "brick": "brick.png",
    "gravel": "gravel.png",
    "grass": "grass.png",
}

# The main and overlapping sets, in coordinates along and across the clouds.
_CENTRE = np.array([8.0, 7.0])
_TILT = np.radians(28)
_AXES = np.array([[np.cos(_TILT), np.sin(_TILT)], [-np.sin(_TILT), np.cos(_TILT)]])
_SPREAD = np.array([1.9, 0.48])
_STRAY_SHARE = 0.05
_STRAY_SHIFT = 1.65
_STRAY_SPREAD = np.array([1.9, 0.15])
# From the circles' centre to the crosses'. The part along the clouds is what defeats the nearest mean.
MAIN_OFFSET = (3.1, 3.8)
OVERLAPPING_OFFSET = (0.1, 1.4)


def _picture(filename: str) -> Pixels:
    with Image.open(COURSE.data / filename) as image:
        return np.array(image, dtype=np.uint8)


def _two_classes(filename: str) -> tuple[Floats, Floats]:
    table = np.loadtxt(COURSE.data / filename, delimiter=",", skiprows=1)
    return table[table[:, 2] == 1, :2], table[table[:, 2] == 2, :2]


def books() -> Pixels:
    """A generated grey picture of a shelf of books, 480 rows by 640 columns."""
    return _picture("books.png")


def canoe() -> tuple[Pixels, NDArray[np.bool_]]:
    """A generated RGB picture of a red canoe, 300 rows by 400 columns, and the canoe's true mask."""
    return _picture("canoe.png"), _picture("canoe_mask.png") > 0


def characters() -> tuple[Floats, NDArray[np.int64]]:
    """Generated 10x10 characters, shuffled: rows of 100 pixels (ink is 1) and indices into CHARACTERS."""
    with np.load(COURSE.data / "characters.npz") as stored:
        return stored["pixels"] / 255, stored["labels"].astype(np.int64)


def main_set() -> tuple[Floats, Floats]:
    """Crosses and circles that a line separates. The last four circles are strays."""
    return _two_classes("main_set.csv")


def overlapping_set() -> tuple[Floats, Floats]:
    """The crosses and circles of the main set, pulled together until they overlap."""
    return _two_classes("overlapping_set.csv")


def exercise_set() -> tuple[Floats, Floats]:
    """Two classes of 100 points with the means and covariances of Huttunen's Fisher exercise."""
    return _two_classes("exercise_set.csv")


def draw_clouds(n: int, seed: int, offset: tuple[float, float]) -> tuple[Floats, Floats]:
    """Draw n crosses and n circles, `offset` apart along and across the two clouds.

    Both are Gaussian, except that the last 5% of the circles stray towards the crosses.
    """
    noise = np.random.default_rng(seed).standard_normal((2, n, 2))
    crosses, circles = noise * _SPREAD
    first_stray = n - round(_STRAY_SHARE * n)
    circles[first_stray:] = noise[1, first_stray:] * _STRAY_SPREAD + (0, _STRAY_SHIFT)
    half = np.array(offset) / 2
    return _CENTRE + (crosses + half) @ _AXES, _CENTRE + (circles - half) @ _AXES


def fresh_overlapping(n: int, seed: int) -> tuple[Floats, Floats]:
    """n new crosses and n new circles from the distribution behind `overlapping_set`."""
    return draw_clouds(n, seed, OVERLAPPING_OFFSET)


def photograph_file(name: str) -> Path:
    """Where scikit-image keeps one of its photographs."""
    return Path(str(files("skimage") / "data" / _SKIMAGE_FILES[name]))


def photograph(name: str) -> Pixels:
    """One of the pictures in CREDITS. The astronaut, motorcycle, coffee, cat and canoe are RGB."""
    if name not in CREDITS:
        raise ValueError(f"There is no photograph called {name!r}. Choose from: {', '.join(CREDITS)}.")
    if name == "books":
        return books()
    if name == "canoe":
        return canoe()[0]

    # scikit-image's own reader would take a third of a second to import.
    with Image.open(photograph_file(name)) as image:
        pixels = np.array(image)
    if name == "rocket":
        from skimage.color import rgb2gray

        return np.round(255 * rgb2gray(pixels)).astype(np.uint8)
    return pixels
