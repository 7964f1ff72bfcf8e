"""What grading one notebook gives."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from grader.scoring.results import ExerciseResult, Result

if TYPE_CHECKING:
    from grader.answers.written import WrittenAnswer

# In characters, of an answer or of the evidence for a doubt.
MAX_CODE_SHOWN = 20_000


@dataclass
class Doubt:
    """Something for a person to decide. A notebook with an open doubt is `needs_review`."""

    note: str
    # The exercise or question that it concerns, if it is one.
    part: str = ""
    # What to decide it on, such as two versions of an answer: text by title.
    evidence: dict[str, str] = field(default_factory=dict)


@dataclass
class Record:
    # The automatic marks alone.
    result: Result
    # By exercise, as HTML.
    cards: dict[str, str] = field(default_factory=dict)
    # By exercise or question: "text"; for an exercise also "behaviour", which is equal for answers that do
    # the same; for a question also "question", "attachments" and "figures", the student's own as base64 PNG.
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    # For an ordinary nbgrader notebook: the submission as it was run, as JSON.
    autograded: str = ""

    def doubt(self, note: str, part: str = "", evidence: dict[str, str] | None = None) -> None:
        self.result.status = "needs_review"
        self.result.notes.append(note)
        self.doubts.append(Doubt(note, part, evidence or {}))

    def add_written(
        self, name: str, answer: "WrittenAnswer", points: float, may_be_blank: bool = False
    ) -> None:
        score, message = (None, "") if answer.text or may_be_blank else (0.0, "No response.")
        self.result.exercises[name] = ExerciseResult(score, points, message, "written")
        self.result.notes += answer.notes
        self.answers[name] = {
            each: getattr(answer, each) for each in ("text", "question", "attachments", "figures")
        }
