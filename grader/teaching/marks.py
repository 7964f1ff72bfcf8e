"""The class's marks as they stand, by notebook, by assignment and for the term."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.records.attempts import Key
from grader.records.folder import CourseFolder, pick
from grader.records.standing import Standing, names_of
from grader.scoring.results import UNKNOWN_NOTEBOOK, Result, Status
from grader.views.publishing import publish

TOTAL = "total"
# A sum takes the first of these that one of its terms has.
STATUSES: tuple[Status, ...] = ("error", "unreadable", "needs_review", "graded", "missing")


@dataclass(frozen=True)
class Marks:
    standings: list[Standing]

    @property
    def results(self) -> list[Result]:
        return [standing.exportable for standing in self.standings]

    @property
    def names(self) -> dict[str, str]:
        return names_of(self.standings)

    @property
    def assignments(self) -> list[str]:
        return sorted({standing.key.assignment for standing in self.standings} - {UNKNOWN_NOTEBOOK})

    def of(self, *assignments: str) -> "Marks":
        names = {pick(self.assignments, assignment.strip()) for assignment in assignments}
        return Marks([standing for standing in self.standings if standing.key.assignment in names])

    @property
    def unmarked(self) -> list[str]:
        """An id for each answer that has no mark, or whose mark was given for another answer."""
        return [
            _answer_id(own, part)
            for own in self.standings
            for part in (*own.result.awaiting, *own.to_confirm)
        ]

    def for_export(self, waived: Collection[str]) -> "Marks":
        """Of the `unmarked` answers, those that are `waived` count as 0, or keep their earlier mark."""
        found = []
        for own in self.standings:
            zero = [part for part in own.result.awaiting if _answer_id(own, part) in waived]
            held = [part for part in own.to_confirm if _answer_id(own, part) not in waived]
            found.append(_with_score(_with_score(own, zero, 0.0), held, None))
        return Marks(found)

    def with_owner_in_doubt(self, students: Collection[str], is_in_doubt: bool) -> "Marks":
        """Holds these students' marks back, or lets them be exported even if it is in doubt who they are."""
        return Marks(
            [
                replace(standing, is_owner_in_doubt=is_in_doubt)
                if standing.key.student in students
                else standing
                for standing in self.standings
            ]
        )

    def without_anonymous(self, anonymous: Collection[str]) -> "Marks":
        """Work that is marked blind may be anybody's, so it keeps open the total of all who could own it."""
        named = {
            standing.key: standing for standing in self.standings if standing.key.student not in anonymous
        }
        names = {key.student: standing.name for key, standing in named.items()}
        blind = {
            standing.key.notebook: standing
            for standing in self.standings
            if standing.attempts and standing.key not in named
        }
        for notebook, work in blind.items():
            for student, name in names.items():
                if (key := Key(notebook, student)) not in named or not named[key].attempts:
                    awaited = Result(student, notebook, "error", None, work.result.max_score)
                    named[key] = Standing(key, name, student, awaited, [])
        return Marks(list(named.values())) if named else self

    def by_assignment(self) -> list[Result]:
        """One for each student and assignment, whose notebooks are summed."""
        groups = defaultdict(list)
        for result in self.results:
            groups[result.student, result.assignment].append(result)
        return [
            own[0] if own[0].notebook == name else _summed(name, own, sum(result.max_score for result in own))
            for (_, name), own in groups.items()
        ]

    def totals(self) -> list[Result]:
        """One for each student, out of all that has been graded this term."""
        groups = defaultdict(list)
        for result in self.results:
            groups[result.student].append(result)
        most = sum({result.notebook: result.max_score for result in self.results}.values())
        return [_summed(TOTAL, own, most) for own in groups.values()]


def _answer_id(standing: Standing, part: str) -> str:
    return f"{standing.counted and standing.counted.digest} {part}"


def _with_score(standing: Standing, parts: Collection[str], score: float | None) -> Standing:
    if not parts:
        return standing
    result = standing.result
    changed = {name: replace(result.exercises[name], score=score) for name in parts}
    return replace(standing, result=replace(result, exercises=result.exercises | changed))


def _summed(name: str, results: Sequence[Result], max_score: float) -> Result:
    """What was not handed in adds nothing. What was, and is not graded, leaves the sum open."""
    status = next(
        candidate for candidate in STATUSES if any(result.status == candidate for result in results)
    )
    scores = [result.score for result in results if result.status != "missing"]
    score = round(sum(score or 0.0 for score in scores), 2) if scores and None not in scores else None
    notes = [f"{result.notebook}: {note}" for result in results for note in result.notes]
    parts = {
        f"{result.notebook}/{part}": mark for result in results for part, mark in result.exercises.items()
    }
    return Result(results[0].student, name, status, score, round(max_score, 2), notes, parts)


def existing_folder(root: Path) -> CourseFolder:
    folder = CourseFolder(root)
    if not folder.was_used:
        raise ValueError(f"{root} is not a course folder. `course release` or `course grade` makes one.")
    return folder


def lock_and_publish(folder: CourseFolder, assignment: str | None = None, command: str = "review") -> Marks:
    with folder.locked(command):
        marks = publish_marks(folder)
    return marks.of(assignment) if assignment else marks


def publish_marks(folder: CourseFolder) -> Marks:
    """Hold the folder's lock."""
    marks = Marks(publish(folder))
    if not marks.assignments:
        raise ValueError(
            f"Nothing has been graded in {folder.root}. Run `{folder.command('grade', 'DOWNLOAD')}` first."
        )
    return marks
