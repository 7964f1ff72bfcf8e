"""The gradient, and the last step of Canny's detector."""

import numpy as np

from course.image_analysis import stand_ins
from grader.exercise import exercise
from solutions.image_analysis.masks import FLOOD_FILLS, scattered, winding
from solutions.image_processing.cases import floats, pixels, tall, wide


@exercise(
    points=3,
    example=(np.array([[0, 0, 10], [0, 0, 10], [20, 0, 0]], dtype=np.uint8),),
    cases={
        "wide": lambda rng: (floats(rng, wide(rng), 0, 1),),
        "tall": lambda rng: (floats(rng, tall(rng), 0, 1),),
        "uint8": lambda rng: (pixels(rng, wide(rng)),),
    },
    hints=(
        "Convert to float, and pad by one pixel. Each result is then a sum of six shifted copies.",
        "`d_cols` is the right neighbour minus the left one, in three rows with the weights 1, 2, 1. "
        "`d_rows` is the lower neighbour minus the upper one, in three columns.",
        'With `p = np.pad(image.astype(float), 1, mode="edge")`, right minus left is '
        "`p[:, 2:] - p[:, :-2]`. That still has two rows too many, which the weights 1, 2, 1 use up.",
    ),
    forbid=("scipy.ndimage.sobel", "skimage.filters.sobel*", "cv2"),
    library=stand_ins.sobel,
)
def sobel(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (d_rows, d_cols), two float arrays of the image's shape.

    d_rows is positive where the image brightens downwards, and d_cols where it brightens to the right.
    The taps are -1 0 1 in that direction and 1 2 1 across it, unscaled. Beyond the border, the edge
    pixels are repeated. The image may be uint8.
    """
    padded = np.pad(image.astype(float), 1, mode="edge")
    down = padded[2:] - padded[:-2]
    across = padded[:, 2:] - padded[:, :-2]
    d_rows = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    d_cols = across[:-2] + 2 * across[1:-1] + across[2:]
    return d_rows, d_cols


@sobel.alternative
def with_windows(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights = np.outer([-1.0, 0.0, 1.0], [1, 2, 1])
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return (windows * weights).sum(axis=(2, 3)), (windows * weights.T).sum(axis=(2, 3))


@sobel.alternative
def with_a_convolution(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.ndimage import convolve

    psf = np.outer([1, 0, -1], [1, 2, 1])
    return convolve(image / 1, psf, mode="nearest"), convolve(image / 1, psf.T, mode="nearest")


@sobel.mistake(
    "Both signs are reversed. Take the later pixel minus the earlier one. A convolution turns its taps "
    "round, so it needs 1 0 −1."
)
def signs_reversed(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights = np.outer([1.0, 0.0, -1.0], [1, 2, 1])
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return (windows * weights).sum(axis=(2, 3)), (windows * weights.T).sum(axis=(2, 3))


@sobel.mistake("`d_rows` is positive where the picture brightens upwards. Row numbers grow downwards.")
def rows_count_upwards(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights = np.outer([-1.0, 0.0, 1.0], [1, 2, 1])
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return -(windows * weights).sum(axis=(2, 3)), (windows * weights.T).sum(axis=(2, 3))


@sobel.mistake(
    "The two results have changed places. `d_rows` comes first: the row below minus the one above.",
    share=0.5,
)
def axes_swapped(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights = np.outer([1, 2, 1], [-1.0, 0.0, 1.0])
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return (windows * weights).sum(axis=(2, 3)), (windows * weights.T).sum(axis=(2, 3))


@sobel.mistake("Negative and large values wrap round, as they do in `uint8`. Convert to float first.")
def subtracts_in_uint8(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    padded = np.pad(image, 1, mode="edge")
    down, across = padded[2:] - padded[:-2], padded[:, 2:] - padded[:, :-2]
    return down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:], across[:-2] + 2 * across[1:-1] + across[2:]


@sobel.mistake(
    'Pixels outside count as 0, which puts a false edge round the picture. Pad with `mode="edge"`.'
)
def zeros_outside(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights = np.outer([-1.0, 0.0, 1.0], [1, 2, 1])
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1), (3, 3))
    return (windows * weights).sum(axis=(2, 3)), (windows * weights.T).sum(axis=(2, 3))


@sobel.mistake(
    "The three differences count equally, as in Prewitt's filter. Sobel's middle one counts twice."
)
def prewitt(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights = np.outer([-1.0, 0.0, 1.0], [1, 1, 1])
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return (windows * weights).sum(axis=(2, 3)), (windows * weights.T).sum(axis=(2, 3))


@sobel.mistake("Each pixel has only its own difference. Add its two neighbours' too, with the weights 1 2 1.")
def not_smoothed(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    padded = np.pad(image.astype(float), 1, mode="edge")
    return padded[2:, 1:-1] - padded[:-2, 1:-1], padded[1:-1, 2:] - padded[1:-1, :-2]


@sobel.mistake("This is the gradient's magnitude. Return its two parts, `d_rows, d_cols`.")
def magnitude_only(image: np.ndarray) -> np.ndarray:
    weights = np.outer([-1.0, 0.0, 1.0], [1, 2, 1])
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return np.hypot((windows * weights).sum(axis=(2, 3)), (windows * weights.T).sum(axis=(2, 3)))


def _beside_a_stray(rng: np.random.Generator, chain: np.ndarray) -> tuple[np.ndarray, float, float]:
    """A weak chain with one strong end, and a weak line at the far border that nothing joins."""
    weak = np.pad(chain, ((0, 0), (0, 2)))
    weak[:, -1] = True
    magnitude = np.where(weak, floats(rng, weak.shape, 0.35, 0.55), floats(rng, weak.shape, 0, 0.25))
    magnitude[0, 0] = 0.9
    return np.rot90(magnitude, int(rng.integers(4))).copy(), 0.3, 0.6


def _zigzag(rng: np.random.Generator) -> np.ndarray:
    rows = abs((np.arange(rng.integers(8, 12)) + 3) % 6 - 3)
    return np.arange(4)[:, None] == rows


def _with_ties(rng: np.random.Generator) -> tuple[np.ndarray, float, float]:
    marked = scattered(rng, 0.4)
    magnitude = marked * rng.choice([2.0, 3.0, 5.0, 6.0], marked.shape, p=[0.3, 0.3, 0.3, 0.1])
    magnitude[0, 0] = 6
    return magnitude, 2.0, 5.0


@exercise(
    points=3,
    example=(np.array([[4.0, 4, 0, 0, 0, 4], [0, 0, 4, 9, 2, 4]]), 2.0, 6.0),
    cases={
        "a winding edge": lambda rng: _beside_a_stray(rng, winding(rng)),
        "a slanting edge": lambda rng: _beside_a_stray(rng, _zigzag(rng)),
        "values equal to a threshold": _with_ties,
    },
    hints=(
        "Start from the strong pixels, and let them spread into weak neighbours until nothing changes.",
        "One round: a pixel is an edge if it is above `low` and its 3 × 3 window holds an edge. "
        "Repeat while a round adds something.",
        "`np.pad(edges, 1)` adds a rim of False. Join its nine shifted slices with `|`, "
        "and compare two rounds with `np.array_equal`.",
    ),
    forbid=(*FLOOD_FILLS, "skimage.filters.apply_hysteresis_threshold", "skimage.feature.canny"),
    kinds="b",
    library=stand_ins.hysteresis,
)
def hysteresis(magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    """Return a bool array: the pixels > low that a chain of such pixels joins to one > high.

    A pixel > high is kept even if it stands alone. A chain may step to any of the 8 neighbours,
    and be of any length. low <= high.
    """
    M, N = magnitude.shape
    edges = magnitude > high
    while True:
        padded = np.pad(edges, 1)
        near = np.any([padded[j : j + M, k : k + N] for j in range(3) for k in range(3)], axis=0)
        grown = near & (magnitude > low)
        if np.array_equal(grown, edges):
            return edges
        edges = grown


@hysteresis.alternative
def with_a_list(magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    weak, edges = np.pad(magnitude > low, 1), np.pad(magnitude > high, 1)
    waiting = np.argwhere(edges).tolist()
    while waiting:
        m, n = waiting.pop()
        for j in (m - 1, m, m + 1):
            for k in (n - 1, n, n + 1):
                if weak[j, k] and not edges[j, k]:
                    edges[j, k] = True
                    waiting.append([j, k])
    return edges[1:-1, 1:-1]


@hysteresis.mistake(
    "Only the direct neighbours of strong pixels are added. Repeat, until a round adds nothing."
)
def one_round(magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(magnitude > high, 1), (3, 3))
    return windows.any(axis=(2, 3)) & (magnitude > low)


@hysteresis.mistake(
    "A chain is followed only as far as one sweep in reading order gets. "
    "Sweep again, until a sweep adds nothing."
)
def one_sweep(magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    edges = np.pad(magnitude > high, 1)
    for m, n in np.argwhere(magnitude > low):
        edges[m + 1, n + 1] = edges[m : m + 3, n : n + 3].any()
    return edges[1:-1, 1:-1]


@hysteresis.mistake("Chains break at diagonal steps. All 8 neighbours count here, the corners too.")
def four_neighbours(magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    edges = magnitude > high
    for _ in range(magnitude.size):
        rim = np.pad(edges, 1)
        edges = (edges | rim[:-2, 1:-1] | rim[2:, 1:-1] | rim[1:-1, :-2] | rim[1:-1, 2:]) & (magnitude > low)
    return edges


@hysteresis.mistake(
    "A chain leaves one border and comes back at the other, as with `np.roll` or the index −1. "
    "Pad with False, or check the indices."
)
def wraps_round(magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    edges = magnitude > high
    for _ in range(magnitude.size):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(edges, 1, "wrap"), (3, 3))
        edges = windows.any(axis=(2, 3)) & (magnitude > low)
    return edges


@hysteresis.mistake("A value equal to a threshold passes it. Both tests are strict: `>`, not `>=`.")
def not_strict(magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    edges = magnitude >= high
    for _ in range(magnitude.size):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(edges, 1), (3, 3))
        edges = windows.any(axis=(2, 3)) & (magnitude >= low)
    return edges


@hysteresis.mistake("Every pixel above `low` is kept. Drop those that no chain joins to a strong pixel.")
def all_weak_pixels(magnitude: np.ndarray, low: float, high: float) -> np.ndarray:
    return magnitude > low
