"""Brings a course folder that an earlier version made up to the present format."""

from collections.abc import Callable

from grader.records import database, first_format, second_format
from grader.records.database import Database, FolderError
from grader.records.paths import Paths

# In order, for a folder of format 1 or 2, once it has every table of schema.sql. They share one transaction
# and change none of the old files, so a folder whose upgrade fails or is killed stays as it was.
STEPS: list[Callable[[Paths, Database], None]] = []


def upgrade(folder: Paths, db: Database) -> None:
    has_record = database.has_table(db, "course_setting")
    stored = database.setting(db, "format") if has_record else 1
    if stored > database.FORMAT:
        raise FolderError(f"{folder.path} was written by a newer version of the course. Use that one.")
    if stored == database.FORMAT:
        return
    database.create_tables(db)
    if has_record:
        db.execute("ALTER TABLE course_mark ADD COLUMN out_of REAL")
        second_format.convert_tables(db)
    elif first_format.is_first_format(folder, db):
        first_format.migrate(folder, db)
    second_format.keep_as_facts(db)
    for step in STEPS:
        step(folder, db)
