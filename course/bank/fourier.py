"""Questions on the DFT and on spectra."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import RandomState

from course.bank.typeset import ABC, matrix, number, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="1.2",
    minutes=4,
    points=3,
    answer={
        "first": Blank("$X[0]$", "whole"),
        "second": Blank("$X[1]$, its real and its imaginary part", "whole", count=2),
        "third": Blank("$X[2]$", "whole"),
    },
)
def four_point_dft(rng: RandomState) -> Posed:
    """The DFT of four pixels."""
    x = a, b, c, d = rng.choice(10, 4, replace=False)
    return Posed(
        rf"A row of pixels is $x = {vector(x)}$. "
        r"Its DFT is $X[v] = \sum_{n=0}^{3} x[n]\,e^{-2\pi i\,vn/4}$. Work out its first three entries.",
        steps=[
            f"For $v = 0$ every factor is 1, so $X[0] = {terms(x)} = {x.sum()}$.",
            f"For $v = 1$ the factors are $1, -i, -1, i$. The real part is ${a} - {c} = {a - c}$, "
            f"and the imaginary part is ${d} - {b} = {d - b}$.",
            f"For $v = 2$ they are $1, -1, 1, -1$, so $X[2] = {a} - {b} + {c} - {d} = {a - b + c - d}$.",
        ],
        answer={"first": x.sum(), "second": (a - c, d - b), "third": a - b + c - d},
        slips=[
            Slip({"second": (a - c, b - d)}, "the exponent has a plus sign, as in the inverse DFT"),
            Slip({"third": b - a + d - c}, "the signs start at $-1$, as they would if $n$ counted from 1"),
        ],
        given={"x": x},
    )


@short_question(
    section="1.2",
    minutes=6,
    points=4,
    answer={
        "down": Blank("$X[1,0]$", "whole"),
        "slanted": Blank("$X[1,1]$, its real and its imaginary part", "whole", count=2),
        "opposite": Blank("$X[1,3]$, its real and its imaginary part", "whole", count=2),
    },
)
def two_dimensional_dft(rng: RandomState) -> Posed:
    """The DFT of a tiny image."""
    difference = a, b, c, d = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], 4, replace=False)
    bottom = rng.randint(0, 6, 4) - difference.clip(max=0)
    x = np.array([bottom + difference, bottom])
    total = x.sum(axis=0)
    return Posed(
        rf"An image has 2 rows and 4 columns: $x = {matrix(x)}$. With $m$ for the row, its DFT is "
        r"$X[u,v] = \sum_{m=0}^{1}\sum_{n=0}^{3} x[m,n]\,e^{-2\pi i\,(um/2 + vn/4)}$. "
        "Work out $X[1,0]$, $X[1,1]$ and $X[1,3]$.",
        steps=[
            "The DFT is separable, so transform the columns first. For $u = 1$ the factors are 1 and $-1$, "
            f"which gives row 0 minus row 1: ${vector(difference)}$.",
            f"For $v = 0$ these are just added: $X[1,0] = {terms(difference)} = {difference.sum()}$.",
            f"For $v = 1$ the factors are $1, -i, -1, i$. The real part is ${terms([a, -c])} = {a - c}$, "
            f"and the imaginary part is ${terms([d, -b])} = {d - b}$.",
            "The image is real, and $(1,3)$ is the frequency $(-1,-1)$. So $X[1,3]$ is the conjugate, "
            f"${terms([a - c, b - d])}i$.",
        ],
        answer={"down": difference.sum(), "slanted": (a - c, d - b), "opposite": (a - c, b - d)},
        slips=[
            Slip({"slanted": (a - c, b - d)}, "the exponent has a plus sign, as in the inverse DFT"),
            Slip(
                {"slanted": (total[0] - total[2], total[3] - total[1])}, "the rows are added, as for $u = 0$"
            ),
            Slip({"down": bottom.sum()}, "only the rows are transformed, and not the columns"),
            Slip({"opposite": (a - c, d - b)}, "opposite frequencies are taken to be equal, not conjugate"),
        ],
        given={"x": x},
    )


@short_question(
    section="1.3",
    minutes=5,
    points=3,
    answer={
        "places": Blank("the two other values of $v$, the smaller first", "whole", count=2),
        "drop": Blank("how many dB they lie below $X[0,0]$", decimals=1),
    },
)
def peaks_of_stripes(rng: RandomState) -> Posed:
    """Stripes on a grey ground."""
    period, cycles = rng.choice([4, 5, 6, 8, 10]), rng.randint(11, 21)
    width, grey, amplitude = period * cycles, rng.choice([0.4, 0.5, 0.6]), rng.choice([0.02, 0.05, 0.1, 0.3])
    drop = 20 * np.log10(2 * grey / amplitude)
    return Posed(
        rf"A picture has {width} columns, and every row is "
        rf"$x[m,n] = {grey} + {amplitude}\cos(2\pi n/{period})$. "
        f"Its DFT $X[u,v]$ is not centred, so $v$ runs from 0 to {width - 1}. Besides $X[0,0]$, just two "
        r"entries are not zero, both with $u = 0$. At which $v$ are they? In a picture of $20\log_{10}|X|$, "
        "how many decibels does each lie below $X[0,0]$?",
        steps=[
            f"The stripes make ${width}/{period} = {cycles}$ cycles across, so the frequencies are "
            rf"$\pm{cycles}$. The negative one is stored at ${width} - {cycles} = {width - cycles}$.",
            f"A cosine is two complex waves, each with half of its amplitude: {number(amplitude / 2)}. "
            f"The flat wave has {grey}.",
            "The DFT multiplies all three by the number of pixels, which cancels in their ratio: "
            rf"$20\log_{{10}}({grey}/{number(amplitude / 2)}) = {drop:.1f}$ dB.",
        ],
        answer={"places": (cycles, width - cycles), "drop": drop},
        slips=[
            Slip(
                {"places": (period, width - period)}, "the distance between crests is taken for the frequency"
            ),
            Slip(
                {"places": (cycles, width - cycles - 1)}, "the last index is taken for frequency 0, not $-1$"
            ),
            Slip(
                {"drop": 20 * np.log10(grey / amplitude)}, "each peak is given the cosine's whole amplitude"
            ),
            Slip({"drop": drop / 2}, r"$10\log_{10}$ is used"),
        ],
        given={"width": width, "period": period, "grey": grey, "amplitude": amplitude},
    )


@short_question(
    section="1.3",
    minutes=3,
    points=2,
    answer={
        "spectrum": Blank("its spectrum", "text", options=ABC),
        "period": Blank("the distance between its crests, in pixels", decimals=1),
    },
)
def spectrum_of_a_grating(rng: RandomState) -> Posed:
    """A grating and its spectrum."""
    down, across = rng.permutation([rng.randint(1, 3), rng.randint(4, 7)]) * [rng.choice([-1, 1]), 1]
    # The right pair of dots, the pair along the stripes, and the mirror image.
    places = [(down, across), (-across, down), (-down, across)]
    order = rng.permutation(3)
    right, along, mirrored = (ABC[at] for at in np.argsort(order))
    dots = {letter: places[at] for letter, at in zip(ABC, order, strict=True)}
    m, n = np.indices((64, 64))
    grating, cycles = np.cos(2 * np.pi * (down * m + across * n) / 64), np.hypot(down, across)

    def picture(figure: Figure) -> None:
        stripes, *spectra = figure.subplots(1, 4)
        stripes.imshow(grating, cmap="gray")
        stripes.set(title="grating", xticks=[], yticks=[], xlabel="column →", ylabel="← row")
        for axes, (letter, (u, v)) in zip(spectra, dots.items(), strict=True):
            axes.plot([v, -v], [u, -u], "ko", markersize=5)
            axes.set(title=letter, xlim=(-7, 7), ylim=(7, -7), aspect="equal", xlabel="v", ylabel="u")
            axes.set(xticks=range(-6, 7, 3), yticks=range(-6, 7, 3))
            axes.set_xticks(range(-7, 8), minor=True)
            axes.set_yticks(range(-7, 8), minor=True)
            axes.grid(which="both", linewidth=0.4)

    return Posed(
        r"The grating has $64\times64$ pixels. In each spectrum, $u$ counts cycles down the picture and $v$ "
        "cycles across it. Which spectrum is the grating's? From its dots, how far apart are the crests, "
        "measured at right angles to them?",
        steps=[
            "The dots lie in the direction in which the level changes, at right angles to the stripes. "
            rf"That is {right}, with its dots at $(u, v) = \pm{vector([down, across])}$.",
            rf"Their distance from the centre is $\sqrt{{{abs(down)}^2 + {across}^2}} = {number(cycles, 3)}$ "
            "cycles in 64 pixels, "
            f"so the crests are $64/{number(cycles, 3)} = {64 / cycles:.1f}$ pixels apart.",
        ],
        answer={"spectrum": right, "period": 64 / cycles},
        slips=[
            Slip({"spectrum": along}, "the dots are put along the stripes, and not across them"),
            Slip({"spectrum": mirrored}, "the rows are counted upwards"),
            Slip({"period": 64 / across}, "the distance is measured along a row"),
            Slip({"period": cycles}, "the number of cycles is taken for the distance"),
        ],
        given={"grating": grating, "dots": dots},
        picture=picture,
        alt="A slanted grating, and three spectra, A to C, each with two dots.",
    )
