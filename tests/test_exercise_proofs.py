"""What must hold for every exercise. Select a chapter with, for example, -k 01_image."""

import tomllib
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from course import COURSE
from grader.checks import values
from grader.checks.calling import caller
from grader.checks.card import card_html
from grader.checks.pictures import own_picture, panels
from grader.checks.practice import chapters
from grader.checks.suite import Outcome
from grader.checks.verdict import judge
from grader.notebooks import catalogue
from tests.support.answers import mark, run_cell
from tests.support.mutation import mutants

EXERCISES = {
    f"{chapter.name}-{name}": exercise
    for chapter in catalogue.assignments(COURSE)
    for name, exercise in chapter.exercises.items()
}
every_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
# Mutants that compute the same function, each with the reason: [exercise] "changed line" = "why".
EQUIVALENT = {
    name: lines
    for path in Path(__file__).parent.glob("*/equivalent_mutants.toml")
    for name, lines in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def chapter_of(exercise):
    return catalogue.assignment(COURSE, chapters(COURSE)[exercise.name])


def typed(exercise, source, seconds=5):
    """As in a notebook: the answer has NumPy and the earlier exercises, and nothing else."""
    namespace = {
        "np": np,
        **chapter_of(exercise).earlier(exercise.name),
    }
    run_cell(source, namespace)
    return caller(exercise.spec, namespace, seconds)


def marked(exercise, call):
    return mark(exercise.hidden, exercise.practice, exercise.points, call)


@every_exercise
def test_reference_agrees_with_an_independent_oracle(exercise):
    oracles = [*filter(None, [exercise.spec.hook("library")]), *exercise.oracles]
    hooks = {role: path for role, path in exercise.spec.hooks.items() if role != "library"}
    assert oracles, f"Give library=, or a function under @{exercise.name}.oracle."
    for oracle in oracles:
        call = caller(replace(exercise.spec, forbid=(), hooks=hooks), {exercise.name: oracle}, None)
        for suite in (exercise.practice, exercise.hidden):
            verdict = judge(suite, call)
            assert verdict.status == "solved", verdict


@every_exercise
def test_reference_and_differently_written_answers_get_full_marks(exercise):
    assert exercise.alternatives, f"Add a right answer under @{exercise.name}.alternative."
    for function in (exercise.reference, *exercise.alternatives):
        call = typed(exercise, exercise.source(function))
        for suite in (exercise.practice, exercise.hidden):
            verdict = judge(suite, call)
            assert verdict.status == "solved", (function.__name__, verdict)
        assert marked(exercise, call).score == exercise.points


@every_exercise
def test_stub_gets_nothing_and_is_not_started(exercise):
    notebook = chapter_of(exercise).student_notebook()
    stub = next(cell.source for cell in notebook.cells if cell.id == exercise.name)
    result = marked(exercise, typed(exercise, stub))
    assert (result.score, result.verdict.status) == (0, "not_started")


@every_exercise
def test_each_mistake_loses_marks_and_gets_its_own_message(exercise):
    assert len({mistake.message for mistake in exercise.mistakes}) == len(exercise.mistakes) > 0
    for mistake in exercise.mistakes:
        result = marked(exercise, typed(exercise, exercise.source(mistake.function)))
        assert result.score < exercise.points, mistake.name
        assert result.verdict.mistake == mistake.name and mistake.message in result.verdict.message
        assert result.verdict.case, f"the practice cases miss {mistake.name}"
    assert "this known mistake" in card_html(result.verdict)
    with warnings.catch_warnings(action="error"):
        # The card would hide a fault in drawing.
        pngs = [own_picture(result.verdict), *(panel.png for panel in panels(result.verdict))]
    assert all(png.startswith(b"\x89PNG") for png in pngs if png)


@every_exercise
def test_answers_that_compute_nothing_get_nothing(exercise):
    if not exercise.spec.parameters:
        assert marked(exercise, lambda arguments: Outcome(0)).score == 0
        return
    remembered = {values.dumps(case.arguments): case.expected for case in exercise.practice.cases}
    lazy_answers = {
        "practice outputs": lambda arguments: Outcome(remembered.get(values.dumps(arguments))),
        "its first input": lambda arguments: Outcome(arguments[0]),
        "zero": lambda arguments: Outcome(0),
    }
    scores = {name: marked(exercise, call).score for name, call in lazy_answers.items()}
    assert not any(scores.values()), scores


@pytest.mark.parametrize(
    "name", [name for name, exercise in EXERCISES.items() if "library" in exercise.spec.hooks]
)
def test_the_stand_in_is_no_answer(name):
    exercise = EXERCISES[name]
    result = marked(exercise, caller(exercise.spec, {exercise.name: exercise.spec.hook("library")}))
    assert (result.score, result.verdict.status) == (0, "forbidden")


@every_exercise
def test_no_mutant_that_changes_behaviour_survives(exercise, record_property):
    survivors, count = set(), 0
    for source, changed_line in mutants(exercise.source()):
        count += 1
        call = typed(exercise, source, seconds=1)
        one_by_one = (replace(exercise.hidden, cases=[case], mistakes=[]) for case in exercise.hidden.cases)
        if all(judge(suite, call).status == "solved" for suite in one_by_one):
            survivors.add(changed_line)
    record_property("mutants", count)
    record_property("equivalent", len(survivors))
    assert count > 0
    assert survivors == set(EQUIVALENT.get(exercise.name, {}))
