"""Says what to run before an answer is called.

`in_order` is what the student's kernel would run, and it alone can decide that an answer fails. `shortcut`
only follows names from the answer to their definitions. It misses every side effect, but most right answers
pass with it, whatever the state of the rest of the notebook.
"""

import builtins
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from grader.answers.running import Step
from grader.answers.statements import ANY_NAME
from grader.answers.work import Placed, Work

BUILT_IN = {*dir(builtins), "get_ipython", "display"}
# A name, and the position at which it is read.
Need = tuple[str, int]


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    # The statements that the answer is seen to depend on, and the global names that it can reach.
    needed: tuple[Placed, ...]
    reaches: frozenset[str]

    @property
    def cells_with_data(self) -> set[int]:
        """Those in which more than a definition or an import is needed."""
        return {placed.cell for placed in self.needed if placed.statement.is_data}


class Planner:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._chosen = {name: answer.definition for name, answer in work.answers.items()}
        self._cells = [placed.cell for placed in work.statements]
        self._broken_cells = {placed.cell for placed in work.statements if placed.statement.kind == "broken"}
        self.shortcut, self.in_order = cache(self._shortcut), cache(self._in_order)
        self._written = {name for name, answer in work.answers.items() if answer.is_written}

    @cached_property
    def course_names(self) -> frozenset[str]:
        """What the student's code may find undefined only because a cell of the course was left out."""
        given = (placed for placed in self._work.statements if placed.origin == "course")
        return frozenset(name for placed in given for name in placed.statement.binds)

    def _shortcut(self, name: str, version: Placed | None = None, at_end: bool = False) -> Plan:
        """`version` replaces the definition that counts. `at_end` takes the helpers' last versions."""
        chosen = self._chosen | ({name: version} if version else {})
        end = self._end(name, chosen.get(name), at_end)
        taken, reaches = self._definitions([(name, end)], chosen)
        if any(not self._work.binders[each] and each not in BUILT_IN for each in reaches):
            stars = [placed for placed in self._work.binders[ANY_NAME] if placed.origin == "student"]
        else:
            stars = []
        # `from numpy import *` goes first, so that it cannot replace the student's `histogram`.
        needed = (*stars, *_ordered(taken))
        steps = tuple(Step(placed.statement.source, tuple(placed.statement.binds)) for placed in needed)
        return Plan(steps, needed, reaches)

    def _in_order(self, name: str, at_end: bool = False, for_all_cells: bool = False) -> Plan:
        """The student's statements up to the check, among the course's cells whose names the answer needs.

        With `for_all_cells`, among the set-up and those whose names any of these statements needs.
        """
        shortcut, end = self.shortcut(name, at_end=at_end), self._end(name, self._chosen.get(name), at_end)
        own = [
            placed
            for placed in self._work.statements[:end]
            if placed.origin == "student" and not self._is_spent(placed)
        ]
        needed = {*shortcut.needed, *_sharing_data(shortcut, own, self._work)}
        early = {placed for placed in needed if placed.position < end and placed.origin != "text"}
        course = self._course_cells({*early, *own} if for_all_cells else early, end)
        if for_all_cells:
            course |= {placed for placed in self._work.statements if placed.cell == 0}
        steps = [self._step(placed) for placed in _ordered({*own, *course, *self._setup_imports})]
        # What the student ran out of order, or keeps in a text cell.
        steps += [self._step(placed)._replace(only_if_new=True) for placed in _ordered(needed - early)]
        return Plan(tuple(steps), _ordered(needed | course), shortcut.reaches)

    @cached_property
    def _setup_imports(self) -> set[Placed]:
        """Those of every answer, so that one answer's plan goes on where the plan before it ended."""
        needed = (placed for name in self._work.answers for placed in self.shortcut(name).needed)
        return {
            placed for placed in needed if placed.origin == "course" and placed.statement.kind == "import"
        }

    def _end(self, name: str, answer: Placed | None, at_end: bool) -> int:
        if at_end or answer is None:
            return len(self._cells)
        return bisect_right(self._cells, self._work.checked_at(name, answer.cell))

    def _is_spent(self, placed: Placed) -> bool:
        """A stub of an exercise that has an answer."""
        return placed.statement.kind == "stub" and placed.statement.binds <= self._written

    def _step(self, placed: Placed) -> Step:
        statement, is_own = placed.statement, placed.origin != "course"
        return Step(
            statement.source,
            tuple(statement.binds),
            placed.cell if is_own else None,
            is_own and placed.cell in self._broken_cells,
            is_own and statement.is_result,
        )

    def _definitions(
        self, wanted: list[Need], chosen: Mapping[str, Placed | None]
    ) -> tuple[set[Placed], frozenset[str]]:
        taken: set[Placed] = set()
        seen: set[Need] = set()
        while wanted:
            if (need := wanted.pop()) not in seen:
                seen.add(need)
                name, position = need
                answer = chosen.get(name)
                for placed in self._with_wrappers(name, answer) if answer else self._binders(name, position):
                    taken.add(placed)
                    wanted += _needs(placed, position)
        return taken, frozenset(name for name, _ in seen)

    def _binders(self, name: str, position: int) -> Iterator[Placed]:
        """The statements that give `name` its value at `position`, the latest first."""
        # The course's `_` is a name to throw away, and the student's may be the last cell's value.
        every = [placed for placed in self._work.binders[name] if name != "_" or placed.origin != "course"]
        binders = [placed for placed in every if placed.origin != "text"] or every
        before = [placed for placed in binders if placed.position < position]
        if binders and not before and (name not in BUILT_IN or binders[0].statement.kind == "def"):
            yield binders[0]  # a helper that was put further down; a later `max = 3` is none
        if before and before[-1].statement.kind == "import":
            # `import scipy.signal` adds to an earlier `import scipy`.
            before = [placed for placed in before if placed.statement.kind == "import"]
        for placed in reversed(before):
            yield placed
            if placed.statement.kind in ("def", "assignment"):
                return

    def _with_wrappers(self, name: str, definition: Placed) -> Iterator[Placed]:
        """With such lines as `f = np.vectorize(f)`, and with the stub under what may be no function."""
        is_function = definition.statement.is_definition
        for placed in self._work.binders[name]:
            if placed.statement.is_definition:
                if placed is definition or (not is_function and placed.position < definition.position):
                    yield placed
            elif placed.cell == definition.cell and (
                placed.position > definition.position or not is_function
            ):
                yield placed

    def _course_cells(self, readers: Iterable[Placed], end: int) -> set[Placed]:
        """The whole cells that bind what these statements read. An import comes without its cell."""
        taken: set[Placed] = set()
        waiting = list(readers)
        while waiting:
            for name, position in _needs(waiting.pop(), end):
                for binder in self._binders(name, position):
                    if binder.origin == "course" and binder.position < end and binder not in taken:
                        cell = (placed for placed in self._work.statements if placed.cell == binder.cell)
                        more = [binder] if binder.statement.kind == "import" else list(cell)
                        taken.update(more)
                        waiting += more
        return taken


def _needs(placed: Placed, called_at: int) -> list[Need]:
    now = [(name, placed.position) for name in placed.statement.uses]
    return now + [(name, called_at) for name in placed.statement.uses_when_called]


def _sharing_data(shortcut: Plan, own: list[Placed], work: Work) -> set[Placed]:
    """The statements that name the answer's variables, or name what such statements name."""

    def is_variable(name: str) -> bool:
        kinds = {placed.statement.kind for placed in work.binders[name]}
        return bool(kinds) and "import" not in kinds and name not in work.answers

    data = (placed.statement for placed in shortcut.needed if placed.statement.is_data)
    names = set(filter(is_variable, (name for statement in data for name in statement.binds)))
    # Such as a function sets with `global`.
    names |= {name for name in shortcut.reaches - BUILT_IN if not work.binders[name]} - work.answers.keys()
    others = [placed for placed in own if placed.statement.binds.isdisjoint(work.answers)]
    found: set[Placed] = set()
    while more := [placed for placed in others if placed not in found and names & placed.statement.names]:
        found.update(more)
        names.update(filter(is_variable, (name for placed in more for name in placed.statement.names)))
    return found


def _ordered(found: Iterable[Placed]) -> tuple[Placed, ...]:
    return tuple(sorted(found, key=lambda placed: placed.position))
