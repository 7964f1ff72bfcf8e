"""Finds each exercise's answer in a notebook, wherever the student put it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from grader.answers.reading import Cell, Notebook
from grader.answers.statements import Statement, statements
from grader.notebooks.cells import check_id

LOOKS_LIKE_CODE = re.compile(r"\A(?:\s*#.*\n)*\s*(?:def |class |import |from \S+ import |@|\w+ = )")
FENCE = re.compile(r"\A\s*```\w*\n|\n```\s*\Z")
NAMES_A_FUNCTION = re.compile(r"\w+ *= *(?:lambda\b|[^\W\d]\w*\s*(?:#|$))")
CHECK_CALL = re.compile(r"""^check\(["']?(\w+)["']?\)""", re.MULTILINE)
# In the cell that a handout puts before the set-up.
FINDS_THE_COURSE = "def _find_course("
MAX_TEXT_READ_AS_CODE = 20_000

Origin = Literal["student", "course", "text"]


@dataclass(frozen=True, eq=False)
class Placed:
    """A statement at its place in the notebook."""

    position: int
    cell: int
    statement: Statement
    # "course": the student did not write it. "text": it counts only where no code provides its names.
    origin: Origin


@dataclass(frozen=True)
class Answer:
    # The definition that counts; a stub, or None, where nothing was written.
    definition: Placed | None
    # Definitions that differ from it, the latest first.
    rivals: list[Placed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_written(self) -> bool:
        return self.definition is not None and self.definition.statement.kind != "stub"


class Work:
    """A notebook's statements, and which of them answers each exercise."""

    def __init__(
        self, notebook: Notebook, exercises: Collection[str], blank: Notebook | None = None, package: str = ""
    ) -> None:
        """The set-up cell of `blank`, as handed out, comes first whatever became of the student's."""
        handed_out = [cell for cell in blank.cells if cell.id not in exercises] if blank else []
        setup = next((cell.source for cell in handed_out if cell.id == "setup"), "")
        course_sources = {cell.source.strip() for cell in handed_out}
        setup_sources = {each.source for each in statements(setup)}
        course_imports = (f"from {package} ", f"from {package}.")
        self.cells = [Cell("code", setup), *notebook.cells]
        self.statements: list[Placed] = []
        self.binders: dict[str, list[Placed]] = defaultdict(list)
        self._places: dict[str, list[int]] = defaultdict(list)
        self._checks: dict[str, list[int]] = defaultdict(list)
        for index, cell in enumerate(self.cells):
            self._places[cell.id].append(index)
            if cell.kind == "code":
                for name in CHECK_CALL.findall(cell.source):
                    self._checks[name].append(index)
            is_text = cell.kind != "code" and cell.id not in exercises
            is_unchanged = cell.source.strip() in course_sources or is_named_after_source(cell)
            is_unchanged = is_unchanged or FINDS_THE_COURSE in cell.source
            for statement in _statements(cell, is_text):
                source = statement.source
                is_setup = source in setup_sources or (
                    source.startswith(course_imports) and "*" not in source
                )
                origin: Origin = "text" if is_text else "course" if is_unchanged or is_setup else "student"
                self.statements.append(Placed(len(self.statements), index, statement, origin))
                for name in statement.binds:
                    self.binders[name].append(self.statements[-1])
        self.answers = {name: self._answer(name) for name in exercises}

    def checked_at(self, name: str, cell: int) -> int:
        """The cell in which Run All checks an answer that is in `cell`; that cell itself if none does."""
        checks = [index for index in self._checks[name] if index >= cell]
        official = (index for index in checks if self.cells[index].id == check_id(name))
        return next(official, checks[0] if checks else cell)

    def check_cells(self, name: str) -> list[Cell]:
        return [self.cells[index] for index in self._checks[name]]

    def definitions(self, name: str) -> list[Placed]:
        return [placed for placed in self.binders[name] if placed.statement.is_definition]

    def _answer(self, name: str) -> Answer:
        by_kind: dict[str, list[Placed]] = defaultdict(list)
        for placed in self.binders[name]:
            by_kind["text" if placed.origin == "text" else placed.statement.kind].append(placed)
        homes = self._places[name]
        defined = by_kind["def"]
        # Such as `heq = my_heq`, a lambda or an import.
        bound = sorted(
            by_kind["assignment"] + by_kind["import"] + by_kind["other"], key=lambda each: each.position
        )
        at_home = [placed for placed in defined if placed.cell in homes] or [
            placed for placed in bound if placed.cell in homes
        ]
        in_text = [placed for placed in by_kind["text"] if placed.statement.kind == "def"]
        if at_home:
            end = self.checked_at(name, at_home[-1].cell)
            at_home += [placed for placed in defined if at_home[-1].cell < placed.cell <= end]
        candidates = at_home or defined or by_kind["broken"] or in_text or bound or by_kind["stub"]
        if not candidates:
            return Answer(None, notes=[f"The notebook has no function {name}."])
        chosen = candidates[-1]
        renamed = [
            placed for placed in by_kind["assignment"] if NAMES_A_FUNCTION.match(placed.statement.source)
        ]
        later = [placed for placed in renamed if placed.cell > self.checked_at(name, chosen.cell)]
        versions = {placed.statement.source: placed for placed in [*(defined or in_text), *later]}
        versions.pop(chosen.statement.source, None)
        return Answer(chosen, list(versions.values())[::-1], self._notes(name, chosen, bool(versions)))

    def _notes(self, name: str, chosen: Placed, has_rivals: bool) -> list[str]:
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


def is_named_after_source(cell: Cell) -> bool:
    """True of an unchanged cell of the course, from whichever build."""
    digest = hashlib.sha256(cell.source.strip("\n").encode()).hexdigest()
    return cell.id.startswith(f"course-{digest[:8]}")
