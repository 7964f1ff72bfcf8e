"""A build's proof that the chapter's checks take its own answers, and no answer that does nothing."""

import copy
import json
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from grader.checks.calling import ClippedText, attempt, quiet
from grader.checks.suite import Outcome
from grader.checks.values import NUMERIC_KINDS
from grader.checks.verdict import passes
from grader.exercise import HIDDEN_DRAWS, HIDDEN_SEED, WAYS_OUT, Exercise, Function
from grader.notebooks.assignment import Assignment
from grader.sandbox.processes import Sandbox
from grader.sandbox.settings import Setup
from grader.scoring.answer_key import AnswerKey
from grader.scoring.notebook import score_notebook
from grader.settings import Course

SENT_AS_THEY_ARE = (type(None), bool, int, float, complex, str, list, tuple, set, frozenset, dict)
# Compared as a float, or without its order or its mask.
COMPARED_IN_PART = (Fraction, Decimal, OrderedDict, np.ma.MaskedArray)
OWN_ANSWER = (
    "A reference may use only `np`, earlier exercises and imports inside its body. It must make no "
    "forbidden call, and give the same result at each run, whatever the order of a set."
)


def refuse_unsound(course: Course, chapter: Assignment) -> None:
    for name, exercise in chapter.exercises.items():
        if fault := next(_faults(exercise), None):
            raise ValueError(f"The exercise {name} cannot be graded. {fault}")
    key = AnswerKey.with_hidden_tests(chapter)
    # The author's own code, on any system.
    with closing(Sandbox(Setup.of(course, confined=False))) as sandbox:
        worked = score_notebook(json.dumps(chapter.source).encode(), {}, key, sandbox, with_cards=False)
        for name, points in (chapter.points | chapter.tests).items():
            if (part := worked.result.exercises[name]).score != points:
                advice = OWN_ANSWER if name in chapter.points else "Correct the solution or the test."
                notes = " ".join(doubt.note for doubt in worked.doubts if doubt.part == name)
                raise ValueError(f"The chapter's own answer fails {name}. {notes or part.message} {advice}")
        if chapter.tests:
            blank = score_notebook(json.dumps(key.blank).encode(), {}, key, sandbox, with_cards=False)
            if free := [name for name in chapter.tests if blank.result.exercises[name].score]:
                raise ValueError(f"A notebook with no answers passes the test {free[0]}. Make it stricter.")


def _faults(exercise: Exercise) -> Iterator[str]:
    spec, cases, printed = exercise.spec, exercise.hidden.cases, ClippedText()

    def is_accepted(outcomes: list[Outcome]) -> bool:
        return all(passes(spec, case, outcome) for case, outcome in zip(cases, outcomes, strict=True))

    def outcomes(function: Function) -> list[Outcome]:
        with quiet():
            return [attempt(spec, function, case.arguments, {}) for case in cases]

    given = [exercise.example, *(arguments for _, arguments in exercise.draw(HIDDEN_SEED, HIDDEN_DRAWS))]
    for part in filter(_is_changed_by_sending, _parts(given)):
        yield f"An argument holds {_kind(part)}, which would lose its type. Pass a plain one, {WAYS_OUT}"
    harness = spec.hook("harness") or (lambda function, *arguments: function(*arguments))
    with quiet(printed):
        results = [harness(exercise.reference, *copy.deepcopy(case.arguments)) for case in cases]
    for part in _parts(results):
        is_time = isinstance(part, np.ndarray | np.generic) and part.dtype.kind in "mM"
        if is_time or isinstance(part, COMPARED_IN_PART):
            yield f"The result holds {_kind(part)}, which is compared only in part. Return text, {WAYS_OUT}"
    if printed.text:
        yield "Its reference prints, which is not compared. Return the text, or capture it in a `harness=`."
    if spec.parameters and is_accepted([Outcome(cases[0].expected)] * len(cases)):
        yield "One fixed result passes every hidden case. Add cases that differ, or lower `tolerance=`."
    if spec.parameters and is_accepted(outcomes(lambda *arguments: arguments[0])):
        yield "An answer that returns its input passes every hidden case. Add a case that needs the work."
    for mistake in exercise.hidden.mistakes:
        if is_accepted(mistake.outcomes):
            yield f"Its mistake {mistake.name} passes every hidden case. Add a case that shows it."
    for alternative in exercise.alternatives:
        if not is_accepted(outcomes(alternative)):
            yield f"Its alternative {alternative.__name__} fails. Correct it, or allow it with `accept=`."


def _parts(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, list | tuple | set | frozenset | dict):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _parts(part)


def _is_changed_by_sending(value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.dtype.kind not in NUMERIC_KINDS
    if isinstance(value, np.generic):
        return value.dtype.kind not in f"{NUMERIC_KINDS}U"
    return type(value) not in SENT_AS_THEY_ARE


def _kind(value: Any) -> str:
    is_array = type(value) is np.ndarray
    return f"an array of {value.dtype}" if is_array else f"an object of type {type(value).__name__}"
