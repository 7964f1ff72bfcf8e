"""Questions on convolution, and on what a blur does to waves."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import ABC, matrix, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question

CONVOLUTION = r"$y[m,n] = \sum_{j,k} h[j,k]\,x[m-j,\,n-k]$"


@short_question(
    section="1.1",
    minutes=5,
    points=3,
    answer={
        "shape": Blank("the numbers of rows and of columns of $y$", "whole", count=2),
        "row": Blank("$y[1,0]$, $y[1,1]$ and $y[1,2]$", "whole", count=3),
    },
)
def small_convolution(rng: RandomState) -> Posed:
    """A small convolution."""
    x = rng.randint(1, 6, (rng.randint(2, 4), rng.randint(3, 6)))
    h = rng.permutation([-1, 1, 2, 3]).reshape(2, 2)
    shape = (len(x) + 1, x.shape[1] + 1)
    # The pixels that meet h[0,0], h[0,1], h[1,0] and h[1,1], for each of the three entries.
    met = np.array([x[1, :3], [0, *x[1, :2]], x[0, :3], [0, *x[0, :2]]])
    copies = h.reshape(4, 1) * met
    return Posed(
        f"An image and a PSF are $x = {matrix(x)}$ and $h = {matrix(h)}$. Their full convolution is "
        f"{CONVOLUTION}. The first index is the row, indices start at 0, and $x$ is 0 outside the image. "
        "How large is $y$, and what are the first three entries of its row 1?",
        steps=[
            f"The PSF sticks out by one row and one column, so $y$ has {shape[0]} rows and "
            f"{shape[1]} columns.",
            f"The PSF's top row weights row 1 of $x$, in place and shifted one to the right: "
            f"${vector(copies[0])}$ and ${vector(copies[1])}$. Its bottom row does the same to row 0: "
            f"${vector(copies[2])}$ and ${vector(copies[3])}$.",
            f"These four add up to ${vector(copies.sum(axis=0))}$.",
        ],
        answer={"shape": shape, "row": copies.sum(axis=0)},
        slips=[
            Slip({"row": h.ravel()[::-1] @ met}, "the PSF is turned by 180°, as in a correlation"),
            Slip({"row": h.T.ravel() @ met}, "the PSF's rows and columns are swapped"),
            Slip({"shape": x.shape}, "the parts that stick out are cut off"),
            Slip({"shape": np.add(x.shape, 2)}, "the two sizes are added, and 1 is not taken off"),
        ],
        given={"x": x, "h": h},
    )


@short_question(
    section="1.1",
    minutes=3,
    points=3,
    answer={
        "psf": Blank("the PSF", "text", options=ABC),
        "total": Blank("the sum of all pixels of $y$", "whole"),
        "flat": Blank("the level that the flat area gets", "whole"),
    },
)
def psf_from_two_lamps(rng: RandomState) -> Posed:
    """Two lamps through a system."""
    hooks = [
        [[1, 0, 0], [1, 0, 0], [1, 1, 0]],
        [[1, 1, 0], [0, 1, 1], [0, 1, 0]],
        [[1, 1, 1], [1, 0, 0], [1, 1, 0]],
    ]
    h = np.rot90(hooks[rng.randint(3)], rng.randint(4))
    order = rng.permutation(3)
    right, turned, mirrored = (ABC[at] for at in np.argsort(order))
    psfs = {letter: [h, h[::-1, ::-1], h[:, ::-1]][at] for letter, at in zip(ABC, order, strict=True)}
    lamps, level, taps = rng.choice(np.arange(2, 10), 2, replace=False), rng.randint(11, 30), h.sum()
    x, y = np.zeros((2, 7, 7), dtype=int)
    for lamp, (m, n) in zip(lamps, [(0, rng.randint(5)), (4, rng.randint(5))], strict=True):
        x[m, n], y[m : m + 3, n : n + 3] = lamp, lamp * h

    def picture(figure: Figure) -> None:
        panels = figure.subplots(1, 5, width_ratios=[7, 7, 3, 3, 3])
        for axes, (title, array) in zip(panels, ({"x": x, "y": y} | psfs).items(), strict=True):
            axes.pcolor(array > 0, cmap="gray_r", vmin=0, vmax=1, edgecolors="0.6")
            axes.set(title=title, aspect="equal", xticks=[], yticks=[], ylim=(len(array), 0))

    return Posed(
        f"The image $x$ is 0 but for two lamps, of the levels {lamps[0]} and {lamps[1]}. A system makes of "
        f"it {CONVOLUTION}. The pictures mark the non-zero entries in black, with $[0,0]$ at the top left. "
        "Which of A, B and C is the PSF $h$? Each of its non-zero taps is 1. What is the sum of all pixels "
        f"of $y$? And what does this system make of a large flat area of level {level}, far from its border?",
        steps=[
            f"Each lamp leaves a copy of the PSF, neither turned nor mirrored. That is {right}.",
            f"Each copy has {taps} taps, so the sum is ${taps}\\,({terms(lamps)}) = {y.sum()}$.",
            f"In a flat area every tap meets the same level, so it becomes "
            f"${taps}\\cdot{level} = {taps * level}$.",
        ],
        answer={"psf": right, "total": y.sum(), "flat": taps * level},
        slips=[
            Slip({"psf": turned}, "the copies are taken to be turned by 180°, as they are in a correlation"),
            Slip({"psf": mirrored}, "the copies are taken to be mirror images"),
            Slip({"total": lamps.sum()}, "the taps are taken to sum to 1"),
            Slip({"flat": level}, "the system is taken to be an average"),
        ],
        given={"x": x, "marked": y > 0, "psfs": psfs, "level": level},
        picture=picture,
        alt="An image with two lamps, the output with two hooked shapes, and three hooked PSFs, A to C.",
    )


@short_question(
    section="1.4",
    minutes=4,
    points=3,
    answer={
        "length": Blank("the length $L$", "whole"),
        "erased": Blank("the number of frequencies that are erased", "whole"),
    },
)
def length_from_the_gain(rng: RandomState) -> Posed:
    """The gain of a shake."""
    first_zero = rng.choice([10, 15, 20, 25])
    length = rng.choice([taps for taps in range(12, 31) if taps != first_zero])
    width, v = first_zero * length, np.arange(61)
    gain = abs(np.sinc(v / first_zero) / np.sinc(v / width))

    def picture(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(v, gain, "k.-", linewidth=0.8, markersize=4, clip_on=False)
        axes.set(xlabel="v, cycles across the row", ylabel="gain |H|", xlim=(0, 60), ylim=(0, 1.05))
        axes.set_xticks(range(0, 61, 5))
        axes.grid(linewidth=0.4)

    return Posed(
        f"A row of {width} pixels is shaken: it is convolved, circularly, with $L$ equal taps of $1/L$. The "
        "graph shows the start of the shake's gain. How long is the shake? And how many of the frequencies "
        rf"$v = 0, 1, \dots, {width - 1}$ does it erase completely?",
        steps=[
            f"The gain is first zero at $v = {first_zero}$.",
            "The slowest wave that averages to zero fits exactly one cycle into the $L$ taps, "
            f"so $L = {width}/{first_zero} = {length}$.",
            rf"The zeros are at ${first_zero}, {2 * first_zero}, \dots, {width - first_zero}$, "
            f"but not at 0. There are {length - 1} of them.",
        ],
        answer={"length": length, "erased": length - 1},
        slips=[
            Slip({"length": first_zero}, "the number of cycles at the first zero is taken for the length"),
            Slip({"erased": length}, "the flat wave, $v = 0$, is counted too"),
            Slip({"erased": 60 // first_zero}, "only the zeros in the graph are counted"),
        ],
        given={"width": width, "gain": gain},
        picture=picture,
        alt="A gain that starts at 1, and falls to zero at even intervals with low humps between them.",
    )
