"""similar.json over a term, as its cache goes stale or is lost."""

import json
import shutil
from pathlib import Path

import pytest

from grader import similarity
from grader.similarity.parts import Match
from tests.support.term import WEEKS, brightspace, work


@pytest.fixture
def flagged(term, monkeypatch):
    """The students whom a comparison lists. Both weeks are graded, with student 1 listed."""
    students = ["1"]
    monkeypatch.setattr(
        "grader.similarity.matches.find_matches",
        lambda parts, answers: [Match([student], "reference", []) for student in students],
    )
    for week in WEEKS:
        term.grade({brightspace(student, 5): work(week) for student in "12"}, week)
    return students


def listed(term):
    entries = json.loads((term.root / "similar.json").read_bytes())
    return [(entry["assignment"], *entry["students"]) for entry in entries]


def test_a_class_is_compared_again_only_once_the_similarity_code_changes(
    term, flagged, tmp_path, monkeypatch
):
    code = shutil.copytree(Path(similarity.__file__).parent, tmp_path / "similarity")
    monkeypatch.setattr(similarity, "__file__", str(code / "__init__.py"))
    flagged[:] = ["2"]
    term.grade()
    assert listed(term) == [("week1", "1"), ("week2", "1")]
    with (code / "matches.py").open("a", encoding="utf-8") as file:
        file.write("STRICTER = True\n")
    term.grade()
    assert listed(term) == [("week1", "2"), ("week2", "2")]


def test_other_assignments_keep_their_matches_when_the_details_are_lost(term, flagged):
    (term.folder.state / "details.db").unlink()
    flagged[:] = ["2"]
    for _ in range(2):
        term.grade(assignment="week2")
        assert listed(term) == [("week1", "1"), ("week2", "2")]
    flagged.clear()
    term.grade(assignment="week1")
    assert listed(term) == [("week2", "2")]


@pytest.mark.parametrize("damage", [b"[{", b"\xff", b"null", b"[{}]"])
def test_a_damaged_file_is_written_again(term, flagged, damage):
    (term.root / "similar.json").write_bytes(damage)
    term.grade(assignment="week2")
    assert listed(term) == [("week1", "1"), ("week2", "1")]
