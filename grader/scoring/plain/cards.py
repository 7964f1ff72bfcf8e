"""What a student is told of a test cell. Nothing here comes from a kernel that has seen a hidden test."""

import re
from html import escape

from grader.scoring.execution import StepReport
from grader.scoring.plain.marks import PlainTestScorer
from grader.wording import sentence_html

MAX_TEXT = 2000
ANSI = re.compile(r"\x1b\[[\d;]*m")


def explanation(tests: PlainTestScorer, name: str) -> tuple[str, str, dict[str, str]]:
    """A test's status, a sentence about it, and the tracebacks to show under their titles."""
    matched, score, points = tests.cells[name], tests.scores[name], tests.points[name]
    report, hidden = tests.scored(matched), matched.original.hidden_lines if matched.original else frozenset()
    if report is None:
        return "not_run", "It was not run.", {}
    if score == points and not (report.error or report.stopped):
        return "solved", "It passes.", {}
    if report.stopped:
        if report.stopped.failure == "timeout":
            return "too_slow", "It did not finish in time. Is there a loop that never ends?", {}
        return "crashed", "It stopped Python, or used too much memory.", {}
    if not report.error and score is None:
        return "not_run", "Your instructor has to mark this test.", {}
    if not report.error:
        return "wrong", "It earns a part of the points." if score else "It earns no points.", {}
    if tests.is_unanswered(name):
        return "not_started", "No response.", {}
    shown = (
        StepReport()
        if report.line in hidden and report.error["ename"] != "NameError"
        else tests.showable(matched)
    )
    evidence = {}
    if report.error["ename"] == "NameError":
        causes = map(tests.showable, tests.answers[name])
        if cause := next((cause for cause in causes if cause.error), None):
            evidence["Your cell stopped here"] = traceback_text(cause)
    if not shown.error:
        return "wrong", "It fails a hidden test.", evidence
    evidence["The test stopped here"] = traceback_text(shown)
    if shown.error["ename"] == "AssertionError":
        return "wrong", "It fails a test.", evidence
    return "crashed", f"It raised `{shown.error['ename'][:80]}`.", evidence


def traceback_text(report: StepReport) -> str:
    assert report.error
    said = ": ".join(filter(None, [report.error["ename"], ANSI.sub("", report.error["evalue"])]))
    return "\n".join([*(line[:200] for line in dict.fromkeys(report.trace)), said[:MAX_TEXT]])


def plain_card_html(message: str, evidence: dict[str, str]) -> str:
    blocks = "".join(
        f'<i>{title}</i><pre style="white-space:pre-wrap">{escape(text)}</pre>'
        for title, text in evidence.items()
    )
    return (
        f'<div class="check-card tex2jax_ignore mathjax_ignore"><p>{sentence_html(message)}</p>{blocks}</div>'
    )
