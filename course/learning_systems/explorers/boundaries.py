"""Explorers of where a boundary goes: nearest neighbours, a projection, and support vectors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course import datasets
from course.explore import Explorer, Pointer, choice, log_slider, new_figure, slider
from course.learning_systems import plots
from course.learning_systems.samples import labelled, ring, standardised
from course.style import BLUE, GREY, RED, room_for
from course.yours import yours

SOLVER_STEPS = 30_000


def neighbours() -> Explorer:
    apart, together = np.array(datasets.main_set()), np.array(datasets.overlapping_set())
    fresh_apart, fresh_together = (
        np.array(datasets.draw_clouds(250, 1, offset))
        for offset in (datasets.MAIN_OFFSET, datasets.OVERLAPPING_OFFSET)
    )
    figure = new_figure(3.9)
    plane, scores = figure.subplots(1, 2, width_ratios=[3, 1])
    crosses, circles = plots.classes(plane, *np.concatenate([apart, together], axis=1))
    regions = plots.TwoClassRegions(plane, 88)
    bars = scores.bar(["training", "fresh"], [0, 0], color=[GREY, "black"])
    scores.set(ylim=(0, 20), ylabel="wrong (%)", xlabel="samples")

    def update(k: int, overlap: float) -> str:
        X1, X2 = apart + overlap * (together - apart)
        X, y = labelled(X1, X2)
        fresh, fresh_y = labelled(*(fresh_apart + overlap * (fresh_together - fresh_apart)))

        def classify(points: np.ndarray) -> np.ndarray:
            return np.asarray(yours.knn_predict(X, y, points, k))

        on_training, on_fresh = np.split(classify(np.vstack([X, fresh])), [len(X)])
        # A few neighbours leave tiny islands, which only the whole grid finds. Many are slow to count.
        on_grid = classify(regions.grid.points) if k <= 3 else regions.grid.labels(classify)
        crosses.set_data(*X1.T)
        circles.set_data(*X2.T)
        regions.show(on_grid, 0.5)
        errors = [100 * np.mean(on_training != y), 100 * np.mean(on_fresh != fresh_y)]
        for bar, error in zip(bars, errors, strict=True):
            bar.set_height(error)
        scores.set_ylim(0, room_for(errors, 20))
        return "{}-NN gets {:.1f}% of its training samples wrong, and {:.1f}% of fresh ones.".format(
            k, *errors
        )

    controls = {
        "k": slider("neighbours k", 1, 45, 1, step=2),
        "overlap": slider("overlap", 0, 1, 1.0, step=0.05),
    }
    alt = (
        "The regions of a nearest-neighbour classifier, and bars of its errors on training and fresh samples."
    )
    return Explorer(figure, update, controls, alt)


def turn() -> Explorer:
    centre = np.vstack(datasets.main_set()).mean(axis=0)
    X1, X2 = (X - centre for X in datasets.main_set())
    figure = new_figure(3.9)
    panels = figure.subplot_mosaic([["plane", "histogram"], ["plane", "criterion"]], width_ratios=[5, 4])
    plane, histogram, criterion = panels["plane"], panels["histogram"], panels["criterion"]
    plots.classes(plane, X1, X2)
    plane.set(xlim=(-7, 7), ylim=(-6, 6), xlabel="$x_1$, centred", ylabel="$x_2$, centred")
    (axis,) = plane.plot([], [], color="black", linewidth=0.8, zorder=4)
    (tip,) = plane.plot([], [], "kD", zorder=4)
    feet = [plane.plot([], [], ".", color=colour, markersize=4, zorder=5)[0] for colour in (RED, BLUE)]
    edges = np.linspace(-7.5, 7.5, 46)
    counts = [
        histogram.stairs(np.zeros(45), edges, color=RED, fill=True, alpha=0.6, label="crosses"),
        histogram.stairs(np.zeros(45), edges, color=BLUE, linewidth=1.4, label="circles"),
    ]
    histogram.set(xlim=(-7.5, 7.5), ylim=(0, 32), xlabel="w·x", ylabel="samples")
    figure.legend(handles=counts, loc="outside upper right", ncols=2)

    def parts(degrees: float) -> tuple[np.ndarray, float, float]:
        w = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        return w, np.mean(X1 @ w) - np.mean(X2 @ w), np.var(X1 @ w, ddof=1) + np.var(X2 @ w, ddof=1)

    ratios = [gap**2 / spread for _, gap, spread in map(parts, range(181))]
    criterion.plot(ratios, color=GREY)
    (dot,) = criterion.plot([], [], "kD")
    criterion.set(xlabel="angle of w (degrees)", ylabel="J(w)", xticks=range(0, 181, 45))

    def update(angle: int) -> str:
        w, gap, spread = parts(angle)
        axis.set_data(*np.outer([-10, 10], w).T)
        tip.set_data(*np.outer([5.6], w).T)
        for X, foot, count in zip((X1, X2), feet, counts, strict=True):
            foot.set_data(*np.transpose(yours.project(X, w)))
            count.set_data(np.histogram(X @ w, edges)[0])
        dot.set_data([angle], [ratios[angle]])
        wrong = np.sum(X1 @ w * gap < 0) + np.sum(X2 @ w * gap >= 0)
        return (
            f"The projected means are {abs(gap):.2f} apart and the variances add up to {spread:.2f}, so "
            f"J = {ratios[angle]:.1f}.\nA threshold halfway between the means gets {wrong} of 160 wrong."
        )

    angle = slider("angle of w", 0, 180, 80)

    def on_pointer(pointer: Pointer) -> None:
        if pointer.axes is plane:
            angle.value = round(np.degrees(np.arctan2(pointer.y, pointer.x))) % 180
        elif pointer.axes is criterion:
            angle.value = round(pointer.x)

    alt = (
        "Two classes projected on a line that turns, the histograms of the projections, and J for each angle."
    )
    return Explorer(figure, update, {"angle": angle}, alt, on_pointer=on_pointer)


def support_vectors(kernel_svm: Callable[..., Any]) -> Explorer:
    sets = {"overlapping": datasets.overlapping_set(), "main": datasets.main_set(), "ring": ring()}
    figure = new_figure(4.2)
    plane = figure.subplots()
    crosses, circles = plots.classes(plane, *sets["ring"])
    plane.set(xlim=(-4, 4), ylim=(-3, 3), xlabel="$x_1$, standardised", ylabel="$x_2$, standardised")
    regions, margins = plots.TwoClassRegions(plane, 72), plots.curve(plane, "--", 0.6)
    boxes = plots.ringed(plane, np.zeros((0, 2)), marker="s")
    boxes.set(markersize=7.5, markeredgewidth=0.5)

    def update(samples: str, kernel: str, C: float, gamma: float, degree: int) -> str:
        raw, y = labelled(*sets[samples], second=-1)
        X = standardised(raw, raw)
        kernels = {
            "linear": lambda A, B: A @ B.T,
            "polynomial": lambda A, B: yours.polynomial_kernel(A, B, degree, 1.0),
            "RBF": lambda A, B: yours.rbf_kernel(A, B, gamma),
        }
        score, svm = kernel_svm(kernels[kernel], X, y, C=C, max_iter=SOLVER_STEPS)
        on_training, on_grid = np.split(score(np.vstack([X, regions.grid.points])), [len(X)])
        crosses.set_data(*X[y > 0].T)
        circles.set_data(*X[y < 0].T)
        boxes.set_data(*X[svm.support_].T)
        regions.show(on_grid)
        margins.set_path(regions.grid.border(on_grid, -1, 1))
        unfinished = "\nThe solver was cut short, so this is not yet the optimum. Lower C." * svm.fit_status_
        return (
            f"{len(svm.support_)} of the 160 samples are support vectors (boxed), and "
            f"the wrong side holds {np.sum(y * on_training <= 0)}.{unfinished}"
        )

    controls = {
        "samples": choice("samples", sets),
        "kernel": choice("kernel", ["RBF", "polynomial", "linear"]),
        "C": log_slider("penalty C", 0.01, 1000, 10),
        "gamma": log_slider("γ, for RBF", 0.01, 100, 1),
        "degree": slider("degree, polynomial", 1, 6, 2),
    }
    alt = "The regions of a support vector machine, with dashed margins and its support vectors boxed."
    return Explorer(figure, update, controls, alt)
