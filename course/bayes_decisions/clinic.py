"""The invented clinic that runs through the chapter. None of its numbers is medical fact."""

import numpy as np

NAMES = ("healthy", "viral", "bacterial")
PRIORS = np.array([0.8, 0.12, 0.08])
# Marker 1 is N(0, 1) in the healthy and N(2, 1) in both infections, as the one-marker sections assume.
MEANS = np.array([[0.0, 0.0], [2.0, 2.2], [2.0, -2.2]])
COVARIANCES = np.array([[[1.0, 0.0], [0.0, 0.5]], [[1.0, -0.2], [-0.2, 1.0]], [[1.0, -0.3], [-0.3, 1.8]]])


def patients(n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Two markers for each of n random patients, and their classes."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(PRIORS), n, p=PRIORS)
    noise = np.linalg.cholesky(COVARIANCES)[truth] @ rng.standard_normal((n, 2, 1))
    return MEANS[truth] + noise[:, :, 0], truth


def salts() -> tuple[np.ndarray, np.ndarray]:
    """The levels of two salts: near 0 in the healthy (class 0), off in any direction in the ill."""
    rng = np.random.default_rng(3)
    truth = np.repeat([0, 1], 50)
    radius = np.sqrt(np.where(truth, rng.uniform(2.2, 5.5, 100), rng.uniform(0, 1.3, 100)))
    angle = rng.uniform(0, 2 * np.pi, 100)
    return np.c_[radius * np.cos(angle), radius * np.sin(angle)], truth
