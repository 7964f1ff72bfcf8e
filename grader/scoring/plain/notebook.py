"""Enters a notebook's plain tests on the scoresheet, and an ordinary notebook's parts that a person marks."""

from collections.abc import Sequence

from grader.answers.written import composed
from grader.scoring.plain import manual
from grader.scoring.plain.cards import card_html, explanation
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.marks import Tests
from grader.scoring.plain.matching import Slot
from grader.scoring.results import MAX_CODE_SHOWN, ExerciseResult, Scoresheet


def add_tests(scoresheet: Scoresheet, tests: Tests) -> None:
    for name, points in tests.points.items():
        status, message, evidence = explanation(tests, name)
        scoresheet.result.exercises[name] = ExerciseResult(tests.scores[name], points, message, status)
        scoresheet.cards[name] = card_html(message, evidence)
        text = "\n\n".join(slot.text for slot in tests.answers[name])
        scoresheet.answers[name] = {"text": text[:MAX_CODE_SHOWN]}
    scoresheet.errors = tests.first_errors()
    scoresheet.result.notes += tests.notes
    for doubt in tests.doubts:
        scoresheet.doubt(doubt.note, doubt.part, doubt.evidence, doubt.kind)


def add_manual_parts(
    scoresheet: Scoresheet, key: PlainKey, slots: Sequence[Slot], tests: Tests, files: dict[str, bytes]
) -> None:
    found = manual.answers_by_name(key, slots)
    claimed = {slot for each in found.values() for slot in each}
    stray = [slot for slot in slots if slot.role == "added" and slot.is_students and slot not in claimed]
    lost = {slot.origin.name: slot.kind for slot in slots if slot.origin and not slot.cell}
    own = {path: content for path, content in files.items() if path not in key.files}
    for name in found:
        part, answer = key.parts[name], found[name]
        if (
            not answer
            and part.kind != "task"
            and (answer := [each for each in stray if each.kind == lost.get(name)])
        ):
            scoresheet.doubt(
                f"The cell for {name} is gone; cells from elsewhere are shown.", name, kind="elsewhere"
            )
        cells = [manual.as_run(slot, tests) for slot in answer]
        shown = composed(name, manual.question_text(name, slots), cells, files | key.files if cells else own)
        scoresheet.add_written(name, shown, part.points, may_be_blank=part.kind == "task")
