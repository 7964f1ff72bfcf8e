"""Drawings of networks, of one neuron, and of the characters that a network reads."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from course.datasets import CHARACTERS
from course.style import BLUE, GREY, ORANGE, RED, SKY

MOST_NODES_DRAWN = 10


def network(ax: Axes, sizes: Sequence[int], outputs: Sequence[str] = ()) -> None:
    """A column of nodes for each layer. A tall layer is drawn with its middle left out."""
    columns = [_nodes(size) for size in sizes]
    places = [[(layer, height) for height in nodes.values()] for layer, nodes in enumerate(columns)]
    wires = [wire for left, right in pairwise(places) for wire in product(left, right)]
    ax.add_collection(LineCollection(wires, color=GREY, linewidth=0.4))
    last, top = len(sizes) - 1, max(max(nodes.values()) for nodes in columns)
    for layer, (size, nodes) in enumerate(zip(sizes, places, strict=True)):
        kind = "inputs" if layer == 0 else "outputs" if layer == last else "hidden neurons"
        marker, fill = ("s", "white") if layer == 0 else ("o", ORANGE if layer == last else SKY)
        ax.plot(*np.transpose(nodes), marker, markersize=13, color="black", markerfacecolor=fill)
        ax.text(layer, top + 0.7, f"{size} {kind}", ha="center")
        if size > MOST_NODES_DRAWN:
            ax.text(layer, 0, "⋮", ha="center", va="center", size=16, backgroundcolor="white")
    for index, height in columns[0].items():
        ax.annotate(f"$x_{{{index + 1}}}$", (0, height), (-12, -3), textcoords="offset points", ha="right")
    for index, height in columns[last].items():
        label = f"$y_{{{index + 1}}}$" + (f'  "{outputs[index]}"' if outputs else "")
        ax.annotate(label, (last, height), (12, -3), textcoords="offset points")
    ax.set(xlim=(-0.5, last + 0.5), ylim=(-top - 0.6, top + 1.3))
    ax.set_axis_off()


def neuron(ax: Axes) -> None:
    def box(x: float, y: float, text: str, shape: str, fill: str) -> None:
        outline = {"boxstyle": f"{shape},pad=0.5", "facecolor": fill}
        ax.text(x, y, text, ha="center", va="center", size=12, bbox=outline)

    def wire(start: tuple[float, float], end: tuple[float, float], label: str) -> None:
        ax.annotate(
            "", end, start, arrowprops={"arrowstyle": "-|>", "shrinkA": 18, "shrinkB": 20, "color": GREY}
        )
        x, y = 0.55 * np.array(start) + 0.45 * np.array(end)
        ax.text(x, y + 0.15, label, size=11, ha="right" if start[1] < end[1] else "left")

    for height, index in ((1.5, "1"), (0.5, "2"), (-1.5, "m")):
        box(0, height, f"$x_{index}$", "square", "white")
        wire((0, height), (2, 0), f"$w_{index}$")
    ax.text(0, -0.5, "⋮", ha="center", va="center", size=16)
    box(2, 1.7, "$b$", "square", "white")
    wire((2, 1.7), (2, 0), "")
    box(2, 0, "Σ", "circle", SKY)
    wire((2, 0), (3.6, 0), "$t$")
    box(3.6, 0, "σ", "circle", SKY)
    wire((3.6, 0), (5, 0), "")
    box(5, 0, "$y$", "square", ORANGE)
    for x, text in ((2.1, "weighted sum"), (3.6, "activation"), (5, "output")):
        ax.text(x, -0.85, text, ha="center")
    ax.set(xlim=(-0.8, 5.8), ylim=(-2, 2.2))
    ax.set_axis_off()


def bitmaps(ax: Axes, rows: np.ndarray, across: int) -> None:
    """Square bitmaps, one in each row of the table, laid out as a sheet."""
    side = round(rows.shape[1] ** 0.5)
    tiles = np.pad(rows.reshape(-1, across, side, side), [(0, 0), (0, 0), (1, 1), (1, 1)])
    ax.imshow(np.block([list(line) for line in tiles]), cmap="gray_r", interpolation="nearest")
    ax.set_axis_off()


def reading(panels: Sequence[Axes], bitmap: np.ndarray, outputs: Any) -> None:
    """A character beside the network's 34 outputs for it."""
    left, right = panels
    left.imshow(bitmap.reshape(10, 10), cmap="gray_r", vmin=0, vmax=1)
    left.set(title="input", xlabel="column", ylabel="row")
    winner = int(np.argmax(outputs))
    colours = [RED if label == winner else BLUE for label in range(len(CHARACTERS))]
    right.bar(list(CHARACTERS), outputs, color=colours)
    right.set(
        title=f'the largest output is "{CHARACTERS[winner]}"', xlabel="class", ylabel="output", ylim=(0, 1)
    )
    right.margins(x=0.01)


def _nodes(size: int) -> dict[int, float]:
    """The height of each node that is drawn, by its index."""
    if size <= MOST_NODES_DRAWN:
        return {index: (size - 1) / 2 - index for index in range(size)}
    half = 4 if size > 50 else 3
    heights = [*range(half, 0, -1), *range(-1, -half - 1, -1)]
    return dict(zip([*range(half), *range(size - half, size)], heights, strict=True))
