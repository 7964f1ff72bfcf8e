"""Keeps nbgrader's own tables in step with the record, and takes in what formgrader has changed in them."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta

from grader.records import deadlines, history, marks
from grader.records.attempts import Key, scope
from grader.records.database import Database
from grader.records.marks import Mark
from grader.records.standing import Standing, has_doubt, standings

# Each entry's rows in nbgrader's tables, and then each of its parts'. CROSS JOIN fixes the order for SQLite.
SUBMISSIONS = """
    course_entry JOIN course_notebook USING (notebook)
    CROSS JOIN assignment ON assignment.name = course_notebook.assignment
    CROSS JOIN notebook AS source ON (source.name, source.assignment_id) = (stem, assignment.id)
    CROSS JOIN submitted_assignment AS handed_in
        ON (handed_in.assignment_id, student_id) = (assignment.id, student)
    CROSS JOIN submitted_notebook AS own ON (own.notebook_id, own.assignment_id) = (source.id, handed_in.id)
"""
PARTS = f"""
    {SUBMISSIONS} CROSS JOIN course_part USING (notebook)
    CROSS JOIN grade ON (grade.cell_id, grade.notebook_id) = (grade_cell, own.id)
    LEFT JOIN comment ON (comment.cell_id, comment.notebook_id) = (comment_cell, own.id)
    LEFT JOIN course_mark AS mark USING (notebook, student, part)
"""


def new_id() -> str:
    return uuid.uuid4().hex


def refresh(
    db: Database, assignment: str | None = None, among: Collection[str] | None = None
) -> list[Standing]:
    """The standings, once the record and nbgrader's tables agree."""
    take_in(db, assignment, among)
    found = standings(db, assignment, among)
    show(db, found, assignment, among)
    return found


def take_in(db: Database, assignment: str | None = None, among: Collection[str] | None = None) -> None:
    """Marks and comments that were saved in formgrader become the record's, for the whole team."""
    condition, parameters = scope(assignment, among)
    changed = db.execute(
        f"""
        SELECT notebook, student, part, shown, manual_score, coalesce(grade.extra_credit, 0),
            coalesce(iif(comment.id IS NULL, mark.comment, manual_comment), '') AS text,
            is_flagged AND NOT needs_manual_grade AS is_confirmed,
            (SELECT max_score FROM grade_cells WHERE id = grade_cell
                UNION SELECT max_score FROM task_cells WHERE id = grade_cell)
        FROM {PARTS} WHERE {condition} AND (
            manual_score IS NOT mark.score
            OR coalesce(grade.extra_credit, 0) != coalesce(mark.extra_credit, 0)
            OR text != coalesce(mark.comment, '') OR is_confirmed)
        """,
        parameters,
    ).fetchall()
    if not changed:
        return
    before = {standing.key: standing for standing in standings(db, assignment)}
    own_changes = {row[:3] for row in changed}
    for notebook, student, part, shown, score, extra_credit, comment, is_confirmed, out_of in changed:
        standing = before[Key(notebook, student)]
        old = standing.marks.get(part, Mark())
        shown = shown or standing.counted_id  # marked before the record knew of it
        mark = Mark(score, comment, extra_credit, shown, "formgrader", history.now(), old.detail, out_of)
        if score != old.score:
            mark = replace(mark, detail=None)
        elif score is not None:
            attempt = shown if is_confirmed else old.attempt
            mark = replace(old, comment=comment, extra_credit=extra_credit, attempt=attempt)
        marks.save(db, standing.key, part, mark, "formgrader")
        for mate in teammates(standing, before) if standing.counted_id == shown else ():
            if (*mate.key, part) not in own_changes:
                save_mark(db, mate.key, part, replace(mark, attempt=mate.counted_id), "formgrader")


def teammates(standing: Standing, others: dict[Key, Standing]) -> list[Standing]:
    """The others for whom the same work counts."""
    keys = [Key(standing.key.notebook, mate) for mate in standing.team if mate != standing.key.student]
    digest = standing.counted and standing.counted.digest
    return [
        mate for key in keys if (mate := others.get(key)) and mate.counted and mate.counted.digest == digest
    ]


def save_mark(db: Database, key: Key, part: str, mark: Mark, by: str = "", why: str = "") -> None:
    """Saves it both in the record and in nbgrader's tables."""
    marks.save(db, key, part, mark, by, why)
    _show_mark(db, key, part, mark)


def _show_mark(db: Database, key: Key, part: str, mark: Mark) -> None:
    rows = db.execute(
        f"SELECT grade.id, comment.id FROM {PARTS} WHERE (notebook, student, part) = (?, ?, ?)", [*key, part]
    )
    for grade, comment in rows.fetchall():
        db.execute(
            "UPDATE grade SET manual_score = ?1, extra_credit = ?2, "
            "needs_manual_grade = coalesce(?1, auto_score) IS NULL WHERE id = ?3",
            [mark.score, mark.extra_credit or None, grade],
        )
        db.execute("UPDATE comment SET manual_comment = ? WHERE id = ?", [mark.comment or None, comment])


def show(
    db: Database,
    found: Sequence[Standing],
    assignment: str | None = None,
    among: Collection[str] | None = None,
) -> None:
    """Brings nbgrader's tables into step with these standings, writing only what differs.

    Work with no marks gets no rows, since nbgrader would count it as 0.
    """
    graded = {standing.key: standing for standing in found if standing.result.score is not None}
    condition, parameters = scope(assignment, among)
    query = (
        "SELECT notebook, student, part, grade.id, auto_score, needs_manual_grade, comment.id, auto_comment, "
        f"coalesce(is_flagged, 0) FROM {PARTS} WHERE {condition}"
    )
    rows = db.execute(query, parameters).fetchall()
    counts = Counter(row[:2] for row in rows)
    if incomplete := [
        standing for key, standing in graded.items() if counts[key] != len(standing.result.exercises)
    ]:
        _add_rows(db, incomplete)
        rows = db.execute(query, parameters).fetchall()
    _show_submissions(db, graded, condition, parameters)
    for notebook, student, name, grade, score, needs_mark, comment, message, is_flagged in rows:
        standing = graded.get((notebook, student))  # type: ignore[call-overload]
        if not standing or not (part := standing.counted.scored.result.exercises.get(name)):
            continue
        is_stale = has_doubt(standing.doubts, "changed", name)
        wanted = part.score, is_stale or standing.result.exercises[name].score is None
        if (score, needs_mark) != wanted:
            db.execute(
                "UPDATE grade SET auto_score = ?, needs_manual_grade = ? WHERE id = ?", [*wanted, grade]
            )
        if comment and (message or "") != part.message:
            db.execute("UPDATE comment SET auto_comment = ? WHERE id = ?", [part.message or None, comment])
        if is_flagged != is_stale:
            db.execute(
                "UPDATE course_mark SET is_flagged = ? WHERE (notebook, student, part) = (?, ?, ?)",
                [is_stale, notebook, student, name],
            )


def _add_rows(db: Database, incomplete: Sequence[Standing]) -> None:
    """Adds the rows that nbgrader gives a new submission. A restored part gets its manual mark back."""
    sources: dict[str, list[tuple[str, str]]] = {}
    cells: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for standing in incomplete:
        key = standing.key
        if key.notebook not in sources:
            sources[key.notebook] = db.execute(
                "SELECT assignment.id, source.id FROM course_notebook "
                "JOIN assignment ON assignment.name = course_notebook.assignment "
                "JOIN notebook AS source ON (source.name, source.assignment_id) = (stem, assignment.id) "
                "WHERE course_notebook.notebook = ?",
                [key.notebook],
            ).fetchall()
            for _, source in sources[key.notebook]:
                cells[source] += db.execute("SELECT id, type FROM base_cell WHERE notebook_id = ?", [source])
        for assignment, source in sources[key.notebook]:
            db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", [key.student])
            handed_in = row_id(db, "submitted_assignment", assignment_id=assignment, student_id=key.student)
            own = row_id(
                db, "submitted_notebook", {"flagged": False}, notebook_id=source, assignment_id=handed_in
            )
            db.executemany(
                "INSERT OR IGNORE INTO grade (id, notebook_id, cell_id, needs_manual_grade) "
                "VALUES (?, ?, ?, 1)",
                [(new_id(), own, cell) for cell, kind in cells[source] if kind != "SolutionCell"],
            )
            db.executemany(
                "INSERT OR IGNORE INTO comment (id, notebook_id, cell_id) VALUES (?, ?, ?)",
                [(new_id(), own, cell) for cell, kind in cells[source] if kind != "GradeCell"],
            )
        for part, mark in standing.marks.items():
            _show_mark(db, key, part, mark)


def _show_submissions(
    db: Database, graded: dict[Key, Standing], condition: str, parameters: list[str]
) -> None:
    rows = db.execute(
        "SELECT notebook, student, shown, own.id, late_submission_penalty, handed_in.id, timestamp, "
        f"extension FROM {SUBMISSIONS} WHERE {condition}",
        parameters,
    ).fetchall()
    terms = {name: deadlines.terms(db, name) for name in {key.assignment for key in graded}}
    times = defaultdict(list)
    for key, standing in graded.items():
        if standing.counted and standing.counted.upload.time:
            times[key.assignment, key.student].append(deadlines.for_gradebook(standing.counted.upload.time))
    for notebook, student, shown, own, penalty, handed_in, time, extension in rows:
        key = Key(notebook, student)
        if key not in graded or not (counted := graded[key].counted):
            continue
        if shown != counted.id:
            db.execute(
                "UPDATE course_entry SET shown = ? WHERE (notebook, student) = (?, ?)", [counted.id, *key]
            )
        # In an ordinary assignment, a plug-in of nbgrader's may have set it.
        is_ours = key.notebook == key.assignment or terms[key.assignment].percent_per_day
        if is_ours and (penalty or 0) != graded[key].penalty:
            db.execute(
                "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                [graded[key].penalty or None, own],
            )
        due, until = terms[key.assignment].due, terms[key.assignment].extensions.get(student)
        granted = due and until and deadlines.for_gradebook(deadlines.EPOCH + max(until - due, timedelta(0)))
        wanted = max(times[key.assignment, student], default=None), granted or extension
        if (time, extension) != wanted:
            db.execute(
                "UPDATE submitted_assignment SET timestamp = ?, extension = ? WHERE id = ?",
                [*wanted, handed_in],
            )


def remove_submission(db: Database, key: Key) -> None:
    """Removes it from nbgrader's tables. The record keeps its attempts and marks."""
    rows = db.execute(
        f"SELECT own.id, handed_in.id FROM {SUBMISSIONS} WHERE (notebook, student) = (?, ?)", key
    )
    for own, handed_in in rows.fetchall():
        db.execute("DELETE FROM grade WHERE notebook_id = ?", [own])
        db.execute("DELETE FROM comment WHERE notebook_id = ?", [own])
        db.execute("DELETE FROM submitted_notebook WHERE id = ?", [own])
        db.execute(
            "DELETE FROM submitted_assignment WHERE id = ? "
            "AND id NOT IN (SELECT assignment_id FROM submitted_notebook)",
            [handed_in],
        )


def row_id(db: Database, table: str, defaults: dict[str, object] | None = None, **keys: str) -> str:
    """The id of the row with these values in one of nbgrader's tables. A missing row is added."""
    condition = " AND ".join(f"{name} = :{name}" for name in keys)
    if row := db.execute(f"SELECT id FROM {table} WHERE {condition}", keys).fetchone():
        return row[0]
    values = {"id": (new := new_id()), **keys, **(defaults or {})}
    db.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)})", values)
    return new
