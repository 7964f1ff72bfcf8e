"""The size of a network, and its outputs."""

import numpy as np

from course.learning_systems import stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise
from solutions.learning_systems.logistic import sigmoid

TINY_NETWORK = [
    (np.array([[1.0, -1.0], [0.5, 2.0]]), np.array([-1.0, 1.0])),
    (np.array([[4.0], [-2.0]]), np.array([-1.0])),
]
TINY_INPUT = np.array([[1.0, 0.0]])
FRAMEWORKS = ("sklearn.neural_network", "torch", "jax", "tensorflow")


def network_case(rng: np.random.Generator, sizes: list[int], samples: int) -> Arguments:
    shapes = zip(sizes, sizes[1:], strict=False)
    layers = [(rng.normal(0, 1, shape).round(2), rng.normal(0, 1, shape[1]).round(2)) for shape in shapes]
    return layers, rng.normal(0, 1, (samples, sizes[0])).round(2)


@exercise(
    points=1,
    example=([2, 3, 1],),
    cases={
        "no hidden layer": lambda rng: (rng.choice(range(2, 40), 2, False).tolist(),),
        "one hidden layer": lambda rng: (rng.choice(range(2, 40), 3, False).tolist(),),
        "several hidden layers": lambda rng: (rng.choice(range(2, 40), rng.integers(4, 7), False).tolist(),),
    },
    hints=(
        "Go through the layers after the input. Each neuron has a weight for each input, and one bias.",
        "A layer of $n$ neurons with $m$ inputs has $m n + n$ parameters.",
        "`zip(layer_sizes, layer_sizes[1:])` gives each size together with the next.",
    ),
    forbid=FRAMEWORKS,
    library=stand_ins.count_parameters,
)
def count_parameters(layer_sizes: list) -> int:
    """Return the number of weights and biases in a fully connected network.

    The first size is the number of inputs; the others are the numbers of neurons in each layer.
    """
    weights_by_layer = [layer_sizes[i - 1] * layer_sizes[i] for i in range(1, len(layer_sizes))]
    biases_by_layer = layer_sizes[1:]
    return sum(weights_by_layer) + sum(biases_by_layer)


@count_parameters.alternative
def with_arrays(layer_sizes: list) -> int:
    sizes = np.array(layer_sizes)
    return sizes[:-1] @ sizes[1:] + sizes[1:].sum()


@count_parameters.mistake("These are the weights alone. Every neuron has a bias too.")
def no_biases(layer_sizes: list) -> int:
    return np.dot(layer_sizes[:-1], layer_sizes[1:])


@count_parameters.mistake(
    "The inputs have been given biases. They are not neurons: they only pass numbers on."
)
def biased_inputs(layer_sizes: list) -> int:
    return np.dot(layer_sizes[:-1], layer_sizes[1:]) + sum(layer_sizes)


@count_parameters.mistake("There is one bias for each layer here, but each neuron has its own.")
def one_bias_a_layer(layer_sizes: list) -> int:
    return np.dot(layer_sizes[:-1], layer_sizes[1:]) + len(layer_sizes) - 1


@count_parameters.mistake("The biases are counted by a layer's inputs. Count them by its neurons.")
def biases_by_inputs(layer_sizes: list) -> int:
    return np.dot(layer_sizes[:-1], layer_sizes[1:]) + sum(layer_sizes[:-1])


@exercise(
    points=2,
    example=(TINY_NETWORK, TINY_INPUT),
    cases={
        "no hidden layer": lambda rng: network_case(rng, [3, 2], 4),
        "one hidden layer": lambda rng: network_case(rng, [2, 5, 1], 3),
        "layers of equal size": lambda rng: network_case(rng, [3, 3, 3], 3),
        "a deep network, one sample": lambda rng: network_case(rng, [4, 3, 5, 2, 3], 1),
    },
    hints=(
        "Loop over the layers. What comes out of one goes into the next.",
        r"One layer turns $A$ into $\sigma(A W + b)$, and the first $A$ is $X$.",
        "`for W, b in layers:` unpacks each pair, and `b` broadcasts over the rows of `A @ W`.",
    ),
    forbid=FRAMEWORKS,
    library=stand_ins.forward,
)
def forward(layers: list, X: np.ndarray) -> np.ndarray:
    """Return the network's outputs (N, outputs) for the samples X (N, inputs).

    `layers` is a list of pairs (W, b), first layer first. W is (inputs, neurons), b (neurons,).
    Every layer, the last included, ends in the logistic function with slope 1.
    """
    A = X
    for W, b in layers:
        A = 1 / (1 + np.exp(-(A @ W + b)))
    return A


@forward.alternative
def recursively(layers: list, X: np.ndarray) -> list:
    def through(rest: list, x: np.ndarray) -> np.ndarray:
        return through(rest[1:], sigmoid(rest[0][0].T @ x + rest[0][1])) if rest else x

    return [through(layers, x) for x in X]


@forward.mistake(
    "The last layer lacks its activation. Here the outputs go through the logistic function too."
)
def linear_output(layers: list, X: np.ndarray) -> np.ndarray:
    for W, b in layers[:-1]:
        X = sigmoid(X @ W + b)
    return X @ layers[-1][0] + layers[-1][1]


@forward.mistake(
    "The hidden layers' outputs go on without their activation, "
    "so the layers collapse into one. Each needs σ."
)
def linear_inside(layers: list, X: np.ndarray) -> np.ndarray:
    for W, b in layers:
        X = X @ W + b
    return sigmoid(X)


@forward.mistake("The outputs are those of a network without biases. Each layer is σ(A W + b).")
def unbiased(layers: list, X: np.ndarray) -> np.ndarray:
    for W, _ in layers:
        X = sigmoid(X @ W)
    return X


@forward.mistake("The bias is added after the activation. It belongs inside: σ(A W + b).")
def bias_outside(layers: list, X: np.ndarray) -> np.ndarray:
    for W, b in layers:
        X = sigmoid(X @ W) + b
    return X


@forward.mistake("This is the output of the first layer, as when a `return` is inside the loop.")
def returns_early(layers: list, X: np.ndarray) -> np.ndarray:
    return sigmoid(X @ layers[0][0] + layers[0][1])


@forward.mistake(
    "Every layer is fed `X`. From the second layer on, the input is the output of the layer before."
)
def always_from_x(layers: list, X: np.ndarray) -> np.ndarray:
    return [sigmoid(X @ W + b) for W, b in layers][-1]


@forward.mistake("The product is the wrong way round. Samples are rows here, so it is `A @ W`.")
def weights_first(layers: list, X: np.ndarray) -> np.ndarray:
    for W, b in layers:
        X = sigmoid(W @ X + b)
    return X


@forward.mistake("The hidden layers use ReLU. Here every layer ends in the logistic function.")
def relu_inside(layers: list, X: np.ndarray) -> np.ndarray:
    A = X
    for W, b in layers[:-1]:
        A = np.maximum(A @ W + b, 0)
    return 1 / (1 + np.exp(-(A @ layers[-1][0] + layers[-1][1])))


@forward.mistake("The hidden layers use tanh. Here every layer ends in the logistic function.")
def tanh_inside(layers: list, X: np.ndarray) -> np.ndarray:
    A = X
    for W, b in layers[:-1]:
        A = np.tanh(A @ W + b)
    return 1 / (1 + np.exp(-(A @ layers[-1][0] + layers[-1][1])))
