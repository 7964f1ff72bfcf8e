"""A run is one cell, or one move of an explorer. It records whose code ran, and runs never overlap."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.checks.calling import ClippedText
from grader.student import skipped

Function = Callable[..., Any]
# Does a run's work once more, and returns its error.
Retry = Callable[[], BaseException | None]


class CodeUsed(NamedTuple):
    """Says whose code did an exercise's job in a run: the student's or a stand-in."""

    name: str
    # What `yours.name` was at the time.
    found: Function
    # Completes "Running …". It is empty for a stand-in that needs no reason.
    whose: str = ""
    is_own: bool = False
    # What the check says against the student's function.
    fault: str = ""
    # Why the student's function was passed over, where that takes a sentence.
    remark: str = ""


@dataclass
class Run:
    notes: dict[CodeUsed, None] = field(default_factory=dict)
    printed: ClippedText = field(default_factory=ClippedText)
    # By exercise: what its name held in the notebook, and the function that `yours` gave for that.
    found: dict[str, tuple[Any, Function]] = field(default_factory=dict)
    # By exercise: the seconds that the student's function has used.
    spent: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    # By exercise: why the student's function is passed over.
    set_aside: dict[str, str] = field(default_factory=dict)
    # What it needed and the kernel lacks, because a cell further up was not run.
    lacking: list[str] = field(default_factory=list)

    def suspects(self) -> list[CodeUsed]:
        return likeliest([note for note in self.notes if note.is_own and note.name not in self.set_aside])

    def recover(self, error: BaseException | None, retry: Retry) -> BaseException | None:
        """After an error, tries again with stand-ins, and returns the error that remains.

        A function stays set aside, and is blamed, only if the attempt fails with it and succeeds without.
        """
        earlier, blamed = dict(self.set_aside), dict[str, str]()

        def without(functions: dict[str, str]) -> BaseException | None:
            self.set_aside, self.notes, self.found = earlier | functions, {}, {}
            return retry()

        while error and (suspects := self.suspects()):
            blamed |= {note.name: undrawable(note.name, note.fault, error) for note in suspects}
            error = without(blamed)
        if error:
            # No function is blamed, unless the error is that a blamed one has no stand-in.
            self.set_aside = earlier | {name: why for name, why in blamed.items() if why == str(error)}
            return error
        for name in list(blamed):
            if fewer := {other: why for other, why in blamed.items() if other != name}:
                blamed = blamed if (error := without(fewer)) else fewer
        return without(blamed) if error else None

    def line(self) -> str:
        phrases = list(dict.fromkeys(note.whose for note in self.notes if note.whose))
        if stood_in := list(dict.fromkeys(f"`{note.name}`" for note in self.notes if not note.whose)):
            *others, last = stood_in
            several = f"library stand-ins for {', '.join(others)} and {last}"
            phrases.append(several if others else f"a library stand-in for {last}")
        return f"Running {', '.join(phrases)}." if phrases else ""

    def remarks(self) -> list[str]:
        said = [*self.set_aside.values(), *(note.remark for note in self.notes)]
        if self.lacking:
            said.append(skipped.advice(self.lacking))
        return list(dict.fromkeys(filter(None, said)))


def likeliest(notes: list[CodeUsed]) -> list[CodeUsed]:
    """The functions to suspect: those that fail their check, or all if none does."""
    return [note for note in notes if note.fault] or notes


def undrawable(name: str, fault: str, error: BaseException) -> str:
    cause = fault or f"It passes its check, but this data led to {type(error).__name__}: {str(error)[:200]}"
    return f"Your `{name}` gives no result that can be shown here. {cause}"


_this_thread = threading.local()
# A run redirects the whole process's output, so a training in the background takes turns with cells.
_turn, _next_in_line = threading.Lock(), threading.Lock()


def current() -> Run | None:
    return getattr(_this_thread, "run", None)


@contextmanager
def running() -> Iterator[Run]:
    outer = current()
    if outer is None:
        _take_turn()
    _this_thread.run = run = Run()
    try:
        yield run
    finally:
        _this_thread.run = outer
        if outer is None:
            _turn.release()


def others_wait() -> bool:
    return _next_in_line.locked()


def give_way() -> None:
    _turn.release()
    _take_turn()


def _take_turn() -> None:
    with _next_in_line:
        _turn.acquire()
