import numpy as np
from scipy.signal import convolve2d


def small_convolution(x, h):
    y = convolve2d(x, h)
    return {"shape": y.shape, "row": y[1, :3]}


def psf_from_two_lamps(x, marked, psfs, level):
    (letter,) = (key for key, h in psfs.items() if np.array_equal(convolve2d(x, h)[:7, :7] > 0, marked))
    h = psfs[letter]
    return {
        "psf": letter,
        "total": convolve2d(x, h).sum(),
        "flat": convolve2d(np.full((9, 9), level), h)[5, 5],
    }


def length_from_the_gain(width, gain):
    gains = {length: abs(np.fft.fft(np.ones(length) / length, width)) for length in range(2, 40)}
    (length,) = (length for length, tried in gains.items() if np.allclose(tried[: len(gain)], gain))
    return {"length": length, "erased": (gains[length] < 1e-10).sum()}
