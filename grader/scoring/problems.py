"""Finds a notebook's answers to the problems, and the variant that each was worked on, and marks them."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from grader.answers.work import LocatedStatement, Work
from grader.checks import values
from grader.checks.card import notice_html
from grader.checks.suite import Outcome
from grader.checks.syntax import UNPARSABLE
from grader.problem.edition import Edition, normalised_id, unpack
from grader.problem.form import Reading, read_answer
from grader.problem.judging import ID_VARIABLE, RECEIPT, judged
from grader.scoring.answer_key import AnswerKey
from grader.scoring.execution import Execution, OutOfTime
from grader.scoring.results import Doubt, ExerciseResult, Scoresheet

MAX_TYPED = 5000
ONLY_THE_INSTRUCTOR = "Only your instructor can mark this. The check in the notebook tests its form."


def add_problem(
    scoresheet: Scoresheet,
    name: str,
    key: AnswerKey,
    execution: Execution,
    students: Sequence[str],
    with_cards: bool,
) -> None:
    points, packed = key.problems[name]
    if not packed:
        scoresheet.result.exercises[name] = ExerciseResult(None, points, ONLY_THE_INSTRUCTOR, "not_run")
        return
    _mark(scoresheet, unpack(packed)[name], points, execution, students)
    if with_cards:
        part = scoresheet.result.exercises[name]
        heading = {"solved": "solved", "not_started": "not started"}.get(part.status, "not right")
        scoresheet.cards[name] = notice_html(name, part.status, heading, part.message)


@dataclass(frozen=True)
class _FoundAnswer:
    code: str
    # The id that its data were drawn for.
    variant_id: str
    reading: Reading
    # Why the run here did not give its values, if it did not.
    failure: str
    # The id and the values that the student's last saved check showed.
    saved_id: str | None
    saved: Reading | None
    # The student's last statement that sets or changes the answer and had no part in the one that was read.
    other_version: LocatedStatement | None
    notes: list[str]


def _mark(
    scoresheet: Scoresheet, edition: Edition, points: float, execution: Execution, students: Sequence[str]
) -> None:
    name, answer = edition.name, _find_answer(edition, execution)
    is_started = answer.reading.is_started
    share, message = judged(edition, answer.variant_id, answer.reading)
    status = "solved" if share == 1 else "wrong" if is_started else "not_started"
    part = scoresheet.result.exercises[name] = ExerciseResult(
        round(points * share, 2), points, message, status
    )
    scoresheet.result.notes += answer.notes
    scoresheet.answers[name] = {"text": answer.code} | ({"variant": answer.variant_id} if is_started else {})
    if share < 1 and (doubt := _doubt(edition, answer, share, students)):
        part.score = part.score or None
        scoresheet.doubt(doubt.note, name, {"The answer": answer.code, **doubt.evidence}, doubt.kind)


def _find_answer(edition: Edition, execution: Execution) -> _FoundAnswer:
    name, work, notes = edition.name, execution.work, []
    variant_id = _variant_id(edition, execution)
    check = work.checked_before(name)
    given, reading, read_before = _given(edition, execution)
    read = work.needed([name], read_before)
    answer = next((located for located in read[::-1] if name in located.statement.binds), None)
    code = answer.statement.source[:MAX_TYPED] if answer else ""
    if read_before > check:
        notes.append(f"The answer to {name} stands below its check, and was read there.")
    elif read_before < check:
        notes.append(f"The answer to {name} was found above its blank form, in cell {read_before - 1}.")
    sources = {located.statement.source for located in read}
    others = [located for located in _typed(work, name) if located.statement.source not in sources]
    saved_id, saved = _receipt(edition, work)
    if variant_id is None:
        variant_id = saved_id or ""
    has_run = not answer or (not given.failure and (reading.is_started or _literal(code) is not None))
    failure = ""
    if not has_run and saved:
        # A stand-in may have computed it. The values are the answer, wherever they are written.
        reading = saved
        notes.append(f"The answer to {name} was taken from its saved check.")
    elif not has_run:
        failure = f"{given.cause} {given.detail}".strip() or "it is not filled in once the cells have run"
    return _FoundAnswer(
        code, variant_id, reading, failure, saved_id, saved, others[-1] if others else None, notes
    )


def _doubt(edition: Edition, answer: _FoundAnswer, share: float, students: Sequence[str]) -> Doubt | None:
    """Why a person should look at an answer that earned only this share of the points."""
    name, reading = edition.name, answer.reading
    if answer.failure:
        note = f"The answer to {name} could not be worked out here."
        return Doubt(note, evidence={"Cause": answer.failure}, kind="obstacle")
    if reading.faults:
        return Doubt(f"The answer to {name} has the wrong form. {reading.complaint}", kind="form")
    if answer.saved and judged(edition, answer.variant_id, answer.saved).share > share:
        note = f"The saved check of {name} shows other values, which would score more."
        return Doubt(note, kind="saved check")
    known_ids = {normalised_id(typed) for typed in [*students, answer.saved_id] if typed is not None}
    for other in sorted(known_ids - {answer.variant_id}):
        if reading.is_started and judged(edition, other, reading).share == 1:
            ids = f"the id `{other}`, but the notebook now draws for `{answer.variant_id}`"
            return Doubt(f"The answer to {name} is right for {ids}.", kind="other id")
    if other_version := answer.other_version:
        note = f"{name} lost points, and cell {other_version.cell} holds another version of it."
        evidence = {"The other version": other_version.statement.source[:MAX_TYPED]}
        return Doubt(note, evidence=evidence, kind="versions")
    return None


def _given(edition: Edition, execution: Execution) -> tuple[Outcome, Reading, int]:
    """The answer, and the cell before which it was read.

    That is its check, unless the form is blank there. Then it is the end of the notebook, or else the place
    where the student filled the form in before a blank copy of it undid that.
    """
    name, work = edition.name, execution.work
    check, end = work.checked_before(name), len(work.cells)
    below = [end] if any(located.cell >= check for located in work.needed([name], end)) else []
    above = [located.cell + 1 for located in _typed(work, name) if located.cell < check][-1:]
    found = []
    for before in dict.fromkeys([check, *below, *above]):
        given = _value(execution, name, before)
        found.append((given, reading := read_answer(name, given.value, edition.fields), before))
        if reading.is_started:
            return found[-1]
    return found[0]


def _typed(work: Work, name: str) -> list[LocatedStatement]:
    """The student's own statements that set or change the answer."""
    return [
        located
        for located in work.statements
        if located.origin != "course"
        and name in located.statement.binds | located.statement.changes
        and located.statement.source not in work.handed_out.statements
    ]


def _value(execution: Execution, name: str, before: int) -> Outcome:
    """Reads a variable in the run that has met no hidden test, since the student is told of the value."""
    try:
        return execution.shown.kernel_after(execution.steps_above(before)).value(name)
    except OutOfTime:
        return Outcome(failure="timeout", cause="The notebook's time ran out.")


def _variant_id(edition: Edition, execution: Execution) -> str | None:
    """The id that the last `draw` of this release was given, or None if that cannot be told."""
    work = execution.work
    wanted: ast.expr = ast.Name(ID_VARIABLE)
    cell = work.checked_before(edition.name)
    for located in work.binders(edition.holder):
        match _assigned(located.statement.source):
            case ast.Call(ast.Name("draw"), [ast.Constant(edition.name), argument, _]):
                wanted, cell = argument, located.cell + 1
    if isinstance(wanted, ast.Constant):
        return normalised_id(wanted.value)
    found = _value(execution, wanted.id, cell) if isinstance(wanted, ast.Name) else None
    return None if not found or found.failure else normalised_id(found.value)


def _receipt(edition: Edition, work: Work) -> tuple[str | None, Reading | None]:
    """The id and the values that the student's last check showed."""
    for cell in reversed(work.check_cells(edition.name)):
        if (shown := RECEIPT.search(cell.printed)) and (typed := _literal(f"_ = {shown['answer']}")):
            return shown["id"], read_answer(edition.name, typed.value, edition.fields)
    return None, None


def _assigned(statement: str) -> ast.expr | None:
    try:
        body = ast.parse(statement).body if len(statement) <= MAX_TYPED else []
    except UNPARSABLE:
        return None
    match body:
        case [ast.Assign([ast.Name()], value)]:
            return value
    return None


def _literal(statement: str) -> Outcome | None:
    """The value that the statement assigns, if it is simply typed."""
    value: Any = _assigned(statement)
    try:
        return Outcome(values.plain(ast.literal_eval(value)))
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None
