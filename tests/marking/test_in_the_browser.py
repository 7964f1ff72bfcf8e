"""An evening's marking, by the keys of docs/marking.md."""

import csv
import re

import pytest
from playwright.sync_api import expect

from course import COURSE
from tests.support.lab import chromium
from tests.support.marking import feedback, hand_in, press, results, review, start_marking

pytestmark = pytest.mark.slow
GUIDE = (COURSE.root / "docs" / "marking.md").read_text(encoding="utf-8")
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
        for each in (page, other):
            each.on("request", lambda request: requested.append(request.url))
            each.on("pageerror", lambda error: errors.append(error))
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
            keys(page, "1", "2", "3", ["Say why: 2*3*4"], "Shift+Enter", ["Line two"], "Enter")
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
            keys(page, "3", ["Half a"])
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
    assert {each["status"] for each in results().values()} == {"graded"}
    for student in ("ann", "eve"):
        page = feedback(student)
        assert [each["class"] for each in page.select(".rubric li")] == [["earned"]] * 3 + [["missed"]]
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
            each.bounding_box()["height"] for each in page.locator("#answer mo", has_text="(").all()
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
        expect(page.locator("#desk")).to_be_focused()

        keys(page, ["Why"], "?")
        expect(page.locator("#comment")).to_have_value("Why?")
        expect(listing).to_be_hidden()
