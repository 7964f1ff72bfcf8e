"""An assignment's cells in the gradebook."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.notebooks.document import read_notebook
from grader.notebooks.naming import split_name
from grader.records import deadlines, rescaling, supporting_files
from grader.records.database import Database
from grader.records.gradebook import row_id, take_in
from grader.records.paths import Paths

if TYPE_CHECKING:
    from grader.notebooks.assignment import Assignment

COURSE_ID = "default_course"
TABLES = {"GradeCell": "grade_cells", "TaskCell": "task_cells", "SolutionCell": "solution_cells"}


def source_digest(path: Path) -> str:
    """A digest of what decides marks in a source notebook: the code and points of nbgrader's cells."""
    deciding = [
        [
            role.get("grade_id"),
            float(role.get("points") or 0),
            cell.source if cell.cell_type == "code" else "",
        ]
        for cell in read_notebook(path).cells
        if (role := cell.get("metadata", {}).get("nbgrader"))
    ]
    return hashlib.sha256(json.dumps(deciding).encode()).hexdigest()


def assignment_row(db: Database, name: str) -> str:
    """The id of its row in nbgrader's table, which is added if it is missing."""
    db.execute("INSERT OR IGNORE INTO course VALUES (?)", [COURSE_ID])
    return row_id(db, "assignment", {"course_id": COURSE_ID}, name=name)


def save_assignment(db: Database, assignment: "Assignment", source: Path) -> None:
    """As `nbgrader generate_assignment` does, except that cells may come and go after collection.

    The manual marks of a cell that goes stay in the record, and count again if it comes back.
    """
    from grader.notebooks.redaction import redacted

    name, stem = assignment.assignment_name, assignment.notebook_name
    take_in(db, name)
    parent = assignment_row(db, name)
    kernel = json.dumps(assignment.source.metadata.get("kernelspec", {}))
    notebook = row_id(db, "notebook", {"kernelspec": kernel}, name=stem, assignment_id=parent)
    if not assignment.is_ordinary:
        db.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook])
    ids: dict[tuple[str, str], str] = {}
    for cell in redacted(assignment.source, assignment.conventions, keep_hidden=True).cells:
        if role := cell.metadata.get("nbgrader"):
            ids |= _save_cell(db, notebook, cell, role)
    if not assignment.is_ordinary:
        _remove_others(db, notebook, ids.values())

    def cell_id(cell: str, kind: str) -> str:
        return ids.get((cell, "TaskCell")) or ids.get((cell, kind), "")

    parts = [
        (
            part,
            marked.points,
            cell_id(marked.grade_id, "GradeCell"),
            cell_id(marked.comment_id, "SolutionCell"),
        )
        for part, marked in assignment.parts.items()
    ]
    rescaling.note_points(db, assignment.name)
    save_notebook(db, assignment.name, source_digest(source), parts)
    rescaling.follow_points(db, assignment.name)
    if assignment.is_ordinary and supporting_files.remember(db, assignment.name, source, assignment.files):
        set_basis(db, assignment.name, "")


def save_notebook(db: Database, name: str, source: str, parts: Iterable[tuple[str, float, str, str]]) -> None:
    """If its source has changed, its results await a regrade."""
    assignment, stem = split_name(name)
    db.execute(
        "INSERT INTO course_notebook VALUES (?1, ?2, ?3, ?4, '') "
        "ON CONFLICT (notebook) DO UPDATE SET source = ?4, basis = '' WHERE source != ?4",
        [name, assignment, stem, source],
    )
    db.execute("DELETE FROM course_part WHERE notebook = ?", [name])
    db.executemany("INSERT INTO course_part VALUES (?, ?, ?, ?, ?)", [(name, *part) for part in parts])
    deadlines.open_terms(db, assignment)


def source_digests(db: Database) -> dict[str, str]:
    """By notebook, its `source_digest` when it was last released or graded."""
    return dict(db.execute("SELECT notebook, source FROM course_notebook"))


def edited_sources(db: Database, folder: Paths, notebooks: Iterable[str]) -> set[str]:
    """The notebooks whose tests, points or supporting files have changed since their release or grading."""
    graded_by = source_digests(db)
    return {
        name
        for name in graded_by.keys() & set(notebooks)
        if (source := folder.notebook_path("source", name)).exists()
        and (source_digest(source) != graded_by[name] or supporting_files.are_edited(db, name, source))
    }


def set_basis(db: Database, notebook: str, basis: str) -> None:
    db.execute("UPDATE course_notebook SET basis = ? WHERE notebook = ?", [basis, notebook])


def _save_cell(db: Database, notebook: str, cell: Any, role: Any) -> dict[tuple[str, str], str]:
    """Returns the ids of its rows, by its name and their kind."""
    name, ids = role.get("grade_id"), {}
    if name and (role.get("checksum") or role.get("task")):
        is_locked = not role.get("solution") and bool(role.get("grade") or role.get("locked"))
        fields = {"cell_type": cell.cell_type, "locked": is_locked, "source": cell.source}
        row_id(
            db, "source_cell", fields | {"checksum": role.get("checksum")}, name=name, notebook_id=notebook
        )
    for flag, kind in (("grade", "GradeCell"), ("task", "TaskCell"), ("solution", "SolutionCell")):
        if name and role.get(flag):
            ids[name, kind] = own = row_id(db, "base_cell", name=name, notebook_id=notebook, type=kind)
            row = [own] if flag == "solution" else [own, float(role.get("points") or 0), cell.cell_type]
            db.execute(f"REPLACE INTO {TABLES[kind]} VALUES ({', '.join('?' * len(row))})", row)
    return ids


def _remove_others(db: Database, notebook: str, kept: Iterable[str]) -> None:
    present = set(db.execute("SELECT id FROM base_cell WHERE notebook_id = ?", [notebook]))
    gone = list(present - {(cell,) for cell in kept})
    for table in ("grade", "comment"):
        db.executemany(f"DELETE FROM {table} WHERE cell_id = ?", gone)
    for table in (*TABLES.values(), "base_cell"):
        db.executemany(f"DELETE FROM {table} WHERE id = ?", gone)
