"""The problem of the one sample that narrows the street most."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from course.learning_systems import own_data, plots
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show

POINT_SETS, EACH_CLASS = 30, 12
# The best sample to leave out must beat the second best by this factor, and an answer come this near to it.
CLEAR_LEAD, NEAR_ENOUGH = 1.25, 0.95
# A line with less than this share of the margin that its samples allow is no hard-margin line.
SOFT_BELOW = 0.8
WIDER = "the samples that you kept allow a wider street than your line has: the one that a huge C gives."
_ANGLES = np.linspace(-1.2, 1.2, 481)


def _margins_without_each(points: np.ndarray) -> np.ndarray:
    """By trying directions round the upright one, which is near the best for the stock's sets."""
    heights = (points @ [np.sin(_ANGLES), np.cos(_ANGLES)]).reshape(2, EACH_CLASS, -1) * [[[1]], [[-1]]]
    lowest, second = np.sort(heights, axis=1)[:, :2].swapaxes(0, 1)[:, :, None]
    edges = np.where(heights == lowest, second, lowest)
    return (edges + lowest[::-1]).max(axis=2).ravel() / 2


def point_sets(rng: np.random.Generator) -> tuple[Any, Any]:
    stock: list[np.ndarray] = []
    key = []
    while len(stock) < POINT_SETS:
        points = rng.uniform((-100, 3), (100, 85), (2 * EACH_CLASS, 2))
        points[EACH_CLASS:, 1] *= -1
        points = points.round()
        if (np.linalg.norm(points[:, None] - points, axis=2) < 11).sum() > len(points):
            continue  # their numbers would overlap in the picture
        narrowest, *_, second, best = np.sort(_margins_without_each(points))
        # With a second candidate that also helps, the picture alone does not settle it.
        if best > CLEAR_LEAD * second and second > 1.15 * narrowest:
            stock.append(points.astype(np.int8))
            key.append(round(float(best), 3))
    return stock, key


def _margin(survey: Variant, kept: np.ndarray, w: np.ndarray, b: float) -> float:
    return float((survey.y * (survey.X @ w + b))[kept].min() / np.linalg.norm(w))


def judge(survey: Variant, key: Any, leave_out: float, w: np.ndarray, b: float) -> Finding:
    distances = survey.y * (survey.X @ w + b) / np.linalg.norm(w)
    if leave_out not in range(len(distances)):
        return Finding(0, f"`leave_out` is a row of `survey.X`, from 0 to {len(distances) - 1}.")
    kept = np.arange(len(distances)) != leave_out
    margin, needed = distances[kept].min(), NEAR_ENOUGH * key[survey._pick] * survey._scale
    if margin >= needed:
        return Finding(1, f"Without sample {leave_out:g} your line has a margin of {margin:.2f}, the widest.")
    if _margin(survey, kept, -w, -b) >= needed:
        return Finding(
            0.75, "The line is right, but crosses must score above 0: change the signs of w and b."
        )
    if np.sort(distances)[1] >= needed:
        return Finding(0.75, "The line is right, but it leaves out another sample. Rows count from 0.")
    if _margin(survey, kept, w, -b) >= needed:
        return Finding(
            0.75, "The line is right once b changes its sign. The bias b is minus the threshold c."
        )
    if _margin(survey, kept, w[::-1], b) >= needed:
        return Finding(0, "The line is right once the two entries of w change places.")
    if _margin(survey, kept, -w, b) >= needed:
        return Finding(0, "The line is right once w changes its sign, and b keeps its own.")
    if not margin > 0:
        wrong = np.flatnonzero(kept & ~(distances > 0))
        return Finding(
            0,
            f"Your line has {len(wrong)} of the {kept.sum()} samples that you kept on the wrong side, "
            f"such as sample {wrong[0]}. A cross must have w·x + b > 0, and a circle w·x + b < 0.",
        )
    # The best line for the student's choice of sample, by trying every direction.
    turns = np.linspace(0, 2 * np.pi, 1441)
    heights, y = survey.X[kept] @ [np.cos(turns), np.sin(turns)], survey.y[kept]
    possible = (heights[y == 1].min(axis=0) - heights[y == -1].max(axis=0)).max() / 2
    if possible >= needed:
        return Finding(0.5, f"Your margin is {margin:.2f}. That is the right sample, but {WIDER}")
    cause = "Leaving out another sample gives more. Only a support vector can matter: try each."
    if margin < SOFT_BELOW * possible:
        cause += f" Also, {WIDER}"
    return Finding(0, f"Your margin is {margin:.2f}. {cause}")


@problem(
    points=3,
    holder="survey",
    answer={
        "leave_out": Field("the sample's row number", "whole"),
        "w": Field("the hard-margin line of the other 23 ...", count=2),
        "b": Field("... is w·x + b = 0, with the crosses on the positive side"),
    },
    stock=point_sets,
    draw=own_data.crowded_street,
    present=own_data.show_street,
    judge=judge,
    hints=[
        "Throwing away a sample that does not touch the street changes nothing. How many candidates are left?",
        '`SVC(kernel="linear", C=1e6).fit(survey.X, survey.y).support_` gives their row numbers.',
        "`np.delete(survey.X, row, axis=0)` leaves a row out. Fit again without each candidate, "
        "and compare the margins on the samples that remain.",
    ],
)
def widest_street(survey: Variant) -> Worked:
    from sklearn.svm import SVC

    def fitted(*left_out: int) -> Any:
        X, y = np.delete(survey.X, left_out, axis=0), np.delete(survey.y, left_out)
        return SVC(kernel="linear", C=1e6).fit(X, y)

    def width(svm: Any) -> float:
        return float(1 / np.linalg.norm(svm.coef_))

    whole = fitted()
    rivals = {int(row): fitted(row) for row in sorted(whole.support_)}
    best = max(rivals, key=lambda row: width(rivals[row]))
    table = "\n".join(f"| {row} | {width(svm):.2f} |" for row, svm in rivals.items())
    steps = f"""
The support vectors alone hold the street in place, so only they are worth leaving out. With all 24 samples
the margin $1/\\lVert w \\rVert$ is {width(whole):.2f}, and there are {len(rivals)} support vectors. Fit again without each:

| without sample | margin |
|---|---|
{table}

```python
from sklearn.svm import SVC

svm = SVC(kernel="linear", C=1e6).fit(np.delete(survey.X, {best}, axis=0), np.delete(survey.y, {best}))
w, b = svm.coef_[0], svm.intercept_[0]
```

All of them lie equally near the old boundary. What counts is how much room there is *behind* each. That one
sample in 24 can move the boundary so far is the case for the soft margin.
"""

    def picture() -> None:
        _, panels = plt.subplots(1, 2, figsize=(8.4, 4))
        titles = ("all 24", f"without sample {best}")
        for ax, title, svm in zip(panels, titles, (whole, rivals[best]), strict=True):
            own_data.numbered_samples(ax, survey)
            for score, style in ((-1, ":"), (0, "-"), (1, ":")):
                plots.line(ax, svm.coef_[0], score - svm.intercept_[0], style)
            plots.ringed(ax, svm.support_vectors_, marker="s")
            ax.set_title(f"{title}: margin {width(svm):.2f}")
        show(f"A narrow street between all the samples, and a wider one without sample {best}.")

    w, b = rivals[best].coef_[0].round(4).tolist(), round(float(rivals[best].intercept_[0]), 3)
    return Worked({"leave_out": best, "w": w, "b": b}, steps, picture)
