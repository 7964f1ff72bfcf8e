"""Enters each exercise's mark on the scoresheet, with what a person should know or decide about it."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.answers.work import LocatedStatement, Work
from grader.checks import values
from grader.checks.card import card_html
from grader.checks.suite import Outcome
from grader.sandbox.obstacles import LIMITS_OF_AN_ANSWER
from grader.scoring.answer_key import AnswerKey
from grader.scoring.execution import Execution, StepReport
from grader.scoring.exercises import ExerciseScorer, MarkedExercise
from grader.scoring.obstacles import obstacle_above, quoted
from grader.scoring.results import MARKED_AT_END, MAX_CODE_SHOWN, ExerciseResult, Scoresheet

DECIMALS_OF_BEHAVIOUR = 4
MAX_DETAIL = 200


def add_exercises(
    scoresheet: Scoresheet, exercises: ExerciseScorer, key: AnswerKey, execution: Execution, with_cards: bool
) -> None:
    work, result = execution.work, scoresheet.result
    for name, test in key.tests.items():
        scoresheet.answers[name] = {"text": work.answer_source(name)[:MAX_CODE_SHOWN]}
        if (marked := exercises.marked.get(name)) is None:
            result.exercises[name] = ExerciseResult(None, test.points, "It was not run.", "not_run")
            continue
        verdict = marked.verdict
        result.exercises[name] = ExerciseResult(
            marked.score,
            float(test.points),
            verdict.message,
            verdict.status,
            verdict.mistake,
            verdict.diagnosis,
            verdict.line,
        )
        if with_cards:
            scoresheet.cards[name] = card_html(verdict)
        scoresheet.answers[name]["behaviour"] = (
            "solved" if marked.is_full else _behaviour(marked.calls.outcomes)
        )
        result.notes += _notes(work, name, marked, name in exercises.judged_again)
        if not marked.is_full:
            _add_doubt(scoresheet, name, marked, execution)
    if left := [name for name in key.tests if name not in exercises.marked]:
        cause = f"The notebook used up its {execution.seconds:g} seconds"
        scoresheet.doubt(f"{cause}, so these were not run: {', '.join(left)}.", kind="time")


def _notes(work: Work, name: str, marked: MarkedExercise, is_judged_again: bool) -> Iterator[str]:
    copies, versions = work.copies(name), _versions(work, name)
    judged = [located for located in marked.needed if name in located.statement.binds]
    if not work.binders(name) and marked.verdict.status == "not_started":
        yield f"The notebook has no function {name}."
    elif judged and judged[-1].origin != "course":
        cell = judged[-1].cell
        if len(copies) > 1 and cell in copies:
            which = "last copy" if cell == copies[-1] else f"copy in cell {cell}"
            yield f"The cell for {name} was duplicated; the {which} was used."
        elif len({located.statement.source for located in versions}) > 1:
            yield f"{name} is defined more than once; the one in cell {cell} was used."
        elif copies and cell not in copies and not marked.is_undefined:
            yield f"The answer to {name} was found outside its cell, in cell {cell}."
    if any(work.cells[located.cell].kind != "code" for located in marked.needed):
        yield f"Code for {name} was in a text cell, and was run as code."
    if is_judged_again:
        yield f"{name} {MARKED_AT_END}"
    if earlier := ", ".join(marked.followed_through):
        yield f"{name} has follow-through credit: it was marked with a correct {earlier}."


def _add_doubt(scoresheet: Scoresheet, name: str, marked: MarkedExercise, execution: Execution) -> None:
    """Sends an exercise that lost points to a person, if the loss may not be the student's fault."""
    work, evidence = execution.work, {"The answer": scoresheet.answers[name]["text"]}
    judged = {located.statement.source for located in marked.needed}
    others = [located for located in _versions(work, name) if located.statement.source not in judged]
    why = _why_not_graded(name, marked, execution)
    if (
        not why
        and not marked.is_undefined
        and (failed := _failed(marked, execution.scored.latest(marked.steps)))
    ):
        line = quoted(work, failed.cell, failed.statement.lines.start)
        scoresheet.result.notes.append(f"{name} needs {line}, which raised an error.")
    if why:
        part = scoresheet.result.exercises[name]
        part.score = part.score or None
        scoresheet.doubt(f"{name} could not be graded here: {why}.", name, evidence, "obstacle")
    elif others:
        note = f"{name} lost points, and cell {others[-1].cell} holds another version of it."
        other = {"The other version": others[-1].statement.source[:MAX_CODE_SHOWN]}
        scoresheet.doubt(note, name, evidence | other, "versions")
    elif _fails_practice(marked) and any(
        f"{name}: solved" in cell.printed for cell in work.check_cells(name)
    ):
        # A saved output earns nothing, but its kernel may have had what the notebook no longer shows.
        note = f"The saved check of {name} says solved, but the saved code fails the same cases here."
        scoresheet.doubt(note, name, evidence | {"Here": marked.verdict.message}, "saved check")


def _why_not_graded(name: str, marked: MarkedExercise, execution: Execution) -> str:
    work, cells = execution.work, execution.scored.latest(marked.steps)
    if found := obstacle_above(work, cells, marked.needed, marked.lacks_a_name):
        cell, met = found
        return f"{quoted(work, cell, met.line)} {met.obstacle}"
    shown = marked.verdict.outcome
    if (obstacle := marked.calls.obstacle) and obstacle not in LIMITS_OF_AN_ANSWER:
        said = f"{shown.cause}: {shown.detail}"[:MAX_DETAIL] if shown and shown.failure == "error" else ""
        return f"it {obstacle} ({said})" if said else f"it {obstacle}"
    if marked.lacks_a_name and not _failed(marked, cells):
        for located in marked.needed:
            ended_at = cells[located.cell].ended_at if located.cell in cells else 0
            if 0 < ended_at < located.statement.lines.start and located.origin != "course":
                return f"an error in cell {located.cell} kept a part of it from being defined"
        if marked.is_undefined and any(located.statement.kind == "def" for located in marked.needed):
            return f"at its check, the name {name} no longer holds the function"
    return ""


def _failed(marked: MarkedExercise, cells: dict[int, StepReport]) -> LocatedStatement | None:
    """The first statement of the answer's own that raised an error."""
    for located in marked.needed:
        if located.cell in cells and cells[located.cell].ended_at in located.statement.lines:
            return located
    return None


def _versions(work: Work, name: str) -> list[LocatedStatement]:
    """The student's definitions of an answer."""
    return [
        located
        for located in work.binders(name)
        if located.origin != "course"
        and located.statement.kind != "stub"
        and name not in located.statement.uses
    ]


def _fails_practice(marked: MarkedExercise) -> bool:
    return marked.verdict.case is not None or marked.verdict.status in ("not_started", "too_slow", "crashed")


def _behaviour(outcomes: list[Outcome]) -> str:
    """A digest that is the same for answers that give the same results."""
    gist = [
        [_rounded(outcome.value), outcome.failure, outcome.cause, outcome.changed] for outcome in outcomes
    ]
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
