import json
import re
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from course import COURSE
from course.cli import app
from grader.exams import moodle, papers, setting
from grader.exams.writing import all_questions
from grader.problem.short import Blank, Posed
from tests.support.lab import chromium

BANK = all_questions(COURSE)
GAP = re.compile(r"\{(\d*):([A-Z_]+):(.*?)(?<!\\)\}")


def course(*arguments, fails=False):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == fails, result.output
    return result.output


def exam(folder, *options, name="final", fails=False):
    said = course(
        "exam", "1-3", "--name", name, "--moodle-variants", 1, "--out", folder, *options, fails=fails
    )
    return said if fails else json.loads((folder / "exams" / name / "exam.json").read_bytes())


def test_an_exam_fills_its_time_with_equal_papers_and_a_resit_has_new_numbers(tmp_path):
    final = exam(tmp_path, "--minutes", 90, "--variants", 4)
    asked = setting.named(BANK, final["questions"])
    assert 85 <= sum(question.minutes for question in asked) <= 90
    assert {question.chapter for question in asked} == {1, 2, 3}
    pages = [BeautifulSoup(path.read_bytes(), "html.parser") for path in tmp_path.glob("exams/final/*.html")]
    assert len(pages) == 8 and len({str(page("h2")) for page in pages}) == 1
    resit = exam(tmp_path, "--only", ",".join(final["questions"]), "--variants", 1, name="resit")
    assert len({*final["printed"], *resit["printed"]}) == 5 * len(asked)
    assert "week1" in course("release", 0, "--name", "week1", "--out", tmp_path)


def test_changing_an_exam_must_be_asked_for_and_keeps_the_rest(tmp_path):
    before = exam(tmp_path, "--minutes", 30, "--variants", 2)
    paper = tmp_path / "exams/final/paper-B.html"
    paper.write_text("edited by the lecturer")
    assert "--replace" in exam(tmp_path, "--minutes", 30, fails=True)
    dropped, *kept = before["questions"]
    after = exam(tmp_path, "--minutes", 30, "--variants", 1, "--without", dropped, "--replace")
    assert dropped not in after["questions"] and set(kept) <= set(after["questions"])
    assert set(before["printed"][2::2]) <= set(after["printed"])
    assert (
        not paper.exists()
        and (paper.parent / "replaced-1/paper-B.html").read_text() == "edited by the lecturer"
    )
    added = next(question.name for question in BANK if question.chapter == 4)
    assert added in exam(tmp_path, "--minutes", 30, "--with", added, "--replace")["questions"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--with", "four_point_dtf"], "Did you mean four_point_dft?"),
        (["--only", "four_point_dft", "--minutes", 2], "take 4 minutes"),
        (["--minutes", 1], "No question fits"),
        (["--with", "four_point_dft", "--without", "four_point_dft"], "both"),
        (["--name", "../up"], "cannot name"),
    ],
)
def test_a_request_that_cannot_be_met_writes_nothing(tmp_path, options, cause):
    assert cause in exam(tmp_path, *options, fails=True)
    assert not list(tmp_path.iterdir())


def test_no_paper_depends_on_an_answer_and_every_key_does(monkeypatch):
    monkeypatch.setattr(papers, "picture_png", lambda _: None)
    for question in BANK:
        (posed,) = setting.variants(question, "salt", (), 1)
        other = {
            name: "?" if blank.options else [7654321] * blank.count for name, blank in question.blanks.items()
        }
        altered = replace(posed, answer=other, steps=["secret"] * len(posed.steps), slips=[])
        (paper, key), (same, different) = (
            papers.paper_and_key("", "final", "A", 9, [(question, one)]) for one in (posed, altered)
        )
        assert paper == same and "secret" in different and "secret" not in key
        assert key.count("1&nbsp;point") == question.points


def test_the_quiz_keeps_the_rules_of_moodles_import():
    variants = {question: setting.variants(question, "salt", (), 1) for question in BANK}
    root = ElementTree.fromstring(moodle.quiz_xml("final", variants))
    assert [element.get("type") for element in root] == ["category", "cloze"] * len(BANK)
    for element, (question, (posed,)) in zip(root[1::2], variants.items(), strict=True):
        html, feedback = element.findtext("questiontext/text"), element.findtext("generalfeedback/text")
        assert element.findtext("name/text") and element.find("defaultgrade") is None
        tags = "p|strong|em|code|table|thead|tbody|tr|th|td|img|div|span|ul|ol|li"
        assert not re.search(rf"<(?!/?(?:{tags})\b)|\$", html + feedback), question.name
        assert (
            ("@@PLUGINFILE@@" in html) == (element.find("questiontext/file") is not None) == bool(posed.alt)
        )
        gaps = iter(GAP.findall(html))
        read = {}
        for name, blank in question.blanks.items():
            rights = []
            for weight, kind, alternatives in (next(gaps) for _ in range(blank.count)):
                (right,) = (one[1:] for one in alternatives.split("~") if one.startswith("="))
                assert weight == "1" and "%" not in (one[:1] for one in alternatives.split("~"))
                rights.append(
                    float(right.split(":")[0]) if kind == "NUMERICAL" else unescape(right.replace("\\", ""))
                )
            read[name] = rights[0] if blank.options else rights
            assert blank.agrees(read[name], posed.answer[name])
        assert next(gaps, None) is None


def test_signs_that_mean_something_to_moodle_stay_text():
    question = replace(BANK[0], blanks={"pick": Blank("a<b", "text", options=("x}~y", "1/2"))})
    posed = Posed("Is $a<b$, or $x_{1:NM:=2}$? <script>", ["So a<b."], {"pick": "1/2"}, [])
    html = ElementTree.fromstring(moodle.quiz_xml("final", {question: [posed]})).findtext(
        ".//questiontext/text"
    )
    assert r"\(a&lt;b\)" in html and "<script" not in html
    assert GAP.findall(html) == [("1", "MULTICHOICE", r"x\}\~y~=1\/2")]


@pytest.mark.slow
def test_every_question_fits_a_printed_page_on_both_sizes_of_paper(tmp_path):
    course("exam", "1-5", "--minutes", 600, "--variants", 1, "--moodle-variants", 1, "--out", tmp_path)
    # In pixels: the width that A4 leaves inside the margins, and the height that Letter does.
    with chromium(657, 935) as page:
        page.emulate_media(media="print")
        for name in ("paper-A", "key-A"):
            page.goto((tmp_path / f"exams/exam/{name}.html").as_uri())
            page.evaluate("document.fonts.ready")
            sizes = page.evaluate(
                "[...document.querySelectorAll('section')].map((one) => [one.scrollWidth, one.offsetHeight])"
            )
            assert len(sizes) == len(BANK) and all(width <= 658 and height <= 935 for width, height in sizes)
