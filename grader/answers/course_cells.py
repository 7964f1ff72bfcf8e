"""Tells the course's cells from the student's, and finds what a student typed into one of the course's.

A text cell of the course's is handed out with a digest of its text, in its id or else in its metadata. So
even a cell from an earlier version of the notebook shows whether it was changed, though not how. For the
cells that went out before version 0.4 without one, the notebook that they are graded by lists the digests.
"""

import hashlib
import re
from typing import NamedTuple

from grader.answers.question_line import without_points
from grader.answers.reading import Cell, Notebook
from grader.answers.statements import statements
from grader.notebooks.cells import DIGEST_IN_ID, NOTICE, text_digest

PLACEHOLDER = "YOUR ANSWER HERE"
COURSE_IDS = ("course-", "predict-", "release-")
COMMENT = re.compile(r"(?m)^\s*#+ *(.*)")
# What a release wrote before version 0.4. It holds the instructor's terms, so no list could have its digest.
EARLIER_NOTICE = re.compile(
    r"\*\*[^*]+:\*\* [\d.]+ points?\.( Due [\d-]+ [\d:]+ ([\w+-]+|[\w. ]+ Time)\.)?"
    r"( Each day or part of a day after that costs [\d.]+% of the mark\.)?"
)


class Typed(NamedTuple):
    """What was typed into a cell of the course's, as a text cell."""

    cell: Cell
    # False where the text that was handed out is unknown, so that the course's own words are still in it.
    is_sure: bool = True


NOTHING = Typed(Cell("markdown", ""))


class CourseCells:
    def __init__(self, blank: Notebook) -> None:
        self._blank = blank
        self._by_id = {cell.id: cell for cell in blank.cells}
        self._texts = {cell.source.strip() for cell in blank.cells} - {PLACEHOLDER}

    def __contains__(self, cell: Cell) -> bool:
        return cell.id in self._by_id or cell.id.startswith(COURSE_IDS) or cell.source.strip() in self._texts

    def typed_into(self, cell: Cell, original: Cell | None = None) -> Typed:
        """Pass `original` where the id may not lead to it."""
        if self.is_unchanged(cell):
            return NOTHING
        if cell.kind == "markdown" and (appended := _appended(cell)):
            return Typed(_as_text(cell, appended))
        is_identified = original or DIGEST_IN_ID.match(cell.id)
        original = original or self._by_id.get(cell.id)
        if not is_identified and not _is_prose(original or cell):
            return NOTHING
        if original is None or not (is_identified or _holds_all_of(original, cell)):
            return Typed(_as_text(cell, cell.source), is_sure=False)
        text = without_points(cell.source)
        known = filter(None, map(str.strip, without_points(original.source).split("\n")))
        for line in sorted(known, key=len, reverse=True):
            text = text.replace(line, "", 1)
        return Typed(_as_text(cell, text))

    def is_unchanged(self, cell: Cell) -> bool:
        digest = text_digest(cell.source)
        return (
            cell.source.strip() in self._texts
            or digest == cell.handed_out_digest
            or bool({digest, digest_for_any_release(cell, self._blank)} & self._blank.earlier_digests)
            or (cell.id == NOTICE and bool(EARLIER_NOTICE.fullmatch(cell.source)))
        )


def digest_for_any_release(cell: Cell, release: Notebook) -> str:
    """Leaves out the points and the notebook's name, which the instructor chooses."""
    return text_digest(without_points(cell.source).replace(f"{release.assignment}.ipynb", ""))


def is_named_after_source(cell: Cell) -> bool:
    """Whether it is an unchanged cell of the course, from whichever version."""
    return cell.id.startswith("course-") and cell.id.startswith(f"course-{text_digest(cell.source)}")


def digests_to_keep(earlier: Notebook, new: Notebook) -> list[str]:
    """What a release must remember of the one that it replaces, to know that one's cells as unchanged."""
    known = CourseCells(new)
    unknown = (cell for cell in earlier.cells if _is_prose(cell) and not known.is_unchanged(cell))
    digests = {text_digest(cell.source) for cell in unknown}
    return sorted(digests | earlier.earlier_digests | new.earlier_digests)


def _is_prose(cell: Cell) -> bool:
    return cell.kind != "code" and not cell.is_answer


def _holds_all_of(original: Cell, cell: Cell) -> bool:
    """If not, the cell may be from another version, and what was typed cannot be told from the rest."""
    letters = iter(cell.source)
    return all(letter in letters for letter in original.source.strip())


def _appended(cell: Cell) -> str:
    """What was typed at the end of an otherwise unchanged cell, from whichever version."""
    text, digest = cell.source.strip("\n"), hashlib.sha256()
    if cell.handed_out_digest:
        for word in re.finditer(r"\s*\S+", text):
            digest.update(word[0].encode())
            if digest.hexdigest().startswith(cell.handed_out_digest):
                return text[word.end() :]
    return ""


def _as_text(cell: Cell, typed: str) -> Cell:
    """Of code, only comment lines count, unless what was typed makes it no longer Python."""
    is_code = cell.kind == "code" and all(part.kind != "broken" for part in statements(cell.source))
    text = "\n".join(COMMENT.findall(typed)) if is_code else typed
    return Cell("markdown", text.strip(), attachments=cell.attachments)
