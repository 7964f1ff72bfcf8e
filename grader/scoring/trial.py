"""One answer's outcomes in one runner. Each batch of cases is run once."""

import re
from dataclasses import replace

from grader.answers.planning import Plan
from grader.checks import values
from grader.checks.suite import Outcome
from grader.sandbox.runner import Runner
from grader.scoring.answer_key import Test

UNNAMED = {"forbidden": "a library function", "unwritten": "a helper"}
STOPPED = ("timeout", "died")
# No other answer can have caused these.
OWN_ERRORS = ("NameError", "UnboundLocalError", "SyntaxError", "IndentationError", "IndexError", "ValueError")

# The student's functions in whose place the references are called.
Replaced = tuple[str, ...]


class Trial:
    def __init__(self, runner: Runner, plan: Plan, test: Test) -> None:
        self.runner, self.plan, self.test = runner, plan, test
        # The references that the answer has called.
        self.asked: set[str] = set()
        self._hidden: dict[Replaced, list[Outcome]] = {}
        self._practice: dict[Replaced, list[Outcome]] = {}

    def hidden(self, replaced: Replaced = ()) -> list[Outcome]:
        if replaced not in self._hidden:
            spec, cases = self.test.scored.spec, self.test.scored_cases
            is_shared = bool(self.runner.called - {spec.name})
            found = self.runner.outcomes(self.plan.steps, spec, cases, replaced)
            if is_shared and any(map(_could_be_anothers_fault, found)):
                self.runner.close()
                found = self.runner.outcomes(self.plan.steps, spec, cases, replaced)
            self.asked |= self.runner.asked
            self._hidden[replaced] = [self._redacted(each) for each in found]
        return self._hidden[replaced]

    def practice(self, replaced: Replaced = ()) -> list[Outcome]:
        if replaced not in self._practice:
            spec, cases = self.test.scored.spec, self.test.practice_cases
            self._practice[replaced] = self.runner.outcomes(self.plan.steps, spec, cases, replaced)
            self.asked |= self.runner.asked
        return self._practice[replaced]

    def agrees_with(self, other: "Trial") -> bool:
        """Whether it was never stopped, and the practice cases go the same way in both."""
        batches = [*self._hidden.values(), *self._practice.values()]
        if any(each.failure in STOPPED for batch in batches for each in batch):
            return False
        return all(_gist(self.practice(each)) == _gist(other.practice(each)) for each in self._hidden)

    def _redacted(self, outcome: Outcome) -> Outcome:
        """Two causes are shown even for a hidden case, so they may hold only words that were known before."""
        spec = self.test.scored.spec
        if outcome.failure not in UNNAMED or outcome.cause == spec.name:
            return outcome
        words = re.findall(r"\w+", " ".join([*(step.source for step in self.plan.steps), *spec.forbid]))
        is_known = set(outcome.cause.split(".")) <= set(words)
        return outcome if is_known else replace(outcome, cause=UNNAMED[outcome.failure])


def _gist(outcomes: list[Outcome]) -> bytes:
    return values.dumps([[each.value, each.failure, each.cause, each.changed] for each in outcomes])


def _could_be_anothers_fault(outcome: Outcome) -> bool:
    return outcome.failure == "died" or (outcome.failure == "error" and outcome.cause not in OWN_ERRORS)
