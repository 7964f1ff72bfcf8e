"""Small queries on Python's syntax trees."""

import ast
from typing import TypeVar

# What parsing a student's text can raise, if it is not Python or is nested too deeply.
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
Node = TypeVar("Node", bound=ast.AST)
LOOPS = (ast.For, ast.While)


def nodes_in(tree: ast.AST, *kinds: type[Node]) -> list[Node]:
    return [node for node in ast.walk(tree) if isinstance(node, kinds)]


def called_name(node: ast.AST) -> str:
    """`sum` for `np.sum(a)`, `a.sum()` and `sum(a)`."""
    match node:
        case ast.Call(ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def name_nodes(tree: ast.AST, context: type[ast.expr_context] = ast.expr_context) -> list[ast.Name]:
    """With the context `ast.Load` the names that are read, and with `ast.Store` those that are set."""
    return [name for name in nodes_in(tree, ast.Name) if isinstance(name.ctx, context)]


def names_in(tree: ast.AST, context: type[ast.expr_context] = ast.expr_context) -> set[str]:
    return {name.id for name in name_nodes(tree, context)}


def first_line_number(statement: ast.stmt) -> int:
    """A decorated definition starts at its first decorator."""
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
