"""What a check says and draws when no known mistake fits."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from course.style import BLUE, ORANGE, RED
from grader.checks.compare import wrong_entries
from grader.checks.suite import Arguments


def draw_assignments(figure: Figure, arguments: Arguments, got: Any, expected: np.ndarray) -> None:
    """Each point bears the label that it was given, among the prototypes."""
    X, prototypes, labels = arguments
    seen = "" if X.shape[1] == 2 else f" (2 of {X.shape[1]} features)"
    panels = {"Yours, wrong labels boxed": np.asarray(got, dtype=float), "Expected": expected}
    for axes, (title, given) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        axes.plot(*prototypes[:, :2].T, "*", color=ORANGE, markersize=22)
        axes.update_datalim(X[:, :2])
        for place, label in zip(prototypes[:, :2], labels, strict=True):
            axes.text(*place, str(label), ha="center", va="center", weight="bold")
        for place, label, right in zip(X[:, :2], given, expected, strict=True):
            box = None if label == right else {"edgecolor": RED, "facecolor": "none", "pad": 2}
            axes.text(*place, f"{label:g}", ha="center", va="center", color=BLUE, bbox=box)
        axes.margins(0.15)
        axes.set_aspect("equal", adjustable="datalim")
        axes.set(title=title + seen, xlabel="feature 1; stars are prototypes", ylabel="feature 2")
        axes.locator_params(nbins=4)


def explain_bisector(arguments: Arguments, got: Any, expected: tuple[np.ndarray, float]) -> str:
    if wrong_entries(np.asarray(got[0]), expected[0], 1e-5).any():
        return "`w` is wrong. It is the arrow from `e2` to `e1`, at its full length."
    return "`w` is right, but `b` is not: `w @ x + b` must be 0 at the point halfway between `e1` and `e2`."


def explain_posterior(arguments: Arguments, got: Any, expected: np.ndarray) -> str:
    sums = np.asarray(got, dtype=float).sum(axis=1)
    row = int(np.abs(sums - 1).argmax())
    if abs(sums[row] - 1) > 1e-4:
        return f"Each row must sum to 1, but row {row} of yours sums to {sums[row]:.5g}."
    return "The rows sum to 1, but the shares are wrong. Each is in proportion to likelihood times prior."


def explain_density(arguments: Arguments, got: Any, expected: np.ndarray) -> str:
    factors = np.asarray(got, dtype=float) / expected
    if len(factors) > 1 and factors[0] > 0 and np.allclose(factors, factors[0], rtol=1e-4, atol=0):
        return f"On this input every value is {factors[0]:.4g} times the right one."
    return "The densities are wrong."


def explain_minimax(arguments: Arguments, got: Any, expected: tuple[int, float]) -> str:
    if got[0] == expected[0]:
        return "On this input the index is right, but not the loss, which is that rule's largest class loss."
    return "This is not the rule whose largest class loss is least."
