"""A release is graded as it was released, whatever becomes of the checkout."""

import json
import random
import shutil
import sys
import zipfile
from dataclasses import replace
from importlib import import_module
from itertools import product
from pathlib import Path

import pytest

from course import COURSE
from grader.notebooks.snapshot import Snapshot
from tests.support.cluster import dask_cluster
from tests.support.shop import Shop, expected
from tests.support.stock import stock_gradebook
from tests.support.students import activated, run

TILL, SHOP = "wordplay_solutions/selling/till.py", "wordplay/shop.py"
# Each would move a mark, with what --replace says of it.
EDITS = [
    (TILL, "return count * 3", "return count * 4", "cost: its statement or reference; its hidden cases"),
    (TILL, "share=0.5", "share=0.25", "its known mistakes"),
    (TILL, "price == 5 *", "price == 6 *", TILL),
    (SHOP, "function(function(count))", "function(count)", SHOP),
    (SHOP, "<= 1", "<= 0", SHOP),
    (SHOP, '"count": 7', '"count": 8', SHOP),
    ("data/prices.json", '"rose": 3', '"rose": 9', "data/prices.json"),
    ("wordplay/settings.toml", 'title = "Wordplay"', 'limits = {call_seconds = 0}\ntitle = "Wordplay"', ""),
]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("released") / "shop")
    shop("release 2 --name week --gradescope")
    return shop


@pytest.fixture
def shop(released, tmp_path):
    own = Shop.__new__(Shop)
    own.root = shutil.copytree(released.root, tmp_path / "shop")
    return own


def empty_the_checkout(shop):
    for name in ("wordplay_solutions", "data", "notebooks", "wordplay/practice"):
        shutil.rmtree(shop.root / name)
    (shop.root / SHOP).unlink()


def test_edits_renames_and_deletions_between_downloads_move_no_mark(shop):
    def edit(some):
        for name, old, new, _ in some:
            shop.edit(name, old, new)

    def rename():
        shop.edit(TILL, "def half(", "def halve(")
        (shop.root / TILL).rename(shop.root / TILL.replace("till", "counter"))
        chapter = shop.root / "wordplay_solutions/02_selling.md"
        chapter.rename(chapter.with_name("07_selling.md"))
        (shop.root / "wordplay_solutions/01_counting.md").with_suffix(".ipynb").write_text("<<<<<<< HEAD")

    shuffled, downloads = random.Random(21).sample(EDITS, len(EDITS)), []
    for step in (
        lambda: edit(shuffled[:4]),
        lambda: edit(shuffled[4:]),
        rename,
        lambda: empty_the_checkout(shop),
    ):
        step()
        downloads.append(shop.hand_in(f"late{len(downloads)}"))
        assert "Graded 2;" in shop(f"grade {downloads[-1]} --jobs 1")
        assert shop.marks() == expected(*downloads)

    shutil.copytree(shop.root / "grading", shop.root / "elsewhere", ignore=shutil.ignore_patterns(".course"))
    shutil.rmtree(shop.root / "grading")
    assert "Graded 8;" in shop("grade --out elsewhere --jobs 1")
    assert shop.marks("elsewhere") == expected(*downloads)
    assert "Due 2027-03-01" in shop("release week --due 2027-03-01 --out elsewhere")
    with zipfile.ZipFile(shop.root / "elsewhere/handouts/week.zip") as handout:
        assert json.loads(handout.read("week/data/prices.json"))["rose"] == 3


def test_replace_says_what_differs_and_is_what_moves_marks(shop):
    shop(f"grade {shop.hand_in('first')} --jobs 1")
    shop.edit(SHOP, "The orchid", "An orchid")  # the exam's
    assert "What differs" not in shop("release 2 --name week")
    for name, old, new, _ in EDITS[:-1]:
        shop.edit(name, old, new)
    shop.edit("wordplay_solutions/02_selling.md", "## 2. The rest", "## 2. More")
    refusal = shop("release 2 --name week", status=1)
    assert [said for *_, said in EDITS if said not in refusal] == []
    assert "The text: 1 cell." in refusal and "half" not in refusal
    assert "2 of 2 scores are final" in shop("export")

    assert "its hidden cases" in shop("release 2 --name week --replace")
    assert "has changed since" in shop("export", status=1)
    shop("grade --jobs 1")
    shop("changes --accept")
    assert shop.marks()["right-first"] == {"cost": 0, "half": 0, "bill": 0}


def test_gradescope_needs_nothing_of_the_checkout(shop, tmp_path):
    shop.hand_in("first")
    shutil.unpack_archive(shop.root / "grading/gradescope/week-autograder.zip", tmp_path / "box/source")
    (tmp_path / "box/submission").mkdir()
    shutil.copy(shop.root / "first/wrong-first.ipynb", tmp_path / "box/submission")
    shutil.rmtree(shop.root)
    run(
        [sys.executable, "-m", "grader.teaching.gradescope", tmp_path / "box", "confined"],
        tmp_path / "box/source",
    )
    tests = json.loads((tmp_path / "box/results/results.json").read_bytes())["tests"]
    assert {test["name"]: test["score"] for test in tests} == expected("first")["wrong-first"]


def test_a_dask_worker_needs_no_course(shop, tmp_path):
    pytest.importorskip("distributed")
    with dask_cluster(tmp_path, workers=1, threads=2, cwd=tmp_path) as (address, _):
        shop(f"grade {shop.hand_in('first')} --scheduler {address}")
    assert shop.marks() == expected("first")


def test_a_lost_seal_is_named_and_never_made_again_unasked(shop):
    shop(f"grade {shop.hand_in('first')} --jobs 1")
    (archive,) = shop.root.glob("grading/sealed/*.zip")
    archive.write_bytes(archive.read_bytes()[:-1])
    assert "is missing or damaged" in shop(f"grade {shop.hand_in('second')} --jobs 1", status=1)
    (shop.root / "grading/sealed/week.json").unlink()
    assert "week.json is missing" in shop("grade second --jobs 1", status=1)
    assert not (shop.root / "grading/sealed/week.json").exists()
    shop("release 2 --name week --replace")
    shop("grade --jobs 1")
    assert shop.marks() == expected("first", "second")


def test_what_version_0_4_sealed_is_graded_by_this_engine(tmp_path):
    """The zip has the folder that `release 2 --name week` made then. Never make it again."""
    shop = Shop(tmp_path / "shop")
    shutil.rmtree(shop.root / "wordplay_solutions")
    shutil.unpack_archive(Path(__file__).with_name("sealed_by_0_4.zip"), shop.root)
    shop(f"grade {shop.hand_in('first')} --jobs 1")
    assert shop.marks() == expected("first")


def test_each_release_imports_its_own_code_also_within_another(tmp_path):
    def snapshot(number):
        (package := tmp_path / str(number) / "course").mkdir(parents=True)
        shutil.copy(COURSE.root / "course/settings.toml", package)
        (package / "__init__.py").write_text(f"NUMBER = {number}")
        return Snapshot.take(replace(COURSE, root=package.parent))

    snapshots = [snapshot(0), snapshot(1)]
    for outer, inner in product(range(2), repeat=2):
        with snapshots[outer].in_use():
            with snapshots[inner].in_use():
                assert inner == import_module("course").NUMBER
            assert outer == import_module("course").NUMBER
    assert import_module("course").COURSE is COURSE


@pytest.mark.parametrize("made_by", ["first_format", "second_format"])
def test_an_earlier_versions_folder_is_sealed_by_the_first_command(course, made_by):
    zipfile.ZipFile(Path(__file__).parents[1] / "records" / made_by / "folder.zip").extractall()
    course("report --no-open")
    sources = {path.name for path in Path("grading/source").iterdir()}
    assert {path.stem for path in Path("grading/sealed").glob("*.json")} == sources != set()
    assert len(list(Path("grading/sealed").glob("*.zip"))) == 1


@pytest.mark.slow
def test_stock_nbgrader_marks_by_the_seal_too(shop):
    shop.hand_in("first")
    (folder := shop.root / "grading/submitted/ann/week").mkdir(parents=True)
    shutil.copy(shop.root / "first/right-first.ipynb", folder / "week.ipynb")
    # The student's own cells run on the installed course.
    for name, old, new, _ in EDITS[:-2]:
        shop.edit(name, old, new)
    run(["nbgrader", "autograde", "week"], shop.root / "grading", activated(PYTHONPATH=str(shop.root)))
    with stock_gradebook(shop.root / "grading") as gradebook:
        assert gradebook.find_submission("week", "ann").score == 7
