"""Finds a notebook's answers to the problems, and the variant that each was worked on, and marks them.

Most answers are typed values, which are read without running anything.
"""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from grader.answers.work import Placed, Work
from grader.checks import values
from grader.checks.card import notice_html
from grader.checks.suite import Outcome
from grader.problem.edition import Edition, normalised_id, unpack
from grader.problem.form import Reading, read_answer
from grader.problem.judging import ID_VARIABLE, RECEIPT, judged
from grader.scoring.results import ExerciseResult, Scoresheet

MAX_TYPED = 5000
ONLY_THE_INSTRUCTOR = "Only your instructor can mark this. The check in the notebook tests its form."
# The value of a variable once the student's cells have run.
Evaluate = Callable[[str], Outcome]


def add_problems(
    scoresheet: Scoresheet,
    problems: Mapping[str, tuple[float, str]],
    work: Work,
    evaluate: Evaluate,
    students: Sequence[str],
    with_cards: bool,
) -> None:
    for name, (points, packed) in problems.items():
        if not packed:
            scoresheet.result.exercises[name] = ExerciseResult(None, points, ONLY_THE_INSTRUCTOR, "not_run")
            continue
        _add_problem(scoresheet, unpack(packed)[name], points, work, evaluate, students)
        if with_cards:
            part = scoresheet.result.exercises[name]
            heading = {"solved": "solved", "not_started": "not started"}.get(part.status, "not right")
            scoresheet.cards[name] = notice_html(name, part.status, heading, part.message)


def _add_problem(
    scoresheet: Scoresheet,
    edition: Edition,
    points: float,
    work: Work,
    evaluate: Evaluate,
    students: Sequence[str],
) -> None:
    name = edition.name
    placed = _answer_statement(edition, work)
    code = placed.statement.source[:MAX_TYPED] if placed else ""
    typed = None if _is_changed_elsewhere(name, work) else _literal(code or "_ = None")
    given = typed or evaluate(name)
    reading = read_answer(name, given.value, edition.fields)
    saved_id, saved = _receipt(edition, work)
    variant_id = _variant_id(edition, work, evaluate)
    if variant_id is None:
        variant_id = saved_id or ""
    has_run = typed is not None or (not given.failure and reading.is_started)
    if not has_run and saved:
        # Such as one that a stand-in computed. The values are the answer, wherever they are written.
        reading = saved
    share, message = judged(edition, variant_id, reading)
    status = "solved" if share == 1 else "wrong" if reading.is_started else "not_started"
    result = scoresheet.result.exercises[name] = ExerciseResult(
        round(points * share, 2), points, message, status
    )
    # "variant" is the id that the data were drawn for.
    scoresheet.answers[name] = {"text": code} | ({"variant": variant_id} if reading.is_started else {})

    def doubt(note: str, **evidence: str) -> None:
        result.score = result.score or None
        scoresheet.doubt(note, name, {"The answer": code, **evidence})

    if share == 1:
        return
    others = {normalised_id(each) for each in [*students, saved_id] if each is not None} - {variant_id}
    if not has_run and not saved:
        cause = f"{given.cause} {given.detail}".strip() or "it is not filled in once the cells have run"
        doubt(f"The answer to {name} could not be worked out here.", Cause=cause)
    elif reading.faults:
        doubt(f"The answer to {name} has the wrong form. {reading.complaint}")
    elif saved and saved is not reading and judged(edition, variant_id, saved).share > share:
        doubt(f"The saved check of {name} shows other values, which would score more.")
    elif reading.is_started:
        for other in sorted(others):
            if judged(edition, other, reading).share == 1:
                ids = f"the id `{other}`, but the notebook now draws for `{variant_id}`"
                doubt(f"The answer to {name} is right for {ids}.")
                break


def _answer_statement(edition: Edition, work: Work) -> Placed | None:
    """The last one before the check, unless that is blank and a later one is not."""

    def is_blank(placed: Placed) -> bool:
        typed = _literal(placed.statement.source)
        return typed is not None and not read_answer(edition.name, typed.value, edition.fields).is_started

    binders = work.binders[edition.name]
    filled = [placed for placed in binders if not is_blank(placed)] or binders
    if not filled:
        return None
    end = work.checked_at(edition.name, filled[0].cell)
    return [placed for placed in filled if placed.cell <= end][-1]


def _is_changed_elsewhere(name: str, work: Work) -> bool:
    changes = re.compile(rf"\b{name}\s*(?:\[[^=\n]*=|\.update\()")
    return any(
        changes.search(placed.statement.source) for placed in work.statements if name in placed.statement.uses
    )


def _variant_id(edition: Edition, work: Work, evaluate: Evaluate) -> str | None:
    """What the last `draw` of this release was given. None where that cannot be told."""
    wanted, position = ast.Name(ID_VARIABLE), len(work.statements)
    for placed in work.binders[edition.holder]:
        match _assigned(placed.statement.source):
            case ast.Call(ast.Name("draw"), [ast.Constant(edition.name), argument, _]):
                wanted, position = argument, placed.position  # type: ignore[assignment]
    if isinstance(wanted, ast.Constant):
        return normalised_id(wanted.value)
    if not isinstance(wanted, ast.Name) or not (binders := work.binders[wanted.id]):
        return None
    placed = ([each for each in binders if each.position < position] or binders)[-1]
    found = _literal(placed.statement.source) or evaluate(wanted.id)
    return None if found.failure else normalised_id(found.value)


def _receipt(edition: Edition, work: Work) -> tuple[str | None, Reading | None]:
    """The id and the values that the student's last check showed."""
    for cell in reversed(work.check_cells(edition.name)):
        if (shown := RECEIPT.search(cell.printed)) and (typed := _literal(f"_ = {shown['answer']}")):
            return shown["id"], read_answer(edition.name, typed.value, edition.fields)
    return None, None


def _assigned(statement: str) -> ast.expr | None:
    try:
        body = ast.parse(statement).body if len(statement) <= MAX_TYPED else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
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
