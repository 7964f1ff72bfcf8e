"""Making waves and reading their spectra."""

import numpy as np

from course.image_processing import feedback, stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import between, even, floats, odd, pixels, wide
from solutions.image_processing.transforms import dft2


def _frequencies(rng: np.random.Generator, low: float, high: float) -> list[float]:
    return [round(rng.uniform(low, high), 3) for _ in range(2)]


def _equal_rows(rng: np.random.Generator) -> np.ndarray:
    """Small whole numbers and sides of 2 or 4, so that an FFT finds the zeros exactly."""
    return np.tile(rng.integers(1, 30, 4), (2 * between(rng, 1, 2), 1)).astype(float)


@exercise(
    points=2,
    example=(4, 0.5, 0.25),
    cases={
        "slow waves": lambda rng: (between(rng, 8, 12), *_frequencies(rng, 0.01, 0.1)),
        "fast waves, odd size": lambda rng: (2 * between(rng, 2, 4) + 1, *_frequencies(rng, 0.2, 0.49)),
        "constant down the rows": lambda rng: (between(rng, 4, 8), 0.0, round(rng.uniform(0.05, 0.45), 3)),
    },
    hints=(
        "The image is a column, the cosine, times a row, the sine.",
        "$x[m,k] = \\cos(2\\pi f_\\text{rows}\\,m)\\,\\sin(2\\pi f_\\text{cols}\\,k)$.",
        "`np.arange(n)` gives the indices, and `np.outer(a, b)[m, k]` is `a[m] * b[k]`.",
    ),
    forbid=("scipy.signal.chirp",),
    library=stand_ins.two_frequency_image,
)
def two_frequency_image(n: int, f_rows: float, f_cols: float) -> np.ndarray:
    """Return the n × n image x[m, k] = cos(2π·f_rows·m) · sin(2π·f_cols·k).

    m is the row and k the column, both from 0 to n - 1. Frequencies are in cycles per pixel.
    """
    index = np.arange(n)
    return np.outer(np.cos(2 * np.pi * f_rows * index), np.sin(2 * np.pi * f_cols * index))


@two_frequency_image.alternative
def pixel_by_pixel(n: int, f_rows: float, f_cols: float) -> list[list[float]]:
    from math import cos, sin, tau

    return [[cos(tau * f_rows * m) * sin(tau * f_cols * k) for k in range(n)] for m in range(n)]


@two_frequency_image.alternative
def two_gratings(n: int, f_rows: float, f_cols: float) -> np.ndarray:
    m, k = 2 * np.pi * np.indices((n, n))
    return (np.sin(f_cols * k + f_rows * m) + np.sin(f_cols * k - f_rows * m)) / 2


@two_frequency_image.mistake(
    "The image is transposed: the cosine must vary with the row, the first index. "
    '`np.meshgrid` gives the column index first unless you pass `indexing="ij"`.'
)
def transposed(n: int, f_rows: float, f_cols: float) -> np.ndarray:
    k, m = np.indices((n, n))
    return np.cos(2 * np.pi * f_rows * m) * np.sin(2 * np.pi * f_cols * k)


@two_frequency_image.mistake(
    "The angles are 2π times too small. Frequencies are in cycles, and `np.cos` takes radians."
)
def no_two_pi(n: int, f_rows: float, f_cols: float) -> np.ndarray:
    m, k = np.indices((n, n))
    return np.cos(f_rows * m) * np.sin(f_cols * k)


@two_frequency_image.mistake(
    "`np.linspace(0, n, n)` includes n, so its steps are longer than one pixel. Use `np.arange(n)`."
)
def linspace_to_n(n: int, f_rows: float, f_cols: float) -> np.ndarray:
    index = np.linspace(0, n, n)
    return np.outer(np.cos(2 * np.pi * f_rows * index), np.sin(2 * np.pi * f_cols * index))


@two_frequency_image.mistake(
    "The coordinates run from 0 to 1, but the frequencies are per pixel. Count pixels with `np.arange(n)`."
)
def linspace_to_one(n: int, f_rows: float, f_cols: float) -> np.ndarray:
    index = np.linspace(0, 1, n)
    return np.outer(np.cos(2 * np.pi * f_rows * index), np.sin(2 * np.pi * f_cols * index))


@two_frequency_image.mistake(
    "Two 1-D arrays multiply entry by entry into one row. Make one a column with `[:, None]`."
)
def one_row(n: int, f_rows: float, f_cols: float) -> np.ndarray:
    return np.cos(2 * np.pi * f_rows * np.arange(n)) * np.sin(2 * np.pi * f_cols * np.arange(n))


@two_frequency_image.mistake("The frequencies are already in cycles per pixel. Do not divide by n.")
def divides_by_n(n: int, f_rows: float, f_cols: float) -> np.ndarray:
    m, k = np.indices((n, n)) / n
    return np.cos(2 * np.pi * f_rows * m) * np.sin(2 * np.pi * f_cols * k)


@exercise(
    points=2,
    example=(np.array([[6.0, 4.0], [0.0, 0.0]]), 5.0),
    cases={
        "even sizes": lambda rng: (floats(rng, even(rng)),),
        "odd sizes, uint8": lambda rng: (pixels(rng, odd(rng)),),
        "zeros in the spectrum": lambda rng: (_equal_rows(rng),),
        "a given floor": lambda rng: (floats(rng, wide(rng)), round(rng.uniform(2, 4), 2)),
    },
    hints=(
        "Five steps: transform, magnitude, floor, decibels, shift.",
        "Each entry is $20\\log_{10}\\max(|X|, \\text{floor})$: the floor comes before the logarithm.",
        "You need `np.fft.fft2`, `np.abs`, `np.maximum`, `np.log10` and `np.fft.fftshift`.",
    ),
    forbid=("scipy.special.boxcox",),
    library=stand_ins.spectrum_db,
    explain=feedback.wrong_decibels,
)
def spectrum_db(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    """Return 20·log10(max(|X|, floor)) for every entry of X, the 2-D DFT of the image x.

    Zero frequency goes to the centre, [M // 2, N // 2]. Use np.fft: the images will be large.
    """
    magnitude = np.abs(np.fft.fft2(x))
    return np.fft.fftshift(20 * np.log10(np.maximum(magnitude, floor)))


@spectrum_db.alternative
def with_own_transform(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    magnitude = abs(np.roll(dft2(x), (x.shape[0] // 2, x.shape[1] // 2), (0, 1)))
    magnitude[magnitude < floor] = floor
    return 20 * np.log(magnitude) / np.log(10)


@spectrum_db.alternative
def from_the_power(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    from scipy import fft

    X = fft.fftshift(fft.fft2(x))
    return 10 * np.log10(np.clip(X.real**2 + X.imag**2, floor**2, None))


@spectrum_db.mistake("The values are half of what they should be. 10·log10 is for power; |X| takes 20·log10.")
def ten_log(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.fft.fftshift(10 * np.log10(np.maximum(abs(np.fft.fft2(x)), floor)))


@spectrum_db.mistake("`np.log` is the natural logarithm. Decibels use `np.log10`.")
def natural_log(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.fft.fftshift(20 * np.log(np.maximum(abs(np.fft.fft2(x)), floor)))


@spectrum_db.mistake("Zero frequency is still in the corner. Move it to the centre with `np.fft.fftshift`.")
def unshifted(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return 20 * np.log10(np.maximum(abs(np.fft.fft2(x)), floor))


@spectrum_db.mistake(
    "On an odd side the centre is one place off. `ifftshift` undoes the centring; `fftshift` does it."
)
def inverse_shift(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.fft.ifftshift(20 * np.log10(np.maximum(abs(np.fft.fft2(x)), floor)))


@spectrum_db.mistake("`floor` is added to every magnitude. Raise only those below it, with `np.maximum`.")
def adds_the_floor(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.fft.fftshift(20 * np.log10(abs(np.fft.fft2(x)) + floor))


@spectrum_db.mistake(
    "Magnitudes below `floor` reach the logarithm as they are, "
    "and log10(0) is −∞. Raise them to `floor` first."
)
def no_floor(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.fft.fftshift(20 * np.log10(abs(np.fft.fft2(x))))


@spectrum_db.mistake("`np.fft.fft` transforms only the rows. The 2-D transform is `np.fft.fft2`.")
def one_dimensional(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.fft.fftshift(20 * np.log10(np.maximum(abs(np.fft.fft(x)), floor)))


@spectrum_db.mistake("These are the decibels of the pixels themselves. Take `np.fft.fft2` of `x` first.")
def untransformed(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.fft.fftshift(20 * np.log10(np.maximum(abs(x), floor)))


@spectrum_db.mistake(
    "log(1 + |X|) is a common way to display a spectrum, but it is not decibels. Use 20·log10(max(|X|, "
    "floor))."
)
def log_of_one_plus(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.log1p(np.abs(np.fft.fftshift(np.fft.fft2(x))))


@spectrum_db.mistake(
    "This is log(1 + |X|), with zero frequency in the corner. Use 20·log10(max(|X|, floor)), and "
    "`np.fft.fftshift`."
)
def unshifted_log_of_one_plus(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.log1p(np.abs(np.fft.fft2(x)))


@spectrum_db.mistake(
    "`np.log` is the natural logarithm, and decibels use `np.log10`. Raise the magnitudes to `floor` "
    "first, too."
)
def natural_log_without_floor(x: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return 20 * np.log(np.abs(np.fft.fftshift(np.fft.fft2(x))))
