"""Starts workers: forked from a fork server on Linux, and as new interpreters elsewhere."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from grader.sandbox.settings import SandboxError, ServerOptions, Setup
from grader.settings import load_course

# What Python and its libraries need to start. None of it is secret.
INHERITED = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
HOW_TO_CONFINE = (
    "Confinement needs Linux 5.13 or later with Landlock enabled, and libseccomp. Grade on such a machine "
    "(WSL 2, a virtual machine or a container will do), send the work to one with --scheduler, or pass "
    "--unconfined to run the students' code with all your own rights."
)


@dataclass(frozen=True)
class WorkerProcess:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    # Ends any wait on the streams. Another thread may call it.
    interrupt: Callable[[], None]
    # Ends the process and gives its exit code.
    stop: Callable[[], int]


def can_fork() -> bool:
    """macOS has fork, but its system libraries do not survive it."""
    return sys.platform == "linux" and hasattr(os, "fork")


class ForkLauncher:
    def __init__(self, setup: Setup, root: Path) -> None:
        self._setup, self._log = setup, root / "log"
        self._to_import: list[str] = []
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, self._log.open("wb") as log:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", "grader.sandbox.fork_server", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=root,
                env=_environment(root, setup),
                start_new_session=True,  # so that it survives Ctrl+C long enough to end its children
            )
        readable, hidden = setup.layout()
        engine = Path(__file__).parent.parent
        options = ServerOptions(
            confined=setup.confined,
            limits=vars(setup.limits),
            readable=[*map(str, [engine, *readable]), *dict(setup.data_folders).values()],
            hidden=[*map(str, hidden), *setup.hidden],
            fallback_user=setup.fallback_user,
        )
        self._control.send(json.dumps(options).encode())

    def preload(self, module: str) -> None:
        self._to_import.append(module)

    def launch(self, scratch: Path) -> WorkerProcess:
        modules, self._to_import = self._to_import, []
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self._ask([str(scratch), modules], [theirs.fileno()])

        def interrupt() -> None:
            with suppress(OSError):
                ours.shutdown(socket.SHUT_RDWR)

        def stop() -> int:
            ours.close()
            return self._ask(pid, [])

        return WorkerProcess(pid, ours.makefile("wb"), ours.makefile("rb"), interrupt, stop)

    def failure(self) -> SandboxError:
        cause = self._log.read_text(encoding="utf-8", errors="replace").strip()[-500:] or "it was stopped"
        if self._setup.confined:
            return SandboxError(f"Students' code cannot be confined here ({cause}). {HOW_TO_CONFINE}")
        return SandboxError(f"The process that runs students' code failed ({cause}).")

    def close(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        self._server.wait()

    def _ask(self, subject: Any, streams: list[int]) -> int:
        try:
            socket.send_fds(self._control, [json.dumps(subject).encode()], streams)
            return json.loads(self._control.recv(100))
        except (OSError, ValueError) as error:
            self._server.wait()
            raise self.failure() from error


class SpawnLauncher:
    def __init__(self, setup: Setup) -> None:
        if setup.confined:
            raise SandboxError(f"Students' code cannot be confined on this system. {HOW_TO_CONFINE}")
        self._setup = setup

    def preload(self, module: str) -> None:
        """Each worker imports for itself."""

    def launch(self, scratch: Path) -> WorkerProcess:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "grader.sandbox.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=_environment(scratch, self._setup),
        )
        assert process.stdin and process.stdout

        def interrupt() -> None:
            with suppress(psutil.Error):
                for descendant in psutil.Process(process.pid).children(recursive=True):
                    descendant.kill()
            process.kill()

        def stop() -> int:
            if process.poll() is None:
                interrupt()
            return process.wait()

        return WorkerProcess(process.pid, process.stdin, process.stdout, interrupt, stop)

    def failure(self) -> SandboxError:
        return SandboxError(f"{sys.executable} could not start a process for students' code.")

    def close(self) -> None:
        """Nothing outlives a worker."""


def _environment(home: Path, setup: Setup) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(ONE_THREAD, "1"),
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home)),
        "PYTHONPATH": os.pathsep.join(_import_path(setup)),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": _matplotlib_cache(),
        # Each further arena, one a thread, would take 64 MB of the address space.
        "MALLOC_ARENA_MAX": "1",
    }


def _matplotlib_cache() -> str:
    """The folder with Matplotlib's list of fonts, which a worker would take seconds to make again."""
    if sys.platform == "linux":  # as Matplotlib would say, after a slow import
        usual = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser(), "matplotlib")
        return os.environ.get("MPLCONFIGDIR") or str(usual)
    import matplotlib

    return matplotlib.get_cachedir()


def _import_path(setup: Setup) -> list[str]:
    """Our own `sys.path`. The current folder may hold submissions, so it stays only if our code is there."""
    own = [Path(__file__).parents[2], *([load_course(setup.package).root] if setup.package else [])]
    left_out = {Path.cwd()} - {*own}
    entries = [entry for entry in map(Path, sys.path) if entry.is_absolute() and entry not in left_out]
    return list(map(str, dict.fromkeys([*entries, *own])))
