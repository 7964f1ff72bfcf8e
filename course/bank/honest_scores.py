"""Questions on baselines, confusion matrices, cross-validation and intervals."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import ABC, number, table, terms
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="5.1",
    minutes=3,
    points=2,
    answer={
        "baseline": Blank("the baseline's test accuracy, in per cent", "whole"),
        "lead": Blank("the model's lead, in percentage points (negative if it is behind)", "whole"),
    },
)
def model_against_baseline(rng: RandomState) -> Posed:
    """A model and its baseline."""
    names = ["apple", "pear", "plum"]
    order = rng.permutation(3)
    training, test = np.zeros((2, 3), dtype=int)
    training[order] = 10 * rng.randint(9, 13), 10 * rng.randint(6, 9), 10 * rng.randint(2, 6)
    first, third = rng.choice([14, 15, 18, 19, 20]), rng.randint(3, 8)
    test[order] = first, 50 - first - third, third
    right = first + rng.choice([-4, -3, -2, 3, 4, 6, 9])
    commonest = names[order[0]]
    return Posed(
        "A folder of fruit is split like this.\n\n"
        f"{table({'class': names, 'training pictures': training, 'test pictures': test})}\n\n"
        "The baseline always answers with the commonest class. Like any model, it is fitted before it is "
        f"tested. A model gets {right} of the 50 test pictures right. Compare the two.",
        steps=[
            f"The baseline learns from the training set alone, so it always answers {commonest}. "
            f"That is right for {first} of the 50 test pictures, or {2 * first}%.",
            f"The model has {2 * right}%, so its lead is ${2 * right} - {2 * first} = {2 * (right - first)}$ "
            "percentage points.",
        ],
        answer={"baseline": 2 * first, "lead": 2 * (right - first)},
        slips=[
            Slip({"baseline": 2 * test.max()}, "the commonest class is chosen by looking at the test labels"),
            Slip({"baseline": 33}, "the baseline guesses among the three classes"),
            Slip({"lead": right - first}, "the lead is counted in pictures"),
        ],
        given={"training": training, "test": test, "right": right},
    )


@short_question(
    section="5.2",
    minutes=4,
    points=3,
    answer={
        "precision": Blank("the precision, from 0 to 1"),
        "recall": Blank("the recall, from 0 to 1"),
        "balanced": Blank("the balanced accuracy, from 0 to 1"),
    },
)
def three_kinds_of_bird(rng: RandomState) -> Posed:
    """Reading a confusion matrix."""
    names, sizes = ["crow", "gull", "tern"], rng.permutation([10, 20, 50])
    while True:
        counts, k = np.array([rng.randint(1, size // 4 + 1, 3) for size in sizes]), rng.randint(3)
        np.fill_diagonal(counts, 0)
        np.fill_diagonal(counts, sizes - counts.sum(axis=1))
        right, called, recalls = counts[k, k], counts[:, k].sum(), np.diag(counts) / sizes
        # Neither usual slip may come close enough to earn the point.
        if min(abs(right / called - recalls[k]), abs(np.trace(counts) / 80 - recalls.mean())) > 0.03:
            break
    rows = {"": [f"called {name}" for name in names]}
    shown = table(rows | {f"truly {name}": row for name, row in zip(names, counts, strict=True)})
    return Posed(
        f"A classifier was tested on 80 birds.\n\n{shown}\n\nGive the precision and the recall of the class "
        f"*{names[k]}*. Then give the balanced accuracy, which is the mean of the three recalls.",
        steps=[
            f"Of the {called} birds that were called {names[k]}, {right} are: "
            f"the precision is ${right}/{called} = {right / called:.2f}$.",
            f"Of the {sizes[k]} true {names[k]}s, {right} were found: the recall is ${number(recalls[k])}$.",
            f"The mean of the recalls is $({terms(recalls)})/3 = {recalls.mean():.2f}$.",
        ],
        answer={"precision": right / called, "recall": recalls[k], "balanced": recalls.mean()},
        slips=[
            Slip({"precision": recalls[k], "recall": right / called}, "precision and recall are swapped"),
            Slip({"balanced": np.trace(counts) / 80}, "every bird weighs the same, and not every class"),
        ],
        given={"counts": counts, "k": k},
    )


@short_question(
    section="5.2",
    minutes=4,
    points=3,
    answer={
        "recall": Blank("the recall at the dashed threshold, from 0 to 1"),
        "precision": Blank("the precision at the dashed threshold"),
        "thorough": Blank("the best precision with a recall of 1"),
    },
)
def cracks_along_a_score(rng: RandomState) -> Posed:
    """A detector's threshold."""
    cut = rng.randint(7, 10)
    below, above = np.arange(2, cut + 1), np.arange(cut + 1, 17)
    missed, alarms = rng.permutation([rng.randint(1, 3), 3])
    found = len(above) - alarms
    cracked = np.sort(np.r_[rng.choice(below[2:], missed, False), rng.choice(above, found, False)])
    sound = np.setdiff1d(np.arange(1, 17), cracked)
    flagged = 17 - cracked[0]

    def picture(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(sound, 0 * sound, "ko", fillstyle="none", markersize=9)
        axes.plot(cracked, 0 * cracked + 1, "kX", markersize=10)
        axes.axvline(cut + 0.5, color="black", linestyle="--")
        axes.set(xticks=range(1, 17), xlabel="score", ylim=(-0.7, 1.7))
        axes.set_yticks([0, 1], ["sound", "cracked"])
        axes.grid(axis="x", linewidth=0.4)

    return Posed(
        "Each mark is one tile, in the row of its true class. A detector calls a tile cracked if its score "
        "is above the threshold. Give the recall and the precision of *cracked* at the dashed threshold. "
        "Then move the threshold so that no cracked tile is missed. What is the best precision that is left?",
        steps=[
            f"{found} of the {len(cracked)} cracked tiles lie to the right of the line, "
            f"so the recall is {found / len(cracked):.2f}.",
            f"So do {alarms} of the sound ones: the precision is "
            f"${found}/{len(above)} = {found / len(above):.2f}$.",
            f"The lowest cracked tile scores {cracked[0]}. A threshold just below that flags {flagged} "
            f"tiles, and a lower one only adds sound ones. So the best is "
            f"${len(cracked)}/{flagged} = {len(cracked) / flagged:.2f}$.",
        ],
        answer={
            "recall": found / len(cracked),
            "precision": found / len(above),
            "thorough": len(cracked) / flagged,
        },
        slips=[
            Slip(
                {"recall": found / len(above), "precision": found / len(cracked)},
                "precision and recall are swapped",
            ),
            Slip({"thorough": len(cracked) / 16}, "the threshold is lowered until every tile is flagged"),
        ],
        given={"sound": sound, "cracked": cracked, "threshold": cut + 0.5},
        picture=picture,
        alt="Sixteen tiles along a score axis, sound ones in one row and cracked ones in another.",
    )


@short_question(
    section="5.3",
    minutes=5,
    points=3,
    answer={
        "answers": Blank("the labels that the six samples get, in the table's order", "whole", count=6),
        "right": Blank("how many are right", "whole"),
    },
)
def three_folds_by_hand(rng: RandomState) -> Posed:
    """Cross-validation of the nearest neighbour."""
    folds = np.repeat([1, 2, 3], 2)
    while True:
        x, y = rng.choice(30, 6, replace=False), rng.permutation([0, 0, 0, 1, 1, 1])
        gaps = np.abs(x[:, None] - x) + 99 * np.eye(6, dtype=int)
        allowed = np.where(folds[:, None] == folds, 99, gaps)
        nearest, closest_two = allowed.argmin(axis=1), np.sort(allowed)[:, :2]
        if np.diff(closest_two).all() and (y[nearest] != y[gaps.argmin(axis=1)]).any():
            break
    labels, right = y[nearest], np.sum(y[nearest] == y)
    matches = [f"{x[i]} is nearest to {x[j]} (label {y[j]})" for i, j in enumerate(nearest)]
    return Posed(
        f"Six samples have one feature each.\n\n{table({'fold': folds, 'feature': x, 'label': y})}\n\n"
        "Cross-validate the nearest-neighbour rule (1-NN) with these three folds.",
        steps=[
            f"Hold out fold 1. Among the other four samples, {matches[0]}, and {matches[1]}.",
            f"Then fold 2: {matches[2]}, and {matches[3]}. Then fold 3: {matches[4]}, and {matches[5]}.",
            f"The answers {', '.join(map(str, labels))} agree with the labels in {right} of the 6 places.",
        ],
        answer={"answers": labels, "right": right},
        slips=[
            Slip(
                {"answers": y[gaps.argmin(axis=1)]}, "the other sample of the same fold may be the neighbour"
            ),
            Slip({"answers": y, "right": 6}, "each sample stays in the training set, and finds itself"),
        ],
        given={"x": x, "y": y},
    )


@short_question(
    section="5.3",
    minutes=5,
    points=3,
    answer={
        "ends": Blank("the interval's low and high end, from 0 to 1", count=2),
        "claim": Blank("whether the interval holds the claim", "text", options=("yes", "no")),
    },
)
def claim_and_interval(rng: RandomState) -> Posed:
    """A claim and a small test."""
    n = rng.choice([21, 26, 31, 36, 41, 46])
    r = n - rng.randint(4, 9)
    root = np.sqrt(r * (n - r) / n + 1)
    centre, half = (r + 2) / (n + 4), 2 * root / (n + 4)
    holds = rng.rand() < 0.5
    claim = round(100 * (centre + half)) + (-2 if holds else 2)
    normal = 2 * np.sqrt(r * (n - r) / n**3)
    return Posed(
        f"A seller claims a true accuracy of {claim}%. On {n} independent samples you find {r} right. "
        "Work out Wilson's interval with $z = 2$, and compare it with the claim. For $r$ right of $n$, its "
        r"ends are $$\frac{r + z^2/2 \pm z\sqrt{r(n - r)/n + z^2/4}}{n + z^2}.$$",
        steps=[
            f"The centre is ${r + 2}/{n + 4} = {centre:.3f}$.",
            rf"The half-width is $2\sqrt{{{r} \cdot {n - r}/{n} + 1}}/{n + 4} = {half:.3f}$, "
            f"so the interval runs from {centre - half:.2f} to {centre + half:.2f}.",
            f"The claim lies inside, so this test does not refute it, although the score is {r / n:.0%}."
            if holds
            else "The claim lies above the interval, so luck is a poor explanation of the lower score.",
        ],
        answer={"ends": (centre - half, centre + half), "claim": "yes" if holds else "no"},
        slips=[
            Slip({"ends": (r / n - half, r / n + half)}, "the interval is centred on the score itself"),
            Slip({"ends": (r / n - normal, r / n + normal)}, "the normal interval is used"),
            Slip({"ends": (centre - half / 2, centre + half / 2)}, "the $z$ before the root is left out"),
        ],
        given={"r": r, "n": n, "claim": claim / 100},
    )


@short_question(
    section="5.3",
    minutes=3,
    points=3,
    answer={
        "hungry": Blank("the model that more data would help most", "text", options=ABC),
        "underfits": Blank("the model that underfits most", "text", options=ABC),
        "expected": Blank("the best accuracy to expect on new samples now, in per cent", "whole"),
    },
)
def three_learning_curves(rng: RandomState) -> Posed:
    """Learning curves."""
    sizes, left = [50, 100, 200, 400, 800], np.array([1, 0.45, 0.15, 0.03, 0])
    low, best, rising = 5 * rng.randint(11, 15), 5 * rng.randint(18, 20), 5 * rng.randint(15, 17)
    kinds = [
        (np.full(5, 100), np.linspace(rising - 5 * rng.randint(6, 8), rising, 5)),
        (low + 20 * left, low - 15 * left),
        (best + (100 - best) * left, best - 30 * left),
    ]
    hungry, underfits, good = map(str, rng.permutation(ABC))
    curves = dict(sorted(zip((hungry, underfits, good), kinds, strict=True)))

    def picture(figure: Figure) -> None:
        panels = figure.subplots(1, 3, sharey=True)
        for axes, (letter, (training, validation)) in zip(panels, curves.items(), strict=True):
            axes.plot(range(5), training, "ko-", markersize=4)
            axes.plot(range(5), validation, "ks--", markersize=5, fillstyle="none")
            axes.set(title=letter, xlabel="training samples", ylim=(38, 103), yticks=range(40, 101, 10))
            axes.set_xticks(range(5), map(str, sizes))
            axes.set_yticks(range(45, 100, 10), minor=True)
            axes.grid(axis="y", which="both", linewidth=0.4)
        panels[0].set_ylabel("accuracy (%)")

    return Posed(
        "Three models learn the same task. Solid lines show the training accuracy, and dashed lines the "
        "validation accuracy. Which model would gain most from more data, and which underfits most? If you "
        "must use one now, with 800 samples, what is the best accuracy that you can expect? Read "
        "it to the nearest 5.",
        steps=[
            f"In {hungry} a gap remains and the validation score is still rising, so more data will help.",
            f"The curves of {underfits} have met at {low}%. It cannot fit even its training set, "
            "although the task allows far more.",
            f"New samples behave like the validation set. The best score there is {best}%, by {good}.",
        ],
        answer={"hungry": hungry, "underfits": underfits, "expected": best},
        slips=[
            Slip({"hungry": underfits}, "the lowest score is taken to need the most data"),
            Slip({"underfits": hungry}, "a wide gap is called underfitting, where it shows overfitting"),
            Slip({"expected": 100}, "the training accuracy is read"),
        ],
        given={"curves": curves},
        picture=picture,
        alt="Three pairs of learning curves, A to C.",
    )
