"""Draws the views of the record: results.json, grades.csv, the report and each student's files."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

from grader.files import write_whole
from grader.lms.tables import csv_bytes
from grader.notebooks.naming import split_name
from grader.records import details, gradebook, rubrics
from grader.records.folder import CourseFolder
from grader.records.standing import Standing
from grader.scoring.results import Result
from grader.views.report import class_page
from grader.views.student_files import draw_student_files

COLUMNS = ("student", "name", "notebook", "status", "score", "max_score", "score_so_far", "awaiting", "notes")


def publish(folder: CourseFolder) -> list[Standing]:
    """Takes in formgrader's marks, and runs nobody's code. Hold the folder's lock."""
    standings = publish_tables(folder)
    draw_student_files(folder, standings)
    write_report(folder, standings)
    return standings


def publish_tables(folder: CourseFolder) -> list[Standing]:
    with folder.transaction() as db:
        standings = gradebook.refresh(db)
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
    return standings


def marks_table(results: Iterable[Result], names: Mapping[str, str]) -> bytes:
    """As CSV. `score` is empty until it is final; `score_so_far` is what has been marked."""
    rows: list[Sequence[str | float | None]] = [COLUMNS]
    for result in results:
        who = [result.student, names.get(result.student, ""), result.notebook, result.status]
        marks = [result.final_score, result.max_score, result.score]
        rows.append([*who, *marks, " ".join(result.awaiting), " ".join(result.notes)])
    return csv_bytes(rows)


def names_of(standings: Sequence[Standing]) -> dict[str, str]:
    return {standing.key.student: standing.name for standing in standings if standing.name}


def write_report(folder: CourseFolder, standings: Sequence[Standing]) -> None:
    links = {
        (student, notebook): quote(
            folder.feedback_path(student, notebook).relative_to(folder.root).as_posix()
        )
        for notebook, student in (
            standing.key for standing in standings if standing.result.status != "missing"
        )
    }
    with folder.reading() as db:
        page = class_page(standings, rubrics.read(db), links)
    write_whole(folder.root / "report.html", page.encode(errors="replace"))
