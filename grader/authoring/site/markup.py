"""What pages and slides both draw: Markdown, code, predictions and recorded explorers."""

import json
from dataclasses import dataclass
from html import unescape
from typing import Any

from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader
from mdit_py_plugins.anchors import anchors_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from grader.notebooks.document import Node
from grader.notebooks.markup import markdown_parser

templates = Environment(loader=PackageLoader(__package__), autoescape=True)

# Headings get the ids that JupyterLab gives them, so that the outlines' links hold.
markdown = markdown_parser(html=True).use(
    anchors_plugin, max_level=3, slug_func=lambda text: text.replace(" ", "-")
)


@dataclass(frozen=True)
class Option:
    html: str
    why: str
    is_right: bool


def code_html(source: str, kind: str = "listing") -> str:
    return f'<div class="{kind}">{highlight(source, PythonLexer(), HtmlFormatter())}</div>'


def prediction(cell: Node) -> tuple[str, list[Option]]:
    """The question and the options of a prediction's cell, as HTML."""
    page = BeautifulSoup(markdown.render(cell.source), "html.parser")
    options = []
    for details in page("details"):
        summary, why = details.select("summary, blockquote > p")
        # Markdown leaves the inside of a <summary> as it is.
        html = markdown.renderInline(unescape(summary.decode_contents()))
        options.append(Option(html, why.decode_contents(), why.text.startswith("✓")))
        details.decompose()
    # The word "Predict", and the advice to click.
    page.select("strong")[0].decompose()
    page.select("em")[-1].decompose()
    return str(page), options


def shown_as(cell: Node, kind: str) -> list[Any]:
    """The cell's outputs of one media type."""
    return [output["data"][kind] for output in cell.get("outputs", ()) if kind in output.get("data", {})]


def recording_html(recording: dict[str, Any], root: str = "") -> str:
    """`root` leads from the page to the site's folder. The first picture shows without a script too."""
    scene, start = recording["scenes"][0], 0
    for control in scene["controls"]:
        start = start * len(control["values"]) + control["start"]
    scenes = json.dumps(recording["scenes"], ensure_ascii=False)
    template = templates.get_template("recording.html.j2")
    return template.render(recording=recording, frame=scene["frames"][start], scenes=scenes, root=root)
