"""The problem of what a balanced trial says about a factory where faults are rare."""

import matplotlib.pyplot as plt
import numpy as np

from course.convolutional_networks import own_data, plots
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show
from solutions.convolutional_networks.confusion import confusion_matrix
from solutions.convolutional_networks.uncertainty import normal_interval, wilson_interval

CRACKED, TOLERANCE = 2, 0.002


def _table(trial: Variant) -> np.ndarray:
    return confusion_matrix(trial.truth, trial.answers, 3)


def _alarms(trial: Variant) -> np.ndarray:
    """The share of all parts in production that are of each grade, and are called cracked."""
    table = _table(trial)
    return trial.shares * table[:, CRACKED] / table.sum(axis=1)


def _fault(name: str, value: float, right: float, slips: dict[float, str], otherwise: str) -> str:
    if abs(value - right) <= TOLERANCE:
        return ""
    slips = slips | {100 * right: "is in per cent. Give a share, from 0 to 1."}
    near = [why for slip, why in slips.items() if abs(value - slip) <= TOLERANCE * max(1, 100 * (slip > 1))]
    return f"`{name}` {near[0] if near else otherwise}"


def judge(trial: Variant, key: None, recall_at_least: float, precision: float) -> Finding:
    table, alarms = _table(trial), _alarms(trial)
    found, present, called = table[CRACKED, CRACKED], table[CRACKED].sum(), table[:, CRACKED].sum()
    low, high = wilson_interval(found, present, 1.96)
    recall_slips = {
        found / present: "is the recall itself. Give the low end of its interval.",
        high: "is the high end of the interval. Give the low end.",
        normal_interval(found, present, 1.96)[0]: "comes from the normal interval. Use Wilson's.",
        wilson_interval(found, called, 1.96)[0]: "belongs to the precision. Recall divides by a row's sum.",
    }
    precision_slips = {
        found / called: "is that of the trial, where cracks are far commoner than in production."
    }
    faults = [
        _fault(
            "recall_at_least",
            recall_at_least,
            low,
            recall_slips,
            "is off. Only the cracked parts count in n.",
        ),
        _fault(
            "precision",
            precision,
            alarms[CRACKED] / alarms.sum(),
            precision_slips,
            "is off. Divide each row by its sum, and weigh it by its grade's share in production.",
        ),
    ]
    if not any(faults):
        return Finding(
            1, "Both are right. The recall carries over to production, and the precision does not."
        )
    return Finding(faults.count("") / 2, " ".join(filter(None, faults)))


@problem(
    points=4,
    holder="trial",
    answer={
        "recall_at_least": Field("the low end of the 95% interval, from 0 to 1, to three decimals"),
        "precision": Field("in production, from 0 to 1, to three decimals"),
    },
    draw=own_data.inspected_parts,
    present=own_data.show_trial,
    judge=judge,
    hints=[
        "Start from `confusion_matrix(trial.truth, trial.answers, 3)`. Its last row has the cracked parts.",
        "The recall is a share of the cracked parts alone, so that row gives `wilson_interval` both its counts.",
        "Divide each row by its sum, and multiply it by that grade's entry of `trial.shares`. That is the "
        "confusion matrix of production, as shares of all parts. Read the precision from its last column.",
    ],
)
def audit_the_inspector(trial: Variant) -> Worked:
    table, alarms = _table(trial), _alarms(trial)
    found, present = table[CRACKED, CRACKED], table[CRACKED].sum()
    low, precision = wilson_interval(found, present, 1.96)[0], alarms[CRACKED] / alarms.sum()
    rows = "\n".join(
        f"| {name} | {row[CRACKED]} of {row.sum()} | {share:.3f} | {alarm:.4f} |"
        for name, row, share, alarm in zip(own_data.GRADES, table, trial.shares, alarms, strict=True)
    )
    steps = f"""
**The recall.** The inspector found {found} of the {present} cracked parts, which is {found / present:.3f}.
`wilson_interval({found}, {present}, 1.96)` has the low end **{low:.3f}**.

**The precision.** How the inspector treats a part of each grade does not depend on how common the grade is. So keep each
row's rates, and give the rows the weights of production.

| grade | called cracked in the trial | share of production | rate × share |
|---|---|---|---|
{rows}

Of all the alarms, {alarms[CRACKED]:.4f} / {alarms.sum():.4f} = **{precision:.3f}** are real. The trial's own precision,
{found / table[:, CRACKED].sum():.3f}, would promise far too much.
"""

    def picture() -> None:
        _, panels = plt.subplots(1, 2, figsize=(7.4, 3))
        in_production = 10_000 * trial.shares[:, None] * table / table.sum(axis=1, keepdims=True)
        for ax, (title, counts) in zip(
            panels, {"the trial": table, "10,000 parts in production": in_production}.items(), strict=True
        ):
            plots.confusion(ax, counts, own_data.GRADES)
            ax.set_title(title)
        show("The confusion matrix of the trial, and the same rates on 10,000 parts from production.")

    return Worked(
        {"recall_at_least": round(float(low), 3), "precision": round(float(precision), 3)}, steps, picture
    )
