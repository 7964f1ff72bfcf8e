"""Questions on filters against noise, and on finding edges."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import ABC, factor, matrix, number, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="4.3",
    minutes=4,
    points=3,
    answer={
        "mean": Blank("the mean", "whole"),
        "median": Blank("the median", "whole"),
        "pepper": Blank("the median with 0 in the middle", "whole"),
    },
)
def window_with_salt(rng: RandomState) -> Posed:
    """A window with one spoilt pixel."""
    while True:
        good = rng.choice(np.arange(20, 60), 8, replace=False)
        if (good.sum() + 255) % 9 == 0:
            break
    window, ranked = np.insert(good, 4, 255).reshape(3, 3), np.sort(good)
    mean, row_medians = window.sum() // 9, np.sort(window)[:, 1]
    return Posed(
        r"The middle pixel of this $3\times3$ window is spoilt:"
        f"\n\n$${matrix(window)}$$\n\n"
        r"What does a $3\times3$ mean filter put in its place, and what a $3\times3$ median filter? "
        "What would the median filter give if the spoilt pixel were 0 instead?",
        steps=[
            f"The nine pixels add up to {window.sum()}, so the mean is {mean}.",
            f"In order they are ${vector([*ranked, 255])}$. The fifth is {ranked[4]}.",
            "A 0 comes first in the order, and moves the others up one place. The fifth "
            f"is then {ranked[3]}.",
        ],
        answer={"mean": mean, "median": ranked[4], "pepper": ranked[3]},
        slips=[
            Slip({"median": 255}, "the middle pixel is taken without sorting"),
            Slip({"median": np.sort(row_medians)[1]}, "the median of the rows' medians is taken"),
            Slip({"pepper": ranked[4]}, "the spoilt pixel is thought to have no say at all"),
        ],
        given={"window": window},
    )


@short_question(
    section="4.3",
    minutes=4,
    points=3,
    answer={
        "once": Blank("the standard deviation after filtering across", decimals=1),
        "twice": Blank("after filtering down as well", decimals=1),
    },
)
def grain_after_smoothing(rng: RandomState) -> Posed:
    """How much grain is left?"""
    side, spread = rng.choice([0.1, 0.15, 0.2, 0.25, 0.3]), 2 * rng.randint(5, 26)
    taps = np.array([side, 1 - 2 * side, side])
    kept = taps @ taps
    once, twice = spread * np.sqrt(kept), spread * kept
    return Posed(
        f"An even grey picture has grain: independent errors with the standard deviation {spread}. "
        f"You filter it across with the taps ${vector(taps)}$, and then down with the same taps. "
        "What is the grain's standard deviation after each pass, away from the border?",
        steps=[
            "Variances of independent errors add, each times its tap squared. So a pass multiplies "
            f"the variance by ${terms(taps**2)} = {number(kept)}$.",
            rf"The standard deviation becomes ${spread}\sqrt{{{number(kept)}}} = {number(once, 3)}$.",
            "Different rows still have independent errors, so the second pass brings the same factor: "
            rf"${spread}\cdot{number(kept)} = {number(twice, 2)}$.",
        ],
        answer={"once": once, "twice": twice},
        slips=[
            Slip({"once": twice}, "the variance's factor is applied to the standard deviation"),
            Slip({"once": spread}, "the taps are added without being squared"),
            Slip({"once": spread / np.sqrt(3)}, "the three taps are taken to be equal"),
            Slip({"twice": once}, "the second pass is thought to remove nothing more"),
        ],
        given={"taps": taps, "spread": spread},
    )


@short_question(
    section="4.3",
    minutes=4,
    points=3,
    answer={
        "three": Blank("the median of 3", "text", options=ABC),
        "five": Blank("the median of 5", "text", options=ABC),
        "window": Blank("the smallest window that leaves only zeros", "whole"),
    },
)
def three_filtered_rows(rng: RandomState) -> Posed:
    """Which filter made which row?"""
    widest = rng.randint(3, 7)
    widths, row = rng.permutation([1, 2, widest]), np.zeros(30)
    # The runs lie too far apart to help one another to a majority.
    starts = 2 + np.cumsum([0, *(widths[:2] + widest + 1)])
    runs = {width: slice(start, start + width) for width, start in zip(widths, starts, strict=True)}
    for run in runs.values():
        row[run] = 1
    results = [row.copy(), row.copy(), np.convolve(row, np.ones(3) / 3, "same")]
    results[0][runs[1]] = results[1][runs[1]] = results[1][runs[2]] = 0
    order = rng.permutation(3)
    three, five, mean = (ABC[at] for at in np.argsort(order))
    shown = {letter: results[at] for letter, at in zip(ABC, order, strict=True)}

    def picture(figure: Figure) -> None:
        panels = figure.subplots(2, 2, sharex=True, sharey=True)
        for axes, (title, levels) in zip(panels.flat, ({"the row": row} | shown).items(), strict=True):
            axes.plot(levels, "ko-", markersize=3.5, linewidth=0.5)
            axes.set(title=title, yticks=[0, 1], ylim=(-0.2, 1.2))

    return Posed(
        "Each dot is a pixel, and beyond both ends the row is 0. A, B and C are the row after a mean of 3, "
        "a median of 3 and a median of 5 pixels, in some order. Which are the two medians? What is the "
        "smallest odd window with which one pass of a median filter leaves only zeros?",
        steps=[
            f"A median makes no new levels, so {mean} is the mean. In a window of 3, a "
            "lone pixel is outvoted "
            f"but a run of two is not. That is {three}.",
            f"In a window of 5, a run of two is outvoted as well. That is {five}.",
            f"The longest run, from pixel {runs[widest].start} on, has {widest} pixels. To outvote it takes "
            f"{widest + 1} zeros, and so a window of {2 * widest + 1}.",
        ],
        answer={"three": three, "five": five, "window": 2 * widest + 1},
        slips=[
            Slip({"three": five, "five": three}, "the smaller window is thought to remove more"),
            Slip({"three": mean}, "a median is thought to make levels in between"),
            Slip({"window": widest + 1 + widest % 2}, "the window need only be longer than the run"),
            Slip({"window": 2 * widest - 1}, "the window is the largest that the run survives"),
        ],
        given={"row": row, "shown": shown},
        picture=picture,
        alt="A row of zeros with three runs of ones, and three filtered versions of it, A to C.",
    )


@short_question(
    section="4.4",
    minutes=5,
    points=3,
    answer={
        "sobel": Blank(r"$d_\text{rows}$ and $d_\text{cols}$", "whole", count=2),
        "slope": Blank("the steepest slope, in levels per pixel", decimals=1),
    },
)
def sobel_at_a_pixel(rng: RandomState) -> Posed:
    """The gradient at one pixel."""
    while True:
        patch = rng.randint(10, size=(3, 3))
        downs, acrosses = patch[2] - patch[0], patch[:, 2] - patch[:, 0]
        down, across = downs @ [1, 2, 1], acrosses @ [1, 2, 1]
        if down * across < 0 and 6 <= min(abs(down), abs(across)) < max(abs(down), abs(across)):
            break
    length = np.hypot(down, across)
    return Posed(
        "Sobel's filter takes the next pixel minus the previous one, and adds that over three lines with "
        r"the weights 1, 2, 1. It gives $d_\text{rows}$ going down, and $d_\text{cols}$ going right. "
        f"Work out both for the middle pixel of\n\n$${matrix(patch)}.$$\n\n"
        "What steepest slope do they stand for? That is, how fast would an even ramp with the same two "
        "results rise, straight uphill?",
        steps=[
            rf"The bottom row minus the top one is ${vector(downs)}$, so $d_\text{{rows}} = {down}$. "
            rf"The right column minus the left one is ${vector(acrosses)}$, so $d_\text{{cols}} = {across}$.",
            "The gradient's length is "
            rf"$\sqrt{{{factor(down)}^2 + {factor(across)}^2}} = {number(length, 2)}$.",
            "Each difference spans 2 pixels, and the weights add up to 4. "
            f"So the slope is ${number(length, 2)}/8 = {length / 8:.1f}$.",
        ],
        answer={"sobel": (down, across), "slope": length / 8},
        slips=[
            Slip({"sobel": (-down, -across)}, "the next pixel is subtracted from the previous one"),
            Slip({"sobel": (across, down)}, "rows and columns change places"),
            Slip({"slope": length}, "Sobel's result is taken for the slope itself"),
            Slip({"slope": length / 4}, "each difference is thought to span one pixel"),
        ],
        given={"patch": patch},
    )


@short_question(
    section="4.4",
    minutes=3,
    points=2,
    answer={
        "strong": Blank("the number of strong pixels", "whole"),
        "edges": Blank("the number of edge pixels, strong ones included", "whole"),
    },
)
def link_the_edges(rng: RandomState) -> Posed:
    """Hysteresis by hand."""
    from scipy import ndimage

    low, high, square = rng.randint(2, 4), rng.randint(6, 8), np.ones((3, 3))
    while True:
        strengths = rng.randint(1, 10, (4, 8)) * (rng.rand(4, 8) < 0.5)
        strong, passing = strengths > high, strengths > low
        kept = ndimage.binary_propagation(strong, square, passing).sum()
        by_sides = ndimage.binary_propagation(strong, mask=passing).sum()
        one_round = (ndimage.binary_dilation(strong, square) & passing).sum()
        if strong.sum() <= 3 and max(by_sides, one_round) < kept < passing.sum():
            break
    return Posed(
        f"These are thinned edge strengths:\n\n$${matrix(strengths)}$$\n\n"
        f"Apply hysteresis with the thresholds {low} and {high}. A pixel passes a threshold only if it is "
        "greater, and each pixel has eight neighbours. How many pixels are strong, and how many are edges?",
        steps=[
            f"The strong pixels are those above {high}: ${vector(strengths[strong])}$, "
            f"which makes {strong.sum()}.",
            f"There are {(passing & ~strong).sum()} weak pixels, above {low} but not above {high}. Of those, "
            f"{kept - strong.sum()} have a chain of weak pixels to a strong one. That makes {kept} in all.",
        ],
        answer={"strong": strong.sum(), "edges": kept},
        slips=[
            Slip({"strong": (strengths >= high).sum()}, "a pixel that equals the threshold passes it"),
            Slip({"edges": passing.sum()}, "every weak pixel is kept"),
            Slip({"edges": one_round}, "only the strong pixels' direct neighbours are added"),
            Slip({"edges": by_sides}, "a chain may not step diagonally"),
        ],
        given={"strengths": strengths, "low": low, "high": high},
    )
