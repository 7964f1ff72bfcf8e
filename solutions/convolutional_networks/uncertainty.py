"""Folds for cross-validation, and an interval for an accuracy."""

import numpy as np

from course.convolutional_networks import stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise


def _split(rng: np.random.Generator, left_over: int) -> Arguments:
    k = int(rng.integers(left_over + 2, left_over + 6))
    return k * int(rng.integers(2, 9)) + left_over, k


@exercise(
    points=2,
    example=(7, 3),
    cases={
        "k divides n": lambda rng: _split(rng, 0),
        "one left over": lambda rng: _split(rng, 1),
        "several left over": lambda rng: _split(rng, int(rng.integers(2, 5))),
    },
    hints=(
        "Work out the length of each fold first. Each then starts where the one before it ended.",
        "Every fold gets `n // k` samples, and the first `n % k` folds get one more.",
        "`np.arange(start, start + length)` is one fold. NumPy also has `np.array_split`.",
    ),
    forbid=("sklearn.model_selection.*KFold",),
    kinds="iu",
    library=stand_ins.k_folds,
)
def k_folds(n: int, k: int) -> list[np.ndarray]:
    """Cut the indices 0, 1, ..., n - 1 into k folds, and return them as a list of integer arrays.

    Keep the order: do not shuffle. If k does not divide n, the first n % k folds are one longer.
    """
    return np.array_split(np.arange(n), k)


@k_folds.alternative
def fold_by_fold(n: int, k: int) -> list[list[int]]:
    folds, start = [], 0
    for fold in range(k):
        length = n // k + (fold < n % k)
        folds.append(list(range(start, start + length)))
        start += length
    return folds


@k_folds.mistake("The last `n % k` samples are in no fold. Give one more to each of the first `n % k` folds.")
def drops_the_rest(n: int, k: int) -> list[np.ndarray]:
    return [np.arange(fold * (n // k), (fold + 1) * (n // k)) for fold in range(k)]


@k_folds.mistake(
    "The last fold gets all that is left over. Give one more to each of the first `n % k` folds."
)
def rest_goes_last(n: int, k: int) -> list[np.ndarray]:
    return np.split(np.arange(n), n // k * np.arange(1, k))


@k_folds.mistake("The indices are dealt out like cards. Each fold must be a run of neighbours, as 0, 1, 2.")
def dealt_out(n: int, k: int) -> list[np.ndarray]:
    return [np.arange(fold, n, k) for fold in range(k)]


@k_folds.mistake("These are the training indices. Return the fold that is held out, not all the others.")
def training_indices(n: int, k: int) -> list[np.ndarray]:
    return [np.delete(np.arange(n), fold) for fold in np.array_split(np.arange(n), k)]


def _score(rng: np.random.Generator, fewest: int, most: int, z: float) -> Arguments:
    n = int(rng.integers(fewest, most))
    return int(rng.uniform(0.55, 0.95) * n), n, z


@exercise(
    points=2,
    example=(9, 12, 2.0),
    cases={
        "a small test set": lambda rng: _score(rng, 8, 40, 1.96),
        "a large test set": lambda rng: _score(rng, 200, 900, 1.96),
        "another z": lambda rng: _score(rng, 20, 90, round(rng.uniform(0.8, 1.7), 2)),
        "all right": lambda rng: (n := int(rng.integers(5, 60)), n, 2.58),
    },
    hints=(
        "The interval is a centre, plus or minus a half-width. Both have the same denominator.",
        r"With $r$ right of $n$, the centre is $(r + z^2/2) / (n + z^2)$, "
        r"and the half-width is $z \sqrt{r (n - r)/n + z^2/4} \,/\, (n + z^2)$.",
        "For 9 of 12 and z = 2, the centre is 11/16 and the root is that of 3.25. In Python, z² is `z**2`.",
    ),
    forbid=("scipy.stats.binomtest", "scipy.linalg.companion", "statsmodels"),
    library=stand_ins.wilson_interval,
)
def wilson_interval(right: int, n: int, z: float) -> tuple[float, float]:
    """Return (low, high): Wilson's interval for the accuracy, when `right` of n samples were right.

    The ends are shares from 0 to 1. z is the number of standard deviations, such as 1.96.
    """
    centre = (right + z**2 / 2) / (n + z**2)
    half_width = z * np.sqrt(right * (n - right) / n + z**2 / 4) / (n + z**2)
    return centre - half_width, centre + half_width


@wilson_interval.alternative
def from_the_share(right: int, n: int, z: float) -> list[float]:
    p = right / n
    root = (p * (1 - p) / n + z * z / (4 * n * n)) ** 0.5
    return [(p + z * z / (2 * n) + sign * z * root) / (1 + z * z / n) for sign in (-1, 1)]


@wilson_interval.alternative
def as_the_roots(right: int, n: int, z: float) -> np.ndarray:
    return np.sort(np.roots([n + z**2, -(2 * right + z**2), right**2 / n]))


@wilson_interval.oracle
def by_scipy(right: int, n: int, z: float) -> tuple[float, float]:
    from scipy.stats import binomtest, norm

    return tuple(binomtest(right, n).proportion_ci(2 * norm.cdf(z) - 1, "wilson"))


@wilson_interval.mistake(
    "This is the normal interval, which has no width when every sample is right. Wilson's has z² in its "
    "centre, its root and its denominator."
)
def normal_interval(right: int, n: int, z: float) -> tuple[float, float]:
    half_width = z * np.sqrt(right * (n - right) / n**3)
    return right / n - half_width, right / n + half_width


@wilson_interval.mistake(
    "The width is right, but the centre is `right / n`. Wilson's lies nearer to one half."
)
def centred_on_the_score(right: int, n: int, z: float) -> tuple[float, float]:
    half_width = z * np.sqrt(right * (n - right) / n + z**2 / 4) / (n + z**2)
    return right / n - half_width, right / n + half_width


@wilson_interval.mistake("The centre is right, but the interval is too narrow: z²/4 belongs under the root.")
def short_root(right: int, n: int, z: float) -> tuple[float, float]:
    centre, half_width = right + z**2 / 2, z * np.sqrt(right * (n - right) / n)
    return (centre - half_width) / (n + z**2), (centre + half_width) / (n + z**2)


@wilson_interval.mistake("This is the interval for z = 1.96, whatever `z` is given.")
def fixed_z(right: int, n: int, z: float) -> tuple[float, float]:
    centre, half_width = right + 1.96**2 / 2, 1.96 * np.sqrt(right * (n - right) / n + 1.96**2 / 4)
    return (centre - half_width) / (n + 1.96**2), (centre + half_width) / (n + 1.96**2)
