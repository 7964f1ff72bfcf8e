"""What the record costs in a large Moodle class, apart from scoring, which is replaced by a constant.

Run: python -m benchmarks.record [SIZE...]. To compare, run this file with another checkout on PYTHONPATH.
"""

import json
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import chdir
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

import typer
from typer.testing import CliRunner

from course.cli import app
from grader.grading import jobs
from grader.scoring.results import ExerciseResult, Result, Scoresheet

SYLLABLES = ("an", "bo", "cy", "di", "el", "fa", "gu", "ha", "io", "ju", "ka", "li", "mo", "nu", "ol", "pe")
HEADER = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)"


def constant_score(job: jobs.Job) -> Scoresheet:
    parts = {name: ExerciseResult(1, 1, "", "solved") for name in ("brighten", "undo_brighten")}
    return Scoresheet(Result("", "", "graded", 2, 2, [], parts))


def cpu_seconds(line: str) -> float:
    start = time.process_time()
    finished = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert finished.exit_code == 0, finished.output
    return time.process_time() - start


def write_week(week: int, size: int) -> None:
    """A worksheet, a download of all but the last student, and one of that student alone."""
    blank = json.loads(Path(f"grading/release/week{week}/week{week}.ipynb").read_bytes())
    notebook = json.dumps(blank | {"cells": [cell for cell in blank["cells"] if cell["id"] != "find-course"]})
    names = [f"{a}{b} {c}son".title() for a, b, c in product(SYLLABLES, repeat=3)][:size]
    lines = [HEADER]
    with zipfile.ZipFile(f"{week}.zip", "w") as most, zipfile.ZipFile(f"{week}-late.zip", "w") as late:
        for at, name in enumerate(names):
            number, when = week * size + at, datetime(2027, 1, 20) + timedelta(minutes=at)
            who = f"Participant {number},{name},s{at}@example.org"
            lines.append(f'{who},Submitted for grading,,2.00,"{when:%A, %d %B %Y, %I:%M %p}",')
            archive = late if name == names[-1] else most
            archive.writestr(f"{name}_{number}_assignsubmission_file/week{week}.ipynb", notebook)
    Path(f"{week}.csv").write_text("\n".join(lines), encoding="utf-8")


def timings(size: int, weeks: int) -> Iterator[tuple[str, float]]:
    for week in range(1, weeks + 1):
        cpu_seconds(f"release 0 --name week{week} --due 2027-01-31 --late-penalty 10")
        write_week(week, size)
        first = cpu_seconds(again := f"grade {week}.zip --roster {week}.csv --jobs 1")
    yield "`grade`, a new week", first
    yield "`grade`, nothing changed", cpu_seconds(again)
    yield "`grade`, one late notebook", cpu_seconds(f"grade {weeks}-late.zip --roster {weeks}.csv --jobs 1")
    yield "`export --sheet`", cpu_seconds(f"export --assignment week{weeks} --sheet {weeks}.csv")


def main(sizes: Annotated[list[int] | None, typer.Argument()] = None, weeks: int = 2) -> None:
    columns = {}
    for size in sizes or [300, 3000]:
        with (
            tempfile.TemporaryDirectory() as scratch,
            chdir(scratch),
            patch.object(jobs, "do", constant_score),
        ):
            columns[size] = dict(timings(size, weeks))
    smallest, largest = columns[min(columns)], columns[max(columns)]
    print(f"| CPU s, {weeks} weeks | {' | '.join(f'{size:,} students' for size in columns)} | Growth |")
    print("|---" + "|--:" * (len(columns) + 1) + "|")
    for name in smallest:
        seconds = " | ".join(f"{column[name]:.1f}" for column in columns.values())
        print(f"| {name} | {seconds} | {largest[name] / smallest[name]:.1f} |")


if __name__ == "__main__":
    typer.run(main)
