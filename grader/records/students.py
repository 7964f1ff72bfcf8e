"""The students of a term, as they were last derived, and the open questions on who is who."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from grader.names import is_same_name, loose_id, plain
from grader.records.database import Database
from grader.records.facts import ANONYMOUS, MOODLE, kind_of, value_of
from grader.wording import name_and_id

# By assignment and the group's name, its members.
Teams = dict[tuple[str, str], tuple[str, ...]]


@dataclass(frozen=True)
class Person:
    student: str
    name: str
    # Such as "Canvas:101" or "Moodle week1:4". The most trusted comes first.
    ids: list[str]

    def __str__(self) -> str:
        return name_and_id(self.name, self.student)

    @property
    def is_anonymous(self) -> bool:
        """Known by a number in one assignment alone, as while it is marked blind."""
        return not self.name and all(an_id.startswith((f"{MOODLE} ", ANONYMOUS)) for an_id in self.ids)


class IdentityQuestion(NamedTuple):
    """Whether two students on record are one person. The first has handed in work."""

    student: str
    other: str
    why: str


def names(db: Database, among: Collection[str] | None = None) -> dict[str, str]:
    """By student, the name in nbgrader's table, which the instructor may have entered there."""
    query = "SELECT id, trim(coalesce(first_name, '') || ' ' || coalesce(last_name, '')) FROM student"
    if among is None:
        return dict(db.execute(query))
    return dict(
        db.execute(f"{query} WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(list(among))])
    )


def people(db: Database) -> dict[str, Person]:
    """Everybody whom a download or a sheet has named."""
    rows = db.execute("SELECT student, name, ids FROM course_person ORDER BY student")
    return {student: Person(student, name, json.loads(ids)) for student, name, ids in rows}


def questions(db: Database) -> list[IdentityQuestion]:
    return [
        IdentityQuestion(*row) for row in db.execute("SELECT * FROM course_question ORDER BY student, other")
    ]


def in_doubt(db: Database) -> set[str]:
    return {student for question in questions(db) for student in question[:2]}


def of_sheet(db: Database, digest: str) -> list[str]:
    """The student of each of its rows."""
    return json.loads(
        db.execute("SELECT students FROM course_sheet WHERE digest = ?", [digest]).fetchone()[0]
    )


def is_foreign(db: Database, digest: str, assignment: str) -> bool:
    """Whether a worksheet that was given for this assignment has turned out to be another's."""
    query = "SELECT max(is_foreign) FROM course_sheet_use WHERE (sheet, assignment) = (?, ?)"
    return bool(db.execute(query, [digest, assignment]).fetchone()[0])


def teams(db: Database) -> Teams:
    rows = db.execute("SELECT assignment, author, members FROM course_team")
    return {(assignment, name): tuple(json.loads(members)) for assignment, name, members in rows}


def members_of(known: Teams, assignment: str, name: str) -> tuple[str, ...]:
    fits = [team for (its, group), team in known.items() if its == assignment and plain(group) == plain(name)]
    return fits[0] if len(fits) == 1 else ()


def fitting(known: Mapping[str, Person], assignment: str, wanted: str) -> list[Person]:
    """The people whom `wanted` may mean.

    It is tried as the id in grades.csv or Moodle's number for the assignment, as any other id, and as a name.
    """
    number, key = f"{MOODLE} {assignment}:{wanted}", loose_id(wanted)

    def has_id(person: Person) -> bool:
        lasting = (value_of(an_id) for an_id in person.ids if " " not in kind_of(an_id))
        return wanted in person.ids or key in (loose_id(person.student), *lasting)

    return (
        [person for person in known.values() if person.student == wanted or number in person.ids]
        or list(filter(has_id, known.values()))
        or [person for person in known.values() if is_same_name(wanted, person.name or person.student)]
    )


def find(db: Database, assignment: str, wanted: str) -> Person | None:
    known, entered = people(db), names(db)
    named = {
        student: Person(student, entered.get(student) or person.name, person.ids)
        for student, person in known.items()
    }
    fits = fitting(named, assignment, wanted)
    if len(fits) > 1:
        choices = ", ".join(
            f"{person.student} ({person.name})" if person.name else person.student for person in fits
        )
        raise ValueError(f"{wanted} fits several students. Give the id or name of one of these: {choices}.")
    return fits[0] if fits else None


def save(
    db: Database, now: Mapping[str, Person], renamed: Mapping[str, str], enrolled: Collection[str]
) -> None:
    """Those who are `enrolled` are also in nbgrader's table. A name that was entered there stays."""
    before = people(db)
    db.executemany(
        "DELETE FROM course_person WHERE student = ?", [[old] for old in before.keys() - now.keys()]
    )
    db.executemany(
        "REPLACE INTO course_person VALUES (?, ?, ?)",
        [
            (key, person.name, json.dumps(person.ids))
            for key, person in sorted(now.items())
            if person != before.get(key)
        ],
    )
    if renamed:
        db.execute("CREATE TEMP TABLE renamed (old TEXT PRIMARY KEY, new TEXT)")
        db.executemany("INSERT INTO renamed VALUES (?, ?)", renamed.items())
        db.execute("UPDATE course_history SET student = new FROM renamed WHERE student = old AND new != ''")
        db.execute(
            "DELETE FROM student WHERE id IN (SELECT old FROM renamed) AND first_name IS NULL "
            "AND id NOT IN (SELECT student_id FROM submitted_assignment)"
        )
        db.execute("DROP TABLE renamed")
    shown = names(db)
    db.executemany(
        "INSERT INTO student (id, last_name) VALUES (?1, nullif(?2, '')) ON CONFLICT (id) "
        "DO UPDATE SET last_name = ?2 WHERE ?2 != '' AND coalesce(first_name, '') = ''",
        [
            (student, now[student].name)
            for student in sorted(enrolled)
            if shown.get(student) != now[student].name
        ],
    )


def save_teams(db: Database, now: Teams) -> None:
    db.execute("DELETE FROM course_team")
    rows = [(*key, json.dumps(members)) for key, members in sorted(now.items())]
    db.executemany("INSERT INTO course_team VALUES (?, ?, ?)", rows)
