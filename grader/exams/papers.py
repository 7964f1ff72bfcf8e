"""An exam's paper and its key, as pages that print and that need no other file."""

from base64 import b64encode
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader

from grader.notebooks.markup import markdown_parser
from grader.notebooks.mathematics import math_css
from grader.problem.short import Posed, ShortQuestion, picture_png

_markdown = markdown_parser(html=False)
_templates = Environment(loader=PackageLoader(__package__), autoescape=True)
_templates.filters.update(markdown=_markdown.render, inline=_markdown.renderInline)


def paper_and_key(
    course_title: str, name: str, letter: str, minutes: int, items: Sequence[tuple[ShortQuestion, Posed]]
) -> tuple[str, str]:
    pictures = [b64encode(picture_png(posed) or b"").decode() for _, posed in items]
    shared = {"course": course_title, "name": name, "letter": letter, "minutes": minutes, "style": math_css()}
    shared |= {"items": items, "pictures": pictures, "points": sum(question.points for question, _ in items)}
    paper, key = (_templates.get_template(f"{kind}.html.j2").render(shared) for kind in ("paper", "key"))
    return paper, key
