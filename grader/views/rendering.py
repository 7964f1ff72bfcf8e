"""The pages' templates. Whatever goes into one is escaped unless it is Markup."""

from functools import lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from grader.answers.question_line import from_last_question
from grader.notebooks.markup import comment_html, markdown_html
from grader.notebooks.mathematics import math_css
from grader.views.analysis import part_state, percent
from grader.wording import counted, number, sentence_html


@lru_cache(maxsize=256)
def question_html(cell: str) -> Markup:
    """The cell above an answer may open with other prose."""
    return Markup(markdown_html(from_last_question(cell)) if cell else "")


@lru_cache(maxsize=1024)
def item_html(text: str) -> Markup:
    return Markup(comment_html(text).strip().removeprefix("<p>").removesuffix("</p>"))


def whole_page(template: str, **values: Any) -> str:
    """Only a page with a formula carries the font."""
    page = templates.get_template(template).render(**values)
    return page.replace("</style>", f"{math_css()}</style>", 1) if "<math" in page else page


templates = Environment(
    loader=PackageLoader("grader.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {
    "number": number,
    "counted": counted,
    "percent": percent,
    "state": part_state,
    "question": question_html,
    "item": item_html,
    "sentence": lambda text: Markup(sentence_html(text)),
    "markdown": lambda text, attachments=None: Markup(text and markdown_html(text, attachments)),
    "comment": lambda text: Markup(comment_html(text)),
}
