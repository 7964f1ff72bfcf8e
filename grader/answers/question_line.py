"""The line with which an author introduces a written question: **Question** (`name`, 2 points)."""

import re

# The name is optional, since an instructor's own notebook may introduce a question without one.
OPENING = re.compile(r"\*\*Question(?:\*\* \(`(?P<name>[^`]+)`)?")
POINTS = re.compile(r", [\d.]+ points?\)")


def asked_names(text: str) -> list[str]:
    return [opening["name"] for opening in OPENING.finditer(text) if opening["name"]]


def opens_with_question(text: str) -> bool:
    opening = OPENING.match(text)
    return bool(opening and opening["name"])


def from_last_question(text: str) -> str:
    """Without the prose that comes before it."""
    return text[max((opening.start() for opening in OPENING.finditer(text)), default=0) :]


def without_points(text: str) -> str:
    """An instructor may give a question other points after it was handed out."""
    return POINTS.sub(")", text)
