"""Grades one notebook against its answer key."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from grader.answers.departures import first_line
from grader.answers.magics import SHELL_COMMAND, written_file
from grader.answers.planning import Plan
from grader.answers.reading import Notebook, parse_notebook
from grader.answers.running import LEFT_OUT
from grader.answers.work import Work
from grader.answers.written import WrittenAnswer, unused_pictures, written_answers
from grader.checks import values
from grader.checks.card import card_html, notice_html
from grader.checks.suite import Outcome
from grader.notebooks.cells import check_id
from grader.notebooks.naming import split_name
from grader.problem.edition import unpack
from grader.sandbox.processes import Sandbox
from grader.sandbox.runner import OutOfTime
from grader.scoring.answer_key import AnswerKey
from grader.scoring.marker import Marked, Marker
from grader.scoring.obstacles import obstacle
from grader.scoring.plain.notebook import add_plain_marks
from grader.scoring.problems import mark_problem
from grader.scoring.results import ExerciseResult, Result
from grader.scoring.scored import MAX_CODE_SHOWN, Doubt, Record
from grader.scoring.trial import STOPPED
from grader.wording import listed

MAX_RIVALS_TRIED = 3
MAX_FAILURES_NOTED = 5
DECIMALS_OF_BEHAVIOUR = 4
ONLY_THE_INSTRUCTOR = "Only your instructor can mark this. The check in the notebook tests its form."
POINTS_COMMENT = re.compile(r"\s*# [\d.]+ points?$", re.MULTILINE)


def score_notebook(
    content: bytes,
    files: Mapping[str, bytes],
    answer_key: AnswerKey,
    sandbox: Sandbox,
    students: Sequence[str] = (),
    with_cards: bool = True,
) -> Record:
    """`files` came with the notebook, by their path from its folder. Any exception is the grader's fault."""
    notebook, plain = parse_notebook(content), answer_key.plain
    if plain and plain.is_ordinary:
        record = Record(Result("", answer_key.name, "graded", None, answer_key.max_score))
        own_file = f"{split_name(answer_key.name)[1]}.ipynb"
        if any(own_file in cell.worked for cell in plain.cells if cell.kind == "code"):
            files = {**files, own_file: content}  # a test reads it
    else:
        record = Scoring(notebook, files, answer_key, sandbox).record(with_cards, students)
    return add_plain_marks(record, notebook, files, plain, answer_key.blank, sandbox) if plain else record


class Scoring:
    def __init__(
        self, notebook: Notebook, files: Mapping[str, bytes], answer_key: AnswerKey, sandbox: Sandbox
    ) -> None:
        self._notebook, self._answer_key, self._files = notebook, answer_key, files
        self._limits = sandbox.setup.limits
        exercises = dict.fromkeys([*answer_key.references, *answer_key.tests])
        self._work = work = Work(notebook, exercises, answer_key.handed_out, sandbox.setup.package)
        self._answer_cells = {answer.line.cell for answer in work.answers.values() if answer.line}
        written = {name: text for cell in notebook.cells for name, text in written_file(cell.source).items()}
        self._marker = Marker(work, {**files, **written}, answer_key, sandbox)
        # By the first line of a statement that was skipped, what became of it.
        self._skipped: dict[str, str] = {}
        self._record = Record(
            Result("", answer_key.name, "graded", None, answer_key.max_score, self._repairs())
        )

    def record(self, with_cards: bool, students: Sequence[str] = ()) -> Record:
        result, key = self._record.result, self._answer_key
        with closing(self._marker):
            try:
                for name in key.tests:
                    self._score_exercise(name, with_cards)
            except OutOfTime:
                self._leave_the_rest()
            for name in key.problems:
                self._score_problem(name, with_cards, students)
        self._score_questions()
        skipped = list(self._skipped.items())[:MAX_FAILURES_NOTED]
        result.notes += [f"`{line}` {what}, and was skipped." for line, what in skipped]
        order = [cell.id for cell in key.handed_out.cells if cell.id in result.exercises]
        result.exercises = {name: result.exercises[name] for name in [*order, *result.exercises]}
        result.score = round(sum(part.score or 0.0 for part in result.exercises.values()), 2)
        return self._record

    def _leave_the_rest(self) -> None:
        tests, exercises = self._answer_key.tests, self._record.result.exercises
        left = [name for name in tests if name not in exercises]
        for name in left:
            exercises[name] = ExerciseResult(None, tests[name].points, "It was not run.", "not_run")
            self._record.answers[name] = {"text": self._code_shown(name, self._marker.planner.shortcut(name))}
        which = f", so these were not run: {', '.join(left)}" if left else ""
        self._doubt(f"The notebook used up its {self._limits.submission_seconds:g} seconds{which}.")

    def _score_exercise(self, name: str, with_cards: bool) -> None:
        marked, record = self._marker.mark(name), self._record
        verdict = marked.verdict
        part = ExerciseResult(
            marked.score, float(marked.shown.test.points), verdict.message, verdict.status, verdict.mistake
        )
        part.diagnosis, part.line = verdict.diagnosis, verdict.line
        record.result.exercises[name] = part
        record.result.notes += self._work.answers[name].notes
        if marked.followed_through:
            earlier = ", ".join(marked.replaced)
            record.result.notes.append(
                f"{name} has follow-through credit: it was marked with a correct {earlier}."
            )
        if with_cards:
            record.cards[name] = card_html(verdict)
        code = self._code_shown(name, marked.plan)
        record.answers[name] = {
            "text": code,
            "behaviour": "solved" if marked.is_full else _behaviour(marked.outcomes),
        }
        self._note_failures(marked)
        if marked.is_full:
            return
        if why := obstacle(self._work, name, marked, self._marker.failures):
            part.score = part.score or None
            self._doubt(f"{name} could not be graded here: {why}.", name, {"The answer": code})
        elif not self._compare_versions(name, marked):
            self._compare_with_saved_check(name, marked)

    def _score_problem(self, name: str, with_cards: bool, students: Sequence[str]) -> None:
        def evaluate(variable: str) -> Outcome:
            try:
                return self._marker.value(variable)
            except OutOfTime:
                return Outcome(failure="timeout", cause="The notebook's time ran out.")

        record, (points, packed) = self._record, self._answer_key.problems[name]
        if not packed:
            record.result.exercises[name] = ExerciseResult(None, points, ONLY_THE_INSTRUCTOR, "not_run")
            return
        part, record.answers[name], doubt = mark_problem(
            unpack(packed)[name], points, self._work, evaluate, students
        )
        record.result.exercises[name] = part
        if with_cards:
            heading = {"solved": "solved", "not_started": "not started"}.get(part.status, "not right")
            record.cards[name] = notice_html(name, part.status, heading, part.message)
        if doubt:
            self._doubt(doubt.note, name, doubt.evidence)

    def _note_failures(self, marked: Marked) -> None:
        needed = {line.statement.source for line in marked.plan.needed if line.origin != "course"}
        for step, failure in self._marker.failures.items():
            if failure.failure in STOPPED:
                self._skipped[first_line(step.source)] = (
                    "did not finish" if failure.failure == "timeout" else "stopped Python"
                )
            elif step.source in needed and failure.failure == "error" and failure.cause != LEFT_OUT:
                self._skipped[first_line(step.source)] = f"raised {failure.cause[:80]}"

    def _compare_versions(self, name: str, marked: Marked) -> bool:
        """A person decides where running the cells in another order would have scored more."""
        planner, rivals = self._marker.planner, self._work.answers[name].rivals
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
            if (score := self._marker.score_with(name, plan, is_shortcut)) > marked.score:
                evidence = {"As graded": _source(marked.plan), f"For {score:g}": _source(plan)}
                self._doubt(f"{what} would score {score:g}.", name, evidence)
                return True
        if len(rivals) > MAX_RIVALS_TRIED:
            self._doubt(f"{name} has {len(rivals) + 1} versions, and only the last few were tried.", name)
        return len(rivals) > MAX_RIVALS_TRIED

    def _compare_with_saved_check(self, name: str, marked: Marked) -> None:
        """A saved output earns nothing, but its kernel may have had what the notebook no longer shows."""
        verdict = marked.verdict
        fails_practice = verdict.case is not None or verdict.status in ("not_started", "too_slow", "crashed")
        if fails_practice and any(f"{name}: solved" in cell.printed for cell in self._work.check_cells(name)):
            note = f"The saved check of {name} says solved, but the saved code fails the same cases here."
            self._doubt(
                note, name, {"The answer": self._record.answers[name]["text"], "Here": verdict.message}
            )

    def _score_questions(self) -> None:
        key, holding_code = self._answer_key, {self._work.cells[index] for index in self._answer_cells}
        answers = written_answers(self._notebook, key.handed_out, key.questions, holding_code, self._files)
        for name, answer in answers.items():
            self._score_question(name, answer)
        blank = [name for name, answer in answers.items() if not answer.text]
        if blank and (unused := unused_pictures(self._notebook, answers, self._files)):
            for name in blank:
                self._record.result.exercises[name].score = None
            self._doubt(f"No cell names {listed(unused)}, which may answer {listed(blank)}.")

    def _score_question(self, name: str, answer: WrittenAnswer) -> None:
        score, message = (None, "") if answer.text else (0.0, "No response.")
        self._record.result.exercises[name] = ExerciseResult(
            score, self._answer_key.questions[name], message, "written"
        )
        self._record.answers[name] = {
            "text": answer.text,
            "question": answer.question,
            "attachments": answer.attachments,
            "figures": answer.figures,
        }
        self._record.result.notes += answer.notes
        if answer.doubt:
            self._doubt(answer.doubt, name, {"Found elsewhere": answer.text[:MAX_CODE_SHOWN]})

    def _doubt(self, note: str, part: str = "", evidence: dict[str, str] | None = None) -> None:
        self._record.result.status = "needs_review"
        self._record.result.notes.append(note)
        self._record.doubts.append(Doubt(note, part, evidence or {}))

    def _code_shown(self, name: str, plan: Plan) -> str:
        """The answer's cell, under what it uses from the student's other cells."""
        if (answer := self._work.answers[name].line) is None:
            return ""
        own = (
            line for line in plan.needed if line.origin != "course" and line.cell not in self._answer_cells
        )
        helpers = [line.statement.source for line in own]
        return "\n\n".join([*helpers, self._work.cells[answer.cell].source])[:MAX_CODE_SHOWN]

    def _repairs(self) -> list[str]:
        notes, cells, key = [], self._notebook.cells, self._answer_key
        if not {cell.id for cell in cells} & {*key.tests, *key.questions}:
            notes.append("The cells have lost their ids, so the answers were found by their content.")
        else:
            checks = {check_id(name): name for name in key.tests}

            def copies(notebook: Notebook, check: str) -> list[tuple[str, str]]:
                found = (cell for cell in notebook.cells if cell.id == check)
                return [(cell.kind, POINTS_COMMENT.sub("", cell.source).strip()) for cell in found]

            altered = [
                name
                for at, name in checks.items()
                if copies(self._notebook, at) != copies(key.handed_out, at)
            ]
            if altered:
                names = ", ".join(altered)
                notes.append(
                    f"The course's own check was used where it was changed, copied or deleted: {names}."
                )
        if any(
            SHELL_COMMAND.search(line.statement.source)
            for line in self._work.lines
            if line.origin == "student"
        ):
            notes.append("Shell commands and %pip were not run.")
        return notes


def _source(plan: Plan) -> str:
    return "\n".join(line.statement.source for line in plan.needed if line.origin != "course")[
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
