"""Questions on thresholds, morphology and objects."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import number, table, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="4.5",
    minutes=6,
    points=3,
    answer={
        "between": Blank("$B$ for the lower split and for the higher one", count=2, decimals=1),
        "threshold": Blank("Otsu's threshold", "whole"),
    },
)
def otsu_of_three_levels(rng: RandomState) -> Posed:
    """Otsu's threshold by hand."""
    while True:
        levels, counts = np.sort(rng.choice(21, 3, replace=False)), 1 + rng.multinomial(7, [1 / 3] * 3)
        sizes, sums = counts.cumsum()[:2], (counts * levels).cumsum()[:2]
        shares, dark, light = sizes / 10, sums / sizes, (counts @ levels - sums) / (10 - sizes)
        between = shares * (1 - shares) * (dark - light) ** 2
        if not (np.append(dark, light) % 1).any() and between.min() > 2 and np.ptp(between) > 0.5:
            break
    best = between.argmax()
    splits = [
        f"With $t = {levels[at]}$, the shares are {number(shares[at])} and {number(1 - shares[at])}, and the "
        rf"means {number(dark[at])} and {number(light[at])}. So $B = {number(shares[at] * (1 - shares[at]))}"
        rf"\cdot{number(light[at] - dark[at])}^2 = {number(between[at])}$."
        for at in (0, 1)
    ]
    return Posed(
        f"A picture has ten pixels:\n\n{table({'level': levels, 'pixels': counts})}\n\n"
        r"A threshold $t$ splits them into those $\le t$ and those $> t$. The between-class variance is "
        r"$B = w_0 w_1 (\mu_0 - \mu_1)^2$, from the classes' shares of the pixels and their mean levels. "
        "Work it out for both possible splits. What is Otsu's threshold? Of equally "
        "good $t$, give the smallest.",
        steps=[
            *splits,
            f"Otsu's threshold has the larger $B$. The smallest $t$ with that split is {levels[best]}.",
        ],
        answer={"between": between, "threshold": levels[best]},
        slips=[
            Slip({"between": 100 * between}, "counts are used in place of shares"),
            Slip({"between": between / (light - dark)}, "the difference of the means is not squared"),
            Slip({"threshold": levels[1 - best]}, "the smaller $B$ is chosen"),
            Slip({"threshold": levels[best + 1]}, "the threshold's own level goes to the bright class"),
        ],
        given={"levels": levels, "counts": counts},
    )


@short_question(
    section="4.5",
    minutes=4,
    points=3,
    answer={
        "false": Blank("the background pixels in the mask", "whole"),
        "heights": Blank("level minus local mean, at the left object and at the right one", "whole", count=2),
        "beside": Blank("level minus local mean, at the pixel before the left object", "whole"),
    },
)
def row_in_uneven_light(rng: RandomState) -> Posed:
    """Two objects in uneven light."""
    slope, left, right = rng.choice([7, 8, 10, 11]), rng.randint(2, 4), rng.randint(6, 8)
    thirds = rng.choice([3, 4, 5, 6, 9], 2, replace=False)
    row = 10 * rng.randint(1, 5) + slope * np.arange(9)
    row[[left, right]] += 3 * thirds
    background = np.delete(row, [left, right])
    false = background[background >= row[left]]
    means = {at: row[at - 1 : at + 2].sum() // 3 for at in (left, right, left - 1)}
    worked = {at: f"${row[at]} - {mean} = {row[at] - mean}$" for at, mean in means.items()}
    return Posed(
        f"The light grows along this row. Pixels {left} and {right} are objects, and the others background."
        f"\n\n{table({'pixel': range(9), 'level': row})}\n\n"
        "Take the highest single threshold $t$ whose mask, level $> t$, holds both objects. How many "
        "background pixels does it hold too? Then subtract from a pixel's level the mean of a window of "
        f"three, centred on it. What is left at the two objects, and at pixel {left - 1}?",
        steps=[
            f"The dimmer object has the level {row[left]}, so $t$ is just below that. The mask also holds "
            f"${vector(false)}$, which makes {len(false)}.",
            f"At the objects, the level minus the mean is {worked[left]} and {worked[right]}.",
            f"At pixel {left - 1} it is {worked[left - 1]}, since the object raises its neighbour's mean.",
        ],
        answer={"false": len(false), "heights": 2 * thirds, "beside": -thirds[0]},
        slips=[
            Slip({"heights": 3 * thirds}, "the pixel itself is left out of its window"),
            Slip({"beside": thirds[0]}, "the level is subtracted from the mean"),
            Slip({"false": len(false) + 1}, "the right object is counted as background"),
        ],
        given={"row": row, "left": left, "right": right},
    )


@short_question(
    section="4.6",
    minutes=4,
    points=3,
    answer={
        "eroded": Blank("True pixels after erosion", "whole"),
        "opened": Blank("True pixels after opening", "whole"),
        "closed": Blank("runs after closing", "whole"),
    },
)
def open_and_close_a_row(rng: RandomState) -> Posed:
    """Morphology in one row."""
    width = rng.choice([5, 7])
    runs = rng.permutation([*rng.randint(1, width, 2), width, *rng.randint(width + 1, 15, 2)])
    gaps = rng.permutation([rng.randint(1, width // 2 + 1), width - 1, width, rng.randint(1, 12)])
    long, wide = runs[runs >= width], gaps[gaps >= width]
    cores = long - width + 1
    return Posed(
        "A long row of a mask has five runs of True pixels, far from its ends. From left to "
        f"right their lengths are ${vector(runs)}$, and the gaps between them are ${vector(gaps)}$ pixels "
        f"long. The footprint is {width} pixels in a row. Each operation starts from "
        "this same mask. How many "
        "pixels are True after an erosion, and after an opening? How many runs are there after a closing?",
        steps=[
            f"Erosion takes {width // 2} pixels from each end of a run. Runs shorter than {width} vanish, "
            f"and the others keep ${terms(cores)} = {cores.sum()}$.",
            "Opening then dilates, which restores each run that has a pixel left: "
            f"${terms(long)} = {long.sum()}$.",
            f"Closing fills every gap shorter than {width}. That leaves the gaps ${vector(wide)}$, "
            f"and so {len(wide) + 1} runs.",
        ],
        answer={"eroded": cores.sum(), "opened": long.sum(), "closed": len(wide) + 1},
        slips=[
            Slip({"eroded": (runs - width // 2).clip(0).sum()}, "only one end of each run is eroded"),
            Slip({"opened": runs.sum()}, "dilation is thought to undo erosion"),
            Slip({"opened": long.sum() - width}, "a run that just fits the footprint is removed"),
            Slip({"closed": (gaps > width // 2).sum() + 1}, "a gap is filled from one side only"),
        ],
        given={"runs": runs, "gaps": gaps, "width": width},
    )


@short_question(
    section="4.6",
    minutes=4,
    points=3,
    answer={
        "four": Blank("objects with 4-connectivity", "whole"),
        "eight": Blank("objects with 8-connectivity", "whole"),
        "centroid": Blank("the centroid, as row and column", count=2, decimals=1),
    },
)
def objects_in_a_mask(rng: RandomState) -> Posed:
    """Counting and measuring objects."""
    from scipy import ndimage

    while True:
        mask = rng.rand(5, 10) < 0.32
        (labels, four), (_, eight) = ndimage.label(mask), ndimage.label(mask, np.ones((3, 3)))
        areas = np.bincount(labels.ravel())[1:]
        if 2 <= eight <= four - 2 <= 6 and areas[areas >= 5].tolist() == [5]:
            places = np.argwhere(labels == areas.argmax() + 1)
            if places.sum(axis=0).min() > 1:
                break
    centroid, box = places.mean(axis=0), (places.min(axis=0) + places.max(axis=0)) / 2

    def picture(figure: Figure) -> None:
        axes = figure.subplots()
        axes.pcolormesh(range(10), range(5), mask, cmap="Greys", vmax=1.5, edgecolors="black", linewidth=0.4)
        axes.set(xticks=range(10), yticks=range(5), ylim=(4.5, -0.5), aspect="equal")
        axes.set(xlabel="column", ylabel="row")

    return Posed(
        "The dark squares are a mask's True pixels. How many objects has it with 4-connectivity, and how "
        "many with 8-connectivity? A lone pixel counts too. With 4-connectivity, where is the centroid "
        "of the largest object?",
        steps=[
            f"Joined by their sides only, the pixels make {four} objects. In reading order, their areas "
            f"are ${vector(areas)}$.",
            f"Joined at their corners too, they make {eight}.",
            f"The largest has the rows ${vector(places[:, 0])}$ and the columns ${vector(places[:, 1])}$. "
            f"Their means are ${vector(centroid)}$.",
        ],
        answer={"four": four, "eight": eight, "centroid": centroid},
        slips=[
            Slip({"four": eight, "eight": four}, "the two connectivities change places"),
            Slip({"four": (areas > 1).sum()}, "lone pixels are not counted"),
            Slip({"centroid": centroid[::-1]}, "the column comes first"),
            Slip({"centroid": box}, "the middle of the box round the object is taken"),
        ],
        given={"mask": mask},
        picture=picture,
        alt="A grid of 5 by 10 squares, about a third of them dark.",
    )
