"""Questions on point operations."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import number, table, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="1.6",
    minutes=4,
    points=3,
    answer={
        "light": Blank("the pattern's mean intensity", decimals=3),
        "voltage": Blank("the voltage of the plain patch"),
    },
)
def gamma_of_a_pattern(rng: RandomState) -> Posed:
    """A fine pattern on a screen."""
    gamma = rng.choice([1.8, 2.2, 2.4, 2.6])
    dark, light = rng.randint(2, 7) / 20, rng.randint(16, 20) / 20
    mean = (dark**gamma + light**gamma) / 2
    voltage = mean ** (1 / gamma)
    return Posed(
        rf"A screen that is sent the voltage $u$ gives the intensity $I = u^\gamma$, with "
        rf"$\gamma = {gamma}$. It "
        f"shows a fine chequerboard, in which half of the pixels have the voltage {dark} and half {light}. "
        "From far away, the eye averages their light. What is the mean intensity? Which one voltage would "
        "make a plain patch look just as bright?",
        steps=[
            f"The two intensities are ${dark}^{{{gamma}}} = {dark**gamma:.4f}$ and "
            f"${light}^{{{gamma}}} = {light**gamma:.4f}$.",
            f"It is light that adds, not voltage, so the mean intensity is {mean:.4f}.",
            f"Gamma correction gives the voltage ${mean:.4f}^{{1/{gamma}}} = {voltage:.3f}$, "
            "which is above the mean of the two voltages.",
        ],
        answer={"light": mean, "voltage": voltage},
        slips=[
            Slip(
                {"light": ((dark + light) / 2) ** gamma},
                "the voltages are averaged before the power is taken",
            ),
            Slip({"voltage": (dark + light) / 2}, "the voltages are averaged, and not the light"),
            Slip({"voltage": mean**gamma}, r"the correction uses the power $\gamma$ for $1/\gamma$"),
        ],
        given={"gamma": gamma, "voltages": (dark, light)},
    )


@short_question(
    section="1.6",
    minutes=5,
    points=3,
    answer={
        "contrast": Blank("the two factors, for the shadows and for the highlights", count=2),
        "levels": Blank("the number of levels in use afterwards", "whole"),
    },
)
def bent_tone_curve(rng: RandomState) -> Posed:
    """A bent tone curve."""
    white = rng.choice([90, 100, 110, 120])
    old, new = 10 * rng.randint(1, 4), 10 * rng.randint(4, 9)
    shadows, highlights = new / old, (white - new) / (white - old)
    levels = old + 1 + white - new

    def picture(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot([0, old, white], [0, new, white], "ko-", markersize=4, clip_on=False)
        ticks = range(0, white + 1, 10)
        axes.set(xlabel="old level", ylabel="new level", xticks=ticks, yticks=ticks)
        axes.set(xlim=(0, white), ylim=(0, white))
        axes.tick_params(labelsize=8)
        axes.grid(linewidth=0.4)

    return Posed(
        f"A picture uses every whole level from 0 to {white}. It is put through this tone curve, whose dots "
        "lie on the grid. By what factor does the curve multiply the difference between two levels in the "
        "shadows, left of the bend, and in the highlights, right of it? The new levels are then rounded to "
        "whole numbers. How many different ones does the result use?",
        steps=[
            f"The bend takes {old} to {new}. The factors are the slopes, "
            f"${new}/{old} = {number(shadows, 3)}$ and ${white - new}/{white - old} = "
            f"{number(highlights, 3)}$.",
            f"The {old + 1} levels from 0 to {old} move apart, but none is split, so they stay {old + 1}.",
            f"The others are squeezed, and fill all {white - new} levels from {new + 1} to {white}. "
            f"That makes {levels} in all.",
        ],
        answer={"contrast": (shadows, highlights), "levels": levels},
        slips=[
            Slip({"contrast": (1 / shadows, 1 / highlights)}, "the two axes are swapped"),
            Slip({"levels": white + 1}, "the stretched shadows are taken to fill the gaps between them"),
            Slip({"levels": levels - 1}, "level 0 is not counted"),
            Slip({"levels": levels + 1}, "the level at the bend is counted twice"),
        ],
        given={"old": (0, old, white), "new": (0, new, white)},
        picture=picture,
        alt="A tone curve of two straight pieces: a steep one from black, and a flatter one up to white.",
    )


@short_question(
    section="1.7",
    minutes=6,
    points=3,
    answer={
        "levels": Blank("the five new levels, in the order of the old ones", "whole", count=5),
        "tallest": Blank("the height of the new histogram's tallest bar", "whole"),
    },
)
def equalization_table(rng: RandomState) -> Posed:
    """An equalization table."""
    darkest = rng.randint(3)
    old = np.arange(darkest, darkest + 5)
    while True:
        counts = rng.multinomial(30, rng.permutation([0.05, 0.1, 0.15, 0.3, 0.4])) + 2
        running = counts.cumsum()
        new = (7 * running + 20) // 40
        heights = {level: counts[new == level].sum() for level in new}
        tallest = max(heights.values())
        # Otherwise the tallest bar could be copied from the table.
        if tallest > counts.max():
            break
    return Posed(
        "A picture of 40 pixels has $L = 8$ levels, 0 to 7, and uses five of them.\n\n"
        + table({"level": old, "pixels": counts})
        + "\n\nEqualization sends each level to $L - 1$ times the share of the pixels at or below it, "
        "rounded to a whole number with halves going up. What does each of the five levels become? "
        "How many pixels are in the tallest bar of the new histogram?",
        steps=[
            f"The numbers of pixels at or below each level are ${vector(running)}$.",
            f"Times $7/40$, they are ${vector(7 * running / 40)}$, which round to ${vector(new)}$.",
            f"The pixels of a level move together, so the new levels ${vector(list(heights))}$ have "
            f"${vector(list(heights.values()))}$ pixels. The tallest bar is {tallest}: the "
            "histogram is not flat.",
        ],
        answer={"levels": new, "tallest": tallest},
        slips=[
            Slip(
                {"levels": (7 * (running - counts) + 20) // 40}, "only the pixels below a level are counted"
            ),
            Slip({"levels": (8 * running + 20) // 40}, "the share is multiplied by $L$, and not by $L - 1$"),
            Slip({"levels": 7 * running // 40}, "the fractions are cut off, and not rounded"),
            Slip({"tallest": 5}, "the new histogram is taken to be exactly flat"),
            Slip({"tallest": counts.max()}, "two bars that land on one level are not added"),
        ],
        given={"old": old, "counts": counts},
    )
