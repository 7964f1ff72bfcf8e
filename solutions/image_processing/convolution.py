"""Two-dimensional systems."""

import numpy as np

from course.image_processing import stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import between, floats, odd, pixels, tall, wide


@exercise(
    points=4,
    example=(np.array([[1.0, 2.0, 0.0], [0.0, 0.0, 3.0]]), np.array([[1.0, 10.0], [100.0, 0.0]])),
    cases={
        "odd-sized PSF": lambda rng: (floats(rng, wide(rng)), floats(rng, (3, 3))),
        "even or oblong PSF": lambda rng: (floats(rng, tall(rng)), floats(rng, (2 * between(rng, 1, 2), 3))),
        "PSF larger than the image": lambda rng: (
            floats(rng, (between(rng, 1, 2), 2)),
            floats(rng, odd(rng)),
        ),
        "uint8 inputs": lambda rng: (pixels(rng, wide(rng), 100), pixels(rng, (between(rng, 1, 2), 2), 2, 9)),
    },
    hints=(
        "Either form of the sum works. These hints follow the second: each tap of `h` adds one shifted, "
        "scaled copy of the whole image to the result.",
        "Tap $h[j,k]$ adds $h[j,k]\\,x$ to the $M\\times N$ block of $y$ whose top left corner is $[j,k]$.",
        "Start from `np.zeros` of the full size, convert `x` with `.astype(float)`, loop over the taps, "
        "and add to a slice such as `y[j:j + M, k:k + N]`.",
    ),
    forbid=("scipy.signal.*convolve*", "scipy.signal.correlate*", "scipy.ndimage.co*"),
    library=stand_ins.convolve2d,
)
def convolve2d(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    """Return the full linear convolution of the image x (M × N) with the PSF h (P × Q).

    The result is a float array of shape (M + P - 1, N + Q - 1). Pixels outside x count as 0.
    Either input may be uint8. Do not use SciPy's convolutions or correlations.
    """
    (M, N), (P, Q) = x.shape, h.shape
    y = np.zeros((M + P - 1, N + Q - 1))
    for j in range(P):
        for k in range(Q):
            y[j : j + M, k : k + N] += h[j, k] * x.astype(float)
    return y


@convolve2d.alternative
def from_the_definition(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    y = np.zeros(np.add(x.shape, h.shape) - 1)
    for m, n, j, k in np.ndindex(*y.shape, *h.shape):
        if 0 <= m - j < x.shape[0] and 0 <= n - k < x.shape[1]:
            y[m, n] += float(h[j, k]) * float(x[m - j, n - k])
    return y


@convolve2d.alternative
def padded_transforms(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    shape = (x.shape[0] + h.shape[0] - 1, x.shape[1] + h.shape[1] - 1)
    return np.fft.ifft2(np.fft.fft2(x, shape) * np.fft.fft2(h, shape)).real


@convolve2d.mistake(
    "This is correlation: an impulse comes out as `h` turned by 180°. The formula has x[m − j, n − k], "
    "so a window that slides over `x` must be multiplied by `h[::-1, ::-1]`."
)
def correlates(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    padded = np.pad(x.astype(float), [(side - 1, side - 1) for side in h.shape])
    return (np.lib.stride_tricks.sliding_window_view(padded, h.shape) * h).sum(axis=(2, 3))


@convolve2d.mistake("`h` is flipped along one axis only. Flip both rows and columns: `h[::-1, ::-1]`.")
def flips_rows_only(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    padded = np.pad(x.astype(float), [(side - 1, side - 1) for side in h.shape])
    return (np.lib.stride_tricks.sliding_window_view(padded, h.shape) * h[::-1]).sum(axis=(2, 3))


@convolve2d.mistake(
    "This is circular convolution: what leaves one edge comes back at the other. "
    "Make the result (M + P − 1) × (N + Q − 1), so that nothing has to wrap round."
)
def circular(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    return np.sum([float(tap) * np.roll(x, shift, (0, 1)) for shift, tap in np.ndenumerate(h)], axis=0)


@convolve2d.mistake(
    "The result is cut to the size of `x`. Keep the rim too: the shape is (M + P − 1, N + Q − 1)."
)
def same_size(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    (M, N), (P, Q) = x.shape, h.shape
    y = np.zeros((M + P - 1, N + Q - 1))
    for (j, k), tap in np.ndenumerate(h):
        y[j : j + M, k : k + N] += float(tap) * x
    return y[(P - 1) // 2 :, (Q - 1) // 2 :][:M, :N]


@convolve2d.mistake(
    "The products are made in `uint8`, where 2 · 200 wraps round to 144. Convert `x` to float first."
)
def multiplies_in_uint8(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    y = np.zeros(np.add(x.shape, h.shape) - 1)
    for (j, k), tap in np.ndenumerate(h):
        y[j : j + x.shape[0], k : k + x.shape[1]] += tap * x
    return y


@convolve2d.mistake(
    "The result has the type of `x`, and in `uint8` a sum above 255 wraps round. Add up in a float array."
)
def sums_in_uint8(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    y = np.zeros(np.add(x.shape, h.shape) - 1, dtype=x.dtype)
    for (j, k), tap in np.ndenumerate(h):
        y[j : j + x.shape[0], k : k + x.shape[1]] += tap * x
    return y


@convolve2d.mistake("Each shifted copy replaces the ones before it, as with `=`. Add them up: `+=`.")
def overwrites(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    y = np.zeros(np.add(x.shape, h.shape) - 1)
    for (j, k), tap in np.ndenumerate(h):
        y[j : j + x.shape[0], k : k + x.shape[1]] = float(tap) * x
    return y


@convolve2d.mistake(
    "A negative index counts from the far end of `x`, so the picture wraps round. Skip a term unless 0 "
    "≤ m − j < M and 0 ≤ n − k < N."
)
def negative_indices(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    y = np.zeros(np.add(x.shape, h.shape) - 1)
    for m, n, j, k in np.ndindex(*y.shape, *h.shape):
        if -x.shape[0] <= m - j < x.shape[0] and -x.shape[1] <= n - k < x.shape[1]:
            y[m, n] += float(h[j, k]) * x[m - j, n - k]
    return y


@convolve2d.mistake(
    "This is a neural network's filter: `h` is not flipped, and stays wholly inside `x`. Use `h[::-1, "
    "::-1]`. The result must be (M + P − 1) × (N + Q − 1): put P − 1 rows and Q − 1 columns of zeros on "
    "each side of `x`."
)
def valid_correlation(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    padded = np.pad(x.astype(float), [(side - 1, side - 1) for side in h.shape])
    full = (np.lib.stride_tricks.sliding_window_view(padded, h.shape) * h).sum(axis=(2, 3))
    return full[h.shape[0] - 1 : x.shape[0], h.shape[1] - 1 : x.shape[1]]


@convolve2d.mistake(
    "Only the places where `h` lies wholly inside `x` are kept. The result must be (M + P − 1) × (N + Q − "
    "1): put P − 1 rows and Q − 1 columns of zeros on each side of `x`."
)
def valid_only(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    padded = np.pad(x.astype(float), [(side - 1, side - 1) for side in h.shape])
    full = (np.lib.stride_tricks.sliding_window_view(padded, h.shape) * h[::-1, ::-1]).sum(axis=(2, 3))
    return full[h.shape[0] - 1 : x.shape[0], h.shape[1] - 1 : x.shape[1]]


@convolve2d.mistake(
    "`h` is not flipped, and the result is cut to the size of `x`. Use `h[::-1, ::-1]`. The result must "
    "be (M + P − 1) × (N + Q − 1): put P − 1 rows and Q − 1 columns of zeros on each side of `x`."
)
def same_size_correlation(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    padded = np.pad(x.astype(float), [(side // 2, side // 2) for side in h.shape])
    return (np.lib.stride_tricks.sliding_window_view(padded, h.shape) * h).sum(axis=(2, 3))[
        : x.shape[0], : x.shape[1]
    ]


@convolve2d.mistake("The edge of `x` is repeated outwards. Here the pixels outside `x` count as 0.")
def repeats_the_edge(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    padded = np.pad(x.astype(float), [(side - 1, side - 1) for side in h.shape], mode="edge")
    return (np.lib.stride_tricks.sliding_window_view(padded, h.shape) * h[::-1, ::-1]).sum(axis=(2, 3))


@convolve2d.mistake(
    "This filters as photo software does: `h` is not flipped, the edge is repeated, and the size stays. "
    "Use `h[::-1, ::-1]`. The result must be (M + P − 1) × (N + Q − 1): put P − 1 rows and Q − 1 columns "
    "of zeros on each side of `x`."
)
def same_size_with_edges(x: np.ndarray, h: np.ndarray) -> np.ndarray:
    padded = np.pad(x.astype(float), [(side // 2, side // 2) for side in h.shape], mode="edge")
    return (np.lib.stride_tricks.sliding_window_view(padded, h.shape) * h).sum(axis=(2, 3))[
        : x.shape[0], : x.shape[1]
    ]
