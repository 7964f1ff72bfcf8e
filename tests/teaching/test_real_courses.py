"""What the folders of real nbgrader courses hold: other layouts, old gradebooks, and sources with faults."""

import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from nbformat import v4, writes

from grader.marking.classroom import alias
from grader.notebooks import ordinary
from grader.notebooks.config import STEPS, CourseConfig, _ask_nbgrader
from tests.support.marking import Client, review

RIGHT, WRONG = "def double(x):\n    return 2 * x", "def double(x):\n    return x"
BLANK = "# YOUR CODE HERE\nraise NotImplementedError()"
TEST = "assert double(2) == 4"


def cell(source, name, **role):
    return v4.new_code_cell(source, metadata={"nbgrader": {"grade_id": name, "schema_version": 3, **role}})


def notebook(answer=RIGHT, tests=None, points=10, language="python", above=()):
    cells = [v4.new_markdown_cell("## Doubling"), *above, cell(answer, "a", solution=True)]
    cells += [cell(text, name, grade=True, points=points) for name, text in (tests or {"t": TEST}).items()]
    kernel = {"name": "python3", "language": language, "display_name": language}
    return writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def write_course(config="", source="source", submitted="submitted", answers=None, **options):
    put("nbgrader_config.py", config)
    put(f"{source}/ps1/p.ipynb", notebook(**options))
    for student, answer in (answers or {"ann": RIGHT}).items():
        put(f"{submitted}/{student}/ps1/p.ipynb", notebook(answer, **options))


def results():
    return {entry["student"]: entry for entry in json.loads(Path("results.json").read_bytes())}


def scores(test="t"):
    return {student: entry["exercises"][test]["score"] for student, entry in results().items()}


def stored_scores(path):
    with closing(sqlite3.connect(path)) as db:
        return sorted(score for (score,) in db.execute("SELECT auto_score FROM grade"))


def feedback(student):
    return Path("feedback", student, "ps1", "p.html").read_text("utf-8")


def test_nested_folders_a_moved_gradebook_and_an_import_beside_the_config(course, tmp_path):
    put("places.py", "WORK = 'work'")
    config = "".join(f"c.CourseDirectory.{step}_directory = places.WORK + '/{step}'\n" for step in STEPS)
    config = f"import places\n{config}c.NbGrader.db_url = 'sqlite:///db/marks.db'"
    write_course(config, "work/source", "work/submitted", {"ann": RIGHT, "bob": WRONG})
    course("grade . --out . --jobs 1")
    assert stored_scores("db/marks.db") == [0, 10]
    assert Path("work/feedback/ann/ps1/p.html").exists() and Path("work/autograded/bob/ps1/p.ipynb").exists()
    assert not {"gradebook.db", *STEPS} & {path.name for path in tmp_path.iterdir()}
    Path("db/marks.db").unlink()
    course("restore .")
    assert stored_scores("db/marks.db") == [0, 10]


def test_a_copy_of_a_course_leaves_the_original_alone(course, tmp_path, monkeypatch):
    (original := tmp_path / "original").mkdir()
    (copy := tmp_path / "copy").mkdir()
    monkeypatch.chdir(copy)
    address = f"sqlite:///{original / 'marks.db'}"
    write_course(f"c.CourseDirectory.root = {str(original)!r}\nc.CourseDirectory.db_url = {address!r}")
    course("grade submitted --out . --jobs 1")
    assert stored_scores("marks.db") == [10] and not list(original.iterdir())


def test_a_record_at_the_usual_place_is_not_left_behind(course):
    write_course()
    course("grade submitted --out . --jobs 1")
    put("nbgrader_config.py", "c.CourseDirectory.db_url = 'sqlite:///other.db'")
    assert "though db_url names" in course("grade --out . --jobs 1")
    assert scores() == {"ann": 10} and not Path("other.db").exists()


@pytest.mark.parametrize(
    ("setting", "seconds"),
    [
        ("c.Execute.timeout = 5", 5),
        ("c.NotebookClient.timeout = 6", 6),
        ("c.Autograde.ExecutePreprocessor.timeout = 7", 7),
        ("c.ExecutePreprocessor.timeout = 8\nc.Execute.timeout = None", float("inf")),
        ("c.Validator.Execute.timeout = 9", 30),
    ],
)
def test_a_time_limit_counts_under_the_names_that_nbgrader_reads(course, tmp_path, setting, seconds):
    write_course(setting)
    assert ordinary.assignments(tmp_path)[0].conventions.cell_seconds == seconds


def test_a_cell_is_stopped_at_the_configured_time(course):
    slow = "import time\ndef double(x):\n    time.sleep(20)\n    return 2 * x"
    write_course("c.NotebookClient.timeout = 1", answers={"ann": RIGHT, "bob": slow})
    course("grade submitted --out . --jobs 1")
    assert scores() == {"ann": 10, "bob": 0}


def test_nbgraders_answers_are_kept_until_a_setting_changes(course, tmp_path, monkeypatch):
    write_course("import limits\nc.Execute.timeout = limits.SECONDS")
    for seconds in (5, 50):
        put("limits.py", f"SECONDS = {seconds}")
        assert CourseConfig(tmp_path).get("timeout", 30) == seconds
    monkeypatch.setattr("grader.notebooks.config._ask_nbgrader", None)
    assert CourseConfig(tmp_path).get("timeout", 30) == 50


def test_our_defaults_are_nbgraders(course, tmp_path, monkeypatch):
    from traitlets.config import Config

    write_course()
    put("source/ps1/helper.pyc", "")
    ours = ordinary.assignments(tmp_path)[0]
    defaults = _ask_nbgrader(Config(), tmp_path)
    monkeypatch.setattr(CourseConfig, "get", lambda self, name, default: defaults[name])
    theirs = ordinary.assignments(tmp_path)[0]
    assert (ours.conventions, ours.files) == (theirs.conventions, theirs.files)
    assert CourseConfig(tmp_path).gradebook == tmp_path / "gradebook.db"


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("c.CourseDirectory.db_url = 'postgresql:///marks'", "postgresql database"),
        ("c.CourseDirectory.directory_structure = '{student_id}/{nbgrader_step}'", "directory_structure"),
        ("c.Execute.timeout = 'long'", "nbgrader refuses"),
        ("import nowhere", "No module named 'nowhere'"),
        ("c.IncludeHeaderFooter.header = 'top.ipynb'", "top.ipynb is missing"),
        ("c.Grader.data_folders = ['nowhere']", "not a folder"),
        *((f"c.Grader.data_folders = ['{name}']", "could then read") for name in (".", "source/ps1")),
        ("c.Grader.data_folders = 'submitted/ann'", "could then read"),
    ],
)
def test_a_setting_that_cannot_be_followed_is_named(course, setting, words):
    write_course(setting)
    assert words in course("grade submitted --out . --jobs 1", status=1)
    assert not Path("gradebook.db").exists()


def make_old(*statements):
    with closing(sqlite3.connect("gradebook.db")) as db:
        db.executescript((Path(ordinary.__file__).parents[1] / "records" / "nbgrader.sql").read_text())
        db.executescript(
            "DROP TABLE course; DROP TABLE assignment; INSERT INTO student (id) VALUES ('earlier');"
            "CREATE TABLE assignment (id VARCHAR(32) PRIMARY KEY, name VARCHAR(128), duedate DATETIME);"
            "INSERT INTO assignment VALUES ('1', 'ps0', NULL);"
            f"UPDATE alembic_version SET version_num = '167914646830'; {'; '.join(statements)}"
        )


@pytest.mark.slow
def test_an_old_gradebook_is_upgraded_or_left_as_it_was(course):
    write_course()
    make_old()  # it has a column that its version cannot have had
    before = Path("gradebook.db").read_bytes()
    assert "older nbgrader" in course("grade submitted --out . --jobs 1", status=1)
    assert Path("gradebook.db").read_bytes() == before
    Path("gradebook.db").unlink()
    make_old("ALTER TABLE student DROP COLUMN lms_user_id")
    course("grade submitted --out . --jobs 1")
    assert stored_scores("gradebook.db") == [10]
    with closing(sqlite3.connect("gradebook.db")) as db:
        assert sorted(db.execute("SELECT name FROM assignment")) == [("ps0",), ("ps1",)]


def test_a_notebook_in_the_instructors_zip_is_not_the_students(course):
    write_course(answers={"ann": RIGHT, "bob": WRONG, "cai": BLANK})
    example = notebook("def double(x):\n    return None", above=[v4.new_code_cell("print('an example')")])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("p.ipynb", example)
        archive.writestr("start/p.ipynb", notebook(BLANK))
    for folder in ("source", "submitted/ann", "submitted/bob", "submitted/cai"):
        put(f"{folder}/ps1/extras.zip", packed.getvalue())
    put(
        "submitted/ann/ps1/unpacked/p.ipynb",
        example.replace('"execution_count": null', '"execution_count": 1'),
    )
    course("grade submitted --out . --jobs 1")
    assert scores() == {"ann": 10, "bob": 0, "cai": 0}
    assert {entry["status"] for entry in results().values()} == {"graded"}


def test_a_named_data_folder_can_be_read_and_nothing_else(course, tmp_path):
    reading = f"""
for folder in ('../../data', '../../../data', {str(tmp_path / "data")!r}):
    assert double(int(open(folder + '/x.txt').read())) == 4"""
    barred = f"""
for path, mode in [('../../data/x.txt', 'a'), ('../../data/../source/ps1/p.ipynb', 'r')]:
    try:
        open(path, mode)
    except OSError:
        continue
    raise AssertionError(path)
{TEST}"""
    write_course("c.Grader.data_folders = ['data']", tests={"t": reading, "barred": barred})
    put("data/x.txt", "2")
    assert "own solution" not in course("grade submitted --out . --jobs 1")
    assert results()["ann"]["score"] == 20
    put("data/x.txt", "30")
    assert "Graded 1;" in course("grade --out . --jobs 1")


def test_a_data_folder_that_is_not_named_is_one_question(course):
    reading = [v4.new_code_cell("four = int(open('../../data/x.txt').read())")]
    answers = {"ann": RIGHT, "bob": WRONG, "cai": BLANK}
    write_course(answers=answers, above=reading, tests={"t": "assert double(2) == four"})
    put("data/x.txt", "4")
    said = course("grade submitted --out . --jobs 1")
    assert said.count("../../data/x.txt") == 1 and "data_folders" in said
    assert scores() == {"ann": None, "bob": None, "cai": 0}
    assert {entry["status"] for entry in results().values()} == {"graded"}
    put("nbgrader_config.py", "c.Grader.data_folders = ['data']")
    course("grade --out . --jobs 1")
    assert scores() == {"ann": 10, "bob": 0, "cai": 0}


def test_a_course_without_a_config_gets_none_and_stubs_in_its_source_raise_no_question(course):
    write_course()
    put("source/ps1/p.ipynb", notebook("def double(x):\n    pass"))
    Path("nbgrader_config.py").rename("README.md")
    assert "own solution" not in course("grade submitted --out . --jobs 1")
    assert scores() == {"ann": 10} and not Path("nbgrader_config.py").exists()


def test_a_test_that_the_source_fails_is_one_question_for_the_class(course):
    answers = {"ann": RIGHT, "bob": WRONG, "cai": BLANK, "dee": "def double(x):\n    return x * x"}
    write_course(answers=answers, tests={"t": "assert double(3) == 9", "sound": TEST})
    said = course("grade submitted --out . --jobs 1")
    assert said.count("own solution fails") == 1 and "ps1/p, t:" in said
    assert scores() == {"ann": None, "bob": None, "cai": 0, "dee": 10}
    assert scores("sound") == {"ann": 10, "bob": 0, "cai": 0, "dee": 10}
    assert {entry["status"] for entry in results().values()} == {"graded"}
    assert "gives no mark for it" in feedback("ann")

    course("decide award --out .")
    assert scores() == {"ann": 10, "bob": 10, "cai": 0, "dee": 10}
    assert stored_scores("gradebook.db").count(10) == 5
    put("submitted/eve/ps1/p.ipynb", Path("submitted/bob/ps1/p.ipynb").read_text() + " ")
    assert "own solution" not in course("grade submitted --out . --jobs 1")
    assert scores()["eve"] == 10
    assert "ps1/p/t" in course("decide count sound --out .", status=1)
    course("decide count t --out .")
    assert scores() == {"ann": 0, "bob": 0, "cai": 0, "dee": 10, "eve": 0}
    course("decide ask --out .")
    assert scores()["ann"] is None

    put("source/ps1/p.ipynb", notebook(tests={"t": "assert double(3) >= 6", "sound": TEST}))
    assert "own solution" not in course("grade --out . --jobs 1")
    assert scores() == {"ann": 10, "bob": 0, "cai": 0, "dee": 10, "eve": 0}


def test_the_marking_page_asks_once_about_a_test_that_the_source_fails(course):
    write_course(answers={"ann": RIGHT, "bob": WRONG}, tests={"t": "assert double(3) == 9"})
    course("grade submitted --out . --jobs 1")
    with review(".") as server:
        client = Client(server.links[0])
        page = client.page("doubts")
        assert page.h1.text == "1 doubt to settle"
        (form,) = page.select("[data-do=decide]")
        fields = {field["name"]: field["value"] for field in form.select("input")}
        client.ask("do/decide", fields | {"decision": "award"})
        assert client.page("doubts").h1.text == "No doubts are open"
        assert stored_scores("gradebook.db") == [10, 10]
        client.undo()
        assert client.page("doubts").h1.text == "1 doubt to settle"


def test_a_failed_test_without_points_has_no_tick_and_a_made_up_id_is_no_heading(course):
    write_course(answers={"ann": RIGHT, "bob": WRONG}, tests={"cell-4eb9827586286964": TEST}, points=0)
    course("grade submitted --out . --jobs 1")
    assert "✓ 0 / 0" in feedback("ann") and "✗ 0 / 0" in feedback("bob") and "✓" not in feedback("bob")
    assert "<h2>Part 1 (Doubling)" in feedback("bob") and ">cell-4eb" not in feedback("bob")
    report = Path("report.html").read_text(encoding="utf-8")
    assert "Part 1 (Doubling)" in report and "cell-4eb" not in report
    with review(".") as server:
        client, where = Client(server.links[0]), "notebook=ps1/p&part=cell-4eb9827586286964"
        for address in (f"answers?{where}", f"code?{where}", f"student?student={alias('bob')}"):
            text = client.page(address).text
            assert "Part 1 (Doubling)" in text and "cell-4eb" not in text


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (writes(v4.new_notebook(cells=[v4.new_code_cell(RIGHT)])), "no cell that is marked for nbgrader"),
        (writes(v4.new_notebook(cells=[v4.new_raw_cell("# BEGIN QUESTION\nname: q1")])), "otter-grader"),
        (notebook(language="R"), "only Python"),
    ],
    ids=["plain", "otter", "R"],
)
def test_a_source_that_cannot_be_graded_fails_the_run_and_blames_no_student(course, source, words):
    write_course()
    for path in ("source/ps1/p.ipynb", "submitted/ann/ps1/p.ipynb"):
        put(path, source)
    said = " ".join(course("grade submitted --out . --jobs 1", status=1).split())
    assert "Nobody could be graded" in said and words in said
    assert (results()["ann"]["status"], results()["ann"]["score"]) == ("error", None)

    for folder in ("source", "submitted/ann"):
        put(f"{folder}/ps2/q.ipynb", notebook(above=[v4.new_code_cell("week = 2")], tests={"u": TEST}))
    course("grade submitted --out . --jobs 1")
    assert results()["ann"]["score"] == 10


def test_a_folder_without_sources_says_where_they_were_sought(course, tmp_path):
    write_course()
    shutil.move("source", "masters")
    assert f"{tmp_path / 'source'} holds no assignment" in course("grade submitted --out .", status=1)
