"""Notices an edit to a file beside an ordinary source notebook, where its tests may lie as well."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from grader.records.database import Database, set_setting, setting


def remember(db: Database, notebook: str, source: Path, names: Iterable[str]) -> bool:
    """`names` are paths from the source's folder. Returns whether the files differ from the last time."""
    earlier, now = setting(db, _setting(notebook)), _digests(source, names)
    set_setting(db, _setting(notebook), now)
    return earlier not in (None, now)


def are_edited(db: Database, notebook: str, source: Path) -> bool:
    earlier = setting(db, _setting(notebook))
    return earlier is not None and _digests(source, json.loads(earlier)) != earlier


def _setting(notebook: str) -> str:
    return f"supporting files of {notebook}"


def _digests(source: Path, names: Iterable[str]) -> str:
    digests = {}
    for name in sorted(names):
        if (path := source.parent / name).is_file():
            with path.open("rb") as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return json.dumps(digests)
