"""Marks one notebook's answers in the sandbox.

Each answer is first tried briefly by its shortcut. A pass there is final. A failure stands only if the
student's cells, run in order, fail the practice cases in just the same way; otherwise those cells decide.
Whatever a student may be shown comes from a worker that has seen no hidden case.
"""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from grader.answers.planning import Plan, Planner
from grader.answers.running import LEFT_OUT, NOT_THEIR_FAULT, Step
from grader.answers.work import Work
from grader.checks.findings import is_worth_searching, with_findings
from grader.checks.marking import credit, fit_to_show, score
from grader.checks.suite import Outcome
from grader.checks.verdict import Verdict, judge_outcomes
from grader.sandbox.processes import Sandbox
from grader.sandbox.runner import Context, OutOfTime, References, Runner
from grader.scoring.answer_key import AnswerKey
from grader.scoring.trial import Replaced, Trial

BRIEF_SHARE = 0.1
HOOKS_IN_A_WORKER = ("harness", "accept", "explain")
# The set-up cell loads such submodules as PIL.Image. NumPy loads its own, so there it is a typo.
MISSING_SUBMODULE = re.compile(r"module '(?!numpy|math)[\w.]+' has no attribute")
MISSING_FILE = ("FileNotFoundError", "ModuleNotFoundError")


@dataclass(frozen=True)
class Marked:
    score: float
    # Fit to show the student, and the trial that it came from.
    verdict: Verdict
    shown: Trial
    # On the scored cases. Nothing of them may be shown.
    outcomes: list[Outcome]
    replaced: Replaced
    # Whether the references in place of the student's earlier functions raised the score.
    followed_through: bool

    @property
    def plan(self) -> Plan:
        return self.shown.plan

    @property
    def is_full(self) -> bool:
        return self.verdict.status == "solved"

    @property
    def fails_practice(self) -> bool:
        return self.verdict.case is not None or self.verdict.status in ("not_started", "forbidden")


class AnswerScorer:
    def __init__(
        self, work: Work, files: Mapping[str, bytes], answer_key: AnswerKey, sandbox: Sandbox
    ) -> None:
        self._answer_key, self.planner = answer_key, Planner(work)
        limits = sandbox.setup.limits
        names = tuple(work.answers), tuple(sorted(self.planner.course_names))
        context = self._context = Context(sandbox, sandbox.seconds + limits.submission_seconds, files, *names)
        references = References(Context(sandbox, context.deadline), list(answer_key.references.values()))
        context.references = references
        fatal: dict[Step, Outcome] = {}
        self._quick = Runner(
            context, replace(limits, call_seconds=limits.call_seconds * BRIEF_SHARE), any_order=True
        )
        self._practice = Runner(context, fatal=fatal)
        self._scored = Runner(context, fatal=ChainMap({}, fatal))
        self._practice_by_shortcut = Runner(context, any_order=True, fatal=fatal)
        self._runners = (
            self._quick,
            self._practice,
            self._scored,
            self._practice_by_shortcut,
            references.runner,
        )
        self._right: set[str] = set()
        shortcuts = map(self.planner.shortcut, answer_key.tests)
        hooks = [test.scored.spec.hooks for test in answer_key.tests.values()]
        paths = (each[role] for each in hooks for role in HOOKS_IN_A_WORKER if role in each)
        sandbox.preload((path.partition(":")[0] for path in paths), trusted=True)
        sandbox.preload(
            module for plan in shortcuts for placed in plan.needed for module in placed.statement.imports
        )

    @property
    def failures(self) -> dict[Step, Outcome]:
        """The statements that failed when the cells last ran in order. They are fit to show."""
        return self._practice.failures

    def close(self) -> None:
        for runner in self._runners:
            runner.close()

    def value(self, name: str) -> Outcome:
        """A variable once all the student's cells have run."""
        try:
            return self._practice.value(self.planner.in_order(name, at_end=True).steps, name)
        except OutOfTime:
            return Outcome(failure="timeout", cause="The notebook's time ran out.")

    def mark(self, name: str) -> Marked:
        test, plan = self._answer_key.tests[name], self.planner.shortcut(name)
        quick = Trial(self._quick, plan, test)
        in_order = Trial(self._practice, self.planner.in_order(name), test)
        marked = self._mark(name, quick, in_order)
        if not marked.is_full and not (marked.fails_practice and quick.agrees_with(in_order)):
            by_cells = self._mark_in_order(name, in_order)
            if by_cells.score >= marked.score:
                marked = by_cells
            else:
                marked = self._mark(name, quick, Trial(self._practice_by_shortcut, plan, test))
        for other in () if marked.is_full else list(self._other_readings(name, marked)):
            again = self._mark_in_order(name, Trial(self._practice, other, test))
            marked = again if again.score > marked.score else marked
        if marked.is_full:
            self._right.add(name)
        verdict = marked.verdict
        if not is_worth_searching(verdict) or (verdict.mistake and verdict.is_exact):
            return marked
        return _diagnosed(marked, sorted(self._right))

    def score_with(self, name: str, plan: Plan, is_shortcut: bool) -> float:
        """What the answer would score if other statements ran before it."""
        trial = Trial(self._quick if is_shortcut else self._scored, plan, self._answer_key.tests[name])
        return self._mark(name, trial, trial).score

    def _mark_in_order(self, name: str, shown: Trial) -> Marked:
        self._practice.load(shown.plan.steps)  # so that a line that hangs is waited for once, and noted
        return self._mark(name, Trial(self._scored, shown.plan, shown.test), shown)

    def _mark(self, name: str, scored: Trial, shown: Trial) -> Marked:
        test, earlier = scored.test, self._answer_key.earlier(name)
        verdict = as_written = judge_outcomes(test.scored, scored.hidden())
        replaced: Replaced = ()
        # One wrong function costs points once, and an answer is told of its own fault alone.
        wrong = tuple(each for each in earlier if each in scored.plan.reaches and each not in self._right)
        if wrong and verdict.status != "solved":
            corrected = judge_outcomes(test.scored, scored.hidden(wrong))
            if credit(corrected) >= credit(as_written):
                verdict, replaced = corrected, wrong
        return Marked(
            score(verdict, test.points),
            fit_to_show(
                verdict, test.practice, lambda: judge_outcomes(test.practice, shown.practice(replaced))
            ),
            shown,
            scored.hidden(replaced),
            tuple(each for each in replaced if each in scored.asked),
            credit(verdict) > credit(as_written),
        )

    def _other_readings(self, name: str, marked: Marked) -> Iterator[Plan]:
        """Where this run departed from the student's kernel in a way that could have cost the answer."""
        plan = self.planner.in_order(name)
        if self._may_miss_a_course_cell(marked):
            yield self.planner.in_order(name, for_all_cells=True)
        ended: set[int | None] = set()
        reached = []
        for step in plan.steps:
            is_answer = step.binds and set(step.binds) <= set(self._context.exercises)
            if is_answer or not (step.cell in ended or step.only_if_new):
                reached.append(step)
            if step.cell is not None and self.failures.get(step, Outcome()).cause not in ("", LEFT_OUT):
                ended.add(step.cell)
        if len(reached) < len(plan.steps) and marked.verdict.status != "not_started":
            yield replace(plan, steps=tuple(reached))  # each error ends its cell, whatever its cause

    def _may_miss_a_course_cell(self, marked: Marked) -> bool:
        """Though the answer names nothing of it: through a file, a submodule or a cell that ended early."""
        needed = {placed.statement.source for placed in marked.plan.needed}
        own = [*marked.outcomes, *(each for step, each in self.failures.items() if step.source in needed)]
        if any(MISSING_SUBMODULE.match(each.detail) for each in own):
            return True
        ended = {step.cell for step, each in self.failures.items() if each.cause not in NOT_THEIR_FAULT}
        is_harmed = ended & marked.plan.cells_with_data or any(each.cause in MISSING_FILE for each in own)
        return bool(is_harmed) and any(each.cause == LEFT_OUT for each in self.failures.values())


def _diagnosed(marked: Marked, solved: list[str]) -> Marked:
    runner, test = marked.shown.runner, marked.shown.test
    findings = runner.findings(marked.plan.steps, test.practice_message, marked.replaced, solved)
    return replace(marked, verdict=with_findings(marked.verdict, test.practice, findings))
