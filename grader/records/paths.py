"""Where things lie in a course folder. Its nbgrader_config.py may move nbgrader's parts."""

from functools import cached_property
from pathlib import Path

from grader.notebooks.config import STEPS, CourseConfig
from grader.notebooks.naming import USUAL_FOLDER, split_name
from grader.records import database

# Beside a submission, it holds the time at which nbgrader collected it.
TIMESTAMP = "timestamp.txt"
# These commands take the course folder as --out, and the others as their argument.
WITH_OUT = ("grade", "decide")


class Paths:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.config = CourseConfig(self.root)
        self.state = self.root / ".course"
        # Copies of the instructor's files that the grader has written over.
        self.replaced = self.state / "replaced"
        # Emptied whenever the lock is taken or let go, so that a kill leaves nothing for long.
        self.scratch = self.state / "scratch"

    @cached_property
    def path(self) -> Path:
        """The gradebook. Until version 0.4 the record could lie at the usual place despite `db_url`."""
        usual, configured = self.root / "gradebook.db", self.config.gradebook
        return usual if configured != usual and database.holds_record(usual) else configured

    def command(self, name: str, *arguments: str) -> str:
        """A `course` command for this folder, as the instructor would type it in the working directory."""
        here = Path.cwd().resolve()
        place = str(self.root.relative_to(here) if self.root.is_relative_to(here) else self.root)
        if place != USUAL_FOLDER:
            arguments = (*arguments, "--out", place) if name in WITH_OUT else (place, *arguments)
        return " ".join(f'"{word}"' if " " in word else word for word in ["course", name, *arguments])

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
