"""Lists the marks that a regrade has changed, and takes the decision on those that would fall."""

from collections import defaultdict
from collections.abc import Iterable

from grader.records import gradebook, history, regrades
from grader.records.folder import CourseFolder
from grader.records.history import Change
from grader.records.standing import Standing, has_doubt, standings
from grader.views.publishing import publish
from grader.wording import counted, name_and_id, number


def listing(folder: CourseFolder, assignment: str | None = None, since: str = "") -> list[str]:
    """The last change of each mark from that time on, and whatever still waits from before."""
    with folder.reading() as db:
        changes = history.latest(db, "regraded")
        if not changes:
            return []
        found = {standing.key: standing for standing in standings(db, assignment)}
    waiting = {(fall.key, fall.part) for fall in regrades.waiting(found.values())}
    alike = defaultdict(list)
    for key, change in changes:
        standing = found.get(key)
        is_news = change.time >= since or (key, change.part) in waiting
        if standing and standing.counted_id == change.value["attempt"] and is_news:
            what = f"{key.notebook}, {change.part}: {change.before_and_after()}{_outcome(standing, change)}"
            alike[what].append(name_and_id(standing.name, key.student))
    if not alike:
        return []
    lines = [
        f"Regrading work that has not changed gave {counted(sum(map(len, alike.values())), 'other mark')}:"
    ]
    lines += [f"  {what}: {'; '.join(students)}" for what, students in sorted(alike.items())]
    return lines + reminder(folder, found.values())


def reminder(folder: CourseFolder, found: Iterable[Standing]) -> list[str]:
    if not (waiting := len(regrades.waiting(found))):
        return []
    return [
        f"{counted(waiting, 'mark')} would fall. The earlier marks stand until you run "
        f"`{folder.command('changes', '--accept')}`. With --keep, they stand for good."
    ]


def decide(folder: CourseFolder, assignment: str | None, accepts: bool) -> str:
    """Accepts or turns down all the marks that would fall, and says what was done."""
    with folder.locked("changes"):
        with folder.transaction() as db:
            falls = regrades.waiting(gradebook.refresh(db, assignment))
            (regrades.accept if accepts else regrades.turn_down)(db, folder, falls, history.this_user())
        publish(folder)
    if not falls:
        return "No mark is waiting to fall."
    return f"{'Lowered' if accepts else 'Kept'} {counted(len(falls), 'mark')}."


def _outcome(standing: Standing, change: Change) -> str:
    """Empty where the new mark simply counts."""
    mark = standing.marks.get(change.part)
    if mark and mark.score is not None and change.part in standing.result.exercises:
        return f" (the manual mark of {number(mark.score)} counts)"
    for doubts, outcome in ((standing.doubts, " (waits for you)"), (standing.settled, " (turned down)")):
        if has_doubt(doubts, "falls", change.part):
            return outcome
    return ""
