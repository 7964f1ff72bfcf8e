"""The everyday commands' CPU time on a graded class, against version 0.3 in the same run."""

import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import typer

from benchmarks import baselines, costs
from benchmarks.tables import heading, row
from course import COURSE
from grader.notebooks import catalogue
from grader.teaching.synthetic import write_class

CHAPTER = "01_image_processing"
CLASS_SIZE, ROUNDS = 300, 3
CHECK, UNCHANGED, LATE = "`check`, one notebook", "`grade`, nothing changed", "`grade`, one late notebook"


@dataclass(frozen=True)
class Comparison:
    size: int
    # CPU seconds, by command.
    before: dict[str, float]
    now: dict[str, float]


def cpu_seconds(checkout: Path, folder: Path, student: str, release_options: str = "") -> dict[str, float]:
    """The least of three runs of each command, in a folder beside the class."""

    def run(line: str) -> float:
        command, variables = [sys.executable, "-m", "course", *line.split()], {"PYTHONPATH": str(checkout)}
        return costs.measure(*command, cwd=folder, variables=variables).cpu_seconds

    folder.mkdir()
    run(f"release 1 --name {CHAPTER} --due 2027-01-31 --late-penalty 10 {release_options}")
    run("grade ../class")
    lines = {
        CHECK: f"check ../class/{student}/{CHAPTER}.ipynb",
        "`export`": "export",
        "`export --sheet`": "export --sheet ../sheet.csv --unmarked-as-zero",
        "`report`": "report --no-open",
        "`extend`": f"extend {CHAPTER} {student} 2027-02-07",
        UNCHANGED: "grade ../class",
    }
    seconds = {name: min(run(line) for _ in range(ROUNDS)) for name, line in lines.items()}
    late, newcomers = [], sorted((folder.parent / "late").iterdir())
    for newcomer in newcomers:
        shutil.copytree(newcomer, folder.parent / "class" / newcomer.name)
        late.append(run("grade ../class"))
    for newcomer in newcomers:
        shutil.rmtree(folder.parent / "class" / newcomer.name)
    return seconds | {LATE: min(late)}


def measure(size: int = CLASS_SIZE) -> Comparison:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        students = list(write_class(catalogue.assignment(COURSE, CHAPTER), root / "class", size + ROUNDS))
        (root / "late").mkdir()
        for _ in range(ROUNDS):
            shutil.move(root / "class" / students.pop(), root / "late")
        sheet = "id,Mark\n" + "".join(f"{student},\n" for student in students)
        (root / "sheet.csv").write_text(sheet, encoding="utf-8")
        before = cpu_seconds(baselines.unpack("0.3", root), root / "before", students[0])
        return Comparison(
            size, before, cpu_seconds(COURSE.root, root / "now", students[0], "--without problems")
        )


def print_table(found: Comparison) -> None:
    heading(f"{found.size} students", "Version 0.3, CPU s", "Now, CPU s", "Ratio")
    for name, seconds in found.now.items():
        row(name, found.before[name], seconds, seconds / found.before[name])


def main(size: int = CLASS_SIZE) -> None:
    print_table(measure(size))


if __name__ == "__main__":
    typer.run(main)
