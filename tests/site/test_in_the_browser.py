"""The whole site and every deck, opened from files. Set SITE to a folder to keep the build between runs."""

import os
import re
from pathlib import Path
from statistics import median

import pytest
from axe_playwright_python.sync_playwright import Axe

from course import COURSE
from grader.authoring.site.excerpt import ChapterExcerpt
from grader.authoring.site.outputs import ChapterRun
from grader.authoring.site.writing import write_site
from grader.notebooks import catalogue
from tests.support.lab import chromium
from tests.support.site import CUT_OFF, SLIDE_FAULTS, dead_links, read, slides_of

pytestmark = pytest.mark.slow

CHAPTERS = catalogue.assignments(COURSE)
PAGES = [f"{chapter.name}.html" for chapter in CHAPTERS]
TERM = (COURSE.root / "docs/term.md").read_text(encoding="utf-8")
WEEKS = {
    name: f"{chapter} {sections}".strip()
    for chapter, sections, name in re.findall(
        r"course release (\d+)(?: --sections (\S+))? --name (week\d+)", TERM
    )
}
MOST_BYTES_AT_FIRST = 3_000_000


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = Path(os.environ.get("SITE") or tmp_path_factory.mktemp("site"))
    return write_site(COURSE, CHAPTERS, folder, with_solutions=False).contents.parent


@pytest.fixture(scope="module")
def browser():
    with chromium() as page:
        yield page.context.browser


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    failed = []
    page.on("requestfailed", lambda request: failed.append(request))
    yield page
    # Axe asks for the style sheets again, and a quick move abandons a picture.
    errors += [one.url for one in failed if one.resource_type != "xhr" and "ABORTED" not in one.failure]
    page.close()
    assert not errors


def shown_picture(figure):
    return figure.locator("img").evaluate("async (img) => { await img.decode(); return img.src }")


def test_no_link_is_dead(site):
    assert not dead_links(site)


@pytest.mark.parametrize("file", PAGES)
def test_every_recorded_control_changes_the_picture_by_keyboard(site, page, file):
    page.goto((site / file).as_uri())
    assert not page.locator(".explorer-still").count()
    for figure in page.locator(".recording").all():
        figure.scroll_into_view_if_needed()
        chooser = figure.locator(".chooser")
        for scene in range(chooser.locator("option").count() or 1):
            if scene:
                chooser.press("ArrowDown")
            for control in figure.locator(".scene :is(input, select)").all():
                start, seen = control.input_value(), {shown_picture(figure)}
                for key in ("Home", "End"):
                    control.press(key)
                    seen.add(shown_picture(figure))
                # A picture is named after its content.
                assert len(seen) > 1, (figure.locator("img").get_attribute("alt"), scene)
                control.evaluate("(input, start) => { input.value = start }", start)


def test_a_marked_place_can_be_clicked(site, page):
    page.goto((site / "02_learning_systems.html").as_uri())
    figure = page.locator(".recording:has(.mark)").first
    figure.scroll_into_view_if_needed()
    before = shown_picture(figure), figure.locator(".readout").inner_text()
    figure.locator(".mark").first.click()
    assert shown_picture(figure) != before[0] and figure.locator(".readout").inner_text() != before[1]


@pytest.mark.parametrize("file", [*PAGES, "index.html", "search.html"])
def test_a_page_is_light_accessible_whole_on_a_phone_and_prints_bare(site, page, file):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.goto((site / file).as_uri(), wait_until="networkidle")
    files = {site / url.removeprefix(f"{site.as_uri()}/") for url in loaded if not url.startswith("data:")}
    assert sum(path.stat().st_size for path in files) < MOST_BYTES_AT_FIRST
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 740})
        if file in PAGES:
            page.wait_for_function(
                "(main = document.querySelector('main')).dataset.fitted == main.clientWidth"
            )
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    violations = Axe().run(page).response["violations"]
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    assert [(found["id"], found["nodes"][0]["html"][:200]) for found in serious] == []
    page.emulate_media(media="print")
    assert not page.is_visible("header")


def test_a_formula_that_is_too_wide_would_be_noticed(site, page):
    page.route("**/fit.js", lambda route: route.fulfill(body=""))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((site / PAGES[1]).as_uri())
    assert any(found.startswith("math") for found in page.evaluate(CUT_OFF))


def test_a_prediction_says_nothing_until_it_is_answered(site, page):
    page.goto((site / PAGES[0]).as_uri())
    assert not page.locator(".why:visible").count()
    page.get_by_label("(b) 255").check()
    assert page.inner_text(".why:visible").startswith("✗ No.")
    page.keyboard.press("ArrowDown")
    assert page.inner_text(".why:visible").startswith("✓ Right.")


def test_search_leads_to_the_section(site, page):
    page.goto((site / "index.html").as_uri())
    page.click("text=Search")
    page.get_by_role("searchbox").fill("<img src=x onerror=zzz>")
    assert not page.locator("ol li").count()
    page.get_by_role("searchbox").fill("HISTOGRAM equaliz")
    page.locator("ol a").first.click()
    assert page.inner_text(":target") == "7. Histogram equalization"


@pytest.mark.parametrize("week", WEEKS)
def test_no_slide_overflows_or_is_too_small_for_the_back_row(site, page, week):
    faults = {number: page.evaluate(SLIDE_FAULTS) for number in slides_of(page, site / f"slides/{week}.html")}
    assert {number: found for number, found in faults.items() if found} == {}


def test_an_overfull_slide_would_be_noticed(site, page):
    next(number for number in slides_of(page, site / "slides/week1.html") if number == 2)
    page.evaluate("document.querySelector('.present .body p').textContent = 'word '.repeat(200)")
    assert any("too tall" in fault for fault in page.evaluate(SLIDE_FAULTS))


@pytest.mark.parametrize("week", WEEKS)
def test_a_deck_is_a_whole_lecture_on_its_week(site, week):
    source = (COURSE.solutions_folder / f"slides/{week}.md").read_text(encoding="utf-8")
    assert re.findall(r"(?m)^@from (.*)", source)[-1] == WEEKS[week]
    slides = read(site / f"slides/{week}.html").select("section")
    assert 85 <= sum(int(slide["data-timing"]) for slide in slides) / 60 <= 92
    assert slides[-1].select(".exercises code")
    for slide in slides:
        assert "Point:" in slide.aside.text and "Misunderstanding:" in slide.aside.text, slide.h2
    assert (
        median(len(" ".join(p.text for p in slide.select(".body p, .body li")).split()) for slide in slides)
        < 35
    )

    # A measured number is quoted, or at least stands in the chapter too.
    chapter = next(chapter for chapter in CHAPTERS if int(chapter.name[:2]) == int(WEEKS[week].split()[0]))
    cells = ChapterRun(COURSE, chapter.name, site, with_solutions=False).earlier_cells()
    said = ChapterExcerpt(chapter.name, cells).text() + str(
        read(site / f"{chapter.name}.html").select(".recording")
    )
    assert [number for number in re.findall(r"\d+\.\d+(?=%|\\%| dB)", source) if number not in said] == []


def test_every_prediction_is_put_to_the_room():
    decks = "".join(path.read_text(encoding="utf-8") for path in COURSE.solutions_folder.glob("slides/*.md"))
    taught = [
        chapter
        for chapter in CHAPTERS
        if str(int(chapter.name[:2])) in {week.split()[0] for week in WEEKS.values()}
    ]
    names = {
        cell.id[8:] for chapter in taught for cell in chapter.source.cells if cell.id.startswith("predict-")
    }
    assert names - set(re.findall(r"(?m)^@predict (\S+)", decks)) == set()


def test_a_clicker_reveals_the_answer_and_goes_on_past_an_explorer(site, page):
    page.goto(f"{(site / 'slides/week1.html').as_uri()}#/3")
    page.wait_for_function("Reveal.isReady()")
    assert not page.is_visible(".present .why")
    page.keyboard.press("PageDown")
    page.wait_for_selector(".present .why.visible")
    page.evaluate("Reveal.slide(5)")
    figure = page.locator(".present .recording")
    before = shown_picture(figure)
    figure.locator("input").press("ArrowRight")
    assert shown_picture(figure) != before and page.evaluate("Reveal.getIndices().h") == 5
    page.keyboard.press("PageDown")
    assert page.evaluate("Reveal.getIndices().h") == 6


def test_the_notes_open_beside_a_deck_that_is_a_file(site, page):
    page.goto((site / "slides/week1.html").as_uri())
    page.wait_for_function("Reveal.isReady()")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.wait_for_selector("text=Say where the term is going")


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_deck_prints_two_slides_to_a_page(site, page, paper):
    count = max(slides_of(page, site / "slides/week1.html"))
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == (count + 1) // 2
