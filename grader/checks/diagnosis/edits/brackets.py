"""Brackets added, removed or moved."""

import ast
from collections.abc import Iterator
from itertools import combinations

from grader.checks.diagnosis.edits import sentences as say
from grader.checks.diagnosis.edits.source import Edit, Source, Span
from grader.checks.syntax import nodes_in

MOST_OPERANDS = 8


def edits(source: Source) -> Iterator[Edit]:
    for node in source.reached(ast.BinOp):
        parent = source.parents[node]
        if not isinstance(parent, ast.BinOp) or source.is_bracketed(node):
            yield from _regrouped(source, node)
        yield from _calls_extended(source, node)
    for call in source.reached(ast.Call):
        yield from _call_narrowed(source, call)
    for attribute in source.reached(ast.Attribute):
        if isinstance(inner := attribute.value, ast.BinOp):
            yield source.edit(2, say.BRACKETS, (*source.outer_span(inner), source.of(inner)))
    for comparison in source.reached(ast.Compare):
        match comparison:
            case ast.Compare(comparators=[ast.BinOp(left, ast.BitAnd() | ast.BitOr(), right), _]):
                start, end = source.span(comparison)
                opened = [(at, at, "(") for at in (start, source.span(right)[0])]
                closed = [(at, at, ")") for at in (source.span(left)[1], end)]
                yield source.edit(1, say.BRACKETS, *opened, *closed)


def _operands(source: Source, node: ast.expr, opened: tuple[ast.expr, ...]) -> list[ast.expr]:
    """The operands of a chain such as `a + b * c`. A bracketed part counts as one, unless in `opened`."""
    if isinstance(node, ast.BinOp) and (node in opened or not source.is_bracketed(node)):
        return _operands(source, node.left, opened) + _operands(source, node.right, opened)
    return [node]


def _groups(source: Source, operands: list[ast.expr]) -> Iterator[Span]:
    for first, last in combinations(operands[:MOST_OPERANDS], 2):
        end = source.outer_span(last)[1]
        yield source.outer_span(first)[0], end
        if isinstance(first, ast.UnaryOp) and not source.is_bracketed(first):
            yield source.outer_span(first.operand)[0], end


def _regrouped(source: Source, node: ast.BinOp) -> Iterator[Edit]:
    operands = _operands(source, node, (node,))
    grouped = set(map(source.span, nodes_in(node, ast.BinOp)))
    for start, end in _groups(source, operands):
        if (start, end) not in grouped:
            yield source.edit(1.3, say.BRACKETS, (start, start, "("), (end, end, ")"))
    for inner in operands:
        if isinstance(inner, ast.BinOp):
            (left, right), (first, last) = source.outer_span(inner), source.span(inner)
            opening, closing = (left, first, ""), (last, right, "")
            yield source.edit(1.8, say.BRACKETS, opening, closing)
            for start, end in _groups(source, _operands(source, node, (node, inner))):
                if start == first and end != last:
                    yield source.edit(1.8, say.BRACKETS, closing, (end, end, ")"))
                elif end == last and start != first:
                    yield source.edit(2, say.BRACKETS, opening, (start, start, "("))
    for index, operand in enumerate(operands[1:], 1):
        # `a - b.sum()` for `(a - b).sum()`
        method = operand.func if isinstance(operand, ast.Call) else operand
        if isinstance(method, ast.Attribute) and source.form(method.value).is_numeric:
            start, end = source.outer_span(operands[index - 1])[0], source.outer_span(method.value)[1]
            yield source.edit(1.9, say.BRACKETS, (start, start, "("), (end, end, ")"))


def _calls_extended(source: Source, node: ast.BinOp) -> Iterator[Edit]:
    """`f(a) / b` for `f(a / b)`."""
    start, end = source.operator_span(node.left, node.right)
    symbol = source.text[start:end]
    inner = node.left
    while isinstance(inner, ast.BinOp) and not source.is_bracketed(inner):
        inner = inner.right
    if isinstance(inner, ast.Call) and inner.args:
        argument, operand = inner.args[0], source.atom(node.right)
        removal = (source.outer_span(node.left)[1], source.span(node)[1], "")
        for text in dict.fromkeys([source.of(argument), source.atom(argument)]):
            yield source.edit(
                1.7, say.BRACKETS, (*source.span(argument), f"{text} {symbol} {operand}"), removal
            )
    if isinstance(node.right, ast.Call) and node.right.args:
        argument = node.right.args[0]
        text = f"{source.atom(node.left)} {symbol} {source.atom(argument)}"
        removal = (source.span(node)[0], source.outer_span(node.right)[0], "")
        yield source.edit(2.2, say.BRACKETS, removal, (*source.span(argument), text))


def _call_narrowed(source: Source, call: ast.Call) -> Iterator[Edit]:
    """`f(a / b)` for `f(a) / b`.

    These cost more than leaving the call out, since they may only make it idle, as in `round(7) / 3`.
    """
    if not call.args:
        return
    argument, (start, end) = call.args[0], source.span(call)
    first, last = source.span(argument)
    before, after = source.text[start:first], source.text[last:end]
    match argument:
        case ast.BinOp(left, _, right):
            symbol = source.text[slice(*source.operator_span(left, right))]
            outside = f"{before}{source.of(left)}{after} {symbol} {source.atom(right)}"
            yield source.replace_by_operation(1.95, say.BRACKETS, call, outside)
            outside = f"{source.atom(left)} {symbol} {before}{source.of(right)}{after}"
            yield source.replace_by_operation(2.3, say.BRACKETS, call, outside)
        case ast.UnaryOp(ast.USub(), operand):
            yield source.replace_by_operation(
                2.2, say.BRACKETS, call, f"-{before}{source.of(operand)}{after}"
            )
        case ast.Call(args=[innermost, *_]):
            a, b = source.span(innermost)
            swapped = f"{source.text[first:a]}{before}{source.text[a:b]}{after}{source.text[b:last]}"
            yield source.replace(2.1, "The two calls of <old> are made in the wrong order.", call, swapped)
    if len(call.args) == 2 and not call.keywords:
        # `np.zeros(m, n)` for `np.zeros((m, n))`, and `norm(a, b)` for `norm(a - b)`
        both = source.text[first : source.span(call.args[1])[1]]
        difference = f"{before}{' - '.join(map(source.atom, call.args))})"
        if source.form(call).kind == "?":
            yield source.replace(
                1.2, "<old> has two arguments, where one pair is needed.", call, f"{before}({both}))"
            )
            yield source.replace(
                1.8, "<old> has two arguments, where their difference is needed.", call, difference
            )
