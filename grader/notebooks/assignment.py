"""An assignment: a worked notebook and the exercises that it holds."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from grader.notebooks.cells import add_digest, check_id, grade_id, problem_name, roles
from grader.notebooks.document import Node
from grader.notebooks.naming import split_name
from grader.notebooks.redaction import Conventions, redacted
from grader.notebooks.seal import Seal
from grader.settings import Course

if TYPE_CHECKING:
    from grader.exercise import Exercise


@dataclass(frozen=True)
class Part:
    """Something that earns points. "written", "code" and "task" are marked by a person."""

    kind: Literal["exercise", "problem", "test", "written", "code", "task"]
    points: float
    # nbgrader's ids of the cells that take the mark and the comment. A test takes no comment.
    grade_id: str
    comment_id: str


@dataclass(frozen=True, eq=False)
class Assignment:
    # "week3" for a notebook of the course's, and "ps1/problem1" for an ordinary nbgrader notebook.
    name: str
    source: Node
    # All of the chapter's exercises, in the order of its text; the notebook may hold only some.
    # Empty for a release that was read from a course folder: its seal has what grading needs.
    declared: Mapping[str, "Exercise"]
    # The supporting files of an ordinary notebook, by their path from its folder.
    files: Mapping[str, Path] = field(default_factory=dict)
    conventions: Conventions = Conventions()
    # Why it cannot be graded. It must not stop the folder's other assignments.
    obstacle: str = ""
    # The instructor's versions of the files that students bring themselves. They may hold solutions.
    worked_files: Mapping[str, Path] = field(default_factory=dict)
    # The folders that the instructor lets its code read, by their paths from the notebook's folder.
    data_folders: Mapping[str, Path] = field(default_factory=dict)
    # The course that declares it, or else the seal that a course folder holds for it.
    course: Course | None = None
    sealed: Seal | None = None

    @cached_property
    def seal(self) -> Seal:
        """The seal that it was released with, or else the one that it would get now."""
        return self.sealed or Seal.of(self.points, self.declared, self.course)

    @cached_property
    def references(self) -> dict[str, str]:
        """The source of each reference that an answer may build on, in the order of the text."""
        if self.sealed:
            return self.sealed.references
        return {name: exercise.source() for name, exercise in self.declared.items()}

    def released_code(self) -> AbstractContextManager[object]:
        """Call a problem's or an exercise's hooks within this, and they are those that were released."""
        return self.seal.code_in_use()

    @property
    def chapter(self) -> str:
        """The name of the chapter that it was cut from."""
        origin = self.source.metadata.get("course", {})
        return origin.get("chapter", origin.get("assignment", self.name))

    @property
    def is_cut(self) -> bool:
        """Whether `course release` made it from a chapter. Otherwise it is the chapter as it was built."""
        return "chapter" in self.source.metadata.get("course", {})

    @property
    def is_exam(self) -> bool:
        return bool(self.source.metadata.get("course", {}).get("exam"))

    @property
    def assignment_name(self) -> str:
        return split_name(self.name)[0]

    @property
    def notebook_name(self) -> str:
        return split_name(self.name)[1]

    @property
    def is_ordinary(self) -> bool:
        """Whether it is the instructor's own nbgrader source, which is only ever read."""
        return "/" in self.name

    @cached_property
    def parts(self) -> dict[str, Part]:
        """By the name that results use, in the notebook's order."""
        cells = {grade_id(cell): cell for cell in self.source.cells if grade_id(cell)}
        parts: dict[str, Part] = {}
        checks = set()
        for name, cell in cells.items():
            role = roles(cell)
            points = float(role.get("points") or 0)
            if role.get("task"):
                parts[name] = Part("task", points, name, name)
            elif role.get("solution") and role.get("grade"):
                parts[name] = Part("code" if cell.cell_type == "code" else "written", points, name, name)
            elif role.get("solution") and check_id(name) in cells and not self.is_ordinary:
                checks.add(check := check_id(name))
                parts[name] = Part("exercise", float(roles(cells[check])["points"]), check, name)
            elif role.get("grade") and problem_name(cell):
                parts[problem_name(cell)] = Part("problem", points, name, "")
            elif role.get("grade") and name not in checks:
                parts[name] = Part("test" if cell.cell_type == "code" else "task", points, name, "")
        return parts

    @cached_property
    def points(self) -> dict[str, float]:
        """The points of each declared exercise."""
        return self._points_of("exercise")

    @cached_property
    def problems(self) -> dict[str, float]:
        """The points of each problem. Only a released assignment has any."""
        return self._points_of("problem")

    @cached_property
    def tests(self) -> dict[str, float]:
        """The points of each plain test cell."""
        return self._points_of("test")

    @cached_property
    def questions(self) -> dict[str, float]:
        """The points of all that a person marks."""
        return self._points_of("written", "code", "task")

    @property
    def exercises(self) -> dict[str, "Exercise"]:
        return {name: self.declared[name] for name in self.points}

    @property
    def max_score(self) -> float:
        return round(sum(part.points for part in self.parts.values()), 2)

    def earlier(self, name: str) -> dict[str, "Exercise"]:
        """The exercises that an answer to `name` may build on."""
        names = list(self.declared)
        return {other: self.declared[other] for other in names[: names.index(name)]}

    def student_notebook(self) -> Node:
        """What `nbgrader generate_assignment` makes of the source, without a gradebook, and with digests."""
        notebook = redacted(self.source, self.conventions)
        for cell in () if self.is_ordinary else notebook.cells:
            add_digest(cell)
        return notebook

    def _points_of(self, *kinds: str) -> dict[str, float]:
        return {name: part.points for name, part in self.parts.items() if part.kind in kinds}
