"""The problem of a score that comes from knowing the patient, and not the illness."""

import matplotlib.pyplot as plt
import numpy as np

from course.convolutional_networks import own_data, plots
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show


def _nearest(scans: Variant, groups: np.ndarray) -> np.ndarray:
    """Each scan's nearest neighbour outside its own group."""
    distances = np.sum((scans.X[:, None] - scans.X) ** 2, axis=2)
    return np.where(groups[:, None] == groups, np.inf, distances).argmin(axis=1)


def _right(scans: Variant, groups: np.ndarray) -> int:
    return int(np.sum(scans.y[_nearest(scans, groups)] == scans.y))


def judge(scans: Variant, key: None, claimed: float, honest: float) -> Finding:
    n = len(scans.y)
    by_scan, by_patient = _right(scans, np.arange(n)), _right(scans, scans.patient)
    if (claimed, honest) == (by_scan, by_patient):
        return Finding(
            1, f"Both are right: {by_scan / n:.0%} is claimed, and new patients get {by_patient / n:.0%}."
        )
    if (honest, claimed) == (by_scan, by_patient):
        return Finding(0.5, "The two counts are exchanged.")
    faults = []
    for name, value, right, held_out in (
        ("claimed", claimed, by_scan, "the scan itself"),
        ("honest", honest, by_patient, "all the scans of its patient"),
    ):
        if value == right:
            continue
        if value == n - right:
            faults.append(f"`{name}` counts the wrong answers. Count the right ones.")
        elif value == round(100 * right / n):
            faults.append(f"`{name}` is in per cent. Give the number of scans.")
        else:
            faults.append(
                f"`{name}` is off. Classify each scan without {held_out}, on the features as they are."
            )
    return Finding(0.25 * (claimed == by_scan) + 0.75 * (honest == by_patient), " ".join(faults))


@problem(
    points=4,
    holder="scans",
    answer={
        "claimed": Field("how many scans are right when one scan is held out at a time", "whole"),
        "honest": Field("how many scans are right in your test for new patients", "whole"),
    },
    draw=own_data.repeated_scans,
    present=own_data.show_scans,
    judge=judge,
    hints=[
        "A new patient has no scan in the training set. So a fold must be all the scans of one patient.",
        "For the claim, `cross_validated(nearest_neighbour, scans.X, scans.y, len(scans.y))` gives the answers.",
        "For each patient `p`, `own = scans.patient == p` marks the fold, and "
        "`nearest_neighbour(scans.X[~own], scans.y[~own], scans.X[own])` classifies it. Add up the right answers.",
    ],
)
def plug_the_leak(scans: Variant) -> Worked:
    n = len(scans.y)
    by_scan, by_patient = _right(scans, np.arange(n)), _right(scans, scans.patient)
    same_patient = np.mean(scans.patient[_nearest(scans, np.arange(n))] == scans.patient)
    steps = f"""
With one scan held out at a time, **{by_scan}** of the {n} are right. But for {same_patient:.0%} of the scans the nearest
neighbour is another scan of the same patient, whose label is sure to agree. Hold out a patient at a time:

```python
honest = 0
for p in np.unique(scans.patient):
    own = scans.patient == p
    honest += np.sum(nearest_neighbour(scans.X[~own], scans.y[~own], scans.X[own]) == scans.y[own])
```

Now **{by_patient}** are right, which is {by_patient / n:.0%}. Even that is less sure than {n} scans suggest, since they
come from only {own_data.PATIENTS} patients.
"""

    def picture() -> None:
        _, ax = plt.subplots(figsize=(6.4, 1.7))
        plots.score_bars(ax, {"a scan held out": by_scan / n, "a patient held out": by_patient / n}, 0.5)
        show("The accuracy with one scan held out, above the lower one with a whole patient held out.")

    return Worked({"claimed": by_scan, "honest": by_patient}, steps, picture)
