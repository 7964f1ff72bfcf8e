"""Densities, and Bayes' formula."""

import numpy as np

from course.bayes_decisions import feedback, stand_ins
from grader.exercise import exercise
from solutions.bayes_decisions import draws
from solutions.bayes_decisions.draws import Rng


def _gaussian(rng: Rng, samples: int, features: int) -> tuple[np.ndarray, ...]:
    mean, mixing = rng.normal(0, 2, features), rng.normal(0, 1, (features, features))
    cov = mixing @ mixing.T + 1.5 * np.eye(features)
    return mean + rng.normal(0, 1.3, (samples, features)), mean, cov


@exercise(
    points=3,
    example=(np.array([[1.0, 0.0], [3.0, 0.0], [1.0, 2.0]]), np.array([1.0, 0.0]), np.diag([4.0, 1.0])),
    cases={
        "one feature": lambda rng: _gaussian(rng, 5, 1),
        "two correlated features": lambda rng: _gaussian(rng, 7, 2),
        "many features": lambda rng: _gaussian(rng, 4, int(rng.integers(3, 6))),
        "one sample": lambda rng: _gaussian(rng, 1, 3),
    },
    hints=(
        "Find each sample's squared Mahalanobis distance first: one number for each row of `X`.",
        r"With $D = X - \mu$, that distance is $q_i = \sum_j (D C^{-1})_{ij} D_{ij}$. "
        r"The density is $e^{-q_i/2}$ over $\sqrt{(2\pi)^m \det C}$, for $m$ features.",
        "`np.linalg.inv` and `np.linalg.det` take the matrix. `(P * Q).sum(axis=1)` is the dot product of "
        "each row of `P` with the same row of `Q`.",
    ),
    forbid=("scipy.stats.*multivariate", "sklearn.mixture"),
    library=stand_ins.gaussian_density,
    explain=feedback.explain_density,
)
def gaussian_density(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    """Return the Gaussian density at each row of X, as an array of shape (n,).

    X is (n, m), `mean` is (m,), and `cov` is an invertible (m, m) covariance matrix, also if m = 1.
    """
    D = X - mean
    squared = (D @ np.linalg.inv(cov) * D).sum(axis=1)
    return np.exp(-squared / 2) / np.sqrt((2 * np.pi) ** len(mean) * np.linalg.det(cov))


@gaussian_density.alternative
def row_by_row(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> list:
    scale = np.linalg.det(2 * np.pi * cov) ** -0.5
    return [scale * np.exp(-0.5 * (x - mean) @ np.linalg.solve(cov, x - mean)) for x in X]


@gaussian_density.alternative
def whitened_in_logarithms(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    from scipy.linalg import solve_triangular

    root = np.linalg.cholesky(cov)
    white = solve_triangular(root, (X - mean).T, lower=True)
    return np.exp(-0.5 * (white**2 + np.log(2 * np.pi)).sum(axis=0) - np.log(np.diag(root)).sum())


@gaussian_density.mistake(
    "The values are not divided by the root of the determinant, so a wider bell is no lower."
)
def no_determinant(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    return np.exp(-squared / 2) / (2 * np.pi) ** (len(mean) / 2)


@gaussian_density.mistake("The exponent uses `cov` where its inverse belongs. Use `np.linalg.inv(cov)`.")
def not_inverted(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    return np.exp(-((X - mean) @ cov * (X - mean)).sum(axis=1) / 2) / np.linalg.det(2 * np.pi * cov) ** 0.5


@gaussian_density.mistake("`1 / cov` and `cov**-1` invert each entry. The matrix inverse is `np.linalg.inv`.")
def inverted_by_entry(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ (1 / cov) * (X - mean)).sum(axis=1)
    return np.exp(-squared / 2) / np.linalg.det(2 * np.pi * cov) ** 0.5


@gaussian_density.mistake(
    "The exponent lacks its ½, so the bell falls off too fast. Halve the squared distance."
)
def no_half(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    return np.exp(-squared) / np.linalg.det(2 * np.pi * cov) ** 0.5


@gaussian_density.mistake(
    "The constant fits two features only. Raise 2π to the number of features, under the root."
)
def always_two_features(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    return np.exp(-squared / 2) / (2 * np.pi * np.linalg.det(cov) ** 0.5)


@gaussian_density.mistake("The constant fits one feature only. Each feature brings its own factor of √(2π).")
def always_one_feature(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    return np.exp(-squared / 2) / (2 * np.pi * np.linalg.det(cov)) ** 0.5


@gaussian_density.mistake("The determinant belongs under the square root too.")
def determinant_not_rooted(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    return np.exp(-squared / 2) / ((2 * np.pi) ** (len(mean) / 2) * np.linalg.det(cov))


@gaussian_density.mistake(
    "`D @ inverse @ D.T` pairs every sample with every other. You need only its diagonal: each with itself."
)
def all_pairs(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = (X - mean) @ np.linalg.inv(cov) @ (X - mean).T
    return np.exp(-squared / 2) / np.linalg.det(2 * np.pi * cov) ** 0.5


@gaussian_density.mistake("`2 * np.pi ** m` raises only π to the power. Put brackets round `2 * np.pi`.")
def only_pi_raised(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    return np.exp(-squared / 2) / np.sqrt(2 * np.pi ** len(mean) * np.linalg.det(cov))


@gaussian_density.mistake(
    "2π is raised to the number of samples. `m` is the number of features, `X.shape[1]`."
)
def counts_samples(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    return np.exp(-squared / 2) / np.sqrt((2 * np.pi) ** len(X) * np.linalg.det(cov))


@gaussian_density.mistake("`q` is squared, but it is a squared distance already. The exponent is −q/2.")
def squared_twice(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    return np.exp(-(squared**2) / 2) / np.linalg.det(2 * np.pi * cov) ** 0.5


@gaussian_density.mistake(
    "The distances of all samples are added into one `q`. Sum each row alone, with `axis=1`."
)
def one_distance(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum()
    return np.exp(-squared / 2) / np.linalg.det(2 * np.pi * cov) ** 0.5


@gaussian_density.mistake(
    "The rows of `D @ inverse @ D.T` are summed, which mixes the samples. Take its diagonal."
)
def pairs_summed(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    squared = ((X - mean) @ np.linalg.inv(cov) @ (X - mean).T).sum(axis=1)
    return np.exp(-squared / 2) / np.linalg.det(2 * np.pi * cov) ** 0.5


@gaussian_density.mistake(
    "Only the diagonal of `cov` is used, as in naive Bayes. The features are correlated: use the inverse "
    "and the determinant of the whole matrix."
)
def independent_features(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    variances = np.diag(cov)
    return (np.exp(-((X - mean) ** 2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)).prod(axis=1)


def _evidence(rng: Rng, samples: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    return draws.likelihoods(rng, samples, classes), draws.priors(rng, classes)


def _extreme_evidence(rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    likelihoods, priors = _evidence(rng, 4, 3)
    likelihoods[0] *= 1e-30
    likelihoods[1, rng.integers(3)] = 0
    return likelihoods, priors


@exercise(
    points=2,
    example=(np.array([[0.1, 0.4], [0.3, 0.3], [0.05, 0.8]]), np.array([0.8, 0.2])),
    cases={
        "two classes": lambda rng: _evidence(rng, int(rng.choice([1, 5, 6])), 2),
        "many classes": lambda rng: _evidence(rng, 3, int(rng.integers(4, 7))),
        "as many samples as classes": lambda rng: _evidence(rng, 3, 3),
        "tiny and zero likelihoods": _extreme_evidence,
    },
    hints=(
        "Weigh each likelihood by its class's prior, then scale each sample's row so that it sums to 1.",
        r"$P(s \mid x) = p_s P_s \,/\, \sum_t p_t P_t$, where the sum runs over the classes.",
        "`sum(axis=1, keepdims=True)` gives a column of totals, which divides an (n, R) array row by row.",
    ),
    forbid=("scipy.special.boxcox",),
    library=stand_ins.posterior,
    explain=feedback.explain_posterior,
)
def posterior(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Return the (n, R) posterior probabilities. Each row sums to 1.

    likelihoods[i, s] is the density of class s at sample i, and `priors` holds the R priors.
    A row of likelihoods may be tiny, such as 1e-30, but is never all zero.
    """
    joint = likelihoods * priors
    return joint / joint.sum(axis=1, keepdims=True)


@posterior.alternative
def sample_by_sample(likelihoods: np.ndarray, priors: np.ndarray) -> list:
    return [[p * P / np.dot(row, priors) for p, P in zip(row, priors, strict=True)] for row in likelihoods]


@posterior.alternative
def with_matrices(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    return ((likelihoods @ np.diag(priors)).T / (likelihoods @ priors)).T


@posterior.mistake(
    "These are the posteriors for equally common classes. "
    "Multiply each likelihood by its prior before you normalise."
)
def no_prior(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    return likelihoods / likelihoods.sum(axis=1, keepdims=True)


@posterior.mistake("The columns sum to 1, but the rows should. Sum over the classes, with `axis=1`.")
def wrong_axis(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    return likelihoods * priors / (likelihoods * priors).sum(axis=0)


@posterior.mistake("This is only the top of Bayes' formula. Divide each row by its sum, the evidence.")
def not_normalised(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    return likelihoods * priors


@posterior.mistake("The whole array sums to 1. Each sample needs its own total: give the sum an `axis`.")
def one_total(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    return likelihoods * priors / (likelihoods * priors).sum()


@posterior.mistake(
    "The row totals are lined up with the columns. Keep them as a column, with `keepdims=True`."
)
def totals_as_a_row(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    return likelihoods * priors / (likelihoods * priors).sum(axis=1)


@posterior.mistake("The divisor lacks the priors. It is the sum of likelihood times prior over the classes.")
def evidence_without_priors(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    return likelihoods * priors / likelihoods.sum(axis=1, keepdims=True)


@posterior.mistake(
    "A small constant in the divisor swamps tiny likelihoods. Leave it out: no row is all zero."
)
def padded_divisor(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    return likelihoods * priors / ((likelihoods * priors).sum(axis=1, keepdims=True) + 1e-12)


@posterior.mistake("The divisor adds up the first two classes only. Sum over all of them.")
def evidence_of_two(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    joint = likelihoods * priors
    return joint / joint[:, :2].sum(axis=1, keepdims=True)
