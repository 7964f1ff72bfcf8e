"""Runs copies of the answer against a budget of counted work, so that no clock decides what is found.

A unit of work is about a microsecond on a laptop.
"""

import ast
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from grader.checks.calling import attempt
from grader.checks.deadline import TooSlow
from grader.checks.diagnosis.program import Code, Program
from grader.checks.suite import Arguments, Outcome, Spec
from grader.checks.syntax import nodes_in

WORK_OF_A_RUN, WORK_OF_A_LINE, WORK_OF_A_LIBRARY_CALL = 40, 1.2, 2
WORK_OF_NODES = {ast.Call: 1.5, ast.BinOp: 0.2, ast.Subscript: 0.3, ast.Compare: 0.2, ast.AugAssign: 0.3}
WORK_OF_COMPILING_A_NODE = 1.3
ENTRIES_PER_UNIT = 50
# A run that takes more is held to be endless.
MOST_WORK_OF_A_SHORT_RUN, MOST_WORK_OF_A_RUN, MOST_WORK_OF_A_LONG_RUN = 3000, 12_000, 60_000
# An edit can make a loop double a list or square a number, which would fill the memory within that work.
EVENTS_BETWEEN_MEMORY_CHECKS = 8
MOST_BYTES, MOST_BYTES_OF_AN_ARRAY, MOST_BYTES_OF_A_NUMBER = 100_000, 4_000_000, 1000

# A global name by which the copy's frames are told from a library's. Their file name would do too, but each
# look at a frame's `f_code` calls the shield's audit hook.
MARK = "__trial__"

Watcher = Callable[[FrameType, str, Any], None]


def _no_keyboard(prompt: str = "") -> str:
    raise EOFError


def _is_too_large(value: Any) -> bool:
    if type(value) is list and value and type(value[-1]) in (np.ndarray, int) and _is_too_large(value[-1]):
        return True
    if type(value) is np.ndarray:
        return value.nbytes > MOST_BYTES_OF_AN_ARRAY
    return sys.getsizeof(value, 0) > (MOST_BYTES_OF_A_NUMBER if type(value) is int else MOST_BYTES)


def _may_repeat(program: Program) -> bool:
    """Whether a line can run twice: in a loop, by recursion, or in a function that is passed to another."""
    own = {*program.names.values()}
    for definition in program.tree.body:
        nodes = [*ast.walk(definition)][1:]
        called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        for node in nodes:
            if isinstance(node, ast.For | ast.While | ast.comprehension | ast.Lambda | ast.FunctionDef):
                return True
            name = node.id if isinstance(node, ast.Name) else None
            if name in own and (id(node) not in called or name == getattr(definition, "name", name)):
                return True
    return False


class Trials:
    def __init__(self, spec: Spec, program: Program) -> None:
        self.spec, self.spent = spec, 0.0
        self._program = program
        self._compiling = WORK_OF_COMPILING_A_NODE * max(len([*ast.walk(node)]) for node in program.suspects)
        entries = sum(value.size for value in program.data.values() if isinstance(value, np.ndarray))
        self._overhead = WORK_OF_A_RUN + entries / ENTRIES_PER_UNIT
        self._line_work = dict.fromkeys(range(len(program.lines) + 1), WORK_OF_A_LINE)
        for node in ast.walk(program.tree):
            self._line_work[getattr(node, "lineno", 0)] += WORK_OF_NODES.get(type(node), 0)
        self._has_while = bool(nodes_in(program.tree, ast.While))
        # With no loop to cut short, a run needs no tracing, which would double its time.
        self._straight_work = None if _may_repeat(program) else sum(self._line_work.values())

    def compile(self, program: Program, tree: ast.Module | None = None) -> Code | None:
        self.spent += self._compiling
        try:
            return program.compile(tree)
        except (SyntaxError, ValueError):
            return None

    def calibrate(self, code: Code, arguments: Arguments) -> bool:
        """Charge each later run for the library's work in this one. False if a search cannot afford that.

        It is not counted anew each time, since a library's first call does more than its second.
        """
        calls = 0

        def count(frame: FrameType, event: str, argument: Any) -> None:
            nonlocal calls
            if event == "call" and MARK not in frame.f_globals:
                calls += 1

        self.run(code, arguments)
        previous = sys.getprofile()
        sys.setprofile(count)
        try:
            self.run(code, arguments)
        finally:
            sys.setprofile(previous)
        # Rounded, so that a stray call by the garbage collector changes nothing.
        self._overhead += WORK_OF_A_LIBRARY_CALL * 2 ** calls.bit_length()
        return self._overhead < MOST_WORK_OF_A_RUN

    def run(self, code: Code, arguments: Arguments, is_trusted: bool = False) -> Outcome:
        """Code that is trusted to end may take longer, if it has no `while` with which to go on for ever."""
        if self._straight_work is not None:
            return self._untraced(code, arguments, self._straight_work + self._overhead)
        limit = MOST_WORK_OF_A_RUN
        if self._has_while:
            limit = MOST_WORK_OF_A_LONG_RUN if is_trusted else MOST_WORK_OF_A_SHORT_RUN
        outcome = self.watch(code, arguments, limit)
        if outcome.failure == "timeout" and is_trusted and not self._has_while:
            return self._untraced(code, arguments, MOST_WORK_OF_A_RUN)
        return outcome

    def _untraced(self, code: Code, arguments: Arguments, work: float) -> Outcome:
        namespace = self._namespace()
        outcome = attempt(
            self.spec, lambda *given: self._define(code, namespace)(*given), arguments, namespace
        )
        if outcome.failure == "timeout":
            raise TooSlow
        self.spent += work
        return outcome

    def _define(self, code: Code, namespace: dict[str, Any]) -> Any:
        for definition in code:
            exec(definition, namespace)
        return namespace[self.spec.name]

    def watch(
        self, code: Code, arguments: Arguments, limit: float, watcher: Watcher | None = None, **names: Any
    ) -> Outcome:
        work, events, line_work = 0.0, 0, self._line_work

        def on_call(frame: FrameType, event: str, argument: Any) -> Any:
            return on_line(frame, event, argument) if frame.f_globals is namespace else None

        def on_line(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal work, events
            work += line_work.get(frame.f_lineno, WORK_OF_A_LINE) if event == "line" else WORK_OF_A_LINE
            events += 1
            if not events % EVENTS_BETWEEN_MEMORY_CHECKS and any(map(_is_too_large, frame.f_locals.values())):
                work += limit
            if work > limit:
                raise TooSlow
            if watcher:
                watcher(frame, event, argument)
            return on_line

        namespace = self._namespace() | names

        def traced(*given: Any) -> Any:
            function, previous = self._define(code, namespace), sys.gettrace()
            sys.settrace(on_call)
            try:
                return function(*given)
            finally:
                sys.settrace(previous)

        outcome = attempt(self.spec, traced, arguments, namespace)
        if outcome.failure == "timeout" and work <= limit:
            raise TooSlow  # the whole search is out of time
        self.spent += work + self._overhead
        return outcome

    def _namespace(self) -> dict[str, Any]:
        return self._program.fresh_namespace() | {"input": _no_keyboard, MARK: True}
