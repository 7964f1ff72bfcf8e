"""`nbgrader export` in a course folder of ours, whose nbgrader_config.py names this class."""

from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import CsvExportPlugin

from grader.records import database


class FinishedMarksExport(CsvExportPlugin):
    """nbgrader's tables cannot say "not graded yet". During a run they hold earlier marks, or none."""

    def export(self, gradebook: Gradebook) -> None:
        if database.holds_record(path := Path(gradebook.engine.url.database or "")):
            with database.transaction(path, writes=False) as db:
                if database.setting(db, "unfinished") is not None:
                    raise SystemExit("`course grade` did not finish, so no mark is final. Run it again.")
        super().export(gradebook)
