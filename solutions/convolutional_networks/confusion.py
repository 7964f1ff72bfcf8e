"""Counting which mistakes a classifier makes."""

import numpy as np

from course.convolutional_networks import stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise


def _answers(rng: np.random.Generator, n: int, used: int, n_classes: int) -> Arguments:
    """Only the first `used` classes occur. The mistakes lean one way, so the table is not symmetric."""
    truth = rng.permutation(np.arange(n) % used)
    errs = (rng.random(n) < 0.4) & (truth < used - 1) | (truth == 0)
    errs[np.argmax(truth == 0)] = False
    return truth, np.where(errs, rng.integers(np.minimum(truth + 1, used - 1), used), truth), n_classes


@exercise(
    points=2,
    example=(np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 1, 1]), 3),
    cases={
        "two classes": lambda rng: _answers(rng, int(rng.integers(9, 40)), 2, 2),
        "five classes": lambda rng: _answers(rng, 40, 5, 5),
        "a class that never occurs": lambda rng: _answers(rng, int(rng.integers(12, 30)), 3, 4),
        "over 255 samples in a cell": lambda rng: _answers(rng, int(rng.integers(520, 600)), 2, 2),
    },
    hints=(
        "Start from a table of zeros. Each sample adds 1 to one entry.",
        "That entry is in the row of the true class and the column of the predicted one.",
        "A loop over `zip(truth, predicted)` is quick enough. Without a loop, "
        "`np.add.at(table, (truth, predicted), 1)` counts repeated pairs too.",
    ),
    forbid=(
        "sklearn.metrics.*confusion_matrix",
        "sklearn.metrics.contingency*",
        "scipy.sparse.toarray",
        "scipy.stats.crosstab*",
        "pandas.crosstab",
    ),
    library=stand_ins.confusion_matrix,
)
def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the (n_classes, n_classes) table of counts, with a row for each true class.

    Entry [i, j] counts the samples of class i that were called j. Labels run from 0 to
    n_classes - 1, and some of them may not occur.
    """
    table = np.zeros((n_classes, n_classes), dtype=int)
    np.add.at(table, (truth, predicted), 1)
    return table


@confusion_matrix.alternative
def sample_by_sample(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    table = np.zeros((n_classes, n_classes))
    for row, column in zip(truth, predicted, strict=True):
        table[row, column] += 1
    return table


@confusion_matrix.alternative
def entry_by_entry(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> list:
    return [[np.sum((truth == i) & (predicted == j)) for j in range(n_classes)] for i in range(n_classes)]


@confusion_matrix.oracle
def by_scikit_learn(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    from sklearn import metrics

    return metrics.confusion_matrix(truth, predicted, labels=range(n_classes))


@confusion_matrix.mistake(
    "The table is transposed. A row belongs to a true class, and a column to an answer."
)
def transposed(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    return np.eye(n_classes)[predicted].T @ np.eye(n_classes)[truth]


@confusion_matrix.mistake(
    "No count is above 1, as when `+= 1` is given arrays of indices. Every sample counts: "
    "a loop adds them all, and so does `np.add.at`."
)
def repeats_count_once(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    table = np.zeros((n_classes, n_classes), dtype=int)
    table[truth, predicted] += 1
    return table


@confusion_matrix.mistake("The table ends at the largest label that occurs. Its size must be `n_classes`.")
def sized_by_the_labels(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    one_hot = np.eye(max(truth.max(), predicted.max()) + 1)
    return one_hot[truth].T @ one_hot[predicted]


@confusion_matrix.mistake("These are shares of each row. Return the counts themselves.")
def shares_of_a_row(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    table = np.eye(n_classes)[truth].T @ np.eye(n_classes)[predicted]
    return table / np.maximum(table.sum(axis=1, keepdims=True), 1)


def _table(rng: np.random.Generator, classes: int, empty_axis: int | None = None) -> Arguments:
    table = rng.integers(1, 12, (classes, classes)) + np.diag(rng.integers(5, 60, classes))
    if empty_axis is not None:
        np.moveaxis(table, empty_axis, 0)[rng.integers(classes)] = 0
    return (table,)


def _with_a_lone_sample(rng: np.random.Generator) -> Arguments:
    table = np.pad(_table(rng, 3)[0], (0, 1))
    table[-1, -1] = 1
    return (table,)


@exercise(
    points=2,
    example=(np.array([[2, 1, 0], [0, 2, 0], [0, 1, 0]]),),
    cases={
        "two classes": lambda rng: _table(rng, 2),
        "a class of one sample": _with_a_lone_sample,
        "a class that is never predicted": lambda rng: _table(rng, 3, empty_axis=1),
        "a class with no samples": lambda rng: _table(rng, 4, empty_axis=0),
    },
    hints=(
        "Both divide the diagonal, the right answers, by a total. Which total goes with which?",
        "Precision divides by the sum of a column, and recall by the sum of a row.",
        "`np.diag(confusion)` is the diagonal. Where a sum is 0 the diagonal is 0 too, "
        "so dividing by `np.maximum(sums, 1)` gives the 0 that is asked for.",
    ),
    forbid=(
        "sklearn.metrics.precision_*",
        "sklearn.metrics.recall_score",
        "sklearn.metrics.classification_report",
        "sklearn.preprocessing.normalize",
    ),
    library=stand_ins.precision_recall,
)
def precision_recall(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (precision, recall): two arrays of shares from 0 to 1, with a value for each class.

    `confusion` holds counts, with a row for each true class. Where there is nothing to
    divide by, the value is 0.
    """
    right, called, present = np.diag(confusion), confusion.sum(axis=0), confusion.sum(axis=1)
    return right / np.maximum(called, 1), right / np.maximum(present, 1)


@precision_recall.alternative
def class_by_class(confusion: np.ndarray) -> tuple[list, list]:
    precision, recall = [], []
    for k in range(len(confusion)):
        called, present = sum(confusion[:, k]), sum(confusion[k])
        precision.append(confusion[k, k] / called if called else 0)
        recall.append(confusion[k, k] / present if present else 0)
    return precision, recall


@precision_recall.mistake("The two are swapped. Precision divides by a column's sum, and recall by a row's.")
def swapped(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    right = np.diag(confusion)
    return right / np.maximum(confusion.sum(axis=1), 1), right / np.maximum(confusion.sum(axis=0), 1)


@precision_recall.mistake("An empty row or column gives 0 / 0, which is nan. The value there must be 0.")
def divides_by_zero(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.diag(confusion) / confusion.sum(axis=0), np.diag(confusion) / confusion.sum(axis=1)


@precision_recall.mistake("These are shares of all the samples. Divide by the class's own column, or row.")
def shares_of_everything(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.diag(confusion) / confusion.sum(), np.diag(confusion) / confusion.sum()
