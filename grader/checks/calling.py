"""Calls a student's function in this process, and reports what came of it as plain data."""

import copy
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np

from grader.checks import values
from grader.checks.deadline import TooSlow, deadline
from grader.checks.forbidden import watching
from grader.checks.muting import displays_muted
from grader.checks.suite import RESULT, Arguments, Outcome, Spec

SECONDS_PER_CALL = 5.0
MAX_TEXT = 2000

Call = Callable[[Arguments], Outcome]
# It is called with the exception itself. An outcome keeps only the exception's name and text.
ErrorHook = Callable[[BaseException], None]


class ClippedText(io.TextIOBase):
    """A text stream that keeps its first MAX_TEXT characters."""

    text = ""
    encoding = "utf-8"

    def write(self, text: str) -> int:
        self.text += text[: MAX_TEXT - len(self.text)]
        return len(text)


def caller(
    spec: Spec,
    namespace: dict[str, Any],
    seconds: float | None = SECONDS_PER_CALL,
    cpu_seconds: float | None = None,
    on_error: ErrorHook | None = None,
) -> Call:
    """The callable that a check takes, for the function that `namespace` has under the exercise's name."""
    stand_in = spec.hooks.get("library")
    rules = spec.forbid + ((stand_in.replace(":", "."),) if stand_in else ())

    def call(arguments: Arguments) -> Outcome:
        function = namespace.get(spec.name)
        if not callable(function):
            return Outcome(failure="unwritten", cause=spec.name, detail="undefined")
        printed = ClippedText()
        forbidden: list[str] = []
        try:
            with (
                quiet(printed),
                deadline(seconds, cpu_seconds),
                watching(rules, namespace, sys._getframe()) as forbidden,
            ):
                outcome = attempt(spec, function, arguments, namespace, on_error)
        except TooSlow:
            outcome = Outcome(failure="timeout")
        if forbidden:
            outcome = Outcome(failure="forbidden", cause=forbidden[0])
        return replace(outcome, printed=printed.text) if printed.text else outcome

    return call


def attempt(
    spec: Spec,
    function: Callable[..., Any],
    arguments: Arguments,
    namespace: dict[str, Any],
    on_error: ErrorHook | None = None,
    is_answer: bool = True,
) -> Outcome:
    """One call on a copy of the arguments, with no time limit or watch. `namespace` is the function's."""
    harness, given = spec.hook("harness"), tuple(map(_copied, arguments))
    try:
        result = harness(function, *given) if harness else function(*given)
        if spec.compared:
            state = {RESULT: result, **dict(zip(spec.parameters, given, strict=False))}
            result = {name: state[name] for name in spec.compared}
        outcome = Outcome(values.plain(result, is_answer))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        outcome = describe_failure(error, namespace)
        if on_error:
            on_error(error)
    changeable = [spec.parameters.index(name) for name in spec.may_change]
    changed = [
        index
        for index, before in enumerate(arguments)
        if index not in changeable and not is_unchanged(before, given[index])
    ]
    return replace(outcome, changed=tuple(changed)) if changed else outcome


def is_unchanged(before: Any, after: Any) -> bool:
    """Whether `after` still equals `before`, which must be a plain value."""
    if before is after:
        return True
    if type(before) is type(after) is np.ndarray:
        return (before.dtype, before.shape, before.tobytes()) == (after.dtype, after.shape, after.tobytes())
    if type(before) is type(after) and isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(is_unchanged, before, after))
    return values.dumps(before) == values.dumps(values.plain(after))


def _copied(value: Any) -> Any:
    """A copy of a plain value, in a fraction of the time of `deepcopy`."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, (list, tuple)):
        return type(value)(map(_copied, value))
    return value if isinstance(value, (int, float, str)) else copy.deepcopy(value)


def describe_failure(error: BaseException, namespace: dict[str, Any]) -> Outcome:
    """An exception as an outcome, placed at the innermost line of the student's own code."""
    steps = list(traceback.walk_tb(error.__traceback__))
    frame, number = next((step for step in reversed(steps) if step[0].f_globals is namespace), (None, 0))
    line = linecache.getline(frame.f_code.co_filename, number or 0).strip()[:MAX_TEXT] if frame else ""
    if isinstance(error, TooSlow):
        return Outcome(failure="timeout", line=line)
    if isinstance(error, NotImplementedError) and frame is not None and frame is steps[-1][0]:
        return Outcome(failure="unwritten", cause=frame.f_code.co_name)
    return Outcome(failure="error", cause=type(error).__name__, detail=str(error)[:MAX_TEXT], line=line)


@contextmanager
def quiet(printed: ClippedText | None = None) -> Iterator[None]:
    """Keep prints, warnings, displays and figures out of the cell: nbgrader gives 0 for text on stderr."""
    printed = ClippedText() if printed is None else printed
    pyplot = sys.modules.get("matplotlib.pyplot")
    figures = set(pyplot.get_fignums()) if pyplot else set()
    try:
        with redirect_stdout(printed), redirect_stderr(printed), warnings.catch_warnings(action="ignore"):  # noqa: SIM117
            with np.errstate(all="ignore"), displays_muted():
                yield
    finally:
        if pyplot:
            for number in set(pyplot.get_fignums()) - figures:
                pyplot.close(number)
