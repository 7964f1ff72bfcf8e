"""The cross-entropy of raw scores, with its gradient."""

import numpy as np

from course.convolutional_networks import feedback, stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise


def _scores(rng: np.random.Generator, n: int, classes: int, offsets: list | int = 0) -> Arguments:
    return rng.uniform(-3, 3, (n, classes)).round(2) + offsets, rng.integers(classes, size=n)


def _sure_and_wrong(rng: np.random.Generator) -> Arguments:
    scores, labels = _scores(rng, 3, 4)
    scores[0, labels[0]] -= 900
    return scores, labels


@exercise(
    points=3,
    example=(np.array([[0.0, 0.0], [np.log(3), 0.0]]), np.array([1, 0])),
    cases={
        "more samples than classes": lambda rng: _scores(rng, 6, 3),
        "as many samples as classes": lambda rng: _scores(rng, 4, 4),
        "huge and tiny scores": lambda rng: _scores(rng, 3, 5, [[997], [0], [-997]]),
        "sure and wrong": _sure_and_wrong,
    },
    hints=(
        "Subtract each row's largest score from the row. Then work out the logarithms of the probabilities "
        "directly, since a probability itself may round to 0.",
        r"For shifted scores $s$, $\ln p_k = s_k - \ln \sum_j e^{s_j}$. The loss is the mean of $-\ln p$ "
        "at the labels, and `d_scores` is (p − one-hot) / N.",
        "`axis=1, keepdims=True` gives a column that broadcasts along the rows. `np.eye(K)[labels]` is the "
        "table of one-hot targets, and `log_p[np.arange(N), labels]` picks one entry from each row.",
    ),
    forbid=("scipy.special.*softmax", "sklearn.metrics.log_loss", "sklearn._loss"),
    library=stand_ins.cross_entropy,
    explain=feedback.name_loss_part,
)
def cross_entropy(scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    """Return (loss, d_scores) for raw scores of shape (N, K) and N integer labels.

    The loss is the mean of -ln(softmax(scores) at the label), and d_scores (N, K) is its gradient.
    Both must be right even when scores are as large as 1000 or as small as -1000.
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    n, classes = scores.shape
    one_hot = np.eye(classes)[labels]
    return -np.sum(one_hot * log_p) / n, (np.exp(log_p) - one_hot) / n


@cross_entropy.alternative
def row_by_row(scores: np.ndarray, labels: np.ndarray) -> tuple[float, list]:
    losses, slopes = [], []
    for row, label in zip(scores, labels, strict=True):
        total = np.logaddexp.reduce(row)
        losses.append(total - row[label])
        slopes.append([(np.exp(score - total) - (k == label)) / len(scores) for k, score in enumerate(row)])
    return sum(losses) / len(losses), slopes


@cross_entropy.mistake(
    "Huge scores give nan, as an overflow in `np.exp` does. Subtract each row's largest score."
)
def overflows(scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    p = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    return -np.log(p[np.arange(len(p)), labels]).mean(), (p - np.eye(p.shape[1])[labels]) / len(p)


@cross_entropy.mistake(
    "The loss is infinite where the label's probability rounds to 0. Work out ln p as the shifted score "
    "minus the logarithm of the row's sum.",
    share=0.75,
)
def logarithm_of_zero(scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    p = powers / powers.sum(axis=1, keepdims=True)
    return -np.log(p[np.arange(len(p)), labels]).mean(), (p - np.eye(p.shape[1])[labels]) / len(p)


@cross_entropy.mistake(
    "The loss is too small where the label's probability is tiny, as when 1e-12 is added to p. "
    "Work out ln p as the shifted score minus the logarithm of the row's sum.",
    share=0.75,
)
def softened(scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    p = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
    return -np.log(p[np.arange(len(p)), labels] + 1e-12).mean(), (p - np.eye(p.shape[1])[labels]) / len(p)


@cross_entropy.mistake("`d_scores` is N times too large. The loss is a mean, so its gradient has a 1/N.")
def gradient_of_the_sum(scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    log_p = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
    return -log_p[np.arange(len(labels)), labels].mean(), np.exp(log_p) - np.eye(scores.shape[1])[labels]


@cross_entropy.mistake("Both results are N times too large. Take the mean over the samples, not the sum.")
def summed(scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    log_p = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
    return -log_p[np.arange(len(labels)), labels].sum(), np.exp(log_p) - np.eye(scores.shape[1])[labels]


@cross_entropy.mistake("`d_scores` has the wrong sign. It is the probabilities minus the one-hot targets.")
def downhill(scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    log_p, n = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True), len(labels)
    return -log_p[np.arange(n), labels].mean(), (np.eye(scores.shape[1])[labels] - np.exp(log_p)) / n
