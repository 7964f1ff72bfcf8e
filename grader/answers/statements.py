"""A cell's top-level statements, each with the global names that it needs and provides."""

import ast
import builtins
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from grader.answers.magics import without_magics

ANY_NAME = "*"
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# Library calls that change an argument.
IN_PLACE = {"at", "copyto", "fill_diagonal", "place", "put", "putmask", "setattr", "shuffle"}
BLOCK_START = re.compile(r"^(?=(?!(?:else|elif|except|finally)\b)[A-Za-z_@])", re.MULTILINE)
DEFINED_NAME = re.compile(r"^(?:def|class)\s+(\w+)|\A(\w+)\s*=", re.MULTILINE)
MAX_BLOCKS_JOINED = 20

Names = frozenset[str]


@dataclass(frozen=True)
class Statement:
    source: str
    kind: Literal["def", "stub", "broken", "import", "assignment", "other"]
    binds: Names = frozenset()
    # Read when it runs, and read when the functions that it defines are called.
    uses: Names = frozenset()
    uses_when_called: Names = frozenset()
    # Changed as `name[0] = 1` does, perhaps changed as `name.append(1)` does, and changed by calling it.
    stores_into: Names = frozenset()
    touches: Names = frozenset()
    changes_when_called: Names = frozenset()


@lru_cache(maxsize=4096)
def statements(cell: str) -> tuple[Statement, ...]:
    """What does not parse becomes a broken statement, and leaves the rest of the cell usable."""
    with warnings.catch_warnings(action="ignore"):
        found = _parsed(cell)
        if found is None:
            found = _parsed(without_magics(cell))
        return tuple(_salvaged(textwrap.dedent(cell)) if found is None else found)


def _parsed(source: str) -> list[Statement] | None:
    lines = source.split("\n")
    try:
        body = ast.parse(source).body
        return [_statement(node, _text(node, lines)) for node in body]
    except UNPARSABLE:
        return None


def _text(node: ast.stmt, lines: list[str]) -> str:
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    shares_a_line = (
        node.col_offset or b";" in lines[(node.end_lineno or 0) - 1].encode()[node.end_col_offset :]
    )
    return ast.unparse(node) if shares_a_line else "\n".join(lines[first - 1 : node.end_lineno])


def _salvaged(cell: str) -> Iterator[Statement]:
    blocks = BLOCK_START.split(cell)
    start = 0
    while start < len(blocks):
        # An unindented line may go on with a string, a bracket or a decorator.
        for end in range(start + 1, min(start + MAX_BLOCKS_JOINED, len(blocks)) + 1):
            source = "".join(blocks[start:end])
            found = _parsed(source)
            if found is None and end == start + 1:
                found = _parsed(without_magics(source))
            if found is not None:
                yield from found
                start = end
                break
        else:
            name = DEFINED_NAME.search(blocks[start])
            yield Statement(blocks[start], "broken", frozenset([name[1] or name[2]] if name else []))
            start += 1


def _statement(node: ast.stmt, source: str) -> Statement:
    table = symtable.symtable(source, "<cell>", "exec")
    binds = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
    uses = {each.get_name() for each in table.get_symbols() if each.is_referenced()}
    inner = list(_inner_globals(table))
    inner_uses = {each.get_name() for each in inner}
    stores, touches, through_yours = _effects(node)
    if isinstance(node, ast.FunctionDef):
        changes = ((stores | touches) & inner_uses) | {
            each.get_name() for each in inner if each.is_assigned()
        }
        return Statement(
            source,
            "stub" if _is_stub(node) else "def",
            frozenset([node.name]),
            frozenset(uses),
            frozenset(inner_uses | through_yours),
            changes_when_called=frozenset(changes),
        )
    kind: Literal["import", "assignment", "other"] = "other"
    if isinstance(node, ast.Import | ast.ImportFrom):
        kind = "import"
    elif isinstance(node, ast.Assign | ast.ClassDef) or (isinstance(node, ast.AnnAssign) and node.value):
        kind = "assignment"
    has_star = any(isinstance(each, ast.alias) and each.name == "*" for each in ast.walk(node))
    if has_star or uses & {"exec", "globals"}:
        binds.add(ANY_NAME)
    sets = (binds, uses | inner_uses | through_yours, inner_uses, stores, touches)
    return Statement(source, kind, *map(frozenset, sets))


def _inner_globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    for child in table.get_children():
        yield from (symbol for symbol in child.get_symbols() if symbol.is_global())
        yield from _inner_globals(child)


def _effects(statement: ast.stmt) -> tuple[set[str], set[str], set[str]]:
    """The names that it stores into, that it may change by a call, and that it reaches as `yours.name`."""
    stores, touches, through_yours = set(), set(), set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute | ast.Subscript):
            if not isinstance(node.ctx, ast.Load):
                stores.add(_root(node))
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "yours":
                through_yours.add(node.attr)
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            callee = getattr(call.func, "id", None)
            touches.add(_root(call.func))
            touches |= {_root(option.value) for option in call.keywords if option.arg == "out"}
            if getattr(call.func, "attr", callee) in IN_PLACE or (callee and not hasattr(builtins, callee)):
                touches |= {_root(argument) for argument in call.args}
    return stores - {""}, touches - {""}, through_yours


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_stub(function: ast.FunctionDef) -> bool:
    def is_filler(node: ast.stmt) -> bool:
        if isinstance(node, ast.Raise):
            return "NotImplementedError" in ast.unparse(node)
        return isinstance(node, ast.Pass) or (
            isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        )

    return all(map(is_filler, function.body))
