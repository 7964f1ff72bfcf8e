"""What `course release` hands out."""

import re
from pathlib import Path

import nbformat
import pytest

from course import COURSE
from grader.answers.question_line import restated
from grader.authoring.sections import cut, sections
from grader.notebooks import catalogue
from grader.teaching.release import compose
from tests.support.students import CHAPTER, handed_out, leaks

CHAPTERS = catalogue.assignments(COURSE)


def test_sections_are_chosen_by_number_range_and_title():
    week = compose(CHAPTERS, "1", "7, 5–6 ,gloss", None, [])
    assert [section.number for section in sections(week.source)] == [5, 6, 7, None]
    assert week.name == "01_image_processing_5-6-7-glossary"
    assert "heq" in week.points and "dft2" not in week.points
    assert [cell.id for cell in week.source.cells].count("setup") == 1


def test_points_come_to_the_total_in_the_cells_and_in_the_text():
    week = compose(CHAPTERS, "1", "6-7", "week3", ["20", "equalize_twice=2,5"])
    assert (week.max_score, week.questions["equalize_twice"]) == (20, 2.5)
    text = " ".join(cell.source for cell in week.source.cells)
    stated = {name: float(points) for name, points in re.findall(r"`(\w+)`, ([\d.]+) points?", text)}
    assert week.questions.items() <= stated.items() <= (week.points | week.questions).items()
    assert f'score("heq", points={week.points["heq"]:g})' in text


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
def test_a_student_sees_each_parts_real_points_and_no_others(chapter):
    for assignment in (chapter, compose(CHAPTERS, chapter.name, None, "w", ["1000"])):
        text = "\n".join(cell.source for cell in assignment.student_notebook().cells)
        stated = re.findall(r'(\w+)(?:`,|"\)  #) ([\d.]+) points?', text)
        real = {name: part.points for name, part in assignment.parts.items()}
        assert {name: float(points) for name, points in stated} == real
        assert not re.findall(r"\([\d.]+ points?.*", text)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("9", "01_image_processing"),
        ("1 --sections 6-19", "7. Histogram equalization"),
        ("1 --sections deconvolution", "fits several"),
        ("1 --sections glossary", "no exercise"),
        ("1 --name ../up", "cannot name"),
        ("1 --sections 7 --name 00_start_here", "whole chapter"),
        ("1 --sections 7 --points dft2=3", "has no dft2"),
        ("1 --sections 7 --points 5 --points heq=9", "more than 0"),
        ("1,3", "Name the tasks"),
        ("1 --only heqq", "Did you mean heq?"),
        ("1 --only run_your_clinic --exam", "no task run_your_clinic in 01_image_processing"),
        ("1 --only heq --sections 7", "not with --only"),
        ("1 --points 1,000", "Cannot read --points"),
        ("1 --due 01/02/2027", "year first"),
        ("1 --due 2027-01-31 --timezone Helsinki", "no time zone"),
        ("1 --late-penalty 10", "needs a due date"),
    ],
)
def test_a_bad_request_names_its_cause_and_releases_nothing(course, line, cause):
    assert cause in course(f"release {line}", status=1)
    assert not list(Path().rglob("*.ipynb"))


def test_a_released_assignment_keeps_its_terms_and_is_not_changed_by_accident(course):
    course("release 1 --sections 7 --name w --due '2027-01-31 17:00' --timezone europe/helsinki")
    assert "Due 2027-01-31 17:00 EET. Each day" in course("release 1 --sections 7 --name w --late-penalty 5")
    assert any("17:00 EET" in cell.source and "5%" in cell.source for cell in handed_out("w").cells)
    assert "--replace" in course("release 1 --sections 6 --name w", status=1)
    assert "gamma_correct" in course("release 1 --sections 6 --name w --replace")


def test_an_earlier_weeks_function_gets_a_stub_and_earns_nothing():
    (section,) = [found for found in sections(CHAPTER.source) if found.number == 2]
    del section.cells[1 : [cell.id for cell in section.cells].index("idft2")]
    week = cut(CHAPTER, "w", [section])
    stubs = [cell for cell in week.student_notebook().cells if cell.id.startswith("earlier-")]
    assert [cell.id for cell in stubs] == ["earlier-dft_matrix", "earlier-dft2"]
    assert list(week.points) == ["idft2"]
    assert leaks(nbformat.writes(week.student_notebook())) == []


def test_the_search_finds_every_secret_in_the_worked_notebooks():
    for chapter in (chapter for chapter in CHAPTERS if chapter.parts):
        assert set(leaks(nbformat.writes(chapter.source))) >= {
            *chapter.points,
            *chapter.questions,
            "hidden test",
        }


@pytest.mark.parametrize("rest", [").", "; after 10.4).", ", optional)."])
def test_a_questions_points_are_restated_whatever_follows_them(rest):
    assert (
        restated(f"**Question** (`why`, 2 points{rest}", {"why": 1}) == f"**Question** (`why`, 1 point{rest}"
    )


def test_tasks_come_with_the_stubs_and_the_figures_that_they_need():
    sheet = compose(CHAPTERS, "1-2", None, None, [], only=["cut_out_the_fish, four_peaks"])
    sources = {cell.id: cell.source for cell in sheet.source.cells}
    assert (sheet.name, list(sheet.parts)) == ("tasks", ["four_peaks", "cut_out_the_fish"])
    assert "earlier-segment" in sources and "two_frequency_image" not in sources
    assert any("four peaks in a rectangle" in source for source in sources.values())
    assert "two clicks" in sources["cut_out_the_fish-statement"], "only an exam loses the advice"


@pytest.mark.parametrize("chapter", [one for one in CHAPTERS if one.parts], ids=lambda chapter: chapter.name)
def test_an_exam_of_a_whole_chapter_has_every_task_and_no_advice(chapter):
    exam, week = (compose(CHAPTERS, chapter.name, None, "w", [], is_exam=flag) for flag in (True, False))
    assert exam.parts == week.parts
    nbformat.validate(nbformat.from_dict(exam.student_notebook()))
    assert not re.findall(r'hint\(|`hint|class="advice"', "".join(cell.source for cell in exam.source.cells))
