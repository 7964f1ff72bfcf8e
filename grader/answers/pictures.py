"""The pictures of a written answer: pasted into its cells, or handed in beside the notebook."""

import base64
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from grader.answers.reading import Cell, picture_type

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
PHOTOGRAPHS = (*PICTURE_SUFFIXES, ".heic")
# The address in `![text](address)` or `<img src="address">`, unless it holds the picture or is on the web.
ADDRESS = re.compile(
    r"""(!\[[^]\n]{0,500}\]\(|<img\b[^<>]{0,500}?\bsrc=["']?)(?!["']|data:|https?:)"""
    r"""((?:[^\n()"'>]|\([^\n()]{0,20}\)){1,300}?)(?=\s*[)"']|\s*/?>|\s+\w+=)"""
)


class AnswerPictures:
    """Gives each picture of one answer a name of its own."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self.attachments: dict[str, dict[str, str]] = {}
        self.missing: list[str] = []

    def add(self, cell: Cell) -> str:
        """The cell's text, with its pictures' new names."""

        def renamed(found: re.Match[str]) -> str:
            address = found[2].strip().removeprefix("attachment:")
            name = address if address in cell.attachments else unquote(address)
            bundle = cell.attachments.get(name)
            if bundle is None and (path := self._path(name)):
                name, bundle = path, self._bundle(path)
            if not bundle:
                if PurePosixPath(name).suffix:
                    self.missing.append(name)
                return found[0]
            while self.attachments.setdefault(name, bundle) != bundle:
                name = f"{len(self.attachments)}-{name}"
            return f"{found[1]}attachment:{quote(name)}"

        return ADDRESS.sub(renamed, cell.source)

    def add_files_named(self, question: str, text: str) -> list[str]:
        """Markdown for the pictures that the text only mentions, or that are named after the question."""
        parts = []
        for name in self._files:
            path = PurePosixPath(name)
            is_meant = path.name in text or question.casefold() in path.stem.casefold()
            is_new = path.suffix.lower() in PICTURE_SUFFIXES and name not in self.attachments
            if is_meant and is_new and (bundle := self._bundle(name)):
                self.attachments[name] = bundle
                parts.append(f"![](attachment:{quote(name)})")
        return parts

    def _path(self, address: str) -> str | None:
        """An LMS flattens folders, and Windows ignores case, so the file's name alone will do."""
        wanted = PurePosixPath(address.replace("\\", "/"))
        alike = (
            name for name in self._files if PurePosixPath(name).name.casefold() == wanted.name.casefold()
        )
        return str(wanted) if str(wanted) in self._files else next(alike, None)

    def _bundle(self, path: str) -> dict[str, str]:
        encoded = base64.b64encode(self._files[path]).decode()
        return {kind: encoded} if (kind := picture_type(encoded)) else {}
