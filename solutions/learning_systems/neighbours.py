"""The nearest-neighbour classifier."""

import numpy as np

from course.learning_systems import feedback, stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise


def _case(rng: np.random.Generator, k: int, labels: list[int], features: int = 2) -> Arguments:
    """Mixed classes, so that the vote matters. In the plane the queries are a grid, to draw regions from."""
    y_train = rng.permutation(np.resize(labels, rng.integers(13, 18)))
    X_train = rng.uniform(-3, 4, (len(y_train), features))
    if features == 2:
        X = np.array([(x1, x2) for x2 in np.linspace(-3, 4, 7) for x1 in np.linspace(-3, 4, 9)])
    else:
        X = rng.uniform(-3, 4, (40, features))
    return X_train, y_train, X, k


@exercise(
    points=3,
    example=(
        np.array([[0.0, 0.0], [1.0, 3.0], [3.0, 1.0], [5.0, 3.0], [4.0, 5.0]]),
        np.array([0, 0, 1, 1, 1]),
        np.array([[0.5, 1.0], [2.5, 1.0], [5.5, 1.0], [0.5, 5.0], [2.5, 5.0], [5.5, 5.0]]),
        3,
    ),
    cases={
        "one neighbour": lambda rng: _case(rng, 1, [0, 1]),
        "a majority of two classes": lambda rng: _case(rng, int(rng.choice([3, 5, 7])), [0, 1]),
        "tied votes": lambda rng: _case(rng, int(rng.choice([2, 4, 6])), [0, 1, 2]),
        "labels other than 0 and 1": lambda rng: _case(rng, 5, list(rng.choice(range(2, 30), 4, False))),
        "more features": lambda rng: _case(rng, 3, [1, 2, 5], int(rng.integers(3, 6))),
    },
    hints=(
        "Take one row of `X` at a time: measure its distance to every training sample, and let the `k` "
        "nearest vote with their labels.",
        r"Squared distances $\sum_j (x_j - z_j)^2$ come in the same order as distances, so you need no root.",
        "`np.argsort` gives the indices from nearest to farthest. `np.bincount` counts labels, and `argmax` "
        "returns the first of several equal counts.",
    ),
    forbid=("sklearn.neighbors", "sklearn.neighbors.KDTree", "sklearn.neighbors.BallTree"),
    library=stand_ins.knn_predict,
    picture=feedback.neighbour_regions,
)
def knn_predict(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    """Return, for each row of X, the commonest label among its k nearest rows of X_train.

    X_train is (N, d) and X is (M, d); the result has M labels. Distance is Euclidean.
    y_train holds N labels, which are any whole numbers from 0 up.
    A tied vote goes to the smallest of the tied labels.
    """
    distances = sum((X[:, [j]] - X_train[:, j]) ** 2 for j in range(X.shape[1]))
    nearest = y_train[np.argsort(distances)[:, :k]]
    labels = np.unique(y_train)
    votes = (nearest[:, :, None] == labels).sum(axis=1)
    return labels[votes.argmax(axis=1)]


@knn_predict.alternative
def with_lists(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[int]:
    import math

    answers = []
    for x in X.tolist():
        ranked = sorted(zip([math.dist(x, z) for z in X_train.tolist()], y_train.tolist(), strict=True))
        votes = [label for _, label in ranked[:k]]
        answers.append(max(sorted(votes), key=votes.count))
    return answers


@knn_predict.alternative
def with_cdist(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    from scipy.spatial.distance import cdist

    answers = np.zeros(len(X))
    for row, distances in enumerate(cdist(X, X_train)):
        answers[row] = np.bincount(y_train[np.argpartition(distances, k)[:k]]).argmax()
    return answers


@knn_predict.mistake(
    "The farthest samples are voting. `np.argsort` puts the nearest first: take the first `k`."
)
def farthest(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[np.intp]:
    return [np.bincount(y_train[np.linalg.norm(X_train - x, axis=1).argsort()[-k:]]).argmax() for x in X]


@knn_predict.mistake("This is the mean of the labels. Labels are names, not amounts: count each one's votes.")
def mean_label(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[float]:
    return [y_train[np.linalg.norm(X_train - x, axis=1).argsort()[:k]].mean() for x in X]


@knn_predict.mistake(
    "Rounding the mean label works only for two classes: votes for 0 and 2 would elect 1. Count the votes."
)
def rounded_mean(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[int]:
    return [round(y_train[np.linalg.norm(X_train - x, axis=1).argsort()[:k]].mean()) for x in X]


@knn_predict.mistake("It can answer only 0 or 1. Count the votes of every label that occurs in `y_train`.")
def zero_or_one(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[int]:
    return [int(y_train[np.linalg.norm(X_train - x, axis=1).argsort()[:k]].sum() > k / 2) for x in X]


@knn_predict.mistake("Only the nearest sample is asked, whatever `k` is. Let the `k` nearest vote.")
def ignores_k(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[int]:
    return [y_train[np.linalg.norm(X_train - x, axis=1).argmin()] for x in X]


@knn_predict.mistake(
    "A tied vote goes to the label met first, as with `Counter.most_common`. It should go to the smallest."
)
def tie_to_nearest(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[int]:
    votes = [list(y_train[np.linalg.norm(X_train - x, axis=1).argsort()[:k]]) for x in X]
    return [max(nearest, key=nearest.count) for nearest in votes]


@knn_predict.mistake("The distance adds absolute differences. Euclidean distance adds their squares.")
def city_blocks(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[np.intp]:
    return [np.bincount(y_train[np.abs(X_train - x).sum(axis=1).argsort()[:k]]).argmax() for x in X]


@knn_predict.mistake("The distance uses the first two features only. Sum over all the columns.")
def two_features(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[np.intp]:
    return [np.bincount(y_train[np.hypot(*(X_train - x).T[:2]).argsort()[:k]]).argmax() for x in X]


@knn_predict.mistake("This is how many votes the winner got. `argmax`, not `max`, says which label got them.")
def vote_count(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[np.intp]:
    return [np.bincount(y_train[np.linalg.norm(X_train - x, axis=1).argsort()[:k]]).max() for x in X]


@knn_predict.mistake(
    "This is the winner's place in the list from `np.unique`. Look up the label at that place."
)
def place_among_unique(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[np.intp]:
    votes = [y_train[np.linalg.norm(X_train - x, axis=1).argsort()[:k]] for x in X]
    return [np.unique(nearest, return_counts=True)[1].argmax() for nearest in votes]


@knn_predict.mistake(
    "All the distances are added into one number. Sum with `axis=1`, to get one for each training sample."
)
def one_distance(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[np.intp]:
    return [np.bincount(y_train[np.argsort(((X_train - x) ** 2).sum())[:k]]).argmax() for x in X]


@knn_predict.mistake("The nearest k + 1 samples vote. The slice `[:k]` already holds `k` of them.")
def one_voter_more(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[np.intp]:
    return [np.bincount(y_train[np.linalg.norm(X_train - x, axis=1).argsort()[: k + 1]]).argmax() for x in X]


@knn_predict.mistake("Only the first row of `X` is answered, as when a `return` is inside the loop.")
def first_query_only(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[np.intp]:
    return [np.bincount(y_train[np.linalg.norm(X_train - x, axis=1).argsort()[:k]]).argmax() for x in X[:1]]


@knn_predict.mistake("A `set` has no order, so a tied vote goes to any of the labels. Sort them first.")
def tie_by_set_order(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> list[np.intp]:
    votes = [list(y_train[np.linalg.norm(X_train - x, axis=1).argsort()[:k]]) for x in X]
    return [max(set(nearest), key=nearest.count) for nearest in votes]


@knn_predict.mistake(
    "The distance leaves out the last column, as if it held the label. Here every column is a feature."
)
def skips_last_feature(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    distances = ((X[:, None] - X_train)[..., :-1] ** 2).sum(axis=2)
    nearest = y_train[np.argsort(distances)[:, :k]]
    return np.array([np.bincount(row).argmax() for row in nearest])


@knn_predict.mistake(
    "The features are scaled before the distances are taken. That is often wise, but here use them as "
    "they are."
)
def standardises(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    distances = (((X[:, None] - X_train) / X_train.std(axis=0)) ** 2).sum(axis=2)
    nearest = y_train[np.argsort(distances)[:, :k]]
    return np.array([np.bincount(row).argmax() for row in nearest])


@knn_predict.mistake("Nearer samples get heavier votes. Here each of the `k` has one vote.")
def weighted_votes(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    distances = np.linalg.norm(X[:, None] - X_train, axis=2)
    voters = zip(np.argsort(distances)[:, :k], distances, strict=True)
    return np.array([np.bincount(y_train[near], 1 / (far[near] + 1e-9)).argmax() for near, far in voters])


@knn_predict.mistake("A tied vote goes to the largest label. It should go to the smallest.")
def tie_to_largest(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    nearest = y_train[np.argsort(((X[:, None] - X_train) ** 2).sum(axis=2))[:, :k]]
    return np.array([max(row, key=lambda label: (np.sum(row == label), label)) for row in nearest])
