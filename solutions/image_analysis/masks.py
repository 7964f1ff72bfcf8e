"""Random masks that several exercises share."""

import numpy as np

from solutions.image_processing.cases import between

# Calls that follow a chain of pixels to its end. SciPy's binary operations do so with `iterations=0`.
FLOOD_FILLS = (
    "scipy.ndimage.label",
    "scipy.ndimage.binary_*",
    "skimage.measure.label",
    "skimage.morphology.flood*",
    "skimage.morphology.reconstruction",
    "skimage.segmentation.watershed",
    "cv2",
)


def drawn(*rows: str) -> np.ndarray:
    """True where the text has a #."""
    return np.array([[mark == "#" for mark in row] for row in rows])


def scattered(rng: np.random.Generator, share: float) -> np.ndarray:
    """An oblong mask with about this share of its pixels set."""
    return rng.random(rng.permutation([between(rng, 7, 8), between(rng, 9, 11)])) < share


def winding(rng: np.random.Generator) -> np.ndarray:
    """One path that doubles back, starting at [0, 0], so that no single sweep can follow it.

    Some are over 100 steps long, to outlast a fixed number of rounds. Only some, since they take time.
    """
    is_long = rng.random() < 0.4
    shape = (between(rng, 53, 56), 3) if is_long else (between(rng, 4, 7), 2 * between(rng, 3, 5) + 1)
    path = np.zeros(shape, dtype=bool)
    path[:, ::2] = path[-1, 1::4] = path[0, 3::4] = True
    return path.T if is_long else path
