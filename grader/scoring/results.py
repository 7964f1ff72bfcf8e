"""What scoring a notebook gives. A `Result` is an entry of results.json."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from grader.notebooks.naming import split_name

if TYPE_CHECKING:
    from grader.answers.written import WrittenAnswer

Status = Literal["graded", "needs_review", "unreadable", "missing", "error"]
# The notebook's name for an unreadable upload, where nothing tells which one it was meant to be.
UNKNOWN_NOTEBOOK = "unknown"
# The most characters that are kept of an answer, or of the evidence for a doubt.
MAX_CODE_SHOWN = 20_000
IDS_LOST = "The cells have lost their ids, so the answers were found by their content."
MARKED_AT_END = "needs code that stands too far down, and was marked at the end of the notebook."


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


@dataclass
class Doubt:
    """Something for a person to decide. A notebook with an open doubt is `needs_review`."""

    note: str
    # The exercise or question that it concerns, if it is one.
    part: str = ""
    # What to decide it on, such as two versions of an answer: text by title.
    evidence: dict[str, str] = field(default_factory=dict)
    # A short word for the cause, which stays the same when the note is reworded.
    kind: str = ""


@dataclass
class Scoresheet:
    # The automatic marks alone.
    result: Result
    # By exercise, as HTML.
    cards: dict[str, str] = field(default_factory=dict)
    # By part, as it is stored in JSON. Every answer has "text". An exercise adds "behaviour", which is equal
    # for answers that do the same. A problem adds "variant", the id that its data were drawn for. A question
    # adds "question", "attachments" and "figures", which are the student's own as base64 PNG.
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    # For an ordinary nbgrader notebook: the submission as it was run, as JSON.
    autograded: str = ""
    # By failed plain test, the first exception since the last test that passed. It may quote a hidden test,
    # so it is for the instructor alone.
    errors: dict[str, str] = field(default_factory=dict, repr=False)

    def doubt(
        self, note: str, part: str = "", evidence: dict[str, str] | None = None, kind: str = ""
    ) -> None:
        self.result.status = "needs_review"
        self.result.notes.append(note)
        self.doubts.append(Doubt(note, part, evidence or {}, kind))

    def add_written(
        self, name: str, answer: "WrittenAnswer", points: float, may_be_blank: bool = False
    ) -> None:
        score, message = (None, "") if answer.text or may_be_blank else (0.0, "No response.")
        self.result.exercises[name] = ExerciseResult(score, points, message, "written")
        self.result.notes += answer.notes
        self.answers[name] = {
            "text": answer.text,
            "question": answer.question,
            "attachments": answer.attachments,
            "figures": answer.figures,
        }

    def add_up(self, order: Iterable[str]) -> None:
        """Sums the marks, and sorts the parts so that those in `order` come first."""
        parts = self.result.exercises
        self.result.exercises = {name: parts[name] for name in [*order, *parts] if name in parts}
        self.result.score = round(sum(part.score or 0.0 for part in self.result.exercises.values()), 2)
