"""Test pictures that the chapter makes, and ways to spoil a picture."""

import numpy as np

from course import datasets

NOISES = ("grain", "salt and pepper")


def colour_chart() -> np.ndarray:
    """A green disc on magenta, and a yellow one on pale blue. Each pair has one mean of R, G and B."""
    rows, columns = np.indices((160, 256))
    is_disc = np.hypot(rows - 79.5, columns % 128 - 63.5) < 45
    colours = np.array([[[150, 0, 105], [0, 255, 0]], [[120, 135, 255], [255, 255, 0]]], dtype=np.uint8)
    return colours[columns // 128, is_disc.astype(int)]


def rings() -> np.ndarray:
    """256 × 256 uint8. The frequency grows from 0 in the middle to 1/4 cycle per pixel at the sides."""
    rows, columns = np.indices((256, 256)) - 128
    return np.round(127.5 + 127.5 * np.cos(np.pi * (rows**2 + columns**2) / 512)).astype(np.uint8)


def spoilt(image: np.ndarray, noise: str, amount: float, seed: int = 0) -> np.ndarray:
    """`amount` is the standard deviation of grain, or the share of pixels that salt and pepper hit."""
    rng = np.random.default_rng(seed)
    if noise == "grain":
        return image + rng.normal(0, amount, image.shape)
    return np.where(rng.random(image.shape) < amount, rng.integers(0, 2, image.shape), image)


def flawed_shapes() -> np.ndarray:
    """A mask with specks, holes, a crack, and a thin bridge between two discs."""
    rows, columns = np.indices((96, 128))
    mask = (np.hypot(rows - 28, columns - 34) < 18) | (np.hypot(rows - 28, columns - 92) < 18)
    mask[27:30, 34:92] = mask[60:84, 20:108] = True
    mask[60:84, 62:65] = False
    for row, column in [(8, 62), (50, 10), (48, 66), (50, 116), (22, 30), (33, 96), (70, 36), (72, 90)]:
        mask[row : row + 2, column : column + 2] ^= True
    return mask


def coins_pushed_together() -> np.ndarray:
    """Six of the coins, cut out and laid so that four form a chain and two lie apart."""
    coins, table = datasets.photograph("coins"), np.full((100, 250), 40, dtype=np.uint8)
    rows, columns = np.indices(table.shape)
    # Each coin's row, column and radius in the photograph, and its new row and column.
    for row, column, radius, new_row, new_column in [
        (124, 45, 20, 32, 28),
        (125, 103, 18, 50, 60),
        (124, 206, 19, 34, 92),
        (119, 272, 23, 58, 125),
        (125, 336, 19, 30, 180),
        (127, 154, 18, 68, 220),
    ]:
        inside = np.hypot(rows - new_row, columns - new_column) <= radius
        table[inside] = coins[rows[inside] - new_row + row, columns[inside] - new_column + column]
    return table
