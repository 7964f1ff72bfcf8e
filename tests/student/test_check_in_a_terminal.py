"""`course check` counts towards `course progress`, but only in the user's own work folder."""

import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course.cli import app
from grader.student import progress, work_folder
from tests.support.start_here import brighten, start_here

NOTEBOOK = "00_start_here.ipynb"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def course(*arguments):
    finished = CliRunner().invoke(app, list(map(str, arguments)))
    assert finished.exit_code == 0, finished.output
    return finished.output


def check(folder, answer):
    Path(folder, NOTEBOOK).write_bytes(bytes(start_here(answer)))
    return course("check", Path(folder, NOTEBOOK))


def test_a_check_in_ones_own_work_folder_counts():
    course("start", "work", "--no-lab")
    said = course("check", Path("work", NOTEBOOK))
    assert "check again" in " ".join(said.split()) and "this one" not in said
    assert progress.read(Path("work")) == {}
    check("work", brighten("9"))
    assert progress.read(Path("work")) == {"brighten": "attempted"}
    check("work", brighten())
    said = course("progress", "work")
    assert "solved: brighten" in said and "untouched: undo_brighten" in said
    assert "01_image_processing" in said and "convolve2d" not in said


def test_a_folder_without_its_marker_may_be_a_students_and_counts_only_once_it_is_started():
    Path("my-course").mkdir()
    progress.record(Path("my-course"), "brighten", "attempted")
    assert "does not count" in check("my-course", brighten())
    assert progress.read(Path("my-course")) == {"brighten": "attempted"}
    course("start", "--no-lab")
    check("my-course", brighten())
    assert progress.read(Path("my-course")) == {"brighten": "solved"}


def test_checking_a_students_folder_changes_neither_their_files_nor_ones_own(monkeypatch):
    work_folder.claim(Path("my-course"))
    handed_in = shutil.copytree("my-course", Path("submitted", "bo", "my-course")).resolve()
    assert "does not count" in check(handed_in, brighten())
    monkeypatch.chdir(handed_in.parent)
    check("my-course", brighten())
    assert not list(handed_in.parents[2].rglob(progress.FILE_NAME))
