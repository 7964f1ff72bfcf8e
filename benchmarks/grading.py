"""`course grade` against stock `nbgrader autograde`, on a realistic class. Run it on a quiet machine."""

import json
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from nbgrader.api import Gradebook
from numpy.typing import NDArray

from benchmarks.costs import PROGRAMS, Cost, measure
from benchmarks.realistic_class import write_realistic_class
from benchmarks.tables import heading, row
from course import COURSE
from grader.grading.pools import usable_cores
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import check_id
from grader.records.folder import CourseFolder

CLASS_SIZE, STOCK_SAMPLE = 100, 2


@dataclass(frozen=True)
class Comparison:
    chapter: str
    megabytes_a_notebook: float
    ours: Cost
    # For the whole class, scaled up from a sample.
    stock_seconds: float
    stock_cpu_seconds: float

    @property
    def times_stock(self) -> float:
        return self.stock_seconds / self.ours.seconds


def graded_chapters() -> list[Assignment]:
    """Without the introduction, which has one exercise."""
    return [chapter for chapter in catalogue.assignments(COURSE) if len(chapter.points) > 1]


def release(chapter: Assignment, root: Path) -> Path:
    """It comes before the hand-in, so neither grader's time includes it."""
    folder = CourseFolder(root)
    with folder.locked("grade"):
        folder.install(chapter)
    return root


def grade(chapter: Assignment, submissions: Path, root: Path, *options: str) -> Cost:
    return measure(
        PROGRAMS / "course", "grade", submissions, "--out", root, *options, cwd=release(chapter, root)
    )


def marks(root: Path) -> dict[tuple[str, str], float | None]:
    """By student and exercise."""
    return {
        (result["student"], name): exercise["score"]
        for result in json.loads((root / "results.json").read_bytes())
        for name, exercise in result["exercises"].items()
    }


def compare(chapter: Assignment, size: int = CLASS_SIZE, stock_sample: int = STOCK_SAMPLE) -> Comparison:
    """It stops if the two graders give different marks."""
    with tempfile.TemporaryDirectory() as scratch:
        submissions, our_root, stock_root = (Path(scratch, name) for name in ("class", "ours", "stock"))
        write_realistic_class(chapter, submissions, size)
        notebooks = sorted(submissions.glob("*/*.ipynb"))
        megabytes = sum(path.stat().st_size for path in notebooks) / size / 1e6
        ours = grade(chapter, submissions, our_root)
        stock_seconds, stock_cpu_seconds = _stock_times(chapter, notebooks, stock_root, stock_sample)
        sample = [folder.name for folder in (stock_root / "submitted").iterdir()]
        if differences := list(_differing_marks(chapter, our_root, stock_root, sample)):
            sys.exit("\n".join(["The marks differ:", *differences]))
    return Comparison(chapter.name, megabytes, ours, stock_seconds, stock_cpu_seconds)


def _stock_times(
    chapter: Assignment, notebooks: Sequence[Path], root: Path, sample_size: int
) -> tuple[float, float]:
    """Wall and CPU time for all the notebooks, estimated from the first with `%timeit` and the first without.

    That magic can double stock's time, so a small sample of the whole class would depend on luck.
    """

    def autograde(new: Sequence[Path]) -> NDArray[np.float64]:
        for path in new:
            shutil.copytree(path.parent, root / "submitted" / path.parent.name / chapter.name)
        cost = measure(PROGRAMS / "nbgrader", "autograde", chapter.name, cwd=root)
        return np.array([cost.seconds, cost.cpu_seconds])

    release(chapter, root)
    groups = defaultdict(list)
    for path in notebooks:
        groups[b"%timeit" in path.read_bytes()].append(path)
    runs = [
        (autograde(group[:sample_size]), len(group) / len(group[:sample_size])) for group in groups.values()
    ]
    start = autograde([])  # with nothing new to grade
    seconds, cpu_seconds = start + sum(scale * (run - start) for run, scale in runs)
    return seconds, cpu_seconds


def _differing_marks(chapter: Assignment, ours: Path, stock: Path, students: Sequence[str]) -> Iterator[str]:
    our_marks = marks(ours)
    with Gradebook(f"sqlite:///{stock / 'gradebook.db'}") as gradebook:
        for student in students:
            for name in chapter.points:
                theirs = gradebook.find_grade(check_id(name), chapter.name, chapter.name, student).auto_score
                if our_marks[student, name] != theirs:
                    yield f"{student} {name}: {our_marks[student, name]} here, {theirs} in nbgrader"


def print_table(comparisons: Sequence[Comparison], size: int = CLASS_SIZE) -> None:
    titles = ("MB each", "Time, s", "CPU, s", "Stock, s", "Times stock", "By CPU")
    heading(f"{size} notebooks on {usable_cores()} cores", *titles)
    for found in comparisons:
        ours, by_cpu = found.ours, found.stock_cpu_seconds / found.ours.cpu_seconds
        times = (ours.seconds, ours.cpu_seconds, found.stock_seconds)
        row(found.chapter, found.megabytes_a_notebook, *times, round(found.times_stock), round(by_cpu))


def main(
    chapters: Annotated[list[int] | None, typer.Argument(help="Their numbers. By default, all.")] = None,
    size: int = CLASS_SIZE,
    stock_sample: int = STOCK_SAMPLE,
) -> None:
    chosen = [chapter for chapter in graded_chapters() if not chapters or int(chapter.name[:2]) in chapters]
    print_table([compare(chapter, size, stock_sample) for chapter in chosen], size)


if __name__ == "__main__":
    typer.run(main)
