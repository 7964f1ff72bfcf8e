"""Random ingredients that the cases of several exercises share."""

import numpy as np

Rng = np.random.Generator


def priors(rng: Rng, classes: int) -> np.ndarray:
    """The priors are clearly unequal, and in no particular order."""
    weights = rng.permutation(2.0 ** np.arange(classes)) * rng.uniform(0.85, 1.15, classes)
    return weights / weights.sum()


def likelihoods(rng: Rng, samples: int, classes: int) -> np.ndarray:
    return np.exp(rng.uniform(-4, 1, (samples, classes)))


def losses(rng: Rng, classes: int, *, reject: bool = False, free: bool = True) -> np.ndarray:
    """A loss matrix that is far from symmetric.

    `free` makes right decisions cost nothing, and `reject` adds a cheap last row.
    """
    shape = (classes, classes)
    dear, cheap = np.triu(rng.uniform(5, 12, shape), 1), np.tril(rng.uniform(1.5, 3, shape), -1)
    order = rng.permutation(classes)
    loss = (dear + cheap)[np.ix_(order, order)]
    if not free:
        loss += np.diag(rng.uniform(-3, 1.2, classes))
    return np.vstack([loss, rng.uniform(0.6, 1.0, classes)]) if reject else loss


def truth(rng: Rng, classes: int) -> np.ndarray:
    """Every class occurs, each a different number of times."""
    return rng.permutation(np.repeat(np.arange(classes), rng.permutation(3 + 3 * np.arange(classes))))
