"""`course grade` against stock `nbgrader autograde` and the bare computation, on ordinary assignments."""

import shutil
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import matplotlib.pyplot as plt
import nbformat
import typer

from benchmarks import waves, weather
from benchmarks.costs import PROGRAMS, measure
from grader.grading.pools import usable_cores
from grader.notebooks.cells import grade_id, roles


def bare_seconds(root: Path, name: str) -> float:
    """CPU time for a notebook's cells under `exec`, with the libraries loaded and no figure rendered."""
    (source,) = (root / "source" / name).glob("*.ipynb")
    cells = nbformat.read(source, as_version=4).cells
    tests = {grade_id(cell): cell.source for cell in cells if roles(cell).get("locked")}
    notebooks = [nbformat.read(path, as_version=4) for path in sorted(root.glob("submitted/*/*/*.ipynb"))]
    plt.switch_backend("agg")

    def run(notebook: Any) -> None:
        namespace: dict[str, Any] = {"print": str}
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            with suppress(Exception):
                exec(tests.get(grade_id(cell), cell.source).replace("plt.show()", ""), namespace)
            plt.close("all")

    with chdir(source.parent):
        run(notebooks[0])
        started = time.process_time()
        for notebook in notebooks:
            run(notebook)
    return (time.process_time() - started) / len(notebooks)


def compare(assignment: ModuleType, scratch: Path, size: int, stock_sample: int) -> None:
    """Stock's time for the class is scaled up from its time for the first students."""
    ours, stock, name = scratch / "ours", scratch / "stock", assignment.NAME
    assignment.write_source(ours)
    weather.nbgrader(ours, "generate_assignment", name)
    shutil.copytree(ours, stock)
    assignment.write_class(ours, size)
    assignment.write_class(stock, stock_sample)

    cost = measure(PROGRAMS / "course", "grade", "submitted", "--out", ".", cwd=ours)
    # The second run only starts, and skips them all.
    grading, starting = (measure(PROGRAMS / "nbgrader", "autograde", name, cwd=stock) for _ in range(2))
    stock_seconds = starting.seconds + (grading.seconds - starting.seconds) * size / stock_sample
    stock_cpu = starting.cpu_seconds + (grading.cpu_seconds - starting.cpu_seconds) * size / stock_sample
    per_notebook = (bare_seconds(stock, name), cost.cpu_seconds / size, stock_cpu / size)
    ratios = (stock_cpu / cost.cpu_seconds, stock_seconds / cost.seconds)
    print(
        f"| {name} |",
        *(f"{cpu:.2f} |" for cpu in per_notebook),
        *(f"{ratio:.1f} |" for ratio in ratios),
        flush=True,
    )

    found, expected = weather.automatic_scores(ours), weather.automatic_scores(stock)
    if differing := [cell for cell, score in expected.items() if found[cell] != score]:
        sys.exit(f"The marks differ: {differing}")


def main(size: int = 100, stock_sample: int = 6) -> None:
    print(f"{usable_cores()} cores\n")
    print(f"| {size} notebooks | Bare, CPU s each | Ours | Stock | Times stock, by CPU | By throughput |")
    print("|---|--:|--:|--:|--:|--:|")
    for assignment in (weather, waves):
        with tempfile.TemporaryDirectory() as scratch:
            compare(assignment, Path(scratch), size, stock_sample)


if __name__ == "__main__":
    typer.run(main)
