"""The block diagrams. Subscripts are Unicode, since Matplotlib's formulas are slow to set."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from course.bayes_decisions import clinic, drawing
from course.style import GREY, WIDTH

Place = tuple[float, float]
KINDS = (
    ("same x, same answer?", "deterministic", "randomised"),
    ("how many features?", "fixed number", "sequential"),
    ("where is the rule from?", "given", "learned"),
)


def machine(decisions: object) -> None:
    """`decisions` are those of some rule at the points of the default plane."""
    _, (diagram, plane) = plt.subplots(1, 2, figsize=(WIDTH, 3.3), width_ratios=(1.75, 1))
    _blank(diagram, "A classifier, and its kinds")
    _box(diagram, (5, 7.6), "\ndecision rule\nd(x)\n")
    for name, height in (("x₁", 8.6), ("x₂", 7.8), ("xₘ", 6.6)):
        diagram.text(1.4, height, name, ha="center", va="center")
        _arrow(diagram, (1.8, height), (3.8, height))
    diagram.text(2.7, 7.2, "⋮", ha="center", va="center")
    _arrow(diagram, (6.2, 7.6), (7.8, 7.6))
    diagram.text(8, 7.6, "class r", va="center")
    for row, (question, first, second) in enumerate(KINDS):
        height = 3.8 - 1.4 * row
        diagram.text(0.2, height, question, va="center", color=GREY)
        diagram.text(4.1, height, first, va="center")
        diagram.text(6.5, height, f"or   {second}", va="center")
    drawing.Regions(plane, drawing.Plane(), decisions)
    drawing.Plane().frame(plane, "The regions of one rule")
    for r, place in enumerate(((-1.8, 0), (3.3, 3), (3.3, -3))):
        plane.text(*place, f"d(x) = {r}\n{clinic.NAMES[r]}", ha="center", va="center")


def maximum() -> None:
    axes = _fan({8.5: "g₀(x)", 5.8: "g₁(x)", 3.1: "g₂(x)"}, "pick the\nlargest")
    axes.text(3.5, 0.8, "⋮", ha="center", va="center")
    _arrow(axes, (6.6, 5), (8.3, 5))
    axes.text(8.4, 5, "class r", va="center")


def sign() -> None:
    axes = _fan({7.8: "g₀(x)", 2.2: "g₁(x)"}, "subtract\ng₀ − g₁")
    _arrow(axes, (6.6, 5), (7.2, 5))
    _box(axes, (7.55, 5), "sign")
    _arrow(axes, (7.9, 5), (8.5, 5))
    axes.text(8.6, 5, "+  class 0\n−  class 1", va="center")


def _fan(functions: dict[float, str], joiner: str) -> Axes:
    """x goes into each function, and all of them into one box."""
    _, axes = plt.subplots(figsize=(WIDTH, 0.7 * len(functions)))
    _blank(axes)
    axes.text(1, 5, "x", ha="center", va="center", size=12)
    for height, name in functions.items():
        _arrow(axes, (1.2, 5), (2.95, height))
        _box(axes, (3.5, height), name)
        _arrow(axes, (4.05, height), (5.45, 5 + (height - 5) / 5))
    _box(axes, (6, 5), joiner)
    return axes


def _blank(axes: Axes, title: str = "") -> None:
    axes.set(xlim=(0, 10), ylim=(0, 10), title=title)
    axes.set_axis_off()


def _box(axes: Axes, place: Place, text: str) -> None:
    frame = {"boxstyle": "round,pad=0.5", "facecolor": "#EEF4F8", "edgecolor": GREY}
    axes.text(*place, text, ha="center", va="center", size=10.5, bbox=frame)


def _arrow(axes: Axes, start: Place, end: Place) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "black"})
