"""Sets an exam, and writes its folder."""

import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from grader.exams import setting
from grader.exams.moodle import quiz_xml
from grader.exams.papers import paper_and_key
from grader.files import PLAIN_NAME, Files, write_whole
from grader.problem import bank
from grader.problem.short import Posed, ShortQuestion
from grader.settings import Course

FOLDER, RECORD = "exams", "exam.json"
GENERATED = re.compile(r"(paper|key)-[A-Z]\.html|moodle\.xml|exam\.json")

Variants = dict[ShortQuestion, list[Posed]]


@dataclass(frozen=True)
class ExamRequest:
    name: str
    chapters: str
    minutes: int
    papers: int
    # How many variants of each question the LMS's quiz gets.
    quiz_variants: int
    only: Sequence[str] = ()
    added: Sequence[str] = ()
    dropped: Sequence[str] = ()
    replace: bool = False

    @property
    def scope(self) -> list[str | int]:
        return [self.chapters, self.minutes]


class ExamRecord(NamedTuple):
    """What exam.json holds."""

    salt: str
    scope: list[str | int]
    questions: list[str]
    # The fingerprints of the variants on its papers.
    printed: list[str]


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
    earlier = _read(folder / RECORD) if (folder / RECORD).exists() else None
    salt = earlier.salt if earlier else secrets.token_hex(16)
    chosen = _choose(all_questions(course), request, earlier, salt)
    files = _files(course, request, salt, _draw(chosen, request, salt, root))
    _set_aside(folder)
    for name, content in files.items():
        write_whole(folder / name, content)
    return folder, chosen


def _draw(chosen: Sequence[ShortQuestion], request: ExamRequest, salt: str, root: Path) -> Variants:
    """Draws variants that no other exam in the folder `root` has printed."""
    others = (record for record in map(_read, root.glob(f"{FOLDER}/*/{RECORD}")) if record.salt != salt)
    used = {fingerprint for record in others for fingerprint in record.printed}
    wanted = request.papers + request.quiz_variants
    drawn = {question: setting.variants(question, salt, used, wanted) for question in chosen}
    if spent := [question.name for question in chosen if len(drawn[question]) <= request.papers]:
        raise ValueError(
            f"{spent[0]} has too few variants that no other exam has used. Pass --without {spent[0]}."
        )
    return drawn


def _files(course: Course, request: ExamRequest, salt: str, drawn: Variants) -> Files:
    """Each question's first variants go on the papers, and the others into the quiz."""
    for_quiz = {question: variants[request.papers :] for question, variants in drawn.items()}
    files = {"moodle.xml": quiz_xml(request.name, for_quiz)}
    for position, letter in enumerate(ascii_uppercase[: request.papers]):
        items = [(question, variants[position]) for question, variants in drawn.items()]
        paper, key = paper_and_key(course.title, request.name, letter, request.minutes, items)
        files |= {f"paper-{letter}.html": paper.encode(), f"key-{letter}.html": key.encode()}
    printed = [
        setting.fingerprint(question, posed)
        for question, variants in drawn.items()
        for posed in variants[: request.papers]
    ]
    record = ExamRecord(salt, request.scope, [question.name for question in drawn], printed)
    return files | {RECORD: json.dumps(record._asdict(), indent=1).encode()}


def _choose(
    everything: Sequence[ShortQuestion], request: ExamRequest, earlier: ExamRecord | None, salt: str
) -> list[ShortQuestion]:
    """When an exam is changed, the questions that it had stay as far as they can."""
    dropped = setting.named(everything, request.dropped)
    required = setting.named(everything, [*request.only, *request.added])
    if both := [question.name for question in required if question in dropped]:
        raise ValueError(f"{both[0]} is both asked for and left out.")
    pool = [] if request.only else bank.on_chapters(everything, request.chapters)
    pool = [question for question in pool if question not in dropped]
    if earlier and earlier.scope == request.scope and not request.only:
        kept = [
            question
            for question in everything
            if question.name in earlier.questions and question not in dropped
        ]
        required = setting.fill(required, kept, request.minutes, salt) if kept else required
    return setting.fill(required, pool, request.minutes, salt)


def _read(path: Path) -> ExamRecord:
    try:
        record = json.loads(path.read_bytes())
        return ExamRecord(*(record[key] for key in ExamRecord._fields))
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged. Repair it, or move it away: {error}") from error


def _set_aside(folder: Path) -> None:
    """The earlier papers may have been edited or sat, so they and their keys are kept."""
    earlier = [path for path in folder.glob("*") if GENERATED.fullmatch(path.name)]
    kept = next(path for number in count(1) if not (path := folder / f"replaced-{number}").exists())
    for path in earlier:
        kept.mkdir(exist_ok=True)
        path.rename(kept / path.name)
