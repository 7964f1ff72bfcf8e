"""Questions on undoing a blur, known or unknown."""

import numpy as np
from numpy.random import RandomState

from course.bank.typeset import number, table, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question


@short_question(
    section="1.4",
    minutes=5,
    points=3,
    answer={
        "multiplier": Blank("$G$, its real and its imaginary part", count=2),
        "kept": Blank("the factor on the picture's wave"),
    },
)
def wiener_gain(rng: RandomState) -> Posed:
    """The Wiener filter at one frequency."""
    a, b = rng.choice([1, 2, 3, 4], 2, replace=False) * [1, rng.choice([-1, 1])] / 10
    noise, picture = rng.randint(2, 10), rng.choice([20, 50, 100])
    k, power = noise / picture, a**2 + b**2
    turned_back = np.array([a, -b])
    G, kept = turned_back / (power + k), power / (power + k)
    return Posed(
        f"At one frequency, a blur has the response $H = {terms([a, b])}i$. The sharp picture has the power "
        f"{picture} there, and the noise the power {noise}. The Wiener filter multiplies the photograph's "
        r"DFT by $G = \overline{H}/(|H|^2 + K)$. Choose the $K$ that gives the least mean squared error, and "
        "work out $G$. By what factor do the blur and the filter together multiply this wave "
        "of the sharp picture?",
        steps=[
            f"$K$ is the noise's power over the picture's: ${noise}/{picture} = {number(k)}$.",
            f"$|H|^2 = {terms([a**2, b**2])} = {number(power)}$, so $G = ({terms(turned_back)}i)/"
            f"{number(power + k)} = {terms(G.round(3))}i$.",
            f"Together they multiply by $GH = |H|^2/(|H|^2 + K) = {number(power)}/{number(power + k)} = "
            f"{number(kept, 3)}$. It is real, so the phase is right again, and below 1, to hold the noise "
            "down.",
        ],
        answer={"multiplier": G, "kept": kept},
        slips=[
            Slip({"multiplier": G * [1, -1]}, "the conjugate is forgotten"),
            Slip(
                {"multiplier": turned_back / (power + 1 / k)}, "$K$ is the picture's power over the noise's"
            ),
            Slip({"multiplier": turned_back / (power**0.5 + k)}, "$|H|$ is not squared"),
            Slip({"kept": 1}, "the filter is taken to undo the blur exactly"),
            Slip({"kept": np.hypot(*G)}, "the filter is counted without the blur"),
        ],
        given={"H": complex(a, b), "picture": picture, "noise": noise},
    )


@short_question(
    section="1.4",
    minutes=4,
    points=3,
    answer={
        "first": Blank("the PSNR in dB", decimals=1),
        "second": Blank("the second method's PSNR in dB", decimals=1),
    },
)
def score_of_a_restoration(rng: RandomState) -> Posed:
    """The score of a restoration."""
    sharp = rng.randint(2, 9, 4) / 10
    errors = rng.choice(np.arange(2, 13), 4, replace=False) * rng.permutation([-1, -1, 1, 1]) / 100
    restored, times = (sharp + errors).round(2), rng.randint(2, 6)
    mean_square = np.mean(errors**2)
    score, rise = -10 * np.log10(mean_square), 20 * np.log10(times)
    return Posed(
        r"A restoration $\hat x$ of $x$ scores $\text{PSNR} = -10\log_{10}(\text{mean of } (\hat x - x)^2)$ "
        rf"dB. Score $\hat x = {vector(restored)}$ against $x = {vector(sharp)}$. A second method's error is "
        f"$1/{times}$ as large at every pixel. What does it score?",
        steps=[
            f"The errors are ${vector(errors)}$. Their squares add up to {number(4 * mean_square)}.",
            rf"So the PSNR is $-10\log_{{10}}({number(4 * mean_square)}/4) = {score:.2f}$ dB.",
            rf"The second method's squares are $1/{times**2}$ as large, which adds "
            rf"$10\log_{{10}}{times**2} = "
            f"{rise:.2f}$ dB and gives {score + rise:.1f} dB.",
        ],
        answer={"first": score, "second": score + rise},
        slips=[
            Slip({"first": -10 * np.log10(4 * mean_square)}, "the squares are summed, and not averaged"),
            Slip({"first": -10 * np.log(mean_square)}, "the natural logarithm is used"),
            Slip({"second": score + rise / 2}, "the factor is not squared"),
            Slip({"second": score - rise}, "a smaller error is taken to lower the score"),
        ],
        given={"sharp": sharp, "restored": restored, "times": times},
    )


@short_question(
    section="1.5",
    minutes=7,
    points=4,
    answer={
        "ratios": Blank("the four ratios $r$", count=4, decimals=1),
        "guess": Blank("the new guess", "whole", count=4),
    },
)
def one_richardson_lucy_step(rng: RandomState) -> Posed:
    """A step of Richardson–Lucy."""
    first, second = rng.permutation([0.25, 0.75])
    x, r = rng.permutation([8, 8, 16, 24]), rng.permutation([0.5, 1, 1.5, 2])
    blurred = first * x + second * np.roll(x, 1)
    y, factors = r * blurred, first * r + second * np.roll(r, -1)
    return Posed(
        f"A row of four pixels is blurred circularly, so that pixel $n$ becomes ${first}\\,x[n] + "
        f"{second}\\,x[n-1]$, where pixel $-1$ is pixel 3.\n\n"
        + table({"pixel $n$": range(4), "photograph $y$": y, "guess $x$": x})
        + "\n\nTake one Richardson–Lucy step. Divide the photograph by the blurred guess, which gives the "
        "ratios $r$. Then multiply each pixel of the guess by the average of the ratios at the pixels to "
        "which it sends light, weighted by the share that it sends to each.",
        steps=[
            f"The blurred guess is ${vector(blurred)}$.",
            f"So the ratios are $r = {vector(r)}$.",
            f"Pixel $n$ sends light to $n$ and $n+1$, so its factor is ${first}\\,r[n] + {second}\\,r[n+1]$. "
            f"The factors are ${vector(factors)}$.",
            f"The new guess is ${vector(x * factors)}$. Like the photograph, it adds up "
            f"to {number(y.sum())}.",
        ],
        answer={"ratios": r, "guess": x * factors},
        slips=[
            Slip({"ratios": 1 / r}, "the blurred guess is divided by the photograph"),
            Slip({"ratios": y / x}, "the guess is not blurred first"),
            Slip(
                {"guess": x * (first * r + second * np.roll(r, 1))},
                "the ratios are convolved with the PSF, and not correlated",
            ),
            Slip({"guess": x * r}, "each pixel is multiplied by its own ratio alone"),
        ],
        given={"x": x, "y": y, "taps": (first, second)},
    )


@short_question(
    section="1.5",
    minutes=5,
    points=3,
    answer={
        "sharp": Blank("the sharp row, for the given PSF", "whole", count=2),
        "other_psf": Blank("the other PSF", count=2),
        "other_sharp": Blank("the sharp row that goes with it", "whole", count=2),
    },
)
def two_explanations(rng: RandomState) -> Posed:
    """One photograph, two explanations."""
    tenths = np.array(
        [[share, 10 - share] for share in rng.choice([1, 2, 3, 4, 6, 7, 8, 9], 2, replace=False)]
    )
    total = rng.choice([100, 200, 300])
    h, other_h = tenths / 10
    other_x, x = tenths * total // 10
    y = np.array([h[0] * x[0], h[0] * x[1] + h[1] * x[0], h[1] * x[1]]).round()
    return Posed(
        "A sharp row of two pixels, $(x_0, x_1)$, is blurred by a PSF of two taps, $(h_0, h_1)$. The "
        rf"photograph is their full convolution, $(h_0x_0,\ h_0x_1 + h_1x_0,\ h_1x_1) = {vector(y)}$. If the "
        f"PSF is ${vector(h)}$, what is the sharp row? Exactly one other PSF of two positive taps that sum "
        "to 1 explains the same photograph. Find it, and its sharp row.",
        steps=[
            f"From the two ends, $x_0 = {number(y[0])}/{number(h[0])} = {x[0]}$ and "
            f"$x_1 = {number(y[2])}/{number(h[1])} = {x[1]}$.",
            "Convolution does not care which factor is the picture, so the two can swap roles. Divided by "
            f"its sum, {total}, the row becomes the PSF ${vector(other_h)}$.",
            f"To make up for that, the old PSF is multiplied by {total}, and is the row ${vector(other_x)}$. "
            "The photograph alone cannot tell the two explanations apart.",
        ],
        answer={"sharp": x, "other_psf": other_h, "other_sharp": other_x},
        slips=[
            Slip({"other_psf": h[::-1]}, "the given PSF is only turned round"),
            Slip({"other_psf": x}, "the roles are swapped, but the taps are not made to sum to 1"),
            Slip({"sharp": x[::-1]}, "the row is read from right to left"),
        ],
        given={"y": y, "h": h},
    )
