"""Histograms and their equalization."""

import numpy as np

from course.image_processing import stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import between, odd, pixels, tall, wide

EXAMPLE = (np.array([[0, 1, 1], [2, 3, 3]], dtype=np.uint8),)


def _drawn_from(rng: np.random.Generator, levels: list[int], shape: tuple[int, int]) -> np.ndarray:
    return rng.choice(np.array(levels, dtype=np.uint8), shape)


def _low_contrast(rng: np.random.Generator) -> np.ndarray:
    return rng.binomial(255, rng.uniform(0.3, 0.8), (21, 17)).astype(np.uint8)


def _with_a_half(rng: np.random.Generator) -> np.ndarray:
    """The darkest level maps to 42.5, which comes out exact in any order of the arithmetic."""
    levels = np.sort(rng.choice(256, 4, replace=False)).astype(np.uint8)
    return rng.permutation(np.repeat(levels, [2, 3, 2, 5])).reshape(3, 4)


@exercise(
    points=1,
    example=EXAMPLE,
    cases={
        "dark": lambda rng: (pixels(rng, wide(rng), 3, 20),),
        "black and white": lambda rng: (_drawn_from(rng, [0, 1, 254, 255], tall(rng)),),
        "over 255 pixels of a level": lambda rng: (_drawn_from(rng, [between(rng, 0, 99), 200], (24, 27)),),
    },
    hints=(
        "Entry $k$ counts the pixels that equal $k$. Levels that never occur still get their 0.",
        "There are 256 entries, and they sum to the number of pixels.",
        "`np.bincount` counts the values of a 1-D array. Look up `ravel` and its argument `minlength`.",
    ),
    forbid=("PIL.ImageStat",),
    library=stand_ins.histogram,
)
def histogram(image: np.ndarray) -> np.ndarray:
    """Return 256 counts: entry k is the number of pixels of the 2-D uint8 image that equal k.

    You may use np.bincount.
    """
    return np.bincount(image.ravel(), minlength=256)


@histogram.alternative
def level_by_level(image: np.ndarray) -> list[int]:
    return [(image == level).sum() for level in range(256)]


@histogram.alternative
def with_bin_edges(image: np.ndarray) -> np.ndarray:
    return np.histogram(image, np.arange(257))[0].astype(float)


@histogram.mistake("Levels 254 and 255 share the last bin. 256 bins need 257 edges.")
def last_levels_merged(image: np.ndarray) -> np.ndarray:
    return np.histogram(image, np.arange(256))[0]


@histogram.mistake("The counts stop at the brightest level in the image. Pass `minlength=256`.")
def no_minlength(image: np.ndarray) -> np.ndarray:
    return np.bincount(image.ravel())


@histogram.mistake(
    "The 256 bins span only the image's own range, so bin k is not level k. Pass `range=(0, 256)`."
)
def bins_over_own_range(image: np.ndarray) -> np.ndarray:
    return np.histogram(image, 256)[0]


@histogram.mistake(
    "A level that repeats is counted once, as with `counts[image] += 1`. `np.bincount` counts every pixel."
)
def counts_once(image: np.ndarray) -> np.ndarray:
    counts = np.zeros(256, dtype=int)
    counts[image] += 1
    return counts


@histogram.mistake("The counts are kept in `uint8`, which wraps round after 255. Count in `int`.")
def counts_in_uint8(image: np.ndarray) -> np.ndarray:
    return np.bincount(image.ravel(), minlength=256).astype(np.uint8)


@histogram.mistake("`np.histogram` returns both the counts and the bins' edges. Return only the first.")
def counts_and_edges(image: np.ndarray) -> np.ndarray:
    return np.histogram(image, 256, (0, 256))  # type: ignore[return-value]


@histogram.mistake("Only the levels that occur are counted. Return all 256 counts, with 0 for the others.")
def levels_that_occur(image: np.ndarray) -> np.ndarray:
    return np.unique(image, return_counts=True)[1]


@histogram.mistake("This is a dict of the levels that occur. Return a list or an array of all 256 counts.")
def as_a_dict(image: np.ndarray) -> dict[int, int]:
    return {int(level): int(np.sum(image == level)) for level in np.unique(image)}


@exercise(
    points=4,
    example=EXAMPLE,
    # With an odd number of pixels no level lands on a half, so rounding errors decide nothing.
    cases={
        "dark": lambda rng: (pixels(rng, odd(rng), 2, 14),),
        "black to white": lambda rng: (_drawn_from(rng, [0, 255, *rng.integers(1, 255, 8)], (7, 9)),),
        "large, low contrast": lambda rng: (_low_contrast(rng),),
        "halves round up": lambda rng: (_with_a_half(rng),),
    },
    hints=(
        "Work out the new level for each of the 256 old ones. Then look every pixel up in that table.",
        "Level $n$ becomes $\\lfloor 255\\,C(n)/P + 0.5 \\rfloor$, where $C(n)$ counts pixels at or below "
        "$n$ and $P$ counts all pixels.",
        "`np.cumsum` of your histogram is $C$, `np.floor` rounds down, and `table[image]` looks up.",
    ),
    forbid=("skimage.exposure.equalize_*", "skimage.filters.rank.equalize", "PIL.ImageOps.equalize"),
    library=stand_ins.heq,
)
def heq(image: np.ndarray) -> np.ndarray:
    """Return the 2-D uint8 image with its histogram equalized, as uint8.

    A pixel of level n becomes 255 × (the share of pixels at or below n), rounded to the nearest
    whole number. Halves round up: 42.5 becomes 43. Do not use a library's equalization.
    """
    at_or_below = np.cumsum(histogram(image))
    table = np.floor(255 * at_or_below / image.size + 0.5)
    return table.astype(np.uint8)[image]


@heq.alternative
def by_ranks(image: np.ndarray) -> np.ndarray:
    ranks = np.searchsorted(np.sort(image, axis=None), image, side="right")
    return (510 * ranks + image.size) // (2 * image.size)


@heq.alternative
def summed_shares(image: np.ndarray) -> np.ndarray:
    return (np.cumsum(histogram(image) / image.size) * 255 + 0.5).astype(np.uint8)[image]


@heq.alternative
def each_pixel_in_turn(image: np.ndarray) -> list[list[int]]:
    return [[int(np.mean(image <= level) * 255 + 0.5) for level in row] for row in image]


@heq.mistake("The new levels are cut down, as `astype` and `int` do, and not rounded. Add 0.5 first.")
def truncates(image: np.ndarray) -> np.ndarray:
    return (255 * np.cumsum(histogram(image)) / image.size).astype(np.uint8)[image]


@heq.mistake("The share is multiplied by 256, so the brightest level wraps round to 0. White is L − 1 = 255.")
def times_256(image: np.ndarray) -> np.ndarray:
    return (256 * np.cumsum(histogram(image)) / image.size + 0.5).astype(int).astype(np.uint8)[image]


@heq.mistake("Only darker pixels are counted. Count those at or below the level, so the brightest gets 255.")
def exclusive_sum(image: np.ndarray) -> np.ndarray:
    counts = histogram(image)
    return (255 * (np.cumsum(counts) - counts) / image.size + 0.5).astype(np.uint8)[image]


@heq.mistake("`round` sends a half to the even neighbour, 42.5 to 42. Round halves up: `np.floor(v + 0.5)`.")
def half_to_even(image: np.ndarray) -> np.ndarray:
    return np.round(255 * np.cumsum(histogram(image)) / image.size).astype(np.uint8)[image]


@heq.mistake("This variant subtracts the darkest level's count, to send it to 0. Ours uses the plain share.")
def darkest_to_zero(image: np.ndarray) -> np.ndarray:
    above_darkest = np.cumsum(histogram(image))[image] - np.sum(image == image.min())
    return (255 * above_darkest / above_darkest.max() + 0.5).astype(np.uint8)


@heq.mistake("This is the table of new levels. Look every pixel up in it: `table[image]`.")
def returns_the_table(image: np.ndarray) -> np.ndarray:
    return (255 * np.cumsum(histogram(image)) / image.size + 0.5).astype(np.uint8)


@heq.mistake(
    "The counts are divided by the number of rows, `len(image)`. The number of pixels is `image.size`."
)
def divides_by_rows(image: np.ndarray) -> np.ndarray:
    return (255 * np.cumsum(histogram(image)) / len(image) + 0.5).astype(int).astype(np.uint8)[image]


@heq.mistake(
    "Every fraction is rounded up, but 42.1 should become 42. Round to the nearest: `np.floor(v + 0.5)`."
)
def always_rounds_up(image: np.ndarray) -> np.ndarray:
    return np.ceil(255 * np.cumsum(histogram(image)) / image.size).astype(np.uint8)[image]


@heq.mistake(
    "A pixel that has moved is moved again when the loop reaches its new level. Find each level's "
    "pixels in `image`, not in the result."
)
def moves_pixels_again(image: np.ndarray) -> np.ndarray:
    result = image.copy()
    for level, count in enumerate(np.cumsum(histogram(image))):
        result[result == level] = int(255 * count / image.size + 0.5)
    return result


@heq.mistake(
    "This variant sends the darkest level to 0, and cuts the fractions off. Ours uses the plain share, "
    "rounded: `np.floor(255 * share + 0.5)`."
)
def stretched_and_cut(image: np.ndarray) -> np.ndarray:
    counts = np.cumsum(histogram(image))[image]
    return ((counts - counts.min()) * 255 / np.ptp(counts)).astype(np.uint8)


@heq.mistake("These are the shares, from 0 to 1. Multiply them by 255 and round.")
def shares_only(image: np.ndarray) -> np.ndarray:
    return (np.cumsum(histogram(image)) / image.size)[image]


@heq.mistake(
    "`np.histogram` spreads its bins over the image's own range, and `np.interp` blends neighbouring "
    "bins. Count each of the 256 levels, and look the pixels up: `table[image]`."
)
def interpolates(image: np.ndarray) -> np.ndarray:
    counts, edges = np.histogram(image, 256)
    return np.interp(image, edges[:-1], 255 * np.cumsum(counts) / image.size)


@heq.mistake(
    "This stretches the levels evenly from black to white, without asking how common each is. "
    "Equalization uses the running sum of the histogram."
)
def stretches_contrast(image: np.ndarray) -> np.ndarray:
    return (255 * (image - image.min()).astype(float) / np.ptp(image)).astype(np.uint8)
