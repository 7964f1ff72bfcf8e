"""The Wiener filter."""

import numpy as np

from course.image_processing import stand_ins
from grader.exercise import exercise
from solutions.image_processing.filters import (
    EXAMPLE,
    LEFT_COMPLEX,
    RESTORERS,
    TAKES_ABS,
    filter_groups,
    inverse_filter,
)
from solutions.image_processing.transforms import dft2, idft2


@exercise(
    points=3,
    example=(*EXAMPLE, 0.5),
    cases=filter_groups(0.005, 0.2),
    hints=(
        "It is `inverse_filter` with another fraction, whose denominator is real and never below `k`.",
        "$\\hat X = Y\\,\\overline{H} / (|H|^2 + k)$.",
        "`H.conj()` is $\\overline{H}$, and `np.abs(H) ** 2` is $|H|^2$, which is not `H ** 2`.",
    ),
    forbid=RESTORERS,
    library=stand_ins.wiener_filter,
)
def wiener_filter(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    """Return the real image whose DFT is Y·conj(H) / (|H|² + k). Do not clip or round it.

    y and h are as in inverse_filter, and k > 0.
    """
    Y, H = np.fft.fft2(y), np.fft.fft2(h)
    return np.fft.ifft2(Y * H.conj() / (np.abs(H) ** 2 + k)).real


@wiener_filter.alternative
def complex_denominator(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    H = dft2(h)
    return idft2(np.conj(H) / (H * np.conj(H) + k) * dft2(y)).real


@wiener_filter.alternative
def ridge_regression(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    blur = np.array([np.roll(h, shift, (0, 1)).ravel() for shift in np.ndindex(h.shape)]).T
    return np.linalg.solve(blur.T @ blur + k * np.eye(h.size), blur.T @ y.ravel()).reshape(y.shape)


@wiener_filter.mistake("The numerator needs the conjugate of H, which undoes the blur's phase. H doubles it.")
def no_conjugate(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.fft.fft2(y) * H / (abs(H) ** 2 + k)).real


@wiener_filter.mistake("`H ** 2` is complex and can cancel `k`. The denominator has `np.abs(H) ** 2`.")
def complex_square(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.fft.fft2(y) * H.conj() / (H**2 + k)).real


@wiener_filter.mistake(
    "|H| is not squared. With k = 0 the fraction must reduce to 1 / H, and that takes |H|²."
)
def not_squared(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.fft.fft2(y) * H.conj() / (abs(H) + k)).real


@wiener_filter.mistake("This is the inverse filter, Y / (H + k). Wiener's fraction is conj(H) / (|H|² + k).")
def still_the_inverse_filter(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    return inverse_filter(y, h, k)


@wiener_filter.mistake(TAKES_ABS)
def wiener_takes_abs(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return abs(np.fft.ifft2(np.fft.fft2(y) * H.conj() / (abs(H) ** 2 + k)))


@wiener_filter.mistake(LEFT_COMPLEX)
def wiener_left_complex(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.fft.fft2(y) * H.conj() / (abs(H) ** 2 + k))


@wiener_filter.mistake(
    "`k` is added after the division. Put the whole denominator in brackets: `(np.abs(H) ** 2 + k)`."
)
def k_after_division(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    H = np.fft.fft2(h)
    return np.fft.ifft2(np.fft.fft2(y) * H.conj() / abs(H) ** 2 + k).real


@wiener_filter.mistake(
    "Some books write 1 / SNR in the denominator. Here `k` is that fraction already: add `k` itself."
)
def k_upside_down(y: np.ndarray, h: np.ndarray, k: float) -> np.ndarray:
    Y, H = np.fft.fft2(y), np.fft.fft2(h)
    return np.fft.ifft2(Y * H.conj() / (np.abs(H) ** 2 + 1 / k)).real
