"""check, hint, solution, progress and yours, as a notebook uses them."""

import nbformat
import pytest
from typer.testing import CliRunner

from course import COURSE, notebook
from course.cli import app
from course.start_here import stand_ins
from course.yours import yours
from grader.notebooks import catalogue
from grader.problem.edition import practice_edition
from grader.student import progress, session
from grader.student.work_folder import OWNER_FILE
from tests.support.notebooks import empty_notebook

BRIGHTEN = catalogue.assignment(COURSE, "00_start_here").exercises["brighten"]
STUB = "def brighten(image, amount):\n    raise NotImplementedError()"
WRONG = BRIGHTEN.source(BRIGHTEN.mistakes[1].function)


@pytest.fixture
def run(monkeypatch):
    with empty_notebook() as run:
        run.shown = []
        monkeypatch.setattr("grader.student.verbs.display", lambda output, **_: run.shown.append(output))
        monkeypatch.setattr("grader.student.problems.display", lambda output, **_: run.shown.append(output))
        run.cell("import numpy as np")
        yield run


def test_an_exercise_goes_from_untouched_through_attempted_to_solved(run):
    for source, words, state in [
        ("", "no function `brighten` yet", "untouched"),
        (STUB, "not started", "untouched"),
        (WRONG, BRIGHTEN.mistakes[1].message, "attempted"),
        (BRIGHTEN.source(), "solved", "solved"),
    ]:
        run.cell(source)
        notebook.check("brighten")
        assert words in run.shown[-1]["text/plain"]
        assert progress.read(session.FOLDER)["brighten"] == state


@pytest.mark.parametrize("verb", [notebook.check, notebook.hint, notebook.solution])
def test_a_misspelt_name_gets_a_suggestion(run, verb):
    for name, words in [
        ("brihgten", "mean `brighten`"),
        ("undo_brigten", "`undo_brighten`"),
        ("number_plat", "`number_plate`"),
        (3, "in quotes"),
    ]:
        verb(name)
        assert words in run.shown[-1].data


def test_a_hint_for_a_written_question_points_to_its_model_answer(run):
    notebook.hint("undo_brighten")
    assert 'solution("undo_brighten")' in run.shown[-1].data


def test_hints_come_one_at_a_time(run):
    notebook._verbs._hints_shown.clear()
    for _ in range(4):
        notebook.hint("brighten")
    assert [shown.data.count("**Hint") for shown in run.shown] == [1, 2, 3, 3]


def test_solution_shows_references_and_model_answers(run):
    notebook.solution("brighten")
    notebook.solution("undo_brighten")
    assert BRIGHTEN.source() in run.shown[0].data
    assert "155" in run.shown[1].data


def test_damage_to_the_progress_file_costs_only_the_damaged_lines(tmp_path):
    log = tmp_path / progress.FILE_NAME
    log.write_bytes(b"\x00\xff\xfe{junk\nbrighten solved\r\nno_such solved\nbrighten att")
    assert progress.read(tmp_path)["brighten"] == "solved"
    progress.record(tmp_path, "brighten", "attempted")
    printed = CliRunner().invoke(app, ["progress", str(tmp_path)]).output
    assert "attempted: brighten" in printed
    assert "Next: finish brighten" in printed


def test_progress_counts_problems_and_written_answers_too(tmp_path):
    cells = [
        nbformat.v4.new_code_cell('check("brighten")'),
        nbformat.v4.new_code_cell('data = draw("of_another_week", 1)\ncheck("of_another_week")'),
        nbformat.v4.new_markdown_cell("**Question** (`why`, 1 point). Why?"),
        answer := nbformat.v4.new_markdown_cell("YOUR ANSWER HERE", id="why"),
    ]

    def summary():
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "week1.ipynb")
        return progress.summary(COURSE, tmp_path)

    progress.record(tmp_path, "brighten", "solved")
    assert "exercises: 1 of 1 solved" in summary() and "start `of_another_week`" in summary()
    progress.record(tmp_path, "of_another_week", "solved")
    assert "problems: 1 of 1 solved" in summary() and "answer `why`" in summary()
    answer.source = "Because."
    assert "written questions: 1 of 1 answered" in summary() and "done every part" in summary()


def test_a_problems_card_names_its_variant_and_a_solved_problem_stays_solved(run):
    edition = practice_edition(COURSE, "widest_street")
    run.names["widest_street"] = edition.hook("problem").solve(edition.variant(2)).answer
    for variant, heading, state in [
        (1, "not right yet", "attempted"),
        (2, "solved", "solved"),
        (3, "not right yet", "solved"),
    ]:
        notebook.draw("widest_street", variant)
        notebook.check(run.widest_street)  # without quotes
        assert run.shown[-1]["text/plain"].startswith(f"widest_street: {heading}, for variant {variant}.")
        assert progress.read(session.FOLDER)["widest_street"] == state
    with pytest.raises(LookupError, match='Did you mean "widest_street"'):
        notebook.draw("widest_stret")


def test_start_never_copies_over_work(tmp_path):
    (tmp_path / "00_start_here.ipynb").write_text("my work")
    assert CliRunner().invoke(app, ["start", str(tmp_path), "--no-lab"]).exit_code == 0
    assert (tmp_path / "00_start_here.ipynb").read_text() == "my work"
    assert {path.name for path in tmp_path.iterdir()} - {OWNER_FILE} == {
        path.name for path in COURSE.notebooks.glob("*.ipynb")
    }


def test_yours_is_the_stand_in_until_the_function_is_written(run):
    run.cell(STUB)
    assert yours.brighten is stand_ins.brighten
    run.cell(WRONG)
    assert yours.brighten.function is run.brighten


def test_yours_takes_a_solved_function_from_its_saved_notebook(run):
    path = session.FOLDER / "00_start_here.ipynb"
    saved = nbformat.read(COURSE.notebooks / path.name, as_version=4)
    for source, is_used in [(STUB, False), (WRONG, False), (BRIGHTEN.source(), True)]:
        next(cell for cell in saved.cells if cell.id == "brighten").source = source
        nbformat.write(saved, path)
        assert (yours.brighten is not stand_ins.brighten) == is_used == yours.written("brighten")
    path.write_text("{damaged")
    assert yours.brighten is stand_ins.brighten
