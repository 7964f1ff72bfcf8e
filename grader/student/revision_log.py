"""How the revision quizzes have gone, and which sections to read again."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from grader.notebooks.document import read_notebook
from grader.settings import Course
from grader.student.logs import append_line, read_log
from grader.student.work_folder import blanks
from grader.wording import counted

FILE_NAME = ".course-progress-revision"
LINE = re.compile(r"(?m)^(\w+) (\d{1,3})\.(\d{1,3}) (right|missed)\s*$")


class QuizOutcome(NamedTuple):
    chapter: int
    section: int
    is_right: bool


def latest(folder: Path) -> dict[str, QuizOutcome]:
    """The latest answer to each kind of question that was tried."""
    lines = LINE.findall(read_log(folder / FILE_NAME))
    return {
        name: QuizOutcome(int(chapter), int(section), end == "right") for name, chapter, section, end in lines
    }


def record(folder: Path, name: str, outcome: QuizOutcome) -> None:
    end = "right" if outcome.is_right else "missed"
    append_line(folder / FILE_NAME, f"{name} {outcome.chapter}.{outcome.section} {end}")


def summary(course: Course, folder: Path) -> list[str]:
    """Lines of Markdown for `progress()`. There are none before the first quiz."""
    outcomes = latest(folder).values()
    if not outcomes:
        return []
    right = sum(outcome.is_right for outcome in outcomes)
    heading = f"**Revision**: {counted(len(outcomes), 'kind')} of question tried, {right} right the last time"
    reading = to_read(course, folder, [outcome for outcome in outcomes if not outcome.is_right])
    return [heading, "", *(f"- read again: {section}" for section in reading), ""]


def to_read(course: Course, folder: Path, outcomes: Iterable[QuizOutcome]) -> list[str]:
    places = sorted({(outcome.chapter, outcome.section) for outcome in outcomes})
    return [section_link(course, folder, *place) for place in places]


def section_link(course: Course, folder: Path, chapter: int, section: int) -> str:
    """A link in Markdown, or plain words where the student has the chapter only as weekly notebooks."""
    words = f"chapter {chapter}, section {section}"
    for name, path in blanks(course, folder).items():
        if re.fullmatch(rf"{chapter:02}_[a-z_]+", name):
            for cell in read_notebook(path).cells:
                if heading := re.match(rf"## ({section}\. (.+))", cell.source):
                    return f"[{words}: {heading[2]}]({name}.ipynb#{quote(heading[1].replace(' ', '-'))})"
    return words
