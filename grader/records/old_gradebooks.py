"""Brings a gradebook of an older nbgrader up to date, with nbgrader's own migrations."""

import subprocess
import sys
from pathlib import Path

from grader.files import write_whole
from grader.records.database import FolderError, has_table, transaction

# The last of nbgrader's migrations that the record relies on added the table `course` and this column.
NEWEST_COLUMN = "SELECT 1 FROM pragma_table_info('assignment') WHERE name = 'course_id'"


def upgrade(path: Path, scratch: Path) -> None:
    """On a copy, since a migration that fails leaves half its work behind."""
    with transaction(path, writes=False) as db:
        if has_table(db, "course") and db.execute(NEWEST_COLUMN).fetchone():
            return
        if not has_table(db, "submitted_notebook"):
            raise FolderError(
                f"{path} is not a gradebook of nbgrader's. Move it away, or name another folder."
            )
        write_whole(draft := scratch / "gradebook.db", db.serialize())
    from nbgrader.dbutil import write_alembic_ini

    write_alembic_ini(str(scratch / "alembic.ini"), f"sqlite:///{draft.name}")
    # Not `nbgrader db upgrade`, which needs alembic on the PATH.
    command = [sys.executable, "-m", "alembic", "upgrade", "head"]
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "Error: " in line] or [done.stdout.strip()]
        raise FolderError(
            f"{path} was written by an older nbgrader, and nbgrader cannot upgrade it ({errors[-1]}). It is "
            "unchanged. Export its marks with that nbgrader, then move it away to start a new one."
        )
    from nbgrader.api import Gradebook

    Gradebook(f"sqlite:///{draft}").close()  # it adds the tables that no migration does
    write_whole(path, draft.read_bytes())
