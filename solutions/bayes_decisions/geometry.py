"""The minimum-distance classifier and its borders."""

import numpy as np

from course.bayes_decisions import feedback, stand_ins
from grader.exercise import exercise
from solutions.bayes_decisions.discriminants import linear_discriminants
from solutions.bayes_decisions.draws import Rng


def _prototypes(
    rng: Rng, features: int, labels: list[int], centre: float = 0.0, spread: float = 2.0
) -> tuple[np.ndarray, ...]:
    X, prototypes = (rng.normal(centre, spread, (count, features)) for count in (23, len(labels)))
    return X, prototypes, rng.permutation(labels)


@exercise(
    points=3,
    example=(
        np.array([[1.0, 0.0], [3.0, 1.0], [7.0, 2.0]]),
        np.array([[0.0, 0.0], [4.0, 0.0], [8.0, 3.0]]),
        np.array([1, 0, 1]),
    ),
    cases={
        "labels other than 0, 1, 2": lambda rng: _prototypes(rng, 2, [3, 7, 8, 12]),
        "several prototypes a class": lambda rng: _prototypes(rng, 2, [0, 0, 0, 1, 1, 2, 2]),
        "many features": lambda rng: _prototypes(rng, 5, [0, 0, 1, 1, 1, 2]),
        "far from the origin": lambda rng: _prototypes(rng, 3, [1, 1, 2, 2, 4], centre=30.0),
        "large distances": lambda rng: _prototypes(rng, 2, [0, 1, 1, 2], spread=1e5),
    },
    hints=(
        "Make a table of distances, with a row for each sample and a column for each prototype.",
        r"Find $k^* = \arg\min_k \sum_j (x_j - e_{kj})^2$ and look up its label. No square root is needed.",
        "`X[:, None, :] - prototypes` holds every difference. `argmin(axis=1)` gives positions in the table, "
        "and an array of positions can index `labels`.",
    ),
    forbid=(
        "sklearn.neighbors",
        "sklearn.neighbors.KDTree",
        "sklearn.neighbors.BallTree",
        "sklearn.metrics.pairwise_distances_argmin*",
        "scipy.cluster.vq",
        "scipy.interpolate.NearestNDInterpolator",
        "scipy.spatial._kdtree.query",
        "scipy.spatial.cKDTree",
    ),
    library=stand_ins.nearest_prototype,
    picture=feedback.draw_assignments,
)
def nearest_prototype(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return n labels: for each row of X (n, features), the label of the nearest prototype.

    `prototypes` is (K, features), and labels[k] is the class of prototype k: any whole number,
    possibly shared by several prototypes. Distance is Euclidean. A tie may go either way.
    """
    squared = ((X[:, None] - prototypes) ** 2).sum(axis=2)
    return labels[squared.argmin(axis=1)]


@nearest_prototype.alternative
def sample_by_sample(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    found = np.zeros(len(X))
    for i, x in enumerate(X):
        found[i] = labels[np.argmin([np.linalg.norm(x - e) for e in prototypes])]
    return found


@nearest_prototype.alternative
def as_a_linear_machine(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[linear_discriminants(X, prototypes, -(prototypes**2).sum(axis=1) / 2).argmax(axis=1)]


@nearest_prototype.alternative
def with_cdist(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return labels[cdist(X, prototypes).argmin(axis=1)]


@nearest_prototype.mistake("This is the nearest prototype's position in the list. Look it up in `labels`.")
def returns_the_index(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.linalg.norm(X[:, None] - prototypes, axis=2).argmin(axis=1)


@nearest_prototype.mistake("This picks the farthest prototype. A distance wants `argmin`, not `argmax`.")
def farthest(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[np.linalg.norm(X[:, None] - prototypes, axis=2).argmax(axis=1)]


@nearest_prototype.mistake("The prototypes of a class are averaged into one. Let each compete on its own.")
def prototypes_averaged(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    classes = np.unique(labels)
    means = np.array([prototypes[labels == label].mean(axis=0) for label in classes])
    return classes[np.linalg.norm(X[:, None] - means, axis=2).argmin(axis=1)]


@nearest_prototype.mistake(
    "Absolute differences add up to the city-block distance. Add their squares instead."
)
def city_block(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[np.abs(X[:, None] - prototypes).sum(axis=2).argmin(axis=1)]


@nearest_prototype.mistake("The differences are summed before squaring, so they cancel. Square them first.")
def squared_after_summing(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[((X[:, None] - prototypes).sum(axis=2) ** 2).argmin(axis=1)]


@nearest_prototype.mistake(
    "The largest dot product wins, which favours long prototypes. Subtract ‖e‖²/2 from each one first."
)
def dot_product_only(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[(X @ prototypes.T).argmax(axis=1)]


@nearest_prototype.mistake(
    "The search runs over the samples. Each sample needs its nearest prototype: use the other `axis`."
)
def nearest_sample(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[np.linalg.norm(X[:, None] - prototypes, axis=2).argmin(axis=0)]


@nearest_prototype.mistake(
    "Every sample gets the first prototype's label, as when a `sum` or `norm` lacks its `axis`."
)
def one_distance(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[[np.argmin(np.linalg.norm(x - prototypes)) for x in X]]


@nearest_prototype.mistake("This compares directions and ignores lengths. Use the Euclidean distance.")
def cosine(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[(X @ prototypes.T / np.linalg.norm(prototypes, axis=1)).argmax(axis=1)]


@nearest_prototype.mistake(
    "Only the last prototype of each class takes part, as happens in a dict keyed by label. Let every "
    "prototype compete."
)
def last_of_each_class(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    kept = list({label: k for k, label in enumerate(labels)}.values())
    return labels[kept][((X[:, None] - prototypes[kept]) ** 2).sum(axis=2).argmin(axis=1)]


@exercise(
    points=2,
    example=(np.array([3.0, 2.0]), np.array([1.0, 0.0])),
    cases={
        "in the plane": lambda rng: tuple(rng.normal(0, 3, (2, 2))),
        "many features": lambda rng: tuple(rng.normal(1, 3, (2, rng.integers(3, 7)))),
        "whole numbers": lambda rng: (rng.integers(5, 12, 3), rng.integers(-4, 4, 3)),
    },
    hints=(
        "The border is at right angles to the line that joins the prototypes, and passes through its middle.",
        r"Subtract $g_2(x) = e_2 \cdot x - \|e_2\|^2/2$ from $g_1(x)$. "
        "What multiplies $x$ is $w$; the rest is $b$.",
        "`e @ e` is the squared length of `e`. Return both results, as in `return w, b`.",
    ),
    forbid=("sklearn.linear_model",),
    library=stand_ins.bisector,
    explain=feedback.explain_bisector,
)
def bisector(e1: np.ndarray, e2: np.ndarray) -> tuple[np.ndarray, float]:
    """Return (w, b) such that w @ x + b equals g_1(x) - g_2(x) for the prototypes e1 and e2.

    So it is 0 on their bisector and positive on the side of e1. Do not rescale w.
    """
    return e1 - e2, -(e1 @ e1 - e2 @ e2) / 2


@bisector.alternative
def through_the_midpoint(e1: np.ndarray, e2: np.ndarray) -> list:
    return [list(e1 - e2), -np.dot(e1 - e2, np.mean([e1, e2], axis=0))]


@bisector.alternative
def with_norms(e1: np.ndarray, e2: np.ndarray) -> tuple:
    return e1 - e2, 0.5 * np.linalg.norm(e2) ** 2 - 0.5 * np.linalg.norm(e1) ** 2


@bisector.mistake("`b` is twice too large, so the border misses the midpoint.")
def no_half(e1: np.ndarray, e2: np.ndarray) -> tuple:
    return e1 - e2, e2 @ e2 - e1 @ e1


@bisector.mistake("`b` has the wrong sign. The border is `w @ x + b = 0`, not `w @ x = b`.")
def constant_negated(e1: np.ndarray, e2: np.ndarray) -> tuple:
    return e1 - e2, (e1 @ e1 - e2 @ e2) / 2


@bisector.mistake("The border is right, but the positive side is that of `e2`. Negate both `w` and `b`.")
def sides_swapped(e1: np.ndarray, e2: np.ndarray) -> tuple:
    return e2 - e1, (e1 @ e1 - e2 @ e2) / 2


@bisector.mistake("`b` uses the prototypes' lengths. It needs their squared lengths.")
def lengths_not_squared(e1: np.ndarray, e2: np.ndarray) -> tuple:
    return e1 - e2, -(np.linalg.norm(e1) - np.linalg.norm(e2)) / 2


@bisector.mistake("`b` uses ‖e1 − e2‖², which is not ‖e1‖² − ‖e2‖². Square each length, then subtract.")
def length_of_the_difference(e1: np.ndarray, e2: np.ndarray) -> tuple:
    return e1 - e2, -((e1 - e2) @ (e1 - e2)) / 2


@bisector.mistake("The border is right, but `w` and `b` are doubled. Halve both, to match g₁ − g₂.")
def doubled(e1: np.ndarray, e2: np.ndarray) -> tuple:
    return 2 * (e1 - e2), e2 @ e2 - e1 @ e1


@bisector.mistake(
    "`b` is a vector, because `e**2` squares each entry. A squared length is the sum of those squares."
)
def squares_not_summed(e1: np.ndarray, e2: np.ndarray) -> tuple:
    return e1 - e2, -(e1**2 - e2**2) / 2
