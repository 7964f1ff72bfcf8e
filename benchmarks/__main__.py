"""Prints the tables of docs/measurements.md. Run it on a quiet machine."""

import subprocess
import sys
from typing import Annotated

import typer

from course import COURSE

# Each section's module, and its arguments.
SECTIONS = {
    "goals": ["goals"],
    "grading": ["grading"],
    "scaling": ["scaling"],
    "habits": ["habits"],
    "commands": ["commands"],
    "notebooks": ["notebooks"],
    "explorers": ["explorers"],
    "ordinary-assignments": ["plain"],
    "the-record": ["record"],
    "disk-space": ["disk"],
    "marking": ["marking"],
    "the-website": ["site"],
    "installing": ["install"],
    "diagnosis": ["diagnosis", "benchmarks/answers/held_out.json"],
    "similarity": ["similarity", "benchmarks/classes/held_out.json"],
    "problems": ["problems"],
}


def main(
    sections: Annotated[list[str] | None, typer.Argument(help=f"Some of: {', '.join(SECTIONS)}.")] = None,
) -> None:
    """Without a section, it prints the table of speed goals."""
    if unknown := set(sections or ()) - SECTIONS.keys():
        raise typer.BadParameter(f"There is no section {min(unknown)}.")
    for section in sections or ["goals"]:
        module, *arguments = SECTIONS[section]
        print(f"\n## {section}\n", flush=True)
        subprocess.run(
            [sys.executable, "-m", f"benchmarks.{module}", *arguments], cwd=COURSE.root, check=True
        )


typer.run(main)
