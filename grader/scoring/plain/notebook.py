"""Grades an ordinary nbgrader notebook, or the plain tests of a chapter."""

from collections.abc import Mapping, Sequence
from typing import Any

from grader.answers.reading import Notebook
from grader.answers.written import composed
from grader.sandbox.processes import Sandbox
from grader.scoring.plain import manual
from grader.scoring.plain.cards import card_html, explanation
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.marks import Tests
from grader.scoring.plain.matching import Slot, repaired
from grader.scoring.results import MAX_CODE_SHOWN, Doubt, ExerciseResult, Scoresheet


def add_plain_marks(
    scoresheet: Scoresheet,
    notebook: Notebook,
    files: Mapping[str, bytes],
    key: PlainKey,
    blank: dict[str, Any],
    sandbox: Sandbox,
) -> Scoresheet:
    """`scoresheet` is empty for an ordinary notebook, and holds the other marks of a chapter."""
    result = scoresheet.result
    if key.obstacle:
        result.status, result.notes = "error", [f"This notebook cannot be graded. {key.obstacle}"]
        return scoresheet
    slots, notes = repaired(key.cells, notebook.cells)
    tests = Tests(key, slots, files, sandbox)
    for name in tests.points:
        answers = _answers_above(tests.slots[name], slots)
        status, message, evidence = explanation(tests, name, answers)
        result.exercises[name] = ExerciseResult(tests.scores[name], tests.points[name], message, status)
        scoresheet.cards[name] = card_html(message, evidence)
        scoresheet.answers[name] = {"text": "\n\n".join(slot.text for slot in answers)[:MAX_CODE_SHOWN]}
    doubts = list(tests.doubts)
    if key.is_ordinary:
        from grader.scoring.plain.autograded import autograded_notebook  # a student's copy lacks its needs

        result.notes += notes
        doubts += _add_manual_parts(scoresheet, key, slots, tests, dict(files))
        scoresheet.autograded = autograded_notebook(blank, slots, tests, scoresheet)
    result.notes += tests.notes
    for doubt in doubts:
        scoresheet.doubt(doubt.note, doubt.part, doubt.evidence)
    scoresheet.add_up(key.parts)
    return scoresheet


def _answers_above(test: Slot, slots: Sequence[Slot]) -> list[Slot]:
    """The nearest solution cells, with the code that the student added among them."""
    found: list[Slot] = []
    is_near = True
    for slot in reversed(slots[: slots.index(test)]):
        has_solution = any(each.role == "solution" for each in found)
        if slot.role == "test" and has_solution:
            break
        is_near = slot.role == "solution" or (is_near and not (has_solution and slot.kind == "markdown"))
        if is_near and slot.kind == "code" and slot.role in ("solution", "added") and slot.text.strip():
            found.append(slot)
    return found[::-1]


def _add_manual_parts(
    scoresheet: Scoresheet, key: PlainKey, slots: Sequence[Slot], tests: Tests, files: dict[str, bytes]
) -> list[Doubt]:
    names = [name for name, part in key.parts.items() if part.kind != "test"]
    found = {name: manual.answer_slots(name, slots, names) for name in names}
    claimed = {slot for each in found.values() for slot in each}
    stray = [slot for slot in slots if slot.role == "added" and slot.is_students and slot not in claimed]
    lost = {slot.origin.name: slot.kind for slot in slots if slot.origin and not slot.cell}
    own = {path: content for path, content in files.items() if path not in key.files}
    doubts = []
    for name in names:
        part, answer = key.parts[name], found[name]
        if (
            not answer
            and part.kind != "task"
            and (answer := [each for each in stray if each.kind == lost.get(name)])
        ):
            doubts.append(Doubt(f"The cell for {name} is gone; cells from elsewhere are shown.", name))
        cells = [manual.as_run(slot, tests) for slot in answer]
        shown = composed(name, manual.question_text(name, slots), cells, files | key.files if cells else own)
        scoresheet.add_written(name, shown, part.points, may_be_blank=part.kind == "task")
    return doubts
