import json
import shutil
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path

import pytest

from course import COURSE
from grader.authoring import running
from grader.authoring.site import outputs, pages, slides, writing
from grader.authoring.site.writing import write_site
from grader.notebooks import catalogue
from grader.notebooks.document import Node, new_cell
from tests.support.site import dead_links, read

START = catalogue.assignment(COURSE, "00_start_here")
PAGE = f"{START.name}.html"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return write_site(COURSE, [START], tmp_path_factory.mktemp("site"), with_solutions=False).contents.parent


@pytest.fixture
def site(built, tmp_path):
    return shutil.copytree(built, tmp_path / "site")


@pytest.fixture
def runs(monkeypatch):
    """The code of each kernel that a build starts."""
    seen, executed = [], running.executed

    def noted(name, notebook, *rest, **options):
        seen.append("\n".join(cell.source for cell in notebook.cells))
        return executed(name, notebook, *rest, **options)

    monkeypatch.setattr(running, "executed", noted)
    return seen


def with_last_cell(kind, source):
    return replace(
        START, source=Node(START.source, cells=[*START.source.cells, new_cell(kind, source, "added")])
    )


def files_holding(folder, words):
    return [path for path in folder.rglob("*") if path.is_file() and words.encode() in path.read_bytes()]


def deck(built, tmp_path, text):
    (tmp_path / "week.md").write_text(text, encoding="utf-8")
    cells = outputs.ChapterRun(COURSE, START.name, built, with_solutions=False).earlier_cells()
    return slides.read_deck(tmp_path / "week.md", {START.name: cells})


def test_solutions_show_only_when_asked_and_leave_nothing_behind(site):
    write_site(COURSE, [START], site, with_solutions=True)
    assert "total = image.astype(int)" in read(site / PAGE).text and files_holding(site, "155 or darker")
    write_site(COURSE, [], site, with_solutions=False)
    assert not files_holding(site, "155 or darker") and not files_holding(site, "total = image")


def test_a_page_is_a_book_with_a_recording_and_a_prediction(built):
    page = read(built / PAGE)
    assert "def brighten" in page.text and "NotImplementedError" not in page.select_one(".exercise").text
    assert "Running a library" not in page.text and not files_holding(built, "total = image.astype")
    (scene,) = json.loads(page.select_one(".recording")["data-scenes"])
    assert len({frame[0] for frame in scene["frames"]}) == len(scene["controls"][0]["values"])
    assert [option.label.text.strip() for option in page.select(".option.right")] == ["(c) 4"]
    assert (built / "slides/week1.html").exists() and not dead_links(built)


def test_only_what_changed_runs_again(site, runs, monkeypatch):
    write_site(COURSE, [with_last_cell("markdown", "A new remark.")], site, False)
    assert not runs and "A new remark." in read(site / PAGE).text

    write_site(COURSE, [with_last_cell("code", "print(6 * 7)")], site, False)
    assert (
        len(runs) == 1
        and "_record(" not in runs[0]
        and read(site / PAGE).select(".output")[-1].text == "42\n"
    )

    scenes = {"brightness": [{"title": "Two", "moved": {"amount": [0, 5]}}]}
    monkeypatch.setattr(outputs, "declared_scenes", lambda *_: scenes)
    pictures = len(list(site.glob("pictures/*/*")))
    write_site(COURSE, [with_last_cell("code", "print(6 * 7)")], site, False)
    assert len(runs) == 2 and "_record(" in runs[1] and "6 * 7" not in runs[1]
    assert len(list(site.glob("pictures/*/*"))) < pictures and not dead_links(site)


def test_only_a_changed_page_is_drawn_again(site, monkeypatch):
    drawn, draw = [], pages.chapter_html
    monkeypatch.setattr(pages, "chapter_html", lambda *arguments: drawn.append(1) or draw(*arguments))
    before = (site / PAGE).read_bytes()
    write_site(COURSE, [START], site, False)
    assert not drawn and (site / PAGE).read_bytes() == before
    write_site(COURSE, [with_last_cell("markdown", "A zebra.")], site, False)
    assert drawn == [1] and "A zebra." in (site / "course-static/passages.js").read_text("utf-8")


def test_the_command_names_the_decks_that_it_wrote(site, course):
    assert course("build 0 --html").endswith(f"The slides are in {Path('site/slides')}: week1.html\n")


def test_a_lost_picture_runs_the_chapter_again(site, runs):
    next(site.glob("pictures/*/*.png"), next(site.glob("pictures/*/*.jpeg"))).unlink()
    write_site(COURSE, [START], site, False)
    assert len(runs) == 1 and not dead_links(site)


def test_a_chapter_that_becomes_private_leaves_the_site(site, monkeypatch):
    monkeypatch.setattr(writing, "public_chapters", lambda _: [])
    write_site(COURSE, [START], site, False)
    assert not files_holding(site, "brighten") and not list(site.glob("pictures/*/*"))


@pytest.mark.parametrize(
    ("scenes", "cause"),
    [
        ({"brightness": [{"title": "", "moved": {"amount": [0, 999]}}]}, "amount cannot be set to 999"),
        ({"brightnes": []}, "shows no such explorer"),
    ],
)
def test_a_scene_that_cannot_be_recorded_is_refused(site, monkeypatch, scenes, cause):
    monkeypatch.setattr(outputs, "declared_scenes", lambda *_: scenes)
    with pytest.raises(ValueError, match=cause):
        write_site(COURSE, [START], site, False)


def test_an_explorer_with_no_scenes_is_recorded_along_its_sliders(site, monkeypatch):
    monkeypatch.setattr(outputs, "declared_scenes", lambda *_: {})
    write_site(COURSE, [START], site, False)
    (scene,) = json.loads(read(site / PAGE).select_one(".recording")["data-scenes"])
    assert scene["controls"][0]["values"] == ["−200", "−100", "0", "100", "200"]


def test_someone_elses_page_is_not_replaced(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(FileExistsError):
        write_site(COURSE, [START], tmp_path, False)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_missing_reveal_js_is_named_before_any_chapter_runs(tmp_path, runs, monkeypatch):
    monkeypatch.setattr(writing, "distribution", lambda name: distribution(f"no-{name}"))
    with pytest.raises(ValueError, match="pip install sphinx-revealjs"):
        write_site(COURSE, [START], tmp_path, False)
    assert not runs


def test_a_slide_quotes_the_chapter_and_keeps_its_steps_and_notes_apart(built, tmp_path):
    text = "\ufeff@from 0\r\n# T\r\n## H\r\nWhite is {{to # for white}}.\r\n@step\r\n"
    text += "```\r\n@x\r\n# y\r\n```\r\n@notes 2,5 min\r\nSay it."
    _, slide = deck(built, tmp_path, text)
    assert slide.steps[0] == "<p>White is 255.</p>\n" and "@x" in slide.steps[1] and "# y" in slide.steps[1]
    assert (slide.minutes, slide.notes) == (2.5, "<p>Say it.</p>\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("@figure a zebra", "Choose from:\n  A man with a camera"),
        ("@picture patch", "is none of"),
        ("{{# zebras}}", "no number"),
        ("{{# to}}", "several numbers"),
        ("@notes soon", "minutes"),
        ("@from 0 7", "not among the sections"),
    ],
)
def test_a_slide_that_has_drifted_from_its_chapter_is_refused_by_line(built, tmp_path, line, cause):
    with pytest.raises(ValueError, match=f"(?s)line 3: .*{cause}"):
        deck(built, tmp_path, f"@from 0\n## H\n{line}")
