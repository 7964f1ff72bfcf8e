"""Runs a copy of the answer on one input, and keeps what each line did: the trace, and the plain facts."""

import ast
import sys
from collections import Counter
from contextlib import suppress
from functools import cache
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from grader.checks import values
from grader.checks.calling import is_unchanged
from grader.checks.compare import difference
from grader.checks.diagnosis import facts
from grader.checks.diagnosis.events import Event, Iteration
from grader.checks.diagnosis.facts.watched_run import WatchedRun, share
from grader.checks.diagnosis.observing import form_of
from grader.checks.diagnosis.program import Program
from grader.checks.diagnosis.provenance import operands_to_show, provenance
from grader.checks.diagnosis.trials import Trials
from grader.checks.entries import is_informative
from grader.checks.findings import MOST_STEPS
from grader.checks.formatting import brief
from grader.checks.suite import Case, Outcome
from grader.checks.syntax import LOOPS, names_in, nodes_in
from grader.checks.verdict import Fact, TraceLine

HOOK = "__replay__"
MOST_WORK, MOST_WORK_OF_AN_ENDLESS_RUN = 60_000, 3000
# How many of a loop's iterations are shown: the first number with which the trace is short enough.
ITERATIONS_SHOWN = (8, 6, 4, 3, 2)
MOST_NEW_ENTRIES = 4
UNWRAPPED = (ast.Starred, ast.Slice)


class _FunctionCall:
    """What is kept for one call of one of the student's functions."""

    def __init__(self, caller: "_FunctionCall | None") -> None:
        self.depth: int = caller.depth + 1 if caller else 0
        self.outer_iterations: tuple[Iteration, ...] = caller.iterations if caller else ()
        self.iterations: tuple[Iteration, ...] = self.outer_iterations
        self.loops: dict[ast.AST, Iteration] = {}
        self.variables: dict[str, Any] = {}
        self.operands: dict[ast.AST, Any] = {}


class Replay(NamedTuple):
    facts: list[Fact]
    # Where the wrong result came from. A card shows this only if no cause is known.
    provenance: list[Fact]
    trace: list[TraceLine]


def replay(trials: Trials, program: Program, case: Case, outcome: Outcome) -> Replay:
    """`outcome` is what the answer is known to give, which tells what to look out for."""
    recorder = _Recorder(WatchedRun(trials.spec, program, case, outcome))
    code = trials.compile(program, recorder.instrumented())
    assert code
    limit = MOST_WORK_OF_AN_ENDLESS_RUN if outcome.failure == "timeout" else MOST_WORK
    ended = trials.watch(code, case.arguments, limit, None, **{HOOK: recorder})
    if ended.failure == "error":
        recorder.raised(ended)
    found = [] if ended.failure else provenance(recorder.run, recorder.events)
    trace = recorder.trace(is_cut_short=ended.failure == "timeout")
    return Replay(list(recorder.run.facts.values()), found, trace)


class _Recorder:
    """The instrumented copy calls `value`, `before`, `after`, `iteration`, `exhausted` and `fell_through`."""

    def __init__(self, run: WatchedRun) -> None:
        self.run = run
        self._nodes: list[Any] = list(ast.walk(run.program.tree))
        self._calls: dict[FrameType, _FunctionCall] = {}
        self.events: list[Event] = []
        statements = nodes_in(run.program.tree, ast.stmt)
        self._operands_to_show = {node for statement in statements for node in operands_to_show(statement)}
        self._names_in = cache(names_in)
        self._iteration_counts: Counter[int] = Counter()
        self._latest: tuple[_FunctionCall, ast.stmt] | None = None

    def instrumented(self) -> ast.Module:
        program, tree = self.run.program, ast.parse(self.run.program.text)
        instrumenting = _Instrumenting({node: index for index, node in enumerate(ast.walk(tree))})
        for original, definition in zip(program.tree.body, tree.body, strict=True):
            if original in program.suspects and isinstance(definition, ast.FunctionDef | ast.ClassDef):
                instrumenting.visit(definition)
        return ast.fix_missing_locations(tree)

    def value(self, index: int, value: Any) -> Any:
        node, run = self._nodes[index], self.run
        run.frame, run.value_of[node], run.last_evaluated = sys._getframe(1), value, node
        with suppress(Exception):  # a strange value must not end the run
            if node in self._operands_to_show and value is not None and form_of(value).kind != "m":
                self._keep_operand(node, value)
            facts.about_value(run, node, value)
            match parent := run.parents[node]:
                case ast.If(test) | ast.While(test) if test is node and not form_of(value).shape[1:]:
                    call = self._enter(parent)
                    if isinstance(parent, ast.While) and value:
                        call.loops[parent] = self._next_iteration(call.loops[parent])
                        call.iterations += (call.loops[parent],)
                    self._add(call, parent, str(bool(value)), {})
                case ast.Return():
                    self._add(self._enter(parent), parent, f"returns {brief(values.plain(value))}", {})
        return value

    def before(self, index: int) -> None:
        statement, self.run.frame = self._nodes[index], sys._getframe(1)
        call = self._enter(statement)
        self.run.last_evaluated = None
        if isinstance(statement, LOOPS):
            loop = len(self._iteration_counts)
            call.loops[statement], self._iteration_counts[loop] = Iteration(loop, 0), 0
        elif isinstance(statement, ast.Break | ast.Continue):
            self._add(call, statement, "", {})
        elif isinstance(statement, ast.Return) and not statement.value:
            self._add(call, statement, "returns None", {})

    def after(self, index: int) -> None:
        statement, self.run.frame = self._nodes[index], sys._getframe(1)
        call = self._enter(statement)
        self._add(call, statement, "", self._changed(call, statement))
        with suppress(Exception):
            facts.about_statement(self.run, statement)

    def iteration(self, index: int) -> None:
        loop, self.run.frame = self._nodes[index], sys._getframe(1)
        call = self._enter(loop)
        if isinstance(loop, ast.For):
            call.loops[loop] = self._next_iteration(call.loops[loop])
            call.iterations += (call.loops[loop],)
            self._add(call, loop, f"iteration {call.loops[loop].number}", self._changed(call, loop.target))
        with suppress(Exception):
            facts.about_iteration(self.run, loop, call.loops[loop].number)

    def exhausted(self, index: int) -> None:
        loop, self.run.frame = self._nodes[index], sys._getframe(1)
        call = self._enter(loop)
        if not call.loops[loop].number:
            self._add(call, loop, "no iterations", {})
        with suppress(Exception):
            facts.about_end_of_loop(self.run, loop, call.loops[loop].number, call.depth)

    def fell_through(self, index: int) -> None:
        facts.about_end_of_function(self.run, self._nodes[index])

    def raised(self, outcome: Outcome) -> None:
        if self._latest:
            call, statement = self._latest
            # After an iteration, it may be the loop's own line that raises.
            places: list[Any] = [statement, *reversed(self.run.loops_round(statement))]
            line_of = self.run.program.line
            statement = next((place for place in places if line_of(place.lineno) == outcome.line), statement)
            self._add(call, statement, f"raises {outcome.cause}", {})
            with suppress(Exception):
                facts.about_error(self.run, statement, outcome)

    def _reference_variable(self, value: Any) -> str | None:
        """The reference's variable that has this value."""
        workings = self.run.case.workings.items() if is_informative(value) else ()
        return next((name for name, right in workings if not difference(value, right, 1e-6)), None)

    def _keep_operand(self, node: ast.AST, value: Any) -> None:
        call, kept = self._calls.get(self.run.frame), values.plain(value)
        if call and not isinstance(kept, values.Opaque):
            call.operands[node] = kept

    def _enter(self, statement: ast.stmt) -> _FunctionCall:
        """The call that is running, with the iterations that the statement is in."""
        frame = self.run.frame
        if frame not in self._calls:
            self._begin_call(frame, statement)
        call = self._calls[frame]
        call.iterations = call.outer_iterations + tuple(
            call.loops[loop] for loop in self.run.loops_round(statement)
        )
        self._latest = call, statement
        return call

    def _begin_call(self, frame: FrameType, statement: ast.stmt) -> None:
        caller = frame.f_back
        while caller and caller not in self._calls:
            caller = caller.f_back
        call = self._calls[frame] = _FunctionCall(self._calls[caller] if caller else None)
        call.variables = {name: values.plain(value) for name, value in frame.f_locals.items()}
        self.run.entered()
        if caller:
            parameters = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            given = {name: call.variables[name] for name in parameters}
            self._add(call, self.run.function_of(statement), "is called", given)

    def _next_iteration(self, iteration: Iteration) -> Iteration:
        self._iteration_counts[iteration.loop] += 1
        return Iteration(iteration.loop, iteration.number + 1)

    def _changed(self, call: _FunctionCall, node: ast.AST) -> dict[str, Any]:
        """The variables that the node sets, and those that it has changed in place, under any name."""
        variables, stored = self.run.frame.f_locals, self._names_in(node, ast.Store)
        named = self._names_in(node) & variables.keys()
        written = [] if isinstance(node, ast.Assign) and stored else [variables[name] for name in named]
        sharing = {name for name, held in variables.items() if any(share(held, other) for other in written)}
        changed = dict[str, Any]()
        for name in sorted(named | sharing):
            if form_of(variables[name]).kind != "m":
                now = values.plain(variables[name])
                if name in stored:
                    changed[name] = now
                elif name in call.variables and not is_unchanged(call.variables[name], now):
                    changed |= _new_entries(name, call.variables[name], now)
                call.variables[name] = now
        return changed

    def _add(self, call: _FunctionCall, statement: ast.stmt, note: str, variables: dict[str, Any]) -> None:
        state = dict(call.variables)
        self.events.append(
            Event(statement, call.iterations, call.depth, note, variables, state, call.operands)
        )
        call.operands = {}

    def trace(self, is_cut_short: bool) -> list[TraceLine]:
        """A long loop keeps its first iterations and its last."""
        for most in ITERATIONS_SHOWN[2:] if is_cut_short else ITERATIONS_SHOWN:
            kept: list[Event | None] = []
            for event in self.events:
                last = (
                    not is_cut_short and iteration.number == self._iteration_counts[iteration.loop]
                    for iteration in event.iterations
                )
                if all(
                    is_last or iteration.number < most
                    for iteration, is_last in zip(event.iterations, last, strict=True)
                ):
                    kept.append(event)
                elif kept and kept[-1]:
                    kept.append(None)
            if len(kept) <= MOST_STEPS:
                break
        if len(kept) > MOST_STEPS:
            kept = [*kept[: MOST_STEPS - 20], None, *kept[-19:]]
        ticked: set[str] = set()
        return [self._trace_line(event, ticked) if event else TraceLine("⋮", "") for event in kept]

    def _trace_line(self, event: Event, ticked: set[str]) -> TraceLine:
        """Only the first line to reach a value of the reference gets a tick. A later one may be at fault."""
        notes = [event.note] if event.note else []
        for name, value in event.variables.items():
            notes.append(f"{name} = {brief(value)}")
            if (variable := self._reference_variable(value)) and variable not in ticked:
                ticked.add(variable)
                notes[-1] += f"  ✓ as {variable} of a right answer"
        nesting = len(event.iterations) + len(self.run.branches_round(event.statement)) + 2 * event.depth
        margin = "  " * nesting
        is_heading = isinstance(event.statement, LOOPS) and event.note not in ("no iterations", "False")
        if is_heading or isinstance(event.statement, ast.FunctionDef):
            margin = margin[2:]
        return TraceLine(margin + self.run.program.line(event.statement.lineno), "; ".join(notes))


def _new_entries(name: str, before: Any, now: Any) -> dict[str, Any]:
    """What to show of a changed variable: the changed entries if they are few, or else its whole value."""
    if isinstance(now, np.ndarray) and now.shape == getattr(before, "shape", None):
        places = np.argwhere(now != before)
        if 0 < len(places) <= MOST_NEW_ENTRIES < now.size:
            return {f"{name}{at.tolist()}": now[tuple(at)].item() for at in places}
    return {name: now}


class _Instrumenting(ast.NodeTransformer):
    def __init__(self, indices: dict[ast.AST, int]) -> None:
        self._indices = indices

    def _hook(self, name: str, node: Any, *arguments: ast.expr) -> ast.expr:
        method = ast.Attribute(ast.Name(HOOK, ast.Load()), name, ast.Load())
        return ast.copy_location(ast.Call(method, [ast.Constant(self._indices[node]), *arguments], []), node)

    def _line(self, name: str, node: ast.stmt) -> ast.stmt:
        return ast.copy_location(ast.Expr(self._hook(name, node)), node)

    def visit(self, node: ast.AST) -> Any:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or isinstance(node, ast.pattern | ast.arguments):
            return node
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return self._definition(node)
        if not isinstance(node, ast.JoinedStr):
            self.generic_visit(node)
        if isinstance(node, ast.stmt):
            return self._statement(node)
        is_read = isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        return self._hook("value", node, node) if is_read and not isinstance(node, UNWRAPPED) else node  # type: ignore[arg-type]

    def _definition(self, node: ast.FunctionDef | ast.ClassDef) -> ast.stmt:
        body: list[ast.stmt] = []
        for statement in node.body:
            is_watched = isinstance(node, ast.FunctionDef) or isinstance(statement, ast.FunctionDef)
            visited = self.visit(statement) if is_watched else statement
            body += visited if isinstance(visited, list) else [visited]
        node.body = body + ([self._line("fell_through", node)] if isinstance(node, ast.FunctionDef) else [])
        return node

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        if isinstance(node, LOOPS):
            node.body.insert(0, self._line("iteration", node))
        if isinstance(node, ast.For):
            node.orelse.insert(0, self._line("exhausted", node))
        is_simple = isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Delete)
        return [self._line("before", node), node, *([self._line("after", node)] if is_simple else [])]
