"""The chapters' pages. One is drawn again only if its cells, the list of pages or the engine has changed."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from bs4 import Tag

from grader.authoring import remembering
from grader.authoring.handout import engine_files
from grader.authoring.site.chapter import chapter_html
from grader.authoring.site.outputs import CACHE, read_cache
from grader.authoring.site.search import Passage, passages
from grader.files import write_whole
from grader.notebooks.document import Node


@dataclass(frozen=True)
class ChapterPage:
    file: str
    title: str
    html: str
    # Each heading's text, by its id.
    sections: dict[str, str]
    passages: list[Passage]


def chapter_pages(chapters: Mapping[str, list[Node]], site: Path, with_solutions: bool) -> list[ChapterPage]:
    """`chapters` has the executed cells of each chapter that the site holds."""
    path = site / CACHE / "pages"
    earlier, shared = read_cache(path), remembering.digest([list(chapters), with_solutions], engine_files())
    pages = {}
    for name, cells in chapters.items():
        key = remembering.digest([shared, name, cells], {})
        pages[key] = (
            ChapterPage(**earlier[key]) if key in earlier else _drawn(name, cells, chapters, with_solutions)
        )
    write_whole(path, json.dumps(pages, default=vars).encode())
    return list(pages.values())


def _drawn(name: str, cells: list[Node], present: Collection[str], with_solutions: bool) -> ChapterPage:
    main, file = chapter_html(cells, with_solutions), f"{name}.html"
    _link(main, present)
    title = main.h1.text if main.h1 else name
    sections = {str(heading["id"]): heading.text for heading in main.select("h2[id]")}
    return ChapterPage(file, title, str(main), sections, passages(main, file, title))


def _link(main: Tag, present: Collection[str]) -> None:
    """A link to a notebook leads to its page, and stays text if the book has no such page."""
    for link in main("a"):
        if notebook := re.fullmatch(r"([\w-]+)\.ipynb(#.*)?", str(link.get("href", ""))):
            del link["href"]
            if notebook[1] in present:
                link["href"] = f"{notebook[1]}.html{notebook[2] or ''}"
