"""Samples and starting weights, in the forms that the chapter's methods take."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

Layers = list[tuple[np.ndarray, np.ndarray]]


def labelled(X1: np.ndarray, X2: np.ndarray, second: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Both classes in one table, with the label 1 for the rows of X1 and `second` for those of X2."""
    return np.vstack([X1, X2]), np.repeat([1, second], [len(X1), len(X2)])


def standardised(X: np.ndarray, training: np.ndarray) -> np.ndarray:
    """X in the units that give each feature of `training` mean 0 and standard deviation 1."""
    return (X - training.mean(axis=0)) / training.std(axis=0)


def targets(labels: np.ndarray, classes: int) -> np.ndarray:
    """A row for each label: 0.9 in that label's column and 0.1 in the others."""
    return np.where(labels[:, None] == np.arange(classes), 0.9, 0.1)


def random_layers(sizes: Sequence[int], seed: int, spread: float = 1.0) -> Layers:
    """A network to start training from: small random weights, and outputs near the average target."""
    rng = np.random.default_rng(seed)
    layers = [(rng.normal(0, spread / m**0.5, (m, n)), np.zeros(n)) for m, n in pairwise(sizes)]
    average = 0.1 + 0.8 / sizes[-1]
    layers[-1][1][:] = np.log(average / (1 - average))
    return layers


def ring(n: int = 80) -> tuple[np.ndarray, np.ndarray]:
    """Crosses in the middle and circles all round them."""
    rng = np.random.default_rng(3)
    # Steps of the golden angle, so that the first few circles already go all the way round.
    angle, radius = 2.4 * np.arange(n), rng.normal(3.2, 0.35, n)
    return rng.normal(0, 0.85, (n, 2)), radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
