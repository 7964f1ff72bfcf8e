"""Marks the declared exercises, each on what its name holds at its check."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from grader.answers.statements import ANY_NAME
from grader.answers.work import LocatedStatement
from grader.checks.calling import MAX_TEXT
from grader.checks.credit import credit, score, verdict_for_student
from grader.checks.findings import is_worth_searching, with_findings
from grader.checks.suite import Outcome, Spec
from grader.checks.verdict import Verdict, judge_outcomes
from grader.sandbox.kernel import Calls, Cases
from grader.scoring.answer_key import AnswerKey
from grader.scoring.execution import Execution, KernelRun
from grader.scoring.references import References

HOOKS_IN_A_WORKER = ("harness", "accept", "explain")
# What to say of a failure's function where its name has to be redacted.
UNNAMED = {"forbidden": "a library function", "unwritten": "a helper"}


@dataclass(frozen=True)
class MarkedExercise:
    score: float
    # It quotes no hidden case, so the student may see it.
    verdict: Verdict
    # The calls on the hidden cases, of which nothing may be shown.
    calls: Calls
    # How many steps had run, and the statements that made the answer by then.
    steps: int
    needed: list[LocatedStatement]
    # The student's earlier functions that were replaced by references, because that earned more.
    followed_through: tuple[str, ...]
    # Whether the name held no function.
    is_undefined: bool

    @property
    def is_full(self) -> bool:
        return self.verdict.status == "solved"

    @property
    def lacks_a_name(self) -> bool:
        outcomes = self.calls.outcomes
        return self.is_undefined or any(
            found.cause == "NameError" or found.failure == "unwritten" for found in outcomes
        )


class ExerciseScorer:
    def __init__(self, execution: Execution, answer_key: AnswerKey) -> None:
        self._execution, self._work, self._key = execution, execution.work, answer_key
        self._references = References(execution.sandbox, answer_key.references.values())
        self.marked: dict[str, MarkedExercise] = {}
        # Those that earned more at the end of the run than at their checks.
        self.judged_again: set[str] = set()
        # The student's magics and star imports, which may define any name or write a module.
        self._magics = [found for found in self._work.binders(ANY_NAME) if found.origin != "course"]
        hooks = [test.scored.spec.hooks for test in answer_key.tests.values()]
        paths = (named[role] for named in hooks for role in HOOKS_IN_A_WORKER if role in named)
        execution.sandbox.preload((path.partition(":")[0] for path in paths), trusted=True)

    def close(self) -> None:
        self._references.close()

    def mark_at_check(self, name: str) -> None:
        check = self._work.checked_before(name)
        self.marked[name] = self._mark(
            name, self._execution.steps_above(check), self._work.needed([name], check)
        )

    def second_chances(self) -> Iterator[tuple[str, list[LocatedStatement]]]:
        """The exercises that lost points and need code below their check, each with all that it needs."""
        work = self._work
        for name, marked in self.marked.items():
            if not marked.is_full:
                needed = work.needed([name], len(work.cells))
                unseen = self._magics if marked.lacks_a_name or marked.calls.obstacle else []
                late = self._execution.first_late_cell(needed, work.checked_before(name))
                below = [found for found in needed + unseen if found.cell >= late]
                if any(marked.lacks_a_name or found.origin != "course" for found in below):
                    yield name, needed

    def mark_at_end(self, name: str, needed: list[LocatedStatement]) -> None:
        again = self._mark(name, len(self._execution.steps), needed)
        if again.score > self.marked[name].score:
            self.marked[name] = again
            self.judged_again.add(name)

    def _mark(self, name: str, steps: int, needed: list[LocatedStatement]) -> MarkedExercise:
        test, scored, shown = self._key.tests[name], self._execution.scored, self._execution.shown
        spec, replaced = test.scored.spec, tuple[str, ...]()
        calls = self._call(scored, steps, spec, test.scored_cases, replaced)
        verdict = as_written = judge_outcomes(test.scored, self._redacted(spec, calls))
        # One wrong function costs points once, and an answer is told of its own fault alone.
        if verdict.status != "solved" and (wrong := self._wrong_helpers(name, needed)):
            corrected_calls = self._call(scored, steps, spec, test.scored_cases, wrong)
            corrected = judge_outcomes(test.scored, self._redacted(spec, corrected_calls))
            if credit(corrected) >= credit(as_written):
                calls, verdict, replaced = corrected_calls, corrected, wrong

        def judge_practice() -> Verdict:
            return judge_outcomes(
                test.practice, self._call(shown, steps, spec, test.practice_cases, replaced).outcomes
            )

        feedback = verdict_for_student(verdict, test.practice, judge_practice)
        if is_undefined := all(outcome.detail == "undefined" for outcome in calls.outcomes):
            feedback = self._with_error_of_its_cell(name, steps, feedback)
        elif is_worth_searching(feedback) and not (feedback.mistake and feedback.is_exact):
            kernel, ask = shown.kernel_after(steps), self._references.ask
            findings = kernel.search(test.pickled_practice, replaced, ask, sorted(self._solved()))
            feedback = with_findings(feedback, test.practice, findings)
        helped = tuple(
            helper for helper in replaced if helper in calls.asked and credit(verdict) > credit(as_written)
        )
        return MarkedExercise(
            score(verdict, test.points), feedback, calls, steps, needed, helped, is_undefined
        )

    def _call(self, run: KernelRun, steps: int, spec: Spec, cases: Cases, replaced: tuple[str, ...]) -> Calls:
        kernel = run.kernel_after(steps)
        run.has_met_hidden = run is self._execution.scored
        return kernel.call(spec, cases, replaced, self._references.ask)

    def _with_error_of_its_cell(self, name: str, steps: int, undefined: Verdict) -> Verdict:
        """Where the answer's cell failed, that error says more than "there is no such function"."""
        answer, execution = self._work.answer(name), self._execution
        step = execution.steps_above(answer.cell) if answer else steps
        if step >= steps or not (error := (report := execution.showable(step)).error):
            return undefined
        cause, detail, line = (
            error["ename"][:MAX_TEXT],
            error["evalue"][:MAX_TEXT],
            "".join(report.trace[-1:]),
        )
        practice = self._key.tests[name].practice
        failure = Outcome(failure="error", cause=cause, detail=detail, line=line[:MAX_TEXT])
        return replace(judge_outcomes(practice, [failure] * len(practice.cases)), groups={}, share=0.0)

    def _solved(self) -> set[str]:
        return {name for name, marked in self.marked.items() if marked.is_full}

    def _wrong_helpers(self, name: str, needed: list[LocatedStatement]) -> tuple[str, ...]:
        suspects = {used for located in needed for used in located.statement.names} - self._solved()
        return tuple(earlier for earlier in self._key.exercises_before(name) if earlier in suspects)

    @cached_property
    def _words(self) -> set[str]:
        return {
            word
            for step in self._execution.steps
            for word in re.findall(r"\w+", step.without_hidden or step.source)
        }

    def _redacted(self, spec: Spec, calls: Calls) -> list[Outcome]:
        """Keeps a hidden case's arguments out of the name of a forbidden or unwritten function.

        That name is shown to the student, so it may only hold words of the notebook or of the exercise.
        """

        def redacted(outcome: Outcome) -> Outcome:
            if outcome.failure not in UNNAMED or outcome.cause == spec.name:
                return outcome
            is_known = set(outcome.cause.split(".")) <= {
                *self._words,
                *re.findall(r"\w+", " ".join(spec.forbid)),
            }
            return outcome if is_known else replace(outcome, cause=UNNAMED[outcome.failure])

        return list(map(redacted, calls.outcomes))
