"""The everyday commands' CPU time, against another checkout in the same run.

Run: python -m benchmarks.commands BASELINE, which is a checkout of an earlier commit with its own .venv.
"""

import shutil
import tempfile
from pathlib import Path

import typer

from benchmarks.grading import PROGRAMS, heading, measure, row
from course import COURSE
from grader.notebooks import catalogue
from grader.teaching.synthetic import write_class

CHAPTER = "01_image_processing"
ROUNDS = 3
CHECK, LATE = "`check`, one notebook", "`grade`, one late notebook"


def cpu_seconds(course: Path, folder: Path, student: str) -> dict[str, float]:
    """The least of three runs of each command, in a folder beside the class."""
    folder.mkdir()
    for line in (f"release 1 --name {CHAPTER} --due 2027-01-31 --late-penalty 10", "grade ../class"):
        only_exercises = ["--without", "problems"] if "release" in line and course.parent == PROGRAMS else []
        measure(course, *line.split(), *only_exercises, cwd=folder)
    lines = {
        CHECK: f"check ../class/{student}/{CHAPTER}.ipynb",
        "`export`": "export",
        "`export --sheet`": "export --sheet ../sheet.csv --unmarked-as-zero",
        "`report`": "report --no-open",
        "`extend`": f"extend {CHAPTER} {student} 2027-02-07",
        "`grade`, nothing changed": "grade ../class",
    }
    seconds = {
        name: min(measure(course, *line.split(), cwd=folder).cpu_seconds for _ in range(ROUNDS))
        for name, line in lines.items()
    }
    late = []
    for newcomer in sorted((folder.parent / "late").iterdir()):
        added = shutil.copytree(newcomer, folder.parent / "class" / newcomer.name)
        late.append((measure(course, "grade", "../class", cwd=folder).cpu_seconds, added))
    for _, added in late:
        shutil.rmtree(added)
    return seconds | {LATE: min(late)[0]}


def main(baseline: Path, size: int = 300) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        students = list(write_class(catalogue.assignment(COURSE, CHAPTER), root / "class", size + ROUNDS))
        (root / "late").mkdir()
        for _ in range(ROUNDS):
            shutil.move(root / "class" / students.pop(), root / "late")
        sheet = "id,Mark\n" + "".join(f"{each},\n" for each in students)
        (root / "sheet.csv").write_text(sheet, encoding="utf-8")
        before = cpu_seconds(baseline.resolve() / ".venv/bin/course", root / "before", students[0])
        now = cpu_seconds(PROGRAMS / "course", root / "now", students[0])
    heading(f"{size} students", "Baseline, CPU s", "Now, CPU s", "Times as fast")
    for name, seconds in now.items():
        row(name, before[name], seconds, before[name] / seconds)
    print(f"\nA late notebook takes {now[LATE] / now[CHECK]:.1f} times the CPU of `check`.")


if __name__ == "__main__":
    typer.run(main)
