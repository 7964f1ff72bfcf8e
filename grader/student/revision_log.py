"""How revision has gone. The file has a line for each answer, so damage costs only the lines it hits."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from grader.settings import Course
from grader.student.work_folder import blanks

FILE_NAME = ".course-progress-revision"
LINE = re.compile(r"(?m)^(\w+) (\d{1,3})\.(\d{1,3}) (right|missed)\s*$")


class Outcome(NamedTuple):
    chapter: int
    section: int
    is_right: bool


def latest(folder: Path) -> dict[str, Outcome]:
    """For each kind of question that was tried."""
    try:
        lines = LINE.findall((folder / FILE_NAME).read_text(encoding="utf-8-sig", errors="replace"))
    except OSError:
        return {}
    return {
        name: Outcome(int(chapter), int(section), end == "right") for name, chapter, section, end in lines
    }


def record(folder: Path, name: str, outcome: Outcome) -> None:
    # A read-only folder must not break a quiz. The leading newline closes a torn line.
    with suppress(OSError), (folder / FILE_NAME).open("a", encoding="utf-8") as log:
        log.write(f"\n{name} {outcome.chapter}.{outcome.section} {'right' if outcome.is_right else 'missed'}")


def summary(course: Course, folder: Path) -> list[str]:
    """Lines of Markdown for `progress()`. There are none before the first quiz."""
    outcomes = latest(folder).values()
    if not outcomes:
        return []
    right = sum(outcome.is_right for outcome in outcomes)
    heading = (
        f"**Revision**: of the {len(outcomes)} kinds of question tried, {right} were right the last time"
    )
    reading = to_read(course, folder, [outcome for outcome in outcomes if not outcome.is_right])
    return [heading, "", *(f"- read again: {section}" for section in reading), ""]


def to_read(course: Course, folder: Path, outcomes: Iterable[Outcome]) -> list[str]:
    places = sorted({(outcome.chapter, outcome.section) for outcome in outcomes})
    return [section_link(course, folder, *place) for place in places]


def section_link(course: Course, folder: Path, chapter: int, section: int) -> str:
    """Markdown. It is plain words where the student has the chapter only as weekly notebooks."""
    words = f"chapter {chapter}, section {section}"
    for name, path in blanks(course, folder).items():
        if re.fullmatch(rf"{chapter:02}_[a-z_]+", name):
            sources = ("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
            if heading := next(
                filter(None, (re.match(rf"## ({section}\. (.+))", text) for text in sources)), None
            ):
                return f"[{words}: {heading[2]}]({name}.ipynb#{quote(heading[1].replace(' ', '-'))})"
    return words
