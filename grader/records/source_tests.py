"""The tests that the instructor's own solution fails here. Each is one question, for the whole class.

A student who passes such a test keeps its points, and one who left it blank gets none. For the others its
mark waits until the instructor decides.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from grader.notebooks.naming import split_name
from grader.records import history
from grader.records.attempts import Attempt, Key, total_of
from grader.records.database import Database, set_setting, setting
from grader.scoring.results import ExerciseResult, Result

# "count": a failure costs its points, as in nbgrader. "award": every answer gets them. "ask": not decided.
Decision = Literal["count", "award", "ask"]
UNDECIDED, AWARDED = "undecided", "awarded"
WAITS = "The instructor's own solution fails this test in the grader too, so the grader gives no mark for it."
OUTCOMES = {"count": "counts as it is", "award": "gives every answer its points", "ask": "awaits a decision"}
GIVEN = "The test was at fault, so every answer gets its points."


@dataclass(frozen=True)
class FailedTest:
    notebook: str
    name: str
    # What the source's run said. It may quote a hidden test, so no student sees it.
    error: str
    decision: Decision

    @property
    def outcome(self) -> str:
        """Completes "The test …"."""
        return OUTCOMES[self.decision]


def of_assignment(db: Database, assignment: str | None) -> list[FailedTest]:
    return [test for test in read(db) if assignment in (None, split_name(test.notebook)[0])]


def read(db: Database, notebook: str | None = None) -> list[FailedTest]:
    rows = db.execute(
        "SELECT notebook, part, error, decision FROM course_source_test "
        "WHERE coalesce(notebook = ?, 1) ORDER BY notebook, rowid",
        [notebook],
    )
    return [FailedTest(*row) for row in rows]


def worth_asking(tests: Iterable[FailedTest], results: Iterable[Result]) -> list[FailedTest]:
    """The undecided tests on which some student's mark waits."""
    tests = [test for test in tests if test.decision == "ask"]
    waiting = {(result.notebook, name) for result in (results if tests else ()) for name in result.awaiting}
    return [test for test in tests if (test.notebook, test.name) in waiting]


def named(db: Database, notebook: str, name: str) -> FailedTest:
    if test := next((test for test in read(db, notebook) if test.name == name), None):
        return test
    raise ValueError(f"The source no longer fails {name}.")


def is_checked(db: Database, notebook: str, basis: str) -> bool:
    return setting(db, f"source checked: {notebook}") == basis


def save(db: Database, notebook: str, basis: str, errors: Mapping[str, str]) -> None:
    """A decision lasts as long as the source goes on failing its test."""
    decided = {test.name: test.decision for test in read(db, notebook)}
    db.execute("DELETE FROM course_source_test WHERE notebook = ?", [notebook])
    rows = [(notebook, name, error, decided.get(name, "ask")) for name, error in errors.items()]
    db.executemany("INSERT INTO course_source_test VALUES (?, ?, ?, ?)", rows)
    set_setting(db, f"source checked: {notebook}", basis)


def decide(db: Database, test: FailedTest, decision: Decision, who: str) -> None:
    db.execute(
        "UPDATE course_source_test SET decision = ? WHERE (notebook, part) = (?, ?)",
        [decision, test.notebook, test.name],
    )
    history.add(db, Key(test.notebook, ""), who, "decided", {"note": decision}, test.name)


def applied(attempt: Attempt, failed: list[FailedTest]) -> Attempt:
    """The attempt with the marks that the decisions on these tests give it, and without doubts on them."""
    if not failed or not (scored := attempt.scored) or scored.result.score is None:
        return attempt
    decisions = {test.name: test.decision for test in failed}
    parts = {
        name: _decided(part, decisions[name]) if name in decisions else part
        for name, part in scored.result.exercises.items()
    }
    dropped = {doubt.note for doubt in scored.doubts if doubt.part in decisions}
    result = replace(
        scored.result,
        score=total_of(parts),
        notes=[note for note in scored.result.notes if note not in dropped],
        exercises=parts,
    )
    doubts = [doubt for doubt in scored.doubts if doubt.part not in decisions]
    return replace(attempt, scored=replace(scored, result=result, doubts=doubts))


def _decided(part: ExerciseResult, decision: Decision) -> ExerciseResult:
    if part.score == part.max_score:
        return part
    if decision == "count" or part.status == "not_started":
        return replace(part, score=part.score or 0.0)
    if decision == "award":
        return ExerciseResult(part.max_score, part.max_score, GIVEN, AWARDED)
    return ExerciseResult(None, part.max_score, WAITS, UNDECIDED)
