"""The explorers of two classes and one measurement."""

from collections.abc import Callable

import numpy as np

from course.bayes_decisions import drawing
from course.bayes_decisions.drawing import ErrorAreas
from course.explore import Explorer, log_slider, new_figure, percent, significant, slider
from course.style import GREY, PURPLE
from course.yours import yours

CROWD = 100_000


def threshold() -> Explorer:
    x, step = np.linspace(-8, 12, 8001, retstep=True)
    figure = new_figure(3.3)
    left, right = figure.subplots(1, 2, width_ratios=(1.9, 1))
    areas = ErrorAreas(left, x, top=0.6)
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    right.plot([0, 1], [0, 1], ":", color=GREY)
    (roc,) = right.plot([], [], color=PURPLE)
    (point,) = right.plot([], [], "o", color="black", clip_on=False)
    right.set(title="ROC curve", xlabel="false-alarm rate", ylabel="sensitivity", xlim=(0, 1), ylim=(0, 1.01))

    def update(prior: float, miss: float, mean: float, spread: float) -> str:
        bells = ((0.0, 1.0), (mean, spread**2))
        p = np.column_stack(
            [yours.gaussian_density(x[:, None], np.array([m]), np.array([[v]])) for m, v in bells]
        )
        theta = np.asarray(
            yours.ratio_threshold(np.array([1 - prior, prior]), np.array([[0, miss], [1, 0]]))
        ).item()
        ratio = p[:, 0] / p[:, 1]
        ill = ratio <= theta
        areas.show(p, ill)
        roc.set_data(*(p[ratio.argsort()].cumsum(axis=0)[::10] * step).T)
        alarms, found = (p[ill].sum(axis=0) * step).clip(0, 1)
        point.set_data([alarms], [found])
        alarmed, missed = (1 - prior) * alarms, prior * (1 - found)
        return (
            f"Threshold θ = {significant(theta)}; {_where(x, ill)}.\n"
            f"Sensitivity {percent(found, 1)}, false-alarm rate {percent(alarms, 1)}. "
            f"Mean loss {alarmed + miss * missed:.2f}, error {percent(alarmed + missed, 1)}."
        )

    controls = {
        "prior": slider("prior of illness", 0.01, 0.99, 0.2, 0.01),
        "miss": log_slider("cost of a miss", 0.1, 100, 10),
        "mean": slider("mean of the ill", 0.5, 4, 2, 0.1),
        "spread": slider("spread of the ill", 0.7, 2, 1, 0.1),
    }
    alt = "Two densities with the border and both error areas, beside the rule's point on the ROC curve."
    return Explorer(figure, update, controls, alt)


def minimax(x: np.ndarray, densities: np.ndarray, rule_for: Callable[[float], np.ndarray]) -> Explorer:
    mass = densities * (x[1] - x[0])
    true_priors = np.linspace(0, 1, 101)
    least = [np.minimum((1 - prior) * mass[:, 0], prior * mass[:, 1]).sum() for prior in true_priors]
    figure = new_figure(3.4)
    left, right = figure.subplots(1, 2, width_ratios=(1.3, 1))
    areas = ErrorAreas(left, x, top=0.45)
    right.plot(true_priors, least, ":", color="black", label="best possible")
    (line,) = right.plot([], [], "-o", color=PURPLE, markevery=[1], label="this rule")
    right.set(xlabel="true prior of illness", ylabel="error", xlim=(0, 1), ylim=(0, 0.7))
    figure.legend(loc="outside upper center", ncols=6)

    def update(assumed: float) -> str:
        decisions = rule_for(assumed)
        areas.show(densities, decisions)
        errors = mass[decisions == 1, 0].sum(), mass[decisions == 0, 1].sum()
        line.set_data([0, assumed, 1], np.interp([0, assumed, 1], [0, 1], errors))
        return (
            f"Wrong on {percent(errors[0], 1)} of the healthy and {percent(errors[1], 1)} of the ill; "
            f"{_where(x, decisions)}.\n"
            f"If the assumed prior is true, the error is {percent(np.interp(assumed, [0, 1], errors), 1)}. "
            f"Whatever the true prior, it is at most {percent(max(errors), 1)}."
        )

    alt = "A narrow and a wide density with a rule's errors, and its error as a line over the true prior."
    return Explorer(figure, update, {"assumed": slider("assumed prior", 0.05, 0.95, 0.5, 0.005)}, alt)


def prevalence() -> Explorer:
    priors = np.geomspace(1e-4, 0.9, 50)
    figure = new_figure(3.1)
    left, right = figure.subplots(1, 2, width_ratios=(1.5, 1))
    left.plot(priors, priors, ":", color=GREY, label="a useless sign, LR = 1")
    (curve,) = left.plot([], [], color=PURPLE, label="this sign")
    (point,) = left.plot([], [], "o", color="black", clip_on=False)
    left.set(xscale="log", xlabel="prevalence", ylabel="P(tumour | memory loss)", xlim=(1e-4, 1), ylim=(0, 1))
    left.set_xticks(np.logspace(-4, 0, 5), ["0.01%", "0.1%", "1%", "10%", "100%"])
    left.minorticks_off()
    dots = np.array(np.divmod(np.arange(100), 10))[::-1].T + 0.5
    groups = drawing.samples(right, dots, np.zeros(100), ("no tumour", "tumour"))
    for line in groups:
        line.set(markersize=9, markeredgewidth=1.6)
    right.set(title="100 people with memory loss", xlim=(0, 10), ylim=(10, 0), aspect="equal")
    right.set_axis_off()
    figure.legend(loc="outside upper center", ncols=4)

    def update(prior: float, sensitivity: float, specificity: float) -> str:
        ratio = np.asarray(yours.likelihood_ratio(sensitivity, specificity)).item()
        after = yours.post_test_probability
        curve.set_data(priors, [after(before, ratio) for before in priors])
        chance = np.asarray(after(prior, ratio)).item()
        point.set_data([prior], [chance])
        tumours = round(100 * chance)
        groups[0].set_data(*dots[tumours:].T)
        groups[1].set_data(*dots[:tumours].T)
        return (
            f"LR = {significant(ratio)} takes the probability of a tumour "
            f"from {percent(prior, 2)} to {percent(chance, 2)}.\n"
            f"Among {CROWD:,} people, memory loss strikes {CROWD * prior * sensitivity:,.0f} with a tumour "
            f"and {CROWD * (1 - prior) * (1 - specificity):,.0f} without."
        )

    controls = {
        "prior": log_slider("prevalence", 1e-4, 10**-0.1, 1e-3),
        "sensitivity": slider("sensitivity", 0.05, 1, 0.3, 0.05),
        "specificity": slider("specificity", 0.5, 0.999, 0.99, 0.001),
    }
    alt = "The probability of a tumour against its prevalence, and 100 people with the sign, tumours marked."
    return Explorer(figure, update, controls, alt)


def _where(x: np.ndarray, decisions: np.ndarray) -> str:
    low, high = ErrorAreas.SHOWN
    places = [
        f"{place:.2f}{'' if low <= place <= high else ' (beyond the plot)'}"
        for place in drawing.borders(x, decisions)
    ]
    if not places:
        return f"everyone is called {drawing.TWO_CLASSES[int(decisions[0])]}"
    return f"border{'s' * (len(places) > 1)} at {' and '.join(places[:3])}"
