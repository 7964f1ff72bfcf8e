"""Random inputs that several exercises share."""

import numpy as np

Shape = tuple[int, int]


def between(rng: np.random.Generator, low: int, high: int) -> int:
    return int(rng.integers(low, high, endpoint=True))


def wide(rng: np.random.Generator) -> Shape:
    return between(rng, 3, 5), between(rng, 6, 8)


def tall(rng: np.random.Generator) -> Shape:
    return between(rng, 6, 8), between(rng, 3, 5)


def odd(rng: np.random.Generator) -> Shape:
    rows, columns = rng.choice([3, 5, 7], 2, replace=False)
    return int(rows), int(columns)


def even(rng: np.random.Generator) -> Shape:
    rows, columns = rng.choice([4, 6, 8], 2, replace=False)
    return int(rows), int(columns)


def square(rng: np.random.Generator) -> Shape:
    side = between(rng, 3, 6)
    return side, side


def floats(rng: np.random.Generator, shape: Shape, low: float = -1, high: float = 1) -> np.ndarray:
    """Rounded, so that they read well in feedback."""
    return rng.uniform(low, high, shape).round(3)


def pixels(rng: np.random.Generator, shape: Shape, low: int = 0, high: int = 255) -> np.ndarray:
    return rng.integers(low, high, shape, dtype=np.uint8, endpoint=True)


def psf(rng: np.random.Generator, shape: Shape, support: Shape) -> np.ndarray:
    """Uneven positive taps that sum to 1, in the corner of an array of zeros."""
    h = np.zeros(shape)
    h[: support[0], : support[1]] = rng.uniform(0.1, 1, support)
    return h / h.sum()
