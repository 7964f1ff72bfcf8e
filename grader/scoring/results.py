"""The entries of results.json: one a student and notebook."""

from dataclasses import dataclass, field
from typing import Literal

from grader.notebooks.naming import split_name

Status = Literal["graded", "needs_review", "unreadable", "missing", "error"]
# Where nothing tells which notebook an unreadable upload was meant to be.
UNKNOWN_NOTEBOOK = "unknown"


@dataclass
class ExerciseResult:
    """An exercise or a written question. The score is None while it is not graded."""

    score: float | None
    max_score: float
    message: str = ""
    # A verdict's status, or "written" for a written question.
    status: str = ""
    mistake: str | None = None
    # How the cause was found ("mistake", "slip", "relation" or "error"), and the student's line at fault.
    diagnosis: str | None = None
    line: str | None = None


@dataclass
class Result:
    student: str
    notebook: str
    status: Status
    # None for work that was not graded. Otherwise the sum of the marks so far.
    score: float | None
    max_score: float
    notes: list[str] = field(default_factory=list)
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    # The same as `notebook`, except where an assignment has several: "ps1" for "ps1/problem1".
    assignment: str = ""

    def __post_init__(self) -> None:
        self.assignment = split_name(self.notebook)[0]

    @property
    def awaiting(self) -> list[str]:
        """The parts of a graded notebook that still have no mark."""
        if self.score is None:
            return []
        return [name for name, part in self.exercises.items() if part.score is None]

    @property
    def final_score(self) -> float | None:
        """None unless every part has its mark."""
        return None if self.awaiting else self.score
