"""Finds each exercise's answer in a notebook, wherever the student put it."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from grader.answers.reading import Cell, Notebook
from grader.answers.statements import Statement, statements
from grader.notebooks.cells import check_id

LOOKS_LIKE_CODE = re.compile(r"\A(?:\s*#.*\n)*\s*(?:def |class |import |from \S+ import |@|\w+ = )")
FENCE = re.compile(r"\A\s*```\w*\n|\n```\s*\Z")
MAX_TEXT_READ_AS_CODE = 20_000


@dataclass(frozen=True, eq=False)
class Line:
    """A statement at its place in the notebook."""

    position: int
    cell: int
    statement: Statement
    # In a text cell, so that it counts only where no code provides its names.
    is_text: bool = False


@dataclass(frozen=True)
class Answer:
    # The definition that counts; a stub, or None, where nothing was written.
    line: Line | None
    # Definitions that differ from it, the latest first.
    rivals: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_written(self) -> bool:
        return self.line is not None and self.line.statement.kind != "stub"


class Work:
    """A notebook's statements, and which of them answers each exercise."""

    def __init__(self, notebook: Notebook, exercises: Collection[str], setup: str = "") -> None:
        """`setup` is the course's own set-up cell, which comes first whatever became of the student's."""
        self.cells = [Cell("code", setup), *notebook.cells]
        self.lines: list[Line] = []
        self.binders: dict[str, list[Line]] = defaultdict(list)
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, cell in enumerate(self.cells):
            self._places[cell.id].append(index)
            is_text = cell.kind != "code" and cell.id not in exercises
            for statement in _statements(cell, is_text):
                self.lines.append(Line(len(self.lines), index, statement, is_text))
                for name in statement.binds:
                    self.binders[name].append(self.lines[-1])
        self._answer_cells = {line.cell for name in exercises for line in self.definitions(name)}
        self.answers = {name: self._answer(name) for name in exercises}

    def last_cell_before_check(self, name: str, cell: int) -> int:
        """Run All has run the cells up to this one when it checks an answer that is in `cell`."""
        check = next((index for index in self._places[check_id(name)] if index > cell), cell)
        own = {line.cell for line in self.binders[name]}
        return cell if any(cell < other < check for other in self._answer_cells - own) else check

    def definitions(self, name: str) -> list[Line]:
        return [line for line in self.binders[name] if line.statement.kind in ("def", "stub", "broken")]

    def _answer(self, name: str) -> Answer:
        by_kind: dict[str, list[Line]] = defaultdict(list)
        for line in self.binders[name]:
            by_kind["text" if line.is_text else line.statement.kind].append(line)
        homes = self._places[name]
        defined = by_kind["def"]
        # Such as `heq = my_heq`, a lambda or an import.
        bound = sorted(
            by_kind["assignment"] + by_kind["import"] + by_kind["other"], key=lambda each: each.position
        )
        at_home = [line for line in defined if line.cell in homes] or [
            line for line in bound if line.cell in homes
        ]
        in_text = [line for line in by_kind["text"] if line.statement.kind == "def"]
        if at_home:
            end = self.last_cell_before_check(name, at_home[-1].cell)
            at_home += [line for line in defined if at_home[-1].cell < line.cell <= end]
        candidates = at_home or defined or by_kind["broken"] or in_text or bound or by_kind["stub"]
        if not candidates:
            return Answer(None, notes=[f"The notebook has no function {name}."])
        chosen = candidates[-1]
        versions = {line.statement.source: line for line in defined or in_text}
        versions.pop(chosen.statement.source, None)
        return Answer(chosen, list(versions.values())[::-1], self._repairs(name, chosen, bool(versions)))

    def _repairs(self, name: str, chosen: Line, has_rivals: bool) -> list[str]:
        homes, notes = self._places[name], []
        if len(homes) > 1 and chosen.cell in homes:
            which = "last copy" if chosen.cell == homes[-1] else "last copy with an answer"
            notes.append(f"The cell for {name} was duplicated; the {which} was used.")
        elif has_rivals:
            notes.append(f"{name} is defined more than once; the one in cell {chosen.cell} was used.")
        elif homes and chosen.cell not in homes and chosen.statement.kind != "stub":
            notes.append(f"The answer to {name} was found outside its cell, in cell {chosen.cell}.")
        if self.cells[chosen.cell].kind != "code":
            notes.append(f"The answer to {name} was in a text cell, and was run as code.")
        return notes


def _statements(cell: Cell, is_text: bool) -> tuple[Statement, ...]:
    if cell.kind == "code":
        return statements(cell.source)
    source = FENCE.sub("", cell.source[:MAX_TEXT_READ_AS_CODE])
    if not is_text:
        return statements(source)
    found = statements(source) if LOOKS_LIKE_CODE.match(source) else ()
    return () if any(statement.kind == "broken" for statement in found) else found


def setup_source(blank: Notebook) -> str:
    return next((cell.source for cell in blank.cells if cell.id == "setup"), "")
