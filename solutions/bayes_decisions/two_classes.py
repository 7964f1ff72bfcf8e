"""The likelihood ratio: its threshold, and its use on a diagnostic test."""

import numpy as np

from course.bayes_decisions import stand_ins
from grader.exercise import exercise
from solutions.bayes_decisions import draws
from solutions.bayes_decisions.draws import Rng
from solutions.bayes_decisions.probabilities import posterior


def _costs(rng: Rng, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """Right decisions cost between `low` and `high`."""
    return draws.priors(rng, 2), draws.losses(rng, 2) + np.diag(rng.uniform(low, high, 2))


@exercise(
    points=2,
    example=(np.array([0.8, 0.2]), np.array([[0.0, 10.0], [1.0, 0.0]])),
    cases={
        "right decisions are free": lambda rng: _costs(rng, 0, 0),
        "right decisions cost something": lambda rng: _costs(rng, 0.2, 1.2),
        "right decisions earn something": lambda rng: _costs(rng, -4, -1),
    },
    hints=(
        "For each true class, find how much more the wrong decision costs than the right one.",
        "Weigh each of those two extra costs by the prior of its true class. Class 1's goes on top: "
        "the dearer it is to miss class 1, the more evidence you need to decide 0.",
        "Column `s` of `loss` belongs to the true class `s`, so each difference stays within one column.",
    ),
    forbid=("scipy.linalg.null_space",),
    library=stand_ins.ratio_threshold,
)
def ratio_threshold(priors: np.ndarray, loss: np.ndarray) -> float:
    """Return the number that p_0 / p_1 must exceed for class 0 to be the decision of least risk.

    `priors` holds P_0 and P_1. loss[r, s] is 2 by 2: the cost of deciding r when the truth is s.
    Its diagonal need not be 0, but a wrong decision always costs more than the right one.
    """
    extra_cost_if_1 = loss[0, 1] - loss[1, 1]
    extra_cost_if_0 = loss[1, 0] - loss[0, 0]
    return extra_cost_if_1 * priors[1] / (extra_cost_if_0 * priors[0])


@ratio_threshold.alternative
def by_columns(priors: np.ndarray, loss: np.ndarray) -> float:
    regret = np.abs(loss[0] - loss[1]) * priors
    return regret[1] / regret[0]


@ratio_threshold.mistake(
    "The priors are upside down. A common class 0 must lower the threshold: P₁ goes on top."
)
def priors_inverted(priors: np.ndarray, loss: np.ndarray) -> float:
    return (loss[0, 1] - loss[1, 1]) * priors[0] / ((loss[1, 0] - loss[0, 0]) * priors[1])


@ratio_threshold.mistake("The diagonal is ignored. Subtract the right decision's cost from the wrong one's.")
def diagonal_ignored(priors: np.ndarray, loss: np.ndarray) -> float:
    return loss[0, 1] * priors[1] / (loss[1, 0] * priors[0])


@ratio_threshold.mistake("This is the threshold for p₁/p₀. Turn the whole fraction over.")
def reciprocal(priors: np.ndarray, loss: np.ndarray) -> float:
    return (loss[1, 0] - loss[0, 0]) * priors[0] / ((loss[0, 1] - loss[1, 1]) * priors[1])


@ratio_threshold.mistake(
    "`loss` is read the wrong way round. Deciding 0 when the truth is 1 costs `loss[0, 1]`."
)
def loss_transposed(priors: np.ndarray, loss: np.ndarray) -> float:
    return (loss[1, 0] - loss[1, 1]) * priors[1] / ((loss[0, 1] - loss[0, 0]) * priors[0])


@ratio_threshold.mistake(
    "`a / b * c` multiplies by `c`. Put brackets round the whole divisor, with its prior."
)
def no_brackets(priors: np.ndarray, loss: np.ndarray) -> float:
    return (loss[0, 1] - loss[1, 1]) * priors[1] / (loss[1, 0] - loss[0, 0]) * priors[0]


@ratio_threshold.mistake("The diagonal entries are swapped. Subtract within a column: the same truth.")
def subtracts_along_rows(priors: np.ndarray, loss: np.ndarray) -> float:
    return (loss[0, 1] - loss[0, 0]) * priors[1] / ((loss[1, 0] - loss[1, 1]) * priors[0])


@ratio_threshold.mistake("This is the border on the clinic's marker 1. Return θ, the threshold on the ratio.")
def returns_the_border(priors: np.ndarray, loss: np.ndarray) -> float:
    return 1 - np.log((loss[0, 1] - loss[1, 1]) * priors[1] / ((loss[1, 0] - loss[0, 0]) * priors[0])) / 2


@exercise(
    points=1,
    example=(0.9, 0.8),
    cases={
        "a sensitive test": lambda rng: (rng.uniform(0.9, 1), rng.uniform(0.55, 0.8)),
        "a specific test": lambda rng: (rng.uniform(0.2, 0.7), rng.uniform(0.95, 0.999)),
        "a misleading test": lambda rng: (rng.uniform(0.05, 0.2), rng.uniform(0.25, 0.45)),
    },
    hints=(
        "Compare how often the ill test positive with how often the healthy do.",
        r"$\mathrm{LR} = P(A \mid B) / P(A \mid \text{not } B)$, where $A$ is a positive result.",
        "The specificity is how often the healthy test negative. The rest of them test positive.",
    ),
    forbid=("sklearn.metrics.class_likelihood_ratios",),
    library=stand_ins.likelihood_ratio,
)
def likelihood_ratio(sensitivity: float, specificity: float) -> float:
    """Return the likelihood ratio of a positive result.

    Both arguments are probabilities, not percentages, and the specificity is below 1.
    """
    return sensitivity / (1 - specificity)


@likelihood_ratio.alternative
def by_counting(sensitivity: float, specificity: float) -> float:
    return np.divide(1000 * sensitivity, 1000 - 1000 * specificity)


@likelihood_ratio.mistake(
    "The specificity counts the healthy who test negative. Divide by those who test positive."
)
def over_specificity(sensitivity: float, specificity: float) -> float:
    return sensitivity / specificity


@likelihood_ratio.mistake("This is the ratio of a negative result. Use the chances of a positive one.")
def of_a_negative_result(sensitivity: float, specificity: float) -> float:
    return (1 - sensitivity) / specificity


@likelihood_ratio.mistake("The ratio is upside down. The chance among the ill goes on top.")
def upside_down(sensitivity: float, specificity: float) -> float:
    return (1 - specificity) / sensitivity


@likelihood_ratio.mistake("The arguments have changed places. Sensitivity is about the ill, and goes on top.")
def arguments_swapped(sensitivity: float, specificity: float) -> float:
    return specificity / (1 - sensitivity)


@likelihood_ratio.mistake("`a / 1 - b` divides by 1, and then subtracts. Put brackets round the divisor.")
def divisor_without_brackets(sensitivity: float, specificity: float) -> float:
    return sensitivity / 1 - specificity


@exercise(
    points=2,
    example=(0.2, 4.0),
    cases={
        "a rare illness": lambda rng: (rng.uniform(0.001, 0.01), rng.uniform(10, 300)),
        "a common illness": lambda rng: (rng.uniform(0.3, 0.95), rng.uniform(2, 20)),
        "evidence against": lambda rng: (rng.uniform(0.1, 0.9), 10 ** rng.uniform(-3, -0.2)),
    },
    hints=(
        "The ratio multiplies odds, not probabilities. Convert, multiply, and convert back.",
        r"A probability $P$ has the odds $P / (1 - P)$, and odds $o$ have the probability $o / (1 + o)$.",
        "Try it by hand: a prior of 0.2 is odds of 1 to 4. A ratio of 4 makes them 4 to 4, which is 0.5.",
    ),
    forbid=("scipy.special.boxcox",),
    library=stand_ins.post_test_probability,
)
def post_test_probability(prior: float, ratio: float) -> float:
    """Return the probability of the illness after a result whose likelihood ratio is `ratio`.

    `prior` is its probability before the result, strictly between 0 and 1. `ratio` is positive.
    """
    odds_before = prior / (1 - prior)
    odds_after = ratio * odds_before
    return odds_after / (1 + odds_after)


@post_test_probability.alternative
def by_bayes_formula(prior: float, ratio: float) -> float:
    return prior * ratio / (prior * ratio + 1 - prior)


@post_test_probability.alternative
def with_posterior(prior: float, ratio: float) -> float:
    return posterior(np.array([[1, ratio]]), np.array([1 - prior, prior]))[:, 1].item()


@post_test_probability.mistake(
    "The ratio multiplies the probability, which can then pass 1. Multiply the odds."
)
def multiplies_the_probability(prior: float, ratio: float) -> float:
    return prior * ratio


@post_test_probability.mistake(
    "This is prior times ratio, cut off at 1. The ratio multiplies the odds, "
    "which are then turned back into a probability."
)
def multiplies_and_clips(prior: float, ratio: float) -> float:
    return min(prior * ratio, 1)


@post_test_probability.mistake("These are the odds after the test. Turn them back into a probability.")
def returns_odds(prior: float, ratio: float) -> float:
    return ratio * prior / (1 - prior)


@post_test_probability.mistake("`prior` is used as if it were odds. Divide it by `1 - prior` first.")
def prior_as_odds(prior: float, ratio: float) -> float:
    return prior * ratio / (1 + prior * ratio)


@post_test_probability.mistake("This is the probability of not having the illness. The odds go on top.")
def complement(prior: float, ratio: float) -> float:
    return 1 / (1 + ratio * prior / (1 - prior))


@post_test_probability.mistake("The way back from odds has a plus: odds of o to 1 are o cases out of 1 + o.")
def converts_back_with_minus(prior: float, ratio: float) -> float:
    odds = ratio * prior / (1 - prior)
    return odds / (1 - odds)


@post_test_probability.mistake("`o / 1 + o` divides by 1, and then adds. Put brackets round the divisor.")
def sum_without_brackets(prior: float, ratio: float) -> float:
    odds = ratio * prior / (1 - prior)
    return odds / 1 + odds
