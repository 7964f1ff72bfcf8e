"""Watches one run of the answer: the form of each expression and variable, to which edits are suited."""

import ast
from collections import Counter
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from grader.checks import values
from grader.checks.diagnosis.program import Program
from grader.checks.diagnosis.trials import Trials
from grader.checks.suite import Arguments

RECORDER = "__record__"
RECORDED = (ast.Name, ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Attribute, ast.Compare)
MOST_WATCHED_WORK, LONG_LOOP = 12_000, 20

Position = tuple[int, int, int | None, int | None]


class Form(NamedTuple):
    """Enough of a value to tell which edits could suit it."""

    # A NumPy dtype kind, "s" for a sequence, "m" for a module or function, or "o" for anything else.
    kind: str
    shape: tuple[int, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self.kind in values.NUMERIC_KINDS

    @property
    def is_whole_number(self) -> bool:
        return self.kind in "iu" and not self.shape


UNKNOWN = Form("?")


def form_of(value: Any) -> Form:
    if isinstance(value, np.ndarray | np.generic):
        return Form(value.dtype.kind, value.shape)
    if isinstance(value, list | tuple | range):
        return Form("s", (len(value),))
    if callable(value) or isinstance(value, ModuleType):
        return Form("m")
    return Form({bool: "b", int: "i", float: "f", complex: "c"}.get(type(value), "o"))


def position_of(node: ast.expr) -> Position:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


@dataclass
class Observation:
    expressions: dict[Position, Form] = field(default_factory=dict)
    # By the function or class that holds them, and their name.
    variables: dict[tuple[str, str], Form] = field(default_factory=dict)
    visits: Counter[int] = field(default_factory=Counter)
    changes_input: bool = False


class _Recording(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.pattern | ast.JoinedStr):
            return node
        self.generic_visit(node)
        if not isinstance(node, RECORDED) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return node
        at: dict[str, Any] = {"lineno": node.lineno, "col_offset": node.col_offset}
        place = ast.Constant(position_of(node), **at)  # type: ignore[arg-type]
        return ast.Call(ast.Name(RECORDER, ast.Load(), **at), [place, node], [], **at)


def observe(trials: Trials, program: Program, arguments: Arguments) -> Observation:
    seen = Observation()

    def record(place: Position, value: Any) -> Any:
        if place not in seen.expressions:
            seen.expressions[place] = form_of(value)
        return value

    def watch(frame: FrameType, event: str, argument: Any) -> None:
        if event == "line":
            seen.visits[frame.f_lineno] += 1
        # An endless loop never returns.
        if event == "return" or (event == "line" and seen.visits[frame.f_lineno] == LONG_LOOP):
            owner = program.owner(frame.f_lineno)
            seen.variables |= {(owner, name): form_of(value) for name, value in frame.f_locals.items()}

    code = trials.compile(program, _Recording().visit(ast.parse(program.text)))
    assert code
    outcome = trials.watch(code, arguments, MOST_WATCHED_WORK, watch, **{RECORDER: record})
    seen.changes_input = bool(outcome.changed)
    return seen
