"""Reads a download: whose each file is, and which notebook it is an attempt at. No attempt is recorded."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.answers.recognition import Inspected, Outline, Recognition, inspect_file
from grader.files import write_whole
from grader.grading.sharing import in_processes
from grader.grading.sorting import Arrival, Origins, Sorting
from grader.grading.supplied import without_supplied
from grader.lms.intake import read_class
from grader.lms.submission import Submission
from grader.notebooks.assignment import Assignment
from grader.records import attempts, copies, details, store
from grader.records.file_digests import FileDigests
from grader.records.folder import CourseFolder
from grader.scoring import choosing
from grader.scoring.digests import grader_digest

TOPIC = "recognised"


def read_download(
    path: Path,
    folder: CourseFolder,
    notebooks: Mapping[str, Assignment],
    assignment: str | None,
    jobs: int,
) -> tuple[list[Arrival], list[str]]:
    """Also returns notes on it. A ValueError says why it is refused."""
    if path.resolve() == folder.root:
        path = folder.step("submitted")
    assignment_folders = {notebook.assignment_name for notebook in notebooks.values() if notebook.is_ordinary}
    titles = {part for name in notebooks for part in name.split("/")}
    try:
        intake = read_class(path, folder.scratch, assignment_folders, titles)
    except OSError as error:
        raise ValueError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    if path.resolve() in folder.root.parents:  # the course folder lies among the submissions
        own = folder.root.relative_to(path.resolve()).parts[0]
        intake = replace(
            intake, submissions=[submission for submission in intake.submissions if submission.student != own]
        )
        if not intake.submissions:
            raise ValueError(f"There are no submissions in {path}.")
    intake = replace(
        intake, submissions=[_with_whole_notebooks(folder, submission) for submission in intake.submissions]
    )
    outlines = [Outline.of(notebook) for notebook in notebooks.values()]
    inspected = _inspect(folder, intake.submissions, outlines, jobs)
    sorting = Sorting(intake, without_supplied(inspected, intake.submissions, notebooks.values()), notebooks)
    assignment = assignment or sorting.assignment_by_content(path.name, partial(_origins, folder))
    arrivals = sorting.arrivals(assignment)
    return arrivals, [*intake.notes, *sorting.notes]


def _with_whole_notebooks(folder: CourseFolder, submission: Submission) -> Submission:
    """submitted/ holds large notebooks without their outputs. Such a copy must not count as a new attempt,
    so the notebook that it was made from takes its place.
    """
    files = dict(submission.files)
    for name, path in submission.files.items():
        if path.suffix == ".ipynb" and (kept := copies.original(folder.root, path)) != path:
            files[name] = folder.scratch / "whole" / kept.stem / path.name
            write_whole(files[name], kept.read_bytes())
    return replace(submission, files=files)


def _origins(folder: CourseFolder) -> Origins:
    found = defaultdict(set)
    if folder.path.exists():
        with folder.reading() as db:
            handed_in = attempts.read(db, with_scores=False)
        for key, upload in ((key, attempt.upload) for key, own in handed_in.items() for attempt in own):
            if upload.file_name:
                found[key.notebook, Path(upload.files[upload.file_name]).stem].add(upload.origin)
    return found


def _inspect(
    folder: CourseFolder, submissions: Sequence[Submission], outlines: Sequence[Outline], jobs: int
) -> dict[Path, Inspected]:
    """A file that an earlier run recognised is not parsed again, unless the assignments have changed."""
    paths = [
        path for submission in submissions for path in choosing.possible_notebooks(submission.files.values())
    ]
    described = json.dumps([grader_digest(), *map(vars, outlines)], default=sorted)
    method = hashlib.sha256(described.encode()).hexdigest()
    found = _recognised_before(folder, paths, method)
    new = in_processes(
        jobs, partial(inspect_file, outlines=outlines), [path for path in paths if path not in found]
    )
    recognised = {
        _label(file.digest, file.path): [method, vars(file.recognition)] for file in new if file.recognition
    }
    details.remember(folder, TOPIC, recognised)
    return found | {file.path: file for file in new}


def _recognised_before(folder: CourseFolder, paths: Sequence[Path], method: str) -> dict[Path, Inspected]:
    known = {name: fields for name, (its, fields) in details.recall(folder, TOPIC).items() if its == method}
    found, digests = {}, FileDigests(folder)
    for path in paths if known else ():
        with suppress(OSError, KeyError):
            digest = digests.of(path)
            found[path] = Inspected(path, digest, Recognition(**known[_label(digest, path)]))
    digests.save()
    return found


def _label(digest: str, path: Path) -> str:
    return f"{digest[: store.DIGEST_LENGTH]} {path.stem!a}"
