import numpy as np
from scipy.stats import binomtest, norm
from sklearn import metrics
from sklearn.dummy import DummyClassifier


def model_against_baseline(training, test, right):
    y, y_test = np.repeat(range(3), training), np.repeat(range(3), test)
    baseline = 100 * np.mean(DummyClassifier().fit(y, y).predict(y_test) == y_test)
    return {"baseline": baseline, "lead": 100 * right / len(y_test) - baseline}


def three_kinds_of_bird(counts, k):
    truth, answers = np.divmod(np.repeat(range(9), counts.ravel()), 3)
    precisions, recalls, *_ = metrics.precision_recall_fscore_support(truth, answers)
    return {"precision": precisions[k], "recall": recalls[k], "balanced": recalls.mean()}


def cracks_along_a_score(sound, cracked, threshold):
    scores, truth = np.r_[sound, cracked], np.repeat([0, 1], [len(sound), len(cracked)])
    precisions, recalls, thresholds = metrics.precision_recall_curve(truth, scores)
    at = np.searchsorted(thresholds, threshold)
    return {"recall": recalls[at], "precision": precisions[at], "thorough": precisions[recalls == 1].max()}


def three_folds_by_hand(x, y):
    answers = [min((abs(x[i] - x[j]), y[j]) for j in range(6) if j // 2 != i // 2)[1] for i in range(6)]
    return {"answers": answers, "right": np.sum(answers == y)}


def claim_and_interval(r, n, claim):
    low, high = binomtest(r, n).proportion_ci(2 * norm.cdf(2) - 1, method="wilson")
    assert r / n < claim < 1
    return {"ends": (low, high), "claim": "yes" if low < claim < high else "no"}


def three_learning_curves(curves):
    return {
        "hungry": max(curves, key=lambda letter: np.diff(curves[letter][1])[-1]),
        "underfits": min(curves, key=lambda letter: curves[letter][0][-1]),
        "expected": max(validation[-1] for _, validation in curves.values()),
    }
