"""Grading on a real Dask scheduler and two workers, all on loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from course import COURSE
from grader.grading.pools import PoolError
from tests.support.quiz import FULL, Copy, grade, hand_in, marks, squares_after
from tests.support.students import fenced

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", card]
        process = stack.enter_context(subprocess.Popen(command, cwd=COURSE.root, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    card = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        scheduler = start("scheduler", "--port", "0")
        workers = [
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path) for _ in "ab"
        ]
        while not card.exists() or not card.read_bytes().endswith(b"}"):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(card.read_bytes())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_a_worker_killed_mid_run_costs_nothing_and_workers_confine(cluster, tmp_path):
    address, workers = cluster
    uploads = {f"s{number:02}": Copy(why=f"Reason {number}.") for number in range(12)}
    hand_in(tmp_path / "class", uploads | {"spy": Copy(squares=squares_after(f"open({__file__!r})"))})

    def kill_one(done, total):
        if done == 3:
            workers[0].kill()

    results = grade(tmp_path / "class", tmp_path / "out", scheduler=address, progress=kill_one).results
    assert workers[0].wait() < 0
    assert [marks(result) for result in results] == [FULL] * 12 + [FULL | {"squares": None}]


def test_a_bad_address_is_named(tmp_path):
    with pytest.raises(PoolError, match="nonsense://here"):
        grade(hand_in(tmp_path / "class", {"a": Copy()}), tmp_path / "out", scheduler="nonsense://here")


def test_the_guide_installs_workers_with_the_versions_that_they_are_held_to():
    (commands,) = [block for block in fenced("grading.md", "console") if "dask worker" in block]
    assert "pip install -c constraints.txt" in commands
