"""A small class to mark, `course review` as a process of its own, and its page in a browser."""

import json
import re
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup
from playwright.sync_api import expect

from grader.marking.classroom import alias
from tests.support.students import CHAPTER, answered, handed_out, right

QUESTION = "equalize_twice"
HOSTILE = '<script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">'
# Each student's mistake in heq, and their written answer.
ANSWERS = {
    "ann": (None, "Nothing changes, because the order of the levels is kept. A night sky gets worse."),
    "bob": ("truncates", "I do not know."),
    "cat": ("truncates", f"The contrast grows each time, as $c_2 > c_1$. {HOSTILE}"),
    "dan": ("truncates", "I do not  know.\n"),
    "eve": (
        "times_256",
        "Nothing changes, since the order of the levels is kept. A page of text gets worse.",
    ),
    "flo": (None, "The contrast grows a little each time."),
}


def hand_in(student, mistake, written, file_name="week3.ipynb", **cells):
    heq, answers = CHAPTER.declared["heq"], right("histogram", "heq") | {QUESTION: written} | cells
    if mistake:
        answers["heq"] = heq.source(next(known.function for known in heq.mistakes if known.name == mistake))
    Path("class", student).mkdir(parents=True, exist_ok=True)
    Path("class", student, file_name).write_text(answered(handed_out("week3"), answers), encoding="utf-8")


def results():
    return {entry["student"]: entry for entry in json.loads(Path("grading/results.json").read_bytes())}


def feedback(student):
    page = Path("grading/feedback", student, "week3/week3.html").read_text(encoding="utf-8")
    return BeautifulSoup(page, "html.parser")


class Client:
    """Asks the server as its pages do."""

    def __init__(self, link, tls=None):
        self.link = link
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
        self.opener = urllib.request.build_opener(*handlers)

    def ask(self, address, body=None):
        request = urllib.request.Request(
            self.link + address, None if body is None else json.dumps(body).encode()
        )
        try:
            with self.opener.open(request) as reply:
                return reply.read().decode()
        except urllib.error.HTTPError as error:
            raise ValueError(f"{error.code} {error.read().decode()}") from None

    def page(self, address):
        return BeautifulSoup(self.ask(address), "html.parser")

    def send(self, action, **fields):
        body = {"action": action, "tab": "", "alone": False, "notebook": "week3", **self.at, **fields}
        self.reply = json.loads(self.ask("sheet", body))
        self.sheet = sheet = BeautifulSoup(self.reply["html"], "html.parser").div
        self.at = {"part": sheet["data-part"], "rubric": sheet["data-rubric"]}
        self.at["seen"] = json.loads(sheet.get("data-seen", "{}"))
        return self

    def open(self, student=None, part=QUESTION, **fields):
        self.at = {"part": part, "seen": {alias(student): ""} if student else {}}
        return self.send("open", **fields)

    def save(self, items=None, typed="", comment="", action="save"):
        return self.send(action, entry={"items": items and list(items), "typed": typed, "comment": comment})

    def undo(self, choice=None):
        """With a choice, it answers the question that the last call was asked."""
        answer = {"choice": choice, **self.undone} if choice else {}
        self.undone = json.loads(self.ask("undo", answer))
        return self.undone

    def revalue(self, *points):
        items = [{"id": str(at), "text": f"Item {at}", "points": worth} for at, worth in enumerate(points, 1)]
        self.ask("do/rubric", {"notebook": "week3", **self.at, "items": items})

    def mark_group(self, **fields):
        form = self.page("code?notebook=week3&part=heq").select_one(".group form")
        self.ask("do/group", {field["name"]: field["value"] for field in form.select("input")} | fields)


@dataclass
class Server:
    process: subprocess.Popen
    # The instructor's first.
    links: list[str]

    @property
    def port(self):
        return re.search(r":(\d+)/", self.links[0])[1]


@contextmanager
def review(folder, *options, port=0):
    command = [sys.executable, "-m", "course", "review", folder, "--no-open", f"--port={port}", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            links = []
            while (line := process.stdout.readline()) and "Ctrl+C" not in line:
                links += re.findall(r"https?://\S+", line)
            assert links, "the server did not start"
            yield Server(process, links)
        finally:
            process.terminate()
            process.communicate(timeout=600)


def press(page, *keys):
    """Presses the keys, or types the texts in lists, and waits for the sheet that they lead to."""
    for key in keys:
        if isinstance(key, list):
            page.keyboard.type(*key)
        else:
            page.keyboard.press(key)
    expect(page.locator("[aria-busy]")).to_have_count(0, timeout=60_000)


def start_marking(page, link):
    page.goto(link)
    expect(page.get_by_text("Start marking")).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_selector("#sheet")
