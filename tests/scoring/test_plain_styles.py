"""Ordinary assignments in the styles of real courses. Each score is stock nbgrader's, or else None."""

import json
from contextlib import closing

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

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
    return nbformat.writes(notebook)


@pytest.fixture(scope="module")
def sandbox():
    with closing(Sandbox(Setup.of(COURSE))) as sandbox:
        yield sandbox


@pytest.fixture
def grade(tmp_path, sandbox):
    """The tests' scores, for a student who typed `answers` and otherwise the source's solutions."""

    def grade(source, files=(), own=(), config="", **answers):
        (folder := tmp_path / "source" / "lab").mkdir(parents=True, exist_ok=True)
        (tmp_path / "nbgrader_config.py").write_text(config)
        for name, text in {"lab.ipynb": notebook_of(**source), **dict(files)}.items():
            (folder / name).write_text(text)
        assignment = next(each for each in ordinary.assignments(tmp_path) if each.name == "lab/lab")
        notebook = assignment.student_notebook()
        for cell in notebook.cells:
            if (name := grade_id(cell)).startswith("answer"):
                cell.source = answers.get(name, source[name])
        handed_in = {name: text.encode() for name, text in dict(own).items()}
        key = AnswerKey.with_hidden_tests(assignment)
        result = score_notebook(json.dumps(notebook).encode(), handed_in, key, sandbox).result
        scores = [part.score for part in result.exercises.values()]
        assert (result.status == "needs_review") == (None in scores)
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
    ],
)
def test_everyday_work_with_files_is_possible(grade, code):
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
