"""Draws yours, expected and the difference for a verdict's failing case."""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grader.checks.compare import as_numbers, difference
from grader.checks.verdict import Verdict

MAX_ANNOTATED_SIDE = 6
MIN_PLOTTED_LENGTH = 9


def picture(verdict: Verdict) -> bytes | None:
    """A PNG, or None where numbers say it better."""
    spec, case, outcome = verdict.spec, verdict.case, verdict.outcome
    if case is None or outcome is None or outcome.failure or not spec.reveal:
        return None
    found = difference(outcome.value, case.expected, spec.tolerance, spec.kinds)
    if found is None:
        return None
    # Automatic layout would double the time of a check.
    figure = Figure(figsize=(8.4, 2.9), dpi=90, facecolor="white", constrained_layout=False)
    if (draw := spec.hook("picture")) and found.rung == "wrong":
        figure.subplots_adjust(left=0.08, right=0.98, bottom=0.17, top=0.88, wspace=0.3)
        draw(figure, case.arguments, outcome.value, case.expected)
    elif not _draw_arrays(figure, outcome.value, case.expected):
        return None
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi="figure", metadata={"Software": None})
    return png.getvalue()


def _draw_arrays(figure: Figure, value: Any, expected: Any) -> bool:
    got = as_numbers(value)
    if got is None or not isinstance(expected, np.ndarray) or got.ndim != expected.ndim or not got.size:
        return False
    with np.errstate(all="ignore"):
        got, expected = (each if each.dtype.kind == "c" else each.astype(float) for each in (got, expected))
        panels = {"Yours": got, "Expected": expected}
        if got.shape == expected.shape:
            panels["Yours − expected"] = got - expected
    if np.iscomplexobj(got) or np.iscomplexobj(expected):
        # Show the part that is further off.
        last = list(panels.values())[-1]
        imaginary = np.nan_to_num(np.abs(last.imag)).max() > np.nan_to_num(np.abs(last.real)).max()
        label, part = ("imaginary", np.imag) if imaginary else ("real", np.real)
        panels = {f"{title}, {label} part": part(array) for title, array in panels.items()}
    panels = {title: np.ma.masked_invalid(np.clip(array, -1e300, 1e300)) for title, array in panels.items()}
    if expected.ndim == 2:
        _draw_images(figure, panels)
    elif expected.ndim == 1 and expected.size >= MIN_PLOTTED_LENGTH:
        figure.subplots_adjust(left=0.08, right=0.98, bottom=0.17, top=0.88, wspace=0.3)
        for axes, (title, array) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
            axes.plot(array, ".-", color="#0072B2", linewidth=0.7)
            axes.set(title=title, xlabel="index")
            axes.locator_params(nbins=4)
    else:
        return False
    return True


def _draw_images(figure: Figure, panels: dict[str, Any]) -> None:
    figure.subplots_adjust(left=0.02, right=0.98, bottom=0.1, top=0.88, wspace=0.12)
    both = np.concatenate([array.compressed() for array in list(panels.values())[:2]] + [[0.0]])
    for index, (title, array) in enumerate(panels.items()):
        axes = figure.add_subplot(1, len(panels), index + 1, xticks=[], yticks=[])
        finite = array.compressed() if array.count() else np.zeros(1)
        reach = np.abs(finite).max() or 1.0
        colours, low, high = ("RdBu_r", -reach, reach) if index == 2 else ("gray", both.min(), both.max())
        aspect: Any = "equal" if max(array.shape) <= 3 * min(array.shape) else "auto"
        image = axes.imshow(array, cmap=colours, vmin=low, vmax=high, interpolation="nearest", aspect=aspect)
        axes.set_title(title, fontsize=10, y=1.0)
        rows, columns = array.shape
        axes.set_xlabel(f"{rows} × {columns}, from {_short(finite.min())} to {_short(finite.max())}", size=9)
        if max(array.shape) <= MAX_ANNOTATED_SIDE:
            _annotate(axes, array, image.to_rgba(array))


def _annotate(axes: Axes, array: Any, colours: np.ndarray) -> None:
    for (row, column), number in np.ndenumerate(array.filled(np.nan)):
        is_light = np.isnan(number) or colours[row, column, :3].mean() > 0.5
        ink = "black" if is_light else "white"
        axes.text(column, row, _short(number), ha="center", va="center", fontsize=8, color=ink)


def _short(number: float) -> str:
    return "0" if abs(number) < 1e-12 else f"{number:.3g}"
