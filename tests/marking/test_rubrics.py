import pytest

from grader.notebooks import catalogue
from grader.notebooks.cells import written_answer_cell
from grader.notebooks.rubric import DeclaredItem, scaled, split_rubric
from grader.settings import load_course

COURSE = load_course("course")


def test_every_question_has_a_rubric_that_students_do_not_get():
    for chapter in catalogue.assignments(COURSE):
        handed_out = (COURSE.notebooks / f"{chapter.name}.ipynb").read_text(encoding="utf-8")
        assert "**Rubric**" not in handed_out
        for cell in (cell for cell in chapter.source.cells if cell.id in chapter.questions):
            items = split_rubric(cell.source)[1]
            assert 2 <= len(items) <= 4, cell.id
            assert sum(item.points for item in items) == chapter.questions[cell.id]


def test_solution_shows_a_checklist():
    shown = catalogue.worked_answer(COURSE, "no_activation")
    assert '<input type="checkbox"> Only straight boundaries. *(0.5 points)*' in shown


@pytest.mark.parametrize("points", [0, 0.07, 1, 1.9, 10])
def test_scaled_items_add_up(points):
    items = scaled([DeclaredItem(text, 1) for text in "abc"], points)
    assert round(sum(item.points for item in items), 2) == points
    assert all(abs(item.points - points / 3) <= 0.01 for item in items)


@pytest.mark.parametrize("rubric, cause", [("- 1 point: a\n- 2 points: b", "adds up to 3"), ("- a", "Write")])
def test_a_faulty_rubric_stops_the_build(rubric, cause):
    with pytest.raises(ValueError, match=cause):
        written_answer_cell("why", f"Because.\n\n**Rubric**\n{rubric}", 2)
