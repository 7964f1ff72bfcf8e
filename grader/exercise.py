"""Declaring an exercise: one decorated reference function carries everything."""

import ast
import inspect
import textwrap
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from grader.checks import values
from grader.checks.advice import advice
from grader.checks.calling import caller
from grader.checks.suite import Arguments, Case, KnownMistake, Outcome, Spec, Suite

Function = Callable[..., Any]
CaseMaker = Callable[[np.random.Generator], Arguments]

PRACTICE_SEED, HIDDEN_SEED = 1, 2
PRACTICE_DRAWS, HIDDEN_DRAWS = 3, 4


@dataclass(frozen=True)
class Mistake:
    function: Function
    message: str

    @property
    def name(self) -> str:
        return self.function.__name__


@dataclass(eq=False)
class Exercise:
    spec: Spec
    reference: Function
    points: float
    example: Arguments
    case_makers: Mapping[str, CaseMaker]
    mistakes: list[Mistake] = field(default_factory=list)
    alternatives: list[Function] = field(default_factory=list)
    oracles: list[Function] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.spec.name

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """The reference, so that later references can build on this one by name."""
        return self.reference(*arguments, **options)

    def mistake(self, message: str) -> Callable[[Function], Function]:
        """Declare a typical wrong answer, with the sentence that its author should read."""

        def declare(function: Function) -> Function:
            self.mistakes.append(Mistake(function, message))
            return function

        return declare

    def alternative(self, function: Function) -> Function:
        """Declare a differently written right answer, which the tests hold to full marks."""
        self.alternatives.append(function)
        return function

    def oracle(self, function: Function) -> Function:
        """Declare an independent computation for the tests, where no library equivalent exists."""
        self.oracles.append(function)
        return function

    @cached_property
    def practice(self) -> Suite:
        """The cases that students get: the example first."""
        return self._suite([("example", self.example), *self.draw(PRACTICE_SEED, PRACTICE_DRAWS)])

    @cached_property
    def hidden(self) -> Suite:
        """The cases that give the mark. The seed is fixed, so the same answer always gets the same mark."""
        return self._suite(self.draw(HIDDEN_SEED, HIDDEN_DRAWS))

    def draw(self, seed: int, draws: int) -> list[tuple[str, Arguments]]:
        drawn = []
        for group, make in self.case_makers.items():
            # Seeded by name, so that adding a group leaves the others as they were.
            rng = np.random.default_rng([seed, zlib.crc32(f"{self.name}/{group}".encode())])
            drawn += [(group, make(rng)) for _ in range(draws if self.spec.parameters else 1)]
        return drawn

    def source(self, function: Function | None = None) -> str:
        """The reference, a mistake or an alternative as a student would have typed it."""
        return "\n".join(self.source_parts(function))

    def source_parts(self, function: Function | None = None) -> tuple[str, str]:
        """The signature with the docstring, and the body."""
        function = function or self.reference
        text = textwrap.dedent(inspect.getsource(function))
        definition = ast.parse(text).body[0]
        assert isinstance(definition, ast.FunctionDef)
        lines = text.splitlines()
        first = definition.body[0]
        body_start = first.end_lineno if ast.get_docstring(definition) else first.lineno - 1
        head = "\n".join(lines[definition.lineno - 1 : body_start])
        return head.replace(f"def {function.__name__}(", f"def {self.name}(", 1), "\n".join(
            lines[body_start:]
        )

    def _suite(self, drawn: list[tuple[str, Arguments]]) -> Suite:
        drawn = [(group, values.plain(tuple(arguments))) for group, arguments in drawn]
        cases = []
        for (group, arguments), outcome in zip(drawn, self._outcomes(self.reference, drawn), strict=True):
            if outcome.failure or outcome.changed:
                fault = f"{outcome.cause} {outcome.detail}" if outcome.failure else "it changes its input"
                raise ValueError(f"The reference of {self.name} fails in the group {group!r}: {fault}")
            cases.append(Case(group, arguments, outcome.value))
        mistakes = [
            KnownMistake(each.name, each.message, self._outcomes(each.function, drawn))
            for each in self.mistakes
        ]
        return Suite(self.spec, cases, mistakes)

    def _outcomes(self, function: Function, drawn: list[tuple[str, Arguments]]) -> list[Outcome]:
        call = caller(replace(self.spec, forbid=()), {self.name: function}, seconds=None)
        outcomes = (call(arguments) for _, arguments in drawn)
        # An exception's wording varies with the library's version, so only the advice for it is kept.
        return [replace(each, detail=advice(each.detail), line="", printed="") for each in outcomes]


def exercise(
    *,
    points: float,
    example: Arguments,
    cases: Mapping[str, CaseMaker],
    hints: Sequence[str] = (),
    forbid: Sequence[str] = (),
    kinds: str | None = None,
    tolerance: float = 1e-5,
    reveal: bool = True,
    library: Function | None = None,
    harness: Function | None = None,
    accept: Function | None = None,
    explain: Function | None = None,
    picture: Function | None = None,
) -> Callable[[Function], Exercise]:
    """Declare the decorated function as an exercise. Its signature and docstring are the stub.

    example: arguments small enough to do by hand. Practice only, so it earns no points.
    cases: group name -> maker of arguments from a seeded generator. Each group is an equal share of the
        points, and students see its name.
    hints: Markdown, in order: the idea, the formula, the NumPy tool.
    forbid: calls that defeat the exercise, as "numpy.histogram", "numpy.fft.*fft2" or "sklearn.neighbors".
    kinds: the NumPy dtype kinds to insist on, as "iu". By default whole floats pass for integers.
    tolerance: relative.
    reveal: False keeps the expected value out of the feedback.

    The hooks run on students' machines, so each must be importable from outside the solutions:
    library(*arguments): an equivalent made of library calls; the tests' oracle and the figures' stand-in.
    harness(function, *arguments): calls the function and returns what to compare, such as what it drew.
    accept(arguments, got, expected): True where an answer that differs is right too.
    explain(arguments, got, expected): the sentence for wrong values that no mistake accounts for.
    picture(figure, arguments, got, expected): draws wrong values on an empty Matplotlib figure.
    """
    hooks = {"library": library, "harness": harness, "accept": accept, "explain": explain, "picture": picture}

    def declare(reference: Function) -> Exercise:
        name = reference.__name__
        if not reference.__doc__ or not cases or points <= 0:
            raise ValueError(f"The exercise {name} needs a docstring, a group of cases and positive points.")
        paths = {role: _import_path(hook, reference) for role, hook in hooks.items() if hook}
        parameters = tuple(inspect.signature(reference).parameters)
        spec = Spec(name, parameters, tuple(hints), tuple(forbid), kinds, tolerance, reveal, paths)
        return Exercise(spec, reference, points, example, cases)

    return declare


def _import_path(hook: Function, reference: Function) -> str:
    if "<" in hook.__qualname__ or hook.__module__.split(".")[0] == reference.__module__.split(".")[0]:
        raise ValueError(
            f"{hook.__qualname__}, a hook of {reference.__name__}, runs on students' machines. "
            "Make it a top-level function of a module that they get."
        )
    return f"{hook.__module__}:{hook.__qualname__}"
