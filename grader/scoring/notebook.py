"""Grades one notebook against its answer key."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from grader.answers.reading import parse_notebook
from grader.notebooks.naming import split_name
from grader.sandbox.processes import Sandbox
from grader.scoring.answer_key import AnswerKey
from grader.scoring.execution import Execution, OutOfTime
from grader.scoring.exercise_results import add_exercises
from grader.scoring.exercises import Exercises
from grader.scoring.obstacles import notes_on_departures
from grader.scoring.plain.marks import Tests
from grader.scoring.plain.matching import Slot, repaired
from grader.scoring.plain.notebook import add_manual_parts, add_tests
from grader.scoring.preparing import prepared
from grader.scoring.problems import add_problem
from grader.scoring.questions import add_questions
from grader.scoring.repairs import repairs
from grader.scoring.results import Result, Scoresheet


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
    scoresheet = Scoresheet(result := Result("", key.name, "graded", None, key.max_score))
    if plain and plain.obstacle:
        result.status, result.notes = "error", [f"This notebook cannot be graded. {plain.obstacle}"]
        return scoresheet
    slots, slot_notes = repaired(plain.cells, notebook.cells) if plain else ([], [])
    result.notes += slot_notes if plain and plain.is_ordinary else repairs(notebook, key)
    own_file = f"{split_name(key.name)[1]}.ipynb"
    if plain and any(own_file in cell.worked for cell in plain.cells if cell.kind == "code"):
        files = {**files, own_file: content}  # a test reads it

    with (
        closing(prepared(notebook, slots, files, key, sandbox)) as execution,
        closing(Exercises(execution, key)) as exercises,
    ):
        tests = Tests(plain, slots, execution) if plain else None
        # From the top down, so that neither run has to start again.
        for name in sorted([*key.tests, *key.problems], key=execution.work.checked_before):
            if name in key.problems:
                add_problem(scoresheet, name, key, execution, students, with_cards)
            else:
                with suppress(OutOfTime):
                    exercises.mark_at_check(name)
        with suppress(OutOfTime):
            if tests:
                tests.run()
            _give_second_chances(execution, [exercises, tests] if tests else [exercises])

        add_exercises(scoresheet, exercises, key, execution, with_cards)
        if tests:
            tests.settle()
            add_tests(scoresheet, tests)
        if plain and tests and plain.is_ordinary:
            from grader.scoring.plain.autograded import (
                autograded_notebook,  # a student's copy lacks its needs
            )

            add_manual_parts(scoresheet, plain, slots, tests, dict(files))
            scoresheet.autograded = autograded_notebook(key.blank, slots, tests, scoresheet)
        else:
            add_questions(scoresheet, notebook, execution.work, files, key)
        result.notes += _notes_on_departures(execution, slots)
    scoresheet.add_up(plain.parts if plain else (cell.id for cell in key.handed_out.cells))
    return scoresheet


def _give_second_chances(execution: Execution, judges: Sequence[Exercises | Tests]) -> None:
    """For a helper or an answer that stands too far down."""
    waiting = [(judge, name, needed) for judge in judges for name, needed in judge.second_chances()]
    if waiting:
        execution.run_again(located.cell for _, _, needed in waiting for located in needed)
    for judge, name, needed in waiting:
        judge.mark_at_end(name, needed)


def _notes_on_departures(execution: Execution, slots: Sequence[Slot]) -> list[str]:
    """Only of the student's own cells: a test's lines may be hidden."""
    work = execution.work
    own = {located.cell for located in work.statements if located.origin == "student"}
    own -= {cell for cell, slot in enumerate(slots, 1) if not slot.is_students}
    cells = execution.shown.latest(len(execution.steps)) | execution.scored.latest(len(execution.steps))
    return notes_on_departures(work, {cell: ran for cell, ran in cells.items() if cell in own})
