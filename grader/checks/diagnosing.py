"""A check with its whole diagnosis, in the process that holds the answer."""

import linecache
import re
from collections.abc import Callable, Collection
from typing import Any

from grader.checks.calling import caller
from grader.checks.findings import is_worth_searching, with_findings
from grader.checks.practice import chapters, practice_suite
from grader.checks.suite import Suite
from grader.checks.verdict import Verdict, judge
from grader.settings import Course

# A `while` that computes this long on a small input is endless, and the student need not wait longer.
COMPUTING_SECONDS_OF_A_WHILE = 0.5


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
    computing = COMPUTING_SECONDS_OF_A_WHILE if _has_while(namespace.get(practice.spec.name)) else None
    return judge(practice, caller(practice.spec, namespace, computing=computing))


def _helpers(name: str, namespace: dict[str, Any], exercises: Collection[str]) -> list[str]:
    """The student's answers to other exercises that this one uses."""
    from grader.checks.diagnosis.program import gather

    try:
        return [each for each in gather(name, namespace).names.values() if each != name and each in exercises]
    except Exception:  # whatever keeps the answer from being copied, its card is still due
        return []


def _has_while(function: Any) -> bool:
    cell = linecache.getlines(function.__code__.co_filename) if hasattr(function, "__code__") else []
    return any(re.match(r"\s*while\b", line) for line in cell)
