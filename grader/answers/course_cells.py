"""Tells the course's cells from the student's, and finds what a student typed into one of the course's.

Most of the course's cells have a digest of their text in their id. So even a cell from an earlier version of
the notebook shows whether it was changed, though not how.
"""

import hashlib
import re
from typing import NamedTuple

from grader.answers.question_line import without_points
from grader.answers.reading import Cell, Notebook

PLACEHOLDER = "YOUR ANSWER HERE"
COURSE_IDS = ("course-", "predict-", "release-")
DIGEST_IN_ID = re.compile(r"course-([0-9a-f]{8})")
COMMENT = re.compile(r"(?m)^\s*#+ *(.*)")


class Typed(NamedTuple):
    """What was typed into a cell of the course's, as a text cell."""

    cell: Cell
    # False where the text that was handed out is unknown, so that the course's own words are still in it.
    is_sure: bool = True


NOTHING = Typed(Cell("markdown", ""))


class CourseCells:
    def __init__(self, blank: Notebook) -> None:
        self._by_id = {cell.id: cell for cell in blank.cells}
        self._texts = {cell.source.strip() for cell in blank.cells} - {PLACEHOLDER}
        self._earlier_digests = blank.earlier_digests

    def __contains__(self, cell: Cell) -> bool:
        return cell.id in self._by_id or cell.id.startswith(COURSE_IDS) or cell.source.strip() in self._texts

    def typed_into(self, cell: Cell, original: Cell | None = None) -> Typed:
        """Of a code cell, only comment lines count. Pass `original` where the id may not lead to it."""
        if self._is_unchanged(cell):
            return NOTHING
        if cell.kind == "markdown" and (appended := _appended(cell)):
            return Typed(_as_text(cell, appended, is_code=False))
        if not original and not DIGEST_IN_ID.match(cell.id) and not self._has_grown(cell):
            return NOTHING
        if (original := original or self._by_id.get(cell.id)) is None:
            return Typed(_as_text(cell, cell.source, cell.kind == "code"), is_sure=False)
        text = without_points(cell.source)
        known = filter(None, map(str.strip, without_points(original.source).split("\n")))
        for line in sorted(known, key=len, reverse=True):
            text = text.replace(line, "", 1)
        return Typed(_as_text(cell, text, original.kind == "code"))

    def _is_unchanged(self, cell: Cell) -> bool:
        return (
            cell.source.strip() in self._texts
            or is_named_after_source(cell)
            or text_digest(cell.source) in self._earlier_digests
        )

    def _has_grown(self, cell: Cell) -> bool:
        """Whether it holds all of the course's text and more. Without a digest, only that suggests typing."""
        original, letters = self._by_id.get(cell.id), iter(cell.source)
        if original is None or original.kind != "markdown" or original.is_answer:
            return False
        return all(letter in letters for letter in original.source.strip())


def text_digest(source: str) -> str:
    return hashlib.sha256(source.strip("\n").encode()).hexdigest()[:8]


def is_named_after_source(cell: Cell) -> bool:
    """Whether it is an unchanged cell of the course, from whichever version."""
    return cell.id.startswith("course-") and cell.id.startswith(f"course-{text_digest(cell.source)}")


def digests_to_keep(earlier: Notebook) -> list[str]:
    """What a release must remember of the one that it replaces, to know that one's cells as unchanged.

    Before version 0.4, a release reworded links and points without giving those cells new ids.
    """
    named = (cell for cell in earlier.cells if DIGEST_IN_ID.match(cell.id))
    reworded = {text_digest(cell.source) for cell in named if not is_named_after_source(cell)}
    return sorted(reworded | earlier.earlier_digests)


def _appended(cell: Cell) -> str:
    """What was typed at the end of an otherwise unchanged cell, from whichever version."""
    text, digest = cell.source.strip("\n"), hashlib.sha256()
    if named := DIGEST_IN_ID.match(cell.id):
        for word in re.finditer(r"\s*\S+", text):
            digest.update(word[0].encode())
            if digest.hexdigest().startswith(named[1]):
                return text[word.end() :]
    return ""


def _as_text(cell: Cell, typed: str, is_code: bool) -> Cell:
    text = "\n".join(COMMENT.findall(typed)) if is_code else typed
    return Cell("markdown", text.strip(), attachments=cell.attachments)
