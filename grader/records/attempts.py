"""Everything that each student has handed in, as it was last derived from the facts."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.notebooks.naming import split_name
from grader.records.database import Database
from grader.scoring.results import Doubt, ExerciseResult, Result, Status

# With which nbgrader's exchange finds a submission's feedback.
SECRET = "submission_secret.txt"
NOT_THE_WORK = (".ipynb", ".pdf", ".html", ".docx", SECRET)
IMPORTS = " imports"
_ENCODER = json.JSONEncoder(
    default=lambda value: value.isoformat() if isinstance(value, datetime) else vars(value)
)
_SORTING_ENCODER = json.JSONEncoder(sort_keys=True)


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
    # The LMS's own count, where it has one. Larger is newer.
    order: int = 0
    # "<LMS>/<how it named this attempt>", which is where feedback goes back to.
    origin: str = ""
    # The download or folder that it was read from, and whether that was the course folder's own submitted/.
    source: str = ""
    is_in_place: bool = False
    # When the first download or file that held it was saved, in seconds.
    saved: float = 0.0
    # It came with another copy of the notebook, which is preferred.
    is_spare: bool = False
    # For group work, all who are credited, and the group's name if it is the LMS's.
    team: list[str] = field(default_factory=list)
    group: str = ""
    # The student's own due date in Moodle's worksheet.
    due: datetime | None = None
    # The least and the most seconds by which the worksheet's Status calls the work late.
    late: tuple[int, int] | None = None
    # Whether `late` overrules the times. It does only where Moodle has a due date.
    is_late_binding: bool = False
    notes: list[str] = field(default_factory=list)
    # By kind, a sentence for a person to decide on.
    doubts: dict[str, str] = field(default_factory=dict)
    # The ids of the receipts that it was derived from.
    receipts: list[str] = field(default_factory=list)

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
    def secret(self) -> str:
        """The name in attempts/ of its secret, if it came through nbgrader's exchange."""
        return next((kept for path, kept in self.files.items() if path.endswith(SECRET)), "")

    @property
    def digest(self) -> str:
        """An attempt is all of its files, under the names that the student gave them."""
        own = {path: kept for path, kept in self.files.items() if not path.endswith(SECRET)}
        return _digest([own or self.notes, self.file_name])

    @property
    def work(self) -> str:
        """A digest of the notebook, its modules and its data. The notebook's name and a PDF do not count."""
        near = {path: kept for path, kept in self.beside_notebook.items() if not path.endswith(NOT_THE_WORK)}
        return _digest([self.files[self.file_name], near] if self.file_name else self.files or self.notes)

    def is_known_older_than(self, other: "Upload") -> bool:
        if self.last_time and other.last_time and self.last_time != other.last_time:
            return self.last_time < other.last_time
        return 0 < self.order < other.order


@dataclass(frozen=True)
class Scored:
    # The automatic marks alone.
    result: Result
    # The notebook's `scoring_digest` at the time. Empty where the result is not to be reused.
    basis: str = ""
    # The label under which details.db keeps its cards and answers.
    details: str = ""
    doubts: list[Doubt] = field(default_factory=list)
    # A digest of the answer to each part. Under the part's name plus IMPORTS, the words of its imports.
    answers: dict[str, str] = field(default_factory=dict)
    # By part, the lower mark that a regrade gave. `result` keeps the earlier one until it is accepted.
    falls: dict[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Attempt:
    id: int
    key: Key
    # The same as `upload.digest`.
    digest: str
    upload: Upload
    scored: Scored | None
    class_doubts: list[Doubt] = field(default_factory=list)

    def modules(self, imported: Collection[str]) -> dict[str, str]:
        """The code beside its notebook that these names import. Those files may import any other module."""
        near = {PurePosixPath(path): kept for path, kept in self.upload.beside_notebook.items()}
        named = {
            path
            for path in near
            if path.suffix in (".py", ".ipynb")
            and any(word in imported for word in path.with_suffix("").parts)
        }
        return {str(path): near[path] for path in near if path in named or (named and path.suffix == ".py")}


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
    db: Database,
    assignment: str | None = None,
    students: Collection[str] | None = None,
    with_scores: bool = True,
) -> dict[Key, list[Attempt]]:
    """Each student's attempts, the newest first. Reading their scores takes most of the time."""
    condition, parameters = scope(assignment, students)
    found, doubts = defaultdict(list), defaultdict(list)
    for number, doubt in db.execute(f"SELECT attempt, doubt FROM course_doubt WHERE {condition}", parameters):
        doubts[number].append(Doubt(**json.loads(doubt)))
    for number, notebook, student, digest, upload, scored in db.execute(
        f"SELECT id, notebook, student, digest, upload, scored FROM course_attempt WHERE {condition}",
        parameters,
    ):
        key = Key(notebook, student)
        upload = upload_from(json.loads(upload))
        scores = _scored(scored) if scored and with_scores else None
        found[key].append(Attempt(number, key, digest, upload, scores, doubts[number]))
    return {key: _newest_first(attempts) for key, attempts in found.items()}


def add(db: Database, key: Key, upload: Upload, number: int | None = None, scored: str | None = None) -> int:
    """Returns the attempt's id."""
    query = (
        "INSERT INTO course_attempt (id, notebook, student, digest, upload, scored) VALUES (?, ?, ?, ?, ?, ?)"
    )
    return db.execute(query, [number, *key, upload.digest, as_json(upload), scored]).lastrowid or 0


def save_scored(db: Database, attempt: int, scored: Scored) -> None:
    db.execute("UPDATE course_attempt SET scored = ? WHERE id = ?", [as_json(scored), attempt])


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


def set_class_doubts(db: Database, notebook: str, topic: str, doubts: Mapping[int, Sequence[Doubt]]) -> None:
    """Doubts that a look at the whole class raises, by attempt. They replace the topic's earlier ones."""
    db.execute("DELETE FROM course_doubt WHERE (notebook, topic) = (?, ?)", [notebook, topic])
    db.executemany(
        "INSERT INTO course_doubt SELECT notebook, student, id, ?, ? FROM course_attempt WHERE id = ?",
        [(topic, json.dumps(vars(doubt)), attempt) for attempt, own in doubts.items() for doubt in own],
    )


def _newest_first(attempts: Sequence[Attempt]) -> list[Attempt]:
    """By the LMS's times or count. Where those do not tell, the one that was saved last is the newer."""
    if len(attempts) == 1:
        return list(attempts)
    left = sorted(
        attempts, key=lambda attempt: (-attempt.upload.saved, attempt.upload.is_spare, attempt.digest)
    )
    ordered = []
    while left:
        unbeaten = (
            at
            for at, attempt in enumerate(left)
            if not any(attempt.upload.is_known_older_than(other.upload) for other in left)
        )
        ordered.append(left.pop(next(unbeaten, 0)))
    return ordered


def total_of(parts: Mapping[str, ExerciseResult]) -> float:
    return round(sum(part.score or 0.0 for part in parts.values()), 2)


def as_json(value: object) -> str:
    return _ENCODER.encode(value)


def upload_from(fields: dict[str, Any]) -> Upload:
    for name in ("time", "last_time", "due"):
        fields[name] = fields[name] and datetime.fromisoformat(fields[name])
    fields["late"] = fields["late"] and tuple(fields["late"])
    return Upload(**fields)


def _digest(content: object) -> str:
    return hashlib.sha256(_SORTING_ENCODER.encode(content).encode()).hexdigest()[:32]


def _scored(text: str) -> Scored:
    fields = json.loads(text)
    parts = {name: ExerciseResult(**part) for name, part in fields["result"]["exercises"].items()}
    result = Result(**fields["result"] | {"exercises": parts})
    return Scored(**fields | {"result": result, "doubts": [Doubt(**doubt) for doubt in fields["doubts"]]})
