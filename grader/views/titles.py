"""Headings for the cells whose id nbgrader made up, such as cell-4eb9827586286964."""

import re
from collections.abc import Mapping

from grader.answers.reading import parse_notebook
from grader.scoring.results import Result

MADE_UP = re.compile(r"cell-[0-9a-f]{8,}")
HEADING = re.compile(r"(?m)^#{1,6} +(.+?)[ #]*$")
FENCED = re.compile(r"(?s)```.*?```")
MAX_HEADING_CHARACTERS = 60


def part_titles(result: Result, notebook: str) -> dict[str, str]:
    """By id: its place among the parts, and the heading above it in `notebook`, which is JSON."""
    if not any(map(MADE_UP.fullmatch, result.exercises)):
        return {}
    headings, heading = {}, ""
    for cell in parse_notebook(notebook.encode(errors="replace")).cells if notebook else ():
        if cell.kind == "markdown" and (found := HEADING.findall(FENCED.sub("", cell.source))):
            heading = re.sub(r"<[^>]*>|[*`$]", "", found[-1]).strip()[:MAX_HEADING_CHARACTERS]
        headings[cell.id] = heading
    titles = {}
    for number, name in enumerate(result.exercises, 1):
        if MADE_UP.fullmatch(name):
            titles[name] = f"Part {number} ({headings[name]})" if headings.get(name) else f"Part {number}"
    return titles


def retitled(text: str, titles: Mapping[str, str]) -> str:
    return MADE_UP.sub(lambda name: titles.get(name[0], name[0]), text)
