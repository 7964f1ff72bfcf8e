"""The notebooks' set-up, Run All and size in a real kernel, against version 0.1 in the same run.

Run: python -m benchmarks.notebooks [chapter number ...]
"""

import copy
import json
import math
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from benchmarks import baselines
from course import COURSE
from grader.notebooks import catalogue

ROUNDS = 3
SET_UP_CHAPTER, LOOPS_CHAPTER = "01_image_processing", "02_learning_systems"


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0


@dataclass(frozen=True)
class Comparison:
    """One chapter's Run All. `before` is None if the baseline lacks the chapter."""

    chapter: str
    before: Cost | None
    now: Cost

    @property
    def ratio(self) -> float:
        return self.now.seconds / self.before.seconds if self.before else math.nan


@dataclass(frozen=True)
class Checkout:
    root: Path

    def has(self, chapter: str) -> bool:
        return (self.root / "notebooks" / f"{chapter}.ipynb").exists()

    def notebook(self, chapter: str, answers: dict[str, str] | None = None) -> nbformat.NotebookNode:
        notebook = nbformat.read(self.root / "notebooks" / f"{chapter}.ipynb", as_version=4)
        for cell in notebook.cells:
            cell.source = (answers or {}).get(cell.id, cell.source)
        return notebook

    def run(self, notebook: nbformat.NotebookNode) -> Cost:
        """The kernel's own start is left out."""
        cost = Cost()

        def add_clocks(sign: int) -> None:
            used = psutil.Process(manager.provisioner.pid).cpu_times()  # type: ignore[union-attr]
            cost.seconds += sign * time.perf_counter()
            cost.cpu_seconds += sign * (used.user + used.system)

        with tempfile.TemporaryDirectory() as scratch:
            command = [
                sys.executable,
                "-m",
                "ipykernel_launcher",
                "-f",
                "{connection_file}",
                "--log-level=ERROR",
            ]
            Path(scratch, "timed").mkdir()
            Path(scratch, "timed", "kernel.json").write_text(json.dumps({"argv": command}))
            specs = KernelSpecManager(kernel_dirs=[scratch])
            manager = AsyncKernelManager(kernel_name="timed", kernel_spec_manager=specs)
            NotebookClient(
                notebook,
                km=manager,
                timeout=900,
                resources={"metadata": {"path": scratch}},
                on_cell_execute=lambda **_: add_clocks(-1),
                on_cell_executed=lambda **_: add_clocks(+1),
            ).execute(cleanup_kc=True, env=os.environ | {"PYTHONPATH": str(self.root)})
        cost.megabytes = len(nbformat.writes(notebook).encode()) / 1e6
        return cost

    def set_up_cell(self, chapter: str) -> nbformat.NotebookNode:
        notebook = self.notebook(chapter)
        notebook.cells = [cell for cell in notebook.cells if cell.id == "setup"]
        return notebook


THIS = Checkout(COURSE.root)


def median_costs(*runs: tuple[Checkout, nbformat.NotebookNode]) -> list[Cost]:
    """The notebooks take turns, so that a change in the machine's load meets them all."""
    rounds = [[checkout.run(copy.deepcopy(notebook)) for checkout, notebook in runs] for _ in range(ROUNDS)]
    return [sorted(costs, key=lambda cost: cost.seconds)[ROUNDS // 2] for costs in zip(*rounds, strict=True)]


def measure(baseline: Path, chapters: Sequence[str] = ()) -> list[Comparison]:
    """Run All of the untouched notebooks. `chapters` are numbers such as "03", and none means all five."""
    earlier, rows = Checkout(baseline.resolve()), []
    for chapter in catalogue.chapter_names(COURSE)[1:6]:
        if chapter.startswith(tuple(chapters) or ""):
            checkouts = [THIS, earlier] if earlier.has(chapter) else [THIS]
            now, *before = median_costs(*((checkout, checkout.notebook(chapter)) for checkout in checkouts))
            rows.append(Comparison(chapter, before[0] if before else None, now))
    return rows


def written_as_loops(chapter: str) -> dict[str, str]:
    """Each exercise's first alternative, which is the plain one with loops."""
    exercises = catalogue.assignment(COURSE, chapter).exercises
    return {name: exercise.source(exercise.alternatives[0]) for name, exercise in exercises.items()}


def print_row(work: str, before: Cost | None, now: Cost) -> None:
    columns = []
    for kind in ("seconds", "cpu_seconds", "megabytes"):
        old, new = getattr(before, kind, None), getattr(now, kind)
        columns.append(f"{old:.2f} | {new:.2f} | {new / old:.2f}" if old else f"| {new:.2f} |")
    print(f"| {work} | {' | '.join(columns)} |", flush=True)


def print_table(earlier: Checkout, chapters: Sequence[str]) -> None:
    units = (f"Baseline, {unit} | Now, {unit} | Ratio" for unit in ("s", "CPU s", "MB"))
    print(f"| Work | {' | '.join(units)} |\n|---|{'--:|' * 9}")
    set_up_cells = ((checkout, checkout.set_up_cell(SET_UP_CHAPTER)) for checkout in (earlier, THIS))
    print_row(f"set-up cell, {SET_UP_CHAPTER}", *median_costs(*set_up_cells))
    for row in measure(earlier.root, chapters):
        print_row(f"Run All, untouched, {row.chapter}", row.before, row.now)
        if row.chapter == LOOPS_CHAPTER:
            (loops,) = median_costs((THIS, THIS.notebook(row.chapter, written_as_loops(row.chapter))))
            print_row("the same with loops, against today's untouched", row.now, loops)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(Checkout(baselines.unpack("0.1", Path(folder))), sys.argv[1:])
