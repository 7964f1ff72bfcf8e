"""A student's notebook as statements: who wrote each, what it needs, and which one answers an exercise.

Marks come from running the cells. This reading says which cells to run, and what to show as the answer.
"""

import builtins
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from grader.answers.course_cells import is_named_after_source
from grader.answers.reading import FINDS_THE_COURSE, Cell, Notebook
from grader.answers.statements import ANY_NAME, Statement, statements, without_layout
from grader.notebooks.cells import check_id

LOOKS_LIKE_CODE = re.compile(r"\A(?:\s*#.*\n)*\s*(?:def |class |import |from \S+ import |@|\w+ = )")
FENCE = re.compile(r"\A\s*```\w*\n|\n```\s*\Z")
CHECK_CALL = re.compile(r"""^check\(\s*["']?(\w+)["']?\s*\)""", re.MULTILINE)
HIDDEN_TESTS = "### BEGIN HIDDEN TESTS"
MAX_TEXT_READ_AS_CODE = 20_000
DEFINITIONS = ("def", "class", "stub")

# Who wrote a statement. It is the "course" if its cell is as it was handed out. "text" is for the student's
# code in a text cell, where a kernel would not run it.
Origin = Literal["student", "course", "text"]


@dataclass(frozen=True, eq=False)
class LocatedStatement:
    """A statement at its place in the notebook."""

    position: int
    cell: int
    statement: Statement
    origin: Origin


class HandedOut:
    """The cells that students were given, to tell them from the students' own."""

    def __init__(self, blank: Notebook | None, solutions: Iterable[str]) -> None:
        cells = blank.cells if blank else []
        code = [cell for cell in cells if cell.kind == "code"]
        self.setup = next((cell.source for cell in code if cell.id == "setup"), "")
        self._texts = {cell.source.strip() for cell in cells}
        self._code = {without_layout(cell.source) for cell in code}
        stubs = [part for cell in code if cell.is_answer for part in statements(cell.source)]
        asked = Counter(name for stub in stubs for name in stub.binds)
        # A definition that the solution leaves as it is was given, and awaits no answer.
        finished = {without_layout(part.source) for solution in solutions for part in statements(solution)}
        # Where two questions ask for one name, the answer to one is none to the other.
        self.stubs = {
            without_layout(stub.source)
            for stub in stubs
            if stub.kind in DEFINITIONS and all(asked[name] == 1 for name in stub.binds)
        } - finished
        self.stub_names = set(asked)
        given = [part for cell in code for part in statements(cell.source)]
        self.imports = {module for part in given for module in part.imports}
        self.statements = {part.source for part in given}

    def holds(self, cell: Cell, source: str) -> bool:
        if source.strip() in self._texts or is_named_after_source(cell) or FINDS_THE_COURSE in source:
            return True
        return cell.kind == "code" and bool(self._code) and without_layout(source) in self._code


class Work:
    def __init__(
        self,
        notebook: Notebook,
        exercises: Collection[str],
        blank: Notebook | None = None,
        solutions: tuple[str, ...] = (),
    ) -> None:
        """The set-up cell of `blank` is cell 0, whatever became of the student's. The others count from 1.

        `solutions` are the instructor's own versions of the plain cells that students fill in.
        """
        self.exercises, self.handed_out = exercises, _handed_out(blank, solutions)
        self.cells = [Cell("code", self.handed_out.setup), *notebook.cells]
        # Each cell's code, which a text cell has only if it reads as code.
        self.code = [self._code(cell) for cell in self.cells]
        self.statements: list[LocatedStatement] = []
        self._copies: dict[str, list[int]] = defaultdict(list)
        self._checks: dict[str, list[int]] = defaultdict(list)
        for index, (cell, code) in enumerate(zip(self.cells, self.code, strict=True)):
            self._copies[cell.id].append(index)
            for name in CHECK_CALL.findall(code):
                self._checks[name].append(index)
            is_text = cell.kind != "code" and cell.id not in exercises
            is_given = code and self.handed_out.holds(cell, code if cell.kind == "code" else cell.source)
            origin: Origin = "course" if is_given else "text" if is_text else "student"
            for statement in () if is_given and is_text else statements(code):
                self.statements.append(LocatedStatement(len(self.statements), index, statement, origin))
        self.replaced_stubs = self._replaced_stubs()
        self._binders = self._binders_by_name()

    def checked_before(self, name: str) -> int:
        """The first cell that has not run when *Run All* checks this exercise or problem."""
        if checks := self._copies[check_id(name)] or self._checks[name]:
            return checks[-1] + (not CHECK_CALL.match(self.code[checks[-1]].lstrip()))
        return self._copies[name][-1] + 1 if self._copies[name] else len(self.cells)

    def check_cells(self, name: str) -> list[Cell]:
        return [self.cells[index] for index in self._checks[name]]

    def copies(self, cell_id: str) -> list[int]:
        """The cells with this id. Duplicating a cell in Jupyter keeps its nbgrader id."""
        return self._copies[cell_id]

    def binders(self, name: str) -> list[LocatedStatement]:
        """The statements that give this name a value, from the top down."""
        return [located for located in self._binders[name] if name in located.statement.binds]

    def answer(self, name: str, at_end: bool = False) -> LocatedStatement | None:
        """The last statement that gives the name a value above its check, or else the last one below it."""
        binders, check = self.binders(name), self._judged_before(name, at_end)
        binders = [located for located in binders if located.statement.kind != "stub"] or binders
        return max(binders, key=lambda located: (located.cell < check, located.position), default=None)

    def is_written(self, name: str) -> bool:
        answer = self.answer(name)
        return answer is not None and answer.origin != "course" and answer.statement.kind != "stub"

    def has_function(self, name: str) -> bool:
        return any(located.statement.kind in ("def", "stub", "broken") for located in self.binders(name))

    @cached_property
    def answer_cells(self) -> set[int]:
        return {answer.cell for answer in map(self.answer, self.exercises) if answer}

    def answer_needs(self, name: str, at_end: bool = False) -> list[LocatedStatement]:
        """The statements that make the answer, from the top down."""
        if (answer := self.answer(name, at_end)) is None:
            return []
        stars = [located for located in self.binders(ANY_NAME) if located.statement.kind == "import"]
        return stars + self.needed([name], max(self._judged_before(name, at_end), answer.cell + 1))

    def answer_source(self, name: str, at_end: bool = False) -> str:
        """The answer's cell, under what it uses from the student's other cells."""
        if (answer := self.answer(name, at_end)) is None:
            return ""
        helpers = [
            located.statement.source
            for located in self.answer_needs(name, at_end)
            if located.origin != "course" and located.cell not in self.answer_cells | {answer.cell}
        ]
        return "\n\n".join([*helpers, self.code[answer.cell]])

    def needed(self, names: Iterable[str], before: int) -> list[LocatedStatement]:
        """The statements that give these names their values above the cell `before`, with all they need."""
        position = bisect_left(self.statements, before, key=lambda located: located.cell)
        return self._follow([(name, position) for name in names])

    def needed_by(self, readers: Iterable[LocatedStatement]) -> list[LocatedStatement]:
        wanted = [
            (name, reader.position)
            for reader in readers
            for name in reader.statement.uses | reader.statement.uses_when_called
        ]
        return self._follow(wanted)

    def _judged_before(self, name: str, at_end: bool) -> int:
        return len(self.cells) if at_end else self.checked_before(name)

    def _follow(self, wanted: list[tuple[str, int]]) -> list[LocatedStatement]:
        """`wanted` holds names, each with the position at which it is read."""
        seen: set[tuple[str, int]] = set()
        followed: set[tuple[str, LocatedStatement]] = set()
        while wanted:
            if (need := wanted.pop()) in seen:
                continue
            seen.add(need)
            name, position = need
            for binder in self._definitions(name, position):
                wanted += [(used, position) for used in binder.statement.uses_when_called]
                if (name, binder) in followed:
                    break
                followed.add((name, binder))
                wanted += [(used, binder.position) for used in binder.statement.uses]
        return sorted({binder for _, binder in followed}, key=lambda located: located.position)

    def _definitions(self, name: str, position: int) -> Iterator[LocatedStatement]:
        """The statements that give `name` its value at `position`, the latest first."""
        binders = self._binders[name]
        count = bisect_left(binders, position, key=lambda located: located.position)
        if binders and not count and not hasattr(builtins, name):
            yield binders[0]  # a helper that stands too far down
        for located in map(binders.__getitem__, reversed(range(count))):
            yield located
            statement = located.statement
            # `import scipy.signal` only adds to an earlier `import scipy`.
            adds = statement.kind == "other" or statement.source.startswith("import ")
            if name in statement.binds and not adds and statement.kind != "broken":
                return

    def _binders_by_name(self) -> dict[str, list[LocatedStatement]]:
        """The statements that bind or change each name. A text cell counts only where no code cell does."""
        parts = [located.statement for located in self.statements]
        modules = {name for statement in parts if statement.kind == "import" for name in statement.binds}
        in_code: dict[str, list[LocatedStatement]] = defaultdict(list)
        in_text: dict[str, list[LocatedStatement]] = defaultdict(list)
        for located in self.statements:
            # The course's `_` is a name to throw away, and the student's is the last cell's value.
            idle = {"_"} if located.origin == "course" else set()
            if located not in self.replaced_stubs:
                for name in (located.statement.binds | (located.statement.changes - modules)) - idle:
                    (in_text if located.origin == "text" else in_code)[name].append(located)
        prose = self._prose_cells(in_text, in_code)
        for found in in_text.values():
            found[:] = [located for located in found if located.cell not in prose]
        return in_text | in_code

    def _prose_cells(
        self, in_text: Mapping[str, list[LocatedStatement]], in_code: Collection[str]
    ) -> set[int]:
        """The text cells that only read like code, such as `sum = 1`. Running one could spoil right work.

        They hold no missing answer, and set a name that has a value already, or may have by a star import.
        """
        has_star = any(
            located.statement.kind == "import" and ANY_NAME in located.statement.binds
            for located in self.statements
        )
        answers, clashing = set(), set()
        for name, found in in_text.items():
            for located in found:
                is_asked = name in (*self.exercises, *self.handed_out.stub_names, self.cells[located.cell].id)
                is_taken = has_star or name in in_code or hasattr(builtins, name)
                if is_asked and name not in in_code:
                    answers.add(located.cell)
                elif is_taken and located.statement.kind != "import":
                    clashing.add(located.cell)
        return clashing - answers

    def _replaced_stubs(self) -> set[LocatedStatement]:
        """Untouched stubs whose answer the student wrote elsewhere. Running them would undo it."""
        asked = [
            located for located in self.statements if located.statement.binds & self.handed_out.stub_names
        ]
        stubs = {
            located for located in asked if without_layout(located.statement.source) in self.handed_out.stubs
        }
        own = [located.statement for located in asked if located.origin != "course" and located not in stubs]
        written = {name for statement in own for name in statement.binds - statement.uses}
        # A class may also be completed from outside, as by `Stack.push = push`.
        completed = {
            name
            for located in self.statements
            if located.origin == "student" and located.statement.kind == "assignment"
            for name in located.statement.changes
        }
        kept = {stub for stub in stubs if stub.statement.kind == "class" and stub.statement.binds & completed}
        return {stub for stub in stubs - kept if stub.statement.binds <= written}

    def _code(self, cell: Cell) -> str:
        if cell.kind == "code":
            # A worked notebook's check also runs the hidden cases. That is the grader's job, so it is cut.
            is_check = cell.id.endswith(check_id("")) and CHECK_CALL.match(cell.source)
            return cell.source.partition(HIDDEN_TESTS)[0] if is_check else cell.source
        source = cell.source[:MAX_TEXT_READ_AS_CODE]
        if "```" in source:  # much faster than the pattern, and most text has no fence
            source = FENCE.sub("", source)
        if cell.id in self.exercises:
            return source
        found = statements(source) if LOOKS_LIKE_CODE.match(source) else ()
        return source if found and all(statement.kind != "broken" for statement in found) else ""


@lru_cache(maxsize=16)
def _handed_out(blank: Notebook | None, solutions: tuple[str, ...]) -> HandedOut:
    return HandedOut(blank, solutions)
