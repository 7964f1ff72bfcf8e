"""Grading on a real Dask scheduler and two workers, all on loopback."""

import pytest

from grader.grading.pools import PoolError
from tests.support.cluster import dask_cluster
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


def test_a_bad_address_is_named(tmp_path):
    with pytest.raises(PoolError, match="nonsense://here"):
        grade(hand_in(tmp_path / "class", {"a": Copy()}), tmp_path / "out", scheduler="nonsense://here")


def test_the_guide_installs_workers_with_the_versions_that_they_are_held_to():
    (commands,) = [block for block in fenced("grading.md", "console") if "dask worker" in block]
    assert "pip install -c constraints.txt" in commands
