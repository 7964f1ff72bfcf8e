"""The gradient of a network's squared error."""

import numpy as np

from course.learning_systems import feedback, stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise
from solutions.learning_systems.logistic import sigmoid
from solutions.learning_systems.networks import FRAMEWORKS, TINY_INPUT, TINY_NETWORK, forward, network_case


def _batch(rng: np.random.Generator, sizes: list[int], samples: int) -> Arguments:
    return *network_case(rng, sizes, samples), rng.choice([0.1, 0.9], (samples, sizes[-1]))


@exercise(
    points=5,
    example=(TINY_NETWORK, TINY_INPUT, np.array([[0.9]])),
    cases={
        "no hidden layer": lambda rng: _batch(rng, [3, 2], 4),
        "one hidden layer, one sample": lambda rng: _batch(rng, [2, 4, 3], 1),
        "one hidden layer, a batch": lambda rng: _batch(rng, [3, 4, 1], 5),
        "layers of equal size": lambda rng: _batch(rng, [3, 3, 3, 3], 3),
        "a deep network": lambda rng: _batch(rng, [2, 4, 3, 5, 2], 6),
    },
    hints=(
        "Go forward first, and keep `X` and every layer's output in a list. Then walk the layers backwards, "
        "carrying one array `delta` with a row for each sample and a column for each neuron.",
        r"Start from $\delta = (Y - D) \odot Y \odot (1 - Y)$. A layer with the input $A$ has the gradients "
        r"$A^T \delta$ and the column sums of $\delta$, and hands back $(\delta W^T) \odot A \odot (1 - A)$.",
        "$\\odot$ is `*`, and the other products are `@`. `reversed(range(len(layers)))` counts down, and "
        "`gradients.insert(0, pair)` keeps the first layer first.",
    ),
    forbid=(*FRAMEWORKS, "scipy.optimize.approx_fprime"),
    library=stand_ins.backprop,
    explain=feedback.name_wrong_layer,
)
def backprop(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    """Return the gradient of E = sum((D - Y)^2) / 2 as a list of pairs (dW, db), first layer first.

    Y is the output of the network `layers` for X, as in `forward`, and D holds the targets.
    The sum runs over all samples and outputs. Each dW and db has the shape of its W and b.
    """
    A = [X]
    for W, b in layers:
        A.append(1 / (1 + np.exp(-(A[-1] @ W + b))))
    delta = (A[-1] - D) * A[-1] * (1 - A[-1])
    gradients: list = []
    for i in reversed(range(len(layers))):
        gradients.insert(0, (A[i].T @ delta, delta.sum(axis=0)))
        delta = (delta @ layers[i][0].T) * A[i] * (1 - A[i])
    return gradients


@backprop.alternative
def sample_by_sample(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    totals = [[np.zeros_like(W), np.zeros_like(b)] for W, b in layers]
    for x, d in zip(X, D, strict=True):
        outputs = [x]
        for W, b in layers:
            outputs.append(sigmoid(outputs[-1] @ W + b))
        blame = outputs[-1] - d
        for i in range(len(layers) - 1, -1, -1):
            delta = blame * outputs[i + 1] * (1 - outputs[i + 1])
            totals[i][0] += np.outer(outputs[i], delta)
            totals[i][1] += delta
            blame = layers[i][0] @ delta
    return totals


@backprop.oracle
def complex_step(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    """The imaginary part of E(w + ih) is h times the derivative, free of cancellation."""
    nudged = [[array.astype(complex) for array in layer] for layer in layers]
    gradients = [[np.zeros(array.shape) for array in layer] for layer in layers]
    for array, gradient in zip(sum(nudged, []), sum(gradients, []), strict=True):
        for index in np.ndindex(array.shape):
            array[index] += 1e-20j
            gradient[index] = np.sum((D - forward(nudged, X)) ** 2).imag / 2e-20
            array[index] -= 1e-20j
    return gradients


@backprop.mistake(
    "Every layer's weights and biases have the wrong sign. The output layer's δ starts from Y − D, not D − Y."
)
def downhill(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (D - A[-1]) * A[-1] * (1 - A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake(
    "Every gradient is N times too small. E is a sum over the batch, so do not divide by its size."
)
def averaged(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]) / len(X), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake(
    "The output layer's δ has the factor Y(1 − Y) twice. Each layer's σ′ comes in exactly once."
)
def derivative_twice(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * (A[-1] * (1 - A[-1])) ** 2, []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake(
    "σ′ is taken of each layer's output, which has been through σ already. With the "
    "output A, σ′ is just A(1 − A)."
)
def sigmoid_twice(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * sigmoid(A[-1]) * sigmoid(-A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T * sigmoid(A[i]) * sigmoid(-A[i])
    return gradients[::-1]


@backprop.mistake(
    "The output layer's δ lacks Y(1 − Y). That factor cancels for the cross-entropy, "
    "but not for the squared error."
)
def no_output_derivative(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = A[-1] - D, []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake(
    "The output layer is right, but the hidden layers' weights and biases are not: "
    "their δ lacks the factor A(1 − A)."
)
def no_hidden_derivative(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T
    return gradients[::-1]


@backprop.mistake(
    "The weights' gradients are right in every layer, but the biases' are means. Sum δ over the samples."
)
def mean_of_biases(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.mean(0)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake("Each `db` is a table of one row. Drop `keepdims`, so that it has the shape of `b`.")
def biases_as_rows(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0, keepdims=True)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake("The gradients are right, but the output layer's come first. Reverse the list.")
def output_first(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients


@backprop.mistake(
    "In the hidden layers σ is applied to A, which has been through σ already. The factor is just A(1 − A)."
)
def hidden_sigmoid_twice(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T * sigmoid(A[i]) * sigmoid(-A[i])
    return gradients[::-1]


@backprop.mistake(
    "Each `db` has an entry for each sample, but needs one for each neuron. Sum δ with `axis=0`."
)
def sums_over_neurons(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(1)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake(
    "Each `dW` is made from the layer's output. It needs the layer's input, one place earlier in your list."
)
def outputs_for_inputs(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i + 1].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake(
    "The first layer is left out. `range` omits its end, so counting down to 0 needs the end −1."
)
def skips_first_layer(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]), []
    for i in range(len(layers) - 1, 0, -1):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake("The shapes do not fit. δ goes back through the transpose: `delta @ W.T`.")
def not_transposed(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [forward(layers[:i], X) for i in range(len(layers) + 1)]
    delta, gradients = (A[-1] - D) * A[-1] * (1 - A[-1]), []
    for i in reversed(range(len(layers))):
        gradients.append((A[i].T @ delta, delta.sum(0)))
        delta = delta @ layers[i][0] * A[i] * (1 - A[i])
    return gradients[::-1]


@backprop.mistake(
    "The forward pass leaves out the biases, so every output is wrong before the way back begins. Add `b` "
    "to `A @ W`."
)
def forward_without_biases(layers: list, X: np.ndarray, D: np.ndarray) -> list:
    A = [X]
    for W, _ in layers:
        A.append(1 / (1 + np.exp(-(A[-1] @ W))))
    delta = (A[-1] - D) * A[-1] * (1 - A[-1])
    gradients: list = []
    for i in reversed(range(len(layers))):
        gradients.insert(0, (A[i].T @ delta, delta.sum(axis=0)))
        delta = delta @ layers[i][0].T * A[i] * (1 - A[i])
    return gradients
