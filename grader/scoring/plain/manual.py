"""Gathers what a person has to mark: written answers, code answers and tasks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from grader.answers.reading import Cell
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.marks import Tests
from grader.scoring.plain.matching import Slot


def answers_by_name(key: PlainKey, slots: Sequence[Slot]) -> dict[str, list[Slot]]:
    names = [name for name, part in key.parts.items() if part.kind != "test"]
    return {name: _answer_slots(name, slots, names) for name in names}


def _answer_slots(name: str, slots: Sequence[Slot], manual: Sequence[str]) -> list[Slot]:
    """Its own cells and the student's under them. Failing those, what was typed just above."""
    homes = [at for at, slot in enumerate(slots) if slot.origin and slot.origin.name == name]
    found = [slots[at] for at in homes if slots[at].is_students]
    for at in homes:
        found += [slot for slot in takewhile(_is_open, slots[at + 1 :]) if slot.is_students]
    if slots[homes[0]].role != "solution":
        # A task sets no place for the work, which may be anywhere down to the next part.
        below = takewhile(lambda slot: not (slot.origin and slot.origin.name), slots[homes[0] + 1 :])
        found += [slot for slot in below if slot.is_students]
    elif not found:
        above = list(takewhile(_is_open, reversed(slots[: homes[0]])))
        before = slots[: homes[0] - len(above)][-1:]
        if not any(slot.origin and slot.origin.name in manual for slot in before):
            found = [slot for slot in reversed(above) if slot.is_students]
    return list({slot.text: slot for slot in found}.values())


def question_text(name: str, slots: Sequence[Slot]) -> str:
    """A task states itself, and an answer follows the nearest text."""
    origins = [slot.origin for slot in slots if slot.origin]
    position = next(at for at, origin in enumerate(origins) if origin.name == name)
    texts = [each for each in origins[: position + 1] if each.kind == "markdown" and each.role != "solution"]
    return texts[-1].blank.removeprefix("---\n") if texts else ""


def as_run(slot: Slot, tests: Tests) -> Cell:
    """With the outputs that it gave here, or else those that were saved with it."""
    assert slot.cell
    outputs = tests.showable(slot).outputs
    return replace(slot.cell, outputs=outputs or slot.cell.outputs)


def _is_open(slot: Slot) -> bool:
    """Added, or given with nothing to keep the student from typing in it."""
    return not slot.origin or (slot.role == "given" and (slot.is_students or not slot.text.strip()))
