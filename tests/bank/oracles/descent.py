from itertools import pairwise

import numpy as np
from scipy.optimize import approx_fprime
from scipy.special import expit, logit


def one_step_of_descent(w, b, X, y, rate):
    def loss(parameters):
        p = expit(X @ parameters[:2] + parameters[2])
        return -np.log(np.where(y, p, 1 - p)).mean()

    start = np.array([*w, b], dtype=float)
    end = start - rate * approx_fprime(start, loss)
    return {"w": end[:2], "b": end[2]}


def shrinking_four_weights(w, gradient, rate, penalty):
    # The round minimises the loss's tangent, the penalty, and a charge for moving.
    trial = np.arange(-200, 201)[:, None] / 100
    best = trial[np.argmin(gradient * trial + penalty * abs(trial) + (trial - w) ** 2 / (2 * rate), axis=0)]
    return {"w": best, "kept": np.count_nonzero(best)}


def count_of_weights(sizes):
    def counts(layers):
        matrices = [np.zeros(shape) for shape in pairwise(layers)]
        return sum(W.size for W in matrices), sum(len(W.T) for W in matrices)

    weights, biases = counts(sizes)
    more = sum(counts(np.add(sizes, [0, 1, 0, 0]))) - weights - biases
    return {"weights": weights, "biases": biases, "more": more}


def one_step_of_backpropagation(x, u, v, a, y, d, rate):
    b1, b2 = logit(a) - u * x, logit(y) - v * a

    def error(weights):
        return (d - expit(weights[1] * expit(weights[0] * x + b1) + b2)) ** 2 / 2

    hidden, output = approx_fprime(np.array([u, v], dtype=float), error)
    return {"output": output, "hidden": hidden, "u": u - rate * hidden}


def when_to_stop(validation, test, patience):
    last = next(epoch for epoch in range(10) if epoch - validation[: epoch + 1].argmin() == patience)
    kept = validation[: last + 1].argmin()
    return {"last": last, "kept": kept, "report": test[kept]}
