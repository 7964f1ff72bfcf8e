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
from grader.checks.diagnosis.observing import observe
from grader.checks.diagnosis.program import Code, Program
from grader.checks.diagnosis.ranking import PASSES, ProgressRanker
from grader.checks.diagnosis.trials import Trials
from grader.checks.suite import Outcome, Suite
from grader.checks.syntax import nodes_in
from grader.checks.verdict import passes

# Code that passes this many cases is trusted to end on the larger ones.
CASES_FOR_TRUST = 4
WORK_OF_PROPOSING_AN_EDIT = 12


class Repair(NamedTuple):
    """An edit, with the program before and after it."""

    source: Source
    edit: Edit
    edited: Program


class PartialRepair(NamedTuple):
    """An edit that brings the answer nearer without making it right."""

    rank: int
    cost: float
    repair: Repair


def _builds_on(edit: Edit, first: Repair) -> bool:
    """Whether it changes, undoes or speaks of code that the first edit wrote and the student did not."""
    quotations = re.findall("`(.+?)`", edit.sentence)
    is_new = any(code in first.edited.text and code not in first.source.text for code in quotations)
    undoes = IN_REVERSE in edit.sentence and IN_REVERSE in first.edit.sentence
    return is_new or undoes or not edit.before(first.edit, first.source.text)


def _without(line: str, program: Program) -> Iterator[str]:
    """The program with a fixed outcome for that line's test, or without its statement."""
    for node in nodes_in(program.tree, ast.If, ast.Assign, ast.AugAssign, ast.Expr):
        if program.lines[node.lineno - 1] == line:
            part, stand_ins = (node.test, ["False", "True"]) if isinstance(node, ast.If) else (node, ["pass"])
            code = ast.get_source_segment(program.text, part) or ""
            above, below = program.lines[: node.lineno - 1], program.lines[node.lineno :]
            if code in line:
                yield from ("\n".join([*above, line.replace(code, new, 1), *below]) for new in stand_ins)


class RepairSearch:
    """`find` can be called again with a higher cost. It then skips the edits that it has tried."""

    def __init__(self, trials: Trials, suite: Suite, program: Program, outcomes: list[Outcome]) -> None:
        self._trials, self._suite, self._program = trials, suite, program
        cases = suite.cases
        by_size = sorted(range(len(cases)), key=lambda index: cases[index].size)
        # Each edit is first tried on the smallest failing case.
        failing, *others = sorted(
            by_size, key=lambda index: passes(suite.spec, cases[index], outcomes[index])
        )
        # An edit is found on the practice cases, and proved on inputs that had no part in finding it.
        self._proofs = [
            *(cases[index] for index in others),
            *suite.smaller,
            *suite.for_proving_edits,
            cases[failing],
        ]
        self._arguments, self._ranker = (
            cases[failing].arguments,
            ProgressRanker(suite, failing, outcomes[failing]),
        )
        self._source = Source(program, observe(trials, program, self._arguments), suite, cases[failing])
        self._tried = {program.text}
        self.partial_repairs: list[PartialRepair] = []

    def find(self, most_cost: float, work: float, after: Repair | None = None) -> Repair | None:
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
            repair = Repair(self._source, edit, replace(program, text=text))
            if not (code := trials.compile(repair.edited)):
                continue
            rank = self._ranker.rank(trials.run(code, self._arguments), program.line(edit.line))
            if rank == PASSES and self._passes_the_rest(code):
                made = [repair, after] if after else [repair]
                if self._is_arbitrary(edit) or any(self._only_disables(step, repair.edited) for step in made):
                    continue
                return repair
            if rank is not None:
                self.partial_repairs.append(PartialRepair(rank, edit.cost, repair))
        return None

    def _is_arbitrary(self, edit: Edit) -> bool:
        """Whether a larger number passes too. If so it only suits these cases, as `best = 10` does."""
        if edit.sentence != NUMBER or not all(new[0].isdigit() and new != "0" for _, _, new in edit.changes):
            return False
        larger = edit._replace(
            changes=tuple((start, end, f"(3 * {new})") for start, end, new in edit.changes)
        )
        code = self._trials.compile(replace(self._program, text=larger.applied_to(self._program.text)))
        return code is not None and self._passes_the_rest(code)

    def _only_disables(self, step: Repair, edited: Program) -> bool:
        """Whether the edit only switches its line off, as `if p == p` or `x = x` does."""
        before, after = step.source.program.lines, step.edited.lines
        if len(before) != len(after) or sum(map(ne, before, after)) != 1:
            return False
        return any(
            (code := self._trials.compile(replace(edited, text=text))) and self._passes_the_rest(code)
            for text in _without(after[step.edit.line - 1], edited)
        )

    def _passes_the_rest(self, code: Code) -> bool:
        for count, case in enumerate(self._proofs):
            outcome = self._trials.run(code, case.arguments, is_trusted=count >= CASES_FOR_TRUST)
            if not passes(self._suite.spec, case, outcome):
                self._proofs.insert(0, self._proofs.pop(count))  # it may well refute the next edit too
                return False
        return True
