"""Markdown that anyone may have written, as HTML that runs nothing and fetches nothing."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.notebooks import mathematics

# A Markdown cell's pasted pictures: file name -> media type -> base64.
Attachments = Mapping[str, Mapping[str, str]]

MAX_CHARACTERS = 20_000
PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]*")
PASTED = re.compile(r"data:(image/[\w+.-]+);base64,([A-Za-z0-9+/=]+)")
MISSING_PICTURE = re.compile(r'<img(?![^>]* src=")[^>]*>')
# Punctuation joins its formula's span, so that no line begins with it.
AFTER_FORMULA = re.compile(r"</math></span>([,.;:!?)]+)")
# Tags that people type for their looks. Anything else, such as the "<b and c>" of two inequalities, is text.
TYPED_TAG = re.compile(
    r"</?(?:a|b|br|center|code|del|div|em|font|h[1-6]|hr|i|img|li|mark|ol|p|pre|s|small|span|strong|sub|sup"
    r"""|table|tbody|td|th|thead|tr|u|ul)(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'>]+))*\s*/?>""",
    re.IGNORECASE,
)


def _with_mathematics(parser: MarkdownIt, is_jupyters: bool = True) -> MarkdownIt:
    """Jupyter's formulas may have spaces inside their dollars. Prices, as "$5 and $10", are no formula."""
    parser.use(
        dollarmath_plugin,
        allow_space=is_jupyters,
        allow_digits=False,
        double_inline=True,
        allow_labels=False,
        renderer=lambda latex, options: mathematics.formula_html(latex, options["display_mode"]),
    )
    return parser.use(amsmath_plugin, renderer=lambda latex: mathematics.formula_html(latex, True))


def markdown_parser(html: bool) -> MarkdownIt:
    """Jupyter's Markdown, with MathML. With `html` off, a tag stays the text that was typed."""
    return _with_mathematics(MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"]))


def _typed_tag(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    tag = tokens[index].content
    return tag if TYPED_TAG.fullmatch(tag) else escape(tag)


_markdown = markdown_parser(html=True).disable("html_block")
_markdown.add_render_rule("html_inline", _typed_tag)
# An answer is drawn for several files in a row.
_rendered = lru_cache(maxsize=64)(_markdown.render)
_comments = _with_mathematics(
    MarkdownIt("zero", {"breaks": True}).enable(["newline", "backticks", "fence"]), is_jupyters=False
)


def markdown_html(text: str, attachments: Attachments | None = None) -> str:
    unused = dict(attachments) if isinstance(attachments, Mapping) else {}

    def set_aside(pasted: re.Match[str]) -> str:
        name = f"pasted-at-{pasted.start()}"
        unused[name] = {pasted[1]: pasted[2]}
        return f"attachment:{name}"

    # Colab pastes a picture into the text, where it must not count as characters.
    text = PASTED.sub(set_aside, text)
    if len(text) > MAX_CHARACTERS:
        text = f"{text[:MAX_CHARACTERS]}\n\n*(cut after {MAX_CHARACTERS:,} characters)*"
    html = _cleaned(_rendered(text), unused)
    return MISSING_PICTURE.sub("<em>[picture not shown]</em>", html)


def inert_markdown(text: str, attachments: Attachments) -> str:
    """For a notebook: one block of HTML on one line, in which Markdown and MathJax find nothing to do."""
    html = markdown_html(text, attachments).replace("\n", "&#10;").replace("\r", "")
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def comment_html(text: str) -> str:
    """A marker's comment as typed, with its line breaks and stars. Only `code` and $mathematics$ are set."""
    return _cleaned(_comments.render(text), {})


def _cleaned(html: str, unused: dict[str, Any]) -> str:
    def checked(tag: str, attribute: str, value: str) -> str | None:
        if attribute != "src":
            return None if attribute == "href" and not value.startswith(("https:", "http:")) else value
        # Each picture goes in once, however often the text names it.
        name = value.removeprefix("attachment:")
        bundle = unused.pop(name if name in unused else unquote(name), None)
        kinds = bundle.items() if isinstance(bundle, Mapping) else ()
        sources = (f"data:{kind};base64,{content}" for kind, content in kinds)
        return next(filter(PICTURE.fullmatch, sources), None)

    return nh3.clean(
        AFTER_FORMULA.sub(r"</math>\1</span>", html),
        tags=nh3.ALLOWED_TAGS | mathematics.TAGS,
        attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(mathematics.TAGS, mathematics.ATTRIBUTES),
        attribute_filter=checked,
        url_schemes={"http", "https", "data", "attachment"},
        filter_style_properties={"text-align", "justify-items", "padding-left", "padding-right"},
    )
