import numpy as np
from scipy.linalg import circulant
from scipy.signal import deconvolve
from skimage.metrics import peak_signal_noise_ratio


def wiener_gain(H, picture, noise):
    """The least-squares multiplier over four equally likely cases with these powers."""
    X, W = picture**0.5 * np.array([1, 1, -1, -1]), noise**0.5 * np.array([1, -1, 1, -1])
    (G,), *_ = np.linalg.lstsq((H * X + W)[:, None], X, rcond=None)
    return {"multiplier": (G.real, G.imag), "kept": (G * H).real}


def score_of_a_restoration(sharp, restored, times):
    better = sharp + (restored - sharp) / times
    first, second = (peak_signal_noise_ratio(sharp, x, data_range=1) for x in (restored, better))
    return {"first": first, "second": second}


def one_richardson_lucy_step(x, y, taps):
    blur = circulant([*taps, 0, 0])
    ratios = y / (blur @ x)
    return {"ratios": ratios, "guess": x * (blur.T @ ratios)}


def two_explanations(y, h):
    """A convolution is a product of polynomials, so each root of y gives one PSF."""
    psfs = (np.array([1, -root]) / (1 - root) for root in np.roots(y))
    (other,) = (psf for psf in psfs if not np.allclose(psf, h))
    return {"sharp": deconvolve(y, h)[0], "other_psf": other, "other_sharp": deconvolve(y, other)[0]}
