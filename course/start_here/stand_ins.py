"""The library equivalent of the introduction's exercise."""

import numpy as np
from skimage import exposure, util


def brighten(image: np.ndarray, amount: int) -> np.ndarray:
    window = (-amount, 255 - amount)
    return util.img_as_ubyte(exposure.rescale_intensity(image, in_range=window, out_range=(0.0, 1.0)))
