"""What is kept of one step of a watched run."""

import ast
from typing import Any, NamedTuple


class Turn(NamedTuple):
    # Counts the times that any loop was begun.
    loop: int
    number: int


class Row(NamedTuple):
    statement: Any
    # The turns of the loops round it, those of its callers included.
    turns: tuple[Turn, ...]
    depth: int
    note: str
    # The variables that the step changed, and all of them as they stood after it.
    variables: dict[str, Any]
    state: dict[str, Any]
    # The values that its expressions had when they were worked out.
    operands: dict[ast.AST, Any]
