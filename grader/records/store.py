"""The files of every attempt, kept in attempts/ under their digests."""

import hashlib
import json
import re
import shutil
from functools import lru_cache
from pathlib import Path
from typing import Any

DIGEST_LENGTH = 32


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]


def read_json(kept: Path) -> Any:
    """A kept notebook, which the caller must not change. Several views in a row need the same one."""
    return _parsed(kept, kept.stat().st_ctime_ns)


@lru_cache(maxsize=1)
def _parsed(kept: Path, changed_at: int) -> Any:
    return json.loads(kept.read_bytes(), strict=False)


def holds(root: Path, path: Path) -> bool:
    """Whether attempts/ has a file with the same content."""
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
