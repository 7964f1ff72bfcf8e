import numpy as np
from scipy.optimize import linprog
from sklearn.metrics.pairwise import polynomial_kernel


def margin_of_a_line(w, b, X, y):
    biases = np.arange(-60, 60, 0.25)
    margins = (y * (X @ w + biases[:, None])).min(axis=1) / np.hypot(*w)
    return {"margin": margins[biases == b], "bias": biases[margins.argmax()], "widest": margins.max()}


def price_of_slack(w, b, C, X, y):
    cheapest = linprog(np.full(4, C), A_ub=-np.eye(4), b_ub=y * (X @ w + b) - 1)
    return {"slacks": cheapest.x, "cost": w @ w / 2 + cheapest.fun}


def features_of_a_kernel(a, c, x, z):
    U, V = np.random.default_rng(0).normal(size=(2, 20, 2))
    first, second = (U * V).T
    rest = polynomial_kernel(U, V, 2, a, c).diagonal() - a**2 * (first**2 + second**2)
    p, q, r = np.linalg.lstsq(np.column_stack([first * second, first + second, np.ones(20)]), rest)[0]

    def lifted(x1, x2):
        return np.array([a * x1**2, a * x2**2, p**0.5 * x1 * x2, q**0.5 * x1, q**0.5 * x2, r**0.5])

    return {"factors": (p, q, r), "product": lifted(*x) @ lifted(*z)}


def score_from_support_vectors(X, y, alphas, b, x):
    def lifted(sample):
        return np.outer([*sample, 1], [*sample, 1]).ravel()

    w = (alphas * y) @ np.array([lifted(sample) for sample in X])
    score = w @ lifted(x) + b
    return {"score": score, "label": 1 if score > 0 else -1}
