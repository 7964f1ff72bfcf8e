"""For an answer with more faults than edits can undo: what it holds that the exercise has no place for."""

import ast
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from grader.checks.compare import difference
from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.diagnosis.observing import form_of
from grader.checks.diagnosis.trials import Trials
from grader.checks.steps import step_of
from grader.checks.suite import Case, Outcome, Suite
from grader.checks.verdict import passes

# Any formula may need these, in one way of writing it or another.
COMMON_NUMBERS = (0, 0.25, 0.5, 1, 2, 3, 4, math.pi, 2 * math.pi, math.e, math.sqrt(2))
MOST_TRIED = 8


def stray_findings(trials: Trials, suite: Suite, source: Source, outcomes: list[Outcome]) -> dict[str, Any]:
    """A step or a number is blamed only if a wrong result depends on it, so a harmless guard is not."""
    program, spec = source.program, suite.spec
    pairs = zip(suite.cases, outcomes, strict=True)
    wrong = {
        case.group: (case, each) for case, each in pairs if not each.failure and not passes(spec, case, each)
    }
    for finding, edit in [*_steps(suite, source), *_numbers(suite, source)][:MOST_TRIED]:
        if code := trials.compile(replace(program, text=edit.applied_to(program.text))):
            for case, before in wrong.values():
                after = trials.run(code, case.arguments)
                if not after.failure and difference(after.value, before.value, spec.tolerance):
                    return finding | {"slips": [program.slip("telltale", edit.line)]}
    return {}


def form_findings(source: Source, case: Case, outcome: Outcome) -> dict[str, Any]:
    """A `return` that gives other parts than those asked for is at fault whatever comes before it."""
    for node in source.reached(ast.Return):
        if node.lineno <= source.seen.last_line <= (node.end_lineno or 0):
            if isinstance(node.value, ast.Tuple | ast.Dict):
                is_at_fault = _parts(outcome.value) != _parts(case.expected)
            elif isinstance(case.expected, tuple):
                is_at_fault = _parts(outcome.value) is None
            else:
                is_text = isinstance(node.value, ast.JoinedStr) and not isinstance(case.expected, str)
                is_at_fault = is_text or _loses_an_axis(source, node, outcome.value, case.expected)
            if is_at_fault:
                return {"form": True, "slips": [source.program.slip("telltale", node.lineno)]}
    return {}


def _loses_an_axis(source: Source, node: ast.Return, got: Any, expected: Any) -> bool:
    """The line has an array with as many axes as are asked for, and makes one with fewer of it."""
    if not isinstance(expected, np.ndarray) or len(form_of(got).shape) >= expected.ndim:
        return False
    arrays = (source.form(each) for each in ast.walk(node) if isinstance(each, ast.expr))
    return form_of(got).is_numeric and any(
        form.shape[1:] == expected.shape[1:] and form.shape for form in arrays
    )


def _parts(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [isinstance(part, dict) for part in value]
    return set(value) if isinstance(value, dict) else None


def _steps(suite: Suite, source: Source) -> Iterator[tuple[dict[str, Any], Edit]]:
    for node in source.reached(ast.Call, ast.Attribute, ast.BinOp, ast.AugAssign):
        if (step := step_of(node)) and step[0] in suite.needless:
            yield {"needless": step[0]}, source.replace(0, "extra", node, source.atom(step[1]))


def _numbers(suite: Suite, source: Source) -> Iterator[tuple[dict[str, Any], Edit]]:
    stated = [float(each) for each in re.findall(r"\d+(?:\.\d+)?(?:e-?\d+)?", source.statement)]
    # A count may be one off the stated one, and a formula may be solved for its other side.
    known = [*COMMON_NUMBERS, *stated, *(1 / each for each in stated if each)]
    known += [each + step for each in stated if each.is_integer() for step in (-1, 1)]
    known += [one / other for one in stated for other in stated if one % 1 and other % 1]
    for node in source.reached(ast.Constant):
        value = node.value
        if getattr(source.statement_of(node), "name", "") == suite.spec.name:
            continue  # the defaults in the signature are the course's
        if isinstance(value, int | float) and not any(
            math.isclose(value, each, rel_tol=1e-3) for each in known
        ):
            yield {"number": source.of(node)}, source.replace(0, "number", node, repr(value * 2))
