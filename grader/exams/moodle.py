"""An exam as Moodle XML: a category for each question, which holds its variants as cloze questions."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.problem.short import PICTURE_DPI, PICTURE_INCHES, Blank, Posed, ShortQuestion, picture_png

PICTURE = "picture.png"
# These end or divide the alternatives of a gap.
SPECIAL_IN_A_GAP = re.compile(r'[}#~/"\\]')


def _tex(latex: str, options: Mapping[str, Any]) -> str:
    # Moodle takes {1: for the start of a gap, and {#1} for the place of one.
    latex = escape(re.sub(r"\{(?=\d*:|#)", "{ ", latex), quote=False)
    return rf"\[{latex}\]" if options["display_mode"] else rf"\({latex}\)"


_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
_markdown.use(dollarmath_plugin, double_inline=True, allow_labels=False, renderer=_tex)


def quiz_xml(name: str, variants: Mapping[ShortQuestion, Sequence[Posed]]) -> bytes:
    quiz = Element("quiz")
    for position, (question, drawn) in enumerate(variants.items(), 1):
        category = SubElement(quiz, "question", type="category")
        _text(category, "category", f"$course$/top/{name}/{position:02} {question.name}")
        for number, posed in enumerate(drawn, 1):
            quiz.append(_cloze(question, posed, f"{question.title} ({number})"))
    ElementTree.indent(quiz)
    return ElementTree.tostring(quiz, encoding="utf-8", xml_declaration=True)


def _cloze(question: ShortQuestion, posed: Posed, name: str) -> Element:
    cloze, png = Element("question", type="cloze"), picture_png(posed)
    _text(cloze, "name", name)
    html = _html(posed.text)
    if png:
        size = f'width="{PICTURE_INCHES[0] * PICTURE_DPI:.0f}" class="img-fluid"'
        html += f'<p><img src="@@PLUGINFILE@@/{PICTURE}" alt="{escape(posed.alt)}" {size}></p>'
    for key, blank in question.blanks.items():
        html += f"<p>{_markdown.renderInline(blank.label)}: {_gaps(blank, posed.answer[key])}</p>"
    statement = _text(cloze, "questiontext", html, format="html")
    if png:
        file = SubElement(statement, "file", name=PICTURE, path="/", encoding="base64")
        file.text = b64encode(png).decode()
    slips = [
        f"{'; '.join(question.blanks[key].spelled(value) for key, value in slip.values.items())} is wrong. "
        f"It comes out if {slip.cause}."
        for slip in question.usual_slips(posed)
    ]
    section = f"This is taught in chapter {question.chapter}, section {question.section}."
    _text(cloze, "generalfeedback", _html("\n\n".join([*posed.steps, *slips, section])), format="html")
    return cloze


def _gaps(blank: Blank, right: Any) -> str:
    """A blank as cloze gaps. Each has the weight 1: Moodle gives away a gap whose weight is not whole."""
    if blank.options:
        escaped = {
            option: SPECIAL_IN_A_GAP.sub(r"\\\g<0>", escape(option, False)) for option in blank.options
        }
        choices = "~".join("=" * (option == right) + text for option, text in escaped.items())
        return f"{{1:MULTICHOICE:{choices}}}"
    values = (f"{round(value, 8) + 0.0:.10g}" for value in np.ravel(right).astype(float).tolist())
    tolerance = np.format_float_positional(blank.tolerance, trim="-")
    return " ".join(f"{{1:NUMERICAL:={value}:{tolerance}}}" for value in values)


def _html(markdown: str) -> str:
    return _markdown.render(markdown).replace("<table>", '<table class="table table-bordered w-auto">')


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element
