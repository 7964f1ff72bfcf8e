"""Reads a cell's top-level statements, and the global names that each one reads and binds. Nothing is run."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from grader.checks.syntax import UNPARSABLE, first_line_number

# Stands for the names that a star import or a magic such as %run binds.
ANY_NAME = "*"
LEADING_BLANK_LINES = re.compile(r"\A\s*\n")
BLOCK_START = re.compile(r"^(?=(?!(?:else|elif|except|finally)\b)[A-Za-z_@])", re.MULTILINE)
DEFINED_NAME = re.compile(r"^(?:def|class)\s+(\w+)|\A(\w+)\s*=", re.MULTILINE)
THROUGH_YOURS = re.compile(r"\byours\.(\w+)")
IMPORT = re.compile(r"(?:from ([\w.]+) )?import ([\w., ]*)")
NAME_IN_TEXT = re.compile(r"(?<![\w.])[^\W\d]\w*")
RUNS_ITS_CODE = ("%%time", "%%capture", "%%prun")
MAX_BLOCKS_JOINED = 20
MAX_CHARACTERS_WITH_MAGICS = 100_000

# "stub" is a function with no body yet, and "broken" is text that does not parse.
Kind = Literal["def", "class", "stub", "broken", "import", "assignment", "other"]
Names = frozenset[str]


@dataclass(frozen=True)
class Statement:
    source: str
    kind: Kind
    binds: Names = frozenset()
    # The names that it reads when it runs.
    uses: Names = frozenset()
    # The names that the functions which it defines read or set when they are called.
    uses_when_called: Names = frozenset()
    # The objects whose items or attributes it sets, or whose methods it calls for their effect.
    changes: Names = frozenset()
    # As IPython numbers them: from 1, at the cell's first line that is not blank.
    lines: range = range(1, 2)

    @property
    def names(self) -> Names:
        return self.binds | self.uses | self.uses_when_called

    @property
    def imports(self) -> Iterator[str]:
        """The modules that it imports anywhere, along with some imported names that are no modules."""
        if "import " not in self.source:
            return
        for parent, names in IMPORT.findall(self.source):
            yield parent
            yield from (f"{parent}.{name}".lstrip(".") for name in re.findall(r"[\w.]+", names))


def trimmed(cell: str) -> str:
    return LEADING_BLANK_LINES.sub("", cell)


@lru_cache(maxsize=4096)
def statements(cell: str) -> tuple[Statement, ...]:
    """What does not parse becomes a broken statement, and leaves the rest of the cell readable."""
    cell = trimmed(cell)
    with warnings.catch_warnings(action="ignore"):
        found = _parsed(cell)
        if found is None:
            found = _parsed(_as_python(cell))
        return tuple(_salvaged(textwrap.dedent(cell)) if found is None else found)


@lru_cache(maxsize=4096)
def without_layout(cell: str) -> str:
    """The same for two cells that differ only in comments and formatting."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(cell))
    except UNPARSABLE:
        return cell.strip()


def _as_python(cell: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import, and seldom needed

    try:
        return cell if len(cell) > MAX_CHARACTERS_WITH_MAGICS else TransformerManager().transform_cell(cell)
    except (SyntaxError, RuntimeError, ValueError, IndexError):
        return cell


def _parsed(source: str) -> list[Statement] | None:
    lines = source.split("\n")
    try:
        return [
            replace(statement, lines=range(first_line_number(node), (node.end_lineno or 0) + 1))
            for node in ast.parse(source).body
            for statement in _parts(node, lines)
        ]
    except UNPARSABLE:
        return None


def _parts(node: ast.stmt, lines: list[str]) -> Iterator[Statement]:
    """An import becomes one statement for each name. A cell magic is followed by the code under it."""
    match node:
        case ast.Import() | ast.ImportFrom():
            for alias in list(node.names):
                node.names = [alias]
                name = alias.asname or alias.name.partition(".")[0]
                yield Statement(ast.unparse(node), "import", frozenset([name]))
        case ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic"), [name, line, ast.Constant(str(body))])):
            magic = f"%%{ast.literal_eval(name)} {ast.literal_eval(line)}".strip()
            yield Statement(magic, "other", frozenset([ANY_NAME]))
            yield from statements(body) if magic.startswith(RUNS_ITS_CODE) else ()
        case _:
            yield _statement(node, _text(node, lines))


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
            if (found := _parsed("".join(blocks[start:end]))) is not None:
                # A kernel runs none of the cell, so these count as lying below the broken part.
                yield from (replace(statement, lines=range(2, 3)) for statement in found)
                start = end
                break
        else:
            name = DEFINED_NAME.search(blocks[start])
            yield Statement(blocks[start], "broken", frozenset([name[1] or name[2]] if name else []))
            start += 1


def _statement(node: ast.stmt, source: str) -> Statement:
    table = symtable.symtable(source.replace("await ", ""), "<cell>", "exec")
    symbols = table.get_symbols()
    binds = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    uses = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    later = {*_inner_globals(table), *THROUGH_YOURS.findall(source)}
    if uses_text := bool({"get_ipython", "exec", "eval"} & (uses | later)):
        later |= _names_in_strings(node)
    if isinstance(node, ast.FunctionDef):
        kind: Kind = "stub" if _is_stub(node) else "def"
        return Statement(source, kind, frozenset([node.name]), frozenset(uses), frozenset(later))
    if isinstance(node, ast.For):
        uses -= _names(node.target) - _names(node.iter)
    if uses_text:
        binds.add(ANY_NAME)
    is_assignment = isinstance(node, ast.Assign | ast.AnnAssign) and node.value
    kind = "class" if isinstance(node, ast.ClassDef) else "assignment" if is_assignment else "other"
    changes = frozenset(() if kind == "class" else _changed(node))
    return Statement(source, kind, frozenset(binds), frozenset(later | uses), frozenset(later), changes)


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _names_in_strings(node: ast.AST) -> set[str]:
    """A magic's code is a string, and so is that of `exec`. A word after a dot is an attribute."""
    constants = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
    return {word for text in constants if isinstance(text, str) for word in NAME_IN_TEXT.findall(text)}


def _changed(node: ast.AST) -> Iterator[str]:
    for part in ast.walk(node):
        match part:
            case (
                ast.Subscript(holder, ctx=ast.Store())
                | ast.Attribute(holder, ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(holder)))
            ):
                while isinstance(holder, ast.Subscript | ast.Attribute):
                    holder = holder.value
                if isinstance(holder, ast.Name):
                    yield holder.id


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
