"""From a submitted notebook to the steps of its run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.answers.planning import code_to_run
from grader.answers.reading import Notebook
from grader.answers.work import Work
from grader.problem.judging import ID_VARIABLE
from grader.sandbox.kernel import Surroundings
from grader.sandbox.processes import Sandbox
from grader.scoring.answer_key import AnswerKey
from grader.scoring.execution import Execution, Step
from grader.scoring.plain import manual
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.matching import Slot

ENVIRONMENT = {"NBGRADER_EXECUTION": "autograde"}


def prepared(
    notebook: Notebook, slots: Sequence[Slot], files: Mapping[str, bytes], key: AnswerKey, sandbox: Sandbox
) -> Execution:
    """With plain tests, `slots` are the notebook's cells with the instructor's own put back."""
    plain, seconds = key.plain, sandbox.setup.limits.submission_seconds
    surroundings = Surroundings(files, students_python=notebook.python)
    names = dict.fromkeys([*key.references, *key.tests])
    checked = [*key.tests, *key.problems, *([ID_VARIABLE] if key.problems else [])]
    if plain is None:
        work = Work(notebook, names, key.handed_out)
        steps = [Step(cell, source) for cell, source in code_to_run(work, checked).items()]
        return Execution(work, steps, sandbox, surroundings, seconds)
    work = Work(Notebook([slot.to_run for slot in slots]), names, key.handed_out)
    cell_seconds = seconds if plain.cell_seconds == float("inf") else plain.cell_seconds
    surroundings = replace(
        surroundings,
        files={**files, **plain.files},
        environment=ENVIRONMENT,
        cell_seconds=cell_seconds,
        is_ordinary=plain.is_ordinary,
    )
    # One endless loop may hold up every test, and must leave time for the others.
    seconds = max(seconds, cell_seconds * (2 + sum(cell.role == "test" for cell in plain.cells)))
    return Execution(work, _plain_steps(work, checked, plain, slots), sandbox, surroundings, seconds)


def _plain_steps(work: Work, checked: list[str], key: PlainKey, slots: Sequence[Slot]) -> list[Step]:
    slot_at = dict(enumerate(slots, 1))
    answered = {slot.origin for slot in slots if slot.role == "solution" and slot.is_students}
    left_out = {
        cell
        for cell, slot in slot_at.items()
        if slot.is_skipped or (slot.origin in answered and not slot.is_students)
    }
    whole = {
        cell
        for cell, slot in slot_at.items()
        if slot.kind == "code"
        and (key.is_ordinary or (slot.role != "given" and work.cells[cell].id != "setup"))
    }
    marked = manual.answers_by_name(key, slots).values() if key.is_ordinary else []
    looked_at = {slot for answer in marked for slot in answer}
    steps = []
    for cell, source in code_to_run(work, checked, whole - left_out).items():
        if (slot := slot_at.get(cell)) is None:
            steps.append(Step(cell, source))
        elif slot.text != slot.full_text:
            steps.append(Step(cell, slot.full_text, without_hidden=slot.text))
        else:
            steps.append(Step(cell, source, draws=slot in looked_at))
    return [step for step in steps if step.cell not in left_out]
