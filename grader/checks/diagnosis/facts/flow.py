"""Facts of loops and of `return`."""

import ast
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from grader.checks import values
from grader.checks.compare import difference
from grader.checks.diagnosis.facts.watched_run import WatchedRun, share
from grader.checks.entries import is_informative
from grader.checks.formatting import brief
from grader.checks.syntax import LOOPS, called_name, name_nodes, names_in, nodes_in

# A `while` is stuck if the variables of its test are the same in this iteration as in the one before.
LATE_ITERATION = 20
# How often a queue must give the same item. It is small, since only the start of an endless run is watched.
MANY_TIMES = 3
NO_ITERATIONS = "On this input the loop has no iterations"
EMPTY_STARTS = {"float", "zeros", "list", "dict", "set"}


def no_return(run: WatchedRun, function: ast.FunctionDef) -> str | None:
    returns = [node for node in nodes_in(function, ast.Return) if node.value]
    gives_nothing = run.outcome.value is None and not run.outcome.failure
    if not any(run.function_of(node) is function for node in returns):
        return (
            f"`{function.name}` has no `return` with a value, so it gives `None`." if gives_nothing else None
        )
    if gives_nothing or "NoneType" in run.outcome.detail:
        return (
            f"On this input `{function.name}` gets to its end without reaching a `return`, "
            "so it gives `None`."
        )
    return None


def right_before_the_end(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    expected, spec = run.case.expected, run.spec
    if getattr(value, "shape", ()) != getattr(expected, "shape", ()) or not spec.reveal:
        return None
    if any(isinstance(outer, LOOPS) for outer in run.ancestors(node)) or not is_informative(expected):
        return None
    if run.outcome.changed or difference(values.plain(value), expected, spec.tolerance):
        return None
    if not difference(run.outcome.value, expected, spec.tolerance) or any(
        not difference(given, expected, spec.tolerance) for given in run.case.arguments
    ):
        return None
    return f"On this input {run.quote(node)} already has the expected values. The steps after it lose them."


def return_in_first_iteration(run: WatchedRun, statement: ast.Return) -> str | None:
    loops = run.loops_round(statement)
    if loops and _always_leaves(loops[-1].body):
        return (
            "This `return` ends the function in the loop's first iteration. "
            "No way through the loop leads to a second."
        )
    return None


def _always_leaves(block: list[ast.stmt]) -> bool:
    if any(nodes_in(statement, ast.Continue) for statement in block):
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


def list_changes_under_loop(run: WatchedRun, loop: ast.For | ast.While, iteration: int | None) -> str | None:
    if not isinstance(loop, ast.For):
        return None
    source = (
        loop.iter.args[0]
        if isinstance(loop.iter, ast.Call) and called_name(loop.iter) == "enumerate"
        else loop.iter
    )
    if not isinstance(items := run.value_of[source], list):
        return None
    if iteration == 1:
        run.memory[loop] = len(items)
    elif len(items) < run.memory.get(loop, 0) and (iteration or run.memory[loop] > 1):
        return (
            f"Items are removed from {run.quote(source)} while this loop goes through it. "
            "The later items move up, so the loop can pass over some."
        )
    return None


def no_iterations(run: WatchedRun, loop: ast.For) -> str | None:
    if run.loops_round(loop):
        return None
    return f"{NO_ITERATIONS}, since {run.quote(loop.iter)} is empty."


def stale_range(run: WatchedRun, loop: ast.For | ast.While, iteration: int) -> str | None:
    if (
        not isinstance(loop, ast.For)
        or run.outcome.cause != "IndexError"
        or called_name(loop.iter) != "range"
    ):
        return None
    for node in ast.walk(loop.iter):
        match node:
            case ast.Call(ast.Name("len"), [items]) if len(run.evaluate(items)) < run.value_of[node]:
                return (
                    f"{run.quote(loop.iter)} was worked out once, "
                    f"when {run.quote(items)} had {run.value_of[node]} items. "
                    "The loop keeps to it though items are removed."
                )
    return None


def leftover_of_loop(run: WatchedRun, name: ast.Name) -> str | None:
    """A loop's variable that is read after the loop has gone through all its items."""
    loop = run.memory.get((leftover_of_loop, name.id))
    if not loop or name.lineno <= loop.end_lineno or run.function_of(name) is not run.function_of(loop):
        return None
    if [node.id for node in name_nodes(run.function_of(name), ast.Store)].count(name.id) > 1:
        return None
    return f"The loop over {run.quote(loop.iter)} has ended, so `{name.id}` here is just its last item."


def item_as_index(run: WatchedRun, node: ast.expr) -> str | None:
    """`for i in a: a[i]`"""
    subscript = run.parents[node]
    while isinstance(subscript, ast.BinOp | ast.Slice):
        subscript = run.parents[subscript]
    if not isinstance(node, ast.Name) or not isinstance(subscript, ast.Subscript) or subscript.value is node:
        return None
    for loop in run.loops_round(subscript):
        match loop:
            case ast.For(ast.Name(node.id), ast.Name(items)) if ast.unparse(subscript.value) == items:
                if node.id not in _assigned([loop]) and not isinstance(run.value_of[loop.iter], dict | range):
                    return (
                        f"`for {node.id} in {items}` gives the items of `{items}`, not their positions, "
                        f"and {run.quote(subscript)} uses one as a position."
                    )
    return None


def note_end_of_loop(run: WatchedRun, loop: ast.For) -> None:
    has_break = bool(nodes_in(loop, ast.Break))
    if isinstance(loop.target, ast.Name) and called_name(loop.iter) != "range" and not has_break:
        run.memory[leftover_of_loop, loop.target.id] = loop


def carried_over(run: WatchedRun, loop: ast.For | ast.While, iteration: int) -> str | None:
    """A variable that an inner loop builds up, and whose result each iteration of this loop uses."""
    if iteration != 2:
        return None
    for index, inner in enumerate(loop.body):
        if isinstance(inner, LOOPS):
            others, later = [*loop.body[:index], *loop.body[index + 1 :]], loop.body[index + 1 :]
            read = {name for statement in later for name in names_in(statement, ast.Load)}
            reset = _assigned(others) | names_in(getattr(loop, "target", loop.body[0]), ast.Store)
            for name in sorted((_updated([inner]) & read) - reset):
                if _starts_empty(run, loop, name):
                    value = brief(values.plain(run.frame.f_locals[name]))
                    return (
                        f"`{name}` is set before this loop, and not afresh for each iteration: "
                        f"the second iteration starts with what the first left in it, `{value}`."
                    )
    return None


def overwritten(run: WatchedRun, statement: ast.Assign | ast.AugAssign, value: Any) -> str | None:
    """Each iteration of a loop stores a value, which the next iteration overwrites without reading it."""
    loop = run.parents[statement]
    if not isinstance(statement, ast.Assign) or not isinstance(loop, ast.For) or statement not in loop.body:
        return None
    target = statement.targets[0]
    variable = target.value if isinstance(target, ast.Subscript) else target
    if not isinstance(variable, ast.Name):
        return None
    key = overwritten, statement, run.frame
    if key not in run.memory:  # the first iteration has nothing to overwrite
        variables = run.frame.f_locals
        names = sum(share(variables.get(variable.id), held) for held in variables.values())
        run.memory[key] = names <= 1 and _is_only_written(run, statement, variable)
        return None
    if not run.memory[key]:
        return None
    before = run.evaluate(target)
    if not np.any(before) or np.all(before == value):
        return None
    if isinstance(target, ast.Subscript):
        return (
            f"This line overwrites what an earlier iteration stored in {run.quote(target)}: "
            f"`{brief(values.plain(before))}` is lost."
        )
    return f"Each iteration overwrites `{variable.id}` without using it, so only the last iteration counts."


def _is_only_written(run: WatchedRun, statement: ast.Assign, variable: ast.Name) -> bool:
    loop = run.loops_round(statement)[0]
    uses = [node for node in name_nodes(loop) if node.id == variable.id]
    if uses != [variable] or nodes_in(loop, ast.Break, ast.Return):
        return False
    if isinstance(variable.ctx, ast.Store):
        return variable.id in names_in(run.function_of(loop), ast.Load)
    return any(
        variable.id in names_in(node, ast.Store) and "zeros" in called_name(node.value)
        for node in nodes_in(run.function_of(loop), ast.Assign)
    )


def loop_variable_set(run: WatchedRun, statement: ast.Assign | ast.AugAssign, value: Any) -> str | None:
    """A loop that does nothing but assign to its own variable."""
    if (loop_variable_set, statement) in run.memory:
        return None
    run.memory[loop_variable_set, statement] = True
    loops = run.loops_round(statement)
    match loops[-1] if loops else None:
        case ast.For(ast.Name(name), items, body):
            # `row *= 2` does change an array.
            rebinding = (ast.Assign, ast.AugAssign) if np.isscalar(run.frame.f_locals[name]) else ast.Assign
            simple = [
                node for part in body for node in nodes_in(part, ast.stmt) if not isinstance(node, ast.If)
            ]
            if all(isinstance(node, rebinding) and names_in(node, ast.Store) == {name} for node in simple):
                return (
                    f"Assigning to `{name}` gives that name a new value. "
                    f"It does not change {run.quote(items)}."
                )
    return None


def record_never_moves(run: WatchedRun, branch: ast.If) -> str | None:
    loops = run.loops_round(branch)
    match branch.test:
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]) if loops:
            keeps_something = any(isinstance(statement, ast.Assign) for statement in branch.body)
            for record in (side for side in (left, right) if isinstance(side, ast.Name)):
                is_fixed = record.id not in _updated([loops[0]]) and _starts_empty(run, loops[0], record.id)
                if (
                    keeps_something
                    and is_fixed
                    and (value := run.value_of[record]) in (0, -1, float("inf"), -float("inf"))
                ):
                    return (
                        f"`{record.id}` never changes in the loop, so every iteration compares with {value}."
                    )
    return None


def stuck(run: WatchedRun, loop: ast.For | ast.While, iteration: int) -> str | None:
    if run.outcome.failure != "timeout" or iteration not in (LATE_ITERATION - 1, LATE_ITERATION):
        return None
    variables = run.frame.f_locals
    names = sorted(names_in(loop.test if isinstance(loop, ast.While) else loop.iter) & variables.keys())
    state = ", ".join(f"`{name}` is `{brief(values.plain(variables[name]))}`" for name in names)
    if iteration < LATE_ITERATION:
        run.memory[stuck, loop] = state
    elif isinstance(loop, ast.While) and state and state == run.memory[stuck, loop]:
        return f"In this loop's iteration {iteration}, as in the one before, {state}."
    return None


def taken_again(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    """A stack or a queue that gives the same item again and again."""
    if run.outcome.failure != "timeout" or called_name(node) not in ("pop", "popleft"):
        return None
    taken, item = run.memory.setdefault((taken_again, node), Counter()), values.plain(value)
    taken[key := values.dumps(item)] += 1
    if taken[key] < MANY_TIMES:
        return None
    return f"{run.quote(node)} has given the same item, `{brief(item)}`, {MANY_TIMES} times in this run."


def _assigned(statements: Iterable[ast.AST]) -> set[str]:
    assignments = (node for statement in statements for node in nodes_in(statement, ast.Assign))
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


def _starts_empty(run: WatchedRun, loop: ast.For | ast.While, name: str) -> bool:
    """Whether a line above the loop sets it to a number, an infinity, zeros or an empty collection."""
    for node in ast.walk(run.function_of(loop)):
        match node:
            case ast.Assign([ast.Name(target)], start) if target == name and node.lineno < loop.lineno:
                is_infinite = ast.unparse(start).endswith(".inf")
                if is_infinite or not names_in(start) or called_name(start) in EMPTY_STARTS:
                    return True
    return False
