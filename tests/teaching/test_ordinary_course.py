"""An instructor's own nbgrader course folder, graded as it is."""

import json
import shutil
from pathlib import Path

import nbgrader
import pytest
from nbgrader.api import Gradebook

from benchmarks import weather
from grader.notebooks import ordinary
from grader.notebooks.document import read_notebook
from tests.support.students import write_download

GUIDE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"
HEADER = 'c = get_config()\nc.IncludeHeaderFooter.header = "source/header.ipynb"\n'


def copy_example(root, *steps):
    for step in steps:
        shutil.copytree(GUIDE / step, root / step, ignore=shutil.ignore_patterns("ps1_autotest"))
    (root / "nbgrader_config.py").write_text(HEADER, encoding="utf-8")


def contents(root, *names):
    return {path: path.read_bytes() for name in names for path in (root / name).rglob("*") if path.is_file()}


def results(root):
    entries = json.loads((root / "results.json").read_bytes())
    return {(entry["student"], entry["notebook"]): entry for entry in entries}


def test_a_download_of_several_renamed_notebooks_is_graded_and_exported(course, tmp_path):
    copy_example(tmp_path, "source")
    shutil.copytree(tmp_path / "source" / "ps1", tmp_path / "source" / "a_resit")
    before = contents(tmp_path, "source")
    first, second = ((GUIDE / f"submitted/hacker/ps1/problem{n}.ipynb").read_bytes() for n in (1, 2))
    files = {
        "ann_1_7_mine (1).ipynb": first,
        "ann_1_8_problem2.ipynb": second,
        "bob_2_9_problem1.ipynb": first,
    }
    write_download(tmp_path / "canvas.zip", files)
    assert "as much of a_resit as of ps1" in course("grade canvas.zip --out . --jobs 1", status=1)
    course("grade canvas.zip --out . --assignment ps1 --jobs 1")
    found = results(tmp_path)
    assert (found["1", "problem1"]["score"], found["1", "problem1"]["max_score"]) == (3, 10)
    assert [found[key]["status"] for key in [("2", "problem1"), ("2", "problem2")]] == ["graded", "missing"]
    assert (tmp_path / "feedback" / "1" / "ps1" / "problem2.html").exists()
    assert contents(tmp_path, "source", "release") == before


def test_a_folder_without_a_timestamp_still_says_which_assignment_it_is(course, tmp_path):
    copy_example(tmp_path, "source")
    shutil.copytree(tmp_path / "source" / "ps1", tmp_path / "source" / "a_resit")
    (folder := tmp_path / "submitted" / "ann" / "ps1").mkdir(parents=True)
    shutil.copy(GUIDE / "submitted/hacker/ps1/problem2.ipynb", folder)
    (folder / "problem1.ipynb").write_text('{"cells": [')
    course("grade submitted --out . --jobs 1")
    found = json.loads((tmp_path / "results.json").read_bytes())
    assert [(entry["assignment"], entry["status"]) for entry in found] == [
        ("ps1", "unreadable"),
        ("ps1", "graded"),
    ]


def test_the_folders_own_conventions_are_followed(tmp_path):
    weather.write_source(tmp_path)
    path = tmp_path / "source" / "weather" / "year.ipynb"
    path.write_text(path.read_text().replace("HIDDEN TESTS", "SECRET").replace('"python"', '"R"'))
    (tmp_path / "nbgrader_config.py").write_text(
        'c.ClearHiddenTests.begin_test_delimeter = "BEGIN SECRET"\n'
        'c.ClearHiddenTests.end_test_delimeter = "END SECRET"\n'
        'c.Autograde.exclude_overwriting = {"weather": ["data/readings.csv"]}\n'
    )
    (assignment,) = ordinary.assignments(tmp_path)
    assert weather.SECRET not in repr(assignment.student_notebook())
    assert not assignment.files and "only Python" in assignment.obstacle


@pytest.mark.slow
def test_every_cell_gets_stock_nbgraders_score_and_manual_marks_stay(course, tmp_path):
    stock = tmp_path / "stock"
    weather.write_source(stock)
    students = {
        "right": {name: right[-1] for name, (_, right, _) in weather.ANSWERS.items()} | {"why": "No data."},
        "wrong": {name: wrong[0] for name, (_, _, wrong) in weather.ANSWERS.items()},
        "broken": {"load": weather.ANSWERS["load"][2][-1]},
    }
    for student, bodies in students.items():
        weather.hand_in(stock, student, bodies)
    for step in ("source", "submitted"):
        shutil.copytree(GUIDE / step, stock / step, dirs_exist_ok=True)
    (stock / "nbgrader_config.py").write_text(HEADER, encoding="utf-8")
    shutil.rmtree(stock / "source" / "ps1_autotest")
    for name in ("ps1", "weather"):
        weather.nbgrader(stock, "generate_assignment", name)
    shutil.copytree(stock, fresh := tmp_path / "fresh")
    for name in ("ps1", "weather"):
        weather.nbgrader(stock, "autograde", name)
    expected = weather.automatic_scores(stock)
    assert {score for (student, *_), score in expected.items() if student in students} >= {0, 1, 2, None}

    before = contents(fresh, "source", "release", "submitted")
    course("grade fresh/submitted --out fresh")
    assert weather.automatic_scores(fresh) == expected
    assert {entry["status"] for entry in results(fresh).values()} == {"graded", "missing"}
    assert contents(fresh, "source", "release", "submitted") == before
    for assignment in ordinary.assignments(fresh):
        released = read_notebook(fresh / "release" / f"{assignment.name}.ipynb").cells
        ours = assignment.student_notebook().cells
        assert [(cell.source, cell.metadata) for cell in ours] == [
            (cell.source, cell.metadata) for cell in released
        ]

    with Gradebook(f"sqlite:///{stock / 'gradebook.db'}") as gradebook:
        for grade in gradebook.find_submission("ps1", "hacker").notebooks[0].grades:
            grade.manual_score = grade.max_score
        for grade in gradebook.find_submission("ps1", "hacker").notebooks[1].grades:
            grade.manual_score = 0.5
        gradebook.find_comment("part-a", "problem2", "ps1", "hacker").manual_comment = "Nearly there"
        gradebook.db.commit()
    course("grade stock/submitted --out stock")
    assert [results(stock)["hacker", f"problem{n}"]["score"] for n in (1, 2)] == [10, 1]
    assert "Nearly there" in (stock / "feedback" / "hacker" / "ps1" / "problem2.html").read_text("utf-8")
    weather.nbgrader(stock, "generate_feedback", "weather", "--force")
    assert weather.SECRET not in "".join(
        path.read_text("utf-8") for path in stock.glob("feedback/*/*/*.html")
    )


@pytest.mark.slow
def test_autotest_is_graded_as_generate_assignment_expanded_it(course, tmp_path):
    shutil.copy(GUIDE / "autotests.yml", tmp_path)
    shutil.copytree(GUIDE / "source" / "ps1_autotest", source := tmp_path / "source" / "ps1_autotest")
    (source / "problem2.ipynb").unlink()
    weather.nbgrader(tmp_path, "generate_assignment", "ps1_autotest")
    for student, step in (("right", "source"), ("blank", "release")):
        shutil.copytree(tmp_path / step / "ps1_autotest", tmp_path / "submitted" / student / "ps1_autotest")
    course("grade submitted --out . --jobs 1")
    right, blank = (results(tmp_path)[student, "problem1"]["exercises"] for student in ("right", "blank"))
    assert (right["correct_squares"]["score"], blank["correct_squares"]["score"]) == (1, 0)
