"""What the figures run until an exercise is written.

Students get this file, so each function goes a roundabout way, through a call that its exercise refuses.
Imports are local, so that opening the notebook is quick.
"""

import numpy as np


def linear_discriminants(X: np.ndarray, A: np.ndarray, a0: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LinearRegression

    model = LinearRegression()
    model.coef_, model.intercept_ = A, a0
    return model.predict(X)


def nearest_prototype(X: np.ndarray, prototypes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    from scipy.cluster.vq import vq

    codes, _ = vq(np.asarray(X, dtype=float), np.asarray(prototypes, dtype=float))
    return np.take(labels, codes)


def bisector(e1: np.ndarray, e2: np.ndarray) -> tuple[np.ndarray, float]:
    from scipy.spatial.distance import sqeuclidean
    from sklearn.linear_model import LinearRegression

    # The flattest plane through two opposite heights crosses zero on the bisector.
    plane = LinearRegression().fit([e1, e2], sqeuclidean(e1, e2) * np.array([0.5, -0.5]))
    return plane.coef_, float(plane.intercept_)


def gaussian_density(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    from scipy.stats import multivariate_normal

    return np.atleast_1d(multivariate_normal.pdf(X, mean, cov))


def posterior(likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    from scipy.special import boxcox, softmax

    return softmax(boxcox(likelihoods, 0.0) + boxcox(priors, 0.0), axis=1)


def mean_loss(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> float:
    from scipy.ndimage import map_coordinates

    return float(map_coordinates(loss, [decisions, truth], float, order=0).mean())


def conditional_risk(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    from scipy.sparse.linalg import aslinearoperator

    return aslinearoperator(loss).matmat(np.transpose(posteriors)).T


def bayes_decide(likelihoods: np.ndarray, priors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import Perceptron

    # The rule is a linear classifier whose features are the likelihoods.
    machine = Perceptron()
    machine.coef_, machine.intercept_, machine.classes_ = -loss * priors, 0.0, np.arange(len(loss))
    return machine.predict(likelihoods)


def ratio_threshold(priors: np.ndarray, loss: np.ndarray) -> float:
    from scipy.linalg import null_space

    # The pair of likelihoods at which the two decisions cost the same.
    return float(np.divide(*null_space(np.diff(loss * priors, axis=0)).ravel()))


def minimax_rule(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple[int, float]:
    from scipy.ndimage import extrema

    by_class = [np.average(loss, axis=0, weights=_counts(rule, truth, loss)) for rule in decisions]
    lowest, _, (place,), _ = extrema(np.max(by_class, axis=1))
    return int(place), float(lowest)


def likelihood_ratio(sensitivity: float, specificity: float) -> float:
    from sklearn.metrics import class_likelihood_ratios

    shares = [sensitivity, 1 - sensitivity, specificity, 1 - specificity]
    return float(class_likelihood_ratios([1, 1, 0, 0], [1, 0, 0, 1], sample_weight=shares)[0])


def post_test_probability(prior: float, ratio: float) -> float:
    from scipy.special import boxcox, expit, logit

    return float(expit(logit(prior) + boxcox(ratio, 0.0)))


def _counts(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> np.ndarray:
    return np.histogram2d(decisions, truth, bins=[np.arange(size + 1) for size in loss.shape])[0]
