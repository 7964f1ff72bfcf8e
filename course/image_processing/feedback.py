"""Sentences for wrong answers that no declared mistake accounts for."""

import numpy as np

from grader.checks.compare import wrong_entries
from grader.checks.suite import Arguments

TOLERANCE = 1e-5
DEFAULT_FLOOR = 1e-6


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
    if not wrong.all() and np.allclose(expected[wrong], 20 * np.log10([*arguments, DEFAULT_FLOOR][1])):
        return "Only the weakest frequencies are wrong. A magnitude below `floor` counts as `floor`."
    if np.allclose(np.sort(levels, axis=None), np.sort(expected, axis=None)):
        return "The values are right but out of place. Zero frequency belongs at [M // 2, N // 2]."
    return f"The result is wrong in {wrong.sum()} of {wrong.size} entries."
