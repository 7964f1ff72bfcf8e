"""Random inputs that several exercises share."""

import numpy as np


def cloud(rng: np.random.Generator, n: int, features: int = 2) -> np.ndarray:
    """Correlated samples away from the origin."""
    mixing = np.eye(features) + np.triu(rng.uniform(0.5, 1.5, (features, features)), 1)
    return (rng.standard_normal((n, features)) @ mixing + rng.uniform(1, 4, features)).round(2)


def direction(rng: np.random.Generator, features: int = 2) -> np.ndarray:
    """Entries of both signs, none near zero, and a length well above 1."""
    return (rng.uniform(1, 3, features) * rng.permutation(np.resize([1, -1], features))).round(2)
