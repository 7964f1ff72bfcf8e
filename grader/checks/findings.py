"""Adds what the search found to a verdict. The findings may come from a process that is not trusted."""

from dataclasses import replace
from typing import Any, TypedDict

from grader.checks.suite import Outcome, Suite
from grader.checks.verdict import Fact, ProvedSlip, TraceLine, Verdict, fault

MAX_TEXT = 600
MOST_SLIPS, MOST_FACTS, MOST_STEPS = 2, 3, 90


class Findings(TypedDict, total=False):
    """What `diagnosis.search` reports, as plain values."""

    symptom: str
    # A case of `Suite.smaller` that fails too: its index, and the fields of its outcome.
    smaller: tuple[int, dict[str, Any]]
    slips: list[ProvedSlip]
    facts: list[Fact]
    trace: list[TraceLine]


def is_worth_searching(verdict: Verdict) -> bool:
    is_endless = verdict.status == "too_slow"
    return is_endless or (verdict.outcome is not None and verdict.outcome.failure in (None, "error"))


def symptom(verdict: Verdict) -> str:
    """How the answer fails. If the searched copy fails in another way, its findings are about other code."""
    return f"{verdict.status} {verdict.mistake} {verdict.outcome.cause if verdict.outcome else ''}"


def with_findings(verdict: Verdict, practice: Suite, findings: Any) -> Verdict:
    """Only the feedback changes. Whatever is malformed is left out."""
    if not isinstance(findings, dict) or str(findings.get("symptom")) != symptom(verdict):
        return verdict
    match findings.get("smaller"):
        case [int(index), fields] if 0 <= index < len(practice.smaller):
            verdict = _on_a_smaller_case(verdict, practice, index, fields)
    slips = tuple(ProvedSlip(*row) for row in _rows(findings.get("slips"), 4, MOST_SLIPS))
    if slips and verdict.mistake and not verdict.is_exact and verdict.case and verdict.outcome:
        # A likeness on some cases is weaker evidence than a change that mends them all.
        found = fault(verdict.spec, verdict.case, verdict.outcome)
        verdict = replace(
            verdict, status=found[0] if found else "wrong", mistake=None, likeness="", is_exact=True
        )
    facts = tuple(Fact(*row) for row in _rows(findings.get("facts"), 3, MOST_FACTS))
    trace = tuple(TraceLine(*row) for row in _rows(findings.get("trace"), 2, MOST_STEPS))
    if not verdict.case:  # it failed on a hidden case only, so the run that was watched is not the card's
        facts, trace = (), ()
    return replace(verdict, slips=slips, facts=facts, trace=trace)


def _on_a_smaller_case(verdict: Verdict, practice: Suite, index: int, fields: Any) -> Verdict:
    try:
        case, outcome = practice.smaller[index], Outcome.from_plain(fields)
    except ValueError:
        return verdict
    found = fault(practice.spec, case, outcome)
    if not found or found[0] != verdict.status:
        return verdict
    return replace(verdict, case=case, outcome=outcome, what_happened=found[1])


def _rows(rows: Any, width: int, most: int) -> list[tuple[Any, ...]]:
    return [
        tuple(text[:MAX_TEXT] for text in row)
        for row in (rows[:most] if isinstance(rows, list | tuple) else [])
        if isinstance(row, list | tuple) and len(row) == width and all(isinstance(text, str) for text in row)
    ]
