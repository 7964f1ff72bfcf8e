"""Folders of pictures for a student who has none. They are written on first use, and last for the session."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from course import COURSE, datasets
from course.convolutional_networks import samples
from course.convolutional_networks.loading import DataError

TILE, TILES_ACROSS = 64, 8
DIGITS = {"three": (3, 120), "five": (5, 120), "eight": (8, 30)}


def _surfaces() -> Iterator[tuple[str, np.ndarray]]:
    """Tiles that do not overlap, in a subfolder for each quarter of the photograph."""
    for name in samples.SURFACES:
        photo = datasets.photograph(name)
        for row, column in np.ndindex(TILES_ACROSS, TILES_ACROSS):
            tile = photo[row * TILE :, column * TILE :][:TILE, :TILE]
            yield f"{name}/strip {row // 2 + 1}/{row}{column}.png", tile


def _digits() -> Iterator[tuple[str, np.ndarray]]:
    x, y = samples.training_digits()
    for name, (digit, count) in DIGITS.items():
        for number, ink in enumerate(x[y == digit][:count, 0]):
            yield f"{name}/{number:03}.png", np.round(255 * (1 - ink)).astype(np.uint8)


@cache
def _scratch() -> TemporaryDirectory:
    return TemporaryDirectory(prefix="supplied-")


def folder(name: str) -> Path:
    """The path of "surfaces" or "digits"."""
    makers = {"surfaces": _surfaces, "digits": _digits}
    if name not in makers:
        raise DataError(f"No folder called {name!r} is supplied. Choose from: {', '.join(makers)}.")
    root = Path(_scratch().name, name)
    if not (last := root / "credits.txt").exists():
        for file, pixels in makers[name]():
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(root / file, compress_level=1)
        last.write_text(samples.CREDITS[name], encoding="utf-8")
    return root


def table() -> Path:
    """Chapter 2's exercise set, as a CSV file."""
    return COURSE.data / "exercise_set.csv"
