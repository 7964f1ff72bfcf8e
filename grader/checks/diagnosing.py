"""A check with its whole diagnosis, in the process that holds the answer."""

import ast
import linecache
from collections.abc import Callable, Collection
from typing import Any

from grader.checks.calling import Call, caller
from grader.checks.findings import is_worth_searching, with_findings
from grader.checks.practice import chapters, practice_suite
from grader.checks.suite import Case, Suite
from grader.checks.syntax import called_name, names_in
from grader.checks.verdict import Verdict, judge, judge_outcomes, run_cases
from grader.settings import Course

# A call of code that could be endless gets this much CPU time at first, so that the student need not wait.
SHORT_LIMIT = 0.5


def diagnose(course: Course, name: str, namespace: dict[str, Any]) -> Verdict:
    def solved_helpers() -> list[str]:
        helpers = _helpers(name, namespace, chapters(course))
        return [used for used in helpers if _is_solved(practice_suite(course, used), namespace)]

    return diagnose_on(practice_suite(course, name), namespace, solved_helpers)


def diagnose_on(
    practice: Suite, namespace: dict[str, Any], solved_helpers: Callable[[], list[str]] = list
) -> Verdict:
    """The fault is not sought in the functions that `solved_helpers` names."""
    patient, hasty = caller(practice.spec, namespace), _hasty_caller(practice, namespace)
    outcomes = run_cases(practice, hasty or patient)
    verdict = _searched(judge_outcomes(practice, outcomes), practice, namespace, solved_helpers)
    finished = [
        case for case, outcome in zip(practice.cases, outcomes, strict=True) if not outcome.is_stopped
    ]
    # Code that ends on the example may only be slow on a later case, and then it gets the full time.
    if hasty and 0 < len(finished) < len(outcomes) and not _is_endless(verdict, practice, finished, hasty):
        again = judge(practice, patient)
        if again.status != verdict.status or again.case is not practice.cases[len(finished)]:
            return _searched(again, practice, namespace, solved_helpers)
    return verdict


def _hasty_caller(practice: Suite, namespace: dict[str, Any]) -> Call | None:
    """A caller with the short limit, or None for code that has no loop which could be endless."""
    is_needed = _could_be_endless(namespace.get(practice.spec.name))
    return caller(practice.spec, namespace, cpu_seconds=SHORT_LIMIT) if is_needed else None


def _is_endless(verdict: Verdict, practice: Suite, finished: list[Case], hasty: Call) -> bool:
    """Whether the search has found a cause, and the code is stopped on no more data than it has finished."""
    case = verdict.case
    if not case or not (verdict.slips or verdict.facts) or case.size > max(done.size for done in finished):
        return False
    # A case that was made smaller has met only the search's own, much shorter limit.
    return case is practice.cases[len(finished)] or hasty(case.arguments).is_stopped


def _searched(
    verdict: Verdict, practice: Suite, namespace: dict[str, Any], solved_helpers: Callable[[], list[str]]
) -> Verdict:
    if not is_worth_searching(verdict):
        return verdict
    from grader.checks.diagnosis.search import search  # only a failing check needs it

    # A helper that never ends is waited for once.
    solved = [] if verdict.status == "too_slow" else solved_helpers()
    return with_findings(verdict, practice, search(practice, namespace, solved))


def _is_solved(practice: Suite, namespace: dict[str, Any]) -> bool:
    """A helper that is stopped here is only searched as well, so the short limit does no harm."""
    call = _hasty_caller(practice, namespace) or caller(practice.spec, namespace)
    return judge(practice, call).status == "solved"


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
