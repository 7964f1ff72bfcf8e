"""The figures on probabilities, losses and the closing project."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Rectangle

from course.bayes_decisions import drawing
from course.bayes_decisions.drawing import LINES, TWO_CLASSES
from course.datasets import CHARACTERS
from course.style import BLUE, GREY, ORANGE, RED, WIDTH


def curves(x: np.ndarray, panels: Mapping[str, tuple[str, Any]], names: Sequence[str] = TWO_CLASSES) -> None:
    """For each title, the label of the y axis and two curves along marker 1, with their crossing marked."""
    figure, row = plt.subplots(1, len(panels), figsize=(WIDTH, 2.9), squeeze=False)
    for axes, (title, (quantity, values)) in zip(row[0], panels.items(), strict=True):
        lines = drawing.class_curves(axes, x, values, names)
        for place in drawing.borders(x, np.argmax(values, axis=1)):
            axes.axvline(place, color="black", linestyle=":", linewidth=1)
            axes.text(place, 0.98, f" {place:.2f}", transform=axes.get_xaxis_transform(), va="top")
        axes.set(title=title, xlabel="marker 1", ylabel=quantity, ylim=(0, 1.15 * np.max(values)))
    figure.legend(handles=lines, loc="outside upper center", ncols=2)


def criteria(x: np.ndarray, densities: np.ndarray, borders: Mapping[str, float]) -> None:
    figure, panels = plt.subplots(2, 2, figsize=(WIDTH, 4.8), sharex=True, sharey=True)
    for axes, (name, border) in zip(panels.flat, borders.items(), strict=True):
        drawing.ErrorAreas(axes, x, top=0.45).show(densities, x > border)
        axes.set(title=f"{name}: border at {border:.3f}".replace("-", "−"), xlim=(-3.5, 5.5))
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)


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
