"""Lost or damaged state is named with its remedy, and never taken for an empty class."""

import errno
import shutil
import sqlite3
from pathlib import Path
from unittest.mock import Mock

import pytest

from grader.grading import jobs, reading
from grader.grading.jobs import do
from grader.records import backups
from grader.records.folder import FolderError
from grader.teaching.release import hand_out
from tests.support.quiz import Copy, quiz
from tests.support.stock import stock_gradebook
from tests.support.students import activated
from tests.support.term import WEEKS, Term, brightspace, rows, work

CLASS = {brightspace(1, 9): work("week1", why="Because."), brightspace(2, 12): work("week1")}
FINAL = ["4.5", "1.6"]


@pytest.fixture
def marked(term, course):
    term.grade(CLASS)
    term.mark("week1", "1", 2.5, "Well put.")
    course("export")
    return term


def exported(term):
    return [row["score"] for row in rows(term.root / "week1-marks.csv")]


def make_anew(path):
    """As any nbgrader command does, where it finds none."""
    path.unlink()
    with sqlite3.connect(path) as db:
        db.execute("CREATE TABLE student (id)")


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (Path.unlink, "is missing"),
        (make_anew, "is empty"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_bytes(path.read_bytes()[:50_000]), "is damaged"),
        (lambda path: path.write_bytes(b"no database" * 100), "is damaged"),
    ],
)
def test_a_lost_gradebook_stops_every_command_until_it_is_restored(marked, course, harm, cause):
    table = (marked.root / "grades.csv").read_bytes()
    harm(marked.folder.path)
    with pytest.raises(FolderError, match=f"{cause}.*course restore"):
        marked.grade(CLASS)
    for line in ("export", "report --no-open", "extend week1 1 2027-02-01"):
        assert cause in course(line, status=1)
    assert (marked.root / "grades.csv").read_bytes() == table
    course("restore")
    (marked.root / "week1-marks.csv").unlink()
    course("export")
    assert exported(marked) == FINAL


def test_an_earlier_backup_undoes_a_command_and_the_restore_can_be_undone(marked, course):
    before = backups.listed(marked.root)[-1]
    course("extend week1 2 2027-01-12")
    course(f"restore --backup {before}")
    assert marked.outcomes("week1")["2"] == ("graded", 1.6)
    course(f"restore --backup {next(marked.root.glob('backups/replaced-*'))}")
    assert marked.outcomes("week1")["2"] == ("graded", 2)
    assert "not a whole gradebook" in course("restore --backup grading/grades.csv", status=1)


def test_a_backup_that_is_cut_short_is_passed_over_and_a_plain_one_is_restored(marked, course):
    whole, latest = marked.folder.path.read_bytes(), backups.listed(marked.root)[-1]
    assert latest.stat().st_size < len(whole) / 4
    latest.write_bytes(latest.read_bytes()[:-100])
    latest.with_suffix("").write_bytes(whole)
    marked.folder.path.unlink()
    assert backups.restore(marked.root, marked.folder.path, None)[0] == latest.with_suffix("")
    assert marked.folder.path.read_bytes() == whole


def test_backups_are_made_only_of_changes_and_old_ones_are_thinned(marked, course):
    earlier = backups.listed(marked.root)
    course("report --no-open")
    assert backups.listed(marked.root) == earlier
    for day in ("20200101-1", "20200101-2", "20200102-1"):
        shutil.copy(earlier[0], marked.root / f"backups/gradebook-{day}.db")
    for number in range(25):
        marked.mark("week1", "1", 2.5, str(number))
        marked.folder.back_up("review")
    names = [path.stem for path in backups.listed(marked.root)]
    assert (names[:2], len(names)) == (["gradebook-20200101-2", "gradebook-20200102-1"], 22)


def test_the_views_and_dot_course_can_all_be_made_again(marked, course):
    page = marked.folder.feedback_path("1", "week1")
    before = page.read_bytes()
    for name in (".course", "feedback", "autograded", "submitted"):
        shutil.rmtree(marked.root / name)
    for name in ("results.json", "grades.csv", "report.html", "week1-marks.csv"):
        (marked.root / name).unlink()
    assert "has lost the answers and cards of 2" in course("export")
    assert exported(marked) == FINAL
    marked.grade()
    assert page.read_bytes() == before
    page.write_text("As formgrader's Generate Feedback leaves it.")
    assert "lost" not in course("export")
    assert page.read_bytes() == before


def test_after_an_unfinished_regrade_nothing_is_final(marked, course):
    def stop(done, total):
        if done == 1:
            raise KeyboardInterrupt

    again = {brightspace(student, 13): work("week1", length=None) for student in (1, 2)}
    with pytest.raises(KeyboardInterrupt):
        marked.grade(again | {brightspace(2, 13): work("week1", why="New.")}, progress=stop)
    assert [row["score"] for row in rows(marked.root / "grades.csv")] == ["", ""]
    assert "did not finish" in course("export", status=1)
    assert marked.grade({brightspace(1, 19): work("week2")}).graded == 2
    assert "are final" in course("export")


def test_a_run_that_is_stopped_while_reading_is_unfinished_too(marked, course, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(reading, "_inspect", Mock(side_effect=KeyboardInterrupt))
        marked.grade(CLASS)
    assert "download-2.zip` did not finish" in course("export", status=1)
    assert "download-2.zip did not finish" in marked.grade(CLASS).notes[-1]


def test_a_lost_file_is_named_when_it_is_needed(marked):
    shutil.rmtree(marked.root / "attempts")
    source = marked.folder.notebook_path("source", "week1")
    source.write_text(source.read_text().replace('"points": 2', '"points": 4'))
    assert ["Grade its download again" in result.notes[-1] for result in marked.grade().results] == [
        True,
        True,
    ]
    assert [result.score for result in marked.grade(CLASS).results] == [6.5, 3.2]


def test_a_lost_source_is_named_and_its_marks_stay(marked, course):
    shutil.rmtree(marked.root / "source/week1")
    assert "week1.ipynb is missing" in marked.grade().notes[-1]
    course("export")
    assert exported(marked) == FINAL


def test_a_full_disk_is_named_and_loses_nothing(marked, course, monkeypatch):
    connect = sqlite3.connect

    def with_no_room(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA max_page_count = 1")
        return db

    def write_nothing(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    many = {brightspace(student, 9): work("week1") for student in range(3, 30)}
    with monkeypatch.context() as patch, pytest.raises(FolderError, match="disk is full"):
        patch.setattr(sqlite3, "connect", with_no_room)
        marked.grade(many)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_nothing)
        assert "No space left" in course("extend week1 2 2027-01-12", status=1)
    assert [result.score for result in marked.grade(CLASS).results] == [4.5, 1.6]


@pytest.mark.parametrize("name", ["what? now", "my%20course", "a#b"])
def test_any_folder_name_will_do(quick_scoring, tmp_path, name):
    term = Term(tmp_path / name)
    assert [result.score for result in term.grade(CLASS).results] == [2, 1.6]
    assert {path.name for path in tmp_path.iterdir()} == {name, "download-1.zip"}


def test_what_a_killed_run_unzipped_goes_with_the_next_command(marked, course):
    (left := marked.folder.scratch / "class").mkdir(parents=True)
    course("report --no-open")
    assert not left.exists()


@pytest.mark.slow
def test_nbgraders_tables_are_as_nbgrader_makes_them(term, tmp_path, monkeypatch):
    def layout(path):
        db = sqlite3.connect(path)
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return db.execute("SELECT * FROM alembic_version").fetchall(), {
            table: [
                db.execute("SELECT * FROM pragma_table_info(?)", [table]).fetchall(),
                sorted(db.execute('SELECT "table", "from" FROM pragma_foreign_key_list(?)', [table])),
                sorted(
                    db.execute(
                        "SELECT group_concat(info.name) FROM pragma_index_list(?) AS list, "
                        "pragma_index_info(list.name) AS info GROUP BY list.name",
                        [table],
                    )
                ),
            ]
            for table in tables
            if not table.startswith(("course_", "sqlite_"))
        }

    monkeypatch.setenv("PATH", activated()["PATH"])
    stock_gradebook(tmp_path).close()
    assert layout(term.folder.path) == layout(tmp_path / "gradebook.db")


def test_a_full_temporary_disk_is_an_error_that_is_tried_again(term, monkeypatch):
    def no_room(setup):
        raise OSError(errno.ENOSPC, "No space left on device")

    download = term.download({brightspace(1, 9): work("week1")})
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "do", do)
        patch.setattr(jobs, "_sandbox", no_room)
        term.grade(download)
    assert term.outcomes("week1") == {"1": ("error", None)}
    term.grade(download)
    assert term.outcomes("week1") == {"1": ("graded", 2)}


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_week_released_after_the_backup_keeps_its_terms_and_an_older_one_goes_back(term, course, is_lost):
    term.grade(CLASS)
    before, week3 = backups.listed(term.root)[-1], quiz(("length",), "week3", "quiz")
    with term.folder.locked():
        hand_out(term.folder, week3, "2027-01-25", 20, "Asia/Tokyo")
        hand_out(term.folder, WEEKS["week1"], "2027-01-31", None, None)
    if is_lost:
        term.folder.path.unlink()
    told = course(f"restore --backup {before}")
    assert "week3 was released after it" in told and "week1" not in told
    assert term.outcomes("week1")["2"] == ("graded", 1.6)
    term.grade({brightspace(1, 26): bytes(Copy(week3, why=None))}, "week3")
    assert term.outcomes("week3") == {"1": ("graded", 1.6)}
    assert "due 2027-01-25 23:59 JST" in term.notes("week3", "1")
