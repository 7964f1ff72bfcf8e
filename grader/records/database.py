"""The gradebook as a SQLite file: transactions, its schema and its settings.

It is reached through sqlite3, because importing nbgrader and SQLAlchemy takes longer than most commands do.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

FORMAT = 3
SECONDS_TO_WAIT = 60
RESTORE = "`course restore`, run on its course folder, puts the latest backup in its place."

Database = sqlite3.Connection


class FolderError(ValueError):
    """Says why the folder cannot be used."""


@contextmanager
def transaction(path: Path, writes: bool = True, remedy: str = RESTORE) -> Iterator[Database]:
    """Commits if the block ends without an error. The file must exist, but may be empty."""
    if not path.is_file():
        raise FolderError(f"{path} is missing. {remedy}")
    try:
        with closing(sqlite3.connect(path, SECONDS_TO_WAIT, isolation_level=None)) as db:
            db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield db
            db.commit()
    except sqlite3.Error as error:
        cause = getattr(error, "sqlite_errorname", "")
        if cause.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise FolderError(f"{path} is damaged ({error}). {remedy}") from error
        if cause.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise FolderError(f"Another program is keeping {path} busy. Try again.") from error
        if cause.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise FolderError(f"Cannot use {path}: {error}. What it held is unchanged.") from error
        raise


def has_table(db: Database, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())


def holds_record(path: Path) -> bool:
    if not path.is_file():
        return False
    with transaction(path, writes=False) as db:
        return has_table(db, "course_setting")


def create_tables(db: Database) -> None:
    """Adds the record's tables that are missing. A new file also gets nbgrader's."""
    for name in ["schema.sql"] if has_table(db, "assignment") else ["nbgrader.sql", "schema.sql"]:
        # One by one, because executescript would commit the transaction.
        for statement in Path(__file__).with_name(name).read_text(encoding="utf-8").split(";\n"):
            db.execute(statement)
    set_setting(db, "format", FORMAT)


def setting(db: Database, name: str) -> Any:
    row = db.execute("SELECT value FROM course_setting WHERE name = ?", [name]).fetchone()
    return row and row[0]


def set_setting(db: Database, name: str, value: str | int | None) -> None:
    if value is None:
        db.execute("DELETE FROM course_setting WHERE name = ?", [name])
    else:
        db.execute("REPLACE INTO course_setting VALUES (?, ?)", [name, value])


def count_revision(db: Database) -> None:
    """Tells a marking page that is open to read the whole class again."""
    set_setting(db, "revision", (setting(db, "revision") or 0) + 1)
