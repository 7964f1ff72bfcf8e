"""The characters are balanced, reproducible and as hard as the overfitting lesson needs."""

import numpy as np
from scipy.special import expit

from course import datasets
from data import make_characters


def accuracies(n, epochs):
    """Train a 100-40-34 logistic network on squared error; score it on its n samples and the last 3,000."""
    X, y = datasets.characters()
    X -= X.mean(0)
    targets = np.eye(34)[y]
    rng = np.random.default_rng(0)
    W, b, V, c = rng.normal(0, 0.3, (100, 40)), np.zeros(40), rng.normal(0, 0.2, (40, 34)), np.full(34, -3.0)
    for _ in range(epochs):
        for batch in rng.permutation(n).reshape(-1, 20):
            hidden = expit(X[batch] @ W + b)
            output = expit(hidden @ V + c)
            outer = 0.3 * (output - targets[batch]) * output * (1 - output)
            inner = outer @ V.T * hidden * (1 - hidden)
            V, c = V - hidden.T @ outer, c - outer.sum(0)
            W, b = W - X[batch].T @ inner, b - inner.sum(0)
    right = (expit(X @ W + b) @ V + c).argmax(1) == y
    return right[:n].mean(), right[-3000:].mean()


def test_the_classes_are_balanced_and_shuffled():
    X, y = datasets.characters()
    assert datasets.CHARACTERS == "0123456789ABCDEFGHJKLMNPQRSTUVWXYZ"
    assert X.shape == (15300, 100)
    assert (X.min(), X.max()) == (0, 1)
    assert np.median(X) < 0.2
    assert list(np.bincount(y)) == [450] * 34
    assert np.bincount(y[:500]).min() >= 14
    assert np.mean(np.diff(y) == 1) < 0.1


def test_the_script_reproduces_the_first_characters():
    pixels, labels = make_characters.generate(rounds=5)
    X, y = datasets.characters()
    np.testing.assert_array_equal(labels, y[: len(labels)])
    # Font rasterisers differ at the edges of letters.
    assert np.abs(pixels / 255 - X[: len(labels)]).mean() < 0.02


def test_500_samples_overfit():
    train, test = accuracies(500, epochs=300)
    assert train > 0.97
    assert test < 0.85


def test_10000_samples_generalise():
    train, test = accuracies(10000, epochs=30)
    assert 0.93 < test < 0.97
    assert train - test < 0.05
