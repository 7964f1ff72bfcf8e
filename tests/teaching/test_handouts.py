"""Each kind of handout holds what was released in it, and nothing of any other part."""

import json
import re
import shutil
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from course import COURSE
from grader.authoring.reach import Reach
from grader.checks import practice, values
from grader.notebooks import catalogue
from tests.support.handouts import RUN_ALL, files_of, shown
from tests.support.shop import Shop
from tests.support.students import activated, answered, handed_out, leaks, right, run, squeezed


def every_kind(name, folder=Path("grading")):
    paths = (f"handouts/{name}.zip", f"handouts/{name}.ipynb", f"release/{name}/{name}.ipynb")
    return [files_of((folder / path).read_bytes()) for path in paths]


def lines_of(files):
    return {name for name in files if " " in name}


def parts_found(files):
    """The exercises, problems and questions of the course of which the files hold some telling piece."""
    raw = b"\n".join(content for name, content in files.items() if not name.startswith("grader/"))
    text, found = squeezed(re.sub(r"\\u\w{4}|[^\0-~]", "", raw.decode(errors="ignore"))), set()

    def holds(sentences):
        pieces = [squeezed(re.sub(r"[^\0-~]", "", sentence)) for sentence in sentences]
        return any(piece in text for piece in pieces if len(piece) > 40)

    for chapter in catalogue.assignments(COURSE):
        problems = catalogue.declared_problems(COURSE, chapter.name)
        found |= {name for name, problem in problems.items() if holds(problem.hints)}
        found |= {name for name in chapter.questions if f"`{name}`".encode() in raw}
        for name, exercise in chapter.exercises.items():
            suite = practice.practice_suite(COURSE, name)
            cases = (values.dumps(case.arguments) for case in suite.cases[1:])
            told = [*suite.spec.hints, suite.statement, *(mistake.message for mistake in exercise.mistakes)]
            if holds(told) or any(len(case) > 200 and case in raw for case in cases):
                found.add(name)
    return found


def test_a_week_holds_its_own_parts_and_what_they_build_on(course):
    course("release 1 --sections 7 --name w --without histogram")
    for files in every_kind("w"):
        assert parts_found(files) == {"histogram", "heq", "equalize_twice", "equalize_by_hand"}
        assert lines_of(files) == {"exercise histogram", "exercise heq", "problem equalize_by_hand"}
        assert re.findall(rb"(?m)^def (\w+)", files["course/image_processing/stand_ins.py"]) == [
            b"histogram",
            b"heq",
        ]
        assert {name.split("/")[1] for name in files if re.match("course/.*/", name)} == {"image_processing"}
        assert "data/books.png" in files and "data/characters.npz" not in files


def test_a_figure_gets_only_the_stand_in_of_an_exercise_that_is_left_out(course):
    course("release 1 --sections 7 --name w --without heq,problems")
    for files in every_kind("w"):
        assert parts_found(files) == {"histogram", "equalize_twice"}
        assert lines_of(files) == {"exercise histogram", "stand-in heq"}


def test_a_week_says_that_it_lacks_the_notebooks_that_it_mentions(course):
    course("release 0 --name linked")
    course("release 1 --sections 7 --name alone")
    said = ["They are not in this handout" in str(handed_out(name).cells) for name in ("linked", "alone")]
    assert said == [True, False]


def test_an_exam_holds_its_tasks_and_no_help(course, tmp_path):
    said = course("release 1,3 --only heq,run_your_clinic --exam --name resit --points 20")
    assert re.search(r"resit: 20 points.\nPoints: heq [\d.]+, run_your_clinic [\d.]+\.", said)
    for files in every_kind("resit"):
        assert lines_of(files) == {"exercise histogram", "exercise heq", "problem run_your_clinic"}
        assert not [name for name in files if re.search("stand_ins|feedback|figures/", name)]
        suite = values.loads(files["exercise heq"])
        assert (suite["spec"]["hints"], suite["mistakes"], suite["spec"]["hooks"]) == ((), [], {})
        assert values.loads(files["problem run_your_clinic"])[0]["hints"] == ()
        assert (
            parts_found(files) == {"heq", "histogram"}
            and leaks(files["notebooks/resit.ipynb"].decode()) == []
        )

    notebook = nbformat.read("grading/handouts/resit.ipynb", as_version=4)
    prose = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert len(prose.split()) < 400 and not re.search(r"hint|0\.54|[Ss]ection \d", prose)
    table = "255 * np.bincount(image.ravel()).cumsum() // image.size"
    floors = f"def heq(image):\n    return ({table}).astype('u1')[image]"
    notebook.cells.append(nbformat.v4.new_code_cell('hint("heq"); hint("run_your_clinic")'))
    (tmp_path / "class").mkdir()
    for student, answers in (("ann", right("heq")), ("bob", {"heq": floors})):
        Path(f"class/{student}.ipynb").write_text(answered(notebook, answers), encoding="utf-8")
    run([sys.executable, "-c", RUN_ALL, "bob.ipynb"], tmp_path / "class")
    assert "heq: not right yet. It fails some of the practice cases.\n" in shown("class/bob.ipynb")
    assert "Hint 1" not in Path("class/bob.ipynb").read_text(encoding="utf-8")

    course("grade class --jobs 1")
    ann, bob = json.loads(Path("grading/results.json").read_bytes())
    assert (ann["notebook"], ann["exercises"]["heq"]["status"]) == ("resit", "solved")
    assert bob["exercises"]["heq"]["mistake"], "the feedback afterwards is whole"


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


def secrets_in(files):
    text = b" ".join(name.encode() + content for name, content in files.items() if "grader/" not in name)
    return set(re.findall(rb"outbid|auctioneer|orchid|sealed_bids|123456|winning bid", text))


def test_a_private_chapter_is_in_no_handout_but_its_own(shop):
    shop("build")
    shop("release all")
    shop("release 2 --name week")
    grading = shop.root / "grading"
    whole = files_of((grading / "handouts/wordplay.zip").read_bytes())
    assert {name for name in whole if "notebooks/0" in name} == {
        "notebooks/01_counting.ipynb",
        "notebooks/02_selling.ipynb",
    }
    for files in (whole, *every_kind("week", grading)):
        assert secrets_in(files) == set() and "data/prices.json" in files
    # A student's answer can read the sealed data, and show them in its feedback.
    for snapshot in grading.glob("sealed/*.zip"):
        assert [name for name in zipfile.ZipFile(snapshot).namelist() if "data/" in name] == [
            "data/prices.json"
        ]
    shop("release 3 --name final")
    assert [len(secrets_in(files)) for files in every_kind("final", grading)] == [6, 6, 6]

    shop.edit("wordplay_solutions/selling/till.py", "count * 3", "count * 4")
    assert "In 02_selling: cost: its statement" in shop("release all", status=1)
    shop.edit("wordplay_solutions/03_final.md", "private", "privat")
    assert "only `private: true`" in shop("release all --replace", status=1)


def test_a_hubs_notebook_checks_an_exercise_that_the_installed_course_lacks(shop, tmp_path):
    shop("build 1")
    older = shutil.copytree(shop.root / "wordplay", tmp_path / "installed/wordplay")
    shop("release 2 --sections 1 --name week")
    (tmp_path / "home").mkdir()
    notebook = nbformat.read(shop.root / "grading/release/week/week.ipynb", as_version=4)
    (tmp_path / "home/week.ipynb").write_text(answered(notebook, {"cost": "cost = lambda n: 3 * n"}), "utf-8")
    run(
        [sys.executable, "-c", RUN_ALL, "week.ipynb"],
        tmp_path / "home",
        activated(PYTHONPATH=str(older.parent)),
    )
    assert "cost: solved" in shown(tmp_path / "home/week.ipynb")
    assert not (tmp_path / "home/.handouts").exists()


def test_build_and_release_name_a_cell_that_raises(shop):
    shop.edit("wordplay/shop.py", '"prices.json"', '"price.json"')
    for line in ("build 2", "release 2 --name week"):
        said = shop(line, status=1)
        assert 'under "1. Roses", the cell that begins `print(shop.prices())` raises FileNotFound' in said
        assert "Traceback" not in said
    assert not (shop.root / "grading").exists()
    shop.edit("wordplay_solutions/02_selling.md", "```python\n", '```python tags=["raises-exception"]\n')
    shop("build 2")


def test_the_whole_course_holds_no_secret_and_leaves_its_folder_open_to_any_release(course):
    Path("grading").mkdir()
    Path("grading/desktop.ini").touch()
    course("release all")
    files = files_of(Path("grading/handouts/pixels-to-decisions.zip").read_bytes())
    assert leaks(b"\n".join(files.values()).decode(errors="ignore")) == []
    assert sum(name.endswith(".ipynb") for name in files) == len(catalogue.chapter_names(COURSE))
    assert not [name for name in files if re.search("solutions|teaching/|__pycache__", name)]

    assert "brighten" in course("release 0")
    course("release 91 --name revision")
    bank = {path.name for path in (COURSE.root / "course/bank").glob("*.py")}
    files = files_of(Path("grading/handouts/revision.zip").read_bytes())
    assert {name.split("/")[-1] for name in files if "course/bank/" in name} == bank


MODULES = {
    "p/__init__.py": b"from p.e import e",
    "p/a.py": b"""import os
import this
from p.b import kept, other
from . import c
TABLE = {}
TABLE["x"] = 1
LIMIT, UNUSED = 1, 2

# About f.
@kept
def f(name):
    return c.g(LIMIT), f"{name}.csv", "folder"

# About h.
def h():
    return other(os.sep, "h.png")
""",
    "p/b.py": b"def kept(): ...\ndef other(): ...\n",
    "p/c.py": b"def g():\n    from p import d\n    return vars(d)\ndef lost(): ...\n",
    "p/d.py": b"def anything(): ...\n",
    "p/e.py": b"def told(): ...\ne = 1\ndef untold(): ...\n",
    "p/never/__init__.py": b"",
    **dict.fromkeys(["p/never/x.bin", "p/font.ttf", "data/h.png", "data/t.csv", "data/told.txt"], b"."),
    **dict.fromkeys(["data/folder/x.png", "data/exam/t.csv"], b"."),
}


def test_names_are_followed_through_imports_strings_and_prose():
    reach = Reach(MODULES, ["p"])
    reach.add_notebook(
        ["import p.a as a\nfrom p import e", "a.f('t')", "on purpose ("], "Try e.told() on told.txt."
    )
    files = reach.files()
    assert MODULES.keys() - files.keys() == {
        "p/never/__init__.py",
        "p/never/x.bin",
        "data/h.png",
        "data/exam/t.csv",
    }
    assert [re.findall(rb"def (\w+)", files[f"p/{name}.py"]) for name in "abcde"] == [
        [name] for name in (b"f", b"kept", b"g", b"anything", b"told")
    ]
    assert files["p/a.py"].startswith(
        b"import this\nfrom p.b import kept\nfrom . import c\nTABLE = {}\nTABLE["
    )
    assert b"About f" in files["p/a.py"] and b"About h" not in files["p/a.py"]
