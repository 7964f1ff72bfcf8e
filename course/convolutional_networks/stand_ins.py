"""What the figures run until an exercise is written.

Students get this file, so each function goes a roundabout way, through a call that its exercise refuses.
Imports are local, so that opening the notebook is quick.
"""

from functools import lru_cache
from typing import Any

import numpy as np


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    from scipy.sparse import coo_array

    return coo_array((np.ones(len(truth), dtype=int), (truth, predicted)), (n_classes, n_classes)).toarray()


def precision_recall(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.preprocessing import normalize

    return np.diag(normalize(confusion, "l1", axis=0)), np.diag(normalize(confusion, "l1", axis=1))


def k_folds(n: int, k: int) -> list[np.ndarray]:
    from sklearn.model_selection import KFold

    return [test for _, test in KFold(k).split(np.empty(n))]


def wilson_interval(right: int, n: int, z: float) -> tuple[float, float]:
    from scipy.linalg import companion

    low, high = np.sort(np.linalg.eigvals(companion([n + z**2, -2 * right - z**2, right**2 / n])))
    return low, high


def principal_components(X: np.ndarray, k: int) -> np.ndarray:
    from sklearn.decomposition import PCA

    return PCA(k, svd_solver="covariance_eigh").fit(X).components_


def cross_entropy(scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    from scipy.sparse import csr_array
    from scipy.special import logsumexp, softmax

    n = len(labels)
    targets = csr_array((np.full(n, 1 / n), (np.arange(n), labels)), shape=np.shape(scores))
    return np.mean(logsumexp(scores, axis=1)) - (targets * scores).sum(), softmax(
        scores, axis=1
    ) / n - targets


def conv_forward(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    picker, places = _picker(x.shape[1:], w.shape[1:], (1, 1, 1))
    maps = w.reshape(len(w), -1) @ (picker @ _columns(x)).reshape(w[0].size, -1)
    maps += np.reshape(b, (-1, 1))
    return _pictures(maps, (len(w), *places[1:]))


def conv_backward(x: np.ndarray, w: np.ndarray, d_out: np.ndarray) -> tuple[np.ndarray, ...]:
    picker, _ = _picker(x.shape[1:], w.shape[1:], (1, 1, 1))
    blame = _columns(d_out).reshape(len(w), -1)
    dw = (picker @ _columns(x)).reshape(w[0].size, -1) @ blame.T
    dx = picker.T @ (w.reshape(len(w), -1).T @ blame).reshape(-1, len(x))
    return _pictures(dx, x.shape[1:]), dw.T.reshape(w.shape), blame.sum(axis=1)


def max_pool(x: np.ndarray, size: int) -> np.ndarray:
    picker, places = _picker(x.shape[1:], (1, size, size), (1, size, size))
    return _pictures((picker @ _columns(x)).reshape(size**2, -1).max(axis=0), places)


def max_pool_backward(x: np.ndarray, size: int, d_out: np.ndarray) -> np.ndarray:
    picker, _ = _picker(x.shape[1:], (1, size, size), (1, size, size))
    blocks = (picker @ _columns(x)).reshape(size**2, -1)
    precedence = np.arange(size**2, 0, -1, dtype=np.int16)[:, None]
    wins = precedence == ((blocks == blocks.max(axis=0)) * precedence).max(axis=0)
    return _pictures(picker.T @ (wins * _columns(d_out).ravel()).reshape(-1, len(x)), x.shape[1:])


@lru_cache(maxsize=8)
def _picker(shape: tuple[int, ...], window: tuple[int, ...], steps: tuple[int, ...]) -> Any:
    """The sparse matrix that copies out every window of a flattened picture, and the windows' grid."""
    from scipy.sparse import csr_array

    places = tuple((side - span) // step + 1 for side, span, step in zip(shape, window, steps, strict=True))
    corners = np.ravel_multi_index(tuple(np.indices(places).reshape(3, -1) * np.c_[list(steps)]), shape)
    offsets = np.ravel_multi_index(tuple(np.indices(window).reshape(3, -1)), shape)
    picked = np.add.outer(offsets, corners).ravel()
    entries = np.ones(len(picked), dtype=np.float32), picked, np.arange(len(picked) + 1)
    return csr_array(entries, (len(picked), np.prod(shape))), places


def _columns(pictures: np.ndarray) -> np.ndarray:
    """A column for each picture, so that the innermost loops run over the batch."""
    return np.ascontiguousarray(np.moveaxis(pictures, 0, -1)).reshape(-1, len(pictures))


def _pictures(columns: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.moveaxis(columns.reshape(*shape, -1), -1, 0)
