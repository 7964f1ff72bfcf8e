"""Works out who is who, with whom and when from all the facts, and brings the derived tables into step."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from grader.names import plain
from grader.notebooks.naming import split_name
from grader.records import deadlines, extensions, facts, gradebook, moving, students
from grader.records.attempts import Key
from grader.records.crediting import Credit, Crediting
from grader.records.database import Database, count_revision
from grader.records.facts import MOODLE, RECORD, Mention, Receipt, Sheet, Use, kind_of, value_of
from grader.records.mentions import GROUP, Mentions
from grader.records.people import AnswerOnIds, Linking, Someone
from grader.records.student_ids import student_ids
from grader.records.students import Person
from grader.records.uploads import uploads
from grader.scoring.results import UNKNOWN_NOTEBOOK


def derive(db: Database) -> None:
    """Call it after any change to the facts, the instructor's answers, an extension or the terms."""
    gradebook.take_in(db)
    receipts, sheets, uses = facts.receipts(db), facts.sheets(db), facts.uses(db)
    mentions = Mentions(receipts, sheets, uses)
    linking = Linking(_lists(receipts, mentions), _answers(db), mentions.unclear)
    ids = student_ids(linking, linking.everyone, mentions.authors.values())

    def student_of(mention: Mention) -> str:
        return ids[linking[mention]]

    people = _people(ids, receipts, mentions, student_of)
    former_ids = {
        value: student
        for someone, student in ids.items()
        for key in someone.ids.get(RECORD, ())
        for value in linking.spelled[key]
    }
    crediting = Crediting(mentions, uses, student_of)
    credits = crediting.credits(receipts, former_ids)
    with_work = {student for credit in credits for student in credit.students}
    # A group stands in for its members, as if it were a student, only while they are not known.
    people = {
        student: person
        for student, person in people.items()
        if student in with_work or not person.ids[0].startswith(f"{GROUP} ")
    }
    teams = _teams(credits, crediting)
    before = students.people(db)
    renamed = _renamed(before, people, teams)
    extensions.derive(db, people, teams, {old: before[old] for old in renamed})

    assignments = {split_name(receipt.notebook)[0] for receipt in receipts.values()}
    terms = {assignment: deadlines.terms(db, assignment) for assignment in assignments}
    listed = {digest: list(map(student_of, rows)) for digest, rows in mentions.rows.items()}
    entries = _entries(db, credits, uses, listed, with_work)
    _add_entries(db, entries, people)
    moving.write_attempts(db, uploads(credits, mentions, student_of, terms))
    _remove_entries(db, entries)
    students.save(db, people, renamed, {key.student for key in entries})
    students.save_teams(db, teams)
    _save_questions(db, linking, ids, with_work)
    _save_sheets(db, listed, mentions.sheets_of, uses)
    count_revision(db)


def _lists(receipts: Mapping[str, Receipt], mentions: Mentions) -> list[Sequence[Mention]]:
    by_notebook = defaultdict(list)
    for key, receipt in receipts.items():
        by_notebook[receipt.notebook].append(mentions.authors[key])
    return [*by_notebook.values(), *mentions.rows.values()]


def _answers(db: Database) -> list[AnswerOnIds]:
    query = "SELECT one, other, is_same FROM course_answer_on_people WHERE replaced_by IS NULL ORDER BY id"
    return [AnswerOnIds(one, other, bool(is_same)) for one, other, is_same in db.execute(query)]


def _people(
    ids: Mapping[Someone, str],
    receipts: Mapping[str, Receipt],
    mentions: Mentions,
    student_of: Callable[[Mention], str],
) -> dict[str, Person]:
    """A person's name is the one in the newest sheet, or else in the newest download."""
    in_order = [mentions.authors[key] for key in sorted(receipts, key=lambda key: receipts[key].upload.saved)]
    in_order += [mention for rows in mentions.rows.values() for mention in rows]
    names = {student_of(mention): mention.name for mention in in_order if mention.name}
    return {
        student: Person(student, names.get(student, ""), someone.all_ids) for someone, student in ids.items()
    }


def _teams(credits: Sequence[Credit], crediting: Crediting) -> students.Teams:
    found: students.Teams = {
        (assignment, name): members
        for assignment, own in crediting.teams.items()
        for name, members in own.items()
    }
    for credit in (credit for credit in credits if credit.team):
        name = credit.group or credit.receipt.upload.group
        assignment = split_name(credit.receipt.notebook)[0]
        if name:
            found[assignment, name] = credit.team
    return found


def _renamed(
    before: Mapping[str, Person], people: Mapping[str, Person], teams: students.Teams
) -> dict[str, str]:
    """By each id that no longer means the same person, that person's id now. Empty if they have none."""
    holders = {an_id: student for student, person in people.items() for an_id in person.ids}
    members = {plain(name): team[0] for (_, name), team in teams.items()}
    found = {}
    for student, person in before.items():
        now = next((holders[an_id] for an_id in person.ids if an_id in holders), "")
        # A supposed student may turn out to be a group. Moodle's number for it may be a participant's too.
        if person.name and plain(person.name) in members and (not now or people[now].name != person.name):
            found[student] = members[plain(person.name)]
        elif now != student:
            found[student] = now
    return found


def _entries(
    db: Database,
    credits: Sequence[Credit],
    uses: Sequence[Use],
    listed: Mapping[str, Sequence[str]],
    with_work: set[str],
) -> dict[Key, str | None]:
    """Who has a result for which notebook, with the reason if a download told why they are missing."""
    notebooks = defaultdict(list)
    for notebook, assignment in db.execute("SELECT notebook, assignment FROM course_notebook"):
        notebooks[assignment].append(notebook)
    found: dict[Key, str | None] = {}
    for use in uses:
        # A list on which nobody has handed in anything may be another class's.
        if use.purpose != "export" and not with_work.isdisjoint(listed[use.sheet]):
            keys = (
                Key(notebook, student)
                for notebook in notebooks[use.assignment]
                for student in listed[use.sheet]
            )
            found |= dict.fromkeys(keys)
    for credit in sorted(credits, key=lambda credit: credit.receipt.upload.saved):
        receipt = credit.receipt
        why = None if receipt.is_attempt else " ".join(receipt.upload.notes)
        for student in credit.students:
            found[Key(receipt.notebook, student)] = why or found.get(Key(receipt.notebook, student))
            if receipt.notebook != UNKNOWN_NOTEBOOK:  # later work replaces an upload that told no notebook
                found.pop(Key(UNKNOWN_NOTEBOOK, student), None)
    return found


def _add_entries(db: Database, entries: Mapping[Key, str | None], people: Mapping[str, Person]) -> None:
    numbers = {
        (kind_of(an_id), student): value_of(an_id)
        for student, person in people.items()
        for an_id in person.ids
        if an_id.startswith(MOODLE)
    }
    rows = {
        (*key, numbers.get((f"{MOODLE} {key.assignment}", key.student), key.student), why)
        for key, why in entries.items()
    }
    rows -= set(db.execute("SELECT notebook, student, lms_id, why_missing FROM course_entry"))
    db.executemany(
        "INSERT INTO course_entry (notebook, student, lms_id, why_missing) VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (notebook, student) DO UPDATE SET lms_id = ?3, why_missing = ?4",
        sorted(rows, key=lambda row: row[:2]),
    )


def _remove_entries(db: Database, entries: Mapping[Key, str | None]) -> None:
    outdated = set(db.execute("SELECT notebook, student FROM course_entry")) - entries.keys()
    for table in ("course_entry", "course_settled"):
        db.executemany(f"DELETE FROM {table} WHERE (notebook, student) = (?, ?)", outdated)


def _save_questions(db: Database, linking: Linking, ids: Mapping[Someone, str], with_work: set[str]) -> None:
    """Saves the questions on who is who, but only those on which a mark depends."""
    questions: dict[tuple[str, ...], str] = {}
    for one, other, why in linking.questions():
        pair = sorted((ids[one], ids[other]), key=lambda student: (student not in with_work, student))
        if pair[0] in with_work:
            questions.setdefault(tuple(pair), why)
    db.execute("DELETE FROM course_question")
    rows = sorted((*pair, why) for pair, why in questions.items())
    db.executemany("INSERT INTO course_question VALUES (?, ?, ?)", rows)


def _save_sheets(
    db: Database,
    listed: Mapping[str, Sequence[str]],
    sheets_of: Mapping[str, Sequence[Sheet]],
    uses: Sequence[Use],
) -> None:
    db.executemany(
        "UPDATE course_sheet SET students = ?1 WHERE digest = ?2 AND students != ?1",
        [(json.dumps(own), digest) for digest, own in listed.items()],
    )
    own = {(sheet.digest, assignment) for assignment, sheets in sheets_of.items() for sheet in sheets}
    db.executemany(
        "UPDATE course_sheet_use SET is_foreign = ? WHERE (sheet, assignment, purpose) = (?, ?, ?)",
        [((use.sheet, use.assignment) not in own, *use) for use in uses],
    )
