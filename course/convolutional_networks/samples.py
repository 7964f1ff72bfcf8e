"""The chapter's pictures, as arrays of shape (pictures, channels, rows, columns) with levels from 0 to 1."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from course import COURSE, datasets

SURFACES = ("brick", "grass", "gravel")
CREDITS = {
    "surfaces": " ".join(datasets.CREDITS[name] for name in SURFACES),
    "digits": "Digits from MNIST, by LeCun, Cortes and Burges, CC BY-SA 3.0.",
}
TRAINING_DIGITS, SIDE, LONGEST_SHAKE = 3000, 28, 3


@cache
def _digits() -> tuple[np.ndarray, np.ndarray]:
    with np.load(COURSE.data / "digits.npz") as stored:
        levels = stored["levels"][:, None]
        return levels / np.float32(levels.max()), stored["labels"].astype(np.int64)


def training_digits() -> tuple[np.ndarray, np.ndarray]:
    """3,000 handwritten digits and their labels. Ink is 1. Every ten in a row hold each digit once."""
    x, y = _digits()
    return x[:TRAINING_DIGITS].copy(), y[:TRAINING_DIGITS].copy()


def held_out_digits() -> tuple[np.ndarray, np.ndarray]:
    """1,000 others, for testing."""
    x, y = _digits()
    return x[TRAINING_DIGITS:].copy(), y[TRAINING_DIGITS:].copy()


def typical_digits() -> np.ndarray:
    """0 to 9: of each digit, the test picture that is nearest to their mean."""
    x, y = held_out_digits()
    by_digit = (x[y == digit] for digit in range(10))
    return np.array([own[np.sum(flat(own - own.mean(axis=0)) ** 2, axis=1).argmin()] for own in by_digit])


def flat(pictures: np.ndarray) -> np.ndarray:
    """A row of pixels for each picture."""
    return pictures.reshape(len(pictures), -1)


def shifted(pictures: np.ndarray, down: int, right: int) -> np.ndarray:
    """What leaves the frame is lost, and what enters is 0."""
    margin, (rows, columns) = max(abs(down), abs(right)), pictures.shape[2:]
    padded = np.pad(pictures, [(0, 0), (0, 0), (margin, margin), (margin, margin)])
    return padded[:, :, margin - down :, margin - right :][:, :, :rows, :columns]


def shaken(pictures: np.ndarray, seed: int) -> np.ndarray:
    """Each picture shifted at random, by up to 3 pixels along each axis."""
    span = 2 * LONGEST_SHAKE + 1
    moves, result = np.random.default_rng(seed).integers(span**2, size=len(pictures)), pictures.copy()
    for move in range(span**2):
        down, right = divmod(move, span)
        result[moves == move] = shifted(pictures[moves == move], down - LONGEST_SHAKE, right - LONGEST_SHAKE)
    return result


def turned(pictures: np.ndarray, degrees: float) -> np.ndarray:
    """Grey pictures, turned anticlockwise about their centres."""
    turn = (Image.fromarray(picture[0]).rotate(degrees, Image.Resampling.BILINEAR) for picture in pictures)
    return np.array([np.asarray(picture) for picture in turn])[:, None]


@cache
def _surface(name: str) -> np.ndarray:
    return datasets.photograph(name)


def patches(step: int, top: int = 0, rows: int = 10, columns: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """28 × 28 patches on a grid, `step` pixels apart, from each of SURFACES, and their labels."""
    windows = (sliding_window_view(_surface(name)[top:], (SIDE, SIDE)) for name in SURFACES)
    cut = np.reshape([every[::step, ::step][:rows, :columns] for every in windows], (-1, 1, SIDE, SIDE))
    return cut / np.float32(255), np.repeat(np.arange(len(SURFACES)), rows * columns)


def fresh_patches() -> tuple[np.ndarray, np.ndarray]:
    """Patches from the foot of the photographs, where no grid of overlapping patches reaches."""
    return patches(SIDE, top=400, rows=4, columns=18)
