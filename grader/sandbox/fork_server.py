"""The fork server, for Linux only. It imports each library once, and forks the workers.

It is started afresh, with an empty environment, and never sees a solution, a test or a student's code.
"""

import gc
import importlib
import json
import os
import resource
import shutil
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from grader.sandbox import worker
from grader.sandbox.settings import ServerOptions
from grader.sandbox.warming import warm_up
from grader.settings import Limits

MAX_COMMAND_BYTES = 2**16
MAX_OPEN_FILES = 64
THREAD_STACK_BYTES = 2**22


class ForkServer:
    def __init__(self, options: ServerOptions) -> None:
        self._limits = Limits(**options["limits"])
        self._children: set[int] = set()
        self._confinement = None
        if options["confined"]:
            from grader.sandbox.confinement import Confinement

            self._confinement = Confinement(options["readable"], options["hidden"], options["fallback_user"])
        self._import([])

    def _import(self, modules: list[str]) -> None:
        gc.disable()  # importing makes many objects and little garbage
        for module in modules:
            with suppress(ImportError):  # the answer that needs it will say so
                importlib.import_module(module)
        warm_up()
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        stacks = self._limits.threads * THREAD_STACK_BYTES
        self._memory = pages * resource.getpagesize() + stacks + self._limits.memory_bytes
        gc.freeze()  # or a child's first collection would copy every page
        gc.enable()

    def serve(self, control: socket.socket) -> None:
        """Starts and stops workers, until the grader closes the socket or dies."""
        try:
            while True:
                command, streams, _, _ = socket.recv_fds(control, MAX_COMMAND_BYTES, 1)
                if not command:
                    return
                subject = json.loads(command)
                answer = self._start(streams[0], *subject) if streams else self._stop(subject)
                control.send(json.dumps(answer).encode())
        finally:
            for pid in list(self._children):
                self._stop(pid)

    def _start(self, stream: int, folder: str, modules: list[str]) -> int:
        if modules:
            self._import(modules)
        if not (pid := os.fork()):
            self._become_worker(stream, Path(folder))
        os.close(stream)
        self._children.add(pid)
        return pid

    def _become_worker(self, stream: int, scratch: Path) -> NoReturn:
        try:
            os.setsid()
            os.chdir(scratch)
            os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
            threading.stack_size(THREAD_STACK_BYTES)
            self._limit()
            if self._confinement:
                self._confinement.apply(scratch)
            os.closerange(3, stream)
            os.closerange(stream + 1, MAX_OPEN_FILES)
            worker.silence()
            worker.serve(os.fdopen(stream, "rb"), os.fdopen(os.dup(stream), "wb"))
        except Exception as error:
            print(error, file=sys.stderr, flush=True)  # reaches the log only before the worker is silenced
        finally:
            os._exit(1)

    def _limit(self) -> None:
        limits = {
            resource.RLIMIT_AS: self._memory,
            resource.RLIMIT_FSIZE: self._limits.file_bytes,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
            resource.RLIMIT_CORE: 0,
            # This ends a worker whose grader and fork server were both killed. Others are stopped sooner.
            resource.RLIMIT_CPU: int(2 * self._limits.submission_seconds) + 5,
        }
        for kind, wanted in limits.items():
            ceiling = resource.getrlimit(kind)[1]
            value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (value, value))

    def _stop(self, pid: int) -> int:
        os.kill(pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)  # only an unconfined worker can have started others
        self._children.remove(pid)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    try:
        with suppress(ConnectionError):
            ForkServer(json.loads(control.recv(MAX_COMMAND_BYTES))).serve(control)
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
    else:
        shutil.rmtree(Path.cwd(), ignore_errors=True)
        os._exit(0)  # nothing is left to tidy, and the grader waits


if __name__ == "__main__":
    main()
