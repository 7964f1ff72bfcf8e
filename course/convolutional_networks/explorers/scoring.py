"""Explorers of what a score means."""

import numpy as np
from matplotlib.colors import ListedColormap

from course.convolutional_networks import plots, samples
from course.convolutional_networks.classifiers import cross_validated, nearest_neighbour, score_with_interval
from course.explore import Explorer, choice, new_figure, slider
from course.style import BLUE, GREY, RED, SKY
from course.yours import yours

# How many eights, and how many other digits.
MIXES = {"1 in 2": (200, 200), "1 in 10": (200, 1800), "1 in 100": (18, 1782)}
EXPERIMENTS, DRAWN = 4000, 50


def _eight_scores() -> tuple[np.ndarray, np.ndarray]:
    """Fisher's scores of unseen eights and other digits. The training classes' means score 1 and −1."""
    x, y = map(np.concatenate, zip(samples.training_digits(), samples.held_out_digits(), strict=True))
    X, is_eight = samples.flat(x[:, :, ::2, ::2]), y == 8
    eights, others = X[:2000][is_eight[:2000]], X[:2000][~is_eight[:2000]]
    gap = eights.mean(axis=0) - others.mean(axis=0)
    w = np.linalg.solve(np.cov(eights.T) + np.cov(others.T) + 0.05 * np.eye(len(gap)), gap)
    scores = 2 * (X[2000:] - others.mean(axis=0)) @ w / (gap @ w) - 1
    return scores[is_eight[2000:]], scores[~is_eight[2000:]]


def rare_class() -> Explorer:
    eights, others = _eight_scores()
    figure = new_figure(3)
    counts, grid = figure.subplots(1, 2, width_ratios=[2, 1])
    edges = np.arange(-4, 3.1, 0.2)
    looks = {"other digits": BLUE, "eights": RED}
    lines = [counts.plot([], [], color=c, drawstyle="steps-mid", label=name)[0] for name, c in looks.items()]
    cut = counts.axvline(0, color="black")
    counts.set(xlim=(-4, 3), yscale="symlog", ylim=(0, 300), xlabel="score", ylabel="digits")
    counts.set_yticks([0, 1, 10, 100], ["0", "1", "10", "100"])
    figure.legend(loc="outside upper left", ncols=2)
    grid.imshow([[-0.25, 0.25], [0.25, -0.25]], interpolation="nearest", **plots.SIGNED)
    grid.set(xticks=[0, 1], yticks=[0, 1], xticklabels=["other", "8"], yticklabels=["other", "8"])
    grid.set(xlabel="answer", ylabel="truth")
    cells = [
        grid.text(column, row, "", ha="center", va="center", size=13) for row, column in np.ndindex(2, 2)
    ]

    def update(mix: str, threshold: float) -> str:
        scores = others[: MIXES[mix][1]], eights[: MIXES[mix][0]]
        for line, part in zip(lines, scores, strict=True):
            line.set_data(edges[:-1] + 0.1, np.histogram(part, edges)[0])
        cut.set_xdata([threshold, threshold])
        truth, answers = (
            np.repeat([0, 1], MIXES[mix][::-1]),
            (np.concatenate(scores) >= threshold).astype(int),
        )
        table = np.asarray(yours.confusion_matrix(truth, answers, 2))
        for cell, count in zip(cells, table.ravel(), strict=True):
            cell.set_text(f"{count:.0f}")
        precision, recall = yours.precision_recall(table)
        return (
            f"Accuracy {np.mean(truth == answers):.1%}. "
            f"For the eights, precision {precision[1]:.0%} and recall {recall[1]:.0%}."
        )

    controls = {"mix": choice("eights", MIXES), "threshold": slider("threshold", -2.0, 3.0, 0.0, step=0.1)}
    alt = "A detector's scores for eights and for other digits, its threshold and its confusion matrix."
    return Explorer(figure, update, controls, alt)


def folds() -> Explorer:
    x, y = samples.training_digits()
    X, y = samples.flat(x[:300]), y[:300]
    orders = {"shuffled": np.arange(len(y)), "sorted by digit": np.argsort(y, kind="stable")}
    figure = new_figure(2.8)
    chart, scores = figure.subplots(1, 2, width_ratios=[2, 1])
    shades = ListedColormap(["#e8e8e8", SKY, RED])
    layout = chart.imshow([[0]], shades, vmin=0, vmax=2, extent=(0, len(y), 1, 0), interpolation="nearest")
    chart.set(aspect="auto", yticks=[], xlabel="sample", ylabel="one row for each round")
    chart.set_title("grey: trained on. Held out: blue if right, red if wrong")
    (dots,) = scores.plot([], [], "o", color=BLUE)
    pooled = scores.axvline(0, color=GREY, linestyle=":")
    scores.set(xlim=(-4, 104), ylim=(1, 0), yticks=[], xlabel="the fold's accuracy (%)")

    # Squared distances, less a constant in each row, which does not change who is nearest.
    remoteness = np.vecdot(X, X) - 2 * (X @ X.T)

    def nearest_by_number(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
        """1-NN that is given the samples' numbers, so that no round measures their distances again."""
        return labels[remoteness[new][:, known].argmin(axis=1)]

    def update(k: int, order: str) -> str:
        labels = y[orders[order]]
        is_right = cross_validated(nearest_by_number, orders[order], labels, k) == labels
        held_out = yours.k_folds(len(y), k)
        table = np.zeros((len(held_out), len(y)))
        for row, fold in zip(table, held_out, strict=True):
            row[fold] = 2 - is_right[fold]
        layout.set_data(table)
        percents = [100 * is_right[fold].mean() for fold in held_out]
        dots.set_data(percents, (np.arange(len(table)) + 0.5) / len(table))
        pooled.set_xdata([100 * is_right.mean()] * 2)
        spread = f"{min(percents):.0f}% to {max(percents):.0f}%"
        return f"All folds together: {is_right.mean():.1%}. Single folds: {spread}."

    controls = {"k": slider("folds, k", 2, 20, 5), "order": choice("the samples are", orders)}
    alt = "Which samples each round of cross-validation holds out, and the accuracy on each fold."
    return Explorer(figure, update, controls, alt)


def coverage() -> Explorer:
    figure = new_figure(2.9)
    ax = figure.subplots()
    hits, misses = (ax.plot([], [], "_-", color=c, linewidth=w)[0] for c, w in ((BLUE, 1.2), (RED, 2.6)))
    level = ax.axhline(0, color="black", linestyle=":")
    ax.set(xlim=(0, DRAWN + 1), ylim=(20, 110), yticks=range(20, 101, 20))
    ax.set(xlabel="test set (red: its interval misses the dotted true accuracy)", ylabel="accuracy (%)")

    def interval(method: str, right: int, n: int) -> tuple[float, float]:
        if method == "Wilson's":
            return yours.wilson_interval(right, n, 1.96)
        half_width = 1.96 * np.sqrt(right * (n - right) / n**3)
        return right / n - half_width, right / n + half_width

    def update(accuracy: int, n: int, method: str) -> str:
        rights = np.random.default_rng(0).binomial(n, accuracy / 100, EXPERIMENTS)
        counts, which = np.unique(rights, return_inverse=True)
        ends = 100 * np.array([interval(method, int(right), n) for right in counts], dtype=float)[which]
        holds = (ends[:, 0] <= accuracy) & (accuracy <= ends[:, 1])
        for line, chosen in ((hits, np.flatnonzero(holds[:DRAWN])), (misses, np.flatnonzero(~holds[:DRAWN]))):
            line.set_data(np.repeat(chosen + 1, 3), np.c_[ends[chosen], np.full(len(chosen), np.nan)].ravel())
        level.set_ydata([accuracy, accuracy])
        return (
            f"Of {EXPERIMENTS} test sets, {holds.mean():.0%} give an interval that holds the true accuracy. "
            f"On average it is {np.diff(ends).mean():.1f} points wide."
        )

    controls = {
        "accuracy": slider("true accuracy (%)", 60, 99, 80),
        "n": choice("test samples, n", [10, 25, 100, 400, 1600], 25),
        "method": choice("interval", ["Wilson's", "normal"]),
    }
    alt = "The intervals from fifty test sets, most of which cross the line of the true accuracy."
    return Explorer(figure, update, controls, alt)


def overlap() -> Explorer:
    fresh, fresh_labels = samples.fresh_patches()
    order = np.random.default_rng(0).permutation(300)
    figure = new_figure(2.7)
    pairs, ax = figure.subplots(1, 2)
    title = "held-out patches, above their nearest neighbours"
    tiles = plots.sheet(pairs, np.zeros((10, samples.SIDE, samples.SIDE)), 5, title, plots.PHOTO)
    bars = ax.barh(["cross-\nvalidated", "on fresh\nground"], [0, 0], color=[RED, BLUE], height=0.6)
    ax.axvline(100 / 3, color="black", linestyle=":")
    ax.set(xlim=(0, 100), ylim=(1.5, -0.5), xlabel="accuracy (%). The dotted line is guessing")

    def update(step: int) -> str:
        x, y = (array[order] for array in samples.patches(step))
        X = samples.flat(x)
        claimed = cross_validated(nearest_neighbour, X, y, 5) == y
        real = nearest_neighbour(X, y, samples.flat(fresh)) == fresh_labels
        nearest = nearest_neighbour(X[60:], np.arange(60, len(X)), X[:5])
        tiles.set_data(plots.mosaic(x[np.r_[:5, nearest], 0], 5))
        for bar, is_right in zip(bars, (claimed, real), strict=True):
            bar.set_width(100 * is_right.mean())
        return (
            f"Cross-validated: {score_with_interval(claimed)}. On fresh ground: {score_with_interval(real)}."
        )

    alt = "Patches above their nearest neighbours, and the accuracy by cross-validation and on new patches."
    return Explorer(figure, update, {"step": slider("step (pixels)", 1, samples.SIDE, 1)}, alt)
