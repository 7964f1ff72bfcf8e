"""What a command costs in time and memory, with all the processes that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PROGRAMS = Path(sys.executable).parent
SECONDS_BETWEEN_LOOKS = 0.5


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    # Of all its processes together, shared pages counted once.
    peak_bytes: int


def measure(*command: str | Path, cwd: Path, variables: Mapping[str, str] | None = None) -> Cost:
    environment = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", **(variables or {})}
    # With it, each start would compile our source again, which no user's does.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    before, start, peak = os.times(), time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, cwd=cwd, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(map(_memory, [process, *process.children(recursive=True)])))
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=SECONDS_BETWEEN_LOOKS)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode(errors="replace"))
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.perf_counter() - start, cpu, peak)


def _memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return 0
