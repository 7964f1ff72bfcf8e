"""Gamma correction and the BT.709 curves."""

import numpy as np

from course.image_processing import stand_ins
from grader.exercise import CaseMaker, exercise
from solutions.image_processing.cases import floats, odd, tall, wide

ADJUST_GAMMA = ("skimage.exposure.adjust_gamma",)


def _starting_with(values: list[float], image: np.ndarray) -> np.ndarray:
    image.flat[: len(values)] = values
    return image


def _curve_groups(knee: float) -> dict[str, CaseMaker]:
    return {
        "black to white": lambda rng: (_starting_with([0, 1, knee / 2], floats(rng, wide(rng), 0, 1)),),
        "shadows": lambda rng: (rng.uniform(0, 0.12, tall(rng)).round(5),),
        "a 1-D ramp": lambda rng: (np.linspace(0.001, rng.uniform(0.5, 1), 12),),
        "at the threshold": lambda rng: (_starting_with([knee], knee * rng.uniform(0.85, 1.15, odd(rng))),),
    }


@exercise(
    points=1,
    example=(np.array([[0.0, 0.25], [0.81, 1.0]]), 2.0),
    cases={
        "gamma above 1": lambda rng: (floats(rng, wide(rng), 0, 1), round(rng.uniform(1.2, 3), 2)),
        "gamma below 1": lambda rng: (floats(rng, tall(rng), 0.2, 0.8), round(rng.uniform(0.3, 0.9), 2)),
        "black and white": lambda rng: (_starting_with([0, 1], floats(rng, odd(rng), 0, 1)), 3),
    },
    hints=(
        "The screen will raise your result to the power γ, and that must give back the image.",
        "$(x^{1/\\gamma})^\\gamma = x$.",
        "`**` raises every entry to a power. It binds tighter than `/`, so the exponent needs brackets.",
    ),
    forbid=ADJUST_GAMMA,
    library=stand_ins.gamma_correct,
)
def gamma_correct(image: np.ndarray, gamma: float) -> np.ndarray:
    """Return `image` corrected for a screen with this gamma: each value to the power 1 / gamma.

    The image and the result are floats from 0 to 1.
    """
    return image ** (1 / gamma)


@gamma_correct.alternative
def by_logarithms(image: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(np.log(image) / gamma)


@gamma_correct.mistake("The power γ is what the screen does. The correction is its inverse, the power 1/γ.")
def screen_power(image: np.ndarray, gamma: float) -> np.ndarray:
    return image**gamma


@gamma_correct.mistake("`image ** 1 / gamma` divides the image by gamma. Put the exponent in brackets.")
def exponent_without_brackets(image: np.ndarray, gamma: float) -> np.ndarray:
    return image**1 / gamma


@gamma_correct.mistake("The image already runs from 0 to 1. Do not scale it by 255.")
def assumes_bytes(image: np.ndarray, gamma: float) -> np.ndarray:
    return 255 * (image / 255) ** (1 / gamma)


@gamma_correct.mistake(
    "White comes out dark. The image already runs from 0 to 1, so do not divide it by 255."
)
def divides_by_255(image: np.ndarray, gamma: float) -> np.ndarray:
    return (image / 255) ** (1 / gamma)


@exercise(
    points=1,
    example=(np.array([0.0, 0.01, 0.05, 0.5, 1.0]),),
    cases=_curve_groups(0.018),
    hints=(
        "Compute both branches for the whole array, then choose between them entry by entry.",
        "The line $4.5x$ holds up to and including $x = 0.018$, and $1.099\\,x^{0.45} - 0.099$ above it.",
        "`if` cannot test a whole array. `np.where(condition, a, b)` can.",
    ),
    forbid=ADJUST_GAMMA,
    library=stand_ins.bt709_encode,
)
def bt709_encode(x: np.ndarray) -> np.ndarray:
    """Return the voltages for the intensities x, an array of any shape with floats from 0 to 1.

    The voltage is 4.5·x where x <= 0.018, and 1.099·x^0.45 - 0.099 elsewhere.
    """
    return np.where(x <= 0.018, 4.5 * x, 1.099 * x**0.45 - 0.099)


@bt709_encode.alternative
def encodes_one_by_one(x: np.ndarray) -> np.ndarray:
    return np.reshape([1.099 * pow(v, 0.45) - 0.099 if v > 0.018 else v * 4.5 for v in x.flat], x.shape)


@bt709_encode.mistake("0.081 is the threshold for voltages. For intensities it is 0.018.")
def voltage_threshold(x: np.ndarray) -> np.ndarray:
    return np.where(x <= 0.081, 4.5 * x, 1.099 * x**0.45 - 0.099)


@bt709_encode.mistake(
    "The curve is applied to the darkest values too, so black comes out as −0.099. "
    "Each value up to 0.018 takes 4.5·x."
)
def encodes_without_line(x: np.ndarray) -> np.ndarray:
    return 1.099 * x**0.45 - 0.099


@bt709_encode.mistake("The branches do not quite meet, and 0.018 itself belongs to the line. Use `<=`.")
def encodes_knee_on_curve(x: np.ndarray) -> np.ndarray:
    return np.where(x < 0.018, 4.5 * x, 1.099 * x**0.45 - 0.099)


@bt709_encode.mistake(
    "Some dark values go through both branches: the second test sees what the first has changed. Make "
    "both masks from `x`."
)
def encodes_twice(x: np.ndarray) -> np.ndarray:
    u = x.copy()
    u[u <= 0.018] *= 4.5
    u[u > 0.018] = 1.099 * u[u > 0.018] ** 0.45 - 0.099
    return u


@bt709_encode.mistake(
    "It works only in 1-D: a loop over a 2-D array gives whole rows, which `if` cannot test. Use `np.where`."
)
def loops_over_rows(x: np.ndarray) -> np.ndarray:
    return np.array([4.5 * v if v <= 0.018 else 1.099 * v**0.45 - 0.099 for v in x])


@bt709_encode.mistake(
    "This is the curve of sRGB, a close relative. BT.709 has other constants: take them from the docstring."
)
def srgb_encoding(x: np.ndarray) -> np.ndarray:
    return np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)


@exercise(
    points=1,
    example=(np.array([0.0, 0.045, 0.2, 0.5, 1.0]),),
    cases=_curve_groups(0.081),
    hints=(
        "Solve each branch of the encoding for $x$. The threshold is now a voltage.",
        "The line $u/4.5$ holds up to and including $u = 0.081$, and $((u+0.099)/1.099)^{1/0.45}$ above it.",
        "Use `np.where` again, with brackets round the exponent.",
    ),
    forbid=ADJUST_GAMMA,
    library=stand_ins.bt709_decode,
)
def bt709_decode(u: np.ndarray) -> np.ndarray:
    """Return the intensities for the voltages u, an array of any shape with floats from 0 to 1.

    The intensity is u / 4.5 where u <= 0.081, and ((u + 0.099) / 1.099)^(1 / 0.45) elsewhere.
    """
    return np.where(u <= 0.081, u / 4.5, ((u + 0.099) / 1.099) ** (1 / 0.45))


@bt709_decode.alternative
def decodes_by_mask(u: np.ndarray) -> np.ndarray:
    x, curved = u / 4.5, u > 0.081
    x[curved] = np.power((u[curved] + 0.099) / 1.099, 20 / 9)
    return x


@bt709_decode.mistake("0.018 is the threshold for intensities. For voltages it is 4.5 · 0.018 = 0.081.")
def intensity_threshold(u: np.ndarray) -> np.ndarray:
    return np.where(u <= 0.018, u / 4.5, ((u + 0.099) / 1.099) ** (1 / 0.45))


@bt709_decode.mistake(
    "The curve is applied to the darkest values too, so 0 does not come out black. "
    "Each value up to 0.081 takes u / 4.5."
)
def decodes_without_line(u: np.ndarray) -> np.ndarray:
    return ((u + 0.099) / 1.099) ** (1 / 0.45)


@bt709_decode.mistake("The exponent 2.2 is only roughly right. Write `1 / 0.45`, which is 2.222…", share=0.5)
def rounded_exponent(u: np.ndarray) -> np.ndarray:
    return np.where(u <= 0.081, u / 4.5, ((u + 0.099) / 1.099) ** 2.2)


@bt709_decode.mistake("The branches do not quite meet, and 0.081 itself belongs to the line. Use `<=`.")
def decodes_knee_on_curve(u: np.ndarray) -> np.ndarray:
    return np.where(u < 0.081, u / 4.5, ((u + 0.099) / 1.099) ** (1 / 0.45))


@bt709_decode.mistake("`** 1 / 0.45` raises to the power 1 and then divides. Write `** (1 / 0.45)`.")
def decodes_without_brackets(u: np.ndarray) -> np.ndarray:
    return np.where(u <= 0.081, u / 4.5, ((u + 0.099) / 1.099) ** 1 / 0.45)


@bt709_decode.mistake(
    "This is the curve of sRGB, a close relative. BT.709 has other constants: take them from the docstring."
)
def srgb_decoding(u: np.ndarray) -> np.ndarray:
    return np.where(u <= 0.04045, u / 12.92, ((u + 0.055) / 1.055) ** 2.4)
