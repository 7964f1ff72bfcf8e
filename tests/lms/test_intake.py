"""Whatever the LMS packed, each student's own latest work comes out."""

import io
import unicodedata
import zipfile
from datetime import UTC, datetime

import pytest

from grader.lms import archives, intake
from grader.lms.intake import read_class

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
    def read(files, form="zip"):
        path = tmp_path / ("download.zip" if form == "zip" else "download")
        if form == "zip":
            path.write_bytes(files if isinstance(files, bytes) else zipped(files))
        else:
            for name, content in files.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_class(path, tmp_path / "scratch")

    return read


def work(found):
    """Of each student's latest attempt."""
    return {
        submission.student: [file.read_text(encoding="utf-8") for file in submission.files.values()]
        for submission in found.submissions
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
def test_times_in_names_are_kept_as_written(read, layout):
    old, zoe = [one for one in read(LAYOUTS[layout][0]).submissions if one.student in ("101", "z_ang")]
    assert zoe.author.name == "Zoë Ångström"
    assert zoe.time.replace(second=0) == datetime(2027, 1, 31, 21, 26)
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
    assert [(submission.student, submission.time, len(submission.files)) for submission in found] == [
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
    assert read(packed).submissions[0].author.name == "Zoë"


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


@pytest.mark.parametrize(("files", "cause"), [(b"%PDF", "not a zip"), ({"notes.txt": ""}, "no submissions")])
def test_what_is_no_class_is_refused_with_the_cause(read, files, cause):
    with pytest.raises(ValueError, match=cause):
        read(files)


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
    assert (zoe.files["helper.py"].read_text(), zoe.order, zoe.origin) == ("b", 6, "Canvas/zoe_1_5_a-1.ipynb")


def test_dropboxs_entry_for_the_root_is_no_fault(read):
    assert work(read({"/": "", "ana.ipynb": "a", "bo.ipynb": "b"})) == {"ana": ["a"], "bo": ["b"]}


def test_a_time_that_cannot_be_read_is_a_doubt(read):
    (ana,) = read({"2-5 - Ana Aalto - 05.xx.2026 2126/a.ipynb": "a"}).submissions
    assert ana.time is None and "could not be read" in ana.doubts["time"]


def test_a_student_cannot_bring_their_own_time_to_an_lms(read):
    files = {"zoe_1_5_a.ipynb": "a", "zoe_1_6_timestamp.txt": "2020-01-01 10:00:00.000000 UTC"}
    assert read(files).submissions[0].time is None


@pytest.mark.parametrize(
    ("title", "ids", "name"),
    [
        (
            "4011-52 - N011 - Ann Ash- Jan 29, 2027 1005 AM - p.ipynb",
            ("Brightspace:4011", "OrgId:N011"),
            "Ann Ash",
        ),
        (
            "4011-52 - 9011 - Ann Ash-Li - Jan 29, 2027 1005 AM/p.ipynb",
            ("Brightspace:4011", "OrgId:9011"),
            "Ann Ash-Li",
        ),
        ("4011-52 - Team2 - Jan 29, 2027 1005 AM - a - 2027.ipynb", ("Brightspace:4011",), "Team2"),
        ("4011-52 - Team - Red - 2027-01-29 1005/p.ipynb", ("Brightspace:4011",), "Team - Red"),
    ],
)
def test_brightspaces_names_may_hold_a_student_number(read, title, ids, name):
    (ann,) = read({title: "a"}).submissions
    assert (ann.author, ann.time) == ((ids, name), datetime(2027, 1, 29, 10, 5))
