"""The instructor's answers on who is who. They outrank every id and name, and can be changed at any time."""

from collections import Counter

from grader.records import attempts, history, students
from grader.records.attempts import Key
from grader.records.database import Database
from grader.records.deriving import derive
from grader.records.facts import value_of
from grader.records.students import Person


def join(db: Database, one: str, other: str, who: str) -> int:
    """Each is a student's id, or one of `Person.ids`. Returns the answer's number, for `take_back`."""
    return _answer(db, one, other, True, who)


def part(db: Database, one: str, other: str, who: str) -> int:
    """Two students are two people, or two ids that one student has are two people's."""
    return _answer(db, one, other, False, who)


def join_pairs(db: Database, who: str) -> int:
    """Answers yes to every question whose two students are in no other. Returns how many there were."""
    people, questions = students.people(db), students.questions(db)
    asked = Counter(student for question in questions for student in question[:2])
    pairs = [question for question in questions if asked[question.student] == asked[question.other] == 1]
    for question in pairs:
        _insert(db, people[question.student].ids[0], people[question.other].ids[0], True, who)
    derive(db)
    return len(pairs)


def take_back(db: Database, answer: int) -> None:
    db.execute("DELETE FROM course_answer_on_people WHERE id = ?", [answer])
    db.execute("UPDATE course_answer_on_people SET replaced_by = NULL WHERE replaced_by = ?", [answer])
    derive(db)


def _answer(db: Database, one: str, other: str, is_same: bool, who: str) -> int:
    (first, first_id), (second, second_id) = _meant(db, one), _meant(db, other)
    if first_id == second_id or (is_same and first == second):
        raise ValueError(f"{one} and {other} are the same student already: {first}.")
    held = {*first.ids, *second.ids}
    answer = _insert(db, first_id, second_id, is_same, who)
    for number, *ids, said_same in db.execute(
        "SELECT id, one, other, is_same FROM course_answer_on_people WHERE replaced_by IS NULL"
    ).fetchall():
        if said_same != is_same and held >= {*ids} and (is_same or {*ids} == {first_id, second_id}):
            db.execute("UPDATE course_answer_on_people SET replaced_by = ? WHERE id = ?", [answer, number])
    derive(db)
    owners = [_meant(db, an_id)[0] for an_id in (first_id, second_id)]
    if not is_same and owners[0] == owners[1]:
        raise ValueError(
            f"{first_id} and {second_id} stand in one row of a sheet, so they cannot be two people. "
            "Part the id that the work came under from one of them."
        )
    note = f"{first_id} and {second_id} are {'one person' if is_same else 'two people'}"
    enrolled = attempts.enrolled(db, None)
    for student in {owner.student for owner in owners}:
        for assignment in {key.assignment for key in enrolled if key.student == student}:
            history.add(db, Key(assignment, student), who, "joined" if is_same else "parted", {"note": note})
    return answer


def _insert(db: Database, one: str, other: str, is_same: bool, who: str) -> int:
    query = "INSERT INTO course_answer_on_people VALUES (NULL, ?, ?, ?, ?, ?, NULL)"
    return db.execute(query, [one, other, is_same, who, history.now()]).lastrowid or 0


def _meant(db: Database, wanted: str) -> tuple[Person, str]:
    """The person, and the one of their ids that was named, or else their first."""
    known = students.people(db)
    fits = [known[wanted]] if wanted in known else students.fitting(known, "", wanted)
    fits = fits or [person for person in known.values() if wanted in map(value_of, person.ids)]
    if len(fits) != 1:
        choices = f"fits several: {', '.join(map(str, fits))}" if fits else "is nobody's id or name"
        raise ValueError(f"{wanted} {choices}. `course students` with --all lists everybody's ids.")
    named = [an_id for an_id in fits[0].ids if wanted.casefold() in (an_id.casefold(), value_of(an_id))]
    return fits[0], (named or fits[0].ids)[0]
