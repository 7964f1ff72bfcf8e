"""Another variable in place of a name or a constant; two things in the other order."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import combinations

import numpy as np

from grader.checks.diagnosis.edits import sentences as say
from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.diagnosis.observing import Form
from grader.checks.syntax import called_name, names_in

GROWING = {"append", "extend", "concatenate", "vstack", "hstack", "stack", "column_stack", "insert", "tile"}
# A variable that is set and never read was probably meant to be.
BONUS_IF_UNUSED = 0.7


def edits(source: Source) -> Iterator[Edit]:
    by_line: dict[int, dict[str, list[ast.Name]]] = defaultdict(lambda: defaultdict(list))
    for node in source.reached(ast.Name):
        variables, form = source.variables(node), source.form(node)
        if form.kind == "?" and node.id not in variables:
            yield from _undefined(source, node, variables)
        elif form.kind == "m" and not isinstance(
            source.parents[node], ast.Call | ast.Attribute | ast.keyword
        ):
            for other in get_close_matches(node.id, variables):
                yield source.replace(1.0, f"<old> is Python's own name, not your `{other}`.", node, other)
        elif form.kind != "m":
            by_line[node.lineno][node.id].append(node)
            extra = 0 if isinstance(node.ctx, ast.Load) else 0.6
            for other, other_form in variables.items():
                cost = _cost_of_confusing(form, other_form)
                # A lone name as a test passes for any other that happens to be true as long.
                if isinstance(source.parents[node], ast.While | ast.If) and other_form.kind != form.kind:
                    continue
                if cost and other != node.id and not _could_double(source, node, other):
                    bonus = BONUS_IF_UNUSED if other in source.unused(node) and not extra else 0
                    yield source.replace(cost + extra - bonus, say.VARIABLE, node, other)
    for uses in by_line.values():
        for (first, firsts), (second, seconds) in combinations(uses.items(), 2):
            if cost := _cost_of_confusing(source.form(firsts[0]), source.form(seconds[0])):
                changes = [(*source.span(use), second) for use in firsts]
                changes += [(*source.span(use), first) for use in seconds]
                yield source.edit(cost + 0.2, say.EXCHANGED, *changes)
    for constant in source.reached(ast.Constant):
        if type(constant.value) in (int, float):
            yield from _for_a_constant(source, constant)
    for holder in source.reached(ast.Tuple, ast.List, ast.Call):
        parts = holder.args if isinstance(holder, ast.Call) else holder.elts  # type: ignore[attr-defined]
        if len(parts) <= 4 and called_name(holder) not in ("range", "print", "isinstance"):
            for earlier, later in combinations(parts, 2):
                yield source.exchange(1.3, earlier, later)


def _cost_of_confusing(one: Form, other: Form) -> float | None:
    if one.kind == "?":
        return 2.0
    if one.is_whole_number != other.is_whole_number and not (one.shape or other.shape):
        return 2.7
    if len(one.shape) == len(other.shape):
        return 1.7 if one == other else 2.0
    return 2.7 if one.shape and other.shape else 3.3


def _could_double(source: Source, node: ast.Name, other: str) -> bool:
    """`a = np.append(a, a)` or `n *= n` in a loop fills the memory in a few steps."""
    if not source.is_in_loop(node):
        return False
    statement = source.statement_of(node)
    if isinstance(statement, ast.AugAssign) and other in names_in(statement.target):
        return isinstance(statement.target, ast.Name)
    for ancestor in source.ancestors(node):
        is_joining = isinstance(ancestor, ast.BinOp) and source.form(ancestor).kind == "s"
        is_product = isinstance(ancestor, ast.BinOp) and isinstance(ancestor.op, ast.Mult | ast.Pow)
        is_fed_back = isinstance(statement, ast.Assign) and source.of(statement.targets[0]) == other
        is_squaring = is_product and is_fed_back and source.form(ancestor).kind != "f"
        if (is_joining or is_squaring or called_name(ancestor) in GROWING) and other in names_in(ancestor):
            return True
    return False


def _undefined(source: Source, node: ast.Name, variables: dict[str, Form]) -> Iterator[Edit]:
    known = [*variables, *source.program.shared, *(source.program.owner(n) for n in source.seen.visits)]
    if node.id in known or hasattr(builtins, node.id) or not isinstance(node.ctx, ast.Load):
        return
    if any(
        node.id in names_in(outer, ast.Store)
        for outer in source.ancestors(node)
        if isinstance(outer, ast.FunctionDef)
    ):
        return  # it is read too early, and not misspelt
    for stored in source.reached(ast.Name):
        if isinstance(stored.ctx, ast.Store) and get_close_matches(node.id, [stored.id]):
            yield source.replace(
                0.8, f"<old> is set here, but it is `{node.id}` that is read.", stored, node.id
            )
    for prefix, module in (("np", np), ("np.fft", np.fft), ("np.linalg", np.linalg)):
        if node.id in dir(module):
            yield source.replace(0.6, say.MISSPELT, node, f"{prefix}.{node.id}")
    for other in dict.fromkeys([*get_close_matches(node.id, [*known, *dir(builtins)]), *variables, "np"]):
        yield source.replace(0.7, say.MISSPELT, node, other)


def _for_a_constant(source: Source, node: ast.Constant) -> Iterator[Edit]:
    """A size or a parameter of the example, typed as a number."""
    if isinstance(source.parents[node], ast.keyword):
        return
    for name, form in source.variables(node).items():
        if form.is_numeric and not form.shape and not _could_double(source, node, name):  # type: ignore[arg-type]
            cost = 1.5 if name in source.unused(node) else 3.0 if node.value in (0, 1) else 2.4
            yield source.replace(cost, say.FIXED, node, name)
        elif form.shape and node.value not in (0, 1):
            sizes = {f"len({name})": form.shape[0], f"{name}.size": np.prod(form.shape)}
            sizes |= {f"{name}.shape[1]": side for side in form.shape[1:2]}
            for text, size in sizes.items():
                yield source.replace(2.4 if size == node.value else 3.4, say.FIXED, node, text)
