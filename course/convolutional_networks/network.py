"""The chapter's two networks and their training, made of the student's layers.

Several sections need them, so they live here, and the notebook prints them with `listing`.
"""

from collections.abc import Callable, Iterator

import numpy as np

from course.convolutional_networks import samples
from course.yours import yours

Weights = dict[str, np.ndarray]
# Takes the scores' gradient, and returns those of the weights and, as "x", of the pictures.
Backward = Callable[[np.ndarray], Weights]
Model = Callable[[Weights, np.ndarray], tuple[np.ndarray, Backward]]

FILTER_SIDE, POOL, HIDDEN = 5, 4, 64
EPOCHS, BATCH = 3, 32


def convolutional(net: Weights, x: np.ndarray) -> tuple[np.ndarray, Backward]:
    # `order` changes no number. It lays them out in memory so that the next layer is quick.
    maps = np.asarray(yours.conv_forward(x, net["w"], net["b"]), x.dtype, order="F")
    pooled = np.asarray(yours.max_pool(maps, POOL), x.dtype)
    features = np.maximum(pooled, 0).reshape(len(x), -1)
    scores = features @ net["V"] + net["c"]

    def backward(d_scores: np.ndarray) -> Weights:
        d_pooled = (d_scores @ net["V"].T).reshape(pooled.shape) * (pooled > 0)
        d_maps = np.asarray(yours.max_pool_backward(maps, POOL, d_pooled), x.dtype, order="C")
        dx, dw, db = map(np.asarray, yours.conv_backward(x, net["w"], d_maps))
        return {"x": dx, "w": dw, "b": db, "V": features.T @ d_scores, "c": d_scores.sum(axis=0)}

    return scores, backward


def dense(net: Weights, x: np.ndarray) -> tuple[np.ndarray, Backward]:
    rows = x.reshape(len(x), -1)
    features = np.maximum(rows @ net["w"] + net["b"], 0)

    def backward(d_scores: np.ndarray) -> Weights:
        d_sums = d_scores @ net["V"].T * (features > 0)
        first = {"w": rows.T @ d_sums, "b": d_sums.sum(axis=0)}
        return first | {"V": features.T @ d_scores, "c": d_scores.sum(axis=0)}

    return features @ net["V"] + net["c"], backward


def train(
    model: Model, net: Weights, x: np.ndarray, y: np.ndarray, epochs: int, rate: float = 0.01, seed: int = 0
) -> Iterator[float]:
    """Train `net` in place with Adam, and yield the loss of each batch."""
    rng = np.random.default_rng(seed)
    means, squares = ({name: np.zeros_like(net[name]) for name in net} for _ in range(2))
    count = int(np.ceil(len(x) / BATCH))
    batches = [batch for _ in range(epochs) for batch in np.array_split(rng.permutation(len(x)), count)]
    for step, batch in enumerate(batches):
        scores, backward = model(net, x[batch])
        loss, d_scores = yours.cross_entropy(scores, y[batch])
        slopes = backward(np.asarray_chkfinite(d_scores, dtype=scores.dtype))
        pace = rate * min(1, 3 * (1 - step / len(batches)))  # slow down for the last third
        for name in net:
            means[name] += 0.1 * (slopes[name] - means[name])
            squares[name] += 0.01 * (slopes[name] ** 2 - squares[name])
            net[name] -= pace * means[name] / (np.sqrt(squares[name]) + 1e-8)
        yield float(loss)


def random_convolutional(shape: tuple[int, ...], classes: int, filters: int = 12, seed: int = 0) -> Weights:
    """`shape` is one picture's: channels, rows, columns."""
    channels, *sides = shape
    if any(side < FILTER_SIDE or (side - FILTER_SIDE + 1) % POOL for side in sides):
        raise ValueError(
            f"The network needs sides of 8, 12, 16, 20, ... pixels, not {sides[0]} × {sides[1]}."
        )
    features = filters * int(np.prod([(side - FILTER_SIDE + 1) // POOL for side in sides]))
    return _random(seed, (filters, channels, FILTER_SIDE, FILTER_SIDE), filters, features, classes)


def random_dense(shape: tuple[int, ...], classes: int, seed: int = 0) -> Weights:
    return _random(seed, (int(np.prod(shape)), HIDDEN), HIDDEN, HIDDEN, classes)


def _random(seed: int, first: tuple[int, ...], biases: int, features: int, classes: int) -> Weights:
    rng = np.random.default_rng(seed)
    w, V = rng.normal(0, 0.03, first), rng.normal(0, features**-0.5, (features, classes))
    net = {"w": w, "b": np.zeros(biases), "V": V, "c": np.zeros(classes)}
    return {name: array.astype(np.float32) for name, array in net.items()}


def probabilities(net: Weights, x: np.ndarray) -> np.ndarray:
    """The softmax of either network's scores. A few pictures at a time need little memory."""
    model = convolutional if net["w"].ndim == 4 else dense
    x = np.asarray(x, dtype=np.float32)
    return softmax_of(np.vstack([model(net, x[at : at + BATCH])[0] for at in range(0, len(x), BATCH)]))


def softmax_of(scores: np.ndarray) -> np.ndarray:
    from scipy.special import softmax

    return softmax(np.asarray_chkfinite(scores), axis=1)


def input_gradient(net: Weights, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How the convolutional network's loss changes with each pixel."""
    scores, backward = convolutional(net, x)
    return backward(np.asarray(yours.cross_entropy(scores, y)[1], dtype=scores.dtype))["x"]


@yours.remembering(4)
def reader(kind: str, seed: int = 0) -> tuple[Weights, list[float]]:
    """A "dense", "convolutional" or "augmented" network that is trained on the digits, and its losses."""
    x, y = samples.training_digits()
    model, start = (dense, random_dense) if kind == "dense" else (convolutional, random_convolutional)
    net, epochs = start(x.shape[1:], 10, seed=seed), EPOCHS
    if kind == "augmented":  # as many steps, but each epoch's pictures are moved anew
        x, y, epochs = samples.shaken(np.tile(x, (EPOCHS, 1, 1, 1)), seed), np.tile(y, EPOCHS), 1
    return net, list(train(model, net, x, y, epochs, seed=seed))
