"""The files that go with a notebook: modules, helper notebooks, data and pictures."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from grader.answers.pictures import PHOTOGRAPHS
from grader.files import MEGABYTE

MAX_FILES = 200
MAX_BYTES = 32 * MEGABYTE
MAX_DEPTH = 4
MAX_FILES_LISTED = 5_000
CLUTTER = {"__pycache__", "__MACOSX", "node_modules", "site-packages"}
CODE_SUFFIXES = (".py", ".ipynb")


def companions(near: Mapping[str, Path], notebook: Path) -> dict[str, bytes]:
    """Reads the files `near` a notebook, by their path from its folder. Code is read first."""
    names = [name for name in map(PurePosixPath, near) if not any(map(_is_clutter, name.parts))]
    if any(name.suffix == ".ipynb" for name in names):
        # Other notebooks are large, and most are copies or other weeks' work.
        running = b" ".join(re.findall(rb"(?:run|import|from) [^\n]{0,200}", notebook.read_bytes()))
        names = [name for name in names if name.suffix != ".ipynb" or name.stem.encode() in running]
    found: dict[str, bytes] = {}
    room = MAX_BYTES
    for name in sorted(names, key=lambda name: (name.suffix not in CODE_SUFFIXES, len(name.parts), name)):
        with suppress(OSError, KeyError):
            if len(found) < MAX_FILES and (size := near[str(name)].stat().st_size) <= room:
                found[str(name)] = near[str(name)].read_bytes()
                room -= size
    return found


def files_near(notebook: Path) -> dict[str, Path]:
    """What a student would hand in with it. Its folder may be a whole home folder, so the search is short."""
    listed = islice(_nearest_first(notebook.parent), MAX_FILES_LISTED)
    text = notebook.read_bytes().lower()
    # A picture counts as part of an answer, so the ones that merely lie there are left out.
    paths = (path for path in listed if path.suffix.lower() not in PHOTOGRAPHS or _is_named(path, text))
    return {path.relative_to(notebook.parent).as_posix(): path for path in paths if path != notebook}


def _is_named(path: Path, text: bytes) -> bool:
    return any(name.encode() in text for name in (path.name.lower(), quote(path.name).lower()))


def _nearest_first(top: Path) -> Iterator[Path]:
    folders = [top]
    for _ in range(MAX_DEPTH):
        folders, listed = [], folders
        for folder in listed[:MAX_FILES]:
            with suppress(OSError):
                for path in sorted(folder.iterdir()):
                    if path.is_symlink() or _is_clutter(path.name):
                        continue
                    if path.is_file():
                        yield path
                    elif path.is_dir() and not (path / "pyvenv.cfg").exists():
                        folders.append(path)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in CLUTTER
