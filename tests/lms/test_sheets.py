"""Rosters and grade sheets, as LMSs write them and as people save them."""

import csv
import io
import zipfile

import pytest

from grader.lms.export import fill
from grader.lms.feedback import pack_feedback, place_of
from grader.lms.roster import Roster
from grader.lms.tables import TableError, read_table
from grader.scoring.results import ExerciseResult, Result
from grader.views.publishing import marks_table

NAMES = {"0101": "Zoë Ångström", "0102": "Bo Dyke", "0103": "Al Ng", "0104": "Cy Orr"}
# ZOE and BO stand where the marks belong. Al awaits marking, and Cy's file was unreadable.
SHEETS = {
    "Canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Week 1 (8),Final Score\n"
        "    Points Possible,,,,,5.00,10.00,(read only)\n"
        '"Ångström, Zoë",0101,9,za,A,4.50,ZOE,90\n"Dyke, Bo",0102,8,bd,A,,BO,\n'
        '"Ng, Al",0103,7,an,A,1.00,,20\n"Orr, Cy",0104,6,co,A,,,\n"Poe, Di",0105,5,dp,A,,,\n'
    ),
    "Moodle": (
        '\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade","Feedback comments"\n'
        '"Participant 101","Zoë Ångström",Submitted,ZOE,10.00,"two\nlines, ""quoted"""\n'
        '"Participant 102","Bo Dyke",Submitted,BO,10.00,\n"Participant 103","Al Ng",Submitted,,10.00,\n'
    ),
    "Moodle in Finnish": (
        "Tunniste,Koko nimi,Sähköposti,Tila,Arviointi,Enimmäisarvosana,Voi muuttaa,Palaute\n"
        "Osallistuja 101,Zoë Å,z@example.org,Palautettu,ZOE,10.00,Kyllä,\n"
        "Osallistuja 102,Bo D,b@example.org,Palautettu,BO,10.00,Kyllä,\n"
    ),
    "Blackboard": (
        '"Last Name"\t"First Name"\t"Username"\t"Week 1 [Total Pts: 10 Score] |55"\r\n'
        '"Ångström"\t"Zoë"\t"0101"\t"ZOE"\r\n"Dyke"\t"Bo"\t"0102"\t"BO"\r\n'
        '"Ng"\t"Al"\t"0103"\t"Needs Grading"\r\n'
    ),
    "Brightspace, by name": (
        "OrgDefinedId,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
        "#0102,Angstrom,Zoe,ZOE,#\n#8,Dyke,Bo,BO,#\n#9,Ng,Al,,#\n"
    ),
    "typed": "Spring marks\n\n NAME , Student No. ,GRADE\nZoe A,101,ZOE\n,,\nBo D, 102,BO\nTotal,,",
}


def result(student, code, written, status="graded"):
    parts = {"f": ExerciseResult(code, 8, status="wrong"), "q": ExerciseResult(written, 2, status="written")}
    return Result(student, "week1", status, None if code is None else code + (written or 0), 10, [], parts)


RESULTS = [result("0101", 6, 1.5), result("0102", 0, 0), result("0103", 8, None)]
RESULTS += [result("0104", None, None, "unreadable")]


@pytest.fixture
def table(tmp_path):
    def table(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "sheet.csv")

    return table


def marked(text, zoe="", bo=""):
    return text.replace("ZOE", zoe).replace("BO", bo)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("lms", SHEETS)
def test_final_marks_go_in_and_every_other_byte_stays(table, lms, encoding):
    text = SHEETS[lms] if encoding == "utf-8" else SHEETS[lms].lstrip("\ufeff")
    filled = fill(table(marked(text), encoding), RESULTS, NAMES)
    assert filled.content == marked(text, "7.5", "0").encode(encoding)


def test_everyone_who_got_no_mark_is_listed_with_the_reason(table):
    notes = fill(table(marked(SHEETS["Canvas"])), [*RESULTS, result("999", 1, 1)], NAMES).notes
    assert notes == [
        "Awaiting marking, so left as it was: Ng, Al.",
        "Not graded, so left as it was: Orr, Cy.",
        "Nothing handed in, so left as it was: Poe, Di.",
        "Not in the sheet, so not exported: 999.",
    ]


@pytest.mark.parametrize(
    ("text", "zoe"),
    [
        ("ID;Quiz;Grade\n0101;4,5;ZOE\n", "7,5"),
        ("ID;Quiz;Grade\n0101;4.5;ZOE\n", "7.5"),
        ("sep=;\nID;Grade\n0101;ZOE\n", "7,5"),
        ('ID,Quiz,Grade\n0101,"4,5",ZOE\n', '"7,5"'),
    ],
)
def test_marks_take_the_sheets_decimal_sign(table, text, zoe):
    assert fill(table(marked(text)), RESULTS, NAMES).content.decode() == marked(text, zoe)


@pytest.mark.parametrize(
    "lms", ["Canvas", "Moodle", "Moodle in Finnish", "Blackboard", "Brightspace, by name"]
)
def test_marks_are_scaled_to_the_columns_maximum(table, lms):
    text = SHEETS[lms].replace("10.00", "100.00").replace("Pts: 10", "Pts: 100").replace("s:10", "s:100")
    sheet = table(marked(text))
    assert fill(sheet, RESULTS, NAMES).content.decode() == marked(text, "75", "0")
    assert fill(sheet, RESULTS, NAMES, scale=False).content.decode() == marked(text, "7.5", "0")


def test_an_excused_student_stays_excused_and_a_replaced_mark_is_reported(table):
    filled = fill(table(marked(SHEETS["Canvas"], "3", "EX")), RESULTS, NAMES)
    assert filled.content.decode() == marked(SHEETS["Canvas"], "7.5", "EX")
    assert filled.notes[-1] == "The sheet had another mark, now replaced: Ångström, Zoë."


def test_a_column_is_never_guessed_among_several_or_over_other_marks(table):
    sheet = table(marked(SHEETS["Canvas"]).replace("Week 1", "Lab"))
    with pytest.raises(TableError, match=r"(?s)--column.*Quiz \(7\).*Lab \(8\)"):
        fill(sheet, RESULTS, NAMES)
    assert fill(sheet, RESULTS, NAMES, column="lab").column == "Lab (8)"
    with pytest.raises(TableError, match="no column"):
        fill(table("ID,Quiz (7)\n0101,4\n"), RESULTS, NAMES)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("id,name\n0101,Z\n0103\n", "id,name,Lab\n0101,Z,7.5\n0103,,\n"),
        ("Student,ID\nPoints Possible,\nZ,0101\n", "Student,ID,Lab\nPoints Possible,,10\nZ,0101,7.5\n"),
        (
            "Username,End-of-Line Indicator\n#0101,#",
            "Username,Lab Points Grade,End-of-Line Indicator\n#0101,7.5,#",
        ),
    ],
)
def test_a_new_column_goes_where_the_lms_wants_it(table, before, after):
    assert fill(table(before), RESULTS, NAMES, column="Lab", is_new=True).content.decode() == after


def lines(matching):
    return {student: person.row.line for student, person in matching.people.items()}


def test_ids_that_differ_only_in_leading_zeros_stay_apart(table):
    matching = Roster(table("id\n007\n7\n")).match({"7": "", "007": ""})
    assert lines(matching) == {"007": 2, "7": 3}


def test_namesakes_get_no_mark_and_are_not_called_absent(table):
    matching = Roster(table("name\nAl Ng\nBo Dyke\nAl Ng\n")).match({"1": "Al Ng", "2": "Bo Dyke"})
    assert (lines(matching), matching.absent) == ({"2": 3}, [])
    assert "Al Ng (1) fits lines 2 and 4" in matching.notes[-1]


def test_a_stranger_does_not_take_an_absent_namesakes_place(table):
    roster = Roster(table("id,name\n1,Al Ng\n2,Bo Dyke\n3,Cy Orr\n"))
    matching = roster.match({"9": "Al Ng", "2": "Bo Dyke", "3": "Cy Orr"})
    assert (lines(matching), matching.strangers) == ({"2": 3, "3": 4}, ["9"])


def test_a_mark_that_happens_to_equal_an_id_matches_nobody(table):
    with pytest.raises(TableError, match="None of the students"):
        Roster(table("Username,Quiz\nal,100\nbo,7\ncy,3\n")).match({"100": "", "101": "", "102": ""})


def test_a_student_called_sum_is_no_row_of_totals(table):
    assert [each.name for each in Roster(table("Last name,First name,Quiz\nSum,Wai,4\nSum,,4\n")).people] == [
        "Wai Sum"
    ]


def test_row_numbers_are_not_taken_for_ids(table):
    assert lines(Roster(table("No,ID\n1,2\n2,1\n")).match({"1": "", "2": ""})) == {"1": 3, "2": 2}


@pytest.mark.parametrize("text", ["ada\nBob\n", "ADA@example.org,A\nbob@example.org,B\n"])
def test_a_bare_list_is_a_roster(table, text):
    assert lines(Roster(table(text)).match({"ada": "", "bob": ""})) == {"ada": 1, "bob": 2}


@pytest.mark.parametrize(
    ("text", "cause"), [("\n\n", "empty"), ("id,name\n", "no students"), ("PK\3\4\0\0", "CSV")]
)
def test_what_is_no_list_is_refused_with_the_cause(table, text, cause):
    with pytest.raises(TableError, match=cause):
        Roster(table(text))


def test_the_plain_sheet_keeps_text_as_text_and_only_final_scores():
    text = marks_table([*RESULTS, result("=1+1", 1, 1)], {"0101": "Smith, Jr.", "0102": "@SUM(A1)"}).decode(
        "utf-8-sig"
    )
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["score"] for row in rows] == ["7.5", "0", "", "", "2"]
    assert (rows[2]["score_so_far"], rows[2]["awaiting"]) == ("8", "q")
    assert [rows[0]["name"], rows[1]["name"], rows[4]["student"]] == ["Smith, Jr.", "'@SUM(A1)", "'=1+1"]


@pytest.mark.parametrize(
    ("title", "zoe"),
    [
        ("Week 1 [Puntos totales: 100 Puntuación] |55", "75"),
        ("Week 1 [Total Pts: 1,000 Score] |55", "750"),
        ("Week 1 [Gesamtpunktzahl: 1.000 Ergebnis] |55", "750"),
        ("Week 1 [Total des points : 1 000 Note] |55", "750"),
        ("Week 1 [Total Pts: up to 12.5 Score] |55", "9.38"),
        ("Week 1 [part: 2] [Total Pts: 1,000.5 Score] |55", "750.38"),
        ("Week 1 <Numérico Puntos máx.:20 Ponderación:5>", "15"),
    ],
)
def test_a_titles_maximum_is_read_in_any_language(table, title, zoe):
    text = f"Apellidos\tNombre\tNombre de usuario\t{title}\nÅ\tZoë\t0101\tZOE\nD\tBo\t0102\tBO\n"
    assert fill(table(marked(text)), RESULTS, NAMES).content.decode() == marked(text, zoe, "0")


@pytest.mark.parametrize("maximum", ["12,125", "many", "0"])
def test_an_unclear_maximum_is_refused(table, maximum):
    with pytest.raises(TableError, match="no clear number"):
        fill(table(f"Username\tWeek 1 [Total Pts: {maximum} Score] |5\n0101\t\n"), RESULTS, NAMES)


GROUPS = (
    "Identificador,Nombre,Correo,Estado,Grupo,Nota,Máxima,Cambiar\n"
    "Participante101,Cy Cruz,c@example.org,Enviado,Team B,BO,10.00,Sí\n"
    "Participante102,Ana Aalto,a@example.org,Enviado,Team A,ZOE,10.00,Sí\n"
    "Participante103,Al Berg,b@example.org,Enviado,Team A,ZOE,10.00,Sí\n"
)


def test_a_groups_mark_goes_to_its_members_and_not_to_the_participant_with_its_number(table):
    filled = fill(table(marked(GROUPS)), RESULTS[:2], {"0101": "Team A", "0102": "Team B"})
    assert filled.content.decode() == marked(GROUPS, "7.5", "0")
    assert [place.split("_")[1] for place in filled.feedback_places["0101"]] == ["102", "103"]


def test_a_moodle_number_counts_only_where_the_name_bears_it_out(table):
    with pytest.raises(TableError, match="None of the students"):
        fill(table(marked(GROUPS)), RESULTS[:2], {"0101": "Red", "0102": "Blue"})
    filled = fill(table(marked(GROUPS)), RESULTS[:2], {"0101": "Ana Aalto", "0102": "Cy Cruz"})
    assert filled.content.decode() == marked(GROUPS.replace("ZOE", "7.5", 1), "", "0")


def test_namesakes_are_told_apart_by_this_assignments_numbers(table):
    text = "Identifier,Full name,Grade,Maximum grade\nParticipant 7,Al Ng,BO,10\nParticipant 8,Al Ng,ZOE,10\n"
    names, origins = {"0101": "Al Ng", "0102": "Al Ng"}, {"0101": "Moodle/8", "0102": "Moodle/7"}
    filled = fill(table(marked(text)), RESULTS[:2], names, origins=origins)
    assert filled.content.decode() == marked(text, "7.5", "0")


def test_anonymous_marking_is_matched_by_number(table):
    text = "Identifier,Status,Grade,Maximum grade\nParticipant 101,Sent,ZOE,10\nParticipant 102,Late,BO,10\n"
    filled = fill(table(marked(text)), RESULTS[:2], dict.fromkeys(NAMES, "Participant"))
    assert filled.content.decode() == marked(text, "7.5", "0")


def test_the_names_column_may_have_no_title(table):
    text = ",task 1,task 2\n,ten points,ten points\nZoë Ångström,7,ZOE\nBo Dyke,9,BO\n"
    assert len(Roster(table(text)).people) == 2
    assert fill(table(marked(text)), RESULTS, NAMES, "task 2").content.decode() == marked(text, "7.5", "0")


def test_feedback_is_packed_as_each_lms_reads_it(tmp_path):
    (page := tmp_path / "week1.html").write_text("page")
    origins = {"1": "Canvas/zoe_LATE_1_5", "2": "Brightspace/2-7 - Bo - Jan 3, 2027 926 PM", "3": ""}
    places = {student: [place_of(origin)] for student, origin in origins.items()}
    pack_feedback(tmp_path, "week1", dict.fromkeys(origins, [page]), places)
    assert {path.name: zipfile.ZipFile(path).namelist() for path in tmp_path.glob("*.zip")} == {
        "week1-canvas-feedback.zip": ["zoe_LATE_1_5_week1-feedback.html"],
        "week1-brightspace-feedback.zip": ["2-7 - Bo - Jan 3, 2027 926 PM/week1-feedback.html"],
    }


@pytest.mark.parametrize("mark", ["B+", "85%", "-1", "complete", "7 / 10"])
def test_the_only_column_is_not_taken_over_marks_that_are_no_plain_numbers(table, mark):
    with pytest.raises(TableError, match="no column"):
        fill(table(f"ID,Essay (7)\n0101,{mark}\n"), RESULTS, NAMES)


@pytest.mark.parametrize("words", ["Puntos posibles", "Mögliche Punkte"])
def test_canvass_row_of_maxima_is_known_in_any_language(table, words):
    text = f'Student,ID,Week 1 (8),Total\n,,Manuell,\n  {words},,100.00,(nur Lesen)\n"Å, Zoë",0101,ZOE,\n'
    sheet = table(marked(text))
    assert len(Roster(sheet).people) == 1
    assert fill(sheet, RESULTS, NAMES).content.decode() == marked(text, "75")


@pytest.mark.parametrize(
    "title", ["Week 1 (out of 100)", "Week 1 /100", "Week 1 (max 100)", "Week 1 (100 pts)"]
)
def test_a_maximum_in_a_title_of_ones_own_is_followed(table, title):
    text = f"ID,{title}\n0101,ZOE\n"
    assert fill(table(marked(text)), RESULTS, NAMES, title).content.decode() == marked(text, "75")


def test_a_student_who_is_listed_in_two_sections_is_named(table):
    filled = fill(table("ID,Section,Grade\n0101,A,\n0101,B,\n0102,A,\n"), RESULTS, NAMES)
    assert "(0101) fits lines 2 and 3" in filled.notes[0] and filled.count == 1


def test_an_id_that_is_a_classmates_in_the_sheet_gets_neither_row(table):
    names = {"1": "Al Ng", "2": "Bo Dyke", "3": "Cy Orr", "4": "Di Poe"}
    matching = Roster(table("id,name\n1,Al Ng\n2,Bo Dyke\n3,Cy Orr\n4,Ed Roe\n5,Di Poe\n")).match(names)
    assert (
        lines(matching) == {"1": 2, "2": 3, "3": 4} and "Di Poe (4) fits lines 5 and 6" in matching.notes[0]
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [(("id",), "who the students are"), (("Name",), "who"), (("mark", True), "already has")],
)
def test_a_column_of_ids_or_names_is_not_filled_and_none_is_added_twice(table, options, cause):
    with pytest.raises(TableError, match=cause):
        fill(table("ID,Name,Mark\n0101,Z,\n"), RESULTS, NAMES, *options)
