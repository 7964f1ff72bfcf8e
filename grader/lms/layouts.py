"""Whose file is this? The ways in which Canvas, Moodle, Blackboard and Brightspace name what they pack."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dateutil import parser

from grader.lms.archives import Entry

CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>LATE_|late_)?(?:anon_(?P<anonymous>[A-Za-z0-9]+)|(?<=_)(?P<id>[1-9]\d*))_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)
MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_.+")
BLACKBOARD = re.compile(r"(?P<owner>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt)|_.+)")
BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>[^-]*\d{4}[^-]*?)(?: - .+)?")
RECEIPT_NAME = re.compile(r"[^:]*:\s*(?P<name>.*?)\s*\((?P<id>[^()]+)\)\s*")


@dataclass(frozen=True)
class Upload:
    entry: Entry
    student: str
    name: str = ""
    # Naive, because no LMS says in which zone.
    time: datetime | None = None
    is_marked_late: bool = False
    is_replaced: bool = False
    # Written by the LMS, not by the student.
    is_receipt: bool = False


def recognise(entries: list[Entry]) -> tuple[str, list[Upload]]:
    """The LMS that named most of the files, and those files. No LMS gives an empty name."""
    work = [entry for entry in entries if entry.parts[-1] != "index.html"]
    for lms, read in READERS.items():
        if (uploads := read(entries)) and 2 * len(uploads) >= len(work):
            return lms, uploads
    return "", []


def _matches(pattern: re.Pattern[str], entries: list[Entry]) -> Iterator[tuple[Entry, re.Match[str]]]:
    """At any depth, since people unzip into a folder and zip that again."""
    for entry in entries:
        if match := next(filter(None, map(pattern.fullmatch, entry.parts)), None):
            yield entry, match


def _moodle(entries: list[Entry]) -> list[Upload]:
    return [Upload(entry, match["id"], match["name"]) for entry, match in _matches(MOODLE, entries)]


def _canvas(entries: list[Entry]) -> list[Upload]:
    by_student = defaultdict(list)
    for entry, match in _matches(CANVAS, entries):
        by_student[match["id"] or match["anonymous"]].append((entry, match))
    found = [pair for pairs in by_student.values() for pair in pairs]
    # The pattern is loose: ada_2027_1_hw.ipynb and bob_2027_1_hw.ipynb are not one Canvas user 2027,
    # and neither is a file of that name in each student's own folder.
    homes = {entry.parts[: entry.parts.index(match.string)] for entry, match in found}
    if len(homes) > 1 or any(len({match["name"] for _, match in pairs}) > 1 for pairs in by_student.values()):
        return []
    uploads = []
    for student, pairs in by_student.items():
        names = {match["file"] for _, match in pairs}
        newest: dict[str, int] = defaultdict(int)
        for _, match in pairs:
            original = _before_renaming(match["file"], names)
            newest[original] = max(newest[original], int(match["upload"] or 0))
        for entry, match in pairs:
            is_replaced = int(match["upload"] or 0) < newest[_before_renaming(match["file"], names)]
            uploads.append(
                Upload(entry, student, match["name"] or "", None, bool(match["late"]), is_replaced)
            )
    return uploads


def _before_renaming(name: str | None, names: set[str]) -> str:
    """Canvas calls a second upload of x.ipynb x-1.ipynb."""
    original = re.sub(r"-\d+(?=\.\w+$)", "", name or "")
    return original if original in names else name or ""


def _blackboard(entries: list[Entry]) -> list[Upload]:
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
        time = _time(re.sub(r"-(\d\d)-(\d\d)-(\d\d)$", r" \1:\2:\3", match["time"]))
        uploads.append(Upload(entry, student, name, time, is_receipt=bool(match["receipt"])))
    return uploads


def _brightspace(entries: list[Entry]) -> list[Upload]:
    return [
        Upload(entry, match["id"], match["name"], _time(_with_colon(match["time"])))
        for entry, match in _matches(BRIGHTSPACE, entries)
    ]


def _with_colon(time: str) -> str:
    return re.sub(r" (\d{1,2})[_.:]?(\d\d)(\s?[AP]M)?$", r" \1:\2\3", time.strip(), flags=re.IGNORECASE)


def _time(text: str) -> datetime | None:
    try:
        return parser.parse(text, ignoretz=True)
    except (ValueError, OverflowError):
        return None


def _first_line(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(500)


# The loosest pattern comes last.
READERS: dict[str, Callable[[list[Entry]], list[Upload]]] = {
    "Moodle": _moodle,
    "Blackboard": _blackboard,
    "Brightspace": _brightspace,
    "Canvas": _canvas,
}
