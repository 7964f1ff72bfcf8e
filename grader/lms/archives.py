"""Lists the files of a folder or a zip, without litter, and unpacks within limits."""

import lzma
import os
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from pathvalidate import sanitize_filename

from grader.files import MEGABYTE
from grader.notebooks.naming import CONFIG_NAME

MAX_FILE_BYTES = 300 * MEGABYTE
MAX_NESTING = 3
THREADS = 4
LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", "__pycache__"}
LITTER |= {".git", ".venv", ".uv", ".handouts", "site-packages", ".virtual_documents"}
UTF8_FLAG, ENCRYPTED_FLAG = 0x800, 0x1
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeError)


class ArchiveError(ValueError):
    """Says why a zip was not unpacked."""


@dataclass(frozen=True)
class ListedFile:
    """A file, under the name that it had where it came from."""

    parts: tuple[str, ...]
    path: Path
    # Why `path` must not be read.
    problem: str = ""

    @property
    def suffix(self) -> str:
        return Path(self.parts[-1]).suffix.lower()


@dataclass
class Allowance:
    """What may still be unpacked. A zip shares it with the zips inside it."""

    files: int
    size: int

    def spend(self, name: str, members: list[zipfile.ZipInfo]) -> None:
        size = sum(member.file_size for member in members if member.file_size <= MAX_FILE_BYTES)
        if len(members) > self.files:
            raise ArchiveError(f"{name} holds {len(members):,} files, and the limit is {self.files:,}.")
        if size > self.size:
            raise ArchiveError(
                f"{name} unpacks to {size // MEGABYTE:,} MB, and the limit is {self.size // MEGABYTE:,} MB."
            )
        self.files -= len(members)
        self.size -= size


def list_folder(folder: Path) -> list[ListedFile]:
    entries = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not _is_litter(name) and not _is_course(Path(parent, name))]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in files + links if not _is_litter(name)):
            # A link could lead to the solutions or to a classmate's work.
            is_plain = path.is_file() and not path.is_symlink()
            problem = "" if is_plain else f"{path.name} is a link or a device, and was not followed."
            entries.append(ListedFile(tuple(map(_composed, path.relative_to(folder).parts)), path, problem))
    return sorted(entries, key=lambda entry: entry.parts)


def unpack(archive: Path, scratch: Path, allowance: Allowance) -> list[ListedFile]:
    """Nothing is written until every name and size has been checked."""
    try:
        members = _members(archive)
        allowance.spend(archive.name, [member for _, member in members])
        paths = _places([parts for parts, _ in members], scratch)
        problems = _extract_all(
            archive, {path: member for path, (_, member) in zip(paths, members, strict=True)}
        )
    except DAMAGE as error:
        raise ArchiveError(f"{archive.name} is not a zip, or is damaged or cut short ({error}).") from error
    return [ListedFile(parts, path, problems[path]) for path, (parts, _) in zip(paths, members, strict=True)]


def with_zips_opened(
    entries: list[ListedFile], scratch: Path, allowance: Allowance, depth: int = 1
) -> list[ListedFile]:
    """Each zip gives way to its content, or to an entry that says what is wrong with it."""
    opened = []
    for entry in entries:
        if entry.suffix != ".zip" or entry.problem:
            opened.append(entry)
            continue
        try:
            if depth > MAX_NESTING:
                raise ArchiveError(f"{entry.parts[-1]} lies inside more than {MAX_NESTING} zips.")
            inside = unpack(entry.path, scratch, allowance)
            if not inside:
                raise ArchiveError(f"{entry.parts[-1]} is empty.")
            inside = [replace(member, parts=entry.parts[:-1] + member.parts) for member in inside]
            opened += with_zips_opened(inside, scratch, allowance, depth + 1)
        except ArchiveError as error:
            opened.append(ListedFile(entry.parts, entry.path, str(error)))
    return opened


def _members(archive: Path) -> list[tuple[tuple[str, ...], zipfile.ZipInfo]]:
    """The zip's files without litter, each with its path, in the order of those."""
    with zipfile.ZipFile(archive) as opened:
        # Dropbox lists the root itself, as "/".
        named = [
            (_parts(member, archive), member) for member in opened.infolist() if member.filename.strip("/\\")
        ]
    files = (
        (parts, member)
        for parts, member in named
        if parts and not member.filename.endswith(("/", "\\")) and not any(map(_is_litter, parts))
    )
    return sorted(files, key=lambda file: file[0])


def _places(names: list[tuple[str, ...]], scratch: Path) -> list[Path]:
    """A new, empty file for each. Two names that this disk takes for one get a folder each."""
    folders: dict[tuple[str, ...], Path] = {}
    paths = []
    for parts in names:
        folder, name = parts[:-1], _storable(parts[-1])
        if folder not in folders or (folders[folder] / name).exists():
            folders[folder] = Path(tempfile.mkdtemp(dir=scratch))
        paths.append(folders[folder] / name)
        paths[-1].touch()
    return paths


def _extract_all(archive: Path, members: dict[Path, zipfile.ZipInfo]) -> dict[Path, str]:
    """Returns each file's problem. Threads share the work, since zlib lets them run at once."""

    def extract(paths: list[Path]) -> dict[Path, str]:
        with zipfile.ZipFile(archive) as opened:
            return {path: _extract(opened, members[path], path) for path in paths}

    shares = [share for first in range(THREADS) if (share := list(members)[first::THREADS])]
    with ThreadPoolExecutor(THREADS) as threads:
        return {path: problem for share in threads.map(extract, shares) for path, problem in share.items()}


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> str:
    """Returns the problem, if any: one bad file must not cost the rest of the class."""
    if member.file_size > MAX_FILE_BYTES:
        return f"{path.name} is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB."
    if member.flag_bits & ENCRYPTED_FLAG:
        return f"{path.name} is protected by a password."
    try:
        with archive.open(member) as packed, path.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    except DAMAGE as error:
        return f"{path.name} is damaged in its zip ({error})."
    return ""


def _parts(member: zipfile.ZipInfo, archive: Path) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode("utf-8")
    path = PureWindowsPath(_composed(name))  # splits at both kinds of slash
    if path.root or ".." in path.parts:
        raise ArchiveError(f"{archive.name} holds a path that leaves its folder: {name!r}.")
    return path.parts


def _storable(name: str) -> str:
    stem, suffix = Path(name).stem, Path(name).suffix
    return (sanitize_filename(stem, "_", max_len=150) or "_") + sanitize_filename(suffix, "_", max_len=20)


def _composed(name: str) -> str:
    """macOS spells é as two characters, and everyone else as one."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _is_litter(name: str) -> bool:
    return name in LITTER or name.startswith("._")


def _is_course(folder: Path) -> bool:
    """The results may lie among the submissions."""
    return (folder / CONFIG_NAME).exists() and (folder / "source").is_dir()
