"""Library equivalents of the chapter's exercises. Each imports what it needs, to keep the set-up light."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from PIL import Image

from course.learning_systems.samples import Layers, labelled
from course.style import GREEN, RED


def knn_predict(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(k, algorithm="brute").fit(X_train, y_train).predict(X)


def project(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    line = np.atleast_2d(w)
    return X @ np.linalg.pinv(line) @ line


def plot_classes(ax: Axes, X1: np.ndarray, X2: np.ndarray) -> None:
    for points, colour, marker in ((X1, RED, "o"), (X2, GREEN, "x")):
        ax.add_line(Line2D(*points.T, color=colour, marker=marker, linestyle="", fillstyle="none"))
    ax.autoscale_view()


def fisher_direction(X1: np.ndarray, X2: np.ndarray) -> np.ndarray:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    # scikit-learn divides by N and averages the two covariances: widen each class, and halve the result.
    widened = (X.mean(0) + (X - X.mean(0)) * np.sqrt(len(X) / (len(X) - 1)) for X in (X1, X2))
    model = LinearDiscriminantAnalysis(solver="lsqr", priors=[0.5, 0.5]).fit(*labelled(*widened))
    return model.coef_[0] / 2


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
    window = Image.fromarray(image).crop((x - 3, y - 3, x + 4, y + 4))
    return np.concatenate(np.asarray(window, dtype=float))


def project_image(image: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.tensordot(image.astype(float), w, axes=1)


def segment(image: np.ndarray, w: np.ndarray, c: float) -> np.ndarray:
    return np.digitize(project_image(image, w), [c]).astype(bool)


def margin(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> float:
    from sklearn.preprocessing import normalize

    on_the_boundary = np.linalg.lstsq(np.atleast_2d(w), [-b])[0]
    return np.min(y * np.inner(X - on_the_boundary, normalize([w])[0]))


def quadratic_features(X: np.ndarray) -> np.ndarray:
    return inhomogeneous_features(X)[:, [3, 5, 4]]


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
    """Numerically: the loss is measured at a small step to either side in each parameter."""
    from scipy.special import log_expit

    step = 1e-5
    scores, nudges = (X @ w + b)[:, None], step * np.column_stack([X, np.ones(len(X))])
    side = (2 * y - 1)[:, None]
    slopes = (log_expit(side * (scores - nudges)) - log_expit(side * (scores + nudges))).mean(0) / (2 * step)
    return slopes[:-1], slopes[-1]


def count_parameters(layer_sizes: list[int]) -> int:
    network = _network(tuple(layer_sizes))
    return sum(array.size for array in network.coefs_ + network.intercepts_)


def forward(layers: Layers, X: np.ndarray) -> np.ndarray:
    return sigmoid(_loaded(layers).predict(X).reshape(len(X), -1))


def backprop(layers: Layers, X: np.ndarray, D: np.ndarray) -> Layers:
    """Lets scikit-learn take one step of length 1, and reads the gradient off the change in the weights."""
    import sklearn

    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        network = _loaded(layers)
        sums = network.predict(X).reshape(D.shape)
        # Its output layer is linear, so it gets targets that pull as hard as D does through the sigmoid.
        pull = (D - sigmoid(sums)) * sigmoid(sums) * sigmoid(-sums)
        network.batch_size, network.loss_curve_ = len(X), []
        network.partial_fit(X, _as_targets(sums + len(X) * pull))
    stepped = zip(layers, network.coefs_, network.intercepts_, strict=True)
    return [(W - W_after, b - b_after) for (W, b), W_after, b_after in stepped]


@lru_cache(maxsize=8)
def _network(sizes: tuple[int, ...]) -> Any:
    from sklearn.neural_network import MLPRegressor

    plain_descent = {"solver": "sgd", "learning_rate_init": 1.0, "momentum": 0.0, "alpha": 0.0}
    network = MLPRegressor(
        hidden_layer_sizes=sizes[1:-1], activation="logistic", shuffle=False, random_state=0, **plain_descent
    )
    return network.partial_fit(np.zeros((1, sizes[0])), _as_targets(np.zeros((1, sizes[-1]))))


def _loaded(layers: Layers) -> Any:
    network = _network((len(layers[0][0]), *(len(b) for _, b in layers)))
    network.coefs_ = [np.array(W, dtype=float) for W, _ in layers]
    network.intercepts_ = [np.array(b, dtype=float) for _, b in layers]
    return network


def _as_targets(table: np.ndarray) -> np.ndarray:
    """scikit-learn warns about a table of one column."""
    return table[:, 0] if table.shape[1] == 1 else table
