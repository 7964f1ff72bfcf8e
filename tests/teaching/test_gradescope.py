"""The autograder zip, run in the layout that Gradescope documents."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import psutil
import pytest

from course import COURSE
from grader.teaching import gradescope
from tests.support.students import CHAPTER, activated, answered, handed_out, leaks, right, run

GRADESCOPE_MEMORY = 768 * 10**6


def lay_out(root, name):
    with zipfile.ZipFile(f"grading/gradescope/{name}-autograder.zip") as archive:
        archive.extractall(root / "source")
        mode = archive.getinfo("run_autograder").external_attr >> 16
    Path(shutil.copy(root / "source" / "run_autograder", root)).chmod(mode)
    for folder in ("submission", "results"):
        (root / folder).mkdir()


def reported(root):
    return json.loads((root / "results" / "results.json").read_bytes())


def test_exercises_become_tests_and_a_pdf_is_told_why_it_fails(course, tmp_path):
    course("release 1 --sections 7 --name w --points histogram=7 --without problems --gradescope")
    root = tmp_path / "autograder"
    lay_out(root, "w")
    (root / "submission" / "w.pdf").write_text("%PDF")
    gradescope.run(root, confined=True)
    assert "tests" not in reported(root) and "Upload your w.ipynb again" in reported(root)["output"]

    (root / "submission" / "mine.ipynb").write_text(answered(handed_out("w"), right("histogram")), "utf-8")
    gradescope.run(root, confined=True)
    tests = [(test["name"], test["score"], test["status"]) for test in reported(root)["tests"]]
    assert (reported(root)["score"], tests) == (7, [("histogram", 7, "passed"), ("heq", 0, "failed")])


def test_a_part_left_to_a_person_has_no_score_or_status(course, tmp_path):
    course("release 1 --sections 7 --name w --points histogram=7 --without problems --gradescope")
    lay_out(root := tmp_path / "autograder", "w")
    answers = right("histogram") | {"heq": "def heq(image):\n    import absent_library"}
    (root / "submission" / "w.ipynb").write_text(answered(handed_out("w"), answers), "utf-8")
    gradescope.run(root, confined=True)
    report = reported(root)
    _, left = report["tests"]
    assert left["name"] == "heq (left to your instructor)" and "absent_library" in left["output"]
    assert not left.keys() & {"score", "max_score", "status"}
    assert report["score"] == 7 and "not yet in this score: heq." in report["output"]


def test_plain_test_cells_are_listed_and_counted(tmp_path, monkeypatch):
    shutil.copytree(COURSE.root / "tests" / "second_course", folder := tmp_path / "wordplay-course")
    monkeypatch.chdir(folder)
    wordplay = [sys.executable, "-m", "wordplay"]
    run([*wordplay, "build"], folder)
    said = run([*wordplay, "release", "1", "--gradescope"], folder)
    lay_out(root := tmp_path / "autograder", "01_counting")
    # The zip holds the engine, so its dependencies are installed in its place.
    needed = (root / "source" / "requirements.txt").read_text("utf-8")
    assert "nbformat" in needed and "pixels-to-decisions" not in needed
    assert (root / "source" / "constraints.txt").exists()
    blank = nbformat.read(folder / "notebooks" / "01_counting.ipynb", as_version=4)
    tally = "class Tally:\n    def __init__(self, text):\n        self.count = text.split().count"
    (root / "submission" / "mine.ipynb").write_text(answered(blank, {"tally": tally}), "utf-8")
    run([sys.executable, "-m", gradescope.__name__, root, "confined", "wordplay"], root / "source")
    tests = reported(root)["tests"]
    assert [(test["name"], test["score"], test["status"]) for test in tests] == [
        ("vocabulary", 0, "failed"),
        ("turn_round", 0, "failed"),
        ("tally_counts", 2, "passed"),
    ]
    assert reported(root)["score"] == 2
    assert f"-autograder.zip ({sum(test['max_score'] for test in tests):g} points)" in said


def peak_memory(command, folder):
    """Of all its processes together, with shared pages counted once."""
    process, peak = psutil.Popen(command, cwd=folder, stdin=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(member.memory_full_info().pss for member in [process, *process.children(True)])
            )
        time.sleep(0.02)
    assert process.returncode == 0
    return peak


# Stands for a kernel without Landlock, and then runs the command.
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
calls.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
SYSTEM_PYTHON = Path("/usr/bin/python3.11")


@pytest.fixture
def root():
    """Like /autograder, it lies where any user may pass."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def assert_the_solutions_were_out_of_reach(root):
    tests = {test["name"]: test for test in reported(root)["tests"]}
    assert [name for name, test in tests.items() if test.get("status") == "passed"] == ["histogram"]
    assert "PermissionError" in tests["convolve2d (left to your instructor)"]["output"]


@pytest.mark.slow
def test_its_own_scripts_install_it_and_grade_a_chapter_within_gradescopes_memory(course, tmp_path, root):
    course("release 1 --gradescope")
    lay_out(root, CHAPTER.name)
    offline = activated(AUTOGRADER=str(root), UV_PYTHON_DOWNLOADS="never")
    can_change_user = os.geteuid() == 0 and SYSTEM_PYTHON.exists()
    if can_change_user:
        offline["PATH"] = f"{SYSTEM_PYTHON.parent}:{offline['PATH']}"
    run(["bash", root / "source" / "setup.sh"], tmp_path, offline)
    answers = {
        name: exercise.source(exercise.mistakes[0].function) for name, exercise in CHAPTER.exercises.items()
    }
    answers |= right("histogram")
    answers["convolve2d"] = (
        f"def convolve2d(x, h):\n    return open({str(root / 'source' / 'assignment.ipynb')!r}).read()"
    )
    answers["heq"] = "def heq(image):\n    return [np.ones(10**6) for _ in range(10**5)]"
    (root / "submission" / "mine.ipynb").write_text(answered(handed_out(CHAPTER.name), answers), "utf-8")
    peak = peak_memory([root / "run_autograder"], root)
    print(f"peak: {peak / 10**6:.0f} MB", file=sys.stderr)
    assert peak < GRADESCOPE_MEMORY
    assert_the_solutions_were_out_of_reach(root)
    assert leaks(json.dumps(reported(root))) == []
    if can_change_user:
        run([sys.executable, "-c", WITHOUT_LANDLOCK, root / "run_autograder"], root)
        assert_the_solutions_were_out_of_reach(root)
