"""Moodle's students who may be one person under a new name and address.

Moodle numbers a student anew for each assignment, so nothing links them. To the record that looks just like
one student leaving and another joining. Each assignment's mark is right either way, and only a total is not.
"""

import json
from collections import defaultdict
from collections.abc import Collection
from itertools import combinations

from grader.notebooks.naming import split_name
from grader.records import students
from grader.records.database import Database
from grader.records.facts import MOODLE, kind_of
from grader.records.people import OF_A_ROW, rank


def possible_renamings(db: Database, assignments: Collection[str] | None = None) -> list[tuple[str, str]]:
    """Pairs with work in these assignments: a sheet lists one of them, and nothing shows them to be two."""
    people, sheets = students.people(db), _sheets_by_student(db)
    with_work = {
        student
        for notebook, student in db.execute("SELECT DISTINCT notebook, student FROM course_attempt")
        if assignments is None or split_name(notebook)[0] in assignments
    }
    # Most of a class has the same kinds of id and is on the same sheets, so few pairs need a look.
    alike = defaultdict(list)
    for student in sorted(with_work & people.keys()):
        kinds = frozenset(kind for kind in map(kind_of, people[student].ids) if rank(kind) <= OF_A_ROW)
        if people[student].name and any(kind.startswith(f"{MOODLE} ") for kind in kinds):
            alike[kinds | sheets[student]].append(student)
    known = _parted(db) | {frozenset(question[:2]) for question in students.questions(db)}
    return sorted(
        (one, other)
        for first, second in combinations(alike, 2)
        if first.isdisjoint(second)
        for one in alike[first]
        for other in alike[second]
        if (sheets[one] or sheets[other]) and frozenset((one, other)) not in known
    )


def _sheets_by_student(db: Database) -> dict[str, set[str]]:
    found = defaultdict(set)
    for digest, listed in db.execute("SELECT digest, students FROM course_sheet"):
        for student in json.loads(listed or "[]"):
            found[student].add(digest)
    return found


def _parted(db: Database) -> set[frozenset[str | None]]:
    holders = {an_id: student for student, person in students.people(db).items() for an_id in person.ids}
    query = "SELECT one, other FROM course_answer_on_people WHERE replaced_by IS NULL AND NOT is_same"
    return {frozenset(map(holders.get, ids)) for ids in db.execute(query)}
