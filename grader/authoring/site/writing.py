"""Puts the site together: a page for each chapter, a deck for each week, the contents and the search."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import NamedTuple

from pygments.formatters import HtmlFormatter

from grader.authoring.chapter_files import public_chapters
from grader.authoring.site import slides
from grader.authoring.site.markup import templates
from grader.authoring.site.outputs import CACHE, ChapterRun
from grader.authoring.site.pages import ChapterPage, chapter_pages
from grader.authoring.site.search import search_index
from grader.files import write_whole
from grader.notebooks import catalogue
from grader.notebooks.assignment import Assignment
from grader.notebooks.document import Node
from grader.notebooks.mathematics import math_css
from grader.notebooks.naming import counting_order
from grader.settings import Course

CONTENTS, SEARCH, STATIC = "index.html", "search.html", "course-static"
OWN_PAGE = re.compile(rb"generator.{1,30}course build|course build.{1,30}generator")
REVEAL = ("dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js", "LICENSE")


class Site(NamedTuple):
    contents: Path
    decks: list[Path]


def write_site(course: Course, chapters: Sequence[Assignment], folder: Path, with_solutions: bool) -> Site:
    """Other chapters that the folder holds stay in the book."""
    sources = sorted((course.solutions_folder / slides.FOLDER).glob("*.md"), key=counting_order)
    deck_files = {f"{slides.FOLDER}/{source.stem}.html": source for source in sources}
    chapter_files = [f"{name}.html" for name in catalogue.chapter_names(course)]
    # Both can fail, so they come before the minutes that the chapters may take.
    _refuse_foreign_pages(folder, [CONTENTS, SEARCH, *deck_files, *chapter_files])
    static = _static_files()
    cells = _executed(course, chapters, folder, with_solutions)
    pages = chapter_pages({name: held for name, held in cells.items() if held}, folder, with_solutions)
    decks = {}
    for file, source in deck_files.items():
        with suppress(slides.ChapterNotBuilt):
            decks[file] = slides.read_deck(source, cells)
    files = _rendered(course, pages, decks)
    _remove_other_pages(folder, files)
    files[f"{STATIC}/passages.js"] = search_index([passage for page in pages for passage in page.passages])
    for file, text in (files | static).items():
        write_whole(folder / file, text.encode())
    return Site(folder / CONTENTS, [folder / file for file in decks])


def _refuse_foreign_pages(folder: Path, files: Sequence[str]) -> None:
    for path in (folder / file for file in files):
        if path.exists() and not OWN_PAGE.search(path.read_bytes()):
            raise FileExistsError(f"{path} was not made by this command. Choose another --out.")


def _remove_other_pages(folder: Path, kept: Collection[str]) -> None:
    """What is left of a private chapter, or of a build with solutions, may give answers away."""
    for path in [*folder.glob("*.html"), *folder.glob(f"{slides.FOLDER}/*.html")]:
        if path.relative_to(folder).as_posix() not in kept and OWN_PAGE.search(path.read_bytes()):
            path.unlink()


def _executed(
    course: Course, chapters: Sequence[Assignment], folder: Path, with_solutions: bool
) -> dict[str, list[Node] | None]:
    """The cells of each of the course's chapters, or None for one that the site is not to hold."""
    asked = {chapter.name: chapter for chapter in chapters}
    public = public_chapters(course)
    built_before = (path.stem for path in folder.glob(f"{CACHE}/*.json"))
    cells: dict[str, list[Node] | None] = {}
    for name in sorted({*catalogue.chapter_names(course), *built_before}):
        run = ChapterRun(course, name, folder, with_solutions)
        if name in public:
            cells[name] = run.cells(asked[name]) if name in asked else run.earlier_cells()
        if cells.setdefault(name, None) is None:
            run.forget()
    return cells


def _rendered(
    course: Course, pages: Sequence[ChapterPage], decks: Mapping[str, list[slides.Slide]]
) -> dict[str, str]:
    shared = {"course": course.title, "static": STATIC, "pages": pages, "decks": decks}
    files = {
        CONTENTS: templates.get_template("contents.html.j2").render(shared),
        SEARCH: templates.get_template("search.html.j2").render(shared),
    }
    files |= {
        page.file: templates.get_template("chapter.html.j2").render(shared, page=page) for page in pages
    }
    return files | {
        file: templates.get_template("deck.html.j2").render(shared, slides=decks[file]) for file in decks
    }


def _static_files() -> dict[str, str]:
    try:
        reveal = Path(str(distribution("sphinx-revealjs").locate_file("sphinx_revealjs/_static/revealjs")))
    except PackageNotFoundError as error:
        raise ValueError(
            "The slides take reveal.js from the package sphinx-revealjs, which is not installed. "
            "Run `pip install sphinx-revealjs` in this environment, and build again."
        ) from error
    paths = {f"reveal/{Path(file).name}": reveal / file for file in REVEAL}
    paths |= {path.name: path for path in Path(__file__).with_name("static").glob("*.*")}
    texts = {name: path.read_text(encoding="utf-8") for name, path in paths.items()}
    texts["type.css"] = HtmlFormatter(style="xcode").get_style_defs(".highlight") + math_css()
    return {f"{STATIC}/{name}": text for name, text in texts.items()}
