"""The numbers behind the class report: who needs help, what to teach again, and how the scores fell."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.records.rubrics import Item, Rubrics, chosen_items
from grader.records.standing import Standing
from grader.scoring.results import ExerciseResult, Result

BINS = 10
# Of the points marked so far. Below it, a student needs help.
HELP_SHARE = 0.5
# Faults that are not one of an exercise's declared mistakes, by the verdict's status.
FAULTS = {
    "not_started": "did not start",
    "written": "gave no answer",
    "forbidden": "called a forbidden library function",
    "too_slow": "did not finish",
    "crashed": "crashed",
    "no_result": "returned nothing",
    "changed_input": "changed their input",
    "wrong_form": "had the wrong shape or type",
    "not_finite": "gave NaN or infinity",
}
# What is said instead, where the diagnosis found more.
DIAGNOSED_FAULTS = {"slip": "slipped on one line", "relation": "were off in a regular way"}

# By notebook and part: each rubric item with the students who missed it.
Missed = Mapping[tuple[str, str], Mapping[Item, list[str]]]


@dataclass(frozen=True)
class Cause:
    """One reason for lost points. `message` is what the students were told, if that was the same."""

    name: str
    message: str
    students: list[str]
    is_mistake: bool = False
    is_item: bool = False


@dataclass(frozen=True)
class Difficulty:
    name: str
    max_score: float
    is_written: bool
    # Of the points.
    mean_share: float | None
    states: Counter[str]
    # The commonest first.
    causes: list[Cause]


@dataclass(frozen=True)
class Struggle:
    student: str
    # Of the points marked so far, before any late penalty.
    share: float
    not_started: int
    weakest: list[str]


@dataclass(frozen=True)
class Distribution:
    # Each student's share of the points marked so far, by which they are also said to need help.
    shares: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.shares)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.shares)

    @property
    def counts(self) -> list[int]:
        bins = Counter(max(0, min(BINS - 1, int(round(BINS * share, 6)))) for share in self.shares)
        return [bins[index] for index in range(BINS)]


def part_state(marked: ExerciseResult) -> str:
    if marked.score is None:
        return "waiting"
    if not marked.max_score and marked.status not in ("solved", "written"):
        return "none"
    if marked.score >= marked.max_score:
        return "full"
    return "partial" if marked.score else "none"


def missed_items(standings: Sequence[Standing], rubrics: Rubrics) -> Missed:
    missed: dict[tuple[str, str], dict[Item, list[str]]] = defaultdict(lambda: defaultdict(list))
    for standing in standings:
        for part, mark in standing.marks.items():
            where = standing.key.notebook, part
            if (chosen := chosen_items(mark)) is not None and where in rubrics:
                for item in rubrics[where].items:
                    has_cost = item.points < 0 if item.id in chosen else item.points > 0
                    if has_cost:
                        missed[where][item].append(standing.key.student)
    return missed


def mean_share(parts: Sequence[ExerciseResult]) -> float | None:
    """Of one part's points. Blank answers get their 0 first, so the unmarked count as the others do."""
    answered = [part for part in parts if part.score is None or not _is_blank(part)]
    shares = [part.score / part.max_score for part in answered if part.score is not None and part.max_score]
    if not answered:
        return 0.0 if parts and parts[0].max_score else None
    return statistics.fmean(shares) * len(answered) / len(parts) if shares else None


def percent(share: float) -> str:
    """Rounded down, so that under half never reads as 50%."""
    return f"{int(round(100 * share, 4))}%"


def share_so_far(result: Result) -> float | None:
    """Of the points that are marked, before any late penalty."""
    marked = [part for part in result.exercises.values() if part.score is not None]
    most = sum(part.max_score for part in marked)
    return round(sum(part.score or 0 for part in marked) / most, 6) if most else None


def difficulties(graded: list[Result], missed: Missed | None = None) -> list[Difficulty]:
    """The hardest first."""
    parts: dict[str, dict[str, ExerciseResult]] = defaultdict(dict)
    for result in graded:
        for name, part in result.exercises.items():
            parts[name][result.student] = part
    found = []
    for name, by_student in parts.items():
        marked = list(by_student.values())
        mean = mean_share(marked)
        causes = _causes(by_student, (missed or {}).get((graded[0].notebook, name), {}))
        states = Counter(map(_state, marked))
        found.append(
            Difficulty(name, marked[0].max_score, marked[0].status == "written", mean, states, causes)
        )
    return sorted(found, key=lambda part: (part.mean_share is None, part.mean_share))


def struggles(graded: list[Result]) -> list[Struggle]:
    """The weakest first."""
    found = []
    for result in graded:
        marked = {name: part for name, part in result.exercises.items() if part.score is not None}
        lost = {name: part.max_score - (part.score or 0) for name, part in marked.items()}
        if (share := share_so_far(result)) is not None and share < HELP_SHARE:
            blank = {name for name, part in marked.items() if _state(part) == "blank"}
            weakest = [name for name in lost if lost[name] > 0 and name not in blank]
            weakest.sort(key=lambda name: -lost[name])
            found.append(Struggle(result.student, share, len(blank), weakest))
    return sorted(found, key=lambda struggle: struggle.share)


def distribution(graded: list[Result]) -> Distribution | None:
    shares = [share for result in graded if (share := share_so_far(result)) is not None]
    return Distribution(shares) if shares else None


def _causes(by_student: Mapping[str, ExerciseResult], missed: Mapping[Item, list[str]]) -> list[Cause]:
    alike = defaultdict(list)
    for student, part in by_student.items():
        if part.mistake:
            alike[part.mistake.replace("_", " "), True].append(student)
        elif is_wrong(part) or _state(part) == "blank":
            fault = FAULTS.get(part.status, "went wrong in another way")
            alike[DIAGNOSED_FAULTS.get(part.diagnosis or "", fault), False].append(student)
    causes = []
    for item, students in missed.items():
        name = "missed this item" if item.points > 0 else "lost points for this"
        causes.append(Cause(name, item.text, students, is_item=True))
    for (name, is_mistake), students in alike.items():
        messages = {by_student[student].message for student in students if not _is_blank(by_student[student])}
        message = min(messages) if len(messages) == 1 or is_mistake else ""
        causes.append(Cause(name, message, students, is_mistake))
    return sorted(causes, key=lambda cause: -len(cause.students))


def is_wrong(part: ExerciseResult) -> bool:
    """Code that was tried and failed its check, whatever mark a person gave it."""
    is_judged = part.score is not None and part.status not in ("written", "not_started", "solved")
    return is_judged and (bool(part.diagnosis) or part_state(part) != "full")


def _is_blank(part: ExerciseResult) -> bool:
    """The grader has a message for a written answer only if there is none."""
    return part.score == 0 and (
        part.status == "not_started" or (part.status == "written" and bool(part.message))
    )


def _state(part: ExerciseResult) -> str:
    return "blank" if _is_blank(part) else part_state(part)
