"""Grades one notebook against its answer key."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from grader.answers.reading import parse_notebook
from grader.notebooks.naming import split_name
from grader.sandbox.processes import Sandbox
from grader.scoring.answer_key import AnswerKey
from grader.scoring.execution import Execution, OutOfTime
from grader.scoring.exercise_results import add_exercises
from grader.scoring.exercises import ExerciseScorer
from grader.scoring.obstacles import notes_on_departures
from grader.scoring.plain.marks import PlainTestScorer
from grader.scoring.plain.matching import MatchedCell, match_cells
from grader.scoring.plain.notebook import add_manual_parts, add_tests
from grader.scoring.preparing import prepare_execution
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
    matches, matching_notes = match_cells(plain.cells, notebook.cells) if plain else ([], [])
    result.notes += matching_notes if plain and plain.is_ordinary else repairs(notebook, key)
    own_file = f"{split_name(key.name)[1]}.ipynb"
    if plain and any(own_file in cell.worked for cell in plain.cells if cell.kind == "code"):
        files = {**files, own_file: content}  # a test reads it

    with (
        closing(prepare_execution(notebook, matches, files, key, sandbox)) as execution,
        closing(ExerciseScorer(execution, key)) as exercises,
    ):
        tests = PlainTestScorer(plain, matches, execution) if plain else None
        _mark_at_checks(scoresheet, key, execution, exercises, students, with_cards)
        with suppress(OutOfTime):
            if tests:
                tests.run()
            _give_second_chances(execution, [exercises, tests] if tests else [exercises])

        add_exercises(scoresheet, exercises, key, execution, with_cards)
        if tests:
            tests.settle()
            add_tests(scoresheet, tests)
        if plain and tests and plain.is_ordinary:
            # Imported here, because a student's copy lacks the libraries that it needs.
            from grader.scoring.plain.autograded import autograded_notebook

            add_manual_parts(scoresheet, plain, matches, tests, dict(files))
            scoresheet.autograded = autograded_notebook(key.blank, matches, tests, scoresheet)
        else:
            add_questions(scoresheet, notebook, execution.work, files, key)
        result.notes += _notes_on_departures(execution, matches)
    scoresheet.add_up(plain.parts if plain else (cell.id for cell in key.handed_out.cells))
    return scoresheet


def _mark_at_checks(
    scoresheet: Scoresheet,
    key: AnswerKey,
    execution: Execution,
    exercises: ExerciseScorer,
    students: Sequence[str],
    with_cards: bool,
) -> None:
    """Marks the exercises and problems from the top down, so that neither run has to start again."""
    for name in sorted([*key.tests, *key.problems], key=execution.work.checked_before):
        if name in key.problems:
            add_problem(scoresheet, name, key, execution, students, with_cards)
        else:
            with suppress(OutOfTime):
                exercises.mark_at_check(name)


def _give_second_chances(execution: Execution, scorers: Sequence[ExerciseScorer | PlainTestScorer]) -> None:
    """Marks again, at the end of the notebook, what failed because its code stands too far down."""
    waiting = [(scorer, name, needed) for scorer in scorers for name, needed in scorer.second_chances()]
    if waiting:
        execution.run_again(located.cell for _, _, needed in waiting for located in needed)
    for scorer, name, needed in waiting:
        scorer.mark_at_end(name, needed)


def _notes_on_departures(execution: Execution, matches: Sequence[MatchedCell]) -> list[str]:
    """Only the student's own cells are quoted, since a test's lines may be hidden."""
    work = execution.work
    own = {located.cell for located in work.statements if located.origin == "student"}
    own -= {cell for cell, matched in enumerate(matches, 1) if not matched.has_student_text}
    cells = execution.shown.latest(len(execution.steps)) | execution.scored.latest(len(execution.steps))
    return notes_on_departures(work, {cell: report for cell, report in cells.items() if cell in own})
