"""Copies of the gradebook, named backups/gradebook-<time in UTC>-<command>-<digest>.db.gz."""

import gzip
import hashlib
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from grader.files import write_whole
from grader.records.database import RESTORE, Database, FolderError, has_table, transaction

LATEST_KEPT = 20
DAY_IN_NAME = slice(len("gradebook-"), len("gradebook-20270131"))


def listed(root: Path) -> list[Path]:
    """The oldest first. Those of earlier versions are not compressed."""
    return sorted(path for end in ("db", "db.gz") for path in (root / "backups").glob(f"gradebook-*.{end}"))


def back_up(root: Path, path: Path, command: str) -> None:
    """Makes a backup, unless the latest one is the same.

    A damaged gradebook is refused, since its backups would push out the good ones.
    """
    earlier = listed(root)
    with transaction(path, writes=False) as db:
        content = db.serialize()
        digest = hashlib.sha256(content).hexdigest()[:8]
        if earlier and f"-{digest}." in earlier[-1].name and _content(earlier[-1]) == content:
            return
        if not _is_whole(db):
            raise FolderError(f"{path} is damaged. {RESTORE}")
    packed = gzip.compress(content, compresslevel=1)  # every command waits for it
    write_whole(root / "backups" / f"gradebook-{_now()}-{command}-{digest}.db.gz", packed)
    last_of_each_day = {backup.name[DAY_IN_NAME]: backup for backup in earlier}
    for outdated in set(earlier[: 1 - LATEST_KEPT]) - set(last_of_each_day.values()):
        outdated.unlink()


def restore(root: Path, path: Path, backup: Path | None) -> tuple[Path, Path | None]:
    """Restores `backup`, or else the latest that is whole.

    Returns the backup that was used, and where the gradebook that it replaced is kept.
    """
    candidates = [backup] if backup else reversed(listed(root))
    chosen = next(filter(_is_usable, candidates), None)
    if chosen is None and backup:
        raise FolderError(f"{backup} is not a whole gradebook. Nothing was changed.")
    if chosen is None:
        raise FolderError(f"{root / 'backups'} holds no whole backup. Put back {path} from your own copy.")
    content, kept = _content(chosen), None
    if path.exists():
        write_whole(kept := root / "backups" / f"replaced-{_now()}.db", path.read_bytes())
    # SQLite would replay what is left of an unfinished write onto the restored file.
    for suffix in ("-journal", "-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    write_whole(path, content)
    return chosen, kept


@contextmanager
def opened(backup: Path) -> Iterator[Database]:
    with tempfile.TemporaryDirectory() as scratch:
        (unpacked := Path(scratch, "gradebook.db")).write_bytes(_content(backup))
        with transaction(unpacked, writes=False) as db:
            yield db


def _now() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S.%f}"


def _content(backup: Path) -> bytes:
    """The gradebook's bytes. They are empty if the backup cannot be unpacked."""
    try:
        return gzip.decompress(backup.read_bytes()) if backup.suffix == ".gz" else backup.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return b""


def _is_whole(db: Database) -> bool:
    return db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)


def _is_usable(backup: Path) -> bool:
    try:
        with opened(backup) as db:
            return has_table(db, "grade") and _is_whole(db)
    except FolderError:
        return False
