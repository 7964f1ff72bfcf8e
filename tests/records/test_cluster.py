"""Grading on a real Dask scheduler and its workers, all on loopback."""

import os

import psutil
import pytest

from grader.grading.pools import PoolError, dask_pool
from tests.support.cluster import dask_cluster, meet
from tests.support.quiz import FULL, Copy, grade, hand_in, marks, squares_after
from tests.support.students import fenced

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    with dask_cluster(tmp_path) as started:
        yield started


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


def test_a_workers_threads_work_side_by_side_in_processes_of_their_own(tmp_path):
    def two_processes(name):
        (place := tmp_path / name).mkdir()
        return {pid for _, pid in pool.completed(meet, [place, place], lambda place: place)}

    with dask_cluster(tmp_path, workers=1, threads=2, nanny=True) as (address, (nanny,)):
        with dask_pool(address) as pool:
            assert two_processes("first") == two_processes("again")
            with pytest.raises(PoolError, match="Run the same command again"):
                list(pool.completed(os._exit, [1], int))
            processes = [psutil.Process(pid) for pid in two_processes("after a death")]
        assert len(processes) == 2
        nanny.terminate()
        nanny.wait()
        assert psutil.wait_procs(processes, timeout=60)[1] == []


def test_a_bad_address_is_named(tmp_path):
    with pytest.raises(PoolError, match="nonsense://here"):
        grade(hand_in(tmp_path / "class", {"a": Copy()}), tmp_path / "out", scheduler="nonsense://here")


def test_the_guide_installs_workers_with_the_versions_that_they_are_held_to():
    (commands,) = [block for block in fenced("grading.md", "console") if "dask worker" in block]
    assert "pip install -c constraints.txt" in commands
