from itertools import product

import numpy as np


def cats_across_the_folds(cats, folds, honest):
    seen = [cat in cats[folds != fold] for cat, fold in zip(cats, folds, strict=True)]
    return {"leaked": sum(seen), "score": np.where(seen, 100, honest).mean(), "grouped": honest}


def most_harmful_change(x, slopes, epsilon):
    corners = np.array(list(product(*((max(0, level - epsilon), min(1, level + epsilon)) for level in x))))
    rises = (corners - x) @ slopes
    return {"changed": corners[rises.argmax()], "rise": rises.max()}


def three_levels_of_confidence(levels, counts, right):
    stated = np.repeat(levels, counts)
    is_right = np.concatenate([np.arange(count) < hits for count, hits in zip(counts, right, strict=True)])
    worst = max(levels, key=lambda level: abs(100 * is_right[stated == level].mean() - level))
    return {"confidence": stated.mean(), "accuracy": 100 * is_right.mean(), "worst": worst}


def three_policies_for_eggs(chances, good, bad, price):
    y = np.repeat([0, 1], [good.sum(), bad.sum()])
    p = np.r_[np.repeat(chances, good), np.repeat(chances, bad)]
    loss, posteriors = np.array([[0, price], [1, 0]]), np.c_[1 - p, p]
    return {
        "fixed": loss[:, y].mean(axis=1).min(),
        "trusting": loss[posteriors.argmax(axis=1), y].mean(),
        "careful": loss[(posteriors @ loss.T).argmin(axis=1), y].mean(),
    }
