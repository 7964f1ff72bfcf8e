"""A notebook file as plain cells. It asks for much less than nbformat does, so that damage costs little."""

import json
import re
import string
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.files import MEGABYTE
from grader.notebooks.cells import DIGEST_IN_ID

MAX_FILE_BYTES = 256 * MEGABYTE
MAX_CELLS = 5_000
MAX_LINES = 50_000
MAX_SOURCE_CHARACTERS = 2_000_000
MAX_PICTURE_CHARACTERS = 20 * MEGABYTE
BASE64 = f"{string.ascii_letters}{string.digits}+/=".encode()
# The megabytes that a self-contained notebook carries in its first cell are no part of the student's work.
FINDS_THE_COURSE = "def _find_course("
PACKED_COURSE = re.compile(r"[A-Za-z0-9+/=]{200,}")
PICTURE_SIGNATURES = {
    "image/png": "iVBORw0KGg",
    "image/jpeg": "/9j/",
    "image/gif": "R0lGOD",
    "image/webp": "UklGR",
}
INLINE_PICTURE = re.compile(r'src="data:image/\w+;base64,([^"]*)"')
SKIP_TAG = "skip-execution"
MAX_PRINTED = 5_000
CONFLICT_MARKER = re.compile(rb"^<{7} ", re.MULTILINE)
OTHER_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip archive", b"<": "a web page"}


class Unreadable(ValueError):
    """Its message completes a sentence that starts with the file's name."""


@dataclass(frozen=True, eq=False)
class Cell:
    kind: str
    source: str
    # nbgrader's id, or else Jupyter's.
    id: str = ""
    # The pasted pictures by file name and media type, in base64.
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    # The saved outputs, unchecked. They are most of a file's size, and few are ever looked at.
    outputs: list[Any] = field(default_factory=list)
    # Whether it has the tag with which nbgrader passes over a cell.
    is_skipped: bool = False
    # Whether nbgrader's metadata makes it a cell for the student to fill in.
    is_answer: bool = False
    # Of the text with which the course handed it out, if its id or its metadata says.
    handed_out_digest: str = ""

    @property
    def saved_error(self) -> str:
        """The type of the exception that ended it in the student's own kernel."""
        return next(filter(None, (_field(output, "ename", str) for output in self.outputs)), "")

    @cached_property
    def figures(self) -> tuple[str, ...]:
        """The saved pictures, in base64."""
        found: list[str] = []
        for bundle in (_field(output, "data", dict) for output in self.outputs):
            plain = [picture for kind in PICTURE_SIGNATURES if (picture := _picture(bundle, kind))][:1]
            found += plain or filter(picture_type, INLINE_PICTURE.findall(_text(bundle.get("text/html"))))
        return tuple(found)

    @cached_property
    def printed(self) -> str:
        """The start of the saved text, results and errors."""
        text = ""
        for output in self.outputs:
            if len(text) < MAX_PRINTED and isinstance(output, dict):
                bundle = _field(output, "data", dict)
                shown = "" if PICTURE_SIGNATURES.keys() & bundle.keys() else _text(bundle.get("text/plain"))
                error = ": ".join(_text(output[key]) for key in ("ename", "evalue") if key in output)
                text += _text(output.get("text")) + "".join(f"{line}\n" for line in (shown, error) if line)
        return text[:MAX_PRINTED]


@dataclass(frozen=True, eq=False)
class Notebook:
    cells: list[Cell]
    # What the metadata says it is, and the chapter that it was cut from.
    assignment: str = ""
    chapter: str = ""
    # The major and minor version of the Python that last ran it, if it says.
    python: tuple[int, ...] = ()
    # Digests of texts that earlier versions of it handed out. See `course_cells`.
    earlier_digests: frozenset[str] = frozenset()


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Unreadable(f"is larger than {MAX_FILE_BYTES // MEGABYTE} MB. Clear its outputs.")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be opened: {error.strerror}.") from error


def load_notebook(path: Path) -> Notebook:
    return parse_notebook(read_bytes(path))


def parse_notebook(content: bytes) -> Notebook:
    try:
        return from_json(json.loads(content, strict=False))
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise Unreadable(_why_not_json(content, error)) from error
    except Unreadable:
        raise
    except ValueError as error:
        raise Unreadable("is damaged: it holds a number that is far too long.") from error


def from_json(stored: Any) -> Notebook:
    cells = _field(stored, "cells", list)
    for sheet in _field(stored, "worksheets", list):  # format 3
        cells = cells + _field(sheet, "cells", list)
    if not isinstance(stored, dict) or not {"cells", "worksheets"} & stored.keys():
        raise Unreadable("is not a notebook: it has no cells.")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS:,} cells.")
    read = [_cell(cell) for cell in cells if isinstance(cell, dict)]
    filled = [cell.source for cell in read if cell.source.strip()]
    if len(filled) == 1 and re.match(r'\s*\{\s*"(?:cells|metadata|nbformat)":', filled[0]):
        return parse_notebook(filled[0].encode())  # the file's text, pasted into a new notebook
    if sum(len(cell.source) for cell in read if cell.kind == "code") > MAX_SOURCE_CHARACTERS:
        raise Unreadable(f"has more than {MAX_SOURCE_CHARACTERS:,} characters of code.")
    if sum(cell.source.count("\n") for cell in read) > MAX_LINES:
        raise Unreadable(f"has more than {MAX_LINES:,} lines.")
    course = _field(_field(stored, "metadata", dict), "course", dict)
    language = _field(_field(stored, "metadata", dict), "language_info", dict)
    python = tuple(map(int, re.findall(r"[0-9]{1,3}", _text(language.get("version")))[:2]))
    earlier = frozenset(map(_text, _field(course, "earlier_digests", list)))
    return Notebook(read, _text(course.get("assignment")), _text(course.get("chapter")), python, earlier)


def _why_not_json(content: bytes, error: Exception) -> str:
    start = content[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        return "is empty."
    for signature, what in OTHER_FORMATS.items():
        if start.startswith(signature):
            return f"is {what}, not a notebook."
    if CONFLICT_MARKER.search(content):
        return "has a merge conflict: Git's markers (<<<<<<<) are still in it."
    if start.startswith(b"{") and isinstance(error, UnicodeDecodeError) and error.end < len(content):
        return "was saved in an encoding other than UTF-8, as some text editors do. Save it again as UTF-8."
    if start.startswith(b"{"):
        return "is cut short or damaged: it is not valid JSON."
    return "is not a notebook: it is not JSON."


def _cell(cell: dict[str, Any]) -> Cell:
    metadata = _field(cell, "metadata", dict)
    name = _text(_field(metadata, "nbgrader", dict).get("grade_id") or cell.get("id") or metadata.get("id"))
    attachments = {
        _text(title): {kind: picture}
        for title, bundle in _field(cell, "attachments", dict).items()
        for kind in PICTURE_SIGNATURES
        if (picture := _picture(bundle, kind))
    }
    source = _text(cell.get("source", cell.get("input"))).replace("\r\n", "\n").replace("\r", "\n")
    if FINDS_THE_COURSE in source:
        source = PACKED_COURSE.sub("", source)
    outputs, is_skipped = _field(cell, "outputs", list), SKIP_TAG in _field(metadata, "tags", list)
    is_answer = _field(metadata, "nbgrader", dict).get("solution") is True
    named = DIGEST_IN_ID.match(name)
    digest = named[1] if named else _field(_field(metadata, "course", dict), "digest", str)
    kind = _text(cell.get("cell_type"))
    return Cell(kind, source, name, attachments, outputs, is_skipped, is_answer, digest)


def picture_type(encoded: str) -> str | None:
    """The media type of a picture. Anything but clean base64 has none: formgrader does not escape it."""
    if len(encoded) > MAX_PICTURE_CHARACTERS or encoded.encode().translate(None, BASE64):
        return None
    return next((kind for kind, start in PICTURE_SIGNATURES.items() if encoded.startswith(start)), None)


def _picture(bundle: Any, kind: str) -> str:
    encoded = _text(bundle.get(kind)).replace("\n", "") if isinstance(bundle, dict) else ""
    return encoded if picture_type(encoded) else ""


def _field(holder: Any, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _text(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    text = "".join(part for part in parts if isinstance(part, str))
    # JSON can spell half of a surrogate pair, which no file can hold.
    return text if text.isascii() else text.encode(errors="replace").decode()
