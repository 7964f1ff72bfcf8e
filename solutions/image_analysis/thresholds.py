"""Otsu's threshold."""

from collections.abc import Callable

import numpy as np

from course.image_analysis import feedback, stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import between

Maker = Callable[[np.random.Generator], np.ndarray]


def _with_a_clear_winner(make: Maker) -> Callable[[np.random.Generator], tuple[np.ndarray]]:
    """No two splits score so nearly alike that rounding errors could decide between them."""

    def draw(rng: np.random.Generator) -> tuple[np.ndarray]:
        while True:
            image = make(rng).round().clip(0, 255).astype(np.uint8)
            splits = [(image[image <= t], image[image > t]) for t in np.unique(image)[:-1]]
            scores = sorted(low.size * high.size * (low.mean() - high.mean()) ** 2 for low, high in splits)
            if scores[-2] < 0.9999 * scores[-1]:
                return (image,)

    return draw


def _two_humps(rng: np.random.Generator, bright_share: float) -> np.ndarray:
    is_bright = rng.random((9, 12)) < bright_share
    return rng.normal(between(rng, 50, 90) + 90 * is_bright, np.where(is_bright, 35, 18))


def _at_an_end(rng: np.random.Generator) -> np.ndarray:
    """Three neighbouring levels, so that the best threshold is among the first or the last possible."""
    levels = rng.choice(3, (5, 7), p=[0.5, 0.15, 0.35])
    return levels if rng.random() < 0.5 else 255 - levels


@exercise(
    points=4,
    example=(np.array([[1, 1, 1], [3, 7, 11]], dtype=np.uint8),),
    cases={
        "two humps": _with_a_clear_winner(lambda rng: _two_humps(rng, 0.5)),
        "a small bright class": _with_a_clear_winner(lambda rng: _two_humps(rng, 0.15)),
        "few levels, far apart": _with_a_clear_winner(
            lambda rng: rng.choice(rng.choice(np.arange(20, 240), 5, replace=False), (7, 5))
        ),
        "nearly black or nearly white": _with_a_clear_winner(_at_an_end),
    },
    hints=(
        "Score every threshold, and keep the best. Pass over any that leaves a class empty.",
        "The score is $w_0 w_1 (\\mu_0 - \\mu_1)^2$, where class 0 is `image[image <= t]` "
        "and $w_0$ is its share of the pixels.",
        "For speed, work on `counts = np.bincount(image.ravel(), minlength=256)`. `np.cumsum(counts)` is the "
        "size of class 0 for every $t$, and `np.cumsum(counts * np.arange(256))` the sum of its levels.",
    ),
    forbid=("skimage.filters.threshold_*otsu", "cv2"),
    library=stand_ins.otsu_threshold,
    accept=feedback.makes_the_same_split,
)
def otsu_threshold(image: np.ndarray) -> int:
    """Return the level t that maximises the between-class variance of the pixels <= t and those > t.

    If several levels make that same split, any of them will do. The image is uint8, and has at least
    two different levels.
    """
    levels, counts = np.unique(image, return_counts=True)
    thresholds = levels[:-1]  # the brightest level would leave class 1 empty
    size0, sum0 = np.cumsum(counts)[:-1], np.cumsum(counts * levels)[:-1]
    size1 = image.size - size0
    mean0, mean1 = sum0 / size0, (counts @ levels - sum0) / size1
    between_class_variance = size0 * size1 * (mean0 - mean1) ** 2 / image.size**2
    return int(thresholds[np.argmax(between_class_variance)])


@otsu_threshold.alternative
def least_within_classes(image: np.ndarray) -> int:
    best, least = 0, np.inf
    for t in range(256):
        dark, bright = image[image <= t], image[image > t]
        if (
            dark.size
            and bright.size
            and (within := dark.size * dark.var() + bright.size * bright.var()) < least
        ):
            best, least = t, within
    return best


@otsu_threshold.alternative
def from_the_histogram(image: np.ndarray) -> np.intp:
    counts = np.bincount(image.ravel(), minlength=256)
    n0, sum0 = np.cumsum(counts), np.cumsum(counts * np.arange(256))
    return np.argmax((sum0[-1] * n0 - image.size * sum0) ** 2.0 / np.maximum(n0 * (image.size - n0), 1))


@otsu_threshold.alternative
def from_probabilities(image: np.ndarray) -> int:
    p, levels = np.bincount(image.ravel(), minlength=256) / image.size, np.arange(256)
    best, most = 0, -1.0
    for t in range(255):
        w0, w1 = p[: t + 1].sum(), p[t + 1 :].sum()
        if w0 and w1:
            gap = (levels * p)[: t + 1].sum() / w0 - (levels * p)[t + 1 :].sum() / w1
            if w0 * w1 * gap**2 > most:
                best, most = t, w0 * w1 * gap**2
    return best


@otsu_threshold.alternative
def last_of_the_best(image: np.ndarray) -> int:
    levels = np.unique(image)[1:]
    splits = [(image[image < t], image[image >= t]) for t in levels]
    return int(levels[np.argmax([a.size * b.size * (b.mean() - a.mean()) ** 2 for a, b in splits])]) - 1


@otsu_threshold.mistake(
    "This threshold only puts the two means farthest apart, which favours splitting off a few extreme "
    "pixels. Multiply by both classes' shares, w₀w₁."
)
def unweighted(image: np.ndarray) -> int:
    return int(max(np.unique(image)[:-1], key=lambda t: image[image > t].mean() - image[image <= t].mean()))


@otsu_threshold.mistake(
    "This threshold is best for w₀w₁|μ₀ − μ₁|. The gap between the means must be squared."
)
def gap_not_squared(image: np.ndarray) -> int:
    levels = np.unique(image)[:-1]
    splits = [(image[image <= t], image[image > t]) for t in levels]
    return int(levels[np.argmax([a.size * b.size * (b.mean() - a.mean()) for a, b in splits])])


@otsu_threshold.mistake(
    "This threshold leaves a class empty. Such a class has the mean NaN, which `np.argmax` takes for "
    "the largest value. Pass over those thresholds."
)
def empty_class(image: np.ndarray) -> int:
    splits = [(image[image <= t], image[image > t]) for t in range(256)]
    return int(np.argmax([a.size * b.size * (a.mean() - b.mean()) ** 2 for a, b in splits]))


@otsu_threshold.mistake(
    "The threshold is one too high, as when class 0 is the pixels below t. Level t belongs to it too.",
    share=0.5,
)
def below_t(image: np.ndarray) -> int:
    levels = np.unique(image)[:-1]
    splits = [(image[image <= t], image[image > t]) for t in levels]
    return int(levels[np.argmax([a.size * b.size * (b.mean() - a.mean()) ** 2 for a, b in splits])]) + 1


@otsu_threshold.mistake(
    "This threshold is best for the plain sum of the two variances. Weigh each by its class's size."
)
def variances_not_weighted(image: np.ndarray) -> int:
    return int(min(np.unique(image)[:-1], key=lambda t: image[image <= t].var() + image[image > t].var()))


@otsu_threshold.mistake("This is the picture's mean level. Score every threshold, and return the best.")
def mean_level(image: np.ndarray) -> int:
    return int(image.mean())
