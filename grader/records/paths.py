"""Where things lie in a course folder. Its nbgrader_config.py may move nbgrader's parts."""

from functools import cached_property
from pathlib import Path

from grader.notebooks.config import STEPS, CourseConfig
from grader.notebooks.naming import split_name
from grader.records import database

# Beside a submission, it holds the time at which nbgrader collected it.
TIMESTAMP = "timestamp.txt"


class Paths:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.config = CourseConfig(self.root)
        self.state = self.root / ".course"
        # Emptied whenever the lock is taken or let go, so that a kill leaves nothing for long.
        self.scratch = self.state / "scratch"

    @cached_property
    def path(self) -> Path:
        """The gradebook. Until version 0.4 the record could lie at the usual place despite `db_url`."""
        usual, configured = self.root / "gradebook.db", self.config.gradebook
        return usual if configured != usual and database.holds_record(usual) else configured

    def step(self, usual_name: str) -> Path:
        """One of nbgrader's folders, such as "source"."""
        return self._steps[usual_name]

    @cached_property
    def _steps(self) -> dict[str, Path]:
        return {step: self.config.step(step) for step in STEPS}

    def notebook_path(self, step: str, name: str, student: str = "") -> Path:
        assignment, stem = split_name(name)
        return self.step(step).joinpath(student, assignment, f"{stem}.ipynb")

    def feedback_path(self, student: str, name: str) -> Path:
        return self.notebook_path("feedback", name, student).with_suffix(".html")
