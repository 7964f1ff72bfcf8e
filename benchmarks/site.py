"""The website: what a build costs after one edit, a page's first load, and a move in a recorded explorer.

Run: python -m benchmarks.site [SITE]. Given the folder of a built site, it times the pages of that one.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from playwright.sync_api import Page

from benchmarks.tables import heading, row
from course import COURSE
from grader.files import write_whole
from grader.notebooks import catalogue
from tests.support.lab import chromium

CHAPTERS = ("00_start_here", "01_image_processing")
TEXT = "solutions/01_image_processing.md"
FIRST = "(the first build)"
# What is edited: the file, a piece of it, and what that becomes.
EDITS = {
    "nothing": (TEXT, "", ""),
    "prose": (TEXT, "*Study time:", "Take notes. *Study time:"),
    "a slide": ("solutions/slides/week2.md", "\n@notes", "\nTake notes.\n\n@notes"),
    "a code cell": (TEXT, "\nshow(", "\nprint('More')\nshow("),
    "an explorer": (
        "course/image_processing/explorers/waves.py",
        "def grating() -> Explorer:\n",
        'def grating() -> Explorer:\n    "Edited."\n',
    ),
}
LOG_CELLS = """
def _log(info):
    with open({log!r}, "a") as log:
        print(__import__("json").dumps(info.raw_cell), file=log)

get_ipython().events.register("pre_run_cell", _log)
"""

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


@dataclass(frozen=True)
class Rebuild:
    seconds: float
    # The chapters whose cells a kernel ran, and the explorers that it recorded.
    chapters: list[str]
    recordings: list[str]


def rebuilds(edits: Iterable[str] = EDITS, folder: Path | None = None) -> dict[str, Rebuild]:
    """Types `course build --html` in a copy of the course with two chapters, and again after each edit.

    The first build is under FIRST. With `folder`, the copy and its site stay there.
    """
    with tempfile.TemporaryDirectory() as scratch:
        root = folder or Path(scratch, "course")
        _copy_two_chapters(root)
        measured = {FIRST: _build(root, Path(scratch))}
        for edit in edits:
            file, old, new = EDITS[edit]
            text = (root / file).read_text(encoding="utf-8")
            assert old in text, edit
            (root / file).write_text(text.replace(old, new, 1), encoding="utf-8")
            measured[edit] = _build(root, Path(scratch))
    return measured


def _copy_two_chapters(root: Path) -> None:
    dropped = [name for name in catalogue.chapter_names(COURSE) if name not in CHAPTERS]
    patterns = [pattern for name in dropped for pattern in (f"{name}.*", name.partition("_")[2])]
    for name in ("course", "solutions", "notebooks", "data"):
        shutil.copytree(COURSE.root / name, root / name, ignore=shutil.ignore_patterns(*patterns))
    for deck in (root / "solutions/slides").glob("*.md"):
        if re.search(r"(?m)^@from (?![01]\b)", deck.read_text(encoding="utf-8")):
            deck.unlink()
    # Checks that passed are remembered by content, in the user's cache. No earlier build has seen this.
    with (root / "course/__init__.py").open("a", encoding="utf-8") as package:
        package.write(f'"{uuid.uuid4()}"\n')


def _build(root: Path, ipython: Path) -> Rebuild:
    """Each kernel logs the cells that it runs, so the build is not asked what it did."""
    log = ipython / "cells.jsonl"
    log.write_text("")
    write_whole(ipython / "profile_default/startup/log.py", LOG_CELLS.format(log=str(log)).encode())
    start = time.perf_counter()
    command = [sys.executable, "-m", "course", "build", "--html"]
    environment = os.environ | {"IPYTHONDIR": str(ipython)}
    subprocess.run(command, cwd=root, env=environment, check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    ran = [json.loads(line) for line in log.read_text().splitlines()]
    setups = {
        name: cell.source
        for name in CHAPTERS
        for cell in catalogue.assignment(COURSE, name).source.cells
        if cell.id == "setup"
    }
    recordings = re.findall(r"_record\(lambda: explorers\.(\w+)", "".join(ran))
    return Rebuild(seconds, [name for name in CHAPTERS if setups[name] in ran], recordings)


def time_page(page: Page, path: Path) -> None:
    asked: set[str] = set()
    page.on("request", lambda request: asked.add(request.url))
    page.goto(path.as_uri(), wait_until="networkidle")
    files = (url.removeprefix(f"{path.parent.as_uri()}/") for url in asked if url.startswith("file:"))
    megabytes = sum((path.parent / file).stat().st_size for file in files) / 1e6
    if times := page.evaluate(MOVES):
        row(path.stem, megabytes, len(times), median(times), max(times))


def main(site: Annotated[Path | None, typer.Argument()] = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        heading("Build after an edit to", "Seconds", "Chapters run", "Recordings")
        for edit, build in rebuilds(folder=Path(scratch)).items():
            row(edit, build.seconds, len(build.chapters), len(build.recordings))
        heading("Page", "First load, MB", "Moves", "Median, ms", "Slowest, ms")
        with chromium(1280, 720) as page:
            for path in sorted((site or Path(scratch, "site")).resolve().glob("[0-9]*.html")):
                time_page(page, path)


if __name__ == "__main__":
    typer.run(main)
