"""Random masks that several exercises share."""

import numpy as np

from solutions.image_processing.cases import between


def drawn(*rows: str) -> np.ndarray:
    """True where the text has a #."""
    return np.array([[mark == "#" for mark in row] for row in rows])


def scattered(rng: np.random.Generator, share: float) -> np.ndarray:
    """An oblong mask with about this share of its pixels set."""
    return rng.random(rng.permutation([between(rng, 7, 8), between(rng, 9, 11)])) < share


def winding(rng: np.random.Generator) -> np.ndarray:
    """One path that doubles back, starting at [0, 0], so that no single sweep can follow it."""
    path = np.zeros((between(rng, 4, 7), 2 * between(rng, 3, 5) + 1), dtype=bool)
    path[:, ::2] = path[-1, 1::4] = path[0, 3::4] = True
    return path
