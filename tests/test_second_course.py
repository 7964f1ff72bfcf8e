"""The engine serves a course on another subject, as docs/new-course.md says."""

import ast
import json
import re
import shutil
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from course import COURSE
from grader.notebooks import catalogue
from tests.support.students import activated, answered, fenced, run

WORDPLAY = [sys.executable, "-m", "wordplay"]
TALLY = "class Tally:\n    def __init__(self, text):\n        self.count = text.count"
ANSWERS = {
    "vocabulary": "def vocabulary(text):\n    return set(text.split())",
    "turn_round": "def turn_round(items):\n    items[:] = [items[-n - 1] for n in range(len(items))]",
    "tally": TALLY,
}
NAMES = "|".join(["pixels.to.decisions", *catalogue.chapter_names(COURSE)[1:], "heq"])


@pytest.fixture
def root(tmp_path):
    """A copy of the course, beside packages that stop any import of this project's own."""
    shutil.copytree(Path(__file__).with_name("second_course"), root := tmp_path / "wordplay-course")
    for name in ("course", "solutions"):
        (root / f"{name}.py").write_text("raise SystemExit('the first course was imported')")
    return root


def test_the_guide_builds_releases_checks_and_grades_it(root):
    build, release, check, grade = (
        [sys.executable, *line.split()[1:]] for line in fenced("new-course.md", "sh")[0].splitlines()
    )
    said = run(build, root) + run(release, root) + run(check, root)
    with zipfile.ZipFile(root / "grading" / "handouts" / "01_counting.zip") as archive:
        archive.extractall(root.parent)
    handout = root.parent / "01_counting"
    blank = nbformat.read(handout / "notebooks" / "01_counting.ipynb", as_version=4)
    (root / "submitted").mkdir()
    (root / "submitted" / "ann.ipynb").write_text(answered(blank, ANSWERS), encoding="utf-8")
    right = ANSWERS | {"tally": TALLY.replace("text.count", "text.split().count")}
    (root / "submitted" / "bob.ipynb").write_text(answered(blank, right), encoding="utf-8")
    said += run(grade, root)

    ann, bob = (entry["exercises"] for entry in json.loads((root / "grading" / "results.json").read_bytes()))
    scores = {name: part["score"] for name, part in ann.items()}
    assert scores == {"vocabulary": 1, "turn_round": 1, "why_lower": 0, "tally_counts": 0}
    assert (ann["vocabulary"]["mistake"], bob["tally_counts"]["score"]) == ("keeps_capitals", 2)

    own = run([*WORDPLAY, "check", str(root / "submitted" / "ann.ipynb"), "--json"], handout)
    assert json.loads(own)["exercises"]["tally_counts"]["score"] == 2  # its visible test passes

    shown = [*(root / "grading").rglob("*.html"), *handout.glob("*.*"), *handout.glob("notebooks/*")]
    text = said + "".join(path.read_text(encoding="utf-8") for path in shown)
    assert not re.findall(rf"(?i)\b(?:{NAMES}|primrose)\b", text)


@pytest.mark.parametrize(
    ("file", "text", "complaint"),
    [
        ("wordplay_solutions/02_more.md", '```python test="vocabulary"\n1\n```', "both have vocabulary"),
        ("wordplay/figures.py", "def draw(yours):\n    yours.gone('a')", "figures.py uses the exercise gone"),
    ],
)
def test_a_build_refuses_what_would_first_fail_in_class(root, file, text, complaint):
    (root / file).write_text(text, encoding="utf-8")
    assert complaint in run([*WORDPLAY, "build"], root, activated(), status=1)
    assert not (root / "notebooks").exists()


def test_the_engine_names_neither_this_course_nor_its_solutions():
    """import-linter sees imports. This sees what could be imported or opened by name."""
    modules = "|".join(path.stem for path in (COURSE.root / "course").glob("[a-z]*") if path.stem != "cli")
    chapters = "|".join(name[3:] for name in catalogue.chapter_names(COURSE) if "_" in name[3:])
    named = re.compile(
        rf"^solutions$|\bsolutions[./]\w|solutions import|(?<![\w.-])course\.({modules})\b|{chapters}"
    )
    for path in (COURSE.root / "grader").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert not named.search(node.value), f"{path}:{node.lineno}"


DECLARATION = """import collections, fractions, math
import numpy as np
from grader.exercise import exercise
@exercise(points=1, example=([2, 1],), cases={{"lists": lambda rng: ({given},)}}, {options})
def {name}(x):
    "Do it."
    {body}
{more}
"""
USUAL = {
    "given": "rng.permutation(9).tolist()",
    "options": "",
    "name": "task",
    "body": "return x[0]",
    "more": "",
}
UNSOUND = [
    ({"body": "return len(set(x)) < len(x)"}, "One fixed result"),
    ({"body": "return 1.7e9 + x[0]"}, "lower `tolerance=`"),
    (
        {"given": "sorted(rng.integers(9, size=5))", "body": "x.sort()", "options": "in_place='x'"},
        "its input",
    ),
    ({"body": "print(x); return x[0]"}, "prints"),
    ({"body": "return fractions.Fraction(x[0], 7)"}, "type Fraction"),
    ({"body": "return [np.ma.masked_greater(x, 2)]"}, "type MaskedArray"),
    ({"given": "collections.Counter(rng.integers(4, size=9))"}, "argument holds .*Counter"),
    ({"body": "return math.sqrt(x[0])"}, "NameError.*imports inside its body"),
    ({"body": "return x[0] + np.random.default_rng().random()"}, "same result at each run"),
    ({"body": "return sorted(x[:3])", "options": "forbid='sorted'"}, "calls `sorted`"),
    ({"more": "@task.mistake('No.')\ndef slip(x):\n    return x[0] % 9"}, "mistake slip passes"),
    ({"more": "@task.alternative\ndef other(x):\n    return x[1]"}, "alternative other fails"),
    ({"options": "forbid='np.argmin'"}, "full name"),
    ({"options": "forbid='sortd'"}, "full name"),
    ({"options": "tolerance=5"}, "below 1"),
    ({"options": "kinds='int'"}, "biufc"),
    ({"given": "rng.shuffled()"}, "cannot be drawn"),
    ({"name": "hint"}, "set-up cell's"),
    ({"name": "päivä"}, "Use a to z"),
]


@pytest.mark.parametrize(("changes", "complaint"), UNSOUND, ids=[complaint for _, complaint in UNSOUND])
def test_a_build_refuses_an_exercise_that_would_give_a_wrong_mark(root, changes, complaint):
    fields = USUAL | changes
    (root / "wordplay_solutions/counting/task.py").write_text(DECLARATION.format(**fields), "utf-8")
    said = run([*WORDPLAY, "build"], root, activated(), status=1)
    assert re.search(complaint, said) and fields["name"] in said and "Traceback" not in said
    assert not (root / "notebooks").exists()


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ('"rose") == 3', '"rose") == 4', "own answer fails tally_counts"),
        ("assert Tally", "assert 1 or Tally", "no answers passes the test tally_counts"),
        ('answer="why_lower"', 'anwser="why_lower"', "anwser, which is none of"),
    ],
)
def test_a_build_refuses_a_slip_in_the_text(root, right, wrong, complaint):
    path = root / "wordplay_solutions/01_counting.md"
    path.write_text(path.read_text("utf-8").replace(right, wrong), "utf-8")
    assert complaint in run([*WORDPLAY, "build"], root, activated(), status=1)


def test_a_course_that_is_not_installed_finds_its_hooks(root):
    (root / "wordplay/hooks.py").write_text("def doubled(function, x):\n    return 2 * function(x)")
    declaration = DECLARATION.format(**USUAL | {"options": "harness=doubled"})
    (root / "wordplay_solutions/counting/task.py").write_text(
        f"from wordplay.hooks import doubled\n{declaration}"
    )
    assert "01_counting.cases" in run([*WORDPLAY, "build"], root, activated())


def test_a_renumbered_chapter_leaves_no_cases_behind_and_a_name_may_have_a_hyphen(root):
    old = root / "wordplay_solutions/01_counting.md"
    old.write_text(old.read_text("utf-8").replace("why_lower", "why-lower"), "utf-8")
    run([*WORDPLAY, "build"], root)
    old.rename(old.with_name("02_counting.md"))
    run([*WORDPLAY, "build", "2"], root)
    assert {path.stem for path in root.glob("wordplay/practice/*")} == {"02_counting"}
    run([*WORDPLAY, "release", "2", "--points", "why-lower=3"], root)
    assert "(`why-lower`, 3 points)" in (root / "grading/release/02_counting/02_counting.ipynb").read_text(
        "utf-8"
    )
