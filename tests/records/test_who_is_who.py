"""Ids decide who is who, a name links only where no id can, and the rest is asked."""

import os
import zipfile
from pathlib import Path

import pytest

from grader.records import joining, students
from grader.records.deriving import derive
from grader.teaching.release import hand_out
from tests.support.term import WEEKS, brightspace, rows, work

SOLVED, BLANK = work("week1"), work("week1", length=None)
CANVAS = 'Student,ID,week1 (1)\n Points Possible,,5\n"Li, Wei",102,\n"Berg, Bo",103,\n'
BRIGHTSPACE = (
    "OrgDefinedId,Last Name,First Name,week1 Points Grade <Numeric MaxPoints:5>,End-of-Line Indicator\n"
)


def written(name, text):
    (path := Path(name)).write_text(text, encoding="utf-8")
    return path


def named(number, name):
    return f"{number}-7 - {name} - Jan 9, 2027 926 AM/w.ipynb"


def marks(sheet, column=-1):
    return [list(row.values())[column] for row in rows(Path(f"{sheet}-filled.csv"))]


def test_two_ids_of_one_kind_are_two_people(term, course):
    term.grade({"liwei_201_950_w.ipynb": SOLVED}, roster=written("c.csv", CANVAS))
    term.grade({"liwei_102_901_w.ipynb": BLANK, "bergbo_103_902_w.ipynb": SOLVED}, roster=Path("c.csv"))
    assert "Not in the sheet, so not exported: liwei (201)" in course("export --sheet c.csv")
    assert marks("c") == ["5", "0", "2"]
    assert "no question" in course("students")


def test_a_name_in_another_order_is_asked_about_and_can_be_joined_and_parted(term, course):
    sheet = written("b.csv", f"{BRIGHTSPACE}#A1,Li,Wei,,#\n#A3,Berg,Bo,,#\n")
    report = term.grade({named(502, "Li Wei"): SOLVED, named(503, "Bo Berg"): BLANK}, roster=sheet)
    assert "`course students` has 1 question" in " ".join(report.notes)
    assert "--join 502 A1" in course("students")
    assert "Who this is awaits your answer" not in course("export --sheet b.csv") and marks("b", 3) == [
        "",
        "0",
    ]
    assert [row["score"] for row in rows(term.root / "grades.csv")] == ["", "0", ""]
    course("attempts week1 502 --settle")
    assert term.outcomes("week1")["502"] == ("needs_review", 2)
    course("students --join 502 A1")
    course("export --sheet b.csv")
    assert (marks("b", 3), list(term.outcomes("week1"))) == (["2", "0"], ["502", "503"])
    assert "no question" in course("students --part 502 A1")
    course("export --sheet b.csv")
    assert (marks("b", 3), term.outcomes("week1")["502"]) == (["", "0"], ("graded", 2))


def test_a_link_by_name_is_taken_back_when_a_namesake_appears(term, course):
    download = {named(501, "Sam Lee"): SOLVED, named(503, "Bo Berg"): BLANK}
    term.grade(download, roster=written("old.csv", f"{BRIGHTSPACE}#A1,Lee,Sam,,#\n#A3,Berg,Bo,,#\n"))
    assert term.outcomes("week1")["501"] == ("graded", 2)
    written("new.csv", f"{BRIGHTSPACE}#A1,Lee,Sam,,#\n#A2,Lee,Sam,,#\n#A3,Berg,Bo,,#\n")
    assert "asks who these are" in course("export --sheet new.csv")
    assert marks("new", 3) == ["", "", "0"]
    assert "Joined 0 pairs" in course("students --join-pairs")
    course("students --forget new.csv")
    assert term.outcomes("week1")["501"] == ("graded", 2)


def test_ruling_out_one_namesake_does_not_choose_the_other(term, course):
    term.grade(
        {named(501, "Sam Lee"): SOLVED},
        roster=written("b.csv", f"{BRIGHTSPACE}#A1,Lee,Sam,,#\n#A2,Lee,Sam,,#\n"),
    )
    assert "--join 501 A2" in course("students --part 501 A1")


def test_joining_one_namesake_does_not_join_the_other(term, course):
    term.grade(
        {named(501, "Sam Lee"): SOLVED, named(502, "Sam Lee"): SOLVED},
        roster=written("b.csv", f"{BRIGHTSPACE}#A1,Lee,Sam,,#\n#A2,Lee,Sam,,#\n"),
    )
    assert "--join 502 A1" in course("students --join 501 A2")
    course("export --sheet b.csv")
    assert marks("b", 3) == ["", "2"]


@pytest.mark.parametrize(("team", "status"), [("-", "missing"), ("N/A", "missing"), ("7", "graded")])
def test_those_whose_team_is_a_dash_are_no_team(term, team, status):
    roster = written("t.csv", f"ID,Name,Team\nal,Al Ek,{team}\nbo,Bo Berg,{team}\ncy,Cy Li,1\ndi,Di Po,1\n")
    term.grade({"al.ipynb": SOLVED, "cy.ipynb": BLANK}, roster=roster, teams="Team")
    assert (term.outcomes("week1")["bo"][0], term.outcomes("week1")["di"][0]) == (status, "graded")


def test_a_name_that_serves_as_an_id_is_said_once(term, course):
    roster = written("names.csv", "Name\nCat Diaz\nBo Berg\n")
    told = course(f"grade {term.download({'Bo Berg.ipynb': SOLVED})} --roster {roster}")
    assert "Cat Diaz, week1, missing" in told


def test_ids_link_where_no_name_agrees(term):
    term.grade({"x_1_7_w.ipynb": SOLVED}, roster=written("s.csv", "ID,Name\n1,Ann Ash\n2,Bob Bay\n"))
    assert term.outcomes("week1") == {"1": ("graded", 2), "2": ("missing", None)}


def test_a_changed_address_holds_the_total_but_not_the_weeks_own_worksheet(term, course):
    for number, week, address in ((13, "week1", "bo"), (23, "week2", "bo.berg")):
        text = "Identifier,Full name,Email address,Grade,Maximum Grade\n"
        text += f"Participant {number},Bo Berg,{address}@x.org,,8\n"
        term.grade(
            {f"Bo Berg_{number}_assignsubmission_file/w.ipynb": work(week)},
            roster=written(f"{week}.csv", text),
        )
    course("export -a week2 --sheet week2.csv")
    assert marks("week2", 3) == ["5"]
    assert "0 of 2 totals are final" in course("export --total")
    assert "different addresses" in course("students")
    course("students --join-pairs")
    course("export --total")
    assert [(row["student"], row["total"]) for row in rows(term.root / "total-marks.csv")] == [("13", "7")]


def worksheet(name, people):
    text = "Identifier,Full name,Email address,Grade,Maximum Grade\n"
    for number, person in people.items():
        text += f"Participant {number},{person},{person.replace(' ', '.')}@x.org,,8\n"
    return written(name, text)


def grade_in_moodle(term, week, people, absent=()):
    files = {
        f"{person}_{number}_assignsubmission_file/w.ipynb": work(week)
        for number, person in people.items()
        if number not in absent
    }
    term.grade(files, roster=worksheet(f"{week}.csv", people))


@pytest.mark.parametrize(
    ("answer", "listed_again", "totals"),
    [
        ("students --join 13 23", {}, {"11": "7", "13": "7"}),
        ("students --part 13 23", {}, {"11": "7", "13": "2", "23": "5"}),
        ("grade --roster again.csv --assignment week1", {13: "Robin Lund"}, {"11": "7", "13": "7"}),
        (
            "grade --roster again.csv --assignment week1",
            {31: "Robin Lund"},
            {"11": "7", "13": "2", "31": "5"},
        ),
    ],
    ids=["joined", "parted", "Moodle shows one student", "Moodle shows two"],
)
def test_a_new_name_and_address_hold_the_total_alone(term, course, answer, listed_again, totals):
    def exported():
        told = course("export --total")
        return {row["student"]: row["total"] for row in rows(term.root / "total-marks.csv")}, told

    grade_in_moodle(term, "week1", {11: "Ann Ash", 13: "Bo Berg"})
    grade_in_moodle(term, "week2", {21: "Ann Ash", 23: "Robin Lund"})
    assert term.outcomes("week2")["23"] == ("graded", 5)
    assert "2 of 2 scores are final" in course("export -a week2")
    held, told = exported()
    assert held == {"11": "7", "13": "", "23": ""} and "waits: Bo Berg (13)" in told
    assert "Bo Berg (13) may be Robin Lund (23)" in course("students")
    worksheet("again.csv", {11: "Ann Ash"} | listed_again)
    course(answer)
    assert exported()[0] == totals and "no question" in course("students")


def test_absence_and_a_newcomer_alone_are_not_taken_for_a_new_name(term, course):
    grade_in_moodle(term, "week1", {11: "Ann Ash", 12: "Cy Li", 13: "Bo Berg", 14: "Di Po"}, absent=[12, 14])
    grade_in_moodle(term, "week2", {21: "Ann Ash", 22: "Cy Li", 23: "Bo Berg", 25: "Eve Ek"}, absent=[23])
    assert "no question" in course("students")
    assert "4 of 5 totals are final" in course("export --total")


def test_marks_choices_and_extensions_go_with_their_person_and_come_back(term, course):
    first, second = work("week1", why="Mine."), work("week1", why="Also mine.")
    term.grade({brightspace(1, 8): BLANK, brightspace(1, 9): first, brightspace(2, 12): second})
    term.mark("week1", "1", 1, "Thin.")
    term.mark("week1", "2", 3)
    course("extend week1 2 2027-01-12")
    course("attempts week1 1 --choose 2")
    before = term.results("week1")
    with term.folder.transaction() as db:
        answer = joining.join(db, "2", "1", "Kim")
    course("attempts week1 1 --choose newest")
    assert term.outcomes("week1") == {"1": ("graded", 5)}
    assert not [*term.root.glob("*/2")]
    course("attempts week1 1 --choose 2")
    with term.folder.transaction() as db:
        joining.take_back(db, answer)
    course("export")
    assert term.results("week1") == before
    assert "Thin." in (term.root / "feedback/1/week1/week1.html").read_text(encoding="utf-8")


def test_what_cannot_be_joined_or_parted_is_refused(term, course):
    term.grade(
        {"liwei_102_901_w.ipynb": BLANK}, roster=written("c.csv", "id,name,email\n102,Wei Li,w@x.org\n")
    )
    assert "nobody's id" in course("students --join 102 999", status=1)
    assert "same student already" in course("students --join 102 w@x.org", status=1)
    assert "one row" in course("students --part id:102 w@x.org", status=1)
    assert "Wei Li (102): Canvas:102, id:102, email:w@x.org" in course("students --all")


def test_an_id_that_a_roster_of_ones_own_gives_to_a_classmate_is_asked_about(term, course):
    sheet = written("s.csv", "id,name,Mark\n1,Pat No1,\n2,Pat No2,\n3,Ed Roe,\n4,Pat No3,\n")
    term.grade({brightspace(student, 9): SOLVED for student in (1, 2, 3)}, roster=sheet)
    course("export --sheet s.csv")
    assert marks("s") == ["2", "2", "", ""] and "gives this id to Ed Roe" in course("students")


def test_ids_are_safe_and_stay_apart(term):
    ids = ["ada", "Ada", "a:b", "a?b", "a_b", "CON", "007", "7", "x" * 200, "x" * 201]
    found = {
        one.student.casefold() for one in term.grade({f"{an_id}/w.ipynb": SOLVED for an_id in ids}).results
    }
    assert len(found) == len(ids)
    assert not any(set(student) & set(":?.") or len(student) > 110 or student == "con" for student in found)


def test_a_file_is_its_students_by_any_id_or_by_a_name_that_is_theirs_alone(term, course):
    sheet = written(
        "s.csv", "id,name,email,Mark\n11,Al Ng,al@x.org,\n12,Al Ng,ng@x.org,\n13,Bo Berg,b@x.org,\n"
    )
    term.grade({"AL.ipynb": BLANK, "Berg, Bo.ipynb": SOLVED, "Al Ng.ipynb": SOLVED}, roster=sheet)
    course("export --sheet s.csv")
    assert marks("s") == ["", "", "2"]
    course("students --join 'Al Ng' 12")
    course("export --sheet s.csv")
    assert marks("s") == ["0", "2", "2"]


def test_another_classs_roster_makes_nobody_missing_and_takes_no_marks(term, course):
    report = term.grade({brightspace(1, 9): SOLVED}, roster=written("s.csv", "id,name,Mark\n70,Al Ng,\n"))
    assert "Is it the list of this class?" in " ".join(report.notes) and list(term.outcomes("week1")) == ["1"]
    assert "None of the students" in course("export --sheet s.csv", status=1)


@pytest.mark.parametrize(("roster", "found"), [("z_ang", {"z_ang": "graded"}), ("z_ang\nang", None)])
def test_a_blackboard_username_that_was_cut_is_completed_by_a_later_roster(term, roster, found):
    report = term.grade({"Week_1 lab_z_ang_attempt_2027-01-09-09-00-00_w.ipynb": SOLVED})
    assert "ang may be z_ang" in " ".join(report.notes)
    term.grade(None, roster=written("r.csv", f"Username\n{roster}\n"))
    with term.folder.reading() as db:
        assert len(students.questions(db)) == (0 if found else 2)
    assert not found or {student: status for student, (status, _) in term.outcomes("week1").items()} == found


def test_a_later_weeks_zone_leaves_an_earlier_week_alone_and_its_own_moves_both_times(term, course):
    download = {"Lab_ann_attempt_2027-01-10-20-00-00_w.ipynb": SOLVED}
    term.grade(download)
    with term.folder.locked():
        hand_out(term.folder, WEEKS["week2"], None, None, "America/Chicago")
    assert term.grade(download).results[0].score == 2
    with term.folder.locked():
        assert (
            "2027-01-10 23:59 CST" in hand_out(term.folder, WEEKS["week1"], None, None, "America/Chicago")[1]
        )
    assert "attempt 1 (2027-01-10 20:00 CST): 2," in course("attempts week1 ann")


def test_an_attempt_is_all_of_its_files_and_each_copy_can_be_chosen(term, course):
    term.grade(
        {brightspace(1, 8): SOLVED, brightspace(1, 9): SOLVED, brightspace(1, 9, "report.pdf"): "%PDF"}
    )
    assert course("attempts week1 1").count("  attempt ") == 2
    term.grade({brightspace(2, 9, "a.ipynb"): work("week1", why="So."), brightspace(2, 9, "b.ipynb"): SOLVED})
    assert term.results("week1")["2"]["exercises"]["why"]["score"] is None
    course("attempts week1 2 --choose 1")
    assert term.results("week1")["2"]["exercises"]["why"]["score"] == 0


def test_work_that_came_by_mail_gets_what_nbgraders_exchange_needs_and_is_listed(term, course):
    place = term.root / "submitted/amy/week1"
    place.mkdir(parents=True)
    for name, content in {
        "week1.ipynb": SOLVED,
        "timestamp.txt": b"2027-01-09 10:00:00",
        "submission_secret.txt": b"x",
    }.items():
        (place / name).write_bytes(content)
    term.grade({"bob.ipynb": SOLVED})
    term.grade(term.root / "submitted")
    assert {path.name for path in term.root.glob("feedback/bob/week1/*.txt")} == {
        "timestamp.txt",
        "submission_secret.txt",
    }
    assert course("export").rstrip().endswith("week1: bob.")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_private_file_stays_private_when_it_is_written_again(term):
    term.grade({"ann.ipynb": SOLVED})
    (table := term.root / "grades.csv").chmod(0o600)
    term.grade({"bob.ipynb": SOLVED})
    assert table.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("roster", "score"), [(None, 2), (Path("timed.csv"), 1.6)])
@pytest.mark.parametrize("is_week2_first", [True, False])
def test_a_stray_from_moodle_counts_for_its_student(term, course, roster, score, is_week2_first):
    grade_in_moodle(term, "week1", {1: "Ann Ash", 2: "Bo Berg"}, absent=[1])
    text = "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission)\n"
    files = {"Ann Ash_11_assignsubmission_file/old.ipynb": SOLVED}
    for number, name in {11: "Ann Ash", 12: "Bo Berg"}.items():
        files[f"{name}_{number}_assignsubmission_file/w.ipynb"] = work("week2")
        address = f"{name.replace(' ', '.')}@x.org"
        text += f'Participant {number},{name},{address},,8,"Tuesday, 12 January 2027, 12:00 PM"\n'
    download, runs = term.download(files), [("week2", written("timed.csv", text)), ("week1", roster)]
    for week, sheet in runs if is_week2_first else reversed(runs):
        term.grade(download, week, roster=sheet)
    assert "2 students on record.\nThere is no question" in course("students")
    assert term.outcomes("week1") == {"1": ("graded", score), "2": ("graded", 2)}
    assert term.outcomes("week2") == {"1": ("graded", 5), "2": ("graded", 5)}
    course("export --sheet week1.csv -a week1")
    with zipfile.ZipFile(term.root / "week1-moodle-feedback.zip") as packed:
        assert sorted(name.split("_")[1] for name in packed.namelist()) == ["1", "2"]


def test_two_numbers_with_one_name_in_an_assignments_own_download_stay_two_students(term, course):
    for week, numbers in {"week1": (1, 2), "week2": (11, 12)}.items():
        term.grade({f"Sam Lee_{number}_assignsubmission_file/w.ipynb": work(week) for number in numbers})
    assert [list(term.outcomes(week)) for week in WEEKS] == [["1", "2"], ["11", "12"]]


NAMESAKES = "id,name,week1,week2\n101,Sam Lee,,\n102,Sam Lee,,\n103,Bo Berg,,\n"


def mail(term, week):
    term.grade({"Sam Lee.ipynb": work(week), "Bo Berg.ipynb": work(week)}, roster=written("s.csv", NAMESAKES))


def test_a_file_named_after_two_students_is_asked_about_in_each_assignment(term, course):
    mail(term, "week1")
    course("students --join 'Sam Lee' 101")
    mail(term, "week1")
    assert "no question" in course("students")
    mail(term, "week2")
    course("export --sheet s.csv -a week2")
    assert marks("s") == ["", "", "5"]
    assert "no question" in course("students --join 'Sam Lee-week2' 102")
    for week in WEEKS:
        course(f"export --sheet s.csv -a {week}")
    assert (marks("s", -2), marks("s")) == (["2", "", "2"], ["", "5", "5"])


def test_an_answer_that_was_stored_for_the_whole_term_still_holds(term, course):
    for week in WEEKS:
        mail(term, week)
    with term.folder.transaction() as db:
        db.execute(
            "INSERT INTO course_answer_on_people VALUES (1, 'File:sam lee', 'id:101', 1, '', '', NULL)"
        )
        derive(db)
    assert "no question" in course("students")
    course("export --sheet s.csv -a week2")
    assert marks("s") == ["5", "", "5"]


def test_an_extension_stays_with_a_file_whose_name_turns_out_to_be_shared(term, course):
    late = {"Sam Lee/w.ipynb": SOLVED, "Sam Lee/timestamp.txt": b"2027-01-12 12:00 UTC"}
    term.grade(late | {"Bo Berg/w.ipynb": BLANK})
    course("extend week1 'Sam Lee' 2027-01-12")
    term.grade(roster=written("s.csv", NAMESAKES))
    course("students --join 'Sam Lee' 102")
    assert term.outcomes("week1")["102"] == ("graded", 2)
