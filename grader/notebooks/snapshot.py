"""A course's code and data as they were at a release, and importing from that copy."""

import hashlib
import io
import shutil
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from multiprocessing.util import Finalize
from pathlib import Path
from types import ModuleType
from typing import Self

from grader.files import Files, files_under, zipped
from grader.settings import Course, load_course

# A chapter's text and its worked notebook, which no code reads.
CHAPTER_SUFFIXES = (".md", ".ipynb")


@dataclass(frozen=True)
class Snapshot:
    package: str
    solutions_package: str
    digest: str
    # A zip, or the file that holds it.
    archive: bytes | Path

    @classmethod
    def take(cls, course: Course) -> Self:
        solutions = files_under(course.solutions_folder, course.solutions_package)
        code = {name: content for name, content in solutions.items() if not name.endswith(CHAPTER_SUFFIXES)}
        return cls(course.package, course.solutions_package, "", b"").holding(public_files(course) | code)

    def holding(self, files: Files) -> Self:
        return replace(self, digest=_digest(archive := zipped(files)), archive=archive)

    def file_in(self, folder: Path) -> Path:
        """Where its archive is stored. Releases of the same code share that file."""
        return folder / f"code-{self.digest}.zip"

    def content(self) -> bytes:
        if isinstance(self.archive, bytes):
            return self.archive
        if not self.archive.is_file() or _digest(content := self.archive.read_bytes()) != self.digest:
            raise ValueError(
                f"{self.archive} is missing or damaged, and it holds the code of a release. "
                "Put it back from your own copy, or release again with --replace."
            )
        return content

    def files(self) -> Files:
        with zipfile.ZipFile(io.BytesIO(self.content())) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    @contextmanager
    def in_use(self) -> Iterator[Course]:
        """Within this, the course's packages are imported from the snapshot, also by a new sandbox."""
        with _imports.from_snapshot(self):
            yield load_course(self.package)


def public_files(course: Course) -> Files:
    """The course's package and its data, but not the scripts that make them: they may give an answer away."""
    data = {
        name: content
        for name, content in files_under(course.data, "data").items()
        if not name.endswith(".py")
    }
    return files_under(course.root / course.package, course.package) | data


class _Imports:
    """A process has one module of a name, so the modules of the snapshots not in use are put aside."""

    def __init__(self) -> None:
        self._current = ""
        # By digest, where a snapshot is unpacked and what has been imported from it. "" is the checkout.
        self._folders: dict[str, str] = {}
        self._modules: dict[str, dict[str, ModuleType]] = defaultdict(dict)

    @contextmanager
    def from_snapshot(self, snapshot: Snapshot) -> Iterator[None]:
        if snapshot.digest not in self._folders:
            self._folders[snapshot.digest] = _unpacked(snapshot)
        before, folder = self._current, self._folders[snapshot.digest]
        sys.path.insert(0, folder)
        self._switch(snapshot, snapshot.digest)
        try:
            yield
        finally:
            sys.path.remove(folder)
            self._switch(snapshot, before)

    def _switch(self, snapshot: Snapshot, digest: str) -> None:
        packages = (snapshot.package, snapshot.solutions_package)
        names = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
        self._modules[self._current] = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(self._modules[digest])
        self._current = digest


_imports = _Imports()


def _unpacked(snapshot: Snapshot) -> str:
    with zipfile.ZipFile(io.BytesIO(snapshot.content())) as archive:
        folder = tempfile.mkdtemp(prefix="course-release-")
        # Unlike atexit, this runs at the end of a pool's process too, and only in the one that unpacked.
        Finalize(None, shutil.rmtree, (folder, True), exitpriority=-1)
        archive.extractall(folder)
    return folder


def _digest(archive: bytes) -> str:
    return hashlib.sha256(archive).hexdigest()[:16]
