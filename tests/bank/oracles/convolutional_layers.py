import numpy as np
from scipy.optimize import approx_fprime
from scipy.signal import correlate, correlate2d
from scipy.special import log_softmax


def keep_one_component(C, u, v, mean, x):
    values, vectors = np.linalg.eigh(C)
    first = vectors[:, -1]
    rebuilt = mean + np.outer(first, first) @ (x - mean)
    return {"variances": (u @ C @ u, v @ C @ v), "kept": values[-1] / np.trace(C), "rebuilt": rebuilt}


def blame_through_two_layers(x, w, b, blame):
    def loss(x, w):
        return (np.correlate(x, w) + b).reshape(2, 2).max(axis=1) @ blame

    return {
        "sums": np.correlate(x, w) + b,
        "dw": approx_fprime(1.0 * w, lambda w: loss(x, w), 2.0**-10),
        "dx": approx_fprime(1.0 * x, lambda x: loss(x, w), 2.0**-10),
    }


def loss_of_three_scores(scores, label):
    def loss(scores):
        return -log_softmax(scores)[label]

    return {"loss": loss(scores), "gradient": approx_fprime(scores, loss, 1e-5)}


def size_of_a_network(side, count, taps, pool, classes):
    w = np.ones((count, 3, taps, taps))
    features = count * correlate(np.ones((3, side, side)), w[0], "valid")[:, ::pool, ::pool].size
    return {"filters": w.size + count, "features": features, "dense": features * classes + classes}


def map_of_an_edge_filter(x, w, maps):
    sums = correlate2d(x, w, "valid")
    (right,), (negated,) = (
        [letter for letter in maps if np.allclose(maps[letter], (sign * sums).clip(0))] for sign in (1, -1)
    )
    return {"map": right, "negated": negated, "bias": -sums.max()}


def stack_of_three_layers(side, first, pool, second, outer):
    """Each entry of a row is the set of the pixels that reach it."""
    row = [{pixel} for pixel in range(side)]
    for width, step in ((first, 1), (pool, pool), (second, 1)):
        row = [set().union(*row[at : at + width]) for at in range(0, len(row) - width + 1, step)]
    return {"shape": (outer, len(row), len(row)), "field": len(row[0])}
