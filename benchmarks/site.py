"""The website: what a build costs after one edit, a page's first load, and a move in a recorded explorer.

Run: python -m benchmarks.site [FOLDER]. A folder that holds an earlier build spares the first one.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from playwright.sync_api import Page

from benchmarks.grading import heading, row
from course import COURSE
from grader.authoring.site.writing import write_site
from grader.notebooks import catalogue
from grader.notebooks.document import Node, new_cell
from tests.support.lab import chromium

# Steps each control of each explorer's first scene through its values, and times each up to the next frame.
MOVES = """async () => {
  const times = [];
  for (const figure of document.querySelectorAll(".recording")) {
    figure.scrollIntoView();
    const picture = figure.querySelector("img");
    await picture.decode();
    for (const input of figure.querySelectorAll(".scene :is(input, select)")) {
      const count = input.length ?? Number(input.max) + 1;
      for (let step = 1; step < count; step++) {
        await new Promise((done) => setTimeout(done, 50));
        const start = performance.now();
        input.value = (Number(input.value) + 1) % count;
        input.dispatchEvent(new Event("input", { bubbles: true }));
        await picture.decode();
        await new Promise(requestAnimationFrame);
        times.push(performance.now() - start);
      }
    }
  }
  return times;
}"""


def time_builds(site: Path) -> None:
    chapters = catalogue.assignments(COURSE)
    edited = chapters[1]
    heading("Build", "Seconds")
    edits = {"prose": new_cell("markdown", "More.", "more"), "a cell": new_cell("code", "1 + 1", "more")}
    for what, cell in {"": None, **edits}.items():
        if cell:
            chapters[1] = replace(edited, source=Node(edited.source, cells=[*edited.source.cells, cell]))
        start = time.perf_counter()
        write_site(COURSE, chapters, site, with_solutions=False)
        row(f"after adding {what} to {edited.name}" if cell else "the first", time.perf_counter() - start)


def time_page(page: Page, path: Path) -> None:
    asked: set[str] = set()
    page.on("request", lambda request: asked.add(request.url))
    page.goto(path.as_uri(), wait_until="networkidle")
    files = (url.removeprefix(f"{path.parent.as_uri()}/") for url in asked if url.startswith("file:"))
    megabytes = sum((path.parent / file).stat().st_size for file in files) / 1e6
    if times := page.evaluate(MOVES):
        row(path.stem, megabytes, len(times), median(times), max(times))


def main(folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = (folder or Path(scratch)).resolve()
        time_builds(site)
        heading("Page", "First load, MB", "Moves", "Median, ms", "Slowest, ms")
        with chromium(1280, 720) as page:
            for name in catalogue.chapter_names(COURSE):
                time_page(page, site / f"{name}.html")


if __name__ == "__main__":
    typer.run(main)
