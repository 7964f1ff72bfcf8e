"""Colour and sampling."""

import numpy as np

from course.image_analysis import stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import between, floats, pixels, tall, wide


def _colours(rng: np.random.Generator, shape: tuple[int, int], low: int = 0) -> np.ndarray:
    return rng.integers(low, 255, (*shape, 3), dtype=np.uint8, endpoint=True)


@exercise(
    points=1,
    example=(np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], dtype=np.uint8),),
    cases={
        "wide": lambda rng: (_colours(rng, wide(rng)),),
        "tall and bright": lambda rng: (_colours(rng, tall(rng), 150),),
        "three by three, and dark": lambda rng: (_colours(rng, (3, 3)) // int(rng.choice([8, 128])),),
    },
    hints=(
        "Each pixel's three numbers become one, so the last axis disappears.",
        "`rgb[:, :, 0]` is the red channel. Weigh the three channels, add them, and divide by 255.",
        "`rgb @ weights` takes a weighted sum over the last axis.",
    ),
    forbid=("skimage.color.rgb2gray", "PIL.Image.convert", "cv2"),
    library=stand_ins.to_grey,
)
def to_grey(rgb: np.ndarray) -> np.ndarray:
    """Return the grey version of a uint8 picture of shape (M, N, 3), as M × N floats from 0 to 1.

    The weights are 0.2125 for red, 0.7154 for green and 0.0721 for blue.
    """
    weights = np.array([0.2125, 0.7154, 0.0721])
    weighted_sum = rgb @ weights
    return weighted_sum / 255


@to_grey.alternative
def channel_by_channel(rgb: np.ndarray) -> np.ndarray:
    red, green, blue = np.moveaxis(rgb.astype(np.float32) / 255, 2, 0)
    return 0.2125 * red + 0.7154 * green + 0.0721 * blue


@to_grey.mistake("The three channels count equally. Green must count most, and blue least.")
def plain_mean(rgb: np.ndarray) -> np.ndarray:
    return rgb.mean(axis=2) / 255


@to_grey.mistake("Red and blue have each other's weights. Channel 0 is red, and channel 2 is blue.")
def blue_first(rgb: np.ndarray) -> np.ndarray:
    return rgb @ np.array([0.0721, 0.7154, 0.2125]) / 255


@to_grey.mistake("The result runs from 0 to 255. Divide by 255, so that white is 1.", share=0.5)
def not_scaled(rgb: np.ndarray) -> np.ndarray:
    return rgb @ np.array([0.2125, 0.7154, 0.0721])


@to_grey.mistake("White comes out as 255/256. The largest `uint8` is 255, so divide by that.", share=0.5)
def over_256(rgb: np.ndarray) -> np.ndarray:
    return rgb @ np.array([0.2125, 0.7154, 0.0721]) / 256


@to_grey.mistake(
    "This is the grey of older television, 0.299 R + 0.587 G + 0.114 B. Use the docstring's weights.",
    share=0.5,
)
def older_weights(rgb: np.ndarray) -> np.ndarray:
    return rgb @ np.array([0.299, 0.587, 0.114]) / 255


@to_grey.mistake("The result still has three channels. They are weighted, but must also be added up.")
def not_summed(rgb: np.ndarray) -> np.ndarray:
    return rgb * np.array([0.2125, 0.7154, 0.0721]) / 255


@to_grey.mistake("The brightest pixel always comes out as 1. Divide by 255, whatever the picture holds.")
def over_the_brightest(rgb: np.ndarray) -> np.ndarray:
    grey = rgb @ np.array([0.2125, 0.7154, 0.0721])
    return grey / grey.max()


def _in_blocks(rng: np.random.Generator, factor: int, rows: int, columns: int) -> tuple[np.ndarray, int]:
    return floats(rng, (factor * rows, factor * columns), 0, 1), factor


@exercise(
    points=2,
    example=(np.array([[0, 2, 100, 100], [4, 8, 200, 200]], dtype=np.uint8), 2),
    cases={
        "halved": lambda rng: _in_blocks(rng, 2, 3, between(rng, 4, 5)),
        "larger factors": lambda rng: _in_blocks(rng, between(rng, 3, 5), between(rng, 3, 4), 2),
        "uint8": lambda rng: (pixels(rng, (6, 6 * between(rng, 2, 3)), 130), between(rng, 2, 3)),
    },
    hints=(
        "Cut the picture into blocks that do not overlap. Each block becomes one pixel.",
        "With $k$ for the factor, pixel $[i,j]$ is the mean of `image[i*k:(i+1)*k, j*k:(j+1)*k]`.",
        "Without loops: reshape to `(M // k, k, N // k, k)`. Axes 1 and 3 then run within a block.",
    ),
    forbid=(
        "skimage.measure.block_reduce",
        "skimage.transform.*_local_mean",
        "skimage.transform.resize",
        "skimage.transform.rescale",
        "scipy.ndimage.zoom",
        "PIL.Image.re[sd]*e",
        "cv2",
    ),
    library=stand_ins.downsample,
)
def downsample(image: np.ndarray, factor: int) -> np.ndarray:
    """Return the means of the factor × factor blocks of a 2-D image, as floats.

    Both sides of the image are multiples of factor. It may be uint8; keep its scale.
    """
    M, N = image.shape
    blocks = image.reshape(M // factor, factor, N // factor, factor).swapaxes(1, 2)
    return blocks.mean(axis=(2, 3))


@downsample.alternative
def block_by_block(image: np.ndarray, factor: int) -> np.ndarray:
    small = np.zeros((image.shape[0] // factor, image.shape[1] // factor))
    for i, j in np.ndindex(*small.shape):
        small[i, j] = image[i * factor : (i + 1) * factor, j * factor : (j + 1) * factor].mean()
    return small


@downsample.alternative
def strided_sums(image: np.ndarray, factor: int) -> np.ndarray:
    parts = [image[j::factor, k::factor].astype(float) for j, k in np.ndindex(factor, factor)]
    return np.sum(parts, axis=0) / factor**2


@downsample.mistake("One pixel of each block is kept and the rest dropped, which aliases. Average the block.")
def drops_pixels(image: np.ndarray, factor: int) -> np.ndarray:
    return image[::factor, ::factor].astype(float)


@downsample.mistake(
    "The blocks overlap, since each starts one pixel after the last. Block i starts at i · factor."
)
def blocks_overlap(image: np.ndarray, factor: int) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(image, (factor, factor))
    return windows[: len(image) // factor, : image.shape[1] // factor].mean(axis=(2, 3))


@downsample.mistake("Sums above 255 wrap round, as they do in `uint8`. Convert to float before adding.")
def adds_in_uint8(image: np.ndarray, factor: int) -> np.ndarray:
    parts = [image[j::factor, k::factor] for j, k in np.ndindex(factor, factor)]
    return np.sum(parts, axis=0, dtype=image.dtype) / factor**2


@downsample.mistake("These are the blocks' sums. A block has factor² pixels, so divide by that.")
def block_sums(image: np.ndarray, factor: int) -> np.ndarray:
    return image.reshape(len(image) // factor, factor, -1, factor).sum(axis=(1, 3), dtype=float)


@downsample.mistake(
    "Each mean is of factor² pixels that follow one another in reading order, not of a square block. "
    "A reshape to (M // factor, factor, N // factor, factor) keeps the blocks together."
)
def runs_for_blocks(image: np.ndarray, factor: int) -> np.ndarray:
    return image.reshape(len(image) // factor, -1, factor, factor).mean(axis=(2, 3))


@downsample.mistake(
    "The pixels that are averaged lie far apart, one in each part of the picture. "
    "In a reshape, the axis that runs within a block comes after the one that counts the blocks."
)
def tiles_for_blocks(image: np.ndarray, factor: int) -> np.ndarray:
    return image.reshape(factor, len(image) // factor, factor, -1).mean(axis=(0, 2))


@downsample.mistake("The means of a `uint8` picture lose their decimals. Return floats.")
def keeps_the_dtype(image: np.ndarray, factor: int) -> np.ndarray:
    return image.reshape(len(image) // factor, factor, -1, factor).mean(axis=(1, 3)).astype(image.dtype)
