"""Finds the source's cells in a submission: by id, else by text, else by place."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from grader.answers.reading import Cell
from grader.answers.statements import statements
from grader.scoring.plain.key import SourceCell

MIN_LIKENESS = 0.6


@dataclass(frozen=True, eq=False)
class Slot:
    """A cell of the repaired notebook. An added one has no origin, and a restored one no cell."""

    origin: SourceCell | None
    cell: Cell | None

    @property
    def role(self) -> str:
        return self.origin.role if self.origin else "added"

    @property
    def kind(self) -> str:
        return self._content.kind

    @property
    def text(self) -> str:
        """With no hidden tests."""
        return self._content.source

    @property
    def is_skipped(self) -> bool:
        """A student can have only their own added cells passed over."""
        return self.origin.is_skipped if self.origin else bool(self.cell and self.cell.is_skipped)

    @property
    def full_text(self) -> str:
        return self.origin.worked if self.origin and self.origin.hidden_lines else self.text

    @property
    def to_run(self) -> Cell:
        """With its hidden tests, and with what the student's kernel saved of it."""
        name = self.origin.name if self.origin else ""
        return replace(self._content, source=self.full_text, id=name or self._content.id)

    @cached_property
    def _content(self) -> Cell:
        if self.cell and self.role not in ("test", "locked"):
            return self.cell
        assert self.origin
        return Cell(self.origin.kind, self.origin.blank)

    @property
    def is_students(self) -> bool:
        """Whether the student wrote something in it."""
        return bool(self.text.strip()) and not (self.origin and same_text(self.text, self.origin.blank))


def same_text(first: str, second: str) -> bool:
    return first.split() == second.split()


def repaired(source: Sequence[SourceCell], submitted: Sequence[Cell]) -> tuple[list[Slot], list[str]]:
    """The submission in its own order, with what it lacks put back; and notes on that."""
    copies = _by_id(source, submitted)
    had_ids = any(origin.name for origin in copies)
    _by_text(source, submitted, copies)
    _by_place(source, submitted, copies)
    found: dict[str, list[str]] = defaultdict(list)
    slots = {at: Slot(None, cell) for at, cell in enumerate(submitted)}
    for origin, places in copies.items():
        cells = {at: submitted[at] for at in places}
        if origin.name and len(places) > 1:
            found["These cells were duplicated"].append(origin.name)
        if origin.role == "solution":
            if all(cell.kind != origin.kind for cell in cells.values()):
                found["The type of these cells was changed back"].append(origin.name)
                cells = {at: replace(cell, kind=origin.kind) for at, cell in cells.items()}
            slots |= {at: Slot(origin, cell) for at, cell in cells.items()}
            continue
        # A copy that was typed over is the student's own cell.
        main = max(reversed(places), key=lambda at: _likeness(cells[at].source, origin.blank))
        for at in places:
            is_idle = origin.role == "test" or origin.kind != "code"
            if at != main and is_idle and same_text(cells[at].source, origin.blank):
                del slots[at]
        slots[main] = Slot(origin, cells[main])
        if origin.role == "test" and not (cells[main].kind == "code" and _is_intact(cells[main], origin)):
            found["The instructor's own test was used where it differs"].append(origin.name)
    ordered = list(slots.values())
    missing = _missed([origin for origin in source if origin not in copies], ordered)
    _restore(source, missing, ordered)
    if missing:
        names = dict.fromkeys(origin.name or "given code" for origin in missing)
        found["These cells were missing, and were put back"] = list(names)
    notes = [f"{what}: {', '.join(names)}." for what, names in found.items()]
    if not had_ids:
        notes.insert(0, "The cells have lost their ids, so the answers were found by their content.")
    return ordered, notes


def _is_intact(cell: Cell, origin: SourceCell) -> bool:
    return same_text(cell.source, origin.blank) or same_text(cell.source, origin.worked)


def _by_id(source: Sequence[SourceCell], submitted: Sequence[Cell]) -> dict[SourceCell, list[int]]:
    named = {each.jupyter_id: each for each in source} | {each.name: each for each in source}
    copies: dict[SourceCell, list[int]] = {}
    for at, cell in enumerate(submitted):
        if cell.id and cell.id in named:
            copies.setdefault(named[cell.id], []).append(at)
    return copies


def _by_text(
    source: Sequence[SourceCell], submitted: Sequence[Cell], copies: dict[SourceCell, list[int]]
) -> None:
    """A bare stub looks like every other, so solutions are left to their place."""
    taken = {at for places in copies.values() for at in places}
    free = defaultdict(list)
    for at, cell in enumerate(submitted):
        if at not in taken and cell.source.strip():
            free[tuple(cell.source.split())].append(at)
    previous = -1
    for origin in source:
        if (
            origin not in copies
            and origin.role != "solution"
            and (places := free[tuple(origin.blank.split())])
        ):
            chosen = next((at for at in places if at > previous), places[0])
            places.remove(chosen)
            copies[origin] = [chosen]
        previous = copies.get(origin, [previous])[0]


def _by_place(
    source: Sequence[SourceCell], submitted: Sequence[Cell], copies: dict[SourceCell, list[int]]
) -> None:
    """Each lost cell may be one of those that lie between its neighbours."""
    taken = {at for places in copies.values() for at in places}
    start = 0
    for position, origin in enumerate(source):
        if origin not in copies:
            end = next((at for at in range(start, len(submitted)) if at in taken), len(submitted))
            gap = [at for at in range(start, end) if submitted[at].kind == origin.kind]
            following = source[position + 1 :]
            rivals = following[: next((n for n, each in enumerate(following) if each in copies), None)]
            if (chosen := _likeliest(origin, gap, submitted, rivals)) is not None:
                copies[origin] = [chosen]
                taken.add(chosen)
        start = copies[origin][0] + 1 if origin in copies else start


def _likeliest(
    origin: SourceCell, gap: list[int], submitted: Sequence[Cell], rivals: Sequence[SourceCell]
) -> int | None:
    def fit(at: int, to: SourceCell) -> float:
        return max(_likeness(submitted[at].source, text) for text in {to.blank, to.worked})

    if origin.role != "solution":
        # Taken for a test, an answer would be overwritten.
        gap = [at for at in gap if (fit(at, origin) >= MIN_LIKENESS)]
        gap = [at for at in gap if all(fit(at, origin) >= fit(at, each) for each in rivals)]
        if not origin.blank.strip() or origin.role == "given":
            return gap[0] if gap else None
        return next((at for at in gap if _likeness(submitted[at].source, origin.blank) >= MIN_LIKENESS), None)
    answers_after = sum(each.role == "solution" and each.kind == origin.kind for each in rivals)
    gap = [at for at in gap if submitted[at].source.strip()]
    gap = gap[: max(len(gap) - answers_after, 1)]
    return (
        max(gap, key=lambda at: fit(at, origin), default=None)
        if origin.kind == "code"
        else min(gap, default=None)
    )


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first.split()[:400], second.split()[:400], autojunk=False).ratio()


def _missed(deleted: list[SourceCell], slots: list[Slot]) -> list[SourceCell]:
    """Those with a role, and given code that defines a name which no other cell does."""
    given = [origin for origin in deleted if not origin.name and origin.kind == "code"]
    kept = [slot.text for slot in slots if slot.kind == "code"] if given else []
    bound = {name for text in kept for statement in statements(text) for name in statement.binds}
    needed = [origin for origin in given if any(part.binds - bound for part in statements(origin.blank))]
    return [origin for origin in deleted if origin.name or origin in needed]


def _restore(source: Sequence[SourceCell], missing: list[SourceCell], slots: list[Slot]) -> None:
    """Under the cell that precedes it in the source, and under what the student added there."""
    position = 0
    for origin in source:
        if places := [at for at, slot in enumerate(slots) if slot.origin is origin]:
            position = places[-1] + 1
        elif origin in missing:
            # An answer may have been added below its stub, but a set-up cell is needed above the answers.
            while origin.role == "test" and position < len(slots) and not slots[position].origin:
                position += 1
            slots.insert(position, Slot(origin, None))
            position += 1
