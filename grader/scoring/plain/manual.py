"""Gathers what a person has to mark: written answers, code answers and tasks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from grader.answers.reading import Cell
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.marks import PlainTestScorer
from grader.scoring.plain.matching import MatchedCell


def answers_by_name(key: PlainKey, matches: Sequence[MatchedCell]) -> dict[str, list[MatchedCell]]:
    names = [name for name, part in key.parts.items() if part.kind != "test"]
    return {name: _answer_cells(name, matches, names) for name in names}


def _answer_cells(name: str, matches: Sequence[MatchedCell], manual: Sequence[str]) -> list[MatchedCell]:
    """A part's own cells and those that were added under them, or else what was typed just above."""
    own_places = [
        index for index, matched in enumerate(matches) if matched.original and matched.original.name == name
    ]
    found = [matches[index] for index in own_places if matches[index].has_student_text]
    for index in own_places:
        found += [
            matched
            for matched in takewhile(_may_hold_answer, matches[index + 1 :])
            if matched.has_student_text
        ]
    if matches[own_places[0]].role != "solution":
        # A task sets no place for the work, which may be anywhere down to the next part.
        below = takewhile(
            lambda matched: not (matched.original and matched.original.name), matches[own_places[0] + 1 :]
        )
        found += [matched for matched in below if matched.has_student_text]
    elif not found:
        above = list(takewhile(_may_hold_answer, reversed(matches[: own_places[0]])))
        before = matches[: own_places[0] - len(above)][-1:]
        if not any(matched.original and matched.original.name in manual for matched in before):
            found = [matched for matched in reversed(above) if matched.has_student_text]
    return list({matched.text: matched for matched in found}.values())


def question_text(name: str, matches: Sequence[MatchedCell]) -> str:
    """A task's own text, or for an answer cell the instructor's nearest text above it."""
    originals = [matched.original for matched in matches if matched.original]
    position = next(index for index, original in enumerate(originals) if original.name == name)
    texts = [
        cell for cell in originals[: position + 1] if cell.kind == "markdown" and cell.role != "solution"
    ]
    return texts[-1].blank.removeprefix("---\n") if texts else ""


def as_run(matched: MatchedCell, tests: PlainTestScorer) -> Cell:
    """The cell with the outputs that it gave here, or else with those that were saved."""
    assert matched.cell
    outputs = tests.showable(matched).outputs
    return replace(matched.cell, outputs=outputs or matched.cell.outputs)


def _may_hold_answer(matched: MatchedCell) -> bool:
    """Whether the cell may hold an answer: it was added, or it is unlocked and is empty or was typed in."""
    return not matched.original or (
        matched.role == "given" and (matched.has_student_text or not matched.text.strip())
    )
