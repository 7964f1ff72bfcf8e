"""Tells a failure that may be the grader's from one that the student's own computer would have had too."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain

from grader.answers.departures import NEWER_PYTHON, NEWER_SYNTAX, departures, first_line
from grader.answers.running import LEFT_OUT, Step
from grader.answers.statements import ANY_NAME
from grader.answers.work import Work
from grader.checks.suite import Outcome
from grader.scoring.scorer import Marked
from grader.scoring.trial import STOPPED

# What Python's own library has gained since 3.11.
NEWER_NAME = re.compile(
    r"(?:'(?:itertools|math|copy|random|statistics|heapq|functools|operator|typing|warnings|int)'|Path') "
    r"(?:object )?has no attribute '(?:batched|sumprod|fma|fmax|fmin|replace|binomialvariate|kde\w*"
    r"|heap\w+_max|Placeholder|is_none|is_not_none|override|deprecated|is_integer|walk)'"
)
# A keyboard, a running event loop and a user's account.
OF_A_SESSION = re.compile(r"nobody is there to type|no running event loop|different loop|getpwuid")
REFUSED = (
    "does what the grader refuses: to start a process, to use the network or to reach outside its folder"
)
PAST_A_LIMIT = re.compile(r"threads\.|too much to disk|new thread|File too large|Too many open files|quota")
KERNEL_HISTORY = re.compile(r"name '(?:In|Out|_i?\d+)'")
MAX_DETAIL = 200


def obstacle(work: Work, name: str, marked: Marked, failures: Mapping[Step, Outcome]) -> str:
    """Why the answer may work where it was written, as the end of a sentence; or nothing."""
    has_crashed = any(each.failure == "error" for each in marked.outcomes)
    suspects = chain(_suspects(marked, failures), departures(work, name, marked.plan, has_crashed))
    return next(filter(None, suspects), "")


def _suspects(marked: Marked, failures: Mapping[Step, Outcome]) -> Iterator[str]:
    needed = {placed.statement.source: placed for placed in marked.plan.needed}
    with_data = marked.plan.cells_with_data
    lacks_a_name = any(each.cause == "NameError" or each.failure == "unwritten" for each in marked.outcomes)
    for step, failure in failures.items():
        placed = needed.get(step.source)
        binds_unseen = ANY_NAME in step.binds or "run_line_magic('run'" in step.source
        if placed or step.cell in with_data or (lacks_a_name and binds_unseen):
            if why := _why(failure, step.source):
                yield f"`{first_line(step.source)}` {why}{_detail(failure)}"
            elif placed and OF_A_SESSION.search(failure.detail):
                yield f"`{first_line(step.source)}` needs the student's own session{_detail(failure)}"
            elif placed and (failure.failure in STOPPED or failure.cause.endswith("MemoryError")):
                yield f"`{first_line(step.source)}` went past the grader's limit of time or memory"
            elif placed and placed.origin == "course" and marked.verdict.status == "crashed" and lacks_a_name:
                yield (
                    f"the course's own `{first_line(step.source)}` failed"
                    if failure.cause != LEFT_OUT
                    else ""
                )
    shown = marked.verdict.outcome
    if shown and (why := _why(shown, shown.line)):
        yield f"it {why}{_detail(shown)}"
    # With no detail, which could spell out a hidden case.
    yield from (f"it {why}" for outcome in marked.outcomes if (why := _why(outcome, "")))


def _why(failure: Outcome, source: str) -> str:
    if failure.cause in ("ModuleNotFoundError", "ImportError", "UsageError"):
        return "needs a library or module that the grader lacks"
    if failure.cause in ("PermissionError", "URLError", "gaierror", "ConnectionError"):
        return REFUSED
    if failure.cause == "FileNotFoundError" or failure.detail.startswith("File `"):
        return "needs a file that was not handed in"
    if failure.cause == "SyntaxError" and NEWER_SYNTAX.search(source):
        return NEWER_PYTHON
    if failure.cause == "AttributeError" and NEWER_NAME.search(failure.detail):
        return NEWER_PYTHON
    if failure.cause == "NameError" and KERNEL_HISTORY.match(failure.detail):
        return "needs a numbered result of the student's own session"
    if failure.failure and PAST_A_LIMIT.search(f"{failure.cause} {failure.detail}"):
        return "went past the grader's limit on threads or files"
    return ""


def _detail(failure: Outcome) -> str:
    return f" ({f'{failure.cause}: {failure.detail}'.removesuffix(': ')[:MAX_DETAIL]})"
