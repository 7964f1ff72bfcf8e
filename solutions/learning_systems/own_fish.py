"""The problem of cutting a fish out of a reef."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from course.learning_systems import own_data
from course.learning_systems.colour_space import overlap
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show

PALETTES = 400
GOOD, FAIR = 0.95, 0.8
# In levels: how far the fish's colours lie above the plane of the reef's.
GAP = 27
LAYERS = ("top layer", "second layer from the top", "third layer from the top", "bottom layer")


def palettes(rng: np.random.Generator) -> tuple[Any, Any]:
    """Seen from above that plane, the reef's colours surround the fish's, so one layer is a bad guide."""
    angles = rng.permuted(np.tile(np.arange(4.0), (PALETTES, 1)), axis=1) + rng.uniform(
        0.3, 0.7, (PALETTES, 4)
    )
    reef = rng.uniform(55, 72, angles.shape) * np.exp(0.5j * np.pi * angles)
    layers = np.stack([reef.real, reef.imag, np.zeros(reef.shape)], axis=-1)
    fish = np.broadcast_to([[28, 0, GAP], [-28, 0, GAP]], (PALETTES, 2, 3))
    frames = np.linalg.qr(rng.normal(size=(PALETTES, 3, 3))).Q * rng.choice([-1, 1], (PALETTES, 1, 3))
    colours = np.concatenate([fish, layers], axis=1) @ frames + rng.uniform(100, 155, (PALETTES, 1, 3))
    return colours.round().astype(np.uint8), None


def judge(reef: Variant, key: None, w: np.ndarray, c: float) -> Finding:
    projection, fish = reef.image @ w, reef._fish
    mask = projection >= c
    score = overlap(mask, fish)
    if score >= GOOD:
        return Finding(1, f"Your mask has an IoU of {score:.2f}.")
    # The best threshold leaves about as many pixels above it as the fish has.
    share_of_reef = 1 - fish.mean()
    if overlap(~mask, fish) >= FAIR:
        cause = "It holds everything but the fish. Class 1 is the fish: change the signs of both w and c."
    elif overlap(projection >= np.quantile(projection, share_of_reef), fish) >= GOOD:
        side = "low" if mask.sum() > fish.sum() else "high"
        cause = f"Your w is good, but c is too {side}. If you scaled or rounded w, find c again afterwards."
    else:
        leaks = [mask[~fish & (reef._layer == layer)].mean() for layer in range(4)]
        if max(leaks) > 0.03:
            layer = LAYERS[int(np.argmax(leaks))]
            cause = f"It takes in {max(leaks):.0%} of the {layer}. Is that layer in your training set?"
        else:
            cause = f"It misses {1 - mask[fish].mean():.0%} of the fish. Train on both its head and its tail."
    return Finding(0.5 * (score >= FAIR), f"Your mask has an IoU of {score:.2f}, and needs {GOOD}. {cause}")


def _fisher(image: np.ndarray, *classes: list[tuple[int, int]]) -> tuple[np.ndarray, float]:
    X1, X2 = (
        np.vstack([image[y - 3 : y + 4, x - 3 : x + 4].reshape(49, 3) for x, y in clicks])
        for clicks in classes
    )
    w = np.linalg.solve(np.cov(X1.T) + np.cov(X2.T), X1.mean(axis=0) - X2.mean(axis=0))
    return w, float(w @ (X1.mean(axis=0) + X2.mean(axis=0)) / 2)


def _clicks(region: np.ndarray) -> list[tuple[int, int]]:
    """Where a student would click: the leftmost and the rightmost window well inside the region."""
    from scipy.ndimage import minimum_filter

    inside = np.argwhere(minimum_filter(region, 9, mode="constant").T).tolist()
    return [(x, y) for x, y in (inside[0], inside[-1])]


@problem(
    points=4,
    holder="reef",
    answer={"w": Field("the weights of R, G and B", count=3), "c": Field("the fish is where w·RGB ≥ c")},
    stock=palettes,
    draw=own_data.fish_on_a_reef,
    present=own_data.show_reef,
    judge=judge,
    hints=[
        "Start with two clicks, and draw `yours.segment(reef.image, w, c)`. Which colours land on the wrong "
        "side? The classifier has never seen them.",
        "A class may be many windows. Take the head and the tail as class 1, and every layer as class 2.",
        "`np.vstack([yours.window_samples(reef.image, x, y) for x, y in clicks])` makes one class. "
        "Keep each window off the borders between colours.",
    ],
)
def cut_out_the_fish(reef: Variant) -> Worked:
    on_fish = _clicks(reef._fish)
    on_reef = [_clicks(~reef._fish & (reef._layer == layer))[layer % 2] for layer in range(4)]
    w, c = _fisher(reef.image, on_fish, on_reef)
    hasty_w, hasty_c = _fisher(reef.image, on_fish[:1], on_reef[:1])
    hasty, careful = reef.image @ hasty_w >= hasty_c, reef.image @ w >= c
    steps = f"""
Two clicks, at {on_fish[0]} and {on_reef[0]}, give an IoU of {overlap(hasty, reef._fish):.2f}. Within one window
the colour varies only by noise, so $w$ points from one colour straight to the other, and the other layers
fall where they may.

Now let each class hold *all* its colours. The differences between the layers, and between head and tail,
then enter $C_1 + C_2$. Fisher's formula plays those directions down, and what is left is the one direction in
which the whole fish differs from the whole reef.

```python
on_fish, on_reef = {on_fish}, {on_reef}
X1 = np.vstack([yours.window_samples(reef.image, x, y) for x, y in on_fish])
X2 = np.vstack([yours.window_samples(reef.image, x, y) for x, y in on_reef])
w = yours.fisher_direction(X1, X2)
c = yours.midpoint_threshold(w, X1, X2)
```

The IoU is now {overlap(careful, reef._fish):.2f}. The formula is the same: only the training set has changed.
"""

    def picture() -> None:
        _, panels = plt.subplots(1, 3, figsize=(8.4, 2.2), sharey=True)
        views = {"six windows": reef.image, "mask from two of them": hasty, "mask from all six": careful}
        for ax, (title, view) in zip(panels, views.items(), strict=True):
            ax.imshow(view)
            ax.set_title(title)
        panels[0].plot(*np.transpose(on_fish + on_reef), "ws", fillstyle="none")
        show("The reef with six windows marked, a mask that takes in whole layers, and a mask of the fish.")

    return Worked({"w": w.round(4).tolist(), "c": round(c, 2)}, steps, picture)
