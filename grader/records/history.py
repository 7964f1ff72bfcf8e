"""Who changed what, and when. Nothing is ever removed from it."""

import getpass
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from grader.records.attempts import Key
from grader.records.database import Database
from grader.wording import number

TOLD = {
    "score": "{:g}",
    "comment": '"{}"',
    "why": "through {}",
    "doubt": "{}",
    "note": '"{}"',
    "number": "attempt {}",
    "until": "until {:.16}",
    "due": "due {:.16}",
    "percent_per_day": "{:g}% a day",
}


@dataclass(frozen=True)
class Change:
    part: str
    time: str
    who: str
    # mark, rubric, regraded, accepted, restored, settled, reopened, chosen, extension or terms
    what: str
    value: dict[str, Any]

    @property
    def when(self) -> datetime:
        return datetime.fromisoformat(self.time)

    def before_and_after(self) -> str:
        """Of an automatic mark. A new part has no "before", and a dropped one no "after"."""

        def score(name: str, absent: str, out_of: float) -> str:
            if name not in self.value:
                return absent
            return "no mark" if self.value[name] is None else f"{number(self.value[name])}/{number(out_of)}"

        out_of = self.value["out_of"]
        before = score("before", "new part", self.value.get("was_out_of", out_of))
        return f"{before} → {score('after', 'part dropped', out_of)}"

    def in_words(self) -> str:
        if "out_of" in self.value:
            return f"{self.what} {self.part}: {self.before_and_after()}"
        told = {name: self.value.get(name) for name in TOLD}
        shown = ", ".join(TOLD[name].format(value) for name, value in told.items() if value not in (None, ""))
        return f"{self.what} {self.part}".strip() + (f": {shown}" if shown else "")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def this_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "instructor"


def add(db: Database, key: Key, who: str, what: str, value: dict[str, Any], part: str = "") -> None:
    """A change to a whole assignment has that as its notebook, and one to a whole class has no student."""
    row = [*key, part, now(), who, what, json.dumps(value)]
    db.execute("INSERT INTO course_history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)


def read(db: Database, key: Key, part: str | None = None) -> list[Change]:
    """The oldest first."""
    rows = db.execute(
        "SELECT part, time, who, what, value FROM course_history "
        "WHERE notebook IN (?, ?) AND student IN (?, '') AND coalesce(part = ?, 1) ORDER BY id",
        [key.notebook, key.assignment, key.student, part],
    )
    return [Change(name, time, who, what, json.loads(value)) for name, time, who, what, value in rows]


def latest(db: Database, what: str) -> list[tuple[Key, Change]]:
    """The last change of this kind to each part of each attempt."""
    rows = db.execute(
        "SELECT max(id), notebook, student, part, time, who, value FROM course_history WHERE what = ? "
        "GROUP BY notebook, student, part, json_extract(value, '$.attempt')",
        [what],
    )
    return [
        (Key(notebook, student), Change(part, time, who, what, json.loads(value)))
        for _, notebook, student, part, time, who, value in rows
    ]
