"""Numbering the objects of a mask, and measuring them."""

import numpy as np

from course.image_analysis import stand_ins
from grader.exercise import exercise
from solutions.image_analysis.masks import FLOOD_FILLS, drawn, scattered, winding
from solutions.image_processing.cases import between


def _winding_and_strays(rng: np.random.Generator) -> np.ndarray:
    path = winding(rng)
    strays = rng.random((2, path.shape[1])) < 0.5
    strays[1, 0] = True
    return np.vstack([path, np.zeros_like(path[:1]), strays])


def _many(rng: np.random.Generator) -> np.ndarray:
    """A chessboard with gaps: over 255 objects, which touch at their corners."""
    rows, columns = np.indices((between(rng, 23, 25), 27))
    return ((rows + columns) % 2 == 0) & (rng.random(rows.shape) < 0.95)


@exercise(
    points=4,
    example=(drawn("#.#..#", "###.#.", "....#."),),
    cases={
        "scattered": lambda rng: (scattered(rng, 0.4),),
        "crowded": lambda rng: (scattered(rng, 0.55),),
        "a winding object": lambda rng: (_winding_and_strays(rng),),
        "hundreds of objects": lambda rng: (_many(rng),),
    },
    hints=(
        "Go through the pixels in reading order. At each True pixel that has no label yet, take the next "
        "number, and give it to that whole object before you go on.",
        "Keep a list of pixels whose neighbours you have yet to look at. Take one off. Each of its four "
        "neighbours that is inside the picture, True and unlabelled gets the number, and joins the list.",
        "`np.argwhere(mask)` lists the True pixels in reading order. Use `while waiting:` with "
        "`waiting.pop()` and `waiting.append(...)`. Test `0 <= j < M` yourself: index −1 raises no error.",
    ),
    forbid=(*FLOOD_FILLS, "scipy.sparse.csgraph"),
    kinds="iu",
    library=stand_ins.label_objects,
)
def label_objects(mask: np.ndarray) -> np.ndarray:
    """Return an int array of the bool mask's shape: 0 for the background, and each object's number on it.

    Pixels that share a side belong together; a shared corner is not enough. The objects are numbered
    1, 2, ... by their first pixels in reading order: row by row, each from left to right.
    """
    M, N = mask.shape
    labels = np.zeros((M, N), dtype=int)
    count = 0
    for start in map(tuple, np.argwhere(mask).tolist()):
        if labels[start]:
            continue
        count += 1
        labels[start] = count
        waiting = [start]
        while waiting:
            m, n = waiting.pop()
            for j, k in ((m - 1, n), (m + 1, n), (m, n - 1), (m, n + 1)):
                if 0 <= j < M and 0 <= k < N and mask[j, k] and not labels[j, k]:
                    labels[j, k] = count
                    waiting.append((j, k))
    return labels


@label_objects.alternative
def spreads_the_smallest_number(mask: np.ndarray) -> np.ndarray:
    none = mask.size
    first = np.where(mask, np.arange(none).reshape(mask.shape), none)
    while True:
        rim = np.pad(first, 1, constant_values=none)
        least = np.min([first, rim[:-2, 1:-1], rim[2:, 1:-1], rim[1:-1, :-2], rim[1:-1, 2:]], axis=0)
        if (least[mask] == first[mask]).all():
            return mask * (np.searchsorted(np.unique(first), first) + 1)
        first[mask] = least[mask]


@label_objects.mistake(
    "An object shaped like a U gets two numbers: each pixel only copies the label above it or to its left, "
    "and arms that meet later are never merged. Fill the whole object before you go on."
)
def never_merges(mask: np.ndarray) -> np.ndarray:
    labels = np.zeros(np.add(mask.shape, 1), dtype=int)
    for m, n in np.argwhere(mask) + 1:
        labels[m, n] = labels[m - 1, n] or labels[m, n - 1] or labels.max() + 1
    return labels[1:, 1:]


@label_objects.mistake("Pixels that only share a corner are joined. Look at 4 neighbours here, not 8.")
def joins_diagonals(mask: np.ndarray) -> np.ndarray:
    left, labels = {(m, n) for m, n in np.argwhere(mask).tolist()}, np.zeros(mask.shape, dtype=int)
    while left:
        waiting, number = {min(left)}, labels.max() + 1
        while waiting:
            m, n = waiting.pop()
            labels[m, n] = number
            left.remove((m, n))
            waiting |= left & {(m + j, n + k) for j in (-1, 0, 1) for k in (-1, 0, 1)}
    return labels


@label_objects.mistake(
    "Objects at opposite borders are joined. The index −1 means the last row or column, so test for it."
)
def joins_across_the_border(mask: np.ndarray) -> np.ndarray:
    labels = np.zeros(mask.shape, dtype=int)
    for start in np.argwhere(mask).tolist():
        waiting, number = [start], labels.max() + 1
        while waiting:
            m, n = waiting.pop()
            if m < mask.shape[0] and n < mask.shape[1] and mask[m, n] and not labels[m, n]:
                labels[m, n] = number
                waiting += [[m - 1, n], [m + 1, n], [m, n - 1], [m, n + 1]]
    return labels


@label_objects.mistake(
    "The objects are right, but they are numbered column by column. Go row by row.", share=0.5
)
def numbers_by_columns(mask: np.ndarray) -> np.ndarray:
    left, labels = {(n, m) for m, n in np.argwhere(mask).tolist()}, np.zeros(mask.shape, dtype=int)
    while left:
        waiting, number = {min(left)}, labels.max() + 1
        while waiting:
            n, m = waiting.pop()
            labels[m, n] = number
            left.remove((n, m))
            waiting |= left & {(n - 1, m), (n + 1, m), (n, m - 1), (n, m + 1)}
    return labels


@label_objects.mistake(
    "Objects fall into pieces, since the filling goes only down and to the right. It must go up and left too."
)
def fills_down_and_right(mask: np.ndarray) -> np.ndarray:
    left, labels = {(m, n) for m, n in np.argwhere(mask).tolist()}, np.zeros(mask.shape, dtype=int)
    while left:
        waiting, number = {min(left)}, labels.max() + 1
        while waiting:
            m, n = waiting.pop()
            labels[m, n] = number
            left.remove((m, n))
            waiting |= left & {(m + 1, n), (m, n + 1)}
    return labels


def _labelled(rng: np.random.Generator, share: float) -> np.ndarray:
    return label_objects(scattered(rng, share))


def _without_background(rng: np.random.Generator) -> np.ndarray:
    widths = rng.integers(1, 5, between(rng, 3, 5))
    return np.tile(np.repeat(np.arange(1, len(widths) + 1), widths), (between(rng, 2, 6), 1))


@exercise(
    points=2,
    example=(np.array([[1, 1, 0, 0, 2], [1, 1, 0, 0, 2], [0, 0, 0, 0, 2]]),),
    cases={
        "small objects": lambda rng: (_labelled(rng, 0.3),),
        "ragged objects": lambda rng: (_labelled(rng, 0.55),),
        "one object": lambda rng: (np.minimum(_labelled(rng, 0.6), 1),),
        "no background": lambda rng: (_without_background(rng),),
    },
    hints=(
        "Object $i$ is the pixels where `labels == i`, for $i$ from 1 to `labels.max()`.",
        "Its area is the number of those pixels. Its centroid is their mean row and their mean column.",
        "`np.argwhere(labels == i)` has a row for each pixel. Take its length, and its mean over axis 0.",
    ),
    forbid=(
        "scipy.ndimage.center_of_mass",
        "scipy.ndimage.sum*",
        "scipy.ndimage.mean",
        "skimage.measure.regionprops*",
        "skimage.measure.centroid",
        "skimage.measure.moments*",
        "cv2",
    ),
    library=stand_ins.measure_objects,
)
def measure_objects(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (areas, centroids) of the objects numbered 1 to n, in that order. 0 is the background.

    areas has the shape (n,), and counts pixels. centroids has the shape (n, 2): (row, column).
    """
    objects = [np.argwhere(labels == number) for number in range(1, labels.max() + 1)]
    areas = np.array([len(places) for places in objects])
    centroids = np.array([places.mean(axis=0) for places in objects])
    return areas, centroids


@measure_objects.alternative
def with_weighted_counts(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    areas = np.bincount(labels.ravel())[1:]
    sums = [np.bincount(labels.ravel(), index.ravel())[1:] for index in np.indices(labels.shape)]
    return areas, np.column_stack(sums) / areas[:, None]


@measure_objects.mistake("The background is measured as if it were an object. Start from label 1.")
def counts_the_background(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    objects = [np.argwhere(labels == number) for number in np.unique(labels)]
    return np.array([len(places) for places in objects]), np.array([places.mean(0) for places in objects])


@measure_objects.mistake("The first entry is for label 0, which is the background. Start from label 1.")
def counts_from_zero(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    objects = [np.argwhere(labels == number) for number in range(labels.max() + 1)]
    centroids = [places.mean(0) if len(places) else [np.nan, np.nan] for places in objects]
    return np.array([len(places) for places in objects]), np.array(centroids)


@measure_objects.mistake("The centroids are (x, y), which is (column, row). Put the row first.", share=0.5)
def column_first(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    objects = [np.argwhere(labels == number)[:, ::-1] for number in range(1, labels.max() + 1)]
    return np.array([len(places) for places in objects]), np.array([places.mean(0) for places in objects])


@measure_objects.mistake("The last object is missing. The numbers run up to `labels.max()` itself.")
def misses_the_last(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    objects = [np.argwhere(labels == number) for number in range(1, labels.max())]
    return np.array([len(places) for places in objects]), np.array([places.mean(0) for places in objects])


@measure_objects.mistake(
    "Where there is no background, object 1 is missing. The smallest label need not be 0."
)
def skips_the_smallest_label(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    objects = [np.argwhere(labels == number) for number in np.unique(labels)[1:]]
    return np.array([len(places) for places in objects]), np.array([places.mean(0) for places in objects])


@measure_objects.mistake(
    "Each area is multiplied by the object's number. Count its pixels; do not add their labels."
)
def sums_the_labels(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    numbers = range(1, labels.max() + 1)
    areas = np.array([labels[labels == number].sum() for number in numbers])
    return areas, np.array([np.argwhere(labels == number).mean(axis=0) for number in numbers])


@measure_objects.mistake("These are the middles of the boxes round the objects. Average over all the pixels.")
def middle_of_the_box(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    objects = [np.argwhere(labels == number) for number in range(1, labels.max() + 1)]
    middles = [(places.min(axis=0) + places.max(axis=0)) / 2 for places in objects]
    return np.array([len(places) for places in objects]), np.array(middles)
