"""The problem of equalizing a small picture by hand."""

from typing import Any

import numpy as np

from course.image_processing import figures, own_data
from grader.problem.declaration import Finding, Worked, problem
from grader.problem.edition import Variant
from grader.problem.form import Field
from grader.student.display import show

PIXELS, WHITE, IN_USE = int(np.prod(own_data.SMALL_SHAPE)), own_data.SMALL_LEVELS - 1, 8
HISTOGRAMS = 600


def _new_levels(running: np.ndarray, white: int = WHITE) -> np.ndarray:
    return (2 * white * running + PIXELS) // (2 * PIXELS)


def varied_histograms(rng: np.random.Generator) -> tuple[Any, Any]:
    """Each has one half to round up, merges one pair of levels, and has an answer of its own."""
    counts = 1 + rng.multinomial(PIXELS - IN_USE, rng.dirichlet(np.ones(IN_USE), 40 * HISTOGRAMS))
    running = counts.cumsum(axis=1)
    new = _new_levels(running)
    rounds_up = (new != np.round(WHITE * running / PIXELS)).any(axis=1)
    telling = rounds_up & ((np.diff(new) == 0).sum(axis=1) == 1)
    distinct = np.sort(np.unique(new[telling], axis=0, return_index=True)[1])
    return counts[telling][distinct[:HISTOGRAMS]].astype(np.uint8), None


def judge(thumbnail: Variant, key: None, new_levels: np.ndarray, merged: np.ndarray) -> Finding:
    old, counts = np.unique(thumbnail.image, return_counts=True)
    running = counts.cumsum()
    truth = _new_levels(running)
    first = int(np.argmin(np.diff(truth)))
    found_pair = sorted(merged) == list(old[first : first + 2])
    wrong = old[new_levels != truth]
    if not len(wrong):
        if found_pair:
            return Finding(1, "Every level is right, and you have seen what was lost.")
        return Finding(0.75, "The table is right. `merged` wants the two old levels that get one new level.")
    slips = {
        "Halves go up. `np.round` sends them to the even neighbour.": np.round(WHITE * running / PIXELS),
        "You have cut the decimals off. Round to the nearest level.": WHITE * running // PIXELS,
        "With 16 levels white is 15, so multiply by L − 1 = 15.": _new_levels(running, WHITE + 1),
        "This picture has 16 levels, not 256, so multiply by 15.": _new_levels(running, 255),
        "Count the pixels at *or* below each level, not only those below.": _new_levels(running - counts),
        "Use the running sum of the counts, not each count alone.": _new_levels(counts),
    }
    cause = next((text for text, table in slips.items() if (new_levels == table).all()), None)
    named = ", ".join(map(str, wrong))
    message = cause or f"Look again at what these old levels become: {named}. Do your counts add up to 40?"
    return Finding(0.5 * (found_pair and len(wrong) == 1), message)


@problem(
    points=2,
    holder="thumbnail",
    answer={
        "new_levels": Field("what the 8 levels in use become, from the darkest up", "whole", IN_USE),
        "merged": Field("the two old levels that can no longer be told apart", "whole", 2, any_order=True),
    },
    stock=varied_histograms,
    draw=own_data.small_picture,
    present=own_data.show_small_picture,
    judge=judge,
    hints=[
        "Make the table of this section: the levels in use, their counts, and the running sum, which ends at 40.",
        "Here $L - 1 = 15$, so each running sum is multiplied by $15/40 = 3/8$. Halves go up.",
    ],
)
def equalize_by_hand(thumbnail: Variant) -> Worked:
    old, counts = np.unique(thumbnail.image, return_counts=True)
    exact = WHITE * counts.cumsum() / PIXELS
    new = np.floor(exact + 0.5).astype(int)
    gaps = np.diff(new)
    lost, widest = int(gaps.argmin()), int(gaps.argmax())
    rows = {
        "level $n$": old,
        "$H(n)$": counts,
        "at or below": counts.cumsum(),
        "times 15/40": exact,
        "$n'$": new,
    }
    lines = [f"| {title} | {' | '.join(f'{value:g}' for value in row)} |" for title, row in rows.items()]
    table = "\n".join([lines[0], "|---" * (IN_USE + 1) + "|", *lines[1:]])
    steps = f"""
{table}

The step up to a level is 15/40 of *its own count*, whatever the old gap was. Level {old[lost + 1]} is so rare
that its step vanishes in the rounding: it joins level {old[lost]}, and no later tone curve can part them.
Level {old[widest + 1]}, with {counts[widest + 1]} pixels, gets a step of {gaps[widest]}. Equalization gives contrast
to what is common, and takes it from what is rare, even if the rare thing is what you were looking for.
"""

    def picture() -> None:
        figures.grids({"Before": thumbnail.image, "Equalized": new[np.searchsorted(old, thumbnail.image)]})
        show("The small picture, and its equalized version, which reaches white.")

    return Worked({"new_levels": new.tolist(), "merged": old[lost : lost + 2].tolist()}, steps, picture)
