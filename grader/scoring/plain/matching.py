"""Finds the source's cells in a submission: by id, else by text, else by place."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import takewhile

from grader.answers.reading import Cell
from grader.answers.statements import statements
from grader.scoring.plain.key import SourceCell
from grader.scoring.results import IDS_LOST

MIN_LIKENESS = 0.6

# For each of the instructor's cells, the indices of the submitted cells that came from it.
Copies = dict[SourceCell, list[int]]
# For each kind of repair, the names of the cells that needed it.
Repairs = dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class MatchedCell:
    """A submitted cell, paired with the instructor's cell that it came from.

    One that the student added has no `original`. One that they deleted, and that was put back, has no `cell`.
    """

    original: SourceCell | None
    cell: Cell | None

    @property
    def role(self) -> str:
        return self.original.role if self.original else "added"

    @property
    def kind(self) -> str:
        return self._content.kind

    @property
    def text(self) -> str:
        """Its source without the hidden tests."""
        return self._content.source

    @property
    def is_skipped(self) -> bool:
        """The student's skip tag counts only on a cell that they added."""
        return self.original.is_skipped if self.original else bool(self.cell and self.cell.is_skipped)

    @property
    def full_text(self) -> str:
        return self.original.worked if self.original and self.original.hidden_lines else self.text

    @property
    def has_hidden_tests(self) -> bool:
        return self.text != self.full_text

    @property
    def to_run(self) -> Cell:
        """The cell with its hidden tests, and with the outputs that the student's kernel saved."""
        name = self.original.name if self.original else ""
        return replace(self._content, source=self.full_text, id=name or self._content.id)

    @cached_property
    def _content(self) -> Cell:
        if self.cell and self.role not in ("test", "locked"):
            return self.cell
        assert self.original
        return Cell(self.original.kind, self.original.blank)

    @property
    def has_student_text(self) -> bool:
        return bool(self.text.strip()) and not (self.original and same_text(self.text, self.original.blank))

    @property
    def holds_typed_text(self) -> bool:
        """Whether it is a text cell with the student's words, even one that is locked."""
        if not self.cell or self.kind != "markdown" or not self.cell.source.strip():
            return False
        return not (self.original and same_text(self.cell.source, self.original.blank))


def same_text(first: str, second: str) -> bool:
    return first.split() == second.split()


def match_cells(
    source: Sequence[SourceCell], submitted: Sequence[Cell]
) -> tuple[list[MatchedCell], list[str]]:
    """The submission in its own order, with what it lacks put back; and notes on that."""
    copies = _by_id(source, submitted)
    had_ids = any(original.name for original in copies)
    _by_text(source, submitted, copies)
    _by_place(source, submitted, copies)
    repairs: Repairs = defaultdict(list)
    ordered = _paired(source, submitted, copies, repairs)
    if missing := _worth_restoring([original for original in source if original not in copies], ordered):
        _restore(source, missing, ordered)
        names = dict.fromkeys(original.name or "given code" for original in missing)
        repairs["These cells were missing, and were put back"] = list(names)
    notes = [f"{what}: {', '.join(names)}." for what, names in repairs.items()]
    return ordered, notes if had_ids else [IDS_LOST, *notes]


def _paired(
    source: Sequence[SourceCell], submitted: Sequence[Cell], copies: Copies, repairs: Repairs
) -> list[MatchedCell]:
    """Pairs the submitted cells with their originals, and adds what it puts right to `repairs`."""
    matches = {index: MatchedCell(None, cell) for index, cell in enumerate(submitted)}
    for original, places in copies.items():
        cells = {index: submitted[index] for index in places}
        if original.name and len(places) > 1:
            repairs["These cells were duplicated"].append(original.name)
        if original.role == "solution":
            if all(cell.kind != original.kind for cell in cells.values()):
                repairs["The type of these cells was changed back"].append(original.name)
                cells = {index: replace(cell, kind=original.kind) for index, cell in cells.items()}
            matches |= {index: MatchedCell(original, cell) for index, cell in cells.items()}
            continue
        main = _main_copy(original, cells, source, copies)
        is_needed_once = original.role == "test" or original.kind != "code"
        for index in places:
            if index != main and is_needed_once and same_text(cells[index].source, original.blank):
                del matches[index]
        matches[main] = MatchedCell(original, cells[main])
        if original.role == "test" and not (cells[main].kind == "code" and _is_intact(cells[main], original)):
            repairs["The instructor's own test was used where it differs"].append(original.name)
    return list(matches.values())


def _main_copy(
    original: SourceCell, cells: dict[int, Cell], source: Sequence[SourceCell], copies: Copies
) -> int:
    """The copy that is most like the original stands for it. One that was typed over is the student's own.

    Of equal ones it is the last above the next question, which may use the same names for other things.
    """
    if len(cells) == 1:
        return next(iter(cells))
    later = (cell for cell in source[source.index(original) + 1 :] if cell.role == "solution")
    end = min((index for cell in later for index in copies.get(cell, ())), default=math.inf)
    return max(cells, key=lambda index: (_likeness(cells[index].source, original.blank), index < end, index))


def _is_intact(cell: Cell, original: SourceCell) -> bool:
    return same_text(cell.source, original.blank) or same_text(cell.source, original.worked)


def _by_id(source: Sequence[SourceCell], submitted: Sequence[Cell]) -> Copies:
    named = {cell.jupyter_id: cell for cell in source} | {cell.name: cell for cell in source}
    copies: Copies = {}
    for index, cell in enumerate(submitted):
        if cell.id and cell.id in named:
            copies.setdefault(named[cell.id], []).append(index)
    return copies


def _by_text(source: Sequence[SourceCell], submitted: Sequence[Cell], copies: Copies) -> None:
    """A bare stub looks like every other, so solutions are left to their place."""
    taken = {index for places in copies.values() for index in places}
    free = defaultdict(list)
    for index, cell in enumerate(submitted):
        if index not in taken and cell.source.strip():
            free[tuple(cell.source.split())].append(index)
    previous = -1
    for original in source:
        if (
            original not in copies
            and original.role != "solution"
            and (places := free[tuple(original.blank.split())])
        ):
            chosen = next((index for index in places if index > previous), places[0])
            places.remove(chosen)
            copies[original] = [chosen]
        previous = copies.get(original, [previous])[0]


def _by_place(source: Sequence[SourceCell], submitted: Sequence[Cell], copies: Copies) -> None:
    """Each lost cell may be one of those that lie between its neighbours."""
    taken = {index for places in copies.values() for index in places}
    start = 0
    for position, original in enumerate(source):
        if original not in copies:
            end = next((index for index in range(start, len(submitted)) if index in taken), len(submitted))
            gap = [index for index in range(start, end) if submitted[index].kind == original.kind]
            also_lost = list(takewhile(lambda cell: cell not in copies, source[position + 1 :]))
            if (chosen := _likeliest(original, gap, submitted, also_lost)) is not None:
                copies[original] = [chosen]
                taken.add(chosen)
        start = copies[original][0] + 1 if original in copies else start


def _likeliest(
    original: SourceCell, gap: list[int], submitted: Sequence[Cell], also_lost: Sequence[SourceCell]
) -> int | None:
    """Which cell of the `gap` came from `original`. The cells `also_lost` may be in the gap too."""

    def fit(index: int, to: SourceCell) -> float:
        return max(_likeness(submitted[index].source, text) for text in {to.blank, to.worked})

    if original.role != "solution":
        # An answer that is mistaken for a test would be overwritten, so the texts must be alike.
        gap = [index for index in gap if fit(index, original) >= MIN_LIKENESS]
        gap = [
            index for index in gap if all(fit(index, original) >= fit(index, other) for other in also_lost)
        ]
        if not original.blank.strip() or original.role == "given":
            return gap[0] if gap else None
        return next(
            (index for index in gap if _likeness(submitted[index].source, original.blank) >= MIN_LIKENESS),
            None,
        )
    answers_after = sum(other.role == "solution" and other.kind == original.kind for other in also_lost)
    gap = [index for index in gap if submitted[index].source.strip()]
    gap = gap[: max(len(gap) - answers_after, 1)]
    if original.kind == "code":
        return max(gap, key=lambda index: fit(index, original), default=None)
    return min(gap, default=None)


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first.split()[:400], second.split()[:400], autojunk=False).ratio()


def _worth_restoring(deleted: list[SourceCell], matches: list[MatchedCell]) -> list[SourceCell]:
    """The deleted cells to put back: nbgrader's own, and code that defines a name which is now missing."""
    given = [original for original in deleted if not original.name and original.kind == "code"]
    kept = [matched.text for matched in matches if matched.kind == "code"] if given else []
    bound = {name for text in kept for statement in statements(text) for name in statement.binds}
    needed = [
        original for original in given if any(part.binds - bound for part in statements(original.blank))
    ]
    return [original for original in deleted if original.name or original in needed]


def _restore(source: Sequence[SourceCell], missing: list[SourceCell], matches: list[MatchedCell]) -> None:
    """Inserts each missing cell under the one that precedes it in the source."""
    position = 0
    for original in source:
        if places := [index for index, matched in enumerate(matches) if matched.original is original]:
            position = places[-1] + 1
        elif original in missing:
            # A test also goes under the cells that the student added there, which may hold the answer.
            while original.role == "test" and position < len(matches) and not matches[position].original:
                position += 1
            matches.insert(position, MatchedCell(original, None))
            position += 1
