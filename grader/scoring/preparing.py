"""From a submitted notebook to the steps of its run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.answers.planning import code_to_run
from grader.answers.reading import Notebook
from grader.answers.work import Work
from grader.problem.judging import ID_VARIABLE
from grader.sandbox.kernel import KernelOptions
from grader.sandbox.processes import Sandbox
from grader.scoring.answer_key import AnswerKey
from grader.scoring.execution import CellStep, Execution
from grader.scoring.plain import manual
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.matching import MatchedCell

ENVIRONMENT = {"NBGRADER_EXECUTION": "autograde"}


def prepare_execution(
    notebook: Notebook,
    matches: Sequence[MatchedCell],
    files: Mapping[str, bytes],
    key: AnswerKey,
    sandbox: Sandbox,
) -> Execution:
    """With plain tests, `matches` are the notebook's cells with the instructor's own put back."""
    plain, seconds = key.plain, sandbox.setup.limits.submission_seconds
    options = KernelOptions(files, students_python=notebook.python)
    names = dict.fromkeys([*key.references, *key.tests])
    checked = [*key.tests, *key.problems, *([ID_VARIABLE] if key.problems else [])]
    if plain is None:
        work = Work(notebook, names, key.handed_out)
        steps = [CellStep(cell, source) for cell, source in code_to_run(work, checked).items()]
        return Execution(work, steps, sandbox, options, seconds)
    solved = (cell for cell in plain.cells if cell.role == "solution" and cell.worked != cell.blank)
    solutions = tuple(cell.worked for cell in solved if cell.kind == "code")
    work = Work(Notebook([matched.to_run for matched in matches]), names, key.handed_out, solutions)
    cell_seconds = seconds if plain.cell_seconds == float("inf") else plain.cell_seconds
    options = replace(
        options,
        files={**files, **plain.files},
        environment=ENVIRONMENT,
        cell_seconds=cell_seconds,
        is_ordinary=plain.is_ordinary,
    )
    # One endless loop may hold up every test, and must leave time for the others.
    seconds = max(seconds, cell_seconds * (2 + sum(cell.role == "test" for cell in plain.cells)))
    return Execution(work, _plain_steps(work, checked, plain, matches), sandbox, options, seconds)


def _plain_steps(
    work: Work, checked: list[str], key: PlainKey, matches: Sequence[MatchedCell]
) -> list[CellStep]:
    matched_at = dict(enumerate(matches, 1))
    answered = {
        matched.original for matched in matches if matched.role == "solution" and matched.has_student_text
    }
    left_out = {
        cell
        for cell, matched in matched_at.items()
        if matched.is_skipped or (matched.original in answered and not matched.has_student_text)
    }
    whole = {
        cell
        for cell, matched in matched_at.items()
        if matched.kind == "code"
        and (key.is_ordinary or (matched.role != "given" and work.cells[cell].id != "setup"))
    }
    marked = manual.answers_by_name(key, matches).values() if key.is_ordinary else []
    seen_by_marker = {matched for answer in marked for matched in answer}
    steps = []
    for cell, source in code_to_run(work, checked, whole - left_out).items():
        if (matched := matched_at.get(cell)) is None:
            steps.append(CellStep(cell, source))
        elif matched.has_hidden_tests:
            steps.append(CellStep(cell, matched.full_text, without_hidden=matched.text))
        else:
            steps.append(CellStep(cell, source, draws=matched in seen_by_marker))
    return [step for step in steps if step.cell not in left_out]
