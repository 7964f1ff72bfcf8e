"""What the revision notebook imports."""

from course import COURSE, bank
from grader.student.revision import start_quiz

__all__ = ["bank", "revise"]


def revise(chapters: object = None, questions: int = 8) -> None:
    """Start a quiz on some chapters, as "1-3" or "1, 4", or sections, as "2.1-5". By default, on all."""
    start_quiz(COURSE, chapters, questions)
