"""The saved figures that go with a written answer. The details name them, and only the attempt holds them."""

import hashlib
from functools import cached_property

from grader.answers.reading import from_json
from grader.records import store
from grader.records.attempts import Attempt
from grader.records.paths import Paths


def name_of(figure: str) -> str:
    return hashlib.sha256(figure.encode(errors="replace")).hexdigest()[:16]


class Figures:
    def __init__(self, folder: Paths, attempt: Attempt) -> None:
        self._path = folder.root / "attempts" / attempt.upload.files[attempt.upload.file_name]

    def named(self, name: str) -> str:
        """The figure in base64. It is empty if the attempt's file is lost."""
        return self._by_name.get(name, "")

    @cached_property
    def _by_name(self) -> dict[str, str]:
        try:
            cells = from_json(store.read_json(self._path)).cells
        except (ValueError, RecursionError, OSError):
            return {}
        return {name_of(figure): figure for cell in cells for figure in cell.figures}
