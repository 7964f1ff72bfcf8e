"""`course students`: who is on record, what is unclear about that, and the instructor's answers."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from grader.records import facts, groups, history, joining, students
from grader.records.database import Database
from grader.records.deriving import derive
from grader.records.folder import CourseFolder
from grader.records.renamings import possible_renamings
from grader.records.students import Person
from grader.views.publishing import publish
from grader.wording import counted

Pair = tuple[str, str]


def review_students(
    folder: CourseFolder,
    join: Pair | None = None,
    part: Pair | None = None,
    join_pairs: bool = False,
    forget: Path | None = None,
    everybody: bool = False,
) -> list[str]:
    """Returns the lines to print, after making the changes that are asked for."""
    user, lines = history.this_user(), []
    with folder.locked("students"):
        with folder.transaction() as db:
            if forget:
                if not facts.forget_sheets(db, forget.name):
                    raise ValueError(f"The record has no sheet called {forget.name}.")
                derive(db)
                lines.append(f"What {forget.name} said is forgotten.")
            if join:
                joining.join(db, *join, user)
                lines.append(f"{join[0]} and {join[1]} are one student.")
            if part:
                joining.part(db, *part, user)
                lines.append(f"{part[0]} and {part[1]} are two students.")
            if join_pairs:
                lines.append(f"Joined {counted(joining.join_pairs(db, user), 'pair')}.")
            if lines:
                groups.apply_group_marks(db, folder)
            is_changed = bool(lines)
            lines += _listing(db, folder, everybody)
        if is_changed:
            publish(folder)
    return lines


def _listing(db: Database, folder: CourseFolder, everybody: bool) -> list[str]:
    people, questions = students.people(db), students.questions(db)
    lines = [_described(person) for person in people.values() if everybody]
    anonymous = sum(person.is_anonymous for person in people.values())
    lines.append(
        f"{counted(len(people) - anonymous, 'student')} on record"
        + (f", and {anonymous} whose names the LMS has not revealed." if anonymous else ".")
    )
    for question in questions:
        lines += [
            f"Are these one student? {question.why}",
            *(f"  {_described(people[student])}" for student in question[:2]),
        ]
    if renamings := possible_renamings(db):
        lines += _renamings_asked(folder, people, renamings)
    if not (pairs := [*questions, *renamings]):
        return [*lines, "There is no question on who is who."]
    answer = folder.command("students", "--join", *pairs[0][:2])
    return [
        *lines,
        f"Answer with `{answer}`, or with --part for two people. "
        "Until then, a mark whose owner is in doubt is not exported.",
    ]


def _renamings_asked(folder: CourseFolder, people: Mapping[str, Person], pairs: Sequence[Pair]) -> list[str]:
    lines = [
        "Has a student changed both name and address? No sheet lists these together, so their totals wait."
    ]
    for student, own in groupby(pairs, key=itemgetter(0)):
        lines.append(f"  {people[student]} may be {' or '.join(str(people[other]) for _, other in own)}")
    again = folder.command("grade", "--roster", "WORKSHEET", "--assignment", "NAME")
    return [*lines, f"Moodle can tell: download the earlier assignment's worksheet anew, and run `{again}`."]


def _described(person: Person) -> str:
    return f"{person}: {', '.join(person.ids)}"
