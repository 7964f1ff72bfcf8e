"""Marks one answer through its proxy, so that the answer cannot carry a hidden case into its feedback."""

import re
from dataclasses import replace
from functools import partial

from grader.checks.suite import Arguments, Outcome
from grader.classroom.rubric import Test
from grader.marking import Mark, mark
from grader.sandbox.processes import Sandbox
from grader.sandbox.proxy import Code, Proxy

UNNAMED = {"forbidden": "a library function", "unwritten": "a helper"}


def mark_remotely(
    sandbox: Sandbox, test: Test, code: Code, replaceable: tuple[str, ...]
) -> tuple[Mark, dict[str, Outcome]]:
    """The mark, and the statements that failed to run. `replaceable` is what follow-through may correct."""
    practice = {id(case.arguments) for case in test.practice.cases}
    words = {code.spec.name, *re.findall(r"\w+", " ".join([*code.statements, *code.spec.forbid]))}
    has_seen_hidden = False

    def call(arguments: Arguments, replaced: tuple[str, ...] = ()) -> Outcome:
        nonlocal has_seen_hidden
        is_hidden = id(arguments) not in practice
        if has_seen_hidden and not is_hidden:
            proxy.forget()
        has_seen_hidden = is_hidden
        outcome = proxy(arguments, replaced)
        # These two causes are shown even for a hidden case, so they may hold only words known before.
        if is_hidden and outcome.failure in UNNAMED and not set(outcome.cause.split(".")) <= words:
            return replace(outcome, cause=UNNAMED[outcome.failure])
        return outcome

    with Proxy(sandbox, code) as proxy:
        corrected = partial(call, replaced=replaceable) if replaceable else None
        return mark(test.scored, test.practice, test.points, call, corrected), proxy.failures
