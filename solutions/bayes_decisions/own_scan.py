"""The problem of weighing a patient's results, and pricing one more test."""

import matplotlib.pyplot as plt
import numpy as np

from course.bayes_decisions import own_data
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show

# It applies to a probability, and to a price as a share of the cost of a miss.
TOLERANCE = 0.002


def _ratios(patient: Variant) -> tuple[float, float, float]:
    blood, swab, rash = patient.blood, patient.swab, patient.rash
    return blood[0] / (1 - blood[1]), (1 - swab[0]) / swab[1], rash[0] / (1 - rash[1])


def _after(patient: Variant, ratio: float) -> float:
    return patient.prevalence * ratio / (patient.prevalence * ratio + 1 - patient.prevalence)


def _risks(patient: Variant, ill: float) -> tuple[float, float]:
    """The risk of the best decision without a scan, and the risk of doing as the scan says."""
    home, treat = patient.miss * ill, patient.false_alarm * (1 - ill)
    return min(home, treat), home * (1 - patient.scan[0]) + treat * (1 - patient.scan[1])


def _worth(patient: Variant, ill: float) -> float:
    now, by_scan = _risks(patient, ill)
    return max(now - by_scan, 0.0)


def judge(patient: Variant, key: None, probability: float, worth: float) -> Finding:
    def is_price(price: float) -> bool:
        return abs(worth - price) <= TOLERANCE * patient.miss

    blood, swab, rash = _ratios(patient)
    ill = _after(patient, blood * swab * rash)
    if abs(probability - ill) <= TOLERANCE:
        if is_price(_worth(patient, ill)) or is_price(_worth(patient, probability)):
            return Finding(1, "That is how probable the illness is, and what the scan is worth.")
        now, by_scan = _risks(patient, ill)
        if is_price(now):
            cause = "Your price is that of a perfect scan. This one still misses some, and alarms some."
        elif is_price(by_scan):
            cause = "That is the risk that is left after the scan. Its worth is the risk that it removes."
        elif worth < 0:
            cause = "A test cannot be worth less than nothing: you are free to ignore it."
        else:
            cause = (
                "For the worth, compare the least risk now with the mean of the least risks after the scan."
            )
        return Finding(0.5, f"The probability is right. {cause}")
    slips = {
        "The second run of the same blood was certain to agree, so its ratio is 1.": blood**2 * swab * rash,
        "The negative swab is evidence too, with a ratio below 1.": blood * rash,
        "The swab was negative, so it needs the ratio of a negative result.": (
            blood * rash * patient.swab[0] / (1 - patient.swab[1])
        ),
        "A negative result's ratio is (1 − sensitivity) / specificity, not 1 / LR.": (
            blood * rash * (1 - patient.swab[1]) / patient.swab[0]
        ),
    }
    wrong = {text: _after(patient, ratio) for text, ratio in slips.items()} | {
        "Those are the odds. Turn them into a probability.": ill / (1 - ill),
        "Ratios multiply the odds, not the probability.": patient.prevalence * blood * swab * rash,
        "Give the probability as a number from 0 to 1, not in per cent.": 100 * ill,
    }
    otherwise = f"The probability is too {'high' if probability > ill else 'low'}. Round only at the end."
    cause = next((text for text, value in wrong.items() if abs(probability / value - 1) < 0.01), otherwise)
    # One slip costs once: the worth may follow rightly from a probability that is wrong in a known way.
    own = probability / 100 if probability > 1 else probability
    follows = cause != otherwise and worth > 0 and is_price(_worth(patient, own))
    return Finding(0.5 * follows, cause)


@problem(
    points=4,
    holder="patient",
    answer={
        "probability": Field("that the patient is ill, from 0 to 1 (three decimals)"),
        "worth": Field("the most that you would pay for the scan (one decimal)"),
    },
    draw=own_data.patient_with_a_file,
    present=own_data.show_file,
    judge=judge,
    hints=[
        "Work in odds. Every result, negative ones too, has a ratio: its probability in the ill over its "
        "probability in the healthy, *given what you already know*.",
        "Without the scan you take the decision with the lower risk. With it, you would do the same after "
        "each of its two results, and you know how probable each is.",
        "If you do as the scan says, you pay for a miss with probability $P\\,(1 - \\text{sensitivity})$, "
        "and for a false alarm with $(1 - P)(1 - \\text{specificity})$. How much risk does that remove?",
    ],
)
def price_the_scan(patient: Variant) -> Worked:
    blood, swab, rash = _ratios(patient)
    before = patient.prevalence / (1 - patient.prevalence)
    odds = before * blood * swab * rash
    ill = odds / (1 + odds)
    # Rows are the scan's results, negative and positive, and columns the truth.
    (sensitivity, specificity), loss = patient.scan, np.array([[0, patient.miss], [patient.false_alarm, 0]])
    joint = np.array([[specificity, 1 - sensitivity], [1 - specificity, sensitivity]]) * [1 - ill, ill]
    home, treat = loss @ [1 - ill, ill]
    now, after = min(home, treat), (joint @ loss.T).min(axis=1).sum()
    rows = "\n".join(
        f"| {result} | {cells.sum():.3f} | {cells[1] / cells.sum():.3f} | {risks[0]:.1f} | {risks[1]:.1f} |"
        for result, cells in zip(("negative", "positive"), joint, strict=True)
        for risks in [loss @ cells / cells.sum()]
    )
    worth = round(float(abs(now - after)), 1)
    steps = f"""
**The probability.** The odds start at {before:.4f}. The positive blood test multiplies them by {blood:.3f}, and
the rash by {rash:.3f}. A negative result has the ratio $(1 - \\text{{sensitivity}}) / \\text{{specificity}}$, which is
{swab:.3f} for the swab. The second run of the same blood had to agree with the first, so its ratio is 1.
That leaves odds of {odds:.4f}, a probability of **{ill:.3f}**.

**The scan.** As things stand, sending home risks {home:.1f} and treating {treat:.1f}, so you risk {now:.1f}.
After the scan you would choose again:

| result | its probability | then ill with | risk of sending home | risk of treating |
|---|---|---|---|---|
{rows}

Weigh the lower risk of each row by its probability, and you get {after:.1f}. The scan is worth the difference,
**{worth}**. A test is worth something only if one of its results would change your decision, and it is worth
most when you are torn.
"""

    def picture() -> None:
        chances = np.linspace(0, 1, 401)
        _, ax = plt.subplots(figsize=(6.4, 2.8))
        ax.plot(chances, [_worth(patient, chance) for chance in chances])
        ax.plot(ill, worth, "ko", label="your patient")
        ax.set(xlabel="probability of illness before the scan", ylabel="worth of the scan")
        ax.legend()
        show("The scan's worth is a tent: nothing when the diagnosis is nearly sure, most in between.")

    return Worked({"probability": round(ill, 3), "worth": worth}, steps, picture)
