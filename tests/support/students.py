"""What the instructor's tests share: made-up students' work, programs to run, and the search for leaks."""

import html
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat

from course import COURSE
from grader.notebooks import catalogue

CHAPTER = catalogue.assignment(COURSE, "01_image_processing")


def right(*names):
    """Right answers that share no text with the references."""
    return {name: CHAPTER.declared[name].source(CHAPTER.declared[name].alternatives[0]) for name in names}


def handed_out(name, folder="grading"):
    with zipfile.ZipFile(Path(folder, "handouts", f"{name}.zip")) as archive:
        return nbformat.reads(archive.read(f"{name}/notebooks/{name}.ipynb").decode(), as_version=4)


def answered(notebook, answers):
    cells = [cell | {"source": answers.get(cell.id, cell.source)} for cell in notebook.cells]
    return nbformat.writes(nbformat.from_dict(notebook | {"cells": cells}))


def write_download(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def activated(programs=Path(sys.executable).parent, **variables):
    return os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"} | variables


def run(command, folder, environment=None, status=0):
    finished = subprocess.run(
        command, cwd=folder, env=environment or activated(), capture_output=True, text=True
    )
    assert finished.returncode == status, finished.stdout[-2000:] + finished.stderr[-3000:]
    return finished.stdout + finished.stderr


def fenced(document, language):
    text = (COURSE.root / "docs" / document).read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def squeezed(text):
    """Letters and digits only, so that neither JSON nor HTML nor layout can hide a match."""
    return re.sub(r"[\W_]+", "", re.sub(r"</?\w[^<>]*>|\\n|### BEGIN SOLUTION", "", html.unescape(text)))


def leaks(text):
    """The references and model answers that occur in the text."""
    text, found = squeezed(text), []
    for chapter in catalogue.assignments(COURSE):
        for name, exercise in chapter.exercises.items():
            head, body = exercise.source_parts()
            # A very short body, such as "X @ w", may well be the statement's own formula.
            secret = body if len(squeezed(body)) > 25 else f"{head}{body}"
            found += [name] * (squeezed(secret) in text)
            found += ["hidden test"] * (squeezed(f"score({name}, points") in text)
        for cell in (cell for cell in chapter.source.cells if cell.id in chapter.questions):
            # The answer and its rubric are shown apart, and either may leak alone.
            pieces = (re.split(r"\$[^$]*\$|\.\s", half) for half in cell.source.split("**Rubric**"))
            found += [cell.id] * any(squeezed(max(piece, key=len)) in text for piece in pieces)
    return found
