import pytest
from bs4 import BeautifulSoup

from grader.notebooks.markup import comment_html, markdown_html


def parsed(html):
    return BeautifulSoup(html, "html.parser")


@pytest.mark.parametrize("form", ["![image.png]({})", '<img src="{}" width=300>'])
def test_a_picture_pasted_into_the_text_shows_and_hides_nothing(form):
    address = "data:image/png;base64," + "AAAA" * 10_000
    page = parsed(markdown_html(f"Before. {form.format(address)} After."))
    assert page.img["src"] == address
    assert page.text.split() == ["Before.", "After."]


def test_tags_that_people_type_work_and_inequalities_stay_text():
    text = 'x<sup>2</sup><br>a<b and c>d <img src="attachment:my plot.png">\n\n<center>\n**so**\n</center>'
    page = parsed(markdown_html(text, {"my plot.png": {"image/png": "AAAA"}}))
    assert (page.sup.text, page.strong.text, page.img["src"]) == ("2", "so", "data:image/png;base64,AAAA")
    assert page.br and "a<b and c>d" in page.text


def test_a_picture_that_would_be_fetched_is_named_as_missing():
    assert markdown_html("![x](https://example.org/x.png)") == "<p><em>[picture not shown]</em></p>\n"


def test_a_comment_keeps_its_lines_and_stars():
    page = parsed(comment_html("2*3*4\n* <b>use</b> `x**2` or $x^2$"))
    assert page.text.startswith("2*3*4\n* <b>use</b> x**2")
    assert page.br and page.code and page.math


@pytest.mark.parametrize("text", ["Costs $5 and $10", "From 5$ to 10$", "Costs $5-$10."])
def test_prices_are_no_formula(text):
    assert parsed(comment_html(text)).text.strip() == parsed(markdown_html(text)).text.strip() == text
    assert len(parsed(comment_html(f"{text} So $2x$, $y$.")).select("math")) == 2
