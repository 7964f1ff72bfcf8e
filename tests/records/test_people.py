"""Groups, one student across a term, and the exports of a whole term."""

import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from grader.teaching.summary import class_summary
from tests.support.term import brightspace, rows, work

PEOPLE = [("Cy Cruz", "B"), ("Ana Aalto", "A"), ("Bo Berg", "A"), ("Di Dunn", "B")]
TEAMS = {
    "Team A_11_assignsubmission_file/w.ipynb": work("week1", why="We think so."),
    "Team B_12_assignsubmission_file/w.ipynb": work("week1", length=None),
}


def worksheet(first_id, people=PEOPLE):
    lines = ["Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed"]
    lines += [
        f"Participant {first_id + at},{name},{name.split()[0]}@example.org,Submitted,"
        f"{team and 'Team ' + team},,10.00,Yes"
        for at, (name, team) in enumerate(people)
    ]
    (path := Path(f"sheet{first_id}.csv")).write_text("\n".join(lines))
    return path


def filled(sheet):
    return [row["Grade"] for row in rows(sheet.with_stem(f"{sheet.stem}-filled"))]


@pytest.mark.parametrize("first_id", [501, 11])
def test_moodles_groups_reach_their_members_rows_without_a_roster(term, course, first_id):
    term.grade(TEAMS)
    course(f"export --sheet {worksheet(first_id)} --unmarked-as-zero")
    assert filled(worksheet(first_id)) == ["0", "4", "4", "0"]


@pytest.mark.parametrize("first_id", [501, 11])
def test_group_work_is_graded_and_marked_once_and_credited_to_each_member(term, course, first_id):
    sheet = worksheet(first_id)
    report = term.grade(TEAMS, roster=sheet)
    ids = {standing.name: standing.key.student for standing in report.standings}
    assert (report.graded, sorted(ids)) == (2, sorted(name for name, _ in PEOPLE))
    term.mark("week1", ids["Ana Aalto"], 1)
    course(f"export --sheet {sheet}")
    assert filled(sheet) == ["0", "6", "6", "0"]
    term.mark_in_formgrader("week1", ids["Bo Berg"], 2)
    assert len(term.grade(TEAMS).results) == 4
    assert "Upload the worksheet first" in course(f"export --sheet {sheet}")
    assert filled(sheet) == ["0", "8", "8", "0"]
    folders = [name.split("/")[0] for name in zipfile.ZipFile("grading/week1-moodle-feedback.zip").namelist()]
    assert folders == ["Team A_11_assignsubmission_file", "Team B_12_assignsubmission_file"]


@pytest.mark.parametrize("first_id", [501, 11])
def test_marks_given_to_a_group_reach_its_members_once_they_are_known(term, course, first_id):
    term.grade(TEAMS)
    term.mark("week1", "11", 3, "Good.")
    term.grade(TEAMS, roster=worksheet(first_id))
    course("export")
    assert {row["name"]: (row["status"], row["score"]) for row in rows(term.root / "week1-marks.csv")} == {
        name: ("graded", "5" if team == "A" else "0") for name, team in PEOPLE
    }


def test_a_rosters_groups_share_a_mark_and_an_extension(term, course):
    Path("class.csv").write_text("id,name,group\n1,Pat No1,A\n2,Pat No2,A\n3,Pat No3,B\n4,Pat No4,B\n")
    download = {brightspace(1, 11): work("week1", why="Ours."), brightspace(4, 9): work("week1")}
    term.grade(download)
    term.mark("week1", "1", 3)
    term.grade(download, roster=Path("class.csv"), teams="group")
    assert [score for _, score in term.outcomes("week1").values()] == [4.5, 4.5, 2, 2]
    course("extend week1 2 2027-01-11")
    assert [score for _, score in term.outcomes("week1").values()] == [5, 5, 2, 2]
    Path("class.csv").write_text("id,name,group\n1,Pat No1,A\n2,Pat No2,B\n3,Pat No3,A\n4,Pat No4,B\n")
    term.grade(download, roster=Path("class.csv"), teams="group")
    assert [score for _, score in term.outcomes("week1").values()] == [4.5, 2, 4.5, 2]
    term.grade(None, "week1", teams="none")
    assert [score for _, score in term.outcomes("week1").values()] == [4.5, None, None, 2]


@pytest.mark.parametrize("has_roster", [True, False])
def test_one_student_stays_one_though_moodle_numbers_them_anew(term, course, has_roster):
    def download(week, people, **sources):
        return {
            f"{name}_{11 + at}_assignsubmission_file/w.ipynb": work(week, **sources.get(name[:2], {}))
            for at, (name, _) in enumerate(people)
        }

    first, second = (
        [("Ana Aalto", ""), ("Bo Berg", "")],
        [("Bo Berg", ""), ("Cy Cruz", ""), ("Ana Aalto", "")],
    )
    term.grade(
        download("week1", first, Bo={"length": None}), roster=worksheet(11, first) if has_roster else None
    )
    sheet = worksheet(11, second)
    term.grade(download("week2", second, An={"shares": None}), roster=sheet if has_roster else None)
    course("export --total")
    assert [list(row.values())[1:] for row in rows(term.root / "total-marks.csv")] == [
        ["Ana Aalto", "2", "1", "3", "13", "", ""],
        ["Bo Berg", "0", "5", "5", "13", "", ""],
        ["Cy Cruz", "", "5", "5", "13", "week1", ""],
    ]
    course(f"export --sheet {sheet} -a week2")
    assert filled(sheet) == ["6.25", "6.25", "1.25"]
    assert "fits several" in course("extend week2 11 2027-02-01", status=1)


def test_a_total_is_open_while_any_of_its_marks_is(term, course):
    term.grade(
        {
            brightspace(1, 9): work("week1", why="Unmarked."),
            brightspace(2, 9): "{",
            brightspace(3, 9): work("week1"),
        }
    )
    term.grade({brightspace(student, 19): work("week2") for student in (1, 2, 3)})
    assert "1 of 3 totals are final" in course("export --total")
    totals = [(row["total"], row["not_final"]) for row in rows(term.root / "total-marks.csv")]
    assert totals == [("", "week1"), ("", "week1"), ("7", "")]


def test_a_second_week_in_the_same_sheet_keeps_the_first(term, course):
    (sheet := Path("sheet.csv")).write_text("Student,ID,week1,week2\nPat No1,1,,\n")
    term.grade({brightspace(1, 11): work("week1")})
    course("export --sheet sheet.csv")
    term.grade({brightspace(1, 19): work("week2")})
    course("extend week1 1 2027-01-11")
    for line in ("-a week2", "--total --new-column Sum", "-a week2", "--total --new-column Sum"):
        course(f"export --sheet {sheet} {line}")
    assert Path("sheet-filled.csv").read_text() == "Student,ID,week1,week2,Sum\nPat No1,1,2,5,7\n"


def test_a_sheets_only_column_is_not_taken_over_by_the_next_week(term, course):
    Path("sheet.csv").write_text("id,Mark\n1,\n")
    term.grade({brightspace(1, 9): work("week1")})
    term.grade({brightspace(1, 19): work("week2")})
    course("export --sheet sheet.csv -a week1")
    assert "was filled with week1 before" in course("export --sheet sheet.csv -a week2", status=1)


def test_only_final_feedback_is_packed(term, course):
    term.grade({"ana_1_70_w.ipynb": work("week1"), "bo_2_71_w.ipynb": work("week1", why="Unmarked.")})
    course("export")
    assert zipfile.ZipFile("grading/week1-canvas-feedback.zip").namelist() == ["ana_1_70_w.ipynb"]


def test_the_terminal_names_this_downloads_troubled_students_only(term, course):
    term.grade({brightspace(1, 9): "{", brightspace(2, 9): work("week1")})
    report = term.grade({brightspace(1, 19): work("week2"), brightspace(2, 19): "{"})
    said = "\n".join(class_summary(report.standings))
    assert "week2: 1 graded, 1 unreadable. The median is 62% of the points.\n" in said
    assert "Pat No2 (2), week2, unreadable" in said and "week1" not in said


def test_the_report_follows_a_mark_at_the_next_command(term, course):
    def needing_help():
        return str(BeautifulSoup((term.root / "report.html").read_bytes(), "html.parser").select(".help"))

    term.grade({brightspace(1, 9): work("week1", why="Mine.")})
    assert "Pat No1" not in needing_help()
    term.mark_in_formgrader("week1", "1", 0)
    course("export")
    assert "Pat No1" in needing_help()


def test_unmarked_as_zero_is_not_carried_over_to_work_that_came_later(term, course):
    Path("sheet.csv").write_text("Student,ID,week1,week2\nPat No1,1,,\nPat No2,2,,\n")
    term.grade({brightspace(1, 9): work("week1", why="No idea.")})
    course("export --sheet sheet.csv --unmarked-as-zero")
    term.grade({brightspace(2, 9): work("week1", why="Because.")})
    term.grade({brightspace(1, 19): work("week2")})
    for _ in range(2):
        assert "left as it was in 'week1': Pat No2." in course("export --sheet sheet.csv -a week2")
        assert [row["week1"] for row in rows(Path("sheet-filled.csv"))] == ["2", ""]
    course("export --sheet sheet.csv -a week1 --unmarked-as-zero")
    assert "left as it was in" not in course("export --sheet sheet.csv -a week2")
    assert [row["week1"] for row in rows(Path("sheet-filled.csv"))] == ["2", "2"]
