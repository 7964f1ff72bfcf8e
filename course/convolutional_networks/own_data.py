"""The data of chapter 5's problems, drawn for one student, and their pictures."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from course.convolutional_networks import plots
from grader.problem.edition import Variant
from grader.student.display import show

GRADES = ("sound", "scratched", "cracked")
PATIENTS, FEATURES = 60, 8


def inspected_parts(rng: np.random.RandomState, stock: Any) -> dict[str, Any]:
    """A trial with about as many parts of each grade, and the grades' shares in production."""
    truth, answers = [], []
    for grade, count in enumerate(rng.randint(70, 190, 3)):
        wrong = (count * rng.uniform(0.03, 0.14, 2)).round().astype(int)
        truth += [grade] * count
        answers += list(np.repeat((grade + np.arange(3)) % 3, [count - wrong.sum(), *wrong]))
    order = rng.permutation(len(truth))
    scratched, cracked = rng.randint(50, 150) / 1000, rng.randint(8, 60) / 1000
    shares = np.array([1 - scratched - cracked, scratched, cracked]).round(3)
    return {"truth": np.array(truth)[order], "answers": np.array(answers)[order], "shares": shares}


def show_trial(trial: Variant) -> None:
    _, panels = plt.subplots(1, 2, figsize=(7, 2.1), sharex=True, sharey=True)
    shares = {"in the trial": np.bincount(trial.truth) / len(trial.truth), "in production": trial.shares}
    for ax, (title, share) in zip(panels, shares.items(), strict=True):
        bars = ax.barh([f"{label}: {name}" for label, name in enumerate(GRADES)], 100 * share)
        ax.bar_label(bars, fmt="%.1f%%", padding=3)
        ax.set(title=title, xlim=(0, 112), xticks=[], ylim=(2.5, -0.5))
    show("The trial has many parts of each grade, while in production nearly all are sound.")


def repeated_scans(rng: np.random.RandomState, stock: Any) -> dict[str, Any]:
    """Patients differ from each other by more than the illness changes them, or one scan from the next."""
    is_ill = rng.permutation(PATIENTS) % 2
    typical = rng.normal(0, 1, (PATIENTS, FEATURES))
    typical += is_ill[:, None] * rng.choice([-1, 1], FEATURES) * rng.uniform(0.3, 0.6)
    patient = rng.permutation(np.repeat(np.arange(PATIENTS), rng.randint(3, rng.randint(7, 13), PATIENTS)))
    X = typical[patient] + rng.normal(0, rng.uniform(0.25, 0.45), (len(patient), FEATURES))
    return {"X": X.round(3), "y": is_ill[patient], "patient": patient}


def show_scans(scans: Variant) -> None:
    _, ax = plt.subplots(figsize=(6, 3.4))
    for patient in range(PATIENTS):
        own = scans.X[scans.patient == patient, :2]
        spokes = np.stack([own, np.broadcast_to(own.mean(axis=0), own.shape)], axis=1).reshape(-1, 2)
        ax.plot(*spokes.T, color="0.75", linewidth=0.6)
    for label, name, look in ((1, "ill", "xC1"), (0, "healthy", ".C0")):
        ax.plot(*scans.X[scans.y == label, :2].T, look, markersize=4, label=name)
    ax.set(xlabel="feature 0", ylabel="feature 1", title="lines join the scans of one patient")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    show("Scans of ill and healthy patients in two features. Each patient's scans form a small cluster.")


def sealed_layer(rng: np.random.RandomState, stock: Any) -> dict[str, Any]:
    """The stock has pictures, and their maps under several secret layers. A mix of layers is a layer."""
    pictures, maps = stock
    mix = rng.choice([-2, -1, 1, 2], len(maps))
    sums = np.tensordot(mix, maps, 1) + rng.normal(0, 0.5, maps.shape[1:])
    return {"x": pictures.astype(float), "maps": np.maximum(sums, 0).round(1), "_mix": mix}


def show_layer(box: Variant) -> None:
    _, (before, after) = plt.subplots(1, 2, figsize=(8.4, 1.7))
    plots.sheet(before, box.x[:, 0] / np.abs(box.x).max(), len(box.x), "box.x", plots.SIGNED)
    plots.sheet(after, box.maps[:, 0] / box.maps.max(), len(box.x), "box.maps", plots.SIGNED)
    show("Four pictures of random noise, and the four feature maps that a hidden layer made of them.")
