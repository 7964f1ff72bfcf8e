"""The generated files are fresh, and what students get holds no answer."""

import ast
import shutil
from dataclasses import replace

import nbformat
import pytest
from typer.testing import CliRunner

from course import COURSE
from course.cli import app
from grader.authoring import building, consistency
from grader.notebooks import catalogue
from grader.notebooks.cells import prediction_cell

every_chapter = pytest.mark.parametrize(
    "chapter", catalogue.assignments(COURSE), ids=lambda chapter: chapter.name
)


def test_nothing_generated_is_stale():
    result = CliRunner().invoke(app, ["build", "--check"])
    assert result.exit_code == 0, result.output


def test_a_build_notices_an_edit_and_keeps_a_notebook_that_was_worked_in(tmp_path):
    chapter = "00_start_here"
    (tmp_path / "notebooks").mkdir()
    shutil.copytree(COURSE.solutions_folder, tmp_path / "solutions")
    shutil.copytree(COURSE.practice, tmp_path / "course" / "practice")
    copy = replace(COURSE, root=tmp_path)
    building.generate(copy, chapter, write=True)
    path = tmp_path / "notebooks" / f"{chapter}.ipynb"
    worked_in = nbformat.read(path, as_version=4)
    worked_in.metadata.language_info.version = "3.11"
    worked_in.cells[0].source = "my notes"
    nbformat.write(worked_in, path)
    assert building.generate(copy, chapter, write=False) == [path]
    building.generate(copy, chapter, write=True)
    assert "my notes" in path.with_suffix(".ipynb.saved-1").read_text(encoding="utf-8")
    assert building.generate(copy, chapter, write=False) == []


def test_a_rule_may_name_a_call_in_a_library_that_only_students_have(monkeypatch):
    monkeypatch.setattr(consistency, "find_spec", lambda name: None)
    assert not consistency._why_unknown("pandas.crosstab")
    assert consistency._why_unknown("pd.crosstab")


def test_a_prediction_needs_one_right_option_and_every_reason():
    with pytest.raises(ValueError, match="one of them ticked"):
        prediction_cell("p", "Which?\n- [x] this :: because\n- [ ] that")


@every_chapter
def test_students_get_no_reference_or_model_answer(chapter):
    cells = nbformat.read(COURSE.notebooks / f"{chapter.name}.ipynb", as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    code += [path.read_text(encoding="utf-8") for path in (COURSE.root / "course").rglob("*.py")]
    statements = {
        ast.unparse(node) for text in code for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)
    }
    for exercise in chapter.exercises.values():
        body = ast.parse(exercise.source()).body[0].body[1:]
        assert not {ast.unparse(statement) for statement in body} <= statements, exercise.name
    text = "\n".join(cell.source for cell in cells)
    assert "HIDDEN" not in text
    for name in chapter.questions:
        assert catalogue.worked_answer(COURSE, name)[:60] not in text


@pytest.mark.parametrize("chapter", catalogue.assignments(COURSE)[1:7], ids=lambda chapter: chapter.name)
def test_each_chapter_asks_for_predictions_and_ends_in_a_glossary(chapter):
    assert sum(cell.id.startswith("predict-") for cell in chapter.source.cells) >= 4
    headings = [cell.source.splitlines()[0] for cell in chapter.source.cells if cell.source.startswith("## ")]
    assert set(headings[-2:]) == {"## Glossary", "## Further reading"}
