"""The chapter's two worked problems, by integration and by simulation, with the reference solutions."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq, minimize_scalar
from scipy.stats import norm

from solutions.bayes_decisions.losses import bayes_decide, mean_loss
from solutions.bayes_decisions.minimax import minimax_rule
from solutions.bayes_decisions.probabilities import gaussian_density
from solutions.bayes_decisions.two_classes import ratio_threshold

PRIORS, EQUAL = np.array([0.8, 0.2]), np.array([0.5, 0.5])
LOSS, UNIT = np.array([[0.0, 10.0], [1.0, 0.0]]), 1 - np.eye(2)
# What the rule is told, then its border, mean loss and error.
TABLE = {
    "minimum mean loss": ((PRIORS, LOSS), 0.542, 0.380, 0.250),
    "MAP": ((PRIORS, UNIT), 1.693, 0.795, 0.112),
    "maximum likelihood": ((EQUAL, UNIT), 1.000, 0.444, 0.159),
    "equal priors with the costs": ((EQUAL, LOSS), -0.151, 0.480, 0.451),
}
every_rule = pytest.mark.parametrize(("told", "border", "cost", "error"), TABLE.values(), ids=TABLE)


def likelihoods(x, spread=1.0):
    bells = ((0.0, 1.0), (2.0, spread**2))
    X = np.reshape(x, (-1, 1))
    return np.column_stack([gaussian_density(X, np.array([m]), np.array([[v]])) for m, v in bells])


def log_ratio_over(x, threshold, spread=1.0):
    return np.log(np.divide(*likelihoods(x, spread)[0]) / threshold)


def area(s, low, high, spread=1.0):
    return quad(lambda x: likelihoods(x, spread)[0, s], low, high)[0]


@every_rule
def test_table_by_integration(told, border, cost, error):
    found = brentq(log_ratio_over, -5, 5, args=(ratio_threshold(*told),))
    alarms, misses = PRIORS * (area(0, found, np.inf), area(1, -np.inf, found))
    assert (found, alarms + 10 * misses, alarms + misses) == pytest.approx((border, cost, error), abs=5e-4)


@every_rule
def test_table_by_simulation(told, border, cost, error):
    rng = np.random.default_rng(0)
    truth = (rng.random(1_000_000) < PRIORS[1]).astype(int)
    x = rng.normal(2 * truth)
    decisions = bayes_decide(likelihoods(x), *told)
    assert (x[decisions == 0].max(), x[decisions == 1].min()) == pytest.approx((border, border), abs=1e-3)
    assert mean_loss(decisions, truth, LOSS) == pytest.approx(cost, abs=0.008)
    assert mean_loss(decisions, truth, UNIT) == pytest.approx(error, abs=0.002)


def lopsided_rule(healthy_prior):
    """The two borders and the two class errors of the Bayes rule for N(0, 1) against N(2, 2²)."""
    threshold = ratio_threshold(np.array([healthy_prior, 1 - healthy_prior]), UNIT)
    low, high = (brentq(log_ratio_over, -2 / 3, end, args=(threshold, 2.0)) for end in (-10, 10))
    return (low, high), np.array([1 - area(0, low, high), area(1, low, high, 2.0)])


def test_maximum_likelihood_is_not_minimax_by_integration():
    borders, errors = lopsided_rule(0.5)
    assert (*borders, *errors) == pytest.approx((-2.571, 1.238, 0.113, 0.340), abs=5e-4)
    hardest = minimize_scalar(lambda P: -lopsided_rule(P)[1] @ (P, 1 - P), bounds=(0.25, 0.6)).x
    assert (hardest, *lopsided_rule(hardest)[1]) == pytest.approx((0.353, 0.245, 0.245), abs=5e-4)


def test_maximum_likelihood_is_not_minimax_by_simulation():
    truth = np.repeat([0, 1], 200_000)
    p = likelihoods(norm.rvs(2 * truth, 1 + truth, random_state=0), 2.0)
    healthy_priors = np.linspace(0.3, 0.5, 21)
    rules = np.array([bayes_decide(p, np.array([P, 1 - P]), UNIT) for P in healthy_priors])
    assert (rules[-1] != truth).reshape(2, -1).mean(axis=1) == pytest.approx((0.113, 0.340), abs=0.003)
    best, worst = minimax_rule(rules, truth, UNIT)
    assert (healthy_priors[best], worst) == pytest.approx((0.353, 0.245), abs=0.005)
