"""Titles for the cells whose id nbgrader made up, such as cell-4eb9827586286964."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial

from grader.answers.reading import Notebook, Unreadable, load_notebook
from grader.records.paths import Paths
from grader.records.standing import Standing

MADE_UP = re.compile(r"cell-[0-9a-f]{8,}")
HEADING = re.compile(r"(?m)^#{1,6} +(.+?)[ #]*$")
FENCED = re.compile(r"(?s)```.*?```")
MAX_HEADING_CHARACTERS = 60

# By notebook, and then by the part's id.
Titles = Mapping[str, Mapping[str, str]]


def part_titles(parts: Collection[str], read: Callable[[], Notebook]) -> dict[str, str]:
    """By id, a title such as "Part 2 (Sorting)": the part's number, and the heading above it.

    `read` gives the notebook, and is called only if some id is made up.
    """
    if not any(map(MADE_UP.fullmatch, parts)):
        return {}
    headings, heading = {}, ""
    with suppress(Unreadable):  # the numbers alone will do
        for cell in read().cells:
            is_text = cell.kind == "markdown" and not cell.is_answer
            if is_text and (found := HEADING.findall(FENCED.sub("", cell.source))):
                heading = re.sub(r"<[^>]*>|[*`$]", "", found[-1]).strip()[:MAX_HEADING_CHARACTERS]
            headings[cell.id] = heading
    return {
        name: f"Part {number} ({headings[name]})" if headings.get(name) else f"Part {number}"
        for number, name in enumerate(parts, 1)
        if MADE_UP.fullmatch(name)
    }


def titles_in_sources(folder: Paths, standings: Iterable[Standing]) -> Titles:
    """For the instructor's pages. A student's page takes its headings from the student's own notebook."""
    results = (standing.result for standing in standings if standing.result.exercises)
    parts = {result.notebook: result.exercises for result in results}
    return {
        notebook: part_titles(names, partial(load_notebook, folder.notebook_path("source", notebook)))
        for notebook, names in parts.items()
    }


def retitled(text: str, titles: Mapping[str, str]) -> str:
    return MADE_UP.sub(lambda name: titles.get(name[0], name[0]), text)
