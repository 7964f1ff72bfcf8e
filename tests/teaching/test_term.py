"""From release to the filled-in grade sheet, as the instructor's guide tells it."""

import base64
import csv
import io
import json
import re
import shlex
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from PIL import Image

from course import COURSE
from grader.authoring.sections import cut, sections
from grader.records.folder import CourseFolder
from tests.support.lab import chromium
from tests.support.marking import press, review, start_marking
from tests.support.stock import stock_gradebook
from tests.support.students import (
    CHAPTER,
    activated,
    answered,
    fenced,
    handed_out,
    leaks,
    right,
    run,
    write_download,
)

TITLE = "Lab Points Grade <Numeric MaxPoints:100>"
SHEET = (
    f"OrgDefinedId,Last Name,First Name,{TITLE},End-of-Line Indicator\r\n"
    "#071,Example,Zoë,{zoe},#\r\n#072,Sample,Bo,{bo},#\r\n#073,Absent,Al,,#\r\n#074,Scan,Cy,,#\r\n"
)
WRITTEN = r"It stays, since $F(F^{-1}(u)) = u$. <script>window.hacked = true</script>"


def hand_in(folder):
    """Zoë is right but two days late; Bo is a day late, with a known mistake; Cy sends a PDF."""
    notebook, png = handed_out("week3", folder / "grading"), io.BytesIO()
    Image.linear_gradient("L").save(png, "png")
    figure = nbformat.v4.new_output("display_data", {"image/png": base64.b64encode(png.getvalue()).decode()})
    [cell for cell in notebook.cells if "show(" in cell.source][-1].outputs = [figure]
    solved = right(*(cell.id for cell in notebook.cells if cell.id in CHAPTER.points))
    heq = CHAPTER.declared["heq"]
    zoe = answered(notebook, solved | {"equalize_twice": WRITTEN})
    bo = answered(notebook, solved | {"heq": heq.source(heq.mistakes[0].function)})
    files = {
        "11-5 - Zoë Example - Feb 2, 2027 926 AM/week3 (1).ipynb": zoe,
        "12-5 - Bo Sample - Feb 1, 2027 1205 AM/week3.ipynb": bo,
        "14-5 - Cy Scan - Jan 30, 2027 100 PM/week3.pdf": "%PDF",
    }
    write_download(folder / "submissions.zip", files)
    (folder / "sheet.csv").write_bytes(SHEET.format(zoe="", bo="").encode())


def results(folder):
    return {
        entry["student"]: entry for entry in json.loads((folder / "grading" / "results.json").read_bytes())
    }


def filled_sheet(folder, zoe):
    """What the sheet should become, given Zoë's points out of 20."""
    bo = sum(part["score"] for part in results(folder)["12"]["exercises"].values())
    bo -= round(bo / 10, 2)  # it is the penalty that is rounded
    return SHEET.format(zoe=zoe and f"{round(5 * zoe, 2):g}", bo=f"{round(5 * round(bo, 2), 2):g}").encode()


def test_marks_lateness_and_extensions_reach_the_sheet_without_a_regrade(course, tmp_path):
    assert "not a course folder" in course("export", status=1)
    course(
        "release 1 --sections 7 --name week3 --points 20 --points equalize_twice=4 --without problems "
        "--due 2027-01-31 --late-penalty 10"
    )
    assert "Nothing has been graded" in course("report --no-open", status=1)
    hand_in(tmp_path)
    course("grade submissions.zip --roster sheet.csv --jobs 1")
    graded = results(tmp_path)
    assert {student: entry["status"] for student, entry in graded.items()} == {
        "073": "missing",
        "11": "graded",
        "12": "graded",
        "14": "unreadable",
    }
    assert list(graded["11"]["exercises"]) == ["histogram", "heq", "equalize_twice"]
    assert graded["11"]["score"] == 12.8

    assert "Awaiting marking, so left as it was: Zoë Example" in course("export --sheet sheet.csv")
    assert Path("sheet-filled.csv").read_bytes() == filled_sheet(tmp_path, "")
    course("export --sheet sheet.csv --unmarked-as-zero")
    assert Path("sheet-filled.csv").read_bytes() == filled_sheet(tmp_path, 12.8)
    Path("sheet-filled.csv").write_text("edited by hand")

    with stock_gradebook(Path("grading")) as gradebook:
        gradebook.find_grade("equalize_twice", "week3", "week3", "11").manual_score = 3
        gradebook.db.commit()
    course("extend week3 'zoë example' 2027-02-01")
    course("export --sheet sheet.csv")
    assert Path("sheet-filled.csv").read_text() == "edited by hand"
    assert Path("sheet-filled-2.csv").read_bytes() == filled_sheet(tmp_path, 17.1)
    assert Path("sheet.csv").read_bytes() == SHEET.format(zoe="", bo="").encode()

    worksheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 11,Zoë Ex_ample,,20\n"
    Path("moodle.csv").write_text(worksheet, encoding="utf-8")
    course("export --sheet moodle.csv")
    with zipfile.ZipFile("grading/week3-moodle-feedback.zip") as archive:
        assert archive.namelist() == ["zoeexample_11_assignsubmission_file_/week3-feedback.html"]
        assert b"17.1" in archive.read(archive.namelist()[0])

    course("export")
    rows = csv.DictReader(Path("grading/week3-marks.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["score"] for row in rows if row["student"] != "12"] == ["", "17.1", ""]
    course("report --no-open")
    report = Path("grading/report.html").read_text(encoding="utf-8")
    assert CHAPTER.declared["heq"].mistakes[0].name.replace("_", " ") in report
    pages = [
        Path("grading", link).read_text(encoding="utf-8")
        for link in set(re.findall(r'href="(feedback.*?)"', report))
    ]
    assert len(pages) == 3 and any("this known mistake" in page for page in pages)
    assert leaks("".join(pages)) == []
    assert not any("<script" in page for page in pages)

    course("release 1 --sections 7 --name week3 --points 30 --without problems --replace")
    assert "has changed since these were graded: 11 (week3); 12 (week3)" in course("export", status=1)


def test_a_weeks_answer_may_build_on_a_function_that_the_student_never_wrote(course, tmp_path):
    (section,) = [section for section in sections(CHAPTER.source) if section.number == 7]
    section.cells[:] = [cell for cell in section.cells if not cell.id.startswith("histogram")]
    week, folder = cut(CHAPTER, "w", [section]), CourseFolder(tmp_path / "grading")
    with folder.locked():
        folder.install(week)
    pasted = {"own": right("histogram")["histogram"], "wrong": "def histogram(*image):\n    return 0"}
    files = {f"{student}.ipynb": {"earlier-histogram": source} for student, source in pasted.items()}
    heq = {"heq": CHAPTER.declared["heq"].source()}
    assert "histogram(" in heq["heq"]
    files = {
        name: answered(week.student_notebook(), own | heq)
        for name, own in (files | {"none.ipynb": {}}).items()
    }
    write_download("class.zip", files)
    course("grade class.zip --jobs 1")
    marks = [(entry["notebook"], entry["status"], entry["score"]) for entry in results(tmp_path).values()]
    assert marks == [("w", "graded", week.points["heq"])] * 3


def test_the_demo_keeps_out_of_a_folder_in_use(course, tmp_path):
    (tmp_path / "real.ipynb").touch()
    assert "must not mix" in course("demo . --no-open", status=1)


def mark_in_the_browser(folder):
    with review(folder / "grading") as server, chromium() as page:
        start_marking(page, server.links[0])
        page.wait_for_selector(".figures img")
        assert page.locator(".figures img").evaluate("i => i.decode().then(() => i.naturalWidth)") == 256
        assert leaks(page.locator(".model").inner_html()) == ["equalize_twice"]
        press(page, "=", ["0,5"], "Tab", ["Why is $u$ unchanged?"], "Enter")
    assert server.process.returncode == 0


@pytest.mark.slow
def test_the_guides_commands_with_a_mark_entered_on_the_marking_page(tmp_path):
    for line in "".join(fenced("instructor.md", "sh")).splitlines():
        command = [sys.executable, "-m", *shlex.split(line)]
        if line.startswith("course grade"):
            hand_in(tmp_path)
        if line.startswith("course review"):
            mark_in_the_browser(tmp_path)
            page = (tmp_path / "grading" / "feedback" / "11" / "week3" / "week3.html").read_text(
                encoding="utf-8"
            )
            assert re.search(r"Why is <span><math><mi>u</mi>", page)
        else:
            run(command, tmp_path, activated(BROWSER="true"))
    # She solved every exercise, and left the problems and the other questions blank.
    solved = sum(
        part["max_score"]
        for name, part in results(tmp_path)["11"]["exercises"].items()
        if name in CHAPTER.points
    )
    assert (tmp_path / "sheet-filled.csv").read_bytes() == filled_sheet(tmp_path, solved + 0.5)
    demo = results(tmp_path / "demo")
    assert len(demo) == 30 and all(student.startswith("synthetic") for student in demo)
    assert 'class="mistake"' in (tmp_path / "demo" / "grading" / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_documented_route_through_nbgraders_exchange(course, tmp_path):
    course("release 1 --sections 7 --name week3 --due 2020-01-31")
    (tmp_path / "exchange").mkdir()
    (tmp_path / "student").mkdir()
    for home in ("grading", "student"):
        with (tmp_path / home / "nbgrader_config.py").open("a", encoding="utf-8") as config:
            config.write(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n")
            config.write(f"c.Exchange.cache = {str(tmp_path / 'cache')!r}\n")
            config.write("c.CourseDirectory.course_id = 'pixels'\n")
    document = (COURSE.root / "docs" / "lms.md").read_text(encoding="utf-8")
    for who, line in re.findall(r"(?m)^\| (you|a student).*\| `(.*)` \|$", document):
        if line.startswith("nbgrader submit"):
            path = tmp_path / "student" / "week3" / "week3.ipynb"
            path.write_text(answered(nbformat.read(path, as_version=4), right("histogram")), encoding="utf-8")
            path.rename(path.with_stem("my week"))
        run(line.split(), tmp_path / ("grading" if who == "you" else "student"))
    (result,) = results(tmp_path).values()
    assert (result["score"], result["notes"][-1][:7]) == (CHAPTER.points["histogram"], "Late by")
    (page,) = (tmp_path / "student" / "week3" / "feedback").rglob("my week.html")
    assert "histogram: solved" in page.read_text(encoding="utf-8")
