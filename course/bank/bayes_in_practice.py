"""Questions on estimated densities, the Bayes error, and a reader that may reject."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import number, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="3.9",
    minutes=7,
    points=4,
    answer={
        "variances": Blank("the variances of the benign and of the malignant", "whole", count=2),
        "chance": Blank("the probability that the new lump is malignant"),
    },
)
def plug_in_from_eight_lumps(rng: RandomState) -> Posed:
    """A plug-in classifier."""
    narrow, wide = 2, rng.randint(3, 6)
    means = rng.randint(9, 16) + np.array([0, rng.randint(6, 9)])
    benign = means[0] + rng.permutation([-3, -1, 1, 1, 2]) * rng.choice([-1, 1])
    malignant = means[1] + wide * rng.permutation([-1, 0, 1])
    x = means[0] + rng.randint(2, 5)
    spreads, priors = np.array([narrow, wide]), np.array([5, 3]) / 8
    bells = np.exp(-((x - means) ** 2) / (2 * spreads**2))
    densities = bells / (spreads * np.sqrt(2 * np.pi))
    joint = densities * priors
    return Posed(
        f"Five benign lumps have the sizes ${vector(benign)}$, and three malignant ones "
        f"${vector(malignant)}$. Fit a Gaussian to each class, dividing by $N - 1$ for the variance of $N$ "
        f"values, and take the classes' shares as the priors. By this model, how probable is it that a new "
        f"lump of size {x} is malignant? "
        r"The Gaussian density is $\exp(-(x - \mu)^2/(2\sigma^2))/\sqrt{2\pi\sigma^2}$.",
        steps=[
            f"The means are {means[0]} and {means[1]}, and the priors 5/8 and 3/8.",
            f"The variances are $({terms((benign - means[0]) ** 2)})/4 = {narrow**2}$ "
            f"and $({terms((malignant - means[1]) ** 2)})/2 = {wide**2}$.",
            f"At {x} the densities are {densities[0]:.4f} and {densities[1]:.4f}.",
            f"Times the priors they are {joint[0]:.4f} and {joint[1]:.4f}. "
            f"The second is the share {joint[1] / joint.sum():.2f} of their sum.",
        ],
        answer={"variances": spreads**2, "chance": joint[1] / joint.sum()},
        slips=[
            Slip({"variances": spreads}, "the standard deviations are given"),
            Slip({"chance": densities[1] / densities.sum()}, "the priors are left out"),
            Slip({"chance": bells[1] * priors[1] / (bells @ priors)}, "the wider bell is not made lower"),
        ],
        given={"benign": benign, "malignant": malignant, "x": x},
    )


@short_question(
    section="3.10",
    minutes=5,
    points=3,
    answer={
        "first": Blank("the lowest grade that is called ill", "whole"),
        "error": Blank("the Bayes error, in per cent", decimals=1),
    },
)
def floor_of_two_histograms(rng: RandomState) -> Posed:
    """The least possible error."""
    falling = np.array([(4, 3, 2, 1), (5, 3, 1, 1), (5, 2, 2, 1), (6, 2, 1, 1), (4, 4, 1, 1)]) / 10
    while True:
        healthy, ill = falling[rng.randint(5)], falling[rng.randint(5), ::-1]
        prior = rng.choice([20, 25, 30, 40, 60, 70, 75, 80])
        of_healthy, of_ill = (100 - prior) * healthy, prior * ill
        called_ill = of_ill > of_healthy
        if abs(of_ill - of_healthy).min() > 0.4 and 0 < called_ill.sum() < 4:
            break
    first, wrong = called_ill.argmax() + 1, np.minimum(of_healthy, of_ill)

    def picture(figure: Figure) -> None:
        for axes, name, shares in zip(figure.subplots(1, 2), ("healthy", "ill"), (healthy, ill), strict=True):
            axes.bar(range(1, 5), shares, color="lightgrey", edgecolor="black")
            axes.set(title=f"the {name}", xlabel="grade", ylabel="share of the class", ylim=(0, 0.65))
            axes.set(xticks=range(1, 5), yticks=np.arange(7) / 10)
            axes.grid(axis="y", linewidth=0.4)

    return Posed(
        f"A test gives a grade from 1 to 4, and the picture shows its true distribution in each class. Of "
        f"all patients, {prior}% are ill. From which grade on does the rule with the fewest errors say "
        f"“ill”? What is the least error that any classifier can have on this feature?",
        steps=[
            f"Weigh each class by its prior. Of 100 patients, the four grades hold ${vector(of_healthy)}$ "
            f"healthy and ${vector(of_ill)}$ ill ones.",
            f"The ill are the majority from grade {first} on.",
            f"At each grade the minority is misclassified: ${terms(wrong)} = {number(wrong.sum())}$ per "
            f"cent.",
        ],
        answer={"first": first, "error": wrong.sum()},
        slips=[
            Slip({"first": (ill > healthy).argmax() + 1}, "the bars are compared without the priors"),
            Slip(
                {"error": 50 * np.minimum(healthy, ill).sum()}, "the classes are taken to be equally common"
            ),
            Slip(
                {"error": 100 * np.minimum(healthy, ill).sum()}, "the lower bars are added without any priors"
            ),
        ],
        given={"healthy": healthy, "ill": ill, "prior": prior / 100},
        picture=picture,
        alt="Two bar charts of the grades 1 to 4: falling for the healthy, and rising for the ill.",
    )


@short_question(
    section="3.11",
    minutes=4,
    points=3,
    answer={
        "losses": Blank("the mean losses of A and of B", count=2),
        "fee": Blank("the clerk's fee at which A and B cost the same", decimals=1),
    },
)
def reader_and_clerk(rng: RandomState) -> Posed:
    """Two readers and a clerk."""
    cost, fee = 5 * rng.randint(3, 7), rng.randint(2, 4)
    misread, rejected, left = 10 * rng.randint(12, 20), 50 * rng.randint(5, 9), 10 * rng.randint(2, 6)
    losses = np.array([cost * misread, cost * left + fee * rejected]) / 1000
    even = cost * (misread - left) / rejected
    return Posed(
        f"Reader A must answer, and misreads {misread} of 1000 characters. Reader B passes {rejected} of the "
        f"same 1000 to a clerk, who is always right, and misreads {left} of the others. A misreading costs "
        f"{cost}, and the clerk's fee is {fee} a character. Find each reader's mean loss for one character. "
        f"If the readers go on deciding as they do, at which fee would they cost the same?",
        steps=[
            rf"A costs ${cost} \cdot {misread}/1000 = {number(losses[0])}$.",
            rf"B costs $({cost} \cdot {left} + {fee} \cdot {rejected})/1000 = {number(losses[1])}$.",
            f"B's {rejected} rejections save {misread - left} misreadings, worth {cost * (misread - left)}. "
            f"So they break even at a fee of ${cost * (misread - left)}/{rejected} = {even:.1f}$.",
        ],
        answer={"losses": losses, "fee": even},
        slips=[
            Slip({"losses": (losses[0], cost * left / 1000)}, "the clerk works for nothing"),
            Slip({"fee": cost * misread / rejected}, "B's own misreadings are forgotten"),
            Slip({"fee": losses[0]}, "A is compared with leaving everything to the clerk"),
        ],
        given={"cost": cost, "fee": fee, "misread": misread, "rejected": rejected, "left": left},
    )
