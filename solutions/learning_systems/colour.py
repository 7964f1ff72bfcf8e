"""Finding a colour in a photograph with a linear rule."""

import numpy as np

from course.learning_systems import stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise
from solutions.learning_systems.cases import direction

TINY = np.array([[[200, 40, 30], [20, 90, 140]], [[250, 250, 250], [120, 20, 20]]], dtype=np.uint8)
REDNESS = np.array([1.0, -0.5, -0.25])
# Each pixel holds its own row and column, which shows at a glance where a window was taken.
NUMBERED = np.dstack([*np.indices((9, 10)), np.full((9, 10), 200)]).astype(np.uint8)


def _image(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    return rng.integers(0, 256, (rows, columns, 3), dtype=np.uint8)


@exercise(
    points=2,
    example=(NUMBERED, 5, 4),
    cases={
        "a wide picture": lambda rng: (
            _image(rng, 11, 16),
            int(rng.integers(8, 12)),
            int(rng.integers(4, 7)),
        ),
        "a tall picture": lambda rng: (
            _image(rng, 15, 10),
            int(rng.integers(4, 6)),
            int(rng.integers(7, 11)),
        ),
        "touching the top right": lambda rng: (_image(rng, 9, 12), 8, 3),
        "touching the bottom left": lambda rng: (_image(rng, 12, 9), 3, 8),
    },
    hints=(
        "Cut the window out with two slices, then lay its pixels out as the rows of a table.",
        "The rows run from `y - 3` to `y + 3` inclusive, and the row index comes first.",
        "A slice leaves out its end. `.reshape(49, 3)` goes row by row, and `.astype(float)` converts.",
    ),
    kinds="f",
    forbid=("scipy.ndimage.affine_transform",),
    library=stand_ins.window_samples,
)
def window_samples(image: np.ndarray, x: int, y: int) -> np.ndarray:
    """Return the 7 x 7 window centred on column x, row y as a (49, 3) array of floats.

    `image` is (rows, columns, 3), uint8. Each row of the result is one pixel's R, G and B,
    still from 0 to 255. The pixels go row by row. The window always fits inside the image.
    """
    return image[y - 3 : y + 4, x - 3 : x + 4].reshape(49, 3).astype(float)


@window_samples.alternative
def pixel_by_pixel(image: np.ndarray, x: int, y: int) -> np.ndarray:
    offsets = range(-3, 4)
    return np.array([image[y + down, x + right] for down in offsets for right in offsets], dtype=np.float32)


@window_samples.mistake("`x` and `y` are swapped. An array's first index is the row, and that is `y`.")
def x_as_row(image: np.ndarray, x: int, y: int) -> np.ndarray:
    return image[x - 3 : x + 4, y - 3 : y + 4].reshape(49, 3).astype(float)


@window_samples.mistake(
    "`x` and `y` are swapped, so the window can run off the picture. The row, `y`, comes first."
)
def x_as_row_any_size(image: np.ndarray, x: int, y: int) -> np.ndarray:
    return image[x - 3 : x + 4, y - 3 : y + 4].reshape(-1, 3).astype(float)


@window_samples.mistake(
    "The window is 6 × 6. A slice leaves out its end, so it must stop at `y + 4` and `x + 4`."
)
def six_by_six(image: np.ndarray, x: int, y: int) -> np.ndarray:
    return image[y - 3 : y + 3, x - 3 : x + 3].reshape(-1, 3).astype(float)


@window_samples.mistake(
    "Samples are rows here, so the shape is (49, 3). `reshape(3, 49)` also mixes the colours."
)
def three_rows(image: np.ndarray, x: int, y: int) -> np.ndarray:
    return image[y - 3 : y + 4, x - 3 : x + 4].reshape(3, 49).astype(float)


@window_samples.mistake(
    "The samples are still `uint8`, where 20 − 30 wraps round to 246. Convert them to floats."
)
def stays_uint8(image: np.ndarray, x: int, y: int) -> np.ndarray:
    return image[y - 3 : y + 4, x - 3 : x + 4].reshape(49, 3)


@window_samples.mistake("The pixels go column by column, as in MATLAB. Go along each row first.")
def column_by_column(image: np.ndarray, x: int, y: int) -> np.ndarray:
    return image[y - 3 : y + 4, x - 3 : x + 4].reshape(49, 3, order="F").astype(float)


@window_samples.mistake("The window is right, but it is still a picture. Reshape it to a row for each pixel.")
def not_reshaped(image: np.ndarray, x: int, y: int) -> np.ndarray:
    return image[y - 3 : y + 4, x - 3 : x + 4].astype(float)


@exercise(
    points=1,
    example=(TINY, REDNESS),
    cases={
        "a wide picture": lambda rng: (_image(rng, 4, 7), direction(rng, 3)),
        "a tall picture": lambda rng: (_image(rng, 6, 3), direction(rng, 3) / 4),
        "results above 255": lambda rng: (_image(rng, 3, 5), np.abs(direction(rng, 3))),
    },
    hints=(
        "Every pixel is a sample with three features, and gets one number.",
        r"That number is $w_0 R + w_1 G + w_2 B$. It may be negative or above 255.",
        "`image[:, :, 0]` is the red plane. Or let `@` sum over the last axis.",
    ),
    kinds="f",
    forbid=("scipy.sparse.linalg.aslinearoperator",),
    library=stand_ins.project_image,
)
def project_image(image: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Return the (rows, columns) array of floats w·(R, G, B), neither clipped nor rescaled.

    `image` is (rows, columns, 3), uint8, and w holds three floats.
    """
    return image @ w


@project_image.alternative
def plane_by_plane(image: np.ndarray, w: np.ndarray) -> np.ndarray:
    red, green, blue = np.moveaxis(image.astype(np.float32), 2, 0)
    return w[0] * red + w[1] * green + w[2] * blue


@project_image.mistake(
    "The result is held in `uint8`, which wraps round below 0 and above 255. Keep it as floats."
)
def held_in_uint8(image: np.ndarray, w: np.ndarray) -> np.ndarray:
    return (image @ w).astype(int).astype(np.uint8)


@project_image.mistake("The colours are in the order B, G, R. Here plane 0 is red and goes with `w[0]`.")
def blue_first(image: np.ndarray, w: np.ndarray) -> np.ndarray:
    return image[:, :, ::-1] @ w


@project_image.mistake("The result still has three weighted planes. Sum over the last axis.")
def not_summed(image: np.ndarray, w: np.ndarray) -> np.ndarray:
    return image * w


@project_image.mistake("The result is clipped to 0-255. A projection is not a grey level: leave it as it is.")
def clipped(image: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.clip(image @ w, 0, 255)


@project_image.mistake("These are the usual weights for turning colour into grey. Use the given `w`.")
def fixed_weights(image: np.ndarray, w: np.ndarray) -> np.ndarray:
    return image @ np.array([0.299, 0.587, 0.114])


def _cut(rng: np.random.Generator, rows: int, columns: int, offset: float) -> Arguments:
    """Weights in quarters make every projection exact. With no offset, c is one pixel's own projection."""
    image, w = _image(rng, rows, columns), np.round(4 * direction(rng, 3)) / 4
    return image, w, float(np.sort(image @ w, axis=None)[rng.integers(5, rows * columns - 5)] + offset)


def _below_zero(rng: np.random.Generator) -> Arguments:
    image, w, c = _cut(rng, 8, 3, 0.125)
    return (image, -w, -c) if c > 0 else (image, w, c)


@exercise(
    points=1,
    example=(TINY, REDNESS, 100.0),
    cases={
        "a wide picture": lambda rng: _cut(rng, 4, 7, 0.125),
        "a tall picture, c below 0": _below_zero,
        "a pixel on the threshold": lambda rng: _cut(rng, 5, 6, 0),
    },
    hints=(
        "This is the threshold on a projection, applied to every pixel.",
        r"A pixel belongs to the object where $w \cdot (R, G, B) \ge c$.",
        "Call your `project_image`. Comparing an array with a number gives an array of booleans.",
    ),
    forbid=("scipy.sparse.linalg.aslinearoperator",),
    library=stand_ins.segment,
)
def segment(image: np.ndarray, w: np.ndarray, c: float) -> np.ndarray:
    """Return a (rows, columns) array of booleans: True where w·(R, G, B) >= c."""
    return project_image(image, w) >= c


@segment.alternative
def in_loops(image: np.ndarray, w: np.ndarray, c: float) -> list[list[bool]]:
    return [[bool(np.dot(pixel, w) >= c) for pixel in row] for row in image]


@segment.mistake("The mask is inverted: it marks the background. The object lies at or above `c`.")
def marks_background(image: np.ndarray, w: np.ndarray, c: float) -> np.ndarray:
    return image @ w < c


@segment.mistake("A pixel exactly on the threshold belongs to the object: use `>=`.")
def strictly_above(image: np.ndarray, w: np.ndarray, c: float) -> np.ndarray:
    return image @ w > c


@segment.mistake(
    "The right pixels are marked, but with 0 and 1. Return the comparison itself, which is boolean."
)
def zeros_and_ones(image: np.ndarray, w: np.ndarray, c: float) -> np.ndarray:
    return np.where(image @ w >= c, 1, 0)
