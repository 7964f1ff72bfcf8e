"""From whatever the instructor downloaded or collected to each student's submission."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from grader.files import MEGABYTE
from grader.lms.archives import Allowance, ListedFile, list_folder, unpack, with_zips_opened
from grader.lms.layouts import TEAMS_DRAFTS, AttemptName, NamedFile, recognise
from grader.lms.submission import Submission
from grader.lms.timestamps import read_timestamp
from grader.names import plain
from grader.records.facts import ANONYMOUS, FILE, ORG_ID, Mention
from grader.records.paths import TIMESTAMP
from grader.wording import listed

CLASS_FILES, CLASS_BYTES = 100_000, 10_000 * MEGABYTE
STUDENT_FILES, STUDENT_BYTES = 5_000, 500 * MEGABYTE
WORK = (".ipynb", ".zip", ".pdf")
NO_TIME = (
    f"Its {TIMESTAMP} holds no time that can be read with certainty, such as "
    "2027-02-03 14:00 Europe/Helsinki, so it is not counted as late."
)


@dataclass(frozen=True)
class Intake:
    # Every attempt, each student's oldest first.
    submissions: list[Submission]
    notes: list[str]
    # The LMS, if the files are one assignment's download from it.
    lms: str = ""


def read_class(
    path: Path,
    scratch: Path,
    assignment_folders: Collection[str] = (),
    titles: Collection[str] = (),
) -> Intake:
    """Zips are unpacked into `scratch`.

    In a student's folder, one that is named in `boxes` or holds a timestamp is a submission of its own.
    `titles` name the assignments and their notebooks, so no student is called that.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    entries, unsure = _entries(path, scratch, titles)
    lms, uploads = recognise(entries)
    others, notes = _by_folder(entries, uploads, lms, assignment_folders)
    notes += unsure
    attempts: dict[AttemptName, list[NamedFile]] = defaultdict(list)
    for upload in (*uploads, *others):
        attempts[upload.attempt].append(upload)
    if not attempts:
        raise ValueError(
            f"There are no submissions in {path}. Give an LMS's zip, or a folder that holds "
            "<student>.ipynb files or a folder for each student."
        )
    if cut := next((attempt for attempt in attempts if attempt.other_ids), None):
        notes.append(
            f"Without Blackboard's receipts, the usernames may be cut: {cut.student} may be "
            f"{' or '.join(cut.other_ids)}. The roster settles it, now or later."
        )
    named_by_lms = {upload.attempt for upload in uploads}
    submissions = [
        _submission(attempt, files, lms if attempt in named_by_lms else "", scratch, is_download=bool(lms))
        for attempt, files in attempts.items()
    ]
    submissions.sort(
        key=lambda submission: (submission.student, str(submission.time or ""), submission.order)
    )
    return Intake(submissions, notes, "" if any(submission.subfolder for submission in submissions) else lms)


def _entries(path: Path, scratch: Path, titles: Collection[str]) -> tuple[list[ListedFile], list[str]]:
    notes: list[str] = []
    if path.is_dir():
        entries = list_folder(path / "submitted" if (path / "submitted").is_dir() else path)
    elif path.suffix.lower() == ".ipynb":
        entries = [ListedFile((path.name,), path.resolve(strict=True))]
    else:
        entries = unpack(path, scratch, Allowance(CLASS_FILES, CLASS_BYTES))
        tops = {entry.parts[0] for entry in entries}
        if len(tops) == 1 and all(entry.parts[1:] for entry in entries) and not recognise(entries)[0]:
            entries, notes = _of_zipped_folder(entries, titles)
    if len(entries) == 1 and entries[0].suffix == ".zip" and not recognise(entries)[0]:
        inside = with_zips_opened(entries, scratch, Allowance(CLASS_FILES, CLASS_BYTES))
        if recognise(inside)[0]:
            return inside, []  # the download, alone in a folder
    return entries, notes


def _of_zipped_folder(
    entries: list[ListedFile], titles: Collection[str]
) -> tuple[list[ListedFile], list[str]]:
    """Takes away the one folder that a zip holds, as the class's.

    It stays, as one student's, if the notebooks in it are named after assignments and not after students.
    """
    work = [entry.parts for entry in entries if entry.suffix == ".ipynb"]
    names = {part.removesuffix(".ipynb") for parts in work for part in parts[1:]}
    if names and {*map(plain, names)} <= {*map(plain, titles)}:
        return entries, []
    notes = [
        f"The zip holds one notebook, {folder}/{file}, which is taken for the work of {Path(file).stem}. "
        f"If the student is {folder}, name it {folder}.ipynb."
        for folder, file, *below in (work if len(work) == 1 else [])
        if not below
    ]
    return [replace(entry, parts=entry.parts[1:]) for entry in entries], notes


def _by_folder(
    entries: list[ListedFile], named: list[NamedFile], lms: str, assignment_folders: Collection[str]
) -> tuple[list[NamedFile], list[str]]:
    """The files that no LMS named belong to the student whom their folder, or their own name, gives."""
    notes = [f"Read as a download from {lms}."] if lms else []
    claimed = {upload.entry for upload in named}
    collected = {entry.parts[:2] for entry in entries if entry.parts[2:] == (TIMESTAMP,)}
    collected |= {
        entry.parts[:2] for entry in entries if entry.parts[2:] and entry.parts[1] in assignment_folders
    }
    uploads, ignored = [], []
    for entry in (entry for entry in entries if entry not in claimed and TEAMS_DRAFTS not in entry.parts):
        student, *parts = entry.parts
        if not lms and parts:
            subfolder = parts.pop(0) if entry.parts[:2] in collected else ""
            uploads.append(NamedFile(entry, AttemptName(student, subfolder=subfolder), tuple(parts)))
        elif entry.suffix in WORK or (entry.problem and not lms):
            student = str(Path(*entry.parts).with_suffix(""))
            uploads.append(NamedFile(entry, AttemptName(student), entry.parts[-1:]))
            if lms:
                notes.append(f"{'/'.join(entry.parts)} is not named as {lms} does; it counts as {student}'s.")
        elif entry.parts[-1] != "index.html":
            ignored.append("/".join(entry.parts))
    if ignored:
        notes.append(f"Ignored, as no student's work: {listed(ignored)}.")
    return uploads, notes


def _submission(
    attempt: AttemptName, uploads: list[NamedFile], lms: str, scratch: Path, is_download: bool
) -> Submission:
    time, doubt = attempt.time, attempt.doubt
    entries = [replace(upload.entry, parts=upload.parts) for upload in uploads if upload.parts] or [
        uploads[0].entry
    ]
    if stamp := next(
        (entry for entry in entries if entry.parts[-1] == TIMESTAMP and not entry.problem), None
    ):
        # In an LMS's download such a file is the student's own, and they could choose their time.
        if not is_download and not (time := read_timestamp(stamp.path)):
            doubt = NO_TIME
        entries = [entry for entry in entries if entry != stamp] or entries
    files, problem = opened_files(entries, scratch)
    ids = [f"{ANONYMOUS if attempt.is_anonymous else lms or FILE}:{attempt.student}"]
    ids += [f"{ORG_ID}:{attempt.org_id}"] if attempt.org_id else []
    return Submission(
        Mention(tuple(ids), attempt.name),
        files,
        time,
        notes=(attempt.note,) if attempt.note else (),
        problem=problem,
        order=attempt.order,
        doubts={"time": doubt} if doubt else {},
        origin=f"{lms}/{attempt.label}" if attempt.label else "",
        subfolder=attempt.subfolder,
        other_usernames=attempt.other_ids,
    )


def opened_files(entries: list[ListedFile], scratch: Path) -> tuple[dict[str, Path], str]:
    """One student's files by path, with their zips unpacked, and what could not be opened."""
    # Zips last, so that a file which lies beside one keeps its name.
    entries = sorted(entries, key=lambda entry: entry.suffix == ".zip")
    entries = with_zips_opened(entries, scratch, Allowance(STUDENT_FILES, STUDENT_BYTES))
    files: dict[str, Path] = {}
    for entry in (entry for entry in entries if not entry.problem):
        own = "/".join(entry.parts)
        names = (own if number == 1 else f"copy {number}/{own}" for number in count(1))
        files[next(name for name in names if name not in files)] = entry.path
    return files, " ".join(entry.problem for entry in entries if entry.problem)[:1000]
