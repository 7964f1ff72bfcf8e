"""What grading one notebook gives."""

from dataclasses import dataclass, field
from typing import Any

from grader.classroom.results import Result


@dataclass
class Record:
    # The automatic marks alone.
    result: Result
    # By exercise, as HTML.
    cards: dict[str, str] = field(default_factory=dict)
    # By exercise or question: "text", and for a question also "question" and "attachments".
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)
