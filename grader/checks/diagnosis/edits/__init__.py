"""Small edits of a program's text, each of which would undo a common slip."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from grader.checks.diagnosis.edits import (
    brackets,
    calls,
    names,
    numbers,
    omissions,
    operators,
    statements,
    steps,
)
from grader.checks.diagnosis.edits.sentences import REPEATABLE
from grader.checks.diagnosis.edits.source import Edit, Source

FAMILIES = (operators, brackets, numbers, names, calls, statements, omissions)
COST_OF_REPEATING = 0.6


def likely_edits(source: Source, most_cost: float) -> list[Edit]:
    """The likeliest first. The order depends on the text and the observed run alone."""
    edits = [edit for family in FAMILIES for edit in family.edits(source) if edit.cost <= most_cost]
    edits += steps.edits(source, most_cost)
    if "np." not in source.text and not any(isinstance(given, np.ndarray) for given in source.case.arguments):
        edits = [edit for edit in edits if not any("np." in new for _, _, new in edit.changes)]
    # At equal cost the later line goes first. It may be a copy of an earlier line, or where a step belongs.
    return sorted([*edits, *_repeated(source, edits)], key=lambda edit: (edit.cost, -edit.line))


def _repeated(source: Source, edits: list[Edit]) -> Iterator[Edit]:
    """Edits that make the same change in several places at once."""
    alike: dict[tuple[str, str], dict[int, Edit]] = defaultdict(dict)
    for edit in edits:
        start, end, text = edit.changes[0]
        is_repeatable = edit.sentence in REPEATABLE or (start == end and "=" in text and "\n" not in text)
        if is_repeatable and len(edit.changes) == 1 and edit.cost <= 2.2:
            alike[source.text[start:end], text].setdefault(start, edit)
    for by_place in alike.values():
        everywhere = [by_place[start] for start in sorted(by_place)]
        by_line = defaultdict(list)
        for edit in everywhere:
            by_line[edit.line].append(edit)
        neighbours = [list(pair) for pair in pairwise(everywhere)]
        for group in [*by_line.values(), everywhere, *neighbours]:
            if len(group) > 1:
                cost = max(edit.cost for edit in group) + COST_OF_REPEATING
                yield group[0]._replace(cost=cost, changes=tuple(edit.changes[0] for edit in group))
