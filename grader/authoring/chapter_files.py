"""Reads a chapter's Markdown file, whose front matter says whether the chapter is private."""

import re
from pathlib import Path

from grader.notebooks import catalogue
from grader.notebooks.document import Node
from grader.settings import Course

MARKDOWN = {"extension": ".md", "root_level_metadata_as_raw_cell": False}
# A text without such a line has no front matter.
RULE = re.compile(r"(?m)^---\s*$")


def public_chapters(course: Course) -> list[str]:
    """Those whose text does not begin with `private: true`, between two lines of `---`."""
    return list(public_texts(course.solutions_folder))


def public_texts(folder: Path) -> dict[str, str]:
    texts = {path: path.read_text(encoding="utf-8-sig") for path in catalogue.chapter_texts(folder)}
    return {
        path.stem: text
        for path, text in texts.items()
        if not (RULE.search(text) and _front_matter(read_text(path)).get("private"))
    }


def read_text(path: Path) -> Node:
    """As jupytext reads it: a notebook whose cells have their directives as metadata."""
    # Slow to import, and seldom needed to release a chapter that is built.
    import jupytext
    from yaml import YAMLError

    try:
        written = jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt=dict(MARKDOWN))
    except YAMLError as error:
        raise ValueError(f"The lines at the top of {path.name} cannot be read: {error}") from error
    # A misspelt one would publish an exam.
    if any(key != "private" or not isinstance(value, bool) for key, value in _front_matter(written).items()):
        raise ValueError(f"Between the lines of --- at its top, {path.name} may have only `private: true`.")
    return written


def _front_matter(written: Node) -> dict[str, object]:
    return written.metadata.get("jupytext", {}).get("root_level_metadata", {})
