"""Finds out what can be said of one wrong answer. `grader.checks.findings` reads the result."""

import ast
import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from difflib import unified_diff
from functools import partial
from typing import Any

from grader.checks.deadline import TooSlow, deadline
from grader.checks.diagnosis.edits import likely_edits
from grader.checks.diagnosis.edits.source import Source
from grader.checks.diagnosis.facts.flow import NO_ITERATIONS
from grader.checks.diagnosis.observing import form_of, observe
from grader.checks.diagnosis.program import Code, Inseparable, Program, gather
from grader.checks.diagnosis.repair import Repair, RepairSearch
from grader.checks.diagnosis.replaying import replay
from grader.checks.diagnosis.shield import shielded
from grader.checks.diagnosis.trials import Trials
from grader.checks.findings import Findings, symptom
from grader.checks.suite import Case, Outcome, Suite
from grader.checks.syntax import names_in, nodes_in
from grader.checks.verdict import Fact, ProvedSlip, Verdict, fault, judge_outcomes, passes, run_cases

# For each stage of the search: the cost of the unlikeliest edit to try, and the work to spend.
WHERE_EXPLAINED = 2.3, 20_000
LIKELY_EDITS, UNLIKELY_EDITS = (2.7, 150_000), (3.5, 40_000)
SECOND_EDITS = 2.45, 50_000
MOST_WORK, MOST_WORK_WHERE_EXPLAINED, MOST_PARTIAL_REPAIRS = 160_000, 50_000, 3
# Counted work cannot stop a sleep or one long library call. Nothing else should reach these limits, and
# what has been found by then is kept.
LAST_RESORT_SECONDS, LAST_RESORT_CPU_SECONDS = 20.0, 0.8


def search(practice: Suite, namespace: dict[str, Any], solved: Collection[str] = ()) -> Findings:
    """The findings are empty if no copy of the answer can be run. `namespace` is left as it was."""
    findings: Findings = {}
    # The search reads no sentence, and the hook that writes them may import Matplotlib.
    hooks = {role: path for role, path in practice.spec.hooks.items() if role != "explain"}
    practice = replace(practice, spec=replace(practice.spec, hooks=hooks))
    # The verdict stands without findings, so no fault in here may cost the student their card or their mark.
    with suppress(Exception, TooSlow), shielded(), deadline(LAST_RESORT_SECONDS, LAST_RESORT_CPU_SECONDS):
        _investigate(practice, namespace, solved, findings)
    return findings


def _investigate(
    practice: Suite, namespace: dict[str, Any], solved: Collection[str], findings: Findings
) -> None:
    """Fills `findings` in as it goes, so that they outlast a search that runs out of time."""
    try:
        program = gather(practice.spec.name, namespace, solved)
    except Inseparable:
        return
    if not _can_be_stopped(program):
        return
    trials = Trials(practice.spec, program)
    code = program.compile()
    can_afford_edits = trials.calibrate(code, practice.cases[0].arguments)
    outcomes = _outcomes(trials, practice, code)
    verdict = judge_outcomes(practice, outcomes)
    if not verdict.case or not verdict.outcome:
        return
    findings["symptom"] = symptom(verdict)
    case, outcome = verdict.case, verdict.outcome
    if smaller := _smaller_failure(trials, practice, code, verdict):
        index, outcome = smaller
        case, findings["smaller"] = practice.smaller[index], (index, vars(outcome))
    facts, provenance, findings["trace"] = replay(trials, program, case, outcome)
    # A relation between arrays says more than the story of one entry.
    is_named = verdict.mistake or (verdict.relation and not isinstance(case.expected, list))
    known = facts + _unused_parameters(practice, program)
    says_little = not is_named and all(fact.sentence.startswith(NO_ITERATIONS) for fact in known)
    findings["facts"] = known + provenance if says_little else known
    if can_afford_edits and (repairs := _repairs(trials, practice, program, outcomes, verdict)):
        still = replay(trials, repairs[-1].edited, case, Outcome(case.expected)).facts if facts else []
        gone = [fact for fact in facts if fact.sentence not in {kept.sentence for kept in still}]
        # A fact that still holds after a single edit was harmless. If it holds after two edits, they have
        # probably worked round the real fault, and are not shown.
        if len(repairs) == 1 or all(
            fact in gone or fact.sentence.startswith(NO_ITERATIONS) for fact in facts
        ):
            findings["slips"], findings["facts"] = _slips(trials, practice, repairs, case), gone


def _can_be_stopped(program: Program) -> bool:
    """A bare `except` in a loop would swallow the exception that ends a trial."""
    loops = nodes_in(program.tree, ast.While)
    handlers = (handler for loop in loops for handler in nodes_in(loop, ast.ExceptHandler))
    return all(handler.type and "BaseException" not in ast.unparse(handler.type) for handler in handlers)


def _outcomes(trials: Trials, suite: Suite, code: Code) -> list[Outcome]:
    return run_cases(suite, partial(trials.run, code, is_trusted=True))


def _smaller_failure(
    trials: Trials, suite: Suite, code: Code, verdict: Verdict
) -> tuple[int, Outcome] | None:
    """The smallest of the shrunken cases on which the answer fails in the same way."""
    case, before = verdict.case, verdict.outcome
    assert case and before
    # A mistake or a relation is known to hold on the practice cases only. The example is made to be read.
    if verdict.mistake or verdict.relation or case.group == "example":
        return None
    for index, smaller in enumerate(suite.smaller):
        if smaller.size <= case.size:
            outcome = trials.run(code, smaller.arguments)
            found = fault(suite.spec, smaller, outcome)
            is_alike = (outcome.cause, outcome.line) == (before.cause, before.line)
            if found and found[0] == verdict.status and is_alike:
                return index, outcome
    return None


def _unused_parameters(suite: Suite, program: Program) -> list[Fact]:
    unused = [
        f"`{own.arg}`"
        for definition in program.tree.body
        if isinstance(definition, ast.FunctionDef) and definition.name == suite.spec.name
        for own, name in zip(definition.args.args, suite.spec.parameters, strict=False)
        if name in suite.needed and own.arg not in names_in(definition)
    ]
    sentence = f"The function never uses {' or '.join(unused)}, which the right result depends on."
    return [Fact(sentence, suite.spec.name, "")] if unused else []


def _repairs(
    trials: Trials, suite: Suite, program: Program, outcomes: list[Outcome], verdict: Verdict
) -> list[Repair]:
    """One edit that makes the answer right, or two. Two likely slips are commoner than one unlikely one."""
    first_edits = RepairSearch(trials, suite, program, outcomes)
    if found := first_edits.find(*(WHERE_EXPLAINED if verdict.is_explained else LIKELY_EDITS)):
        return [found]
    if verdict.mistake and verdict.is_exact:
        return []
    partial_repairs = sorted(first_edits.partial_repairs, key=lambda found: found.cost + 0.4 * found.rank)
    passed = _passed(suite, outcomes) if partial_repairs else set()
    for partial_repair in partial_repairs[:MOST_PARTIAL_REPAIRS]:
        if trials.spent < (MOST_WORK_WHERE_EXPLAINED if verdict.is_explained else MOST_WORK):
            edited = partial_repair.repair.edited
            after = _outcomes(trials, suite, edited.compile())
            # A second edit must mend a second fault, and not make up for the first edit.
            if passed and not passed <= _passed(suite, after):
                continue
            if found := RepairSearch(trials, suite, edited, after).find(
                *SECOND_EDITS, after=partial_repair.repair
            ):
                # The search for one edit may have stopped short of this one, which may need no other.
                alone = first_edits.find(found.edit.cost, LIKELY_EDITS[1])
                return [alone] if alone else [partial_repair.repair, found]
    if verdict.is_explained or trials.spent > MOST_WORK:
        return []
    return [found] if (found := first_edits.find(*UNLIKELY_EDITS)) else []


def _passed(suite: Suite, outcomes: list[Outcome]) -> set[int]:
    return {at for at, case in enumerate(suite.cases) if passes(suite.spec, case, outcomes[at])}


def _slips(trials: Trials, suite: Suite, repairs: list[Repair], shown: Case) -> list[ProvedSlip]:
    """Both slips are described in the student's own text, and not in what the first edit has made of it."""
    first, slips = repairs[0], []
    original = first.source.program
    for repair in repairs:
        edit = repair.edit if repair is first else repair.edit.before(first.edit, original.text)
        assert edit
        sentence = first.source.describe(edit)
        if not _suits(trials, suite, repair, shown):
            sentence = f"On another input ({repair.source.case.group}): {sentence}"
        diff = [*unified_diff(repair.source.program.lines, repair.edited.lines, n=1, lineterm="")][2:]
        rows = [f"{row[0]} {row[1:]}" for row in diff if row[0] != "@" and row.strip() and '"""' not in row]
        slips.append(
            ProvedSlip(sentence, original.owner(edit.line), original.line(edit.line), "\n".join(rows))
        )
    return sorted(slips, key=lambda slip: original.text.find(slip.line))


def _suits(trials: Trials, suite: Suite, repair: Repair, case: Case) -> bool:
    """Whether the edit's sentence, which may speak of types and axes, holds for this case too."""
    found_on, edit = repair.source, repair.edit
    if _types_and_axes(case) == _types_and_axes(found_on.case):
        return True
    source = Source(found_on.program, observe(trials, found_on.program, case.arguments), suite, case)
    return (edit.sentence, edit.changes) in {
        (other.sentence, other.changes) for other in likely_edits(source, math.inf)
    }


def _types_and_axes(case: Case) -> list[tuple[str, int]]:
    return [(form.kind, len(form.shape)) for form in map(form_of, case.arguments)]
