"""Questions on held-out samples, on nearest neighbours, and on the shapes of boundaries."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import ABC, number, table, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="2.1",
    minutes=3,
    points=3,
    answer={
        "training": Blank("the training error, in per cent", "whole"),
        "test": Blank("the test error, in per cent", "whole"),
        "pooled": Blank("the error on both sets together, in per cent", decimals=1),
    },
)
def a_table_of_answers(rng: RandomState) -> Posed:
    """A classifier that only remembers."""
    tested, whole = rng.choice([20, 25, 50]), rng.choice([200, 250, 500])
    second = rng.choice([n for n in range(tested // 4, 3 * tested // 4) if 2 * n != tested])
    first, trained = tested - second, whole - tested
    return Posed(
        f"A program stores its {trained} training samples with their labels. For a stored sample it answers "
        f"with the stored label, and for any other with class 1. The test set has {first} samples of class 1 "
        f"and {second} of class 2. No two of all these samples are equal. What are its training error and "
        "its test error? What error would someone report who scored it on both sets together?",
        steps=[
            "Every training sample is stored, so the training error is 0.",
            f"No test sample is stored, so all {second} of class 2 are wrong: "
            rf"${second}/{tested} = {100 * second // tested}\%$.",
            f"Together the same {second} errors are spread over {whole} samples, which is "
            f"{100 * second / whole:.1f}%. That looks good, although the program has learnt nothing.",
        ],
        answer={"training": 0, "test": 100 * second // tested, "pooled": 100 * second / whole},
        slips=[
            Slip({"test": 100 * first // tested}, "the right answers are counted, and not the wrong ones"),
            Slip({"pooled": 50 * second / tested}, "the two errors are averaged, whatever the sets' sizes"),
        ],
        given={"trained": trained, "first": first, "second": second},
    )


@short_question(
    section="2.2",
    minutes=5,
    points=3,
    answer={
        "nearest": Blank("the squared distance to the nearest sample", "whole"),
        "votes": Blank("the labels given by 1-NN, 3-NN and 5-NN", "whole", count=3),
    },
)
def vote_of_the_neighbours(rng: RandomState) -> Posed:
    """Nearest neighbours by hand."""
    while True:
        X, x, y = rng.randint(0, 9, (6, 2)), rng.randint(2, 7, 2), rng.permutation([0, 0, 0, 1, 1, 1])
        squared = ((X - x) ** 2).sum(axis=1)
        ranked = y[np.argsort(squared)]
        votes = [int(2 * ranked[:k].sum() > k) for k in (1, 3, 5)]
        if len(set(squared)) == 6 and squared.min() > 1 and len(set(votes)) == 2:
            break
    return Posed(
        f"The table has six training samples. Classify $x = {vector(x)}$ by its 1, 3 and 5 nearest "
        "neighbours, with Euclidean distance.\n\n"
        + table({"sample": list("ABCDEF"), "$x_1$": X[:, 0], "$x_2$": X[:, 1], "label": y}),
        steps=[
            f"The squared distances from A to F are ${vector(squared)}$, and the least is {squared.min()}. "
            "Taking roots would not change their order.",
            f"From the nearest to the farthest, the labels are ${vector(ranked)}$.",
            "The majorities among the first 1, 3 and 5 of those are {}, {} and {}.".format(*votes),
        ],
        answer={"nearest": squared.min(), "votes": votes},
        slips=[
            Slip({"votes": ranked[::2]}, "the $k$th neighbour decides alone, without a vote"),
            Slip({"nearest": abs(X - x).sum(axis=1).min()}, "the differences are added without squaring"),
        ],
        given={"X": X, "y": y, "x": x},
    )


@short_question(
    section="2.2",
    minutes=4,
    points=3,
    answer={
        "raw": Blank("the nearest in the table's units", "text", options=ABC),
        "squared": Blank("the squared distances to A, B and C after standardising", "whole", count=3),
        "standardised": Blank("the nearest after standardising", "text", options=ABC),
    },
)
def neighbours_and_units(rng: RandomState) -> Posed:
    """Three fish and their units."""
    spread = np.array([rng.choice([2, 3, 4]), rng.choice([50, 100])])
    fish = np.array([rng.randint(25, 40), 100 * rng.randint(5, 9)])
    while True:
        steps = rng.randint(1, 5, (3, 2)) * rng.choice([-1, 1], (3, 2))
        squared, raw = (steps**2).sum(axis=1), ((steps * spread) ** 2).sum(axis=1)
        if len(set(squared)) == len(set(abs(steps[:, 1]))) == 3 and squared.argmin() != raw.argmin():
            break
    known, before, after = fish + steps * spread, ABC[raw.argmin()], ABC[squared.argmin()]
    return Posed(
        f"A new fish is {fish[0]} cm long and weighs {fish[1]} g. Which of these three is nearest to it, by "
        "Euclidean distance? Which is nearest once both features are standardised? In the whole training "
        f"set, the standard deviations are {spread[0]} cm and {spread[1]} g.\n\n"
        + table({"fish": ABC, "length (cm)": known[:, 0], "weight (g)": known[:, 1]}),
        steps=[
            f"The differences from the new fish are ${', '.join(map(vector, steps * spread))}$. "
            f"The grams outweigh the centimetres, and {before} is nearest.",
            "The mean cancels in a difference, so we only divide by the standard deviations: "
            f"${', '.join(map(vector, steps))}$.",
            f"The squared distances are now ${vector(squared)}$, and {after} is nearest.",
        ],
        answer={"raw": before, "squared": squared, "standardised": after},
        slips=[
            Slip({"standardised": before}, "standardising is taken to keep the order of the distances"),
            Slip({"squared": steps**2 @ spread}, "the squares are divided by the standard deviation once"),
        ],
        given={"fish": fish, "known": known, "spread": spread},
    )


@short_question(
    section="2.12",
    minutes=3,
    points=3,
    answer={
        "neighbour": Blank("1-NN", "text", options=ABC),
        "means": Blank("the nearest-mean rule", "text", options=ABC),
        "svm": Blank("the linear SVM with a hard margin", "text", options=ABC),
    },
)
def whose_boundary(rng: RandomState) -> Posed:
    """Three boundaries for one training set."""
    # Two long rows of samples, shifted along each other. Alternate samples lean into the gap.
    along, turn = np.arange(6) * 1.3 - 3.25, rng.uniform(0, 2 * np.pi)
    axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])[:: rng.choice([-1, 1])]
    row = np.column_stack([along + 1.3, 0.45 + 1.1 * (np.arange(6) % 2)])
    X1, X2 = ((rows + rng.uniform(-0.1, 0.1, (6, 2))) @ axes for rows in (row, row * [1, -1] - [3.9, 0]))
    centre = np.vstack([X1, X2]).mean(axis=0)
    X1, X2 = X1 - centre, X2 - centre
    mu1, mu2 = X1.mean(axis=0), X2.mean(axis=0)

    angles = np.radians(np.arange(0, 360, 0.25))
    directions = np.array([np.cos(angles), np.sin(angles)])
    near, far = (X1 @ directions).min(axis=0), (X2 @ directions).max(axis=0)
    widest = np.argmax(near - far)
    ticks = np.linspace(-5.7, 5.7, 97)
    grid = np.dstack(np.meshgrid(ticks, ticks))
    to_crosses, to_circles = (np.linalg.norm(grid[:, :, None] - X, axis=3).min(axis=2) for X in (X1, X2))
    scores = [
        to_circles - to_crosses,
        (grid - (mu1 + mu2) / 2) @ (mu1 - mu2),
        grid @ directions[:, widest] - (near + far)[widest] / 2,
    ]
    neighbour, means, svm = letters = [ABC[at] for at in rng.permutation(3)]
    panels = dict(zip(letters, scores, strict=True))

    def picture(figure: Figure) -> None:
        for ax, letter in zip(figure.subplots(1, 3), ABC, strict=True):
            ax.contour(ticks, ticks, panels[letter], [0], colors="black", linewidths=1)
            ax.plot(*X1.T, "kx", *X2.T, "ko", fillstyle="none", markersize=4.5)
            ax.set(title=letter, aspect="equal", xticks=[-4, 0, 4], yticks=[-4, 0, 4])

    return Posed(
        "Three classifiers were trained on the same crosses and circles: 1-NN, the nearest-mean rule, and "
        "a linear support vector machine with a hard margin. Which boundary is whose?",
        steps=[
            f"Only 1-NN can bend, since it runs midway between neighbouring samples. It is {neighbour}.",
            "The nearest-mean rule cuts at right angles to the step between the means, here "
            f"${vector(mu1.round(1))}$ and ${vector(mu2.round(1))}$, whatever the classes' shape. "
            f"It is {means}.",
            "A hard margin puts every sample on its own side, with the nearest of both classes equally far "
            f"away, here {number((near - far)[widest] / 2, 1)}. The SVM is {svm}.",
        ],
        answer={"neighbour": neighbour, "means": means, "svm": svm},
        slips=[
            Slip({"means": svm}, "the nearest-mean rule is thought to heed the shape of the classes"),
            Slip({"svm": neighbour}, "a linear SVM is thought to bend round its support vectors"),
        ],
        given={
            "X1": X1,
            "X2": X2,
            "grid": grid[::6, ::6],
            "areas": {k: v[::6, ::6] > 0 for k, v in panels.items()},
        },
        picture=picture,
        alt="The same six crosses and six circles in three panels, A to C, each with another boundary.",
    )
