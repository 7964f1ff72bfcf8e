"""Two of chapter 2's classifiers, and how to score any."""

from collections.abc import Callable

import numpy as np

from course.yours import yours

# Takes a training set X, y and new samples, and returns their labels.
Classifier = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def nearest_neighbour(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    # A new sample's own squared length is the same for every candidate, so it is left out.
    return y[np.argmin(np.vecdot(X, X) - 2 * (X_new @ X.T), axis=1)]


def nearest_mean(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    labels = np.unique(y)
    return nearest_neighbour(np.array([X[y == label].mean(axis=0) for label in labels]), labels, X_new)


def cross_validated(classify: Classifier, X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """Each sample's label, as given by a classifier that was trained without its fold."""
    answers = np.full(len(y), -1)
    for fold in yours.k_folds(len(y), k):
        rest = np.delete(np.arange(len(y)), fold)
        answers[fold] = classify(X[rest], y[rest], X[fold])
    return answers


def score_with_interval(is_right: np.ndarray) -> str:
    low, high = yours.wilson_interval(int(is_right.sum()), len(is_right), 1.96)
    return f"{is_right.mean():.1%} ({low:.1%} to {high:.1%})"
