"""Erosion and dilation."""

import numpy as np

from course.image_analysis import stand_ins
from grader.exercise import CaseMaker, exercise
from solutions.image_analysis.masks import drawn, scattered

CROSS = drawn(".#.", "###", ".#.")
WIDE = (drawn("#####"), drawn("#....", ".###.", "....#"), drawn("...##", ".....", "##..."))
FORBIDDEN = (
    "scipy.ndimage.binary_*",
    "scipy.ndimage.grey_*",
    "scipy.ndimage.m??imum_filter*",
    "skimage.morphology.*erosion",
    "skimage.morphology.*dilation",
    "skimage.filters.rank.m??imum",
    "cv2",
)


def _cases(share: float) -> dict[str, CaseMaker]:
    """`share` of the mask is set: so much, or so little, that the result has both values."""
    return {
        "a square": lambda rng: (scattered(rng, share), np.ones((3, 3), dtype=bool)),
        "a cross": lambda rng: (scattered(rng, share), CROSS),
        "a wide footprint": lambda rng: (scattered(rng, share), WIDE[rng.integers(len(WIDE))]),
        "a tall footprint": lambda rng: (scattered(rng, share), WIDE[rng.integers(len(WIDE))].T),
    }


@exercise(
    points=2,
    example=(drawn("####.", "####.", "#####", "...#."), CROSS),
    cases=_cases(0.88),
    hints=(
        "A pixel survives if every pixel under the footprint's True entries is True.",
        "For a $P\\times Q$ footprint, pad the mask with `P // 2` rows and `Q // 2` columns of False on each "
        "side. Entry $[j,k]$ of the footprint then looks at `padded[j:j + M, k:k + N]`.",
        "Start from all True, loop over `np.argwhere(footprint)`, and join the slices with `&`. "
        "`np.pad(mask, ((a, a), (b, b)))` adds `a` rows and `b` columns on each side.",
    ),
    forbid=FORBIDDEN,
    kinds="b",
    library=stand_ins.erode,
)
def erode(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    """Return a bool array: True where the footprint, centred there, covers only True pixels of the mask.

    Both are bool arrays, and outside the mask everything is False. The footprint's sides are odd,
    but may differ, and it looks the same when turned by 180°. Its False entries cover nothing.
    """
    (M, N), (P, Q) = mask.shape, footprint.shape
    above, beside = P // 2, Q // 2
    padded = np.pad(mask, ((above, above), (beside, beside)))
    eroded = np.ones((M, N), dtype=bool)
    for j, k in np.argwhere(footprint):
        eroded &= padded[j : j + M, k : k + N]
    return eroded


@erode.alternative
def fits_in_each_window(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, [(side // 2, side // 2) for side in footprint.shape])
    windows = np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)
    return np.all(windows[:, :, footprint], axis=2)


@erode.mistake("This is dilation: one True pixel under the footprint is enough. Erosion needs all of them.")
def dilates(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, [(side // 2, side // 2) for side in footprint.shape])
    windows = np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)
    return np.any(windows[:, :, footprint], axis=2)


@erode.mistake("The footprint reaches round to the opposite border, as with `np.roll`. Pad with False.")
def erosion_wraps(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, [(side // 2, side // 2) for side in footprint.shape], "wrap")
    windows = np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)
    return np.all(windows[:, :, footprint], axis=2)


@erode.mistake("Pixels survive where the footprint sticks out of the picture. Outside, everything is False.")
def true_outside(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, [(side // 2, side // 2) for side in footprint.shape], constant_values=True)
    windows = np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)
    return np.all(windows[:, :, footprint], axis=2)


@erode.mistake("The whole rectangle round the footprint has to fit. Look only under its True entries.")
def erodes_by_the_rectangle(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, [(side // 2, side // 2) for side in footprint.shape])
    windows = np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)
    return np.all(windows, axis=(2, 3))


@erode.mistake(
    "Nothing survives a footprint that has a False entry, as with `(window & footprint).all()`. "
    "Pick the covered pixels first: `window[footprint]`."
)
def false_entries_fail(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, [(side // 2, side // 2) for side in footprint.shape])
    windows = np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)
    return np.all(windows & footprint, axis=(2, 3))


@exercise(
    points=1,
    example=(drawn(".....", ".#...", ".....", "....#"), CROSS),
    cases=_cases(0.12),
    hints=(
        "It is `erode` with one change: a single True pixel under the footprint is enough.",
        "Start from all False, and join the shifted slices with `|`.",
    ),
    forbid=FORBIDDEN,
    kinds="b",
    library=stand_ins.dilate,
)
def dilate(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    """Return a bool array: True where the footprint, centred there, covers some True pixel of the mask.

    The mask and the footprint are as for erode, and outside the mask everything is False.
    """
    (M, N), (P, Q) = mask.shape, footprint.shape
    above, beside = P // 2, Q // 2
    padded = np.pad(mask, ((above, above), (beside, beside)))
    dilated = np.zeros((M, N), dtype=bool)
    for j, k in np.argwhere(footprint):
        dilated |= padded[j : j + M, k : k + N]
    return dilated


@dilate.alternative
def stamps(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    (M, N), (P, Q) = mask.shape, footprint.shape
    stamped = np.zeros((M + P - 1, N + Q - 1), dtype=bool)
    for m, n in np.argwhere(mask):
        stamped[m : m + P, n : n + Q] |= footprint
    return stamped[P // 2 : P // 2 + M, Q // 2 : Q // 2 + N]


@dilate.mistake("This is erosion: all pixels under the footprint must be True. For dilation one is enough.")
def erodes(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, [(side // 2, side // 2) for side in footprint.shape])
    windows = np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)
    return np.all(windows[:, :, footprint], axis=2)


@dilate.mistake("An object grows out of one border and in at the other, as with `np.roll`. Pad with False.")
def dilation_wraps(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, [(side // 2, side // 2) for side in footprint.shape], "wrap")
    windows = np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)
    return np.any(windows[:, :, footprint], axis=2)


@dilate.mistake(
    "A frame grows in from the border, so the outside counts as True. That happens with `~erode(~mask, "
    "footprint)`, since `erode` puts False round the inverted mask."
)
def erodes_the_background(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    return ~erode(~mask, footprint)


@dilate.mistake("Each pixel grows into the whole rectangle round the footprint. Use only its True entries.")
def dilates_by_the_rectangle(mask: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, [(side // 2, side // 2) for side in footprint.shape])
    windows = np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)
    return np.any(windows, axis=(2, 3))
