"""Explorers of the logistic function and of logistic regression."""

from collections.abc import Mapping, Sequence

import numpy as np

from course import datasets
from course.explore import Explorer, log_slider, new_figure, percent, slider
from course.learning_systems import plots
from course.learning_systems.samples import labelled, standardised
from course.style import BLUE, GREY, RED
from course.yours import yours


def probability() -> Explorer:
    raw, y = labelled(*datasets.overlapping_set())
    X = standardised(raw, raw)
    figure = new_figure(3.5)
    plane, costs = figure.subplots(1, 2, width_ratios=[5, 4])
    plots.classes(plane, X[y == 1], X[y == 0], equal=False)
    plane.set(
        xlabel="$x_1$, standardised", ylabel="$x_2$, standardised", title="lines at p = 0.1, 0.5 and 0.9"
    )
    grid = plots.Grid(plane, 100)
    extent = (*plane.get_xlim(), *plane.get_ylim())
    shading = plane.imshow(
        np.zeros((2, 2, 4)), extent=extent, origin="lower", aspect="auto", interpolation="nearest"
    )
    middle, sides = plots.curve(plane), plots.curve(plane, ":")
    t = np.linspace(-8, 8, 100)
    costs.plot(t, np.logaddexp(0, -t), t, np.logaddexp(0, t), color=GREY, linewidth=0.6)
    (crosses,) = costs.plot([], [], "x", color=RED, markersize=5)
    (circles,) = costs.plot([], [], "o", color=BLUE, markersize=4.5, fillstyle="none")
    costs.set(
        xlim=(-8, 8), ylim=(-0.2, 8), xlabel="score w·x + b", ylabel="loss", title="what each sample costs"
    )

    def update(w1: float, w2: float, b: float) -> str:
        on_grid, scores = grid.points @ [w1, w2] + b, X @ [w1, w2] + b
        shading.set_data(plots.PROBABILITY(grid.table(yours.sigmoid(on_grid)), bytes=True))
        middle.set_path(grid.border(on_grid, 0))
        sides.set_path(grid.border(on_grid, -np.log(9), np.log(9)))
        losses = np.logaddexp(0, np.where(y == 1, -scores, scores))
        crosses.set_data(scores[y == 1], losses[y == 1])
        circles.set_data(scores[y == 0], losses[y == 0])
        wrong = np.sum((scores >= 0) != y)
        return f"The mean cross-entropy is {losses.mean():.3f}, and {wrong} of 160 are wrong."

    controls = {
        name: slider(label, -12, 12, start, step=0.1)
        for name, label, start in (("w1", "weight w₁", -1.0), ("w2", "weight w₂", 2.0), ("b", "bias b", 0.0))
    }

    def double() -> None:
        values = np.array([control.value for control in controls.values()])
        factor = min(2, 12 / max(np.abs(values).max(), 1))  # the sliders' ends must not turn the line
        for control, value in zip(controls.values(), factor * values, strict=True):
            control.value = value

    alt = (
        "Two classes on a background shaded by probability, beside the loss of each sample against its score."
    )
    return Explorer(figure, update, controls, alt, buttons={"double w and b": double})


def sparsity(fits: Mapping[float, tuple[np.ndarray, float]], names: Sequence[str]) -> Explorer:
    """`fits` has the weights and the validation accuracy for each penalty. The features are three tens."""
    figure = new_figure(3.1)
    panels = figure.subplots(1, 3, sharex=True, sharey=True)
    reach = 1.05 * max(np.abs(w).max() for w, _ in fits.values())
    stems = []
    for ax, title in zip(panels, ("mean", "standard error", "worst"), strict=True):
        ax.axvline(0, color=GREY, linewidth=0.6)
        stems.append(ax.plot([], [], color=BLUE, linewidth=9, solid_capstyle="butt")[0])
        ax.set(title=title, xlabel="weight", xlim=(-reach, reach), ylim=(9.6, -0.6))
    panels[0].set_yticks(range(10), [name.removeprefix("mean ") for name in names[:10]])

    def update(penalty: float) -> str:
        w, right = fits[min(fits, key=lambda known: abs(np.log(known / penalty)))]
        for stem, ten in zip(stems, w.reshape(3, 10), strict=True):
            stem.set_data(np.outer(ten, [0, 1, np.nan]).ravel(), np.repeat(range(10), 3))
        largest = f"\nThe largest weight is on the {names[np.abs(w).argmax()]}." if w.any() else ""
        used = np.count_nonzero(w)
        return (
            f"{used} of the 30 features are in use, "
            f"and {percent(right, 1)} of the validation set is right.{largest}"
        )

    controls = {"penalty": log_slider("penalty λ", min(fits), max(fits), min(fits))}
    return Explorer(figure, update, controls, "A bar for the weight of each of thirty features of a tumour.")


def slope() -> Explorer:
    figure = new_figure(2.8)
    ax = figure.subplots()
    total = np.linspace(-6, 6, 481)
    (step,) = ax.plot([], [], "--", color=GREY, label="step")
    (curve,) = ax.plot([], [], color=BLUE, linewidth=2, label="neuron")
    ax.set(xlim=(-6, 6), ylim=(-0.05, 1.05), xlabel="weighted sum of the inputs, w·x", ylabel="output")
    figure.legend(loc="outside right upper")

    def update(a: float, b: float) -> str:
        curve.set_data(total, yours.sigmoid(total + b, a))
        step.set_data([-6, -b, -b, 6], [0, 0, 1, 1])
        return (
            f"The output passes 0.5 at w·x = {0 - b:g}, and climbs from 0.1 to 0.9 over a width of "
            f"{2 * np.log(9) / a:.2f}."
        )

    controls = {"a": log_slider("slope a", 0.1, 100, 1), "b": slider("bias b", -4, 4, 0.0, step=0.25)}
    return Explorer(
        figure, update, controls, "A neuron's output against its weighted sum, with a dashed step."
    )
