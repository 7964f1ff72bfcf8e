"""The problem of a clinic's two borders: send home, refer or treat."""

import matplotlib.pyplot as plt
import numpy as np

from course.bayes_decisions import own_data
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show

# In standard deviations of the marker.
TOLERANCE = 0.04


def reading_at(marker: Variant, odds: float, prevalence: float) -> float:
    """Where the posterior odds of illness are `odds`."""
    slope = (marker.ill_mean - marker.healthy_mean) / marker.spread**2
    middle = (marker.ill_mean + marker.healthy_mean) / 2
    return float(middle + np.log(odds * (1 - prevalence) / prevalence) / slope)


def _odds(miss: float, false_alarm: float, referral: float) -> tuple[float, float]:
    """The odds of illness at the two borders."""
    if referral / miss + referral / false_alarm >= 1:
        return false_alarm / miss, false_alarm / miss
    return referral / (miss - referral), (false_alarm - referral) / referral


def judge(ward: Variant, key: None, home_below: float, treat_above: float) -> Finding:
    def matches(
        odds: tuple[float, float], prevalence: float = ward.prevalence, **misread: float
    ) -> np.ndarray:
        borders = [reading_at(Variant(ward, **misread), ratio, prevalence) for ratio in odds]
        return abs(np.array([home_below, treat_above]) - borders) <= TOLERANCE * ward.spread

    odds = _odds(ward.miss, ward.false_alarm, ward.referral)
    right = matches(odds)
    if right.all():
        return Finding(1, "No rule has a lower mean loss in your clinic.")
    share, plain_odds = float(right.mean()), ward.false_alarm / ward.miss
    if matches((odds[1], odds[0])).all():
        return Finding(share, "The two readings have changed places: `home_below` is the lower one.")
    if matches(odds, 0.5).all():
        return Finding(share, "These borders suit a clinic where half are ill. Use your own prevalence.")
    if matches(odds, 1 - ward.prevalence).all():
        return Finding(share, "The priors have changed places: the prevalence belongs to the ill.")
    if matches(_odds(ward.false_alarm, ward.miss, ward.referral)).all():
        return Finding(share, "The costs have changed places. A row of the loss matrix is a decision.")
    if matches((plain_odds, plain_odds)).all():
        return Finding(share, "That is the best single border. But what does a patient right on it risk?")
    if matches(odds, spread=ward.spread**0.5).all():
        return Finding(share, "The density wants the variance, which is the square of the spread.")
    if matches((odds[0] / (1 + odds[0]), odds[1] / (1 + odds[1]))).all():
        return Finding(share, "You have used a probability P where the odds, P / (1 − P), belong.")
    if odds[0] == odds[1] and not abs(home_below - treat_above) <= TOLERANCE * ward.spread:
        return Finding(share, "Is a referral ever the cheapest of the three? Plot all three risks.")
    faults = [
        f"`{name}` is too {'high' if given > reading_at(ward, true, ward.prevalence) else 'low'}."
        for name, given, true, is_right in zip(
            ("home_below", "treat_above"), (home_below, treat_above), odds, right, strict=True
        )
        if not is_right
    ]
    return Finding(share, " ".join([*faults, "At a border, the two cheapest decisions have equal risks."]))


@problem(
    points=4,
    holder="ward",
    answer={
        "home_below": Field("send home below this reading (one decimal)"),
        "treat_above": Field("treat above this one, and refer in between"),
    },
    draw=own_data.clinic_with_a_specialist,
    present=own_data.show_clinic,
    judge=judge,
    hints=[
        "Work in probabilities first. If a patient is ill with probability $P$, what does each of the three "
        "decisions risk? For which $P$ is each the cheapest?",
        "Then find the readings at which the posterior reaches those values. The logarithm of the "
        "posterior odds is a straight line in the reading.",
        "Or let the computer search: `yours.bayes_decide` on a fine grid of readings, with a loss matrix of "
        "three rows and two columns. `np.diff` of its decisions shows the borders.",
    ],
)
def run_your_clinic(ward: Variant) -> Worked:
    readings = np.arange(ward.healthy_mean - 6 * ward.spread, ward.ill_mean + 6 * ward.spread, 0.01)
    bells = np.exp(-(((readings[:, None] - [ward.healthy_mean, ward.ill_mean]) / ward.spread) ** 2) / 2)
    joint = bells * [1 - ward.prevalence, ward.prevalence]
    loss = np.array([[0, ward.miss], [ward.referral, ward.referral], [ward.false_alarm, 0]])
    risks = joint / joint.sum(axis=1, keepdims=True) @ loss.T
    decisions = risks.argmin(axis=1)
    low, high = readings[decisions > 0][0], readings[decisions == 2][0]
    undecided = ward.false_alarm / (ward.miss + ward.false_alarm)
    if low < high:
        verdict = f"""A referral costs less, so it pays in a band: from $P = {ward.referral}/{ward.miss} =
{ward.referral / ward.miss:.3f}$ up to $P = 1 - {ward.referral}/{ward.false_alarm} = {1 - ward.referral / ward.false_alarm:.3f}$."""
    else:
        verdict = "A referral costs more than even that, so **nobody is referred**, and the borders coincide."
    slope = (ward.ill_mean - ward.healthy_mean) / ward.spread**2
    steps = f"""
**In probabilities.** For a patient who is ill with probability $P$, sending home risks ${ward.miss}P$, treating
risks ${ward.false_alarm}(1 - P)$, and referring costs {ward.referral}. The first two are equal at $P = {undecided:.3f}$,
where both risk {ward.miss * undecided:.1f}. That is the hardest patient. {verdict}

**In readings.** The variances are equal, so the squares cancel in the logarithm of Bayes' formula:

$$\\ln\\frac{{P}}{{1 - P}} = \\ln\\frac{{P_1}}{{P_0}} + \\frac{{\\mu_1 - \\mu_0}}{{\\sigma^2}}
\\left(x - \\frac{{\\mu_0 + \\mu_1}}{{2}}\\right) = {np.log(ward.prevalence / (1 - ward.prevalence)):.3f} +
{slope:.4f}\\,(x - {(ward.ill_mean + ward.healthy_mean) / 2:g}).$$

Solving for $x$ gives **{low:.1f}** and **{high:.1f}**. The study's half-and-half mix plays no part: it
measured the densities, and the prior is your clinic's own.
"""

    def picture() -> None:
        _, ax = plt.subplots(figsize=(6.4, 3))
        for risk, name, style in zip(risks.T, ("send home", "refer", "treat"), ("-", ":", "--"), strict=True):
            ax.plot(readings, risk, style, label=name)
        ax.axvspan(low, high, color="0.88")
        ax.set(xlim=(low - 2 * ward.spread, high + 2 * ward.spread), ylim=(0, 1.5 * ward.false_alarm))
        ax.set(xlabel="reading", ylabel="conditional risk", title="The lowest curve wins")
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
        show("The risks of the three decisions against the reading, with the referrals' band in grey.")

    return Worked({"home_below": round(float(low), 1), "treat_above": round(float(high), 1)}, steps, picture)
