"""What the figures run until an exercise is written.

Students get this file, so each function goes a roundabout way, through a call that its exercise refuses.
Imports are local, so that opening the notebook is quick.
"""

from copy import copy
from functools import cache, lru_cache
from inspect import signature
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from course.learning_systems.samples import Layers, labelled
from course.style import GREEN, RED


def knn_predict(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(k, algorithm="brute").fit(X_train, y_train).predict(X)


def project(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    from scipy.linalg import qr_multiply

    line = np.array(w, dtype=float)[:, None]
    along = qr_multiply(line, np.asarray(X, dtype=float), mode="right")[0]
    return qr_multiply(line, along.T, mode="left")[0].T


def plot_classes(ax: Axes, X1: np.ndarray, X2: np.ndarray) -> None:
    from numpy.lib.recfunctions import unstructured_to_structured

    for points, colour, marker in ((X1, RED, "o"), (X2, GREEN, "x")):
        table = unstructured_to_structured(points, names=["across", "up"])
        look: dict[str, Any] = {"color": colour, "marker": marker, "linestyle": "", "fillstyle": "none"}
        ax.add_line(Line2D(table["across"], table["up"], **look))
    ax.autoscale_view()


def fisher_direction(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    # scikit-learn divides by N and averages the two covariances: widen each class, and halve the result.
    widened = (X.mean(0) + (X - X.mean(0)) * np.sqrt(len(X) / (len(X) - 1)) for X in (X1, X2))
    model = LinearDiscriminantAnalysis()
    model.priors_ = np.array([0.5, 0.5])
    model._solve_lstsq(*labelled(*widened), None, None)  # `fit` spends most of its time on checks
    return (model.coef_[1] - model.coef_[0]) / 2


def midpoint_threshold(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    from sklearn.utils.class_weight import compute_sample_weight

    X, y = labelled(X1, X2)
    return np.average(X @ w, weights=compute_sample_weight("balanced", y))


def accuracy(w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> float:
    from sklearn.metrics import accuracy_score

    X, y = labelled(X1, X2)
    return 100 * accuracy_score(y, np.digitize(X @ w, [c]))


def best_threshold(w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> float:
    from sklearn.metrics import roc_curve

    X, y = labelled(X1, X2)
    false_rate, true_rate, thresholds = roc_curve(y, X @ w, drop_intermediate=False)
    best = np.argmax(true_rate * len(X1) - false_rate * len(X2))
    return thresholds[best : best + 2].mean()


def window_samples(image: np.ndarray, x: int, y: int) -> np.ndarray:
    from scipy.ndimage import affine_transform

    return np.concatenate(affine_transform(image, np.eye(3), (y - 3, x - 3, 0), (7, 7, 3), float, order=0))


def project_image(image: np.ndarray, w: np.ndarray) -> np.ndarray:
    from scipy.sparse.linalg import aslinearoperator

    return aslinearoperator(image.reshape(-1, 3).astype(float)).matvec(w).reshape(image.shape[:2])


def segment(image: np.ndarray, w: np.ndarray, c: float) -> np.ndarray:
    from scipy.sparse.linalg import aslinearoperator

    heights = aslinearoperator(image.reshape(-1, 3).astype(float)).matvec(w)
    return np.greater_equal(heights, c).reshape(image.shape[:2])


def margin(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    from scipy.linalg import polar

    on_the_boundary = np.linalg.lstsq(np.atleast_2d(w), [-b])[0]
    return np.min(y * np.inner(X - on_the_boundary, polar([w])[0][0]))


def quadratic_features(X: np.ndarray) -> np.ndarray:
    from sklearn.preprocessing import PolynomialFeatures

    return PolynomialFeatures((2, 2), include_bias=False).fit_transform(X)[:, [0, 2, 1]] * np.sqrt([1, 1, 2])


def inhomogeneous_features(X: np.ndarray) -> np.ndarray:
    from scipy.special import factorial
    from sklearn.preprocessing import PolynomialFeatures

    monomials = PolynomialFeatures(2).fit(X)
    powers = np.column_stack([monomials.powers_, 2 - monomials.powers_.sum(axis=1)])
    return monomials.transform(X) * np.sqrt(2 / factorial(powers).prod(axis=1))


def polynomial_kernel(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    from sklearn.metrics import pairwise

    return pairwise.polynomial_kernel(X, Z, degree=degree, gamma=1, coef0=c)


def rbf_kernel(X: np.ndarray, Z: np.ndarray, gamma: float) -> np.ndarray:
    from sklearn.metrics import pairwise

    return pairwise.rbf_kernel(X, Z, gamma=gamma)


def sigmoid(t: np.ndarray, a: float = 1.0) -> np.ndarray:
    from scipy.special import expit

    return expit(np.multiply(a, t))


def softmax(scores: np.ndarray) -> np.ndarray:
    from scipy import special

    return special.softmax(scores, axis=1)


def logistic_gradient(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    from scipy.sparse.linalg import aslinearoperator

    # With labels of ±1, a score t has the slope (tanh(t / 2) - label) / 2.
    samples = aslinearoperator(np.asarray(X, dtype=float))
    slopes = (np.tanh((samples.matvec(w) + b) / 2) - (2.0 * y - 1)) / (2 * len(y))
    return samples.rmatvec(slopes), slopes.sum()


def count_parameters(layer_sizes: list[int]) -> int:
    network = _network(tuple(layer_sizes))
    return sum(array.size for array in network.coefs_ + network.intercepts_)


def forward(layers: Layers, X: np.ndarray) -> np.ndarray:
    return sigmoid(_loaded(layers)._forward_pass_fast(_floats(X), check_input=False))


def backprop(layers: Layers, X: np.ndarray, D: np.ndarray) -> Layers:
    """Asks scikit-learn for the gradient alone: its `fit` is far slower, and swallows an interrupt."""
    network, X = _loaded(layers), _floats(X)
    *_, sums = passed = network._forward_pass([X, *layers])
    network._forward_pass = lambda _: passed  # or `_backprop` would make the same pass again
    # Its output layer is linear, so it gets targets that pull as hard as D does through the sigmoid.
    outputs = sigmoid(sums)
    pull = (D - outputs) * outputs * (1 - outputs)
    blanks = ([None] * len(layers) for _ in range(3))
    _, dW, db = network._backprop(X, sums + len(X) * pull, *_no_weights(), passed, *blanks)
    return list(zip(dW, db, strict=True))


@cache
def _no_weights() -> tuple[None, ...]:
    """The argument for the samples' weights, which scikit-learn before 1.7 (as on Colab) does not take."""
    from sklearn.neural_network import MLPRegressor

    return (None,) if "sample_weight" in signature(MLPRegressor._backprop).parameters else ()


@lru_cache(maxsize=8)
def _network(sizes: tuple[int, ...]) -> Any:
    from sklearn.neural_network import MLPRegressor

    network = MLPRegressor(hidden_layer_sizes=sizes[1:-1], activation="logistic", alpha=0.0, random_state=0)
    network._random_state = np.random.RandomState(0)
    network._initialize(np.zeros((1, sizes[-1])), sizes, np.float64)
    return network


def _loaded(layers: Layers) -> Any:
    network = copy(_network((len(layers[0][0]), *(len(b) for _, b in layers))))
    network.coefs_ = [_floats(W) for W, _ in layers]
    network.intercepts_ = [_floats(b) for _, b in layers]
    return network


def _floats(values: Any) -> np.ndarray:
    """Single precision stays single, which is twice as fast."""
    array = np.asarray(values)
    return array if array.dtype == np.float32 else array.astype(float, copy=False)
