"""Adds what the search for a slip found to a verdict. It may come from a process that is not trusted."""

import re
from dataclasses import replace
from typing import Any

from grader.checks.mistakes import SECOND_FAULT
from grader.checks.steps import STEPS
from grader.checks.suite import Outcome, Suite
from grader.checks.verdict import Slip, Verdict, fault

MAX_TEXT, MAX_VARIABLES = 600, 12
# What is wrong, but not how to mend it: that is the last hint.
SLIPS = {
    "argument": "an option of a call is missing or wrong",
    "axis": "an axis is wrong, missing or lost",
    "brackets": "brackets are missing or misplaced",
    "changes input": "the caller's data is changed",
    "comparison": "a comparison is not the right one",
    "extra": "there is an operation too many",
    "extra line": "a step is taken that does not belong",
    "fixed": "a fixed number stands for something that depends on the input",
    "function": "a function is not the right one",
    "in place": "the work is done on the array itself, where it needs a new one",
    "indentation": "the indentation is wrong",
    "index": "an index or a slice picks the wrong entries",
    "missing": "a step, a factor or a term is missing",
    "name": "a name is misspelt, or is not the one that you defined",
    "no update": "a variable is never brought up to date",
    "number": "a number is wrong",
    "off by one": "a count, an index or a limit is off by one",
    "operator": "an operator is not the right one",
    "order": "something is the wrong way round",
    "parts": "other parts are returned than those asked for",
    "position": "a step is taken too early or too late",
    "product": "a product is of the wrong kind: entry by entry, dot or outer",
    "return": "a `return` is missing",
    "rounding": "the rounding is not the one asked for",
    "shape": "an array has the wrong shape for its use",
    "sign": "a sign is wrong",
    "size": "the wrong size of an array is used",
    "statement": "a loop stops, or goes on, when it should not",
    "telltale": "a known mistake is made",
    "transpose": "a transpose is missing, or there is one too many",
    "type": "a value has the wrong type",
    "unstored": "a result is not kept",
    "update": "a variable is overwritten where it should be added to, or the reverse",
    "variable": "one variable stands where another belongs",
}


def is_worth_searching(verdict: Verdict) -> bool:
    is_endless = verdict.status == "too_slow"
    return is_endless or (verdict.outcome is not None and verdict.outcome.failure in (None, "error"))


def symptom(verdict: Verdict) -> str:
    """The copy that was searched must fail as the answer did, or what was found is about other code."""
    return f"{verdict.status} {verdict.mistake} {verdict.outcome.cause if verdict.outcome else ''}"


def with_findings(verdict: Verdict, practice: Suite, findings: Any) -> Verdict:
    """Only the feedback changes. Whatever is malformed is left out."""
    if not isinstance(findings, dict) or str(findings.get("symptom")) != symptom(verdict):
        return verdict
    match findings.get("smaller"):
        case [int(index), fields] if 0 <= index < len(practice.smaller):
            verdict = _on_a_smaller_case(verdict, practice, index, fields)
    verdict = replace(verdict, variables=tuple(_texts(findings.get("variables"), 2)[:MAX_VARIABLES]))
    slips, rivals = (
        tuple(Slip(*each) for each in _texts(findings.get(key), 4)[:2] if each[0] in SLIPS)
        for key in ("slips", "rivals")
    )
    if given_away := _given_away(practice, findings):
        name, cause = given_away
        verdict = replace(_with_cause(verdict, cause), slips=slips)
        return replace(verdict, status="mistake", mistake=name) if name else verdict
    if not slips:
        return verdict
    verdict = replace(
        verdict, slips=slips, rivals=rivals, relation=verdict.relation if verdict.is_explained else None
    )
    if verdict.mistake and verdict.is_exact:
        return verdict
    return _with_sentences(verdict, practice, findings)


def _given_away(practice: Suite, findings: dict[Any, Any]) -> tuple[str | None, str] | None:
    """What the answer's text gave away: the mistake's name, if it has one, and a sentence."""
    if (unused := str(findings.get("unused"))) in practice.needed:
        return f"ignores_{unused}", f"The parameter `{unused}` is never used, but the result depends on it."
    for telltale in practice.telltales:
        if telltale.name == str(findings.get("telltale")):
            return telltale.name, telltale.message
    if (step := str(findings.get("needless"))) in practice.needless:
        cause = f"The line below {STEPS[step][1]}, which the exercise does not ask for."
    elif re.fullmatch(r"[\d.eE_+-]{1,24}", number := str(findings.get("number"))):
        cause = f"The result depends on `{number}`, a number that the exercise does not give."
    elif findings.get("form") is True:
        cause = "The line below returns another kind of result than the docstring asks for."
    else:
        return None
    return None, f"{cause} More may be wrong."


def _with_sentences(verdict: Verdict, practice: Suite, findings: dict[Any, Any]) -> Verdict:
    first, *others = verdict.slips
    if not first.mended:
        return verdict
    if verdict.mistake:  # a partial match is weaker evidence than an edit that mends everything
        verdict = replace(verdict, status="wrong", mistake=None)
    cause = f"In the line below, {SLIPS[first.kind]}."
    mistake = next((each for each in practice.mistakes if each.name == str(findings.get("mistake"))), None)
    if mistake:
        verdict = replace(verdict, status="mistake", mistake=mistake.name)
        cause += f" {SECOND_FAULT} {mistake.message}"
    elif others:
        cause = f"There are two slips. First, {SLIPS[first.kind]}. Second, {SLIPS[others[0].kind]}."
        if first.kind == others[0].kind:
            cause = f"There are two slips of one kind: {SLIPS[first.kind]}."
    elif isinstance(rest := findings.get("rest"), str) and not verdict.relation:
        cause += f" {SECOND_FAULT} {rest[:MAX_TEXT]}"
    return _with_cause(verdict, cause)


def _with_cause(verdict: Verdict, cause: str) -> Verdict:
    """The symptom is still told, but not the advice for an exception, which was a guess."""
    case, outcome, seen = verdict.case, verdict.outcome, verdict.message
    if outcome and outcome.failure == "error":
        seen = f"It raised `{outcome.cause}`."
    elif verdict.relation:
        seen = verdict.relation.message
    elif case and outcome and (found := fault(verdict.spec, case, outcome)):
        seen = found[1]
    return replace(verdict, message=f"{seen} {cause}", cause=cause)


def _on_a_smaller_case(verdict: Verdict, practice: Suite, index: int, fields: Any) -> Verdict:
    try:
        case, outcome = practice.smaller[index], Outcome.from_plain(fields)
    except ValueError:
        return verdict
    found = fault(practice.spec, case, outcome)
    if not found or found[0] != verdict.status:
        return verdict
    message = f"{verdict.relation.message} {found[1]}" if verdict.relation else found[1]
    return replace(verdict, case=case, outcome=outcome, message=message)


def _texts(rows: Any, width: int) -> list[tuple[Any, ...]]:
    return [
        tuple(text[:MAX_TEXT] for text in row)
        for row in (rows if isinstance(rows, list | tuple) else [])
        if isinstance(row, list | tuple) and len(row) == width and all(isinstance(text, str) for text in row)
    ]
