import json
from pathlib import Path

from course import COURSE
from grader.notebooks import catalogue
from tests.support.students import CHAPTER, answered, right


def test_the_courses_own_text_is_listed_and_changes_nothing(course):
    models = {name: catalogue.worked_answer(COURSE, name).partition("\n\n")[0] for name in CHAPTER.questions}
    references = {name: exercise.source() for name, exercise in CHAPTER.exercises.items()}
    work = {"copier": references | models, "honest": right(*CHAPTER.exercises)}
    Path("class").mkdir()
    for student, answers in work.items():
        Path(f"class/{student}.ipynb").write_text(answered(CHAPTER.student_notebook(), answers), "utf-8")
    assert "similar.json" in course("grade class")

    matches = json.loads(Path("grading/similar.json").read_bytes())
    assert [(match["assignment"], match["students"], match["source"]) for match in matches] == [
        (CHAPTER.name, ["copier"], "reference"),
        (CHAPTER.name, ["copier"], "model answer"),
    ]
    copier, _ = json.loads(Path("grading/results.json").read_bytes())
    assert (copier["status"], copier["score"]) == ("graded", sum(CHAPTER.points.values()))
    assert "similar" not in next(Path("grading/feedback/copier").rglob("*.html")).read_text("utf-8")
