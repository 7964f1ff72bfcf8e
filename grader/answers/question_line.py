"""The line with which an author introduces a written question: **Question** (`name`, 2 points)."""

import re
from collections.abc import Mapping

from grader.wording import points_in_words

# The name is optional, since an instructor's own notebook may introduce a question without one.
OPENING = re.compile(r"\*\*Question(?:\*\* \(`(?P<name>[^`]+)`)?")
# A remark may follow, after a semicolon.
POINTS = re.compile(r", [\d.]+ points?(?=[);])")
NAME_AND_POINTS = re.compile(r"\(`(?P<name>[\w-]+)`, [\d.]+ points?\b")


def asked_names(text: str) -> list[str]:
    return [opening["name"] for opening in OPENING.finditer(text) if opening["name"]]


def opens_with_question(text: str) -> bool:
    opening = OPENING.match(text)
    return bool(opening and opening["name"])


def from_last_question(text: str) -> str:
    """The text from its last question on, without the prose before that."""
    return text[max((opening.start() for opening in OPENING.finditer(text)), default=0) :]


def without_points(text: str) -> str:
    """An instructor may give a question other points after it was handed out."""
    return POINTS.sub("", text)


def restated(text: str, points: Mapping[str, float]) -> str:
    """The text with each question's points, by name, in place of those that it states."""

    def restate(stated: re.Match[str]) -> str:
        name = stated["name"]
        return f"(`{name}`, {points_in_words(points[name])}" if name in points else stated[0]

    return NAME_AND_POINTS.sub(restate, text)


def without_name_and_points(text: str) -> str:
    """For a reader who hands nothing in."""
    text = re.sub(rf"\*\* {NAME_AND_POINTS.pattern}\)\.", ".**", text)
    return re.sub(rf"{NAME_AND_POINTS.pattern}; ", "(", text)
