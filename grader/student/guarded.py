"""A student's function as a figure calls it: it cannot spoil the data, flood the page or hold the rest up."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib._pylab_helpers import Gcf

from grader.checks.calling import quiet
from grader.checks.deadline import TooSlow, deadline
from grader.student import runs, skipped
from grader.student.memory import would_fill_memory
from grader.student.runs import CodeUsed, Function, Run

# How long one call may compute, and how long it may take by the clock.
SECONDS_PER_CALL, SECONDS_OF_WAITING = 1.0, 8.0
# A function hands over to its stand-in once it has used this long in a run, if it is this many times slower.
SECONDS_PER_RUN, SLOWER_BY = 0.5, 5
TOO_SLOW, TOO_MUCH_MEMORY = "is too slow on this much data", "needs too much memory on this much data"


class Unusable(Exception):
    """The student's function cannot be used, and nothing can stand in for it."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Guarded:
    def __init__(
        self,
        name: str,
        function: Function,
        stand_in: Function | None,
        fault: str = "",
        is_saved: bool = False,
    ) -> None:
        """`fault` is the check's sentence, if the function fails it."""
        self.name, self.function, self.stand_in, self.fault = name, function, stand_in, fault
        whose = f"your saved `{name}`" if is_saved else f"your `{name}`"
        if fault:
            whose += " (it fails its check)"
        self._note = CodeUsed(name, self, whose, is_own=True, fault=fault)
        self._too_large, self._largest_finished = math.inf, -1
        self._why_too_large = TOO_SLOW
        self._allowance = SECONDS_PER_RUN
        self._usual_axes: dict[tuple[int, ...], float] = {}

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if (run := runs.current()) is None:  # nobody would be told of a stand-in
            return self.function(*_copied(arguments), **_copied(options))
        size = _size(arguments)
        if size >= self._too_large:
            return self._hand_over_because(run, self._why_too_large, arguments, options)
        if run.spent[self.name] == math.inf:
            return self._hand_over_because(run, TOO_SLOW, arguments, options)
        started = time.perf_counter()
        try:
            if size > self._largest_finished and self._would_fill_memory(arguments, options):
                raise MemoryError
            result, seconds = self._call_timed(run, size, arguments, options)
            if self.fault and getattr(result, "ndim", 0) > 1 and result.ndim > self._axes(arguments, options):
                # Broadcasting it against a picture could fill the memory.
                raise ValueError("an axis too many")
        except TooSlow:
            if time.perf_counter() - started < SECONDS_PER_CALL:
                raise  # an enclosing limit ran out
            self._too_large, self._why_too_large = size, TOO_SLOW
            return self._hand_over_because(run, TOO_SLOW, arguments, options)
        except MemoryError:
            self._too_large, self._why_too_large = size, TOO_MUCH_MEMORY
            return self._hand_over_because(run, TOO_MUCH_MEMORY, arguments, options)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            run.lacking += (lacking := skipped.lacking(skipped.undefined(error)))
            remark = skipped.advice(lacking) if lacking else runs.undrawable(self.name, self.fault, error)
            note = CodeUsed(self.name, self, remark=remark)
            return self._hand_over(run, note, arguments, options)
        run.notes[self._note] = None
        run.spent[self.name] += seconds
        if run.spent[self.name] > self._allowance:
            self._compare_with_stand_in(run, seconds, arguments, options)
        return result

    def _would_fill_memory(self, arguments: Any, options: Any) -> bool:
        def call(sample: Any) -> None:
            with _figure_kept(), quiet(), deadline(SECONDS_OF_WAITING, SECONDS_PER_CALL):
                self.function(*_copied(sample), **_copied(options))

        return would_fill_memory(call, arguments)

    def _call_timed(self, run: Run, size: int, arguments: Any, options: Any) -> tuple[Any, float]:
        given, named = _copied(arguments), _copied(options)
        # A timer costs more than a small gradient does, and a right answer has finished this much before.
        is_safe = size <= self._largest_finished and not self.fault
        seconds = None if is_safe else SECONDS_OF_WAITING
        with _figure_kept(), quiet(run.printed), deadline(seconds, SECONDS_PER_CALL):
            timed = _stopwatch(self.function, given, named)
        self._largest_finished = max(size, self._largest_finished)
        return timed

    def _axes(self, arguments: Any, options: Any) -> float:
        """How many axes the stand-in's result has. There is no limit if that is not an array."""
        form = tuple(getattr(argument, "ndim", 0) for argument in arguments)
        if form not in self._usual_axes:
            usual = self.stand_in and self.stand_in(*_copied(arguments), **options)
            self._usual_axes[form] = getattr(usual, "ndim", 0) or math.inf
        return self._usual_axes[form]

    def _compare_with_stand_in(self, run: Run, seconds: float, arguments: Any, options: Any) -> None:
        """Many calls add up. What counts as slow depends on the machine, so the stand-in sets the pace."""
        run.spent[self.name] = 0
        if self.stand_in is None:
            return
        try:
            with quiet():
                pace = min(_stopwatch(self.stand_in, _copied(arguments), options)[1] for _ in range(2))
            # One slow call may have been bad luck.
            is_slow = seconds > SLOWER_BY * pace and (
                seconds > self._allowance / 10
                or self._call_timed(run, 0, arguments, options)[1] > SLOWER_BY * pace
            )
        except Exception:
            return
        if is_slow:
            run.spent[self.name], self._allowance = math.inf, SECONDS_PER_RUN / 5

    def _hand_over_because(self, run: Run, reason: str, arguments: Any, options: Any) -> Any:
        if self.stand_in is None:
            run.notes[self._note] = None
            raise Unusable(f"Your `{self.name}` {reason}.")
        note = CodeUsed(self.name, self, f"a library stand-in for `{self.name}`, because yours {reason}")
        return self._hand_over(run, note, arguments, options)

    def _hand_over(self, run: Run, note: CodeUsed, arguments: Any, options: Any) -> Any:
        if self.stand_in is None:
            run.notes[self._note] = None
            raise Unusable(note.remark)
        run.notes[note] = None
        return self.stand_in(*arguments, **options)


@contextmanager
def _figure_kept() -> Iterator[None]:
    """A `plt.show()` in the student's function closes the figure that is half drawn."""
    half_drawn = Gcf.get_active()
    try:
        yield
    finally:
        if half_drawn:
            Gcf.set_active(half_drawn)


def _stopwatch(function: Function, arguments: Any, options: Any) -> tuple[Any, float]:
    """The lesser of two clocks: the wall's counts other programs, and the processor's counts every thread."""
    wall, processor = time.perf_counter(), time.process_time()
    result = function(*arguments, **options)
    # On Windows the processor's clock ticks too seldom to see a short call.
    return result, min(time.perf_counter() - wall, (time.process_time() - processor) or math.inf)


def _copied(value: Any) -> Any:
    """Data is copied. Anything else, such as the Axes to draw on, is handed over as it is."""
    if isinstance(value, np.ndarray):
        return value.copy(order="K")
    if type(value) in (list, tuple):
        return type(value)([_copied(part) for part in value])
    return {key: _copied(part) for key, part in value.items()} if type(value) is dict else value


def _size(value: Any) -> int:
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    return value.size if isinstance(value, np.ndarray) else 0
