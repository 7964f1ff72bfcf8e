"""The logistic function, softmax and the gradient of the cross-entropy."""

import numpy as np

from course.learning_systems import feedback, stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise
from solutions.learning_systems.cases import cloud, direction


@exercise(
    points=1,
    example=(np.array([-1.0, 0.0, 1.0]), 2.0),
    cases={
        "the default slope": lambda rng: (rng.uniform(-5, 5, 6).round(2),),
        "a steep slope": lambda rng: (rng.uniform(-1, 1, 5).round(2), rng.uniform(2, 6)),
        "a table, and a gentle slope": lambda rng: (rng.integers(-90, 91, (2, 3)), rng.uniform(0.01, 0.06)),
        "far from zero": lambda rng: (np.array([-1000, rng.uniform(-2, 2), 1000]), rng.uniform(1.5, 3)),
    },
    hints=(
        "The formula works on a whole array at once. Check what it does at −1000 and at 1000.",
        r"$1 / (1 + e^{-at})$ survives an overflow, as $1/\infty = 0$. But $e^{at} / (1 + e^{at})$ becomes "
        r"$\infty / \infty$.",
        r"Use `np.exp`, not `math.exp`. For no overflow warning at all, $\sigma(t) = (1 + \tanh(t/2)) / 2$.",
    ),
    forbid=("scipy.special.expit",),
    library=stand_ins.sigmoid,
)
def sigmoid(t: np.ndarray, a: float = 1.0) -> np.ndarray:
    """Return 1 / (1 + exp(-a·t)) for each entry of the array t, which may have any shape.

    The result must be finite even for t = -1000 and t = 1000. An overflow warning is no fault.
    """
    # The same function, written so that nothing overflows.
    return (1 + np.tanh(a * t / 2)) / 2


@sigmoid.alternative
def as_printed(t: np.ndarray, a: float = 1.0) -> np.ndarray:
    return 1 / (1 + np.exp(-a * t))


@sigmoid.alternative
def with_clipping(t: np.ndarray, a: float = 1.0) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(a * t, -30, 30)))


@sigmoid.mistake("The curve falls instead of rising. The exponent is −a·t.")
def falling(t: np.ndarray, a: float = 1.0) -> np.ndarray:
    return 1 / (1 + np.exp(a * t))


@sigmoid.mistake("The curve has the slope 1, whatever `a` is. The exponent is −a·t.")
def ignores_slope(t: np.ndarray, a: float = 1.0) -> np.ndarray:
    return 1 / (1 + np.exp(-t))


@sigmoid.mistake("At t = 1000 this is infinity over infinity, which is nan. Use the form with 1 on top.")
def overflows(t: np.ndarray, a: float = 1.0) -> np.ndarray:
    return np.exp(a * t) / (1 + np.exp(a * t))


@sigmoid.mistake("`1 / 1 + ...` divides 1 by 1. Put the whole denominator in brackets.")
def no_brackets(t: np.ndarray, a: float = 1.0) -> np.ndarray:
    return 1 / 1 + np.exp(-a * t)


def _scores(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    return rng.uniform(-3, 3, (rows, columns)).round(2)


@exercise(
    points=2,
    example=(np.array([[0.0, 0.0, 0.0], [1.0, 2.0, 3.0]]),),
    cases={
        "more samples than classes": lambda rng: (_scores(rng, 5, 3),),
        "as many samples as classes": lambda rng: (_scores(rng, 4, 4),),
        "huge scores": lambda rng: (_scores(rng, 2, 5) + [-997, 997, -997, 997, -997],),
        "huge and tiny rows together": lambda rng: (_scores(rng, 3, 4) + [[997], [0], [-997]],),
    },
    hints=(
        "Exponentiate, then divide each row by its own sum. But make the scores safe first.",
        "Subtracting one number from a whole row changes nothing. Subtract the row's largest score.",
        "`axis=1, keepdims=True` makes `max` and `sum` give a column that broadcasts along the rows.",
    ),
    forbid=("scipy.special.*softmax", "sklearn.utils.extmath.softmax"),
    library=stand_ins.softmax,
)
def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn each row of `scores` (samples, classes) into probabilities that sum to 1.

    The result must be right even when scores are as large as 1000 or as small as -1000.
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    powers = np.exp(shifted)
    return powers / powers.sum(axis=1, keepdims=True)


@softmax.alternative
def in_logarithms(scores: np.ndarray) -> list[np.ndarray]:
    return [np.exp(row - np.logaddexp.reduce(row)) for row in scores]


@softmax.mistake("The columns sum to 1, but each sample is a row. Work along `axis=1`.")
def along_columns(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=0))
    return powers / powers.sum(axis=0)


@softmax.mistake(
    "One maximum is subtracted from the whole table, so a row far below it becomes 0 / 0. Use each row's own."
)
def one_maximum(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max())
    return powers / powers.sum(axis=1, keepdims=True)


@softmax.mistake(
    "`np.exp(1000)` overflows. Subtract each row's largest score before the exponential: "
    "the answer stays the same."
)
def no_shift(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


@softmax.mistake("The whole table sums to 1, but each row should. Give `sum` an axis.")
def one_sum(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum()


@softmax.mistake("Without `keepdims=True` the rows' sums line up with the columns instead of with the rows.")
def loses_the_axis(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1)


@softmax.mistake(
    "After this shift a score can still be above 709, and overflow. Only the row's largest is safe to "
    "subtract."
)
def shifted_by_mean(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.mean(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@softmax.mistake("Without `keepdims=True` the rows' maxima line up with the columns. The sums need it too.")
def maxima_lose_the_axis(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1))
    return powers / powers.sum(axis=1)


@softmax.mistake(
    "Clipping makes different scores equal. Subtract each row's largest score, which keeps the differences."
)
def clipped(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(np.clip(scores, -700, 700))
    return powers / powers.sum(axis=1, keepdims=True)


@softmax.mistake(
    "This is the softmax of one vector, so the whole table sums to 1. Take the maximum and the sum of "
    "each row: `axis=1, keepdims=True`."
)
def whole_table(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max())
    return powers / powers.sum()


@softmax.mistake(
    "The whole table sums to 1, and `np.exp(1000)` overflows. Subtract each row's maximum, and divide by "
    "each row's sum."
)
def whole_table_unshifted(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores) / np.exp(scores).sum()


@softmax.mistake(
    "The columns sum to 1, but each sample is a row; and `np.exp(1000)` overflows. Subtract each row's "
    "maximum, and sum along `axis=1`."
)
def columns_unshifted(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores) / np.exp(scores).sum(axis=0)


@softmax.mistake(
    "The columns sum to 1, and one maximum serves the whole table. Each sample is a row: take its own "
    "maximum and sum, with `axis=1, keepdims=True`."
)
def columns_with_one_maximum(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max())
    return powers / powers.sum(axis=0)


def _model(rng: np.random.Generator, n: int, features: int, ones: int) -> Arguments:
    y = rng.permutation(np.arange(n) < ones).astype(int)
    sign = 1 if 2 * ones > n else -1
    return direction(rng, features) / 4, sign * round(rng.uniform(0.3, 1.5), 2), cloud(rng, n, features), y


@exercise(
    points=3,
    example=(np.zeros(2), 0.0, np.array([[2.0, 0.0], [0.0, 4.0], [1.0, 1.0]]), np.array([1, 0, 1])),
    cases={
        "mostly class 0": lambda rng: _model(rng, 9, 2, 2),
        "mostly class 1": lambda rng: _model(rng, 8, 2, 7),
        "as many samples as features": lambda rng: _model(rng, 3, 3, 1),
        "more features": lambda rng: _model(rng, 7, 5, 3),
    },
    hints=(
        "Work out every sample's probability $p$, and from it the error $p - y$.",
        r"`dw` is the mean of $(p_i - y_i)\,x_i$, and `db` the mean of $p_i - y_i$.",
        "`X.T @ error` adds up the samples, each weighted by its error.",
    ),
    forbid=("sklearn.linear_model", "scipy.optimize.approx_fprime", "scipy.sparse.linalg.aslinearoperator"),
    library=stand_ins.logistic_gradient,
    explain=feedback.name_logistic_part,
)
def logistic_gradient(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    """Return (dw, db), the gradient of the mean cross-entropy of p = sigmoid(w·x + b).

    X is (N, d), and y holds 0 or 1 for each row. dw has the shape (d,) and db is a number.
    """
    p = sigmoid(X @ w + b)
    error = p - y
    return X.T @ error / len(X), error.mean()


@logistic_gradient.alternative
def accumulated(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> list:
    dw, db = np.zeros(len(w)), 0.0
    for x, label in zip(X, y, strict=True):
        p = 1 / (1 + np.exp(-np.dot(w, x) - b))
        dw, db = dw + (p - label) * x, db + p - label
    return [list(dw / len(y)), db / len(y)]


@logistic_gradient.mistake("The sign is reversed. The gradient points uphill, so it has p − y, not y − p.")
def downhill(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    error = y - sigmoid(X @ w + b)
    return X.T @ error / len(X), error.mean()


@logistic_gradient.mistake("This is the gradient of the sum. The loss is a mean, so divide both parts by N.")
def summed(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    error = sigmoid(X @ w + b) - y
    return X.T @ error, error.sum()


@logistic_gradient.mistake("`db` is a mean, but `dw` is still a sum: `X.T @ error` does not divide by N.")
def dw_summed(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    error = sigmoid(X @ w + b) - y
    return X.T @ error, error.mean()


@logistic_gradient.mistake("The factor p(1 − p) does not belong here: the logarithm in the loss cancels it.")
def keeps_the_derivative(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    p = sigmoid(X @ w + b)
    error = (p - y) * p * (1 - p)
    return X.T @ error / len(X), error.mean()


@logistic_gradient.mistake("The probabilities are those for b = 0. The score is w·x + b.")
def forgets_b(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    error = sigmoid(X @ w) - y
    return X.T @ error / len(X), error.mean()


@logistic_gradient.mistake("The error uses the raw score. Pass the score through the sigmoid first.")
def raw_scores(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    error = X @ w + b - y
    return X.T @ error / len(X), error.mean()


@logistic_gradient.mistake(
    "`error * X` lines the errors up with the features. Each belongs to a row: use `error[:, None]`."
)
def errors_along_features(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    error = sigmoid(X @ w + b) - y
    return (error * X).mean(axis=0), error.mean()


@logistic_gradient.mistake("`dw` is averaged over the features too. Take the mean with `axis=0`.")
def one_mean(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    error = sigmoid(X @ w + b) - y
    return (error[:, None] * X).mean(), error.mean()


@logistic_gradient.mistake("The second argument of `sigmoid` is its slope. Add `b` to the score instead.")
def b_as_slope(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    error = sigmoid(X @ w, b) - y
    return X.T @ error / len(X), error.mean()


@logistic_gradient.mistake(
    "This is written for a table with one sample in each column. Here the samples are rows: the scores "
    "are `X @ w + b`, and N is `len(X)`."
)
def samples_as_columns(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> tuple:
    error = sigmoid(w @ X + b) - y
    return X @ error / X.shape[1], error.sum() / X.shape[1]
