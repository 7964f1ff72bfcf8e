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


def keep(root: Path, path: Path, notebook_digest: str = "") -> str:
    """Returns its name there, which has a plain suffix so that it opens with a click.

    A notebook comes with its digest, and is not read again if it is kept already.
    """
    known = root / "attempts" / f"{notebook_digest[:DIGEST_LENGTH]}.ipynb"
    if notebook_digest and _is_kept(path, known):
        return known.name
    suffix = ".ipynb" if notebook_digest else path.suffix.lower()
    kept = root / "attempts" / (digest_of(path) + (suffix if re.fullmatch(r"\.\w{1,8}", suffix) else ""))
    if not _is_kept(path, kept):
        kept.parent.mkdir(exist_ok=True)
        shutil.copyfile(path, draft := kept.with_name(".draft"))
        draft.replace(kept)
    return kept.name


def _is_kept(path: Path, kept: Path) -> bool:
    return kept.is_file() and kept.stat().st_size == path.stat().st_size
