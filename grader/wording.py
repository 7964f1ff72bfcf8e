"""Numbers and lists as they stand in a sentence."""

import re
from collections.abc import Sequence
from html import escape


def number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    return f"{count:g} {noun}{'' if count == 1 else 's'}"


def points_in_words(points: float) -> str:
    return counted(points, "point")


def listed(people: Sequence[str], most: int = 12) -> str:
    return "; ".join(people[:most]) + (f" and {len(people) - most} more" if len(people) > most else "")


def name_and_id(name: str, student: str) -> str:
    """A student of a roster without ids has their name for an id."""
    return f"{name} ({student})" if name not in ("", student) else student


def sentence_html(sentence: str) -> str:
    """Escaped text, with `code` set as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(sentence))
