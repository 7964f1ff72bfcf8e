"""The state of the student's code while it is being replayed, as the finders of facts see it."""

import ast
from functools import cache
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any

import numpy as np

from grader.checks import values
from grader.checks.diagnosis.program import Program
from grader.checks.formatting import quoted
from grader.checks.suite import Case, Outcome, Spec
from grader.checks.syntax import LOOPS, nodes_in
from grader.checks.verdict import Fact


def share(one: Any, other: Any) -> bool:
    """Whether a change to the entries of one can show in the other."""
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.may_share_memory(one, other)
    return one is other and isinstance(one, list | dict | set)


class WatchedRun:
    # The student's frame that is running.
    frame: FrameType

    def __init__(self, spec: Spec, program: Program, case: Case, outcome: Outcome) -> None:
        self.spec, self.program, self.case, self.outcome = spec, program, case, outcome
        self.parents: dict[ast.AST, Any] = {
            child: node for node in ast.walk(program.tree) for child in ast.iter_child_nodes(node)
        }
        # The latest value of each expression, and the expression of this statement that was worked out last.
        self.value_of: dict[ast.AST, Any] = {}
        self.last_evaluated: ast.AST | None = None
        # The first fact of each kind, by the function that finds it.
        self.facts: dict[Any, Fact] = {}
        # What a finder keeps from one iteration of a loop to the next.
        self.memory: dict[Any, Any] = {}
        # Each argument that must not change, with a copy of it.
        self.inputs: dict[str, tuple[Any, Any]] = {}
        self.ancestors, self.quote = cache(self._ancestors), cache(self._quote)
        self.loops_round, self._compiled = cache(self._loops_round), cache(_compiled)

    def entered(self) -> None:
        """Called at the start of each of the student's functions. The first is the answer."""
        if not self.inputs:
            names = self.frame.f_code.co_varnames
            arguments = {names[index]: self.frame.f_locals[names[index]] for index in self.outcome.changed}
            self.inputs = {name: (value, values.plain(value)) for name, value in arguments.items()}

    def fact(self, sentence: str, node: Any) -> Fact:
        line = "" if isinstance(node, ast.FunctionDef) else self.program.line(node.lineno)
        return Fact(sentence, self.program.owner(node.lineno), line)

    def _quote(self, node: ast.AST) -> str:
        return quoted(ast.get_source_segment(self.program.text, node) or ast.unparse(node))

    def evaluate(self, node: ast.expr) -> Any:
        """The present value of an expression, even one that is about to be assigned to."""
        return eval(self._compiled(node), self.frame.f_globals, self.frame.f_locals)

    def function_of(self, node: ast.AST) -> ast.FunctionDef:
        return next(outer for outer in reversed(self.ancestors(node)) if isinstance(outer, ast.FunctionDef))

    def _loops_round(self, statement: ast.AST) -> list[ast.For | ast.While]:
        """The loops that hold the statement, the outermost first. A loop's `else` is outside it."""
        path = [*self.ancestors(statement), statement]
        return [outer for outer, inner in pairwise(path) if isinstance(outer, LOOPS) and inner in outer.body]

    def branches_round(self, statement: ast.AST) -> list[ast.If]:
        """The `if` statements that hold the statement. An `elif` and its `if` count as one."""
        branches = [outer for outer in self.ancestors(statement) if isinstance(outer, ast.If)]
        margins = {branch.col_offset: branch for branch in branches}
        return [branch for margin, branch in margins.items() if margin < getattr(statement, "col_offset", 0)]

    def _ancestors(self, node: ast.AST) -> list[Any]:
        """The nodes that hold this one, starting with its function."""
        parent = self.parents[node]
        is_outermost = isinstance(parent, ast.FunctionDef | ast.Module)
        return [parent] if is_outermost else [*self.ancestors(parent), parent]


def _compiled(node: ast.expr) -> CodeType:
    if nodes_in(node, ast.Call):
        raise LookupError("a call may have effects")
    return compile(ast.unparse(node), "<expression>", "eval")
