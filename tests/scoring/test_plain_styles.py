"""Ordinary assignments in the styles of real courses. Each score is stock nbgrader's, or else None."""

import json
from contextlib import closing

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course import COURSE
from grader.notebooks import ordinary
from grader.notebooks.cells import grade_id
from grader.sandbox.processes import Sandbox
from grader.sandbox.settings import Setup
from grader.scoring.answer_key import AnswerKey
from grader.scoring.notebook import score_notebook

ROLES = {
    "answer": {"solution": True},
    "locked": {"locked": True},
    "test": {"grade": True, "locked": True, "points": 2},
}
HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS".format


def notebook_of(**cells):
    """A cell's name begins with its role."""
    notebook = new_notebook(cells=[new_code_cell(source) for source in cells.values()])
    for name, cell in zip(cells, notebook.cells, strict=True):
        cell.metadata.nbgrader = {"grade_id": name, **ROLES[name.partition("_")[0]]}
        cell.metadata.tags = ["skip-execution"] * name.endswith("_skipped")
    return nbformat.writes(notebook)


@pytest.fixture(scope="module")
def sandbox():
    with closing(Sandbox(Setup.of(COURSE))) as sandbox:
        yield sandbox


@pytest.fixture
def grade(tmp_path, sandbox):
    """The tests' scores, for a student who typed `answers` and otherwise the source's solutions."""

    def grade(source, files=(), own=(), config="", skipped="", edit=None, **answers):
        (folder := tmp_path / "source" / "lab").mkdir(parents=True, exist_ok=True)
        (tmp_path / "nbgrader_config.py").write_text(config)
        for name, text in {"lab.ipynb": notebook_of(**source), **dict(files)}.items():
            (folder / name).write_text(text)
        assignment = next(found for found in ordinary.assignments(tmp_path) if found.name == "lab/lab")
        notebook = assignment.student_notebook()
        for cell in notebook.cells:
            if (name := grade_id(cell)).startswith("answer"):
                cell.source = answers.get(name, source[name])
        if skipped:
            notebook.cells.insert(1, new_code_cell(skipped))
            for cell in notebook.cells[1:]:
                cell.metadata.tags = ["skip-execution"]
        if edit:
            edit(notebook.cells)
        handed_in = {name: text.encode() for name, text in dict(own).items()}
        key = AnswerKey.with_hidden_tests(assignment)
        result = score_notebook(json.dumps(notebook).encode(), handed_in, key, sandbox).result
        scores = [part.score for part in result.exercises.values()]
        assert (result.status == "needs_review") == (None in scores)
        assert not any("earns" in part.message for part in result.exercises.values() if part.score is None)
        return scores

    return grade


@pytest.mark.parametrize(
    "code",
    [
        "import sqlite3; db = sqlite3.connect('a.db'); db.execute('create table t(x)'); db.commit()",
        "import sqlite3; sqlite3.connect('a').executescript('pragma journal_mode=wal; create table t(x)')",
        "import shutil; shutil.copy('a.txt', 'b.txt'); shutil.copy2('a.txt', 'c.txt')",
        "import os; os.mkdir('old'); os.rename('a.txt', 'old/a.txt')",
        "import zoneinfo; zoneinfo.ZoneInfo('Europe/Helsinki')",
        "import mimetypes; mimetypes.guess_type('a.png');",
        "import joblib; joblib.Parallel(2)(joblib.delayed(abs)(n) for n in range(3))",
    ],
)
def test_everyday_work_is_possible(grade, code):
    assert grade({"test": code}, {"a.txt": ""}) == [2]


@pytest.mark.parametrize("module", ["grader", "course", "solutions", "tests"])
def test_a_helper_module_may_be_named_as_one_of_the_engines(grade, module):
    assert grade({"test": f"from {module} import check"}, {f"{module}.py": "check = 1"}) == [2]


def test_a_stray_file_hides_nothing_of_pythons_own(grade):
    assert grade({"test": "from colorsys import rgb_to_hsv"}, own={"colorsys.py": ""}) == [2]


def test_output_can_be_captured_from_one_cell_to_another(grade):
    source = {
        "locked": "import io, sys; usual, sys.stdout = sys.stdout, (said := io.StringIO())",
        "answer": "print('hello')",
        "test": "sys.stdout = usual; assert said.getvalue() == 'hello\\n'",
    }
    assert (grade(source), grade(source, answer="print('bye')")) == ([2], [0])


@pytest.mark.parametrize(
    ("answer", "score"),
    [
        ("out = !echo 4\nx = int(out[0])", None),
        ("!echo 4 > a.txt\nx = int(open('a.txt').read())", None),
        ("import os; os.system('echo 4 > a.txt'); x = int(open('a.txt').read())", None),
        ("import subprocess\ntry: subprocess.run('true'); x = 4\nexcept OSError: x = 0", None),
        ("x = int(open('../data/a.txt').read())", None),
        ("import numpy as np; x = np.zeros((20_000, 20_000)).ndim + 2", None),
        ("x = 4 + 0 * open('big', 'wb').write(bytes(20 * 2**20))", None),
        ("x = len([open('a', 'w') for _ in range(99)]) - 95", None),
        ("import absent_library; x = absent_library.FOUR", None),
        ("from math import absent; x = absent(4)", None),
        ("import math; x = math.of_the_future(4)", None),
        ("x = int(open('a.txt').read())", None),
        ("while True: pass\nx = 4", 0),
        ("import getpass; getpass.getuser(); x = 4", 2),
        ("import absent_library; x = 4", 2),
        ("x = abs(4)\nwhile True: pass", 2),
        ("x = quota", 0),
        ('if True\n    x = "it can\'t"', 0),
        ("!pip install numpy\n!ls\nx = 5", 0),
        ("x = (4\n!= 4)", 0),
    ],
)
def test_a_failure_is_the_students_only_if_a_kernel_would_have_it_too(grade, answer, score):
    source = {"answer": "x = 4", "locked": "y = x", "test": "assert y == 4"}
    assert grade(source, config="c.Execute.timeout = 1", answer=answer) == [score]


def test_a_missing_library_leaves_open_only_what_it_may_have_spoilt(grade):
    source = {"answer_1": "x = []", "answer_2": "x.append(4)", "answer_3": "", "test": "assert x"}
    assert grade(source, answer_2="import absent_library; x.append(absent_library.FOUR)") == [None]
    assert grade(source, answer_2="", answer_3="from absent import drive; print(drive)") == [0]


@pytest.mark.parametrize(
    "cells",
    [
        {"test": "%%bash\nexit 1"},
        {"test": HIDDEN("found = !echo import\nassert not found")},
        {"locked": "found = !echo import", "test": "assert not found"},
    ],
)
def test_a_test_does_not_pass_because_its_command_was_not_run(grade, cells):
    assert grade(cells) == [None]


def test_a_later_question_that_reuses_a_name_earns_nothing_for_an_earlier_one(grade):
    source = {
        "answer_1": "x = 4",
        "test_1": "assert x == 4",
        "answer_2": "x = 2 * 2",
        "test_2": "assert x == 4",
    }
    assert grade(source, answer_1="x = 5") == [0, 2]


def test_a_score_that_measures_quality_may_be_short_of_full_in_the_source_too(grade):
    assert grade({"answer": "accuracy = 0.9", "test": "2 * accuracy"}, answer="accuracy = 0.5") == [1]


def test_a_source_with_stubs_for_solutions_excuses_nothing(grade):
    source = {"answer": "x = 0\nraise NotImplementedError", "test": "assert x == 4"}
    assert grade(source, answer="x = 5") == [0]


def test_a_read_only_cell_may_hold_hidden_lines(grade):
    source = {"locked": HIDDEN("wanted = 4"), "answer": "x = 4", "test": HIDDEN("assert x == wanted")}
    assert (grade(source), grade(source, answer="x = 5")) == ([2], [0])


def test_the_instructors_solution_never_stands_in_for_a_students_file(grade):
    source = {"locked": "%run part1.ipynb", "test": "import mine; assert x == mine.y == 4"}
    files = {"part1.ipynb": notebook_of(answer="x = 4"), "mine.py": "y = 4"}
    config = "c.Autograde.exclude_overwriting = {'lab': ['mine.py']}"
    assert grade(source, files, files, config) == [2]
    assert grade(source, files, files | {"part1.ipynb": notebook_of(answer="x = 5")}, config) == [0]
    assert grade(source, files, files | {"mine.py": "y = 5"}, config) == [0]


def test_the_users_own_configuration_is_read_under_the_folders(tmp_path, monkeypatch, grade):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(home))
    (home / "nbgrader_config.py").write_text(
        "c.ClearHiddenTests.begin_test_delimeter = 'SHH'\nc.ClearSolutions.text_stub = 'Home'"
    )
    grade({"test": "# SHH\nassert 'secret'"}, config="c.ClearSolutions.text_stub = 'Here'")
    (assignment,) = ordinary.assignments(tmp_path)
    assert "secret" not in repr(assignment.student_notebook())
    assert assignment.conventions.text_stub == "Here"


def test_a_cell_that_the_source_tags_to_be_skipped_is_not_run(grade):
    assert grade({"answer": "x = 4", "locked_skipped": "x = 5", "test": "assert x == 4"}) == [2]


def test_a_student_can_skip_a_cell_of_their_own_but_no_test(grade):
    source = {"answer": "x = 1", "test": "assert x == 1"}
    assert grade(source, skipped="x = 5") == [2]
    assert grade(source, skipped="x = 1", answer="x = 5") == [0]


@pytest.mark.parametrize("reuse", ["def clean(text):\n    return None", "clean = 3"])
def test_a_given_helper_stays_when_its_name_is_used_again_further_down(grade, reuse):
    helper = "def clean(text):\n    return text.split()\n"
    count = "def count(text):\n    ### BEGIN SOLUTION\n    return len(clean(text))\n    ### END SOLUTION"
    source = {"answer": helper + count, "test": "assert count('a b') == 2", "answer_2": "x = 1"}
    assert grade(source, answer_2=reuse) == [2]


def test_a_half_written_function_gives_way_to_the_answer_in_another_cell(grade):
    start = "def count(text):\n    words = text.split()\n"
    solution = f"{start}    ### BEGIN SOLUTION\n    return len(words)\n    ### END SOLUTION"
    source = {"answer_1": "x = 1", "answer": solution, "test": "assert count('a b') == 2"}
    untouched = f"{start}    # YOUR CODE HERE\n    raise NotImplementedError()"
    assert grade(source, answer_1=solution, answer=untouched) == [2]
    assert grade(source, answer_1=f"{solution}\ncount.calls = 0", answer=untouched) == [2]
    assert grade(source, answer=untouched) == [0]


def at_the_end(source):
    return lambda cells: cells.append(new_code_cell(source))


def test_a_later_questions_work_earns_nothing_for_an_earlier_one(grade):
    source = {
        "locked": "rows = [1, None]",
        "answer_1": "rows = [1]",
        "test_1": "assert rows == [1]",
        "answer_2": "total = 1",
        "test_2": "assert total == 1",
    }
    dropped = "rows = [1]\ntotal = 1"
    assert grade(source, answer_1="pass", answer_2=dropped, edit=at_the_end("rows.count(1)")) == [0, 2]
    assert grade(source, answer_1="rows = kept()", edit=at_the_end("def kept(): return [1]")) == [2, 2]


CHOICES = {
    "answer_1": "choice = 'b'",
    "test_1": "assert choice == 'b'",
    "answer_2": "choice = 'c'",
    "test_2": "assert choice == 'c'",
}


def test_a_name_that_a_later_question_asks_for_too_is_not_tried_again(grade):
    assert grade(CHOICES, answer_1="choice = 'a'", edit=at_the_end("choice = 'b'")) == [0, 2]


def test_a_test_that_was_copied_further_down_is_run_in_its_own_place(grade):
    assert grade(CHOICES, edit=lambda cells: cells.append(cells[1])) == [2, 2]


def test_a_class_that_is_completed_from_outside_stays_though_its_name_is_used_again(grade):
    solution = "class Box:\n    def size(self):\n        ### BEGIN SOLUTION\n        return 1\n"
    solution += "        ### END SOLUTION"

    def complete(cells):
        cells[0].source = "class Box:\n    def size(self):\n        raise NotImplementedError()"
        cells.insert(1, new_code_cell("Box.size = lambda self: 1"))
        cells.append(new_code_cell("class Box: pass"))

    assert grade({"answer": solution, "test": "assert Box().size() == 1"}, edit=complete) == [2]


def test_a_blank_written_answer_waits_only_if_text_was_typed_elsewhere(tmp_path, sandbox):
    question, answer = new_markdown_cell("Why?"), new_markdown_cell("Because.")
    question.metadata.nbgrader = {"grade_id": "ask", "locked": True}
    answer.metadata.nbgrader = {"grade_id": "why", "solution": True, "grade": True, "points": 1}
    (folder := tmp_path / "source" / "lab").mkdir(parents=True)
    nbformat.write(new_notebook(cells=[question, answer, new_code_cell("x = 1")]), folder / "lab.ipynb")
    nbformat.write(new_notebook(cells=[new_markdown_cell("Write your name.")]), tmp_path / "header.ipynb")
    (tmp_path / "nbgrader_config.py").write_text("c.IncludeHeaderFooter.header = 'header.ipynb'")
    (assignment,) = ordinary.assignments(tmp_path)

    def score(edit):
        edit((notebook := assignment.student_notebook()).cells)
        key = AnswerKey.with_hidden_tests(assignment)
        return score_notebook(json.dumps(notebook).encode(), {}, key, sandbox).result.exercises["why"].score

    assert score(lambda cells: None) == score(at_the_end("y = 2")) == 0
    assert score(lambda cells: cells.append(new_markdown_cell("My reason."))) is None
    assert score(lambda cells: cells[1].update(source="Why? My reason.")) is None
