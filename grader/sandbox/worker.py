"""The process that holds a student's code. It is told the arguments of hidden cases, never their results."""

import builtins
import os
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np

from grader.answers.running import Interpreter, Step
from grader.checks import values
from grader.checks.calling import caller, replacing
from grader.checks.suite import Outcome, Spec, Suite
from grader.sandbox import seeding
from grader.sandbox.messages import IMPORTING, receive, send

# No answer needs these, and the real shell is slow to start.
IDLE_MAGICS = (
    "autoreload",
    "aimport",
    "conda",
    "config",
    "load_ext",
    "matplotlib",
    "pip",
    "reload_ext",
    "reset",
)


class ImportReporter:
    """Tells the grader of each new module, so that loading a library is not taken for an endless loop."""

    def __init__(self, replies: IO[bytes]) -> None:
        self._replies = replies
        self._seen: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name not in self._seen:
            self._seen.add(name)
            send(self._replies, (IMPORTING, name))


class ShellOnDemand:
    """What `get_ipython()` gives."""

    def __init__(self, main: types.ModuleType) -> None:
        self._main = main

    @cached_property
    def real(self) -> Any:
        from grader.sandbox.shell import new_shell

        return new_shell(self._main)

    def system(self, command: str) -> None:
        """Shell commands are not run."""

    def run_line_magic(self, name: str, line: str) -> Any:
        # One level up is the frame whose variables the line may name.
        return None if name in IDLE_MAGICS else self.real.run_line_magic(name, line, _stack_depth=2)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real, name)


class Server:
    """Each public method is a request."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies
        self._folder = str(Path.cwd())
        # Last on the path, so that a numpy.py beside the notebook hides nothing.
        sys.path.append(self._folder)
        self._new_main()

    def environment(self, variables: dict[str, str]) -> None:
        os.environ.update(variables)

    def cell(self, source: str) -> None:
        send(self._replies, ("outputs", self._shell.real.outputs_of(source)))

    def begin(self, package: str, exercises: Sequence[str], course_names: Sequence[str]) -> None:
        """With an empty namespace."""
        os.chdir(self._folder)
        namespace, shell = self._new_main(), self._shell
        self._interpreter = Interpreter(namespace, package, exercises, course_names, lambda: shell)

    def steps(self, steps: list[tuple[Any, ...]], any_order: bool) -> None:
        def starting(index: int) -> None:
            sys.path_importer_cache.pop(self._folder, None)  # the last step may have written a module
            send(self._replies, ("step", index))

        failures = self._interpreter.run([Step(*step) for step in steps], starting, any_order)
        send(self._replies, ("ran", [(index, vars(failure)) for index, failure in failures.items()]))

    def calls(self, fields: dict[str, Any], replaced: Sequence[str]) -> None:
        """The cases' arguments follow as a message of their own."""
        spec, namespace, cases = Spec(**fields), self._interpreter.namespace, receive(self._requests)
        undefined = None if callable(namespace.get(spec.name)) else self._interpreter.unbound.get(spec.name)
        call = caller(spec, namespace, seconds=None)
        seeding.reset()
        with _libraries_restored(namespace), replacing(namespace, self._references(replaced)):
            for arguments in cases:
                try:
                    outcome = undefined or call(arguments)
                except KeyboardInterrupt:
                    outcome = Outcome(failure="error", cause="KeyboardInterrupt")
                send(self._replies, ("outcome", vars(outcome)))

    def search(self, replaced: Sequence[str], solved: Sequence[str]) -> None:
        """The practice suite follows as a message of its own."""
        suite, namespace = Suite.from_plain(receive(self._requests)), self._interpreter.namespace
        # Slow, and reported to the grader, which listens only once it has sent the suite.
        from grader.checks.diagnosis.search import search

        seeding.reset()
        with _libraries_restored(namespace), replacing(namespace, self._references(replaced)):
            send(self._replies, ("found", search(suite, namespace, solved)))

    def value(self, name: str) -> None:
        if name in (namespace := self._interpreter.namespace):
            outcome = Outcome(values.plain(namespace[name]))
        else:
            undefined = Outcome(failure="unwritten", cause=name, detail="undefined")
            outcome = self._interpreter.unbound.get(name, undefined)
        send(self._replies, ("outcome", vars(outcome)))

    def _new_main(self) -> dict[str, Any]:
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        self._shell = ShellOnDemand(main)
        seeding.reset()
        return vars(main)

    def _references(self, names: Sequence[str]) -> dict[str, Callable[..., Any]]:
        def reference(name: str) -> Callable[..., Any]:
            def ask(*arguments: Any, **options: Any) -> Any:
                send(self._replies, ("reference", name, values.plain(arguments), values.plain(options)))
                return _unpacked(Outcome.from_plain(receive(self._requests)))

            return ask

        return {name: reference(name) for name in names}


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    seeding.install()
    server = Server(requests, replies)
    send(replies, ("started",))
    sys.meta_path.insert(0, ImportReporter(replies))
    while True:
        request, *arguments = receive(requests)
        getattr(server, request)(*arguments)


def silence() -> None:
    """What is written below Python's own streams goes nowhere, however much it is."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)


@contextmanager
def _libraries_restored(namespace: dict[str, Any]) -> Iterator[None]:
    """One answer's `np.abs = ...` is not the next one's fault."""
    modules = [vars(each) for each in namespace.values() if isinstance(each, types.ModuleType)]
    saved = [(names, names.copy()) for names in modules]
    yield
    for names, before in saved:
        # A private name may hold what the module has set up meanwhile.
        names.update({name: value for name, value in before.items() if name[0] != "_"})


def _unpacked(outcome: Outcome) -> Any:
    if outcome.failure:
        kind = getattr(builtins, outcome.cause, None)
        is_plain_error = isinstance(kind, type) and issubclass(kind, Exception)
        raise (kind if kind and is_plain_error else RuntimeError)("the reference cannot take these arguments")
    # A reference's numbers are NumPy's, and the caller may use their methods.
    return np.float64(outcome.value) if type(outcome.value) is float else outcome.value


if __name__ == "__main__":
    # Where there is no fork. The grader's messages come and go on what were stdin and stdout.
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    this_module = sys.modules["__main__"]  # kept alive: the answer's module takes its name
    silence()
    serve(*streams)
