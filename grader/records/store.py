"""The files of every attempt, kept in attempts/ under their digests."""

import hashlib
import re
import shutil
from pathlib import Path

DIGEST_LENGTH = 32


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]


def holds(root: Path, path: Path) -> bool:
    digest = digest_of(path)
    return any(
        (root / "attempts" / f"{digest}{suffix}").is_file() for suffix in (path.suffix.lower(), ".ipynb", "")
    )


def has_notebook(root: Path, path: Path, digest: str) -> bool:
    return _is_whole(root / "attempts" / f"{digest}.ipynb", path)


def keep(root: Path, path: Path, digest: str, is_notebook: bool = False) -> str:
    """Returns the file's name in attempts/, which has a plain suffix so that it opens with a click."""
    suffix = ".ipynb" if is_notebook else path.suffix.lower()
    kept = root / "attempts" / (digest + (suffix if re.fullmatch(r"\.\w{1,8}", suffix) else ""))
    if not _is_whole(kept, path):
        kept.parent.mkdir(exist_ok=True)
        shutil.copyfile(path, draft := kept.with_name(".draft"))
        draft.replace(kept)
    return kept.name


def _is_whole(kept: Path, original: Path) -> bool:
    return kept.is_file() and kept.stat().st_size == original.stat().st_size
