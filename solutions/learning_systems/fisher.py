"""Projection, Fisher's direction and the midpoint threshold."""

import numpy as np

from course.learning_systems import feedback, stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise
from solutions.learning_systems.cases import cloud, direction

EXAMPLE = (np.array([[0.0, 2.0], [2.0, 4.0], [4.0, 3.0]]), np.array([[1.0, 0.0], [3.0, 2.0], [5.0, 1.0]]))
EXAMPLE_W = np.array([-0.5, 1.5])


def _classes(rng: np.random.Generator, n1: int, n2: int, features: int = 2) -> Arguments:
    return cloud(rng, n1, features), (cloud(rng, n2, features) + direction(rng, features)).round(2)


@exercise(
    points=1,
    example=(np.array([[3.0, 1.0], [0.0, 4.0], [-1.0, 1.0]]), np.array([1.0, 1.0])),
    cases={
        "a long w": lambda rng: (cloud(rng, 5), direction(rng)),
        "a short w": lambda rng: (cloud(rng, 4), direction(rng) / 8),
        "a single point": lambda rng: (cloud(rng, 1), direction(rng)),
        "more features": lambda rng: (cloud(rng, 6, 4), direction(rng, 4)),
    },
    hints=(
        "Each projected point is a multiple of `w`. Find the multiples first.",
        r"The multiple for a point $x$ is $(x \cdot w) / (w \cdot w)$.",
        "`X @ w` gives every dot product, and `np.outer(multiples, w)` a row for each multiple.",
    ),
    forbid=("scipy.linalg.qr_multiply",),
    library=stand_ins.project,
    picture=feedback.projected_points,
)
def project(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Return the rows of X (N, d) projected onto the line through the origin along w (d,).

    The result is (N, d): points on that line. w may have any length except zero.
    """
    multiples = X @ w / (w @ w)
    return np.outer(multiples, w)


@project.alternative
def with_unit_vector(X: np.ndarray, w: np.ndarray) -> list[np.ndarray]:
    unit = w / np.linalg.norm(w)
    return [np.dot(x, unit) * unit for x in X]


@project.mistake("It divides by the length of `w` once, but `w` comes in twice. Divide by `w @ w`.")
def divides_once(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.outer(X @ w / np.linalg.norm(w), w)


@project.mistake("This is right only for a `w` of length 1. Divide by `w @ w`.")
def never_divides(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.outer(X @ w, w)


@project.mistake("These are the multiples of `w`, one number for each point. Multiply `w` by each of them.")
def multiples_only(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return X @ w / (w @ w)


@project.mistake("`X * w` multiplies entry by entry. The dot products are `X @ w`.")
def entry_by_entry(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return X * w / (w @ w) * w


@project.mistake(
    "The N multiples do not line up with the d entries of `w`. Make them a column with `[:, None]`."
)
def multiples_times_w(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return X @ w / (w @ w) * w


@project.mistake("`/ w @ w` divides by `w` first. Put `w @ w` in brackets.")
def no_brackets(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.outer(X @ w, w) / w @ w


@project.mistake("The points have not moved. `*` multiplies entry by entry, and a dot product is `@`.")
def all_entry_by_entry(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return X * w / (w * w) * w


@exercise(
    points=3,
    example=EXAMPLE,
    cases={
        "few samples": lambda rng: _classes(rng, 4, 3),
        "class 1 is larger": lambda rng: _classes(rng, 14, 5),
        "class 2 is larger": lambda rng: _classes(rng, 6, 13),
        "more features": lambda rng: _classes(rng, 12, 9, int(rng.integers(3, 5))),
    },
    hints=(
        "You need four things: the mean and the covariance matrix of each class on its own.",
        r"$w$ solves the linear system $(C_1 + C_2)\,w = \mu_1 - \mu_2$.",
        "`X1.mean(axis=0)`, `np.cov(X1, rowvar=False)` and `np.linalg.solve`.",
    ),
    forbid=("sklearn.discriminant_analysis",),
    library=stand_ins.fisher_direction,
    picture=feedback.direction_regions,
)
def fisher_direction(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    """Return w = (C1 + C2)^-1 (mu1 - mu2), of shape (d,). Do not normalise it.

    X1 is (N1, d) and X2 is (N2, d), with d >= 2. Each covariance divides by its own N - 1.
    """
    mean_difference = X1.mean(axis=0) - X2.mean(axis=0)
    covariance1, covariance2 = np.cov(X1, rowvar=False), np.cov(X2, rowvar=False)
    return np.linalg.solve(covariance1 + covariance2, mean_difference)


@fisher_direction.alternative
def from_outer_products(X1: np.ndarray, X2: np.ndarray) -> list[float]:
    means = [sum(X) / len(X) for X in (X1, X2)]
    C1, C2 = (
        sum(np.outer(x - m, x - m) for x in X) / (len(X) - 1) for X, m in zip((X1, X2), means, strict=True)
    )
    return list(np.linalg.inv(C1 + C2) @ (means[0] - means[1]))


@fisher_direction.alternative
def with_pseudo_inverse(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    return (np.mean(X1, 0) - np.mean(X2, 0)) @ np.linalg.pinv(np.cov(X1.T) + np.cov(X2.T))


@fisher_direction.alternative
def by_centring(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    A, B = X1 - X1.mean(axis=0), X2 - X2.mean(axis=0)
    scatter = A.T @ A / (len(A) - 1) + B.T @ B / (len(B) - 1)
    return np.linalg.inv(scatter) @ (X1.mean(axis=0) - X2.mean(axis=0))


@fisher_direction.mistake("Your `w` points from class 1 to class 2. Subtract the other way: μ₁ − μ₂.")
def reversed_sign(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.cov(X1.T) + np.cov(X2.T), X2.mean(0) - X1.mean(0))


@fisher_direction.mistake(
    "`1 / C` and `C ** -1` invert each entry on its own. For the matrix inverse use `np.linalg.solve`."
)
def inverts_entries(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    return (np.cov(X1.T) + np.cov(X2.T)) ** -1 @ (X1.mean(0) - X2.mean(0))


@fisher_direction.mistake(
    "This is the covariance of all the samples together, which counts the gap between the classes as spread. "
    "Take each class's own covariance, and add the two."
)
def total_covariance(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.cov(np.vstack([X1, X2]).T), X1.mean(0) - X2.mean(0))


@fisher_direction.mistake("The covariances divide by N. Divide by N − 1, as `np.cov` does by default.")
def divides_by_n(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.cov(X1.T, bias=True) + np.cov(X2.T, bias=True), X1.mean(0) - X2.mean(0))


@fisher_direction.mistake(
    "The direction is right, but you scaled it to length 1. Return it as it comes.", share=0.5
)
def normalised(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    w = np.linalg.solve(np.cov(X1.T) + np.cov(X2.T), X1.mean(0) - X2.mean(0))
    return w / np.linalg.norm(w)


@fisher_direction.mistake("`*` multiplies entry by entry and leaves a matrix. Matrix times vector is `@`.")
def star_for_at(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    return np.linalg.inv(np.cov(X1.T) + np.cov(X2.T)) * (X1.mean(0) - X2.mean(0))


@fisher_direction.mistake(
    "μ₁ − μ₂ alone is the nearest-mean direction. Correct it by the inverse of C₁ + C₂."
)
def means_only(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    return X1.mean(0) - X2.mean(0)


@fisher_direction.mistake(
    "These are scatter matrices: plain sums, in which the larger class counts for more. Divide each by "
    "its own N − 1 before you add them."
)
def scatter_matrices(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    scatter = (len(X1) - 1) * np.cov(X1.T) + (len(X2) - 1) * np.cov(X2.T)
    return np.linalg.solve(scatter, X1.mean(axis=0) - X2.mean(axis=0))


def _along_a_direction(rng: np.random.Generator, n1: int, n2: int, features: int = 2) -> Arguments:
    w = direction(rng, features)
    return w, (cloud(rng, n1, features) + 2 * w).round(2), cloud(rng, n2, features)


def _on_the_far_side(rng: np.random.Generator) -> Arguments:
    """Both means project below 0, and class 1's is the lower, so that `abs` cannot pass."""
    w, X1, X2 = _along_a_direction(rng, 6, 9)
    return w, (X1 - 7 * w).round(2), (X2 - 2 * w).round(2)


@exercise(
    points=1,
    example=(EXAMPLE_W, *EXAMPLE),
    cases={
        "class 1 is larger": lambda rng: _along_a_direction(rng, 11, 4),
        "class 2 is larger": lambda rng: _along_a_direction(rng, 3, 10),
        "more features": lambda rng: _along_a_direction(rng, 8, 5, 3),
        "a threshold below 0": _on_the_far_side,
    },
    hints=(
        "Find where each class's mean lands on the line, and go halfway between the two.",
        r"$c = (w \cdot \mu_1 + w \cdot \mu_2) / 2$, however many samples each class has.",
        "`X1.mean(axis=0)` is the mean of class 1, and `@` the dot product.",
    ),
    forbid=("sklearn.utils.compute_sample_weight",),
    library=stand_ins.midpoint_threshold,
    picture=feedback.threshold_regions,
)
def midpoint_threshold(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    """Return the number c halfway between w·mu1 and w·mu2. Use w as it is, without normalising."""
    projected_mean1 = w @ X1.mean(axis=0)
    projected_mean2 = w @ X2.mean(axis=0)
    return (projected_mean1 + projected_mean2) / 2


@midpoint_threshold.alternative
def projects_first(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return float(np.mean([np.mean([np.dot(w, x) for x in X]) for X in (X1, X2)]))


@midpoint_threshold.mistake(
    "This is the mean of all the samples, which leans towards the larger class. Average the two class means."
)
def overall_mean(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return w @ np.vstack([X1, X2]).mean(0)


@midpoint_threshold.mistake(
    "This is half the distance between the means. The point between them is half their sum."
)
def half_the_difference(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return w @ (X1.mean(0) - X2.mean(0)) / 2


@midpoint_threshold.mistake("This is the sum of the two projected means. Halve it.")
def not_halved(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return w @ (X1.mean(0) + X2.mean(0))


@midpoint_threshold.mistake("`c` is compared with w·x for this very `w`, so do not divide by its length.")
def normalises_w(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return w @ (X1.mean(0) + X2.mean(0)) / 2 / np.linalg.norm(w)


@midpoint_threshold.mistake("Only the second mean is halved. Put the sum in brackets.")
def halves_one(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return w @ X1.mean(0) + w @ X2.mean(0) / 2


@midpoint_threshold.mistake("`w * mu` leaves a number for each feature. The dot product is `w @ mu`.")
def star_for_dot(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return w * (X1.mean(0) + X2.mean(0)) / 2


@midpoint_threshold.mistake(
    "`.mean()` mixes all the features into one number. A class's mean is `.mean(axis=0)`."
)
def mean_of_all_entries(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    return np.sum(w * (X1.mean() + X2.mean()) / 2)
