"""Rosters and grade sheets, as LMSs write them and as people save them."""

import csv
import io
import json
import zipfile

import nbformat
import pytest

from grader.lms import export, feedback
from grader.lms.roster import Roster
from grader.lms.tables import TableError, read_table
from grader.scoring.results import ExerciseResult, Result
from grader.views.publishing import marks_table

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


def fill(table, results, column=None, is_new=False, out_of=None):
    """The rows are in the order of the results."""
    roster = Roster(table)
    own = [*results, *[None] * len(roster.rows)][: len(roster.rows)]
    return export.fill(roster, own, export.Target("week1", 10, column, is_new, out_of))


def people(table):
    return [(*row.ids, row.name) for row in Roster(table).sheet().rows]


def marked(text, zoe="", bo=""):
    return text.replace("ZOE", zoe).replace("BO", bo)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("lms", SHEETS)
def test_final_marks_go_in_and_every_other_byte_stays(table, lms, encoding):
    text = SHEETS[lms] if encoding == "utf-8" else SHEETS[lms].lstrip("\ufeff")
    filled = fill(table(marked(text), encoding), RESULTS)
    assert filled.content == marked(text, "7.5", "0").encode(encoding)


def test_everyone_who_got_no_mark_is_listed_with_the_reason(table):
    notes = fill(table(marked(SHEETS["Canvas"])), RESULTS).notes
    assert notes == [
        "Awaiting marking, so left as it was: Ng, Al.",
        "Not graded, so left as it was: Orr, Cy.",
        "Nothing handed in, so left as it was: Poe, Di.",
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
    assert fill(table(marked(text)), RESULTS).content.decode() == marked(text, zoe)


@pytest.mark.parametrize(
    "lms", ["Canvas", "Moodle", "Moodle in Finnish", "Blackboard", "Brightspace, by name"]
)
def test_marks_are_scaled_to_the_columns_maximum(table, lms):
    text = SHEETS[lms].replace("10.00", "100.00").replace("Pts: 10", "Pts: 100").replace("s:10", "s:100")
    sheet = table(marked(text))
    assert fill(sheet, RESULTS).content.decode() == marked(text, "75", "0")
    assert fill(sheet, RESULTS, out_of=10).content.decode() == marked(text, "7.5", "0")


def test_an_excused_student_stays_excused_and_a_replaced_mark_is_reported(table):
    filled = fill(table(marked(SHEETS["Canvas"], "3", "EX")), RESULTS)
    assert filled.content.decode() == marked(SHEETS["Canvas"], "7.5", "EX")
    assert filled.notes[-1] == "The sheet had another mark, now replaced: Ångström, Zoë."


def test_a_column_is_never_guessed_among_several_or_over_other_marks(table):
    sheet = table(marked(SHEETS["Canvas"]).replace("Week 1", "Lab"))
    with pytest.raises(TableError, match=r"(?s)--column.*Quiz \(7\).*Lab \(8\)"):
        fill(sheet, RESULTS)
    assert fill(sheet, RESULTS, column="lab").column == "Lab (8)"
    with pytest.raises(TableError, match="no column"):
        fill(table("ID,Quiz (7)\n0101,4\n"), RESULTS)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("id,name\n0101,Z\n0102\n0103\n", "id,name,Lab\n0101,Z,7.5\n0102,,0\n0103,,\n"),
        ("Student,ID\nPoints Possible,\nZ,0101\n", "Student,ID,Lab\nPoints Possible,,10\nZ,0101,7.5\n"),
        (
            "Username,End-of-Line Indicator\n#0101,#",
            "Username,Lab Points Grade,End-of-Line Indicator\n#0101,7.5,#",
        ),
    ],
)
def test_a_new_column_goes_where_the_lms_wants_it(table, before, after):
    assert fill(table(before), RESULTS, column="Lab", is_new=True).content.decode() == after


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Last name,First name,Quiz\nSum,Wai,4\nSum,,4\n", [("Wai Sum",)]),
        ("No,ID\n1,2\n2,1\n", [("id:2", ""), ("id:1", "")]),
        ("ada\nBob\n", [("column1:ada", ""), ("column1:Bob", "")]),
        ("Ada Ash\nBo Berg\n", [("Ada Ash",), ("Bo Berg",)]),
        (
            "ADA@example.org\nbob@example.org\n",
            [("email:ada@example.org", ""), ("email:bob@example.org", "")],
        ),
        (
            "Nimi;Numero;Koe\nAda Ash;1001;7\nBo Berg;1002;9\n",
            [("numero:1001", "Ada Ash"), ("numero:1002", "Bo Berg")],
        ),
        ("id,name,tutor\nn/a,Al,t@x.org\nn/a,Bo,t@x.org\n", [("Al",), ("Bo",)]),
    ],
)
def test_a_lists_ids_and_names_are_told_from_its_other_columns(table, text, found):
    assert people(table(text)) == found


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Jiří Novák", "Lucie Černá"], "cp1250"),
        (["Łukasz Wójcik", "Małgorzata Dąbrowska"], "cp1250"),
        (["Zoë Ångström", "François Müller"], "cp1252"),
        (["Олег Иванов", "Анна Петрова"], "cp1251"),
        (["山田 太郎", "佐藤 花子"], "cp932"),
    ],
)
def test_a_short_roster_is_read_in_its_own_encoding(table, names, encoding):
    text = "id,name\n" + "".join(f"{number},{name}\n" for number, name in enumerate(names))
    assert [name for _, name in people(table(text, encoding))] == names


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
    assert fill(table(marked(text)), RESULTS).content.decode() == marked(text, zoe, "0")


@pytest.mark.parametrize("maximum", ["12,125", "many", "0"])
def test_an_unclear_maximum_is_refused(table, maximum):
    with pytest.raises(TableError, match="no clear number"):
        fill(table(f"Username\tWeek 1 [Total Pts: {maximum} Score] |5\n0101\t\n"), RESULTS)


def test_the_names_column_may_have_no_title(table):
    text = ",task 1,task 2\n,ten points,ten points\nZoë Ångström,7,ZOE\nBo Dyke,9,BO\n"
    assert len(Roster(table(text)).rows) == 2
    assert fill(table(marked(text)), RESULTS, "task 2").content.decode() == marked(text, "7.5", "0")


def test_feedback_is_packed_as_each_lms_reads_it():
    def packed(origin):
        return feedback.packed(origin, {"w": b"<style>x</style><body>page</body>"}, "Bo_B", is_group=False)

    assert list(packed("Brightspace/2-7 - Bo - Jan 3, 2027 926 PM")) == [
        "2-7 - Bo - Jan 3, 2027 926 PM/w-feedback.html"
    ]
    assert list(packed("Moodle/7")) == ["bob_7_assignsubmission_file_/w-feedback.html"]
    notebook = json.loads(packed("Canvas/bo_1_5_a.ipynb")["bo_1_5_a.ipynb"])
    nbformat.validate(notebook)
    assert notebook["cells"][0]["outputs"][0]["data"] == {"text/html": "page"}
    assert zipfile.ZipFile(io.BytesIO(packed("Canvas/bo_1_5_a.zip")["bo_1_5_a.zip"])).namelist() == [
        "w-feedback.html"
    ]
    assert (
        packed("Canvas/bo_1_5_a.txt") == packed("Blackboard/Lab_bo") == packed("Moodle/Default group") == {}
    )


@pytest.mark.parametrize("shown", ["Percentage", "Porcentaje", "Prozentsatz"])
def test_a_blackboard_column_of_percentages_gets_percentages(table, shown):
    text = f"Username\tWeek 1 [Total Pts: 20 {shown}] |5\n0101\tZOE\n"
    assert fill(table(marked(text)), RESULTS).content.decode() == marked(text, "75")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Username\tWeek 1 [Total Pts: 20 Letter] |5\n0101\t\n", "does not hold points"),
        ("Student,ID,Week 1 (8)\nZ,0101,\n", "--out-of"),
        ("OrgDefinedId,Week 1 Points Grade,End-of-Line Indicator\n#0101,,#\n", "--out-of"),
        ("Email address,Assignment: week1 (Real)\nz@x.org,-\n", "--out-of"),
        ("Email address,Assignment: week1 (Percentage),Total (Real)\nz@x.org,-,-\n", "does not hold points"),
    ],
)
def test_no_mark_is_written_on_a_scale_that_is_unknown(table, text, cause):
    with pytest.raises(TableError, match=cause):
        fill(table(text), RESULTS)


@pytest.mark.parametrize("mark", ["B+", "85%", "-1", "complete", "7 / 10"])
def test_the_only_column_is_not_taken_over_marks_that_are_no_plain_numbers(table, mark):
    with pytest.raises(TableError, match="no column"):
        fill(table(f"ID,Essay (7)\n0101,{mark}\n"), RESULTS)


@pytest.mark.parametrize("words", ["Puntos posibles", "Mögliche Punkte"])
def test_canvass_row_of_maxima_is_known_in_any_language(table, words):
    text = f'Student,ID,Week 1 (8),Total\n,,Manuell,\n  {words},,100.00,(nur Lesen)\n"Å, Zoë",0101,ZOE,\n'
    sheet = table(marked(text))
    assert len(Roster(sheet).rows) == 1
    assert fill(sheet, RESULTS).content.decode() == marked(text, "75")


@pytest.mark.parametrize(
    "title", ["Week 1 (out of 100)", "Week 1 /100", "Week 1 (max 100)", "Week 1 (100 pts)"]
)
def test_a_maximum_in_a_title_of_ones_own_is_followed(table, title):
    text = f"ID,{title}\n0101,ZOE\n"
    assert fill(table(marked(text)), RESULTS, title).content.decode() == marked(text, "75")


@pytest.mark.parametrize(
    ("options", "cause"),
    [(("id",), "who the students are"), (("Name",), "who"), (("mark", True), "already has")],
)
def test_a_column_of_ids_or_names_is_not_filled_and_none_is_added_twice(table, options, cause):
    with pytest.raises(TableError, match=cause):
        fill(table("ID,Name,Mark\n0101,Z,\n"), RESULTS, *options)
