"""The rule whose worst case is best."""

import numpy as np

from course.bayes_decisions import feedback, stand_ins
from grader.exercise import exercise
from solutions.bayes_decisions import draws
from solutions.bayes_decisions.draws import Rng
from solutions.bayes_decisions.losses import mean_loss


def _candidates(rng: Rng, loss: np.ndarray) -> tuple[np.ndarray, ...]:
    """Drawn until one rule wins clearly, and none is faultless."""
    truth = draws.truth(rng, loss.shape[1])
    while True:
        decisions = rng.integers(len(loss), size=(rng.integers(4, 8), len(truth)))
        worst = [max(costs[truth == s].mean() for s in set(truth)) for costs in loss[decisions, truth]]
        best, second = sorted(worst)[:2]
        if 0.01 < best < second - 0.01:
            return decisions, truth, loss


@exercise(
    points=3,
    example=(
        np.array([[0, 0, 0, 0, 0, 1], [0, 1, 1, 1, 1, 1], [1, 1, 1, 1, 1, 1]]),
        np.array([0, 0, 0, 0, 1, 1]),
        np.array([[0.0, 2.0], [1.0, 0.0]]),
    ),
    cases={
        "two classes": lambda rng: _candidates(rng, draws.losses(rng, 2)),
        "many classes": lambda rng: _candidates(rng, draws.losses(rng, 4)),
        "right decisions count too": lambda rng: _candidates(rng, draws.losses(rng, 3, free=False)),
        "a reject row": lambda rng: _candidates(rng, draws.losses(rng, 2, reject=True)),
    },
    hints=(
        "Make a table with a row for each rule and a column for each true class. "
        "Each entry is that rule's mean loss on that class's samples alone.",
        r"With that table $J_{ks}$, rule $k$'s worst case is $\max_s J_{ks}$. You want the least of those.",
        "The mask `truth == s` picks one class from `truth` and from a row of `decisions`, "
        "and your `mean_loss` does the rest. There are `loss.shape[1]` classes.",
    ),
    forbid=("scipy.ndimage.extrema",),
    library=stand_ins.minimax_rule,
    explain=feedback.explain_minimax,
)
def minimax_rule(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple[int, float]:
    """Return (k, worst): the index of the rule whose largest class loss is least, and that loss.

    `decisions` is (K, n): row k is what rule k decides for n samples, whose classes are `truth`.
    A class loss is the mean loss over the samples of one true class. Every class has samples.
    loss[r, s] is the cost of deciding r when the truth is s, and may have more rows than columns.
    A cost may be negative. A tie may go either way.
    """
    costs = loss[decisions, truth]
    worst = np.max([costs[:, truth == s].mean(axis=1) for s in np.unique(truth)], axis=0)
    return worst.argmin(), worst.min()


@minimax_rule.alternative
def rule_by_rule(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> list:
    masks = [truth == s for s in range(loss.shape[1])]
    worst = [max(mean_loss(rule[mask], truth[mask], loss) for mask in masks) for rule in decisions]
    return [worst.index(min(worst)), min(worst)]


@minimax_rule.alternative
def with_bincount(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> np.ndarray:
    worst = [(np.bincount(truth, loss[rule, truth]) / np.bincount(truth)).max() for rule in decisions]
    return np.array([np.argmin(worst), np.min(worst)])


@minimax_rule.mistake(
    "This minimises the overall mean loss, which trusts the class sizes. Judge each class alone."
)
def overall_mean(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    overall = loss[decisions, truth].mean(axis=1)
    return overall.argmin(), overall.min()


@minimax_rule.mistake("The class losses are averaged, which assumes equal priors. Take the largest of them.")
def equal_priors(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    average = np.mean([loss[decisions[:, truth == s], s].mean(axis=1) for s in set(truth)], axis=0)
    return average.argmin(), average.min()


@minimax_rule.mistake("Each class's total is divided by all n samples. Divide by the size of that class.")
def divided_by_all(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    worst = np.max([loss[decisions[:, truth == s], s].sum(axis=1) for s in set(truth)], axis=0) / len(truth)
    return worst.argmin(), worst.min()


@minimax_rule.mistake(
    "The minimum and maximum are swapped. Take each rule's worst class, then the best rule."
)
def maximin(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    best = np.min([loss[decisions[:, truth == s], s].mean(axis=1) for s in set(truth)], axis=0)
    return best.argmax(), best.max()


@minimax_rule.mistake("This compares the classes' error rates, whatever `loss` holds. Look the costs up.")
def error_rates(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    worst = np.max([(decisions[:, truth == s] != s).mean(axis=1) for s in set(truth)], axis=0)
    return worst.argmin(), worst.min()


@minimax_rule.mistake(
    "This takes the worst single sample. Average within each class before you take the maximum."
)
def worst_sample(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    worst = loss[decisions, truth].max(axis=1)
    return worst.argmin(), worst.min()


@minimax_rule.mistake("The index is right. Return its worst class loss with it, as in `return k, worst`.")
def index_only(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> int:
    return np.max([loss[decisions[:, truth == s], s].mean(axis=1) for s in set(truth)], axis=0).argmin()


@minimax_rule.mistake("The two results have changed places. Return the index first, then the loss.")
def pair_swapped(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    worst = np.max([loss[decisions[:, truth == s], s].mean(axis=1) for s in set(truth)], axis=0)
    return worst.min(), worst.argmin()


@minimax_rule.mistake("The maximum runs over the rules. Take it over the classes, for one worst case a rule.")
def worst_rule_of_each_class(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    worst = np.max([loss[decisions[:, truth == s], s].mean(axis=1) for s in set(truth)], axis=1)
    return worst.argmin(), worst.min()


@minimax_rule.mistake("Only classes 0 and 1 are looked at. There is a class for each column of `loss`.")
def two_classes_only(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    worst = np.max([loss[decisions[:, truth == s], s].mean(axis=1) for s in (0, 1)], axis=0)
    return worst.argmin(), worst.min()


@minimax_rule.mistake(
    "The classes are counted by the rows of `loss`, but a reject row is no class. Count its columns."
)
def classes_by_rows(decisions: np.ndarray, truth: np.ndarray, loss: np.ndarray) -> tuple:
    worst = np.max([loss[decisions[:, truth == s], s].mean(axis=1) for s in range(len(loss))], axis=0)
    return worst.argmin(), worst.min()
