"""A question's rubric, which ends its model answer and so is cleared from students' copies with it:

**Rubric**
- 0.5 points: The blur leaves a flat area as it is.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from grader.wording import number, points_in_words

HEADING = re.compile(r"(?m)^\*\*Rubric\*\*[ \t]*$")
ITEM = re.compile(r"(?s)(\d+(?:[.,]\d+)?) points?:\s+(\S.*)")
END_OF_SOLUTION = re.compile(r"(?m)^.*END (SOLUTION|MARK SCHEME).*$")


@dataclass(frozen=True)
class DeclaredItem:
    text: str
    points: float


def split_rubric(source: str) -> tuple[str, list[DeclaredItem]]:
    """The model answer, and the items under it."""
    answer, *rest = HEADING.split(source, maxsplit=1)
    if not rest:
        return source, []
    items = []
    for entry in filter(str.strip, re.split(r"(?m)^[-*] ", END_OF_SOLUTION.split(rest[0])[0])):
        if not (item := ITEM.fullmatch(entry.strip())):
            raise ValueError(f'Write the rubric item {entry.strip()!r} as "- 0.5 points: what earns them".')
        items.append(DeclaredItem(" ".join(item[2].split()), float(item[1].replace(",", "."))))
    return answer.rstrip(), items


def check_rubric(name: str, source: str, points: float) -> None:
    items = split_rubric(source)[1]
    if items and abs((total := sum(item.points for item in items)) - points) > 1e-6:
        raise ValueError(f"The rubric of {name} adds up to {number(total)}, not {points_in_words(points)}.")


def scaled(items: Sequence[DeclaredItem], points: float) -> list[DeclaredItem]:
    """The items scaled to `points`, in hundredths. Rounding the running total makes them add up exactly."""
    total = sum(item.points for item in items) or 1
    running = accumulate((item.points for item in items), initial=0.0)
    steps = pairwise(round(points * so_far / total, 2) for so_far in running)
    return [
        DeclaredItem(item.text, round(end - start, 2))
        for item, (start, end) in zip(items, steps, strict=True)
    ]


def with_checklist(source: str) -> str:
    """The model answer for someone who marks their own."""
    answer, items = split_rubric(source)
    if not items:
        return answer
    # Markdown's own boxes, "- [ ]", are drawn disabled.
    box = '<label><input type="checkbox"> {} *({})*</label>\n'
    lines = [box.format(item.text, points_in_words(item.points)) for item in items]
    heading = "**Mark your own answer.** Tick each thing that it says, and add up the points:"
    return "\n".join([answer, "", heading, "", *lines])
