"""An ordinary term's slips: the wrong sheet, a name typed from memory, a straggler graded alone."""

from dataclasses import replace
from pathlib import Path

import pytest

from grader.files import write_whole
from grader.records.attempts import Key
from grader.teaching.marks import Marks
from grader.teaching.returning import pack_feedback
from tests.support.quiz import Copy, hand_in
from tests.support.term import brightspace, rows, work

SOLVED, BLANK = work("week1"), work("week1", length=None)


def written(name, text):
    (path := Path(name)).write_text(text, encoding="utf-8")
    return path


def worksheet(name, *people):
    """Each person is a number, a name and the day of January on which they handed in."""
    header = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)\n"
    lines = [f"Participant {number},{who},Sent,,10,2027-01-{day:02} 12:00\n" for number, who, day in people]
    return written(name, header + "".join(lines))


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/w.ipynb"


@pytest.mark.parametrize("typed", ["Zoë Example", "zoe example", "Example, Zoë"])
@pytest.mark.parametrize("is_ahead", [True, False])
def test_an_extension_by_name_holds_even_if_given_before_any_download(term, course, typed, is_ahead):
    download = {"7-5 - Zoë Example - Jan 12, 2027 1200 PM/w.ipynb": SOLVED}
    if not is_ahead:
        term.grade(download)
    course(f"extend week1 '{typed}' 2027-01-12")
    term.grade(download)
    assert term.outcomes("week1") == {"7": ("graded", 2)}
    course("extend week1 7 2027-01-11")
    term.grade(download)
    assert term.outcomes("week1") == {"7": ("graded", 1.8)}


def test_an_extension_that_fits_nobody_is_named_until_it_is_withdrawn(term, course):
    course("extend week1 'Pat Noo1' 2027-01-12")
    assert "Pat Noo1" in " ".join(term.grade({brightspace(1, 12): SOLVED}).notes)
    assert "Pat Noo1" in course("export")
    course("extend week1 'Pat Noo1' 2027-01-10")
    assert "Pat Noo1" not in course("export")


def test_an_extension_by_moodles_number_ahead_of_the_download_reaches_its_student(term, course):
    term.grade({moodle("Ana Aalto", 11): SOLVED})
    course("extend week2 21 2027-01-22")
    term.grade({moodle("Ana Aalto", 21): work("week2")}, roster=worksheet("2.csv", (21, "Ana Aalto", 22)))
    assert term.outcomes("week2") == {"11": ("graded", 5)}


def test_another_weeks_worksheet_gives_no_times_and_takes_no_marks(term, course):
    first = worksheet("1.csv", (11, "Ana Aalto", 9), (12, "Bo Berg", 9))
    second = worksheet("2.csv", (21, "Ana Aalto", 19), (22, "Bo Berg", 19))
    download = {moodle("Ana Aalto", 11): SOLVED, moodle("Bo Berg", 12): BLANK}
    assert "another assignment" in " ".join(term.grade(download, roster=second).notes)
    assert term.outcomes("week1")["11"] == ("graded", 2)
    term.grade(download, roster=first)
    assert "another assignment" in course("export --sheet 2.csv", status=1)
    course("export --sheet 2.csv --total")
    assert [row["Grade"] for row in rows(Path("2-filled.csv"))] == ["4", "0"]


def test_the_total_does_not_reach_someone_with_a_students_old_number_and_first_name(term, course):
    term.grade({moodle("Ana Aalto", 11): SOLVED, moodle("Bo Berg", 12): BLANK})
    worksheet("total.csv", (11, "Ana Cruz", 9), (13, "Bo Berg", 9))
    course("export --sheet total.csv --total")
    assert [row["Grade"] for row in rows(Path("total-filled.csv"))] == ["", "0"]


@pytest.mark.parametrize("first", ["week1", "week2"])
def test_an_absent_student_stays_one_though_the_roster_has_another_id(term, course, first):
    roster = written("class.csv", "OrgDefinedId,First Name,Last Name\n#901,Pat,No1\n#902,Pat,No2\n")
    downloads = {
        "week1": {brightspace(1, 9): SOLVED},
        "week2": {brightspace(1, 19): work("week2"), brightspace(2, 19): work("week2")},
    }
    for week in sorted(downloads, key=lambda number: number != first):
        term.grade(downloads[week], roster=roster)
    course("export --total")
    totals = [(row["student"], row["total"], row["missing"]) for row in rows(term.root / "total-marks.csv")]
    assert totals == [("1", "7", ""), ("2", "5", "week1")]


def test_an_extension_for_an_absent_student_holds_when_their_work_comes(term, course):
    roster = written("class.csv", "OrgDefinedId,First Name,Last Name\n#901,Pat,No1\n#902,Pat,No2\n")
    term.grade({brightspace(1, 9): SOLVED}, roster=roster)
    course("extend week1 'Pat No2' 2027-01-15")
    term.grade({brightspace(1, 9): SOLVED, brightspace(2, 15): SOLVED}, roster=roster)
    assert term.outcomes("week1") == {"1": ("graded", 2), "2": ("graded", 2)}


def test_an_extension_for_an_absent_student_holds_without_the_roster_too(term, course):
    roster = written("class.csv", "OrgDefinedId,First Name,Last Name\n#901,Pat,No1\n#902,Pat,No2\n")
    term.grade({brightspace(1, 9): SOLVED}, roster=roster)
    course("extend week1 'Pat No2' 2027-01-15")
    term.grade({brightspace(2, 15): SOLVED})
    assert term.outcomes("week1")["2"] == ("graded", 2)


def test_files_that_are_named_in_another_way_each_week_stay_one_students(term, course):
    roster = written("class.csv", "id,name,Mark\nab1,Ana Aalto,\nbb2,Bo Berg,\n")
    term.grade({"ab1.ipynb": SOLVED, "bb2.ipynb": SOLVED}, roster=roster)
    term.grade({"AB1.ipynb": work("week2"), "bb2.ipynb": work("week2")}, roster=roster)
    course("export --total --sheet class.csv")
    assert [row["Mark"] for row in rows(Path("class-filled.csv"))] == ["7", "7"]


BENCHES = "id,name,group\n" + "".join(f"{n},Pat No{n},{'AABBCCDD'[n - 1]}\n" for n in range(1, 9))


def own_work(student):
    return work("week1", length=None, why=f"Number {student}.")


@pytest.mark.parametrize("straggler", [2, 8])
def test_a_straggler_graded_alone_does_not_make_a_group_of_their_bench(term, straggler):
    roster = written("class.csv", BENCHES)
    term.grade({brightspace(number, 9): own_work(number) for number in (1, 3, 4, 5, 6)}, roster=roster)
    before = term.outcomes("week1")
    term.grade({brightspace(straggler, 10): work("week1", why="Late.")}, roster=roster)
    assert term.outcomes("week1") == before | {str(straggler): ("graded", 2)}


def test_an_early_bird_graded_alone_gives_nobody_a_mark(term):
    roster = written("class.csv", BENCHES)
    term.grade({brightspace(1, 5): SOLVED}, roster=roster)
    assert [student for student, (_, score) in term.outcomes("week1").items() if score is not None] == ["1"]


def in_groups(count, size, title="group"):
    lines = [f"{n + 1},Pat No{n + 1},G{n // size}\n" for n in range(count * size)]
    return written("class.csv", f"id,name,{title}\n" + "".join(lines))


def one_from_each(count, size):
    return {brightspace(number, 9): SOLVED + b" " * number for number in range(1, count * size, size)}


@pytest.mark.parametrize("title", ["group", "Team"])
def test_nobody_gets_a_classmates_work_unless_the_instructor_says_so(term, title):
    report = term.grade(one_from_each(6, 2), roster=in_groups(6, 2, title))
    assert [term.outcomes("week1")[student] for student in "12"] == [("graded", 2), ("missing", None)]
    assert "--teams" in " ".join(report.notes)
    term.grade(None, roster=in_groups(6, 2, title), teams=title.upper())
    assert term.outcomes("week1")["2"] == ("graded", 2)
    term.grade(None, teams="none")
    assert term.outcomes("week1")["2"] == ("missing", None)
    assert not [*term.root.glob("*/2/week1/*")]


def test_a_teams_late_work_is_the_teams_also_without_the_roster(term):
    term.grade({brightspace(1, 8): BLANK}, roster=in_groups(7, 2), teams="group")
    term.grade({brightspace(1, 9): SOLVED, brightspace(14, 11): SOLVED})
    assert [term.outcomes("week1")[student] for student in ("2", "13")] == [("graded", 2), ("graded", 1.8)]


def test_teammates_different_work_is_a_doubt_and_their_own_marks_come_back(term):
    download = {brightspace(1, 8): own_work(1), brightspace(2, 9): own_work(2)}
    term.grade(download)
    term.mark("week1", "1", 1)
    term.mark("week1", "2", 3)
    term.grade(download, roster=in_groups(1, 2), teams="group")
    assert set(term.outcomes("week1").values()) == {("needs_review", 3)}
    term.grade(download, teams="none")
    assert term.outcomes("week1") == {"1": ("graded", 1), "2": ("graded", 3)}


def test_teams_need_a_roster_with_that_column(term):
    with pytest.raises(ValueError, match="--roster"):
        term.grade(one_from_each(2, 2), teams="group")
    with pytest.raises(ValueError, match="no column 'team'.*id, name, group"):
        term.grade(one_from_each(2, 2), roster=in_groups(2, 2), teams="team")


def test_a_whole_chapter_in_a_folder_of_one_week_does_not_swell_the_total(term, course, tmp_path):
    term.grade(hand_in(tmp_path / "class", {"ana": SOLVED, "bo": SOLVED, "di": BLANK, "cy": Copy(why=None)}))
    course("export --total")
    assert {row["max_score"] for row in rows(term.root / "total-marks.csv")} == {"5"}
    assert term.outcomes("week1")["cy"] == ("needs_review", 2)


def test_the_total_says_what_it_covers_and_can_leave_an_assignment_out(term, course):
    term.grade({brightspace(1, 9): SOLVED})
    term.grade({brightspace(1, 19): work("week2")})
    written("sheet.csv", "id,Term [Total Pts: 100 Score] |5\n1,\n")
    assert "week1 5; week2 8" in course("export --total --sheet sheet.csv")
    course("export --total --sheet sheet.csv --assignment week1")
    assert Path("sheet-filled.csv").read_text().endswith("1,40\n")


def test_the_only_column_is_not_taken_if_it_is_another_assignments(term, course):
    term.grade({brightspace(1, 9): SOLVED})
    written("sheet.csv", "Student,ID,Week 2 (72)\nPat No1,1,\n")
    assert "--column" in course("export --sheet sheet.csv", status=1)


@pytest.mark.parametrize(
    ("stamp", "outcome"),
    [
        ("2027-01-11 01:30 UTC+2", ("graded", 2)),
        ("2027-01-10 23:00 GMT-05:00", ("graded", 1.8)),
        ("2027-01-11 01:30:00.000000 SAST", ("graded", 2)),
        ("2027-01-10 23:00:00.000000 AKST", ("graded", 1.8)),
        ("2027-01-11 01:30 +0200", ("graded", 2)),
        ("2027-01-11 01:30:00.000000 CST", ("graded", 1.8)),
        ("11 January 2027 2:00 PM", ("graded", 1.8)),
        ("13/01/2027 14:00", ("graded", 1.4)),
        ("09/01/2027 14:00", ("needs_review", 2)),
        ("09.01.2027 14:00 Europe/Helsinki", ("needs_review", 2)),
        ("2027-01-11 01:30 XYZ", ("needs_review", 2)),
        ("Jan 11, 14:00", ("needs_review", 2)),
        ("2027-01-11", ("needs_review", 2)),
    ],
)
def test_a_typed_time_is_read_as_it_is_meant_or_else_asked_about(term, tmp_path, stamp, outcome):
    term.grade(hand_in(tmp_path / "mail", {"zoe": {"week1.ipynb": SOLVED, "timestamp.txt": stamp.encode()}}))
    assert term.outcomes("week1")["zoe"] == outcome


@pytest.mark.parametrize(
    "steps",
    [
        [
            ("2027-01-09 14:00", "graded", 5),
            ("2027-01-11 14:00", "graded", 4.5),
            ("2027-01-09 14:00", "graded", 5),
        ],
        [("2027-01-11 14:00", "graded", 4.5), ("11/01/2027 14:00", "needs_review", 5)],
        [("11/01/2027 14:00", "needs_review", 5), ("2027-01-11 14:00", "graded", 4.5)],
        [("2027-01-09 14:00:00.000123 UTC", "graded", 5), ("2027-01-11 14:00:00.000456 UTC", "graded", 5)],
    ],
    ids=["later and back", "to an unclear time", "from an unclear time", "sent twice through the exchange"],
)
def test_a_typed_time_can_be_corrected_and_the_manual_mark_stays(term, tmp_path, steps):
    mail = hand_in(tmp_path / "mail", {"zoe": {"week1.ipynb": SOLVED}})
    for number, (stamp, *outcome) in enumerate(steps):
        (mail / "zoe" / "timestamp.txt").write_text(stamp)
        if not number:
            term.grade(mail)
            term.mark("week1", "zoe", 3)
        term.grade(mail)
        assert term.outcomes("week1")["zoe"] == tuple(outcome)


def test_the_total_names_a_group_whose_members_it_does_not_know(term, course):
    term.grade({moodle("Team A", 3): SOLVED})
    term.grade({moodle("Ana Aalto", 21): work("week2"), moodle("Bo Berg", 22): work("week2")})
    worksheet("total.csv", (31, "Ana Aalto", 9), (32, "Bo Berg", 9))
    told = course("export --total --sheet total.csv", 1)  # either total may lack the group's mark
    assert "Not in the sheet, so not exported: Team A" in told and "waits: Ana Aalto" in told


def test_one_members_extension_ahead_of_the_download_holds_for_the_group(term, course):
    course("extend week1 'Pat No2' 2027-01-12")
    term.grade(
        {brightspace(number, 12): SOLVED for number in (1, 3)},
        roster=written("class.csv", BENCHES),
        teams="group",
    )
    assert [score for _, score in term.outcomes("week1").values()][:4] == [2, 2, 1.6, 1.6]


def test_a_member_stays_one_when_it_is_their_turn_to_hand_in(term, course):
    roster = written("class.csv", "OrgDefinedId,Name,Team\n#901,Pat No1,A\n#902,Pat No2,A\n")
    term.grade({brightspace(1, 9): SOLVED}, roster=roster, teams="Team")
    term.grade({brightspace(2, 19): work("week2")}, roster=roster, teams="Team")
    term.grade({brightspace(2, 19): work("week2")})
    course("export --total")
    assert [row["total"] for row in rows(term.root / "total-marks.csv")] == ["7", "7"]


def test_a_newcomer_does_not_take_over_a_namesakes_marks(term):
    term.grade({"1-5 - Al Ng - Jan 9, 2027 1200 PM/w.ipynb": SOLVED})
    term.grade({"9-5 - Al Ng - Jan 10, 2027 1200 PM/w.ipynb": BLANK})
    assert term.outcomes("week1") == {"1": ("graded", 2), "9": ("graded", 0)}


def test_absentees_who_share_a_first_name_are_two(term):
    roster = written("class.csv", "First name,Last name\nPat,No1\nPat,No2\nPat,No3\n")
    term.grade({brightspace(1, 9): SOLVED}, roster=roster)
    assert list(term.outcomes("week1")) == ["1", "Pat No2", "Pat No3"]


@pytest.mark.parametrize("lms", ["Canvas", "Moodle"])
def test_work_that_came_by_mail_reaches_its_row_and_outlasts_the_next_download(term, course, lms):
    if lms == "Moodle":
        sheet = worksheet("sheet.csv", (11, "Ana Aalto", 9), (12, "Bo Berg", 9))
        download, column = {moodle("Ana Aalto", 11): BLANK}, "Grade"
    else:
        text = 'Student,ID,week1 (7)\n Points Possible,,10\n"Aalto, Ana",11,\n"Berg, Bo",12,\n'
        sheet, download, column = written("sheet.csv", text), {"aaltoana_11_70_w.ipynb": BLANK}, "week1 (7)"
    for files in (download, {"Bo Berg.ipynb": SOLVED}, download):
        term.grade(files, roster=sheet)
    assert term.outcomes("week1") == {"11": ("graded", 0), "12": ("graded", 2)}
    course("export --sheet sheet.csv")
    assert [row[column] for row in rows(Path("sheet-filled.csv"))][-2:] == ["0", "4"]


def test_numbers_that_are_other_peoples_in_the_sheet_do_not_decide(term, course):
    sheet = written("s.csv", "OrgDefinedId,Name,Mark\n#1,Pat No2,\n#2,Pat No3,\n#3,Pat No4,\n")
    term.grade({brightspace(2, 9): SOLVED, brightspace(3, 9): BLANK}, roster=sheet)
    course("export --sheet s.csv")
    assert [row["Mark"] for row in rows(Path("s-filled.csv"))] == ["2", "0", ""]


def test_namesakes_totals_go_by_their_addresses(term, course):
    header = "Identifier,Full name,Email address,Grade,Maximum grade\n"
    sheet = written("1.csv", f"{header}Participant 11,Al Ng,a@x.org,,5\nParticipant 12,Al Ng,b@x.org,,5\n")
    term.grade({moodle("Al Ng", 11): SOLVED, moodle("Al Ng", 12): BLANK}, roster=sheet)
    written("2.csv", f"{header}Participant 11,Al Ng,b@x.org,,5\nParticipant 12,Al Ng,a@x.org,,5\n")
    course("export --total --sheet 2.csv")
    assert [row["Grade"] for row in rows(Path("2-filled.csv"))] == ["0", "2"]


def test_a_stray_in_teams_changes_no_mark_of_its_own_week(term):
    def teams(student, title):
        return f"Student Work/Submitted files/{student}/{title}/w.ipynb"

    first = {teams("Ana", "Lab 1"): SOLVED, teams("Bo", "Lab 1"): BLANK}
    term.grade(first | {teams("Ana", "Lab 2"): work("week2"), teams("Bo", "Lab 2"): SOLVED})
    assert term.outcomes("week1") == {"Ana": ("graded", 2), "Bo": ("graded", 0)}


def test_canvass_list_of_groups_credits_the_members_under_their_user_ids(term):
    text = "name,canvas_user_id,user_id,group_name\nAna A,1,s1,Team A\nBo B,2,s2,Team A\n"
    term.grade({"teama_1_70_w.ipynb": SOLVED}, roster=written("groups.csv", text))
    assert term.outcomes("week1") == {"1": ("graded", 2), "2": ("graded", 2)}


@pytest.mark.parametrize("is_ahead", [True, False])
def test_an_extension_may_name_a_group(term, course, is_ahead):
    download, roster = {brightspace(number, 12): SOLVED for number in (1, 3)}, written("class.csv", BENCHES)
    if not is_ahead:
        term.grade(download, roster=roster, teams="group")
    course("extend week1 B 2027-01-12")
    if is_ahead:
        term.grade(download, roster=roster, teams="group")
    assert [score for _, score in term.outcomes("week1").values()][:4] == [1.6, 1.6, 2, 2]


def test_a_file_that_does_not_say_whose_it_is_is_noted(term):
    assert "One student is called week1" in " ".join(term.grade({"week1.ipynb": SOLVED}).notes)


def test_a_zip_of_one_students_folder_is_that_students_or_says_what_is_unclear(term):
    term.grade({"bo/week1.ipynb": SOLVED})
    assert term.outcomes("week1") == {"bo": ("graded", 2)}
    assert "If the student is cy, name it cy.ipynb" in " ".join(term.grade({"cy/mine.ipynb": SOLVED}).notes)


def test_a_settled_doubt_and_a_choice_hold_for_the_whole_group(term, course):
    roster = written("class.csv", "id,name,group\n1,Pat No1,A\n2,Pat No2,A\n")
    term.grade({brightspace(1, 8): SOLVED, brightspace(1, 9): BLANK}, roster=roster, teams="group")
    assert set(term.outcomes("week1").values()) == {("needs_review", 0)}
    course("attempts week1 2 --settle")
    assert set(term.outcomes("week1").values()) == {("graded", 0)}
    course("attempts week1 2 --choose 1")
    assert set(term.outcomes("week1").values()) == {("graded", 2)}


@pytest.mark.parametrize(
    ("content", "attempts", "status"), [(SOLVED, 1, "graded"), (SOLVED + b" ", 2, "needs_review")]
)
def test_mailed_work_takes_its_time_as_the_message_says(term, tmp_path, content, attempts, status):
    (mail := tmp_path / "mail").mkdir()
    (mail / "zoe.ipynb").write_bytes(SOLVED)
    assert "timestamp.txt" in " ".join(term.grade(mail).notes)
    term.mark("week1", "zoe", 3)
    (mail / "zoe.ipynb").unlink()
    hand_in(mail, {"zoe": {"week1.ipynb": content, "timestamp.txt": b"2027-01-11 14:00 Europe/Helsinki"}})
    (standing,) = term.grade(mail).standings
    assert (len(standing.attempts), standing.result.status, standing.result.score) == (attempts, status, 4.5)


def test_advice_names_the_course_folder_unless_it_is_the_usual_one(term, course):
    term.grade({brightspace(1, 9): work("week1", why="Because.")})
    assert "Run `course review`," in course("export")
    term.root.rename("my class")
    assert 'Run `course review "my class"`,' in course("export 'my class'")


def test_pages_to_send_by_hand_bear_their_students_ids_and_only_final_marks(term, course):
    term.grade({"ana.ipynb": SOLVED, "bo.ipynb": BLANK})
    place = term.root / "to-send/week1"
    assert str(place) in course("export")
    assert (place / "bo-week1.html").read_bytes() == term.folder.feedback_path("bo", "week1").read_bytes()
    term.grade({"ana.ipynb": SOLVED, "bo.ipynb": work("week1", why="Because.")})
    course("export")
    assert [path.name for path in place.iterdir()] == ["ana-week1.html"]


def test_a_page_to_send_that_the_instructor_has_written_in_is_not_lost(term, course):
    term.grade({"ana.ipynb": SOLVED, "bo.ipynb": BLANK})
    course("export")
    page, replaced = term.root / "to-send/week1/ana-week1.html", term.root / ".course/replaced"
    page.write_bytes(b"Dear Ana")
    page.with_name("letter.html").write_bytes(b"Dear all")
    term.grade({"bo.ipynb": SOLVED})
    said = course("export")
    assert {path.read_bytes() for path in replaced.rglob("*.html")} == {b"Dear Ana", b"Dear all"}
    assert str(replaced) in said and str(replaced) not in course("export")
    assert page.read_bytes() == term.folder.feedback_path("ana", "week1").read_bytes()


def test_two_students_pages_to_send_never_share_a_name(term):
    graded = term.grade({"ana.ipynb": SOLVED, "ana-2.ipynb": BLANK}).standings
    keys = [Key("hw/2-lab", "ana"), Key("hw/lab", "ana-2")]
    for key in keys:
        write_whole(term.folder.feedback_path(key.student, key.notebook), key.student.encode())
    marks = Marks(
        [
            replace(standing, key=key, result=replace(standing.result, notebook=key.notebook))
            for standing, key in zip(graded, keys, strict=True)
        ]
    )
    pack_feedback(term.folder, marks)
    pages = (term.root / "to-send/hw").rglob("*.html")
    assert {(page.parent.name, page.read_text()) for page in pages} == {("ana", "ana"), ("ana-2", "ana-2")}
