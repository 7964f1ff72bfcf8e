"""Two texts side by side, with the words marked in which they differ, or agree."""

import re
from difflib import SequenceMatcher

from markupsafe import Markup

from grader.notebooks.markup import MAX_CHARACTERS, PASTED

WORD = re.compile(r"\s*(?:\w+|\S)|\s+")
# Comparing takes quadratic time at worst.
MAX_WORDS = 2_000
SHORTEST_SHARED_RUN = 4

# A title, and the text under it.
Side = tuple[str, str]


def side_by_side(left: Side, right: Side, mark_shared: bool = False) -> list[Side]:
    left_html, right_html = _marked(left[1], right[1], mark_shared)
    return [(left[0], left_html), (right[0], right_html)]


def _marked(left: str, right: str, mark_shared: bool) -> tuple[Markup, Markup]:
    words = [WORD.findall(PASTED.sub("(picture)", text)[:MAX_CHARACTERS]) for text in (left, right)]
    if max(map(len, words)) > MAX_WORDS:
        return Markup("").join(words[0]), Markup("").join(words[1])
    bare = [[word.strip() for word in side] for side in words]
    sides: tuple[list[Markup], list[Markup]] = [], []
    for change, a, b, c, d in SequenceMatcher(None, bare[0], bare[1], autojunk=False).get_opcodes():
        is_shared = change == "equal"
        is_marked = (is_shared and b - a >= SHORTEST_SHARED_RUN) if mark_shared else not is_shared
        for side, run in zip(sides, (words[0][a:b], words[1][c:d]), strict=True):
            text = "".join(run)
            space, rest = text[: len(text) - len(text.lstrip())], text.lstrip()
            side.append(Markup("{}<mark>{}</mark>" if is_marked and rest else "{}{}").format(space, rest))
    return Markup("").join(sides[0]), Markup("").join(sides[1])
