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
from grader.checks.diagnosis.bearings import bearings, telling_operands
from grader.checks.diagnosis.facts.scene import LOOPS, Scene, share
from grader.checks.diagnosis.observing import form_of
from grader.checks.diagnosis.program import Program
from grader.checks.diagnosis.rows import Row, Turn
from grader.checks.diagnosis.trials import Trials
from grader.checks.entries import is_telling
from grader.checks.findings import MOST_STEPS
from grader.checks.formatting import brief
from grader.checks.suite import Case, Outcome
from grader.checks.syntax import names_in
from grader.checks.verdict import Fact, Step

HOOK = "__replay__"
MOST_WORK, MOST_WORK_OF_AN_ENDLESS_RUN = 60_000, 3000
# How many of a loop's turns are shown: the first number with which the trace is short enough.
TURNS_SHOWN = (8, 6, 4, 3, 2)
MOST_NEW_ENTRIES = 4
UNWRAPPED = (ast.Starred, ast.Slice)


class _Call:
    """What is kept for one call of one of the student's functions."""

    def __init__(self, caller: "_Call | None") -> None:
        self.depth: int = caller.depth + 1 if caller else 0
        self.outer_turns: tuple[Turn, ...] = caller.turns if caller else ()
        self.turns: tuple[Turn, ...] = self.outer_turns
        self.loops: dict[ast.AST, Turn] = {}
        self.variables: dict[str, Any] = {}
        self.operands: dict[ast.AST, Any] = {}


class Replay(NamedTuple):
    facts: list[Fact]
    # What narrows the search down, without being odd in itself. It is told if nothing else is known.
    bearings: list[Fact]
    trace: list[Step]


def replay(trials: Trials, program: Program, case: Case, outcome: Outcome) -> Replay:
    """`outcome` is what the answer is known to give, which tells what to look out for."""
    run = _Recorder(Scene(trials.spec, program, case, outcome))
    code = trials.compile(program, run.instrumented())
    assert code
    limit = MOST_WORK_OF_AN_ENDLESS_RUN if outcome.failure == "timeout" else MOST_WORK
    ended = trials.watch(code, case.arguments, limit, None, **{HOOK: run})
    if ended.failure == "error":
        run.raised(ended)
    found = [] if ended.failure else bearings(run.scene, run.rows)
    return Replay(list(run.scene.facts.values()), found, run.trace(is_cut_short=ended.failure == "timeout"))


class _Recorder:
    """The instrumented copy calls `value`, `before`, `after`, `turn`, `exhausted` and `fell_through`."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._nodes: list[Any] = list(ast.walk(scene.program.tree))
        self._calls: dict[FrameType, _Call] = {}
        self.rows: list[Row] = []
        statements = (node for node in self._nodes if isinstance(node, ast.stmt))
        self._telling = {node for statement in statements for node in telling_operands(statement)}
        self._names_in = cache(names_in)
        self._turn_counts: Counter[int] = Counter()
        self._latest: tuple[_Call, ast.stmt] | None = None

    def instrumented(self) -> ast.Module:
        program, tree = self.scene.program, ast.parse(self.scene.program.text)
        instrumenting = _Instrumenting({node: index for index, node in enumerate(ast.walk(tree))})
        for original, definition in zip(program.tree.body, tree.body, strict=True):
            if original in program.suspects and isinstance(definition, ast.FunctionDef | ast.ClassDef):
                instrumenting.visit(definition)
        return ast.fix_missing_locations(tree)

    def value(self, index: int, value: Any) -> Any:
        node, scene = self._nodes[index], self.scene
        scene.frame, scene.held[node], scene.latest = sys._getframe(1), value, node
        with suppress(Exception):  # a strange value must not end the run
            if node in self._telling and value is not None and form_of(value).kind != "m":
                self._keep_operand(node, value)
            facts.about_value(scene, node, value)
            match parent := scene.parents[node]:
                case ast.If(test) | ast.While(test) if test is node and not form_of(value).shape[1:]:
                    call = self._enter(parent)
                    if isinstance(parent, ast.While) and value:
                        call.loops[parent] = self._next_turn(call.loops[parent])
                        call.turns += (call.loops[parent],)
                    self._add(call, parent, str(bool(value)), {})
                case ast.Return():
                    self._add(self._enter(parent), parent, f"returns {brief(values.plain(value))}", {})
        return value

    def before(self, index: int) -> None:
        statement, self.scene.frame = self._nodes[index], sys._getframe(1)
        call = self._enter(statement)
        self.scene.latest = None
        if isinstance(statement, LOOPS):
            loop = len(self._turn_counts)
            call.loops[statement], self._turn_counts[loop] = Turn(loop, 0), 0
        elif isinstance(statement, ast.Break | ast.Continue):
            self._add(call, statement, "", {})
        elif isinstance(statement, ast.Return) and not statement.value:
            self._add(call, statement, "returns None", {})

    def after(self, index: int) -> None:
        statement, self.scene.frame = self._nodes[index], sys._getframe(1)
        call = self._enter(statement)
        self._add(call, statement, "", self._changed(call, statement))
        with suppress(Exception):
            facts.about_statement(self.scene, statement)

    def turn(self, index: int) -> None:
        loop, self.scene.frame = self._nodes[index], sys._getframe(1)
        call = self._enter(loop)
        if isinstance(loop, ast.For):
            call.loops[loop] = self._next_turn(call.loops[loop])
            call.turns += (call.loops[loop],)
            self._add(call, loop, f"turn {call.loops[loop].number}", self._changed(call, loop.target))
        with suppress(Exception):
            facts.about_turn(self.scene, loop, call.loops[loop].number)

    def exhausted(self, index: int) -> None:
        loop, self.scene.frame = self._nodes[index], sys._getframe(1)
        call = self._enter(loop)
        if not call.loops[loop].number:
            self._add(call, loop, "no turns", {})
        with suppress(Exception):
            facts.about_end_of_loop(self.scene, loop, call.loops[loop].number, call.depth)

    def fell_through(self, index: int) -> None:
        facts.about_end_of_function(self.scene, self._nodes[index])

    def raised(self, outcome: Outcome) -> None:
        if self._latest:
            call, statement = self._latest
            # After a turn, it may be the loop's own line that raises.
            places: list[Any] = [statement, *reversed(self.scene.loops_round(statement))]
            line_of = self.scene.program.line
            statement = next((place for place in places if line_of(place.lineno) == outcome.line), statement)
            self._add(call, statement, f"raises {outcome.cause}", {})
            with suppress(Exception):
                facts.about_error(self.scene, statement, outcome)

    def _same_step(self, value: Any) -> str | None:
        """The reference's variable that has this value."""
        workings = self.scene.case.workings.items() if is_telling(value) else ()
        return next((name for name, right in workings if not difference(value, right, 1e-6)), None)

    def _keep_operand(self, node: ast.AST, value: Any) -> None:
        if (call := self._calls.get(self.scene.frame)) and not isinstance(
            kept := values.plain(value), values.Opaque
        ):
            call.operands[node] = kept

    def _enter(self, statement: ast.stmt) -> _Call:
        """The call that is running, with the turns that the statement is in."""
        frame = self.scene.frame
        if frame not in self._calls:
            caller = frame.f_back
            while caller and caller not in self._calls:
                caller = caller.f_back
            self._calls[frame] = _Call(self._calls[caller] if caller else None)
            self._calls[frame].variables = {
                name: values.plain(value) for name, value in frame.f_locals.items()
            }
            self.scene.entered()
            if caller:
                given = {
                    name: self._calls[frame].variables[name]
                    for name in frame.f_code.co_varnames[: frame.f_code.co_argcount]
                }
                self._add(self._calls[frame], self.scene.function_of(statement), "is called", given)
        call = self._calls[frame]
        call.turns = call.outer_turns + tuple(call.loops[loop] for loop in self.scene.loops_round(statement))
        self._latest = call, statement
        return call

    def _next_turn(self, turn: Turn) -> Turn:
        self._turn_counts[turn.loop] += 1
        return Turn(turn.loop, turn.number + 1)

    def _changed(self, call: _Call, node: ast.AST) -> dict[str, Any]:
        """The variables that the node sets, and those that it has changed in place, under any name."""
        variables, stored = self.scene.frame.f_locals, self._names_in(node, ast.Store)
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

    def _add(self, call: _Call, statement: ast.stmt, note: str, variables: dict[str, Any]) -> None:
        state = dict(call.variables)
        self.rows.append(Row(statement, call.turns, call.depth, note, variables, state, call.operands))
        call.operands = {}

    def trace(self, is_cut_short: bool) -> list[Step]:
        """A long loop keeps its first turns and its last."""
        for most in TURNS_SHOWN[2:] if is_cut_short else TURNS_SHOWN:
            kept: list[Row | None] = []
            for row in self.rows:
                last = (
                    not is_cut_short and turn.number == self._turn_counts[turn.loop] for turn in row.turns
                )
                if all(is_last or turn.number < most for turn, is_last in zip(row.turns, last, strict=True)):
                    kept.append(row)
                elif kept and kept[-1]:
                    kept.append(None)
            if len(kept) <= MOST_STEPS:
                break
        if len(kept) > MOST_STEPS:
            kept = [*kept[: MOST_STEPS - 20], None, *kept[-19:]]
        reached: set[str] = set()
        return [self._step(row, reached) if row else Step("⋮", "") for row in kept]

    def _step(self, row: Row, reached: set[str]) -> Step:
        """A step of the reference is ticked once: a later line with the same values may be the faulty one."""
        notes = [row.note] if row.note else []
        for name, value in row.variables.items():
            notes.append(f"{name} = {brief(value)}")
            if (step := self._same_step(value)) and step not in reached:
                reached.add(step)
                notes[-1] += f"  ✓ as {step} of a right answer"
        margin = "  " * (len(row.turns) + len(self.scene.branches_round(row.statement)) + 2 * row.depth)
        is_heading = isinstance(row.statement, LOOPS) and row.note not in ("no turns", "False")
        if is_heading or isinstance(row.statement, ast.FunctionDef):
            margin = margin[2:]
        return Step(margin + self.scene.program.line(row.statement.lineno), "; ".join(notes))


def _new_entries(name: str, before: Any, now: Any) -> dict[str, Any]:
    """Of an array that a line has written a few entries of, just those."""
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
            node.body.insert(0, self._line("turn", node))
        if isinstance(node, ast.For):
            node.orelse.insert(0, self._line("exhausted", node))
        is_simple = isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Delete)
        return [self._line("before", node), node, *([self._line("after", node)] if is_simple else [])]
