"""Principal components."""

import numpy as np

from course.convolutional_networks import stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise


def _cloud(rng: np.random.Generator, n: int, features: int, k: int) -> Arguments:
    """Away from the origin, with spreads so unlike that rounding cannot change their order."""
    turn = np.linalg.qr(rng.standard_normal((features, features)))[0]
    X = rng.standard_normal((n, features)) * 2.0 ** np.arange(features) @ turn + rng.uniform(3, 9, features)
    return X.round(2), k


@exercise(
    points=2,
    example=(np.array([[9.0, 8.0], [1.0, 2.0], [4.4, 5.8], [5.6, 4.2]]), 2),
    cases={
        "the first of three": lambda rng: _cloud(rng, 12, 3, 1),
        "two of five": lambda rng: _cloud(rng, 20, 5, 2),
        "all four": lambda rng: _cloud(rng, 15, 4, 4),
    },
    hints=(
        "Find the eigenvectors of the covariance matrix, and keep the k with the largest eigenvalues.",
        "`values, vectors = np.linalg.eigh(np.cov(X, rowvar=False))` puts the eigenvectors in the *columns*, "
        "from the *smallest* eigenvalue up. So `vectors.T[::-1]` has them as rows, the largest first.",
        "For each row, `row[np.argmax(np.abs(row))]` is its largest entry. If that is negative, take `-row`.",
    ),
    forbid=("sklearn.decomposition",),
    library=stand_ins.principal_components,
)
def principal_components(X: np.ndarray, k: int) -> np.ndarray:
    """Return the first k principal components of X (samples, features), as the rows of an array.

    Each has length 1, and the one with the most variance comes first. Choose each row's
    sign so that its entry of largest absolute value is positive.
    """
    _, vectors = np.linalg.eigh(np.cov(X, rowvar=False))
    rows = vectors.T[::-1][:k]
    largest = rows[np.arange(k), np.abs(rows).argmax(axis=1)]
    return rows * np.sign(largest)[:, None]


@principal_components.alternative
def by_singular_values(X: np.ndarray, k: int) -> list[np.ndarray]:
    rows = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][:k]
    return [row if row.max() > -row.min() else -row for row in rows]


@principal_components.mistake("These directions have the least variance. `eigh` puts the smallest first.")
def smallest_first(X: np.ndarray, k: int) -> np.ndarray:
    rows = np.linalg.eigh(np.cov(X, rowvar=False))[1].T[:k]
    return np.array([row * np.sign(max(row, key=abs)) for row in rows])


@principal_components.mistake(
    "These are the directions of X as seen from the origin. Subtract the mean first."
)
def not_centred(X: np.ndarray, k: int) -> np.ndarray:
    rows = np.linalg.eigh(X.T @ X)[1].T[::-1][:k]
    return np.array([row * np.sign(max(row, key=abs)) for row in rows])


@principal_components.mistake(
    "The directions are right, but some point the other way. Make each row's largest entry positive."
)
def signs_as_they_come(X: np.ndarray, k: int) -> np.ndarray:
    return np.linalg.eigh(np.cov(X, rowvar=False))[1].T[::-1][:k]


@principal_components.mistake("The components are the columns here. Transpose, so that each is a row.")
def as_columns(X: np.ndarray, k: int) -> np.ndarray:
    rows = np.linalg.eigh(np.cov(X, rowvar=False))[1].T[::-1][:k]
    return np.transpose([row * np.sign(max(row, key=abs)) for row in rows])
