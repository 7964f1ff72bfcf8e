"""Everything that each student has handed in. An attempt is never removed."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.notebooks.naming import split_name
from grader.records.database import Database
from grader.scoring.results import Doubt, ExerciseResult, Result, Status

# With which nbgrader's exchange finds a submission's feedback.
SECRET = "submission_secret.txt"
NOT_THE_WORK = (".ipynb", ".pdf", ".html", ".docx", SECRET)


class Key(NamedTuple):
    # "week3", or "ps1/problem1" where a notebook's name differs from its assignment's.
    notebook: str
    student: str

    @property
    def assignment(self) -> str:
        return split_name(self.notebook)[0]


@dataclass(frozen=True)
class Upload:
    """What is known of an attempt without scoring it."""

    # By each file's path, its name in attempts/.
    files: dict[str, str] = field(default_factory=dict)
    # Which of them is the notebook. If none is, `failure` is the attempt's status.
    file_name: str = ""
    failure: Status | None = None
    # When this content was first handed in, and when last.
    time: datetime | None = None
    last_time: datetime | None = None
    # The course's time zone when those were read.
    zone: str = ""
    # The LMS's own count, where it has one. Larger is newer.
    order: int = 0
    # Where it lay in the download, which is where the LMS expects its feedback.
    origin: str = ""
    # The download or folder that it was read from, and whether that was the course folder's own submitted/.
    source: str = ""
    is_in_place: bool = False
    # When the first download that held it was saved, in seconds. 0 for a folder.
    saved: float = 0.0
    # For group work, all who are credited.
    team: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def beside_notebook(self) -> dict[str, str]:
        """The other files in and under the notebook's folder, by their path from there."""
        folder = self.file_name.removesuffix(PurePosixPath(self.file_name).name)
        return {
            path.removeprefix(folder): kept
            for path, kept in self.files.items()
            if path.startswith(folder) and path != self.file_name
        }

    @property
    def digest(self) -> str:
        """Equal for the same work under another name, or with a print-out or another notebook beside it."""
        near = {path: kept for path, kept in self.beside_notebook.items() if not path.endswith(NOT_THE_WORK)}
        content = [self.files[self.file_name], near] if self.file_name else self.files or self.notes
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]

    def is_known_older_than(self, other: "Upload") -> bool:
        # Moodle's worksheet gives its latest time to any download, so the first time breaks a tie.
        own, others = (self.last_time, self.time), (other.last_time, other.time)
        if self.time and other.time and own != others:
            return own < others
        return 0 < self.order < other.order


@dataclass(frozen=True)
class Scored:
    # The automatic marks alone.
    result: Result
    # The notebook's basis at the time. Empty where the result is not to be reused.
    basis: str = ""
    # Under which its cards and answers are kept.
    details: str = ""
    doubts: list[Doubt] = field(default_factory=list)
    # A digest of the answer to each part.
    answers: dict[str, str] = field(default_factory=dict)
    # By part, the lower mark that a regrade gave. `result` keeps the earlier one until it is accepted.
    falls: dict[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Attempt:
    id: int
    key: Key
    # Of its content.
    digest: str
    # The run of `course grade` that brought it.
    run: int
    upload: Upload
    scored: Scored | None
    class_doubts: list[Doubt] = field(default_factory=list)


def scope(assignment: str | None, students: Collection[str] | None = None) -> tuple[str, list[str]]:
    """A condition on the columns `notebook` and `student`, with its parameters."""
    conditions, parameters = ["1"], []
    if assignment is not None:
        conditions.append("notebook IN (SELECT notebook FROM course_notebook WHERE assignment = ?)")
        parameters.append(assignment)
    if students is not None:
        conditions.append("student IN (SELECT value FROM json_each(?))")
        parameters.append(json.dumps(list(students)))
    return " AND ".join(conditions), parameters


def read(
    db: Database, assignment: str | None = None, students: Collection[str] | None = None
) -> dict[Key, list[Attempt]]:
    """Each student's attempts, the newest first."""
    condition, parameters = scope(assignment, students)
    found, doubts = defaultdict(list), defaultdict(list)
    for number, doubt in db.execute(f"SELECT attempt, doubt FROM course_doubt WHERE {condition}", parameters):
        doubts[number].append(Doubt(**json.loads(doubt)))
    for number, notebook, student, digest, run, upload, scored in db.execute(
        f"SELECT * FROM course_attempt WHERE {condition}", parameters
    ):
        key = Key(notebook, student)
        found[key].append(
            Attempt(number, key, digest, run, _upload(upload), scored and _scored(scored), doubts[number])
        )
    return {key: _newest_first(attempts) for key, attempts in found.items()}


def record(db: Database, key: Key, upload: Upload, run: int, is_current: bool = False) -> int:
    """Content that was handed in before stays one attempt, with its first time. Returns the attempt's id.

    `is_current` says that this is the student's latest work, though it may have been seen before.
    """
    row = db.execute(
        "SELECT id, run, upload FROM course_attempt WHERE (notebook, student, digest) = (?, ?, ?)",
        [*key, upload.digest],
    ).fetchone()
    if row is None:
        values = [*key, upload.digest, run, _json(upload)]
        return (
            db.execute("INSERT INTO course_attempt VALUES (NULL, ?, ?, ?, ?, ?, NULL)", values).lastrowid or 0
        )
    number, first_run, known = row[0], row[1], _upload(row[2])
    # Times that were read in another zone have been corrected by these.
    sightings = [upload] if upload.time and upload.zone != known.zone else [known, upload]
    times = [time for each in sightings for time in (each.time, each.last_time) if time]
    is_newer = known.is_known_older_than(upload) and (known.last_time != upload.time or not upload.time)
    is_own_copy = upload.is_in_place and not known.is_in_place and not is_newer
    merged = replace(
        known if is_own_copy or upload.is_known_older_than(known) else upload,
        team=upload.team or known.team,
        saved=known.saved,
        time=min(times, default=None),
        last_time=max(times, default=None),
        zone=(upload if upload.time else known).zone,
        order=max(known.order, upload.order),
    )
    is_renewed = is_newer or (is_current and not is_own_copy)
    db.execute(
        "UPDATE course_attempt SET run = ?, upload = ? WHERE id = ?",
        [run if is_renewed else first_run, _json(merged), number],
    )
    return number


def correct(db: Database, attempt: int, upload: Upload) -> None:
    db.execute("UPDATE course_attempt SET upload = ? WHERE id = ?", [_json(upload), attempt])


def save_scored(db: Database, attempt: int, scored: Scored) -> None:
    db.execute("UPDATE course_attempt SET scored = ? WHERE id = ?", [_json(scored), attempt])


def enrol(db: Database, key: Key, lms_id: str = "") -> None:
    """From now on the student has a result for the notebook, if only `missing`."""
    db.execute(
        "INSERT INTO course_entry (notebook, student, lms_id) VALUES (?1, ?2, iif(?3 = '', ?2, ?3)) "
        "ON CONFLICT (notebook, student) DO UPDATE SET lms_id = ?3 WHERE ?3 != ''",
        [*key, lms_id],
    )


def enrolled(db: Database, assignment: str | None) -> set[Key]:
    condition, parameters = scope(assignment)
    return {
        Key(*row)
        for row in db.execute(f"SELECT notebook, student FROM course_entry WHERE {condition}", parameters)
    }


def left_unscored(db: Database) -> set[str]:
    """The notebooks at which a run that did not finish left attempts to score."""
    rows = db.execute(
        "SELECT DISTINCT notebook FROM course_attempt JOIN course_notebook USING (notebook) "
        "WHERE json_extract(upload, '$.file_name') != '' "
        "AND (scored IS NULL OR basis != '' AND json_extract(scored, '$.basis') NOT IN (basis, ''))"
    )
    return {name for (name,) in rows}


def explain_absence(db: Database, key: Key, note: str) -> None:
    db.execute("UPDATE course_entry SET why_missing = ? WHERE (notebook, student) = (?, ?)", [note, *key])


def withdraw(db: Database, key: Key) -> None:
    """The student no longer has a result for the notebook. The attempts stay."""
    db.execute("DELETE FROM course_entry WHERE (notebook, student) = (?, ?)", key)


def set_class_doubts(db: Database, notebook: str, topic: str, doubts: Mapping[int, Sequence[Doubt]]) -> None:
    """Doubts that a look at the whole class raises, by attempt. They replace the topic's earlier ones."""
    db.execute("DELETE FROM course_doubt WHERE (notebook, topic) = (?, ?)", [notebook, topic])
    db.executemany(
        "INSERT INTO course_doubt SELECT notebook, student, id, ?, ? FROM course_attempt WHERE id = ?",
        [(topic, json.dumps(vars(each)), attempt) for attempt, own in doubts.items() for each in own],
    )


def _newest_first(attempts: Sequence[Attempt]) -> list[Attempt]:
    """By the LMS's times or count. Where those do not tell, the one that was read last is the newer."""
    left, ordered = sorted(attempts, key=lambda each: (each.run, each.id), reverse=True), []
    while left:
        unbeaten = (
            at
            for at, each in enumerate(left)
            if not any(each.upload.is_known_older_than(other.upload) for other in left)
        )
        ordered.append(left.pop(next(unbeaten, 0)))
    return ordered


def _json(value: Upload | Scored) -> str:
    return json.dumps(
        value, default=lambda each: each.isoformat() if isinstance(each, datetime) else vars(each)
    )


def _upload(text: str) -> Upload:
    fields = json.loads(text)
    times = {name: fields[name] and datetime.fromisoformat(fields[name]) for name in ("time", "last_time")}
    return Upload(**fields | times)


def _scored(text: str) -> Scored:
    fields = json.loads(text)
    parts = {name: ExerciseResult(**part) for name, part in fields["result"]["exercises"].items()}
    result = Result(**fields["result"] | {"exercises": parts})
    return Scored(**fields | {"result": result, "doubts": [Doubt(**each) for each in fields["doubts"]]})
