"""Sentences for wrong answers that no declared mistake accounts for."""

import numpy as np

from grader.checks.compare import wrong_entries
from grader.checks.suite import Arguments

TOLERANCE = 1e-5


def wrong_dft_entries(arguments: Arguments, got: np.ndarray, expected: np.ndarray) -> str:
    wrong = np.argwhere(wrong_entries(np.asarray(got), expected, TOLERANCE))
    places = ", ".join(f"[{row}, {column}]" for row, column in wrong)
    return (
        f"{expected.size - len(wrong)} of the {expected.size} entries are right. Look again at {places}. "
        "A slip in the row transforms spoils a whole column; and remember that (−i)·(−i) = −1."
    )


def wrong_decibels(arguments: Arguments, got: np.ndarray, expected: np.ndarray) -> str:
    levels = np.asarray(got)
    wrong = wrong_entries(levels, expected, TOLERANCE)
    if np.allclose(expected[wrong], expected.min()):
        return "Only the weakest frequencies are wrong. Raise every magnitude below `floor` to `floor`."
    if np.allclose(np.sort(levels, axis=None), np.sort(expected, axis=None)):
        return "The values are right but out of place. Zero frequency belongs at [M // 2, N // 2]."
    return f"The result is wrong in {wrong.sum()} of {wrong.size} entries. Check the steps one at a time."
