"""Every link of the manual leads to a file that exists, and to a heading that it has."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from course import COURSE

PAGES = [COURSE.root / "README.md", COURSE.root / "CHANGELOG.md", *sorted(COURSE.root.glob("docs/**/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """The ids that GitHub gives the page's headings."""
    parsed = tokens(page)
    titles = [parsed[i + 1].content for i, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for block in tokens(page):
        for token in [block, *(block.children or [])]:
            yield from (token.attrs[name] for name in ("href", "src") if name in token.attrs)
            if token.type.startswith("html"):
                yield from re.findall(r'(?:href|src)="(.*?)"', token.content)


def broken_links(page):
    for link in links(page):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = page.parent / unquote(address.path) if address.path else page
        if not target.exists() or (address.fragment and unquote(address.fragment) not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(COURSE.root).as_posix())
def test_no_link_is_broken(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text('# It\'s here\n\n[a](#its-here) [b](page.md#gone) [c](gone.md) <img src="gone.png">\n')
    assert list(broken_links(page)) == ["page.md#gone", "gone.md", "gone.png"]
