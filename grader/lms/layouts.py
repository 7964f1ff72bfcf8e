"""Whose file is this? How Canvas, Moodle, Blackboard, Brightspace and Teams name what they pack."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from grader.lms.archives import ListedFile
from grader.lms.times import read_times

CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>LATE_|late_)?(?:anon_(?P<anonymous>[A-Za-z0-9]+)|(?<=_)(?P<id>[1-9]\d*))_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)
# The group of those who have none has no id.
MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# The word "attempt" is translated.
BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_[^\W\d_][^\d_]*_(?P<time>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt)|_(?P<file>.+))"
)
# Some sites put the student's number before the name, and no space before the next dash.
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?:(?P<org_id>[^\s\d]*\d\S*) - (?!(?:(?!- ).)*\d{4}))?(?P<name>.+?) ?- "
    r"(?P<time>(?:(?!- ).)*\d{4}.*?)(?: - (?P<file>.+))?"
)
TEAMS, TEAMS_DRAFTS, TEAMS_VERSION = "Submitted files", "Working files", re.compile(r"Version (\d+)")
RECEIPT_NAME = re.compile(r"[^:]*:\s*(?P<name>.*?)\s*\((?P<id>[^()]+)\)\s*")


@dataclass(frozen=True)
class AttemptName:
    """What a download's names tell of one attempt. Its files are those with an equal AttemptName."""

    student: str
    name: str = ""
    # Naive, because no LMS says in which zone.
    time: datetime | None = None
    order: int = 0
    # How the LMS named it, without the file's own name.
    label: str = ""
    # The assignment's folder within the student's, where there is one.
    subfolder: str = ""
    note: str = ""
    doubt: str = ""
    # Longer ids, where the name does not tell at which underscore the student's begins.
    other_ids: tuple[str, ...] = ()
    # Brightspace's second id, which its gradebook has too.
    org_id: str = ""
    is_anonymous: bool = False


@dataclass(frozen=True)
class NamedFile:
    entry: ListedFile
    attempt: AttemptName
    # The path that the student gave the file. Empty for what the LMS wrote itself.
    parts: tuple[str, ...]


def recognise(entries: list[ListedFile]) -> tuple[str, list[NamedFile]]:
    """The LMS that named most of the files, and those files. The name is empty if no LMS did."""
    work = [entry for entry in entries if entry.parts[-1] != "index.html" and TEAMS_DRAFTS not in entry.parts]
    for lms, read in READERS.items():
        if (uploads := read(entries)) and 2 * len(uploads) >= len(work):
            return lms, uploads
    return "", []


def _matches(
    pattern: re.Pattern[str], entries: list[ListedFile]
) -> Iterator[tuple[ListedFile, re.Match[str]]]:
    """At any depth, since people unzip into a folder and zip that again."""
    for entry in entries:
        if match := next(filter(None, map(pattern.fullmatch, entry.parts)), None):
            yield entry, match


def _own_path(entry: ListedFile, match: re.Match[str]) -> tuple[str, ...]:
    below = entry.parts[entry.parts.index(match.string) + 1 :]
    return (match["file"], *below) if match["file"] else below


def _moodle(entries: list[ListedFile]) -> list[NamedFile]:
    found = list(_matches(MOODLE, entries))
    names, numbers = {match["name"] for _, match in found}, {match["id"] for _, match in found}
    # Under anonymous marking, everybody is called by one word.
    is_blind = names == {"Participant"} or (len(names) == 1 < len(numbers) and " " not in min(names))
    uploads = []
    for entry, match in found:
        student = match["id"] or match["name"]
        attempt = AttemptName(student, "" if is_blind else match["name"], label=student)
        uploads.append(NamedFile(entry, attempt, _own_path(entry, match)))
    return uploads


def _canvas(entries: list[ListedFile]) -> list[NamedFile]:
    by_student = defaultdict(list)
    for entry, match in _matches(CANVAS, entries):
        by_student[match["id"] or match["anonymous"]].append((entry, match))
    found = [pair for pairs in by_student.values() for pair in pairs]
    # The pattern is loose: ada_2027_1_hw.ipynb and bob_2027_1_hw.ipynb are not one Canvas user 2027,
    # and neither is a file of that name in each student's own folder.
    homes = {entry.parts[: entry.parts.index(match.string)] for entry, match in found}
    if len(homes) > 1 or any(len({match["name"] for _, match in pairs}) > 1 for pairs in by_student.values()):
        return []
    return [upload for student, pairs in by_student.items() for upload in _canvas_uploads(student, pairs)]


def _canvas_uploads(student: str, pairs: list[tuple[ListedFile, re.Match[str]]]) -> Iterator[NamedFile]:
    """Canvas calls a second upload of x.ipynb x-1.ipynb. The newest of each name make the latest attempt."""
    names = {match["file"] for _, match in pairs}
    versions = defaultdict(list)
    for entry, match in sorted(pairs, key=lambda pair: -int(pair[1]["upload"] or 0)):
        original = _before_renaming(match["file"] or "")
        versions[original if original in names else match["file"]].append((entry, match))
    for age in range(max(map(len, versions.values()))):
        files = [uploads[age] for uploads in versions.values() if age < len(uploads)]
        newest = max((match for _, match in files), key=lambda match: int(match["upload"] or 0))
        is_late = any(match["late"] for _, match in files)
        # Feedback is named after the attachment that it answers, so that should be the work.
        _, main = min(files, key=lambda pair: (pair[0].suffix != ".ipynb", pair[0].suffix != ".zip"))
        attempt = AttemptName(
            student,
            newest["name"] or "",
            order=int(newest["upload"] or 0),
            label=main.string,
            is_anonymous=bool(newest["anonymous"]),
            note="Canvas marks this as late but gives no time, so no penalty was applied here."
            if is_late
            else "",
        )
        for entry, match in reversed(files):
            own = _own_path(entry, match)
            yield NamedFile(entry, attempt, own)
            # The notebook still knows a renamed module or picture by its first name.
            original = _before_renaming(match["file"] or "")
            if len(own) == 1 and original != own[0] and entry.suffix not in (".ipynb", ".zip", ".json"):
                yield NamedFile(entry, attempt, (original,))


def _before_renaming(name: str) -> str:
    return re.sub(r"-\d+(?=\.\w+$)", "", name)


def _blackboard(entries: list[ListedFile]) -> list[NamedFile]:
    found = list(_matches(BLACKBOARD, entries))
    # Both the assignment's name and a username may hold underscores. A receipt says where one ends.
    people = {}
    for entry, match in found:
        if match["receipt"] and not entry.problem:
            person = RECEIPT_NAME.fullmatch(_first_line(entry.path))
            if person and match["owner"].endswith(f"_{person['id']}"):
                people[match["owner"]] = (person["id"], person["name"])
    titles = [owner.removesuffix(username) for owner, (username, _) in people.items()]
    shared = os.path.commonprefix(titles or [match["owner"] for _, match in found])
    title = shared[: shared.rfind("_") + 1]
    uploads = []
    for entry, match in found:
        student, name = people.get(match["owner"], (match["owner"].removeprefix(title), ""))
        time = None
        with suppress(ValueError):
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        tails = (
            [] if people else [match["owner"][at + 1 :] for at, sign in enumerate(title[:-1]) if sign == "_"]
        )
        other_ids = tuple(tail for tail in tails if " " not in tail)
        doubt = "" if time else _unread(match["time"])
        attempt = AttemptName(student, name, time, label=match["owner"], doubt=doubt, other_ids=other_ids)
        uploads.append(NamedFile(entry, attempt, _own_path(entry, match)))
    return uploads


def _brightspace(entries: list[ListedFile]) -> list[NamedFile]:
    found = list(_matches(BRIGHTSPACE, entries))
    times = read_times({match["time"] for _, match in found}) if found else {}
    uploads = []
    for entry, match in found:
        time, label = times[match["time"]], match.string[: match.end("time")]
        doubt = "" if time else _unread(match["time"])
        attempt = AttemptName(
            match["id"], match["name"], time, label=label, doubt=doubt, org_id=match["org_id"] or ""
        )
        uploads.append(NamedFile(entry, attempt, _own_path(entry, match)))
    return uploads


def _teams(entries: list[ListedFile]) -> list[NamedFile]:
    uploads = []
    for entry in (entry for entry in entries if TEAMS in entry.parts[:-2]):
        student, *parts = entry.parts[entry.parts.index(TEAMS) + 1 :]
        subfolder = parts.pop(0) if parts[1:] else ""
        version = TEAMS_VERSION.fullmatch(parts[0]) if parts[1:] else None
        attempt = AttemptName(student, student, order=int(version[1]) if version else 0, subfolder=subfolder)
        uploads.append(NamedFile(entry, attempt, tuple(parts[1:] if version else parts)))
    return uploads


def _unread(time: str) -> str:
    return f"Its time, {time!r}, could not be read with certainty, so it is not counted as late."


def _first_line(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return unicodedata.normalize("NFKC", file.readline(500))


# The loosest pattern comes last.
READERS: dict[str, Callable[[list[ListedFile]], list[NamedFile]]] = {
    "Teams": _teams,
    "Moodle": _moodle,
    "Blackboard": _blackboard,
    "Brightspace": _brightspace,
    "Canvas": _canvas,
}
