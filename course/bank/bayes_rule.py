"""Questions on densities, posteriors, risks and thresholds."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import ABC, factor, matrix, number, table, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question

CLASSES = ("healthy", "viral", "bacterial")
TREATMENTS = ("rest", "antiviral", "antibiotic")


@short_question(
    section="3.4",
    minutes=4,
    points=3,
    answer={
        "evidence": Blank("the evidence $p(x)$", decimals=3),
        "posteriors": Blank("the three posteriors, in the table's order", count=3),
    },
)
def posterior_of_three_classes(rng: RandomState) -> Posed:
    """From likelihoods to posteriors."""
    priors = np.array([(7, 2, 1), (6, 3, 1), (6, 1, 3), (5, 3, 2), (5, 2, 3), (7, 1, 2)][rng.randint(6)]) / 10
    densities = np.array([rng.randint(1, 4), *rng.choice(range(4, 10), 2, replace=False)]) / 10
    joint = priors * densities
    evidence, likeliest = joint.sum(), joint.argmax()
    given = table({"": CLASSES, "prior": priors, "density at this reading": densities})
    return Posed(
        f"Every patient is in one of three classes. One patient has the reading $x$.\n\n{given}\n\n"
        "Find the evidence, which is the density of that reading among all patients, "
        "and the probability of each class for this patient.",
        steps=[
            f"Prior times density gives ${vector(joint)}$.",
            f"The evidence is their sum, ${terms(joint)} = {number(evidence)}$.",
            f"Dividing each by it gives ${vector((joint / evidence).round(2))}$. "
            f"For example, ${number(joint[likeliest])}/{number(evidence)} = "
            f"{joint[likeliest] / evidence:.2f}$.",
        ],
        answer={"evidence": evidence, "posteriors": joint / evidence},
        slips=[
            Slip({"evidence": densities.sum()}, "the densities are added without their priors"),
            Slip({"posteriors": densities / densities.sum()}, "the priors are left out"),
            Slip({"posteriors": joint}, "the products are not divided by the evidence"),
        ],
        given={"priors": priors, "densities": densities},
    )


@short_question(
    section="3.4",
    minutes=5,
    points=3,
    answer={"ellipse": Blank("its ellipse", "text", options=ABC), "square": Blank("$q$ at that point")},
)
def ellipse_of_a_gaussian(rng: RandomState) -> Posed:
    """A covariance matrix and its ellipse."""
    wide, together = [(5, 2), (6, 2), (6, 3), (7, 3), (8, 3), (9, 3)][rng.randint(6)]
    (a, c), b = rng.permutation([wide, 2]), together * rng.choice([-1, 1])
    point = rng.choice([1, 2, 3], 2, replace=False) * [1, rng.choice([-1, 1])]
    cov, determinant = np.array([[a, b], [b, c]]), a * c - b * b
    partway = np.array([[c, -b], [-b, a]]) @ point
    order = rng.permutation(3)
    right, mirrored, swapped = (ABC[at] for at in np.argsort(order))
    shapes = np.array([cov, [[a, -b], [-b, c]], [[c, b], [b, a]]])[order]
    angle = np.linspace(0, 2 * np.pi, 200)
    outlines = dict(zip(ABC, np.linalg.cholesky(shapes) @ [np.cos(angle), np.sin(angle)], strict=True))

    def picture(figure: Figure) -> None:
        for axes, (letter, outline) in zip(figure.subplots(1, 3), outlines.items(), strict=True):
            axes.plot(*outline, color="black")
            axes.set(
                title=letter, xlim=(-3.5, 3.5), ylim=(-3.5, 3.5), aspect="equal", xlabel="x₁", ylabel="x₂"
            )
            axes.set(xticks=range(-3, 4), yticks=range(-3, 4))
            axes.tick_params(labelsize=8)
            axes.grid(linewidth=0.4)

    return Posed(
        f"A Gaussian has the mean $(0, 0)$ and the covariance matrix $C = {matrix(cov)}$. Its squared "
        r"Mahalanobis distance is $q = x^\top C^{-1} x$. Which picture shows the points with $q = 1$? "
        f"What is $q$ at $x = {vector(point)}$? Recall that "
        r"$\begin{pmatrix} a & b \\ b & c \end{pmatrix}^{-1} = \frac{1}{ac - b^2}"
        r"\begin{pmatrix} c & -b \\ -b & a \end{pmatrix}$.",
        steps=[
            f"The larger variance is that of $x_{1 + (c > a)}$, so the ellipse reaches further along that "
            f"axis. The covariance is {'positive, so it rises' if b > 0 else 'negative, so it falls'} to the "
            f"right. That is {right}.",
            rf"The determinant is ${a} \cdot {c} - {factor(b)}^2 = {determinant}$, "
            f"and $C^{{-1}}x = {vector(partway)}/{determinant}$.",
            f"Its dot product with $x$ is $q = ({terms(point * partway)})/{determinant} "
            f"= {point @ partway / determinant:.2f}$.",
        ],
        answer={"ellipse": right, "square": point @ partway / determinant},
        slips=[
            Slip({"ellipse": mirrored}, "the sign of the covariance is read the wrong way"),
            Slip({"ellipse": swapped}, "the two variances are swapped"),
            Slip({"square": point @ cov @ point}, "$C$ is used in place of its inverse"),
            Slip({"square": point**2 @ [1 / a, 1 / c]}, "the covariance is ignored"),
            Slip({"square": point @ partway}, "the determinant is left out"),
        ],
        given={"cov": cov, "point": point, "outlines": outlines},
        picture=picture,
        alt="Three tilted ellipses round the origin, A to C.",
    )


@short_question(
    section="3.5",
    minutes=4,
    points=3,
    answer={
        "risks": Blank("the three conditional risks, in the order of the rows", count=3),
        "decision": Blank("the best decision", "text", options=TREATMENTS),
    },
)
def risks_of_three_treatments(rng: RandomState) -> Posed:
    """Conditional risks."""
    while True:
        infections = rng.choice([1, 2, 3, 4], 2, replace=False)
        chances = np.array([10 - infections.sum(), *infections]) / 10
        loss = rng.randint([[0, 3, 5], [1, 0, 4], [2, 3, 0]], [[1, 10, 15], [6, 1, 12], [8, 9, 1]])
        risks = loss @ chances
        if min(np.diff(np.sort(risks))[0], np.diff(np.sort(chances))[1]) > 0.05:
            break
    best, likeliest = TREATMENTS[risks.argmin()], TREATMENTS[chances.argmax()]
    costs = table(
        {"decision": [f"truly {name}" for name in CLASSES]} | dict(zip(TREATMENTS, loss, strict=True))
    )
    sums = [
        f"{name} is ${terms(row * chances)} = {number(risk)}$"
        for name, row, risk in zip(TREATMENTS, loss, risks, strict=True)
    ]
    return Posed(
        f"The table gives the cost of each decision.\n\n{costs}\n\nAfter the tests, a patient is healthy "
        f"with probability {number(chances[0])}, has a viral infection with {number(chances[1])}, and a "
        f"bacterial one with {number(chances[2])}. What does each decision risk, and which does the Bayes "
        f"rule take?",
        steps=[
            f"Weigh the costs in a decision's row by the probabilities. The risk of {sums[0]}.",
            f"That of the {sums[1]}, and that of the {sums[2]}.",
            f"The Bayes rule takes the least risk: {best}.",
        ],
        answer={"risks": risks, "decision": best},
        slips=[
            Slip({"risks": chances @ loss}, "the columns are taken for the decisions"),
            Slip({"decision": likeliest}, "the most probable class is treated, whatever the costs"),
            Slip({"decision": TREATMENTS[risks.argmax()]}, "the largest risk is chosen"),
        ],
        given={"chances": chances, "loss": loss},
    )


@short_question(
    section="3.5",
    minutes=5,
    points=3,
    answer={
        "limits": Blank("the lowest and the highest $P$ at which to refer", count=2),
        "fee": Blank("the fee above which nobody is referred", decimals=1),
    },
)
def range_of_referrals(rng: RandomState) -> Posed:
    """When to ask a specialist."""
    miss, alarm, fee = 10 * rng.randint(5, 11), 5 * rng.randint(4, 9), rng.randint(4, 12)
    torn = alarm / (miss + alarm)
    return Posed(
        f"Sending an ill patient home costs {miss}, treating a healthy one costs {alarm}, and a right "
        f"decision costs nothing. A referral costs a fee of {fee}, whatever the truth. A patient is ill with "
        f"probability $P$. For which $P$ does the Bayes rule refer? Above which fee would it refer nobody?",
        steps=[
            f"Sending home risks ${miss}P$, which passes the fee at $P = {fee}/{miss} = {fee / miss:.3f}$.",
            f"Treating risks ${alarm}(1 - P)$, which falls below the fee at "
            f"$P = 1 - {fee}/{alarm} = {1 - fee / alarm:.3f}$. In between, the referral is cheapest.",
            f"The lower of those two risks is greatest where they are equal, at $P = "
            f"{alarm}/{miss + alarm}$. There it is {miss * torn:.1f}, so a higher fee never pays.",
        ],
        answer={"limits": (fee / miss, 1 - fee / alarm), "fee": miss * torn},
        slips=[
            Slip({"limits": (fee / alarm, 1 - fee / miss)}, "the costs of the two errors are swapped"),
            Slip(
                {"limits": (fee / miss, fee / alarm)}, "the risk of treating is weighed by $P$, not $1 - P$"
            ),
            Slip({"fee": alarm}, "the fee is compared with the cheaper error, and not with its risk"),
            Slip({"fee": alarm / 2}, "the decision is taken to be hardest at $P = 0.5$"),
        ],
        given={"miss": miss, "alarm": alarm, "fee": fee},
    )


@short_question(
    section="3.6",
    minutes=6,
    points=3,
    answer={"threshold": Blank(r"the threshold $\theta$"), "border": Blank("the border", decimals=1)},
)
def threshold_and_border(rng: RandomState) -> Posed:
    """A Bayes threshold, and its border."""
    while True:
        prior, alarm, miss = rng.choice([0.1, 0.2, 0.25, 0.4]), rng.randint(2, 5), rng.randint(5, 25)
        theta = miss * prior / (alarm * (1 - prior))
        if 0.5 < abs(np.log(theta)) < 1.5:
            break
    spread, healthy, gap = rng.randint(3, 6), rng.randint(10, 30), 2 * rng.randint(2, 6)
    middle, shift = healthy + gap // 2, spread**2 / gap * np.log(theta)
    return Posed(
        f"A marker is Gaussian, with the mean {healthy} in the healthy (class 0) and {healthy + gap} in the "
        rf"ill (class 1). Both have $\sigma = {spread}$, and a Gaussian density is proportional to "
        rf"$\exp(-(x - \mu)^2/(2\sigma^2))$. Of all patients, {100 * prior:.0f}% are ill. A miss costs "
        rf"{miss}, a false alarm {alarm}, and a right decision nothing. The Bayes rule says “healthy” when "
        r"$p_0(x)/p_1(x) > \theta$. Find $\theta$, and the reading $x$ at which the decision changes.",
        steps=[
            rf"“Healthy” risks less when ${miss} \cdot {number(prior)}\,p_1 < {alarm} \cdot "
            rf"{number(1 - prior)}\,p_0$. So $\theta = {number(miss * prior)}/{number(alarm * (1 - prior))} "
            f"= {theta:.3f}$.",
            rf"$\ln(p_0/p_1) = \big((x - {healthy + gap})^2 - (x - {healthy})^2\big)/{2 * spread**2} "
            rf"= {gap}\,({middle} - x)/{spread**2}$.",
            rf"That equals $\ln\theta = {np.log(theta):.3f}$ at $x = {middle} - "
            rf"{factor(round(np.log(theta), 3))} \cdot {spread**2}/{gap} = {middle - shift:.1f}$.",
        ],
        answer={"threshold": theta, "border": middle - shift},
        slips=[
            Slip({"threshold": 1 / theta}, "the ratio is turned upside down"),
            Slip({"threshold": miss / alarm}, "the priors are left out"),
            Slip({"threshold": prior / (1 - prior)}, "the costs are left out"),
            Slip({"border": middle + shift}, "the border moves the wrong way from the midpoint"),
            Slip({"border": middle - shift / spread}, r"$\sigma$ is not squared"),
        ],
        given={"means": (healthy, healthy + gap), "spread": spread, "prior": prior, "costs": (alarm, miss)},
    )


@short_question(
    section="3.6",
    minutes=5,
    points=3,
    answer={"rule": Blank("the best rule", "text", options=ABC), "loss": Blank("its mean loss")},
)
def point_on_a_roc_curve(rng: RandomState) -> Posed:
    """Three rules on a ROC curve."""
    curves = [[(1, 5), (3, 8), (6, 9)], [(1, 4), (3, 7), (6, 9)], [(1, 6), (2, 8), (5, 9)]]
    alarms, found = np.transpose(curves[rng.randint(3)]) / 10
    wanted = rng.randint(3)
    while True:
        prior, alarm, miss = rng.randint(1, 5) / 10, rng.randint(2, 7), rng.randint(7, 41)
        weights = alarm * (1 - prior), miss * prior
        losses = weights[0] * alarms + weights[1] * (1 - found)
        if losses.argmin() == wanted and np.diff(np.sort(losses))[0] > 0.03:
            break

    def picture(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot([0, *alarms, 1], [0, *found, 1], "-o", color="black", markevery=[1, 2, 3], linewidth=1)
        for letter, x, y in zip(ABC, alarms, found, strict=True):
            axes.text(x + 0.01, y - 0.09, letter)
        axes.set(xlabel="false-alarm rate", ylabel="sensitivity", xlim=(0, 1), ylim=(0, 1), box_aspect=0.6)
        axes.set(xticks=np.arange(11) / 10, yticks=np.arange(11) / 10)
        axes.tick_params(labelsize=8)
        axes.grid(linewidth=0.4)

    points = ", ".join(f"{name} at ${vector(at)}$" for name, *at in zip(ABC, alarms, found, strict=True))
    unweighted = alarm * alarms + miss * (1 - found)
    return Posed(
        f"The ROC curve shows three rules for one marker. Of all patients, {100 * prior:.0f}% are ill. A "
        f"miss costs {miss}, a false alarm {alarm}, and a right decision nothing. Which of the three has the "
        f"least mean loss for one patient, and what is it?",
        steps=[
            f"Read off the false-alarm rate $f$ and the sensitivity $s$: {points}.",
            rf"The mean loss is ${alarm} \cdot {number(1 - prior)}\,f + {miss} \cdot {number(prior)}\,(1 - "
            rf"s)$, since false alarms come from the healthy and misses from the ill.",
            f"That gives ${vector(losses)}$, so {ABC[wanted]} is best.",
        ],
        answer={"rule": ABC[wanted], "loss": losses[wanted]},
        slips=[
            Slip({"rule": "B"}, "the point nearest the corner is taken, whatever the costs and priors"),
            Slip({"loss": unweighted.min()}, "the priors are left out"),
            Slip(
                {"loss": (weights[0] * alarms + weights[1] * found).min()}, "$s$ is taken for the miss rate"
            ),
        ],
        given={"alarms": alarms, "found": found, "prior": prior, "costs": (alarm, miss)},
        picture=picture,
        alt="A ROC curve on a grid, with three points on it, A to C.",
    )
