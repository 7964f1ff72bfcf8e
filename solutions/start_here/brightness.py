"""The introduction's one exercise."""

import numpy as np

from course.start_here import stand_ins
from grader.exercise import exercise


def _image(rng: np.random.Generator, low: int = 0, high: int = 255) -> np.ndarray:
    return rng.integers(low, high, (rng.integers(2, 5), rng.integers(5, 8)), dtype=np.uint8, endpoint=True)


@exercise(
    points=1,
    example=(np.array([[0, 100], [200, 250]], dtype=np.uint8), 60),
    cases={
        "stays in range": lambda rng: (_image(rng, 20, 150), int(rng.integers(1, 100))),
        "reaches white": lambda rng: (_image(rng), int(rng.integers(90, 200))),
        "darkens to black": lambda rng: (_image(rng), -int(rng.integers(90, 200))),
    },
    hints=(
        "A `uint8` holds only 0 to 255, so do the addition in a wider type.",
        r"Each pixel becomes $\min(\max(x + \text{amount}, 0), 255)$.",
        "`image.astype(int)` widens, `np.clip(values, 0, 255)` limits, and `.astype(np.uint8)` narrows.",
    ),
    forbid=("skimage.exposure.rescale_intensity",),
    kinds="iu",
    library=stand_ins.brighten,
)
def brighten(image: np.ndarray, amount: int) -> np.ndarray:
    """Return a uint8 image: `image` (uint8) with `amount` added to every pixel.

    `amount` is a whole number and may be negative.
    Results below 0 become 0, and results above 255 become 255.
    """
    total = image.astype(int) + amount
    return np.clip(total, 0, 255).astype(np.uint8)


@brighten.alternative
def pixel_by_pixel(image: np.ndarray, amount: int) -> np.ndarray:
    return np.array([[max(0, min(255, int(level) + amount)) for level in row] for row in image])


@brighten.mistake(
    "The sum is made in `uint8`, where 200 + 60 wraps round to 4. Add to `image.astype(int)` instead."
)
def adds_in_uint8(image: np.ndarray, amount: int) -> np.ndarray:
    return np.clip(image + amount, 0, 255)


@brighten.mistake(
    "A sum above 255 wraps round: 260 becomes 4. Add in `int`, and clip before you convert to `uint8`."
)
def converts_unclipped(image: np.ndarray, amount: int) -> np.ndarray:
    return (image.astype(int) + amount).astype(np.uint8)


@brighten.mistake("The top is limited but the bottom is not: a negative `amount` must stop at 0.")
def no_lower_limit(image: np.ndarray, amount: int) -> np.ndarray:
    return np.minimum(image.astype(int) + amount, 255).astype(np.uint8)
