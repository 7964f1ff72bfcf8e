"""Windows' Python under Wine: both run.py's installs, a student's week and its grading."""

import csv
import json
import os
import shutil
import subprocess

import pytest

from course import COURSE
from tests.support.handouts import RUN_ALL, shown, unpacked, write_answers
from tests.support.students import right, run

PROGRAMS = ("wine", "micromamba", "ld")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not all(map(shutil.which, PROGRAMS)), reason=f"needs {', '.join(PROGRAMS)}"),
]
# Programs built with Rust import this, and Wine 8 lacks it.
RANDOM_BYTES = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


@pytest.fixture
def wine(tmp_path):
    """Runs a Windows program with its output redirected, and returns that. "py" is Windows' Python."""
    prefix, python = tmp_path / "wine", tmp_path / "python"
    variables = os.environ | {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    variables["PYTHONFAULTHANDLER"] = "1"
    variables["WINEDLLOVERRIDES"] = "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b"

    # At a random address, Linux's heap now and then lies where Windows has a page of its own, and then
    # the program does not start. Some containers forbid fixed addresses.
    fixed = [] if subprocess.call(["setarch", "-R", "true"]) else ["setarch", "-R"]

    def wine(folder, program, *arguments, status=0):
        command = [*fixed, "wine", python / "python.exe" if program == "py" else program, *arguments]
        options = {"cwd": folder, "env": variables, "input": b"", "capture_output": True, "timeout": 900}
        done = subprocess.run(command, **options)
        said, complained = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        assert done.returncode == status, said[-2000:] + complained[-3000:]
        return said, complained

    # Python 3.12 makes calls that Wine 8 lacks.
    run(
        [
            "micromamba",
            "create",
            "-qy",
            "-p",
            python,
            "--platform",
            "win-64",
            "-c",
            "conda-forge",
            "python=3.11",
        ],
        tmp_path,
    )
    # micromamba lays pip out as on Linux, in a folder whose name hides Lib.
    shutil.copytree(python / "lib/python3.11/site-packages", python / "Lib/site-packages", dirs_exist_ok=True)
    shutil.rmtree(python / "lib")
    # Wine's services stay up between commands, and must not hold the pipes of any.
    prefix.mkdir()
    for command in (["wineserver", "--persistent=60"], [*fixed, "wine", "wineboot", "-i"]):
        subprocess.run(
            command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        )
    wine(tmp_path, "winecfg", "-v", "win10")
    (tmp_path / "random.def").write_text(RANDOM_BYTES)
    library = prefix / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
    run(["ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, "random.def"], tmp_path)
    variables["COURSE_HOME"] = "C:\\Zoë's work"
    yield wine
    subprocess.run(["wineserver", "--kill"], env=variables)  # that of this prefix alone


WITH_GRADES_OPEN = """
import subprocess, sys
with open("grading/grades.csv"):
    sys.exit(subprocess.call([sys.executable, "run.py", "grade", "class", "--unconfined"]))
"""


def test_a_week_from_release_to_export(wine, tmp_path):
    drive = tmp_path / "wine" / "drive_c"
    term, home = drive / "Zoë's term", drive / "Zoë's work"
    shutil.copytree(COURSE.root, term, ignore=shutil.ignore_patterns(".*", "__pycache__", "my-course"))
    shutil.rmtree(term / "grading", ignore_errors=True)
    for week in (
        "7 --name week3 --points heq=5 --due 2027-01-31 --timezone Europe/Helsinki",
        "6 --name week4",
    ):
        wine(term, "py", "run.py", "release", "1", "--sections", *week.split())

    week3, week4 = unpacked(term, "week3"), unpacked(term, "week4")
    assert "Installing" in wine(week3, "py", "run.py", "start", "--no-lab")[1]
    assert "Installing" not in wine(week4, "py", "run.py", "start", "--no-lab")[1]
    path = home / "my-course" / "week3.ipynb"
    write_answers(path, right("heq") | {"histogram": "def histogram(image):\n    while True:\n        pass"})
    wine(path.parent, "C:\\Zoë's work\\.venv\\Scripts\\python.exe", "-c", RUN_ALL, path.name)
    assert "heq: solved" in shown(path)
    assert (
        json.loads(wine(week4, "py", "run.py", "check", "my-course\\week3.ipynb", "--json")[0])["score"] == 5
    )
    assert "✓ solved: heq" in wine(week4, "py", "run.py", "progress")[0]

    (term / "class").mkdir()
    shutil.copy(path, term / "class" / "Łukasz.ipynb")
    wine(term, "py", "run.py", "grade", "class", "--unconfined")
    (term / "sheet.csv").write_text("id,Grade\nŁukasz,\n", encoding="utf-8")
    wine(term, "py", "run.py", "export", "-a", "week3", "--sheet", "sheet.csv", "--unmarked-as-zero")
    (row,) = csv.DictReader((term / "sheet-filled.csv").read_text(encoding="utf-8").splitlines())
    assert (row["id"], float(row["Grade"])) == ("Łukasz", 5)

    shutil.copy(path, term / "class" / "Ada.ipynb")
    assert "Close it" in wine(term, "py", "-c", WITH_GRADES_OPEN, status=1)[1]
    wine(term, "py", "run.py", "grade", "class", "--unconfined")
    assert "Ada" in (term / "grading" / "grades.csv").read_text(encoding="utf-8")
