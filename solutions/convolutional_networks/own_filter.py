"""The problem of learning a hidden filter from what goes into a layer and what comes out."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from course.convolutional_networks import own_data
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show
from solutions.convolutional_networks.convolution import conv_backward, conv_forward

LAYERS, STEPS, RATE = 8, 300, 0.1


def secret_layers(rng: np.random.Generator) -> tuple[Any, Any]:
    """The filters are independent, so no two mixes are the same layer, and none is blank."""
    while np.linalg.matrix_rank(filters := rng.integers(-1, 2, (LAYERS, 9))) < LAYERS:
        pass
    biases = rng.permutation(LAYERS) < 1  # a mix's bias is then small, and never 0
    pictures = rng.integers(-3, 4, (4, 1, 16, 16))
    maps = conv_forward(pictures, filters.reshape(LAYERS, 1, 3, 3), biases).swapaxes(0, 1)[:, :, None]
    return (pictures.astype(np.int8), maps.astype(np.int8)), np.column_stack([filters, biases])


def judge(box: Variant, key: Any, w: np.ndarray, b: float) -> Finding:
    *taps, bias = box._mix @ key
    wanted, given = np.reshape(taps, (3, 3)), w.reshape(3, 3)
    if (given == wanted).all():
        if b == bias:
            return Finding(1, "That is the layer, tap for tap.")
        return Finding(
            0.75, "The filter is right, but not the bias. It may need more steps to settle than the taps."
        )
    slips = {
        "The filter is flipped. A layer does not flip it, as `convolve2d` does.": wanted[::-1, ::-1],
        "The filter is transposed. Give it row by row.": wanted.T,
    }
    for message, slip in slips.items():
        if (given == slip).all():
            return Finding(0.5, message)
    advice = "Fit only the pixels where the map is positive, until their mean squared error is near 0.25."
    return Finding(0, f"That filter does not give these maps. {advice}")


@problem(
    points=4,
    holder="box",
    answer={"w": Field("the nine taps, row by row", "whole", 9), "b": Field("the bias", "whole")},
    stock=secret_layers,
    draw=own_data.sealed_layer,
    present=own_data.show_layer,
    judge=judge,
    hints=[
        "Start from `w = np.zeros((1, 1, 3, 3))` and `b = np.zeros(1)`, and descend on the squared error. "
        "Where `box.maps` is 0 the ReLU has hidden the sum, so leave those pixels out.",
        "With `seen = box.maps > 0`, half the mean squared error has the gradient "
        "`d_out = seen * (conv_forward(box.x, w, b) - box.maps) / seen.sum()`.",
        "`_, dw, db = conv_backward(box.x, w, d_out)`, and then `w -= 0.1 * dw` and `b -= 0.1 * db`. "
        "Take 300 such steps, and round with `np.round`.",
    ],
)
def open_the_box(box: Variant) -> Worked:
    w, b, seen, errors = np.zeros((1, 1, 3, 3)), np.zeros(1), box.maps > 0, []
    for _ in range(STEPS):
        misfit = seen * (conv_forward(box.x, w, b) - box.maps)
        _, dw, db = conv_backward(box.x, w, misfit / seen.sum())
        w, b = w - RATE * dw, b - RATE * db
        errors.append(np.sum(misfit**2) / seen.sum())
    taps, bias = w.round().astype(int).ravel().tolist(), round(b.item())
    steps = f"""
Where the map is positive, the ReLU has changed nothing, and the map is the layer's sum plus noise. Fit those pixels only.

```python
w, b, seen = np.zeros((1, 1, 3, 3)), np.zeros(1), box.maps > 0
for _ in range({STEPS}):
    d_out = seen * (yours.conv_forward(box.x, w, b) - box.maps) / seen.sum()
    _, dw, db = yours.conv_backward(box.x, w, d_out)
    w, b = w - {RATE} * dw, b - {RATE} * db
```

The mean squared error falls from {errors[0]:.0f} to {errors[-1]:.2f}, about the variance of the noise. The taps end at
{w.round(2).ravel().tolist()} and the bias at {b.item():.2f}, which round to **{taps}** and **{bias}**.
"""

    def picture() -> None:
        _, ax = plt.subplots(figsize=(6, 2.4))
        ax.semilogy(errors)
        ax.set(xlabel="step", ylabel="mean squared error")
        show("The mean squared error falls steeply, and levels off at the variance of the noise.")

    return Worked({"w": taps, "b": bias}, steps, picture)
