"""From Enter to the next answer, against Ctrl+. in stock formgrader. Run it on a quiet machine."""

import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import typer
from playwright.sync_api import Page

from course import COURSE
from grader.notebooks import catalogue
from grader.records.folder import CourseFolder
from grader.teaching.synthetic import write_class
from grader.teaching.synthetic_answers import course_phrases
from tests.support.lab import chromium, free_port, wait_until_up
from tests.support.marking import review, start_marking

NAME, QUESTION = "week3", "why_encode"
FIGURE_BYTES = 50_000
# Until the frame that shows the next answer has been drawn.
TIME_OURS = """() => { window.shown = new Promise(done => addEventListener("keydown", ({timeStamp}) => {
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
    }).observe(document.querySelector("#workspace"), {childList: true});
}, {once: true, capture: true})) }"""
# Formgrader's next page is another document, so the key's time is handed on.
TIME_THEIRS = """
window.MathJax = {Hub: {Config() {}, Queue() {}, Startup: {signal: {Interest() {}}}}};
addEventListener("keydown", () => { sessionStorage.pressed = Date.now() }, true);
const watch = setInterval(() => {
    if (window.formgrader?.grades?.loaded && formgrader.comments?.loaded) {
        clearInterval(watch);
        window.ready = {after: Date.now() - sessionStorage.pressed};
    }
}, 2);"""


def graded_class(scratch: Path, size: int) -> Path:
    def course(line: str) -> None:
        subprocess.run(
            [sys.executable, "-m", "course", *line.split()],
            cwd=scratch,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    course(f"release 1 --sections 6-7 --name {NAME}")
    known = CourseFolder(scratch / "grading").assignments(catalogue.assignments(COURSE))
    by_name = {assignment.name: assignment for assignment in known}
    week = replace(by_name[NAME], declared=by_name[by_name[NAME].chapter].declared)
    write_class(week, scratch / "class", size, figure_bytes=FIGURE_BYTES, phrases=course_phrases(COURSE))
    course("grade class")
    return scratch / "grading"


def time_ours(page: Page, folder: Path, presses: int) -> list[float]:
    times = []
    with review(folder) as server:
        start = time.perf_counter()
        start_marking(page, server.links[0])
        print(f"from the address to the first answer: {time.perf_counter() - start:.1f} s")
        for _ in range(presses):
            page.keyboard.press("1")
            page.evaluate(TIME_OURS)
            page.keyboard.press("Enter")
            times.append(page.evaluate("window.shown"))
            page.wait_for_selector("#answer")
            page.wait_for_timeout(200)
    return times


@contextmanager
def formgrader(folder: Path) -> Iterator[tuple[str, str]]:
    """Its address and token."""
    port, token = free_port(), secrets.token_hex(8)
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--no-browser", "--allow-root"]
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(folder.parent / "runtime")}
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", *options]
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until_up(f"http://127.0.0.1:{port}/api", server)
            yield f"http://127.0.0.1:{port}", token
        finally:
            server.terminate()


def time_theirs(page: Page, folder: Path, presses: int) -> list[float]:
    with CourseFolder(folder).reading() as db:
        first, mark = db.execute(
            "SELECT notebook_id, manual_score FROM grade WHERE manual_score NOT NULL"
        ).fetchone()
        (lowest,) = db.execute("SELECT min(id) FROM submitted_notebook").fetchone()
    # Formgrader would fetch MathJax from the internet. It gets an empty one, and is spared the wait.
    browser = page.context.new_cdp_session(page)
    browser.send("Network.enable")
    browser.send("Network.setBlockedURLs", {"urls": ["https://*"]})
    page.add_init_script(TIME_THEIRS)
    times = []
    with formgrader(folder) as (address, token):
        page.goto(f"{address}/api/status?token={token}")
        page.goto(f"{address}/formgrader/submissions/{first}/")
        page.wait_for_function("window.ready")
        if float(page.input_value(f"#{QUESTION}")) != mark:
            sys.exit("Formgrader does not show the mark that our page saved.")
        page.goto(f"{address}/formgrader/submissions/{lowest}/")
        page.wait_for_function("window.ready")
        for _ in range(presses):
            with page.expect_navigation():
                page.keyboard.press("Control+.")
            times.append(page.wait_for_function("window.ready").json_value()["after"])
    return times


def main(size: int = 1000, presses: int = 30) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = graded_class(Path(scratch), size)
        with chromium() as page:
            ours, theirs = time_ours(page, folder, presses), time_theirs(page, folder, presses)
    for name, times in (("course review", ours), ("formgrader", theirs)):
        print(f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")
    ratio = statistics.median(theirs) / statistics.median(ours)
    print(f"{size} students, {presses} presses: {ratio:.1f} times as fast")


if __name__ == "__main__":
    typer.run(main)
