"""Where each student stands: the attempt that counts, with manual marks, lateness and what is in doubt.

It is worked out from the record each time, and so does not depend on the order in which things happened.
"""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from grader.notebooks.naming import split_name
from grader.records import attempts, deadlines, lateness, marks, source_tests, students
from grader.records.attempts import Attempt, Key, Scored
from grader.records.database import Database, setting
from grader.records.deadlines import Terms
from grader.records.marks import Mark
from grader.scoring.results import Result
from grader.wording import number

Kind = Literal[
    "upload", "late", "scoring", "unreadable", "lowered", "newer", "order", "changed", "range", "falls"
]
NOTHING = "Nothing was handed in for this notebook."
OWNER_IN_DOUBT = "Another entry on record may be the same student, which the instructor has yet to say."
NOT_SCORED = "It has not been graded as the assignment now stands. Run `course grade` again."


@dataclass(frozen=True)
class RaisedDoubt:
    """A doubt for a person to settle. While one is open, the result is `needs_review`.

    It may come from scoring (a `results.Doubt`), from the download, or from comparing attempts and marks.
    """

    # A digest of its kind, its subject and the attempt. So it stays the same after a regrade or a rewording.
    id: str
    kind: Kind
    note: str
    part: str = ""
    evidence: dict[str, str] = field(default_factory=dict)
    # The attempts to compare, the one that counts first.
    attempts: tuple[int, ...] = ()


@dataclass(frozen=True)
class Standing:
    """One student's result for one notebook as it now stands, and all that it was worked out from."""

    key: Key
    name: str
    # The student's id in the LMS for this assignment.
    lms_id: str
    # With manual marks and the late penalty.
    result: Result
    # The newest first.
    attempts: list[Attempt]
    # The attempt that counts. None where no attempt holds a notebook.
    counted: Attempt | None = None
    marks: dict[str, Mark] = field(default_factory=dict)
    penalty: float = 0.0
    # What each scored attempt would come to, with manual marks and its penalty, by its id.
    scores: dict[int, float] = field(default_factory=dict)
    doubts: list[RaisedDoubt] = field(default_factory=list)
    settled: list[RaisedDoubt] = field(default_factory=list)
    # The attempt that counts awaits `course grade`.
    is_pending: bool = False
    # A question on who this student is awaits the instructor. Settling a doubt does not answer it.
    is_owner_in_doubt: bool = False
    # The parts whose manual mark was given for another answer, and which the export therefore waits for.
    to_confirm: tuple[str, ...] = ()

    @property
    def exportable(self) -> Result:
        """The result, without a mark whose owner is in doubt."""
        return replace(self.result, score=None) if self.is_owner_in_doubt else self.result

    @property
    def counted_id(self) -> int | None:
        return self.counted.id if self.counted else None

    @property
    def attempt_numbers(self) -> dict[int, int]:
        """By an attempt's id, the number by which people know it. The oldest is 1."""
        return {attempt.id: number for number, attempt in enumerate(reversed(self.attempts), 1)}

    @property
    def team(self) -> list[str]:
        """All who are credited for the attempt that counts."""
        return self.counted and self.counted.upload.team or [self.key.student]


@dataclass(frozen=True)
class _Notebook:
    basis: str
    points: dict[str, float]
    terms: Terms

    @property
    def max_score(self) -> float:
        return round(sum(self.points.values()), 2)

    def current(self, attempt: Attempt) -> Scored | None:
        """The attempt's marks, unless the assignment has changed since they were given."""
        scored = attempt.scored
        return scored if scored and scored.result.score is not None and scored.basis == self.basis else None


def standings(
    db: Database, assignment: str | None = None, among: Collection[str] | None = None
) -> list[Standing]:
    """By student, then notebook. `gradebook.refresh` also takes in what formgrader has changed."""
    condition, parameters = attempts.scope(assignment, among)
    handed_in, manual = attempts.read(db, assignment, among), marks.read(db, assignment, among)
    settled = set(db.execute(f"SELECT * FROM course_settled WHERE {condition}", parameters))
    entries = db.execute(
        "SELECT notebook, student, lms_id, chosen, chosen_among, why_missing FROM course_entry "
        f"WHERE {condition} ORDER BY student, notebook",
        parameters,
    ).fetchall()
    names, in_doubt = students.names(db, among), students.in_doubt(db)
    notebooks = {name: _notebook(db, name) for name in {entry[0] for entry in entries}}
    failed_by_source = {name: source_tests.read(db, name) for name in notebooks}
    last_upgraded = int(setting(db, "last upgraded attempt") or 0)
    found = []
    for name, student, lms_id, chosen, newest_when_chosen, why_missing in entries:
        key, notebook = Key(name, student), notebooks[name]
        nothing = Result(student, name, "missing", None, notebook.max_score, [why_missing or NOTHING])
        own = [source_tests.applied(attempt, failed_by_source[name]) for attempt in handed_in.get(key, [])]
        standing = Standing(key, names.get(student, ""), lms_id, nothing, own, marks=manual.get(key, {}))
        standing = _worked_out(standing, notebook, chosen)
        raised = list(_doubts(standing, notebook, newest_when_chosen)) if standing.scores else []
        standing = _with_doubts(
            standing, raised, {doubt.id for doubt in raised if (*key, doubt.id) in settled}
        )
        # Earlier versions exported such marks, and an upgrade must not take them back.
        if standing.doubts and (standing.counted_id or 0) > last_upgraded:
            changed = tuple(doubt.part for doubt in standing.doubts if doubt.kind == "changed")
            standing = replace(standing, to_confirm=changed)
        found.append(_with_owner_in_doubt(standing) if student in in_doubt else standing)
    return found


def names_of(standings: Sequence[Standing]) -> dict[str, str]:
    return {standing.key.student: standing.name for standing in standings if standing.name}


def has_doubt(doubts: Sequence[RaisedDoubt], kind: Kind, part: str) -> bool:
    return any((doubt.kind, doubt.part) == (kind, part) for doubt in doubts)


def described(attempt: Attempt, standing: Standing, terms: Terms) -> str:
    time = attempt.upload.time
    when = f" ({deadlines.spelled(time, terms.zone)})" if time else ""
    return f"attempt {standing.attempt_numbers[attempt.id]}{when}"


def _notebook(db: Database, name: str) -> _Notebook:
    basis = db.execute("SELECT basis FROM course_notebook WHERE notebook = ?", [name]).fetchone()
    points = dict(db.execute("SELECT part, max_score FROM course_part WHERE notebook = ?", [name]))
    return _Notebook(basis[0] if basis else "", points, deadlines.terms(db, split_name(name)[0]))


def _worked_out(standing: Standing, notebook: _Notebook, chosen: int | None) -> Standing:
    if not standing.attempts:
        return standing
    usable = [attempt for attempt in standing.attempts if attempt.upload.file_name]
    if not usable:
        newest = standing.attempts[0].upload
        notes = [*newest.notes, *newest.doubts.values()]
        return replace(
            standing, result=replace(standing.result, status=newest.failure or "missing", notes=notes)
        )
    counted = next((attempt for attempt in usable if attempt.id == chosen), usable[0])
    notes = list(counted.upload.notes)
    if not notebook.current(counted):
        failed = counted.scored.result.notes if counted.scored and counted.scored.result.score is None else []
        result = replace(standing.result, status="error", notes=notes + (failed or [NOT_SCORED]))
        return replace(standing, counted=counted, result=result, is_pending=not failed)
    if len(standing.attempts) > 1:
        why = "was chosen" if counted.id == chosen else "counts"
        which = described(counted, standing, notebook.terms)
        is_told = counted.id == chosen or counted.upload.time or counted.upload.order
        if not is_told and counted is standing.attempts[0] and not standing.attempts[1].upload.is_spare:
            why += ": it was saved last, and they carry no times"
        notes.append(f"Of {len(standing.attempts)} attempts, {which} {why}.")
    marked = {
        attempt.id: _with_marks_and_penalty(attempt, scored.result, standing.marks, notebook.terms)
        for attempt in usable
        if (scored := notebook.current(attempt))
    }
    result, penalty = marked[counted.id]
    result = replace(result, notes=notes + result.notes)
    scores = {attempt: total.score or 0.0 for attempt, (total, _) in marked.items()}
    return replace(standing, counted=counted, result=result, penalty=penalty, scores=scores)


def _with_marks_and_penalty(
    attempt: Attempt, automatic: Result, manual: dict[str, Mark], terms: Terms
) -> tuple[Result, float]:
    """The result with manual marks and the late penalty, and that penalty."""
    parts, key = dict(automatic.exercises), attempt.key
    for name in parts.keys() & manual.keys():
        score = parts[name].score if manual[name].score is None else manual[name].score
        parts[name] = replace(parts[name], score=None if score is None else score + manual[name].extra_credit)
    total = attempts.total_of(parts)
    penalty, late = lateness.penalty(terms, key.student, attempt.upload, total)
    notes = [*automatic.notes, late] if late else automatic.notes
    score = round(total - penalty, 2)
    return Result(key.student, key.notebook, "graded", score, automatic.max_score, notes, parts), penalty


def _doubts(standing: Standing, notebook: _Notebook, newest_when_chosen: int | None) -> Iterator[RaisedDoubt]:
    counted, newest = standing.counted, standing.attempts[0]
    assert counted and counted.scored

    def flag(
        kind: Kind, subject: object, note: str, part: str = "", other: Attempt | None = None
    ) -> RaisedDoubt:
        identity = hashlib.sha256(repr((kind, counted.digest, part, subject)).encode()).hexdigest()[:16]
        return RaisedDoubt(
            identity, kind, note, part, attempts=(counted.id, other.id) if other else (counted.id,)
        )

    def name(attempt: Attempt) -> str:
        return described(attempt, standing, notebook.terms)

    for subject, note in counted.upload.doubts.items():
        yield flag("upload", subject, note)
    late = lateness.of(notebook.terms, counted.key.student, counted.upload)
    if late.dispute:
        yield flag("late", late.days, late.dispute)
    for doubt in [*counted.scored.doubts, *counted.class_doubts]:
        yield replace(flag("scoring", doubt.kind, doubt.note, doubt.part), evidence=doubt.evidence)
    if newest is not counted and newest.id != newest_when_chosen:
        if newest.upload.failure:
            note = f"The newest, {name(newest)}, cannot be graded, so the earlier mark stands."
            yield flag("unreadable", newest.digest, " ".join([note, *newest.upload.notes]), other=newest)
        else:
            note = f"The newest, {name(newest)}, came after the choice of which counts."
            yield flag("newer", newest.digest, note, other=newest)
    if newest_when_chosen is None and (loss := _loss(standing, counted)):
        better, what = loss
        yield flag("lowered", better.digest, f"This attempt {what} {name(better)}.", other=better)
    for other in standing.attempts[1:] if counted is newest and newest_when_chosen is None else ():
        if (
            not counted.upload.time
            and lateness.penalty(notebook.terms, other.key.student, other.upload, 100)[0]
        ):
            note = f"This attempt has no time, and so no penalty, though {name(other)} was late."
            yield flag("order", other.digest, note, other=other)
    for part, lower in counted.scored.falls.items():
        if standing.marks.get(part, Mark()).score is None:
            verdict = f"cannot mark {part}" if lower is None else f"gives {part} only {number(lower)}"
            note = f"A regrade {verdict}. The earlier mark stands unless the instructor accepts that."
            yield flag("falls", lower, note, part)
    yield from _doubts_on_marks(standing, notebook, flag)


def _doubts_on_marks(
    standing: Standing, notebook: _Notebook, flag: Callable[..., RaisedDoubt]
) -> Iterator[RaisedDoubt]:
    by_id = {attempt.id: attempt for attempt in standing.attempts}
    for part, mark in standing.marks.items():
        if mark.score is None or part not in notebook.points:
            continue
        earlier = by_id.get(mark.attempt or 0)
        if _is_changed(part, earlier, standing.counted):
            note = f"The answer to {part} has changed since it was marked by hand."
            yield flag("changed", mark.time, note, part, earlier)
        if not 0 <= mark.score <= notebook.points[part]:
            note = (
                f"The mark for {part} is {number(mark.score)}, outside 0 to {number(notebook.points[part])}."
            )
            yield flag("range", mark.score, note, part)


def _is_changed(part: str, earlier: Attempt | None, now: Attempt | None) -> bool:
    """The modules that an answer imports are part of it."""
    if _answer(earlier, part) != _answer(now, part):
        return True
    imported = (_answer(earlier, part + attempts.IMPORTS) or "").split()
    return bool(imported and earlier and now and earlier.modules(imported) != now.modules(imported))


def _answer(attempt: Attempt | None, part: str) -> str | None:
    return attempt.scored.answers.get(part, "") if attempt and attempt.scored else None


def _loss(standing: Standing, counted: Attempt) -> tuple[Attempt, str] | None:
    """Another attempt that gives more points, or may do so once its written answers are marked.

    It comes with the words that go between "This attempt" and its name.
    """
    others = [other for other in standing.attempts if other.id in standing.scores and other is not counted]
    own = standing.scores[counted.id]
    best = max(others, key=lambda attempt: standing.scores[attempt.id], default=None)
    if best and standing.scores[best.id] > own:
        return best, f"comes to {number(own)}, less than the {number(standing.scores[best.id])} of"
    for other in others:
        assert other.scored
        dropped = [
            name
            for name, part in other.scored.result.exercises.items()
            if part.score is None
            and standing.result.exercises[name].score == 0
            and name not in standing.marks
        ]
        if dropped:
            return other, f"gets nothing for {', '.join(dropped)}, which awaited marking in"
    unscored = (
        other for other in standing.attempts if other.upload.file_name and other.id not in standing.scores
    )
    return next(((attempt, "could not be compared with the ungraded") for attempt in unscored), None)


def _with_doubts(standing: Standing, raised: list[RaisedDoubt], settled: set[str]) -> Standing:
    if not raised:
        return standing
    doubts, result = [doubt for doubt in raised if doubt.id not in settled], standing.result
    if doubts:
        notes = [doubt.note for doubt in doubts if doubt.note not in result.notes] + result.notes
        result = replace(result, status="needs_review", notes=notes)
    return replace(
        standing, result=result, doubts=doubts, settled=[doubt for doubt in raised if doubt.id in settled]
    )


def _with_owner_in_doubt(standing: Standing) -> Standing:
    result = standing.result
    if result.score is not None:
        result = replace(result, status="needs_review", notes=[OWNER_IN_DOUBT, *result.notes])
    return replace(standing, result=result, is_owner_in_doubt=True)
