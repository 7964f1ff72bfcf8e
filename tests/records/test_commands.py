"""`course grade` and `course check` on the real course."""

import json
import random
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from course import COURSE
from course.cli import app
from grader.notebooks import catalogue
from grader.sandbox.settings import Setup
from grader.scoring.single import grade_files
from grader.teaching.synthetic import BLANK, RIGHT, write_class
from tests.support.handouts import unpacked
from tests.support.quiz import marks
from tests.support.start_here import brighten, start_here

CHAPTER = "01_image_processing"
# A student's copy has none of these.
AS_A_STUDENT = """
import sys
sys.modules.update(dict.fromkeys("solutions nbgrader sqlalchemy nh3 grader.lms grader.views".split()))
from course.cli import app
app(["check", *sys.argv[1:]])
"""


def course(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_a_synthetic_class_gets_the_marks_that_it_was_made_for(tmp_path):
    chapter = catalogue.assignment(COURSE, CHAPTER)
    given = write_class(chapter, tmp_path / "class", 3, figure_bytes=100)
    (tmp_path / "class/[bold]lost.ipynb").write_bytes(b"")
    run = course("grade", tmp_path / "class", "--out", tmp_path / "out")
    assert run.exit_code == 0, run.output
    assert "3 graded" in run.output
    assert f"[bold]lost, {CHAPTER}, unreadable" in run.output
    results = {entry["student"]: entry for entry in json.loads((tmp_path / "out/results.json").read_bytes())}
    assert {RIGHT, BLANK} < {kind for kinds in given.values() for kind in kinds.values()}
    for student, kinds in given.items():
        for name, kind in kinds.items():
            is_full = results[student]["exercises"][name]["score"] == chapter.points[name]
            # A mistake may cancel one in a function that it calls, and the answer is then right.
            if kind in (RIGHT, BLANK) or all(kinds[earlier] == RIGHT for earlier in chapter.earlier(name)):
                assert is_full == (kind == RIGHT), (student, name)

    own = json.loads(course("check", tmp_path / f"class/synthetic-001/{CHAPTER}.ipynb", "--json").stdout)
    assert own == results["synthetic-001"] | {"student": CHAPTER}


def test_every_worked_chapter_gets_full_marks_even_stripped_and_shuffled(tmp_path):
    for chapter in catalogue.assignments(COURSE):
        cells = [{"cell_type": cell.cell_type, "source": cell.source} for cell in chapter.source.cells]
        random.Random(0).shuffle(cells)
        (tmp_path / f"student{chapter.name[:2]}.ipynb").write_text(json.dumps({"cells": cells}))
    records = grade_files(sorted(tmp_path.iterdir()), catalogue.assignments(COURSE), Setup.of(COURSE))
    assert {record.result.notebook: marks(record.result) for record in records} == {
        chapter.name: chapter.points for chapter in catalogue.assignments(COURSE)
    }


def test_check_shows_each_exercise_and_the_score():
    run = course("check", COURSE.notebooks / "00_start_here.ipynb")
    assert run.exit_code == 0
    assert "brighten" in run.output
    assert "Score: 0 of 2." in run.output


def test_check_names_what_is_wrong_with_a_file(tmp_path):
    (tmp_path / "work.ipynb").write_bytes(b"%PDF-1.7")
    run = course("check", tmp_path / "work.ipynb")
    assert (run.exit_code, run.output) == (1, "work.ipynb is a PDF, not a notebook.\n")


def test_check_uses_the_practice_cases_in_a_students_copy(tmp_path):
    assert course("release", "0", "--name", "week1", "--out", tmp_path / "grading").exit_code == 0
    command = [sys.executable, "-c", AS_A_STUDENT, COURSE.solutions_folder / "00_start_here.ipynb", "--json"]
    result = json.loads(subprocess.check_output(command, cwd=unpacked(tmp_path, "week1")))
    assert result["exercises"]["brighten"]["score"] == 1
    assert "practice cases" in result["notes"][-1]


def test_grade_refuses_a_folder_with_no_submissions(tmp_path):
    run = course("grade", tmp_path, "--out", tmp_path / "out")
    assert run.exit_code == 1
    assert "no submissions" in run.output
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="confinement is for Linux")
def test_check_confines_a_notebook_as_grade_does(tmp_path):
    (tmp_path / "class").mkdir()
    path, outside = tmp_path / "class" / "ann.ipynb", tmp_path / "written.txt"
    path.write_bytes(bytes(start_here(brighten(inside=f"open({str(outside)!r}, 'w').close()"))))
    own = json.loads(course("check", path, "--json").stdout)
    course("grade", path.parent, "--out", tmp_path / "out", "--jobs", 1)
    (graded,) = json.loads((tmp_path / "out/results.json").read_bytes())
    assert own["exercises"] == graded["exercises"] and own["status"] == "needs_review"
    assert not outside.exists()
