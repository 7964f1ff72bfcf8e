"""Facts of NumPy's types, shapes and indexing."""

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checks.diagnosis.facts.watched_run import WatchedRun
from grader.checks.entries import flattened
from grader.checks.formatting import brief
from grader.checks.syntax import called_name

ARITHMETIC: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("−", operator.sub),
    ast.Mult: ("·", operator.mul),
    ast.Pow: ("**", operator.pow),
}


def _is_narrow(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "iu" and value.itemsize < 4


def _first(mask: Any, *arrays: Any) -> list[str]:
    """The entries of the arrays at the first place where the mask holds."""
    return [brief(np.broadcast_to(array, np.shape(mask)).flat[np.argmax(mask)].item()) for array in arrays]


def _wrapped(kind: ast.operator, left: Any, right: Any, result: Any) -> str | None:
    if type(kind) not in ARITHMETIC or not _is_narrow(result):
        return None
    symbol, operate = ARITHMETIC[type(kind)]
    wraps = operate(np.asarray(left, float), np.asarray(right, float)) != result
    if not wraps.any():
        return None
    one, other, got = _first(wraps, left, right, result)
    return f"is worked out in `{result.dtype}`, where {one} {symbol} {other} wraps round to {got}."


def wraps_round(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    if not _is_narrow(value):
        return None
    match node:
        case ast.BinOp(left, kind, right):
            if words := _wrapped(kind, run.value_of[left], run.value_of[right], value):
                return f"{run.quote(node)} {words}"
        case ast.Call(ast.Name("sum"), [items]) if isinstance(run.value_of[items], np.ndarray | list):
            if (wraps := (exact := np.sum(run.value_of[items], axis=0, dtype=float)) != value).any():
                total, got = _first(wraps, exact, value)
                return f"{run.quote(node)} adds up in `{value.dtype}`, where {total} wraps round to {got}."
        case ast.Call(ast.Attribute(source, "astype")) | ast.Call(ast.Attribute(_, "uint8"), [source]):
            if (wraps := np.abs(np.real(run.value_of[source]) - value.astype(float)) >= 1).any():
                before, after = _first(wraps, run.value_of[source], value)
                return f"The conversion to `{value.dtype}` wraps {before} round to {after}."
    return None


def not_finite(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    if not isinstance(node, ast.BinOp | ast.Call) or not isinstance(value, np.ndarray | np.inexact):
        return None
    if not_finite not in run.memory:  # whether the answer's result holds nan or inf
        result = flattened(run.outcome.value)
        run.memory[not_finite] = result is not None and not np.isfinite(result).all()
    if not run.memory[not_finite] or np.isfinite(value).all():
        return None
    given = [node.left, node.right] if isinstance(node, ast.BinOp) else node.args
    # In `a.mean(0)` the operand is `a`, and not the axis.
    owner = node.func.value if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else None
    if owner and isinstance(run.value_of.get(owner), np.ndarray):
        given = [owner]
    if not given or not all(np.isfinite(run.value_of[operand]).all() for operand in given):
        return None
    odd = ~np.isfinite(value)
    if empty := [operand for operand in given if np.size(run.value_of[operand]) == 0]:
        return f"{run.quote(node)} gives {_first(odd, value)[0]}, since {run.quote(empty[0])} is empty."
    if given == [owner]:
        return None
    entries = [
        f"{run.quote(operand)} is {_first(odd, run.value_of[operand])[0]}"
        for operand in given
        if not isinstance(operand, ast.Constant)
    ]
    where = f" where {' and '.join(entries)}" if entries else ""
    return f"{run.quote(node)} gives {_first(odd, value)[0]}{where}."


def column_meets_row(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub(), right) if (
            isinstance(value, np.ndarray) and value.ndim == 2
        ):
            shapes, n = (np.shape(run.value_of[left]), np.shape(run.value_of[right])), len(value)
            is_meant = "None" in ast.unparse(node) or "newaxis" in ast.unparse(node)
            if n > 1 and set(shapes) == {(n, 1), (n,)} and not is_meant:
                return (
                    f"{run.quote(left)} has the shape {shapes[0]} and {run.quote(right)} has {shapes[1]}, "
                    f"so {run.quote(node)} is a table of all {n} × {n} pairs."
                )
    return None


def vector_transposed(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case (
            ast.BinOp(left, ast.Mult() | ast.MatMult(), right)
            | ast.Call(ast.Attribute(_, "dot" | "matmul"), [left, right])
            | ast.Call(ast.Attribute(left, "dot"), [right])
        ):
            is_entrywise = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
            # `a.T @ b` is a common way to write a dot product.
            for side in (left, right) if is_entrywise else (right,):
                match side:
                    case ast.Attribute(vector, "T") if (
                        np.ndim(run.value_of[left]) == np.ndim(run.value_of[right]) == 1
                    ):
                        result = "a vector" if is_entrywise else "one number"
                        return (
                            f"{run.quote(vector)} has one axis, so `.T` does nothing to it: "
                            f"{run.quote(node)} is {result}, not a matrix."
                        )
    return None


def inverted_by_entry(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case ast.BinOp(ast.Constant(1), ast.Div(), matrix) | ast.BinOp(
            matrix, ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(1))
        ):
            held = run.value_of[matrix]
            is_square = type(held) is np.ndarray and held.ndim == 2 and 1 < len(held) == held.shape[1]
            if (
                is_square
                and held.dtype.kind == "f"
                and np.allclose(held, held.T)
                and np.linalg.eigvalsh(held).min() > 0
            ):
                return f"{run.quote(node)} inverts each entry on its own. That is not the matrix inverse."
    return None


def complex_compared(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
            for side in (left, right):
                if isinstance(run.value_of[side], np.ndarray | np.generic) and np.iscomplexobj(
                    run.value_of[side]
                ):
                    return (
                        f"{run.quote(side)} is complex, "
                        f"so {run.quote(node)} goes by its real part, not its magnitude."
                    )
    return None


def one_branch_for_all(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    branch = run.parents[node]
    if (
        not isinstance(node, ast.Call)
        or called_name(node) not in ("all", "any")
        or not isinstance(branch, ast.If)
    ):
        return None
    tests = run.value_of[node.args[0] if node.args else node.func.value]  # type: ignore[attr-defined]
    is_mixed = isinstance(tests, np.ndarray) and tests.any() and not tests.all()
    has_two_ways = branch.orelse or isinstance(branch.body[-1], ast.Return)
    if is_mixed and has_two_ways and tests.shape == getattr(run.case.expected, "shape", None):
        count = f"{np.count_nonzero(tests)} of its {tests.size} entries"
        return f"{run.quote(node)} chooses one branch for the whole array, though the test holds for {count}."
    return None


def updated_in_narrow_type(run: WatchedRun, statement: ast.stmt, value: Any) -> str | None:
    if not isinstance(statement, ast.AugAssign) or type(statement.op) not in ARITHMETIC:
        return None
    before = run.evaluate(statement.target)
    if not _is_narrow(before):
        return None
    words = _wrapped(statement.op, before, value, ARITHMETIC[type(statement.op)][1](before, value))
    return f"{run.quote(statement.target)} {words}" if words else None


def lost_in_storing(run: WatchedRun, statement: ast.Assign | ast.AugAssign, value: Any) -> str | None:
    target = statement.target if isinstance(statement, ast.AugAssign) else statement.targets[0]
    if not isinstance(target, ast.Subscript) or not isinstance(
        array := run.evaluate(target.value), np.ndarray
    ):
        return None
    given, name = np.asarray(value), run.quote(target.value)
    if array.dtype.kind == "f" and given.dtype.kind == "c" and (lost := np.abs(given.imag) > 1e-6).any():
        return (
            f"{name} holds real numbers, so {_first(lost, given)[0]} "
            "loses its imaginary part when it is stored."
        )
    if array.dtype.kind in "iu" and given.dtype.kind in "if":
        stored = given.astype(array.dtype)
        # Cutting a fraction off may be meant where whole numbers are asked for.
        if np.array_equal(given, stored):
            return None
        expected = flattened(run.case.expected)
        wants_fractions = expected is not None and (expected.real % 1).any()
        if (lost := np.abs(given - stored) >= (1e-6 if wants_fractions else 1)).any():
            before, after = _first(lost, given, stored)
            return f"{name} is an array of `{array.dtype}`, so {before} goes into it as {after}."
    return None


def repeated_index(run: WatchedRun, statement: ast.stmt, value: Any) -> str | None:
    match statement:
        case ast.AugAssign(ast.Subscript(array, index), ast.Add() | ast.Sub()):
            places = run.value_of.get(index)
            if isinstance(places, np.ndarray) and places.dtype.kind in "iu" and places.size:
                found, counts = np.unique(places, return_counts=True)
                if counts.max() > 1:
                    return (
                        f"{run.quote(index)} holds the index {found[counts.argmax()]} more than once, "
                        f"but this line changes that entry of {run.quote(array)} only once."
                    )
    return None


FINDERS = (
    wraps_round,
    not_finite,
    column_meets_row,
    vector_transposed,
    inverted_by_entry,
    complex_compared,
    one_branch_for_all,
)
OF_ASSIGNMENTS = (repeated_index, updated_in_narrow_type, lost_in_storing)
