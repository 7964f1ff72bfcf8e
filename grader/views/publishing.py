"""Draws the views of the record: results.json, grades.csv, the report and each student's files."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

from grader.files import write_whole
from grader.lms.tables import csv_bytes
from grader.notebooks.naming import split_name
from grader.records import details, gradebook, rubrics
from grader.records.attempts import as_json
from grader.records.folder import CourseFolder
from grader.records.standing import Standing, names_of
from grader.scoring.results import Result
from grader.views.student_files import Share, design_digest, draw_student_files
from grader.views.titles import titles_in_sources

COLUMNS = ("student", "name", "notebook", "status", "score", "max_score", "score_so_far", "awaiting", "notes")


def publish(folder: CourseFolder, share: Share = map) -> list[Standing]:
    """Takes in formgrader's marks, and runs nobody's code. Hold the folder's lock.

    `share` works like `map`, and may spread the drawing of the students' files over several processes.
    """
    with folder.transaction() as db:
        standings = gradebook.refresh(db)
    write_tables(folder, standings)
    draw_student_files(folder, standings, share)
    write_report(folder, standings)
    return standings


def write_tables(folder: CourseFolder, standings: Sequence[Standing]) -> None:
    """grades.csv and results.json."""
    results, path = [standing.result for standing in standings], folder.root / "grades.csv"
    table = marks_table([standing.exportable for standing in standings], names_of(standings))
    old = path.read_bytes() if path.exists() else table
    if old != table and hashlib.sha256(old).hexdigest() not in details.recall(folder, "table").values():
        folder.keep(path, old)  # someone has edited it
    details.remember(folder, "table", {path.name: hashlib.sha256(table).hexdigest()})
    write_whole(path, table)
    # Beside its assignment, a notebook goes by nbgrader's name for it.
    entries = (vars(result) | {"notebook": split_name(result.notebook)[1]} for result in results)
    lines = ",\n".join(json.dumps(entry, default=vars) for entry in entries)
    write_whole(folder.root / "results.json", f"[\n{lines}\n]\n".encode())


def marks_table(results: Iterable[Result], names: Mapping[str, str]) -> bytes:
    """As CSV. `score` is empty until it is final; `score_so_far` is what has been marked."""
    rows: list[Sequence[str | float | None]] = [COLUMNS]
    for result in results:
        who = [result.student, names.get(result.student, ""), result.notebook, result.status]
        marks = [result.final_score, result.max_score, result.score]
        rows.append([*who, *marks, " ".join(result.awaiting), " ".join(result.notes)])
    return csv_bytes(rows)


def write_report(folder: CourseFolder, standings: Sequence[Standing]) -> None:
    """The page ends in a digest of itself and of all that it shows. While that holds, it is left alone."""
    path, titles = folder.root / "report.html", titles_in_sources(folder, standings)
    with folder.reading() as db:
        in_use = rubrics.read(db)
    shown: list[object] = [design_digest(), str(folder.step("feedback")), titles, list(in_use.items())]
    shown += [[standing.name, standing.result, standing.marks, standing.doubts] for standing in standings]
    inputs = as_json(shown).encode()

    def ending(page: bytes) -> bytes:
        return f"<!-- {hashlib.sha256(inputs + page).hexdigest()} -->".encode()

    old, _, last_line = (path.read_bytes() if path.exists() else b"").rpartition(b"\n")
    if last_line != ending(old):
        from grader.views.report import class_page  # Jinja and Markdown are slow to import

        page = class_page(standings, in_use, _links(folder, standings), titles).encode(errors="replace")
        write_whole(path, b"\n".join([page, ending(page)]))


def _links(folder: CourseFolder, standings: Sequence[Standing]) -> dict[tuple[str, str], str]:
    """By student and notebook, the address of the feedback page, from the course folder."""
    keys = (standing.key for standing in standings if standing.result.status != "missing")
    return {
        (student, notebook): quote(
            folder.feedback_path(student, notebook).relative_to(folder.root).as_posix()
        )
        for notebook, student in keys
    }
