"""When to stop training a network."""

import numpy as np

from grader.checks.suite import Arguments
from grader.exercise import exercise


def _curve(rng: np.random.Generator, waits: list[int], level: bool = False) -> Arguments:
    """Records, each followed by `patience + wait` epochs that are no better, unevenly or exactly level."""
    patience, record = int(rng.integers(3, 6)), 90
    errors = list(range(99, 99 - int(rng.integers(1, 8)), -1))
    for wait in waits:
        record -= int(rng.integers(2, 9))
        rises = rng.integers(1, 9, patience + wait)
        rises[-1] = 0 if level else rises[-1]
        errors += [record, *(record + rises)]
    return np.array(errors) / 100, patience


def _early_record(rng: np.random.Generator) -> Arguments:
    patience = int(rng.integers(1, 4))
    start = rng.permutation([0.5, rng.choice([0.5, 0.7, 0.7])])
    return np.r_[start, rng.uniform(0.6, 1, patience).round(2), 0.1], patience


def _hairs(rng: np.random.Generator) -> Arguments:
    """Each record beats the last by less, and comes when the patience has nearly run out."""
    patience, errors = int(rng.integers(2, 4)), list(range(9, 9 - int(rng.integers(1, 6)), -1))
    for record in int(rng.integers(11, 30)) / 10 - np.cumsum([0, 1e-3, 1e-5, 1e-9]):
        errors += [record, *rng.uniform(3, 4, patience - 1).round(1)]
    return np.array([*errors, 4]), patience


@exercise(
    points=2,
    example=(np.array([0.9, 0.6, 0.7, 0.5, 0.6, 0.55, 0.4]), 2),
    cases={
        "a better epoch comes too late": lambda rng: _curve(rng, [-2, 0, 1]),
        "a better epoch comes just in time": lambda rng: _curve(rng, [-1, -1, 2, -1]),
        "an equal error is no better": lambda rng: _curve(rng, [-1, 0, 0], level=True),
        "patience never runs out": lambda rng: _curve(rng, [-1, -2, -1]),
        "the best epoch is the first or second": _early_record,
        "a record by a hair": _hairs,
    },
    hints=(
        "Walk through the epochs in order, and remember which one has been best so far.",
        "Stop as soon as the present epoch is `patience` epochs later than the best one.",
        "`enumerate` gives each error with its index, and `break` leaves the loop.",
    ),
)
def early_stopping(errors: np.ndarray, patience: int) -> int:
    """Return the index of the epoch to keep, where errors[i] is epoch i's validation error.

    Training stops once `patience` epochs in a row have failed to go strictly below the lowest
    error so far, or when the errors run out. The epoch kept is the one that set that record.
    """
    best = 0
    for epoch, error in enumerate(errors):
        if error < errors[best]:
            best = epoch
        if epoch - best >= patience:
            break
    return best


@early_stopping.oracle
def first_unbeaten(errors: np.ndarray, patience: int) -> int:
    return next(i for i in range(len(errors)) if errors[i] <= errors[: i + patience + 1].min())


@early_stopping.alternative
def with_a_counter(errors: np.ndarray, patience: int) -> np.intp:
    lowest, waited, seen = np.inf, 0, 0
    while seen < len(errors) and waited < patience:
        waited = 0 if errors[seen] < lowest else waited + 1
        lowest, seen = min(lowest, errors[seen]), seen + 1
    return np.argmin(errors[:seen])


@early_stopping.mistake(
    "This is the epoch with the lowest error of all, "
    "but training stops once `patience` epochs in a row have failed."
)
def sees_the_future(errors: np.ndarray, patience: int) -> np.intp:
    return np.argmin(errors)


@early_stopping.mistake("This is the epoch at which training stops. Return the best epoch before it.")
def last_epoch(errors: np.ndarray, patience: int) -> int:
    best = next(i for i in range(len(errors)) if errors[i] <= errors[: i + patience + 1].min())
    return min(best + patience, len(errors) - 1)


@early_stopping.mistake(
    "It waits one epoch too long. Stop when `patience` epochs have failed, not after one more."
)
def waits_too_long(errors: np.ndarray, patience: int) -> int:
    return next(i for i in range(len(errors)) if errors[i] <= errors[: i + patience + 2].min())


@early_stopping.mistake("It gives up at the first rise. Wait until `patience` epochs in a row have failed.")
def no_patience(errors: np.ndarray, patience: int) -> int:
    return next(i for i in range(len(errors)) if errors[i] <= errors[: i + 2].min())


@early_stopping.mistake(
    "An equal error counts as a new record here. Only a strictly lower one does: use `<`."
)
def equal_is_better(errors: np.ndarray, patience: int) -> int:
    best = 0
    for epoch, error in enumerate(errors):
        if error <= errors[best]:
            best = epoch
        if epoch - best >= patience:
            break
    return best


@early_stopping.mistake("This is the error of the right epoch. Return its index.")
def returns_the_error(errors: np.ndarray, patience: int) -> int:
    return next(e for i, e in enumerate(errors) if e <= errors[: i + patience + 1].min())


@early_stopping.mistake(
    "When the errors run out before the patience does, "
    "the result is `None`. It should be the best epoch so far."
)
def no_last_return(errors: np.ndarray, patience: int) -> int | None:
    return next(
        (i for i in range(len(errors) - patience) if errors[i] <= errors[: i + patience + 1].min()), None
    )


@early_stopping.mistake(
    "Going back `patience` epochs is right only if the patience ran out. Remember the best epoch as you go."
)
def counts_back(errors: np.ndarray, patience: int) -> int:
    best = next(i for i in range(len(errors)) if errors[i] <= errors[: i + patience + 1].min())
    return min(best, len(errors) - 1 - patience)


@early_stopping.mistake("Each error is compared with the one before it. Compare it with the lowest so far.")
def against_the_last_epoch(errors: np.ndarray, patience: int) -> int:
    best, waited = 0, 0
    for epoch in range(1, len(errors)):
        if errors[epoch] < errors[epoch - 1]:
            best, waited = epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return best


@early_stopping.mistake(
    "The failures are counted over the whole run. Only those in a row count: start again at each new record."
)
def never_resets(errors: np.ndarray, patience: int) -> int:
    best, waited = 0, 0
    for epoch in range(1, len(errors)):
        if errors[epoch] < errors[best]:
            best = epoch
        else:
            waited += 1
        if waited >= patience:
            break
    return best


@early_stopping.mistake(
    "A record has to beat the last one by some margin. Here any lower error is a record, however slightly."
)
def demands_a_margin(errors: np.ndarray, patience: int) -> int:
    best, waited = 0, 0
    for epoch in range(1, len(errors)):
        if errors[epoch] < errors[best] - 2e-3:
            best, waited = epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return best
