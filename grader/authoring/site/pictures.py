"""A chapter's pictures as files, each named after its content so that a rebuild rewrites only new ones."""

import hashlib
from pathlib import Path

from grader.files import write_whole

FOLDER = "pictures"
# The media types of the outputs in which a kernel names a figure's picture for slides, and an explorer's.
FIGURE, RECORDING = "application/x-hall-figure+json", "application/x-recording+json"


class Pictures:
    def __init__(self, site: Path, chapter: str) -> None:
        self._site, self._folder = site, f"{FOLDER}/{chapter}"

    def keep(self, content: bytes, suffix: str) -> str:
        """Returns the picture's address within the site."""
        address = f"{self._folder}/{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"
        write_whole(self._site / address, content)
        return address

    def remove_unless_named_in(self, text: str) -> None:
        for path in (self._site / self._folder).glob(f"{'[0-9a-f]' * 16}.*"):
            if path.name not in text:
                path.unlink()
