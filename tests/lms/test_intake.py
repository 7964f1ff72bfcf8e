"""Whatever the LMS packed, each student's own latest work comes out."""

import csv
import io
import unicodedata
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from grader.lms import archives, intake
from grader.lms.intake import read_class

HELSINKI = ZoneInfo("Europe/Helsinki")
RECEIPT = "Name: Zoë Ångström (z_ang)\nAssignment: Week_1 lab\n"
LAYOUTS = {
    "Canvas": (
        {
            "ångströmzoë_101_5001_week1.ipynb": "old",
            "ångströmzoë_101_5007_week1-1.ipynb": "zoe",
            "van_dykebo_LATE_102_5002_my_2_3_notebook.ipynb": "bo",
        },
        {"101": ["zoe"], "102": ["bo"]},
    ),
    "Canvas, anonymous": (
        {"anon_aB3x9_5001_week1.ipynb": "zoe", "LATE_anon_102_5002_week1.ipynb": "bo"},
        {"aB3x9": ["zoe"], "102": ["bo"]},
    ),
    "Moodle": (
        {
            "Zoë Ångström_101_assignsubmission_file/week1.ipynb": "zoe",
            "Bo van_Dyke_102_assignsubmission_file_/week1.ipynb": "bo",
            ". Mono_103_assignsubmission_file_week1.ipynb": "mono",
        },
        {"101": ["zoe"], "102": ["bo"], "103": ["mono"]},
    ),
    "Blackboard": (
        {
            "Week_1 lab_z_ang_attempt_2027-01-30-09-00-00.txt": RECEIPT,
            "Week_1 lab_z_ang_attempt_2027-01-30-09-00-00_week1.ipynb": "old",
            "Week_1 lab_z_ang_attempt_2027-01-31-21-26-05.txt": RECEIPT,
            "Week_1 lab_z_ang_attempt_2027-01-31-21-26-05_week_1.ipynb": "zoe",
            "Week_1 lab_z_bo_attempt_2027-01-31-10-00-00_week1.ipynb": "bo",
        },
        {"z_ang": ["zoe"], "z_bo": ["bo"]},
    ),
    "Brightspace": (
        {
            "101-77 - Zoë Ångström - Jan 31, 2027 1126 AM/week1.ipynb": "old",
            "101-77 - Zoë Ångström - Jan 31, 2027 926 PM/week1.ipynb": "zoe",
            "102-77 - Bo van-Dyke - Jan 30, 2027 1205 AM - week - 1.ipynb": "bo",
            "index.html": "",
        },
        {"101": ["zoe"], "102": ["bo"]},
    ),
    "Brightspace in French and Dutch": (
        {
            "101-77 - Zoë - 20 oktober 2026 0900/week1.ipynb": "zoe",
            "101-77 - Zoë - 9 oktober 2026 0900/week1.ipynb": "old",
            "102-77 - Bo - 5 décembre 2026 2126/week1.ipynb": "bo",
        },
        {"101": ["zoe"], "102": ["bo"]},
    ),
    "Teams": (
        {
            "Student Work/Submitted files/Zoe/Lab/Version 10/week1.ipynb": "zoe",
            "Student Work/Submitted files/Zoe/Lab/Version 2/week1.ipynb": "old",
            "Student Work/Working files/Zoe/Lab/week1.ipynb": "draft",
            "Student Work/Submitted files/Bo/Lab/week1.ipynb": "bo",
        },
        {"Zoe": ["zoe"], "Bo": ["bo"]},
    ),
    "plain": (
        {"zoë/deep/er/week1.ipynb": "zoe", "bo [2].ipynb": "bo", "=1+1/week1.ipynb": "sum"},
        {"zoë": ["zoe"], "bo [2]": ["bo"], "=1+1": ["sum"]},
    ),
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(files, form="zip", roster=None):
        path = tmp_path / ("download.zip" if form == "zip" else "download")
        if form == "zip":
            path.write_bytes(files if isinstance(files, bytes) else zipped(files))
        else:
            for name, content in files.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        if roster:
            (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
        return read_class(path, tmp_path / "scratch", roster and tmp_path / "roster.csv", HELSINKI)

    return read


def work(found):
    """Of each student's latest attempt."""
    return {
        each.student: [file.read_text(encoding="utf-8") for file in each.files.values()]
        for each in found.submissions
    }


@pytest.mark.parametrize("form", ["zip", "folder", "zipped again on a Mac"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_student_gets_their_latest_work(read, layout, form):
    files, expected = LAYOUTS[layout]
    if form == "zipped again on a Mac":
        files = {unicodedata.normalize("NFD", f"class/{name}"): content for name, content in files.items()}
        files |= {f"__MACOSX/{name}": "litter" for name in files} | {"class/.DS_Store": "", "class/._x": ""}
    assert work(read(files, "folder" if form == "folder" else "zip")) == expected


@pytest.mark.parametrize("layout", ["Blackboard", "Brightspace"])
def test_times_in_names_are_read_in_the_courses_zone(read, layout):
    old, zoe, _ = read(LAYOUTS[layout][0]).submissions
    assert zoe.name == "Zoë Ångström"
    assert zoe.time.replace(second=0) == datetime(2027, 1, 31, 19, 26, tzinfo=UTC)
    assert old.student == zoe.student and old.time < zoe.time


def test_canvas_tells_of_lateness_but_not_of_the_time(read):
    _, zoe, bo = read(LAYOUTS["Canvas"][0]).submissions
    assert (bo.time, "late" in bo.notes[0], any("as late" in note for note in zoe.notes)) == (
        None,
        True,
        False,
    )


def test_two_different_canvas_attachments_both_stay(read):
    assert work(read({"zoe_1_5_part-1.ipynb": "a", "zoe_1_6_part-2.ipynb": "b"})) == {"1": ["a", "b"]}


@pytest.mark.parametrize(
    "files",
    [
        {"ada_2027_1_hw.ipynb": "a", "bob_2027_1_hw.ipynb": "b"},
        {"ada/hw_2027_1_x.ipynb": "a", "bob/hw_2027_1_x.ipynb": "b"},
    ],
)
def test_names_that_only_resemble_canvass_do_not_merge_students(read, files):
    assert sorted(work(read(files)).values()) == [["a"], ["b"]]


def test_a_notebook_dropped_among_an_lmss_files_is_graded_too(read):
    found = read(LAYOUTS["Moodle"][0] | {"by_email.ipynb": "mail"}, "folder")
    assert work(found)["by_email"] == ["mail"]
    assert "by_email.ipynb is not named as Moodle does" in found.notes[1]


def test_the_download_may_lie_alone_in_a_folder(read):
    files, expected = LAYOUTS["Moodle"]
    assert work(read({"submissions.zip": zipped(files)}, "folder")) == expected


def test_nbgraders_submitted_gives_each_assignment_its_own_time(read):
    files = {}
    for week in (1, 2):
        files[f"submitted/zoe/week{week}/week{week}.ipynb"] = f"work {week}"
        files[f"submitted/zoe/week{week}/timestamp.txt"] = f"2027-01-0{week} 10:00:00.000000 UTC"
    found = read(files | {"source/week1/week1.ipynb": "solution"}, "folder").submissions
    assert [(each.student, each.time, len(each.files)) for each in found] == [
        ("zoe", datetime(2027, 1, week, 10, tzinfo=UTC), 1) for week in (1, 2)
    ]


def test_a_course_folder_among_the_submissions_is_no_student(read):
    files = {"zoe.ipynb": "zoe", "grading/nbgrader_config.py": "", "grading/source/a/a.ipynb": "solution"}
    assert work(read(files, "folder")) == {"zoe": ["zoe"]}


def test_a_students_zip_is_opened_and_its_litter_dropped(read):
    inner = {"w/.ipynb_checkpoints/a-checkpoint.ipynb": "old", "w/.venv/b.ipynb": "", "w/a.ipynb": "work"}
    assert work(read({"zoe_1_5_all.zip": zipped({"again.ZIP": zipped(inner)})})) == {"1": ["work"]}


def test_utf8_names_that_lack_their_flag(read):
    packed = zipped({"ZoXX_101_assignsubmission_file/a.ipynb": "zoe"}).replace(b"XX", "ë".encode())
    assert read(packed).submissions[0].name == "Zoë"


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        (zipped({"a.ipynb": "x" * 999})[:40], "damaged"),
        (zipped({"../a.ipynb": "x"}), "leaves its folder"),
        (zipped({}), "empty"),
        (
            zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"a.ipynb": "x"})})})}),
            "more than 3 zips",
        ),
        (zipped({"a.ipynb": "x" * 9000}), "over the limit"),
        (zipped({f"{number}.txt": "x" * 4000 for number in range(3)}), "unpacks to"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_upload_costs_only_its_student(read, monkeypatch, upload, cause):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 5000)
    monkeypatch.setattr(intake, "STUDENT_BYTES", 10_000)
    bad, good = read({"zoe_1_5_a.zip": upload, "bo_2_6_a.ipynb": "bo"}).submissions
    assert (bad.files, len(good.files)) == ({}, 1)
    assert cause in bad.problem


@pytest.mark.parametrize(
    "name", ["../out.ipynb", "a/../../out.ipynb", "/out.ipynb", "..\\out.ipynb", "C:\\out"]
)
def test_a_path_that_leaves_the_folder_is_refused_before_anything_is_written(read, tmp_path, name):
    with pytest.raises(ValueError, match="leaves its folder"):
        read({"fine.ipynb": "x", name: "x"})
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["download.zip"]


@pytest.mark.parametrize("limit", ["CLASS_BYTES", "CLASS_FILES"])
def test_an_oversized_download_is_refused_before_anything_is_written(read, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(intake, limit, 2)
    with pytest.raises(ValueError, match="the limit is"):
        read(LAYOUTS["Moodle"][0])
    assert not any((tmp_path / "scratch").iterdir())


def test_a_link_is_not_followed(read, tmp_path):
    (tmp_path / "solution.ipynb").write_text("secret")
    (tmp_path / "download" / "zoe").mkdir(parents=True)
    (tmp_path / "download" / "zoe" / "a.ipynb").symlink_to(tmp_path / "solution.ipynb")
    (zoe,) = read({}, "folder").submissions
    assert (zoe.files, "link" in zoe.problem) == ({}, True)


def test_ids_are_safe_and_stay_apart(read):
    ids = ["ada", "Ada", "a:b", "a?b", "a_b", "CON", "...", "x" * 300, "x" * 301]
    found = read({f"{student}/a.ipynb": student for student in ids})
    assert sorted(texts[0] for texts in work(found).values()) == sorted(ids)
    students = {each.student.casefold() for each in found.submissions}
    assert len(students) == len(ids)
    assert not any(set(each) & set(":?.") or len(each) > 110 or each == "con" for each in students)


@pytest.mark.parametrize(("files", "cause"), [(b"%PDF", "not a zip"), ({"notes.txt": ""}, "no submissions")])
def test_what_is_no_class_is_refused_with_the_cause(read, files, cause):
    with pytest.raises(ValueError, match=cause):
        read(files)


def test_a_roster_names_the_absent_and_the_strangers(read):
    found = read(LAYOUTS["Canvas"][0], roster='Student,ID\n"Ångström, Zoë",101\n"Ng, Al",0103\n')
    assert work(found) == {"101": ["zoe"], "102": ["bo"], "0103": []}
    assert [each.name for each in found.submissions[:2]] == ["Ng, Al", "Ångström, Zoë"]
    assert found.notes[-1] == "Not on the roster, but graded: 102."


def test_another_classs_roster_is_refused(read):
    with pytest.raises(ValueError, match="None of the students"):
        read(LAYOUTS["Canvas"][0], roster="id\n7\n8\n")


@pytest.mark.parametrize(
    "prefix",
    [
        "zoe_1_5_",
        "Zoe_1_assignsubmission_file_",
        "Zoe_1_assignsubmission_file/",
        "Lab_zoe_attempt_2027-01-30-09-00-00_",
        "TP_zoe_Tentative_2027-01-30-09-00-00_",
        "1-7 - Zo E - Jan 3, 2027 926 PM - ",
        "Student Work/Submitted files/Zoe/Lab 1/Version 2/",
    ],
)
def test_files_get_back_the_names_that_the_student_gave_them(read, prefix):
    files = {"a.ipynb": "a", "my_helper.py": "b", "more.zip": zipped({"lib/c.py": "c"})}
    (zoe,) = read({prefix + name: content for name, content in files.items()}).submissions
    assert zoe.files.keys() == {"a.ipynb", "my_helper.py", "lib/c.py"}


def test_a_module_that_canvas_renamed_can_still_be_imported(read):
    (zoe,) = read({"zoe_1_5_a-1.ipynb": "a", "zoe_1_6_helper-1.py": "b"}).submissions
    assert (zoe.files["helper.py"].read_text(), zoe.order, zoe.origin) == ("b", 6, "Canvas/zoe_1_6")


def test_dropboxs_entry_for_the_root_is_no_fault(read):
    assert work(read({"/": "", "ana.ipynb": "a", "bo.ipynb": "b"})) == {"ana": ["a"], "bo": ["b"]}


def test_a_time_that_cannot_be_read_is_a_doubt(read):
    (ana,) = read({"2-5 - Ana Aalto - 05.xx.2026 2126/a.ipynb": "a"}).submissions
    assert ana.time is None and "could not be read" in ana.doubts[0]


def test_a_student_cannot_bring_their_own_time_to_an_lms(read):
    files = {"zoe_1_5_a.ipynb": "a", "zoe_1_6_timestamp.txt": "2020-01-01 10:00:00.000000 UTC"}
    assert read(files).submissions[0].time is None


WORKSHEETS = {
    "English": "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade)\n"
    'Participant 11,Cy Cruz,C@example.org,Sent,Team B,,10.00,Yes,"Sunday, 1 November 2026, 9:26 PM",-\n'
    'Participant 12,Ana Aalto,a@example.org,Sent,Team_A,,10.00,Yes,"Friday, 30 October 2026, 9:00 AM",-\n'
    'Participant 13,Bo Berg,b@example.org,Sent,Team_A,,10.00,Yes,"Friday, 30 October 2026, 9:00 AM",-\n'
    "Participant 14,Di Dunn,d@example.org,None,Team C,,10.00,Yes,-,-\n",
    "Spanish": "Identificador,Nombre completo,Correo,Estado,Grupo,Calificación,Máxima,Se puede cambiar,"
    "Última modificación (entrega),Última modificación (calificación)\n"
    'Participante11,Cy Cruz,c@example.org,OK,Team B,,10,Sí,"domingo, 1 de noviembre de 2026, 21:26",-\n'
    'Participante12,Ana Aalto,a@example.org,OK,Team_A,,10,Sí,"viernes, 30 de oct. de 2026, 09:00",-\n'
    'Participante13,Bo Berg,b@example.org,OK,Team_A,,10,Sí,"viernes, 30 de oct. de 2026, 09:00",-\n'
    'Participante14,Di Dunn,d@example.org,Nada,Team C,,10,Sí,-,"lunes, 2 de noviembre de 2026, 10:00"\n',
}
TEAMS = {"Team A_11_assignsubmission_file/a.ipynb": "a", "Team B_12_assignsubmission_file/a.ipynb": "b"}


@pytest.mark.parametrize("language", WORKSHEETS)
def test_moodles_worksheet_gives_groups_times_and_addresses(read, language):
    a, b, absent = read(TEAMS, roster=WORKSHEETS[language]).submissions
    assert [member.name for member in a.members] == ["Ana Aalto", "Bo Berg"]
    assert [(member.id, member.email) for member in b.members] == [("11", "c@example.org")]
    assert b.time == datetime(2026, 11, 1, 21, 26, tzinfo=HELSINKI)
    assert (absent.name, absent.files, absent.identity) == ("Di Dunn", {}, "didunn")


def reordered(sheet, order):
    buffer = io.StringIO()
    csv.writer(buffer).writerows([row[at] for at in order] for row in csv.reader(sheet.splitlines()))
    return buffer.getvalue()


@pytest.mark.parametrize("order", [range(9, -1, -1), [0, 8, 1, 2, 3, 4, 5, 6, 7, 9], [1, 0, *range(2, 10)]])
def test_a_worksheet_with_reordered_columns_gives_the_same_or_says_why_not(read, order):
    def people(sheet):
        found = read(TEAMS | {"Di Dunn_14_assignsubmission_file/a.ipynb": "d"}, roster=sheet).submissions
        return [(each.author, each.members, each.time) for each in found]

    assert people(reordered(WORKSHEETS["English"], order)) == people(WORKSHEETS["English"])
    cy = {"Cy Cruz_11_assignsubmission_file/a.ipynb": "c"}
    sheet = reordered(WORKSHEETS["Spanish"].replace("Nombre completo", "Name"), order)
    assert "not in the order of Moodle's" in " ".join(read(cy, roster=sheet).notes)


def test_a_lone_blackboard_file_without_its_receipt_gets_its_whole_id_or_a_doubt(read):
    lone = {"Week_1 lab_z_ang_attempt_2027-01-30-09-00-00_w.ipynb": "zoe"}
    assert "may be ang or z_ang" in read(lone).submissions[0].doubts[0]
    (zoe,) = read(lone, roster="Username,Name\nz_ang,Zoe\n").submissions
    assert (zoe.student, zoe.doubts) == ("z_ang", ())
    (bo,) = read({"Week_1 lab_bo_attempt_2027-01-30-09-00-00_w.ipynb": "bo"}).submissions
    assert (bo.student, bo.doubts) == ("bo", ())


def test_blackboard_usernames_that_all_begin_alike_are_whole_with_a_roster_and_else_noted(read):
    files = {f"Lab_s_{number}_attempt_2027-01-30-09-00-00_w.ipynb": "" for number in (12, 34)}
    assert "12 may be s_12" in read(files).notes[-1]
    found = read(files, roster="Username\ns_12\ns_34\n")
    assert [each.student for each in found.submissions] == ["s_12", "s_34"]
    assert "may be cut" not in " ".join(found.notes)


def test_a_worksheets_ambiguous_time_stops_the_run(read):
    sheet = WORKSHEETS["English"].replace("Sunday, 1 November 2026,", "01/11/2026")
    with pytest.raises(ValueError, match="Line 2 .* cannot be read with certainty"):
        read(TEAMS, roster=sheet)


PAIRS = "id,name,Group\nana,Ana,A\nbo,Bo,A\ncy,Cy,B\ndi,Di,B\ned,Ed,C\nfa,Fa,C\n"


def test_a_rosters_group_is_credited_with_its_one_piece_of_work(read):
    found = read({"ana.ipynb": "a", "cy.ipynb": "b", "di.ipynb": "b"}, roster=PAIRS).submissions
    credited = {each.student: [member.id for member in each.members] for each in found}
    assert credited == {"group-A": ["ana", "bo"], "group-B": ["cy", "di"], "ed": [], "fa": []}


def test_tutorial_classes_are_not_taken_for_groups(read):
    found = read({f"{name}.ipynb": name for name in ("ana", "bo", "cy", "di", "ed")}, roster=PAIRS)
    assert not any(each.members for each in found.submissions)
    large = "id,Group\n" + "".join(f"s{number},Monday\n" for number in range(20))
    assert not any(each.members for each in read({"s1.ipynb": "a"}, roster=large).submissions)
