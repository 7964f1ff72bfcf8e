"""Undo, clashes and authors, with two markers."""

import copy
import json
from dataclasses import replace
from pathlib import Path

import pytest

from grader.marking.classroom import alias
from grader.records import attempts, regrades
from grader.records.attempts import Key
from grader.records.folder import CourseFolder
from tests.support.marking import QUESTION, feedback, results
from tests.support.students import write_download
from tests.support.term import rows


def chip(marker, student, part=QUESTION):
    return marker.open(student, part, alone=True).sheet.select_one(".byline .chip.good").text


def test_undo_takes_back_each_kind_of_action_in_turn(team, scores):
    own, ada = team
    automatic = scores("heq")
    own.open("ann").save("1234").open("eve").save("4")
    own.revalue("0.5", "0.5", "0.5")
    own.mark_group(score="3", comment="")
    form = own.page("doubts").select_one("[data-do=settle]")
    own.ask("do/settle", {field["name"]: field["value"] for field in form.select("input")})
    ada.open("cat").save("1")
    assert scores() == {"ann": 1.5, "eve": 0, "cat": 0.5} and results()["flo"]["status"] == "graded"

    assert own.undo()["address"] == "doubts"
    assert scores("heq")["bob"] == 3 and results()["flo"]["status"] == "needs_review"
    assert "group" in own.undo()["said"] and scores("heq") == automatic
    assert "rubric" in own.undo()["said"] and scores() == {"ann": 2, "eve": 0.5, "cat": 0.5}
    assert alias("eve") in own.undo()["address"] and scores() == {"ann": 2, "cat": 0.5}
    assert own.undo()["said"] and scores() == {"cat": 0.5}
    with pytest.raises(ValueError, match="nothing to undo"):
        own.undo()


def test_undoing_a_members_mark_gives_the_groups_as_it_is_now(team, scores):
    own, ada = team
    own.mark_group(score="3", comment="Round.")
    own.open("bob", "heq", alone=True).save(typed="1")
    ada.mark_group(score="2", comment="Round it.")
    assert own.undo()["said"]
    assert scores("heq")["bob"] == 2 and "Round it." in feedback("bob").text
    assert chip(own, "bob", "heq") == "2 from Ada"
    assert "Ada has changed it since, to 2" in own.undo()["question"]
    assert own.undo("leave")["said"] and scores("heq")["bob"] == 2


def test_undo_overwrites_only_what_its_question_showed(team, scores):
    own, ada = team
    own.open("ann").save("1")
    ada.open("ann").save("12")
    own.undo()
    ada.open("ann").save("123", comment="Better.")
    assert "1.5: “Better.”" in own.undo("undo")["question"] and scores() == {"ann": 1.5}
    assert own.undo("undo")["said"] and scores() == {}


def test_undoing_a_rubric_edit_asks_before_it_changes_a_colleagues_later_mark(team, scores):
    own, ada = team
    own.open("ann").revalue("1", "0.5", "0.25", "0.25")
    ada.open("ann").save("1")
    assert "1 mark that Ada has given since would change" in own.undo()["question"]
    assert scores() == {"ann": 1}
    assert own.undo("undo")["said"] and scores() == {"ann": 0.5}


def test_an_undo_that_cannot_be_done_says_so_and_blocks_no_earlier_one(team, scores):
    own, ada = team
    own.open("eve").save(typed="1").open("ann").revalue("0", "0.5", "0.5", "0.5")
    ada.open("ann").save("1", typed="2")
    own.undo()
    assert "too late" in own.undo("undo")["question"] and not own.undone["can_undo"]
    assert "your last mark" in own.undo("leave")["said"]
    assert own.undo()["said"] and scores() == {"ann": 2}


@pytest.mark.parametrize("student, classmate", [("bob", "dan"), ("dan", "bob")])
def test_a_clash_on_identical_answers_shows_the_colleagues_mark(team, scores, student, classmate):
    own, ada = team
    own.open(student)
    ada.open(student, alone=True).send("save", alone=True, entry={"typed": "2", "comment": "An appeal."})
    clash = own.save(typed="0").sheet.select_one("#clash")
    assert "Ada gave 2 to Student" in clash.text and "An appeal." in clash.text
    assert json.loads(clash.select_one("[data-theirs]")["data-theirs"]) == [alias(student)]
    del own.at["seen"][alias(student)]
    own.save(typed="0")
    assert scores() == {student: 2, classmate: 0}


def test_a_mark_keeps_its_author_and_a_comment_changes_no_mark(team, scores):
    own, ada = team
    ada.open("ann").save("1").mark_group(score="3", comment="")
    own.open("ann").revalue("1", "0.5", "0.25", "0.25")
    own.open("ann").save("1", comment="And why?").open("bob", "heq").save(typed="3", comment="See me.")
    assert (chip(own, "ann"), chip(own, "bob", "heq")) == ("1 from Ada", "3 from Ada")
    history = [" ".join(change.text.split()[2:]) for change in own.open("ann").sheet.select(".history li")]
    assert history[1] == f"Instructor gave 1 to {QUESTION} through a change of the rubric"
    ada.mark_group(score="2", comment="")
    assert scores("heq")["bob"] == 2 and "See me." in feedback("bob").text


def test_the_instructor_decides_on_the_page_whether_marks_fall(team, scores, course, graded):
    own, ada = team
    with CourseFolder(graded).transaction() as db:
        for key in (Key("week3", "ann"), Key("week3", "flo")):
            for attempt in attempts.read(db)[key]:
                result = copy.deepcopy(attempt.scored.result)
                result.exercises["histogram"].score = 0.5
                regrades.save(db, attempt, replace(attempt.scored, result=result))

    def decide(marker, choice):
        marker.ask(
            "do/falls", {"seen": own.page("doubts").select_one("#falls [name=seen]")["value"], choice: ""}
        )

    assert own.page("doubts").select_one("#falls h2").text == "2 marks would fall"
    with pytest.raises(ValueError, match="^403"):
        decide(ada, "accept")
    with pytest.raises(ValueError, match="changed meanwhile"):
        own.ask("do/falls", {"seen": "an older page", "accept": ""})
    decide(own, "keep")
    assert scores("histogram")["ann"] == 2 and results()["ann"]["status"] == "graded"
    own.undo()
    own.open("flo", "histogram").save(typed="2")
    decide(own, "accept")
    assert (scores("histogram")["ann"], scores("histogram")["flo"]) == (0.5, 2)
    own.undo()
    assert scores("histogram")["ann"] == 2 and results()["ann"]["status"] == "needs_review"


def test_after_a_new_release_nothing_is_called_marked_or_final(team, course):
    course("release 1 --sections 7 --name week3 --without problems --replace --points 20")
    assert "Run course grade" in team[0].page("").select_one(".lead").text
    assert "course grade" in course("export", status=1)


def test_the_other_copy_of_a_notebook_can_be_chosen(team):
    own = team[0]
    before = own.open("flo").sheet.select_one("#answer").text
    form = own.page("doubts").select_one("[data-do=choose]")
    own.ask("do/choose", {field["name"]: field["value"] for field in form.select("input")})
    assert "Another version" in own.open("flo").sheet.select_one("#answer").text
    own.undo()
    assert own.open("flo").sheet.select_one("#answer").text == before


def test_the_instructor_says_who_is_who_and_can_take_it_back(team, course, graded):
    own, ada = team
    notebook = Path("class/ann/week3.ipynb").read_bytes()
    write_download(
        Path("late.zip"), {"liwei_201_950_week3.ipynb": notebook, "liwei_202_951_week3.ipynb": notebook}
    )
    course("grade late.zip --jobs 1")
    write_download(Path("other.zip"), {"501-77 - Li Wei - Jan 30, 2027 926 AM/week3.ipynb": notebook})
    course("grade other.zip --jobs 1")

    def questions():
        return own.page("people").select(".question")

    count, students = len(questions()), len(results())
    assert count and "who is who" in ada.page("doubts").select_one("#people").text
    fields = {field["name"]: field["value"] for field in questions()[0].select("input")}
    course("export --parts")
    table = {row["student"]: row["heq (4)"] for row in rows(graded / "week3-parts.csv")}
    assert table[fields["one"]] == "" and float(table["ann"]) == 4
    with pytest.raises(ValueError, match="^403"):
        ada.ask("do/people", fields | {"same": ""})
    own.ask("do/people", fields | {"same": ""})
    assert len(questions()) < count and len(own.page("students").select("[data-search]")) == students - 1
    assert own.undo()["address"] == "people" and len(questions()) == count
    own.ask("do/people", fields | {"different": ""})
    assert len(questions()) < count and "are two people" in course(f"attempts week3 {fields['other']}")
    assert own.undo()["said"] and len(questions()) == count
