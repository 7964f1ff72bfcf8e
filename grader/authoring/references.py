"""Rewrites a chapter's prose for a notebook that goes out alone, so that it refers only to what it holds."""

import re
from collections.abc import Set

from grader.notebooks.assignment import Assignment

NOTEBOOK_LINK = re.compile(r"\[([^]]+)\]\([\w-]+\.ipynb[^)]*\)")
# Up to a full stop that a space or the end of the line follows.
SENTENCE = re.compile(r"\S.*?(?:[.?!](?: +|$)|$)", re.MULTILINE)
SECTION = re.compile(r"\b[Ss]ection (\d+)\b(?!\.\d)")
HINT = re.compile(r'hint\("(\w+)"\)')


def without_pointers(opening: str) -> str:
    """An opening without its advice on other notebooks and on the chapter as a whole."""

    def kept(sentence: re.Match[str]) -> str:
        return "" if NOTEBOOK_LINK.search(sentence[0]) or " sections " in sentence[0] else sentence[0]

    return SENTENCE.sub(kept, opening)


def standing_alone(text: str, chapter: Assignment, held: Assignment, sections: Set[int | None] | None) -> str:
    """`sections` holds the numbers of those that are kept, or is None for all."""

    def is_absent(reference: re.Match[str] | None) -> bool:
        return reference is not None and sections is not None and int(reference[1]) not in sections

    def with_own_hint(sentence: str) -> str:
        named = HINT.search(sentence)
        if not named or named[1] in held.points or named[1] not in chapter.points:
            return sentence
        return HINT.sub(f'hint("{next(iter(held.points))}")', sentence) if held.points else ""

    text = NOTEBOOK_LINK.sub(r"\1", text).replace(f"{chapter.name}.ipynb", f"{held.name}.ipynb")
    text = SENTENCE.sub(
        lambda sentence: "" if is_absent(SECTION.match(sentence[0])) else with_own_hint(sentence[0]), text
    )
    text = re.sub(r" \(section (\d+)\)", lambda aside: "" if is_absent(aside) else aside[0], text)
    return SECTION.sub(lambda rest: f"{rest[0]} of the full chapter" if is_absent(rest) else rest[0], text)
