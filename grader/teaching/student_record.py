"""One student's side of the record: their extension, their attempts and which of them counts."""

from grader.records import deadlines, decisions, extensions, gradebook, groups, history, students
from grader.records.attempts import Attempt, Key
from grader.records.database import Database
from grader.records.deadlines import Terms
from grader.records.deriving import derive
from grader.records.folder import CourseFolder, pick
from grader.records.standing import Standing, described
from grader.views.publishing import publish
from grader.wording import listed, name_and_id, number

NEWEST = "newest"


def extend(folder: CourseFolder, assignment: str, who: str, until: str) -> str:
    """Gives a student, or their whole group, a due date of their own. Says what was done."""
    with folder.locked("extend"):
        with folder.transaction() as db:
            name = _assignment(db, assignment)
            terms = deadlines.terms(db, name)
            extended = deadlines.parse_due(until, terms.zone)
            if terms.due is None:
                raise ValueError(f"{name} has no due date. Set one with `course release --due`.")
            if extended < terms.due:
                raise ValueError(
                    f"{name} is due later than that anyway, at {deadlines.spelled(terms.due, terms.zone)}."
                )
            person = students.find(db, name, who)
            extensions.grant(db, name, person or who, extended)
            derive(db)
            known = students.teams(db)
            own = (
                team for (its, _), team in known.items() if its == name and person and person.student in team
            )
            team = next(own, (person.student,)) if person else students.members_of(known, name, who)
            for student in team or [who]:
                value = {"until": extended.isoformat()}
                history.add(db, Key(name, student), history.this_user(), "extension", value)
            people = students.people(db)
        publish(folder)
    done = f"{name} is due {deadlines.spelled(extended, terms.zone)} for "
    if not team:
        return f"{done}{who}. Nobody has that id or name yet; it applies once someone does."
    return f"{done}{listed([str(people[student]) for student in team])}."


def show_attempts(
    folder: CourseFolder, assignment: str, who: str, choice: str | None, settle: bool
) -> list[str]:
    """Returns the lines to print, after making the choice and settling the doubts if asked to."""
    name, _, stem = assignment.partition("/")
    user = history.this_user()
    with folder.locked("attempts"):
        with folder.transaction() as db:
            name = _assignment(db, name)
            person = students.find(db, name, who)

            def current() -> list[Standing]:
                own = gradebook.refresh(db, name, [person.student if person else who])
                return [standing for standing in own if not stem or standing.key.notebook == f"{name}/{stem}"]

            if not (own := current()):
                raise ValueError(f"Nobody with the id or name {who} has a result for {assignment}.")
            if choice and len(own) > 1:
                raise ValueError(
                    f"Name one notebook: {', '.join(standing.key.notebook for standing in own)}."
                )
            if choice:
                decisions.choose(db, own[0].key, _chosen(own[0], choice), user)
                groups.apply_group_marks(db, folder, own[0].team)
            for standing in current() if settle else ():
                for doubt in standing.doubts:
                    decisions.settle(db, standing.key, doubt.id, user)
            lines = [line for standing in current() for line in _lines(folder, db, standing)]
        publish(folder)
    return lines


def _assignment(db: Database, wanted: str) -> str:
    return pick([name for (name,) in db.execute("SELECT name FROM assignment ORDER BY name")], wanted)


def _chosen(standing: Standing, choice: str) -> int | None:
    numbered = {str(at): attempt for attempt, at in standing.attempt_numbers.items()}
    if choice != NEWEST and choice not in numbered:
        raise ValueError(
            f"There is no attempt {choice}. Give one of these: {', '.join([*numbered, NEWEST])}."
        )
    return numbered.get(choice)


def _lines(folder: CourseFolder, db: Database, standing: Standing) -> list[str]:
    result, terms = standing.result, deadlines.terms(db, standing.key.assignment)
    who = name_and_id(standing.name, result.student)
    score = "" if result.score is None else f", {number(result.score)} of {number(result.max_score)}"
    lines = [f"{who}, {result.notebook}: {result.status}{score}"]
    for attempt in reversed(standing.attempts):
        lines += _attempt_lines(folder, standing, attempt, terms)
    lines += [f"  In doubt: {doubt.note}" for doubt in standing.doubts]
    for change in history.read(db, standing.key):
        lines.append(f"  {deadlines.spelled(change.when, terms.zone)}, {change.who}, {change.in_words()}")
    return lines


def _attempt_lines(folder: CourseFolder, standing: Standing, attempt: Attempt, terms: Terms) -> list[str]:
    upload, score = attempt.upload, standing.scores.get(attempt.id)
    outcome = " ".join(upload.notes) if upload.failure else "not graded" if score is None else number(score)
    counts = ", which counts" if attempt is standing.counted else ""
    files = [f"      {name}: {folder.root / 'attempts' / kept}" for name, kept in upload.files.items()]
    return [f"  {described(attempt, standing, terms)}: {outcome}{counts}", *files[:5]]
