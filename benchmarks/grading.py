"""`course grade` against stock `nbgrader autograde`, on a realistic class. Run it on a quiet machine."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from nbgrader.api import Gradebook

from benchmarks.costs import PROGRAMS, Cost, measure
from benchmarks.realistic_class import write_realistic_class
from benchmarks.tables import heading, row
from course import COURSE
from grader.grading.pools import usable_cores
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import check_id
from grader.records.folder import CourseFolder

CLASS_SIZE, STOCK_SAMPLE = 100, 3


@dataclass(frozen=True)
class Comparison:
    chapter: str
    megabytes_a_notebook: float
    ours: Cost
    # For the whole class, scaled up from its first students.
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
        sample = write_realistic_class(chapter, submissions, size)[:stock_sample]
        megabytes = sum(path.stat().st_size for path in submissions.glob("*/*.ipynb")) / size / 1e6
        ours = grade(chapter, submissions, our_root)

        release(chapter, stock_root)
        for student in sample:
            shutil.copytree(submissions / student, stock_root / "submitted" / student / chapter.name)
        # The second run finds nothing to grade, so it shows what starting costs.
        stock, start = (
            measure(PROGRAMS / "nbgrader", "autograde", chapter.name, cwd=stock_root) for _ in "12"
        )
        if differences := list(_differing_marks(chapter, our_root, stock_root, sample)):
            sys.exit("\n".join(["The marks differ:", *differences]))
    scale = size / len(sample)
    return Comparison(
        chapter.name,
        megabytes,
        ours,
        start.seconds + scale * (stock.seconds - start.seconds),
        start.cpu_seconds + scale * (stock.cpu_seconds - start.cpu_seconds),
    )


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
