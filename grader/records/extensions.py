"""The instructor's extensions. Each is kept as it was given, and holds for whomever it means now."""

from collections.abc import Mapping
from datetime import datetime

from grader.records import deadlines, students
from grader.records.database import Database
from grader.records.facts import FILE, kind_of, value_of
from grader.records.students import Person, Teams
from grader.wording import listed


def grant(db: Database, assignment: str, who: Person | str, until: datetime) -> None:
    """`who` is a person, or a name or id that fits nobody yet. It counts once the record is derived."""
    an_id, name = (who.ids[0], who.name) if isinstance(who, Person) else ("", who)
    db.execute(
        "INSERT INTO course_grant VALUES (NULL, ?, ?, ?, ?)", [assignment, an_id, name, until.isoformat()]
    )


def derive(db: Database, people: Mapping[str, Person], teams: Teams, renamed: Mapping[str, Person]) -> None:
    """Works out each student's due date from the extensions.

    One that is given to a member holds for the group, and a later one replaces an earlier one.
    """
    before = {
        row[:2]: row[2] for row in db.execute("SELECT assignment, student, until FROM course_extension")
    }
    for (assignment,) in db.execute("SELECT name FROM assignment").fetchall() if renamed else ():
        for student, until in deadlines.terms(db, assignment).extensions.items():
            if student in renamed and (assignment, student) not in before:  # it was given in formgrader
                grant(db, assignment, renamed[student], until)
    grants = db.execute("SELECT assignment, person, name, until FROM course_grant ORDER BY id").fetchall()
    holders = {an_id: student for student, person in people.items() if grants for an_id in person.ids}
    team_of = {(assignment, member): team for (assignment, _), team in teams.items() for member in team}
    now: dict[tuple[str, str], str] = {}
    for assignment, an_id, name, until in grants:
        if an_id not in holders and kind_of(an_id) == FILE:  # the name has turned out to be several students'
            confined = f"{FILE} {assignment}:{value_of(an_id)}"
            an_id = confined if confined in holders else an_id
        fits = [people[holders[an_id]]] if an_id in holders else students.fitting(people, assignment, name)
        group = students.members_of(teams, assignment, name) if name else ()
        if len(fits) == 1 and not (group and an_id and fits[0].name != name):
            group = team_of.get((assignment, fits[0].student), (fits[0].student,))
        # One that fits nobody stands under what was typed.
        now |= {(assignment, student): until for student in group or {name or an_id} - people.keys()}
    if now != before:
        db.executemany(
            "UPDATE submitted_assignment SET extension = NULL "
            "WHERE assignment_id = (SELECT id FROM assignment WHERE name = ?) AND student_id = ?",
            before.keys() - now.keys(),
        )
        db.execute("DELETE FROM course_extension")
        db.executemany(
            "INSERT INTO course_extension VALUES (?, ?, ?)", [(*key, now[key]) for key in sorted(now)]
        )


def unplaced(db: Database, assignment: str) -> list[str]:
    """A note on the extensions that fit nobody, since a mistyped name would cost its student a penalty."""
    terms = deadlines.terms(db, assignment)
    query = (
        "SELECT student FROM course_extension WHERE assignment = ? EXCEPT SELECT student FROM course_person"
    )
    waiting = [
        who for (who,) in db.execute(query, [assignment]) if terms.due and terms.extensions[who] > terms.due
    ]
    note = (
        f"These extensions of {assignment} fit no one student yet: {listed(waiting)}. "
        "To withdraw one, extend it to the due date."
    )
    return [note] if waiting else []
