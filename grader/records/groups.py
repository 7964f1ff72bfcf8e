"""One mark for all the code that is wrong in the same way, also for what is handed in later."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.notebooks.naming import split_name
from grader.records import details, gradebook, history
from grader.records.database import Database
from grader.records.folder import CourseFolder
from grader.records.marks import Mark
from grader.records.standing import Standing, standings
from grader.scoring.results import ExerciseResult


@dataclass(frozen=True)
class GroupMark:
    # Of the exercise's points, which may change.
    share: float
    comment: str
    who: str


def automatic(standing: Standing, part: str) -> ExerciseResult | None:
    """The grader's own result, where the attempt that counts is graded."""
    scored = standing.result.score is not None and standing.counted and standing.counted.scored
    return scored.result.exercises.get(part) if scored else None


def answer_digest(standing: Standing, part: str) -> str:
    scored = standing.counted and standing.counted.scored
    return scored.answers.get(part, "") if scored else ""


def is_wrong_code(result: ExerciseResult | None) -> bool:
    if result is None or result.score is None or result.status in ("written", "not_started"):
        return False
    return result.score < result.max_score


def members(folder: CourseFolder, found: Sequence[Standing], part: str) -> dict[str, list[Standing]]:
    """One notebook's wrong answers by group, the largest first: a named mistake, or else equal behaviour."""
    wrong = [
        (standing, result)
        for standing in found
        if (result := automatic(standing, part)) and is_wrong_code(result)
    ]
    answers = details.read_part(
        folder, [standing.counted for standing, _ in wrong if standing.counted], part, False
    )
    groups = defaultdict(list)
    for standing, result in wrong:
        detail = answers.get(standing.counted.id) if standing.counted else None
        if result.mistake:
            groups[f"mistake:{result.mistake}"].append(standing)
        elif detail and detail.answer.get("behaviour"):
            groups[f"behaviour:{detail.answer['behaviour']}"].append(standing)
        elif detail and detail.answer.get("text"):
            groups[f"code:{answer_digest(standing, part)}"].append(standing)
        else:
            groups[f"student:{standing.key.student}:{standing.counted and standing.counted.digest}"].append(
                standing
            )
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def group_of(mark: Mark) -> str | None:
    return (mark.detail or {}).get("group")


def read(db: Database, notebook: str, part: str) -> dict[str, GroupMark]:
    rows = db.execute(
        "SELECT name, share, comment, who FROM course_group WHERE (notebook, part) = (?, ?)", [notebook, part]
    )
    return {name: GroupMark(*fields) for name, *fields in rows}


def give(
    db: Database, folder: CourseFolder, notebook: str, part: str, group: str, mark: GroupMark | None, who: str
) -> None:
    """With None the group's mark is withdrawn."""
    db.execute("DELETE FROM course_group WHERE (notebook, part, name) = (?, ?, ?)", [notebook, part, group])
    if mark:
        row = [notebook, part, group, mark.share, mark.comment, mark.who]
        db.execute("INSERT INTO course_group VALUES (?, ?, ?, ?, ?, ?)", row)
    assignment = split_name(notebook)[0]
    gradebook.take_in(db, assignment)
    _apply(db, folder, standings(db, assignment), notebook, part, who)


def apply_group_marks(db: Database, folder: CourseFolder, among: Sequence[str] | None = None) -> None:
    """Call it when other work may have come to count."""
    if marked := db.execute("SELECT DISTINCT notebook, part FROM course_group").fetchall():
        gradebook.take_in(db, None, among)
        found = standings(db, None, among)
        for notebook, part in marked:
            _apply(db, folder, found, notebook, part, "")


def _apply(
    db: Database, folder: CourseFolder, found: Sequence[Standing], notebook: str, part: str, who: str
) -> None:
    found = [standing for standing in found if standing.key.notebook == notebook]
    given = read(db, notebook, part)
    groups = {standing.key: name for name, own in members(folder, found, part).items() for standing in own}
    for standing in found:
        old, result = standing.marks.get(part, Mark()), automatic(standing, part)
        if not result or not standing.counted or (old.score is not None and not group_of(old)):
            continue  # a mark of the student's own wins
        if standing.counted.scored and part in standing.counted.scored.falls and not group_of(old):
            continue  # a regrade put it in this group, and the earlier mark still stands
        name, digest = groups.get(standing.key), answer_digest(standing, part)
        if name and name not in given and group_of(old) and old.detail["answer"] == digest:
            name = group_of(old)  # new tests regroup the same code, which keeps its mark
        # A comment to this student alone stays beside the group's.
        is_shared = group_of(old) and old.comment == old.detail["comment"]
        own = old.detail["own"] if is_shared else old.comment
        if name in given:
            mark = given[name]
            comment = own if mark.comment in own else "\n\n".join(filter(None, [mark.comment, own]))
            detail = {"group": name, "answer": digest, "comment": comment, "own": own}
            score = round(mark.share * result.max_score, 2)
            new = replace(old, score=score, comment=comment, attempt=standing.counted.id, detail=detail)
        elif group_of(old):
            mark, new = None, replace(old, score=None, comment=own, detail=None)
        else:
            continue
        if new != old:
            new = replace(new, who=mark.who if mark else old.who, time=history.now())
            gradebook.save_mark(db, standing.key, part, new, who)
