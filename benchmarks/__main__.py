"""Prints the tables of docs/measurements.md. Run it on a quiet machine."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

ROOT = Path(__file__).resolve().parent.parent
VERSION_0_1 = "46cd4fe"
BASELINE = "BASELINE"
# Each section's module, and its arguments.
SECTIONS = {
    "diagnosis": ["diagnosis", "benchmarks/answers/held_out.json"],
    "similarity": ["similarity", "benchmarks/classes/held_out.json"],
    "problems": ["problems"],
    "grading": ["grading"],
    "ordinary-assignments": ["plain"],
    "commands": ["commands", BASELINE],
    "the-record": ["record"],
    "disk-space": ["disk"],
    "marking": ["marking"],
    "notebooks": ["notebooks", BASELINE],
    "explorers": ["explorers"],
    "the-website": ["site"],
    "installing": ["install"],
}


def install_first_version(folder: Path) -> Path:
    subprocess.run(["git", "clone", "-q", "--no-checkout", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "-q", VERSION_0_1], cwd=folder, check=True)
    subprocess.run(
        [sys.executable, "run.py", "build", "--check"], cwd=folder, check=True, capture_output=True
    )
    return folder


def main(
    sections: Annotated[list[str] | None, typer.Argument(help=f"Some of: {', '.join(SECTIONS)}.")] = None,
    baseline: Annotated[Path | None, typer.Option(help="An installed checkout, if not version 0.1.")] = None,
) -> None:
    if unknown := set(sections or ()) - SECTIONS.keys():
        raise typer.BadParameter(f"There is no section {min(unknown)}.")
    with tempfile.TemporaryDirectory() as scratch:
        for section in sections or SECTIONS:
            module, *arguments = SECTIONS[section]
            if arguments == [BASELINE]:
                baseline = baseline or install_first_version(Path(scratch, "baseline"))
                arguments = [str(baseline.resolve())]
            print(f"\n## {section}\n", flush=True)
            subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *arguments], cwd=ROOT, check=True)


typer.run(main)
