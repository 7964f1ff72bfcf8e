"""The saved figures that go with a written answer. The details name them, and only the attempt holds them."""

import hashlib
from functools import cached_property

from grader.answers.reading import Unreadable, load_notebook
from grader.records.attempts import Attempt
from grader.records.paths import Paths


def name_of(figure: str) -> str:
    return hashlib.sha256(figure.encode(errors="replace")).hexdigest()[:16]


class Figures:
    def __init__(self, folder: Paths, attempt: Attempt) -> None:
        self._path = folder.root / "attempts" / attempt.upload.files[attempt.upload.file_name]

    def named(self, name: str) -> str:
        """In base64. Empty where the attempt's file is lost."""
        return self._by_name.get(name, "")

    @cached_property
    def _by_name(self) -> dict[str, str]:
        try:
            cells = load_notebook(self._path).cells
        except (Unreadable, OSError):
            return {}
        return {name_of(figure): figure for cell in cells for figure in cell.figures}
