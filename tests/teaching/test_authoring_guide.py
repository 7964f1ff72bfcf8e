"""The authoring guide's example, on a copy of the course."""

import json
import re
import shutil
import sys

import nbformat

from course import COURSE
from tests.support.students import CHAPTER, answered, fenced, run


def test_one_declaration_and_a_build_give_an_exercise_that_is_handed_out_and_diagnosed(tmp_path):
    for folder in ("course", "grader", "solutions", "notebooks", "data"):
        shutil.copytree(COURSE.root / folder, tmp_path / folder)
    shutil.copy(COURSE.root / "run.py", tmp_path)
    guide = (COURSE.root / "docs" / "authoring.md").read_text(encoding="utf-8")
    (tmp_path / re.search(r"Save this as `(.*?)`", guide)[1]).write_text(
        fenced("authoring.md", "python")[0], "utf-8"
    )
    course = [sys.executable, "-m", "course"]  # finds the copy first
    assert "01_image_processing.cases" in run([*course, "build", "01"], tmp_path)

    notebook = nbformat.read(tmp_path / "notebooks" / f"{CHAPTER.name}.ipynb", as_version=4)
    (stub,) = [cell.source for cell in notebook.cells if cell.id == "negative"]
    assert "NotImplementedError" in stub and "255" not in stub
    mine = answered(notebook, {"negative": "def negative(image):\n    return -image"})
    (tmp_path / "mine.ipynb").write_text(mine, encoding="utf-8")
    result = json.loads(run([*course, "check", "mine.ipynb", "--json"], tmp_path))
    assert (result["exercises"]["negative"]["mistake"], result["max_score"]) == (
        "negated",
        CHAPTER.max_score + 2,
    )
