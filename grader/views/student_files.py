"""Each student's files in submitted/, autograded/ and feedback/, drawn from the attempt that counts."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from grader.files import code_digest, write_whole
from grader.notebooks.cells import FIND_COURSE
from grader.records import copies, details, rubrics, store
from grader.records.attempts import SECRET, Attempt, Key
from grader.records.deadlines import for_gradebook
from grader.records.figures import Figures
from grader.records.folder import CourseFolder
from grader.records.paths import TIMESTAMP
from grader.records.standing import Standing
from grader.scoring.results import Scoresheet
from grader.views.autograded import autograded_notebook
from grader.views.feedback import student_page


def draw_student_files(folder: CourseFolder, standings: Sequence[Standing]) -> None:
    """Only those that would change, or that something else has replaced or removed."""
    drawn, design = details.recall(folder, "drawn"), code_digest(Path(__file__).parent)
    changed: dict[str, Any] = {}
    with details.opened(folder) as db:
        kept = details.kept(db)
    with folder.reading() as db:
        in_use = rubrics.read(db)
    blanks: dict[str, Any] = {}
    handed_in = {"/".join(one.key): one for one in standings if one.result.status != "missing"}
    for label, earlier in drawn.items():
        # Its work has turned out to be somebody else's, or the student has another id now.
        if earlier and (
            label not in handed_in or earlier[2:] and earlier[2] not in _receipts(handed_in[label])
        ):
            notebook, _, student = label.rpartition("/")
            _erase(folder, Key(notebook, student), with_submitted=earlier[3:] == [True])
            changed[label] = None
    in_exchange = {standing.key.assignment for standing in standings if _with_secret(standing)}
    for label, standing in handed_in.items():
        key, counted = standing.key, standing.counted
        upload = (counted or standing.attempts[0]).upload
        scored = counted and counted.scored and counted.scored.details
        content = [design, standing.name, standing.result, standing.marks, upload, scored, scored in kept]
        content += [in_use.get((key.notebook, part)) for part in standing.marks]
        content.append(key.assignment in in_exchange)
        digest = hashlib.sha256(repr(content).encode()).hexdigest()
        if (drawn.get(label) or [])[:2] != [digest, _on_disk(folder, standing)]:
            scoresheet = None
            if counted:
                _write_submitted(folder, standing, counted)
                if standing.result.score is not None:
                    scoresheet = details.read_scoresheet(folder, counted)
                    _write_autograded(folder, counted, scoresheet, blanks)
            page = student_page(standing, scoresheet, in_use)
            path = folder.feedback_path(key.student, key.notebook)
            write_whole(path, page.encode(errors="replace"))
            if key.assignment in in_exchange:
                _write_for_exchange(folder, standing, path)
            is_copy = not any(attempt.upload.is_in_place for attempt in standing.attempts)
            changed[label] = [digest, _on_disk(folder, standing), upload.receipts[0], is_copy]
    details.remember(folder, "drawn", changed)


def _receipts(standing: Standing) -> list[str]:
    return [receipt for attempt in standing.attempts for receipt in attempt.upload.receipts]


def _erase(folder: CourseFolder, key: Key, with_submitted: bool) -> None:
    """In submitted/, only a copy whose every file the record has."""
    for step in ("feedback", "autograded", *(["submitted"] if with_submitted else [])):
        place = folder.notebook_path(step, *key).parent
        files = [copies.original(folder.root, path) for path in place.rglob("*") if path.is_file()]
        if step != "submitted" or all(
            path.name == TIMESTAMP or store.holds(folder.root, path) for path in files
        ):
            shutil.rmtree(place, ignore_errors=True)
            with suppress(OSError):
                place.parent.rmdir()


def _on_disk(folder: CourseFolder, standing: Standing) -> list[int | None]:
    notebook, student = standing.key
    inside = f"{student}/{notebook if '/' in notebook else f'{notebook}/{notebook}'}"
    found: list[int | None] = []
    for step, suffix in (("feedback", "html"), ("autograded", "ipynb")):
        try:
            found.append(os.stat(f"{folder.step(step)}/{inside}.{suffix}").st_mtime_ns)  # noqa: PTH116 - Path is slow
        except FileNotFoundError:
            found.append(None)
    return found


def _write_submitted(folder: CourseFolder, standing: Standing, counted: Attempt) -> None:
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
    folder: CourseFolder, counted: Attempt, scoresheet: Scoresheet | None, blanks: dict[str, Any]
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


def _with_secret(standing: Standing) -> tuple[Attempt, str] | None:
    """The attempt that came through nbgrader's exchange, and the name of its secret in attempts/."""
    for attempt in filter(None, [standing.counted, *standing.attempts]):
        for name, kept in attempt.upload.files.items():
            if name.endswith(SECRET):
                return attempt, kept
    return None


def _write_for_exchange(folder: CourseFolder, standing: Standing, path: Path) -> None:
    """nbgrader releases feedback by a secret and a time, and fetches it by the student's own file name."""
    attempt, kept = _with_secret(standing) or (None, "")
    if not path.with_name(TIMESTAMP).exists():
        write_whole(path.with_name(TIMESTAMP), b"unknown")
    if not attempt or not (secret := folder.root / "attempts" / kept).is_file():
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
