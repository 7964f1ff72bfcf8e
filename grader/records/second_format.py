"""Brings the second format into the record. It stored its conclusions, which are kept as the facts."""

import json
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any

from grader.names import plain
from grader.notebooks.naming import split_name
from grader.records import attempts, deadlines, extensions, facts, students
from grader.records.attempts import Attempt, Key, Upload, as_json
from grader.records.database import Database, has_table, setting
from grader.records.deriving import derive
from grader.records.facts import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    EMAIL,
    FILE,
    MOODLE,
    RECORD,
    Mention,
    Receipt,
    Sheet,
    SheetRow,
)
from grader.records.standing import standings
from grader.records.students import Person

SHEET_NAME = "the record before version 0.4"
# Words by which that format's doubts, which were only sentences, tell their kind.
KINDS = {"counted as late": "time", "tutorial class": "tutorial", "Blackboard's receipt": "username"}
TUTORIAL = (
    "The student handed in nothing, and has the work of another member of their group on the roster. Grade "
    "the download again: with --teams COLUMN if this is group work, and without if it is not."
)


def convert_tables(db: Database) -> None:
    db.execute("ALTER TABLE course_terms ADD COLUMN zone TEXT")
    groups = {
        (assignment, tuple(json.loads(members))): label.partition(" ")[2]
        for assignment, label, members in db.execute("SELECT * FROM course_team")
        if not label.startswith("group-")
    }
    for number, notebook, run, stored in db.execute(
        "SELECT id, notebook, run, upload FROM course_attempt"
    ).fetchall():
        fields = json.loads(stored)
        group = groups.get((split_name(notebook)[0], tuple(fields["team"])), "")
        # Attempts with no times were in the order in which they were read.
        upload = replace(_upload(fields), saved=run + number / 10**9, group=group)
        db.execute(
            "UPDATE course_attempt SET digest = ?, upload = ? WHERE id = ?",
            [upload.digest, as_json(upload), number],
        )
    db.execute("ALTER TABLE course_attempt DROP COLUMN run")
    _pin_zones(db)


def keep_as_facts(db: Database) -> None:
    """Every student keeps their id, attempts and teams. A download that is graded again corrects them."""
    handed_in = attempts.read(db)
    mentions = _mentions(db, handed_in)
    for key, own in handed_in.items():
        for attempt in own if key in mentions else ():
            upload = replace(attempt.upload, source="")
            facts.save_receipt(db, receipt := Receipt(key.notebook, mentions[key], upload))
            marked = as_json(replace(upload, receipts=[receipt.id]))
            db.execute("UPDATE course_attempt SET upload = ? WHERE id = ?", [marked, attempt.id])
    for notebook, student, why in db.execute(
        "SELECT notebook, student, why_missing FROM course_entry"
    ).fetchall():
        if (key := Key(notebook, student)) not in handed_in:
            absence = Upload(failure="missing", notes=[why] if why else [])
            facts.save_receipt(db, Receipt(notebook, mentions[key], absence, is_attempt=False))
    _keep_teams(db, mentions)
    people = {
        key.student: Person(key.student, own.name, [f"{RECORD}:{key.student}"])
        for key, own in mentions.items()
    }
    for assignment, student, until in db.execute("SELECT * FROM course_extension").fetchall():
        extensions.grant(db, assignment, people.get(student, student), datetime.fromisoformat(until))
    db.execute("DROP TABLE IF EXISTS course_identity")
    db.execute("DELETE FROM course_setting WHERE name = 'run' OR name LIKE 'group work %'")
    settled = _settled_notes(db)
    derive(db)
    _settle_again(db, settled)


def _upload(fields: dict[str, Any]) -> Upload:
    doubts: dict[str, str] = {}
    for note in fields["doubts"]:
        kind = next((kind for words, kind in KINDS.items() if words in note), "copies")
        doubts[kind] = TUTORIAL if kind == "tutorial" else f"{doubts.get(kind, '')} {note}".strip()
    del fields["zone"]
    return attempts.upload_from(fields | {"doubts": doubts, "due": None, "late": None})


def _pin_zones(db: Database) -> None:
    """There was one zone for the course. The history shows whether a due date was given in it."""
    zone = deadlines.course_zone(db)
    query = (
        "SELECT notebook, json_extract(value, '$.due') FROM course_history WHERE what = 'terms' ORDER BY id"
    )
    for assignment, written in dict(db.execute(query).fetchall()).items():
        if written:
            due = datetime.fromisoformat(written)
            is_in_it = zone and due.astimezone(zone).utcoffset() == due.utcoffset()
            own = zone if is_in_it else deadlines.local_zone()
            db.execute("UPDATE course_terms SET zone = ? WHERE assignment = ?", [str(own or ""), assignment])


def _mentions(db: Database, handed_in: dict[Key, list[Attempt]]) -> dict[Key, Mention]:
    """For each entry, all that is known of its student."""
    names = students.names(db)
    in_moodle = (
        dict(db.execute("SELECT student, email FROM course_identity"))
        if has_table(db, "course_identity")
        else {}
    )
    from_moodle = {
        key.assignment for key, own in handed_in.items() if own[0].upload.origin.startswith(MOODLE)
    }
    found = {}
    for notebook, student, lms_id in db.execute(
        "SELECT notebook, student, lms_id FROM course_entry"
    ).fetchall():
        key, ids = Key(notebook, student), [f"{RECORD}:{student}"]
        if student not in in_moodle:
            ids += [*_lasting_ids(student, handed_in.get(key, [])), f"{FILE}:{student}"]
        elif key.assignment in from_moodle:
            ids.append(f"{MOODLE}:{lms_id}")
        ids += [f"{EMAIL}:{address}"] if (address := in_moodle.get(student)) else []
        found[key] = Mention(tuple(ids), names.get(student, ""))
    return found


def _lasting_ids(student: str, own: list[Attempt]) -> list[str]:
    for upload in (attempt.upload for attempt in own):
        if (
            upload.origin.startswith(f"{CANVAS}/")
            and f"_{student}_" in upload.origin
            and "anon_" not in upload.origin
        ):
            return [f"{CANVAS}:{student}"]
        if upload.origin.startswith(f"{BRIGHTSPACE}/{student}-"):
            return [f"{BRIGHTSPACE}:{student}"]
        if upload.time and not upload.origin and not upload.team and upload.source.endswith(".zip"):
            return [f"{BLACKBOARD}:{student}"]
    return []


def _keep_teams(db: Database, mentions: dict[Key, Mention]) -> None:
    """As a sheet. Groups that were only suspected keep the work that they have, but get no more."""
    names = {key.student: mention.name for key, mention in mentions.items()}
    rows: dict[tuple[str, facts.Purpose], list[SheetRow]] = defaultdict(list)
    for assignment, label, members in db.execute("SELECT * FROM course_team").fetchall():
        is_of_roster = label.startswith("group-")
        number, _, identity = label.rpartition(" ")
        name = number.removeprefix("group-") if is_of_roster else identity or plain(number)
        if not is_of_roster or setting(db, f"group work {assignment}"):
            own = [
                SheetRow((f"{RECORD}:{member}",), names[member], (name,))
                for member in json.loads(members)
                if member in names
            ]
            rows[assignment, "teams" if is_of_roster else "export"] += own
    for (assignment, purpose), own in rows.items():
        if own:
            facts.save_sheet(db, Sheet(SHEET_NAME, 0, own), [assignment], purpose)


def _settled_notes(db: Database) -> dict[Key, list[str]]:
    """A doubt was known by its wording, which the history has."""
    found = defaultdict(list)
    for notebook, student, note in db.execute(
        "SELECT notebook, student, json_extract(value, '$.doubt') FROM course_settled "
        "JOIN course_history USING (notebook, student) "
        "WHERE what = 'settled' AND json_extract(value, '$.id') = doubt"
    ):
        found[Key(notebook, student)].append(TUTORIAL if "tutorial class" in note else note)
    db.execute("DELETE FROM course_settled")
    return found


def _settle_again(db: Database, settled: dict[Key, list[str]]) -> None:
    for standing in standings(db, None, {key.student for key in settled}) if settled else ():
        notes = settled.get(standing.key, [])
        for doubt in standing.doubts:
            # The note on a lower attempt quotes scores, which marking has changed since.
            if any(
                note in doubt.note or doubt.kind == "lowered" and note.startswith("This attempt ")
                for note in notes
            ):
                db.execute("INSERT OR IGNORE INTO course_settled VALUES (?, ?, ?)", [*standing.key, doubt.id])
