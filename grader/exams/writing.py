"""Sets an exam, and writes its folder."""

import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from grader.exams import setting
from grader.exams.moodle import quiz_xml
from grader.exams.papers import paper_and_key
from grader.files import PLAIN_NAME, write_whole
from grader.problem import bank
from grader.problem.short import ShortQuestion
from grader.settings import Course

FOLDER, RECORD = "exams", "exam.json"
GENERATED = re.compile(r"(paper|key)-[A-Z]\.html|moodle\.xml|exam\.json")


@dataclass(frozen=True)
class ExamRequest:
    name: str
    chapters: str
    minutes: int
    papers: int
    # For each question, in the LMS's quiz.
    quiz_variants: int
    only: Sequence[str] = ()
    added: Sequence[str] = ()
    dropped: Sequence[str] = ()
    replace: bool = False


def all_questions(course: Course) -> list[ShortQuestion]:
    """With those that the lecturer keeps among the solutions, which revision never asks."""
    return bank.questions(course.package, course.solutions_package)


def write_exam(course: Course, root: Path, request: ExamRequest) -> tuple[Path, list[ShortQuestion]]:
    if not PLAIN_NAME.fullmatch(request.name):
        raise ValueError(f"{request.name!r} cannot name an exam. Use letters, digits, _ and -, as in final.")
    folder = root / FOLDER / request.name
    if folder.exists() and any(folder.iterdir()) and not request.replace:
        raise ValueError(
            f"{folder} is there already, and may have been printed. "
            "Choose another --name for new numbers, or pass --replace to change this exam."
        )
    own = _read(folder / RECORD) if (folder / RECORD).exists() else {}
    salt = own.get("salt") or secrets.token_hex(16)
    chosen = _choose(all_questions(course), request, own, salt)
    others = (record for record in map(_read, root.glob(f"{FOLDER}/*/{RECORD}")) if record["salt"] != salt)
    used = {fingerprint for record in others for fingerprint in record["printed"]}
    drawn = {
        question: setting.variants(question, salt, used, request.papers + request.quiz_variants)
        for question in chosen
    }
    if spent := [question.name for question in chosen if len(drawn[question]) <= request.papers]:
        raise ValueError(
            f"{spent[0]} has too few variants that no other exam has used. Pass --without {spent[0]}."
        )
    files = {
        "moodle.xml": quiz_xml(
            request.name, {question: drawn[question][request.papers :] for question in chosen}
        )
    }
    for position, letter in enumerate(ascii_uppercase[: request.papers]):
        items = [(question, drawn[question][position]) for question in chosen]
        paper, key = paper_and_key(course.title, request.name, letter, request.minutes, items)
        files |= {f"paper-{letter}.html": paper.encode(), f"key-{letter}.html": key.encode()}
    printed = [
        setting.fingerprint(question, posed)
        for question in chosen
        for posed in drawn[question][: request.papers]
    ]
    record = {
        "salt": salt,
        "scope": [request.chapters, request.minutes],
        "questions": [question.name for question in chosen],
    }
    files[RECORD] = json.dumps(record | {"printed": printed}, indent=1).encode()
    _set_aside(folder)
    for name, content in files.items():
        write_whole(folder / name, content)
    return folder, chosen


def _choose(
    everything: Sequence[ShortQuestion], request: ExamRequest, earlier: dict[str, Any], salt: str
) -> list[ShortQuestion]:
    """When an exam is changed, the questions that it had stay as far as they can."""
    dropped = setting.named(everything, request.dropped)
    required = setting.named(everything, [*request.only, *request.added])
    if both := [question.name for question in required if question in dropped]:
        raise ValueError(f"{both[0]} is both asked for and left out.")
    pool = [] if request.only else bank.on_chapters(everything, request.chapters)
    pool = [question for question in pool if question not in dropped]
    if earlier.get("scope") == [request.chapters, request.minutes] and not request.only:
        kept = [
            question
            for question in everything
            if question.name in earlier["questions"] and question not in dropped
        ]
        required = setting.fill(required, kept, request.minutes, salt) if kept else required
    return setting.fill(required, pool, request.minutes, salt)


def _read(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        return {key: record[key] for key in ("salt", "scope", "questions", "printed")}
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged. Repair it, or move it away: {error}") from error


def _set_aside(folder: Path) -> None:
    """The earlier papers may have been edited or sat, so they and their keys are kept."""
    earlier = [path for path in folder.glob("*") if GENERATED.fullmatch(path.name)]
    kept = next(path for number in count(1) if not (path := folder / f"replaced-{number}").exists())
    for path in earlier:
        kept.mkdir(exist_ok=True)
        path.rename(kept / path.name)
