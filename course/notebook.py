"""What a notebook's set-up cell imports."""

import importlib
import importlib.util
from collections import Counter
from collections.abc import Callable
from typing import Any

from IPython.display import Markdown, display

from course import progress as progress_log
from course import session
from course.display import show
from course.session import nbgrader_step, student_namespace
from course.style import use_style
from course.suites import practice_suite
from course.yours import yours
from grader.checks.calling import caller
from grader.checks.card import card_html, card_text
from grader.checks.verdict import judge

__all__ = ["check", "hint", "progress", "show", "solution", "use_style", "yours"]

Named = str | Callable[..., Any]

_hints_shown: Counter[str] = Counter()


def check(exercise: Named) -> None:
    """Try your function on the practice cases, and say what is wrong with it."""
    suite = practice_suite(_name(exercise))
    verdict = judge(suite, caller(suite.spec, student_namespace()))
    display({"text/html": card_html(verdict), "text/plain": card_text(verdict)}, raw=True)
    if nbgrader_step() == "validate" and verdict.status != "solved":
        raise AssertionError(card_text(verdict))
    if not nbgrader_step() and verdict.status != "not_started":
        progress_log.record(
            session.FOLDER, suite.spec.name, "solved" if verdict.status == "solved" else "attempted"
        )


def hint(exercise: Named) -> None:
    """Show one more hint each time."""
    spec = practice_suite(_name(exercise)).spec
    _hints_shown[spec.name] += 1
    shown = spec.hints[: _hints_shown[spec.name]]
    lines = [f"**Hint {number} of {len(spec.hints)}.** {text}" for number, text in enumerate(shown, 1)]
    if len(shown) < len(spec.hints):
        lines.append("*Run this again for the next hint.*")
    display(Markdown("\n\n".join(lines) or "This exercise has no hints."))


def solution(exercise: Named) -> None:
    """Show the reference solution of an exercise, or the model answer of a written question."""
    if importlib.util.find_spec("solutions") is None:
        display(Markdown("This copy of the course comes without solutions. Try `hint` instead."))
    else:
        display(Markdown(importlib.import_module("solutions").worked_answer(_name(exercise))))


def progress() -> None:
    """Show what you have solved, and what to do next."""
    display(Markdown(progress_log.summary(session.FOLDER)))


def _name(exercise: Named) -> str:
    return exercise if isinstance(exercise, str) else exercise.__name__
