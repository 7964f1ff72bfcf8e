"""A real Dask scheduler and two workers, all on loopback."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from course import COURSE


@contextmanager
def dask_cluster(scratch: Path) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """Gives the scheduler's address, and the workers' processes."""
    from distributed import Client

    def start(*arguments: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(card)]
        process = stack.enter_context(subprocess.Popen(command, cwd=COURSE.root, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    card = scratch / "scheduler.json"
    with ExitStack() as stack:
        scheduler = start("scheduler", "--port", "0")
        workers = [
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(scratch)) for _ in "ab"
        ]
        while not card.exists() or not card.read_bytes().endswith(b"}"):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(card.read_bytes())["address"]
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers
