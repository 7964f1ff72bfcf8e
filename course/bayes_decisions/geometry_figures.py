"""The figures on feature space, discriminant functions and distances."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from course.bayes_decisions import clinic, drawing
from course.bayes_decisions.drawing import COLOURS, TWO_CLASSES, Plane, Regions
from course.style import WIDTH


def feature_spaces(
    X: np.ndarray, counts: np.ndarray, signs: np.ndarray, truth: np.ndarray, rule: Any
) -> None:
    """`rule` holds the decisions at the points of the default plane."""
    figure, panels = plt.subplot_mosaic("aabbcc;.ddee.", figsize=(WIDTH, 5.6))
    plane = Plane()
    nudge = np.random.default_rng(0).uniform(-1, 1, X.shape)
    lines = drawing.samples(panels["a"], X, truth, clinic.NAMES)
    plane.frame(panels["a"], "Continuous")
    drawing.samples(panels["b"], counts + 0.2 * nudge, truth, clinic.NAMES)
    panels["b"].set(title="Discrete", xlabel="days of fever", ylabel="earlier visits", box_aspect=1)
    panels["b"].locator_params(integer=True)
    drawing.samples(panels["c"], signs + 0.18 * nudge, truth, clinic.NAMES)
    panels["c"].set(title="Binary", xlabel="cough", ylabel="rash", xticks=[0, 1], yticks=[0, 1], box_aspect=1)
    for line in drawing.samples(panels["d"], X, truth, clinic.NAMES):
        line.set_alpha(0.3)
    for s, mean in enumerate(clinic.MEANS):
        drawing.prototype(panels["d"], mean, s)
    plane.frame(panels["d"], "Classes given by prototypes")
    Regions(panels["e"], plane, rule)
    drawing.samples(panels["e"], X, truth, clinic.NAMES)
    plane.frame(panels["e"], "Classes given by borders")
    figure.legend(handles=lines, loc="outside upper center", ncols=3, markerscale=1.5)


def discriminants(x: np.ndarray, sets: Mapping[str, Any]) -> None:
    figure, panels = plt.subplots(1, len(sets))
    names = [f"g{index}: {name}" for index, name in zip("₀₁₂", clinic.NAMES, strict=True)]
    for axes, (title, values) in zip(panels, sets.items(), strict=True):
        g = np.asarray(values)
        lines = drawing.class_curves(axes, x, g, names)
        winner, floor, band = g.argmax(axis=1), g.min() - 0.16 * np.ptp(g), 0.1 * np.ptp(g)
        for place in drawing.borders(x, winner):
            height = np.interp(place, x, g.max(axis=1))
            axes.plot([place, place], [height, floor], ":o", color="black", markevery=[0], markersize=5)
        for r in np.unique(winner):
            axes.fill_between(x, floor, floor + band, where=winner == r, color=COLOURS[r], alpha=0.3, lw=0)
            axes.text(x[winner == r].mean(), floor + band / 2, clinic.NAMES[r], ha="center", va="center")
        axes.set(title=title, xlabel="marker 2", ylabel="score", xlim=x[[0, -1]], ylim=(floor, None))
    figure.legend(handles=lines, loc="outside upper center", ncols=3)


def lifted(x: np.ndarray, mapped: np.ndarray, truth: np.ndarray, height: float) -> None:
    _, (before, after) = plt.subplots(1, 2, figsize=(WIDTH, 2.8))
    before.axhline(0, color="lightgrey")
    lines = drawing.samples(before, np.c_[x, 0 * x], truth, TWO_CLASSES)
    before.vlines([-(height**0.5), height**0.5], -0.3, 0.3, color="black", linestyle=":")
    before.set(title="Before: no single cut works", xlabel="salt level x", ylim=(-1, 1), yticks=[])
    before.spines["left"].set_visible(False)
    bent = np.linspace(x.min(), x.max(), 100)
    after.plot(bent, bent**2, color="lightgrey")
    lines += drawing.samples(after, mapped, truth, TWO_CLASSES)
    after.axhline(height, color="black")
    after.set(title="After Φ: one line does", xlabel="x", ylabel="x²")
    plt.setp(lines, markersize=7, markeredgewidth=1.4)
    before.legend(loc="upper center", ncols=2)


def cones(e1: np.ndarray, e2: np.ndarray, w: Any, b: float) -> None:
    """The curves are drawn above the line w·x + b = 0, so a wrong line leaves the crease."""
    figure = plt.figure(figsize=(WIDTH, 3.9), layout="none")
    figure.subplots_adjust(left=0.03, right=0.95, bottom=0.11, top=0.92, wspace=0.1)
    w, middle, reach = np.asarray(w, dtype=float), (e1 + e2) / 2, 3.0
    foot = middle - (w @ middle + b) * w / (w @ w)
    line = foot + np.outer(np.linspace(-2.6, 2.6, 60), [-w[1], w[0]]) / np.linalg.norm(w)
    radius, angle = np.meshgrid(np.linspace(0, reach, 10), np.linspace(0, 2 * np.pi, 33))
    titles = {1: "Distance: cones meet in a hyperbola", 2: "Squared: bowls meet in a parabola"}
    for power, title in titles.items():
        axes: Any = figure.add_subplot(1, 2, power, projection="3d", computed_zorder=False)
        for s, e in enumerate((e1, e2)):
            x, y = e[0] + radius * np.cos(angle), e[1] + radius * np.sin(angle)
            axes.plot_surface(
                x, y, radius**power, color=COLOURS[s], alpha=0.2, shade=False, lw=0.3, ec=COLOURS[s]
            )
            axes.plot(*e, 0, "oX"[s], color=COLOURS[s], markersize=9, mec="black")
        crease = np.linalg.norm(line - e1, axis=1) ** power
        axes.plot(*line.T, crease, color="black", linewidth=2.2, label="where they meet")
        axes.plot(*line.T, 0 * crease, "--", color="black", label="the border")
        axes.plot(*np.c_[e1, e2], [0, 0], ":", color="black", linewidth=1)
        for at in (0, 15, 30, 44, 59):
            axes.plot(*line[[at, at]].T, [0, crease[at]], color="grey", linewidth=0.6)
        axes.set(xlabel="marker 1", ylabel="marker 2", zlim=(0, reach**power), title=title)
        axes.set_zlabel("distance" if power == 1 else "distance²")
        axes.set(xticks=[0, 4], yticks=[-2, 0, 2, 4])
        axes.locator_params(axis="z", nbins=4)
        axes.view_init(24, -8)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def prototype_rules(X: np.ndarray, ill: np.ndarray, rules: Mapping[str, tuple[Any, Any, Any]]) -> None:
    """Each rule is its prototypes, their labels, and its decisions at the points of the default plane."""
    figure, panels = plt.subplots(1, len(rules), figsize=(WIDTH, 3.8))
    for axes, (title, (prototypes, labels, decisions)) in zip(panels, rules.items(), strict=True):
        Regions(axes, Plane(), decisions)
        lines = drawing.samples(axes, X, ill, TWO_CLASSES)
        for place, label in zip(prototypes, labels, strict=True):
            drawing.prototype(axes, place, label)
        Plane().frame(axes, title)
    figure.legend(handles=lines, loc="outside right center", markerscale=1.5)
