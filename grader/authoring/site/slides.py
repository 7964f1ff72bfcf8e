"""Reads a deck's text into its slides. docs/slides.md describes the format."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.authoring.sections import choose
from grader.authoring.site.excerpt import ChapterExcerpt
from grader.authoring.site.markup import code_html
from grader.notebooks.assignment import Assignment
from grader.notebooks.document import Node
from grader.notebooks.markup import markdown_parser
from grader.records.folder import pick

FOLDER = "slides"
TAKEN_FROM_A_CHAPTER = ("figure", "explorer", "predict", "output", "exercises")
DIRECTIVE = re.compile(r"@(\w+) *(.*?)\s*")
HEADLINE = re.compile(r"(##?) +(.+)")
QUOTED_NUMBER = re.compile(r"\{\{([^{}#]*#[^{}#]*)\}\}")

_markdown = markdown_parser(html=True)
_markdown.add_render_rule("fence", lambda _, tokens, index, *__: code_html(tokens[index].content))


class ChapterNotBuilt(Exception):
    """The deck draws on a chapter that the site does not hold."""


@dataclass
class Slide:
    headline: str
    is_title: bool
    # The HTML that shows at first, and then what each press adds.
    steps: list[str] = field(default_factory=lambda: [""])
    notes: str = ""
    minutes: float | None = None


def read_deck(path: Path, chapters: Mapping[str, Sequence[Node] | None]) -> list[Slide]:
    """`chapters` has the executed cells of each chapter, or None for one that the site does not hold."""
    reader = _DeckReader(chapters)
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        try:
            reader.take(line)
        except (LookupError, ValueError) as error:
            raise ValueError(f"{FOLDER}/{path.name}, line {number}: {error}") from error
    reader.end_passage()
    if not reader.slides:
        raise ValueError(f"{FOLDER}/{path.name} has no slide. Begin it with a line such as `# Its title`.")
    return reader.slides


class _DeckReader:
    def __init__(self, chapters: Mapping[str, Sequence[Node] | None]) -> None:
        self._chapters = chapters
        self.slides: list[Slide] = []
        self._excerpt: ChapterExcerpt | None = None
        self._passage: list[str] = []
        self._in_code = False

    def take(self, line: str) -> None:
        self._in_code ^= line.startswith("```")
        if not self._in_code:
            line = QUOTED_NUMBER.sub(lambda quoted: self._source().number(quoted[1]), line)
        if not self._in_code and (headline := HEADLINE.fullmatch(line)):
            self.end_passage()
            self.slides.append(Slide(_markdown.renderInline(headline[2]), is_title=headline[1] == "#"))
        elif not self._in_code and (directive := DIRECTIVE.fullmatch(line)):
            self.end_passage()
            self._follow(*directive.groups())
        elif self.slides or line.strip():
            self._slide()
            self._passage.append(line)

    def end_passage(self) -> None:
        html, self._passage = _markdown.render("\n".join(self._passage)), []
        if html and self._slide().minutes is not None:
            self._slide().notes += html
        elif html:
            self._slide().steps[-1] += html

    def _follow(self, directive: str, argument: str) -> None:
        if directive == "from":
            self._excerpt = self._chosen(*argument.partition(" ")[::2])
        elif directive == "step":
            self._slide().steps.append("")
        elif directive == "notes":
            if not (minutes := re.fullmatch(r"(\d+(?:[.,]\d+)?)(?: *min\w*)?|", argument)):
                raise ValueError("After @notes come the slide's minutes, as in `@notes 3`.")
            self._slide().minutes = float((minutes[1] or "0").replace(",", "."))
        elif directive in TAKEN_FROM_A_CHAPTER:
            self._slide().steps[-1] += getattr(self._source(), directive)(argument)
        else:
            known = ", ".join(f"@{name}" for name in ("from", *TAKEN_FROM_A_CHAPTER, "step", "notes"))
            raise ValueError(f"@{directive} is none of {known}.")

    def _chosen(self, chapter: str, wanted: str) -> ChapterExcerpt:
        name = pick(list(self._chapters), chapter)
        if (cells := self._chapters[name]) is None:
            raise ChapterNotBuilt(name)
        if wanted:
            chosen = choose(Assignment(name, Node(cells=cells), {}), wanted)
            cells = [cell for section in chosen for cell in section.cells]
        return ChapterExcerpt(name, cells)

    def _slide(self) -> Slide:
        if not self.slides:
            raise ValueError("This stands before the first slide. Begin with a line such as `# Its title`.")
        return self.slides[-1]

    def _source(self) -> ChapterExcerpt:
        if not self._excerpt:
            raise ValueError("Say first which chapter and sections to draw on, as in `@from 1 1-3`.")
        return self._excerpt
