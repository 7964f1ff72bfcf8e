"""All that grading one assignment takes, as plain data that can go to another process or machine."""

import json
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from grader.answers.reading import Notebook, from_json
from grader.checks.practice import unpack
from grader.checks.suite import Suite
from grader.notebooks.assignment import Assignment
from grader.notebooks.problem_cells import packed_editions
from grader.notebooks.snapshot import Snapshot
from grader.problem import edition
from grader.sandbox import messages
from grader.sandbox.kernel import Cases
from grader.sandbox.settings import Setup
from grader.scoring.plain.key import PlainKey


@dataclass(frozen=True, eq=False)
class ExerciseKey:
    points: float
    scored: Suite
    practice: Suite

    @cached_property
    def scored_cases(self) -> Cases:
        return Cases.of([case.arguments for case in self.scored.cases])

    @cached_property
    def practice_cases(self) -> Cases:
        return Cases.of([case.arguments for case in self.practice.cases])

    @cached_property
    def pickled_practice(self) -> bytes:
        """The whole practice suite. A worker may see its expected results, since students have them too."""
        return messages.pickled(self.practice)


class ProblemKey(NamedTuple):
    points: float
    # It is empty in a student's copy.
    packed_edition: str


@dataclass(frozen=True)
class AnswerKey:
    name: str
    # The student notebook, as JSON has it.
    blank: dict[str, Any]
    tests: dict[str, ExerciseKey]
    questions: dict[str, float]
    max_score: float
    # The source of each of the chapter's references, in its order. Empty where there are no solutions.
    references: dict[str, str]
    plain: PlainKey | None = None
    problems: dict[str, ProblemKey] = field(default_factory=dict)
    # The course's code as it was released. Without it, what is installed is used.
    snapshot: Snapshot | None = None

    @classmethod
    def from_seal(cls, assignment: Assignment) -> Self:
        seal = assignment.seal
        tests = {
            name: ExerciseKey(
                points, *(Suite.from_plain(unpack(suites[name])) for suites in (seal.hidden, seal.practice))
            )
            for name, points in assignment.points.items()
        }
        return cls._with_references(assignment, tests, seal.snapshot)

    @classmethod
    def with_hidden_tests(
        cls, assignment: Assignment, practice: Callable[[str], Suite] | None = None
    ) -> Self:
        """From today's declarations. `practice` loads the built suites, which is faster than making them."""
        tests = {
            name: ExerciseKey(
                assignment.points[name], exercise.hidden, practice(name) if practice else exercise.practice
            )
            for name, exercise in assignment.exercises.items()
        }
        return cls._with_references(assignment, tests, None)

    @classmethod
    def _with_references(
        cls, assignment: Assignment, tests: dict[str, ExerciseKey], snapshot: Snapshot | None
    ) -> Self:
        return cls(
            assignment.name,
            json.loads(json.dumps(assignment.student_notebook())),
            tests,
            assignment.questions,
            assignment.max_score,
            assignment.references,
            PlainKey.of(assignment),
            _problems(assignment),
            snapshot,
        )

    @classmethod
    def with_practice_tests(cls, blank: Assignment, practice: Callable[[str], Suite]) -> Self:
        tests = {
            name: ExerciseKey(points, _without_example(practice(name)), practice(name))
            for name, points in blank.points.items()
        }
        return cls(
            blank.name,
            blank.source,
            tests,
            blank.questions,
            blank.max_score,
            {},
            PlainKey.of(blank),
            _problems(blank),
        )

    @cached_property
    def handed_out(self) -> Notebook:
        return from_json(self.blank)

    def exercises_before(self, name: str) -> list[str]:
        names = list(self.references)
        return names[: names.index(name)] if names else []

    @contextmanager
    def in_force(self, setup: Setup) -> Iterator[Setup]:
        """Switches to the course's code as it was released, and yields `setup` with that release's limits.

        Both starting the sandbox and scoring must happen inside this context.
        """
        if not self.snapshot:
            yield setup
            return
        with self.snapshot.in_use() as course:
            yield replace(setup, limits=course.limits, preload=course.preload)

    def import_hooks(self) -> None:
        """Imports the course's own judging functions. Call it before a pool forks, to do it only once."""
        editions = [edition.unpack(packed)[name] for name, (_, packed) in self.problems.items() if packed]
        owners: list[Any] = [*editions, *(test.scored.spec for test in self.tests.values())]
        with self.snapshot.in_use() if self.snapshot else nullcontext():
            for path in (path for owner in owners for path in owner.hooks.values()):
                try:
                    pkgutil.resolve_name(path)
                except Exception as error:
                    raise ValueError(
                        f"{self.name} was released with code that does not load here ({path}: {error!r}). "
                        "Install what it lacks, or release it again with --replace."
                    ) from error


def _problems(assignment: Assignment) -> dict[str, ProblemKey]:
    packed = packed_editions(assignment.source)
    return {name: ProblemKey(points, packed.get(name, "")) for name, points in assignment.problems.items()}


def _without_example(suite: Suite) -> Suite:
    """The example comes first, and earns no points."""
    mistakes = [replace(mistake, outcomes=mistake.outcomes[1:]) for mistake in suite.mistakes]
    return Suite(suite.spec, suite.cases[1:], mistakes, is_exam=suite.is_exam)
