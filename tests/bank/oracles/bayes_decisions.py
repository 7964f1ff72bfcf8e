import itertools

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.spatial.distance import mahalanobis
from scipy.special import softmax
from scipy.stats import norm


def every_rule(cells):
    return np.array(list(itertools.product([0, 1], repeat=cells)))


def rule_for_two_signs(healthy, ill, needed):
    cells = np.repeat(np.tile(range(4), 2), [*healthy, *ill])
    truth = np.repeat([0, 1], [sum(healthy), sum(ill)])
    signs = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])[cells]
    return {
        "errors": ((signs.sum(axis=1) >= needed) != truth).sum(),
        "fewest": (every_rule(4)[:, cells] != truth).sum(axis=1).min(),
    }


def three_linear_scores(constants, slopes):
    x = np.arange(-30, 30) + 0.5
    winners = (constants + np.outer(x, slopes)).argmax(axis=1)
    changes = np.flatnonzero(np.diff(winners))
    return {"borders": x[changes] + 0.5, "between": winners[changes[1]]}


def range_after_a_map(low, high):
    weight, constant = np.linalg.solve([[low, 1], [high, 1]], [-(low**2), -(high**2)])
    return {"weight": weight, "constant": constant}


def border_between_prototypes(first, second, sample):
    def lead(x):
        return np.linalg.norm(x - second) - np.linalg.norm(x - first)

    crossing = brentq(lambda x: lead(np.array([x, 0])), -100, 100)
    return {"constant": (second - first)[0] * crossing, "crossing": crossing, "decision": lead(sample) < 0}


def posterior_of_three_classes(priors, densities):
    return {
        "evidence": np.average(densities, weights=priors),
        "posteriors": softmax(np.log(priors * densities)),
    }


def ellipse_of_a_gaussian(cov, point, outlines):
    inverse = np.linalg.inv(cov)
    (letter,) = (
        letter
        for letter, outline in outlines.items()
        if np.allclose([mahalanobis(x, (0, 0), inverse) for x in outline.T[::20]], 1)
    )
    return {"ellipse": letter, "square": mahalanobis(point, (0, 0), inverse) ** 2}


def risks_of_three_treatments(chances, loss):
    ten_patients = np.repeat(range(3), np.rint(10 * chances).astype(int))
    risks = loss[:, ten_patients].mean(axis=1)
    return {"risks": risks, "decision": ("rest", "antiviral", "antibiotic")[risks.argmin()]}


def range_of_referrals(miss, alarm, fee):
    ill = np.linspace(0, 1, 50_001)
    definite = np.minimum(miss * ill, alarm * (1 - ill))
    return {"limits": ill[definite > fee][[0, -1]], "fee": definite.max()}


def threshold_and_border(means, spread, prior, costs):
    def mean_loss(border):
        below = norm.cdf(border, means, spread)
        return costs[0] * (1 - prior) * (1 - below[0]) + costs[1] * prior * below[1]

    bounds = means[0] - 3 * spread, means[1] + 3 * spread
    border = minimize_scalar(mean_loss, bounds=bounds, method="bounded").x
    return {"threshold": np.divide(*norm.pdf(border, means, spread)), "border": border}


def point_on_a_roc_curve(alarms, found, prior, costs):
    loss = np.array([[0, costs[1]], [costs[0], 0]])
    losses = [
        (loss * [[1 - f, 1 - s], [f, s]] * [1 - prior, prior]).sum()
        for f, s in zip(alarms, found, strict=True)
    ]
    return {"rule": "ABC"[np.argmin(losses)], "loss": min(losses)}


def worst_over_priors(on_healthy, on_ill, highest):
    return np.linspace(on_healthy, on_ill, 101)[: round(100 * highest) + 1].max(axis=0)


def safest_of_three_rules(sizes, alarms, missed, miss):
    worst = worst_over_priors(alarms / sizes[0], miss * missed / sizes[1], 1)
    return {"rule": "ABC"[worst.argmin()], "worst": worst.min()}


def lines_over_the_prior(starts, ends, limit):
    anywhere, within = (worst_over_priors(starts, ends, highest) for highest in (1, limit))
    return {"unlimited": "ABC"[anywhere.argmin()], "limited": "ABC"[within.argmin()], "worst": within.min()}


def results(sensitivity, specificity):
    """Rows are negative and positive, and columns healthy and ill."""
    return np.array([[specificity, 1 - sensitivity], [1 - specificity, sensitivity]])


def positive_and_then_negative(prior, blood, swab):
    crowd = results(*blood)[:, None] * results(*swab) * [1 - prior, prior]
    return {"first": crowd[1, :, 1].sum() / crowd[1].sum(), "both": crowd[1, 0, 1] / crowd[1, 0].sum()}


def worth_of_a_test(ill, test, costs):
    loss, crowd = np.array([[0, costs[1]], [costs[0], 0]]), results(*test) * [1 - ill, ill]
    risks = {tuple(rule): (loss[rule] * crowd).sum() for rule in every_rule(2)}
    without = min(risks[0, 0], risks[1, 1])
    return {"without": without, "worth": without - min(risks.values())}


def plug_in_from_eight_lumps(benign, malignant, x):
    variances = [np.var(sizes, ddof=1) for sizes in (benign, malignant)]
    scores = norm.logpdf(x, [benign.mean(), malignant.mean()], np.sqrt(variances))
    return {"variances": variances, "chance": softmax(scores + np.log([len(benign), len(malignant)]))[1]}


def floor_of_two_histograms(healthy, ill, prior):
    rules = every_rule(4)
    errors = (1 - prior) * rules @ healthy + prior * (1 - rules) @ ill
    best = rules[errors.argmin()]
    assert (np.diff(best) >= 0).all()
    return {"first": best.argmax() + 1, "error": 100 * errors.min()}


def reader_and_clerk(cost, fee, misread, rejected, left):
    def mean_loss(misread, rejected, fee):
        return np.average([cost, fee, 0], weights=[misread, rejected, 1000 - misread - rejected])

    answering = mean_loss(misread, 0, fee)
    even = brentq(lambda fee: mean_loss(left, rejected, fee) - answering, 0, 100)
    return {"losses": (answering, mean_loss(left, rejected, fee)), "fee": even}
