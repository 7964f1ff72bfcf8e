"""Writing files so that a kill never leaves half of one, and telling when some have changed."""

import hashlib
import io
import re
import shutil
import sys
import uuid
import zipfile
from collections.abc import Mapping
from pathlib import Path

# A path inside a zip -> the content.
Files = dict[str, bytes]

MEGABYTE = 2**20
# Fit to name a folder, a notebook and a part of formgrader's addresses.
PLAIN_NAME = re.compile(r"[^\W_][\w-]{0,79}")
SOURCE_SUFFIXES = (".py", ".html", ".css")
OPEN_ELSEWHERE = "Windows will not replace a file that is open. Close it, and run the command again"


def write_whole(path: Path, content: bytes) -> None:
    """All of it or nothing, and not at all where the file already holds it."""
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.draft")
    try:
        if path.is_file():  # a private file stays private, also while it is written
            draft.touch(0o600)
            draft.write_bytes(content)
            shutil.copymode(path, draft)
        else:
            draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        is_held = sys.platform == "win32" and isinstance(error, PermissionError) and path.is_file()
        cause = OPEN_ELSEWHERE if is_held else error.strerror
        raise OSError(error.errno, cause, str(path)) from error  # the user knows no draft


def code_digest(*places: Path) -> str:
    """A digest of these source files, and of all source files and templates in these folders."""
    paths = [path for place in places for path in (sorted(place.rglob("*.*")) if place.is_dir() else [place])]
    sources = (path for path in paths if path.suffix in SOURCE_SUFFIXES)
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def files_under(folder: Path, name: str) -> Files:
    found = {}
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        is_stray = (
            any(part.startswith(".") or part == "__pycache__" for part in parts) or ".saved-" in path.name
        )
        if path.is_file() and not is_stray:
            found["/".join([name, *parts])] = path.read_bytes()
    return found


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    write_whole(path, zipped(files))


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same zip."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, or the mode below is ignored
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
