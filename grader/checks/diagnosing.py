"""A check with its whole diagnosis, in the process that holds the answer."""

import ast
import linecache
from collections.abc import Callable, Collection
from typing import Any

from grader.checks.calling import caller
from grader.checks.findings import is_worth_searching, with_findings
from grader.checks.practice import chapters, practice_suite
from grader.checks.suite import Suite
from grader.checks.syntax import called_name, names_in
from grader.checks.verdict import Verdict, judge
from grader.settings import Course

# Code that could be endless gets this long for the example, so that the student need not wait. Once it has
# been seen to end, it gets the full time for the larger cases.
COMPUTING_SECONDS_OF_THE_EXAMPLE = 0.5


def diagnose(course: Course, name: str, namespace: dict[str, Any]) -> Verdict:
    def solved_helpers() -> list[str]:
        helpers = _helpers(name, namespace, chapters(course))
        return [
            used for used in helpers if _judged(practice_suite(course, used), namespace).status == "solved"
        ]

    return diagnose_on(practice_suite(course, name), namespace, solved_helpers)


def diagnose_on(
    practice: Suite, namespace: dict[str, Any], solved_helpers: Callable[[], list[str]] = list
) -> Verdict:
    """The fault is not sought in the functions that `solved_helpers` names."""
    verdict = _judged(practice, namespace)
    if not is_worth_searching(verdict):
        return verdict
    from grader.checks.diagnosis.search import search  # only a failing check needs it

    # A helper that never ends is waited for once.
    solved = [] if verdict.status == "too_slow" else solved_helpers()
    return with_findings(verdict, practice, search(practice, namespace, solved))


def _judged(practice: Suite, namespace: dict[str, Any]) -> Verdict:
    spec, patient = practice.spec, caller(practice.spec, namespace)
    if not _could_be_endless(namespace.get(spec.name)):
        return judge(practice, patient)
    calls = iter([caller(spec, namespace, cpu_seconds=COMPUTING_SECONDS_OF_THE_EXAMPLE)])
    return judge(practice, lambda arguments: next(calls, patient)(arguments))


def _helpers(name: str, namespace: dict[str, Any], exercises: Collection[str]) -> list[str]:
    """The student's answers to other exercises that this one uses."""
    from grader.checks.diagnosis.program import gather

    try:
        return [used for used in gather(name, namespace).names.values() if used != name and used in exercises]
    except Exception:  # whatever keeps the answer from being copied, its card is still due
        return []


def _could_be_endless(function: Any) -> bool:
    """Whether its cell has a `while`, or a `for` that adds to the list that it goes through."""
    cell = linecache.getlines(function.__code__.co_filename) if hasattr(function, "__code__") else []
    try:
        nodes = ast.walk(ast.parse("".join(cell)))
    except SyntaxError:  # IPython's own syntax
        return False
    return any(isinstance(node, ast.While) or _feeds_itself(node) for node in nodes)


def _feeds_itself(loop: ast.AST) -> bool:
    if not isinstance(loop, ast.For) or called_name(loop.iter) == "range":
        return False
    for node in ast.walk(loop):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "insert")) | ast.AugAssign(
                ast.Name(name)
            ):
                if name in names_in(loop.iter):
                    return True
    return False
