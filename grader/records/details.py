"""The bulky side of scoring: cards, answers and pictures. They decide no mark, and grading makes them again.

So they lie outside the gradebook, in .course/details.db, and its backups stay small.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from grader.records import database, figures
from grader.records.attempts import IMPORTS, Attempt, Scored
from grader.records.database import Database
from grader.records.paths import Paths
from grader.scoring.results import Scoresheet

IMPORTING = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from|import|%run) (.*)")
PICTURES = ("attachments", "figures")
# The large columns come last, where SQLite need not read them. The part "" holds the rest of the scoresheet.
TABLES = (
    "CREATE TABLE IF NOT EXISTS detail (id TEXT, part TEXT, answer TEXT, card TEXT, pictures TEXT, "
    "PRIMARY KEY (id, part))",
    "CREATE TABLE IF NOT EXISTS memo (topic TEXT, name TEXT, value TEXT, PRIMARY KEY (topic, name))",
)


@dataclass(frozen=True)
class Detail:
    # As HTML.
    card: str
    answer: dict[str, Any]


@contextmanager
def opened(folder: Paths, writes: bool = False) -> Iterator[Database]:
    path = folder.state / "details.db"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.touch()
    remedy = "It holds no marks: delete it, and run `course grade` on its course folder."
    with database.transaction(path, writes, remedy) as db:
        for table in TABLES:
            db.execute(table)
        yield db


def save(db: Database, name: str, basis: str, scoresheet: Scoresheet) -> Scored:
    """Saves the cards and answers under the label `name`. Returns the rest, which the gradebook keeps."""
    rest = {
        field: value
        for field, value in vars(scoresheet).items()
        if field not in vars(Scored(scoresheet.result))
    }
    del rest["cards"]
    rows, digests = [(name, "", json.dumps(rest), '""', "{}")], {}
    for part in scoresheet.cards.keys() | scoresheet.answers.keys():
        answer = dict(scoresheet.answers.get(part, {}))
        shown = json.dumps([answer.get("text"), answer.get("attachments")])
        digests[part] = hashlib.sha256(shown.encode()).hexdigest()[:16]
        is_code = "question" not in answer
        if is_code and (lines := IMPORTING.findall(answer.get("text", ""))):
            digests[part + IMPORTS] = " ".join(sorted(set(re.findall(r"\w+", " ".join(lines)))))
        if "figures" in answer:
            answer["figures"] = list(map(figures.name_of, answer["figures"]))
        pictures = {field: answer.pop(field) for field in PICTURES if field in answer}
        rows.append(
            (name, part, json.dumps(answer), json.dumps(scoresheet.cards.get(part, "")), json.dumps(pictures))
        )
    db.executemany("REPLACE INTO detail VALUES (?, ?, ?, ?, ?)", rows)
    return Scored(scoresheet.result, basis, name, scoresheet.doubts, dict(sorted(digests.items())))


def kept(db: Database) -> set[str]:
    return {name for (name,) in db.execute("SELECT id FROM detail WHERE part = ''")}


def discard(db: Database, names: Iterable[str]) -> None:
    db.executemany("DELETE FROM detail WHERE id = ?", [[name] for name in names])


def read_part(
    folder: Paths, attempts: Iterable[Attempt], part: str, pictures: bool = True
) -> dict[int, Detail]:
    """One part of each attempt, by its id. Cards, attachments and figures come only with `pictures`."""
    columns = "answer, card, pictures" if pictures else """answer, '""', '{}'"""
    found = {}
    with opened(folder) as db:
        for attempt in attempts:
            name = attempt.scored and attempt.scored.details
            for row in db.execute(f"SELECT {columns} FROM detail WHERE (id, part) = (?, ?)", [name, part]):
                found[attempt.id] = _detail(*row)
    return found


def read_scoresheet(folder: Paths, attempt: Attempt) -> Scoresheet | None:
    """None where it is not scored, or its details are lost."""
    if not attempt.scored:
        return None
    with opened(folder) as db:
        rows = db.execute(
            "SELECT part, answer, card, pictures FROM detail WHERE id = ?", [attempt.scored.details]
        )
        parts = {part: _detail(*columns) for part, *columns in rows}
    if "" not in parts:
        return None
    rest = parts.pop("").answer
    cards = {name: detail.card for name, detail in parts.items() if detail.card}
    answers = {name: detail.answer for name, detail in parts.items() if detail.answer}
    return Scoresheet(attempt.scored.result, cards, answers, attempt.scored.doubts, **rest)


def recall(folder: Paths, topic: str) -> dict[str, Any]:
    """What earlier commands have cached under this topic, by name."""
    with opened(folder) as db:
        rows = db.execute("SELECT name, value FROM memo WHERE topic = ?", [topic])
        return {name: json.loads(value) for name, value in rows}


def remember(folder: Paths, topic: str, values: Mapping[str, Any]) -> None:
    if values:
        with opened(folder, writes=True) as db:
            rows = [(topic, name, json.dumps(value)) for name, value in values.items()]
            db.executemany("REPLACE INTO memo VALUES (?, ?, ?)", rows)


def _detail(answer: str, card: str, pictures: str) -> Detail:
    return Detail(json.loads(card), json.loads(answer) | json.loads(pictures))
