"""The explorers of Bayes regions in a plane."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from course.bayes_decisions import clinic, drawing
from course.bayes_decisions.drawing import COLOURS, Plane, Regions
from course.explore import Explorer, choice, log_slider, new_figure, percent, slider
from course.style import room_for
from course.yours import yours

COVARIANCES = {
    "each class its own": clinic.COVARIANCES,
    "all the same": np.array([clinic.COVARIANCES.mean(axis=0)] * 3),
}


def reject_option(loss_matrix: Callable[[float, float], np.ndarray]) -> Explorer:
    plane = Plane((-4, 6, -5.5, 5.5))
    actions = ("send home", "antiviral", "antibiotic", "refer")
    figure = new_figure(3.5)
    left, right = figure.subplots(1, 2)
    regions = Regions(left, plane)
    outlines = [left.plot([], [], drawing.LINES[s], color=COLOURS[s])[0] for s in range(3)]
    marks = [drawing.prototype(left, mean, s) for s, mean in enumerate(clinic.MEANS)]
    figure.legend(marks, clinic.NAMES, loc="outside left center", markerscale=0.7)
    plane.frame(left, "Decisions, coloured as the bars")
    show_shares = _bars(right, actions, COLOURS, "share of all patients (%)", 110)
    angle = np.linspace(0, 2 * np.pi, 60)
    circle = np.array([np.cos(angle), np.sin(angle)])

    @yours.remembering(2)
    def likelihoods(shapes: str) -> np.ndarray:
        return _likelihoods(plane.points, clinic.MEANS, COVARIANCES[shapes])

    def update(miss: float, referral: float, share: float, shapes: str) -> str:
        priors = np.r_[1 - share, share * clinic.PRIORS[1:] / clinic.PRIORS[1:].sum()]
        p, loss = likelihoods(shapes), loss_matrix(miss, referral)
        decisions = np.asarray(yours.bayes_decide(p, priors, loss), dtype=int)
        regions.show(decisions)
        for outline, mean, cov in zip(outlines, clinic.MEANS, COVARIANCES[shapes], strict=True):
            outline.set_data(mean[:, None] + 2 * np.linalg.cholesky(cov) @ circle)
        # The share of all patients for each decision (a row) and each diagnosis (a column).
        mass = priors * np.transpose([np.bincount(decisions, column, len(actions)) for column in p.T])
        mass /= mass.sum()
        shares = mass.sum(axis=1)
        show_shares(100 * shares)
        missed = mass[0, 1:].sum() / mass[:, 1:].sum()
        return (
            f"Mean loss {(loss * mass).sum():.3f}, "
            f"with {percent(shares[3], 1)} of all patients referred "
            f"and {percent(missed, 1)} of the ill sent home."
        )

    controls = {
        "miss": slider("cost of a miss", 1, 50, 10),
        "referral": slider("cost of referral", 0.05, 2, 0.3, 0.05),
        "share": slider("share who are ill", 0.02, 0.98, 0.2, 0.02),
        "shapes": choice("covariances", COVARIANCES),
    }
    alt = "Regions for three diagnoses with a grey band of referrals between them, and each decision's share."
    return Explorer(figure, update, controls, alt)


def missed_cancer(
    X: np.ndarray, truth: np.ndarray, means: Sequence[Any], covariances: Sequence[Any], priors: np.ndarray
) -> Explorer:
    plane = Plane((-2.5, 4.5, -2.5, 4.5), ("radius, standardised", "texture, standardised"))
    figure = new_figure(3.5)
    left, right = figure.subplots(1, 2)
    regions = Regions(left, plane)
    lines = drawing.samples(left, X, truth, ("benign", "malignant"))
    lines += left.plot([], [], "s", color="black", fillstyle="none", markersize=7, mew=0.5, label="missed")
    figure.legend(handles=lines, loc="outside left center")
    plane.frame(left, "Test patients")
    show_counts = _bars(right, ("false alarms", "missed cancers"), COLOURS, "test patients", 190)

    @yours.remembering(1)
    def likelihoods() -> np.ndarray:
        return _likelihoods(np.vstack([X, plane.points]), means, covariances)

    def update(cost: float) -> str:
        loss = np.array([[0, cost], [1, 0]])
        everywhere = yours.bayes_decide(likelihoods(), priors, loss)
        decisions, on_plane = np.split(np.asarray(everywhere, dtype=int), [len(X)])
        regions.show(on_plane)
        missed, alarms = decisions < truth, decisions > truth
        lines[-1].set_data(*X[missed].T)
        show_counts([alarms.sum(), missed.sum()])
        return (
            f"{missed.sum()} of {truth.sum()} cancers are missed, and {alarms.sum()} of {(truth == 0).sum()} "
            f"benign lumps raise an alarm. Accuracy {percent((decisions == truth).mean())}."
        )

    alt = "Benign and malignant lumps by radius and texture with the Bayes border, and counts of both errors."
    return Explorer(figure, update, {"cost": log_slider("cost of a miss", 0.1, 100, 1)}, alt)


def _likelihoods(X: np.ndarray, means: Any, covariances: Any) -> np.ndarray:
    density = yours.gaussian_density
    return np.column_stack([density(X, mean, cov) for mean, cov in zip(means, covariances, strict=True)])


def _bars(
    axes: Axes, names: Sequence[str], colours: Sequence[str], quantity: str, top: float
) -> Callable[[Any], None]:
    bars = axes.bar(names, 0, color=colours[: len(names)], alpha=0.6)
    axes.set(ylabel=quantity, ylim=(0, top))

    def show(heights: Any) -> None:
        for bar, height in zip(bars, heights, strict=True):
            bar.set_height(height)
        axes.set_ylim(0, room_for(heights, top))

    return show
