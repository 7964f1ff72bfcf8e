"""Real nbgrader works on the course folder, and gives the marks that `course grade` gives."""

import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from course import COURSE
from grader.notebooks import catalogue

WITH_EXERCISES = [chapter for chapter in catalogue.assignments(COURSE) if chapter.points]
STUDENTS = ("blank", "partly", "right")


def answers(chapter, student):
    for position, (name, exercise) in enumerate(chapter.exercises.items()):
        if student == "right":
            yield name, exercise.source()
        elif student == "partly" and position % 4 != 3:
            wrong = exercise.mistakes[-1].function
            yield name, exercise.source(exercise.alternatives[0] if position % 4 == 1 else wrong)


def run(folder, *command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    finished = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr[-3000:]
    return finished.stdout


@pytest.mark.slow
@pytest.mark.parametrize("chapter", WITH_EXERCISES, ids=lambda chapter: chapter.name)
def test_stock_nbgrader_gives_the_same_marks(chapter, tmp_path):
    name, course = chapter.name, tmp_path / "course"
    for student in STUDENTS:
        notebook, typed = chapter.student_notebook(), dict(answers(chapter, student))
        for cell in notebook.cells:
            cell.source = typed.get(cell.id, cell.source)
        (tmp_path / "class" / student).mkdir(parents=True)
        nbformat.write(notebook, tmp_path / "class" / student / f"{name}.ipynb")
    run(tmp_path, "course", "grade", "class", "--out", "course")
    results = json.loads((course / "results.json").read_text(encoding="utf-8"))
    ours = {
        entry["student"]: {part: entry["exercises"][part]["score"] for part in chapter.points}
        for entry in results
    }
    assert ours["right"] == chapter.points
    assert sum(ours["blank"].values()) == 0 < sum(ours["partly"].values()) < sum(chapter.points.values())

    database = f"sqlite:///{course / 'gradebook.db'}"
    with Gradebook(database) as gradebook:
        for student in STUDENTS:
            for grade in gradebook.find_submission_notebook(name, name, student).grades:
                grade.auto_score = None  # or the comparison below could not fail
        gradebook.db.commit()
    run(course, "nbgrader", "generate_assignment", name, "--force")
    assert "Success" in run(course, "nbgrader", "validate", f"source/{name}/{name}.ipynb")
    assert "VALIDATION FAILED" in run(course, "nbgrader", "validate", f"release/{name}/{name}.ipynb")
    run(course, "nbgrader", "autograde", name, "--force")
    run(course, "nbgrader", "generate_feedback", name, "--force")
    with Gradebook(database) as gradebook:
        for student in STUDENTS:
            stock = {
                part: gradebook.find_grade(f"{part}-check", name, name, student).auto_score
                for part in chapter.points
            }
            assert stock == ours[student]
    assert "this known mistake" in (course / "feedback" / "partly" / name / f"{name}.html").read_text(
        encoding="utf-8"
    )
