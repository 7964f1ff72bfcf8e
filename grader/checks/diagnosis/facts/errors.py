"""What an operation was given when it raised an error."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.checks import values
from grader.checks.diagnosis.facts.watched_run import WatchedRun
from grader.checks.diagnosis.observing import form_of
from grader.checks.formatting import brief, quoted
from grader.checks.suite import Outcome
from grader.checks.syntax import called_name, name_nodes
from grader.wording import counted

# These arise in a name or a whole call, and not between operands.
WITHOUT_OPERANDS = ("NameError", "UnboundLocalError", "RecursionError")
MOST_OPERANDS, MOST_ITEMS = 4, 10


def operands(run: WatchedRun, latest: ast.expr, outcome: Outcome) -> str | None:
    """The operation that failed is the one that was waiting for the latest value."""
    if outcome.cause in WITHOUT_OPERANDS:
        return None
    failed = run.parents[latest]
    while isinstance(failed, ast.keyword | ast.Slice | ast.Starred):
        failed = run.parents[failed]
    if isinstance(failed, ast.Subscript) and isinstance(failed.ctx, ast.Store):
        failed = run.parents[failed]
    if isinstance(failed, ast.AugAssign) and isinstance(failed.target, ast.Name):
        run.value_of[failed.target] = run.evaluate(failed.target)
    described = {
        run.quote(node): _described(run.value_of[node])
        for node in _operands(failed)
        if node in run.value_of
        and not isinstance(node, ast.Constant)
        and form_of(run.value_of[node]).kind != "m"
    }
    parts = [f"{code} is {words}" for code, words in described.items()][:MOST_OPERANDS]
    return f"Here {', and '.join(parts)}.{_one_too_far(run, failed)}" if parts else None


def _one_too_far(run: WatchedRun, failed: ast.AST) -> str:
    if isinstance(failed, ast.Subscript) and not isinstance(failed.slice, ast.Constant):
        items, index = run.value_of.get(failed.value), run.value_of.get(failed.slice)
        if isinstance(items, list | tuple | np.ndarray) and np.isscalar(index) and index == len(items) > 0:
            return f" The last index of {run.quote(failed.value)} is {len(items) - 1}."
    return ""


def never_set(run: WatchedRun, statement: ast.stmt, outcome: Outcome) -> str | None:
    if outcome.cause not in ("NameError", "UnboundLocalError"):
        return None
    name, function = outcome.detail.split("'")[1], run.function_of(statement)
    setters = [node for node in name_nodes(function, ast.Store) if node.id == name]
    if setters and any(called_name(node) == name for node in ast.walk(statement)):
        return (
            f"`{function.name}` assigns to `{name}`, so that name is a variable here, and hides any function."
        )
    if setters:
        first = run.program.line(min(node.lineno for node in setters)).removesuffix(":")
        return f"`{name}` has no value yet. The first line that assigns to it is {quoted(first)}."
    known = ", ".join(f"`{other}`" for other in run.frame.f_locals if other.isidentifier())
    return f"No line of `{function.name}` sets `{name}`. Its variables here are {known}." if known else None


def _operands(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        is_target = isinstance(getattr(child, "ctx", None), ast.Store)
        is_method = isinstance(node, ast.Call) and child is node.func and isinstance(child, ast.Attribute)
        if is_target and isinstance(node, ast.AugAssign) and isinstance(child, ast.Name):
            yield child
        elif is_target or is_method or isinstance(child, ast.keyword | ast.Slice | ast.Tuple | ast.UnaryOp):
            yield from _operands(child)
        elif isinstance(child, ast.expr):
            yield child


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape} and type `{value.dtype}`"
    if isinstance(value, list | tuple | set | dict):
        if not value:
            return f"an empty {type(value).__name__}"
        items = f", `{brief(values.plain(value))}`" if len(value) <= MOST_ITEMS else ""
        return f"a {type(value).__name__} of {counted(len(value), 'item')}{items}"
    if isinstance(value, float):
        return f"the float {value:.7g}"
    return f"`{value!r}`" if isinstance(value, range | str) else brief(values.plain(value))
