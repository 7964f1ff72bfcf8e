"""Runs a notebook's statements as its kernel would, but lets an error cost as little as it can."""

import __future__

import ast
import builtins
import inspect
import linecache
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from grader.checks.calling import MAX_TEXT, describe_failure, quiet
from grader.checks.suite import Outcome
from grader.problem.edition import Variant, find_edition
from grader.settings import load_course

NOTEBOOK_VERBS = ("check", "hint", "progress", "show", "solution", "use_style")
CLASS = re.compile(r"^class ", re.MULTILINE)
# The cause of a failure that only shows that a cell of the course was left out.
LEFT_OUT = "a name of the course"
# The student's own kernel probably went on after these.
NOT_THEIR_FAULT = ("ModuleNotFoundError", "ImportError", "PermissionError", LEFT_OUT)


class Step(NamedTuple):
    source: str
    binds: tuple[str, ...] = ()
    # The cell that its failure would end.
    cell: int | None = None
    # A kernel would not run it here, so it may supply a missing name or an answer, and nothing else.
    only_if_new: bool = False
    is_result: bool = False


class NoShell:
    """Takes any call and does nothing: IPython's shell, for code that has none."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return do_nothing


class OwnFunctions:
    """`yours` with no stand-ins."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def __getattr__(self, name: str) -> Any:
        if name not in self._namespace:
            raise AttributeError(f"There is no function {name}, and grading uses no stand-in.")
        return self._namespace[name]

    def written(self, name: str) -> bool:
        return name in self._namespace


class CourseVerbs:
    """What a set-up cell imports, with verbs that show and check nothing."""

    def __init__(self, namespace: dict[str, Any], package: str) -> None:
        self.yours, self._package = OwnFunctions(namespace), package
        self.__all__ = ["yours", "draw", *NOTEBOOK_VERBS]

    def draw(self, name: str, variant: Any = 1, release: str | None = None) -> Variant:
        return find_edition(load_course(self._package), name, release).variant(variant)

    def __getattr__(self, name: str) -> Callable[..., None]:
        return do_nothing


def do_nothing(*arguments: Any, **options: Any) -> None:
    return None


class Interpreter:
    def __init__(
        self,
        namespace: dict[str, Any],
        package: str,
        exercises: Collection[str],
        course_names: Collection[str] = (),
        get_ipython: Callable[[], Any] = NoShell,
    ) -> None:
        verbs = CourseVerbs(namespace, package)

        def import_(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            if name in (f"{package}.notebook", f"{package}.yours") and fromlist:
                return verbs
            return builtins.__import__(name, globals, locals, fromlist, level)

        extras = {
            "__import__": import_,
            "get_ipython": get_ipython,
            "display": do_nothing,
            "input": no_keyboard,
        }
        namespace.update(__name__="__main__", __builtins__=vars(builtins) | extras)
        self.namespace = namespace
        # By name, why the last statement that should have bound it did not.
        self.unbound: dict[str, Outcome] = {}
        self._exercises, self._course_names = exercises, course_names
        self._ended_cells: set[int | None] = set()
        self._results: dict[str, Any] = {}

    def run(
        self, steps: Sequence[Step], starting: Callable[[int], None] = do_nothing, any_order: bool = False
    ) -> dict[int, Outcome]:
        """The failures by index. With `any_order`, what lacked a name is tried again after the others."""
        failures: dict[int, Outcome] = {}
        waiting = list(range(len(steps)))
        while waiting:
            for index in waiting:
                starting(index)
                failures.pop(index, None)
                if failure := self._run_step(steps[index]):
                    failures[index] = failure
            again = [index for index in waiting if index in failures and failures[index].cause == "NameError"]
            waiting = again if any_order and len(again) < len(waiting) else []
        return failures

    def _run_step(self, step: Step) -> Outcome | None:
        namespace = self.namespace
        is_new = step.binds and all(name not in namespace or name in self._exercises for name in step.binds)
        if (step.only_if_new or step.cell in self._ended_cells) and not is_new:
            return None
        answers = {
            name: namespace[name] for name in step.binds if name in self._exercises and name in namespace
        }
        # Python 3.14 does not evaluate annotations, so an undefined name there must not fail. But those of
        # a class are data, as a dataclass's types are.
        is_class = bool(CLASS.search(step.source))
        failure = self._execute(step, with_annotations=is_class)
        if failure and is_class:
            failure = self._execute(step, with_annotations=False)
        # An answer outlives such a line as `heq = heq(image)`.
        namespace.update({name: own for name, own in answers.items() if not callable(namespace.get(name))})
        if failure:
            self.unbound |= dict.fromkeys(step.binds, failure)
            if step.cell is not None and failure.cause not in NOT_THEIR_FAULT:
                self._ended_cells.add(step.cell)
        return failure

    def _execute(self, step: Step, with_annotations: bool) -> Outcome | None:
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        if not with_annotations:
            flags |= __future__.annotations.compiler_flag
        source, filename = step.source, f"<cell {hash(step.source):x}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        try:
            with quiet():
                code = compile(source, filename, "eval" if step.is_result else "exec", flags)
                value = eval(code, self.namespace)
                if code.co_flags & inspect.CO_COROUTINE:
                    import asyncio  # slow to import, and seldom needed

                    value = asyncio.run(value)
        except KeyboardInterrupt:
            raise
        except SyntaxError as error:
            line = (error.text or "").strip()[:MAX_TEXT]
            return Outcome(failure="error", cause=type(error).__name__, detail=str(error.msg), line=line)
        except BaseException as error:
            missing = error.name if isinstance(error, NameError) else None
            if missing in self.unbound and self.unbound[missing].cause in NOT_THEIR_FAULT:
                return self.unbound[missing]
            if missing in self._course_names:
                return Outcome(failure="error", cause=LEFT_OUT)
            return describe_failure(error, self.namespace)
        if step.is_result and value is not None:
            self._remember(value)
        return None

    def _remember(self, value: Any) -> None:
        """As IPython does, unless the student has taken one of the three names."""
        earlier = self._results
        if all(self.namespace.get(name) is earlier.get(name) for name in ("_", "__", "___")):
            self._results = {"_": value, "__": earlier.get("_", ""), "___": earlier.get("__", "")}
            self.namespace.update(self._results)


def no_keyboard(prompt: str = "") -> str:
    raise EOFError("nobody is there to type while an answer is graded")
