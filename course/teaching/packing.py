"""Zips of the course's own files, from a checkout or an installed wheel alike."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

from course.paths import ROOT

# A path inside a zip -> the content.
Files = dict[str, bytes]
TEMPLATES = Path(__file__).parent / "templates"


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


def package(name: str) -> Files:
    return files_under(ROOT / name, name)


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    """The same files give the same zip, and a zip that was cut short never takes the name."""
    draft = path.with_name(f"{path.name}.new")
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(draft, "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, or the mode below is ignored
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    draft.replace(path)
