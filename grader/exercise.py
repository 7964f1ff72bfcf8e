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
from grader.checks.advice import error_signature
from grader.checks.calling import attempt, quiet
from grader.checks.entries import flattened
from grader.checks.relations import RELATION_NAMES
from grader.checks.shrinking import shared_traits, shrunken
from grader.checks.suite import RESULT, Arguments, Case, KnownMistake, Outcome, Spec, Suite
from grader.checks.syntax import names_in
from grader.checks.verdict import passes
from grader.checks.workings import step_names, workings

Function = Callable[..., Any]
CaseMaker = Callable[[np.random.Generator], Arguments]

PRACTICE_SEED, HIDDEN_SEED, PROVING_SEED = 1, 2, 3
PRACTICE_DRAWS, HIDDEN_DRAWS, PROVING_DRAWS = 3, 4, 3
SHRINKING_STEPS = 3
PLAIN_VALUES = (
    f"numbers, text, arrays, lists, tuples, sets or dicts, of {values.MAX_ELEMENTS:,} elements at most"
)
WAYS_OUT = "or convert it in a `harness=`, or grade it with a plain test cell (see docs/authoring.md)."


@dataclass(frozen=True)
class Mistake:
    function: Function
    message: str
    share: float | None = None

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

    def mistake(self, message: str, share: float | None = None) -> Callable[[Function], Function]:
        """Declare a typical wrong answer, with the sentence for a student who gives it.

        It is recognised by its results, so the sentence must be true of any code that gives them.
        `share` is the part of the points that it earns at least.
        """
        _require_share(self.name, share or 0)

        def declare(function: Function) -> Function:
            self.mistakes.append(Mistake(function, message, share))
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
        suite = self._suite([("example", self.example), *self.draw(PRACTICE_SEED, PRACTICE_DRAWS)])
        read = names_in(ast.parse(self.source()))
        return replace(
            suite,
            cases=self._with_workings(suite.cases),
            smaller=self._with_workings(self._smaller(suite.cases)),
            statement=inspect.getdoc(self.reference) or "",
            needed=tuple(name for name in self.spec.parameters if name in read),
            for_proving_edits=self._cases(self.draw(PROVING_SEED, PROVING_DRAWS)),
        )

    @cached_property
    def hidden(self) -> Suite:
        """The cases that give the mark. The seed is fixed, so the same answer always gets the same mark."""
        return self._suite(self.draw(HIDDEN_SEED, HIDDEN_DRAWS))

    def draw(self, seed: int, draws: int) -> list[tuple[str, Arguments]]:
        drawn = []
        for group, make in self.case_makers.items():
            # Seeded by name, so that adding a group leaves the others as they were.
            rng = np.random.default_rng([seed, zlib.crc32(f"{self.name}/{group}".encode())])
            try:
                drawn += [(group, make(rng)) for _ in range(draws if self.spec.parameters else 1)]
            except Exception as error:
                raise ValueError(f"In {self.name}, the group {group!r} cannot be drawn: {error!r}") from error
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
        renamed = head.replace(f"def {function.__name__}(", f"def {self.name}(", 1)
        return renamed, "\n".join(lines[body_start:])

    def _suite(self, drawn: list[tuple[str, Arguments]]) -> Suite:
        cases = self._cases(drawn)
        return Suite(self.spec, cases, [self._known(mistake, cases) for mistake in self.mistakes])

    def _cases(self, drawn: list[tuple[str, Arguments]]) -> list[Case]:
        if loose := [group for group, arguments in drawn if not isinstance(arguments, tuple | list)]:
            raise ValueError(f"In {self.name}, {loose[0]!r} must give a tuple of arguments, such as (x,).")
        drawn = [(group, values.plain(tuple(arguments))) for group, arguments in drawn]
        cases = []
        for (group, arguments), outcome in zip(drawn, self._outcomes(self.reference, drawn), strict=True):
            if fault := _why_ungradable(arguments, outcome):
                raise ValueError(
                    f"The exercise {self.name} cannot be graded. In the group {group!r}, {fault}"
                )
            cases.append(Case(group, arguments, outcome.value))
        if all(case.expected is None for case in cases):
            raise ValueError(
                f"The exercise {self.name} cannot be graded. Its reference returns nothing, so an answer "
                "that does nothing would pass. Return the result, or name what it changes in `in_place=`, "
                + WAYS_OUT
            )
        return cases

    def _with_workings(self, cases: list[Case]) -> list[Case]:
        if not self.spec.reveal or not (names := step_names(self.source())):
            return cases
        return [replace(case, workings=workings(self.spec, self.reference, names, case)) for case in cases]

    def _known(self, mistake: Mistake, cases: list[Case]) -> KnownMistake:
        outcomes = self._outcomes(mistake.function, [(case.group, case.arguments) for case in cases])
        if mistake.share and self.spec.parameters and _computes_nothing(cases, outcomes):
            raise ValueError(
                f"The mistake {mistake.name} of {self.name} cannot have a share of the points: "
                "an answer that computes nothing would earn it."
            )
        return KnownMistake(
            mistake.name, mistake.message, list(map(_without_wording, outcomes)), mistake.share
        )

    def _smaller(self, cases: list[Case]) -> list[Case]:
        """The last steps in shrinking each group's smallest case, if every right answer agrees on them."""

        def solved(arguments: Arguments) -> Case | None:
            outcome = self._outcomes(self.reference, [("", arguments)])[0]
            numbers = flattened(outcome.value)
            is_sound = numbers is not None and numbers.size and np.isfinite(numbers).all()
            return Case("made smaller", arguments, outcome.value) if is_sound else None

        def is_agreed(case: Case) -> bool:
            outcomes = (self._outcomes(other, [("", case.arguments)])[0] for other in self.alternatives)
            return all(passes(self.spec, case, outcome) for outcome in outcomes)

        smallest = {case.group: case for case in sorted(cases, key=lambda case: -case.size)}
        rules = shared_traits(cases)
        steps = [
            step for case in smallest.values() for step in shrunken(case, rules, solved)[-SHRINKING_STEPS:]
        ]
        # Of two cases of one size, the later has the rounder numbers.
        return sorted(filter(is_agreed, reversed(steps)), key=lambda case: case.size)

    def _outcomes(self, function: Function, drawn: list[tuple[str, Arguments]]) -> list[Outcome]:
        namespace = getattr(inspect.unwrap(function), "__globals__", {})
        with quiet():
            return [
                attempt(self.spec, function, arguments, namespace, is_answer=function is not self.reference)
                for _, arguments in drawn
            ]


def _without_wording(outcome: Outcome) -> Outcome:
    """An exception's wording varies with the library's version, so only its kind is kept."""
    if not outcome.failure:
        return outcome
    return replace(outcome, detail=error_signature(outcome.detail, outcome.line), line="")


def _computes_nothing(cases: list[Case], outcomes: list[Outcome]) -> bool:
    results = [values.dumps(outcome.value) for outcome in outcomes]
    inputs = [[values.dumps(argument) for argument in case.arguments] for case in cases]
    return len(set(results)) == 1 or all(
        result in given for result, given in zip(results, inputs, strict=True)
    )


def _require_share(exercise: str, share: float) -> None:
    if not 0 <= share < 1:
        raise ValueError(f"A share of the points of {exercise} must be at least 0 and below 1, not {share}.")


def _why_ungradable(arguments: Any, outcome: Outcome) -> str:
    if opaque := values.first_opaque(arguments):
        return f"an argument holds {opaque.description}. Pass {PLAIN_VALUES}, {WAYS_OUT}"
    if outcome.failure:
        cause = f"{outcome.cause} {outcome.detail}"
        return f"its reference fails: {cause}. If it is meant to, catch the error in a `harness=`."
    if outcome.changed:
        return "its reference changes its input. Work on a copy, or declare `in_place=` or `may_change=`."
    if opaque := values.first_opaque(outcome.value):
        return f"the result holds {opaque.description}. Return {PLAIN_VALUES}, {WAYS_OUT}"
    return ""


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
    in_place: Sequence[str] = (),
    may_change: Sequence[str] = (),
    shares: Mapping[str, float] | None = None,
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
    forbid: calls that defeat the exercise, as "numpy.histogram", "numpy.fft.*fft2", "sklearn.neighbors",
        "sorted" or "list.sort".
    kinds: the NumPy dtype kinds to insist on, as "iu". By default whole floats pass for integers.
    tolerance: relative.
    reveal: False keeps the expected value out of the feedback.
    in_place: the parameters that an answer must change. They are compared after the call, and so is the
        result if the reference returns one.
    may_change: the parameters that an answer is free to change. Changing any other is a fault.
    shares: the part of the points that a relation earns, as {"scaled": 0.25}. See docs/diagnosis.md.

    The hooks run on students' machines, so each must be importable from outside the solutions:
    library(*arguments): an equivalent made of library calls; the tests' oracle and the figures' stand-in.
    harness(function, *arguments): calls the function and returns what to compare, such as what it drew.
    accept(arguments, got, expected): True where an answer that differs is right too.
    explain(arguments, got, expected): the sentence for wrong values that no mistake accounts for.
    picture(figure, arguments, got, expected): draws wrong values on an empty Matplotlib figure.
    """
    hooks = {"library": library, "harness": harness, "accept": accept, "explain": explain, "picture": picture}

    def declare(reference: Function) -> Exercise:
        _require_plain_def(reference)
        spec = Spec(
            reference.__name__,
            tuple(inspect.signature(reference).parameters),
            _names(hints),
            _names(forbid),
            kinds,
            tolerance,
            reveal,
            {role: import_path(hook, reference) for role, hook in hooks.items() if hook},
            may_change=_names(in_place) + _names(may_change),
            compared=_names(in_place) + ((RESULT,) if in_place and _returns_a_value(reference) else ()),
            shares=dict(shares or {}),
        )
        if not reference.__doc__ or not cases or points <= 0:
            raise ValueError(
                f"The exercise {spec.name} needs a docstring, a group of cases and positive points."
            )
        _require_sound(spec)
        return Exercise(spec, reference, points, example, cases)

    return declare


def _require_plain_def(reference: Function) -> None:
    if not inspect.isfunction(inspect.unwrap(reference)) or inspect.iscoroutinefunction(reference):
        raise ValueError(
            f"The exercise {reference.__name__} must be a plain `def`. Declare a function that uses it, "
            "or grade it with a plain test cell (see docs/authoring.md)."
        )


def _require_sound(spec: Spec) -> None:
    name = spec.name
    if not 0 <= spec.tolerance < 1 or not set(spec.kinds or "") <= set(values.NUMERIC_KINDS):
        raise ValueError(
            f"The exercise {name} needs a relative `tolerance` below 1, "
            f"and `kinds` from the letters {values.NUMERIC_KINDS}."
        )
    if unknown := [given for given in spec.may_change if given not in spec.parameters]:
        raise ValueError(f"The exercise {name} has no parameter {unknown[0]!r} to change.")
    for relation, share in spec.shares.items():
        _require_share(name, share)
        if relation not in RELATION_NAMES:
            raise ValueError(f"{name}: {relation!r} is none of {', '.join(sorted(RELATION_NAMES))}.")


def _names(given: Sequence[str]) -> tuple[str, ...]:
    """An author who writes `("sorted")` without its comma means one name, and not six letters."""
    return (given,) if isinstance(given, str) else tuple(given)


def _returns_a_value(function: Function) -> bool:
    def returns(node: ast.AST) -> bool:
        if isinstance(node, ast.Return):
            return node.value is not None and ast.unparse(node.value) != "None"
        return any(
            returns(child) for child in ast.iter_child_nodes(node) if not isinstance(child, ast.FunctionDef)
        )

    return returns(ast.parse(textwrap.dedent(inspect.getsource(function))).body[0])


def import_path(hook: Function, reference: Function) -> str:
    if "<" in hook.__qualname__ or hook.__module__.split(".")[0] == reference.__module__.split(".")[0]:
        raise ValueError(
            f"{hook.__qualname__}, a hook of {reference.__name__}, runs on students' machines. "
            "Make it a top-level function of a module that they get."
        )
    return f"{hook.__module__}:{hook.__qualname__}"
