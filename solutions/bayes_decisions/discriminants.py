"""Linear discriminant functions."""

import numpy as np

from course.bayes_decisions import stand_ins
from grader.exercise import exercise
from solutions.bayes_decisions.draws import Rng


def _machine(rng: Rng, samples: int, features: int, classes: int) -> tuple[np.ndarray, ...]:
    return tuple(rng.normal(0, 2, shape) for shape in ((samples, features), (classes, features), classes))


@exercise(
    points=2,
    example=(np.array([[2.0, 1.0], [0.0, 3.0]]), np.array([[1.0, 2.0], [0.0, -1.0]]), np.array([-3.0, 5.0])),
    cases={
        "more classes than features": lambda rng: _machine(rng, 6, 2, int(rng.integers(3, 6))),
        "more features than classes": lambda rng: _machine(rng, 7, int(rng.integers(3, 7)), 2),
        "as many classes as features": lambda rng: _machine(rng, 3, 3, 3),
        "one sample": lambda rng: _machine(rng, 1, int(rng.integers(1, 4)), 4),
    },
    hints=(
        "Entry `[i, r]` is the dot product of sample `i` with the weights of class `r`, plus one number.",
        r"$G_{ir} = a_{r0} + \sum_j X_{ij} A_{rj}$. The sum runs along the rows of both matrices.",
        "`@` pairs the rows of its left side with the columns of its right, so one side needs `.T`. "
        "A vector of length R adds to every row of an (n, R) array.",
    ),
    forbid=("sklearn.linear_model",),
    library=stand_ins.linear_discriminants,
)
def linear_discriminants(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    """Return the (n, R) array whose entry [i, r] is g_r at sample i.

    X is (n, features), one sample a row. A is (R, features): row r holds the weights of class r.
    a0 holds the R constant terms.
    """
    return X @ A.T + a0


@linear_discriminants.alternative
def class_by_class(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> list:
    return [[constant + sum(x * weights) for weights, constant in zip(A, a0, strict=True)] for x in X]


@linear_discriminants.alternative
def with_a_column_of_ones(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    return np.einsum("ij,rj->ir", np.c_[np.ones(len(X)), X], np.c_[a0, A])


@linear_discriminants.mistake(
    "These are the weighted sums without `a0`, so every border passes through the origin. Add it to each row."
)
def no_constant(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    return X @ A.T


@linear_discriminants.mistake(
    "Each score holds its constant once for every feature. Add it once, after the sum."
)
def constant_for_each_feature(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    return X @ A.T + X.shape[1] * a0


@linear_discriminants.mistake("`a0` is subtracted. Here the constant term is added to the weighted sum.")
def constant_subtracted(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    return X @ A.T - a0


@linear_discriminants.mistake(
    "A class's weights are a row of `A`, but `X @ A` uses its columns. Transpose `A`."
)
def weights_transposed(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    return X @ A + a0


@linear_discriminants.mistake(
    "The values are right but transposed. Give each sample a row, each class a column."
)
def classes_as_rows(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    return A @ X.T + a0[:, None]


@linear_discriminants.mistake("This is the winning class. Return all R values, and leave the `argmax` out.")
def winner_only(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    return (X @ A.T + a0).argmax(axis=1)


@linear_discriminants.mistake(
    "`*` multiplies entry by entry, and sums nothing. A weighted sum needs the matrix product `@`."
)
def entry_by_entry(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    return X * A + a0


@linear_discriminants.mistake(
    "The scores are cut to whole numbers. Collect them in an array of floats, not of integers."
)
def whole_scores(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    return (X @ A.T + a0).astype(int)
