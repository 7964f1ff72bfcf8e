"""The margin of a linear boundary."""

import numpy as np

from course.learning_systems import stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise
from solutions.learning_systems.cases import cloud, direction


def _boundary(rng: np.random.Generator, nearest: int, wrong: int = 0, features: int = 2) -> Arguments:
    """A boundary through the widest central gap, nearer to one class, with some labels on the wrong side."""
    w, X = direction(rng, features), cloud(rng, 11, features)
    scores = np.sort(X @ w)
    gap = 2 + np.diff(scores[2:-2]).argmax()
    b = -round(float(np.interp(0.5 + 0.2 * nearest, [0, 1], scores[gap : gap + 2])), 3)
    y = np.where(X @ w + b > 0, 1, -1)
    y[:wrong] *= -1
    return w, b, X, y


def _far_apart(rng: np.random.Generator) -> Arguments:
    """The margin is large, so a running minimum that starts at some fixed number cannot pass."""
    w, b, X, y = _boundary(rng, 1)
    return w, b, (X + np.outer(y, w) * rng.uniform(40, 400)).round(2), y


@exercise(
    points=2,
    example=(
        np.array([3.0, 4.0]),
        -10.0,
        np.array([[3.0, 4.0], [4.0, 2.0], [1.0, 0.5]]),
        np.array([1, 1, -1]),
    ),
    cases={
        "class +1 is nearest": lambda rng: _boundary(rng, 1),
        "class −1 is nearest": lambda rng: _boundary(rng, -1),
        "samples on the wrong side": lambda rng: _boundary(rng, 1, wrong=3),
        "more features": lambda rng: _boundary(rng, -1, wrong=1, features=4),
        "classes far apart": _far_apart,
    },
    hints=(
        "Give each sample its distance from the boundary, negative on the wrong side, and take the worst.",
        r"That signed distance is $y\,(w \cdot x + b) / \lVert w \rVert$.",
        "`X @ w + b` scores all the samples, and `np.linalg.norm(w)` is the length of `w`.",
    ),
    forbid=("scipy.linalg.polar",),
    library=stand_ins.margin,
)
def margin(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    """Return the smallest signed distance from a row of X to the boundary w·x + b = 0.

    y holds +1 or -1 for each row. The result is negative if a sample is on the wrong side.
    """
    scores = X @ w + b
    signed_distances = y * scores / np.linalg.norm(w)
    return signed_distances.min()


@margin.alternative
def sample_by_sample(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    length = sum(w**2) ** 0.5
    return min(label * (np.dot(w, x) + b) / length for x, label in zip(X, y, strict=True))


@margin.mistake("This is a score, not a distance: doubling `w` and `b` would double it. Divide by ‖w‖.")
def no_norm(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return np.min(y * (X @ w + b))


@margin.mistake("This is twice the margin. Here the margin is measured from the boundary to one side only.")
def doubled(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return 2 * np.min(y * (X @ w + b)) / np.linalg.norm(w)


@margin.mistake(
    "`abs` hides the samples on the wrong side. Multiply by `y` instead, so that they come out negative."
)
def absolute(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return np.min(np.abs(X @ w + b)) / np.linalg.norm(w)


@margin.mistake("It divides by `w @ w`, the squared length. Take the square root.")
def squared_norm(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return np.min(y * (X @ w + b)) / (w @ w)


@margin.mistake("The boundary is w·x + b = 0, so `b` is added. It is the threshold `c` that was subtracted.")
def subtracts_b(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return np.min(y * (X @ w - b)) / np.linalg.norm(w)


@margin.mistake("The label multiplies w·x but not `b`. Put the whole score in brackets.")
def b_outside(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return np.min(y * (X @ w) + b) / np.linalg.norm(w)


@margin.mistake("`len(w)` counts the entries of `w`. Its length as an arrow is `np.linalg.norm(w)`.")
def counts_entries(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return np.min(y * (X @ w + b)) / len(w)


@margin.mistake("These are the distances of all the samples. The margin is the smallest of them.")
def every_distance(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return y * (X @ w + b) / np.linalg.norm(w)


@margin.mistake(
    "1 / ‖w‖ is the margin only if `w` is scaled so that the nearest sample scores 1. Measure the "
    "samples' own distances."
)
def from_w_alone(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return 1 / np.sqrt(w @ w)


@margin.mistake(
    "2 / ‖w‖ is the width of a trained SVM's whole band. Measure from the boundary to the nearest sample "
    "of `X`."
)
def width_from_w_alone(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    return 2 / np.sqrt(w @ w)
