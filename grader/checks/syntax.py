"""What several parts of a check ask of a syntax tree."""

import ast


def called_name(node: ast.AST) -> str:
    """`sum` for `np.sum(a)`, `a.sum()` and `sum(a)`."""
    match node:
        case ast.Call(ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def names_in(node: ast.AST, context: type[ast.expr_context] = ast.expr_context) -> set[str]:
    """With the context `ast.Load` those that are read, and with `ast.Store` those that are set."""
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def first_line_number(statement: ast.stmt) -> int:
    """Its decorators included."""
    return min(each.lineno for each in [statement, *getattr(statement, "decorator_list", [])])
