"""Two ways to divide by H, and what the cases of all the filters share."""

import numpy as np

from course.image_processing import stand_ins
from grader.checks.suite import Arguments
from grader.exercise import CaseMaker, exercise
from solutions.image_processing.cases import Shape, between, even, floats, odd, pixels, psf, tall, wide
from solutions.image_processing.transforms import dft2, idft2

RESTORERS = ("skimage.restoration.*wiener", "skimage.restoration.richardson_lucy")
EXAMPLE = (np.array([[3.0, 1.0, 0.0, 2.0], [0.0, 0.0, 0.0, 0.0]]), np.array([[0.5, 0.5, 0, 0], [0, 0, 0, 0]]))
LEFT_COMPLEX = "The values are right but complex. Take `.real` of the inverse transform."
TAKES_ABS = "`abs` turns negative pixels positive. Take the real part of the inverse transform: `.real`."


def filter_groups(low: float, high: float) -> dict[str, CaseMaker]:
    """Each case ends in the filter's constant, drawn between `low` and `high`."""

    def case(rng: np.random.Generator, y: np.ndarray, support: Shape) -> Arguments:
        return y, psf(rng, y.shape, support), round(rng.uniform(low, high), 4)

    def with_zeros(rng: np.random.Generator) -> Arguments:
        # Sizes at which an FFT finds the zeros exactly.
        y, length = floats(rng, (between(rng, 3, 5), 8)), 2 * between(rng, 1, 2)
        h = np.zeros(y.shape)
        h[0, :length] = 1 / length
        return y, h, round(rng.uniform(low, high), 4)

    return {
        "H has zeros": with_zeros,
        "uneven vertical blur": lambda rng: case(rng, floats(rng, tall(rng)), (between(rng, 3, 4), 1)),
        "2-D PSF, odd sizes": lambda rng: case(rng, floats(rng, odd(rng)), (2, 3)),
        "uint8 picture": lambda rng: case(rng, pixels(rng, even(rng)), (3, 2)),
    }


def _gain_at_cutoff(rng: np.random.Generator) -> Arguments:
    """The tie is at zero frequency alone, where H is a sum of quarters and exact by any method."""
    y, gain = floats(rng, wide(rng), 0, 1), between(rng, 1, 3) / 4
    h = np.zeros(y.shape)
    h[:2, :2] = [[1.5 + gain, -1], [-0.5, 0]]
    return y, h, gain


@exercise(
    points=3,
    example=(*EXAMPLE, 0.5),
    cases=filter_groups(0.01, 0.2),
    hints=(
        "Transform both arrays, divide entry by entry, and transform back.",
        "$\\hat X = Y / (H + \\varepsilon)$, with $H$ complex, just as it comes from the DFT.",
        "`np.fft.fft2` and `np.fft.ifft2` do the transforms, and `.real` drops the rounding dust.",
    ),
    forbid=RESTORERS,
    library=stand_ins.inverse_filter,
)
def inverse_filter(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    """Return the real image whose DFT is Y / (H + eps). Do not clip or round it.

    Y and H are the 2-D DFTs of the blurred image y and the PSF h, which has y's shape. Use np.fft.
    """
    Y, H = np.fft.fft2(y), np.fft.fft2(h)
    return np.fft.ifft2(Y / (H + eps)).real


@inverse_filter.alternative
def with_own_transforms(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    return np.real(idft2(dft2(y) * (dft2(h) + eps) ** -1))


@inverse_filter.alternative
def half_spectra(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    from scipy import fft

    return fft.irfft2(fft.rfft2(y) / (fft.rfft2(h) + eps), y.shape)


@inverse_filter.mistake("Dividing by |H| + ε leaves the blur's phase in the picture. Divide by H + ε itself.")
def divides_by_magnitude(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    return np.fft.ifft2(np.fft.fft2(y) / (abs(np.fft.fft2(h)) + eps)).real


@inverse_filter.mistake(TAKES_ABS)
def inverse_takes_abs(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    return abs(np.fft.ifft2(np.fft.fft2(y) / (np.fft.fft2(h) + eps)))


@inverse_filter.mistake(LEFT_COMPLEX)
def inverse_left_complex(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    return np.fft.ifft2(np.fft.fft2(y) / (np.fft.fft2(h) + eps))


@inverse_filter.mistake("`eps` is added to the PSF's pixels. Add it after the transform, to H.")
def eps_before_transform(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    return np.fft.ifft2(np.fft.fft2(y) / np.fft.fft2(h + eps)).real


@inverse_filter.mistake("`Y / H + eps` divides first. Put the sum in brackets.")
def eps_after_division(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    return np.fft.ifft2(np.fft.fft2(y) / np.fft.fft2(h) + eps).real


@inverse_filter.mistake(
    "This is still a spectrum. Go back to an image with `np.fft.ifft2`, and only then take `.real`."
)
def stays_a_spectrum(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    return (np.fft.fft2(y) / (np.fft.fft2(h) + eps)).real


@inverse_filter.mistake("The pixels are divided, not the spectra. Y and H are `np.fft.fft2` of `y` and `h`.")
def divides_pixels(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    return np.fft.ifft2(y / (h + eps)).real


@inverse_filter.mistake("`fft` and `ifft` transform only the rows. Use `np.fft.fft2` and `np.fft.ifft2`.")
def filters_each_row(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    return np.fft.ifft(np.fft.fft(y) / (np.fft.fft(h) + eps)).real


@inverse_filter.mistake(
    "Small gains are replaced by `eps`, and the others are left alone. Here `eps` is added to every gain."
)
def replaces_small_gains(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    Y, H = np.fft.fft2(y), np.fft.fft2(h)
    return np.fft.ifft2(Y / np.where(np.abs(H) < eps, eps, H)).real


@inverse_filter.mistake("This is Y / H, so a gain of 0 divides by zero. The divisor is `H + eps`.")
def without_eps(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    Y, H = np.fft.fft2(y), np.fft.fft2(h)
    return np.fft.ifft2(Y / H).real


@inverse_filter.mistake(
    "The result goes through `fftshift` and `abs`. The PSF's origin is [0, 0], so return just the real "
    "part of the inverse transform."
)
def shifted_magnitude(y: np.ndarray, h: np.ndarray, eps: float) -> np.ndarray:
    Y, H = np.fft.fft2(y), np.fft.fft2(h)
    return np.abs(np.fft.fftshift(np.fft.ifft2(Y / (H + eps))))


@exercise(
    points=3,
    example=(*EXAMPLE, 0.8),
    cases={**filter_groups(0.42, 0.6), "a gain equal to the cutoff": _gain_at_cutoff},
    hints=(
        "Divide at the frequencies that survived the blur, and give up the others.",
        "$\\hat X = Y/H$ where $|H| > \\text{cutoff}$, and $\\hat X = 0$ everywhere else.",
        "Make a mask from `np.abs(H)`, start from `np.zeros_like(Y)`, and fill in only the masked entries.",
    ),
    forbid=RESTORERS,
    library=stand_ins.pseudoinverse_filter,
)
def pseudoinverse_filter(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    """Return the real image whose DFT is Y / H where |H| > cutoff, and 0 where |H| <= cutoff.

    y and h are as in inverse_filter. H may hold exact zeros. Do not clip or round the result.
    """
    Y, H = np.fft.fft2(y), np.fft.fft2(h)
    kept = np.abs(H) > cutoff
    X = np.zeros_like(Y)
    X[kept] = Y[kept] / H[kept]
    return np.fft.ifft2(X).real


@pseudoinverse_filter.alternative
def frequency_by_frequency(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    X, H = dft2(y), dft2(h)
    for at in np.ndindex(y.shape):
        X[at] = 0 if abs(H[at]) <= cutoff else X[at] / H[at]
    return idft2(X).real


@pseudoinverse_filter.alternative
def divides_everywhere_first(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.where(abs(H) > cutoff, np.fft.fft2(y) / H, 0)).real


@pseudoinverse_filter.mistake(
    "`H != 0` lets through a gain of 1e-17, and dividing by that ruins a picture. Compare |H| with `cutoff`."
)
def tests_for_zero(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.where(H != 0, np.fft.fft2(y) / H, 0)).real


@pseudoinverse_filter.mistake("`H > cutoff` goes by the real part of H. Compare the magnitude, `np.abs(H)`.")
def compares_complex(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.where(cutoff < H, np.fft.fft2(y) / H, 0)).real


@pseudoinverse_filter.mistake("Where |H| is small, Y is left as it was. Set those frequencies to 0.")
def leaves_y(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    Y, H = np.fft.fft2(y), np.fft.fft2(h)
    return np.fft.ifft2(np.where(abs(H) > cutoff, Y / H, Y)).real


@pseudoinverse_filter.mistake(
    "Y / H is infinite where H is 0, and ∞ · 0 is nan. Select with the mask instead of multiplying by it."
)
def multiplies_by_mask(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.fft.fft2(y) / H * (abs(H) > cutoff)).real


@pseudoinverse_filter.mistake("A frequency with |H| equal to `cutoff` is kept. Keep only |H| > cutoff.")
def keeps_the_tie(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.where(abs(H) >= cutoff, np.fft.fft2(y) / H, 0)).real


@pseudoinverse_filter.mistake(LEFT_COMPLEX)
def pseudoinverse_left_complex(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.where(abs(H) > cutoff, np.fft.fft2(y) / H, 0))


@pseudoinverse_filter.mistake(
    "The spectrum loses its imaginary parts, since `np.zeros(shape)` is real. Give it `dtype=complex`."
)
def real_spectrum(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.where(abs(H) > cutoff, np.fft.fft2(y) / H, 0).real).real


@pseudoinverse_filter.mistake(
    "Small gains are raised to `cutoff`, so those frequencies are still amplified. Set the result to 0 there."
)
def raises_small_gains(y: np.ndarray, h: np.ndarray, cutoff: float) -> np.ndarray:
    Y, H = np.fft.fft2(y), np.fft.fft2(h)
    return np.fft.ifft2(Y / np.where(np.abs(H) <= cutoff, cutoff, H)).real
