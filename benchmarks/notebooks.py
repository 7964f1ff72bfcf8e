"""The notebooks' set-up, Run All and size in a real kernel, against another checkout in the same run.

Run: python -m benchmarks.notebooks BASELINE [chapter number ...]
BASELINE is a checkout of an earlier commit, with its own .venv.
"""

import copy
import json
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from course import COURSE
from grader.notebooks import catalogue

ROUNDS = 3
LOOPS_CHAPTER = "02_learning_systems"


@dataclass
class Cost:
    # By cell id.
    seconds: dict[str, float] = field(default_factory=dict)
    cpu_seconds: dict[str, float] = field(default_factory=dict)
    megabytes: float = 0


@dataclass(frozen=True)
class Checkout:
    root: Path
    python: Path

    def notebook(self, chapter: str, answers: dict[str, str] | None = None) -> nbformat.NotebookNode:
        notebook = nbformat.read(self.root / "notebooks" / f"{chapter}.ipynb", as_version=4)
        for cell in notebook.cells:
            cell.source = (answers or {}).get(cell.id, cell.source)
        return notebook

    def run(self, notebook: nbformat.NotebookNode) -> Cost:
        """The kernel's own start is left out."""
        cost = Cost()

        def tick(cell: Any, sign: int) -> None:
            used = psutil.Process(manager.provisioner.pid).cpu_times()  # type: ignore[union-attr]
            for table, now in ((cost.seconds, time.perf_counter()), (cost.cpu_seconds, sum(used[:2]))):
                table[cell.id] = table.get(cell.id, 0) + sign * now

        with tempfile.TemporaryDirectory() as scratch:
            command = [str(self.python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
            Path(scratch, "timed").mkdir()
            Path(scratch, "timed", "kernel.json").write_text(json.dumps({"argv": command}))
            specs = KernelSpecManager(kernel_dirs=[scratch])
            manager = AsyncKernelManager(kernel_name="timed", kernel_spec_manager=specs)
            NotebookClient(
                notebook,
                km=manager,
                timeout=900,
                resources={"metadata": {"path": scratch}},
                on_cell_execute=lambda cell, **_: tick(cell, -1),
                on_cell_executed=lambda cell, **_: tick(cell, +1),
            ).execute(cleanup_kc=True)
        cost.megabytes = len(nbformat.writes(notebook).encode()) / 1e6
        return cost

    def median_run(self, notebook: nbformat.NotebookNode) -> Cost:
        costs = [self.run(copy.deepcopy(notebook)) for _ in range(ROUNDS)]
        return sorted(costs, key=lambda cost: sum(cost.seconds.values()))[ROUNDS // 2]

    def set_up(self, chapter: str) -> Cost:
        notebook = self.notebook(chapter)
        notebook.cells = [cell for cell in notebook.cells if cell.id == "setup"]
        return self.median_run(notebook)


def written_as_loops(chapter: str) -> dict[str, str]:
    """Each exercise's first alternative, which is the plain one with loops."""
    exercises = catalogue.assignment(COURSE, chapter).exercises
    return {name: exercise.source(exercise.alternatives[0]) for name, exercise in exercises.items()}


def row(work: str, *costs: Cost) -> None:
    wall, cpu = ([sum(getattr(cost, kind).values()) for cost in costs] for kind in ("seconds", "cpu_seconds"))
    columns = [f"{before:.2f} | {after:.2f} | {after / before:.2f}" for before, after in (wall, cpu)]
    print(f"| {work} | {' | '.join(columns)} |", flush=True)


def main() -> None:
    other = Path(sys.argv[1]).resolve()
    both = Checkout(other, other / ".venv/bin/python"), Checkout(COURSE.root, Path(sys.executable))
    chapters = [
        name for name in catalogue.chapter_names(COURSE)[1:6] if name.startswith(tuple(sys.argv[2:]) or "")
    ]
    print("| Work | Baseline, s | Now, s | Ratio | Baseline, CPU s | Now, CPU s | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    row(f"set-up cell, {chapters[0]}", *(each.set_up(chapters[0]) for each in both))
    sizes = []
    for chapter in chapters:
        if not (other / "notebooks" / f"{chapter}.ipynb").exists():
            now = both[1].median_run(both[1].notebook(chapter))
            seconds = sum(now.seconds.values())
            sizes.append(f"{chapter}, which the baseline lacks: {seconds:.1f} s, {now.megabytes:.1f} MB")
            continue
        before, now = (each.median_run(each.notebook(chapter)) for each in both)
        row(f"Run All, untouched, {chapter}", before, now)
        sizes.append(
            f"{chapter} on disk: {before.megabytes:.1f} MB in the baseline, {now.megabytes:.1f} MB now"
        )
        if chapter == LOOPS_CHAPTER:
            loops = both[1].median_run(both[1].notebook(chapter, written_as_loops(chapter)))
            row("the same with loops, against today's untouched", now, loops)
    print("", *sizes, sep="\n")


if __name__ == "__main__":
    main()
