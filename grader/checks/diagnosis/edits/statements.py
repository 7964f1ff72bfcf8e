"""A whole line that is indented wrongly, out of order, superfluous or missing."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.checks.diagnosis.edits.source import Change, Edit, Source
from grader.checks.formatting import quoted
from grader.checks.suite import empty_parameters
from grader.checks.syntax import LOOPS, called_name, names_in

BRANCHING = (*LOOPS, ast.If)
# By the number of statements that move.
ALSO = {1: "", 2: " So does the next statement.", 3: " So do the next two statements."}


def edits(source: Source) -> Iterator[Edit]:
    for holder in source.statements:
        for block in (getattr(holder, "body", []), getattr(holder, "orelse", [])):
            if block and all(_starts_its_line(source, node) for node in [holder, *block]):
                yield from _moved_out(source, holder, block)
                yield from _moved_in_or_down(source, block)
                yield from _added(source, holder, block)
                yield from _given_up_too_early(source, holder, block)
        if isinstance(holder, ast.FunctionDef) and holder.name == source.spec.name:
            yield from _guarded(source, holder)
    for statement in source.statements:
        if statement.lineno in source.seen.visits:
            yield from _rewritten(source, statement)
            yield from _removed(source, statement)


def _starts_its_line(source: Source, node: ast.stmt) -> bool:
    return not _margin(source, node).strip()


def _margin(source: Source, node: ast.stmt) -> str:
    return source.program.lines[node.lineno - 1][: node.col_offset]


def _heading(source: Source, node: ast.stmt) -> str:
    return quoted(source.program.line(node.lineno).removesuffix(":"))


def _lines(source: Source, first: ast.stmt, last: ast.stmt) -> tuple[int, int]:
    return source.line_starts[first.lineno - 1], source.line_starts[last.end_lineno or 0]


def _indented(source: Source, statements: list[ast.stmt], like: ast.stmt) -> Change:
    start, end = _lines(source, statements[0], statements[-1])
    old, new = _margin(source, statements[0]), _margin(source, like)
    lines = source.text[start:end].splitlines(keepends=True)
    return start, end, "".join(new + line.removeprefix(old) for line in lines)


def _moved_out(source: Source, holder: ast.stmt, block: list[ast.stmt]) -> Iterator[Edit]:
    if isinstance(holder, BRANCHING):
        outer: ast.stmt = holder
        while isinstance(outer, BRANCHING) and outer.end_lineno == block[-1].end_lineno:
            for count in range(1, min(len(block), 4)):
                cost = 0.8 if isinstance(block[-1], ast.Return) else 1.3
                sentence = (
                    f"This line is inside {_heading(source, outer)}, but belongs after it.{ALSO[count]}"
                )
                yield source.edit(cost + 0.2 * count, sentence, _indented(source, block[-count:], outer))
            outer = source.parents[outer]
    if isinstance(holder, LOOPS):
        before = source.line_starts[holder.lineno - 1]
        for statement in block[:2]:
            if isinstance(statement, ast.Assign) and len(block) > 1:
                start, end, text = _indented(source, [statement], holder)
                name = source.of(statement.targets[0])
                heading = _heading(source, holder)
                sentence = f"`{name}` is set afresh in every iteration of {heading}, not once before it."
                yield source.edit(1.6, sentence, (start, end, ""), (before, before, text))


def _moved_in_or_down(source: Source, block: list[ast.stmt]) -> Iterator[Edit]:
    for index, (first, second) in enumerate(pairwise(block)):
        inner = first
        while isinstance(inner, BRANCHING):
            inner = (inner.orelse or inner.body)[-1]
            if _starts_its_line(source, inner):
                for count in (1, 2):
                    change = _indented(source, block[index + 1 : index + 1 + count], inner)
                    sentence = (
                        f"This line comes after {_heading(source, source.parents[inner])}, "
                        f"but belongs inside it.{ALSO[len(block[index + 1 : index + 1 + count])]}"
                    )
                    yield source.edit(1.3 + 0.2 * count, sentence, change)
        if isinstance(second, LOOPS) and _starts_its_line(source, second.body[0]):
            inside = source.line_starts[second.body[0].lineno - 1]
            for setting in (node for node in block[: index + 1] if isinstance(node, ast.Assign)):
                start, end, text = _indented(source, [setting], second.body[0])
                name = source.of(setting.targets[0])
                sentence = f"`{name}` is not set afresh for each iteration of {_heading(source, second)}."
                yield source.edit(1.7, sentence, (start, end, ""), (inside, inside, text))
        if names_in(first) & names_in(second) and not isinstance(second, ast.Return):
            (a, b), (c, d) = _lines(source, first, first), _lines(source, second, second)
            sentence = f"This line comes before {_heading(source, second)}, but belongs after it."
            yield source.edit(2.35, sentence, (a, b, source.text[c:d]), (c, d, source.text[a:b]))


def _given_up_too_early(source: Source, holder: ast.stmt, block: list[ast.stmt]) -> Iterator[Edit]:
    """`else: return False` at the end of a loop that searches."""
    match holder, block[-1]:
        case ast.For() | ast.While(), ast.If(orelse=[ast.Return() as giving_up]) as branch:
            start, end = (_lines(source, last, last)[1] for last in (branch.body[-1], giving_up))
            sentence = "This `return` gives up the first time that the test fails. It belongs after the loop."
            change = start, end, f"{_margin(source, holder)}{source.of(giving_up)}\n"
            yield source.edit(1.0, sentence, change, line=giving_up.lineno)


def _guarded(source: Source, function: ast.FunctionDef) -> Iterator[Edit]:
    first = function.body[1 if ast.get_docstring(function) and len(function.body) > 1 else 0]
    own_names = dict(zip(source.spec.parameters, function.args.args, strict=False))
    for name in empty_parameters(source.spec, source.case) if source.spec.reveal else []:
        if name in own_names and _starts_its_line(source, first):
            at = source.line_starts[first.lineno - 1]
            margin, own = _margin(source, first), own_names[name].arg
            guard = f"{margin}if len({own}) == 0:\n{margin * 2}return {source.case.expected!r}\n"
            yield source.edit(
                1.45, f"The function goes wrong when `{own}` is empty.", (at, at, guard), line=function.lineno
            )


def _added(source: Source, holder: ast.stmt, block: list[ast.stmt]) -> Iterator[Edit]:
    last = block[-1]
    end, margin, variables = _lines(source, last, last)[1], _margin(source, last), source.variables(last)

    def appended(cost: float, sentence: str, text: str, line: int = last.lineno) -> Edit:
        return source.edit(cost, sentence, (end, end, f"{margin}{text}\n"), line=line)

    if isinstance(holder, ast.FunctionDef) and not isinstance(last, ast.Return):
        ending = "When this is done, the function ends with no `return`."
        # An input that has been used up would pass for an empty result.
        is_empty = isinstance(source.case.expected, list) and not source.case.expected
        for name in (
            name for name in reversed(variables) if not (is_empty and name in source.parameters(last))
        ):
            yield appended(1.5, ending, f"return {name}")
        if isinstance(last, BRANCHING):
            lengths = [f"len({name})" for name, form in variables.items() if form.kind == "s"]
            is_yes_or_no = isinstance(source.case.expected, bool)
            for result in ("False", "True") if is_yes_or_no else (*lengths, "0", "[]"):
                yield appended(1.7, ending, f"return {result}")
    elif isinstance(last, ast.Return) and last.value and len(block) > 1 and isinstance(block[-2], ast.For):
        if names_in(last) & names_in(block[-2].target):
            sentence = "When the loop runs to its end, <old> is not the value to return."
            for name in (name for name, form in variables.items() if form.kind == "s"):
                yield source.replace(2.0, sentence, last.value, f"len({name})")
    elif isinstance(holder, ast.While):
        # An update that is there already is more likely misplaced or wrong than missing.
        updated = {source.of(node.target) for node in source.statements if isinstance(node, ast.AugAssign)}
        # A test that already changes from iteration to iteration has no need of a new counter.
        moving = names_in(holder.test) & _resized(holder)
        for name in [] if moving else sorted(names_in(holder.test) & variables.keys()):
            cost = 2.2 if name in updated else 0.9
            for step in ("+=", "-="):
                yield appended(
                    cost,
                    f"`{name}` does not move on in every iteration of this loop.",
                    f"{name} {step} 1",
                    holder.lineno,
                )
    elif isinstance(holder, ast.If) and source.is_in_loop(holder):
        match holder.test:
            case ast.Compare(left, _, [right]):
                for record, value in ((left, right), (right, left)):
                    if isinstance(record, ast.Name):
                        sentence = f"`{record.id}` is not brought up to date when this test holds."
                        yield appended(1.8, sentence, f"{record.id} = {source.of(value)}", holder.lineno)
        yield appended(2.2, "The loop goes on after this line, where it should stop.", "break")
        for update in source.reached(ast.AugAssign):
            if isinstance(update.target, ast.Name):
                sentence = f"`{update.target.id}` does not start again from 0 after this line."
                yield appended(2.1, sentence, f"{update.target.id} = 0")


def _resized(loop: ast.While) -> set[str]:
    """The lists that every iteration makes longer or shorter."""
    names = set()
    for statement in loop.body:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "pop" | "remove"))):
                names.add(name)
    return names


def _rewritten(source: Source, node: ast.stmt) -> Iterator[Edit]:
    match node:
        case ast.Break():
            yield source.replace(
                1.8, "This ends the whole loop, where only one iteration should end.", node, "continue"
            )
        case ast.Continue() | ast.Pass():
            yield source.replace(
                1.6, "The loop goes on after this line, where it should stop.", node, "break"
            )
        case ast.Assign([target], value):
            start, end = source.operator_span(target, value)
            if isinstance(value, ast.UnaryOp) and source.span(value)[0] == end:
                yield source.edit(
                    0.8,
                    "<old> sets the variable to a signed value: the two signs have changed places.",
                    (start, end + 1, f"{source.text[end]}="),
                )
            elif source.is_in_loop(node) and source.of(target) not in names_in(value):
                yield source.edit(
                    1.3,
                    f"Each iteration overwrites `{source.of(target)}`, where it should add to it.",
                    (start, end, "+="),
                )
            if isinstance(value, ast.Call) and called_name(value) in ("append", "sort", "reverse", "insert"):
                yield source.replace(
                    1,
                    f"`{source.of(target)}` is overwritten with what `{called_name(value)}` returns.",
                    node,
                    source.of(value),
                )
        case ast.Return(ast.Tuple(parts)):
            for part in parts:
                yield source.replace(
                    1.9, f"Only `{source.of(part)}` is asked for.", node, f"return {source.of(part)}"
                )
        case ast.Return(ast.Dict(values=parts)):
            yield source.replace(
                1.9,
                "The parts are asked for as a tuple, not as a dict.",
                node,
                f"return {', '.join(map(source.of, parts))}",
            )
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield source.edit(
                0.6, "`==` compares, and stores nothing.", (*source.operator_span(left, right), "=")
            )
        case ast.Expr(ast.Call(ast.Name("print"), [*_, shown])):
            yield source.replace(
                1.2, "`print` shows the value, but does not return it.", node, f"return {source.of(shown)}"
            )
        case ast.Expr(value):
            yield source.replace(
                1.4, "The value of <old> is not returned.", node, f"return {source.of(value)}"
            )
            for name in sorted(names_in(value) - source.program.shared.keys()):
                yield source.replace(
                    1.3, "The value of <old> is not kept.", node, f"{name} = {source.of(value)}"
                )


def _removed(source: Source, node: ast.stmt) -> Iterator[Edit]:
    is_simple = isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Break | ast.Continue)
    if is_simple or (isinstance(node, ast.If) and not node.orelse):
        sentence, block = "This step does not belong here.", getattr(source.parents[node], "body", [])
        if node in block and len(block) > 1 and _starts_its_line(source, node):
            reorders = isinstance(node, ast.Expr) and called_name(node.value) in ("sort", "reverse")
            yield source.edit(1.8 if reorders else 2.3, sentence, (*_lines(source, node, node), ""))
        else:
            yield source.replace(2.3, sentence, node, "pass")
