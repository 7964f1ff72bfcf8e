"""Tries the edits of one program, the likeliest first, until one makes it right."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from operator import ne
from typing import NamedTuple

from grader.checks.diagnosis.edits import likely_edits
from grader.checks.diagnosis.edits.sentences import NUMBER
from grader.checks.diagnosis.edits.source import Edit, Source
from grader.checks.diagnosis.edits.steps import IN_REVERSE
from grader.checks.diagnosis.leads import PASSES, Leads
from grader.checks.diagnosis.observing import observe
from grader.checks.diagnosis.program import Code, Program
from grader.checks.diagnosis.trials import Trials
from grader.checks.suite import Outcome, Suite
from grader.checks.verdict import passes

# Code that passes this many cases is trusted to end on the larger ones.
CASES_FOR_TRUST = 4
WORK_OF_PROPOSING_AN_EDIT = 12


class Mending(NamedTuple):
    source: Source
    edit: Edit
    mended: Program


class Lead(NamedTuple):
    """An edit that brings the answer nearer without mending it."""

    rank: int
    cost: float
    mending: Mending


def _builds_on(edit: Edit, first: Mending) -> bool:
    """Whether it changes, undoes or speaks of code that the first edit wrote and the student did not."""
    quotations = re.findall("`(.+?)`", edit.sentence)
    is_new = any(code in first.mended.text and code not in first.source.text for code in quotations)
    undoes = IN_REVERSE in edit.sentence and IN_REVERSE in first.edit.sentence
    return is_new or undoes or not edit.before(first.edit, first.source.text)


def _without(line: str, program: Program) -> Iterator[str]:
    """The program with a fixed outcome for that line's test, or without its statement."""
    for node in ast.walk(program.tree):
        if (
            isinstance(node, ast.If | ast.Assign | ast.AugAssign | ast.Expr)
            and program.lines[node.lineno - 1] == line
        ):
            part, stand_ins = (node.test, ["False", "True"]) if isinstance(node, ast.If) else (node, ["pass"])
            code = ast.get_source_segment(program.text, part) or ""
            above, below = program.lines[: node.lineno - 1], program.lines[node.lineno :]
            if code in line:
                yield from ("\n".join([*above, line.replace(code, new, 1), *below]) for new in stand_ins)


class Mender:
    """The search can stop at a likelihood, and go on from there later."""

    def __init__(self, trials: Trials, suite: Suite, program: Program, outcomes: list[Outcome]) -> None:
        self._trials, self._suite, self._program = trials, suite, program
        cases = suite.cases
        by_size = sorted(range(len(cases)), key=lambda index: cases[index].size)
        key, *others = sorted(by_size, key=lambda index: passes(suite.spec, cases[index], outcomes[index]))
        # An edit is found on the practice cases, and proved on inputs that had no part in finding it.
        self._proofs = [*(cases[index] for index in others), *suite.smaller, *suite.fresh, cases[key]]
        self._arguments, self._leads = cases[key].arguments, Leads(suite, key, outcomes[key])
        self._source = Source(program, observe(trials, program, self._arguments), suite, cases[key])
        self._tried = {program.text}
        self.leads: list[Lead] = []

    def find(self, most_cost: float, work: float, after: Mending | None = None) -> Mending | None:
        """`after` is the edit that made this program. What it wrote is not edited again."""
        trials, program, limit = self._trials, self._program, self._trials.spent + work
        edits = likely_edits(self._source, most_cost)
        trials.spent += WORK_OF_PROPOSING_AN_EDIT * len(edits)
        for edit in edits:
            if edit.cost > most_cost or trials.spent > limit:
                break
            text = edit.applied_to(program.text)
            if text in self._tried or (after and _builds_on(edit, after)):
                continue
            self._tried.add(text)
            mending = Mending(self._source, edit, replace(program, text=text))
            if not (code := trials.compile(mending.mended)):
                continue
            rank = self._leads.rank(trials.run(code, self._arguments), program.line(edit.line))
            if rank == PASSES and self._passes_the_rest(code):
                made = [mending, after] if after else [mending]
                if self._is_arbitrary(edit) or any(
                    self._only_disables(step, mending.mended) for step in made
                ):
                    continue
                return mending
            if rank is not None:
                self.leads.append(Lead(rank, edit.cost, mending))
        return None

    def _is_arbitrary(self, edit: Edit) -> bool:
        """A number that a larger one can stand for just outruns the cases, as `best = 10` does."""
        if edit.sentence != NUMBER or not all(new[0].isdigit() and new != "0" for _, _, new in edit.changes):
            return False
        larger = edit._replace(
            changes=tuple((start, end, f"(3 * {new})") for start, end, new in edit.changes)
        )
        code = self._trials.compile(replace(self._program, text=larger.applied_to(self._program.text)))
        return code is not None and self._passes_the_rest(code)

    def _only_disables(self, step: Mending, mended: Program) -> bool:
        """`if p == p` or `x = x` passes because its line should go, which is no reason to write it."""
        before, after = step.source.program.lines, step.mended.lines
        if len(before) != len(after) or sum(map(ne, before, after)) != 1:
            return False
        return any(
            (code := self._trials.compile(replace(mended, text=text))) and self._passes_the_rest(code)
            for text in _without(after[step.edit.line - 1], mended)
        )

    def _passes_the_rest(self, code: Code) -> bool:
        for count, case in enumerate(self._proofs):
            outcome = self._trials.run(code, case.arguments, is_trusted=count >= CASES_FOR_TRUST)
            if not passes(self._suite.spec, case, outcome):
                self._proofs.insert(0, self._proofs.pop(count))  # it may well refute the next edit too
                return False
        return True
