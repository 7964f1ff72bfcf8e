"""What a check needs, as data: the exercise's public rules, its cases, and what its mistakes do on them."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Self

Arguments = tuple[Any, ...]
RESULT = "return value"


@dataclass(frozen=True)
class Spec:
    """What students may know of an exercise. `grader.exercise.exercise` explains the fields."""

    name: str
    parameters: tuple[str, ...]
    hints: tuple[str, ...]
    forbid: tuple[str, ...]
    kinds: str | None
    tolerance: float
    reveal: bool
    # Functions go by import path, so that a spec can be stored and sent.
    hooks: dict[str, str]
    may_change: tuple[str, ...] = ()
    # For an exercise that works in place: the parameters, and maybe RESULT, that are compared after the call.
    compared: tuple[str, ...] = ()
    # The share of the points that a relation earns, where it is not the default.
    shares: dict[str, float] = field(default_factory=dict)

    def hook(self, role: str) -> Callable[..., Any] | None:
        return pkgutil.resolve_name(self.hooks[role]) if role in self.hooks else None


@dataclass(frozen=True)
class Outcome:
    """What came of one call."""

    value: Any = None
    failure: Literal["unwritten", "error", "forbidden", "timeout", "died"] | None = None
    # The unwritten function, the exception's class, the forbidden call, or why the process stopped.
    cause: str = ""
    detail: str = ""
    line: str = ""
    changed: tuple[int, ...] = ()
    printed: str = ""

    @property
    def is_stopped(self) -> bool:
        """Whether the call was cut short, so that no later case is run."""
        return self.failure in ("timeout", "died")

    @classmethod
    def from_plain(cls, fields: Any) -> Self:
        """Rebuild from `vars(outcome)`, which may come from untrusted code."""
        match fields:
            case {
                "value": value,
                "failure": None | "unwritten" | "error" | "forbidden" | "timeout" | "died" as failure,
                "cause": str(cause),
                "detail": str(detail),
                "line": str(line),
                "changed": tuple(changed),
                "printed": str(printed),
            } if all(isinstance(index, int) for index in changed):
                return cls(value, failure, cause, detail, line, changed, printed)
        raise ValueError("not an outcome")


@dataclass(frozen=True)
class Case:
    group: str
    arguments: Arguments
    expected: Any
    # The reference's own variables on this input, by name.
    workings: dict[str, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return size_of(self.arguments) + size_of(self.expected)


def empty_parameters(spec: Spec, case: Case) -> list[str]:
    named = zip(spec.parameters, case.arguments, strict=False)
    return [name for name, value in named if isinstance(value, list | tuple | str | dict) and not value]


def size_of(value: Any) -> int:
    if isinstance(value, (list, tuple, set, dict)):
        return 1 + sum(map(size_of, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else getattr(value, "size", 1)


@dataclass(frozen=True)
class KnownMistake:
    name: str
    message: str
    outcomes: list[Outcome]
    # None leaves it to the relation that the results bear to the right ones.
    share: float | None = None


@dataclass(frozen=True)
class Suite:
    spec: Spec
    cases: list[Case]
    mistakes: list[KnownMistake]
    # Shrunken copies of the cases, to show a fault on. They decide nothing.
    smaller: list[Case] = field(default_factory=list)
    # The function's docstring, which students have too.
    statement: str = ""
    # The parameters that the reference reads.
    needed: tuple[str, ...] = ()
    # More draws of the same groups, on which an edit of a student's code is proved. They decide nothing.
    # They are not the hidden cases, and are stored under the key "fresh".
    for_proving_edits: list[Case] = field(default_factory=list)
    # In an exam's handout, a check says only whether the cases pass.
    is_exam: bool = False

    def as_plain(self) -> dict[str, Any]:
        return {
            "spec": vars(self.spec),
            "cases": [vars(case) for case in self.cases],
            "mistakes": [
                {**vars(mistake), "outcomes": [vars(outcome) for outcome in mistake.outcomes]}
                for mistake in self.mistakes
            ],
            "smaller": [vars(case) for case in self.smaller],
            "statement": self.statement,
            "needed": self.needed,
            "fresh": [vars(case) for case in self.for_proving_edits],
        } | ({"is_exam": True} if self.is_exam else {})

    @classmethod
    def from_plain(cls, stored: dict[str, Any]) -> Self:
        mistakes = [
            KnownMistake(**mistake | {"outcomes": [Outcome(**fields) for fields in mistake["outcomes"]]})
            for mistake in stored["mistakes"]
        ]
        cases, smaller, proving = (
            [Case(**case) for case in stored.get(key, [])] for key in ("cases", "smaller", "fresh")
        )
        spec = Spec(**stored["spec"])
        return cls(
            spec,
            cases,
            mistakes,
            smaller,
            stored["statement"],
            stored["needed"],
            proving,
            "is_exam" in stored,
        )
