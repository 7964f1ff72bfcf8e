"""Simulated camera shake, and measures of how well it was undone."""

from functools import lru_cache

import numpy as np
from numpy.fft import irfft2, rfft2
from numpy.typing import ArrayLike

from course import datasets

BLIND_LENGTH = 30


def psnr(image: ArrayLike, truth: np.ndarray) -> float:
    """In decibels, for pictures from 0 to 1. The image is clipped to that range, as a screen would do."""
    return float(-10 * np.log10(np.mean((np.clip(image, 0, 1) - truth) ** 2) + 1e-30))


def aligned(image: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The image rolled to where it matches the truth best."""
    match = irfft2(rfft2(truth) * rfft2(image).conj(), truth.shape)
    # Rounded, so that equally good shifts are chosen alike on every machine.
    best = np.unravel_index((match / match.max()).round(12).argmax(), match.shape)
    return np.roll(image, best, (0, 1))


def psf_error(h: np.ndarray, true: np.ndarray) -> float:
    """The sum of absolute differences after alignment: 0 for the same PSF, 2 for no overlap."""
    return float(np.abs(aligned(h, true) - true).sum())


def photographed(x: np.ndarray, h: np.ndarray, noise: float = 0) -> np.ndarray:
    """Blurred circularly and stored in 8 bits. `noise` is a standard deviation in grey levels."""
    levels = 255 * irfft2(rfft2(x) * rfft2(h), x.shape)
    if noise:
        levels += noise * _grain(x.shape)
    return levels.round().clip(0, 255) / 255


@lru_cache(maxsize=1)
def _grain(shape: tuple[int, ...]) -> np.ndarray:
    return np.random.default_rng(0).standard_normal(shape)


def line_psf(shape: tuple[int, ...], length: int, angle: float, taper: float) -> np.ndarray:
    """A streak centred on [0, 0], `angle` degrees anticlockwise from level.

    Its taps fall from 1 + taper to 1 - taper, and each is shared among the four nearest pixels.
    """
    along = np.arange(length) - length // 2
    turn = np.radians(angle)
    places = np.outer([-np.sin(turn), np.cos(turn)], along).round(9)
    taps = np.linspace(1 + taper, 1 - taper, length)
    corners = np.indices((2, 2)).reshape(2, 4, 1)
    pixels = np.floor(places[:, None]).astype(int) + corners  # by axis, corner and tap
    shares = taps * (1 - np.abs(places[:, None] - pixels)).prod(axis=0)
    h = np.zeros(shape)
    np.add.at(h, (pixels[0] % shape[0], pixels[1] % shape[1]), shares / shares.sum())
    return h


def blind_problem() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A sharp picture, a vertical PSF, and the shaken picture."""
    x = datasets.photograph("camera")[60:316, 140:396] / 255
    h = np.pad(np.full((BLIND_LENGTH, 1), 1 / BLIND_LENGTH), ((0, 256 - BLIND_LENGTH), (0, 255)))
    return x, h, photographed(x, h)


def random_psf(shape: tuple[int, ...], support: tuple[int, int]) -> np.ndarray:
    """Random taps in the top left `support` pixels, the same at every call."""
    h = np.zeros(shape)
    h[: support[0], : support[1]] = np.random.default_rng(0).random(support)
    return h / h.sum()
