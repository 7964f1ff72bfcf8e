"""Facts of Python's own lists, calls and operators."""

import ast
from collections.abc import Sized
from typing import Any

import numpy as np

from grader.checks import values
from grader.checks.calling import is_unchanged
from grader.checks.diagnosis.facts.watched_run import WatchedRun, share
from grader.checks.formatting import brief
from grader.checks.syntax import called_name

IN_PLACE = {"sort", "reverse", "append", "extend", "insert", "remove", "add", "update", "clear", "fill"}
# These are called for their effect as often as for their value.
WITH_AN_EFFECT = {"pop", "popitem", "popleft", "setdefault", "next", "heappop", "write"}


def gives_none(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    is_used = not isinstance(run.parents[node], ast.Expr | ast.ListComp | ast.BoolOp | ast.IfExp)
    match node:
        case ast.Call(ast.Attribute(owner, method)) if value is None and is_used and method in IN_PLACE:
            changed = node.args[0] if isinstance(run.value_of[owner], type) else owner
            return f"{run.quote(node)} changes {run.quote(changed)} itself, and gives `None`."
        case ast.Call(ast.Name("print")) if is_used:
            return "`print` shows a value, and gives `None`."
    return None


def not_called(run: WatchedRun, node: ast.Attribute, value: Any) -> str | None:
    is_method = callable(value) and isinstance(run.value_of[node.value], list | str | dict | np.ndarray)
    parent = run.parents[node]
    is_stored = isinstance(parent, ast.Assign) and "builtin_function_or_method" in run.outcome.detail
    if not is_method or not (is_stored or isinstance(parent, ast.Expr | ast.Return | ast.BinOp)):
        return None
    sentence = f"{run.quote(node)} is named, but not called: that takes `()`."
    if node.attr in IN_PLACE and not isinstance(parent, ast.Expr):
        return f"{sentence} Such a call changes {run.quote(node.value)} itself, and gives `None`."
    return sentence


def on_both_sides(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case ast.Compare(left, [_], [ast.BinOp(again, ast.Add() | ast.Sub())]):
            if ast.dump(left) == ast.dump(again) and run.value_of[left] is run.value_of[again]:
                return f"{run.quote(left)} has the same value on both sides of this test, so it cancels out."
    return None


def tuples_compared(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
            items = [run.value_of[left], run.value_of[right]]
        case ast.Call(ast.Name("sorted" | "max" | "min"), [whole], options) | ast.Call(
            ast.Attribute(whole, "sort"), [], options
        ):
            items = [] if any(option.arg == "key" for option in options) else run.value_of[whole]
        case _:
            return None
    if (
        isinstance(items, list)
        and items
        and all(type(item) is tuple and isinstance(item[0], str) for item in items)
    ):
        return (
            f"{run.quote(node)} compares whole tuples, "
            f"and those go by their first items, such as `{items[0][0]!r}`."
        )
    return None


def discarded(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    if value is None or values.first_opaque(values.plain(value)) and called_name(node) != "reversed":
        return None
    if isinstance(node, ast.Call):
        callee = run.value_of[node.func]
        is_own = getattr(callee, "__globals__", None) is run.frame.f_globals
        has_output = any(keyword.arg == "out" for keyword in node.keywords) or any(
            run.value_of.get(argument) is value for argument in node.args
        )
        if is_own or has_output or called_name(node) in WITH_AN_EFFECT:
            return None
    elif not isinstance(node, ast.BinOp | ast.Compare):
        return None
    return f"{run.quote(node)} gives a new value, which is not kept: it changes no variable."


def changed_input(run: WatchedRun, statement: ast.stmt) -> str | None:
    for name, (value, original) in run.inputs.items():
        if not is_unchanged(original, value):
            sentence = f"This line changes the caller's `{name}`."
            for other, held in run.frame.f_locals.items():
                if other != name and share(held, value):
                    return f"{sentence} `{other}` is not a copy of it: the two share their entries."
            return sentence
    return None


def two_names(run: WatchedRun, statement: ast.stmt) -> str | None:
    """`a = b = []`"""
    match statement:
        case ast.Assign([ast.Name(one), ast.Name(other), *_], value) if share(
            made := run.value_of[value], made
        ):
            return f"`{one}` and `{other}` are two names for one object, so a change to one shows in both."
    return None


def half_a_swap(run: WatchedRun, statement: ast.stmt) -> str | None:
    block = getattr(run.parents[statement], "body", [])
    match block[block.index(statement) :][:2] if statement in block else []:
        case [ast.Assign([first], second), ast.Assign([third], fourth)]:
            if (ast.unparse(third), ast.unparse(fourth)) == (ast.unparse(second), ast.unparse(first)):
                one, other = run.quote(first), run.quote(second)
                return (
                    f"This line overwrites {one}, so the next one only gives {other} its own value back. "
                    "The two are not swapped."
                )
    return None


def length_of_test(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case ast.Call(ast.Name("len"), [ast.Compare() as test]):
            return f"{run.quote(node)} is {value}: it counts the entries of {run.quote(test)}, True or False."
    return None


def zip_stops_early(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        # With a slice, as in `zip(a, a[1:])`, that is meant.
        case ast.Call(ast.Name("zip"), parts) if all(isinstance(part, ast.Name) for part in parts):
            lengths = {
                run.quote(part): len(held) for part in parts if isinstance(held := run.value_of[part], Sized)
            }
            if len(set(lengths.values())) > 1:
                short, long = min(lengths, key=lengths.__getitem__), max(lengths, key=lengths.__getitem__)
                return (
                    f"`zip` stops when {short} runs out, "
                    f"after {lengths[short]} of the {lengths[long]} items of {long}."
                )
    return None


def negative_index(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    if not isinstance(node, ast.Subscript) or not isinstance(
        run.value_of[node.value], list | tuple | str | np.ndarray
    ):
        return None
    for index in node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]:
        is_meant = not isinstance(index, ast.BinOp) or ast.unparse(index).startswith("-")
        if isinstance(at := run.value_of.get(index), int | np.integer) and at < 0 and not is_meant:
            return (
                f"{run.quote(index)} is {at} here, "
                f"and a negative index counts from the end of {run.quote(node.value)}."
            )
    return None


def operator_misread(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case ast.BinOp(_, ast.BitXor(), ast.Constant(2 | 3)):
            return f"In {run.quote(node)}, `^` is exclusive or. A power is written `**`."
        case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
            one, other = run.value_of[left], run.value_of[right]
            if one is not other and np.ndim(one) == np.ndim(other) == 0 and one == other:
                return (
                    f"The two sides of {run.quote(node)} are equal here, "
                    "but `is` asks whether they are one object."
                )
        case ast.BoolOp(
            ast.Or(),
            [ast.Compare(), ast.Constant(constant) | ast.List(constant) | ast.Tuple(constant) as alone],
        ):
            truth = "true" if constant else "false"
            return (
                f"In {run.quote(node)}, {run.quote(alone)} is not compared with anything. "
                f"On its own it counts as {truth}."
            )
    return None


def shared_rows(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case ast.BinOp(ast.List([_]), ast.Mult()) if len(value) > 1 and isinstance(value[0], list):
            return (
                f"{run.quote(node)} holds one and the same list {len(value)} times, "
                "so a change to one shows in all."
            )
    return None


def set_loses_order(run: WatchedRun, node: ast.expr, value: Any) -> str | None:
    match node:
        case ast.Call(ast.Name("list"), [ast.Call(ast.Name("set"), [items])]) if value == run.outcome.value:
            if value != list(dict.fromkeys(run.value_of[items])):
                return (
                    "A set does not keep the order of its items: "
                    f"{run.quote(node)} is `{brief(values.plain(value))}`."
                )
    return None


FINDERS = (
    gives_none,
    on_both_sides,
    tuples_compared,
    length_of_test,
    zip_stops_early,
    negative_index,
    operator_misread,
    shared_rows,
    set_loses_order,
)
