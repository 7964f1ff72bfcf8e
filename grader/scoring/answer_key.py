"""All that grading one assignment takes, as plain data that can go to another process or machine."""

import hashlib
import json
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from grader.answers.reading import Notebook, from_json
from grader.checks import values
from grader.checks.suite import Suite
from grader.files import code_digest
from grader.notebooks.assignment import Assignment
from grader.notebooks.problem_cells import packed_editions
from grader.problem.edition import unpack
from grader.sandbox import messages
from grader.sandbox.runner import Cases
from grader.sandbox.settings import Setup
from grader.scoring.plain.key import PlainKey


@dataclass(frozen=True, eq=False)
class Test:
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
    def practice_message(self) -> bytes:
        """Whole, with the expected results: students have them too."""
        return messages.encode(self.practice.as_plain())


@dataclass(frozen=True)
class AnswerKey:
    name: str
    # The student notebook, as JSON has it.
    blank: dict[str, Any]
    tests: dict[str, Test]
    questions: dict[str, float]
    max_score: float
    # The source of each of the chapter's references, in its order. Empty where there are no solutions.
    references: dict[str, str]
    plain: PlainKey | None = None
    # Each problem's points and its packed edition, which is empty in a student's copy.
    problems: dict[str, tuple[float, str]] = field(default_factory=dict)

    @classmethod
    def with_hidden_tests(
        cls, assignment: Assignment, practice: Callable[[str], Suite] | None = None
    ) -> Self:
        """`practice` gives the suites as built, which spares making them again."""
        tests = {
            name: Test(
                assignment.points[name], exercise.hidden, practice(name) if practice else exercise.practice
            )
            for name, exercise in assignment.exercises.items()
        }
        references = {name: exercise.source() for name, exercise in assignment.declared.items()}
        blank = json.loads(json.dumps(assignment.student_notebook()))
        plain = PlainKey.of(assignment)
        return cls(
            assignment.name,
            blank,
            tests,
            assignment.questions,
            assignment.max_score,
            references,
            plain,
            _problems(assignment),
        )

    @classmethod
    def with_practice_tests(cls, blank: Assignment, practice: Callable[[str], Suite]) -> Self:
        tests = {
            name: Test(points, _without_example(practice(name)), practice(name))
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

    def earlier(self, name: str) -> dict[str, str]:
        names = list(self.references)
        return {each: self.references[each] for each in names[: names.index(name)]} if names else {}

    def digest(self, setup: Setup) -> str:
        """Changes with anything but the submission that could change a result."""
        digest = hashlib.sha256(json.dumps([self.blank, self.references, grader_digest()]).encode())
        digest.update(repr((setup.confined, setup.limits, self.plain and self.plain.digest)).encode())
        digest.update(json.dumps([self.problems, _installed()]).encode())
        editions = (unpack(packed)[name] for name, (_, packed) in self.problems.items() if packed)
        hooks = {path.partition(":")[0] for each in editions for path in each.hooks.values()}
        for test in self.tests.values():
            digest.update(values.dumps([test.scored.as_plain(), test.practice.as_plain()]))
            hooks |= {path.partition(":")[0] for path in test.scored.spec.hooks.values()}
        for module in map(find_spec, sorted(hooks)):
            digest.update(Path(module.origin).read_bytes() if module and module.origin else b"")
        return digest.hexdigest()


@cache
def grader_digest() -> str:
    """Of the code that finds, runs and judges answers."""
    packages = ("answers", "checks", "problem", "sandbox", "scoring")
    code = code_digest(*(Path(__file__).parent.parent / each for each in packages))
    return f"{code} {sys.version_info[:2]} {version('numpy')}"


def _installed() -> list[str]:
    """So that installing a library that an answer lacked has it graded again."""
    return sorted(path.name for path in Path(sysconfig.get_path("purelib")).glob("*.dist-info"))


def _problems(assignment: Assignment) -> dict[str, tuple[float, str]]:
    packed = packed_editions(assignment.source)
    return {name: (points, packed.get(name, "")) for name, points in assignment.problems.items()}


def _without_example(suite: Suite) -> Suite:
    """The example comes first, and earns no points."""
    mistakes = [replace(mistake, outcomes=mistake.outcomes[1:]) for mistake in suite.mistakes]
    return Suite(suite.spec, suite.cases[1:], mistakes)
