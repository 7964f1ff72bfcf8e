"""Two classes in the plane, and a classifier's regions behind them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from course.learning_systems.samples import Layers, standardised
from course.style import BLUE, CLASS_COLOURS, CLASS_MARKERS, RED
from course.yours import yours

Score = Callable[[np.ndarray], Any]
CROSS_TINT, CIRCLE_TINT = "#FAE6D7", "#DCECF6"
SHADE = LinearSegmentedColormap.from_list("shade", ["white", "#AAAAAA"])
PROBABILITY = LinearSegmentedColormap.from_list("probability", ["#A9D1EA", "white", "#F4C3A0"])


def classes(ax: Axes, X1: np.ndarray, X2: np.ndarray, equal: bool = True) -> tuple[Line2D, Line2D]:
    """Crosses for class 1 and circles for class 2, on axes whose limits then stay as they are."""
    (crosses,) = ax.plot(*X1.T, "x", color=RED, markersize=5, label="class 1", zorder=3)
    (circles,) = ax.plot(*X2.T, "o", color=BLUE, markersize=4.5, fillstyle="none", label="class 2", zorder=3)
    both = np.vstack([X1, X2])
    room = 0.08 * np.ptp(both, axis=0) + 0.2
    low, high = both.min(axis=0) - room, both.max(axis=0) + room
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xlabel="$x_1$", ylabel="$x_2$")
    ax.set_aspect("equal" if equal else "auto")
    return crosses, circles


def ringed(ax: Axes, points: np.ndarray, label: str = "", marker: str = "o") -> Line2D:
    """A black outline round each point."""
    look: dict[str, Any] = {"fillstyle": "none", "markersize": 9, "markeredgewidth": 0.9, "zorder": 4}
    if len(points) > 20:
        look |= {"markersize": 7, "markeredgewidth": 0.4}
    return ax.plot(*np.reshape(points, (-1, 2)).T, marker, color="black", label=label, **look)[0]


def line(ax: Axes, w: np.ndarray, c: float, style: str = "-", label: str = "", colour: str = "black") -> None:
    """The points where w·x = c."""
    foot = np.multiply(w, c / np.dot(w, w))
    ends = foot + np.outer([-100, 100], [-w[1], w[0]]) / np.linalg.norm(w)
    ax.plot(*ends.T, style, color=colour, linewidth=1.2, label=label)


def shadows(ax: Axes, points: np.ndarray, feet: np.ndarray, colour: Any) -> None:
    """Each point's projection, with a faint line to it."""
    ax.plot([points[:, 0], feet[:, 0]], [points[:, 1], feet[:, 1]], color=colour, linewidth=0.4, alpha=0.3)
    ax.plot(*feet.T, "k.", markersize=3, zorder=4)


def histogram(ax: Axes, projections: np.ndarray, like: Line2D) -> None:
    """Filled bars for the crosses and hollow ones for the circles."""
    is_filled = like.get_marker() == "x"
    ax.hist(
        projections,
        14,
        color=like.get_color(),
        edgecolor=like.get_color(),
        fill=is_filled,
        label=str(like.get_label()),
    )
    ax.set(xlabel="w·x", ylabel="samples", ymargin=0.1)


def arrow(ax: Axes, start: Any, vector: Any, label: str = "w") -> None:
    tip = np.add(start, vector)
    ax.annotate(
        "", tuple(tip), tuple(start), arrowprops={"arrowstyle": "-|>", "linewidth": 1.8, "color": "black"}
    )
    ax.annotate(label, tuple(tip), (-11, 2), textcoords="offset points", weight="bold")


class Grid:
    """Points that cover the axes, at which a classifier is asked for its answer."""

    def __init__(self, ax: Axes, steps: int) -> None:
        self.across = np.linspace(*ax.get_xlim(), steps)
        self.up = np.linspace(*ax.get_ylim(), steps * 3 // 4)
        self._mesh = np.meshgrid(self.across, self.up)
        self.points = np.stack(self._mesh, axis=-1).reshape(-1, 2)

    def table(self, values: Any) -> np.ndarray:
        return np.asarray(values, dtype=float).reshape(len(self.up), len(self.across))

    def labels(self, classify: Score) -> np.ndarray:
        """The label at each point, for a classifier that is slow and whose regions are broad.

        It is asked at every third point in each direction, and then at all points near a change of label.
        """
        from scipy.ndimage import maximum_filter, minimum_filter

        points = self.points.reshape(len(self.up), len(self.across), 2)
        sparse = points[::3, ::3]
        coarse = np.reshape(classify(sparse.reshape(-1, 2)), sparse.shape[:2])
        changes = maximum_filter(coarse, 5) != minimum_filter(coarse, 5)
        nearest = np.ix_(*(np.minimum(np.arange(side) + 1, side - 1) // 3 for side in points.shape[:2]))
        labels, is_near = coarse[nearest], changes[nearest]
        if is_near.any():
            labels[is_near] = classify(points[is_near])
        return labels.ravel()

    def contours(self, values: Any) -> Any:
        forms: dict[str, Any] = {"fill_type": "ChunkCombinedCode", "line_type": "ChunkCombinedCode"}
        return contour_generator(*self._mesh, self.table(values), **forms)

    def border(self, values: Any, *levels: float) -> Path:
        contours = self.contours(values)
        return Path.make_compound_path(*(_as_path(contours.lines(level)) for level in levels))


class TwoClassRegions:
    """Tints each class's region, and draws the boundary. `show` takes the scores at `grid.points`."""

    def __init__(self, ax: Axes, steps: int) -> None:
        self.grid = Grid(ax, steps)
        ax.set_facecolor(CIRCLE_TINT)
        self._area = _empty_patch(ax, facecolor=CROSS_TINT, linewidth=0, zorder=0.5)
        self._boundary = curve(ax)

    def show(self, scores: Any, level: float = 0) -> None:
        contours = self.grid.contours(scores)
        self._area.set_path(_as_path(contours.filled(level, np.inf)))
        self._boundary.set_path(_as_path(contours.lines(level)))


def regions(ax: Axes, score: Score, level: float = 0, steps: int = 120) -> np.ndarray:
    """Class 1 is where `score(points)` exceeds `level`. Returns that area as a table of booleans."""
    painted = TwoClassRegions(ax, steps)
    scores = score(painted.grid.points)
    painted.show(scores, level)
    return painted.grid.table(scores) > level


def network_regions(ax: Axes, layers: Layers, training: np.ndarray) -> np.ndarray:
    """For a network with two outputs that was trained on `training`, standardised."""
    return regions(ax, lambda points: np.diff(yours.forward(layers, standardised(points, training))))


def curve(ax: Axes, style: str = "-", width: float = 1.1) -> PathPatch:
    """An empty line of any number of pieces, to be given a path."""
    return _empty_patch(ax, fill=False, linestyle=style, linewidth=width, zorder=2)


def contours(ax: Axes, score: Score, levels: list[float], style: str = "--", width: float = 1.2) -> None:
    grid = Grid(ax, 120)
    curve(ax, style, width).set_path(grid.border(score(grid.points), *levels))


def probabilities(ax: Axes, probability: Score) -> None:
    """Shades by the probability of class 1, with labelled lines of equal probability."""
    grid = Grid(ax, 120)
    table = grid.table(probability(grid.points))
    shading = ax.pcolormesh(grid.across, grid.up, table, cmap=PROBABILITY, vmin=0, vmax=1, shading="gouraud")
    ax.figure.colorbar(shading, label="P(class 1 | x)", shrink=0.85)
    look: dict[str, Any] = {"colors": "black", "linestyles": [":", "-", ":"], "linewidths": 1.1}
    ax.contour(grid.across, grid.up, table, [0.1, 0.5, 0.9], **look).clabel(fontsize=8)


def class_probabilities(panels: Any, X: np.ndarray, labels: np.ndarray, probability: Score) -> None:
    """A panel for each class, shaded by that class's column of `probability(points)`."""
    for label, (ax, shape) in enumerate(zip(panels, ("cross", "circle", "triangle"), strict=True)):
        for drawn in range(len(panels)):
            look = {"color": CLASS_COLOURS[drawn], "markersize": 4}
            ax.plot(*X[labels == drawn].T, CLASS_MARKERS[drawn], **look)
        ax.set(xlim=(-5, 5), ylim=(-3.5, 5.5), title=f"P({shape} | x)", xlabel="$x_1$", ylabel="$x_2$")
        ax.label_outer()
        grid = Grid(ax, 60)
        table = grid.table(np.asarray(probability(grid.points))[:, label])
        shading = ax.pcolormesh(grid.across, grid.up, table, cmap=SHADE, vmin=0, vmax=1, shading="gouraud")
    ax.figure.colorbar(shading, ax=panels, label="probability")


def _empty_patch(ax: Axes, **look: Any) -> PathPatch:
    patch = PathPatch(Path(np.zeros((0, 2))), **look)
    ax.add_artist(patch)
    return patch


def _as_path(contour: Any) -> Path:
    (points,), (codes,) = contour
    return Path(np.zeros((0, 2)) if points is None else points, codes)
