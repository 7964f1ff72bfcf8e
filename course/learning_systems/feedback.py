"""What a check says and draws when one of the chapter's answers is wrong."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from course.learning_systems import plots
from course.style import CLASS_COLOURS, CLASS_MARKERS, GREY
from grader.checks.compare import difference
from grader.checks.suite import Arguments

TOLERANCE = 1e-5


def neighbour_regions(figure: Figure, arguments: Arguments, got: Any, expected: np.ndarray) -> None:
    """Each query colours the part of the plane that is nearest to it."""
    X_train, y_train, X, k = arguments
    labels, everything = np.unique(y_train), np.vstack([X_train, X])[:, :2]
    if set(labels) <= {0, 1}:
        labels = np.array([1, 0])  # as in the text: crosses, then circles
    low, high = everything.min(axis=0) - 0.4, everything.max(axis=0) + 0.4
    across, up = np.meshgrid(*np.linspace(low, high, 70).T)
    nearest = np.hypot(across[..., None] - X[:, 0], up[..., None] - X[:, 1]).argmin(axis=2)
    shades = ListedColormap([*CLASS_COLOURS[: len(labels)], GREY])
    is_wrong = np.asarray(got) != expected
    for ax, title, answer in _panels(figure, np.asarray(got), expected):
        matches = answer[:, None] == labels
        shade = np.where(matches.any(axis=1), matches.argmax(axis=1), len(labels))
        look: dict[str, Any] = {"cmap": shades, "vmin": 0, "vmax": len(labels)}
        if X.shape[1] == 2:
            extent = (low[0], high[0], low[1], high[1])
            ax.imshow(shade[nearest], extent=extent, origin="lower", aspect="auto", alpha=0.25, **look)
        else:
            ax.scatter(*X[:, :2].T, c=shade, marker="s", s=70, alpha=0.35, **look)
        for label, colour, marker in zip(labels, CLASS_COLOURS, CLASS_MARKERS, strict=False):
            ax.plot(*X_train[y_train == label, :2].T, marker, color=colour, markersize=5, label=label)
        ax.plot(*X[is_wrong, :2].T, "k.", label="differs")
        ax.set(title=f"{title}, k = {k}", xlabel="$x_1$", ylabel="$x_2$")
    figure.subplots_adjust(right=0.85)
    ax.legend(title="label", loc="upper left", bbox_to_anchor=(1.02, 1))


def projected_points(figure: Figure, arguments: Arguments, got: Any, expected: np.ndarray) -> None:
    X, w = arguments
    for ax, title, feet in _panels(figure, np.asarray(got), expected):
        ax.axline((0, 0), tuple(w[:2]), color=GREY, linewidth=1)
        ax.plot([X[:, 0], feet[:, 0]], [X[:, 1], feet[:, 1]], ":", color=GREY)
        ax.plot(*X[:, :2].T, "o", *feet[:, :2].T, "ks")
        ax.set(title=f"{title} (squares)", xlabel="$x_1$", ylabel="$x_2$")
        ax.set_aspect("equal", adjustable="datalim")


def direction_regions(figure: Figure, arguments: Arguments, got: Any, expected: np.ndarray) -> None:
    X1, X2 = arguments
    centre = (X1.mean(axis=0) + X2.mean(axis=0)) / 2
    for ax, title, w in _panels(figure, np.asarray(got, dtype=float), expected):
        _linear_rule(ax, f"{title}: ‖w‖ = {np.linalg.norm(w):.3g}", w, w @ centre, X1, X2)


def threshold_regions(figure: Figure, arguments: Arguments, got: Any, expected: float) -> None:
    w, X1, X2 = arguments
    for ax, title, c in _panels(figure, _number(got), expected):
        _linear_rule(ax, f"{title}: c = {c:.3g}", w, c, X1, X2)


def is_as_good_a_threshold(arguments: Arguments, got: Any, expected: float) -> bool:
    return _errors(_number(got), *arguments) == _errors(expected, *arguments)


def count_threshold_errors(arguments: Arguments, got: Any, expected: float) -> str:
    c = _number(got)
    yours, fewest = _errors(c, *arguments), _errors(expected, *arguments)
    counts = f"Your threshold gets {yours} of the samples wrong, and the best gets {fewest}."
    w, X1, X2 = arguments
    scores = " and ".join(f"{np.sort(X @ w).round(4).tolist()} for class {n}" for n, X in ((1, X1), (2, X2)))
    return f"{counts} The values of w·x are {scores}." if len(X1) + len(X2) <= 12 else counts


def has_the_same_dot_products(arguments: Arguments, got: Any, expected: np.ndarray) -> bool:
    return difference(np.inner(got, got), np.inner(expected, expected), TOLERANCE) is None


def compare_dot_products(arguments: Arguments, got: Any, expected: np.ndarray) -> str:
    yours, wanted = np.inner(got, got), np.inner(expected, expected)
    i, j = np.unravel_index(np.abs(yours - wanted).argmax(), wanted.shape)
    return (
        f"The dot product of your rows {i} and {j} is {yours[i, j]:.6g}, "
        f"but (x·z + 1)² is {wanted[i, j]:.6g}. "
        "Multiplied out, each term of the square is one feature of x times the same feature of z."
    )


def name_logistic_part(arguments: Arguments, got: Any, expected: tuple[Any, ...]) -> str:
    if difference(got[0], expected[0], TOLERANCE):
        return "`dw` is wrong. It is the mean over the samples of (p − y) times the sample."
    return "`dw` is right, but `db` is not. It is the mean of p − y."


def name_wrong_layer(arguments: Arguments, got: Any, expected: list[Any]) -> str:
    """Errors travel backwards too, so the wrong layer nearest to the output is the one to mend."""
    last = len(expected) - 1
    for index in range(last, -1, -1):
        weights, biases = (difference(got[index][part], expected[index][part], TOLERANCE) for part in (0, 1))
        if weights or biases:
            break
    layer = f"the {'output' if index == last else 'hidden'} layer `layers[{index}]`"
    so_far = "" if index == last else "Every later layer is right. "
    if not weights:
        return (
            f"{so_far}In {layer} the weights' gradient is right, "
            "but not the biases'. That is δ's column sums."
        )
    if not biases:
        advice = "That is this layer's input, transposed, times δ."
        return f"{so_far}In {layer} the biases' gradient is right, but not the weights'. {advice}"
    source = (
        "(Y − D)·Y·(1 − Y)"
        if index == last
        else f"the next δ, sent back through the W of `layers[{index + 1}]`, times A·(1 − A)"
    )
    # Any fault on the way forward spoils the output layer's δ too.
    reminder = ", where Y is what `forward` gives" if index == last else ""
    wrong = f"In {layer} the gradients of both weights and biases are wrong."
    return f"{so_far}{wrong} Both come from its δ, which is {source}{reminder}."


def _panels(figure: Figure, got: Any, expected: Any) -> Any:
    return zip(figure.subplots(1, 2), ("Yours", "Expected"), (got, expected), strict=True)


def _number(value: Any) -> float:
    return float(np.asarray(value).item())


def _errors(c: float, w: np.ndarray, X1: np.ndarray, X2: np.ndarray) -> int:
    return int(np.count_nonzero(X1 @ w < c) + np.count_nonzero(X2 @ w >= c))


def _linear_rule(ax: Axes, title: str, w: np.ndarray, c: float, X1: np.ndarray, X2: np.ndarray) -> None:
    if len(w) == 2:
        plots.classes(ax, X1, X2, equal=False)
        plots.regions(ax, lambda points: points @ w - c, steps=20)
    else:
        first, second = (np.column_stack([X @ w, np.arange(len(X))]) for X in (X1, X2))
        plots.classes(ax, first, second, equal=False)
        plots.regions(ax, lambda points: points[:, 0] - c, steps=20)
        ax.set(xlabel="w·x", ylabel="sample")
    ax.set_title(f"{title}, {_errors(c, w, X1, X2)} wrong")
