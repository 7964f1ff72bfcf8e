"""Writes one student's files into submitted/, autograded/ and feedback/."""

import json
import secrets
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from grader.files import write_whole
from grader.notebooks.cells import FIND_COURSE
from grader.records import copies, details, store
from grader.records.attempts import SECRET, Attempt
from grader.records.deadlines import for_gradebook
from grader.records.figures import Figures
from grader.records.paths import TIMESTAMP, Paths
from grader.records.rubrics import Rubrics
from grader.records.standing import Standing
from grader.scoring.results import Scoresheet
from grader.views.autograded import autograded_notebook
from grader.views.feedback import student_page


class StudentWriter:
    def __init__(self, folder: Paths, rubrics: Rubrics) -> None:
        self._folder, self._rubrics = folder, rubrics
        # By name, each notebook as it was handed out.
        self._blanks: dict[str, Any] = {}

    def write(self, standing: Standing, with_notebooks: bool, for_exchange: bool) -> None:
        """The feedback page, and `with_notebooks` also the copies of the attempt that counts."""
        folder, counted = self._folder, standing.counted
        is_graded = standing.result.score is not None
        scoresheet = details.read_scoresheet(folder, counted) if counted and is_graded else None
        if counted and with_notebooks:
            _write_submitted(folder, standing, counted)
            if is_graded:
                _write_autograded(folder, counted, scoresheet, self._blanks)
        path = folder.feedback_path(standing.key.student, standing.key.notebook)
        write_whole(path, student_page(standing, scoresheet, self._rubrics).encode(errors="replace"))
        if for_exchange:
            _write_for_exchange(folder, standing, path)


def _write_submitted(folder: Paths, standing: Standing, counted: Attempt) -> None:
    """It never replaces a file that the record lacks: that may be newly collected work."""
    path, upload = folder.notebook_path("submitted", *counted.key), counted.upload
    if any(attempt.upload.is_in_place for attempt in standing.attempts):
        return
    recorded = {Path(kept).stem for attempt in standing.attempts for kept in attempt.upload.files.values()}
    present = [file for file in path.parent.rglob("*") if file.is_file() and file.name != TIMESTAMP]
    if any(store.digest_of(copies.original(folder.root, file)) not in recorded for file in present):
        return
    near = {name: kept for name, kept in upload.beside_notebook.items() if not name.endswith(".ipynb")}
    wanted = {path.parent / name: kept for name, kept in near.items()} | {
        path: upload.files[upload.file_name]
    }
    for outdated in (file for file in present if file not in wanted and file.suffix != ".ipynb"):
        outdated.unlink()
    for target, kept in wanted.items():
        source = folder.root / "attempts" / kept
        # It may be lost, or have a name that this file system cannot take.
        with suppress(FileNotFoundError) if target == path else suppress(OSError):
            if ".." not in target.parts:
                copies.write_copy(source, target)
    _stamp(path, counted)


def _write_autograded(
    folder: Paths, counted: Attempt, scoresheet: Scoresheet | None, blanks: dict[str, Any]
) -> None:
    """Formgrader fails on a submission without one, so lost details give a notebook with no answers."""
    name = counted.key.notebook
    path, release = folder.notebook_path("autograded", *counted.key), folder.notebook_path("release", name)
    if scoresheet and scoresheet.autograded:
        write_whole(path, scoresheet.autograded.encode(errors="replace"))
    elif release.exists() and counted.scored and (scoresheet or not path.exists()):
        if name not in blanks:
            blank = json.loads(release.read_bytes())
            blanks[name] = blank | {
                "cells": [cell for cell in blank["cells"] if cell.get("id") != FIND_COURSE]
            }
        write_whole(
            path,
            autograded_notebook(
                blanks[name], scoresheet or Scoresheet(counted.scored.result), Figures(folder, counted)
            ).encode(),
        )
    _stamp(path, counted)


def _write_for_exchange(folder: Paths, standing: Standing, path: Path) -> None:
    """nbgrader releases feedback by a secret and a time, and fetches it by the student's own file name."""
    attempt = next(
        (attempt for attempt in [standing.counted, *standing.attempts] if attempt and attempt.upload.secret),
        None,
    )
    if not path.with_name(TIMESTAMP).exists():
        write_whole(path.with_name(TIMESTAMP), b"unknown")
    if not attempt or not (secret := folder.root / "attempts" / attempt.upload.secret).is_file():
        # It stops at a page without a secret. With one that nobody knows, nobody can fetch the page.
        if not path.with_name(SECRET).exists():
            write_whole(path.with_name(SECRET), secrets.token_hex().encode())
        return
    write_whole(path.with_name(SECRET), secret.read_bytes())
    _stamp(path, attempt)
    own = map(PurePosixPath, [attempt.upload.file_name] if attempt.upload.file_name else attempt.upload.files)
    for name in (name for name in own if name.suffix == ".ipynb"):
        if not folder.notebook_path("source", standing.key.notebook).with_name(name.name).exists():
            write_whole(path.with_name(f"{name.stem}.html"), path.read_bytes())


def _stamp(beside: Path, attempt: Attempt) -> None:
    if time := attempt.upload.last_time:
        write_whole(beside.with_name(TIMESTAMP), f"{for_gradebook(time)} UTC".encode())
