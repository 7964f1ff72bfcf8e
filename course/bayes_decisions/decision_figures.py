"""The figures on probabilities, losses and the closing project."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Rectangle

from course.bayes_decisions import drawing
from course.bayes_decisions.drawing import LINES, TWO_CLASSES
from course.datasets import CHARACTERS
from course.style import BLUE, GREY, ORANGE, PURPLE, RED, WIDTH


def hills(mean: Sequence[float], panels: Sequence[tuple[Any, Any]]) -> None:
    """For each covariance matrix, the ellipses at the Mahalanobis distances 1 and 2, and some points."""
    _, row = plt.subplots(1, len(panels), figsize=(WIDTH, 2.9))
    angle = np.linspace(0, 2 * np.pi, 80)
    for axes, (cov, points) in zip(row, panels, strict=True):
        outline = np.linalg.cholesky(cov) @ [np.cos(angle), np.sin(angle)]
        for distance in (1, 2):
            x, y = np.c_[mean].T + distance * outline
            axes.fill(x, y, facecolor=(BLUE, 0.15), edgecolor=BLUE)
            axes.text(x.min() + 0.2, y[x.argmin()], f"q = {distance**2}", va="center")
        for point in points:
            axes.plot(*np.c_[mean, point], ":o", color="black", markersize=5, linewidth=1)
            name, lift = str(point).replace("-", "−"), 0.15 if point[1] >= mean[1] else -0.55
            axes.text(point[0] + 0.15, point[1] + lift, name)
        axes.set(title=f"Covariance {cov[0][1]}: determinant {np.linalg.det(cov):.0f}", aspect="equal")
        axes.set(xlabel="feature 1", ylabel="feature 2", xlim=(-3.5, 5.5), ylim=(-2.4, 2.8))
        axes.set(xticks=[-3, -1, 1, 3, 5], yticks=[-2, 0, 2])


def curves(x: np.ndarray, panels: Mapping[str, tuple[str, Any]], names: Sequence[str] = TWO_CLASSES) -> None:
    """For each title, the label of the y axis and two curves along marker 1, with their crossing marked."""
    figure, row = plt.subplots(1, len(panels), figsize=(WIDTH, 2.9), squeeze=False)
    for axes, (title, (quantity, values)) in zip(row[0], panels.items(), strict=True):
        lines = drawing.class_curves(axes, x, values, names)
        for place in drawing.borders(x, np.argmax(values, axis=1)):
            axes.axvline(place, color="black", linestyle=":", linewidth=1)
            axes.text(place, 0.98, f" {place:.2f}", transform=axes.get_xaxis_transform(), va="top")
        axes.set(title=title, xlabel="marker 1", ylabel=quantity, ylim=(0, 1.15 * np.max(values)))
        axes.locator_params(axis="y", nbins=4)
    figure.legend(handles=lines, loc="outside upper center", ncols=2)


def criteria(x: np.ndarray, densities: np.ndarray, borders: Mapping[str, float]) -> None:
    figure, panels = plt.subplots(2, 2, figsize=(WIDTH, 4.8), sharex=True, sharey=True)
    for axes, (name, border) in zip(panels.flat, borders.items(), strict=True):
        drawing.ErrorAreas(axes, x, top=0.45).show(densities, x > border)
        axes.set(title=f"{name}: border at {border:.3f}".replace("-", "−"), xlim=(-3.5, 5.5))
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)


def arches(panels: Mapping[str, Any]) -> None:
    """For each title, some rules' errors in the two classes, as lines over the prior, and the lowest."""
    figure, row = plt.subplots(1, len(panels), figsize=(WIDTH, 2.9), sharey=True)
    priors = np.linspace(0, 1, 201)
    for axes, (title, errors) in zip(row, panels.items(), strict=True):
        heights = np.c_[1 - priors, priors] @ np.transpose(errors)
        rules = axes.plot([0, 1], heights[[0, -1]], color=PURPLE, linewidth=0.8)
        (lowest,) = axes.plot(priors, heights.min(axis=1), ":", color="black", linewidth=3)
        axes.set(title=title, xlabel="true prior of illness", xlim=(0, 1), ylim=(0, 0.55), xticks=[0, 0.5, 1])
    row[0].set(ylabel="error", yticks=[0, 0.25, 0.5])
    figure.legend([rules[0], lowest], ["one rule", "the lowest line"], loc="outside upper center", ncols=2)


def learning_curves(sizes: Sequence[int], errors: Mapping[str, Any], bayes_error: float) -> None:
    figure, axes = plt.subplots(figsize=(WIDTH, 3.8))
    for index, (name, curve) in enumerate(errors.items()):
        axes.plot(sizes, 100 * np.asarray(curve), marker="osv^DPX"[index], ls=LINES[index % 3], label=name)
    axes.axhline(100 * bayes_error, color="black", label="Bayes error")
    axes.axhspan(0, 100 * bayes_error, color=GREY, alpha=0.15, linewidth=0)
    axes.set(xscale="log", xlabel="training patients", ylabel="true error (%)", ylim=(0, None))
    axes.text(0.5, 0.08, "no classifier can get here", transform=axes.transAxes, ha="center")
    axes.set_xticks(sizes, [str(size) for size in sizes])
    axes.minorticks_off()
    figure.legend(loc="outside right center")


def pages(pictures: Mapping[str, np.ndarray]) -> None:
    """The top left corner of each page, all on one grey scale."""
    _, panels = plt.subplots(2, 2, figsize=(WIDTH, 3.7), sharex=True, sharey=True)
    for axes, (title, picture) in zip(panels.flat, pictures.items(), strict=True):
        axes.imshow(picture[:40, :120], vmin=0, vmax=255, interpolation="nearest")
        axes.set(title=title, xlabel="column", ylabel="row")
        axes.label_outer()


def components(points: np.ndarray, rebuilt: Mapping[int, np.ndarray]) -> None:
    """The text's four points, beside a row of characters for each number of components."""
    _, (plane, page) = plt.subplots(1, 2, figsize=(WIDTH, 2.9), width_ratios=(1, 1.6))
    plane.plot(*points[:2].T, ":", color=GREY)
    plane.plot(*points.T, "o", color=BLUE)
    for name, end in {"u": 0.7 * points[0], "v": 3 * points[2]}.items():
        plane.arrow(0, 0, *end, head_width=0.25, color="black")
        plane.text(end[0] - 0.5, end[1] + 0.5, name, style="italic")
    plane.set(title="Two pixels", xlabel="pixel 1", ylabel="pixel 2", aspect="equal")
    plane.set(xticks=[-4, 0, 4], yticks=[-3, 0, 3], ylim=(-3.8, 3.8))
    page.imshow(np.block([list(row.reshape(-1, 10, 10)) for row in rebuilt.values()]), vmin=0, vmax=1)
    page.set(title="100 pixels, rebuilt", ylabel="components kept", xticks=[])
    page.set_yticks(10 * np.arange(len(rebuilt)) + 4.5, map(str, rebuilt))


def stages(
    page: np.ndarray, decisions: np.ndarray, truth: np.ndarray, costs: Mapping[str, Any], clerk: float
) -> None:
    """What was read on the page's first line, above each pipeline's loss from misreadings and rejections."""
    figure, (line, bars) = plt.subplots(2, figsize=(WIDTH, 4.6), height_ratios=(1, 3.4))
    count = 24
    line.imshow(page[:10, : 10 * count], vmin=0, vmax=255, extent=(0, count, 1, 0), interpolation="nearest")
    for at, (decided, true) in enumerate(zip(decisions[:count], truth, strict=False)):
        line.text(at + 0.5, 1.55, (CHARACTERS + "?")[decided], ha="center", va="center")
        line.text(at + 0.5, 2.45, CHARACTERS[true], ha="center", va="center", color=GREY)
        if decided != true:
            colour, style = (ORANGE, ":") if decided == len(CHARACTERS) else (RED, "-")
            line.add_patch(Rectangle((at + 0.08, 1.1), 0.84, 0.84, fill=False, ec=colour, ls=style, lw=1.5))
    line.set(ylim=(2.9, 0), xticks=[], frame_on=False, title="The whole pipeline at work (? is a rejection)")
    line.set_yticks([0.5, 1.55, 2.45], ["sees", "decides", "truth"])
    line.tick_params(length=0)
    misread, rejected = np.array(list(costs.values())).T
    bars.barh(list(costs), misread, color=BLUE, label="from misreadings")
    ends = bars.barh(list(costs), rejected, left=misread, color=ORANGE, hatch="///", label="from rejections")
    totals = [f"{total:.2f}" for total in misread + rejected]
    bars.bar_label(ends, totals, padding=4, bbox={"facecolor": "white", "edgecolor": "none", "pad": 3})
    bars.axvline(clerk, color="black", linestyle=":", label="all to the clerk", zorder=1.5)
    bars.set(xlabel="mean loss for one character", xlim=(0, 1.08 * (misread + rejected).max()))
    bars.invert_yaxis()
    bars.legend(loc="lower right")
