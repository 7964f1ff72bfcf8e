"""Facts of loops and of `return`."""

import ast
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from grader.checks import values
from grader.checks.compare import difference
from grader.checks.diagnosis.facts.scene import LOOPS, Scene, share
from grader.checks.entries import is_telling
from grader.checks.formatting import brief
from grader.checks.syntax import called_name, names_in

# The turn by which a `while` whose test has stood still is told of.
LATE_TURN = 20
# Only the first turns of an endless run are watched.
MANY_TIMES = 3
NO_TURNS = "On this input the loop has no turns"
EMPTY_STARTS = {"float", "zeros", "list", "dict", "set"}


def no_return(scene: Scene, function: ast.FunctionDef) -> str | None:
    returns = [node for node in ast.walk(function) if isinstance(node, ast.Return) and node.value]
    gives_nothing = scene.outcome.value is None and not scene.outcome.failure
    if not any(scene.function_of(node) is function for node in returns):
        return (
            f"`{function.name}` has no `return` with a value, so it gives `None`." if gives_nothing else None
        )
    if gives_nothing or "NoneType" in scene.outcome.detail:
        return (
            f"On this input `{function.name}` gets to its end without reaching a `return`, "
            "so it gives `None`."
        )
    return None


def right_before_the_end(scene: Scene, node: ast.expr, value: Any) -> str | None:
    expected, spec = scene.case.expected, scene.spec
    if getattr(value, "shape", ()) != getattr(expected, "shape", ()) or not spec.reveal:
        return None
    if any(isinstance(outer, LOOPS) for outer in scene.ancestors(node)) or not is_telling(expected):
        return None
    if scene.outcome.changed or difference(values.plain(value), expected, spec.tolerance):
        return None
    if not difference(scene.outcome.value, expected, spec.tolerance) or any(
        not difference(given, expected, spec.tolerance) for given in scene.case.arguments
    ):
        return None
    return f"On this input {scene.code(node)} already has the expected values. The steps after it lose them."


def return_in_first_turn(scene: Scene, statement: ast.Return) -> str | None:
    loops = scene.loops_round(statement)
    if loops and isinstance(loop := loops[-1], LOOPS) and _always_leaves(loop.body):
        return (
            "This `return` ends the function in the loop's first turn. "
            "No way through the loop leads to a second."
        )
    return None


def _always_leaves(block: list[ast.stmt]) -> bool:
    if any(isinstance(node, ast.Continue) for statement in block for node in ast.walk(statement)):
        return False
    return any(
        isinstance(statement, ast.Return | ast.Break)
        or (
            isinstance(statement, ast.If)
            and _always_leaves(statement.body)
            and _always_leaves(statement.orelse)
        )
        for statement in block
    )


def list_changes_under_loop(scene: Scene, loop: ast.For | ast.While, turn: int | None) -> str | None:
    if not isinstance(loop, ast.For):
        return None
    source = (
        loop.iter.args[0]
        if isinstance(loop.iter, ast.Call) and called_name(loop.iter) == "enumerate"
        else loop.iter
    )
    if not isinstance(items := scene.held[source], list):
        return None
    if turn == 1:
        scene.memory[loop] = len(items)
    elif len(items) < scene.memory.get(loop, 0) and (turn or scene.memory[loop] > 1):
        return (
            f"Items are removed from {scene.code(source)} while this loop goes through it. "
            "The later items move up, so the loop can pass over some."
        )
    return None


def no_turns(scene: Scene, loop: ast.For) -> str | None:
    if scene.loops_round(loop):
        return None
    return f"{NO_TURNS}, since {scene.code(loop.iter)} is empty."


def stale_range(scene: Scene, loop: ast.For | ast.While, turn: int) -> str | None:
    if (
        not isinstance(loop, ast.For)
        or scene.outcome.cause != "IndexError"
        or called_name(loop.iter) != "range"
    ):
        return None
    for node in ast.walk(loop.iter):
        match node:
            case ast.Call(ast.Name("len"), [items]) if len(scene.peek(items)) < scene.held[node]:
                return (
                    f"{scene.code(loop.iter)} was worked out once, "
                    f"when {scene.code(items)} had {scene.held[node]} items. "
                    "The loop keeps to it though items are removed."
                )
    return None


def leftover_of_loop(scene: Scene, name: ast.Name) -> str | None:
    """A loop's variable that is read after the loop has gone through all its items."""
    loop = scene.memory.get((leftover_of_loop, name.id))
    if not loop or name.lineno <= loop.end_lineno or scene.function_of(name) is not scene.function_of(loop):
        return None
    stores = [
        node
        for node in ast.walk(scene.function_of(name))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]
    if [node.id for node in stores].count(name.id) > 1:
        return None
    return f"The loop over {scene.code(loop.iter)} has ended, so `{name.id}` here is just its last item."


def item_as_index(scene: Scene, node: ast.expr) -> str | None:
    """`for i in a: a[i]`"""
    subscript = scene.parents[node]
    while isinstance(subscript, ast.BinOp | ast.Slice):
        subscript = scene.parents[subscript]
    if not isinstance(node, ast.Name) or not isinstance(subscript, ast.Subscript) or subscript.value is node:
        return None
    for loop in scene.loops_round(subscript):
        match loop:
            case ast.For(ast.Name(node.id), ast.Name(items)) if ast.unparse(subscript.value) == items:
                if node.id not in _assigned([loop]) and not isinstance(scene.held[loop.iter], dict | range):
                    return (
                        f"`for {node.id} in {items}` gives the items of `{items}`, not their positions, "
                        f"and {scene.code(subscript)} uses one as a position."
                    )
    return None


def note_end_of_loop(scene: Scene, loop: ast.For) -> None:
    has_break = any(isinstance(node, ast.Break) for node in ast.walk(loop))
    if isinstance(loop.target, ast.Name) and called_name(loop.iter) != "range" and not has_break:
        scene.memory[leftover_of_loop, loop.target.id] = loop


def carried_over(scene: Scene, loop: ast.For | ast.While, turn: int) -> str | None:
    """A variable that an inner loop builds up, and whose result each turn of this loop uses."""
    if turn != 2:
        return None
    for index, inner in enumerate(loop.body):
        if isinstance(inner, LOOPS):
            others, later = [*loop.body[:index], *loop.body[index + 1 :]], loop.body[index + 1 :]
            read = {name for statement in later for name in names_in(statement, ast.Load)}
            for name in sorted(
                _updated([inner])
                & read - _assigned(others) - names_in(getattr(loop, "target", loop.body[0]), ast.Store)
            ):
                if _starts_empty(scene, loop, name):
                    value = brief(values.plain(scene.frame.f_locals[name]))
                    return (
                        f"`{name}` is set before this loop, and not afresh for each turn: "
                        f"the second turn starts with what the first left in it, `{value}`."
                    )
    return None


def overwritten(scene: Scene, statement: ast.Assign | ast.AugAssign, value: Any) -> str | None:
    """What each turn stores, and no later turn reads."""
    loop = scene.parents[statement]
    if not isinstance(statement, ast.Assign) or not isinstance(loop, ast.For) or statement not in loop.body:
        return None
    target = statement.targets[0]
    variable = target.value if isinstance(target, ast.Subscript) else target
    if not isinstance(variable, ast.Name):
        return None
    key = overwritten, statement, scene.frame
    if key not in scene.memory:  # the first turn has nothing to overwrite
        variables = scene.frame.f_locals
        names = sum(share(variables.get(variable.id), held) for held in variables.values())
        scene.memory[key] = names <= 1 and _is_only_written(scene, statement, variable)
        return None
    if not scene.memory[key]:
        return None
    before = scene.peek(target)
    if not np.any(before) or np.all(before == value):
        return None
    if isinstance(target, ast.Subscript):
        return (
            f"This line overwrites what an earlier turn stored in {scene.code(target)}: "
            f"`{brief(values.plain(before))}` is lost."
        )
    return f"Each turn overwrites `{variable.id}` without using it, so only the last turn counts."


def _is_only_written(scene: Scene, statement: ast.Assign, variable: ast.Name) -> bool:
    loop = scene.loops_round(statement)[0]
    nodes = list(ast.walk(loop))
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == variable.id]
    if uses != [variable] or any(isinstance(node, ast.Break | ast.Return) for node in nodes):
        return False
    if isinstance(variable.ctx, ast.Store):
        return variable.id in names_in(scene.function_of(loop), ast.Load)
    return any(
        isinstance(node, ast.Assign)
        and variable.id in names_in(node, ast.Store)
        and "zeros" in called_name(node.value)
        for node in ast.walk(scene.function_of(loop))
    )


def loop_variable_set(scene: Scene, statement: ast.Assign | ast.AugAssign, value: Any) -> str | None:
    """A loop that does nothing but assign to its own variable."""
    if (loop_variable_set, statement) in scene.memory:
        return None
    scene.memory[loop_variable_set, statement] = True
    loops = scene.loops_round(statement)
    match loops[-1] if loops else None:
        case ast.For(ast.Name(name), items, body):
            # `row *= 2` does change an array.
            rebinding = (ast.Assign, ast.AugAssign) if np.isscalar(scene.frame.f_locals[name]) else ast.Assign
            simple = [
                node
                for part in body
                for node in ast.walk(part)
                if isinstance(node, ast.stmt) and not isinstance(node, ast.If)
            ]
            if all(isinstance(node, rebinding) and names_in(node, ast.Store) == {name} for node in simple):
                return (
                    f"Assigning to `{name}` gives that name a new value. "
                    f"It does not change {scene.code(items)}."
                )
    return None


def record_never_moves(scene: Scene, branch: ast.If) -> str | None:
    loops = scene.loops_round(branch)
    match branch.test:
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]) if loops:
            keeps_something = any(isinstance(statement, ast.Assign) for statement in branch.body)
            for record in (side for side in (left, right) if isinstance(side, ast.Name)):
                is_fixed = record.id not in _updated([loops[0]]) and _starts_empty(scene, loops[0], record.id)
                if (
                    keeps_something
                    and is_fixed
                    and (value := scene.held[record]) in (0, -1, float("inf"), -float("inf"))
                ):
                    return f"`{record.id}` never changes in the loop, so every turn compares with {value}."
    return None


def stuck(scene: Scene, loop: ast.For | ast.While, turn: int) -> str | None:
    if scene.outcome.failure != "timeout" or turn not in (LATE_TURN - 1, LATE_TURN):
        return None
    variables = scene.frame.f_locals
    names = sorted(names_in(loop.test if isinstance(loop, ast.While) else loop.iter) & variables.keys())
    state = ", ".join(f"`{name}` is `{brief(values.plain(variables[name]))}`" for name in names)
    if turn < LATE_TURN:
        scene.memory[stuck, loop] = state
    elif isinstance(loop, ast.While) and state and state == scene.memory[stuck, loop]:
        return f"In this loop's turn {turn}, as in the one before, {state}."
    return None


def taken_again(scene: Scene, node: ast.expr, value: Any) -> str | None:
    """A list of work to do that keeps giving the same item."""
    if scene.outcome.failure != "timeout" or called_name(node) not in ("pop", "popleft"):
        return None
    taken, item = scene.memory.setdefault((taken_again, node), Counter()), values.plain(value)
    taken[key := values.dumps(item)] += 1
    if taken[key] < MANY_TIMES:
        return None
    return f"{scene.code(node)} has given the same item, `{brief(item)}`, {MANY_TIMES} times in this run."


def _assigned(statements: Iterable[ast.AST]) -> set[str]:
    assignments = (
        node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Assign)
    )
    return {name for assignment in assignments for name in names_in(assignment, ast.Store)}


def _updated(statements: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case ast.Name(name, ast.Store()) | ast.Call(ast.Attribute(ast.Name(name), "append" | "extend")):
                names.add(name)
            case ast.AugAssign(ast.Subscript(ast.Name(name))):
                names.add(name)
    return names


def _starts_empty(scene: Scene, loop: ast.AST, name: str) -> bool:
    """Whether a line above the loop sets it to a number, an infinity, zeros or an empty collection."""
    for node in ast.walk(scene.function_of(loop)):
        match node:
            case ast.Assign([ast.Name(target)], start) if target == name and node.lineno < getattr(
                loop, "lineno", 0
            ):
                is_infinite = ast.unparse(start).endswith(".inf")
                if is_infinite or not names_in(start) or called_name(start) in EMPTY_STARTS:
                    return True
    return False
