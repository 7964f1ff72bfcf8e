"""Questions on Fisher's discriminant, on thresholds, and on masks made by colour."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import factor, matrix, number, table, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="2.3",
    minutes=6,
    points=4,
    answer={"w": Blank("$w_1$ and $w_2$", count=2, decimals=1), "c": Blank("$c$", decimals=1)},
)
def fishers_line(rng: RandomState) -> Posed:
    """Fisher's direction and threshold."""
    while True:
        C1, C2 = (np.diag(rng.randint(2, 6, 2)) + rng.randint(-2, 3) * (1 - np.eye(2)) for _ in range(2))
        S, w = C1 + C2, rng.choice([-3, -2, -1, 1, 2, 3], 2) / 2
        step, mu2 = S @ w, rng.randint(0, 6, 2)
        is_tidy = (step % 1 == 0).all() and step.all() and abs(step).max() < 10 and S[0, 1] != 0
        is_turned = step[0] * w[1] != step[1] * w[0]
        c = w @ (mu2 + step / 2)
        if is_tidy and is_turned and min(np.linalg.det([C1, C2])) > 0.5 and c and c % 0.5 == 0:
            break
    mu1, ((p, q), (_, r)) = mu2 + step, S
    return Posed(
        rf"Two classes have the means $\mu_1 = {vector(mu1)}$ and $\mu_2 = {vector(mu2)}$, and the "
        f"covariance matrices\n\n$$C_1 = {matrix(C1)}, \\qquad C_2 = {matrix(C2)}.$$\n\n"
        r"Find Fisher's direction $w = (C_1 + C_2)^{-1}(\mu_1 - \mu_2)$, without rescaling it. The rule is "
        r"class 1 if $w \cdot x \ge c$. Which $c$ lies midway between the projected means?",
        steps=[
            rf"$C_1 + C_2 = {matrix(S)}$ and $\mu_1 - \mu_2 = {vector(step)}$.",
            rf"The inverse is $\frac{{1}}{{{number(p * r - q * q)}}} {matrix([[r, -q], [-q, p]])}$.",
            f"So $w = {vector((p * r - q * q) * w)}/{number(p * r - q * q)} = {vector(w)}$.",
            f"The means project to ${number(w @ mu1)}$ and ${number(w @ mu2)}$, so $c = {number(c)}$.",
        ],
        answer={"w": w, "c": c},
        slips=[
            Slip({"w": -w}, "the means are subtracted the other way round"),
            Slip({"w": step / np.diag(S)}, "the covariances off the diagonal are left out"),
            Slip({"w": S @ step}, "the matrix is not inverted"),
            Slip({"c": w @ step / 2}, "half the difference of the projected means is taken for their middle"),
        ],
        given={"mu1": mu1, "mu2": mu2, "C1": C1, "C2": C2},
    )


@short_question(
    section="2.3",
    minutes=5,
    points=3,
    answer={
        "criteria": Blank("$J$ for $w = (1, 0)$, and for $w = (1, -1)$", count=2),
        "tripled": Blank("$J$ for $w = (3, -3)$"),
    },
)
def criterion_of_two_directions(rng: RandomState) -> Posed:
    """Fisher's criterion for three directions."""
    (p, r), q = rng.randint(3, 7, 2), rng.randint(1, 3)
    a, b = rng.randint(3, 7), rng.choice([-1, 1])
    C, across = [[p, q], [q, r]], p - 2 * q + r
    first, second = a**2 / (2 * p), (a - b) ** 2 / (2 * across)
    return Posed(
        rf"Two classes both have the covariance matrix $C = {matrix(C)}$, and their means differ by "
        rf"$\mu_1 - \mu_2 = {vector([a, b])}$. Fisher's criterion is $J = (m_1 - m_2)^2 / (s_1^2 + s_2^2)$, "
        r"where $m_k$ and $s_k^2$ are the mean and the variance of $w \cdot x$ in class $k$. "
        "Work it out for $w = (1, 0)$, for $w = (1, -1)$ and for $w = (3, -3)$.",
        steps=[
            f"For $(1, 0)$ the projected means are {a} apart, and each variance is {p}. "
            f"So $J = {a * a}/{2 * p} = {number(first + 1e-9, 2)}$.",
            rf"For $(1, -1)$ they are {a - b} apart, and each variance is $w^\top C w = "
            f"{terms([p, -2 * q, r])} = {across}$. "
            f"So $J = {(a - b) ** 2}/{2 * across} = {number(second + 1e-9, 2)}$.",
            "Tripling $w$ multiplies both the top and the bottom by 9, so $J$ stays as it is.",
        ],
        answer={"criteria": (first, second), "tripled": second},
        slips=[
            Slip({"criteria": (2 * first, 2 * second)}, "only one class's variance is counted"),
            Slip({"criteria": (first, (a - b) ** 2 / (2 * (p + r)))}, "the covariance is left out"),
            Slip({"tripled": 9 * second}, "the means move apart but the variances are kept"),
        ],
        given={"C": C, "step": (a, b)},
    )


@short_question(
    section="2.4",
    minutes=5,
    points=3,
    answer={
        "c": Blank("the midpoint threshold", decimals=1),
        "midpoint": Blank("its accuracy, in per cent", "whole"),
        "best": Blank("the best accuracy of any threshold, in per cent", "whole"),
    },
)
def midpoint_and_best_threshold(rng: RandomState) -> Posed:
    """Two thresholds for ten samples."""
    while True:
        first, second = np.sort(rng.choice(np.arange(6, 21), 4, False)), np.sort(rng.choice(13, 6, False))
        if first.sum() % 4 or second.sum() % 6:
            continue
        c = (first.mean() + second.mean()) / 2
        right = {cut: np.sum(first >= cut) + np.sum(second < cut) for cut in (c, *first)}
        best = max(right, key=right.__getitem__)
        if right[c] < right[best] < 10 and c % 1:
            break
    return Posed(
        rf"Four samples of class 1 have the projections $w \cdot x = {vector(first)}$, and six of class 2 "
        rf"have ${vector(second)}$. The rule is class 1 if $w \cdot x \ge c$. Put $c$ midway between the two "
        "classes' means. What share of the ten is right? What is the most that any $c$ gets right?",
        steps=[
            f"The means are {number(first.mean())} and {number(second.mean())}, so $c = {number(c)}$.",
            f"That gets {np.sum(first >= c)} of class 1 and {np.sum(second < c)} of class 2 right, "
            f"or {10 * right[c]}%.",
            "It never harms to raise $c$ as far as the next sample of class 1, so try those four. They get "
            f"${vector([right[cut] for cut in first])}$ right, and the best is {10 * right[best]}%.",
        ],
        answer={"c": c, "midpoint": 10 * right[c], "best": 10 * right[best]},
        slips=[
            Slip({"c": (first.sum() + second.sum()) / 10}, "the mean of all ten samples is taken"),
            Slip({"midpoint": 100 - 10 * right[c]}, "class 1 is put below the threshold"),
            Slip({"best": 10 * right[c]}, "the midpoint is taken to be the best threshold"),
        ],
        given={"first": first, "second": second},
    )


@short_question(
    section="2.5",
    minutes=4,
    points=3,
    answer={"iou": Blank("the IoU"), "accuracy": Blank("the accuracy, in per cent", "whole")},
)
def overlap_of_two_masks(rng: RandomState) -> Posed:
    """Scoring a mask."""
    truth, found = masks = np.zeros((2, 10, 10), dtype=bool)
    corner, shift = rng.randint(2, 4, 2), rng.choice([-1, 1], 2) * rng.permutation([1, 2])
    for mask, (top, left) in zip(masks, (corner, corner + shift), strict=True):
        mask[top : top + rng.randint(3, 6), left : left + rng.randint(3, 6)] = True
    both, either = int(np.sum(truth & found)), int(np.sum(truth | found))

    def picture(figure: Figure) -> None:
        for ax, mask, title in zip(figure.subplots(1, 2), masks, ("true mask", "found mask"), strict=True):
            ax.pcolormesh(*[np.arange(10)] * 2, mask, cmap="gray_r", vmax=2, edgecolor="black", linewidth=0.3)
            ax.set(title=title, aspect="equal", xticks=range(10), yticks=range(10), ylim=(9.5, -0.5))
            ax.tick_params(labelsize=8, length=0)

    return Posed(
        r"In these masks of $10\times10$ pixels, the object is grey. Work out the found mask's intersection "
        "over union (IoU) with the true one. Then its accuracy: the share of all the pixels, object and "
        "background, that it classifies rightly.",
        steps=[
            f"The masks hold {truth.sum()} and {found.sum()} pixels, and have {both} in common.",
            f"Their union has ${truth.sum()} + {found.sum()} - {both} = {either}$, so the IoU is "
            f"${both}/{either} = {number(both / either + 1e-9, 2)}$.",
            f"The wrong pixels are those in just one mask, ${either} - {both} = {either - both}$, so the "
            f"accuracy is {100 - either + both}%. The easy background makes it look good.",
        ],
        answer={"iou": both / either, "accuracy": 100 - either + both},
        slips=[
            Slip({"iou": both / (either + both)}, "the common pixels are counted twice in the union"),
            Slip({"iou": both / truth.sum()}, "the intersection is divided by the true mask alone"),
            Slip({"accuracy": 100 - truth.sum() + both}, "only the missed pixels count as wrong"),
        ],
        given={"truth": truth, "found": found},
        picture=picture,
        alt="Two grids of ten by ten pixels, each with a grey rectangle.",
    )


@short_question(
    section="2.5",
    minutes=4,
    points=3,
    answer={
        "c": Blank("$c$", "whole"),
        "grey": Blank(r"$w \cdot x$ for the grey cloud", "whole"),
        "shade": Blank("the least $s$ at which the canoe is still found"),
    },
)
def canoe_in_the_shade(rng: RandomState) -> Posed:
    """A colour detector in poor light."""
    canoe, water = 10 * rng.randint([17, 2, 1], [25, 6, 5]), 10 * rng.randint([2, 7, 9], [6, 10, 14])
    w, level = np.array([2, -1, -1]), 10 * rng.randint(15, 24)
    high, low = w @ canoe, w @ water
    c = (high + low) // 2
    return Posed(
        rf"A pixel $x = (R, G, B)$ is called canoe if $w \cdot x \ge c$, with $w = {vector(w)}$. Put $c$ "
        "midway between the projections of the two training windows' mean colours, which the table gives. "
        f"What does a grey cloud, ${vector([level] * 3)}$, project to? In the shade, all three levels of the "
        "canoe's mean colour are multiplied by $s < 1$. What is the least $s$ at which that colour is still "
        "called canoe?\n\n" + table({"window": list("RGB"), "canoe": canoe, "water": water}),
        steps=[
            f"The canoe projects to ${terms(w * canoe)} = {high}$ and the water to ${low}$, "
            f"so $c = ({high} + {factor(low)})/2 = {c}$.",
            "The weights add up to 0, so every grey projects to 0, however light it is.",
            rf"The shaded canoe projects to ${high}\,s$, which reaches $c$ at "
            f"$s = {c}/{high} = {number(c / high + 1e-9, 2)}$.",
        ],
        answer={"c": c, "grey": 0, "shade": c / high},
        slips=[
            Slip(
                {"c": (high - low) // 2}, "half the difference of the projections is taken for their middle"
            ),
            Slip({"shade": 0.5}, "black is taken to project to the same value as the water"),
        ],
        given={"canoe": canoe, "water": water, "w": w, "level": level},
    )
