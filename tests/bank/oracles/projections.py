import numpy as np
from scipy.optimize import brentq
from sklearn.metrics import accuracy_score, jaccard_score


def fishers_line(mu1, mu2, C1, C2):
    w = np.linalg.solve(C1 + C2, mu1 - mu2)
    return {"w": w, "c": np.mean([w @ mu1, w @ mu2])}


def criterion_of_two_directions(C, step):
    # Four samples whose covariance matrix is exactly C.
    cloud = np.sqrt(1.5) * np.vstack([np.eye(2), -np.eye(2)]) @ np.linalg.cholesky(C).T

    def criterion(w):
        first, second = (cloud + step) @ w, cloud @ w
        return (first.mean() - second.mean()) ** 2 / (first.var(ddof=1) + second.var(ddof=1))

    return {"criteria": [criterion([1, 0]), criterion([1, -1])], "tripled": criterion([3, -3])}


def midpoint_and_best_threshold(first, second):
    projections, truth = np.r_[first, second], np.arange(10) < 4
    c = np.average(projections, weights=np.where(truth, 1 / 4, 1 / 6))
    right = [100 * np.mean((projections >= cut) == truth) for cut in (c, *np.arange(-1, 22, 0.5))]
    return {"c": c, "midpoint": right[0], "best": max(right)}


def overlap_of_two_masks(truth, found):
    pixels = truth.ravel(), found.ravel()
    return {"iou": jaccard_score(*pixels), "accuracy": 100 * accuracy_score(*pixels)}


def canoe_in_the_shade(canoe, water, w, level):
    c = np.mean([canoe, water], axis=0) @ w
    return {"c": c, "grey": np.full(3, level) @ w, "shade": brentq(lambda s: (s * canoe) @ w - c, 0, 1)}
