"""`course grade` against stock `nbgrader autograde`, on a realistic class. Run it on a quiet machine."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import typer
from nbgrader.api import Gradebook

from benchmarks.realistic_class import HABITS, write_realistic_class
from course import COURSE
from grader.grading.pools import usable_cores
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.notebooks.cells import check_id
from grader.records.folder import CourseFolder

PROGRAMS = Path(sys.executable).parent


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    # Of all its processes together, shared pages counted once.
    peak_bytes: int


def measure(*command: str | Path, cwd: Path) -> Cost:
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    before, start, peak = os.times(), time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, cwd=cwd, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(map(memory, [process, *process.children(recursive=True)])))
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=1)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode(errors="replace"))
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.perf_counter() - start, cpu, peak)


def memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return 0


def grade(folder: Path) -> Cost:
    return measure(PROGRAMS / "course", "grade", "class", "--out", "graded", cwd=folder)


def run_stock(chapter: Assignment, folder: Path, students: list[str]) -> tuple[Cost, Cost]:
    """The cost of grading these students, and of a second run that only starts and skips them."""
    stock = CourseFolder(folder / "stock")
    with stock.locked("grade"):
        stock.install(chapter)
    for student in students:
        shutil.copytree(folder / "class" / student, stock.root / "submitted" / student / chapter.name)
    command = (PROGRAMS / "nbgrader", "autograde", chapter.name)
    return measure(*command, cwd=stock.root), measure(*command, cwd=stock.root)


def differing_marks(chapter: Assignment, folder: Path, students: list[str]) -> list[str]:
    results = {each["student"]: each for each in json.loads((folder / "graded/results.json").read_bytes())}
    with Gradebook(f"sqlite:///{folder / 'stock/gradebook.db'}") as gradebook:
        return [
            f"{student} {name}: {ours} here, {theirs.auto_score} in nbgrader"
            for student in students
            for name in chapter.points
            for theirs in [gradebook.find_grade(check_id(name), chapter.name, chapter.name, student)]
            if (ours := results[student]["exercises"][name]["score"]) != theirs.auto_score
        ]


def against_stock(chapter: Assignment, folder: Path, size: int, sample_size: int) -> None:
    """Stock's time for the class is scaled up from its time for the first students."""
    students = write_realistic_class(chapter, folder / "class", size)
    megabytes = next(folder.glob("class/*/*.ipynb")).stat().st_size / 1e6
    ours, sample = grade(folder), students[:sample_size]
    grading, starting = run_stock(chapter, folder, sample)
    each = (grading.seconds - starting.seconds) / len(sample)
    each_cpu = (grading.cpu_seconds - starting.cpu_seconds) / len(sample)
    ratio = (starting.seconds + each * size) / ours.seconds
    cpu_ratio = (starting.cpu_seconds + each_cpu * size) / ours.cpu_seconds
    row(chapter.name, megabytes, ours.seconds, ours.cpu_seconds, each, ratio, cpu_ratio)
    if differences := differing_marks(chapter, folder, sample):
        sys.exit("\n".join(["The marks differ:", *differences]))


def cost_of(chapter: Assignment, folder: Path, size: int, habits: list[str] | None = None) -> Cost:
    """Every student has the `habits`; without them, the class is the usual mix."""
    if habits is None:
        write_realistic_class(chapter, folder / "class", size)
    else:
        write_realistic_class(chapter, folder / "class", size, habits, share=1)
    cost = grade(folder)
    shutil.rmtree(folder)
    return cost


def heading(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")


def row(title: str, *numbers: float) -> None:
    print(f"| {title} | {' | '.join(f'{each:.1f}' for each in numbers)} |", flush=True)


def main(
    size: int = 100, stock_sample: int = 4, habit_size: int = 30, small: int = 30, only: str = ""
) -> None:
    """A size of 0 leaves its table out. `small` is the class that is compared with ten times itself.

    `only` lists chapters by their digits, as 13.
    """
    chapters = [each for each in catalogue.assignments(COURSE) if len(each.points) > 1]
    chapters = [chapter for chapter in chapters if not only or chapter.name[1] in only]
    print(f"{usable_cores()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        if size:
            titles = ("MB each", "Time, s", "CPU, s", "Stock, s a notebook", "Times stock", "By CPU")
            heading(f"{size} notebooks", *titles)
            for chapter in chapters:
                against_stock(chapter, folder, size, stock_sample)
                shutil.rmtree(folder)
        if habit_size:
            heading(f"{habit_size} notebooks, all with", "Time, s", "CPU, s", "Times the CPU without")
            plain = cost_of(chapters[0], folder, habit_size, [])
            row("no habit", plain.seconds, plain.cpu_seconds, 1)
            for habit in HABITS:
                cost = cost_of(chapters[0], folder, habit_size, [habit])
                row(habit, cost.seconds, cost.cpu_seconds, cost.cpu_seconds / plain.cpu_seconds)
        if small:
            heading("Notebooks", "Time, s", "Times as long", "Peak memory, MB")
            costs = {count: cost_of(chapters[0], folder, count) for count in (small, 10 * small)}
            for count, cost in costs.items():
                row(str(count), cost.seconds, cost.seconds / costs[small].seconds, cost.peak_bytes / 1e6)


if __name__ == "__main__":
    typer.run(main)
