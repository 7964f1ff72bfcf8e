"""Tries the edits of one program, the likeliest first, until one makes every practice case pass."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from grader.checks.diagnosis.edits import likely_edits
from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.diagnosis.leads import PASSES, Leads
from grader.checks.diagnosis.observing import observe
from grader.checks.diagnosis.program import Code, Program
from grader.checks.diagnosis.trials import Trials
from grader.checks.suite import Outcome, Suite
from grader.checks.verdict import passes

# An edit that is this much less likely than the first to mend the answer is no rival to it.
RIVALRY, WORK_FOR_RIVALS, MOST_RIVALS = 0.35, 15_000, 2
# Code that passes this many cases is trusted to end on the larger ones.
CASES_FOR_TRUST = 4
WORK_OF_PROPOSING_AN_EDIT = 12


class Lead(NamedTuple):
    rank: int
    edit: Edit
    program: Program
    code: Code


class Mender:
    """The search can stop at a likelihood, and go on from there later."""

    def __init__(self, trials: Trials, suite: Suite, program: Program, outcomes: list[Outcome]) -> None:
        self._trials, self._suite, self._program = trials, suite, program
        cases = suite.cases
        by_size = sorted(range(len(cases)), key=lambda index: cases[index].size)
        self._order = sorted(by_size, key=lambda index: passes(suite.spec, cases[index], outcomes[index]))
        key = self._order.pop(0)
        self._arguments, self._leads = cases[key].arguments, Leads(suite, key, outcomes[key])
        seen = observe(trials, program, self._arguments, bool(outcomes[key].changed))
        self._source = Source(program, seen, suite)
        self._tried = {program.text}
        # The edits that bring the answer nearer without mending it.
        self.leads: list[Lead] = []

    def find_edits(
        self, most_cost: float, work: float, wants_rivals: bool = False, lines: Collection[int] = ()
    ) -> list[Edit]:
        """The likeliest edit that mends the answer, then its rivals on other lines."""
        trials, program = self._trials, self._program
        found, limit = list[Edit](), trials.spent + work
        edits = [edit for edit in likely_edits(self._source, most_cost) if not lines or edit.line in lines]
        trials.spent += WORK_OF_PROPOSING_AN_EDIT * len(edits)
        for edit in edits:
            if edit.cost > most_cost or trials.spent > limit:
                break
            text = edit.applied_to(program.text)
            if text in self._tried or any(edit.line == each.line for each in found):
                continue
            self._tried.add(text)
            edited = replace(program, text=text)
            if not (code := trials.compile(edited)):
                continue
            rank = self._leads.rank(trials.run(code, self._arguments), program.line(edit.line))
            if rank == PASSES and self._try_the_rest(code):
                found.append(edit)
                if not wants_rivals or len(found) > MOST_RIVALS:
                    break
                if len(found) == 1:
                    limit = trials.spent + WORK_FOR_RIVALS
                most_cost = min(most_cost, edit.cost + RIVALRY)
            elif rank is not None:
                self.leads.append(Lead(rank, edit, edited, code))
        return found

    def _try_the_rest(self, code: Code) -> bool:
        """Returns whether every other case passes."""
        for count, index in enumerate(self._order):
            case = self._suite.cases[index]
            outcome = self._trials.run(code, case.arguments, is_trusted=count >= CASES_FOR_TRUST)
            if not passes(self._suite.spec, case, outcome):
                self._order.insert(0, self._order.pop(count))  # it may well refute the next edit too
                return False
        return True
