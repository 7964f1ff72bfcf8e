"""An evening's marking, by the keys of docs/marking.md."""

import csv
import re

import numpy as np
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from course import COURSE
from grader.marking.classroom import alias
from grader.notebooks.document import read_notebook
from grader.notebooks.markup import markdown_html
from grader.notebooks.problem_cells import editions
from tests.support.lab import chromium
from tests.support.marking import ANSWERS, QUESTION, feedback, hand_in, press, results, review, start_marking
from tests.support.term import rows

pytestmark = pytest.mark.slow
GUIDE = (COURSE.root / "docs" / "marking.md").read_text(encoding="utf-8")
PROBLEM = "equalize_by_hand"
KEY_NAMES = {
    "↓": "ArrowDown",
    "←": "ArrowLeft",
    "→": "ArrowRight",
    "Shift+→": "Shift+ArrowRight",
    "Ctrl+Z": "Control+z",
    "?": "Shift+?",
}
expect.set_options(timeout=60_000)


def keys(page, *pressed):
    """A list is a text to type. Any other key must stand in the guide."""
    for key in pressed:
        assert isinstance(key, list) or key in "2345678" or f"**{key}**" in GUIDE.replace("\\", ""), key
    press(page, *(key if isinstance(key, list) else KEY_NAMES.get(key, key) for key in pressed))


def go_to(page, text):
    for _ in range(7):
        if text in page.inner_text("#answer"):
            return
        keys(page, "→")
    raise AssertionError(text)


def test_two_markers_mark_a_class(graded, course):
    requested, errors = [], []
    with chromium() as page:
        other = page.context.browser.new_page()
        for tab in (page, other):
            tab.on("request", lambda request: requested.append(request.url))
            tab.on("pageerror", lambda error: errors.append(error))
        with review(graded, "--marker", "Ada") as server:
            start_marking(page, server.links[0])
            start_marking(other, server.links[1])
            assert page.inner_text("#answer") != other.inner_text("#answer")
            assert not re.search(r"\b(ann|bob|cat|dan|eve|flo)\b", page.content())

            # Slips of the hand save nothing.
            go_to(page, "night sky")
            keys(page, "Enter")
            expect(page.locator("#problem")).to_contain_text("no mark yet")
            for slip in ("15", "1/2", "=15", "Look at fig 12"):
                keys(page, [slip], "Enter")
                expect(page.locator("#problem")).to_be_visible()
                page.fill("#typed", "")
                page.fill("#comment", "")
                keys(page, "Escape")
            expect(page.locator("#left")).to_have_text("6 of 6 left")

            keys(page, "1", "Enter")
            expect(page.locator("#left")).to_have_text("5 of 6 left")
            keys(page, "Ctrl+Z")
            expect(page.locator("#answer")).to_contain_text("night sky")
            expect(page.locator("#left")).to_have_text("6 of 6 left")

            # Both have Ann's answer open, and the second save does not overwrite the first.
            go_to(other, "night sky")
            keys(other, "9")
            keys(page, "1", "2", "3", "Tab", ["Say why: 2*3*4"], "Shift+Enter", ["Line two"], "Enter")
            keys(other, "→", "←", "Enter")
            expect(other.locator("#clash")).to_contain_text("Instructor gave 1.5")
            keys(other, "Enter")
            expect(other.locator("#clash")).to_have_count(0)

            go_to(page, "page of text")
            keys(page, "Space", "Space", "Enter")
            go_to(other, "do not")
            keys(other, "0", "Enter")
            expect(other.locator("#said")).to_contain_text("2 identical answers")

            # The first item is worth more, and the fourth less. Ann and Eve follow.
            keys(other, "*", ["0,75"])
            other.locator("#editor input").last.fill("0.25")
            keys(other, "Enter")
            expect(other.locator("#said")).to_contain_text("2 marks changed")

            go_to(other, "a little")
            keys(other, "=", ["1,5"], "Tab", ["why"], "↓", "Enter")

            other.get_by_role("link", name="Wrong code").click()
            other.get_by_role("link", name="heq").click()
            expect(other.locator(".group h2").first).to_contain_text("3 students")
            expect(other.locator("[name=score]").first).to_be_focused()
            keys(other, ["3"], "Tab", ["Round, do not truncate."], "Enter")
            expect(other.locator("#said")).to_contain_text("3 students")

            other.get_by_role("link", name="Doubts").click()
            expect(other.locator(".sides").last).to_contain_text("Another version")
            other.get_by_role("button", name="Settle").press("Enter")
            expect(other.locator("h1")).to_have_text("No doubts are open")

            keys(page, "→")
            go_to(page, "contrast grows each")
            assert page.locator("#answer math").is_visible() and page.evaluate("window.hacked") is None
            keys(page, "3", "Tab", ["Half a"])
            server.process.kill()
            server.process.wait()
            keys(page, [" comment"], "Enter")
            expect(page.locator("#alarm")).to_contain_text("nothing can be saved")
            expect(page.locator("#comment")).to_have_value("Half a comment")

        with review(graded, port=server.port) as again:
            assert again.links == server.links
            page.reload()
            expect(page.locator("#comment")).to_have_value("Half a comment")
            keys(page, "Enter")
            expect(page.locator(".done")).to_contain_text("equalize_twice is marked")
    assert errors == []
    assert all(address.startswith((f"http://127.0.0.1:{server.port}/", "data:")) for address in requested)

    course("export")
    with (graded / "week3-marks.csv").open(encoding="utf-8-sig") as sheet:
        exported = {row["student"]: float(row["score"]) for row in csv.DictReader(sheet)}
    eve = 2 + results()["eve"]["exercises"]["heq"]["score"] + 1.75
    assert exported == {"ann": 7.75, "bob": 5, "cat": 5.5, "dan": 5, "eve": eve, "flo": 7.5}
    assert {entry["status"] for entry in results().values()} == {"graded"}
    for student in ("ann", "eve"):
        page = feedback(student)
        assert [item["class"] for item in page.select(".rubric li")] == [["earned"]] * 3 + [["missed"]]
        assert page.select_one(".earned b").text == "+0.75"
        assert "Say why: 2*3*4\nLine two" in page.select_one(".comment").text
    assert "Line two" in feedback("flo").text
    assert feedback("cat").select_one(".total").text == "5.5 / 8"
    assert "Half a comment" in feedback("cat").text and "do not truncate" in feedback("cat").text


def test_a_slip_changes_no_mark_and_answers_are_set_properly(graded, course):
    formula = r"$\left(\dfrac{\dfrac{a}{b}}{\dfrac{c}{d}}\right) (x) \overline{H}$"
    hand_in("gus", None, f"{formula}\n\n| one | two |\n|---|---|\n| 1 | 2 |")
    course("grade class --jobs 1")
    with review(graded) as server, chromium() as page:
        start_marking(page, server.links[0])
        go_to(page, "two")
        page.evaluate("document.fonts.ready")
        tall, plain = (
            bracket.bounding_box()["height"] for bracket in page.locator("#answer mo", has_text="(").all()
        )
        assert tall > 2 * plain
        expect(page.locator("#answer mover > :first-child")).to_have_css("border-top-style", "solid")
        expect(page.locator("#answer td").first).to_have_css("border-right-style", "solid")

        keys(page, "=", ["1"])
        page.hover("#typed")
        page.mouse.wheel(0, 300)
        press(page, "ArrowUp", "ArrowUp", "ArrowDown")
        expect(page.locator("#typed")).to_have_value("1")
        keys(page, ["0"], "Enter")
        expect(page.locator("#problem")).to_be_visible()
        keys(page, "Escape", "0", "Enter")

        keys(page, "/")
        page.fill("#search", "GU")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text("gus")
    assert results()["gus"]["exercises"]["equalize_twice"]["score"] == 0


def test_shift_and_right_skips_the_marked_answers_and_saves_nothing(graded):
    with review(graded) as server, chromium() as page:
        start_marking(page, server.links[0])
        first = page.inner_text("#who")
        keys(page, "→")
        second = page.inner_text("#who")
        keys(page, "9", "Enter")
        third, left = page.inner_text("#who"), page.inner_text("#left")
        assert len({first, second, third}) == 3

        keys(page, "←")
        expect(page.locator("#who")).to_have_text(second)
        keys(page, "←")
        expect(page.locator("#who")).to_have_text(first)
        keys(page, "1", "Shift+→")
        expect(page.locator("#who")).to_have_text(third)
        expect(page.locator("#left")).to_have_text(left)


def test_the_question_mark_lists_the_keys_and_is_text_in_a_comment(graded):
    with review(graded) as server, chromium() as page:
        start_marking(page, server.links[0])
        listing = page.get_by_role("dialog", name="Keys")
        expect(listing).to_be_hidden()

        # While the list is open no key reaches the mark, and the Enter that closes it saves nothing.
        keys(page, "1", "?")
        expect(listing).to_contain_text("Skip to the next unmarked answer")
        keys(page, "2", "Enter")
        expect(listing).to_be_hidden()
        expect(page.locator("#rubric [aria-pressed=true]")).to_have_count(1)
        expect(page.locator("#left")).to_have_text("6 of 6 left")

        keys(page, "?")
        expect(listing).to_be_visible()
        keys(page, "Escape")
        expect(page.locator("#workspace")).to_be_focused()

        keys(page, ["Why"], "?")
        expect(page.locator("#comment")).to_have_value("Why?")
        expect(listing).to_be_hidden()


def test_typing_a_comment_changes_no_mark(graded):
    with review(graded) as server, chromium() as page:
        start_marking(page, server.links[0])
        chosen, comment = page.locator("#rubric [aria-pressed=true] kbd"), page.locator("#comment")

        def type_comments():
            for text in (
                "2nd sentence",
                "3D plots",
                "1.5 is wrong",
                "90% right",
                "0 is no level",
                "5th",
                "- why",
            ):
                before = chosen.all_inner_texts(), page.input_value("#typed")
                keys(page, [text])
                expect(comment).to_have_value(text)
                assert (chosen.all_inner_texts(), page.input_value("#typed")) == before
                comment.fill("")
                keys(page, "Escape")

        type_comments()
        keys(page, "1")
        page.wait_for_timeout(1100)
        type_comments()
        expect(chosen).to_have_text(["1"])

        # Items that ran into the comment are given back.
        keys(page, ["23Good"])
        expect(page.locator("#digits")).to_contain_text("“23” went into the comment")
        keys(page, "Tab", [" work"])
        expect(chosen).to_have_text(["1", "2", "3"])
        expect(comment).to_have_value("Good work")
        comment.fill("")

        # An exercise has no rubric, so its digits are the mark.
        page.goto(f"{server.links[0]}mark?notebook=week3&part=heq&at={alias('bob')}&alone=1")
        page.wait_for_selector("#sheet")
        type_comments()
        keys(page, ["2,5"], "Tab", ["2nd line"], "Enter")
        expect(page.locator("#said")).to_have_text("Saved 2.5 of 4.")
    assert "2nd line" in feedback("bob").text


def test_a_week_with_each_kind_of_part_goes_through_two_markers_to_the_export(course, tmp_path):
    course("release 1 --sections 7 --name week3 --points heq=4 --points histogram=2")
    edition = editions(read_notebook(tmp_path / "grading/source/week3/week3.ipynb"))[PROBLEM]
    worked = {student: edition.hook("problem").solve(edition.variant(student)) for student in ANSWERS}
    for student, answers in ANSWERS.items():
        values = {name: np.asarray(value).tolist() for name, value in worked[student].answer.items()}
        # Eve's values are right, but have lost their names.
        typed = list(values.values()) if student == "eve" else values
        hand_in(
            student, *answers, **{"problem-id": f'student_id = "{student}"', PROBLEM: f"{PROBLEM} = {typed}"}
        )
    course("grade class --jobs 1")
    assert "0 of 6 scores are final" in course("export")

    errors = []
    with chromium() as page, review("grading", "--marker", "Ada") as server:
        ada = page.context.browser.new_page()
        for tab in (page, ada):
            tab.on("pageerror", lambda error: errors.append(error))
        page.goto(server.links[0])
        expect(page.locator("h1")).to_have_text("7 answers to mark")
        page.get_by_role("link", name="Doubts").click()
        page.get_by_role("link", name=f"Mark {PROBLEM}").click()
        expect(page.locator("#answer")).to_contain_text(f"{PROBLEM} = [")
        solution = BeautifulSoup(markdown_html(worked["eve"].steps), "html.parser").text
        assert "".join(solution.split()) in "".join(page.locator(".model").text_content().split())
        keys(page, ["1,5"], "Tab", ["Keep the names."], "Enter")
        page.get_by_role("link", name="Doubts").click()
        page.get_by_role("button", name="Settle").click()
        expect(page.locator("h1")).to_have_text("No doubts are open")

        # Both have the identical answers open, and Ada marks Dan's alone.
        start_marking(page, server.links[0])
        go_to(page, "do not")
        ada.goto(f"{server.links[1]}mark?notebook=week3&part={QUESTION}&at={alias('dan')}&alone=1")
        ada.wait_for_selector("#sheet")
        keys(ada, "1", "Enter")
        keys(page, "0", "Enter")
        expect(page.locator("#clash")).to_contain_text("Ada gave 0.5")
        keys(page, "Enter")
        expect(page.locator("#left")).to_have_text("4 of 6 left")
        page.get_by_role("link", name="Questions").click()

        # Removing an item is undone after a page load, and withdraws no mark.
        start_marking(ada, server.links[1])
        keys(ada, "9", "Enter", "*")
        ada.get_by_role("button", name="Remove").first.click()
        ada.locator("#editor .primary").click()
        expect(ada.locator("#said")).to_contain_text("2 marks changed")
        ada.get_by_role("link", name="Students").click()
        expect(ada.locator("#search")).to_be_focused()
        ada.keyboard.press("Control+z")
        expect(ada.locator("#said")).to_contain_text("Undid your change to the rubric")
        expect(ada.locator("#rubric li")).to_have_count(4)
        for _ in range(3):
            keys(ada, "9", "Enter")
        expect(ada.locator(".done")).to_be_visible()

        # The instructor's undo asks before it would overwrite Ada.
        ada.goto(f"{server.links[1]}mark?notebook=week3&part={QUESTION}&at={alias('bob')}&alone=1")
        ada.wait_for_selector("#sheet")
        keys(ada, "1", "2", "Enter")
        page.get_by_role("link", name=QUESTION, exact=True).click()
        page.wait_for_selector("#sheet")
        page.keyboard.press("Control+z")
        expect(page.locator("#undoing")).to_contain_text("Ada has changed it since, to 1.")
        keys(page, "Enter")
        expect(page.locator("#said")).to_contain_text("It stays as it is")

        ada.get_by_role("link", name="Wrong code").click()
        ada.get_by_role("link", name="heq").click()
        expect(ada.locator("[name=score]").first).to_be_focused()
        keys(ada, ["3"], "Enter")
        expect(ada.locator("#said")).to_contain_text("3 students")
        page.goto(server.links[0])
        expect(page.locator("h1")).to_have_text("Every answer has its mark")
    assert errors == []

    assert "6 of 6 scores are final" in course("export --parts")
    columns = ["histogram (2)", "heq (4)", f"{QUESTION} (2)", f"{PROBLEM} (2)", "score"]
    table = {
        row["student"]: [float(row[name]) for name in columns]
        for row in rows(tmp_path / "grading/week3-parts.csv")
    }
    heq = results()["eve"]["exercises"]["heq"]["score"]
    assert table == {
        "ann": [2, 4, 2, 2, 10],
        "bob": [2, 3, 1, 2, 8],
        "cat": [2, 3, 2, 2, 9],
        "dan": [2, 3, 0.5, 2, 7.5],
        "eve": [2, heq, 2, 1.5, 5.5 + heq],
        "flo": [2, 4, 2, 2, 10],
    }
    assert {result["status"] for result in results().values()} == {"graded"}
    assert "Keep the names." in feedback("eve").text
