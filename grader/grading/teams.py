"""Group work: who is in each group, and what follows when that becomes known or changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from grader.lms.submission import Member, Submission
from grader.records import attempts, deadlines, gradebook, marks, students
from grader.records.attempts import Attempt, Key, Upload
from grader.records.database import Database, set_setting, setting
from grader.records.standing import NOTHING, standings
from grader.scoring.results import Doubt

UNCONFIRMED = (
    "The student handed in nothing. This is the work of another member of their group on the roster, which "
    "may be a tutorial class. If it is, grade again without that column; if not, title the column Team."
)


def unproven_groups(
    db: Database,
    assignment: str,
    submissions: Sequence[Submission],
    ids: Mapping[Member, str],
    before: Mapping[Key, Sequence[Attempt]],
) -> set[Member]:
    """The groups that the roster suggests and the record does not bear out. A download may be a part only."""
    suggested = [each for each in submissions if each.sender]
    senders = {ids[each.sender] for each in suggested if each.sender}
    on_their_own = {
        key.student for key, own in before.items() if own[0].upload.file_name and not own[0].upload.team
    }
    is_group_work = bool(students.teams(db, assignment))
    return {
        each.author
        for each in suggested
        if (each.is_group_in_doubt and not is_group_work)
        or {ids[member] for member in each.members} & on_their_own - senders
    }


def confirm_group_work(db: Database, assignment: str, submissions: Sequence[Submission]) -> bool:
    """Once one download has shown it, a late group needs no proof of its own."""
    if any(each.is_group_confirmed for each in submissions):
        set_setting(db, f"group work {assignment}", 1)
    return bool(setting(db, f"group work {assignment}"))


def dissolve_unconfirmed(db: Database, assignment: str, absent: Collection[Key], alone: set[str]) -> None:
    """Takes a classmate's work back from the absent, now that the class is read as working alone."""
    for standing in standings(db, assignment, [key.student for key in absent]) if absent and alone else ():
        key, team = standing.key, standing.team
        if key in absent and alone & {*team} and any(each.note == UNCONFIRMED for each in standing.doubts):
            for attempt in (each for own in attempts.read(db, assignment, team).values() for each in own):
                if attempt.key == key and UNCONFIRMED in attempt.upload.doubts:
                    attempts.correct(db, attempt.id, Upload(failure="missing", notes=[NOTHING]))
                elif attempt.key.student in alone and attempt.upload.team == team:
                    attempts.correct(db, attempt.id, replace(attempt.upload, team=[]))
            gradebook.remove_submission(db, key)


def doubt_split_groups(db: Database, assignment: str) -> None:
    """A member's newer work may have been meant for the whole group."""
    newest, names = {key: own[0] for key, own in attempts.read(db, assignment).items()}, students.names(db)
    doubts: dict[str, dict[int, list[Doubt]]] = defaultdict(dict)
    for key, attempt in newest.items():
        mates = (newest.get(Key(key.notebook, each)) for each in attempt.upload.team)
        alone = [
            each.key.student for each in mates if each and each.upload.file_name and not each.upload.team
        ]
        doubts[key.notebook][attempt.id] = [
            Doubt(f"{names[each] or each}, of the same group, has other work, which counts for them alone.")
            for each in alone
        ]
    for notebook, own in doubts.items():
        attempts.set_class_doubts(db, notebook, "split groups", own)


def teams_of(
    db: Database, assignment: str, submissions: Iterable[Submission], ids: Mapping[Member, str]
) -> dict[Member, list[str]]:
    """By author. They are remembered, so that a later run without the roster credits the same people."""
    known, found = students.teams(db, assignment), {}
    for author, members in {each.author: each.members for each in submissions}.items():
        label = f"{author.id} {author.identity}"
        before = known.get(label, [])
        found[author] = sorted({ids[each] for each in members}) or before
        if found[author] != before:
            students.set_team(db, assignment, label, found[author])
            _doubt_those_who_left(db, assignment, author, before, found[author])
    return found


def _doubt_those_who_left(
    db: Database, assignment: str, group: Member, before: list[str], now: list[str]
) -> None:
    doubt = Doubt(
        f"This is the work of {group.name or group.id}, which the roster no longer lists the student in."
    )
    for key, own in attempts.read(db, assignment, {*before, *now}).items():
        credited = {each.id: [doubt] for each in own if each.upload.team == before and key.student not in now}
        attempts.set_class_doubts(db, key.notebook, f"{key.student} left {group.id}", credited)


def share_marks(db: Database, author: Key, team: list[str]) -> None:
    """The work may have been marked before its members were known: as the group's own, or as one member's."""
    everyone, assignment = [author.student, *team], author.assignment
    handed_in, manual = attempts.read(db, assignment, everyone), marks.read(db, assignment, everyone)
    members = [Key(author.notebook, student) for student in team]
    of_the_group = handed_in.get(author, []) if author not in members else []
    shared = {each.id: each for key in members for each in handed_in.get(key, []) if each.upload.team == team}
    shared |= {each.id: each for each in of_the_group}
    given = [(part, mark) for key in (author, *members) for part, mark in manual[key].items()]
    for key in members:
        ids = {each.digest: each.id for each in handed_in.get(key, [])}
        for attempt in (each for each in of_the_group if each.digest not in ids):
            ids[attempt.digest] = attempts.record(db, key, replace(attempt.upload, team=team), attempt.run)
        for part, mark in given:
            marked = shared.get(mark.attempt or 0)
            if marked and marked.digest in ids and part not in manual[key]:
                manual[key][part] = replace(mark, attempt=ids[marked.digest])
                gradebook.save_mark(db, key, part, manual[key][part])
    for student in (author.student, *team) if of_the_group else team:
        deadlines.pass_on_extension(db, assignment, student, team)
    if of_the_group:
        gradebook.remove_submission(db, author)
        attempts.withdraw(db, author)
        deadlines.withdraw_extension(db, assignment, author.student)
        students.remove_if_idle(db, author.student)
