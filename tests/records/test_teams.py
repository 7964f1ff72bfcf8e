"""Work is shared only in the assignment, and among the people, that the instructor or the LMS has named."""

import os
from pathlib import Path

import pytest

from tests.support.quiz import hand_in
from tests.support.term import rows, work

SOLVED, BLANK, SECOND = work("week1"), work("week1", length=None), work("week2")
PEOPLE = ["al", "bo", "cy", "di"]


def roster(name="teams.csv", people=PEOPLE, saved=None, **columns):
    lines = [["ID", *columns], *zip(people, *columns.values(), strict=True)]
    (path := Path(name)).write_text("".join(",".join(line) + "\n" for line in lines), encoding="utf-8")
    if saved:
        os.utime(path, (saved, saved))
    return path


def scores(term, week="week1"):
    return [term.outcomes(week).get(student, (None, None))[1] for student in PEOPLE]


@pytest.mark.parametrize("layout", ["{0}.ipynb", "{0}/{0}.ipynb"])
@pytest.mark.parametrize(("teams", "second"), [("AABB", [5, 5, None, None]), ("AAAA", [5, 5, 5, 5])])
def test_teams_are_for_one_assignment_of_a_folder_that_holds_the_term(
    term, course, tmp_path, layout, teams, second
):
    sheet, week1, week2 = roster(Team=teams), layout.format("week1"), layout.format("week2")
    folder = hand_in(tmp_path / "class", {"al": {week1: BLANK}, "bo": {week1: SOLVED}, "cy": {week1: SOLVED}})
    term.grade(folder, roster=sheet)
    hand_in(folder, {"al": {week2: SECOND}})
    for path in folder.glob("bo/**/*.ipynb"):
        os.utime(path, (4e9, 4e9))  # newer than the team's work, which it must not displace
    with pytest.raises(ValueError, match="week1, week2.*--assignment"):
        term.grade(folder, roster=sheet, teams="Team")
    course("export --assignment week1")  # the refusal left no unfinished run
    term.grade(folder, "week2", roster=sheet, teams="Team")
    assert (scores(term), scores(term, "week2")) == ([0, 2, 2, None], second)
    assert term.outcomes("week2")["bo"][0] == "graded"
    with pytest.raises(ValueError, match="--assignment"):
        term.grade(folder, teams="none")
    term.grade(folder, roster=sheet)
    assert (scores(term), scores(term, "week2")) == ([0, 2, 2, None], second)


@pytest.mark.parametrize("has_groups", [True, False])
def test_tutorial_groups_in_the_sheet_that_is_filled_regroup_nobody(term, course, has_groups):
    groups = Path("groups.csv")
    groups.write_text("name,canvas_user_id,group_name\nAl A,1,G 1\nBo B,2,G 1\nCy C,3,G 2\nDi D,4,G 2\n")
    download = {"g1_1_70_w.ipynb": SOLVED, "g2_3_71_w.ipynb": BLANK}
    term.grade(download, roster=groups if has_groups else None)
    mine = Path("mine.csv")
    mine.write_text("name,canvas_user_id,Group,week1\nAl A,1,G 1,\nBo B,2,G 2,\nCy C,3,G 1,\nDi D,4,G 2,\n")
    os.utime(mine, (4e9, 4e9))
    course("export --sheet mine.csv")
    marks = [row["week1"] for row in rows(Path("mine-filled.csv"))]
    assert marks == (["2", "2", "0", "0"] if has_groups else ["2", "", "0", ""])
    term.grade(download, roster=mine)
    assert [term.outcomes("week1")[student][1] for student in "1234"] == [2, 0, 2, 0]


def test_namesakes_who_were_told_apart_in_a_roster_with_groups_stay_so_when_it_is_filled(term, course):
    (sheet := Path("mine.csv")).write_text("Name,Group,week1\nAl Ng,A,\nAl Ng,B,\nCy Li,B,\n")
    term.grade({"Al Ng.ipynb": SOLVED, "Cy Li.ipynb": BLANK}, roster=sheet)
    assert (answer := 'students --join "Al Ng-3" "Al Ng"') in course("students")
    course(answer)
    course("export --sheet mine.csv")
    assert [row["week1"] for row in rows(Path("mine-filled.csv"))] == ["2", "", "0"]


@pytest.mark.parametrize("order", [("Lab", "Project", "Lab"), ("Project", "Lab", "Project")])
def test_the_column_named_last_gives_the_teams_of_that_assignment_only(term, order):
    sheet = roster(Lab="ABAB", Project="CCDD")
    right = {"Lab": [2, 0, 2, 0], "Project": [2, 2, 0, 0]}
    for column in order:
        term.grade({"al.ipynb": SOLVED, "di.ipynb": BLANK}, roster=sheet, teams=column)
        assert scores(term) == right[column]
    term.grade({"al.ipynb": SECOND}, roster=sheet, teams=order[1])
    assert scores(term) == right[order[-1]]


@pytest.mark.parametrize(("wrong", "right"), [("Lab", "Project"), ("Project", "Lab")])
def test_a_corrected_column_also_gives_the_members_of_the_downloads_groups(term, wrong, right):
    sheet = roster(Lab=["G1", "G2", "G1", "G2"], Project=["G1", "G1", "G2", "G2"])
    download = {"G1_1_assignsubmission_file/w.ipynb": SOLVED, "G2_2_assignsubmission_file/w.ipynb": BLANK}
    for column in (wrong, right):
        term.grade(download, roster=sheet, teams=column)
    assert scores(term) == {"Lab": [2, 0, 2, 0], "Project": [2, 2, 0, 0]}[right]


def test_an_older_file_of_the_same_people_corrects_the_teams_and_one_of_fewer_says_that_it_does_not(term):
    download = {"al.ipynb": SOLVED, "di.ipynb": BLANK}
    term.grade(download, roster=roster("wrong.csv", saved=3000, Team="ABAB"), teams="Team")
    report = term.grade(download, roster=roster("right.csv", saved=2000, Team="AABB"), teams="Team")
    assert scores(term) == [2, 2, 0, 0] and "another sheet" not in " ".join(report.notes)
    report = term.grade(download, roster=roster("few.csv", ["al", "cy"], 1000, Team="AA"), teams="Team")
    assert scores(term) == [2, 2, 0, 0] and "another sheet gave them: cy." in " ".join(report.notes)


def test_each_sections_file_keeps_its_teams(term):
    term.grade({"al.ipynb": SOLVED}, roster=roster(people=PEOPLE[:2], Team="AA"), teams="Team")
    term.grade({"di.ipynb": BLANK}, roster=roster(people=PEOPLE[2:], Team="BB"), teams="Team")
    assert scores(term) == [2, 2, 0, 0]


@pytest.mark.parametrize(
    ("people", "teams", "right"), [("cy di", "BB", [2, 2, 0, 0]), ("al bo cy di", "AAAA", [0, 0, 0, 0])]
)
def test_two_files_with_teams_of_one_name_are_asked_about(term, people, teams, right):
    term.grade({"al.ipynb": SOLVED}, roster=roster("one.csv", PEOPLE[:2], Team="AA"), teams="Team")
    with pytest.raises(ValueError, match="Is A in two.csv the same team as A in one.csv"):
        term.grade({"di.ipynb": BLANK}, roster=roster("two.csv", PEOPLE[2:], Team="AA"), teams="Team")
    assert scores(term) == [2, 2, None, None]
    term.grade({"di.ipynb": BLANK}, roster=roster("two.csv", people.split(), Team=teams), teams="Team")
    assert scores(term) == right


def test_a_second_file_adds_a_member_to_a_team_of_which_it_names_another(term):
    term.grade({"al.ipynb": SOLVED}, roster=roster("one.csv", PEOPLE[:2], Team="AA"), teams="Team")
    term.grade({"al.ipynb": SOLVED}, roster=roster("two.csv", ["bo", "cy"], Team="AA"), teams="Team")
    assert scores(term) == [2, 2, 2, None]


@pytest.mark.parametrize("order", [1, -1])
def test_a_roster_of_tutorial_groups_takes_nobody_out_of_the_downloads_groups(term, order):
    download = {"G1_1_assignsubmission_file/w.ipynb": SOLVED, "G2_2_assignsubmission_file/w.ipynb": BLANK}
    projects = roster("projects.csv", saved=1000, Group=["G1", "G1", "G2", "G2"])
    tutorials = roster("tutorials.csv", saved=2000, Group=["Mon", "Tue", "Mon", "Tue"])
    for sheet in [projects, tutorials][::order]:
        term.grade(download, roster=sheet)
    assert scores(term) == [2, 2, 0, 0]


@pytest.mark.parametrize(
    ("teams", "right", "said"),
    [
        (["Team A", "team  a", "0", "0"], [2, 2, 0, None], "Team A (2)."),
        (["TeamA", "TEAM A", "no", "No"], [2, 2, 0, None], "TeamA (2)."),
        (["A+", "A-", "1.1", "11"], [2, None, 0, None], "1.1 (1); 11 (1); A+ (1); A- (1)."),
        (["A", "", "10", "10"], [2, None, 0, 0], "10 (2); A (1)."),
    ],
)
def test_typed_teams_are_read_as_meant_and_said_back(term, teams, right, said):
    report = term.grade({"al.ipynb": SOLVED, "cy.ipynb": BLANK}, roster=roster(Team=teams), teams="Team")
    assert scores(term) == right
    assert f"sizes: {said}" in " ".join(report.notes)


def test_zero_among_numbered_teams_is_asked_about(term):
    with pytest.raises(ValueError, match="Is 0 a team"):
        term.grade({"al.ipynb": SOLVED}, roster=roster(Team="0011"), teams="Team")
