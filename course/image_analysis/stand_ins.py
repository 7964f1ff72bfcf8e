"""What the figures run until an exercise is written.

Students get this file, so each function goes through a call that its exercise refuses.
Imports are local, so that opening the notebook is quick.
"""

import warnings

import numpy as np

# Beyond this many pixels, a Fourier transform is quicker than visiting each of the footprint's pixels.
LARGE_FOOTPRINT = 81


def to_grey(rgb: np.ndarray) -> np.ndarray:
    from skimage.color import rgb2gray

    return rgb2gray(rgb)


def downsample(image: np.ndarray, factor: int) -> np.ndarray:
    from skimage.measure import block_reduce

    return block_reduce(image.astype(float), factor, np.mean)


def gaussian_kernel(sigma: float, radius: int) -> np.ndarray:
    from scipy import ndimage

    impulse = np.pad([1.0], radius)
    return ndimage.gaussian_filter1d(impulse, sigma, mode="constant", radius=radius)


def median_filter(image: np.ndarray, size: int) -> np.ndarray:
    from scipy import ndimage

    return ndimage.median_filter(image, size, mode="nearest")


def sobel(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy import ndimage

    levels = image.astype(float)
    return ndimage.sobel(levels, 0, mode="nearest"), ndimage.sobel(levels, 1, mode="nearest")


def hysteresis(magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    from scipy import ndimage

    return ndimage.binary_propagation(magnitude > high, np.ones((3, 3)), magnitude > low)


def otsu_threshold(image: np.ndarray) -> int:
    from skimage.filters import threshold_otsu

    return int(threshold_otsu(image))


def erode(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    if np.size(footprint) > LARGE_FOOTPRINT:
        return _covered(mask, np.flip(footprint)) > np.count_nonzero(footprint) - 0.5
    return ndimage.binary_erosion(mask, footprint)


def dilate(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    if np.size(footprint) > LARGE_FOOTPRINT:
        return _covered(mask, footprint) > 0.5
    return ndimage.binary_dilation(mask, footprint)


def _covered(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    """How many of the mask's pixels the mirrored footprint covers at each place, up to rounding errors."""
    from scipy.signal import fftconvolve

    return fftconvolve(*(np.not_equal(array, 0).astype(np.float32) for array in (mask, footprint)), "same")


def label_objects(mask: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    return ndimage.label(mask)[0]


def measure_objects(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy import ndimage

    numbers = np.arange(1, labels.max() + 1)
    areas = ndimage.sum_labels(labels > 0, labels, numbers).astype(int)
    return areas, np.reshape(ndimage.center_of_mass(labels > 0, labels, numbers), (-1, 2))


def kmeans_step(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.cluster.vq import kmeans2

    with warnings.catch_warnings(action="ignore"):  # of a centre with no point
        moved, labels = kmeans2(X.astype(float), centres.astype(float), iter=1, minit="matrix")
    return labels, moved


def dct_matrix(n: int) -> np.ndarray:
    from scipy import fft

    return fft.dct(np.eye(n), axis=0, norm="ortho")
