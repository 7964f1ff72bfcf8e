"""The search for what is wrong with one answer. `grader.checks.findings` reads its result."""

import ast
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher, unified_diff
from functools import partial
from typing import Any

from grader.checks import values
from grader.checks.deadline import TooSlow, deadline
from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.diagnosis.leads import RESEMBLES
from grader.checks.diagnosis.mending import Lead, Mender
from grader.checks.diagnosis.observing import observe
from grader.checks.diagnosis.program import Code, Inseparable, Program, gather
from grader.checks.diagnosis.shield import shielded
from grader.checks.diagnosis.strays import form_findings, stray_findings
from grader.checks.diagnosis.telltales import telltale_findings
from grader.checks.diagnosis.trials import Trials
from grader.checks.diagnosis.variables import described
from grader.checks.entries import flattened, is_distinctive
from grader.checks.findings import symptom
from grader.checks.suite import Case, Outcome, Suite
from grader.checks.syntax import names_in
from grader.checks.verdict import Slip, Verdict, fault, judge_outcomes, passes, run_cases

# The unlikeliest edit to try and the work to spend: where the cause has a name already and only its line is
# sought, on a second slip after each promising edit, and on each round of the search for one slip.
FOR_A_LINE, FOR_A_SECOND_SLIP, FOR_A_TWIN = (2.0, 20_000), (2.45, 60_000), (2.7, 25_000)
ROUNDS = (2.45, 200_000), (4.0, 150_000)
MOST_WORK = 450_000
MOST_JUDGED_LEADS, MOST_FOLLOWED_LEADS = 10, 4
# An edit that leaves a fault is believed only if it is likely, and takes nothing away that could hide one.
MOST_COST_UNPROVEN, MOST_COST_OF_A_REMOVAL = 2.0, 2.1
REMOVING = {"extra", "extra line", "variable", "index", "statement"}
# Counted work cannot stop a sleep or one long library call. Nothing else reaches these limits, and
# a busy machine must not.
LAST_RESORT_SECONDS, LAST_RESORT_COMPUTING = 20.0, 1.7


def search(practice: Suite, namespace: dict[str, Any], solved: Collection[str] = ()) -> dict[str, Any]:
    """Plain data, and empty where no copy of the answer can be run. `namespace` is left as it was."""
    findings: dict[str, Any] = {}
    # The search reads no sentence, and the hook that writes them may import Matplotlib.
    hooks = {role: path for role, path in practice.spec.hooks.items() if role != "explain"}
    practice = replace(practice, spec=replace(practice.spec, hooks=hooks))
    # The verdict stands without findings, so no fault in here may cost the student their card or their mark.
    with suppress(Exception, TooSlow), shielded(), deadline(LAST_RESORT_SECONDS, LAST_RESORT_COMPUTING):
        _investigate(practice, namespace, solved, findings)
    return findings


def _investigate(
    practice: Suite, namespace: dict[str, Any], solved: Collection[str], findings: dict[str, Any]
) -> None:
    try:
        program = gather(practice.spec.name, namespace, solved)
    except Inseparable:
        return
    if not _can_be_stopped(program):
        return
    trials = Trials(practice.spec, program)
    code = program.compile()
    if not trials.calibrate(code, practice.cases[0].arguments):
        return
    outcomes = _outcomes(trials, practice, code)
    verdict = judge_outcomes(practice, outcomes)
    if not verdict.case or not verdict.outcome:
        return
    findings["symptom"] = symptom(verdict)
    findings.update(_slips(trials, practice, program, outcomes, verdict))
    if "slips" not in findings and (not verdict.mistake or verdict.outcome.changed):
        findings.update(_evidence(trials, practice, program, outcomes, verdict))


def _can_be_stopped(program: Program) -> bool:
    """A bare `except` in a loop would swallow the exception that ends a trial."""
    loops = (node for node in ast.walk(program.tree) if isinstance(node, ast.While))
    handlers = (node for loop in loops for node in ast.walk(loop) if isinstance(node, ast.ExceptHandler))
    return all(each.type and "BaseException" not in ast.unparse(each.type) for each in handlers)


def _outcomes(trials: Trials, suite: Suite, code: Code) -> list[Outcome]:
    return run_cases(suite, partial(trials.run, code, is_trusted=True))


def _slips(
    trials: Trials, suite: Suite, program: Program, outcomes: list[Outcome], verdict: Verdict
) -> dict[str, Any]:
    """Two likely slips are commoner than one unlikely one, so the leads are followed after each round."""
    mender = Mender(trials, suite, program, outcomes)
    is_named = verdict.is_explained
    rounds = [FOR_A_LINE] if is_named else [FOR_A_SECOND_SLIP] if verdict.mistake else ROUNDS
    for most_cost, work in rounds:
        if edits := mender.find_edits(most_cost, work, wants_rivals=True):
            slips = [_slip(program, edit) for edit in edits]
            return {"slips": slips[:1], "rivals": slips[1:]}
        if is_named:
            break
        leads, mender.leads = mender.leads, []
        if found := _two_faults(trials, suite, program, outcomes, leads):
            # Of two like lines, the lead may have made the right one agree with the wrong one.
            twins = _twins(program, found["slips"][0].line)
            alone = mender.find_edits(*FOR_A_TWIN, lines=twins) if twins else []
            return {"slips": [_slip(program, alone[0])]} if alone else found
    return {}


def _twins(program: Program, line: str) -> set[int]:
    others = ((number, each.strip()) for number, each in enumerate(program.lines, 1))
    return {number for number, each in others if 0.7 < SequenceMatcher(None, each, line).ratio() < 1}


def _two_faults(
    trials: Trials, suite: Suite, program: Program, before: list[Outcome], leads: list[Lead]
) -> dict[str, Any]:
    """Follow the edits that bring the answer nearer. A blind search over pairs would take too long."""
    leads = sorted(leads, key=lambda lead: lead.edit.cost + 0.5 * max(lead.rank, RESEMBLES))
    unnamed = []
    for lead in leads[:MOST_JUDGED_LEADS]:
        if trials.spent > MOST_WORK and lead is not leads[0]:
            break
        outcomes = _outcomes(trials, suite, lead.code) if lead.rank <= RESEMBLES else None
        if outcomes and (rest := _what_remains(suite, before, outcomes)):
            is_believed = _is_believable(lead.edit, program, before)
            if is_believed and "mistake" in rest:
                return {**rest, "slips": [_slip(program, lead.edit)]}
            if slips := _with_a_second(trials, suite, program, lead, outcomes):
                return {**rest, "slips": slips}
            if is_believed:
                return {**rest, "slips": [_slip(program, lead.edit)]}
        elif lead.rank != RESEMBLES:
            unnamed.append((lead, outcomes))
    for lead, outcomes in unnamed[:MOST_FOLLOWED_LEADS]:
        if trials.spent < MOST_WORK:
            outcomes = outcomes or _outcomes(trials, suite, lead.code)
            if slips := _with_a_second(trials, suite, program, lead, outcomes):
                return {"slips": slips}
    return {}


def _with_a_second(
    trials: Trials, suite: Suite, program: Program, lead: Lead, outcomes: list[Outcome]
) -> list[Slip]:
    """Both slips, if one more edit mends all that the lead leaves."""
    for edit in Mender(trials, suite, lead.program, outcomes).find_edits(*FOR_A_SECOND_SLIP):
        first, second = _slip(program, lead.edit), _slip(lead.program, edit)
        is_rewritten = second.line not in map(str.strip, program.lines)  # by the first edit
        return [first, second._replace(line=first.line) if is_rewritten else second]
    return []


def _is_believable(edit: Edit, program: Program, before: list[Outcome]) -> bool:
    crashed_here = any(outcome.line == program.line(edit.line) for outcome in before)
    if edit.kind == "extra" and edit.cost <= MOST_COST_OF_A_REMOVAL and _hides_nothing(edit, program):
        return True
    return edit.cost <= MOST_COST_UNPROVEN and (crashed_here or edit.kind not in REMOVING)


def _hides_nothing(edit: Edit, program: Program) -> bool:
    """What goes is made on that very line, and is not a parameter's last use."""
    before, after = (
        Counter(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
        for tree in (program.tree, ast.parse(edit.applied_to(program.text)))
    )
    made = names_in(program.tree, ast.Store)
    parameters = {node.arg for node in ast.walk(program.tree) if isinstance(node, ast.arg)}
    gone = set(before - after)
    return not gone & {*made, *program.names.values()} and all(after[name] for name in gone & parameters)


def _what_remains(suite: Suite, before: list[Outcome], after: list[Outcome]) -> dict[str, str]:
    """The fault that an edit leaves, if it has a name or shows on few cases. Else nothing."""
    verdict = judge_outcomes(suite, after, is_strict=True)
    if verdict.mistake and _is_no_coincidence(before, after):
        return {"mistake": verdict.mistake}
    if verdict.relation:
        return {"rest": verdict.relation.message}
    was, now = (
        {at for at, case in enumerate(suite.cases) if passes(suite.spec, case, outcomes[at])}
        for outcomes in (before, after)
    )
    if now > was and sum(is_distinctive(after[at].value) for at in now - was) >= 2:
        return {"rest": f"It shows on {len(after) - len(now)} of the {len(after)} cases."}
    return {}


def _is_no_coincidence(before: list[Outcome], after: list[Outcome]) -> bool:
    is_telling = any(is_distinctive(outcome.value) for outcome in after)
    if not is_telling and len({values.dumps(outcome.value) for outcome in after}) <= 2:
        return False
    # An edit that wipes the numbers out, as `0 * x` does, turns any answer into the same mistake.
    return _variety(after) >= 0.8 * min(_variety(before), len(after) * 4)


def _variety(outcomes: list[Outcome]) -> int:
    results = (flattened(outcome.value) for outcome in outcomes)
    return sum(len(set(numbers.round(9).tolist())) for numbers in results if numbers is not None)


def _slip(program: Program, edit: Edit) -> Slip:
    old, new = program.lines, edit.applied_to(program.text).split("\n")
    changes = [line for line in [*unified_diff(old, new, n=1, lineterm="")][2:] if line[0] != "@"]
    shown = [f"{line[0]} {line[1:]}" for line in changes if line.strip() and '"""' not in line]
    return program.slip(edit.kind, edit.line, "\n".join(shown))


def _evidence(
    trials: Trials, suite: Suite, program: Program, outcomes: list[Outcome], verdict: Verdict
) -> dict[str, Any]:
    """With no slip to show: a smaller failing input, and the student's variables on it."""
    assert verdict.case and verdict.outcome
    case, code, findings = verdict.case, program.compile(), dict[str, Any]()
    is_open = not verdict.mistake and not verdict.is_explained
    if is_open:
        for index, smaller in enumerate(suite.smaller):
            if smaller.size < case.size and (outcome := _fails_alike(trials, code, smaller, verdict)):
                case, findings["smaller"] = smaller, (index, vars(outcome))
    seen = observe(trials, program, case.arguments, bool(verdict.outcome.changed))
    if seen.changing_line:
        return findings | {"slips": [program.slip("changes input", seen.changing_line)]}
    if is_open and not verdict.line:
        findings |= _given_away(trials, suite, program, outcomes, verdict)
    if seen.last_line and not verdict.mistake:
        findings["variables"] = described(seen.last_variables, program.line(seen.last_line))
    return findings


def _given_away(
    trials: Trials, suite: Suite, program: Program, outcomes: list[Outcome], verdict: Verdict
) -> dict[str, Any]:
    """The surest sign first."""
    case, outcome = verdict.case, verdict.outcome
    assert case and outcome
    source = Source(program, observe(trials, program, case.arguments), suite)
    found = telltale_findings(suite, program, source.seen)
    if not found and verdict.status == "wrong_form":
        found = form_findings(source, case, outcome)
    return found or stray_findings(trials, suite, source, outcomes)


def _fails_alike(trials: Trials, code: Code, case: Case, verdict: Verdict) -> Outcome | None:
    assert verdict.outcome
    outcome = trials.run(code, case.arguments)
    found = fault(verdict.spec, case, outcome)
    is_alike = (outcome.cause, outcome.line) == (verdict.outcome.cause, verdict.outcome.line)
    return outcome if found and found[0] == verdict.status and is_alike else None
