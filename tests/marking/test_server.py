"""The marking server, asked as its pages ask it."""

import json
import re
import shutil
import sqlite3
import ssl
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.marking import work_queue
from grader.marking.classroom import alias
from grader.marking.entry import parse_points
from grader.marking.ordering import similar_first
from grader.marking.server import listen
from tests.support.marking import ANSWERS, QUESTION, Client, feedback, hand_in, results, review
from tests.support.students import run


def in_gradebook(graded, statement):
    with closing(sqlite3.connect(graded / "gradebook.db")) as db, db:
        return db.execute(statement).fetchall()


@pytest.mark.parametrize("text, points", [("1,5", 1.5), (" 1.50 ", 1.5), (",5", 0.5), ("−1", -1), ("2.", 2)])
def test_a_mark_as_people_type_it(text, points):
    assert parse_points(text) == points


@pytest.mark.parametrize("text", ["1/2", "1,000", "1e0", "nan", "1 5", "1.5.", "fig 12", "1_0", ""])
def test_what_is_not_plainly_a_number_is_refused(text):
    with pytest.raises(ValueError, match="not a mark"):
        parse_points(text)


def test_similar_answers_follow_each_other():
    texts = ["the blur keeps the level", "noise grows", "", "blur keeps its level", "the noise grows more"]
    assert similar_first(texts, "The blur keeps the level.")[:2] == [0, 3]
    assert sorted(similar_first(texts, "")) == [0, 1, 2, 3, 4]
    assert similar_first(["", " "], "") == [0, 1]


def test_two_markers_share_the_class_and_identical_answers_are_marked_once(team, scores, graded):
    for marker in team:
        marker.open()
    saves = 0
    while busy := [marker for marker in team if marker.at["seen"]]:
        assert not team[0].at["seen"].keys() & team[1].at["seen"].keys()
        for marker in busy:
            assert "clash" not in marker.save("13").reply
            saves += 1
    assert (saves, scores()) == (5, dict.fromkeys(ANSWERS, 1))
    assert in_gradebook(graded, "SELECT manual_score FROM grade WHERE manual_score NOT NULL") == [(1,)] * 6


def test_a_bad_mark_is_refused(team, scores):
    for entry in ({"typed": "15"}, {"typed": "-1"}, {"typed": "1/2"}, {"comment": "Look at fig 12"}):
        with pytest.raises(ValueError, match="^400"):
            team[0].open("ann").save(**entry)
    assert scores() == {}


def test_no_save_or_undo_overwrites_another_marker_or_formgrader(team, scores, graded):
    own, ada = (marker.open("ann") for marker in team)
    own.save("1", comment="Mine.")
    assert "Instructor gave 0.5" in ada.save("12").sheet.select_one("#clash").text
    assert scores() == {"ann": 0.5}
    ada.save("12")
    assert "Ada has changed it since, to 1." in own.undo()["question"] and scores() == {"ann": 1}
    assert ada.undo()["said"] and scores() == {"ann": 0.5}
    assert "0.5 from Instructor" in ada.open("ann").sheet.text
    in_gradebook(graded, "UPDATE grade SET manual_score = 2 WHERE manual_score NOT NULL")
    assert "formgrader gave 2" in ada.save("123").sheet.select_one("#clash").text
    history = [item.b.text for item in ada.sheet.select(".history li")]
    assert history == ["formgrader", "Ada", "Ada", "Instructor"]
    assert scores() == {"ann": 2} and not feedback("ann").select(".rubric")


def test_marks_follow_their_items_and_the_points(team, scores, course):
    own, ada = team
    own.open("ann").save("1234").open("eve").save("1", typed="0,75").open("cat").save(typed="1")
    ada.open("flo")
    with pytest.raises(ValueError, match="would get 2.5"):
        own.revalue("1", "0.5", "0.5", "0.5")
    own.revalue("1", "0.5", "0.25")
    assert "rubric has changed" in ada.save("1").reply["clash"]
    assert scores() == {"ann": 1.75, "eve": 1.25, "cat": 1}
    lines = [" ".join(item.text.split()) for item in feedback("eve").select(".rubric li")]
    assert lines[:2] == ["✓ earned Item 1 +1", "✗ missed Item 2 0 of 0.5"] and lines[-1].endswith("+0.25")
    course(f"release 1 --sections 7 --name week3 --without problems --replace --points {QUESTION}=4")
    course("grade class --jobs 1")
    assert scores() == {"ann": 3.5, "eve": 2.5, "cat": 2}
    assert all("from Instructor" in ada.open(student).sheet.text for student in scores())
    assert results()["ann"]["notes"] == []  # new points are not taken for checks that she changed


def test_a_group_mark_reaches_late_work_and_yields_to_a_students_own(team, scores, course):
    own, before = team[0], scores("heq")
    own.open("cat", "heq").save(typed="0")
    own.mark_group(score="3", comment="Round.")
    own.open("bob").save(typed="1")
    hand_in("gus", "truncates", "I do not know.")
    hand_in("dan", None, "I do not know.")
    course("grade class --jobs 1")
    assert scores("heq") == before | {"bob": 3, "cat": 0, "dan": 4, "gus": 3}
    assert "Round." in feedback("gus").text and "Round." not in feedback("dan").text
    assert "changed this mark" in feedback("gus").select_one("#heq .override").text
    assert json.loads(own.open("gus").sheet["data-entry"])["typed"] == "1"
    own.open("cat", "heq").save(action="clear")
    assert scores("heq")["cat"] == 3
    with pytest.raises(ValueError, match="changed meanwhile"):
        own.mark_group(score="1", comment="", seen="an older page")
    own.mark_group(withdraw="")
    assert scores("heq") == before | {"dan": 4, "gus": before["bob"]}


def test_a_changed_answer_comes_back_with_both_versions(team, course):
    own = team[0].open("ann").save("1")
    team[1].open("ann")
    hand_in("ann", None, "Nothing changes at all.")
    course("grade class --jobs 1")
    assert team[1].save("12").reply["clash"]
    (doubt,) = [doubt for doubt in own.page("doubts").select(".doubt") if "has changed" in doubt.text]
    assert ["at all" in doubt.select("pre")[0].text, "night sky" in doubt.select("pre")[1].text] == [True] * 2
    own.open("ann").save("1")
    assert "has changed" not in own.page("doubts").text


def test_every_page_keeps_text_as_text_and_needs_a_token(team, graded):
    own, ada = team
    own.open("cat").save("1", comment="<script>alert(1)</script>")
    matches = [
        {"students": ["ann", "eve"], "source": "classmate"},
        {"students": ["cat"], "source": "model answer"},
    ]
    matches = [match | {"assignment": "week3", "parts": [QUESTION]} for match in matches]
    (graded / "similar.json").write_text(json.dumps(matches))
    cat, where = f"student={alias('cat')}", f"notebook=week3&part={QUESTION}"
    pages = ["", "code", "code?notebook=week3&part=heq", "doubts", "similar", "students", "report", "team"]
    pages += [f"{name}?{cat}&{where}" for name in ("mark", "answers", "student", "notebook", "feedback")]
    for address in pages:
        assert not own.page(address).select("body script, [onerror]"), address
    assert not own.open("cat").sheet.select("script, [onerror]")
    assert "the order of the levels is kept" in own.page("similar").mark.text
    assert [link["href"] for link in own.page("similar").select(".match a")][:2] == [
        f"student?student={alias(student)}" for student in ("ann", "eve")
    ]
    with pytest.raises(ValueError, match="^403"):
        ada.page("team")
    own.ask("do/remove", {"name": "Ada"})
    with pytest.raises(ValueError, match="^403"):
        ada.page("")


def test_other_computers_are_served_only_under_tls():
    with pytest.raises(ValueError, match="--certificate"):
        listen("marking.invalid", 0, None, None)


def test_an_answer_whose_marker_has_gone_quiet_is_handed_out_again(team, monkeypatch):
    first = team[0].open().at["seen"].keys()
    assert team[1].open().at["seen"].keys() != first
    later = time.monotonic() + 91
    monkeypatch.setattr(work_queue, "time", SimpleNamespace(monotonic=lambda: later))
    assert team[1].open().at["seen"].keys() == first


def test_the_list_narrows_to_the_answers_with_one_item(team):
    team[0].open("ann").save("1").open("eve").save("2")
    address = f"answers?notebook=week3&part={QUESTION}"
    everyone, narrowed = team[0].page(address).text, team[0].page(f"{address}&item=1").text
    assert "page of text" in everyone and "page of text" not in narrowed and "night sky" in narrowed


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes a certificate with openssl")
def test_it_serves_https_and_draws_the_report_in_a_pause(graded):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    run(["openssl", *request.split(), "-keyout", "key.pem", "-out", "certificate.pem"], ".")
    with review(graded, "--certificate", "certificate.pem", "--key", "key.pem") as server:
        assert server.links[0].startswith("https://127.0.0.1:")
        before = (report := graded / "report.html").read_bytes()
        Client(server.links[0], ssl.create_default_context(cafile="certificate.pem")).open("ann").save("1")
        for _ in range(600):
            if report.read_bytes() != before:
                return
            time.sleep(0.1)
        raise AssertionError("the report is stale")


def test_hidden_names_stay_out_of_the_doubts(team, course):
    hand_in("gus", None, "One.", "Gustav Berg week3.ipynb")
    hand_in("gus", None, "Two.", "final_Berg.ipynb")
    Path("class/hal").mkdir()
    Path("class/hal/Halima's week3.ipynb").write_text("{ broken")
    course("grade class --jobs 1")
    own, names = team[0], r"(?i)berg|halima|\bgus\b|\bhal\b"
    addresses = {link["href"] for link in own.page("doubts").select("main a")}
    for page in [own.ask("doubts"), str(own.open("gus").sheet), *map(own.ask, addresses)]:
        assert not re.search(names, page)
    own.ask("do/names", {})
    assert {"Berg", "Halima"} <= set(re.findall(names, own.page("doubts").text))


def test_the_report_counts_as_the_list_of_questions_does(team, course):
    own = team[0].open("ann").save("1").open("eve").save("12")
    hand_in("ann", None, "Nothing changes at all.")
    course("grade class --jobs 1")
    assert own.page("").h1.text == "5 answers to mark"
    assert "5answers to mark" in own.page("report").select_one(".figures").text


def test_a_tab_that_was_closed_keeps_out_the_others_but_not_its_own_marker(team):
    own, ada = team
    first = own.open(tab="closed").at["seen"].keys()
    assert own.open(tab="new").at["seen"].keys() == first and "here too" not in own.sheet.text
    assert ada.open().at["seen"].keys() != first and "Instructor is here too" in ada.sheet.text
