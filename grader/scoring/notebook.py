"""Grades one notebook against its answer key."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from grader.answers.departures import first_line
from grader.answers.magics import written_file
from grader.answers.planning import Plan
from grader.answers.reading import parse_notebook
from grader.answers.running import LEFT_OUT
from grader.answers.work import Work
from grader.checks import values
from grader.checks.card import card_html
from grader.checks.suite import Outcome
from grader.notebooks.naming import split_name
from grader.sandbox.processes import Sandbox
from grader.sandbox.runner import OutOfTime
from grader.scoring.answer_key import AnswerKey, Test
from grader.scoring.obstacles import obstacle
from grader.scoring.plain.notebook import add_plain_marks
from grader.scoring.problems import add_problems
from grader.scoring.questions import add_questions
from grader.scoring.repairs import repairs
from grader.scoring.results import MAX_CODE_SHOWN, ExerciseResult, Result, Scoresheet
from grader.scoring.scorer import AnswerScorer, Marked
from grader.scoring.trial import STOPPED

MAX_RIVALS_TRIED = 3
MAX_FAILURES_NOTED = 5
DECIMALS_OF_BEHAVIOUR = 4


def score_notebook(
    content: bytes,
    files: Mapping[str, bytes],
    answer_key: AnswerKey,
    sandbox: Sandbox,
    students: Sequence[str] = (),
    with_cards: bool = True,
) -> Scoresheet:
    """`files` came with the notebook, by their path from its folder. Any exception is the grader's fault."""
    notebook, key, plain = parse_notebook(content), answer_key, answer_key.plain
    scoresheet = Scoresheet(Result("", key.name, "graded", None, key.max_score))
    if plain and plain.is_ordinary:
        own_file = f"{split_name(key.name)[1]}.ipynb"
        if any(own_file in cell.worked for cell in plain.cells if cell.kind == "code"):
            files = {**files, own_file: content}  # a test reads it
    else:
        names = dict.fromkeys([*key.references, *key.tests])
        work = Work(notebook, names, key.handed_out, sandbox.setup.package)
        scoresheet.result.notes += repairs(notebook, work, key)
        written = {name: text for cell in notebook.cells for name, text in written_file(cell.source).items()}
        with closing(AnswerScorer(work, {**files, **written}, key, sandbox)) as scorer:
            exercises = Exercises(scoresheet, work, scorer, with_cards)
            try:
                for name in key.tests:
                    exercises.add(name)
            except OutOfTime:
                exercises.leave_the_rest(key.tests, sandbox.setup.limits.submission_seconds)
            add_problems(scoresheet, key.problems, work, scorer.value, students, with_cards)
        add_questions(scoresheet, notebook, work, files, key)
        scoresheet.result.notes += exercises.notes_on_skipped()
        scoresheet.add_up(cell.id for cell in key.handed_out.cells)
    return add_plain_marks(scoresheet, notebook, files, plain, key.blank, sandbox) if plain else scoresheet


class Exercises:
    """Enters each exercise's mark on the scoresheet, with what a person should know or decide about it."""

    def __init__(self, scoresheet: Scoresheet, work: Work, scorer: AnswerScorer, with_cards: bool) -> None:
        self._scoresheet, self._work, self._scorer, self._with_cards = scoresheet, work, scorer, with_cards
        self._answer_cells = {answer.definition.cell for answer in work.answers.values() if answer.definition}
        # By the first line of a statement that was skipped, what became of it.
        self._skipped: dict[str, str] = {}

    def notes_on_skipped(self) -> list[str]:
        skipped = list(self._skipped.items())[:MAX_FAILURES_NOTED]
        return [f"`{line}` {what}, and was skipped." for line, what in skipped]

    def leave_the_rest(self, tests: Mapping[str, Test], seconds: float) -> None:
        exercises = self._scoresheet.result.exercises
        left = [name for name in tests if name not in exercises]
        for name in left:
            exercises[name] = ExerciseResult(None, tests[name].points, "It was not run.", "not_run")
            self._scoresheet.answers[name] = {
                "text": self._code_shown(name, self._scorer.planner.shortcut(name))
            }
        which = f", so these were not run: {', '.join(left)}" if left else ""
        self._scoresheet.doubt(f"The notebook used up its {seconds:g} seconds{which}.")

    def add(self, name: str) -> None:
        marked, scoresheet = self._scorer.mark(name), self._scoresheet
        verdict = marked.verdict
        part = ExerciseResult(
            marked.score, float(marked.shown.test.points), verdict.message, verdict.status, verdict.mistake
        )
        part.diagnosis, part.line = verdict.diagnosis, verdict.line
        scoresheet.result.exercises[name] = part
        scoresheet.result.notes += self._work.answers[name].notes
        if marked.followed_through:
            earlier = ", ".join(marked.replaced)
            scoresheet.result.notes.append(
                f"{name} has follow-through credit: it was marked with a correct {earlier}."
            )
        if self._with_cards:
            scoresheet.cards[name] = card_html(verdict)
        code = self._code_shown(name, marked.plan)
        scoresheet.answers[name] = {
            "text": code,
            "behaviour": "solved" if marked.is_full else _behaviour(marked.outcomes),
        }
        self._note_failures(marked)
        if marked.is_full:
            return
        if why := obstacle(self._work, name, marked, self._scorer.failures):
            part.score = part.score or None
            self._scoresheet.doubt(f"{name} could not be graded here: {why}.", name, {"The answer": code})
        elif not self._compare_versions(name, marked):
            self._compare_with_saved_check(name, marked)

    def _note_failures(self, marked: Marked) -> None:
        needed = {placed.statement.source for placed in marked.plan.needed if placed.origin != "course"}
        for step, failure in self._scorer.failures.items():
            if failure.failure in STOPPED:
                self._skipped[first_line(step.source)] = (
                    "did not finish" if failure.failure == "timeout" else "stopped Python"
                )
            elif step.source in needed and failure.failure == "error" and failure.cause != LEFT_OUT:
                self._skipped[first_line(step.source)] = f"raised {failure.cause[:80]}"

    def _compare_versions(self, name: str, marked: Marked) -> bool:
        """A person decides where running the cells in another order would have scored more."""
        planner, rivals = self._scorer.planner, self._work.answers[name].rivals
        graded, at_end = planner.shortcut(name), planner.shortcut(name, at_end=True)
        others = [
            (f"Another version of {name}, in cell {rival.cell},", planner.shortcut(name, rival), True)
            for rival in rivals[:MAX_RIVALS_TRIED]
        ]
        if at_end.steps != graded.steps:
            others.append((f"With what is redefined further down, {name}", at_end, True))
        if (whole := planner.in_order(name, at_end=True)).needed != planner.in_order(name).needed:
            others.append((f"After the cells further down have run, {name}", whole, False))
        for what, plan, is_shortcut in others:
            if (score := self._scorer.score_with(name, plan, is_shortcut)) > marked.score:
                evidence = {"As graded": _source(marked.plan), f"For {score:g}": _source(plan)}
                self._scoresheet.doubt(f"{what} would score {score:g}.", name, evidence)
                return True
        if len(rivals) > MAX_RIVALS_TRIED:
            self._scoresheet.doubt(
                f"{name} has {len(rivals) + 1} versions, and only the last few were tried.", name
            )
        return len(rivals) > MAX_RIVALS_TRIED

    def _compare_with_saved_check(self, name: str, marked: Marked) -> None:
        """A saved output earns nothing, but its kernel may have had what the notebook no longer shows."""
        verdict = marked.verdict
        fails_practice = verdict.case is not None or verdict.status in ("not_started", "too_slow", "crashed")
        if fails_practice and any(f"{name}: solved" in cell.printed for cell in self._work.check_cells(name)):
            note = f"The saved check of {name} says solved, but the saved code fails the same cases here."
            self._scoresheet.doubt(
                note, name, {"The answer": self._scoresheet.answers[name]["text"], "Here": verdict.message}
            )

    def _code_shown(self, name: str, plan: Plan) -> str:
        """The answer's cell, under what it uses from the student's other cells."""
        if (answer := self._work.answers[name].definition) is None:
            return ""
        own = (
            placed
            for placed in plan.needed
            if placed.origin != "course" and placed.cell not in self._answer_cells
        )
        helpers = [placed.statement.source for placed in own]
        return "\n\n".join([*helpers, self._work.cells[answer.cell].source])[:MAX_CODE_SHOWN]


def _source(plan: Plan) -> str:
    return "\n".join(placed.statement.source for placed in plan.needed if placed.origin != "course")[
        :MAX_CODE_SHOWN
    ]


def _behaviour(outcomes: list[Outcome]) -> str:
    gist = [[_rounded(each.value), each.failure, each.cause, each.changed] for each in outcomes]
    return hashlib.sha256(values.dumps(gist)).hexdigest()[:16]


def _rounded(value: Any) -> Any:
    """Two ways to compute the same differ in their last digits, and in their types."""
    match value:
        case np.ndarray() | float() | complex():
            with np.errstate(all="ignore"):
                return np.asarray(np.round(np.asarray(value, complex), DECIMALS_OF_BEHAVIOUR) + 0)
        case list() | tuple():
            return [_rounded(part) for part in value]
        case dict():
            return {key: _rounded(part) for key, part in value.items()}
    return value
