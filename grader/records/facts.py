"""What each download and sheet said, as it said it. `deriving` works out the rest from all of them."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from grader.records.attempts import Upload, as_json, upload_from
from grader.records.database import Database

# An id is written "<kind>:<value>". Besides these kinds, each column of a sheet is one, under its title.
CANVAS, BLACKBOARD, BRIGHTSPACE, TEAMS = "Canvas", "Blackboard", "Brightspace", "Teams"
# These two hold for one assignment only, and are compared as "Moodle week1".
MOODLE, ANONYMOUS = "Moodle", "Anonymous"
# Brightspace's names may hold a second id, which is one of its gradebook's.
ORG_ID = "OrgId"
# The name of a student's file or folder, which may be any of their ids, or their name.
FILE = "File"
EMAIL = "email"
# The id that a student had in a folder of an earlier format.
RECORD = "Record"

# A sheet was given as the class list, or with --teams as well, or to be filled.
Purpose = Literal["class", "teams", "export"]


def kind_of(an_id: str) -> str:
    return an_id.partition(":")[0]


def value_of(an_id: str) -> str:
    return an_id.partition(":")[2]


class Mention(NamedTuple):
    """Somebody, as one download or one row of a sheet names them."""

    ids: tuple[str, ...]
    name: str = ""


class SheetRow(NamedTuple):
    ids: tuple[str, ...]
    name: str = ""
    # Their group. A translated worksheet does not say which column that is, so there may be several.
    groups: tuple[str, ...] = ()
    # The rest is from Moodle's worksheet. Times are ISO 8601 without a zone, as Moodle gives none.
    time: str = ""
    # The student's own due date, or their extension.
    due: str = ""
    # "submitted", "draft" or "reopened". Empty where the Status is none of these, or is translated.
    state: str = ""
    # Status rounds the lateness down, so this is the least and the most that it can be, in seconds.
    late: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Sheet:
    file_name: str
    # When the file was saved, in seconds.
    saved: float
    rows: list[SheetRow]
    is_worksheet: bool = False
    # Whether a worksheet shows that Moodle has a due date, without which it calls nobody late.
    has_due_date: bool = False
    # A worksheet's maximum grade.
    maximum: float | None = None

    @property
    def said(self) -> list[object]:
        return [self.rows, self.is_worksheet, self.has_due_date, self.maximum]

    @cached_property
    def digest(self) -> str:
        """A sheet whose marks alone have changed is the same sheet."""
        return _digest(self.said)

    @cached_property
    def people(self) -> set[Mention]:
        return {Mention(row.ids, row.name) for row in self.rows}

    @property
    def recency(self) -> tuple[str, float, str]:
        """The latest hand-in that it knows of tells which sheet is newer, or else when it was saved."""
        return max(row.time for row in self.rows), self.saved, self.digest


class Use(NamedTuple):
    sheet: str
    # Empty for a sheet that was given for no one assignment.
    assignment: str
    purpose: Purpose


@dataclass(frozen=True)
class Receipt:
    """What a download held of one author, for one notebook."""

    notebook: str
    author: Mention
    # Its time has a zone only if the download gave one.
    upload: Upload
    # Otherwise it only says why the author is missing.
    is_attempt: bool = True
    # Longer usernames, where Blackboard's file name does not tell at which underscore the author's begins.
    other_usernames: tuple[str, ...] = ()
    # The sheets that it was given with.
    sheets: tuple[str, ...] = ()

    @property
    def is_migrated(self) -> bool:
        """From a folder of an earlier format, which kept an attempt and not what the download said."""
        return kind_of(self.author.ids[0]) == RECORD

    @property
    def id(self) -> str:
        """The id is the same in every download that holds this receipt."""
        upload = self.upload
        time = upload.time and upload.time.isoformat()
        return _digest([self.notebook, self.author, self.is_attempt, upload.digest, time, upload.origin])


def receipts(db: Database, notebooks: Iterable[str] | None = None) -> dict[str, Receipt]:
    """By id."""
    query, parameters = "SELECT id, notebook, said FROM course_receipt", []
    if notebooks is not None:
        query += " WHERE notebook IN (SELECT value FROM json_each(?))"
        parameters.append(json.dumps(list(notebooks)))
    found = {}
    for receipt, notebook, said in db.execute(f"{query} ORDER BY id", parameters):
        (ids, name), upload, is_attempt, usernames, sheets = json.loads(said)
        author, upload = Mention(tuple(ids), name), upload_from(upload)
        found[receipt] = Receipt(notebook, author, upload, is_attempt, tuple(usernames), tuple(sheets))
    return found


def seen_again(known: Receipt, new: Receipt) -> Receipt:
    """The new receipt, with the sheets of both and the time of the first download that held it."""
    upload = replace(new.upload, saved=min(known.upload.saved, new.upload.saved))
    return replace(new, upload=upload, sheets=tuple(sorted({*known.sheets, *new.sheets})))


def save_receipt(db: Database, receipt: Receipt) -> None:
    said = [receipt.author, receipt.upload, receipt.is_attempt, receipt.other_usernames, receipt.sheets]
    db.execute("REPLACE INTO course_receipt VALUES (?, ?, ?)", [receipt.id, receipt.notebook, as_json(said)])


def sheets(db: Database) -> dict[str, Sheet]:
    """By digest, the oldest first."""
    found = []
    for file_name, saved, said in db.execute("SELECT file_name, saved, said FROM course_sheet"):
        rows, *worksheet = json.loads(said)
        rows = [
            SheetRow(tuple(ids), name, tuple(groups), time, due, state, (least, most))
            for ids, name, groups, time, due, state, (least, most) in rows
        ]
        found.append(Sheet(file_name, saved, rows, *worksheet))
    return {sheet.digest: sheet for sheet in sorted(found, key=lambda sheet: sheet.recency)}


def uses(db: Database) -> list[Use]:
    rows = db.execute("SELECT sheet, assignment, purpose FROM course_sheet_use ORDER BY 1, 2, 3")
    return [Use(*row) for row in rows]


def save_sheet(db: Database, sheet: Sheet, assignments: Iterable[str], purpose: Purpose) -> bool:
    """Returns whether anything of this is new."""
    before = db.total_changes
    db.execute(
        "INSERT INTO course_sheet (digest, file_name, saved, said) VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (digest) DO UPDATE SET file_name = ?2, saved = ?3 WHERE saved < ?3",
        [sheet.digest, sheet.file_name, sheet.saved, json.dumps(sheet.said)],
    )
    db.executemany(
        "INSERT OR IGNORE INTO course_sheet_use (sheet, assignment, purpose) VALUES (?, ?, ?)",
        [(sheet.digest, assignment, purpose) for assignment in assignments],
    )
    return db.total_changes != before


def forget_sheets(db: Database, file_name: str) -> int:
    """Every version of the sheet with this name. Returns how many there were."""
    own = "SELECT digest FROM course_sheet WHERE file_name = ?"
    db.execute(f"DELETE FROM course_sheet_use WHERE sheet IN ({own})", [file_name])
    return db.execute("DELETE FROM course_sheet WHERE file_name = ?", [file_name]).rowcount


def maximum_in_moodle(db: Database, assignment: str) -> float | None:
    """The maximum grade that the newest of the assignment's worksheets states."""
    row = db.execute(
        "SELECT json_extract(said, '$[3]') FROM course_sheet JOIN course_sheet_use ON sheet = digest "
        "WHERE assignment = ? AND NOT is_foreign AND json_extract(said, '$[1]') ORDER BY saved DESC",
        [assignment],
    ).fetchone()
    return row and row[0]


def withdraw_teams(db: Database, assignment: str, successor: Sheet | None = None) -> bool:
    """Withdraws all its teams, or those of the sheets whose people the `successor` all lists.

    Returns whether there were any. The sheets that gave them remain as class lists.
    """
    withdrawn = [
        (digest, assignment)
        for digest, sheet in sheets(db).items()
        if not successor or (digest != successor.digest and sheet.people <= successor.people)
    ]
    query = (
        "UPDATE OR REPLACE course_sheet_use SET purpose = 'class' "
        "WHERE (sheet, assignment, purpose) = (?, ?, 'teams')"
    )
    return db.executemany(query, withdrawn).rowcount > 0


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]
