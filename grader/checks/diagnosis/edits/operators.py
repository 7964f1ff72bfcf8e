"""Another operator, sign or comparison; operands exchanged or left out."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.checks.diagnosis.edits import sentences as say
from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.formatting import quoted
from grader.checks.syntax import names_in

CONFUSED: dict[str, dict[str, float]] = {
    "+": {"-": 1, "*": 2.2},
    "-": {"+": 1, "/": 2.6, "*": 2.6},
    "*": {"/": 1.4, "+": 2, "-": 2.8},
    "/": {"*": 1.4, "//": 1.6, "-": 2.8},
    "//": {"/": 1, "%": 2.5},
    "%": {"//": 2, "/": 2},
    "**": {"*": 1.8},
    "^": {"**": 0.5},
    "@": {"*": 1.4},
    "&": {"|": 1.4},
    "|": {"&": 1.4},
}
ONE_OVER, POWER_MINUS_ONE = {("/", "1"), ("/", "1.0")}, {("**", "-1"), ("**", "-1.0")}
COMPARISONS = {
    "<": {"<=": 1, ">": 1.1, ">=": 1.6, "!=": 2.2, "==": 2.4},
    "<=": {"<": 1, ">=": 1.1, ">": 1.6, "==": 2},
    ">": {">=": 1, "<": 1.1, "<=": 1.6, "!=": 2.2, "==": 2.4},
    ">=": {">": 1, "<=": 1.1, "<": 1.6, "==": 2},
    "==": {"!=": 1.4, ">=": 1.8, "<=": 1.8, ">": 2.4, "<": 2.4},
    "!=": {"==": 1.4, ">": 2.2, "<": 2.2},
    "is": {"==": 1.2},
    "in": {"not in": 1.6},
    "not in": {"in": 1.6},
}


def edits(source: Source) -> Iterator[Edit]:
    for operation in source.reached(ast.BinOp):
        yield from _arithmetic(source, operation)
    for update in source.reached(ast.AugAssign):
        yield from _updates(source, update)
    for comparison in source.reached(ast.Compare):
        yield from _comparisons(source, comparison)
    for logic in source.reached(ast.BoolOp):
        yield from _logic(source, logic)
    for unary in source.reached(ast.UnaryOp):
        start = source.span(unary)[0]
        if not isinstance(source.parents[unary], ast.keyword):
            sentence = f"The <old> of {quoted(source.of(unary))} does not belong here."
            yield source.edit(1.2, sentence, (start, source.outer_span(unary.operand)[0], ""))
    for choice in source.reached(ast.IfExp):
        yield source.exchange(1.6, choice.body, choice.orelse)


def _comparisons(source: Source, comparison: ast.Compare) -> Iterator[Edit]:
    for left, right in pairwise([comparison.left, *comparison.comparators]):
        start, end = source.operator_span(left, right)
        if left is not comparison.left and (source.text[start:end], source.of(right)) == ("==", "True"):
            sentence = "In <part>, `== True` applies only to the value before it, not to the whole test."
            yield source.edit(0.8, sentence, (source.outer_span(left)[1], source.span(right)[1], ""))
            continue
        for other, cost in COMPARISONS.get(source.text[start:end], {}).items():
            yield source.edit(cost, _about_comparing(source.text[start:end], other), (start, end, other))
    match comparison:
        case ast.Compare(items, [ast.Eq() | ast.Is()], [ast.Tuple([]) | ast.List([])]):
            sentence = "<old> knows only one kind of empty: an empty list is not equal to an empty tuple."
            sentence = sentence.replace("<old>", quoted(source.of(comparison)))
            whole = source.parents[comparison]
            # In `a == () or []` the second half has to go too.
            is_half = isinstance(whole, ast.BoolOp) and source.of(whole.values[-1]) in ("[]", "()")
            yield source.replace(
                1.2, sentence, whole if is_half else comparison, f"len({source.of(items)}) == 0"
            )
        case ast.Compare(count, [ast.GtE() | ast.Lt() as kind], [ast.Constant(int(bound))]) if bound > 1:
            test = f"{source.atom(count)} {'==' if isinstance(kind, ast.Lt) else '!='} {bound - 1}"
            sentence = f"<old> decides wrongly when {quoted(source.of(count))} is below {bound - 1}."
            yield source.replace(2.2, sentence, comparison, test)


def _logic(source: Source, logic: ast.BoolOp) -> Iterator[Edit]:
    other, entrywise = ("or", " & ") if isinstance(logic.op, ast.And) else ("and", " | ")
    yield source.edit(1.3, say.OPERATOR, (*source.operator_span(*logic.values[:2]), other))
    sentence = "`and` and `or` decide once, not for each entry, in <old>."
    yield source.replace(1.5, sentence, logic, entrywise.join(map(source.atom, logic.values)))
    for kept in logic.values:
        yield source.replace(2.6, "<old> has a condition too many.", logic, source.of(kept))


def _about_comparing(old: str, new: str) -> str:
    if old[0] == new[0]:
        return say.EQUALITY
    return say.REVERSED if {old[0], new[0]} == {"<", ">"} else say.COMPARISON


def _arithmetic(source: Source, node: ast.BinOp) -> Iterator[Edit]:
    start, end = source.operator_span(node.left, node.right)
    symbol = source.text[start:end]
    left, right = source.form(node.left), source.form(node.right)
    for other, cost in CONFUSED.get(symbol, {}).items():
        sentence = say.SIGN if {symbol, other} == {"+", "-"} else say.OPERATOR
        yield source.edit(cost, sentence, (start, end, other))
    if symbol == "*" and left.shape and right.shape:
        yield source.edit(
            1, "<part> multiplies entry by entry, where a matrix product is needed.", (start, end, "@")
        )
    if symbol == "*" and _is_safe_as_a_power(source, node):
        yield source.edit(1.6 if source.of(node.right) == "2" else 2.2, say.OPERATOR, (start, end, "**"))
    if symbol in ("*", "@") and len(left.shape) == len(right.shape) == 1:
        sentence = "<old> does not multiply every entry of one vector with every entry of the other."
        yield source.replace(2, sentence, node, f"np.outer({source.of(node.left)}, {source.of(node.right)})")
    if symbol == "+" and "s" in (left.kind, right.kind):
        for side in (node.left, node.right):
            yield source.replace(
                1.5, "<old> is one item, but `+` joins two lists.", side, f"[{source.of(side)}]"
            )
    if symbol in ("-", "/", "@") or (symbol == "**" and "f" in (left.kind, right.kind)):
        operands = (source.atom(node.right), symbol, source.atom(node.left))
        yield source.replace(
            1.4, f"The two sides of the `{symbol}` in <old> have changed places.", node, " ".join(operands)
        )
    if (symbol, source.of(node.left)) in ONE_OVER or (symbol, source.of(node.right)) in POWER_MINUS_ONE:
        matrix = node.right if symbol == "/" else node.left
        if len(source.form(matrix).shape) == 2:
            yield source.replace(
                1.3,
                "<old> stands where the matrix inverse is needed.",
                node,
                f"np.linalg.inv({source.of(matrix)})",
            )
    for kept, dropped in ((node.left, node.right), (node.right, node.left)):
        first, last = source.outer_span(kept)
        is_offset = symbol in "+-" and isinstance(dropped, ast.Constant) and kept is node.left
        cost = 1.4 if is_offset else 2.1 if kept is node.left or symbol in "+*" else 2.5
        term = [symbol, source.atom(dropped)] if kept is node.left else [source.atom(dropped), symbol]
        sentence = f"The `{' '.join(term)}` of <old> does not belong here."
        yield source.replace(cost, sentence, node, source.text[first:last])


def _is_safe_as_a_power(source: Source, node: ast.BinOp) -> bool:
    """Python's integers have no limit, and one long power cannot be interrupted."""
    if "f" in (source.form(node.left).kind, source.form(node.right).kind):
        return True
    statement = source.statement_of(node)
    targets = [*getattr(statement, "targets", []), *filter(None, [getattr(statement, "target", None)])]
    feeds_itself = any(names_in(target) & names_in(node) for target in targets)
    return source.of(node.right) in ("2", "3") and not feeds_itself


def _updates(source: Source, node: ast.AugAssign) -> Iterator[Edit]:
    start, end = source.operator_span(node.target, node.value)
    symbol = source.text[start : end - 1]
    for other, cost in CONFUSED.get(symbol, {}).items():
        sentence = say.SIGN if {symbol, other} == {"+", "-"} else say.OPERATOR
        yield source.edit(cost, sentence, (start, end - 1, other))
    yield source.edit(1.7, "<old> builds on the old value, where that should be replaced.", (start, end, "="))
    target = source.of(node.target)
    if symbol == "+" and source.form(node.target).kind == "s":
        for item in (f"[{source.of(node.value)}]", f"({source.of(node.value)},)"):
            sentence = f"<old> is one item, but `+=` adds the items of a list or a tuple to `{target}`."
            yield source.replace(1.2, sentence, node.value, item)
    if source.form(node.target).shape:
        kind = "list" if source.form(node.target).kind == "s" else "array"
        sentence = f"`{symbol}=` works on the {kind} `{target}` itself, where a new one is needed."
        yield source.replace(1.1, sentence, node, f"{target} = {target} {symbol} {source.atom(node.value)}")
