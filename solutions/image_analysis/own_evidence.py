"""The problem of finding the traces of compression in a cropped picture."""

from typing import Any

import numpy as np

from course import datasets
from course.image_analysis import figures, own_data
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show
from solutions.image_analysis.compression import dct_matrix

PICTURES, STEPS = 16, np.arange(10, 31)
STOCK_SIDE = own_data.EVIDENCE_SIDE + 7
C = dct_matrix(8)


def _coefficients(image: np.ndarray) -> np.ndarray:
    """The DCT coefficients of the whole blocks, from the top left corner on."""
    down, across = np.array(image.shape) // 8
    return C @ image[: 8 * down, : 8 * across].reshape(down, 8, across, 8).swapaxes(1, 2) @ C.T


def compressed_gravel(rng: np.random.Generator) -> tuple[Any, Any]:
    # With less contrast, so that no decoded pixel is clipped.
    gravel = 50 + 0.65 * datasets.photograph("gravel")
    stock, key = [], []
    for step in rng.choice(STEPS, PICTURES, replace=False):
        (row, column), (top, left) = rng.integers(450, size=2), rng.integers(8, size=2)
        rounded = step * np.round(_coefficients(gravel[row : row + 56, column : column + 56]) / step)
        decoded = (C.T @ rounded @ C).swapaxes(1, 2).reshape(56, 56)
        stock.append(decoded[top : top + STOCK_SIDE, left : left + STOCK_SIDE])
        key.append((step, top, left))
    return np.round(stock).astype(np.uint8), np.array(key)


def judge(evidence: Variant, key: Any, corner: np.ndarray, step: float) -> Finding:
    true_step, *cut = key[evidence._pick]
    true_corner = -np.add(cut, evidence._crop) % 8
    if not (corner % 8 == true_corner).all():
        if (corner[::-1] % 8 == true_corner).all():
            return Finding(0.25 + 0.5 * (step == true_step), "`corner` is (column, row). Put the row first.")
        return Finding(0, "No block starts at `corner`. At the right one, many coefficients are nearly 0.")
    if step == true_step:
        return Finding(1, "You have found the grid and the step. The picture remembers its compression.")
    if step > 0 and true_step % step == 0:
        return Finding(
            0.5, "`corner` is right. The coefficients are multiples of `step`, but of a larger one too."
        )
    return Finding(0.5, "`corner` is right, but the coefficients are not all near multiples of `step`.")


@problem(
    points=3,
    holder="evidence",
    answer={
        "corner": Field("(row, column) where the first whole block starts, each from 0 to 7", "whole", 2),
        "step": Field("from 10 to 30", "whole"),
    },
    stock=compressed_gravel,
    draw=own_data.cropped_evidence,
    present=own_data.show_evidence,
    judge=judge,
    hints=[
        "On the true grid, the DCT gives back what was stored: multiples of the step, many of them 0. "
        "Rounding the pixels has moved each by less than about 1.",
        "For each of the 64 corners, cut out `evidence.image[row:row + 32, column:column + 32]`, "
        "take `C @ to_blocks(...) @ C.T`, and count the coefficients whose magnitude is below 1.",
        "At the best corner, draw a histogram of the magnitudes from 0 to 100, with 100 bins. "
        "The step is the distance between its spikes.",
    ],
)
def find_the_blocks(evidence: Variant) -> Worked:
    def at(row: int, column: int) -> np.ndarray:
        return _coefficients(evidence.image[row : row + 32, column : column + 32])

    zeros = np.array([[np.mean(abs(at(row, column)) < 1) for column in range(8)] for row in range(8)])
    row, column = divmod(int(zeros.argmax()), 8)
    sizes = abs(at(row, column)).ravel()
    misses = [np.mean((sizes - step * np.round(sizes / step)) ** 2).round(9) for step in STEPS]
    step = int(STEPS[np.equal(misses, min(misses))].max())
    steps = f"""
Try all 64 places for the grid, and count the coefficients that are nearly 0.

```python
def coefficients(row, column):
    return C @ to_blocks(evidence.image[row:row + 32, column:column + 32]) @ C.T

zeros = [[np.mean(abs(coefficients(row, column)) < 1) for column in range(8)] for row in range(8)]
```

At **({row}, {column})** they are {zeros.max():.0%} of all, where the next best corner has {np.sort(zeros, axis=None)[-2]:.0%}. There the other
coefficients gather at {step}, {2 * step}, {3 * step} and so on, so the step was **{step}**. A piece pasted in from another photograph
would most likely have another grid, which is one way to expose a forgery.
"""

    def picture() -> None:
        left, right = figures.panels(2, height=3)
        figures.picture(left, zeros, "Zeros for each corner: white is most", white=zeros.max())
        right.hist(sizes, np.arange(101) - 0.5, log=True)
        right.set(title=f"At ({row}, {column})", xlabel="magnitude of a coefficient", ylabel="count")
        show("One of 64 corners stands out. There the coefficients form evenly spaced spikes.")

    return Worked({"corner": [row, column], "step": step}, steps, picture)
