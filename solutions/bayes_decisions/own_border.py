"""The problem of one border for clinics whose prevalence is known only within a range."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from course.bayes_decisions import own_data
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show
from solutions.bayes_decisions.own_clinic import TOLERANCE, reading_at


def _class_losses(region: Variant, border: Any) -> tuple[Any, Any]:
    from scipy.special import ndtr

    alarms = ndtr((region.healthy_mean - border) / region.spread)
    return region.false_alarm * alarms, region.miss * ndtr((border - region.ill_mean) / region.spread)


def _mean_loss(region: Variant, border: Any, prevalence: Any) -> Any:
    on_healthy, on_ill = _class_losses(region, border)
    return (1 - prevalence) * on_healthy + prevalence * on_ill


def _worst(region: Variant, border: Any) -> Any:
    return np.maximum(_mean_loss(region, border, region.lowest), _mean_loss(region, border, region.highest))


def _bayes_border(region: Variant, prevalence: float) -> float:
    return reading_at(region, region.false_alarm / region.miss, prevalence)


def _borders(region: Variant) -> np.ndarray:
    return np.arange(region.healthy_mean - 4 * region.spread, region.ill_mean + 4 * region.spread, 0.01)


def judge(region: Variant, key: None, border: float, worst_loss: float) -> Finding:
    def is_at(place: float) -> bool:
        return abs(border - place) <= TOLERANCE * region.spread

    borders = _borders(region)
    level = borders[np.argmin(abs(np.subtract(*_class_losses(region, borders))))]
    best = np.clip(level, _bayes_border(region, region.highest), _bayes_border(region, region.lowest))
    if is_at(best):
        # The loss at the student's rounded border is as good as the exact one.
        if any(abs(worst_loss / _worst(region, place) - 1) <= 0.01 for place in (best, border)):
            lesson = (
                "Equal class losses are best here, since the least favourable prior lies in your range. "
                "For other data they need not be."
                if best == level
                else "Equal class losses are not best here: the least favourable prior lies outside your range."
            )
            return Finding(1, f"No border can promise every clinic less. {lesson}")
        cure = "It is the larger of the mean losses at the two ends of the range, with the costs in."
        return Finding(0.5, f"The border is right, but not `worst_loss`. {cure}")
    if is_at(level):
        cause = (
            "That is minimax for any prevalence from 0 to 1. It insures against clinics that do not exist."
        )
    elif is_at(_bayes_border(region, (region.lowest + region.highest) / 2)):
        cause = (
            "That is the Bayes rule for the middle of the range. It suits the average clinic, not the worst."
        )
    elif any(is_at(_bayes_border(region, end)) for end in (region.lowest, region.highest)):
        cause = "That is the Bayes rule for one end of the range. What does it cost at the other end?"
    else:
        cause = f"A {'lower' if border > best else 'higher'} border does better."
    return Finding(0, f"With your border the worst clinic loses {_worst(region, border):.2f}. {cause}")


@problem(
    points=4,
    holder="region",
    answer={
        "border": Field("treat above this reading (one decimal)"),
        "worst_loss": Field("the highest mean loss that any clinic then has (two decimals)"),
    },
    draw=own_data.clinics_unknown,
    present=own_data.show_clinics,
    judge=judge,
    hints=[
        "For a fixed border the mean loss is a straight line in the prevalence. Where on a stretch of a "
        "line is its highest point?",
        "With `from scipy.stats import norm`, the share of the ill who are missed is "
        "`norm.cdf(border, region.ill_mean, region.spread)`. Times the cost of a miss, that is $J_1$.",
        "Plot the mean loss against the border, once for each end of the range. "
        "You want the lowest point of whichever curve is on top.",
    ],
)
def one_border_for_all(region: Variant) -> Worked:
    borders = _borders(region)
    border = float(borders[np.argmin(_worst(region, borders))])
    worst = float(_worst(region, border))
    on_healthy, on_ill = _class_losses(region, border)
    if abs(on_healthy - on_ill) < 0.01 * worst:
        reason = """It is where the two curves cross, so $J_0 = J_1$, and every clinic has the same loss. The least
favourable prior lies inside your range, and the answer is this section's minimax rule."""
    else:
        end = region.highest if on_ill > on_healthy else region.lowest
        reason = f"""It is the bottom of one curve, not the crossing: the plain Bayes rule for the prevalence {end:g}. The least
favourable prior lies outside your range, so making $J_0 = J_1$ would insure against clinics that do not exist."""
    steps = f"""
With $\\Phi$ for the area under $N(0, 1)$ to the left of a point, a border $t$ has the class losses

$$J_0 = {region.false_alarm}\\left(1 - \\Phi\\Big(\\frac{{t - {region.healthy_mean}}}{{{region.spread}}}\\Big)\\right), \\qquad
J_1 = {region.miss}\\;\\Phi\\Big(\\frac{{t - {region.ill_mean}}}{{{region.spread}}}\\Big).$$

The mean loss $(1 - P_1) J_0 + P_1 J_1$ is a line in $P_1$, so the worst clinic is at one end of the range,
{region.lowest:g} or {region.highest:g}. Draw both against $t$, and find the lowest point of the upper curve:
$t =$ **{border:.1f}**, where $J_0 = {on_healthy:.2f}$, $J_1 = {on_ill:.2f}$ and the worst loss is **{worst:.2f}**.

{reason}
"""

    def picture() -> None:
        _, ax = plt.subplots(figsize=(6.4, 3))
        ax.plot(borders, _worst(region, borders), color="0.85", linewidth=6, label="the worst clinic")
        for end, style in ((region.lowest, "-"), (region.highest, "--")):
            ax.plot(borders, _mean_loss(region, borders, end), style, label=f"prevalence {end:g}")
        ax.plot(border, worst, "ko")
        ax.set(xlim=(border - 1.5 * region.spread, border + 1.5 * region.spread), ylim=(0, 2 * worst))
        ax.set(xlabel="border", ylabel="mean loss")
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
        show("Two valleys of mean loss against the border, with a dot at the lowest point of the upper one.")

    return Worked({"border": round(border, 1), "worst_loss": round(worst, 2)}, steps, picture)
