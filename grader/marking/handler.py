"""What every request shares: the marker's token, the content security policy and the templates."""

import json
import secrets
from datetime import datetime
from functools import cached_property
from typing import Any

from jinja2 import PackageLoader
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer
from tornado.web import Finish, RequestHandler

from grader.marking.addresses import link
from grader.marking.anonymity import anonymous, file_labels
from grader.marking.classroom import Classroom, alias, mark_of
from grader.marking.entry import version
from grader.marking.questions import Question
from grader.marking.work_queue import WorkQueue
from grader.notebooks.markup import MAX_CHARACTERS
from grader.records import markers
from grader.records.standing import Standing
from grader.views import rendering

# Check cards and formulas have style attributes. Nothing that a student wrote keeps any other.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src data:; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
NO_ENTRY = "This link does not work. Use the whole one that `course review` printed, or that you were sent."


def _label(student: str) -> str:
    return f"Student {alias(student)[:5].upper()}"


def code_html(code: str, faulty_line: str | None = None) -> Markup:
    lines = code[:MAX_CHARACTERS].strip("\n").split("\n")
    faulty = [at for at, line in enumerate(lines, 1) if faulty_line and line.strip() == faulty_line.strip()]
    return Markup(highlight("\n".join(lines), PythonLexer(), HtmlFormatter(hl_lines=faulty)))


templates = rendering.templates.overlay(loader=PackageLoader("grader.marking"))
templates.globals |= {"link": link, "alias": alias, "mark_of": mark_of, "version": version}
templates.filters |= {"code": code_html, "alias": alias}
templates.filters["when"] = lambda time: f"{datetime.fromisoformat(str(time)).astimezone():%Y-%m-%d %H:%M}"


class Handler(RequestHandler):
    marker: markers.Marker

    @property
    def work_queue(self) -> WorkQueue:
        return self.settings["work_queue"]

    @property
    def classroom(self) -> Classroom:
        return self.work_queue.classroom

    @property
    def shows_names(self) -> bool:
        return self.marker.name in self.settings["shows_names"]

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", POLICY)
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        token = self.request.path.split("/")[1]
        with self.classroom.folder.reading() as db:
            known = [marker for marker in markers.read(db) if secrets.compare_digest(marker.token, token)]
        if not known:
            self.refuse(403, NO_ENTRY)
        self.marker = known[0]

    def instructor_only(self) -> None:
        if not self.marker.is_instructor:
            self.refuse(403, "That is for the instructor alone.")

    def refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        raise Finish(message.encode(errors="replace"))

    def log_exception(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if not isinstance(error, ValueError) and type(error) is not LookupError:
            super().log_exception(kind, error, traceback)

    def write_error(self, status_code: int, **details: Any) -> None:
        """A ValueError or LookupError is a sentence for the marker."""
        error = details.get("exc_info", (None, None))[1]
        if isinstance(error, ValueError | LookupError):
            self.set_status(400 if isinstance(error, ValueError) else 404)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(str(error or "The server failed.").encode(errors="replace"))

    def label(self, standing: Standing) -> str:
        student = standing.key.student
        return (standing.name or student) if self.shows_names else _label(student)

    def title_of(self, question: Question) -> str:
        return self.classroom.titled(question.name, question.notebook)

    def discreet(self, text: str, standing: Standing) -> str:
        """What the grader says of a student's work, without names while those are hidden."""
        text = text if self.shows_names else anonymous(text, standing, self._labels)
        return self.classroom.titled(text, standing.key.notebook)

    def files(self, standing: Standing) -> dict[str, tuple[str, str]]:
        """By the path of each of the student's files: what stands for it in an address, and on the page."""
        labels = file_labels(standing).items()
        return {path: (label, path if self.shows_names else label) for path, label in labels}

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {student: _label(student) for student in {key.student for key in self.classroom.standings}}

    def html(self, template: str, **values: Any) -> str:
        shared = {"marker": self.marker, "label": self.label, "shows_names": self.shows_names}
        shared |= {
            "discreet": self.discreet,
            "files": self.files,
            "titled": self.classroom.titled,
            "title_of": self.title_of,
        }
        return templates.get_template(template).render(**shared, **values)

    def sent(self) -> dict[str, Any]:
        return json.loads(self.request.body)


class NotFound(Handler):
    def prepare(self) -> None:
        self.refuse(403, NO_ENTRY)
