"""The values that a reference passes through, so that a card can work an input without showing any code."""

import ast
import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from grader.checks import values
from grader.checks.calling import attempt, quiet
from grader.checks.formatting import MAX_PRINTED_ENTRIES
from grader.checks.suite import Case, Spec, size_of
from grader.checks.syntax import name_nodes, names_in


def step_names(source: str) -> list[str]:
    """The variables that the function sets once, outside any loop, except those that only hold a shape."""
    definition = ast.parse(source).body[0]
    assert isinstance(definition, ast.FunctionDef)
    stored = [node.id for node in name_nodes(definition, ast.Store)]
    parameters = {parameter.arg for parameter in definition.args.args}
    assignments = [statement for statement in definition.body if isinstance(statement, ast.Assign)]
    return [
        name
        for assignment in assignments
        if not ast.unparse(assignment).rstrip(")").endswith(".shape")
        for name in sorted(names_in(assignment, ast.Store) - parameters - {"_"})
        if stored.count(name) == 1
    ]


def workings(spec: Spec, reference: Callable[..., Any], names: list[str], case: Case) -> dict[str, Any]:
    """Those of the variables that are small enough to read, as they stand when the reference returns."""
    function, final = inspect.unwrap(reference), dict[str, Any]()

    def keep(frame: FrameType, event: str, argument: Any) -> None:
        if event == "return" and frame.f_code is function.__code__:
            final.update(
                {name: values.plain(frame.f_locals[name]) for name in names if name in frame.f_locals}
            )

    previous = sys.getprofile()
    with quiet():
        sys.setprofile(keep)
        try:
            attempt(spec, reference, case.arguments, function.__globals__)
        finally:
            sys.setprofile(previous)
    result = values.dumps(case.expected)
    return {
        name: value
        for name, value in final.items()
        if size_of(value) <= MAX_PRINTED_ENTRIES
        and not values.first_opaque(value)
        and values.dumps(value) != result
    }
