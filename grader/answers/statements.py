"""A cell's top-level statements, each with the global names that it reads and binds."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from grader.answers.magics import without_magics
from grader.checks.syntax import first_line_number

# Stands for the names of a star import.
ANY_NAME = "*"
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
BLOCK_START = re.compile(r"^(?=(?!(?:else|elif|except|finally)\b)[A-Za-z_@])", re.MULTILINE)
DEFINED_NAME = re.compile(r"^(?:def|class)\s+(\w+)|\A(\w+)\s*=", re.MULTILINE)
THROUGH_YOURS = re.compile(r"\byours\.(\w+)")
IMPORT = re.compile(r"(?:from ([\w.]+) )?import ([\w., ]+)")
MAX_BLOCKS_JOINED = 20

Kind = Literal["def", "stub", "broken", "import", "assignment", "other"]
Names = frozenset[str]


@dataclass(frozen=True)
class Statement:
    source: str
    kind: Kind
    binds: Names = frozenset()
    # Read when it runs, and read or set when the functions that it defines are called.
    uses: Names = frozenset()
    uses_when_called: Names = frozenset()
    # An expression that ends its cell, so that its value becomes `_`.
    is_result: bool = False

    @property
    def is_definition(self) -> bool:
        """Of a function, or of what may have been meant for one."""
        return self.kind in ("def", "stub", "broken")

    @property
    def is_data(self) -> bool:
        """Whether it is more than a definition or an import."""
        return self.kind in ("assignment", "other")

    @property
    def names(self) -> Names:
        return self.binds | self.uses | self.uses_when_called

    @property
    def imports(self) -> Iterator[str]:
        """What may be modules that it imports, in a function or not."""
        if "import " not in self.source:
            return
        for parent, names in IMPORT.findall(self.source):
            yield parent
            yield from (f"{parent}.{name}".lstrip(".") for name in re.findall(r"[\w.]+", names))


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
        found = [_statement(part, text) for node in body for part, text in _parts(node, lines)]
    except UNPARSABLE:
        return None
    if body and isinstance(body[-1], ast.Expr) and not source.rstrip().endswith(";"):
        found[-1] = replace(found[-1], is_result=True)
    return found


def _parts(node: ast.stmt, lines: list[str]) -> Iterator[tuple[ast.stmt, str]]:
    """Each name of an import goes alone, so that a missing library takes no other with it."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in list(node.names):
            node.names = [alias]
            yield node, ast.unparse(node)
    else:
        yield node, _text(node, lines)


def _text(node: ast.stmt, lines: list[str]) -> str:
    after = lines[(node.end_lineno or 0) - 1].encode()[node.end_col_offset :]
    first, shares_a_line = first_line_number(node), node.col_offset or b";" in after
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
    if isinstance(node, ast.Import | ast.ImportFrom):
        (alias,) = node.names
        return Statement(source, "import", frozenset([alias.asname or alias.name.partition(".")[0]]))
    table = symtable.symtable(source.replace("await ", ""), "<cell>", "exec")
    binds = frozenset(
        each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()
    )
    uses = {each.get_name() for each in table.get_symbols() if each.is_referenced()}
    later = frozenset([*_inner_globals(table), *THROUGH_YOURS.findall(source)])
    if isinstance(node, ast.FunctionDef):
        kind: Kind = "stub" if _is_stub(node) else "def"
        return Statement(source, kind, frozenset([node.name]), frozenset(uses), later)
    is_assignment = isinstance(node, ast.Assign | ast.ClassDef | ast.AsyncFunctionDef) or (
        isinstance(node, ast.AnnAssign) and node.value
    )
    return Statement(source, "assignment" if is_assignment else "other", binds, later | uses, later)


def _inner_globals(table: symtable.SymbolTable) -> Iterator[str]:
    for child in table.get_children():
        yield from (symbol.get_name() for symbol in child.get_symbols() if symbol.is_global())
        yield from _inner_globals(child)


def _is_stub(function: ast.FunctionDef) -> bool:
    def is_filler(node: ast.stmt) -> bool:
        if isinstance(node, ast.Raise):
            return "NotImplementedError" in ast.unparse(node)
        return isinstance(node, ast.Pass) or (
            isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        )

    return all(map(is_filler, function.body))
