"""The process that holds a student's code. It is told the arguments of hidden cases, never their results."""

import builtins
import operator
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import numpy as np

from grader.checks import values
from grader.checks.calling import caller
from grader.checks.namespaces import replacing
from grader.checks.suite import Outcome, Spec
from grader.sandbox import seeding
from grader.sandbox.messages import IMPORTING, receive_request, send_reply
from grader.sandbox.notebook_module import SilentNotebookModule
from grader.sandbox.obstacles import Obstacle, ObstacleDetector
from grader.sandbox.shell import CellInProgress, new_shell

# Made on import, so that the fork server does it once for all its workers.
SHELL = new_shell()


class ImportReporter:
    """Tells the grader of each new module, so that loading a library is not taken for an endless loop."""

    def __init__(self, replies: IO[bytes]) -> None:
        self._replies = replies
        self._seen: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name not in self._seen:
            self._seen.add(name)
            send_reply(self._replies, (IMPORTING, name))


class RequestHandler:
    """Each public method is a request."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies
        self._folder, self._namespace = str(Path.cwd()), SHELL.user_ns

    def begin(
        self,
        package: str,
        environment: dict[str, str],
        watches_outside: bool,
        students_python: tuple[int, ...],
    ) -> None:
        """`package` is the course's, and is empty for an ordinary nbgrader notebook."""
        os.environ.update(environment)
        if package:
            sys.modules[f"{package}.notebook"] = SilentNotebookModule(package, self._namespace)
            # Last on the path, so that a numpy.py beside the notebook hides nothing.
            sys.path.append(self._folder)
        else:
            _import_from_folder()
        SHELL.take_over(ObstacleDetector(watches_outside, students_python), self._on_statement)
        seeding.reset()

    def cell(self, source: str, number: int, stop_at: int | None, saved_error: str, draws: bool) -> None:
        report = SHELL.report(source, CellInProgress(number, stop_at, saved_error), draws)
        send_reply(self._replies, ("ran", report))

    def calls(self, spec: Spec, encoded_cases: bytes, replaced: Sequence[str]) -> None:
        cases, errors = values.loads(encoded_cases), list[BaseException]()
        call = caller(spec, self._namespace, seconds=None, on_error=errors.append)
        with self._checking(replaced):
            for arguments in cases:
                try:
                    outcome = call(arguments)
                except KeyboardInterrupt:
                    outcome = Outcome(failure="error", cause="KeyboardInterrupt")
                seen = SHELL.detector.seen()
                obstacle: Obstacle | None = (errors and SHELL.detector.obstacle(errors.pop())) or seen
                send_reply(self._replies, ("outcome", (vars(outcome), obstacle and obstacle.value)))

    def search(self, pickled_suite: bytes, replaced: Sequence[str], solved: Sequence[str]) -> None:
        from grader.checks.diagnosis.search import search  # slow to import, and a right answer has no need

        with self._checking(replaced):
            send_reply(self._replies, ("found", search(pickle.loads(pickled_suite), self._namespace, solved)))

    def value(self, name: str) -> None:
        outcome = Outcome(failure="unwritten", cause=name, detail="undefined")
        if name in self._namespace:
            outcome = Outcome(values.plain(self._namespace[name]))
        send_reply(self._replies, ("outcome", (vars(outcome), None)))

    def _on_statement(self, line: int) -> None:
        sys.path_importer_cache.pop(self._folder, None)  # the last statement may have written a module
        send_reply(self._replies, ("statement", line))

    @contextmanager
    def _checking(self, replaced: Sequence[str]) -> Iterator[None]:
        namespace = self._namespace
        with (
            seeding.isolated(),
            _libraries_restored(namespace),
            replacing(namespace, self._references(replaced)),
        ):
            yield
        SHELL.detector.seen()

    def _references(self, names: Sequence[str]) -> dict[str, Callable[..., Any]]:
        def reference(name: str) -> Callable[..., Any]:
            def ask(*arguments: Any, **options: Any) -> Any:
                send_reply(self._replies, ("reference", name, values.plain(arguments), values.plain(options)))
                return _unpacked(receive_request(self._requests))

            return ask

        return {name: reference(name) for name in names}


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    seeding.install()
    handler = RequestHandler(requests, replies)
    send_reply(replies, ("started",))
    sys.meta_path.insert(0, ImportReporter(replies))
    while True:
        request, *arguments = receive_request(requests)
        getattr(handler, request)(*arguments)


def silence() -> None:
    """Points the standard file descriptors at the null device, for C code that writes to them directly."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)


@contextmanager
def _libraries_restored(namespace: dict[str, Any]) -> Iterator[None]:
    """Undoes an answer's changes to a library, such as `np.abs = ...`, before the next one is judged."""
    modules = {value for value in namespace.values() if isinstance(value, ModuleType)}
    saved = [(names, names.copy()) for names in map(vars, modules)]
    yield
    for names, before in saved:
        if len(names) != len(before) or not all(map(operator.is_, names.values(), before.values())):
            # A private name may hold what the module has set up meanwhile.
            names.update({name: value for name, value in before.items() if name[0] != "_"})


def _unpacked(outcome: Outcome) -> Any:
    if outcome.failure:
        kind = getattr(builtins, outcome.cause, None)
        is_plain_error = isinstance(kind, type) and issubclass(kind, Exception)
        raise (kind if kind and is_plain_error else RuntimeError)("the reference cannot take these arguments")
    # A reference's numbers are NumPy's, and the caller may use their methods.
    return np.float64(outcome.value) if type(outcome.value) is float else outcome.value


def _import_from_folder() -> None:
    """As in a kernel, the current folder comes after Python's own library and before all else."""
    own = [entry for entry in sys.path if entry.startswith(sys.base_prefix) and "-packages" not in entry]
    sys.path[:] = dict.fromkeys([*own, "", *sys.path])
    if Path("grader.py").exists() or Path("grader").exists():
        for name in [name for name in sys.modules if name.partition(".")[0] == "grader"]:
            del sys.modules[name]


if __name__ == "__main__":
    # Where there is no fork. The grader's messages come and go on what were stdin and stdout.
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence()
    serve(*streams)
