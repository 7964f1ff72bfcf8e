"""Questions on leaks, on attacks and calibration, and on what a classifier is worth in use."""

import numpy as np
from numpy.random import RandomState

from course.bank.typeset import number, table, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="5.4",
    minutes=4,
    points=3,
    answer={
        "leaked": Blank("the number of photographs whose cat is in the training set", "whole"),
        "score": Blank("the expected cross-validated accuracy, in per cent", decimals=1),
        "grouped": Blank("the expected accuracy with whole cats held out, in per cent", decimals=1),
    },
)
def cats_across_the_folds(rng: RandomState) -> Posed:
    """Photographs of the same cats."""
    folds = np.repeat([1, 2], 5)
    while True:
        cats = rng.choice(list("ABCDEF"), 10)
        shared = sorted(set(cats[:5]) & set(cats[5:]))
        leaked = np.isin(cats, shared).sum()
        repeated = sum(list(cats).count(cat) > 1 for cat in cats)
        if 3 <= leaked <= 7 and repeated > leaked:
            break
    honest = 5 * rng.randint(11, 16)
    score = (100 * leaked + honest * (10 - leaked)) / 10
    return Posed(
        "Ten photographs of cats are cross-validated with two folds. The letters name the cats.\n\n"
        f"{table({'fold': folds, 'cat': cats})}\n\n"
        "The classifier is always right about a cat that it has seen in training. About any other cat it is "
        f"right {honest}% of the time. How many photographs are tested with their own cat in the training "
        "set? What score do you expect? And what if the folds are chosen so that no cat is in both?",
        steps=[
            f"Only a cat that is in both folds leaks: {', '.join(shared)}. That makes {leaked} photographs.",
            rf"The expected score is $({leaked} \cdot 100 + {10 - leaked} \cdot {honest})/10 = "
            f"{number(score)}$ per cent.",
            f"With whole cats held out, every tested cat is new, and the score is {honest}%. "
            "That is also what a new cat will get in use.",
        ],
        answer={"leaked": leaked, "score": score, "grouped": honest},
        slips=[
            Slip({"leaked": repeated}, "a cat that is repeated within one fold is counted too"),
            Slip({"leaked": len(shared)}, "cats are counted, and not photographs"),
            Slip({"score": 10 * leaked}, "the classifier is taken to be always wrong about a new cat"),
        ],
        given={"cats": cats, "folds": folds, "honest": honest},
    )


@short_question(
    section="5.8",
    minutes=4,
    points=3,
    answer={
        "changed": Blank("the changed picture", count=4),
        "rise": Blank("the rise of the loss"),
    },
)
def most_harmful_change(rng: RandomState) -> Posed:
    """An adversarial picture."""
    epsilon = rng.choice([0.1, 0.2])
    slopes = rng.choice([2, 3, 4, 5, 6], 4, replace=False) * rng.permutation([1, 1, -1, -1])
    x, stuck = rng.randint(3, 8, 4) / 10, rng.randint(4)
    x[stuck] = slopes[stuck] > 0
    unclipped = x + epsilon * np.sign(slopes)
    changed = np.clip(unclipped, 0, 1)
    rises = np.abs(slopes * (changed - x))
    return Posed(
        f"A picture has the four pixels $x = {vector(x)}$. The gradient of a network's loss with respect to "
        f"them is ${vector(slopes)}$. You may change each pixel by at most {epsilon}, and it must stay "
        "between 0 and 1. Take the gradient as constant. Which picture makes the loss largest, and by how "
        "much does the loss rise?",
        steps=[
            f"Each pixel moves the full {epsilon} in the direction of its slope's sign: "
            f"${vector(unclipped)}$.",
            f"One pixel was at its limit already, and stays there: ${vector(changed)}$.",
            f"Each change times its slope adds to the loss: ${terms(rises)} = {number(rises.sum())}$.",
        ],
        answer={"changed": changed, "rise": rises.sum()},
        slips=[
            Slip({"changed": np.clip(2 * x - unclipped, 0, 1)}, "the pixels move downhill, as in training"),
            Slip({"changed": np.clip(x + epsilon * slopes, 0, 1)}, "the step is the gradient, not its sign"),
            Slip({"rise": epsilon * np.abs(slopes).sum()}, "a pixel is allowed to leave the range 0 to 1"),
        ],
        given={"x": x, "slopes": slopes, "epsilon": epsilon},
    )


@short_question(
    section="5.8",
    minutes=4,
    points=3,
    answer={
        "confidence": Blank("the mean confidence, in per cent", decimals=1),
        "accuracy": Blank("the accuracy, in per cent", decimals=1),
        "worst": Blank("the confidence that is furthest from being calibrated, in per cent", "whole"),
    },
)
def three_levels_of_confidence(rng: RandomState) -> Posed:
    """Confidence and calibration."""
    levels = np.array([rng.choice([50, 60]), rng.choice([70, 80]), 90])
    counts = rng.permutation([20, 30, 50])
    gaps = rng.permutation([0, 10, rng.choice([20, 30])])
    right = counts * (levels - gaps) // 100
    confidence, worst = levels @ counts / 100, levels[gaps.argmax()]
    products = " + ".join(rf"{count} \cdot {level}" for count, level in zip(counts, levels, strict=True))
    return Posed(
        "A network gave 100 answers, each with one of three confidences.\n\n"
        f"{table({'confidence (%)': levels, 'answers': counts, 'of which right': right})}\n\n"
        "Give its mean confidence and its accuracy. At which of the three is it calibrated worst?",
        steps=[
            f"The mean confidence is $({products})/100 = {number(confidence)}$ per cent.",
            f"It has ${terms(right)} = {right.sum()}$ of the 100 right, so it is overconfident.",
            f"The shares right are {', '.join(f'{share}%' for share in levels - gaps)}. Each should equal "
            f"its confidence. The largest gap, {gaps.max()} percentage points, is at {worst}%.",
        ],
        answer={"confidence": confidence, "accuracy": right.sum(), "worst": worst},
        slips=[
            Slip({"confidence": levels.mean()}, "the three confidences are averaged without their counts"),
            Slip({"accuracy": np.mean(levels - gaps)}, "the three shares are averaged without their counts"),
            Slip(
                {"worst": levels[np.argmin(levels - gaps)]}, "the lowest accuracy is taken, and not the gap"
            ),
        ],
        given={"levels": levels, "counts": counts, "right": right},
    )


@short_question(
    section="5.10",
    minutes=7,
    points=3,
    answer={
        "fixed": Blank("the mean loss of the best fixed action"),
        "trusting": Blank("the mean loss of trusting the likelier class"),
        "careful": Blank("the mean loss of least risk"),
    },
)
def three_policies_for_eggs(rng: RandomState) -> Posed:
    """What a classifier is worth."""
    chances, price = np.array([0.05, rng.choice([0.3, 0.4]), 0.9]), rng.randint(5, 10)
    bad = np.array([rng.randint(1, 4), rng.randint(6, 10), rng.randint(17, 20)])
    good = np.array([60, 20, 20]) - bad
    fixed = min(price * bad.sum(), good.sum()) / 100
    trusting = (price * bad[:2].sum() + good[2]) / 100
    careful = (price * bad[0] + good[1:].sum()) / 100
    rows = {"stated probability of bad": chances, "truly good": good, "truly bad": bad}
    return Posed(
        f"A classifier gave 100 held-out eggs one of three probabilities.\n\n{table(rows)}\n\n"
        f"Selling a bad egg costs {price}, discarding a good one costs 1, and the right "
        "action costs nothing. "
        "Find the mean loss for an egg under three policies: the same action for all eggs, whichever is "
        "better; acting as if the likelier class were certain; and the action of least risk by the stated "
        "probability.",
        steps=[
            rf"Selling all costs ${price} \cdot {bad.sum()} = {price * bad.sum()}$, and discarding all costs "
            f"{good.sum()}. The better mean is {fixed:.2f}.",
            "Trusting the likelier class sells the first two groups and discards the third: "
            rf"$({price} \cdot {bad[:2].sum()} + {good[2]})/100 = {trusting:.2f}$.",
            f"Selling risks ${price}p$ and discarding $1 - p$, so sell only below "
            f"$p = 1/{price + 1}$. That is "
            rf"the first group alone: $({price} \cdot {bad[0]} + {good[1:].sum()})/100 = {careful:.2f}$.",
        ],
        answer={"fixed": fixed, "trusting": trusting, "careful": careful},
        slips=[
            Slip({"fixed": price * bad.sum() / 100}, "the fixed action is the one for the commonest class"),
            Slip({"trusting": (bad[:2].sum() + good[2]) / 100}, "the mistakes are counted, and not priced"),
            Slip({"careful": trusting}, "the threshold stays at one half, whatever the costs"),
        ],
        given={"chances": chances, "good": good, "bad": bad, "price": price},
    )
