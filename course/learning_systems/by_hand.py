"""Pictures of the small cases that the text works by hand."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course.learning_systems import plots
from course.style import BLUE, GREY


def two_directions(panels: Sequence[Axes], X1: ArrayLike, X2: ArrayLike, **directions: ArrayLike) -> None:
    """A panel for each named direction, with its arrow and its boundary midway between the means."""
    centre = (np.mean(np.asarray(X1), axis=0) + np.mean(np.asarray(X2), axis=0)) / 2
    for ax, (name, direction) in zip(panels, directions.items(), strict=True):
        w = np.asarray(direction)
        _few_samples(ax, X1, X2)
        plots.line(ax, w, w @ centre)
        plots.arrow(ax, centre, w, name)
        ax.set(xlim=(-1, 6), ylim=(-0.5, 4.7), title=f"{name} = ({w[0]:g}, {w[1]:g})".replace("-", "−"))


def lifting(panels: Sequence[Axes], crosses: ArrayLike, circles: ArrayLike, threshold: float) -> None:
    """Samples on a number line, and the same samples raised to the height of their squares."""
    x = np.linspace(-3.5, 3.5, 71)
    for ax, lifted in zip(panels, (0, 1), strict=True):
        _few_samples(ax, *(np.column_stack([xs, lifted * np.square(xs)]) for xs in (crosses, circles)))
        ax.plot(x, lifted * x**2, color=GREY, linewidth=0.6)
        ax.set(xlim=(-3.8, 3.8), ylim=(-1.5, 11), xlabel="x", aspect="auto")
    panels[0].set(title="no threshold on x will do", ylabel="", yticks=[])
    panels[1].set(title="a threshold on x² does", ylabel="x²")
    panels[1].axhline(threshold, color="black")


def street(ax: Axes, X1: ArrayLike, X2: ArrayLike, w: ArrayLike, b: float, alphas: Sequence[float]) -> None:
    """An SVM's boundary and the edges of its street, with each sample's α beside it."""
    _few_samples(ax, X1, X2)
    for score, style in ((-1, ":"), (0, "-"), (1, ":")):
        plots.line(ax, np.asarray(w), score - b, style)
    X = np.vstack([X1, X2])
    plots.ringed(ax, X[np.array(alphas) > 0], marker="s").set_markersize(14)
    for place, alpha in zip(X, alphas, strict=True):
        offset = (10, 6) if place @ w + b > 0 else (-10, -16)
        side = "left" if offset[0] > 0 else "right"
        ax.annotate(f"α = {alpha:g}", place, offset, textcoords="offset points", ha=side)
    ax.set(xlim=(-3.5, 7.5), ylim=(-1.5, 4.2))


def shrinking(ax: Axes, amount: float) -> None:
    """A weight after the L1 penalty's shrinking step, against the weight before it."""
    before = np.linspace(-4 * amount, 4 * amount, 9)
    ax.plot(before, before, ":", color=GREY, label="no penalty")
    ax.plot(before, before - before.clip(-amount, amount), color=BLUE, label=f"shrunk by {amount:g}")
    ax.set(xlabel="weight before", ylabel="weight after")
    ax.grid(alpha=0.3)
    ax.legend()


def _few_samples(ax: Axes, X1: ArrayLike, X2: ArrayLike) -> None:
    for marks in plots.classes(ax, np.asarray(X1), np.asarray(X2)):
        marks.set(markersize=8, markeredgewidth=1.6)
