"""A real Dask scheduler and its workers, all on loopback."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from course import COURSE


@contextmanager
def dask_cluster(
    scratch: Path, workers: int = 2, threads: int = 1, cwd: Path = COURSE.root, nanny: bool = False
) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """Gives the scheduler's address, and the workers' processes."""
    from distributed import Client

    def start(*arguments: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(card)]
        process = stack.enter_context(subprocess.Popen(command, cwd=cwd, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    card = scratch / "scheduler.json"
    options = ["--nthreads", str(threads), "--local-directory", str(scratch)]
    with ExitStack() as stack:
        scheduler = start("scheduler", "--port", "0")
        started = [start("worker", "--nanny" if nanny else "--no-nanny", *options) for _ in range(workers)]
        while not card.exists() or not card.read_bytes().endswith(b"}"):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(card.read_bytes())["address"]
        with Client(address) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, started


def meet(place: Path) -> int:
    """A job that waits for a second one in another process, and gives its own process's id."""
    (place / str(os.getpid())).touch()
    give_up = time.monotonic() + 60
    while len(list(place.iterdir())) < 2:
        assert time.monotonic() < give_up, "no other process is at work"
        time.sleep(0.01)
    return os.getpid()
