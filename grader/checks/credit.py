"""What a verdict on the hidden cases earns, and how much of it the student may see."""

from collections.abc import Callable
from dataclasses import replace

from grader.checks.mistakes import likeness
from grader.checks.suite import Suite
from grader.checks.verdict import Verdict


def credit(verdict: Verdict) -> float:
    """The share of the groups of cases that pass, or that of its mistake or relation if it is more."""
    return max(_passed(verdict), verdict.share)


def score(verdict: Verdict, points: float) -> float:
    return round(points * credit(verdict), 2)


def verdict_for_student(hidden: Verdict, practice: Suite, judge_practice: Callable[[], Verdict]) -> Verdict:
    """The verdict for the student. Of the hidden cases it reveals only which groups pass."""
    shown = replace(hidden, case=None, outcome=None, relation=None)
    # Even an exception's name or a shape could spell out a hidden input. So where a hidden case gave a
    # wrong result or an error, the student is told how the answer does on the practice cases.
    if hidden.outcome and not hidden.outcome.is_stopped:
        # To students, the hidden cases are "fresh inputs".
        message = "It passes the practice cases, but not fresh inputs of the same kinds."
        mistakes = {mistake.name: mistake for mistake in practice.mistakes}
        if (on_practice := judge_practice()).status != "solved":
            shown = replace(on_practice, groups=hidden.groups)
        elif hidden.mistake in mistakes:
            known = likeness(mistakes[hidden.mistake], "On those inputs")
            shown = replace(shown, what_happened=message, likeness=known)
        else:
            shown = replace(shown, status="wrong", what_happened=message)
    return replace(shown, share=hidden.share if hidden.share > _passed(hidden) else 0.0)


def _passed(verdict: Verdict) -> float:
    return sum(verdict.groups.values()) / len(verdict.groups) if verdict.groups else 0.0
