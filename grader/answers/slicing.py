"""Picks the statements that one answer needs, so that nothing else in the notebook can slow or harm it."""

import builtins
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from grader.answers.statements import ANY_NAME
from grader.answers.work import Line, Work

BUILT_IN = {*dir(builtins), "get_ipython", "display"}
LOOKS_UP_BY_TEXT = {"eval", "globals"}


@dataclass(frozen=True)
class Program:
    lines: list[Line]
    # The global names that the answer can reach.
    reaches: frozenset[str]

    @property
    def statements(self) -> list[str]:
        return [line.statement.source for line in self.lines]


class Slicer:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._changers: dict[str, list[Line]] = defaultdict(list)
        self._answer_cells = {answer.line.cell for answer in work.answers.values() if answer.line}
        helpers = {
            name: line.statement
            for line in work.lines
            for name in line.statement.binds
            if line.statement.changes_when_called and name not in work.answers
        }
        for line in (line for line in work.lines if not line.is_text):
            statement = line.statement
            by_helper = {
                name for used in statement.uses & helpers.keys() for name in helpers[used].changes_when_called
            }
            for name in statement.stores_into | set(filter(self._is_data, statement.touches | by_helper)):
                self._changers[name].append(line)
        self._settings = [
            line for line in work.lines if line.statement.source.startswith("sys.setrecursionlimit")
        ]

    def program(self, name: str, version: Line | None = None, at_end: bool = False) -> Program:
        """`version` replaces the definition that counts. `at_end` takes the helpers' last versions."""
        work = self._work
        chosen = {each: answer.line for each, answer in work.answers.items()}
        answer = chosen[name] = version or chosen[name]
        last_cell = (
            work.last_cell_before_check(name, answer.cell) if answer and not at_end else len(work.cells)
        )
        end = sum(line.cell <= last_cell for line in work.lines)

        taken = set(self._settings)
        wanted = [(name, end), *((used, line.position) for line in taken for used in line.statement.uses)]
        seen: set[tuple[str, int]] = set()
        while wanted:
            if (need := wanted.pop()) in seen:
                continue
            seen.add(need)
            needed, position = need
            for line in self._providers(needed, position, chosen, answer):
                taken.add(line)
                wanted += [(used, line.position) for used in line.statement.uses]
                wanted += [(used, position) for used in line.statement.uses_when_called]
        # `from numpy import *` goes first, so that it cannot replace the student's `histogram`.
        stars = {line for line in work.binders[ANY_NAME] if line.statement.kind == "import"}
        taken |= {line for line in stars if line.position < end and not line.is_text}
        ordered = sorted(taken, key=lambda line: (line not in stars, line.position))
        return Program(ordered, frozenset(each for each, _ in seen))

    def _providers(
        self, name: str, position: int, chosen: dict[str, Line | None], answer: Line | None
    ) -> Iterator[Line]:
        """The statements that give `name` the value that it has at `position`."""
        work = self._work
        changers = self._changers[name]
        if name in LOOKS_UP_BY_TEXT:
            yield from (line for line in chosen.values() if line)
            helpers = (line for line in work.lines if line.statement.kind in ("def", "import"))
            yield from (
                line for line in helpers if not line.is_text and not line.statement.binds & chosen.keys()
            )
        if definition := chosen.get(name):
            yield from self._with_wrappers(name, definition)
            yield from (line for line in changers if line.position < position or line.cell == definition.cell)
            return
        binders = [line for line in work.binders[name] if not line.is_text] or work.binders[name]
        if not self._is_data(name):
            # One answer's patch of a library is not another answer's fault.
            own_cell = answer.cell if answer else None
            changers = [
                line for line in changers if line.cell == own_cell or line.cell not in self._answer_cells
            ]
        if not binders and not changers:
            yield from work.binders[ANY_NAME] if name not in BUILT_IN else ()
            return
        if binders and binders[0].position >= position:
            if name in BUILT_IN and binders[-1].statement.kind != "def":
                return  # a later `max = 3` is nothing to this answer
            position = len(work.lines)  # a helper that was put further down
        # Imports are cheap and may fail, and `import scipy.signal` adds to an earlier `import scipy`.
        imports = (line for line in binders if line.statement.kind == "import")
        yield from (
            line for line in imports if line.position < position or f"import {name}." in line.statement.source
        )
        for line in sorted({*binders, *changers}, key=lambda each: -each.position):
            if line.position < position:
                yield line
                if name in line.statement.binds and line.statement.kind not in ("other", "broken"):
                    return

    def _with_wrappers(self, name: str, definition: Line) -> Iterator[Line]:
        """With such lines as `f = np.vectorize(f)`, and with the stub under what may be no function."""
        is_function = definition.statement.kind in ("def", "stub", "broken")
        for line in self._work.binders[name]:
            if line.statement.kind in ("def", "stub", "broken"):
                if line is definition or (not is_function and line.position < definition.position):
                    yield line
            elif line.cell == definition.cell and (line.position > definition.position or not is_function):
                yield line

    def _is_data(self, name: str) -> bool:
        """Calling a function, or a function of a module, is taken not to change it."""
        kinds = {line.statement.kind for line in self._work.binders[name]}
        is_code = "import" in kinds or name in self._work.answers or kinds == {"def"}
        return not is_code
