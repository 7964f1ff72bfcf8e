"""Another constant, index or axis; a count that is one off."""

import ast
import math
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from grader.checks.diagnosis.edits import sentences as say
from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.syntax import called_name

WORDS = [
    ("full", "same", "valid"),
    ("C", "F"),
    ("left", "right"),
    ("ij", "xy"),
    ("constant", "edge", "wrap", "reflect", "symmetric"),
]
INFINITIES = ("np.inf", "math.inf", "float('inf')", 'float("inf")')
RANGES = ("range", "arange")
MOST_STATED_NUMBERS = 12


def edits(source: Source) -> Iterator[Edit]:
    stated = list(dict.fromkeys(re.findall(r"\d+\.\d+|\d\d+", source.statement)))[:MOST_STATED_NUMBERS]
    for node in source.reached(ast.Constant):
        match node.value:
            case bool(value):
                yield source.replace(1.5, say.OPTION, node, str(not value))
            case str(value):
                for other in (word for words in WORDS if value in words for word in words if word != value):
                    yield source.replace(1.5, say.OPTION, node, repr(other))
            case int() | float() | complex():
                yield from _constants(source, node, stated)
    for expression, form in source.values():
        if source.of(expression) in INFINITIES:
            yield source.replace_by_operation(
                1.5, "<old> has the wrong sign.", expression, f"-{source.of(expression)}"
            )
        elif form.is_whole_number and not isinstance(expression, ast.UnaryOp):
            cost = 1.6 if _is_count(source, expression) else 2.5
            for offset, fault in (("+ 1", "small"), ("- 1", "large")):
                text = f"{source.of(expression)} {offset}"
                yield source.replace_by_operation(cost, f"<old> is one too {fault} here.", expression, text)
    for call in source.reached(ast.Call):
        if called_name(call) in RANGES and len(call.args) == 1:
            yield source.replace(
                1.9,
                "<part> starts at 0, which is one too early.",
                call.args[0],
                f"1, {source.of(call.args[0])}",
            )
        elif called_name(call) in RANGES and len(call.args) == 2:
            match call.args:
                case [ast.Constant(1), ast.BinOp(count, ast.Add(), ast.Constant(1))]:
                    text = f"{source.of(call.func)}({source.of(count)})"
                    yield source.replace(1.4, "<old> counts from 1, where it must count from 0.", call, text)
    for subscript in source.reached(ast.Subscript):
        yield from _indices(source, subscript)


def _is_count(source: Source, node: ast.expr) -> bool:
    parent = source.parents[node]
    return isinstance(parent, ast.Slice | ast.Subscript | ast.Tuple) or called_name(parent) in RANGES


def _constants(source: Source, node: ast.Constant, stated: list[str]) -> Iterator[Edit]:
    parent, text = source.parents[node], source.of(node)
    value = node.value
    assert isinstance(value, int | float | complex)
    signed = parent if isinstance(parent, ast.UnaryOp) else node
    holder = source.parents[signed]
    is_axis = isinstance(holder, ast.keyword) and holder.arg == "axis"
    is_side = isinstance(holder, ast.Subscript) and source.of(holder.value).endswith(".shape")
    if is_axis or is_side:
        for axis in ("0", "1", "2"):
            yield source.replace(1 if axis != "2" else 1.4, say.AXIS, signed, axis)
        return
    if isinstance(value, complex):
        yield source.replace_by_operation(1.3, say.SIGN, node, f"-{text}")
        for factor in (2, 0.5):
            yield source.replace(1.7, say.NUMBER, node, f"{value.imag * factor:g}j")
        return
    others: dict[str, float] = {}
    if value == math.floor(min(value, 1e9)):
        whole = int(value)
        others = {str(whole + 1): 1.5, str(whole - 1): 1.5 if whole else 1.9}
        if signed is not node:
            yield source.replace(1.6, say.NUMBER, signed, "0")
        if isinstance(holder, ast.Assign | ast.Tuple):  # it may be the start of a running minimum or maximum
            others |= {'float("inf")': 2.2 if whole else 1.4, '-float("inf")': 2.2 if whole else 1.45}
    is_count = isinstance(value, int) and _is_count(source, signed)
    if value and not is_count:
        others = {f"{value * factor:.10g}": 2.2 for factor in (2, 0.5, 10, 0.1)} | others
        others = {f"(1 / {text})": 2.3, f"(-{text})": 2.1, f"{text}j": 2.6} | others
        if value == 2:
            others["np.sqrt(2)"] = 2.2
        if isinstance(value, float):
            others |= dict.fromkeys(_mistyped(text), 2.0)
        if text.startswith("3.14"):
            others["np.pi"] = 1
        if text.startswith("2.7"):
            others["np.e"] = 1
    if value not in (0, 1):
        for number in stated:
            likeness = SequenceMatcher(None, text, number).ratio()
            others[number] = min(others.get(number, 4), 2.6 - 1.5 * likeness)
    # Nobody writes `0 + x` or `x / 1`. Another edit takes such a term out.
    if isinstance(parent, ast.BinOp):
        others.pop("0", None)
        is_dividend = isinstance(parent.op, ast.Div) and parent.left is node
        if not isinstance(parent.op, ast.Add | ast.Sub) and not is_dividend:
            others.pop("1", None)
    for other, cost in others.items():
        is_start = other.endswith('("inf")')
        yield source.replace(
            cost,
            "<old> is a first record that the real values may never beat." if is_start else say.NUMBER,
            node,
            other,
        )


def _mistyped(text: str) -> Iterator[str]:
    """With two digits exchanged, one doubled or left out, or a zero put in."""
    for at in range(text.find(".") + 1, len(text) if "e" not in text else 0):
        yield text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :]
        yield from (text[:at] + digits + text[at + 1 :] for digits in ("", text[at] * 2, "0" + text[at]))


def _indices(source: Source, node: ast.Subscript) -> Iterator[Edit]:
    array, index = source.of(node.value), node.slice
    if isinstance(index, ast.Slice):
        bounds = [source.of(bound) if bound else "" for bound in (index.lower, index.upper)]
        if not index.step:
            yield source.replace(1.8, say.INDEX, index, f"{bounds[1]}:{bounds[0]}")
            for other in ("1:", ":-1", f":{bounds[1]}", f"1:{bounds[1]}"):
                yield source.replace(2.2, say.INDEX, index, other)
    elif isinstance(index, ast.Tuple):
        if len(index.elts) == 2:
            yield source.replace(2.6, say.INDEX, index, source.of(index.elts[0]))
    elif len(source.form(node.value).shape) >= 2:
        yield source.replace(
            1.6, "<part> picks a row, where a column is needed.", index, f":, {source.of(index)}"
        )
    if isinstance(node.value, ast.Subscript):
        outer, inner = source.of(node.value.slice), source.of(index)
        array = source.of(node.value.value)
        yield source.replace(
            1.3, "The two indices of <old> have changed places.", node, f"{array}[{inner}][{outer}]"
        )
        yield source.replace(
            1.8,
            "<old> indexes twice in a row, where it needs both indices at once.",
            node,
            f"{array}[{outer}, {inner}]",
        )
    elif not isinstance(index, ast.Slice | ast.Tuple) and source.form(index).is_whole_number:
        if source.of(index) != "0":  # `a[:0]` is just a way to write an empty list
            yield source.replace(
                2.2, "<part> picks one entry, where a slice is needed.", index, f":{source.of(index)}"
            )
        if isinstance(node.ctx, ast.Load) and not array.endswith(".shape"):
            yield source.replace(
                2.3, "<old> is the entry at a position, where the position is needed.", node, source.of(index)
            )
