"""Scoring a linear rule on two classes, and finding its best threshold."""

import numpy as np

from course.learning_systems import feedback, stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise
from solutions.learning_systems.cases import cloud, direction
from solutions.learning_systems.fisher import EXAMPLE, EXAMPLE_W


def _overlapping(rng: np.random.Generator, n1: int, n2: int, features: int = 2) -> Arguments:
    """Whole numbers, so that w·x is exact. Each class has the extreme sample on its own side."""
    w = rng.integers(2, 6, features) * rng.permutation(np.resize([1.0, -1.0], features))
    X = rng.integers(-9, 10, (n1 + n2, features)) + 12 * np.sign(w)
    X = X[np.argsort(X @ w + rng.normal(0, 0.8 * np.std(X @ w), len(X)))]
    X[:2], X[-2:] = X[:2] - 20 * np.sign(w), X[-2:] + 20 * np.sign(w)
    return w, rng.permutation(X[n2:]), rng.permutation(X[:n2])


def _rule(rng: np.random.Generator, n1: int, n2: int, features: int = 2) -> Arguments:
    w, X1, X2 = direction(rng, features), cloud(rng, n1, features), cloud(rng, n2, features)
    scores = np.sort(np.vstack([X1, X2]) @ w)
    # The middle of the widest gap among the central scores: no sample is near the threshold.
    gap = 3 + np.diff(scores[3:-3]).argmax()
    return w, round(float(scores[gap : gap + 2].mean()), 3), X1, X2


def _on_the_threshold(rng: np.random.Generator) -> Arguments:
    w, X1, X2 = _overlapping(rng, 8, 5)
    on_it = X1[np.argsort(X1 @ w)[2]]
    return w, float(on_it @ w), np.vstack([X1, on_it]), np.vstack([X2, on_it])


@exercise(
    points=2,
    example=(EXAMPLE_W, 2.75, *EXAMPLE),
    cases={
        "class 1 is larger": lambda rng: _rule(rng, 13, 6),
        "class 2 is larger": lambda rng: _rule(rng, 5, 12),
        "samples on the threshold": _on_the_threshold,
        "more features": lambda rng: _rule(rng, 8, 9, 4),
    },
    hints=(
        "Count the right answers in each class, add the counts, and divide by the number of samples.",
        r"A row of `X1` is right when $w \cdot x \ge c$, and a row of `X2` when $w \cdot x < c$.",
        "A comparison gives booleans, and their `.sum()` counts the true ones.",
    ),
    forbid=(
        "sklearn.metrics.accuracy_score",
        "sklearn.metrics.zero_one_loss",
        "sklearn.metrics.hamming_loss",
    ),
    library=stand_ins.accuracy,
)
def accuracy(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    """Return the percentage (0 to 100, not rounded) of all the samples that are classified right.

    The rule says class 1 where w·x >= c, and class 2 elsewhere. X1 holds class 1 and X2 class 2.
    """
    right_in_class1 = X1 @ w >= c
    right_in_class2 = X2 @ w < c
    return 100 * (right_in_class1.sum() + right_in_class2.sum()) / (len(X1) + len(X2))


@accuracy.alternative
def from_the_errors(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    wrong = [np.dot(w, x) < c for x in X1] + [np.dot(w, x) >= c for x in X2]
    return float(100 - 100 * np.mean(wrong))


@accuracy.mistake(
    "The rule is upside down, so this is the share that is wrong. Class 1 lies at or above `c`."
)
def inverted_rule(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return 100 * np.r_[X1 @ w < c, X2 @ w >= c].mean()


@accuracy.mistake("This is a fraction of 1. Multiply by 100 for per cent.", share=0.5)
def fraction(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return np.r_[X1 @ w >= c, X2 @ w < c].mean()


@accuracy.mistake(
    "This averages the two classes' rates, which differs when their sizes do. Count over all the samples."
)
def mean_of_rates(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return 50 * ((X1 @ w >= c).mean() + (X2 @ w < c).mean())


@accuracy.mistake("A sample of class 1 exactly on the threshold is right: use `>=` for class 1.")
def strict_for_both(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return 100 * np.r_[X1 @ w > c, X2 @ w < c].mean()


@accuracy.mistake(
    "A sample exactly on the threshold goes to class 1: use `>=` for class 1 and `<` for class 2."
)
def threshold_to_class_2(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return 100 * np.r_[X1 @ w > c, X2 @ w <= c].mean()


@accuracy.mistake(
    "A sample of class 2 exactly on the threshold is wrong, as it goes to class 1: use `<` for class 2."
)
def right_in_both(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return 100 * np.r_[X1 @ w >= c, X2 @ w <= c].mean()


@accuracy.mistake("Both classes get the same test. A sample of class 2 is right when it lies below `c`.")
def same_test_for_both(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return 100 * np.r_[X1 @ w >= c, X2 @ w >= c].mean()


@accuracy.mistake("`.size` counts every entry of the table. The number of samples is `len(X1) + len(X2)`.")
def counts_entries(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return 100 * np.r_[X1 @ w >= c, X2 @ w < c].sum() / (X1.size + X2.size)


@accuracy.mistake("It divides by `len(X1)` and then adds `len(X2)`. Put their sum in brackets.")
def no_brackets(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return 100 * np.r_[X1 @ w >= c, X2 @ w < c].sum() / len(X1) + len(X2)


@accuracy.mistake(
    "This is a fraction of 1, so multiply by 100. And a sample exactly on the threshold goes to class 1: "
    "use `>=`."
)
def strict_fraction(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    return (np.sum(X1 @ w > c) + np.sum(X2 @ w <= c)) / (len(X1) + len(X2))


def _separable(rng: np.random.Generator) -> Arguments:
    w, X1, X2 = _overlapping(rng, 4, 9)
    return w, X1 + 25 * np.sign(w), X2


def _close_together(rng: np.random.Generator) -> Arguments:
    """A search in fixed steps misses the best threshold. A power of two keeps w·x exact."""
    w, X1, X2 = _overlapping(rng, 8, 23, 3)
    return w / 2048, X1, X2


def _far_outliers(rng: np.random.Generator) -> Arguments:
    """Two outliers drag class 2's mean past the best threshold."""
    w, X1, X2 = _overlapping(rng, 9, 8)
    X2[:2] += 200 * np.sign(w)
    return w, X1 - 60 * np.sign(w), X2 - 60 * np.sign(w)


def _equal_projections(rng: np.random.Generator) -> Arguments:
    """Several samples of class 2 share the lowest projection of class 1, so giving that one up is best."""
    w, X1, X2 = _separable(rng)
    return w, X1, np.vstack([X2, *[X1[np.argmin(X1 @ w)]] * 3])


def _narrow_window(rng: np.random.Generator) -> Arguments:
    """The best thresholds fill under 1/50,000 of the samples' range, so an even grid misses them."""
    while True:
        w, X1, X2 = _overlapping(rng, 7, 7)
        values = np.unique(np.vstack([X1, X2]) @ w)
        rates = np.array([accuracy(w, c, X1, X2) for c in values[1:]])
        if np.diff(values)[rates == rates.max()].sum() <= 2:
            X1[np.argmax(X1 @ w)] = 30_000 * np.sign(w)
            return w / 2048, X1, X2


@exercise(
    points=2,
    example=(
        np.array([1.0, 0.0]),
        np.array([[3.0, 1], [6, 2], [7, 0], [20, 1]]),
        np.array([[1.0, 2], [4, 0], [5, 1]]),
    ),
    cases={
        "a gap between the classes": _separable,
        "overlap, class 1 is larger": lambda rng: _overlapping(rng, 22, 9),
        "overlap, class 2 is larger": _close_together,
        "equal projections": _equal_projections,
        "far outliers": _far_outliers,
        "a narrow gap in a wide range": _narrow_window,
    },
    hints=(
        "The number of errors changes only when `c` passes a sample, so only a few values are worth trying.",
        r"Try each sample's own $w \cdot x$ as $c$, and keep the one with the highest accuracy.",
        "`np.concatenate` joins the two classes' projections, and `np.argmax` finds the best score.",
    ),
    forbid=(
        "sklearn.metrics.*_curve",
        "sklearn.metrics.*_at_thresholds",
        "sklearn.tree",
        "sklearn.utils.compute_sample_weight",
    ),
    library=stand_ins.best_threshold,
    accept=feedback.is_as_good_a_threshold,
    explain=feedback.count_threshold_errors,
    picture=feedback.threshold_regions,
)
def best_threshold(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    """Return a threshold c for which "class 1 where w·x >= c" gets the fewest samples wrong.

    Any such c will do. You may assume that the best rule puts some samples on each side.
    """
    # Raising c to the next sample of class 1 never adds an error, so those samples are enough.
    return max(X1 @ w, key=lambda c: accuracy(w, c, X1, X2))


@best_threshold.alternative
def between_neighbours(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    values = np.unique(np.vstack([X1, X2]) @ w)
    middles = (values[1:] + values[:-1]) / 2
    errors = (X1 @ w < middles[:, None]).sum(axis=1) + (X2 @ w >= middles[:, None]).sum(axis=1)
    return middles[np.flatnonzero(errors == errors.min())[-1]]


@best_threshold.mistake(
    "This is the midpoint of the means, which outliers drag about. Count the errors instead."
)
def just_the_midpoint(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return w @ (X1.mean(0) + X2.mean(0)) / 2


@best_threshold.mistake("Halfway between the classes' extreme samples is best only if they do not overlap.")
def between_extremes(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return ((X1 @ w).min() + (X2 @ w).max()) / 2


@best_threshold.mistake("This is the best accuracy. Return the threshold that reaches it.")
def returns_the_score(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return max(accuracy(w, c, X1, X2) for c in np.vstack([X1, X2]) @ w)
