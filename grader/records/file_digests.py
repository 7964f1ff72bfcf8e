"""The digests of the files that students hand in. A file that has not changed is not read for one again."""

import sys
import time
from pathlib import Path

from grader.records import details, store
from grader.records.paths import Paths

TOPIC = "file digests"
# Some disks keep times only this exactly, so a file that is newer could change again and keep its times.
SETTLED_SECONDS = 3


class FileDigests:
    """As Git does, it knows a file by its size, its inode and its times.

    One of those is the time of its last change, which no program can set back. Windows does not give that
    time, so there every file is read.
    """

    def __init__(self, folder: Paths) -> None:
        self._folder = folder
        self._known = details.recall(folder, TOPIC)
        self._new: dict[str, object] = {}

    def of(self, path: Path) -> str:
        name, status = path.absolute().as_uri(), path.stat()  # SQLite takes no path that is not UTF-8
        state = [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
        known_state, digest = self._known.get(name, (None, ""))
        if known_state != state:
            is_settled = time.time() - max(status.st_ctime, status.st_mtime) > SETTLED_SECONDS
            digest = store.digest_of(path)
            if is_settled and sys.platform != "win32" and not path.is_relative_to(self._folder.scratch):
                self._known[name] = self._new[name] = [state, digest]
        return digest

    def save(self) -> None:
        details.remember(self._folder, TOPIC, self._new)
