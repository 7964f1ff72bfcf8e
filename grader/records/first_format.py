"""Brings the first format, with its .course/results/ and deadlines.json, into the record."""

import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from grader.records import attempts, cells, deadlines, details, gradebook, history, store
from grader.records.attempts import Key, Upload
from grader.records.database import Database, FolderError, has_table, set_setting
from grader.records.paths import TIMESTAMP, Paths
from grader.scoring.results import UNKNOWN_NOTEBOOK, Doubt, ExerciseResult, Result, Scoresheet

BASIS = "first format"


def is_first_format(folder: Paths, db: Database) -> bool:
    signs = (folder.root / "deadlines.json", folder.state / "results", folder.state / "generated")
    return has_table(db, "course_answer") or any(path.exists() for path in signs)


def migrate(folder: Paths, db: Database) -> None:
    """Within one transaction, and changing none of the old files."""
    receipts = [[path.name] for path in folder.state.glob("generated/*")]
    db.executemany("INSERT INTO course_generated VALUES (?)", receipts)
    points = _notebooks(folder, db)
    _terms(folder.root / "deadlines.json", db)
    submitted = db.execute(
        "SELECT name, student_id, timestamp FROM submitted_assignment "
        "JOIN assignment ON assignment.id = assignment_id"
    )
    times = {Key(name, student): time and deadlines.from_gradebook(time) for name, student, time in submitted}
    stored = {
        Key(path.parent.name, path.parent.parent.name)
        for path in folder.state.glob("results/*/*/result.json")
    }
    with details.opened(folder, writes=True) as kept:
        for key in sorted(stored | times.keys()):
            if key.notebook in (*points, UNKNOWN_NOTEBOOK):
                _attempt(folder, db, kept, key, times.get(key), points.get(key.notebook))
    gradebook.take_in(db)
    db.execute("UPDATE course_mark SET who = 'formgrader, before the record'")
    if has_table(db, "course_answer"):
        db.execute(
            "UPDATE course_mark SET attempt = NULL WHERE (notebook, student, part) IN ("
            f"SELECT notebook, student, part FROM {gradebook.PARTS} "
            "JOIN course_answer ON course_answer.id = grade.id "
            "WHERE needs_manual_grade AND latest != marked)"
        )
        db.execute("DROP TABLE course_answer")


def _notebooks(folder: Paths, db: Database) -> dict[str, dict[str, float]]:
    """Returns the points of each one's parts."""
    found = {}
    for notebook, name in db.execute(
        "SELECT notebook.id, notebook.name FROM notebook JOIN assignment ON assignment.id = assignment_id "
        "WHERE notebook.name = assignment.name"
    ).fetchall():
        parts = db.execute(
            "SELECT answer.name, max_score, graded.id, answer.id FROM base_cell AS answer "
            "JOIN base_cell AS graded ON graded.name IN (answer.name, answer.name || '-check') "
            "JOIN grade_cells ON grade_cells.id = graded.id "
            "WHERE answer.type = 'SolutionCell' AND answer.notebook_id = ?1 AND graded.notebook_id = ?1",
            [notebook],
        ).fetchall()
        source = folder.notebook_path("source", name)
        cells.save_notebook(db, name, cells.source_digest(source) if source.exists() else "", parts)
        cells.set_basis(db, name, BASIS)
        found[name] = {part: points for part, points, _, _ in parts}
    return found


def _terms(path: Path, db: Database) -> None:
    if not path.exists():
        if db.execute("SELECT 1 FROM submitted_notebook WHERE late_submission_penalty > 0").fetchone():
            raise FolderError(
                f"{path} is missing, and held the late penalties. Put it back from your own copy; or make it "
                "anew holding only {}, and give each --late-penalty to `course release` again."
            )
        return
    try:
        policy = json.loads(path.read_bytes())
        set_setting(db, "timezone", policy.get("timezone"))
        for name, percent in policy.get("percent_per_day", {}).items():
            db.execute("UPDATE course_terms SET percent_per_day = ? WHERE assignment = ?", [percent, name])
        for name, own in policy.get("extensions", {}).items():
            for student, until in own.items():
                value = {"until": datetime.fromisoformat(until).isoformat()}
                db.execute("REPLACE INTO course_extension VALUES (?, ?, ?)", [name, student, value["until"]])
                history.add(db, Key(name, student), path.name, "extension", value)
    except (ValueError, TypeError, AttributeError) as error:
        raise FolderError(
            f"{path} is damaged. Repair it, or put it back from your own copy: {error}"
        ) from error


def _attempt(
    folder: Paths,
    db: Database,
    kept: Database,
    key: Key,
    time: datetime | None,
    points: dict[str, float] | None,
) -> None:
    """Where the stored result is lost or outdated, the attempt awaits `course grade`."""
    place = folder.state / "results" / key.student / key.notebook
    stored = _read(place / "result.json")
    cover, result = stored.get("cover", {}), stored.get("result", {})
    time = datetime.fromisoformat(cover["time"]) if cover.get("time") else time
    notes = cover.get("notes", [])
    is_missing = result.get("status") == "missing"
    db.execute(
        "INSERT INTO student (id, last_name) VALUES (?1, nullif(?2, '')) ON CONFLICT (id) "
        "DO UPDATE SET last_name = ?2 WHERE ?2 != '' AND coalesce(first_name, '') = ''",
        [key.student, cover.get("name", "")],
    )
    db.execute(
        "INSERT INTO course_entry (notebook, student, lms_id, why_missing) VALUES (?1, ?2, ?2, ?3)",
        [*key, " ".join(notes) if is_missing else None],
    )
    if is_missing:
        return
    upload = Upload(time=time, last_time=time, notes=notes)
    if result.get("status") == "unreadable":
        attempts.add(db, key, replace(upload, failure="unreadable"))
        return
    files, file_name = _files(folder, key)
    doubts = {"files": notes[-1]} if notes and cover.get("needs_review") else {}
    attempt = attempts.add(db, key, replace(upload, files=files, file_name=file_name, doubts=doubts))
    parts = {name: ExerciseResult(**part) for name, part in result.get("exercises", {}).items()}
    if result.get("score") is None or {name: part.max_score for name, part in parts.items()} != points:
        return
    scoresheet = Scoresheet(Result(**result | {"exercises": parts}), **_read(place / f"{stored['key']}.json"))
    if scoresheet.result.status == "needs_review":
        scoresheet.doubts = [Doubt(note) for note in scoresheet.result.notes[-1:]]
    attempts.save_scored(db, attempt, details.save(kept, f"{BASIS} {attempt}", BASIS, scoresheet))


def _files(folder: Paths, key: Key) -> tuple[dict[str, str], str]:
    usual = folder.notebook_path("submitted", *key)
    paths = sorted(path for path in usual.parent.glob("*") if path.is_file() and path.name != TIMESTAMP)
    notebook = usual if usual in paths else next((path for path in paths if path.suffix == ".ipynb"), usual)
    files = {path.name: store.keep(folder.root, path, store.digest_of(path)) for path in paths}
    return {notebook.name: "lost.ipynb"} | files, notebook.name


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
