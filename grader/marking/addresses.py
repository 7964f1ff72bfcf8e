"""The addresses of the pages, relative to a marker's link."""

from urllib.parse import urlencode

from grader.marking.questions import Question


def link(page: str, question: Question | None = None, /, **arguments: object) -> str:
    where = {"notebook": question.notebook, "part": question.name} if question else {}
    return f"{page}?{urlencode(where | arguments)}"
