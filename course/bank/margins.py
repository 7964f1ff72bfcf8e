"""Questions on support vector machines and kernels."""

import numpy as np
from numpy.random import RandomState

from course.bank.typeset import ABCD, factor, number, table, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="2.6",
    minutes=5,
    points=3,
    answer={
        "margin": Blank("the margin", decimals=1),
        "bias": Blank("the $b$ that gives the widest margin with this $w$", decimals=1),
        "widest": Blank("that margin", decimals=1),
    },
)
def margin_of_a_line(rng: RandomState) -> Posed:
    """A line and four samples."""
    y = np.array([1, 1, -1, -1])
    while True:
        w, b = rng.permutation([3, 4]) * [1, rng.choice([-1, 1])], rng.randint(-12, -1)
        X = rng.randint(-2, 7, (4, 2))
        scores = X @ w + b
        above, below = scores[:2].min(), -scores[2:].max()
        shift = (below - above) / 2
        if min(above, below) > 1 and abs(shift) > 1 and b + shift and len(set(scores)) == 4:
            break
    margin, widest = min(above, below) / 5, (above + below) / 10
    return Posed(
        rf"The boundary $w \cdot x + b = 0$ has $w = {vector(w)}$ and $b = {b}$. Its margin is its distance "
        "from the nearest of these samples. Find it. Then keep $w$, and change $b$ to make the margin as "
        "wide as it can be, with each sample still on its own side.\n\n"
        + table({"sample": ABCD, "$x_1$": X[:, 0], "$x_2$": X[:, 1], "label": y}),
        steps=[
            rf"The scores $w \cdot x + b$ are ${vector(scores)}$, and $\lVert w \rVert = 5$. "
            f"The margin is ${min(above, below)}/5 = {number(margin)}$.",
            f"The two classes' nearest samples score ${above}$ and ${-below}$. Adding ${number(shift)}$ to "
            f"every score puts them equally far from 0, so $b = {number(b + shift)}$.",
            f"The margin is then ${number(5 * widest)}/5 = {number(widest)}$.",
        ],
        answer={"margin": margin, "bias": b + shift, "widest": widest},
        slips=[
            Slip({"margin": 5 * margin}, "the score is not divided by the length of $w$"),
            Slip({"bias": b - shift}, "the line is moved towards the nearer class"),
            Slip({"widest": 2 * widest}, "the whole width of the street is given"),
        ],
        given={"w": w, "b": b, "X": X, "y": y},
    )


@short_question(
    section="2.6",
    minutes=5,
    points=3,
    answer={
        "slacks": Blank("the slacks of A, B, C and D", count=4, decimals=1),
        "cost": Blank("the cost", decimals=1),
    },
)
def price_of_slack(rng: RandomState) -> Posed:
    """The cost of a soft margin."""
    w, b, C = rng.choice([-1, 1], 2), rng.choice([-1.5, -0.5, 0.5, 1.5]), rng.choice([2, 4, 10])
    # Two samples outside the street, one in it, and one on the wrong side.
    signed = rng.permutation([1.5, rng.choice([2.5, 3.5]), 0.5, rng.choice([-0.5, -1.5, -2.5])])
    y, x1 = rng.permutation([1, 1, -1, -1]), rng.choice(np.arange(-2, 4), 4, replace=False)
    X = np.column_stack([x1, (y * signed - b - w[0] * x1) * w[1]])
    slacks = np.maximum(0, 1 - signed)
    return Posed(
        r"A soft-margin SVM has the cost $\tfrac12 \lVert w \rVert^2 + C \sum_i \xi_i$. Each slack "
        r"$\xi_i \ge 0$ is as small as the constraint $y_i\,(w \cdot x_i + b) \ge 1 - \xi_i$ allows. Work "
        f"out the slacks and the cost for $w = {vector(w)}$, $b = {number(b)}$ and $C = {C}$.\n\n"
        + table({"sample": ABCD, "$x_1$": X[:, 0], "$x_2$": X[:, 1], "label $y$": y}),
        steps=[
            f"The scores are ${vector(y * signed)}$, and times their labels ${vector(signed)}$.",
            f"A slack is the amount by which that falls short of 1: ${vector(slacks)}$. "
            f"Sample {ABCD[list(signed).index(0.5)]} is on its own side, but in the street.",
            rf"The cost is $\tfrac12 \cdot 2 + {C} \cdot {number(slacks.sum())} = "
            f"{number(1 + C * slacks.sum())}$.",
        ],
        answer={"slacks": slacks, "cost": 1 + C * slacks.sum()},
        slips=[
            Slip({"slacks": slacks * (signed < 0)}, "only a sample on the wrong side pays"),
            Slip({"slacks": 1 - signed}, "a slack may be negative"),
            Slip({"slacks": np.maximum(0, 1 - y * signed)}, "the scores are not multiplied by the labels"),
            Slip({"cost": 2 + C * slacks.sum()}, r"the factor $\tfrac12$ is left out"),
        ],
        given={"w": w, "b": b, "C": C, "X": X, "y": y},
    )


@short_question(
    section="2.7",
    minutes=5,
    points=3,
    answer={
        "factors": Blank("$p$, $q$ and $r$", "whole", count=3),
        "product": Blank(r"$\varphi(x) \cdot \varphi(z)$", "whole"),
    },
)
def features_of_a_kernel(rng: RandomState) -> Posed:
    """The feature map of a kernel."""
    a, c = rng.randint(2, 5), rng.randint(3, 7)
    while True:
        x, z = rng.choice([-1, 1, 2, 3], 2, replace=False), rng.choice([-2, -1, 1, 2], 2, replace=False)
        dot = x @ z
        # Otherwise the last answer would only repeat r.
        if abs(a * dot + c) != c:
            break
    return Posed(
        rf"The kernel $k(x, z) = ({a}\, x \cdot z + {c})^2$ equals $\varphi(x) \cdot \varphi(z)$ for all $x$ "
        "and $z$ with two features, where\n\n"
        rf"$$\varphi(x) = ({a}\,x_1^2,\ {a}\,x_2^2,\ \sqrt{{p}}\,x_1 x_2,\ \sqrt{{q}}\,x_1,\ "
        r"\sqrt{q}\,x_2,\ \sqrt{r}).$$"
        "\n\n"
        rf"Find $p$, $q$ and $r$. Then find $\varphi(x) \cdot \varphi(z)$ for $x = {vector(x)}$ and "
        f"$z = {vector(z)}$.",
        steps=[
            rf"Multiplied out, $({a} x_1 z_1 + {a} x_2 z_2 + {c})^2$ is ${a * a}\,x_1^2 z_1^2 + "
            rf"{a * a}\,x_2^2 z_2^2 + {2 * a * a}\,x_1 x_2 z_1 z_2 + {2 * a * c}\,x_1 z_1 + "
            rf"{2 * a * c}\,x_2 z_2 + {c * c}$.",
            rf"In $\varphi(x) \cdot \varphi(z)$ each root meets itself, so $p = {2 * a * a}$, "
            f"$q = {2 * a * c}$ and $r = {c * c}$.",
            rf"There is no need to lift: $x \cdot z = {dot}$, and "
            rf"$({a} \cdot {factor(dot)} + {c})^2 = {(a * dot + c) ** 2}$.",
        ],
        answer={"factors": (2 * a * a, 2 * a * c, c * c), "product": (a * dot + c) ** 2},
        slips=[
            Slip({"factors": (a * a, a * c, c * c)}, "the mixed terms of the square are not doubled"),
            Slip({"factors": (2 * a * a, 2 * a * c, c)}, "the constant is not squared"),
            Slip({"product": (a * dot) ** 2 + c * c}, "the two terms are squared separately"),
        ],
        given={"a": a, "c": c, "x": x, "z": z},
    )


@short_question(
    section="2.7",
    minutes=4,
    points=3,
    answer={"score": Blank("the score of $x$", decimals=1), "label": Blank("its label, ±1", "whole")},
)
def score_from_support_vectors(rng: RandomState) -> Posed:
    """Classifying with a kernel."""
    while True:
        X, x, b = rng.randint(-2, 3, (3, 2)), rng.choice([-2, -1, 1, 2], 2), rng.choice([-2, -1, 1, 2])
        shares, y = rng.randint(1, 4, 2), np.array([1, 1, -1]) * rng.choice([-1, 1])
        alphas, kernels = np.append(shares, shares.sum()) / 10, (X @ x + 1) ** 2
        score = alphas * y @ kernels + b
        if len(set(kernels)) == 3 and 0 < kernels.min() < kernels.max() < 40 and abs(score) > 0.25:
            break
    return Posed(
        r"An SVM with the kernel $k(x, z) = (x \cdot z + 1)^2$ has $w = \sum_i \alpha_i y_i\, \varphi(x_i)$ "
        f"and $b = {b}$, with the three support vectors of the table. "
        rf"Find the score $w \cdot \varphi(x) + b$ of $x = {vector(x)}$, and the label that it gets."
        "\n\n"
        + table(
            {
                "support vector": ABCD[:3],
                "first feature": X[:, 0],
                "second feature": X[:, 1],
                "label $y_i$": y,
                r"$\alpha_i$": alphas,
            }
        ),
        steps=[
            f"Their dot products with $x$ are ${vector(X @ x)}$, so the kernel gives ${vector(kernels)}$.",
            r"The score is $\sum_i \alpha_i y_i\, k(x_i, x) + b = "
            f"{terms([*(alphas * y * kernels), b])} = {number(score)}$.",
            f"The label is the score's sign, ${np.sign(score):+.0f}$.",
        ],
        answer={"score": score, "label": np.sign(score)},
        slips=[
            Slip({"score": alphas @ kernels + b}, "the labels are left out of the sum"),
            Slip({"score": score - b}, "the bias is left out"),
            Slip({"score": alphas * y @ (X @ x + 1) + b}, "the kernel's square is left out"),
        ],
        given={"X": X, "y": y, "alphas": alphas, "b": b, "x": x},
    )
