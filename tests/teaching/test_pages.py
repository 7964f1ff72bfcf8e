"""The feedback page and the class report."""

import pytest
from bs4 import BeautifulSoup

from grader.notebooks.markup import markdown_html
from grader.scoring.results import ExerciseResult, Result
from grader.views.analysis import difficulties, distribution, struggles
from grader.views.feedback import PartFeedback, feedback_page
from grader.views.report import report_page

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "[here](javascript:alert(1))",
    "[here](data:image/png;base64,AAAA)",
    "![tracker](https://example.org/pixel.png)",
    "![drawing](attachment:drawing.svg)",
    r"$\text{<script>alert(1)</script>}$ $\href{javascript:alert(1)}{x}$",
    "</pre></title><style>* {display: none}</style>",
]


def result(student="s", code=4, written=None, mistake=None, status="solved"):
    parts = {
        "f": ExerciseResult(code, 4, f"You made {mistake}.", "mistake" if mistake else status, mistake),
        "q": ExerciseResult(written, 1, status="written"),
    }
    return Result(student, "week1", "graded", code + (written or 0), 5, [], parts)


def parsed(html):
    return BeautifulSoup(html, "html.parser")


@pytest.mark.parametrize("text", HOSTILE)
def test_nothing_that_a_student_wrote_runs_or_fetches(text):
    marked = result(text, mistake=text)
    marked.notes.append(text)
    answer = PartFeedback(text, text, text, {"drawing.svg": {"image/svg+xml": "AAAA"}})
    for html in (feedback_page(marked, {}, {"f": answer, "q": answer}, text), report_page([marked], {}, {})):
        page = parsed(html)
        assert not page.select("script, [onerror], [src], body style, [href]:not([href^='#'])")
        assert "default-src 'none'" in page.select_one("meta[http-equiv]")["content"]


def test_an_answer_keeps_its_mathematics_pictures_and_angle_brackets():
    text = r"If a<b and c>d, $\frac{x_1}{2}$ and $\nosuch{y}$: ![sketch](attachment:my%20sketch.png)"
    page = parsed(markdown_html(text, {"my sketch.png": {"image/png": "AAAA"}}))
    assert "a<b and c>d" in page.text
    assert page.select_one("math mfrac msub").text == "x1"
    assert page.code.text == r"\nosuch{y}"
    assert page.img["src"] == "data:image/png;base64,AAAA"


@pytest.mark.parametrize(
    "text", ["x" * 10**7, "$" + "{" * 990 + "}" * 990 + "$", "> " * 9000, "![a](attachment:a)" * 999]
)
def test_a_huge_answer_gives_a_small_page(text):
    assert len(markdown_html(text, {"a": {"image/png": "A" * 10_000}})) < 50_000


def test_feedback_tells_a_total_so_far_from_a_final_one_and_from_none():
    def total(marked):
        return parsed(feedback_page(marked, {}, {})).select_one(".total").text

    assert total(result(code=2.5)) == "2.5 / 5 so far"
    assert total(result(code=2.5, written=0)) == "2.5 / 5"
    assert total(Result("s", "week1", "unreadable", None, 5)) == "Not graded"


def test_feedback_shows_the_card_the_question_and_the_comment():
    answers = {"q": PartFeedback("Mine.", "*Good*.", "Other prose.\n\n**Question.** Why?")}
    page = parsed(feedback_page(result(), {"f": "<div class='card'>card</div>"}, answers))
    assert page.select_one("#f .card")
    assert page.select_one("#q .comment").text.strip().endswith("*Good*.")
    assert "Why?" in page.text and "Other prose" not in page.text


CLASS = [result("a", 0, mistake="rare"), result("b", 2, mistake="usual"), result("c", 2, 1, "usual")]
CLASS += [result("d", 4, 0), result("e", 0, status="not_started")]


def test_the_report_counts_mistakes_commonest_first_and_lists_who_is_missing():
    page = parsed(report_page([*CLASS, Result("z", "week1", "missing", None, 5)], {"z": "Zed"}, {}))
    assert [(row.select_one(".count").text, row.b.text) for row in page.select(".mistake")] == [
        ("2", "usual"),
        ("1", "rare"),
    ]
    assert page.select_one(".total").text == "5 of 6"
    assert page.select_one(".attention td").text.strip() == "Zed"


def test_an_unmarked_answer_leaves_a_hard_question_among_the_hardest():
    results = [result(student, 3, 0.25) for student in "abcd"] + [result("e", 3)]
    assert [(part.name, part.mean_share) for part in difficulties(results)] == [("q", 0.25), ("f", 0.75)]
    page = parsed(report_page(results, {}, {}))
    assert "25% of its points, with 1 still to mark" in page.select_one(".lesson h3").text


def test_blank_answers_do_not_make_a_question_look_hard_before_it_is_marked():
    results = [result("a", 4, 0), *(result(student, 4) for student in "bcd")]
    results[0].exercises["q"].message = "No response."
    assert difficulties(results)[-1].mean_share is None
    results[1].exercises["q"].score = 1
    assert (difficulties(results)[0].mean_share, difficulties(results)[0].states["blank"]) == (0.75, 1)


def test_those_who_need_help_are_the_lower_half_of_the_histogram():
    results = [*CLASS, result("f", 2, 0), result("late", 4, 1)]
    results[-1].score = 1
    assert distribution(results).counts == [2, 0, 0, 0, 1, 1, 1, 0, 1, 1]
    assert [struggle.student for struggle in struggles(results)] == ["a", "e", "f"]


def test_the_report_names_who_needs_help_and_the_hardest_part_without_a_known_mistake():
    results = [result("a", 4, 1), result("b", 1, 1, status="wrong"), result("c", 0, 0, status="crashed")]
    results[1].exercises["f"].diagnosis = "slip"
    page = parsed(report_page(results, {"a": "Zed", "b": "Åsa", "c": "Bo"}, {}))
    assert [row.text.split()[:2] for row in page.select(".help tr")[1:]] == [["Bo", "0%"], ["Åsa", "40%"]]
    assert [lesson.code.text for lesson in page.select(".lesson")] == ["f", "q"]
    assert "a slip on one line for 1" in page.select_one(".diagnoses").text
    assert [item.text.split()[0] for item in page.select(".overview li")] == ["Åsa", "Bo", "Zed"]


def test_feedback_does_not_tell_a_student_to_run_a_cell_and_carries_the_font_only_for_formulas():
    page = feedback_page(result(code=0, status="not_started"), {"f": "Now run that cell."}, {})
    assert "run that cell" not in page and "@font-face" not in page
    assert "@font-face" in feedback_page(result(), {}, {"q": PartFeedback("$x$")})
