"""How many cards help and how many mislead, by stored labels, and how long their checks take.

    python -m benchmarks.diagnosis ANSWERS.json                 the shares
    python -m benchmarks.diagnosis ANSWERS.json --unlabelled    each card that has no label yet, to be read
    python -m benchmarks.diagnosis --statements                 what each exercise asks for

ANSWERS.json is a list of objects with `exercise` and `source`, and optionally `origin`, which groups them,
and `right`. An exercise is the course's, or one of `list_exercises.py`. An answer runs beside NumPy and the
references of the exercises before it.

ANSWERS.labels.json maps a card's id to its `label` and `why`. The id is a digest of the answer and the whole
card, so a card that changes has no label until it is read again.
"""

import argparse
import hashlib
import json
import linecache
import re
import statistics
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from bs4 import BeautifulSoup
from threadpoolctl import threadpool_limits

from benchmarks.list_exercises import EXERCISES as LIST_EXERCISES
from course import COURSE
from grader.checks.calling import caller, quiet
from grader.checks.card import card_html
from grader.checks.diagnosing import diagnose, diagnose_on
from grader.checks.practice import chapters
from grader.checks.verdict import Verdict, judge
from grader.exercise import Exercise
from grader.notebooks import catalogue

LABELS = ("helps", "useless", "misleads")
COLUMNS = ["Origin", "Wrong answers", "Helps", "True but useless", "Misleads", "Passed", "Unlabelled"]
COLUMNS += ["Median CPU", "Worst"]


@dataclass
class Checked:
    answer: dict[str, Any]
    verdict: Verdict
    card: str
    seconds: float

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.answer['source']}\n{self.card}".encode()).hexdigest()[:12]


@cache
def _neighbours(name: str) -> dict[str, Exercise]:
    """The exercises of the same chapter, in their order."""
    return (
        LIST_EXERCISES
        if name in LIST_EXERCISES
        else dict(catalogue.assignment(COURSE, chapters(COURSE)[name]).declared)
    )


def namespace_of(answer: dict[str, Any]) -> dict[str, Any]:
    name, source = answer["exercise"], answer["source"]
    earlier = takewhile(lambda declared: declared.name != name, _neighbours(name).values())
    namespace = {
        "__name__": "__main__",
        "np": np,
        **{declared.name: declared.reference for declared in earlier},
    }
    linecache.cache["<answer>"] = (len(source), None, source.splitlines(keepends=True), "<answer>")
    with quiet():
        exec(compile(source, "<answer>", "exec"), namespace)
    return namespace


def solved_beside(name: str, namespace: dict[str, Any]) -> list[str]:
    """The other list exercises that the answer's cell solves. As in a notebook, they are not suspected."""
    others = (LIST_EXERCISES[other].practice for other in LIST_EXERCISES.keys() & namespace.keys() - {name})
    return [
        suite.spec.name for suite in others if judge(suite, caller(suite.spec, namespace)).status == "solved"
    ]


def check(answer: dict[str, Any]) -> Checked:
    """What `check` does in a notebook, card and all."""
    name, namespace = answer["exercise"], namespace_of(answer)
    practice = LIST_EXERCISES[name].practice if name in LIST_EXERCISES else None
    started = time.process_time()
    if practice:
        verdict = diagnose_on(practice, namespace, lambda: solved_beside(name, namespace))
    else:
        verdict = diagnose(COURSE, name, namespace)
    html = card_html(verdict, in_notebook=True)
    seconds = time.process_time() - started
    changes = "".join(f"\n[hint shows this change]\n{slip.mended}" for slip in verdict.slips)
    return Checked(answer, verdict, as_text(html) + changes, seconds)


def as_text(html: str) -> str:
    """All that the card holds, what is folded too."""
    card = BeautifulSoup(html, "html.parser")
    for code in card("code"):
        code.replace_with(f"`{code.text}`")
    for image in card("img"):
        image.replace_with(" [picture] ")
    for summary in card("summary"):
        summary.replace_with(f"[folded] {summary.text}\n")
    for row in card("tr"):
        statement, effect = (cell.text for cell in row("td"))
        row.replace_with(f"    {statement:56} | {effect}\n")
    for block in card("pre"):
        block.replace_with("".join(f"\n    {line}" for line in block.text.split("\n")))
    for block in card(["div", "details"]):
        block.append("\n")
    return re.sub(r"\n+", "\n", card.text).strip()


def report(origin: str, checks: list[Checked], labels: dict[str, str]) -> str:
    counts = Counter("passed" if done.verdict.status == "solved" else labels.get(done.id) for done in checks)
    shares = [f"{counts[label]} ({counts[label] / len(checks):.0%})" for label in (*LABELS, "passed", None)]
    seconds = [done.seconds for done in checks]
    times = f"{statistics.median(seconds):.2f} s | {max(seconds):.2f} s"
    return f"| {origin} | {len(checks)} | {' | '.join(shares)} | {times} |"


def read_labels(answers: Path) -> dict[str, str]:
    path = answers.with_suffix(".labels.json")
    stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    if unknown := {entry["label"] for entry in stored.values()} - set(LABELS):
        raise SystemExit(f"{path}: {min(unknown)!r} is none of {', '.join(LABELS)}.")
    return {card_id: entry["label"] for card_id, entry in stored.items()}


def print_statements() -> None:
    for name in [*chapters(COURSE), *LIST_EXERCISES]:
        if declared := _neighbours(name).get(name):
            print(declared.source_parts()[0], end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--unlabelled", action="store_true", help="print the cards that have no label")
    parser.add_argument("--cards", action="store_true", help="print every wrong answer's card")
    parser.add_argument("--statements", action="store_true", help="print each exercise's stub, and stop")
    options = parser.parse_args()
    if options.statements:
        return print_statements()
    answers = [answer for path in options.files for answer in json.loads(path.read_text(encoding="utf-8"))]
    labels = {card_id: label for path in options.files for card_id, label in read_labels(path).items()}
    with threadpool_limits(1):
        checks = list(map(check, answers))
    by_origin = defaultdict(list)
    for done in (done for done in checks if not done.answer.get("right")):
        by_origin[done.answer.get("origin", "all")].append(done)
        if options.cards or (options.unlabelled and done.id not in labels):
            print(f"===== {done.id} =====\n{done.answer['source'].rstrip()}\n----- card -----\n{done.card}\n")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for origin, group in sorted(by_origin.items()):
        print(report(origin, group, labels))
    if right := [done.verdict.status == "solved" for done in checks if done.answer.get("right")]:
        print(f"\n{sum(right)} of {len(right)} right answers pass.")


if __name__ == "__main__":
    main()
