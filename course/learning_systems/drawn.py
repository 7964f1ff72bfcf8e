"""Reads what `plot_classes` drew, whichever Matplotlib calls it used, and explains it."""

import pickle
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any
from unittest.mock import patch

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import rgb_to_hsv, to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Circle
from matplotlib.path import Path

from course.style import BLUE, GREEN, GREY, RED
from grader.checks.forbidden import unwatched

SHAPES = {"circles": [*"o.", "$o$"], "crosses": [*"x+XP", "$x$", r"$\times$"]}
INKS = {"red": RED, "green": GREEN, "other": GREY}
WANTED = ("red circles", "green crosses")
POINT = re.compile(r"\((\S+), (\S+)\)")
Mark = tuple[str, np.ndarray]


def _blank_axes() -> bytes:
    """Unpickling gives pyplot a new figure in a third of the time that building one takes."""
    # A kernel has chosen its backend. In a command, pyplot would start a window toolkit for this figure.
    if matplotlib.get_backend(auto_select=False) is None:
        matplotlib.use("agg")
    with plt.ioff():
        figure, ax = plt.subplots()
    ax.set_prop_cycle(color=[BLUE])  # the same default colour under every style
    pickled = pickle.dumps((figure, ax))
    plt.close(figure)
    return pickled


# Made on import, so that the grader's fork server makes it once for a whole class.
BLANK_AXES = _blank_axes()


def what_is_drawn(function: Callable[..., Any], _: str, X1: np.ndarray, X2: np.ndarray) -> dict[str, Any]:
    """Each kind of mark with its places as text, so that a missing point is a wrong value, not a form."""
    # As in the notebook, `ax` is pyplot's current Axes, so `plt.plot` draws on it too.
    with plt.ioff(), patch.object(plt, "show", lambda *_, **__: None):
        with unwatched():
            figure, ax = pickle.loads(BLANK_AXES)
        try:
            function(ax, X1, X2)
        finally:
            plt.close(figure)
    return _described(ax, np.vstack([X1, X2]))


@unwatched()
def _described(ax: Axes, samples: np.ndarray) -> dict[str, Any]:
    marks = sorted({(kind, *np.round(place, 4) + 0.0) for kind, place in _marks(ax)})
    drawn: dict[str, Any] = {
        wanted: " ".join(f"({x:g}, {y:g})" for kind, x, y in marks if kind == wanted) for wanted in WANTED
    }
    drawn["anything else"] = "; ".join(f"{kind} ({x:g}, {y:g})" for kind, x, y in marks if kind not in WANTED)
    drawn["joined by lines"] = "yes" if _joins_samples(ax, samples) else "no"
    return drawn


def explain(arguments: tuple[Any, ...], got: dict[str, Any], expected: dict[str, Any]) -> str:
    if got["joined by lines"] == "yes":
        return "Lines join the points. Ask for markers alone."
    if not _listed(got):
        return "Nothing was drawn on `ax`. Draw on the Axes that you are given, and make no new figure."
    if got["anything else"]:
        colour, shape = got["anything else"].split()[:2]
        fault = "colour" if colour == "other" else "marker" if shape == "marks" else "colour and the marker"
        return f"Some marks are neither red circles nor green crosses. Look at the {fault} that you ask for."
    kind, name = next(
        pair for pair in zip(WANTED, ("X1", "X2"), strict=True) if got[pair[0]] != expected[pair[0]]
    )
    return f"The {kind} should be at the rows of `{name}`, one each: column 0 across and column 1 up."


def picture(
    figure: Figure, arguments: tuple[Any, ...], got: dict[str, Any], expected: dict[str, Any]
) -> None:
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for ax, title, drawn in zip(panels, ("Yours", "Expected"), (got, expected), strict=True):
        for kind, places in _listed(drawn).items():
            colour, shape = kind.split()
            line = "-" if drawn["joined by lines"] == "yes" else ""
            ax.plot(
                *np.transpose(places), marker=SHAPES.get(shape, "s")[0], color=INKS[colour], linestyle=line
            )
        ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$")


def _listed(drawn: dict[str, Any]) -> dict[str, list[tuple[float, float]]]:
    texts = [(kind, drawn[kind]) for kind in WANTED]
    texts += [(text.partition(" (")[0], text) for text in drawn["anything else"].split("; ")]
    listed: dict[str, list[tuple[float, float]]] = {}
    for kind, text in texts:
        for x, y in POINT.findall(text):
            listed.setdefault(kind, []).append((float(x), float(y)))
    return listed


def _marks(ax: Axes) -> Iterator[Mark]:
    for line in ax.lines:
        outline = _outline(line.get_marker())
        if line.get_visible() and len(outline) and line.get_markersize() > 0:
            face = [line.get_markerfacecolor()] if MarkerStyle(line.get_marker()).is_filled() else []
            kind = f"{_colour([*face, line.get_markeredgecolor()])} {_shape(outline)}"
            yield from ((kind, place) for place in np.asarray(line.get_xydata()))
    for dots in ax.collections:
        if isinstance(dots, PathCollection) and dots.get_visible():
            dots.update_scalarmappable()
            shape = _shape(dots.get_paths()[0])
            inks = [np.asarray(ink) for ink in (dots.get_facecolor(), dots.get_edgecolor()) if len(ink)]
            for index, place in enumerate(np.asarray(dots.get_offsets())):
                yield f"{_colour([ink[index % len(ink)] for ink in inks])} {shape}", place
    for disc in ax.patches:
        if isinstance(disc, Circle) and disc.get_visible():
            yield f"{_colour([disc.get_facecolor(), disc.get_edgecolor()])} circles", np.asarray(disc.center)


def _joins_samples(ax: Axes, samples: np.ndarray) -> bool:
    """A line between other places, such as an axis through the origin, is decoration."""
    for line in ax.lines:
        places = np.asarray(line.get_xydata())
        is_stroked = line.get_linestyle() != "None" and line.get_linewidth() > 0 and len(places) > 1
        if is_stroked and np.isclose(places[:, None], samples).all(axis=2).any(axis=1).all():
            return True
    return False


def _outline(marker: Any) -> Path:
    style = MarkerStyle(marker)
    return style.get_path().transformed(style.get_transform())


def _shape(outline: Path) -> str:
    # The letters come last, because setting one takes longer than all the rest of a check.
    shape_of = {marker: shape for shape, markers in SHAPES.items() for marker in markers}
    for marker in sorted(shape_of, key=len):
        font = FontProperties() if marker.startswith("$") else None
        if np.array_equal(outline.vertices, _vertices(marker, font)):
            return shape_of[marker]
    return "marks"


@cache
def _vertices(marker: str, font: FontProperties | None) -> np.ndarray:
    """A letter's outline follows the style's font, so that is part of the cache's key."""
    return np.asarray(_outline(marker).vertices)


def _colour(inks: list[Any]) -> str:
    """The name of the first ink that shows: a hollow or white marker has the colour of its edge."""
    for *rgb, alpha in map(to_rgba, inks):
        if alpha > 0 and min(rgb) < 0.95:
            hue, saturation, value = rgb_to_hsv(rgb) * (360, 1, 1)
            if saturation < 0.2 or value < 0.2:
                break
            return "red" if hue < 27.5 or hue > 335 else "green" if 70 < hue < 170 else "other"
    return "other"
