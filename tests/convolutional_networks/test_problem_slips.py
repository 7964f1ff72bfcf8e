"""The problems, solved by other routes than the worked ones, and with typical slips."""

import numpy as np
import pytest
from sklearn.metrics import precision_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from course import COURSE
from grader.problem.edition import practice_edition
from tests.problems.test_problems import finding, worked


@pytest.mark.parametrize(
    ("name", "slip", "share", "diagnosis"),
    [
        ("audit_the_inspector", lambda a: a | {"precision": 0.745}, 0.5, "that of the trial"),
        ("audit_the_inspector", lambda a: a | {"recall_at_least": 79 / 99}, 0.5, "the recall itself"),
        ("audit_the_inspector", lambda a: a | {"recall_at_least": 0.719}, 0.5, "normal interval"),
        ("audit_the_inspector", lambda a: a | {"precision": 100 * a["precision"]}, 0.5, "per cent"),
        ("plug_the_leak", lambda a: a | {"honest": a["claimed"]}, 0.25, "all the scans of its patient"),
        ("plug_the_leak", lambda a: a | {"honest": 345 - a["honest"]}, 0.25, "counts the wrong"),
        ("plug_the_leak", lambda a: {"honest": a["claimed"], "claimed": a["honest"]}, 0.5, "exchanged"),
        ("open_the_box", lambda a: a | {"w": a["w"][::-1]}, 0.5, "flipped"),
        ("open_the_box", lambda a: a | {"w": np.reshape(a["w"], (3, 3)).T}, 0.5, "transposed"),
        ("open_the_box", lambda a: a | {"b": 0}, 0.75, "not the bias"),
        ("open_the_box", lambda a: {"w": [0] * 9, "b": 0}, 0, "positive"),
    ],
)
def test_a_typical_slip_is_named(name, slip, share, diagnosis):
    found = finding(name, 1, slip(worked(name, 1).answer))
    assert found.share == share and diagnosis in found.message, found


def test_libraries_reach_the_same_answers():
    trial = practice_edition(COURSE, "audit_the_inspector").variant(2)
    weights = (trial.shares / np.bincount(trial.truth))[trial.truth]
    precision = precision_score(trial.truth, trial.answers, average=None, sample_weight=weights)[2]
    assert worked("audit_the_inspector", 2).answer["precision"] == round(precision, 3)

    scans = practice_edition(COURSE, "plug_the_leak").variant(2)
    model, folds = KNeighborsClassifier(1), LeaveOneGroupOut()
    answers = cross_val_predict(model, scans.X, scans.y, groups=scans.patient, cv=folds)
    assert worked("plug_the_leak", 2).answer["honest"] == np.sum(answers == scans.y)

    box = practice_edition(COURSE, "open_the_box").variant(2)
    windows = np.lib.stride_tricks.sliding_window_view(box.x, (3, 3), axis=(2, 3))[box.maps > 0]
    *w, b = np.linalg.lstsq(np.c_[windows.reshape(-1, 9), np.ones(len(windows))], box.maps[box.maps > 0])[0]
    assert finding("open_the_box", 2, {"w": np.round(w), "b": round(b)}).share == 1
