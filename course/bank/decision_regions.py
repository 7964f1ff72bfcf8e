"""Questions on decision rules, discriminant functions and prototypes."""

import numpy as np
from numpy.random import RandomState

from course.bank.typeset import factor, number, table, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="3.1",
    minutes=3,
    points=2,
    answer={
        "errors": Blank("the errors of the nurse's rule", "whole"),
        "fewest": Blank("the fewest errors of any rule", "whole"),
    },
)
def rule_for_two_signs(rng: RandomState) -> Posed:
    """A rule on two binary features."""
    few, many = rng.randint(3, 10, 2), rng.randint(11, 25, 2)
    one_sign = rng.permutation([(few[0], many[0]), (many[1], few[1])])
    healthy, ill = np.array([rng.randint([40, 2], [70, 9]), *one_sign, rng.randint([1, 12], [7, 30])]).T
    needed = rng.randint(1, 3)
    called_ill = np.array([0, 1, 1, 2]) >= needed
    wrong, smaller = np.where(called_ill, healthy, ill), np.minimum(healthy, ill)
    counts = table({"": ["neither", "cough only", "rash only", "both"], "healthy": healthy, "ill": ill})
    return Posed(
        f"The table counts a clinic's patients by two signs.\n\n{counts}\n\n"
        f"A nurse calls a patient ill exactly when they show "
        f"{('at least one sign', 'both signs')[needed - 1]}. On how many of these patients is that wrong? "
        f"And how few errors can a deterministic rule make on them, if it sees only these two signs?",
        steps=[
            "The rule is wrong on the healthy in the columns that it calls ill, and on the ill in the "
            f"others: ${terms(wrong)} = {wrong.sum()}$.",
            "A rule gives one answer to a whole column. At best it is wrong on the smaller count of each: "
            f"${terms(smaller)} = {smaller.sum()}$.",
        ],
        answer={"errors": wrong.sum(), "fewest": smaller.sum()},
        slips=[
            Slip({"errors": ill[~called_ill].sum()}, "only the ill who are missed are counted"),
            Slip({"errors": healthy[called_ill].sum()}, "only the false alarms are counted"),
            Slip({"fewest": 0}, "the rule could tell apart patients who show the same signs"),
        ],
        given={"healthy": healthy, "ill": ill, "needed": needed},
    )


@short_question(
    section="3.2",
    minutes=5,
    points=3,
    answer={
        "borders": Blank("the two borders, the lower first", "whole", count=2),
        "between": Blank("the class between them", "whole"),
    },
)
def three_linear_scores(rng: RandomState) -> Posed:
    """Three discriminant functions of one feature."""
    low = rng.randint(-4, 2)
    high = low + rng.randint(2, 6)
    slopes = np.sort(rng.choice([-4, -3, -2, 2, 3, 4], 3, replace=False))
    constants = rng.randint(1, 6) + (slopes[1] - slopes) * [low, 0, high]
    left, middle, right = classes = rng.permutation(3)
    hidden = (constants[0] - constants[2]) / (slopes[2] - slopes[0])
    lines = [f"{terms(line)}x" for line in zip(constants, slopes, strict=True)]
    order = np.argsort(classes)
    return Posed(
        "A classifier has one feature $x$, and picks the class with the highest of the scores "
        + ", ".join(f"$g_{label}(x) = {lines[at]}$" for label, at in enumerate(order))
        + ". Where does its decision change, and which class does it pick between those two places?",
        steps=[
            f"Far to the left the lowest slope wins, class {left}, and far to the right the highest, "
            f"class {right}. That leaves class {middle} for the middle.",
            f"Classes {left} and {middle} tie where ${lines[0]} = {lines[1]}$, at $x = {low}$.",
            f"Classes {middle} and {right} tie where ${lines[1]} = {lines[2]}$, at $x = {high}$. "
            f"The third crossing, at ${number(hidden, 2)}$, lies below $g_{middle}$ and is no border.",
        ],
        answer={"borders": (low, high), "between": middle},
        slips=[
            Slip({"borders": (-high, -low)}, "a sign is lost in solving for $x$"),
            Slip({"between": 1}, "the regions are taken to lie in the order of their labels"),
        ],
        given={"constants": constants[order], "slopes": slopes[order]},
    )


@short_question(
    section="3.2",
    minutes=3,
    points=2,
    answer={"weight": Blank("$w$", "whole"), "constant": Blank("$b$", "whole")},
)
def range_after_a_map(rng: RandomState) -> Posed:
    """A linear classifier after a map."""
    low = rng.randint(2, 12)
    high = low + rng.randint(2, 9)
    return Posed(
        f"A salt level $x$ is healthy between {low} and {high}, and ill on both sides of that range. "
        r"We map it to $\Phi(x) = (z_1, z_2) = (x, x^2)$, and call a patient ill when $w z_1 + z_2 + b > 0$. "
        "With which $w$ and $b$ is this rule right at every level?",
        steps=[
            f"The score is $x^2 + wx + b$, and it must be 0 at both borders. So it is $(x - {low})(x - "
            f"{high})$, which is negative between them and positive outside.",
            f"Multiplied out, that is $x^2 - {low + high}x + {low * high}$. "
            f"So $w = {-low - high}$ and $b = {low * high}$.",
        ],
        answer={"weight": -low - high, "constant": low * high},
        slips=[
            Slip({"weight": low + high}, f"the borders are put at $-{low}$ and $-{high}$"),
            Slip(
                {"constant": -low * high}, "$b$ is taken as a threshold on the other side of the inequality"
            ),
        ],
        given={"low": low, "high": high},
    )


@short_question(
    section="3.3",
    minutes=5,
    points=3,
    answer={
        "constant": Blank("$b$", decimals=1),
        "crossing": Blank("the $x_1$ at which the border meets the line $x_2 = 0$"),
        "decision": Blank("the class of the sample", "whole"),
    },
)
def border_between_prototypes(rng: RandomState) -> Posed:
    """The border of a minimum-distance classifier."""
    while True:
        first, second, sample = rng.randint(1, 8, (3, 2))
        w, squares = first - second, (first @ first, second @ second)
        b = (squares[1] - squares[0]) / 2
        score = w @ sample + b
        if abs(w).min() >= 2 and abs(b) >= 2 and 1 <= abs(score) <= 4:
            break
    decision = int(score < 0)
    return Posed(
        f"Class 0 has the prototype $e_0 = {vector(first)}$, and class 1 has $e_1 = {vector(second)}$. "
        r"A sample goes to the nearer one, by Euclidean distance. Write the border as $w \cdot x + b = 0$, "
        "with $w = e_0 - e_1$. What is $b$? Where does the border meet the line $x_2 = 0$? "
        f"Which class does the sample ${vector(sample)}$ get?",
        steps=[
            f"Here $w = {vector(w)}$. The midpoint ${vector((first + second) / 2)}$ lies on the border, and "
            f"its dot product with $w$ is ${number(-b)}$. So $b = {number(b)}$.",
            rf"With $x_2 = 0$ we have ${factor(w[0])} \cdot x_1 + {factor(b)} = 0$, "
            f"so $x_1 = {number(-b / w[0], 2)}$.",
            rf"For the sample, $w \cdot x + b = {terms([*(w * sample), b])} = {number(score)}$. "
            f"The positive side is that of $e_0$, so the class is {decision}.",
        ],
        answer={"constant": b, "crossing": -b / w[0], "decision": decision},
        slips=[
            Slip({"constant": 2 * b}, "the difference of the squared lengths is not halved"),
            Slip({"constant": -b}, "$b$ is put on the other side of the equation"),
            Slip({"crossing": (first[0] + second[0]) / 2}, "the border runs straight down from the midpoint"),
            Slip({"decision": 1 - decision}, "the positive side is given to class 1"),
        ],
        given={"first": first, "second": second, "sample": sample},
    )
