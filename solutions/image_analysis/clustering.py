"""k-means."""

import numpy as np

from course.image_analysis import stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import between, floats


def _points_and_centres(rng: np.random.Generator, features: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each centre starts beside a point of its own, and no point is nearly as close to two."""
    while True:
        X = floats(rng, (between(rng, 12, 16), features), 0, 1)
        centres = (X[:k] + floats(rng, (k, features), -0.05, 0.05)).round(3)
        distances = np.linalg.norm(X[:, None] - centres, axis=2)
        nearest, second = np.sort(distances, axis=1).T[:2]
        if (second - nearest).min() > 1e-3 and len(set(distances.argmin(axis=1))) == k:
            return X, centres


def _with_a_far_centre(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, centres = _points_and_centres(rng, 2, 3)
    return X, np.insert(centres, rng.integers(4), floats(rng, (1, 2), 4, 6), axis=0)


@exercise(
    points=3,
    example=(np.array([[0.0, 0], [2, 0], [10, 6]]), np.array([[0.0, 0], [3, 0], [50, 50]])),
    cases={
        "points in a plane": lambda rng: _points_and_centres(rng, 2, between(rng, 3, 4)),
        "colours": lambda rng: _points_and_centres(rng, 3, between(rng, 4, 5)),
        "a centre with no point": _with_a_far_centre,
    },
    hints=(
        "First find every point's nearest centre. Then move a copy of each centre to the mean of its points.",
        "`X[:, None, :] - centres` has the shape (n, k, d). Square it and sum over the last axis, "
        "and you have every squared distance.",
        "`argmin(axis=1)` gives the labels. For centre `j`, use `X[labels == j].mean(axis=0)`, "
        "but only if it has a point.",
    ),
    forbid=("scipy.cluster.vq.kmeans*", "sklearn.cluster.*KMeans", "cv2"),
    library=stand_ins.kmeans_step,
)
def kmeans_step(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (labels, new_centres) after one step of k-means. X is (n, d) and centres is (k, d), both floats.

    labels[i] is the index of the given centre that is nearest to X[i], by Euclidean distance.
    new_centres[j] is the mean of the points with label j. A centre with no point stays where it is.
    Do not change the arguments.
    """
    labels = ((X[:, None, :] - centres) ** 2).sum(axis=2).argmin(axis=1)
    new_centres = centres.copy()
    for j in np.unique(labels):
        new_centres[j] = X[labels == j].mean(axis=0)
    return labels, new_centres


@kmeans_step.alternative
def with_a_membership_matrix(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels = np.array([np.argmin(np.linalg.norm(centres - point, axis=1)) for point in X])
    member = np.eye(len(centres))[labels]
    counts = member.sum(axis=0)[:, None]
    return labels, np.where(counts > 0, member.T @ X / np.maximum(counts, 1), centres)


@kmeans_step.mistake("A centre with no point becomes NaN, the mean of nothing. Leave it where it was.")
def mean_of_nothing(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    return labels, np.array([X[labels == j].mean(axis=0) for j in range(len(centres))])


@kmeans_step.mistake("A centre with no point jumps to zero. Start from a copy of the old centres.")
def empty_goes_to_zero(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    moved = np.zeros_like(centres)
    for j in np.unique(labels):
        moved[j] = X[labels == j].mean(axis=0)
    return labels, moved


@kmeans_step.mistake("A centre with no point disappears. Keep it, so that there are still k.")
def drops_the_empty(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    return labels, np.array([X[labels == j].mean(axis=0) for j in np.unique(labels)])


@kmeans_step.mistake("The caller's `centres` are overwritten. Move the centres in a copy: `centres.copy()`.")
def moves_the_given_centres(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    for j in np.unique(labels):
        centres[j] = X[labels == j].mean(axis=0)
    return labels, centres


@kmeans_step.mistake("All coordinates of a centre come out equal. Average each one on its own: `axis=0`.")
def mean_of_all_coordinates(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels, moved = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1), centres.copy()
    for j in np.unique(labels):
        moved[j] = X[labels == j].mean()
    return labels, moved


@kmeans_step.mistake("The distance is a sum of absolute differences. The Euclidean one sums their squares.")
def city_blocks(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels, moved = abs(X[:, None] - centres).sum(axis=2).argmin(axis=1), centres.copy()
    for j in np.unique(labels):
        moved[j] = X[labels == j].mean(axis=0)
    return labels, moved


@kmeans_step.mistake("The labels belong to the moved centres. Return those that the given centres produced.")
def labels_after_moving(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels, moved = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1), centres.copy()
    for j in np.unique(labels):
        moved[j] = X[labels == j].mean(axis=0)
    return ((X[:, None] - moved) ** 2).sum(axis=2).argmin(axis=1), moved
