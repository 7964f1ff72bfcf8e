"""The orders in which a repaired notebook's code is run."""

from collections.abc import Sequence
from functools import lru_cache

from grader.answers.reading import Cell
from grader.answers.statements import statements
from grader.scoring.plain.key import PlainKey
from grader.scoring.plain.matching import Slot


def as_submitted(key: PlainKey, slots: Sequence[Slot]) -> list[Slot]:
    """As nbgrader would run it, but without the blank copy of a cell that was answered."""
    code = [slot for slot in slots if slot.kind == "code" and (slot.full_text.strip() or slot.role == "test")]
    code = [slot for slot in code if not slot.is_skipped]
    answered = {slot.origin for slot in code if slot.is_students}
    code = [
        slot for slot in code if slot.role != "solution" or slot.is_students or slot.origin not in answered
    ]
    return code if key.is_ordinary else _without_figures(code)


def as_intended(key: PlainKey, code: Sequence[Slot]) -> list[Slot]:
    """In the source's order, with an added or deleted cell fetched to where its names are first needed."""
    places = {origin: position for position, origin in enumerate(key.cells)}
    place, placed = len(places), {}
    for slot in reversed(code):  # an added cell goes with the cell below it
        place = places[slot.origin] if slot.origin else place
        placed[slot] = place
    waiting = sorted(code, key=placed.__getitem__)
    present = {slot.origin for slot in code}
    deleted = [
        each
        for each in key.cells
        if each.role == "given" and each.kind == "code" and not (each in present or each.is_skipped)
    ]
    spare = [slot for slot in waiting if slot.role == "added"] + [Slot(each, None) for each in deleted]
    ordered: list[Slot] = []
    bound: set[str] = set()

    def add(slot: Slot) -> None:
        if slot in spare:
            spare.remove(slot)
        binds, uses = names(slot.full_text)
        for name in sorted(uses):
            if name not in bound and name not in binds:
                for provider in [each for each in spare if name in names(each.text)[0]][-1:]:
                    add(provider)
        ordered.append(slot)
        bound.update(binds)
        if slot.role == "solution" and not slot.is_students:
            # The answer may have been typed anew, somewhere else.
            wanted = _defined(slot.text)
            for retyped in [each for each in code if each.role == "added" and wanted & _defined(each.text)][
                -1:
            ]:
                add(retyped)

    for slot in waiting:
        if slot not in ordered:
            add(slot)
    return ordered


def worked(key: PlainKey) -> list[Slot]:
    """The instructor's own notebook."""
    return as_submitted(key, [Slot(each, Cell(each.kind, each.worked)) for each in key.cells])


def with_first_copies(code: Sequence[Slot]) -> list[Slot]:
    firsts = {slot.origin: slot for slot in reversed(code)}
    return [slot for slot in code if slot.role != "solution" or firsts[slot.origin] is slot]


def definitions(slot: Slot) -> str:
    """What can be saved of a cell that did not finish."""
    return "\n".join(
        each.source
        for each in statements("" if slot.role == "test" else slot.text)
        if each.kind in ("def", "import")
        or each.source.startswith("class ")
        or (each.binds and not each.uses)
    )


def _without_figures(code: Sequence[Slot]) -> list[Slot]:
    """A chapter's own cells take minutes, so of those only what defines a needed name is run."""
    needed: set[str] = set()
    kept: list[Slot] = []
    for slot in reversed(code):
        binds, uses = names(slot.full_text)
        if slot.role == "test" or (kept and (slot.role == "locked" or slot.is_students or binds & needed)):
            kept.append(slot)
            needed |= uses
    return kept[::-1]


@lru_cache(maxsize=4096)
def names(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """Those that it binds, and those that it needs from other cells."""
    binds: set[str] = set()
    uses: set[str] = set()
    for each in statements(text):
        uses |= (each.uses | each.uses_when_called) - binds
        binds |= each.binds
    return frozenset(binds), frozenset(uses)


def _defined(text: str) -> set[str]:
    return {
        name for each in statements(text) if each.kind in ("def", "stub", "assignment") for name in each.binds
    }
