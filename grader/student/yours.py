"""`yours.heq` is the student's `heq` once it is written, and a library stand-in until then."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, wraps
from types import CodeType
from typing import Any

from grader.checks.calling import caller
from grader.checks.practice import STAND_IN, chapters, practice_suite, stand_in, stored
from grader.checks.verdict import Verdict, judge
from grader.settings import Course
from grader.student import runs, skipped
from grader.student.guarded import Guarded, Unusable
from grader.student.runs import CodeUsed, Function, Run
from grader.student.saved import solved_in_saved_notebook
from grader.student.session import is_defined_in_notebook, student_namespace

ABSENT = object()


@dataclass
class JudgedFunction:
    # The notebook's names that the function can reach, with their values when it was judged.
    reached: dict[str, Any]
    verdict: Verdict | None
    guarded: Guarded


class Yours:
    """Looks a function up afresh in each run, and notes whose code it is."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._judged: dict[str, JudgedFunction] = {}
        self._stand_in = cache(lambda name: stand_in(course, name))
        self._saved = cache(lambda name, own: Guarded(name, own, self._stand_in(name), is_saved=True))

    def __getattr__(self, name: str) -> Function:
        if name not in chapters(self._course) and name not in stored(self._course, STAND_IN):
            raise AttributeError(f"There is no exercise called {name}.")
        run = runs.current() or Run()
        if (found := self._find(name, run)) is None:
            advice = "" if run.lacking else " Write it and run its cell first."
            raise Unusable(run.set_aside.get(name, f"This needs your {name}.{advice}"))
        if not isinstance(found, Guarded):
            run.notes[CodeUsed(name, found)] = None
        return found

    def written(self, name: str) -> bool:
        """Whether `yours.name` is the student's."""
        return isinstance(self._find(name, runs.current() or Run()), Guarded)

    def remembering(self, most: int) -> Callable[[Function], Function]:
        """Like `lru_cache`, for a function that calls `yours`.

        A result lasts as long as the code that made it, and says again whose code that was.
        """

        def decorate(compute: Function) -> Function:
            kept: dict[Any, tuple[Any, dict[CodeUsed, None]]] = {}

            @wraps(compute)
            def remembered(*key: Any) -> Any:
                run = runs.current() or Run()
                entry = kept.pop(key, None)
                if entry is None or any(self._find(note.name, run) is not note.found for note in entry[1]):
                    if len(kept) == most:  # first, since a failure may leave the old one half drawn over
                        del kept[next(iter(kept))]
                    before, run.notes = run.notes, {}
                    try:
                        entry = compute(*key), run.notes
                    finally:
                        run.notes = before | run.notes
                kept[key] = entry
                run.notes |= entry[1]
                return entry[0]

            return remembered

        return decorate

    def judge_failures_again(self) -> None:
        """The student has run code of their own, which may have mended anything."""
        for judged in self._judged.values():
            if judged.verdict and judged.verdict.status not in ("solved", "not_started", "too_slow"):
                judged.reached[judged.guarded.name] = ABSENT

    def _find(self, name: str, run: Run) -> Function | None:
        own = student_namespace().get(name)
        if name not in run.found or run.found[name][0] is not own:
            run.found[name] = own, self._choose(name, run)
        return run.found[name][1]

    def _choose(self, name: str, run: Run) -> Any:
        if name in stored(self._course, STAND_IN):  # this handout has no cases to judge one's own by
            return self._stand_in(name)
        judged = self._judge(name)
        if lacking := skipped.lacking_in(judged.verdict):
            run.lacking += lacking
            return self._stand_in(name)
        status = judged.verdict.status if judged.verdict else "wrong"
        if status in ("too_slow", "no_result"):
            run.set_aside[name] = runs.undrawable(name, judged.guarded.fault, ValueError())
        if name in run.set_aside:
            return self._stand_in(name)
        if status != "not_started":
            return judged.guarded
        if saved := solved_in_saved_notebook(self._course, name):
            return self._saved(name, saved)
        run.lacking += skipped.unrun_answer(name)
        return self._stand_in(name)

    def _judge(self, name: str) -> JudgedFunction:
        namespace, judged = student_namespace(), self._judged.get(name)
        if judged and all(namespace.get(used) is value for used, value in judged.reached.items()):
            return judged
        own, suite = namespace.get(name), practice_suite(self._course, name)
        # Meanwhile, in case the function itself asks for `yours`.
        self._judged[name] = JudgedFunction({}, None, Guarded(name, own, None))  # type: ignore[arg-type]
        try:
            with runs.running():  # what it calls on the practice cases is no part of this figure
                verdict = judge(suite, caller(suite.spec, namespace))
        finally:
            del self._judged[name]
        fault = "" if verdict.status == "solved" else verdict.message
        guarded = Guarded(name, own, self._stand_in(name), fault)  # type: ignore[arg-type]
        return self._judged.setdefault(name, JudgedFunction(_reached(name, namespace), verdict, guarded))


def _reached(name: str, namespace: dict[str, Any]) -> dict[str, Any]:
    reached: dict[str, Any] = {}
    waiting = [name]
    while waiting:
        if (used := waiting.pop()) not in reached:
            value = reached[used] = namespace.get(used)
            function = inspect.unwrap(value) if inspect.isfunction(value) else None
            if getattr(function, "__globals__", None) is namespace:
                waiting += _names(function.__code__)  # type: ignore[union-attr]
            elif is_defined_in_notebook(value):
                waiting += [other for other in namespace if callable(namespace[other])]  # a class, say
    return reached


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
