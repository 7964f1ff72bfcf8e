"""A command skips what has not changed, and never what has."""

import os
import shutil
import sys
from functools import partial

import pytest

from grader.grading import pools, sharing
from grader.records import file_digests, store
from grader.views import report, student_writer
from grader.views.publishing import publish
from grader.views.student_files import BATCH_SIZE
from tests.support.quiz import hand_in
from tests.support.term import brightspace, work


@pytest.fixture
def calls(monkeypatch):
    """The names of the costly functions that have been called."""
    seen = []

    def watch(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: seen.append(name) or function(*given))

    watch(store, "digest_of")
    watch(report, "class_page")
    watch(student_writer, "student_page")
    watch(student_writer, "autograded_notebook")
    return seen


@pytest.mark.skipif(os.name == "nt", reason="Windows does not tell when a file last changed")
def test_a_file_is_read_again_once_it_changes_though_it_keeps_its_size_and_time(
    term, tmp_path, monkeypatch, calls
):
    monkeypatch.setattr(file_digests, "SETTLED_SECONDS", -1)
    folder = hand_in(tmp_path / "class", {"a": {"w.ipynb": work("week1", why="Yes.")}})
    term.grade(folder)
    calls.clear()
    assert term.grade(folder).unchanged == 1 and not calls
    before = (path := folder / "a/w.ipynb").stat()
    path.write_bytes(path.read_bytes().replace(b"Yes.", b"Not."))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert term.grade(folder).graded == 1


def test_a_file_that_was_just_saved_is_not_known_by_its_times(term, tmp_path, monkeypatch, calls):
    monkeypatch.setattr(file_digests, "SETTLED_SECONDS", 3600)
    term.grade(folder := hand_in(tmp_path / "class", {"a": {"w.ipynb": work("week1")}}))
    calls.clear()
    term.grade(folder)
    assert calls == ["digest_of"]


def test_a_mark_draws_its_students_page_and_the_report_alone(term, course, calls):
    term.grade({brightspace(student, 9): work("week1", why="Yes.") for student in (1, 2)})
    term.mark("week1", "1", 2, "Well put.")
    calls.clear()
    course("report --no-open")
    assert calls == ["student_page", "class_page"]
    assert "Well put." in term.folder.feedback_path("1", "week1").read_text(encoding="utf-8")


def test_views_that_were_lost_or_edited_are_drawn_again(term, course):
    term.grade({brightspace(student, 9): work("week1") for student in range(1, BATCH_SIZE + 2)}, jobs=2)
    paths = [term.root / "report.html", *term.root.glob("*/17/week1/week1.*")]
    before = [path.read_bytes() for path in paths]
    assert len(paths) == 4
    for path, content in zip(paths, before, strict=True):
        path.write_bytes(content.replace(b"graded", b"edited")) if path == paths[0] else path.unlink()
        course("report --no-open")
        assert path.read_bytes() == content


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("name", ["Jos\udce9/w.ipynb", "a/\udce9.ipynb"])
def test_a_file_whose_path_is_not_utf_8_is_remembered_too(term, tmp_path, monkeypatch, name):
    monkeypatch.setattr(file_digests, "SETTLED_SECONDS", -1)
    (path := tmp_path / "class" / name).parent.mkdir(parents=True)
    path.write_bytes(work("week1"))
    assert term.grade(tmp_path / "class").graded == 1
    assert term.grade(tmp_path / "class").unchanged == 1


def test_all_of_a_students_files_are_drawn_by_one_process(term):
    """An assignment's notebooks share a folder, in which one process would meet another's drafts."""
    term.grade({brightspace(student, 9): work("week1") for student in range(1, BATCH_SIZE + 2)})
    term.grade({brightspace(student, 9): work("week2") for student in range(2, BATCH_SIZE + 2)})
    shutil.rmtree(term.root / "feedback")
    batches = []
    publish(term.folder, lambda draw, given: batches.extend(given) or [])
    students = [{task.standing.key.student for task in batch} for batch in batches]
    assert len(students) > 1 and sum(map(len, students)) == BATCH_SIZE + 1


def test_processes_that_are_not_forked_draw_alike_and_name_a_file_that_is_in_the_way(term, monkeypatch):
    term.grade({brightspace(student, 9): work("week1") for student in range(1, BATCH_SIZE + 2)})
    monkeypatch.setattr(sharing, "local_pool", pools.local_pool)
    monkeypatch.setattr(pools, "can_fork", lambda: False)
    before = {path: path.read_bytes() for path in term.root.glob("feedback/*/week1/week1.html")}
    shutil.rmtree(term.root / "feedback")
    publish(term.folder, partial(sharing.in_processes, 2))
    assert {path: path.read_bytes() for path in before} == before
    shutil.rmtree(term.root / "feedback")
    (blocked := term.folder.feedback_path("1", "week1")).mkdir(parents=True)
    with pytest.raises(OSError) as raised:
        publish(term.folder, partial(sharing.in_processes, 2))
    assert raised.value.filename == str(blocked)
