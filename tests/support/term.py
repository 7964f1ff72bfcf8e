"""A term of two weeks cut from the quiz, each with a due date and a penalty of 10% a day."""

import csv
import json
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from itertools import count

from grader.grading.run import grade_class
from grader.records import decisions
from grader.records.attempts import Key
from grader.records.folder import CourseFolder
from grader.teaching.release import hand_out
from tests.support.quiz import SETUP, Copy, quiz
from tests.support.students import write_download

# Out of 5 and 8 points, of which the question `why` has 3.
WEEKS = {"week1": quiz(("length",), "week1", "quiz"), "week2": quiz(("shares", "squares"), "week2", "quiz")}
DUE = {"week1": "2027-01-10", "week2": "2027-01-20"}


def work(week, **sources):
    """Right, and with no written answer, so that its mark is final."""
    return bytes(Copy(WEEKS[week], **{"why": None} | sources))


def brightspace(student, day, name="work.ipynb"):
    """The file's name in a download, if it was handed in at noon on that day of January."""
    time = datetime(2027, 1, 1, 12) + timedelta(days=day - 1)
    return f"{student}-5 - Pat No{student} - {time:%b %d, %Y} 1200 PM/{name}"


class Term:
    def __init__(self, root):
        self.root, self.folder, self._numbers = root, CourseFolder(root), count(1)
        with self.folder.locked():
            for name, week in WEEKS.items():
                hand_out(self.folder, week, DUE[name], 10, "UTC")

    def download(self, files):
        write_download(path := self.root.parent / f"download-{next(self._numbers)}.zip", files)
        return path

    def grade(self, files=None, assignment=None, **options):
        path = self.download(files) if isinstance(files, dict) else files
        return grade_class(path, self.folder, [quiz()], SETUP, assignment=assignment, **options)

    def mark(self, week, student, score, comment="", **options):
        with self.folder.transaction() as db:
            return decisions.set_mark(db, Key(week, student), "why", score, comment, "Kim", **options)

    def mark_in_formgrader(self, week, student, score):
        with closing(sqlite3.connect(self.folder.path)) as db, db:
            changed = db.execute(
                "UPDATE grade SET manual_score = ?, needs_manual_grade = 0 "
                "WHERE cell_id IN (SELECT id FROM base_cell WHERE name = 'why') AND notebook_id IN ("
                "SELECT own.id FROM submitted_notebook own "
                "JOIN submitted_assignment work ON work.id = own.assignment_id "
                "JOIN assignment ON assignment.id = work.assignment_id WHERE name = ? AND student_id = ?)",
                [score, week, student],
            )
            assert changed.rowcount == 1

    def results(self, week):
        entries = json.loads((self.root / "results.json").read_bytes())
        return {entry["student"]: entry for entry in entries if entry["notebook"] == week}

    def outcomes(self, week):
        return {student: (entry["status"], entry["score"]) for student, entry in self.results(week).items()}

    def notes(self, week, student):
        return " ".join(self.results(week)[student]["notes"])


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
