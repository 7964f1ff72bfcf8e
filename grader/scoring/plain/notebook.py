"""Enters a notebook's plain tests on the scoresheet, and an ordinary notebook's parts that a person marks."""

from collections.abc import Sequence

from grader.answers.written import composed
from grader.scoring.plain import manual
from grader.scoring.plain.cards import explanation, plain_card_html
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.marks import PlainTestScorer
from grader.scoring.plain.matching import MatchedCell
from grader.scoring.results import MAX_CODE_SHOWN, ExerciseResult, Scoresheet


def add_tests(scoresheet: Scoresheet, tests: PlainTestScorer) -> None:
    for name, points in tests.points.items():
        status, message, evidence = explanation(tests, name)
        scoresheet.result.exercises[name] = ExerciseResult(tests.scores[name], points, message, status)
        scoresheet.cards[name] = plain_card_html(message, evidence)
        text = "\n\n".join(matched.text for matched in tests.answers[name])
        scoresheet.answers[name] = {"text": text[:MAX_CODE_SHOWN]}
    scoresheet.errors = tests.first_errors()
    scoresheet.result.notes += tests.notes
    for doubt in tests.doubts:
        scoresheet.doubt(doubt.note, doubt.part, doubt.evidence, doubt.kind)


def add_manual_parts(
    scoresheet: Scoresheet,
    key: PlainKey,
    matches: Sequence[MatchedCell],
    tests: PlainTestScorer,
    files: dict[str, bytes],
) -> None:
    found = manual.answers_by_name(key, matches)
    claimed = {matched for answer in found.values() for matched in answer}
    stray = [
        matched
        for matched in matches
        if matched.role == "added" and matched.has_student_text and matched not in claimed
    ]
    prose = [
        matched
        for matched in matches
        if matched.holds_typed_text and (matched not in claimed or matched.role != "solution")
    ]
    lost = {
        matched.original.name: matched.kind for matched in matches if matched.original and not matched.cell
    }
    own = {path: content for path, content in files.items() if path not in key.files}
    for name in found:
        part, answer = key.parts[name], found[name]
        elsewhere = [matched for matched in stray if matched.kind == lost.get(name)]
        if elsewhere and not answer and part.kind != "task":
            answer, note = elsewhere, f"The cell for {name} is gone; cells from elsewhere are shown."
            scoresheet.doubt(note, name, kind="elsewhere")
        elif prose and not answer and part.kind == "written":
            answer = prose
            scoresheet.result.notes.append(f"The cell for {name} is blank; text from elsewhere is shown.")
        cells = [manual.as_run(matched, tests) for matched in answer]
        shown = composed(
            name, manual.question_text(name, matches), cells, files | key.files if cells else own
        )
        scoresheet.add_written(name, shown, part.points, may_be_blank=part.kind == "task")
