"""The grader's side of the workers: it starts them, watches what they use, and ends them."""

import errno
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from grader.checks.suite import Outcome
from grader.files import MEGABYTE
from grader.sandbox import messages
from grader.sandbox.launching import ForkLauncher, SpawnLauncher, can_fork
from grader.sandbox.settings import Setup
from grader.settings import Limits

WATCH_SECONDS = 0.05
# Limits count CPU time. However busy the machine is, one such second lasts at most this many by the clock.
SLOWEST_SECOND = 10
TIMEOUT = "timeout"
NO_SPACE = os.strerror(errno.ENOSPC)
OWN_MODULES = ("grader.checks.diagnosis.search", "asyncio", "nbformat")


class Stopped(Exception):
    """The worker is gone. The argument says why: TIMEOUT, or the end of a sentence."""

    @property
    def outcome(self) -> Outcome:
        (why,) = self.args
        return Outcome(failure="timeout") if why == TIMEOUT else Outcome(failure="died", cause=why)


class TooMuchScratch(Stopped):
    """The worker passed the limit on threads or files, which a student's own computer does not have."""


class Sandbox:
    """The workers of one process of the grader. If the grader dies they all end."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        # The time that all of its workers have used so far.
        self.seconds = 0.0
        self._folder = tempfile.TemporaryDirectory(prefix="course-sandbox-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name)
        self.scratch_parent = _among_data_folders(self.root, dict(setup.data_folders))
        self.launcher = ForkLauncher(setup, self.root) if can_fork() else SpawnLauncher(setup)
        self.workers: set[Worker] = set()
        self._loaded: set[str] = set()
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def preload(self, modules: Iterable[str], trusted: bool = False) -> None:
        """Imports modules for later workers. Unless they are `trusted`, only those that the settings list."""
        for module in modules:
            if module not in self._loaded and (trusted or module in (*self.setup.preload, *OWN_MODULES)):
                self._loaded.add(module)
                self.launcher.preload(module)

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        self.launcher.close()
        self._folder.cleanup()

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            for worker in list(self.workers):
                worker.inspect()


class Worker:
    def __init__(
        self, sandbox: Sandbox, files: Mapping[str, bytes] | None = None, limits: Limits | None = None
    ) -> None:
        """Its scratch folder holds `files`, by their relative paths."""
        self._sandbox, self._limits = sandbox, limits or sandbox.setup.limits
        self._scratch = Path(tempfile.mkdtemp(dir=sandbox.scratch_parent))
        _fill(self._scratch, files or {})
        self._handle = sandbox.launcher.launch(self._scratch)
        self._limit_passed: Stopped | None = None
        self._exit_code: int | None = None
        self._is_awaited = False
        self._seconds = self._step_seconds = 0.0
        try:
            messages.receive_reply(self._handle.replies, self._limits.message_bytes)
        except (EOFError, OSError) as error:
            self.stop()
            raise sandbox.launcher.failure() from error
        # On Windows a virtual environment's python is a launcher, and its child does the work.
        started = psutil.Process(self._handle.pid)
        self._process = started if os.name == "posix" else (started.children() or [started])[0]
        self._max_memory = self._process.memory_info().rss + self._limits.memory_bytes
        self._last_seen = time.monotonic(), sum(self._process.cpu_times()[:2])
        sandbox.workers.add(self)

    def allow(self, limits: Limits) -> None:
        """Starts the clock of a request, and that of its first step."""
        self._seconds = self._step_seconds = 0.0
        self._limits = limits

    def begin_step(self) -> None:
        """Starts the clock of a call, or of a statement."""
        self._step_seconds = 0.0

    def send(self, request: Any) -> None:
        with self._awaited():
            messages.send_request(self._handle.requests, request)

    def receive(self) -> Any:
        with self._awaited():
            while True:
                match messages.receive_reply(self._handle.replies, self._limits.message_bytes):
                    case (messages.IMPORTING, str(module)):
                        self._sandbox.preload([module])
                        self.begin_step()
                    case reply:
                        return reply

    @contextmanager
    def _awaited(self) -> Iterator[None]:
        self._is_awaited = True
        try:
            yield
        except ValueError as error:
            raise self.garbled() from error
        except (EOFError, OSError) as error:
            self.stop()
            raise self._limit_passed or Stopped(_ending(self._exit_code or 0)) from error
        finally:
            self._is_awaited = False

    def check_disk(self, error_text: str) -> None:
        """A full disk is the grader's fault, though it is the student's code that meets it."""
        if NO_SPACE in error_text and shutil.disk_usage(self._scratch).free < self._limits.scratch_bytes:
            raise OSError(errno.ENOSPC, NO_SPACE, str(self._sandbox.root))

    def garbled(self) -> Stopped:
        self.stop()
        return Stopped("it sent the grader something that is not a result.")

    def stop(self) -> None:
        if self._exit_code is None:
            self._sandbox.workers.discard(self)
            self._exit_code = self._handle.stop()
            for stream in (self._handle.requests, self._handle.replies):
                with suppress(OSError):
                    stream.close()
            with suppress(RecursionError):
                shutil.rmtree(self._scratch, ignore_errors=True)

    def inspect(self) -> None:
        """Charges the time since the last look, and interrupts a worker that is past a limit."""
        with suppress(psutil.Error), self._process.oneshot():
            now = time.monotonic(), sum(self._process.cpu_times()[:2])
            elapsed, computed = (new - old for new, old in zip(now, self._last_seen, strict=True))
            self._last_seen = now
            is_idle = not computed and self._process.status() != psutil.STATUS_RUNNING
            # The time for which the machine was suspended or stalled is not charged.
            waited = min(elapsed, 4 * WATCH_SECONDS) if self._is_awaited else 0.0
            self._charge(waited if is_idle else max(computed, waited / SLOWEST_SECOND))
            self._limit_passed = self._limit_passed or self._past_a_limit()
        if self._limit_passed:
            self._handle.interrupt()

    def _charge(self, seconds: float) -> None:
        self._step_seconds += seconds
        self._seconds += seconds
        self._sandbox.seconds += seconds

    def _past_a_limit(self) -> Stopped | None:
        limits = self._limits
        if self._step_seconds > limits.call_seconds or self._seconds > limits.exercise_seconds:
            return Stopped(TIMEOUT)
        if self._process.memory_info().rss > self._max_memory:
            return Stopped(f"it used more than {limits.memory_bytes // MEGABYTE} MB of memory.")
        if self._process.num_threads() > 1 + limits.threads:
            return TooMuchScratch(f"it started more than {limits.threads} threads.")
        return None if _is_within(self._scratch, limits) else TooMuchScratch("it wrote too much to disk.")


def _among_data_folders(root: Path, data_folders: Mapping[str, str]) -> Path:
    """Where scratch folders must lie for a path such as ../../data to lead from them to that folder."""
    above = {link: folder for link, folder in data_folders.items() if link.startswith("../")}
    depth = max((Path(link).parts.count("..") for link in above), default=0)
    (parent := root.joinpath(*["_"] * depth)).mkdir(parents=True, exist_ok=True)
    for link, folder in sorted(above.items()):
        place = Path(os.path.normpath(parent / "scratch" / link))
        if not place.exists():  # it exists already if one data folder holds another
            place.parent.mkdir(parents=True, exist_ok=True)
            # Windows lets few users make a link.
            (shutil.copytree if os.name == "nt" else os.symlink)(folder, place)
    return parent


def _fill(scratch: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = (scratch / name).resolve()
        if path.is_relative_to(scratch.resolve()):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise  # anything else is a name that this system cannot have


def _is_within(scratch: Path, limits: Limits) -> bool:
    files = size = 0
    folders = [str(scratch)]
    try:
        while folders and files <= limits.scratch_files and size <= limits.scratch_bytes:
            with suppress(FileNotFoundError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
    except OSError:
        return False  # a folder that cannot be measured could hold anything
    return files <= limits.scratch_files and size <= limits.scratch_bytes


def _ending(exit_code: int) -> str:
    if exit_code < 0:
        return f"the process ended on a signal ({signal.strsignal(-exit_code)})."
    return f"the process ended with exit code {exit_code}."
