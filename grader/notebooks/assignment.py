"""An assignment: a worked notebook and the exercises that it holds."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from nbformat import NotebookNode

from grader.exercise import Exercise
from grader.notebooks.cells import check_id


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    source: NotebookNode
    # All of the chapter's exercises, in the order of its text; the notebook may hold only some.
    declared: Mapping[str, Exercise]

    @cached_property
    def points(self) -> dict[str, float]:
        """The points of each exercise in the notebook, in its order."""
        graded = {roles.grade_id: float(roles.points) for roles in self._roles if roles.grade}
        return {
            roles.grade_id: graded[check_id(roles.grade_id)]
            for roles in self._roles
            if roles.solution and not roles.grade
        }

    @cached_property
    def questions(self) -> dict[str, float]:
        """The points of each written question."""
        return {
            roles.grade_id: float(roles.points) for roles in self._roles if roles.solution and roles.grade
        }

    @property
    def exercises(self) -> dict[str, Exercise]:
        return {name: self.declared[name] for name in self.points}

    @property
    def max_score(self) -> float:
        return round(sum(self.points.values()) + sum(self.questions.values()), 2)

    def earlier(self, name: str) -> dict[str, Exercise]:
        """The exercises that an answer to `name` may build on."""
        names = list(self.declared)
        return {each: self.declared[each] for each in names[: names.index(name)]}

    def student_notebook(self) -> NotebookNode:
        """What `nbgrader generate_assignment` makes of the source, without a gradebook."""
        from nbgrader import preprocessors  # slow to import, and most callers never get here

        notebook = copy.deepcopy(self.source)
        for step in ("LockCells", "ClearSolutions", "ClearHiddenTests", "ComputeChecksums"):
            notebook, _ = getattr(preprocessors, step)().preprocess(notebook, {})
        return notebook

    @property
    def _roles(self) -> list[NotebookNode]:
        return [cell.metadata.nbgrader for cell in self.source.cells if "nbgrader" in cell.metadata]
