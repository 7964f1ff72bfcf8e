"""An index that was left out or stands for a variable; a best value so far that is never updated."""

import ast
from collections.abc import Iterator

from grader.checks.diagnosis.edits import sentences as say
from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.syntax import called_name, names_in


def edits(source: Source) -> Iterator[Edit]:
    for node in source.reached(ast.Name):
        if isinstance(node.ctx, ast.Load) and source.form(node).shape:
            yield from _indexed(source, node)
    for subscript in source.reached(ast.Subscript):
        form = source.form(subscript)
        if isinstance(subscript.ctx, ast.Load) and form.is_numeric:
            for name in _loop_variables(source, subscript):
                if source.variables(subscript).get(name) == form:
                    yield source.replace(
                        2.4, "<old> stands where the loop's variable belongs.", subscript, name
                    )
            if isinstance(subscript.slice, ast.Constant) and not form.shape and form.kind == "f":
                for function in ("min", "max", "sum"):
                    yield source.replace(
                        2.7, say.INDEX, subscript, f"{function}({source.of(subscript.value)})"
                    )
    for branch in source.reached(ast.If):
        yield from _records(source, branch)


def _loop_variables(source: Source, node: ast.AST) -> list[str]:
    loops = (loop for outer in source.ancestors(node) for loop in getattr(outer, "generators", [outer]))
    targets = (loop.target for loop in loops if isinstance(loop, ast.For | ast.comprehension))
    return [name for target in targets for name in sorted(names_in(target))]


def _indexed(source: Source, node: ast.Name) -> Iterator[Edit]:
    parent, variables = source.parents[node], source.variables(node)
    if isinstance(parent, ast.Attribute) and parent.attr in ("shape", "size") or called_name(parent) == "len":
        return
    if called_name(parent) == "zip":
        yield from (
            source.replace(1.9, "<part> pairs the wrong entries.", node, f"{node.id}[{part}]")
            for part in ("1:", ":-1")
        )
    if not (isinstance(parent, ast.Subscript) and parent.value is node):
        for name in _loop_variables(source, node):
            if name not in variables or variables[name].is_whole_number:
                yield source.replace(
                    2.3,
                    f"All of <old> is used, where only its entry for `{name}` belongs.",
                    node,
                    f"{node.id}[{name}]",
                )
    for name in source.unused(node):
        if variables[name].shape == source.form(node).shape[:1]:
            index = f"np.argsort({name})" if variables[name].kind == "f" else name
            yield source.replace(
                2.0, f"<old> is not picked or ordered by `{name}`.", node, f"{node.id}[{index}]"
            )


def _records(source: Source, branch: ast.If) -> Iterator[Edit]:
    """A number that is set once, before a loop, was probably meant to follow it."""
    stored = [node.id for node in source.reached(ast.Name) if isinstance(node.ctx, ast.Store)]
    loop_variables, first = _loop_variables(source, branch), branch.body[0]
    start, margin = source.span(first)[0], " " * first.col_offset
    for name, form in source.variables(branch).items():
        if stored.count(name) == 1 and not form.shape and name not in loop_variables:
            sentence = f"`{name}` is not brought up to date when this test holds."
            for value in loop_variables:
                yield source.edit(
                    1.9, sentence, (start, start, f"{name} = {value}\n{margin}"), line=branch.lineno
                )
