"""Feature maps and kernels."""

import numpy as np

from course.learning_systems import feedback, stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise
from solutions.learning_systems.cases import cloud, direction

POINTS, OTHERS = np.array([[1.0, 2.0], [3.0, -1.0]]), np.array([[1.0, 0.0], [0.0, 2.0], [2.0, 1.0]])
LIBRARY_KERNELS = ("sklearn.metrics.pairwise.*kernel*", "sklearn.gaussian_process")


@exercise(
    points=1,
    example=(POINTS,),
    cases={
        "positive and negative": lambda rng: (cloud(rng, 7) - 2.5,),
        "a single sample": lambda rng: (direction(rng)[None],),
        "whole numbers": lambda rng: (rng.integers(-6, 7, (5, 2)),),
    },
    hints=(
        "Make the three new columns one by one, then set them side by side.",
        r"They are $x_1^2$, $x_2^2$ and $\sqrt{2}\,x_1 x_2$, in that order.",
        "`X[:, 0]` is the column $x_1$, and `np.column_stack` joins columns.",
    ),
    forbid=("sklearn.preprocessing.PolynomialFeatures",),
    library=stand_ins.quadratic_features,
)
def quadratic_features(X: np.ndarray) -> np.ndarray:
    """Return the (N, 3) array with the columns x1^2, x2^2 and sqrt(2)·x1·x2 of X (N, 2)."""
    x1, x2 = X.T
    return np.column_stack([x1**2, x2**2, np.sqrt(2) * x1 * x2])


@quadratic_features.alternative
def row_by_row(X: np.ndarray) -> list[list[float]]:
    return [[a * a, b * b, 2**0.5 * a * b] for a, b in X]


@quadratic_features.mistake("The product x₁x₂ lacks its √2, so the dot products miss half of the cross term.")
def no_root_two(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X**2, X.prod(axis=1)])


@quadratic_features.mistake("The factor is √2, not 2: it comes in once from x and once from z.")
def factor_two(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X**2, 2 * X.prod(axis=1)])


@quadratic_features.mistake(
    "The features are rows, but samples should be. Use `np.column_stack`, or transpose."
)
def features_as_rows(X: np.ndarray) -> np.ndarray:
    return np.array([*(X**2).T, np.sqrt(2) * X.prod(axis=1)])


@quadratic_features.mistake("The values are right, but the product belongs in the last column.")
def product_in_the_middle(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X[:, 0] ** 2, np.sqrt(2) * X.prod(axis=1), X[:, 1] ** 2])


@quadratic_features.mistake("In Python `^` is exclusive or. A power is written `**`.")
def caret(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X ^ 2, np.sqrt(2) * X.prod(axis=1)])


@quadratic_features.mistake(
    "`reshape` keeps the numbers in their order, which mixes the samples. Transpose instead."
)
def reshaped(X: np.ndarray) -> np.ndarray:
    return np.array([*(X**2).T, np.sqrt(2) * X.prod(axis=1)]).reshape(-1, 3)


@exercise(
    points=2,
    example=(POINTS,),
    cases={
        "positive and negative": lambda rng: (cloud(rng, 8) - 2.5,),
        "near the origin": lambda rng: (rng.uniform(-1, 1, (7, 2)).round(2),),
        "whole numbers": lambda rng: (rng.integers(-4, 5, (8, 2)),),
    },
    hints=(
        "Multiply the square out, and write each term as something of $x$ times the same thing of $z$.",
        r"$(x \cdot z + 1)^2 = (x \cdot z)^2 + 2\,x \cdot z + 1$, and you know the first term's features.",
        "Add three columns to your `quadratic_features`. `np.ones(len(X))` is a constant one.",
    ),
    forbid=("sklearn.preprocessing.PolynomialFeatures",),
    library=stand_ins.inhomogeneous_features,
    accept=feedback.has_the_same_dot_products,
    explain=feedback.compare_dot_products,
    reveal=False,  # the expected columns are the answer
)
def inhomogeneous_features(X: np.ndarray) -> np.ndarray:
    """Return six features (N, 6) for each row of X (N, 2), in any order of columns.

    The dot product of the features of x and the features of z must be (x·z + 1)^2.
    """
    return np.column_stack([quadratic_features(X), np.sqrt(2) * X, np.ones(len(X))])


@inhomogeneous_features.alternative
def by_degree(X: np.ndarray) -> list[list[float]]:
    r = 2**0.5
    return [[1, r * a, r * b, a * a, r * a * b, b * b] for a, b in X]


@inhomogeneous_features.mistake("The columns x₁ and x₂ need a factor too: together they must give 2·x·z.")
def bare_linear_terms(X: np.ndarray) -> np.ndarray:
    return np.column_stack([quadratic_features(X), X, np.ones(len(X))])


@inhomogeneous_features.mistake(
    "The factor 2 of 2·x·z is shared between x and z, so each gets its square root."
)
def doubled_linear_terms(X: np.ndarray) -> np.ndarray:
    return np.column_stack([quadratic_features(X), 2 * X, np.ones(len(X))])


@inhomogeneous_features.mistake("One column is missing. The term 1 needs a feature too: a constant.")
def no_constant(X: np.ndarray) -> np.ndarray:
    return np.column_stack([quadratic_features(X), np.sqrt(2) * X])


def _pair(rng: np.random.Generator, n: int, m: int, features: int = 2) -> Arguments:
    return rng.uniform(-1.5, 1.5, (n, features)).round(2), rng.uniform(-1.5, 1.5, (m, features)).round(2)


@exercise(
    points=1,
    example=(POINTS, OTHERS, 2, 1.0),
    cases={
        "no constant": lambda rng: (*_pair(rng, 3, 5), int(rng.integers(2, 4)), 0.0),
        "an odd degree": lambda rng: (*_pair(rng, 6, 2), int(rng.choice([3, 5])), rng.uniform(0.2, 0.8)),
        "as many rows in X as in Z": lambda rng: (*_pair(rng, 4, 4), 2, rng.uniform(1.2, 3)),
        "more features": lambda rng: (*_pair(rng, 2, 4, 5), 4, rng.uniform(1.2, 3)),
    },
    hints=(
        "First make the table of all the dot products, with a row for each row of `X`.",
        r"Entry $(i, j)$ is $(x_i \cdot z_j + c)^{\text{degree}}$.",
        "One matrix product with `Z.T` gives the whole table, and `**` acts on each entry.",
    ),
    forbid=LIBRARY_KERNELS,
    library=stand_ins.polynomial_kernel,
)
def polynomial_kernel(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    """Return the (N, M) matrix of (x·z + c)^degree for the rows x of X (N, d) and z of Z (M, d)."""
    dot_products = X @ Z.T
    return (dot_products + c) ** degree


@polynomial_kernel.alternative
def pair_by_pair(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> list[list[float]]:
    return [[pow(np.dot(x, z) + c, degree) for z in Z] for x in X]


@polynomial_kernel.mistake(
    "These are the powers of the dot products alone. Add `c` to each before taking the power."
)
def no_c(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    return (X @ Z.T) ** degree


@polynomial_kernel.mistake("The matrix is transposed. Row i belongs to `X[i]` and column j to `Z[j]`.")
def transposed(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    return (Z @ X.T + c) ** degree


@polynomial_kernel.mistake("`c` is added after the power. It belongs inside the brackets.")
def c_outside(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    return (X @ Z.T) ** degree + c


@polynomial_kernel.mistake("The power is always 2. Use `degree`.")
def always_squared(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    return (X @ Z.T + c) ** 2


@polynomial_kernel.mistake("The constant is always 1. Use `c`.")
def c_is_one(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    return (X @ Z.T + 1) ** degree


@polynomial_kernel.mistake(
    "The shapes do not fit. `@` pairs rows with columns, so the samples of `Z` must be columns: `Z.T`."
)
def not_transposed(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    return (X @ Z + c) ** degree


@polynomial_kernel.mistake(
    "The dot products are divided by the number of features, as in scikit-learn. Use them as they are."
)
def scaled_products(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    return (X @ Z.T / X.shape[1] + c) ** degree


@exercise(
    points=2,
    example=(POINTS, OTHERS, 0.25),
    cases={
        "a wide kernel": lambda rng: (*_pair(rng, 3, 5), rng.uniform(0.05, 0.3)),
        "a narrow kernel": lambda rng: (*_pair(rng, 6, 4), rng.uniform(1.5, 3)),
        "a set against itself": lambda rng: (X := _pair(rng, 4, 1)[0], X, rng.uniform(0.3, 0.6)),
        "more features": lambda rng: (*_pair(rng, 3, 2, 5), rng.uniform(0.1, 0.4)),
    },
    hints=(
        "First make the table of squared distances, as for the nearest neighbours.",
        r"Entry $(i, j)$ is $\exp(-\gamma \sum_k (x_{ik} - z_{jk})^2)$.",
        "`X[:, None] - Z` has the shape (N, M, d). Square it, and sum over the last axis.",
    ),
    forbid=LIBRARY_KERNELS,
    library=stand_ins.rbf_kernel,
)
def rbf_kernel(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    """Return the (N, M) matrix of exp(-gamma·|x - z|^2) for the rows of X (N, d) and Z (M, d)."""
    squared = (X**2).sum(axis=1)[:, None] - 2 * X @ Z.T + (Z**2).sum(axis=1)
    return np.exp(-gamma * squared)


@rbf_kernel.alternative
def from_differences(X: np.ndarray, Z: np.ndarray, gamma: float) -> list[np.ndarray]:
    return [np.exp(-gamma * np.linalg.norm(Z - x, axis=1) ** 2) for x in X]


@rbf_kernel.alternative
def from_cdist(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return np.exp(-gamma * cdist(X, Z, "sqeuclidean"))


@rbf_kernel.mistake("The distance is not squared. `np.linalg.norm` takes a square root that you must undo.")
def not_squared(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * np.linalg.norm(X[:, None] - Z, axis=2))


@rbf_kernel.mistake(
    "`gamma` is used as the σ of a Gaussian. It already stands for 1/(2σ²): just multiply by it."
)
def gamma_as_sigma(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-((X[:, None] - Z) ** 2).sum(axis=2) / (2 * gamma**2))


@rbf_kernel.mistake(
    "The exponent is positive, so far points count as the most alike. "
    "It is −gamma times the squared distance."
)
def grows_with_distance(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(gamma * ((X[:, None] - Z) ** 2).sum(axis=2))


@rbf_kernel.mistake("The matrix is transposed. It needs a row for each row of `X`.")
def rows_for_z(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * ((Z[:, None] - X) ** 2).sum(axis=2))


@rbf_kernel.mistake(
    "`X - Z` pairs each row with one other only. You need every pair: use two loops, or `X[:, None] - Z`."
)
def row_by_same_row(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * np.linalg.norm(X - Z) ** 2)


@rbf_kernel.mistake("The differences are added and then squared. Square each one first.")
def square_of_sum(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * (X[:, None] - Z).sum(axis=2) ** 2)


@rbf_kernel.mistake(
    "The squared distance is divided by 2·`gamma`, as if that were a variance. Multiply by `gamma`."
)
def gamma_as_variance(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-((X[:, None] - Z) ** 2).sum(axis=2) / (2 * gamma))
