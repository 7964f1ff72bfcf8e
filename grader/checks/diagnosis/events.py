"""What a replay records each time that a statement runs, or a test is made."""

import ast
from typing import Any, NamedTuple


class Iteration(NamedTuple):
    # Each time that any loop begins, it gets the next number here.
    loop: int
    number: int


class Event(NamedTuple):
    statement: Any
    # The iterations of the loops round it, those of its callers included.
    iterations: tuple[Iteration, ...]
    # How many calls lie between the answer and this statement's function.
    depth: int
    # The trace's words for it, such as "True" or "iteration 2".
    note: str
    # The variables that the step changed, and all of them as they stood after it.
    variables: dict[str, Any]
    state: dict[str, Any]
    # The values that its expressions had when they were worked out.
    operands: dict[ast.AST, Any]
