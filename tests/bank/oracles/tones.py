import numpy as np
from scipy.optimize import brentq
from skimage.exposure import adjust_gamma, equalize_hist


def gamma_of_a_pattern(gamma, voltages):
    light = adjust_gamma(np.array([voltages, voltages[::-1]]), gamma).mean()
    return {"light": light, "voltage": brentq(lambda u: u**gamma - light, 0, 1)}


def bent_tone_curve(old, new):
    curve = np.interp(np.arange(old[-1] + 1), old, new)
    return {"contrast": np.diff(curve)[[0, -1]], "levels": len(np.unique(np.floor(curve + 0.5)))}


def equalization_table(old, counts):
    image = np.repeat(old, counts).astype(np.uint8)
    equalized = np.floor(7 * equalize_hist(image) + 0.5).astype(int)
    return {
        "levels": [equalized[image == level][0] for level in old],
        "tallest": np.bincount(equalized).max(),
    }
