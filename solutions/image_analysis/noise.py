"""Filters against noise."""

import numpy as np

from course.image_analysis import stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import between, floats, pixels, tall, wide


@exercise(
    points=2,
    example=(2.0, 1),
    cases={
        "narrow": lambda rng: (round(rng.uniform(0.4, 0.9), 3), between(rng, 2, 3)),
        "wide": lambda rng: (round(rng.uniform(1.5, 3), 3), between(rng, 6, 9)),
        "cut off early": lambda rng: (round(rng.uniform(2.2, 5), 3), between(rng, 1, 3)),
    },
    hints=(
        "Work out the bell curve at the whole numbers from `-radius` to `radius`, and then scale it.",
        "The unscaled tap at $k$ is $e^{-k^2/(2\\sigma^2)}$. Divide them all by their sum.",
        "`np.arange(-radius, radius + 1)` gives the $k$. Mind the brackets round `2 * sigma**2`.",
    ),
    forbid=("scipy.ndimage.gaussian*", "scipy.signal.windows.*gaussian", "skimage.filters.gaussian", "cv2"),
    library=stand_ins.gaussian_kernel,
)
def gaussian_kernel(sigma: float, radius: int) -> np.ndarray:
    """Return a 1-D array of 2·radius + 1 Gaussian taps, for k = -radius, ..., radius, that sum to 1."""
    k = np.arange(-radius, radius + 1)
    taps = np.exp(-(k**2) / (2 * sigma**2))
    return taps / taps.sum()


@gaussian_kernel.alternative
def from_the_density(sigma: float, radius: int) -> list[float]:
    root = np.sqrt(2 * np.pi)
    taps = [np.exp(-0.5 * (k / sigma) ** 2) / (sigma * root) for k in range(-radius, radius + 1)]
    return [tap / sum(taps) for tap in taps]


@gaussian_kernel.mistake("These are the taps of exp(−k²/(2σ)). The divisor must be 2σ².")
def sigma_not_squared(sigma: float, radius: int) -> np.ndarray:
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma))
    return taps / taps.sum()


@gaussian_kernel.mistake(
    "These are the taps of exp(−k²/σ²), a bell that is too narrow. The divisor must be 2σ²."
)
def no_two(sigma: float, radius: int) -> np.ndarray:
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / sigma**2)
    return taps / taps.sum()


@gaussian_kernel.mistake(
    "The bell narrows as σ grows, as with `/ 2 * sigma**2`. Divide by all of `(2 * sigma**2)`."
)
def no_brackets(sigma: float, radius: int) -> np.ndarray:
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / 2 * sigma**2)
    return taps / taps.sum()


@gaussian_kernel.mistake("The middle tap is 1, so this filter would brighten a picture. Divide by the sum.")
def not_normalised(sigma: float, radius: int) -> np.ndarray:
    return np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2))


@gaussian_kernel.mistake(
    "The taps are scaled by σ√(2π). That gives the endless, continuous bell an area of 1, "
    "but not these few taps a sum of 1. Divide by their own sum."
)
def continuous_constant(sigma: float, radius: int) -> np.ndarray:
    return np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2)) / (sigma * np.sqrt(2 * np.pi))


@gaussian_kernel.mistake("The last tap, at k = radius, is missing. A range stops before its end.")
def one_tap_short(sigma: float, radius: int) -> np.ndarray:
    taps = np.exp(-(np.arange(-radius, radius) ** 2) / (2 * sigma**2))
    return taps / taps.sum()


@gaussian_kernel.mistake("This is the square, 2-D kernel. Return one row of taps, as a 1-D array.", share=0.5)
def two_dimensional(sigma: float, radius: int) -> np.ndarray:
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2))
    return np.outer(taps, taps) / taps.sum() ** 2


@exercise(
    points=3,
    example=(np.array([[10, 10, 80, 80], [10, 255, 80, 80], [10, 10, 80, 0]], dtype=np.uint8), 3),
    cases={
        "3 × 3 on floats": lambda rng: (floats(rng, wide(rng), 0, 1), 3),
        "3 × 3 on uint8": lambda rng: (pixels(rng, tall(rng), 40), 3),
        "larger windows": lambda rng: (floats(rng, tall(rng), 0, 1), 2 * between(rng, 2, 3) + 1),
    },
    hints=(
        "First give the picture a rim, so that every pixel has a whole window. Read from that padded copy, "
        "and write into a new array.",
        'With `padded = np.pad(image, size // 2, mode="edge")`, the window of pixel $[m,n]$ is '
        "`padded[m:m + size, n:n + size]`.",
        "For speed, `np.lib.stride_tricks.sliding_window_view(padded, (size, size))` holds all the windows, "
        "in the shape (M, N, size, size). `np.median` takes `axis=(2, 3)`.",
    ),
    forbid=(
        "scipy.ndimage.median_filter",
        "scipy.ndimage.rank_filter",
        "scipy.ndimage.percentile_filter",
        "scipy.ndimage.generic_filter",
        "scipy.ndimage.vectorized_filter",
        "scipy.signal.medfilt*",
        "scipy.signal.order_filter",
        "skimage.filters.median",
        "skimage.filters.rank.percentile",
        "PIL.ImageFilter.RankFilter",
        "cv2",
    ),
    library=stand_ins.median_filter,
)
def median_filter(image: np.ndarray, size: int) -> np.ndarray:
    """Replace each pixel by the median of the size × size window centred on it. size is odd.

    Beyond the border, the edge pixels are repeated. The result has the image's shape and dtype.
    You may use np.pad and np.median.
    """
    padded = np.pad(image, size // 2, mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size))
    return np.median(windows, axis=(2, 3)).astype(image.dtype)


@median_filter.alternative
def sorts_each_window(image: np.ndarray, size: int) -> np.ndarray:
    result, reach = np.empty_like(image), np.arange(size) - size // 2
    for m, n in np.ndindex(*image.shape):
        rows, columns = (m + reach).clip(0, image.shape[0] - 1), (n + reach).clip(0, image.shape[1] - 1)
        result[m, n] = sorted(image[np.ix_(rows, columns)].ravel())[size * size // 2]
    return result


@median_filter.mistake('Pixels outside count as 0, which darkens the corners. Pad with `mode="edge"`.')
def zeros_outside(image: np.ndarray, size: int) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, size // 2), (size, size))
    return np.median(windows, axis=(2, 3)).astype(image.dtype)


@median_filter.mistake('The picture is mirrored at its border. Repeat the edge pixels: `mode="edge"`.')
def mirrors(image: np.ndarray, size: int) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, size // 2, "reflect"), (size, size))
    return np.median(windows, axis=(2, 3)).astype(image.dtype)


@median_filter.mistake(
    "Later windows see pixels that are already filtered. Read from one array, and write into another."
)
def in_place(image: np.ndarray, size: int) -> np.ndarray:
    r = size // 2
    padded = np.pad(image, r, mode="edge")
    for m, n in np.ndindex(*image.shape):
        padded[m + r, n + r] = np.median(padded[m : m + size, n : n + size])
    return padded[r:-r, r:-r]


@median_filter.mistake(
    "This is the median of each row's median. The median is not separable: take it over the whole window."
)
def rows_then_columns(image: np.ndarray, size: int) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, size // 2, "edge"), (size, size))
    return np.median(np.median(windows, axis=3), axis=2).astype(image.dtype)


@median_filter.mistake("This is each window's mean, which one wild pixel drags along. Take its median.")
def takes_the_mean(image: np.ndarray, size: int) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, size // 2, "edge"), (size, size))
    return windows.mean(axis=(2, 3)).astype(image.dtype)


@median_filter.mistake(
    "The pixels near the border are left as they were. Pad the picture, and filter them too."
)
def skips_the_border(image: np.ndarray, size: int) -> np.ndarray:
    result, r = image.copy(), size // 2
    for m in range(r, image.shape[0] - r):
        for n in range(r, image.shape[1] - r):
            result[m, n] = np.median(image[m - r : m + r + 1, n - r : n + r + 1])
    return result


@median_filter.mistake(
    "At the border the window shrinks to what lies inside. Keep it whole, by repeating the edge pixels."
)
def shrinks_the_window(image: np.ndarray, size: int) -> np.ndarray:
    result, r = image.copy(), size // 2
    for m, n in np.ndindex(*image.shape):
        result[m, n] = np.median(image[max(m - r, 0) : m + r + 1, max(n - r, 0) : n + r + 1])
    return result
