"""What was handed in, and by whom, as a download tells it."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.records.facts import Mention, value_of


@dataclass(frozen=True)
class Submission:
    """One attempt of a student or a group."""

    author: Mention
    # Every file, notebook or not, by the relative path that the student gave it.
    files: dict[str, Path]
    # As written: only nbgrader's timestamps have a zone.
    time: datetime | None = None
    notes: tuple[str, ...] = ()
    # Why the student's upload could not be opened, such as a damaged zip.
    problem: str = ""
    # Where there is no time: larger is newer, and 0 is unknown.
    order: int = 0
    # By kind, a sentence for a person to decide on.
    doubts: dict[str, str] = field(default_factory=dict)
    # "<LMS>/<how it named this attempt>", which is where feedback goes back to.
    origin: str = ""
    # The assignment's folder that it lay in, where the source has one for each.
    subfolder: str = ""
    # Longer ones, where Blackboard's name does not tell at which underscore the author's begins.
    other_usernames: tuple[str, ...] = ()

    @property
    def student(self) -> str:
        """The author's id in this download."""
        return value_of(self.author.ids[0])
