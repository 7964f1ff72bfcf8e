"""What each of the students' habits adds to the cost of grading chapter 1."""

import tempfile
from pathlib import Path

import typer

from benchmarks.grading import grade, graded_chapters
from benchmarks.realistic_class import HABITS, write_realistic_class
from benchmarks.tables import heading, row


def cpu_seconds(size: int, habits: list[str]) -> float:
    chapter = graded_chapters()[0]
    with tempfile.TemporaryDirectory() as scratch:
        write_realistic_class(chapter, Path(scratch, "class"), size, habits, share=1)
        return grade(chapter, Path(scratch, "class"), Path(scratch, "graded")).cpu_seconds


def main(size: int = 30) -> None:
    heading(f"{size} notebooks, all with", "CPU, s", "Times the CPU without")
    row("no habit", without := cpu_seconds(size, []), 1)
    for habit in HABITS:
        row(habit, seconds := cpu_seconds(size, [habit]), seconds / without)


if __name__ == "__main__":
    typer.run(main)
