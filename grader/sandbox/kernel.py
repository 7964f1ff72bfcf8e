"""The grader's side of one worker: it runs cells and calls functions there, and checks every reply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from grader.checks import values
from grader.checks.calling import MAX_TEXT
from grader.checks.suite import Outcome, Spec
from grader.sandbox.messages import Json
from grader.sandbox.obstacles import OUTSIDE_MODULES, Obstacle
from grader.sandbox.processes import TIMEOUT, Sandbox, Stopped, TooMuchScratch, Worker
from grader.settings import Limits

# Calls a reference solution by name, with its arguments and options.
AskReference = Callable[[str, Any, Any], Outcome]


@dataclass(frozen=True)
class KernelOptions:
    """What a notebook's kernel starts with."""

    # The files in its folder, by their path from there.
    files: Mapping[str, bytes] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    # The limit for a whole cell. Without one, each statement has as long as a call.
    cell_seconds: float | None = None
    # An ordinary nbgrader notebook knows nothing of the course, and imports from its own folder first.
    is_ordinary: bool = False
    students_python: tuple[int, ...] = ()
    # The top-level packages that its code imports.
    packages: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Cases:
    """The arguments of several calls, encoded once for the whole class."""

    count: int
    # Not a pickle, in which the order of a set would change from run to run, and a mark with it.
    encoded: bytes

    @classmethod
    def of(cls, arguments: Sequence[tuple[Any, ...]]) -> Self:
        return cls(len(arguments), values.dumps(list(arguments)))


class ObstacleMet(NamedTuple):
    """A top-level statement that met an obstacle."""

    line: int
    obstacle: Obstacle
    has_failed: bool


@dataclass(frozen=True)
class CellReport:
    # As a notebook stores them, clipped. An error has "frames", each (cell number, line), for a traceback.
    outputs: list[Json] = field(default_factory=list)
    obstacles_met: tuple[ObstacleMet, ...] = ()
    # The line at which an error or a stop ended the cell, or 0.
    ended_at: int = 0
    has_skipped_a_command: bool = False
    # Why the worker is gone, if it is.
    stopped: Outcome | None = None


@dataclass
class Calls:
    outcomes: list[Outcome] = field(default_factory=list)
    # The first obstacle that a call met.
    obstacle: Obstacle | None = None
    # The references that were called in place of the student's functions.
    asked: set[str] = field(default_factory=set)


class Kernel:
    """One worker's IPython shell. It takes no more requests once one of them has stopped the worker."""

    def __init__(self, sandbox: Sandbox, options: KernelOptions) -> None:
        setup, files = sandbox.setup, options.files
        # The files that it starts with, and their folders, do not count against the limits.
        self._limits = replace(
            setup.limits,
            scratch_bytes=setup.limits.scratch_bytes + sum(map(len, files.values())),
            scratch_files=setup.limits.scratch_files + 2 * len(files),
        )
        self._cell_seconds = options.cell_seconds
        self._worker = Worker(sandbox, files, self._limits)
        self.is_alive = True
        package = "" if options.is_ordinary else setup.package
        environment = dict(options.environment)
        watches_outside = setup.confined and bool(options.packages & OUTSIDE_MODULES)
        self._worker.send(("begin", package, environment, watches_outside, options.students_python))

    def close(self) -> None:
        self.is_alive = False
        self._worker.stop()

    def run_cell(
        self,
        source: str,
        number: int = 0,
        stop_at: int | None = None,
        saved_error: str = "",
        draws: bool = False,
    ) -> CellReport:
        """Runs a cell, or only its statements above the line `stop_at`.

        `saved_error` names the exception that the student's own kernel raised here, which is no obstacle.
        """
        worker, line = self._worker, 1
        try:
            worker.allow(self._limits_of_a_cell())
            worker.send(("cell", source, number, stop_at, saved_error, draws))
            while True:
                match worker.receive():
                    case ("statement", int(line)):
                        if self._cell_seconds is None:
                            worker.begin_step()
                    case ("ran", (list(outputs), list(obstacles_met), int(ended_at), bool(skipped))) if all(
                        map(_is_output, outputs)
                    ):
                        for output in outputs:
                            worker.check_disk(output.get("evalue", ""))
                        return CellReport(
                            outputs, tuple(map(self._obstacle_met, obstacles_met)), ended_at, skipped
                        )
                    case _:
                        raise worker.garbled()
        except Stopped as stopped:
            self.close()
            obstacle = Obstacle.SCRATCH if isinstance(stopped, TooMuchScratch) else Obstacle.STOPPED
            return CellReport([], (ObstacleMet(line, obstacle, True),), max(line, 1), stopped=stopped.outcome)

    def call(
        self, spec: Spec, cases: Cases, replaced: Sequence[str] = (), ask: AskReference | None = None
    ) -> Calls:
        """Calls a function on each case, with references in place of the functions named in `replaced`."""
        calls = Calls()
        try:
            self._request("calls", spec, cases.encoded, replaced)
            while len(calls.outcomes) < cases.count:
                self._worker.begin_step()
                outcome, obstacle = self._outcome(self._reply("outcome", replaced, ask, calls.asked))
                calls.outcomes.append(outcome)
                calls.obstacle = calls.obstacle or obstacle
        except Stopped as stopped:
            self.close()
            calls.outcomes += [stopped.outcome] * (cases.count - len(calls.outcomes))
            if isinstance(stopped, TooMuchScratch):
                calls.obstacle = Obstacle.SCRATCH
        return calls

    def value(self, name: str) -> Outcome:
        """A variable, as a plain value."""
        try:
            self._request("value", name)
            return self._outcome(self._reply("outcome", (), None, set()))[0]
        except Stopped as stopped:
            self.close()
            return stopped.outcome

    def search(
        self, pickled_suite: bytes, replaced: Sequence[str], ask: AskReference, solved: list[str]
    ) -> Any:
        """Searches for the line at fault. The caller must check the reply, which is None after a stop."""
        asked: set[str] = set()
        try:
            self._request("search", pickled_suite, replaced, solved)
            found = self._reply("found", replaced, ask, asked)
        except Stopped:
            self.close()
            return None
        if asked:
            self.close()  # a trial that was cut short may have left a reference's reply unread
        return found

    def _limits_of_a_cell(self) -> Limits:
        limits, seconds = self._limits, self._cell_seconds
        if seconds is None:
            return replace(limits, exercise_seconds=limits.submission_seconds)
        # The first import of a library starts the shorter clock again.
        return replace(limits, call_seconds=seconds, exercise_seconds=seconds + limits.exercise_seconds)

    def _request(self, *request: Any) -> None:
        self._worker.allow(self._limits)
        self._worker.send(request)

    def _reply(self, kind: str, replaced: Sequence[str], ask: AskReference | None, asked: set[str]) -> Any:
        """The worker's next reply that is not a request for a reference."""
        worker = self._worker
        while True:
            match worker.receive():
                case ("reference", str(name), tuple(arguments), dict(options)) if ask and name in replaced:
                    asked.add(name)
                    outcome = ask(name, arguments, options)
                    if outcome.failure in ("timeout", "died"):
                        raise Stopped(TIMEOUT)
                    # Not the line or the wording of an error, which would quote the reference.
                    worker.send(Outcome(outcome.value, outcome.failure, outcome.cause))
                case (str(found), content) if found == kind:
                    return content
                case _:
                    raise worker.garbled()

    def _obstacle_met(self, fields: Any) -> ObstacleMet:
        match fields:
            case (int(line), str(obstacle), bool(has_failed)) if obstacle in list(Obstacle):
                return ObstacleMet(line, Obstacle(obstacle), has_failed)
        raise self._worker.garbled()

    def _outcome(self, reply: Any) -> tuple[Outcome, Obstacle | None]:
        """Checks an outcome and clips its texts again, since the student's code can forge any reply."""
        try:
            fields, named = reply
            outcome, obstacle = Outcome.from_plain(fields), None if named is None else Obstacle(named)
        except (TypeError, ValueError) as error:
            raise self._worker.garbled() from error
        if outcome.failure in ("timeout", "died"):
            raise self._worker.garbled()  # only the grader may say so
        self._worker.check_disk(outcome.detail)
        texts: dict[str, Any] = {
            name: text[:MAX_TEXT].encode(errors="replace").decode()
            for name in ("cause", "detail", "line", "printed")
            if (text := getattr(outcome, name))
        }
        return replace(outcome, value=values.plain(outcome.value), **texts), obstacle


def _is_output(output: Any) -> bool:
    match output:
        case {"output_type": "stream", "name": "stdout" | "stderr", "text": str()}:
            return len(output) == 3
        case {"output_type": "execute_result" | "display_data", "data": {"text/plain": str(), **picture}}:
            return len(output) == 2 and all(
                kind == "image/png" and isinstance(content, str) for kind, content in picture.items()
            )
        case {"output_type": "error", "ename": str(), "evalue": str(), "frames": list(frames)}:
            return len(output) == 4 and all(
                isinstance(frame, tuple) and list(map(type, frame)) == [int, int] for frame in frames
            )
    return False
