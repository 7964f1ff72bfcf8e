"""Manual marks and comments, as the record holds them."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from grader.records import history
from grader.records.attempts import Key, scope
from grader.records.database import Database
from grader.wording import number


@dataclass(frozen=True)
class Mark:
    """What a person has entered for one part. `Mark()` is what a part has until then."""

    score: float | None = None
    comment: str = ""
    extra_credit: float = 0.0
    # The attempt that it was given for.
    attempt: int | None = None
    who: str = ""
    time: str = ""
    # How the marking page came to the score, such as a rubric's items.
    detail: Any = None
    # The points that the part had then. None stands for those that it has now.
    out_of: float | None = None


COLUMNS = ", ".join(vars(Mark()))


def in_range(score: float, out_of: float) -> float:
    if not 0 <= score <= out_of:
        raise ValueError(f"{number(score)} is not between 0 and {number(out_of)}.")
    return score


def read(
    db: Database, assignment: str | None = None, students: Collection[str] | None = None
) -> dict[Key, dict[str, Mark]]:
    condition, parameters = scope(assignment, students)
    found: dict[Key, dict[str, Mark]] = defaultdict(dict)
    rows = db.execute(
        f"SELECT notebook, student, part, {COLUMNS} FROM course_mark WHERE {condition}", parameters
    )
    for notebook, student, part, *entered, detail, out_of in rows:
        found[Key(notebook, student)][part] = Mark(*[*entered, json.loads(detail), out_of])
    return found


def save(db: Database, key: Key, part: str, mark: Mark, by: str = "", why: str = "") -> None:
    """Saves the mark, and adds it to the history. The caller must bring nbgrader's tables into step.

    `by` is who made the change, if not the mark's author, and `why` is its cause, such as "new points".
    """
    *entered, detail, out_of = vars(mark).values()
    row = [*key, part, *entered, json.dumps(detail), out_of]
    db.execute(
        f"REPLACE INTO course_mark (notebook, student, part, {COLUMNS}) VALUES ({', '.join('?' * len(row))})",
        row,
    )
    value = {name: value for name, value in vars(mark).items() if name not in ("who", "time", "out_of")}
    history.add(db, key, by or mark.who, "mark", value | ({"why": why} if why else {}), part)
