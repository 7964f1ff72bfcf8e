"""Brings a course folder that an earlier version made up to the present format."""

from grader.records import database
from grader.records.database import Database, FolderError
from grader.records.paths import Paths


def upgrade(folder: Paths, db: Database) -> None:
    """In one transaction, and changing none of the old files, so an upgrade that fails leaves no trace."""
    has_record = database.has_table(db, "course_setting")
    stored = database.setting(db, "format") if has_record else 1
    if stored > database.FORMAT:
        raise FolderError(f"{folder.path} was written by a newer version of the course. Use that one.")
    if stored == database.FORMAT:
        return
    from grader.records import first_format, second_format

    database.create_tables(db)
    if has_record:
        db.execute("ALTER TABLE course_mark ADD COLUMN out_of REAL")
        second_format.convert_tables(db)
    elif first_format.is_first_format(folder, db):
        first_format.migrate(folder, db)
    second_format.keep_as_facts(db)
    (last,) = db.execute("SELECT max(id) FROM course_attempt").fetchone()
    database.set_setting(db, "last upgraded attempt", last)
