"""`course grade` on a class and on ten times that class, and on a Dask cluster on this machine."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import typer

from benchmarks.costs import Cost
from benchmarks.grading import CLASS_SIZE, grade, graded_chapters, marks
from benchmarks.realistic_class import write_realistic_class
from benchmarks.tables import heading, row
from tests.support.cluster import dask_cluster


@dataclass(frozen=True)
class Scaling:
    size: int
    small: Cost
    large: Cost
    # The small class again. Its CPU time and memory leave out the cluster's.
    on_dask: Cost
    marks_compared: int
    marks_equal: int


def measure(size: int = CLASS_SIZE) -> Scaling:
    chapter = graded_chapters()[0]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_realistic_class(chapter, root / "small class", size)
        small = grade(chapter, root / "small class", root / "small")
        with dask_cluster(root) as (address, _):
            on_dask = grade(chapter, root / "small class", root / "dask", "--scheduler", address)
        local, remote = marks(root / "small"), marks(root / "dask")
        write_realistic_class(chapter, root / "large class", 10 * size)
        large = grade(chapter, root / "large class", root / "large")
    return Scaling(size, small, large, on_dask, len(local), len(local.items() & remote.items()))


def print_table(found: Scaling) -> None:
    heading("Notebooks of chapter 1", "Time, s", "Peak memory, MB")
    for size, cost in ((found.size, found.small), (10 * found.size, found.large)):
        row(f"{size:,}", cost.seconds, round(cost.peak_bytes / 1e6))
    row(f"{found.size:,}, on two Dask workers", found.on_dask.seconds)


def main(size: int = CLASS_SIZE) -> None:
    print_table(found := measure(size))
    print(f"\nDask gives {found.marks_equal:,} of {found.marks_compared:,} marks alike.")


if __name__ == "__main__":
    typer.run(main)
